/* Specs with scans, sorts and args among other steps. */
#include "tests/random/inventor.h"

/* A buffer that the routine may write, and whose type is a number. */
static int find_numbers(inventor *self, const routine *routine, shape shape) {
    return find_buffer(self, routine, shape, SUM);
}

static routine *add_reader(inventor *self) {
    routine *routine = add_routine(self, BODY, self->main);
    for (int k = between(self->dice, 1, 2); k > 0; k--) {
        const int b = find_buffer(self, routine, self->main, READ);
        add_use(self, routine, b, READ, chance(self->dice, 15));
    }
    return routine;
}

/* It may fuse with a chain before it, and write other results too. */
static void add_scan(inventor *self) {
    chain(self, below(self->dice, 3));
    routine *routine = add_reader(self);
    for (int k = between(self->dice, 1, 2); k > 0; k--) {
        const shape shape = chance(self->dice, 50) ? self->main : (struct shape){1, {LONGER}};
        routine->uses[routine->use_count] =
            (use){.buffer = find_numbers(self, routine, shape), WRITE, ELEMENT, .scans = true};
        routine->use_count++;
    }
    if (chance(self->dice, 50)) {
        const mode mode = ONE_OF(self->dice, WRITE, UPDATE, SUM, MAX);
        const int b = find_buffer(self, routine, mode >= SUM ? single : self->main, mode);
        add_use(self, routine, b, mode, false);
    }
    add_run(self, routine);
}

static void add_arg(inventor *self) {
    routine *routine = add_reader(self);
    const mode mode = ONE_OF(self->dice, MIN, MAX);
    const int peak = routine->use_count;
    add_use(self, routine, find_numbers(self, routine, single), mode, false);
    add_use(self, routine, find_numbers(self, routine, single), WRITE, false);
    routine->uses[peak + 1].arg_of = peak + 1;
    if (chance(self->dice, 50))
        add_use(self, routine, find_buffer(self, routine, self->main, UPDATE), UPDATE, false);
    add_run(self, routine);
}

static void add_sort(inventor *self) {
    routine *routine = add_routine(self, SORT, self->main);
    routine->replay = chance(self->dice, 50);
    add_use(self, routine, find_numbers(self, routine, self->main), UPDATE, false);
    for (int k = below(self->dice, 4); k > 0; k--) {
        const shape shape = chance(self->dice, 70) ? self->main : (struct shape){2, {N, THREE}};
        add_use(self, routine, find_buffer(self, routine, shape, UPDATE), UPDATE, false);
    }
    add_run(self, routine);
}

static void add_ranks(inventor *self, int count) {
    static void (*const kinds[])(inventor *) = {add_scan, add_sort, add_scan, add_arg};
    while (count-- > 0) {
        kinds[self->ranks++ % 4](self);
        if (chance(self->dice, 30))
            any_swap(self);
    }
}

void invent_ranks(inventor *self) {
    self->main = (shape){1, {N}};
    add_first_buffers(self, any_type(self, SUM));
    self->ranks = below(self->dice, 4);
    add_ranks(self, between(self->dice, 1, 2));
    if (chance(self->dice, 60)) {
        step *loop = open_loop(self, ONE_OF(self->dice, FEW, SOME, MANY), false);
        add_ranks(self, between(self->dice, 1, 2));
        if (chance(self->dice, 40))
            add_test(self, BREAK, 8, 0);
        close_loop(self, loop);
    } else {
        add_branches(self, add_test(self, IF, 2, 0), add_ranks);
    }
    any_steps(self, 1);
    add_ranks(self, 2);
}

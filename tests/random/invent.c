/* Makes up a valid spec from a seed. Buffers and routines are added as the order needs them. */
#include "tests/random/inventor.h"

#include <stdlib.h>

static const shape no_indices = {};

bool same_shape(const shape *a, const shape *b) {
    return a->rank == b->rank && memcmp(a->extents, b->extents, a->rank * sizeof(extent)) == 0;
}

static shape any_shape(inventor *self) {
    static const shape others[] = {
        {1, {N}},        {1, {M}},     {1, {MID}},  {1, {LONGER}}, {1, {MIXED}},
        {1, {CONSTANT}}, {1, {LARGE}}, {2, {M, N}}, {2, {N, M}},   {2, {CONSTANT, WIDTH}}};
    shape chosen = others[below(self->dice, sizeof others / sizeof *others)];
    /* Only in the general family is m small. */
    return chosen.extents[0] == LARGE && family_of(self->spec) != GENERAL ? self->main : chosen;
}

static shape row_shape(inventor *self, shape loop) {
    extent width = ONE_OF(self->dice, THREE, WIDTH, M);
    loop.extents[loop.rank++] = family_of(self->spec) == GENERAL ? width : THREE;
    return loop;
}

int add_buffer(inventor *self, role role, type type, shape shape) {
    spec *spec = self->spec;
    if (spec->buffer_count == MAX_BUFFERS)
        abort();
    spec->buffers[spec->buffer_count] = (buffer){.role = role, .type = type, .shape = shape};
    if (role != SCRATCH && role != OUTPUT)
        self->readable |= only(spec->buffer_count);
    return spec->buffer_count++;
}

role any_role(inventor *self, mode mode) {
    if (mode == READ)
        return ONE_OF(self->dice, INPUT, INPUT, INPUT, INOUT, STATE);
    return ONE_OF(self->dice, SCRATCH, SCRATCH, SCRATCH, SCRATCH, SCRATCH, OUTPUT, OUTPUT, INOUT,
                  INPUT, STATE);
}

type any_type(inventor *self, mode mode) {
    if (chance(self->dice, 50))
        return ONE_OF(self->dice, TYPE_u32, TYPE_u32, TYPE_u64);
    return below(self->dice, mode >= SUM ? TYPE_pixel : TYPE_start);
}

/* One of the set, or -1 if it is empty. */
int any_of(inventor *self, buffer_set set) {
    for (int skip = below(self->dice, __builtin_popcountll(set)); skip > 0; skip--)
        set &= set - 1;
    return __builtin_ffsll((long long)set) - 1;
}

/* A buffer of this shape that the routine may use in this mode; a new one now and then. */
int find_buffer(inventor *self, const routine *routine, shape shape, mode mode) {
    buffer_set fit = 0;
    for (int b = 0; b < self->spec->buffer_count; b++) {
        const buffer *buffer = &self->spec->buffers[b];
        if (same_shape(&buffer->shape, &shape) && (mode < SUM || buffer->type < TYPE_pixel))
            fit |= only(b);
    }
    for (int k = 0; k < routine->use_count; k++)
        fit &= ~only(routine->uses[k].buffer);
    if (mode == READ)
        fit &= self->readable;
    /* Read what is fresh, and overwrite what has been read, so that little work is wasted. */
    buffer_set best = fit & (mode == READ || mode == UPDATE ? self->unread : ~self->unread);
    if (best && chance(self->dice, mode == READ ? 85 : 45))
        return any_of(self, best);
    if (fit && chance(self->dice, mode == READ ? 80 : mode == UPDATE ? 60 : 10))
        return any_of(self, fit);
    role role = any_role(self, mode);
    return add_buffer(self, role, any_type(self, mode), shape);
}

void add_use(inventor *self, routine *routine, int b, mode mode, bool whole) {
    const buffer *buffer = &self->spec->buffers[b];
    view view = natural_view(routine, shape_in_body(buffer));
    if (view != SINGLE && (whole || (mode >= SUM && routine->form == BODY)))
        view = WHOLE;
    bool atomic = buffer->type == TYPE_u32 || buffer->type == TYPE_u64;
    bool scatters = mode == UPDATE && view == WHOLE && atomic && chance(self->dice, 60);
    routine->uses[routine->use_count++] =
        (use){.buffer = b, .mode = mode, .view = view, .scatters = scatters};
    if (routine->form == OVER && mode == READ && view <= ROW && chance(self->dice, 30))
        routine->uses[routine->use_count - 1].halo = ONE_OF(self->dice, 1, 1, 2, 9);
    if (mode == WRITE && view == WHOLE)
        routine->skips = false;
}

static bool is_allowed(const routine *routine, const shape *shape, mode mode, bool whole) {
    view view = natural_view(routine, shape);
    if (mode == READ || mode >= SUM || routine->loop.rank == 0 || (view <= ROW && !whole))
        return true;
    /* A loop with no index cannot write every element of a buffer of another shape. */
    return routine->form == BODY && view != SINGLE && (mode == UPDATE || view <= ROW);
}

/* `untidy` is the percentage of uses that stray from the routine's own loop. */
static void add_any_use(inventor *self, routine *routine, bool reads, int untidy) {
    dice *dice = self->dice;
    shape shape, own = routine->loop.rank ? routine->loop : self->main;
    mode mode;
    bool whole;
    do {
        bool strays = chance(dice, untidy);
        bool small = chance(dice, routine->form == BODY && routine->loop.rank == 0 ? 80 : 15);
        whole = strays && chance(dice, 40);
        if (small || (strays && !whole))
            shape = small ? single : any_shape(self);
        else
            shape = chance(dice, 12) ? row_shape(self, own) : own;
        bool may_reduce = small || strays || routine->form == OVER;
        mode = may_reduce ? ONE_OF(dice, WRITE, WRITE, UPDATE, UPDATE, SUM, SUM, MIN, MAX)
                          : ONE_OF(dice, WRITE, WRITE, UPDATE);
        mode = reads ? READ : mode;
    } while (!is_allowed(routine, &shape, mode, whole));
    add_use(self, routine, find_buffer(self, routine, shape, mode), mode, whole);
}

routine *add_routine(inventor *self, form form, shape loop) {
    if (self->spec->routine_count == MAX_ROUTINES)
        abort();
    routine *routine = &self->spec->routines[self->spec->routine_count++];
    routine->form = form;
    routine->loop = form == PLAIN ? no_indices : loop;
    if (form == OVER)
        routine->loop = (shape){1, {loop.extents[0] == MID ? MID : N}};
    routine->cpu_stub = routine->gpu_stub = form < BODY;
    routine->skips = chance(self->dice, 20);
    routine->spec_says_gpu = chance(self->dice, 70);
    return routine;
}

static void confine_to_cpu(routine *routine) {
    routine->cpu_only = true;
    routine->cpu_stub = routine->form < BODY;
    routine->gpu_stub = routine->spec_says_gpu = false;
}

step *add_step(inventor *self, step_kind kind, int target) {
    if (self->spec->step_count == MAX_STEPS)
        abort();
    step *added = &self->spec->steps[self->spec->step_count++];
    *added = (step){.kind = kind, .target = target, .end = self->spec->step_count};
    return added;
}

void add_run(inventor *self, const routine *routine) {
    add_step(self, RUN, (int)(routine - self->spec->routines));
    for (const use *use = routine->uses; use < routine->uses + routine->use_count; use++) {
        self->readable |= only(use->buffer);
        self->unread &= ~only(use->buffer);
        self->unread |= use->mode == READ ? 0 : only(use->buffer);
    }
}

static void finish_routine(inventor *self, routine *routine, int untidy) {
    for (int k = ONE_OF(self->dice, 0, 1, 1, 1, 1, 2, 2, 2, 3); k > 0; k--)
        add_any_use(self, routine, true, untidy);
    for (int k = ONE_OF(self->dice, 1, 1, 2); k > 0; k--)
        add_any_use(self, routine, false, untidy);
    add_run(self, routine);
}

static void any_routine(inventor *self) {
    dice *dice = self->dice;
    form form = ONE_OF(dice, PLAIN, PLAIN, OVER, BODY, BODY, BODY);
    shape loop = chance(dice, 60) ? self->main : chance(dice, 50) ? any_shape(self) : no_indices;
    routine *routine = add_routine(self, form, loop);
    if (form == BODY && chance(dice, 25))
        *(chance(dice, 50) ? &routine->cpu_stub : &routine->gpu_stub) = true;
    if (chance(dice, 10))
        confine_to_cpu(routine);
    routine->replay = routine->gpu_stub && chance(dice, 40);
    finish_routine(self, routine, 40);
}

static void earlier_routine(inventor *self) {
    const routine *routine = &self->spec->routines[below(self->dice, self->spec->routine_count)];
    bool can_run = self->spec->routine_count > 0 && routine->round <= self->rounds;
    for (const use *use = routine->uses; use < routine->uses + routine->use_count; use++)
        can_run &= use->mode != READ || (self->readable & only(use->buffer));
    if (can_run)
        add_run(self, routine);
    else
        any_routine(self);
}

/* A routine that writes no buffer, and shows only in the log. */
static void observer(inventor *self) {
    routine *routine = add_routine(self, PLAIN, no_indices);
    confine_to_cpu(routine);
    add_any_use(self, routine, true, 20);
    add_run(self, routine);
}

void add_swap(inventor *self, int first, int second) {
    add_step(self, SWAP, first)->other = second;
    self->readable |= only(first) | only(second);
    self->unread |= only(first) | only(second);
}

/* Another buffer of the same type and shape. */
int twin_of(inventor *self, int b) {
    const buffer *buffers = self->spec->buffers;
    buffer_set twins = 0;
    for (int k = 0; k < self->spec->buffer_count; k++)
        if (k != b && buffers[k].type == buffers[b].type &&
            same_shape(&buffers[k].shape, &buffers[b].shape))
            twins |= only(k);
    if (twins && chance(self->dice, 60))
        return any_of(self, twins);
    role role = ONE_OF(self->dice, SCRATCH, SCRATCH, INPUT, OUTPUT, INOUT, STATE);
    return add_buffer(self, role, buffers[b].type, buffers[b].shape);
}

void any_swap(inventor *self) {
    int first = below(self->dice, self->spec->buffer_count);
    if (!(self->listed & only(first)))
        add_swap(self, first, twin_of(self, first));
}

/* A routine of a loop that could be replayed whole; `stubs` is the percentage written by hand. */
static routine *replayable_routine(inventor *self, shape loop, int stubs) {
    routine *routine = add_routine(self, chance(self->dice, stubs) ? PLAIN : BODY, loop);
    routine->replay = routine->form == PLAIN;
    return routine;
}

/* Adds a routine that sets a flag, and the step that tests it and holds once in `odds` times. */
step *add_test(inventor *self, step_kind kind, int odds, int stubs) {
    dice *dice = self->dice;
    type type = ONE_OF(dice, TYPE_u8, TYPE_u32, TYPE_u64, TYPE_i32);
    int flag = add_buffer(self, any_role(self, WRITE), type, single);
    bool negate = chance(dice, 40);
    uint64_t set = type == TYPE_i32 ? 0xff : 1ULL << below(dice, 8 * (int)element_bytes(type));
    buffer *buffer = &self->spec->buffers[flag];
    buffer->odds = odds;
    *(negate ? &buffer->usual : &buffer->rare) = set;

    routine *judge = replayable_routine(self, no_indices, stubs);
    judge->skips = false;
    add_use(self, judge, flag, ONE_OF(dice, WRITE, WRITE, UPDATE, MAX), false);
    add_any_use(self, judge, true, 0);
    add_use(self, judge, find_buffer(self, judge, single, UPDATE), UPDATE, false);
    add_run(self, judge);
    if (chance(dice, 15))
        earlier_routine(self);
    step *test = add_step(self, kind, flag);
    test->negate = negate;
    return test;
}

step *add_expression_test(inventor *self, step_kind kind) {
    bool on_round = self->rounds > 0 && chance(self->dice, 75);
    step *test =
        add_step(self, kind, below(self->dice, on_round ? ROUND_TEST_COUNT : ORDER_TEST_COUNT));
    test->on_expression = true;
    test->round = on_round ? self->rounds : 0;
    return test;
}

step *open_loop(inventor *self, extent count, bool named) {
    step *loop = add_step(self, REPEAT, count);
    self->loops++;
    if (named) {
        loop->first.variable = self->rounds > 0 && chance(self->dice, 40) ? ROUND : LITERAL;
        loop->first.offset = ONE_OF(self->dice, 0, 0, 1, 2);
        loop->round = ++self->rounds;
    }
    return loop;
}

void close_loop(inventor *self, step *loop) {
    self->loops--;
    self->rounds -= loop->round > 0;
    loop->end = self->spec->step_count;
}

/* Routines over one loop, which mostly fuse or slice together. */
void chain(inventor *self, int length) {
    int over = ONE_OF(self->dice, 0, 0, self->main.rank == 1 ? 40 : 10);
    while (length-- > 0)
        finish_routine(self, add_routine(self, chance(self->dice, over) ? OVER : BODY, self->main),
                       6);
}

/* The loop of a solver: stencils, swaps and perhaps a test, with nothing that needs the CPU. */
static void iteration(inventor *self, int stubs) {
    dice *dice = self->dice;
    step *repeat = add_step(self, REPEAT, MANY);
    int stencils = between(dice, 1, 3), test_after = below(dice, stencils + 1);
    for (int k = 0; k < stencils; k++) {
        routine *stencil = replayable_routine(self, self->main, stubs);
        int from = find_buffer(self, stencil, self->main, READ), to = twin_of(self, from);
        add_use(self, stencil, from, READ, chance(dice, 75));
        add_use(self, stencil, to, ONE_OF(dice, WRITE, WRITE, UPDATE), false);
        if (chance(dice, 40)) {
            mode mode = ONE_OF(dice, READ, SUM, SUM, MAX);
            add_use(self, stencil, find_buffer(self, stencil, single, mode), mode, false);
        }
        add_run(self, stencil);
        if (chance(dice, 30))
            finish_routine(self, replayable_routine(self, self->main, stubs), 0);
        if (k == stencils - 1 || chance(dice, 50))
            add_swap(self, from, to);
        if (chance(dice, 25))
            add_swap(self, to, twin_of(self, to));
        if (k == test_after)
            add_test(self, BREAK, ONE_OF(dice, 8, 30, 100), stubs);
    }
    repeat->end = self->spec->step_count;
}

static void repetition(inventor *self) {
    step *repeat = open_loop(self, ONE_OF(self->dice, MANY, FEW, SOME, SOME_MORE, THREE), false);
    any_steps(self, between(self->dice, 2, 4));
    close_loop(self, repeat);
}

void add_branches(inventor *self, step *test, void (*add_steps)(inventor *, int)) {
    buffer_set before = self->readable;
    add_steps(self, between(self->dice, 1, 2));
    test->middle = self->spec->step_count;
    if (chance(self->dice, 60)) {
        buffer_set after = self->readable;
        for (int b = 0; b < self->spec->buffer_count; b++)
            if (self->spec->buffers[b].role == SCRATCH || self->spec->buffers[b].role == OUTPUT)
                self->readable &= before | ~only(b);
        add_steps(self, between(self->dice, 1, 2));
        self->readable |= after;
    }
    test->end = self->spec->step_count;
}

void any_steps(inventor *self, int count) {
    self->depth++;
    while (count-- > 0) {
        bool full = self->spec->routine_count >= 14 || self->spec->buffer_count >= 30;
        int draw = below(self->dice, 100);
        if (draw < 15)
            any_swap(self);
        else if (draw < 25 || full)
            earlier_routine(self);
        else if (draw < 40 && self->depth <= 3)
            repetition(self);
        else if (draw < 55 && self->depth <= 3)
            add_branches(self, add_test(self, IF, 2, 40), any_steps);
        else if (draw < 70 && self->loops > 0)
            add_test(self, BREAK, ONE_OF(self->dice, 3, 10), 40);
        else if (draw < 76)
            chain(self, 2);
        else if (draw < 82)
            observer(self);
        else
            any_routine(self);
    }
    self->depth--;
}

/* Sums up some of what nothing has read, so that it reaches an output. */
static void digest(inventor *self, buffer_set wanted) {
    routine *routine = add_routine(self, ONE_OF(self->dice, BODY, BODY, BODY, PLAIN), self->main);
    add_use(self, routine, add_buffer(self, OUTPUT, TYPE_u64, single), SUM, false);
    buffer_set rest = self->unread & ~wanted & ~self->listed;
    for (int b = 0; b < self->spec->buffer_count; b++)
        if (self->spec->buffers[b].role != SCRATCH && self->spec->buffers[b].role != INPUT)
            rest &= ~only(b);
    while (routine->use_count < MAX_ACCESSES && (wanted || rest)) {
        int b = any_of(self, wanted ? wanted : rest);
        add_use(self, routine, b, READ, false);
        wanted &= ~only(b), rest &= ~only(b);
    }
    add_run(self, routine);
}

routine *add_subscripted(inventor *self, shape loop) {
    routine *routine = add_routine(self, SUBSCRIPTED, loop);
    for (int k = 0; k < loop.rank; k++)
        routine->ranges[k] = (range){.first.variable = LITERAL, .end.variable = LITERAL};
    routine->round =
        self->rounds > 0 && chance(self->dice, 70) ? between(self->dice, 1, self->rounds) : 0;
    routine->assertion =
        chance(self->dice, 10) ? ONE_OF(self->dice, ON_PLACE, ON_DATA, ON_DATA) : NO_ASSERTION;
    routine->spelling = roll(self->dice);
    return routine;
}

pattern *add_pattern(inventor *self, routine *routine, int b, mode mode, element element) {
    const buffer *buffer = &self->spec->buffers[b];
    routine->uses[routine->use_count] = (use){.buffer = b, .mode = mode, .view = WHOLE};
    if (mode != READ && is_real(buffer->type))
        routine->blend = buffer->type;
    pattern *pattern = &routine->patterns[routine->use_count++];
    *pattern =
        (struct pattern){.elements = {element}, .count = 1, .bare = is_single(&buffer->shape)};
    return pattern;
}

void add_reduction(inventor *self, routine *routine, shape shape, element element, int keeps) {
    mode mode = ONE_OF(self->dice, SUM, SUM, SUM, MIN, MAX);
    int b = find_buffer(self, routine, shape, mode);
    add_pattern(self, routine, b, mode, element);
    /* An int that holds another reduction's identity would overflow. */
    routine->uses[routine->use_count - 1].keeps =
        chance(self->dice, keeps) && (mode != SUM || self->spec->buffers[b].type != TYPE_i32);
}

void add_first_buffers(inventor *self, type type) {
    role role = ONE_OF(self->dice, INPUT, INOUT);
    add_buffer(self, role, type, self->main.rank > 1 ? self->main : (shape){1, {N}});
    add_buffer(self, INPUT, any_type(self, READ), (shape){1, {M}});
    self->unread = only(0) | only(1);
}

static void invent_general(inventor *self) {
    static const shape mains[] = {{1, {N}},   {1, {N}},    {1, {N}},    {1, {N}},
                                  {1, {MID}}, {2, {N, M}}, {2, {N, M}}, {3, {N, WIDTH, THREE}}};
    spec *spec = self->spec;
    dice *dice = self->dice;
    int seed = spec->seed;
    self->main = mains[below(dice, 8)];
    add_first_buffers(self, any_type(self, READ));

    /* Taking the styles in turn gives even a few seeds some of each. */
    if (seed % 4 == 0) {
        any_steps(self, below(dice, 2));
        chain(self, between(dice, 4, 10));
        any_steps(self, below(dice, 2));
    } else if (seed % 4 == 1) {
        any_steps(self, below(dice, 2));
        step *outer = chance(dice, 25) ? add_step(self, REPEAT, FEW) : nullptr;
        iteration(self, seed % 12 == 5 ? 60 : 0);
        any_steps(self, below(dice, 2));
        if (outer)
            outer->end = spec->step_count;
    } else {
        any_steps(self, between(dice, 5, 8));
    }
}

void invent_spec(spec *spec, int seed) {
    static void (*const families[])(inventor *) = {invent_general, invent_stencils, invent_nests,
                                                   invent_ranks, invent_lists};
    *spec = (struct spec){.seed = seed};
    inventor *self = &(inventor){.spec = spec, .dice = &(dice){.seed = seed}};
    families[family_of(spec)](self);
    digest(self, self->unread & (only(0) | only(1)));
}

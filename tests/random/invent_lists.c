/* Specs with lists among other steps. A count and its lists are made, appended to and swapped
 * together, so no routine meets an element that nothing has written. */
#include "tests/random/inventor.h"

static const shape live = {1, {LIVE}};

/* Gives the count. The lists have the types of those of `like`, unless that is 0. */
static int add_lists(inventor *self, role role, int like) {
    buffer *buffers = self->spec->buffers;
    const type drawn = ONE_OF(self->dice, TYPE_u32, TYPE_u64, TYPE_u16);
    const type type = like ? buffers[like].type : drawn;
    const int count = add_buffer(self, role, type, (shape){1, {COUNTER}});
    buffers[count].lists = like ? buffers[like].lists : ONE_OF(self->dice, 1, 1, 2);
    self->listed |= only(count);
    for (int k = 1; k <= buffers[count].lists; k++) {
        const enum type own = like ? buffers[like + k].type : any_type(self, k == 1 ? SUM : READ);
        buffers[add_buffer(self, role, own, (shape){1, {ROOM}})].count = count;
        self->listed |= only(count + k);
    }
    return count;
}

static int add_any_lists(inventor *self, int like) {
    return add_lists(self, ONE_OF(self->dice, SCRATCH, SCRATCH, OUTPUT, OUTPUT, INOUT), like);
}

static void use_lists(inventor *self, routine *routine, int count, mode mode) {
    routine->count = count;
    for (int k = 1; k <= self->spec->buffers[count].lists; k++)
        add_use(self, routine, count + k, mode, false);
}

static void add_total(inventor *self, routine *routine) {
    const mode mode = ONE_OF(self->dice, SUM, SUM, MIN, MAX);
    const shape shape = chance(self->dice, 80) ? single : (struct shape){1, {CONSTANT}};
    add_use(self, routine, find_buffer(self, routine, shape, mode), mode, false);
}

static void add_sort(inventor *self, int count) {
    routine *routine = add_routine(self, SORT, live);
    use_lists(self, routine, count, UPDATE);
    add_run(self, routine);
}

/* From the lists of `from`, or if that is 0 from an array. A sort puts unordered items in order. */
static void add_append(inventor *self, int from, int to, bool keeps) {
    dice *dice = self->dice;
    const bool ragged = chance(dice, 40);
    const extent rows = from ? LIVE : N;
    routine *routine =
        add_routine(self, BODY, ragged ? (shape){2, {rows, THREE}} : (shape){1, {rows}});
    routine->ragged = ragged;
    routine->percent = keeps    ? 20
                       : ragged ? ONE_OF(dice, 65, 65, 100)
                                : ONE_OF(dice, 2, 50, 90, 100);
    routine->unordered = self->spec->buffers[to].lists == 1 && chance(dice, 50);
    if (from)
        use_lists(self, routine, from, READ);
    else
        add_use(self, routine, find_buffer(self, routine, self->main, READ), READ, false);
    for (int k = 1; k <= self->spec->buffers[to].lists; k++)
        routine->uses[routine->use_count++] =
            (use){to + k, WRITE, WHOLE, .keeps = keeps, .appends = true};
    if (chance(dice, 30))
        add_total(self, routine);
    add_run(self, routine);
    self->readable |= only(to);
    if (routine->unordered)
        add_sort(self, to);
}

/* It may fuse with the next. */
static void add_update(inventor *self, int count) {
    routine *routine = add_routine(self, BODY, live);
    use_lists(self, routine, count, UPDATE);
    if (chance(self->dice, 30))
        routine->uses[0] = (use){count + 1, WRITE, ELEMENT, .scans = true};
    if (chance(self->dice, 40))
        add_total(self, routine);
    add_run(self, routine);
}

/* Carries the items to an output, in a loop over them or over an array. */
static void add_reader(inventor *self, int count) {
    const bool gathers = chance(self->dice, 30);
    routine *routine = add_routine(self, BODY, gathers ? self->main : live);
    use_lists(self, routine, count, READ);
    add_use(self, routine, add_buffer(self, OUTPUT, TYPE_u64, gathers ? self->main : single),
            gathers ? WRITE : SUM, false);
    add_run(self, routine);
}

static void add_work(inventor *self, int count) {
    const int draw = below(self->dice, 100);
    if (draw < 40)
        add_update(self, count);
    else if (draw < 50)
        add_sort(self, count);
    else if (draw < 65)
        add_append(self, 0, count, true);
}

static void add_frontier_loop(inventor *self, int front) {
    const int next = add_any_lists(self, front);
    step *loop = open_loop(self, MANY, false);
    add_append(self, front, next, false);
    add_work(self, next);
    add_step(self, SWAP, front)->other = next;
    if (chance(self->dice, 80))
        add_step(self, BREAK, front)->negate = true;
    close_loop(self, loop);
}

void invent_lists(inventor *self) {
    dice *dice = self->dice;
    self->main = (shape){1, {N}};
    add_first_buffers(self, any_type(self, SUM));
    const bool is_given = chance(dice, 30);
    const int first =
        is_given ? add_lists(self, ONE_OF(dice, INPUT, INOUT), 0) : add_any_lists(self, 0);
    chain(self, below(dice, 3));
    if (!is_given)
        add_append(self, 0, first, false);
    add_work(self, first);
    if (self->spec->seed % 2 == 0) {
        add_frontier_loop(self, first);
    } else {
        const int second = add_any_lists(self, 0);
        add_append(self, first, second, false);
        step *test = add_step(self, IF, second);
        add_update(self, second);
        any_steps(self, 1);
        test->middle = test->end = self->spec->step_count;
        add_reader(self, second);
    }
    add_reader(self, first);
}

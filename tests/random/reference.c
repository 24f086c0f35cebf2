#include "tests/random/reference.h"

#include "tests/random/lists.h"
#include "tests/random/ranks.h"
#include "tests/random/subscripted.h"

#include <stdlib.h>

static size_t size_of(const reference *self, int buffer) {
    return bytes_of(&self->spec->buffers[buffer], &self->sizes);
}

void clear_contents(reference *self, int buffer) {
    free(self->buffers[buffer].data);
    self->buffers[buffer] =
        (contents){.data = calloc(size_of(self, buffer) + 1, 1), .fresh = {true, true}};
    if (!self->buffers[buffer].data)
        abort();
}

void set_contents(reference *self, int buffer, const void *data, side side) {
    clear_contents(self, buffer);
    memcpy(self->buffers[buffer].data, data, size_of(self, buffer));
    self->buffers[buffer].fresh[!side] = false;
    self->buffers[buffer].written = true;
}

void release_reference(reference *self) {
    for (int b = 0; b < MAX_BUFFERS; b++)
        free(self->buffers[b].data);
}

static void fetch(reference *self, int buffer, side side) {
    if (!self->buffers[buffer].fresh[side])
        self->bytes_to[side] += size_of(self, buffer);
    self->buffers[buffer].fresh[side] = true;
}

static void fill_with_identity(const operand *into, int64_t length) {
    mode mode = into->use.mode;
    for (int64_t j = 0; j < length; j++) {
#define IDENTITY(tag, element, least, greatest)                                                    \
    if (into->buffer.type == TYPE_##tag)                                                           \
        ((element *)into->data)[j] = mode == MIN ? (greatest) : mode == MAX ? (least) : 0;
        NUMBER_TYPES(IDENTITY)
    }
}

static void run_routine(reference *self, int index) {
    const routine *routine = &self->spec->routines[index];
    side side = self->placement[index];
    void *data[MAX_ACCESSES];
    bool kept[MAX_ACCESSES];
    self->ran |= UINT64_C(1) << index;
    for (int k = 0; k < routine->use_count; k++) {
        const use *use = &routine->uses[k];
        contents *contents = &self->buffers[use->buffer];
        data[k] = contents->data;
        kept[k] = use->keeps && contents->written;
        contents->written |= use->mode != READ;
        if (use->mode == READ || use->mode == UPDATE || kept[k])
            fetch(self, use->buffer, side);
        if (use->mode != READ)
            contents->fresh[side] = true, contents->fresh[!side] = false;
    }
    self->sizes.live = routine->count ? count_in(self, routine->count) : 0;
    job job = make_job(self->spec, index, &self->sizes, data);
    for (int k = 0; k < routine->use_count; k++)
        if (routine->uses[k].mode >= SUM && !kept[k])
            fill_with_identity(&job.operands[k],
                               length_of(&job.operands[k].buffer.shape, &self->sizes));
    if (routine->form == SUBSCRIPTED)
        self->failed |= !run_subscripted(&job, routine, &self->sizes, self->rounds[routine->round]);
    else if (routine->form == SORT)
        run_sort(&job);
    else if (routine->percent > 0)
        self->failed |= !run_appending(self, routine, &job);
    else if (has_arg(routine))
        run_with_arg(&job);
    else
        run_job(&job, self->spec, (int)(routine - self->spec->routines), &self->log);
    finish_scans(&job, &self->sizes);
}

static bool expression_holds(const step *test, const sizes *sizes, int64_t t) {
    int64_t n = sizes->n, m = sizes->m, width = sizes->params.width;
    int64_t many = sizes->params.many, few = sizes->params.few, some = sizes->params.some;
#define min hyc_min
#define max hyc_max
#define TRUTH(expression) (expression) != 0,
    return test->round ? (const bool[]){ROUND_TESTS(TRUTH)}[test->target]
                       : (const bool[]){ORDER_TESTS(TRUTH)}[test->target];
}

static bool holds(reference *self, const step *test) {
    if (test->on_expression)
        return expression_holds(test, &self->sizes, self->rounds[test->round]);
    uint64_t flag = 0;
    fetch(self, test->target, HOST);
    fetch(self, test->target, DEVICE); /* which may test it in a loop */
    memcpy(&flag, self->buffers[test->target].data, size_of(self, test->target));
    return (flag != 0) != test->negate;
}

/* Counts take their lists along. */
static void run_swap(reference *self, const step *swap) {
    for (int k = 0; k <= self->spec->buffers[swap->target].lists; k++) {
        const contents held = self->buffers[swap->target + k];
        self->buffers[swap->target + k] = self->buffers[swap->other + k];
        self->buffers[swap->other + k] = held;
    }
}

static bool run_steps(reference *self, int first, int end);

static void run_loop(reference *self, int s) {
    const step *loop = &self->spec->steps[s];
    int64_t t = loop->first.offset;
    if (loop->first.variable == ROUND)
        t += self->rounds[loop->round - 1];
    for (; t < value_of(loop->target, &self->sizes); t++) {
        self->rounds[loop->round] = t;
        if (!run_steps(self, s + 1, loop->end))
            break;
    }
}

/* Returns false after a %break. */
static bool run_steps(reference *self, int first, int end) {
    for (int s = first; s < end; s = self->spec->steps[s].end) {
        const step *step = &self->spec->steps[s];
        switch (step->kind) {
        case RUN:
            run_routine(self, step->target);
            break;
        case SWAP:
            run_swap(self, step);
            break;
        case REPEAT:
            run_loop(self, s);
            break;
        case BREAK:
            if (holds(self, step))
                return false;
            break;
        case IF:
            if (!(holds(self, step) ? run_steps(self, s + 1, step->middle)
                                    : run_steps(self, step->middle, step->end)))
                return false;
            break;
        }
    }
    return true;
}

bool interpret(reference *self, const side *homes) {
    const spec *spec = self->spec;
    reference before = {.spec = spec, .sizes = self->sizes};
    for (int b = 0; b < spec->buffer_count; b++)
        if (spec->buffers[b].role == STATE) {
            set_contents(&before, b, self->buffers[b].data, HOST);
            before.buffers[b].written = self->buffers[b].written;
        }
    self->failed = false;
    self->ran = 0;
    self->bytes_to[HOST] = self->bytes_to[DEVICE] = 0;
    for (int b = 0; b < spec->buffer_count; b++)
        if (spec->buffers[b].role == SCRATCH || spec->buffers[b].role == OUTPUT)
            clear_contents(self, b);
    run_steps(self, 0, spec->step_count);
    for (int b = 0; b < spec->buffer_count; b++)
        if (spec->buffers[b].role == OUTPUT || spec->buffers[b].role == INOUT)
            fetch(self, b, homes[b]);
    if (self->failed) {
        release_reference(self);
        memcpy(self->buffers, before.buffers, sizeof self->buffers);
    } else {
        release_reference(&before);
    }
    return !self->failed;
}

static int64_t cost_of_steps(const spec *spec, const sizes *sizes, int first, int end) {
    enum { COST_OF_A_STEP = 40 };
    int64_t cost = 0;
    for (int s = first; s < end; s = spec->steps[s].end) {
        const step *step = &spec->steps[s];
        int64_t times = step->kind == REPEAT ? value_of(step->target, sizes) : 1;
        cost += times * cost_of_steps(spec, sizes, s + 1, step->end);
        if (step->kind != RUN)
            continue;
        const routine *routine = &spec->routines[step->target];
        cost += COST_OF_A_STEP + routine->use_count * index_count(spec, routine, sizes);
        for (int k = 0; k < routine->use_count; k++)
            cost += length_of(&spec->buffers[routine->uses[k].buffer].shape, sizes) / 4 +
                    element_count(&routine->patterns[k]) * index_count(spec, routine, sizes);
    }
    return cost;
}

int64_t cost_of_call(const spec *spec, const sizes *sizes) {
    struct sizes usual = *sizes;
    usual.live = sizes->n;
    return cost_of_steps(spec, &usual, 0, spec->step_count);
}

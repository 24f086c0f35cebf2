/* Follows buffers through the order: reads that find nothing, and what is never used. */
#include "generator/analysis/analysis.h"

typedef struct flow {
    analysis *a;
    bool *written; /* by buffer: on some path to the current step */
    int *log;      /* the written buffers, oldest first, so that an %else can forget its %if's */
    int log_count;
} flow;

static void mark_written(flow *f, int buffer) {
    if (!f->written[buffer])
        f->log[f->log_count++] = buffer;
    f->written[buffer] = true;
}

static void mark_writes(flow *f, int step) {
    hyc_access room[2];
    step_uses uses = uses_of_step(f->a, &f->a->steps[step], room);
    for (int k = 0; k < uses.count; k++)
        if (hyc_writes(uses.accesses[k].mode))
            mark_written(f, uses.accesses[k].buffer);
}

static void report_empty_read(analysis *a, int step, int use, const hyc_buffer *buffer) {
    if (a->steps[step].one_way) {
        report_error(a->sink, a->spec->steps[step].other.at,
                     "this step reads '%s' before anything can have written it", buffer->name);
        return;
    }
    if (a->steps[step].kind != HYC_RUN) {
        report_error(a->sink, a->spec->steps[step].target.at,
                     "the flag '%s' is tested before anything can have written it", buffer->name);
        return;
    }
    const routine_syntax *routine = &a->spec->routines[a->steps[step].target];
    const bool has_arguments = a->steps[step].variant;
    report_error(a->sink,
                 has_arguments ? a->spec->steps[step].at : routine->accesses[use].buffer.at,
                 "'%s' reads '%s' before anything can have written it",
                 a->routines[a->steps[step].target].name, buffer->name);
    if (!a->spec->default_order && !has_arguments)
        report_note(a->sink, a->spec->steps[step].at, "it runs here");
    report_advice(a->sink, "run a routine that writes it first, or give it the role (%s)",
                  buffer->role == HYC_OUTPUT ? "io" : "i");
}

static void check_step(flow *f, int step) {
    hyc_access room[2];
    step_uses uses = uses_of_step(f->a, &f->a->steps[step], room);
    for (int k = 0; k < uses.count; k++) {
        hyc_access use = uses.accesses[k];
        const hyc_buffer *buffer = &f->a->buffers[use.buffer];
        bool starts_empty = buffer->role == HYC_SCRATCH || buffer->role == HYC_OUTPUT;
        if (use.mode == HYC_READ && starts_empty && !f->written[use.buffer]) {
            report_empty_read(f->a, step, k, buffer);
            mark_written(f, use.buffer); /* so that it is reported only once */
        }
    }
    mark_writes(f, step);
}

static int check_block(flow *f, int step);

/* Each of these gives the step that closes what it checked. */
static int check_branches(flow *f, int step) {
    int before = f->log_count;
    step = check_block(f, step + 1);
    if (f->a->steps[step].kind == HYC_END)
        return step;
    arena scratch = {};
    int count = f->log_count - before, *first_branch = ARENA_NEW(&scratch, int, count);
    for (int k = 0; k < count; k++)
        f->written[first_branch[k] = f->log[--f->log_count]] = false;
    step = check_block(f, step + 1);
    for (int k = 0; k < count; k++)
        mark_written(f, first_branch[k]);
    hyc_arena_free(&scratch);
    return step;
}

/* An earlier round may have run any step of a loop. */
static int check_loop(flow *f, int step) {
    const int *loops = f->a->step_loops;
    if (loops[step] == NOT_FOUND)
        for (int i = step + 1; i < f->a->step_count && loops[i] != NOT_FOUND; i++)
            mark_writes(f, i);
    return check_block(f, step + 1);
}

static int check_block(flow *f, int step) {
    for (; step < f->a->step_count; step++) {
        hyc_step_kind kind = f->a->steps[step].kind;
        if (kind == HYC_ELSE || kind == HYC_END)
            break;
        check_step(f, step);
        if (kind == HYC_IF)
            step = check_branches(f, step);
        else if (kind == HYC_REPEAT)
            step = check_loop(f, step);
    }
    return step;
}

void check_flow(analysis *a) {
    int count = a->spec->buffer_count;
    flow f = {a, ARENA_NEW(a->arena, bool, count), ARENA_NEW(a->arena, int, count), 0};
    check_block(&f, 0);
    for (int i = 0; i < count; i++)
        if (a->buffers[i].role == HYC_OUTPUT && !f.written[i])
            report_error(a->sink, a->spec->buffers[i].name.at,
                         "no step of the order writes the output '%s'", a->buffers[i].name);
}

const int *count_buffer_uses(const analysis *a) {
    int *counts = ARENA_NEW(a->arena, int, a->spec->buffer_count);
    for (int i = 0; i < a->step_count; i++) {
        hyc_access room[2];
        step_uses uses = uses_of_step(a, &a->steps[i], room);
        for (int k = 0; k < uses.count; k++)
            counts[uses.accesses[k].buffer]++;
    }
    return counts;
}

void warn_of_unused(analysis *a) {
    const int *uses = count_buffer_uses(a);
    bool *replaced = ARENA_NEW(a->arena, bool, a->spec->buffer_count); /* so it may be a pattern */
    for (int v = 0; v < a->binding_count; v++) {
        const hyc_routine *routine = &a->routines[a->bindings[v].routine];
        for (int k = 0; k < routine->access_count; k++)
            replaced[routine->accesses[k].buffer] = true;
    }
    for (int i = 0; i < a->spec->buffer_count; i++)
        if (!uses[i] && !replaced[i])
            report_warning(a->sink, a->spec->buffers[i].name.at, "the buffer '%s' is never used",
                           a->buffers[i].name);

    bool *runs = ARENA_NEW(a->arena, bool, a->spec->routine_count);
    for (int i = 0; i < a->step_count; i++)
        if (a->steps[i].kind == HYC_RUN)
            runs[a->steps[i].target] = true;
    for (int i = 0; i < a->spec->routine_count; i++)
        if (!runs[i])
            report_warning(a->sink, a->spec->routines[i].name.at,
                           "the routine '%s' is never used: it is not in the order",
                           a->routines[i].name);
}

#include "tools/trials/walk.h"

#include "base/host_memory.h"
#include "plan/sizes.h"

enum {
    FEWEST_ROUNDS = 2,  /* with a swap, the second round is unlike the first */
    MORE_PATIENCE = 16, /* for a loop with a branch that has not been taken yet */
};

/* By the block that opens it. */
struct hyc_walk_loop {
    int64_t first, count, done;  /* rounds */
    double seconds, round_start; /* `seconds` adds up over all the times it is entered */
};

static hyc_status load_values(hyc_walk *w) {
    hyc_subject *subject = w->subject;
    HYC_NEW(w->arena, w->written, subject->algorithm->buffer_count);
    HYC_NEW(w->arena, w->values, subject->algorithm->buffer_count);
    for (int b = 0; b < subject->algorithm->buffer_count; b++) {
        hyc_role role = subject->algorithm->buffers[b].role;
        w->values[b] = hyc_take_aligned(w->arena, subject->arguments.bytes[b]);
        w->written[b] = role == HYC_INPUT || role == HYC_INOUT || subject->ex->state_at[b].written;
        if (w->written[b])
            HYC_RETURN_IF_ERROR(hyc_fetch_initial(subject, b, w->values[b]));
    }
    return HYC_OK;
}

/* A reduction that has nothing to keep starts from its identity. */
static hyc_status visit(hyc_walk *w, int step) {
    const hyc_algorithm *algorithm = w->subject->algorithm;
    const hyc_routine *routine = hyc_routine_at(algorithm, step);
    for (int k = 0; k < routine->access_count; k++) {
        const hyc_access *a = &routine->accesses[k];
        if (a->keep && !w->written[a->buffer])
            hyc_move_on_host(
                &(hyc_move){w->values[a->buffer], nullptr, w->subject->arguments.bytes[a->buffer],
                            hyc_identity_pattern(algorithm->buffers[a->buffer].type, a->mode)});
        w->written[a->buffer] |= hyc_writes(a->mode);
    }
    return w->visit(w->visitor, step);
}

static hyc_status walk_block(hyc_walk *w, const hyc_block *block) {
    const hyc_algorithm *algorithm = w->subject->algorithm;
    for (int s = block->first; s <= block->end && s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        w->visited[s] = true;
        if (w->runs)
            w->runs[s]++;
        if (step->one_way) {
            const bool written = step->other != step->target && w->written[step->other];
            hyc_move_on_host(&(hyc_move){w->values[step->target],
                                         written ? w->values[step->other] : nullptr,
                                         .bytes = w->subject->arguments.bytes[step->target]});
            w->written[step->target] = written;
        } else if (step->kind == HYC_SWAP) {
            char *target = w->values[step->target];
            w->values[step->target] = w->values[step->other];
            w->values[step->other] = target;
            bool written = w->written[step->target];
            w->written[step->target] = w->written[step->other];
            w->written[step->other] = written;
        } else if (step->kind == HYC_RUN &&
                   !hyc_writes_nothing(&algorithm->routines[step->target])) {
            HYC_RETURN_IF_ERROR(visit(w, s));
        }
    }
    return HYC_OK;
}

static void count_runs(hyc_walk *w, const hyc_trial *trial, int first) {
    double latest = 0;
    for (int s = 0; s < trial->algorithm.step_count; s++) {
        if (trial->steps[s].kind == HYC_RUN)
            latest = (double)trial->ex->timeline.steps[s].count;
        w->runs[first + s] += latest;
    }
}

/* Runs the remaining rounds as an algorithm whose arrays are the values that are live round it. */
static hyc_status finish_loop(hyc_walk *w, const hyc_block *opener,
                              const struct hyc_walk_loop *loop) {
    const hyc_block *after = &w->subject->ex->flow.blocks[opener->next[1]];
    hyc_trial trial;
    hyc_describe_trial(&trial, w->subject, w->arena, opener->end, after->first);
    trial.steps[0].target = trial.algorithm.size_count - 1;
    trial.steps[0].other = trial.algorithm.size_count - 2;
    trial.arguments.sizes[trial.steps[0].target] = loop->count - loop->done;
    trial.arguments.sizes[trial.steps[0].other] = loop->first + loop->done;
    for (int b = 0; b < trial.algorithm.buffer_count; b++) {
        trial.buffers[b].role = hyc_is_live(after, b)        ? HYC_INOUT
                                : hyc_is_live(opener + 1, b) ? HYC_INPUT
                                                             : HYC_SCRATCH;
        trial.arguments.data[b] = w->values[b];
    }
    trial.arguments.sides = w->sides;
    trial.arguments.timed = w->runs;
    if (w->runs) /* the timeline then counts each step by itself */
        trial.arguments.options.disabled =
            HYC_OPT_FUSE | HYC_OPT_SWEEP | HYC_OPT_GRAPHS | HYC_OPT_LOOP_KERNEL;
    hyc_status status = hyc_create_executor(&trial.ex, w->subject->env, &trial.algorithm);
    if (status == HYC_OK)
        status = hyc_execute(trial.ex, &trial.arguments);
    if (status == HYC_OK && w->runs)
        count_runs(w, &trial, opener->end);
    hyc_destroy_executor(trial.ex);
    return status;
}

static double patience_with(const hyc_walk *w, const hyc_block *last) {
    for (int s = w->subject->ex->flow.blocks[last->loop].end; s < last->end; s++)
        if (!w->visited[s])
            return MORE_PATIENCE * w->patience;
    return w->patience;
}

static hyc_status end_round(hyc_walk *w, const hyc_block *last, bool *again) {
    const hyc_block *opener = &w->subject->ex->flow.blocks[last->loop];
    struct hyc_walk_loop *loop = &w->loops[last->loop];
    int64_t left = loop->count - ++loop->done;
    double now = hyc_now();
    loop->seconds += now - loop->round_start;
    loop->round_start = now;
    *again = left > 0 && (loop->done < FEWEST_ROUNDS || loop->seconds <= patience_with(w, last));
    return *again || left == 0 ? HYC_OK : finish_loop(w, opener, loop);
}

static hyc_status find_way(hyc_walk *w, const hyc_block *block, bool *jumps) {
    const hyc_subject *subject = w->subject;
    const hyc_step *steps = subject->algorithm->steps, *step = &steps[block->end];
    int64_t *sizes = subject->arguments.sizes;
    if (step->kind == HYC_REPEAT || step->on_size)
        HYC_RETURN_IF_ERROR(hyc_check_step_sizes(subject->algorithm, step, sizes));
    *jumps = step->on_size          ? hyc_test_jumps(step, &sizes[step->target], sizeof *sizes)
             : hyc_tests_flag(step) ? hyc_test_jumps(step, w->values[step->target],
                                                     subject->arguments.bytes[step->target])
                                    : step->kind == HYC_ELSE;
    if (block->loop < 0 || step->kind == HYC_BREAK)
        return HYC_OK;
    const hyc_step *repeat = &steps[subject->ex->flow.blocks[block->loop].end];
    struct hyc_walk_loop *loop = &w->loops[block->loop];
    if (step == repeat) {
        *loop = (struct hyc_walk_loop){step->names_round ? sizes[step->other] : 0,
                                       sizes[step->target], 0, loop->seconds, hyc_now()};
        *jumps = loop->count == 0;
    } else {
        HYC_RETURN_IF_ERROR(end_round(w, block, jumps));
    }
    if (repeat->names_round) {
        sizes[repeat->round] = loop->first + loop->done;
        hyc_derive_sizes(subject->algorithm, &subject->ex->flow, sizes);
    }
    return HYC_OK;
}

hyc_status hyc_walk_order(hyc_walk *w) {
    const hyc_flow *flow = &w->subject->ex->flow;
    int steps = w->subject->algorithm->step_count;
    HYC_NEW(w->arena, w->visited, steps);
    HYC_NEW(w->arena, w->loops, flow->block_count);
    HYC_RETURN_IF_ERROR(load_values(w));
    for (const hyc_block *block = flow->blocks;;) {
        HYC_RETURN_IF_ERROR(hyc_check_cancelled(w->subject->ex));
        HYC_RETURN_IF_ERROR(walk_block(w, block));
        if (block->end == steps)
            return HYC_OK;
        bool jumps;
        HYC_RETURN_IF_ERROR(find_way(w, block, &jumps));
        block = &flow->blocks[block->next[jumps]];
    }
}

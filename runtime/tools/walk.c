#include "tools/walk.h"

#include "tools/timeline.h"

enum {
    FEWEST_ROUNDS = 2,  /* with a swap, the second round is unlike the first */
    MORE_PATIENCE = 16, /* for a loop with a branch that has not been taken yet */
};

/* By the block that opens it. */
struct hyc_walk_loop {
    int64_t done;
    double seconds, round_start; /* `seconds` adds up over all the times it is entered */
};

static hyc_status load_values(hyc_walk *w) {
    hyc_instance *self = w->self;
    HYC_NEW(w->arena, w->values, self->algorithm->buffer_count);
    for (int b = 0; b < self->algorithm->buffer_count; b++) {
        hyc_role role = self->algorithm->buffers[b].role;
        w->values[b] = hyc_take_aligned(w->arena, self->bytes[b]);
        if (role == HYC_INPUT || role == HYC_INOUT || self->state_at[b].written)
            HYC_PASS(hyc_fetch_initial(self, b, w->values[b]));
    }
    return HYC_OK;
}

static hyc_status walk_block(hyc_walk *w, const hyc_block *block) {
    const hyc_algorithm *algorithm = w->self->algorithm;
    for (int s = block->first; s <= block->end && s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        w->visited[s] = true;
        if (w->runs)
            w->runs[s]++;
        if (step->kind == HYC_SWAP) {
            char *target = w->values[step->target];
            w->values[step->target] = w->values[step->other];
            w->values[step->other] = target;
        } else if (step->kind == HYC_RUN && !hyc_is_sink(&algorithm->routines[step->target])) {
            HYC_PASS(w->visit(w->visitor, s));
        }
    }
    return HYC_OK;
}

static bool flag_holds(const hyc_walk *w, const hyc_step *test) {
    bool set = false;
    for (size_t k = 0; k < w->self->bytes[test->target]; k++)
        set |= w->values[test->target][k] != 0;
    return set != test->negate;
}

static void count_runs(hyc_walk *w, const hyc_trial *trial, int first) {
    double latest = 0;
    for (int s = 0; s < trial->algorithm.step_count; s++) {
        if (trial->steps[s].kind == HYC_RUN)
            latest = (double)trial->instance->timeline->steps[s].count;
        w->runs[first + s] += latest;
    }
}

/* Runs the remaining rounds as an algorithm whose arrays are the values that are live round it. */
static hyc_status finish_loop(hyc_walk *w, const hyc_block *opener, int64_t rounds) {
    const hyc_block *after = &w->self->flow.blocks[opener->next[1]];
    hyc_trial trial;
    hyc_trial_describe(&trial, w->self, w->arena, opener->end, after->first);
    trial.steps[0].target = trial.algorithm.size_count - 1;
    trial.sizes[trial.steps[0].target].value = rounds;
    for (int b = 0; b < trial.algorithm.buffer_count; b++) {
        trial.buffers[b].role = hyc_is_live(after, b)        ? HYC_INOUT
                                : hyc_is_live(opener + 1, b) ? HYC_INPUT
                                                             : HYC_SCRATCH;
        trial.arrays[b].data = w->values[b];
    }
    if (w->runs) /* the timeline then counts each step by itself */
        trial.passes_off = HYC_PASS_FUSE | HYC_PASS_REPLAY | HYC_PASS_CYCLE;
    HYC_PASS(hyc_trial_start(&trial, w->self, w->runs != NULL));
    hyc_trial_place(&trial, w->sides);
    hyc_status status = hyc_trial_run(&trial);
    if (status == HYC_OK && w->runs)
        count_runs(w, &trial, opener->end);
    hyc_trial_end(&trial);
    return status;
}

static double patience_with(const hyc_walk *w, const hyc_block *last) {
    for (int s = w->self->flow.blocks[last->loop].end; s < last->end; s++)
        if (!w->visited[s])
            return MORE_PATIENCE * w->patience;
    return w->patience;
}

static hyc_status end_round(hyc_walk *w, const hyc_block *last, bool *again) {
    const hyc_block *opener = &w->self->flow.blocks[last->loop];
    struct hyc_walk_loop *loop = &w->loops[last->loop];
    int64_t left = w->self->sizes[w->self->algorithm->steps[opener->end].target] - ++loop->done;
    double now = hyc_now();
    loop->seconds += now - loop->round_start;
    loop->round_start = now;
    *again = left > 0 && (loop->done < FEWEST_ROUNDS || loop->seconds <= patience_with(w, last));
    return *again || left == 0 ? HYC_OK : finish_loop(w, opener, left);
}

static hyc_status find_way(hyc_walk *w, const hyc_block *block, bool *jumps) {
    const hyc_step *step = &w->self->algorithm->steps[block->end];
    switch (step->kind) {
    case HYC_REPEAT:
        w->loops[block->loop].done = 0;
        w->loops[block->loop].round_start = hyc_now();
        *jumps = w->self->sizes[step->target] == 0;
        return HYC_OK;
    case HYC_BREAK:
    case HYC_IF:
        *jumps = flag_holds(w, step) == (step->kind == HYC_BREAK);
        return HYC_OK;
    default:
        *jumps = step->kind == HYC_ELSE;
        return block->loop >= 0 ? end_round(w, block, jumps) : HYC_OK;
    }
}

hyc_status hyc_walk_order(hyc_walk *w) {
    const hyc_flow *flow = &w->self->flow;
    int steps = w->self->algorithm->step_count;
    HYC_NEW(w->arena, w->visited, steps);
    HYC_NEW(w->arena, w->loops, flow->block_count);
    HYC_PASS(load_values(w));
    for (const hyc_block *block = flow->blocks;;) {
        HYC_PASS(hyc_check_cancelled(w->self));
        HYC_PASS(walk_block(w, block));
        if (block->end == steps)
            return HYC_OK;
        bool jumps;
        HYC_PASS(find_way(w, block, &jumps));
        block = &flow->blocks[block->next[jumps]];
    }
}

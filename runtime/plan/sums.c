#include "plan/sums.h"

#include "plan/loops.h"

/* Lists the buffers that a step sums into with rounding, and gives their number. */
static int list_sums(const hyc_algorithm *algorithm, int step, int *buffers) {
    if (algorithm->steps[step].kind != HYC_RUN)
        return 0;
    const hyc_routine *routine = hyc_routine_at(algorithm, step);
    int count = 0;
    for (const hyc_access *a = routine->accesses; a < routine->accesses + routine->access_count;
         a++) {
        const hyc_kind kind = algorithm->buffers[a->buffer].type.kind;
        if ((a->mode == HYC_SUM || a->scans) && kind != HYC_SIGNED && kind != HYC_UNSIGNED)
            buffers[count++] = a->buffer;
    }
    return count;
}

bool hyc_has_rounded_sums(const hyc_algorithm *algorithm) {
    int buffers[HYC_MAX_ACCESSES];
    for (int s = 0; s < algorithm->step_count; s++)
        if (list_sums(algorithm, s, buffers) > 0)
            return true;
    return false;
}

/* Where the operands lie also decides in which round a loop kernel takes over, and how a sweep's
 * rounds are shared among its passes. */
static bool depends_on_more(const hyc_plan_cache *cache, const hyc_plan *plan, const hyc_op *run) {
    const hyc_plan_inputs *in = &cache->inputs;
    const hyc_pass *pass = hyc_pass_of(cache->rewriting, in->algorithm->steps[run->step].target);
    if (pass)
        return pass->sweep->repeats;
    return run->run.side == HYC_GPU_SIDE && plan->block->within >= 0 &&
           hyc_suits_loop_kernel(in, plan);
}

static bool note_run(const hyc_plan_cache *cache, const hyc_plan *plan, const hyc_op *run,
                     int64_t length, int64_t *slices) {
    int buffers[HYC_MAX_ACCESSES];
    for (int s = run->step; s < run->step + run->run.steps; s++) {
        for (int k = list_sums(cache->inputs.algorithm, s, buffers) - 1; k >= 0; k--) {
            int64_t *known = &slices[hyc_stated_buffer(cache->rewriting, buffers[k])];
            if ((*known != 0 && *known != length) || depends_on_more(cache, plan, run))
                return false;
            *known = length;
        }
    }
    return true;
}

static bool note_plan(const hyc_plan_cache *cache, const hyc_plan *plan, int64_t *slices) {
    const hyc_op *outer = plan->ops; /* the operation itself, or its stage */
    HYC_FOR_OPS(op, plan) {
        outer = op < hyc_next_op(outer) ? outer : op;
        if (op->kind == HYC_OP_RUN &&
            !note_run(cache, plan, op,
                      outer == op ? HYC_UNSLICED : outer->stage.slice_length * op->run.inner,
                      slices))
            return false;
    }
    return true;
}

static bool lacks_successor(const hyc_plan *plan) {
    const int *blocks = plan->block->next;
    return (!plan->next[0] && (blocks[0] >= 0 || blocks[1] < 0)) ||
           (!plan->next[1] && blocks[1] >= 0);
}

bool hyc_find_sum_slices(const hyc_plan_cache *whole, int64_t *slices) {
    for (int k = 0; k < whole->plans.count; k++)
        if (lacks_successor(whole->plans.items[k]) ||
            !note_plan(whole, whole->plans.items[k], slices))
            return false;
    return true;
}

int64_t hyc_inherited_slices(const hyc_plan_cache *cache, int first, int end) {
    const hyc_plan_inputs *in = &cache->inputs;
    int buffers[HYC_MAX_ACCESSES];
    for (int s = first; in->sum_slices && s < end; s++)
        if (list_sums(in->algorithm, s, buffers) > 0)
            return in->sum_slices[hyc_stated_buffer(cache->rewriting, buffers[0])];
    return 0;
}

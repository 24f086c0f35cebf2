/* Finds how P_process would slice a call's floating-point sums, by planning the whole order. */
#include "plan/sums.h"

#include "api/streams/parts.h"

void hyc_start_sums(hyc_sums *sums, const hyc_algorithm *algorithm, hyc_arena *arena) {
    sums->exist = hyc_has_rounded_sums(algorithm);
    sums->arguments = hyc_new_arguments(algorithm, arena);
    HYC_NEW(arena, sums->state, algorithm->buffer_count);
}

/* Requires that the instance is settled. Says whether anything has changed. */
static bool take_instance(hyc_sums *sums, const hyc_subject *subject) {
    const hyc_algorithm *algorithm = subject->algorithm;
    bool is_tuned = false;
    for (int k = 0; k < 2 * algorithm->sweep_count; k++)
        is_tuned |= subject->ex->tuned_depths[k / 2].on[k % 2] != 0;
    return hyc_update(&sums->has_tuned_sweeps, &is_tuned, sizeof is_tuned) |
           hyc_update(sums->state, subject->ex->state_at,
                      algorithm->buffer_count * sizeof *sums->state) |
           hyc_update(sums->arguments.sides, subject->arguments.sides,
                      algorithm->routine_count * sizeof(hyc_side));
}

static bool take_arguments(hyc_arguments *kept, const hyc_executor *ex, const hyc_arguments *call) {
    bool changed = hyc_update(kept->sizes, call->sizes, ex->stated->size_count * sizeof(int64_t)) |
                   hyc_update(kept->bytes, call->bytes, ex->stated->buffer_count * sizeof(size_t));
    for (int k = 0; k < ex->flow.callers.count; k++) {
        const int b = ex->flow.callers.items[k];
        changed |= !hyc_lie_alike(kept, call, b);
        hyc_copy_array(kept, b, call, b);
    }
    return changed;
}

/* Sections do not have the tuned depths of sweeps. */
static bool plan(hyc_sums *sums, hyc_executor *ex) {
    const hyc_plan_inputs in = hyc_inputs_for(ex, &sums->arguments);
    hyc_plan_cache whole = {};
    memset(sums->arguments.sum_slices, 0, ex->stated->buffer_count * sizeof(int64_t));
    const bool found = !sums->has_tuned_sweeps &&
                       hyc_plan_for(ex, &whole, &in, sums->state) == HYC_OK &&
                       hyc_find_sum_slices(&whole, sums->arguments.sum_slices);
    hyc_cache_free(&whole);
    return found;
}

bool hyc_slice_sums(hyc_stream_state *stream, hyc_submission *call) {
    hyc_sums *sums = &stream->sums;
    hyc_executor *ex = stream->front->subject.ex;
    if (!sums->exist)
        return true;
    if (sums->verdict == HYC_UNCUT_FOR_NOW) {
        hyc_leave_gpu(ex->env);
        hyc_settle_stream(stream);
    }
    const bool is_new = !stream->line && take_instance(sums, &stream->instance->subject);
    if (take_arguments(&sums->arguments, ex, &call->arguments) || is_new)
        sums->verdict = plan(sums, ex) ? HYC_MAY_CUT : is_new ? HYC_UNCUT_FOR_NOW : HYC_UNCUT;
    else if (sums->verdict == HYC_UNCUT_FOR_NOW)
        sums->verdict = HYC_UNCUT;
    memcpy(call->arguments.sum_slices, sums->arguments.sum_slices,
           ex->stated->buffer_count * sizeof(int64_t));
    return sums->verdict == HYC_MAY_CUT;
}

#include "exec/history.h"
#include "exec/parts.h"

#include <stdlib.h>

hyc_status hyc_create_executor(hyc_executor **result, hyc_environment *env,
                               const hyc_algorithm *algorithm) {
    hyc_executor *ex = *result = calloc(1, sizeof *ex);
    if (!ex)
        return hyc_no_memory();
    ex->env = ex->allocator.env = env;
    ex->stated = algorithm;
    ex->trial = algorithm != env->algorithm;
    ex->cancelled = &env->cancelled;
    for (int r = 0; r < algorithm->routine_count; r++)
        ex->has_stubs |= !(algorithm->routines[r].flags & (HYC_CPU_BODY | HYC_SORT));
    jmp_buf escape;
    HYC_GUARD_ARENA(&ex->arena, &escape);
    hyc_flow_analyse(&ex->flow, algorithm, &ex->arena);
    hyc_new_timeline(&ex->timeline, algorithm, &ex->arena);
    HYC_NEW(&ex->arena, ex->measured, algorithm->buffer_count);
    HYC_NEW(&ex->arena, ex->state, algorithm->buffer_count);
    HYC_NEW(&ex->arena, ex->state_at, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++)
        ex->state_at[b] = HYC_UNWRITTEN;
    HYC_NEW(&ex->arena, ex->workers[HYC_CPU_SIDE], env->options.threads);
    HYC_NEW(&ex->arena, ex->workers[HYC_GPU_SIDE], HYC_LANES);
    hyc_start_shelf(ex);
    return HYC_OK;
}

void hyc_destroy_executor(hyc_executor *ex) {
    if (!ex)
        return;
    if (ex->history) { /* or else it was never complete */
        hyc_drop_plans(ex);
        hyc_clear_state(ex);
        hyc_free_workers(ex);
        hyc_free_pool(ex);
        hyc_free_shelf(ex);
    }
    hyc_arena_free(&ex->arena);
    free(ex);
}

void hyc_drop_present_plans(hyc_executor *ex) {
    hyc_forget_history(ex);
    if (ex->arguments.sizes != ex->stated_sizes)
        ex->arguments.sizes =
            memcpy(ex->stated_sizes, ex->arguments.sizes, ex->stated->size_count * sizeof(int64_t));
    ex->algorithm = ex->stated;
    hyc_cache_free(&ex->cache);
    ex->first_plan = nullptr;
    hyc_forget_addresses(ex);
}

void hyc_drop_plans(hyc_executor *ex) {
    hyc_clear_shelf(ex);
    hyc_drop_present_plans(ex);
}

void hyc_drop_plans_and_pool(hyc_executor *ex) {
    hyc_drop_plans(ex);
    hyc_free_pool(ex);
}

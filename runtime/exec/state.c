/* The contents of state buffers between calls. */
#include "exec/parts.h"

#include <limits.h>

static void drop(hyc_executor *ex, int buffer) {
    hyc_drop_plans(ex);
    hyc_free(&ex->allocator, &ex->state[buffer].home[HYC_CPU_SIDE]);
    hyc_free(&ex->allocator, &ex->state[buffer].home[HYC_GPU_SIDE]);
    ex->state[buffer].spoiled = false;
    ex->state_at[buffer] = HYC_UNWRITTEN;
}

void hyc_clear_state(hyc_executor *ex) {
    for (int k = 0; k < ex->flow.states.count; k++)
        drop(ex, ex->flow.states.items[k]);
    hyc_clear_shelf(ex);
    hyc_release_kept(ex);
}

void hyc_spoil_written_state(hyc_executor *ex) {
    for (int k = 0; k < ex->flow.states.count; k++) {
        const int b = ex->flow.states.items[k];
        ex->state[b].spoiled |= ex->flow.first_write[b] != INT_MAX;
    }
}

/* Plans that expect no GPU cannot fetch it from there. */
static bool can_fetch(const hyc_executor *ex, int buffer) {
    return ex->cache.on_gpu && ex->cache.on_gpu[buffer];
}

void hyc_move_state(hyc_executor *to, hyc_executor *from, int b) {
    for (int side = 0; side < 2; side++) {
        const hyc_allocation *home = &from->state[b].home[side];
        from->allocator.held[home->memory] -= home->bytes;
        to->allocator.held[home->memory] += home->bytes;
    }
    to->state[b] = from->state[b];
    to->state_at[b] = from->state_at[b];
    from->state[b] = (hyc_state){};
    from->state_at[b] = HYC_UNWRITTEN;
    if (to->state_at[b].area[HYC_GPU_SIDE] != HYC_NOWHERE && !can_fetch(to, b))
        hyc_drop_plans(to);
    /* Its graphs, those on the shelf too, may have homes that have been freed since. */
    to->first_plan = nullptr;
    to->epoch++;
    to->allocator.frees++;
}

static hyc_side side_of_array(const hyc_environment *env, const void *data, size_t bytes) {
    return bytes > 0 && env->backend ? hyc_side_of(env->backend->locate(data, bytes).memory)
                                     : HYC_CPU_SIDE;
}

/* Entering the GPU fails if it has been reset, which freed the homes there. */
static hyc_status check_home(hyc_executor *ex, hyc_side side) {
    return side == HYC_GPU_SIDE ? hyc_enter_gpu(ex->env) : HYC_OK;
}

/* The contents stay on the side that they come from, until a routine needs them elsewhere. */
hyc_status hyc_store_state(hyc_executor *ex, int b, const void *from, size_t bytes) {
    hyc_state *state = &ex->state[b];
    const bool is_in_graph = ex->is_captured && state->home[HYC_GPU_SIDE].bytes == bytes;
    hyc_side side = is_in_graph ? HYC_GPU_SIDE : side_of_array(ex->env, from, bytes);
    if (!state->home[side].data || state->home[side].bytes != bytes) {
        hyc_allocation home;
        HYC_RETURN_IF_ERROR(hyc_allocate(
            &ex->allocator, side == HYC_GPU_SIDE ? HYC_ON_GPU : HYC_PLAIN, bytes, &home));
        drop(ex, b);
        state->home[side] = home;
    }
    if (side == HYC_GPU_SIDE && !can_fetch(ex, b))
        hyc_drop_plans(ex);
    hyc_clear_shelf(ex);
    hyc_release_kept(ex);
    ex->first_plan = nullptr;
    state->spoiled = true;
    HYC_RETURN_IF_ERROR(check_home(ex, side));
    HYC_RETURN_IF_ERROR(hyc_transfer(ex->env, state->home[side].data, from, bytes));
    state->spoiled = false;
    ex->state_at[b] = (hyc_residency){{HYC_NOWHERE, HYC_NOWHERE}, true};
    ex->state_at[b].area[side] = hyc_home(b, side);
    return HYC_OK;
}

hyc_status hyc_rewind_state(hyc_executor *ex, int b, const void *from, size_t bytes) {
    if (!from) {
        ex->state_at[b] = HYC_UNWRITTEN;
        ex->first_plan = nullptr;
    }
    ex->state[b].spoiled = true;
    for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++)
        if (ex->state_at[b].area[side] != HYC_NOWHERE)
            HYC_RETURN_IF_ERROR(hyc_transfer(ex->env, ex->state[b].home[side].data, from, bytes));
    ex->state[b].spoiled = false;
    return HYC_OK;
}

hyc_status hyc_upload_state(hyc_executor *ex, int b, size_t bytes) {
    hyc_allocation *home = ex->state[b].home;
    if (!home[HYC_GPU_SIDE].data || home[HYC_GPU_SIDE].bytes < bytes) {
        hyc_drop_plans(ex);
        hyc_free(&ex->allocator, &home[HYC_GPU_SIDE]);
        HYC_RETURN_IF_ERROR(hyc_allocate(&ex->allocator, HYC_ON_GPU, bytes, &home[HYC_GPU_SIDE]));
    }
    if (!can_fetch(ex, b))
        hyc_drop_plans(ex);
    HYC_RETURN_IF_ERROR(
        hyc_transfer(ex->env, home[HYC_GPU_SIDE].data, home[HYC_CPU_SIDE].data, bytes));
    ex->state_at[b] = (hyc_residency){{HYC_NOWHERE, hyc_home(b, HYC_GPU_SIDE)}, true};
    ex->first_plan = nullptr;
    return HYC_OK;
}

static hyc_status load_zeros(hyc_executor *ex, void *to, size_t bytes) {
    hyc_allocation zeros;
    HYC_RETURN_IF_ERROR(hyc_allocate(&ex->allocator, HYC_PLAIN, bytes, &zeros));
    hyc_status status = hyc_transfer(ex->env, to, memset(zeros.data, 0, bytes), bytes);
    hyc_free(&ex->allocator, &zeros);
    return status;
}

hyc_status hyc_load_state(hyc_executor *ex, int b, void *to, size_t bytes) {
    if (!ex->state_at[b].written)
        return load_zeros(ex, to, bytes);
    hyc_side side = side_of_array(ex->env, to, bytes);
    if (ex->state_at[b].area[side] == HYC_NOWHERE)
        side = !side;
    HYC_RETURN_IF_ERROR(check_home(ex, side));
    return hyc_transfer(ex->env, to, ex->state[b].home[side].data, bytes);
}

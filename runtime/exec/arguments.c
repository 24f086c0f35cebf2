/* Takes in a call's arguments. This is the one place that decides what a change to them undoes. */
#include "base/hash.h"
#include "exec/parts.h"

hyc_arguments hyc_new_arguments(const hyc_algorithm *algorithm, hyc_arena *arena) {
    hyc_arguments arguments = {};
    HYC_NEW(arena, arguments.sizes, algorithm->size_count);
    HYC_NEW(arena, arguments.bytes, algorithm->buffer_count);
    HYC_NEW(arena, arguments.sides, algorithm->routine_count);
    HYC_NEW(arena, arguments.data, algorithm->buffer_count);
    HYC_NEW(arena, arguments.layouts, algorithm->buffer_count);
    HYC_NEW(arena, arguments.memory, algorithm->buffer_count);
    HYC_NEW(arena, arguments.allocation, algorithm->buffer_count);
    HYC_NEW(arena, arguments.sum_slices, algorithm->buffer_count);
    return arguments;
}

hyc_plan_inputs hyc_inputs_for(const hyc_executor *ex, const hyc_arguments *arguments) {
    hyc_plan_inputs in = ex->env->inputs;
    in.algorithm = ex->stated;
    in.flow = &ex->flow;
    in.sizes = arguments->sizes;
    in.bytes = arguments->bytes;
    in.memory = arguments->memory;
    in.sides = arguments->sides;
    in.options = arguments->options;
    in.tuned_depths = ex->tuned_depths;
    in.layouts = arguments->layouts;
    in.sum_slices = arguments->sum_slices;
    return in;
}

#define UPDATE(member) hyc_update(&old->member, &fresh->member, sizeof old->member)
#define UPDATE_ALL(member, count)                                                                  \
    hyc_update(old->member, fresh->member, (count) * sizeof *old->member)

static bool changes_fixed_count(const hyc_executor *ex, const hyc_arguments *fresh) {
    const hyc_rewriting *rewriting = ex->cache.rewriting;
    for (int k = 0; rewriting && k < rewriting->fixed_counts.count; k++) {
        int size = rewriting->fixed_counts.items[k];
        if (fresh->sizes[size] != ex->arguments.sizes[size])
            return true;
    }
    return false;
}

bool hyc_has_same_shapes(const hyc_executor *ex, const hyc_arguments *a, const hyc_arguments *b) {
    for (int k = 0; k < ex->flow.shape_sizes.count; k++) {
        int size = ex->flow.shape_sizes.items[k];
        if (a->sizes[size] != b->sizes[size])
            return false;
    }
    return true;
}

bool hyc_keeps_plans(const hyc_executor *ex, const hyc_arguments *fresh) {
    const hyc_arguments *old = &ex->arguments;
    bool same = hyc_has_same_shapes(ex, old, fresh) &&
                memcmp(old->sum_slices, fresh->sum_slices,
                       ex->stated->buffer_count * sizeof *old->sum_slices) == 0;
    for (int k = 0; k < ex->flow.callers.count; k++)
        same &= hyc_lie_alike(old, fresh, ex->flow.callers.items[k]);
    return same;
}

/* Parameters that decide a shape are set anew whenever that shape comes back, so contents count. */
static bool adopt_params(hyc_executor *ex, const hyc_arguments *fresh) {
    hyc_arguments *old = &ex->arguments;
    const bool moved = UPDATE(params);
    if (!(UPDATE(params_version) | moved))
        return false;
    return (fresh->params && hyc_update(ex->params, fresh->params, ex->stated->params_bytes)) ||
           moved;
}

static bool is_resized(const hyc_executor *ex, const hyc_arguments *fresh) {
    return memcmp(ex->arguments.sizes, fresh->sizes, ex->stated->size_count * sizeof(int64_t)) != 0;
}

static uint64_t key_of_arrays(const hyc_executor *ex) {
    const hyc_arguments *given = &ex->arguments;
    uint64_t key = 1;
    for (int k = 0; k < ex->flow.callers.count; k++) {
        const int b = ex->flow.callers.items[k];
        const hyc_layout *layout = &given->layouts[b];
        key = hyc_mix(hyc_mix(key, (uintptr_t)given->data[b]), given->allocation[b]);
        for (size_t axis = 0; axis < layout->rank; axis++)
            key = hyc_mix(hyc_mix(key, layout->axes[axis].count), layout->axes[axis].stride);
    }
    return key;
}

bool hyc_adopt_arguments(hyc_executor *ex, const hyc_arguments *fresh) {
    const hyc_algorithm *algorithm = ex->stated;
    hyc_arguments *old = &ex->arguments;
    bool resized = is_resized(ex, fresh), moved = false;
    if (resized && !hyc_has_same_shapes(ex, old, fresh)) {
        hyc_change_shapes(ex, fresh);
        resized = is_resized(ex, fresh);
    }
    bool replan = UPDATE(options) | UPDATE_ALL(sides, algorithm->routine_count);
    replan |= resized && changes_fixed_count(ex, fresh);
    replan |= fresh->has_sum_slices && UPDATE_ALL(sum_slices, algorithm->buffer_count);
    for (int k = 0; k < ex->flow.callers.count; k++) {
        int b = ex->flow.callers.items[k];
        replan |= UPDATE(memory[b]) | UPDATE(bytes[b]);
        /* A graph's copy dies with its allocation, even if a new one has the same address. */
        moved |= UPDATE(data[b]) | UPDATE(allocation[b]);
        if (old->strided || fresh->strided) {
            replan |= (old->layouts[b].rank > 0) != (fresh->layouts[b].rank > 0);
            moved |= UPDATE(layouts[b]);
        }
    }
    UPDATE(strided);
    if (replan || !ex->cache.plans.count) {
        hyc_drop_present_plans(ex);
        UPDATE_ALL(bytes, algorithm->buffer_count);
    }
    if ((resized && UPDATE_ALL(sizes, algorithm->size_count)) | adopt_params(ex, fresh) |
        UPDATE(first_index) | UPDATE(unwrapped))
        ex->epoch++;
    if (resized && ex->cache.rewriting)
        hyc_update_sizes(ex->cache.rewriting);
    if (moved)
        ex->array_key = key_of_arrays(ex);
    return ex->cache.plans.count > 0;
}

/* A GPU faults on a misaligned element, and a CPU does if the type asks for a vector's alignment.
 * Other host arrays are taken as plain memory, which the GPU only gets copies of. */
static hyc_status check_alignment(const hyc_buffer *buffer, const void *data, hyc_location *at) {
    if (!buffer->alignment || !((uintptr_t)data & (buffer->alignment - 1)))
        return HYC_OK;
    if (at->memory == HYC_ON_GPU || buffer->alignment >= HYC_WIDEST_ACCESS)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "buffer '%s' is at %p, but its type needs an alignment of %zu bytes",
                         buffer->name, data, buffer->alignment);
    at->memory = HYC_PLAIN;
    return HYC_OK;
}

/* A buffer and the GPU that its array is on. */
typedef struct whereabouts {
    const hyc_buffer *buffer;
    int gpu;
} whereabouts;

static hyc_status check_gpu(hyc_environment *env, whereabouts array) {
    if (!array.buffer)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
    if (array.gpu != env->gpu->number)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "buffer '%s' is on GPU %d, but the instance uses GPU %d",
                         array.buffer->name, array.gpu, env->gpu->number);
    return HYC_OK;
}

static hyc_location locate_strided(const hyc_environment *env, hyc_strided_array array) {
    const hyc_bounds bounds = hyc_bounds_of(array);
    const char *lowest = (const char *)array.data - ((uintptr_t)array.data - bounds.start);
    hyc_location at = env->backend->locate(lowest, bounds.end - bounds.start);
    if (at.memory == HYC_PINNED && array.layout->rank > 0 &&
        array.layout->run < env->inputs.limits.bus_run)
        at.memory = HYC_PLAIN;
    return at;
}

hyc_status hyc_locate_arrays(const hyc_executor *ex, hyc_arguments *arguments) {
    hyc_environment *env = ex->env;
    hyc_location known = {}; /* only memory that the driver knows can have work pending */
    hyc_gpu *follower = env->gpu;
    whereabouts first = {}, other = {}; /* on a GPU; on another */
    for (int k = 0; k < ex->flow.callers.count; k++) {
        int b = ex->flow.callers.items[k];
        const hyc_buffer *buffer = &ex->algorithm->buffers[b];
        hyc_location at = {HYC_PLAIN, 0, 0, nullptr};
        if (env->backend && arguments->bytes[b])
            at = arguments->strided ? locate_strided(env, hyc_array_of(arguments, b))
                                    : env->backend->locate(arguments->data[b], arguments->bytes[b]);
        if (arguments->bytes[b])
            HYC_RETURN_IF_ERROR(check_alignment(buffer, arguments->data[b], &at));
        if (at.memory == HYC_ON_GPU && (!first.buffer || at.gpu != first.gpu))
            *(first.buffer ? &other : &first) = (whereabouts){buffer, at.gpu};
        if (at.allocation)
            known = at;
        if (at.allocation && at.memory == HYC_PLAIN) /* the host will copy it */
            follower = nullptr;
        arguments->memory[b] = at.memory;
        arguments->allocation[b] = at.allocation;
    }
    if (arguments->enqueued) /* the caller's stream orders it */
        known = (hyc_location){};
    arguments->pending = follower ? known : (hyc_location){};
    if (known.allocation) {
        hyc_leave_gpu(env); /* back to the caller's context */
        HYC_RETURN_IF_ERROR(env->backend->follow_caller(follower, &known));
    }
    HYC_RETURN_IF_ERROR(check_gpu(env, first));
    return check_gpu(env, other);
}

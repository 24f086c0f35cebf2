#include "tools/trial.h"

#include "tools/auto.h"

bool hyc_is_sink(const hyc_routine *routine) {
    for (int a = 0; a < routine->access_count; a++)
        if (hyc_writes(routine->accesses[a].mode))
            return false;
    return true;
}

char *hyc_take_aligned(hyc_arena *arena, size_t bytes) {
    char *data = hyc_take(arena, bytes + HYC_ALIGNMENT);
    return data + -(uintptr_t)data % HYC_ALIGNMENT;
}

static hyc_status do_nothing(const hyc_frame *frame, hyc_call *call) {
    (void)frame, (void)call;
    return HYC_OK;
}

/* They keep their place in the order, as what they read still has to reach them. */
static void silence_sinks(hyc_trial *trial, hyc_arena *arena) {
    hyc_algorithm *algorithm = &trial->algorithm;
    hyc_routine *routines =
        hyc_duplicate(arena, algorithm->routines, algorithm->routine_count * sizeof *routines);
    algorithm->routines = routines;
    for (hyc_step *step = trial->steps; step < trial->steps + algorithm->step_count; step++) {
        if (step->kind != HYC_RUN || !hyc_is_sink(&routines[step->target]))
            continue;
        hyc_routine *sink = &routines[step->target];
        sink->flags &= HYC_CPU_ONLY | HYC_GPU_ONLY | HYC_REPLAY;
        sink->rank = 0;
        sink->cpu = sink->gpu = do_nothing;
        if (step->chain && step->chain->member_count > 1)
            trial->passes_off |= HYC_PASS_FUSE;
        step->chain = NULL;
        step->member = 0;
    }
}

static void find_shape(const hyc_instance *self, int b, size_t *shape) {
    const hyc_buffer *buffer = &self->algorithm->buffers[b];
    for (int k = 0; k < buffer->rank; k++)
        shape[k] = (size_t)self->sizes[buffer->extents[k]];
}

void hyc_trial_describe(hyc_trial *trial, const hyc_instance *self, hyc_arena *arena, int first,
                        int end) {
    const hyc_algorithm *real = self->algorithm;
    *trial = (hyc_trial){.algorithm = *real};
    hyc_algorithm *copy = &trial->algorithm;
    copy->is_static = false;
    copy->sizes = HYC_NEW(arena, trial->sizes, ++copy->size_count);
    for (int s = 0; s < real->size_count; s++)
        trial->sizes[s] =
            (hyc_size){real->sizes[s].text, HYC_SIZE_CONSTANT, .value = self->sizes[s]};
    trial->sizes[real->size_count] = (hyc_size){.text = "rounds", .rule = HYC_SIZE_CONSTANT};
    copy->buffers = HYC_NEW(arena, trial->buffers, real->buffer_count);
    HYC_NEW(arena, trial->arrays, real->buffer_count);
    for (int b = 0; b < real->buffer_count; b++) {
        trial->buffers[b] = real->buffers[b];
        trial->buffers[b].field = b * sizeof(hyc_array);
        trial->arrays[b].data = self->arrays[b].data;
        find_shape(self, b, trial->arrays[b].shape);
    }
    copy->step_count = end - first;
    copy->steps = HYC_NEW(arena, trial->steps, end - first);
    for (int s = first; s < end; s++)
        trial->steps[s - first] = real->steps[s];
    hyc_device *policy = HYC_NEW(arena, policy, real->routine_count);
    for (int r = 0; r < real->routine_count; r++)
        policy[r] = real->routines[r].flags & HYC_GPU_ONLY ? HYC_GPU : HYC_CPU;
    copy->policy = policy;
    silence_sinks(trial, arena);
}

hyc_status hyc_trial_start(hyc_trial *trial, const hyc_instance *self, bool timed) {
    hyc_options options = self->options;
    options.timing = timed;
    if (self->gpu)
        options.gpu = self->gpu->number ? self->gpu->number : HYC_FIRST_GPU;
    HYC_PASS(hyc_create(&trial->instance, &trial->algorithm, self->params, trial->algorithm.policy,
                        &options));
    hyc_layout *layout = &trial->instance->layout;
    trial->instance->trial = true;
    trial->instance->cancelled = self->cancelled;
    trial->instance->backend = self->backend;
    layout->simulated = self->layout.simulated;
    layout->bodies_assert = self->layout.bodies_assert;
    layout->stubs_assert = self->layout.stubs_assert;
    layout->limits = self->layout.limits;
    layout->knobs = self->layout.knobs;
    layout->knobs.passes_off |= trial->passes_off;
    return HYC_OK;
}

/* Unlike hyc_set_policy, this keeps the memory, which the next policy can mostly use. */
void hyc_trial_place(hyc_trial *trial, const hyc_side *sides) {
    for (int r = 0; r < trial->algorithm.routine_count; r++)
        trial->instance->policy[r] = hyc_device_of(sides[r]);
    hyc_drop_plans(trial->instance);
}

hyc_status hyc_trial_run(hyc_trial *trial) {
    return hyc_run(trial->instance, trial->arrays, trial->arrays);
}

void hyc_trial_end(hyc_trial *trial) {
    hyc_destroy(trial->instance);
    trial->instance = NULL;
}

hyc_status hyc_fetch_initial(hyc_instance *self, int buffer, void *to) {
    if (self->algorithm->buffers[buffer].role != HYC_STATE)
        return hyc_transfer(self, to, self->arrays[buffer].data, self->bytes[buffer]);
    size_t shape[HYC_MAX_RANK];
    find_shape(self, buffer, shape);
    return hyc_read_state(self, buffer, to, shape);
}

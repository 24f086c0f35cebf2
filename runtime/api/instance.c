/* An instance's life, its parameters and its policy. */
#include "api/instance.h"

#include "backends/sim/sim.h"
#include "tools/auto/auto.h"

#include <stdlib.h>

static hyc_status make_tables(hyc_instance *self) {
    const hyc_algorithm *algorithm = self->env.algorithm;
    hyc_subject *subject = &self->subject;
    const hyc_numbers *callers = &subject->ex->flow.callers;
    hyc_arena *arena = &self->arena;
    jmp_buf escape;
    HYC_GUARD_ARENA(arena, &escape);
    subject->arguments = hyc_new_arguments(algorithm, arena);
    subject->arguments.params = self->params = hyc_take_aligned(arena, algorithm->params_bytes);
    HYC_NEW(arena, subject->policy, algorithm->routine_count);
    self->sizing = (hyc_sizing){
        .algorithm = algorithm, .params = self->params, .sizes = subject->arguments.sizes};
    HYC_NEW(arena, self->sizing.shapes, algorithm->buffer_count);
    HYC_NEW(arena, self->sizing.faults, algorithm->size_count);
    HYC_NEW(arena, self->shapes, algorithm->buffer_count);
    HYC_NEW(arena, self->views, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++)
        self->has_strided_fields |= algorithm->buffers[b].strided;
    self->by_address = hyc_duplicate(arena, callers->items, callers->count * sizeof(int));
    return HYC_OK;
}

static hyc_status equip(hyc_instance *self) {
    self->owner = self;
    self->subject = (hyc_subject){.env = &self->env, .algorithm = self->env.algorithm};
    HYC_RETURN_IF_ERROR(hyc_create_executor(&self->subject.ex, &self->env, self->env.algorithm));
    return make_tables(self);
}

static hyc_status set_up(hyc_instance *self, const void *params, const hyc_device *policy) {
    HYC_RETURN_IF_ERROR(equip(self));
    self->verifies = hyc_is_switched_on("HYCUDA_VERIFY");
    self->reporter = hyc_reporter_for(self->subject.ex);
    HYC_RETURN_IF_ERROR(hyc_set_params(self, params));
    HYC_RETURN_IF_ERROR(hyc_set_policy(self, policy));
    if (!self->env.algorithm->is_static)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_bind_static(self));
    return hyc_choose_and_prepare(&self->subject);
}

hyc_status hyc_create(hyc_instance **result, const hyc_algorithm *algorithm, const void *params,
                      const hyc_device *policy, const hyc_options *options) {
    if (!result)
        return hyc_error(HYC_ERROR_ARGUMENT, "%s: create needs a place for the instance",
                         algorithm->name);
    hyc_instance *self = *result = calloc(1, sizeof *self);
    if (!self)
        return hyc_no_memory();
    hyc_status status = hyc_open_environment(&self->env, algorithm, options, &hyc_sim_backend);
    if (status == HYC_OK)
        status = set_up(self, params, policy);
    hyc_leave_gpu(&self->env);
    if (status != HYC_OK) {
        hyc_destroy(self);
        *result = nullptr;
    }
    return status;
}

hyc_status hyc_create_front(hyc_instance **front, const hyc_instance *self) {
    hyc_instance *made = calloc(1, sizeof *made);
    if (!made)
        return hyc_no_memory();
    hyc_open_like(&made->env, &self->env, self->env.algorithm, &self->env.options);
    const hyc_status status = equip(made);
    if (status != HYC_OK) {
        hyc_destroy(made);
        return status;
    }
    made->owner = self;
    hyc_adopt_params(*front = made, self->params);
    return HYC_OK;
}

void hyc_destroy(hyc_instance *self) {
    if (!self)
        return;
    if (self->stream)
        hyc_close_stream(self->stream);
    if (self->env.gpu)
        hyc_reenter_gpu(&self->env);
    if (self->has_enqueued && self->env.entered)
        self->env.backend->reclaim(self->env.gpu);
    hyc_free_auto(&self->subject);
    hyc_destroy_executor(self->subject.ex);
    hyc_destroy_executor(self->env.copier);
    hyc_close_environment(&self->env);
    hyc_arena_free(&self->arena);
    free(self);
}

void hyc_adopt_params(hyc_instance *self, const void *params) {
    size_t bytes = self->env.algorithm->params_bytes;
    if (params && memcmp(self->params, params, bytes) != 0) {
        memcpy(self->params, params, bytes);
        self->subject.arguments.params_version++;
        self->sized = false;
    }
}

hyc_status hyc_set_params(hyc_instance *self, const void *params) {
    HYC_RETURN_IF_ERROR(hyc_check_instance(self));
    params = params ? params : self->env.algorithm->default_params;
    if (self->stream)
        hyc_adopt_params(hyc_front_of(self->stream), params);
    if (!self->stream || hyc_is_settled(self->stream))
        hyc_adopt_params(self, params);
    return HYC_OK;
}

/* Asking for a GPU that is not there fails now, not at the first call. */
static hyc_status check_devices(hyc_environment *env, const hyc_device *policy) {
    const hyc_algorithm *algorithm = env->algorithm;
    for (int s = 0; s < algorithm->step_count; s++) {
        if (algorithm->steps[s].kind != HYC_RUN || policy[algorithm->steps[s].target] != HYC_GPU)
            continue;
        const hyc_routine *routine = hyc_routine_at(algorithm, s);
        if (env->inputs.simulated && !routine->cpu)
            return hyc_error(
                HYC_ERROR_POLICY,
                "routine '%s' is %%gpu, and the simulated device can only run CPU functions",
                routine->name);
        hyc_status status = hyc_enter_gpu(env);
        if (status != HYC_OK)
            return hyc_prefix_error(status, "routine '%s' is to run on the GPU", routine->name);
    }
    return HYC_OK;
}

static void change_policy(hyc_instance *self, const hyc_device *policy) {
    hyc_subject *subject = &self->subject;
    subject->has_auto = false;
    for (int r = 0; r < subject->algorithm->routine_count; r++) {
        subject->policy[r] = policy[r];
        subject->arguments.sides[r] = policy[r] == HYC_GPU ? HYC_GPU_SIDE : HYC_CPU_SIDE;
        subject->has_auto |= policy[r] == HYC_AUTO;
    }
    subject->ex->is_captured = self->has_enqueued = false;
    hyc_drop_plans_and_pool(subject->ex);
    hyc_restart_sampling(&self->reporter);
    if (self->stream)
        hyc_drop_stations(self->stream);
}

hyc_status hyc_set_policy(hyc_instance *self, const hyc_device *policy) {
    HYC_RETURN_IF_ERROR(hyc_await_all(self));
    size_t bytes = self->env.algorithm->routine_count * sizeof *policy;
    hyc_device *resolved = malloc(bytes + 1);
    if (!resolved)
        return hyc_no_memory();
    hyc_status status = hyc_resolve_policy(self->env.algorithm, policy, resolved);
    if (status == HYC_OK)
        status = check_devices(&self->env, resolved);
    if (status == HYC_OK && memcmp(self->subject.policy, resolved, bytes) != 0)
        change_policy(self, resolved);
    free(resolved);
    hyc_leave_gpu(&self->env);
    return status;
}

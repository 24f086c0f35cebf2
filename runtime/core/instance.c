/* An instance's life, and the frame around each call. */
#include "core/instance.h"

#include "tools/auto.h"
#include "tools/timeline.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

hyc_status hyc_open_gpu(hyc_instance *self) {
    if (self->entered)
        return HYC_OK;
    if (!self->backend)
        return hyc_error(HYC_ERROR_NO_GPU, "no GPU: %s was built without CUDA (CUDA=0)",
                         self->algorithm->name);
    if (self->gpu)
        HYC_PASS(self->backend->enter(self->gpu));
    else
        HYC_PASS(self->backend->open(&self->gpu, self->algorithm, &self->options));
    self->entered = true;
    return HYC_OK;
}

void hyc_reenter_gpu(hyc_instance *self) {
    if (self->entered)
        return;
    char message[HYC_MESSAGE_BYTES];
    strcpy(message, hyc_last_error());
    if (hyc_open_gpu(self) != HYC_OK)
        hyc_set_error("%s", message);
}

void hyc_leave_gpu(hyc_instance *self) {
    if (self->entered)
        self->backend->leave(self->gpu);
    self->entered = false;
}

void hyc_drop_plans(hyc_instance *self) {
    hyc_program_free(&self->program);
    self->entry = NULL;
}

static hyc_status choose_backend(hyc_instance *self) {
    const char *name = getenv("HYCUDA_BACKEND");
    if (!name || !*name || strcasecmp(name, "cuda") == 0)
        self->backend = self->algorithm->backend;
    else if (strcasecmp(name, "sim") == 0)
        self->backend = &hyc_sim_backend;
    else
        return hyc_error(HYC_ERROR_ARGUMENT, "HYCUDA_BACKEND is '%s'; it can be cuda or sim", name);
    return HYC_OK;
}

static hyc_status make_tables(hyc_instance *self) {
    const hyc_algorithm *algorithm = self->algorithm;
    hyc_arena *arena = &self->arena;
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape))
        return hyc_no_memory();
    hyc_flow_analyse(&self->flow, algorithm, arena);
    /* User types may ask for more alignment than the arena gives. */
    char *params = hyc_take(arena, algorithm->params_bytes + HYC_ALIGNMENT);
    self->params = params + -(uintptr_t)params % HYC_ALIGNMENT;
    HYC_NEW(arena, self->policy, algorithm->routine_count);
    HYC_NEW(arena, self->sides, algorithm->routine_count);
    HYC_NEW(arena, self->sizes, algorithm->size_count);
    HYC_NEW(arena, self->new_sizes, algorithm->size_count);
    HYC_NEW(arena, self->size_faults, algorithm->size_count);
    HYC_NEW(arena, self->callers, algorithm->buffer_count);
    HYC_NEW(arena, self->states, algorithm->buffer_count);
    HYC_NEW(arena, self->arrays, algorithm->buffer_count);
    HYC_NEW(arena, self->bytes, algorithm->buffer_count);
    HYC_NEW(arena, self->memory, algorithm->buffer_count);
    HYC_NEW(arena, self->allocation_of, algorithm->buffer_count);
    HYC_NEW(arena, self->paces, self->flow.block_count);
    HYC_NEW(arena, self->state, algorithm->buffer_count);
    HYC_NEW(arena, self->state_at, algorithm->buffer_count);
    HYC_NEW(arena, self->rounds, self->flow.block_count);
    HYC_NEW(arena, self->workers[HYC_CPU_SIDE], self->options.threads);
    HYC_NEW(arena, self->workers[HYC_GPU_SIDE], HYC_LANES);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        self->state_at[b] = HYC_UNWRITTEN;
        if (hyc_is_callers(algorithm->buffers[b].role))
            self->callers[self->caller_count++] = b;
        else if (algorithm->buffers[b].role == HYC_STATE)
            self->states[self->state_count++] = b;
    }
    bool real = self->backend && !self->backend->simulated;
    self->layout =
        (hyc_layout){.algorithm = algorithm,
                     .flow = &self->flow,
                     .sizes = self->sizes,
                     .bytes = self->bytes,
                     .memory = self->memory,
                     .sides = self->sides,
                     .threads = self->options.threads,
                     .simulated = self->backend && self->backend->simulated,
                     .bodies_assert = real && algorithm->kernels && algorithm->kernels->asserts,
                     .stubs_assert = real && self->backend->stubs_assert(),
                     .limits = hyc_default_limits(hyc_testing.tiny),
                     .knobs = hyc_testing};
    return HYC_OK;
}

static hyc_status prepare(hyc_instance *self) {
    HYC_PASS(hyc_choose_sides(self));
    hyc_status status = hyc_prepare(self);
    return status == HYC_ERROR_MEMORY && hyc_retreat_to_cpu(self) ? hyc_prepare(self) : status;
}

static hyc_status set_up(hyc_instance *self, const void *params, const hyc_device *policy) {
    enum { MAX_THREADS = 4096 };
    if (self->options.threads < 0 || self->options.threads > MAX_THREADS)
        return hyc_error(HYC_ERROR_ARGUMENT, "options.threads is %d; it can be 0 to %d",
                         self->options.threads, MAX_THREADS);
    if (self->options.threads == 0)
        self->options.threads = omp_get_max_threads();
    hyc_team_watch_for_forks();
    hyc_add_listener(&self->listener);
    self->epoch = 1;
    self->verifies = hyc_is_switched_on("HYCUDA_VERIFY");
    HYC_PASS(choose_backend(self));
    HYC_PASS(make_tables(self));
    HYC_PASS(hyc_timeline_create(self));
    HYC_PASS(hyc_set_params(self, params));
    HYC_PASS(hyc_set_policy(self, policy));
    if (self->algorithm->is_static) {
        HYC_PASS(hyc_bind_static(self));
        HYC_PASS(prepare(self));
    }
    return HYC_OK;
}

hyc_status hyc_create(hyc_instance **result, const hyc_algorithm *algorithm, const void *params,
                      const hyc_device *policy, const hyc_options *options) {
    if (!result)
        return hyc_error(HYC_ERROR_ARGUMENT, "%s: create needs a place for the instance",
                         algorithm->name);
    hyc_instance *self = *result = calloc(1, sizeof *self);
    if (!self)
        return hyc_no_memory();
    self->algorithm = algorithm;
    self->cancelled = &self->cancel_requested;
    if (options)
        self->options = *options;
    hyc_status status = set_up(self, params, policy);
    hyc_leave_gpu(self);
    if (status != HYC_OK) {
        hyc_destroy(self);
        *result = NULL;
    }
    return status;
}

void hyc_destroy(hyc_instance *self) {
    if (!self)
        return;
    hyc_destroy(self->mover);
    if (self->gpu)
        hyc_reenter_gpu(self);
    hyc_timeline_destroy(self);
    hyc_free_auto(self);
    hyc_forget_recordings(self);
    hyc_free_workers(self);
    hyc_free_state(self);
    hyc_free_pool(self);
    hyc_drop_plans(self);
    if (self->gpu)
        self->backend->close(self->gpu);
    hyc_remove_listener(&self->listener);
    free(self->address);
    hyc_arena_free(&self->arena);
    free(self);
}

hyc_status hyc_set_params(hyc_instance *self, const void *params) {
    HYC_REQUIRE_INSTANCE(self);
    size_t bytes = self->algorithm->params_bytes;
    params = params ? params : self->algorithm->default_params;
    if (params && memcmp(self->params, params, bytes) != 0) {
        memcpy(self->params, params, bytes);
        self->bound = false;
        self->epoch++;
    }
    return HYC_OK;
}

/* Asking for a GPU that is not there fails now, not at the first call. */
static hyc_status check_devices(hyc_instance *self, const hyc_device *policy) {
    const hyc_algorithm *algorithm = self->algorithm;
    for (const hyc_step *s = algorithm->steps; s && s < algorithm->steps + algorithm->step_count;
         s++) {
        if (s->kind != HYC_RUN || policy[s->target] != HYC_GPU)
            continue;
        const hyc_routine *routine = &algorithm->routines[s->target];
        if (self->layout.simulated && !routine->cpu)
            return hyc_error(
                HYC_ERROR_POLICY,
                "routine '%s' is %%gpu, and the simulated device can only run CPU functions",
                routine->name);
        hyc_status status = hyc_open_gpu(self);
        if (status != HYC_OK)
            return hyc_error(status, "routine '%s' is to run on the GPU: %s", routine->name,
                             hyc_last_error());
    }
    return HYC_OK;
}

hyc_status hyc_set_policy(hyc_instance *self, const hyc_device *policy) {
    HYC_REQUIRE_INSTANCE(self);
    size_t bytes = self->algorithm->routine_count * sizeof *policy;
    hyc_device *resolved = malloc(bytes + 1);
    if (!resolved)
        return hyc_no_memory();
    hyc_status status = hyc_resolve_policy(self->algorithm, policy, resolved);
    if (status == HYC_OK)
        status = check_devices(self, resolved);
    if (status == HYC_OK && memcmp(self->policy, resolved, bytes) != 0) {
        memcpy(self->policy, resolved, bytes);
        hyc_drop_plans(self);
        hyc_free_pool(self);
        hyc_timeline_renew(self);
    }
    free(resolved);
    hyc_leave_gpu(self);
    return status;
}

static hyc_status bind_and_execute(hyc_instance *self, const void *in, const void *out) {
    HYC_PASS(hyc_bind(self, in, out));
    if (self->program.plan_count == 0)
        HYC_PASS(prepare(self));
    if (self->program.uses_gpu || self->options.stream) {
        HYC_PASS(hyc_open_gpu(self));
        HYC_PASS(self->backend->follow(self->gpu, self->options.stream));
    }
    return hyc_execute(self);
}

hyc_status hyc_run(hyc_instance *self, const void *in, const void *out) {
    if (atomic_exchange_explicit(&self->in_call, true, memory_order_acquire))
        return hyc_error(HYC_ERROR_ARGUMENT, "the instance is already in a call");
    double start = hyc_now();
    uint64_t allocations = self->allocations;
    self->stats = (hyc_stats){0};
    hyc_annotate(self, self->algorithm->name);
    hyc_status status = bind_and_execute(self, in, out);
    hyc_annotate(self, NULL);
    hyc_leave_gpu(self);
    self->stats.allocations = self->allocations - allocations;
    self->stats.seconds = hyc_now() - start;
    atomic_store_explicit(&self->in_call, false, memory_order_release);
    return status;
}

hyc_status hyc_process(hyc_instance *self, const void *in, const void *out) {
    HYC_REQUIRE_INSTANCE(self);
    hyc_forget_cancel(self);
    return self->verifies ? hyc_verify(self, in, out, NULL) : hyc_run_and_learn(self, in, out);
}

void hyc_cancel(hyc_instance *self) {
    if (self)
        self->cancel_requested = true;
}

hyc_stats hyc_get_stats(const hyc_instance *self) {
    if (!self)
        return (hyc_stats){0};
    hyc_stats stats = self->stats;
    for (; self; self = self->mover) {
        stats.host_memory += self->held[HYC_PLAIN];
        stats.pinned_memory += self->held[HYC_PINNED];
        stats.gpu_memory += self->held[HYC_ON_GPU];
    }
    return stats;
}

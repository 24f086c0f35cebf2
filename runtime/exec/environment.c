#include "exec/environment.h"

#include "base/host_memory.h"
#include "base/team.h"

#include <omp.h>
#include <stdlib.h>
#include <strings.h>

hyc_status hyc_open_environment(hyc_environment *env, const hyc_algorithm *algorithm,
                                const hyc_options *options, const hyc_backend *simulator) {
    enum { MAX_THREADS = 4096, MAX_DEPTH = 1024, USUAL_DEPTH = 3 };
    env->algorithm = algorithm;
    if (options)
        env->options = *options;
    if (env->options.threads < 0 || env->options.threads > MAX_THREADS)
        return hyc_error(HYC_ERROR_ARGUMENT, "options.threads is %d; it can be 0 to %d",
                         env->options.threads, MAX_THREADS);
    if (env->options.threads == 0)
        env->options.threads = omp_get_max_threads();
    if (env->options.depth < 0 || env->options.depth > MAX_DEPTH)
        return hyc_error(HYC_ERROR_ARGUMENT, "options.depth is %d; it can be 0 to %d",
                         env->options.depth, MAX_DEPTH);
    if (env->options.depth == 0)
        env->options.depth = USUAL_DEPTH;
    const char *name = getenv("HYCUDA_BACKEND");
    bool simulated = name && strcasecmp(name, "sim") == 0;
    if (name && *name && !simulated && strcasecmp(name, "cuda") != 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "HYCUDA_BACKEND is '%s'; it can be cuda or sim", name);
    env->backend = simulated ? simulator : algorithm->backend;
    bool real = env->backend && !simulated;
    env->inputs = (hyc_plan_inputs){.threads = env->options.threads,
                                    .simulated = simulated,
                                    .bodies_assert =
                                        real && algorithm->kernels && algorithm->kernels->asserts,
                                    .stubs_assert = real && env->backend->stubs_assert(),
                                    .limits = hyc_default_limits(hyc_testing.tiny),
                                    .knobs = hyc_testing};
    hyc_team_watch_for_forks();
    hyc_add_listener(&env->listener);
    return HYC_OK;
}

void hyc_open_like(hyc_environment *env, const hyc_environment *other,
                   const hyc_algorithm *algorithm, const hyc_options *options) {
    env->algorithm = algorithm;
    env->options = *options;
    env->backend = other->backend;
    env->inputs = other->inputs;
    env->inputs.threads = options->threads;
    hyc_add_listener(&env->listener);
}

void hyc_close_environment(hyc_environment *env) {
    if (env->gpu) {
        hyc_reenter_gpu(env);
        env->backend->close(env->gpu);
    }
    hyc_remove_listener(&env->listener);
}

hyc_status hyc_enter_gpu(hyc_environment *env) {
    if (env->entered)
        return HYC_OK;
    if (!env->backend)
        return hyc_error(HYC_ERROR_NO_GPU, "no GPU: %s was built without CUDA (CUDA=0)",
                         env->algorithm->name);
    HYC_RETURN_IF_ERROR(env->gpu ? env->backend->enter(env->gpu)
                                 : env->backend->open(&env->gpu, env->algorithm, &env->options));
    env->entered = true;
    return HYC_OK;
}

void hyc_reenter_gpu(hyc_environment *env) {
    if (env->entered)
        return;
    hyc_error_record before = *hyc_thread_error();
    if (hyc_enter_gpu(env) != HYC_OK)
        *hyc_thread_error() = before;
}

void hyc_leave_gpu(hyc_environment *env) {
    if (!env->entered)
        return;
    env->backend->leave(env->gpu);
    env->entered = false;
}

hyc_status hyc_allocate(hyc_allocator *allocator, hyc_memory memory, size_t bytes,
                        hyc_allocation *result) {
    hyc_environment *env = allocator->env;
    void *data = nullptr;
    size_t cap = env->options.gpu_memory;
    bytes = bytes ? bytes : 1;
    if (memory == HYC_ON_GPU && cap && (bytes > cap || allocator->held[memory] > cap - bytes))
        return hyc_error(HYC_ERROR_MEMORY, "%zu more bytes on the GPU would exceed the cap of %zu",
                         bytes, cap);
    if (memory != HYC_PLAIN) {
        HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
        HYC_RETURN_IF_ERROR(env->backend->allocate(env->gpu, memory, bytes, &data));
    } else if (!(data = hyc_allocate_plain(bytes))) {
        return hyc_error(HYC_ERROR_MEMORY, "out of host memory: %zu bytes are needed", bytes);
    }
    *result = (hyc_allocation){data, bytes, memory};
    allocator->held[memory] += bytes;
    allocator->allocations++;
    return HYC_OK;
}

void hyc_free(hyc_allocator *allocator, hyc_allocation *allocation) {
    hyc_environment *env = allocator->env;
    if (!allocation->data)
        return;
    if (allocation->memory == HYC_PLAIN) {
        free(allocation->data);
    } else {
        hyc_reenter_gpu(env);
        env->backend->release(env->gpu, allocation->memory, allocation->bytes, allocation->data);
    }
    allocator->held[allocation->memory] -= allocation->bytes;
    allocator->frees++;
    *allocation = (hyc_allocation){};
}

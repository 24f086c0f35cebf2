/* What an instance shares with its trials: its options, its GPU, and the ways to stop a call. */
#ifndef HYC_ENVIRONMENT_H
#define HYC_ENVIRONMENT_H

#include "base/assertions.h"
#include "exec/backend.h"

typedef struct hyc_environment {
    const hyc_algorithm *algorithm; /* the instance's own */
    hyc_options options;
    hyc_plan_inputs inputs;      /* those that are the same for every algorithm and call */
    const hyc_backend *backend;  /* null in a build without CUDA */
    hyc_gpu *gpu;                /* null until needed */
    struct hyc_executor *copier; /* likewise */
    _Atomic bool cancelled;
    hyc_listener listener;
    bool entered; /* the GPU is this thread's current one */
} hyc_environment;

/* It starts as zeros, and closing is due even if this fails. null options are the defaults. */
hyc_status hyc_open_environment(hyc_environment *env, const hyc_algorithm *algorithm,
                                const hyc_options *options, const hyc_backend *simulator);
/* Opens one with the other's back end and limits, and with options that have been through it. */
void hyc_open_like(hyc_environment *env, const hyc_environment *other,
                   const hyc_algorithm *algorithm, const hyc_options *options);
void hyc_close_environment(hyc_environment *env);

/* Whatever needs the GPU enters it, which opens it the first time. The API leaves it. */
hyc_status hyc_enter_gpu(hyc_environment *env);
void hyc_leave_gpu(hyc_environment *env);

/* Enters it to free something, and keeps the last error. If the GPU is lost, the host's part of
 * that thing must still be freed. */
void hyc_reenter_gpu(hyc_environment *env);

static inline void hyc_annotate(const hyc_environment *env, const char *name) {
    if (env->backend && env->backend->annotate)
        env->backend->annotate(name);
}

/* Counts the memory of one owner, and holds it to the cap in the options. */
typedef struct hyc_allocator {
    hyc_environment *env;
    _Atomic size_t held[HYC_MEMORIES];
    _Atomic uint64_t allocations, frees;
} hyc_allocator;

typedef struct hyc_allocation {
    void *data;
    size_t bytes;
    hyc_memory memory;
} hyc_allocation;

hyc_status hyc_allocate(hyc_allocator *allocator, hyc_memory memory, size_t bytes,
                        hyc_allocation *result);
void hyc_free(hyc_allocator *allocator, hyc_allocation *allocation); /* it may be all zeros */

#endif

/* Knobs for tests. They are read when an instance is created. */
#ifndef HYC_TESTING_H
#define HYC_TESTING_H

#include <hycuda/hycuda.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The planner's optimisations. None changes an answer. */
enum {
    HYC_PASS_FUSE = 1 << 0,    /* run neighbouring routines index by index */
    HYC_PASS_SLICE = 1 << 1,   /* split loops among threads, or overlap them with transfers */
    HYC_PASS_MAP = 1 << 2,     /* let kernels use pinned memory in place */
    HYC_PASS_OVERLAP = 1 << 3, /* start GPU work and transfers ahead of CPU routines */
    HYC_PASS_SHARE = 1 << 4,   /* reuse the memory of dead buffers within a block */
    HYC_PASS_REPLAY = 1 << 5,  /* record launches as graphs */
    HYC_PASS_CYCLE = 1 << 6,   /* run a small loop as one kernel */
    HYC_ALL_PASSES = (1 << 7) - 1
};

typedef struct hyc_test_knobs {
    unsigned passes_off;
    bool tiny;      /* shrink every threshold, so that small arrays take the paths of large ones */
    bool forgetful; /* keep next to no plans, as if thousands had piled up */
    bool drop_waits, drop_transfers; /* sabotage, which tests must notice */
} hyc_test_knobs;

extern hyc_test_knobs hyc_testing;

/* Callers' memory that the simulated device takes for pinned, or for its own. */
void *hyc_sim_allocate(size_t bytes, bool on_gpu);
void hyc_sim_free(void *data);

/* Makes the k-th of this thread's coming calls to the simulated device fail, from 1; 0 for none.
 * Returns how far off the previous failure still was: 0 once it has happened. */
int hyc_sim_fail_call(int k);

/* Sets the size of the simulated device's memory; 0 for no limit. */
void hyc_sim_set_memory(size_t bytes);

/* The devices, allocations and graphs of the simulator that are yet to be freed. */
long hyc_sim_outstanding(void);

#ifdef __cplusplus
}
#endif

#endif

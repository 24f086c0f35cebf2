/* Knobs for tests. They are read when an instance is created. */
#ifndef HYC_TESTING_H
#define HYC_TESTING_H

#include "base/rules.h"

#ifdef __cplusplus
extern "C" {
#endif

struct hyc_plan_cache;
struct hyc_plan;

typedef struct hyc_test_knobs {
    unsigned disabled; /* HYC_OPT_FUSE and so on */
    bool tiny;         /* shrink the limits, so that small arrays take the paths of large ones */
    bool forgetful;    /* keep next to no plans, as if thousands had piled up */
    int sweep_depth;   /* unless 0, no pass of a sweep takes more rounds */
    double (*cost)();  /* unless null, gives the seconds in place of those that a stage took */
    /* Unless null, gives the seconds that `auto` takes a run on these sides to have lasted. */
    double (*call_cost)(const hyc_side *sides, double guessed);
    bool drop_waits, drop_transfers; /* sabotage, which tests must notice */
    void (*inspect)(const struct hyc_plan_cache *,
                    const struct hyc_plan *); /* gets each new plan */
} hyc_test_knobs;

extern hyc_test_knobs hyc_testing;

static inline double hyc_seconds_under(const hyc_test_knobs *knobs, double measured) {
    return knobs->cost ? knobs->cost() : measured;
}

/* Callers' memory that the simulated device takes for pinned, or for its own. */
void *hyc_sim_allocate(size_t bytes, bool on_gpu);
void hyc_sim_free(void *data);

/* Makes the k-th of all threads' coming calls to the simulated device fail, from 1; 0 for none.
 * Returns how far off the previous failure still was: 0 once it has happened. */
int hyc_sim_fail_call(int k);

/* A stream that the simulated device takes for one that is being captured. */
hyc_stream hyc_sim_captured_stream();

/* Sets the size of the simulated device's memory; 0 for no limit. */
void hyc_sim_set_memory(size_t bytes);

/* The devices, allocations and graphs of the simulator that are yet to be freed. */
long hyc_sim_outstanding();

#ifdef __cplusplus
}
#endif

#endif

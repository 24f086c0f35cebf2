/* What a stage or a nest on the CPU has cost so far, and how its next run is shared among the
 * threads. */
#ifndef HYC_STAGE_COSTS_H
#define HYC_STAGE_COSTS_H

#include "base/limits.h"

#include <stdint.h>

/* All zeros before the first run. */
typedef struct hyc_stage_cost {
    double seconds; /* of all threads together */
    uint64_t runs;
} hyc_stage_cost;

/* Whether the next run is to stay on the caller's thread. There is nothing between that and the
 * whole team, since GCC's runtime ends the threads that a team leaves out. */
bool hyc_runs_alone(const hyc_stage_cost *cost, const hyc_limits *limits);

/* Whether the team is to time the next run. One that is alone is always timed. */
bool hyc_times_team(const hyc_stage_cost *cost);

/* How many slices the work would fill: `threads` times a power of two. */
size_t hyc_slices_for(const hyc_stage_cost *cost, const hyc_limits *limits, int threads);

/* A run has taken so many seconds, before it is counted. */
void hyc_learn_cost(hyc_stage_cost *cost, double seconds, bool alone);

#endif

/* A serial model of a call's time under any policy: the routines' times, plus a transfer for each
 * value that is used on both sides. It knows nothing of fusion or overlap. */
#ifndef HYC_COSTS_H
#define HYC_COSTS_H

#include "tools/subject.h"

/* A transfer of some bytes takes the latency, and the bytes at the rate of the host's memory. */
typedef struct hyc_bus {
    double latency;
    double rate[2]; /* bytes a second, for HYC_PLAIN and HYC_PINNED */
} hyc_bus;

/* The contents of a buffer from one write to the next. Its users are routines, or the callers. */
typedef struct hyc_value {
    double seconds;    /* of its transfers, if its users are not all on one side */
    bool needed_on[2]; /* by side: whatever the policy */
    HYC_LIST(int) users;
} hyc_value;

typedef struct hyc_costs {
    int routine_count;
    double (*seconds)[2]; /* by routine and side, for all its runs; INFINITY where it cannot be */
    HYC_LIST(hyc_value) values;
} hyc_costs;

/* Finds the values of the bound call, given how often each step runs. `seconds` starts as zeros. */
void hyc_costs_start(hyc_costs *costs, const hyc_subject *subject, const double *runs,
                     const hyc_bus *bus, hyc_arena *arena);

typedef struct hyc_estimate {
    double on[2], transfers;
} hyc_estimate;

hyc_estimate hyc_estimate_of(const hyc_costs *costs, const hyc_side *sides);

static inline double hyc_serial_seconds(hyc_estimate estimate) {
    return estimate.on[HYC_CPU_SIDE] + estimate.on[HYC_GPU_SIDE] + estimate.transfers;
}

/* Every routine on this side, except for those that cannot be. */
void hyc_place_all(const hyc_costs *costs, hyc_side side, hyc_side *sides);

/* cut.c: the policy with the least serial time. */
void hyc_minimum_cut(const hyc_costs *costs, hyc_side *sides, hyc_arena *arena);

#endif

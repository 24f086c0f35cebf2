/* All that plans depend on, beside where the buffers are when a block begins. */
#ifndef HYC_INPUTS_H
#define HYC_INPUTS_H

#include "base/layouts.h"
#include "base/limits.h"
#include "base/testing.h"
#include "plan/flow.h"

/* How verify, tune and `auto` narrow the planner's choices. All zeros leaves it free. */
typedef struct hyc_plan_options {
    int64_t disabled;     /* HYC_OPT_FUSE and so on */
    int64_t index_count;  /* unless 0, each loop has so many indices, and its buffers only those */
    int64_t fixes_counts; /* unless 0, loops' counts are built into the plans even for no gain */
    int64_t stops_soon; /* unless 0, costly loops on the CPU are cut finely, to stop between cuts */
} hyc_plan_options;

/* By side: the most rounds that tuning has found best for a sweep; 0 if it has not found any better
 * than the runner's own choice. */
typedef struct hyc_tuned_depth {
    int on[2];
} hyc_tuned_depth;

enum { HYC_NO_SWEEP = -1 }; /* as such a depth: its steps are faster */

enum { HYC_UNSLICED = -1 };

typedef struct hyc_plan_inputs {
    const hyc_algorithm *algorithm;
    const hyc_flow *flow;
    const int64_t *sizes;
    const size_t *bytes;      /* by buffer */
    const hyc_memory *memory; /* by buffer: the kind of the caller's array */
    const hyc_side *sides;    /* by routine */
    int threads;
    size_t budget; /* unless 0: the data does not fit these bytes of the GPU, and streams through */
    bool simulated;                   /* the device runs the CPU's functions */
    bool bodies_assert, stubs_assert; /* in some kernel */
    hyc_plan_options options;
    const hyc_tuned_depth *tuned_depths; /* by sweep, or null */
    const hyc_layout *layouts;           /* by buffer: of the caller's array; or null */
    /* By buffer, or null: the length of the slices of loops that sum into it, or HYC_UNSLICED. With
     * 0 the planner chooses. See sums.h. */
    const int64_t *sum_slices;
    hyc_limits limits;
    hyc_test_knobs knobs;
} hyc_plan_inputs;

static inline bool hyc_is_enabled(const hyc_plan_inputs *in, unsigned optimisation) {
    return !((in->options.disabled | in->knobs.disabled) & optimisation);
}

/* Whether a routine on this side is a %for body, and not a hand-written function. */
static inline bool hyc_is_body_on(const hyc_plan_inputs *in, int routine, hyc_side side) {
    bool as_gpu = side == HYC_GPU_SIDE && !in->simulated;
    return in->algorithm->routines[routine].flags & (as_gpu ? HYC_GPU_BODY : HYC_CPU_BODY);
}

static inline bool hyc_can_slice_on(const hyc_plan_inputs *in, int routine, hyc_side side) {
    const hyc_routine *r = &in->algorithm->routines[routine];
    return r->rank > 0 && !(r->flags & HYC_ONE_PIECE) &&
           (r->flags & HYC_OVER || hyc_is_body_on(in, routine, side));
}

/* The GPU's sort is launched for a number of rows, so the host must first read a list's count. */
static inline bool hyc_sorts_lists(const hyc_routine *routine) {
    return routine->flags & HYC_SORT && routine->flags & HYC_LISTS;
}

/* Whether its launches may go into a graph. Where kernels have assertions, those of hand-written
 * routines may not, since the host must check before each. */
static inline bool hyc_can_replay(const hyc_plan_inputs *in, int routine) {
    unsigned flags = HYC_GPU_BODY | (in->bodies_assert || in->stubs_assert ? 0 : HYC_REPLAY);
    const hyc_routine *own = &in->algorithm->routines[routine];
    return in->sides[routine] == HYC_GPU_SIDE && own->flags & flags && !hyc_sorts_lists(own);
}

static inline bool hyc_sees_round(const hyc_algorithm *algorithm, int step) {
    return algorithm->steps[step].kind == HYC_RUN &&
           hyc_routine_at(algorithm, step)->flags & HYC_SEES_ROUND;
}

#endif

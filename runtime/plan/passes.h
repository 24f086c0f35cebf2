/* Rewrites an algorithm's order, before it is planned, so that sweeps take the place of their
 * steps. Each pass of a sweep over memory becomes a run of a routine that is made up for it, and a
 * %repeat becomes loops of such passes. So the planner, the graphs and the loops see only routines.
 *
 * The tables only grow: the stated sizes, buffers and routines keep their numbers. */
#ifndef HYC_PASSES_H
#define HYC_PASSES_H

#include "plan/inputs.h"

/* What a made-up routine does. */
typedef struct hyc_pass {
    const hyc_sweep *sweep;
    int rounds;      /* a size */
    int first_round; /* a size: the value of the loop's named round as it begins; or -1 */
    int round;       /* the size that is that round */
} hyc_pass;

/* The stated steps [first, last] that a step stands for. */
typedef struct hyc_origin {
    int first, last;
} hyc_origin;

typedef struct hyc_rewriting {
    const hyc_algorithm *stated;
    hyc_algorithm algorithm;
    hyc_flow flow;
    int64_t *sizes;
    const hyc_pass *passes;    /* by routine, from the first that is made up */
    const hyc_origin *origins; /* by step */
    const int *twins; /* by buffer, from the first that is made up: the one that it swaps with */
    hyc_numbers fixed_counts; /* stated sizes whose values are built into the steps */
} hyc_rewriting;

/* Makes the inputs those of the rewritten order, and gives that; or gives null, if the order is
 * best as it is. */
hyc_rewriting *hyc_rewrite_order(hyc_plan_inputs *in, hyc_arena *arena);

/* Works out the made-up sizes, after the stated ones have changed. */
void hyc_update_sizes(const hyc_rewriting *rewriting);

/* depths.c: the most rounds that a pass of this sweep takes under these inputs, which are the
 * stated ones. Or else 0, and why its steps run by themselves. */
int hyc_sweep_depth(const hyc_plan_inputs *in, const hyc_sweep *sweep, const char **obstacle);

/* Whether a sweep that repeats is also worth a pass of one round, in a loop that stays as it is. */
bool hyc_pays_for_one_round(const hyc_plan_inputs *in, const hyc_sweep *sweep);

/* How many rounds of a loop of these steps should lie in one block, where they can
 * be sliced together; 0 if its data does not cross the bus. The sweep may be null. */
int64_t hyc_rounds_together(const hyc_plan_inputs *in, hyc_origin loop, const hyc_sweep *sweep);

/* All the runs of a sweep have the side of this one, and replace the same sizes. */
static inline const hyc_step *hyc_first_run_of(const hyc_algorithm *stated,
                                               const hyc_sweep *sweep) {
    const hyc_step *step = &stated->steps[sweep->first];
    while (step->kind != HYC_RUN)
        step++;
    return step;
}

static inline int hyc_first_routine_of(const hyc_algorithm *stated, const hyc_sweep *sweep) {
    return hyc_first_run_of(stated, sweep)->target;
}

static inline hyc_side hyc_side_of_sweep(const hyc_plan_inputs *in, const hyc_sweep *sweep) {
    return in->sides[hyc_first_routine_of(in->algorithm, sweep)];
}

/* These take a null rewriting too. */

static inline const hyc_pass *hyc_pass_of(const hyc_rewriting *r, int routine) {
    return r && routine >= r->stated->routine_count ? &r->passes[routine - r->stated->routine_count]
                                                    : nullptr;
}

static inline hyc_origin hyc_origin_of(const hyc_rewriting *r, int step) {
    return r ? r->origins[step] : (hyc_origin){step, step};
}

static inline int hyc_stated_buffer(const hyc_rewriting *r, int buffer) {
    return r && buffer >= r->stated->buffer_count ? r->twins[buffer - r->stated->buffer_count]
                                                  : buffer;
}

#endif

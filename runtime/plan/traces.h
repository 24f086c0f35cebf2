/* A trace is the way that some coming rounds of a loop will take, laid out in a line so that it can
 * be recorded as one graph. Counts and conditions on sizes are followed at once, inner loops
 * included. At a flag both ways are laid out, after a gate that jumps forward past the wrong one.
 *
 * Rounds are counted from where the trace starts. So stretches of a loop that differ only in their
 * rounds have equal legs, and share a graph. */
#ifndef HYC_TRACES_H
#define HYC_TRACES_H

#include "plan/loops.h"

/* A place between two blocks: `way` from the end of a plan that has run. */
typedef struct hyc_position {
    const hyc_plan *plan;
    int way;
    hyc_open_loop loops[HYC_MAX_DEPTH]; /* by depth; only those around the next block count */
} hyc_position;

static inline int hyc_next_block(const hyc_position *at) {
    return at->plan->block->next[at->way];
}

bool hyc_is_same_position(const hyc_flow *flow, const hyc_position *a, const hyc_position *b);

/* Gives the rounds that are named around the next block their values, and the sizes made of them.
 */
void hyc_set_rounds(const hyc_plan_inputs *in, const hyc_position *at, int64_t *sizes);

/* It has no padding, so legs can be compared as bytes. */
typedef struct hyc_leg {
    enum : int64_t {
        HYC_LEG_PLAN,    /* the plan's launches */
        HYC_LEG_GATE,    /* tests the plan's flag, if there is a plan */
        HYC_LEG_LANDING, /* for gates before it; they are numbered from 1 */
        HYC_LEG_ROUND,   /* the round's value in the next plan, less its base */
        HYC_LEG_BASE     /* the round's base, if launches depend on that */
    } kind;
    const hyc_plan *plan;
    union {
        int targets[2]; /* by whether the flag is set: 0 goes on, k is landing k, and -k exit k */
        int64_t value;
    };
    int64_t round; /* its place in the flow's `rounds` */
} hyc_leg;

enum { HYC_TRACE_LEGS = 2048, HYC_TRACE_EXITS = 8 };

typedef struct hyc_trace {
    hyc_leg legs[HYC_TRACE_LEGS];
    int leg_count;
    hyc_position exits[HYC_TRACE_EXITS]; /* the last leg leads to the first */
    int exit_count;
    int64_t bases[HYC_MAX_ROUNDS]; /* by round: its value at the start; 0 if its loop is not open */
    int plans;                     /* that it passes, with or without launches */
    int launches, gates, landings; /* the first include the second */
    bool sees_round;
    int64_t rounds; /* of its own loop, up to the first exit; 0 if that is outside the loop */
    int64_t times;  /* that it comes in a row, unless a gate leaves the loop */
} hyc_trace;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HYC_FOR_LEGS(leg, trace)                                                                   \
    for (const hyc_leg *leg = (trace)->legs; leg < (trace)->legs + (trace)->leg_count; leg++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct hyc_trace_request {
    const hyc_plan_inputs *in;
    const hyc_position *start; /* before a round; the trace keeps within that loop */
    int64_t *sizes;            /* in which the rounds are left with any values */
    int launches;              /* it ends with the first round after so many */
    int gated_launches;        /* likewise, once it has a gate; with 0 it ends before any test */
    bool (*admits)(void *context, const hyc_plan *plan); /* it ends before any other plan */
    void *context;
} hyc_trace_request;

void hyc_lay_out_trace(const hyc_trace_request *request, hyc_trace *trace);

/* The place in the flow's `rounds` of the one that a block's loop names, or -1. */
int hyc_round_of(const hyc_flow *flow, int opener);

#endif

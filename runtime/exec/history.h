/* What running the plans has shown, and the graphs recorded from them. Plans are constant, so this
 * lies in tables beside them, and goes when they go. */
#ifndef HYC_HISTORY_H
#define HYC_HISTORY_H

#include "exec/parts.h"
#include "exec/stage_costs.h"

typedef struct hyc_graph {
    void *handle;                /* the back end's, or null */
    uint64_t epoch, array_epoch; /* in which it was last wanted; 0 before the first time */
    bool uses_arrays;            /* of the callers */
    bool refused;                /* it cannot be recorded, or would not pay */
} hyc_graph;

typedef struct hyc_op_history {
    hyc_graph graph;       /* of its graph_ops */
    int patience, repeats; /* unchanged runs before that is recorded; and so far */
    hyc_stage_cost cost;   /* of a stage on the CPU */
} hyc_op_history;

typedef struct hyc_plan_history {
    uint64_t ran_in_epoch;

    /* For a plan that begins the period of a loop. */
    hyc_graph graph;
    int64_t periods;      /* that the graph holds */
    uint64_t timed_epoch; /* for which that number was measured */
    uint64_t call;        /* in which the loop first met the graph's epoch */
    bool cannot_skip;     /* the device cannot leave the graph halfway */
    hyc_pace pace;
    void **series; /* the back end's graphs, for the rounds from `series_start` on; or null */
    int64_t series_count, series_start;
} hyc_plan_history;

typedef struct hyc_history {
    hyc_plan_history *plans; /* by number */
    hyc_op_history *ops;     /* by first_op and place in the plan */
    int plan_capacity, op_capacity, pace_capacity, nest_capacity;
    int graphs;            /* runs of operations that have been considered for one */
    hyc_pace *paces;       /* by block that opens a loop */
    hyc_stage_cost *nests; /* by form */
} hyc_history;

static inline hyc_plan_history *hyc_history_of_plan(const hyc_call_state *call,
                                                    const hyc_plan *plan) {
    return &call->ex->history->plans[plan->number];
}

static inline hyc_op_history *hyc_history_of_op(const hyc_call_state *call, const hyc_op *op) {
    return &call->ex->history->ops[call->plan->first_op + (op - call->plan->ops)];
}

/* The rest is in graphs.c. */
void hyc_forget_history(hyc_executor *ex);
bool hyc_uses_arrays(const hyc_executor *ex, const hyc_op *op);

void hyc_forget_series(hyc_environment *env, hyc_plan_history *history);

/* Whether its arguments are as they were when it was last wanted. If not, it is forgotten. */
bool hyc_is_current(hyc_executor *ex, hyc_graph *graph);

/* Records what `enqueue` puts in HYC_RECORDER. After a failure the graph is refused. */
typedef hyc_status hyc_enqueuer(hyc_call_state *call, const void *work);
void hyc_record(hyc_call_state *call, hyc_graph *graph, bool loop, hyc_enqueuer *enqueue,
                const void *work);
hyc_status hyc_replay(hyc_call_state *call, const hyc_graph *graph, int64_t periods,
                      uint32_t ticket);

#endif

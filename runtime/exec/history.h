/* What running the plans has shown, and the graphs recorded from them. Plans are constant, so this
 * lies in tables beside them, and goes when they go. */
#ifndef HYC_HISTORY_H
#define HYC_HISTORY_H

#include "exec/parts.h"
#include "exec/stage_costs.h"

typedef struct hyc_graph {
    void *handle;              /* the back end's, or null */
    uint64_t epoch, array_key; /* in which it was last wanted; 0 before the first time */
    bool uses_arrays;          /* of the callers */
    bool refused;              /* it cannot be recorded, or would not pay */
} hyc_graph;

/* A graph for arrays other than the latest call's, and its `repeats`. */
typedef struct hyc_earlier_graph {
    hyc_graph graph;
    int repeats;
} hyc_earlier_graph;

/* A stream of calls takes turns with a few sets of arrays. */
enum { HYC_EARLIER_GRAPHS = 7 };

typedef struct hyc_op_history {
    hyc_graph graph;            /* of its graph_ops */
    int patience, repeats;      /* unchanged runs before that is recorded; and so far */
    bool starts_early;          /* its kernels may */
    hyc_earlier_graph *earlier; /* the latest first; null until the arrays change */
    hyc_stage_cost cost;        /* of a stage on the CPU */
} hyc_op_history;

typedef struct hyc_plan_history {
    uint64_t ran_in_epoch;
} hyc_plan_history;

/* Finds out whether a loop's graphs are faster if their kernels start early. */
typedef struct hyc_contest {
    enum { HYC_TIMING_EARLY, HYC_TIMING_LATE, HYC_EARLY_WINS, HYC_LATE_WINS } stage;
    uint64_t subject; /* the hash of the trace that is timed both ways */
    double early_seconds;
} hyc_contest;

typedef struct hyc_loop_history {
    hyc_pace round_pace, graph_pace;

    /* For the loop kernel of which it is the outermost loop. */
    bool kernel_is_slow;
    uint64_t kernel_epoch; /* in which that was fast enough */
    uint64_t brief_epoch;  /* in which a round of launches was brief */
    uint64_t round_call;   /* in which the host last began to time such a round */
    double round_start;
    int long_rounds; /* in a row */

    /* For its traces. Each graph that the device refuses leaves them less. */
    enum { HYC_ANY_GATES, HYC_SHORT_GATED, HYC_NO_GATES, HYC_NO_TRACES } allows;
    uint64_t call, epoch, array_key; /* of the latest */
    bool uses_arrays;                /* of the callers */
    bool is_fickle;                  /* its graphs have gone stale since the previous call */
    uint64_t timed_epoch;            /* in which the next has been measured */
    int most_launches;               /* that take no longer than a graph may; 0 for any number */
    hyc_contest contest;
} hyc_loop_history;

typedef struct hyc_history {
    hyc_plan_history *plans; /* by number */
    hyc_op_history *ops;     /* by first_op and place in the plan */
    int plan_capacity, op_capacity, loop_capacity, nest_capacity;
    int graphs;                /* runs of operations that have been considered for one */
    hyc_loop_history *loops;   /* by block that opens one */
    struct hyc_traces *traces; /* or null */
    hyc_stage_cost *nests;     /* by form */
} hyc_history;

static inline hyc_plan_history *hyc_history_of_plan(const hyc_call_state *call,
                                                    const hyc_plan *plan) {
    return &call->ex->history->plans[plan->number];
}

static inline hyc_op_history *hyc_history_of_op(const hyc_call_state *call, const hyc_op *op) {
    return &call->ex->history->ops[call->at.plan->first_op + (op - call->at.plan->ops)];
}

/* traces.c. The first comes before a round. If the GPU is to run it and more as a graph, that moves
 * the call's position, and sets `done`. Otherwise the second is due after each turn while the call
 * is `in_trace`. */
hyc_status hyc_run_trace(hyc_call_state *call, bool *done);
hyc_status hyc_follow_trace(hyc_call_state *call);
void hyc_forget_traces(hyc_executor *ex);

/* loops.c. The first gives null unless the loop kernel is to run the round that a plan begins. */
const hyc_kernel_plan *hyc_kernel_for(const hyc_call_state *call, const hyc_plan *head);
/* After the GPU has tested flags: gives the host those that later plans expect it to have. */
hyc_status hyc_fetch_flags(hyc_call_state *call);
/* The GPU is about to run this plan by itself, or may. */
void hyc_note_handed_over(hyc_call_state *call, const hyc_plan *plan);

/* The rest is in graphs.c. */
void hyc_forget_history(hyc_executor *ex);
void hyc_forget_graph(hyc_environment *env, hyc_graph *graph);
bool hyc_uses_arrays(const hyc_executor *ex, const hyc_op *op);

/* Whether its arguments are as they were when it was last wanted. If not, it is forgotten. */
bool hyc_is_current(hyc_executor *ex, hyc_graph *graph);

/* Records what `enqueue` puts in HYC_RECORDER. After a failure the graph is refused. */
typedef hyc_status hyc_enqueuer(hyc_call_state *call, const void *work);
void hyc_record(hyc_call_state *call, hyc_graph *graph, hyc_recording how, hyc_enqueuer *enqueue,
                const void *work);
hyc_status hyc_replay(hyc_call_state *call, const hyc_graph *graph, int64_t times, uint32_t ticket);

#endif

/* The state of one call, and what the parts of the executor ask of each other. */
#ifndef HYC_PARTS_H
#define HYC_PARTS_H

#include "base/team.h"
#include "exec/executor.h"
#include "plan/traces.h"

/* Which kernels in a queue may have failed an assertion that the host has not seen. */
typedef enum hyc_unchecked {
    HYC_ALL_CHECKED,
    HYC_UNCHECKED_BODY,
    HYC_UNCHECKED_STUB
} hyc_unchecked;

/* It lies on the caller's stack. */
typedef struct hyc_call_state {
    hyc_executor *ex;
    const hyc_arguments *arguments;
    const hyc_backend *backend;
    hyc_gpu *gpu;        /* null unless the call uses it */
    bool follows_caller; /* the host has waited for the caller's default stream */

    struct hyc_main_queue {
        bool busy;            /* it may not be empty */
        bool marked;          /* by hyc_keep_pace */
        int oldest, newest;   /* steps launched since it last was empty; -1 for none */
        uint32_t last_ticket; /* the one that nothing was queued after, or 0 */
    } queue;
    hyc_unchecked unchecked[HYC_QUEUES];
    const int64_t *round_bases; /* for the launches that are being recorded */
    int batch_queue;
    hyc_batch batch; /* moves that are not yet in their queue */
    hyc_position at; /* its plan is the present one; it has a way once that has run */
    bool in_trace;   /* the host is taking the way of the latest trace itself */
} hyc_call_state;

/* The part of a stage that one application of its operations covers. */
typedef struct hyc_slice {
    int64_t number, first, count;
    int lane;
    bool by_kernel; /* its copies do without the copy engine */
} hyc_slice;

static inline hyc_slice hyc_slice_of(const struct hyc_stage *stage, int64_t number, int lane) {
    int64_t first = number * stage->slice_length, rest = stage->indices - first;
    return (hyc_slice){number, first, rest < stage->slice_length ? rest : stage->slice_length, lane,
                       false};
}

/* What the routines on one lane borrow. */
typedef struct hyc_worker {
    hyc_allocation *loans;
    int loan_count;
} hyc_worker;

struct hyc_kept {
    void *handle;
    void (*release)(void *);
};

static inline int hyc_worker_count(const hyc_executor *ex, hyc_side side) {
    return side == HYC_GPU_SIDE ? HYC_LANES : ex->env->options.threads;
}

/* Keeps the host from queuing far ahead of the GPU in one loop. */
typedef struct hyc_pace {
    int rounds, interval; /* since the queue was last marked; and between marks, less one */
    uint64_t epoch;       /* for which that was measured */
} hyc_pace;

/* executor.c: leaves the shelf alone. */
void hyc_drop_present_plans(hyc_executor *ex);

/* arguments.c */
bool hyc_has_same_shapes(const hyc_executor *ex, const hyc_arguments *a, const hyc_arguments *b);

/* shelf.c. Starting also makes the members for the first shapes, from the executor's arena. */
void hyc_start_shelf(hyc_executor *ex);
/* Shelves the present shapes, and takes up these: as they were left, or else with no plans. */
void hyc_change_shapes(hyc_executor *ex, const hyc_arguments *arguments);
void hyc_clear_shelf(hyc_executor *ex);
void hyc_free_shelf(hyc_executor *ex);

/* memory.c */
hyc_status hyc_provide(hyc_executor *ex);    /* for the plans that were made since the last time */
void hyc_forget_addresses(hyc_executor *ex); /* and so the graphs */
void hyc_free_pool(hyc_executor *ex);

/* routines.c */
void hyc_release_kept(hyc_executor *ex); /* for the present shapes */
void hyc_free_workers(hyc_executor *ex);

/* operations.c: gives an operation its addresses. A null slice stands for the whole. */
hyc_move hyc_move_of(const hyc_executor *ex, const hyc_op *op, const hyc_slice *slice);
hyc_combination hyc_combination_of(const hyc_executor *ex, const hyc_op *op,
                                   const hyc_slice *slice);
hyc_indices hyc_indices_of(const hyc_op *run, const hyc_slice *slice); /* of the stage's */
hyc_launch hyc_launch_of(hyc_executor *ex, const hyc_op *op, const hyc_slice *slice,
                         hyc_operand *operands);
hyc_status hyc_apply_on_host(hyc_executor *ex, const hyc_op *op, const hyc_slice *slice);

/* strides.c: says whether an end of this move through a port is strided. */
bool hyc_follow_strides(const hyc_executor *ex, const hyc_port *port, const hyc_move *move,
                        hyc_strided_move *strided);

/* lists.c. The first gives how much of a footprint is within its list's measured count, and the
 * second cuts a stage to what its lists hold. */
size_t hyc_measured_bytes(const hyc_executor *ex, hyc_footprint footprint);
struct hyc_stage hyc_measure_stage(hyc_executor *ex, const hyc_op *stage);
void hyc_read_count(hyc_executor *ex, const hyc_op *measure);
hyc_count_check hyc_check_of(const hyc_executor *ex, const hyc_op *op);
hyc_status hyc_check_on_host(hyc_executor *ex, const hyc_count_check *check);
/* Stores the count after an append, or fails if the lists or its type have no room for it. */
hyc_status hyc_settle_count(hyc_executor *ex, int buffer, void *to, int64_t count);
/* The error for a count that is out of range; `size` and `routine` are as in hyc_count_check. */
hyc_status hyc_refuse_count(hyc_executor *ex, int size, int routine, int64_t count);
void hyc_tell_needed_count(hyc_executor *ex);
/* Counts the bytes of the lists that cross before operation `end`, from `*crossing` on. */
void hyc_count_list_crossings(hyc_call_state *call, const hyc_plan *plan, int *crossing,
                              const hyc_op *end);

/* The two ways of hyc_invoke. The first, in sinks.c, adds counts and sinks to the frame. */
hyc_status hyc_invoke_with_lists(const hyc_launch *launch, int step, hyc_function *function,
                                 hyc_stream stream);
hyc_status hyc_invoke_as_given(const hyc_launch *launch, int step, hyc_function *function,
                               hyc_stream stream);

/* carry.c. Slices must come in order. `copies` gets one for each port, which may be done later. */
hyc_status hyc_carry(hyc_executor *ex, const hyc_op *op, const hyc_slice *slice, hyc_move *copies);

/* scans.c. A stage starts the relay of its side. */
hyc_relay *hyc_relay_on(hyc_executor *ex, hyc_side side);
void hyc_start_relay(hyc_executor *ex, hyc_side side);

/* queues.c. The second sends the ticket of a whole operation after it, if it has one. */
hyc_status hyc_enqueue(hyc_call_state *call, const hyc_op *op, const hyc_slice *slice, int queue);
hyc_status hyc_enqueue_with_ticket(hyc_call_state *call, const hyc_op *op, int queue);
hyc_status hyc_enqueue_move(hyc_call_state *call, const hyc_move *move, int queue, bool by_kernel);
hyc_status hyc_flush(hyc_call_state *call);
/* Has the ticket sent when all that is now in the main queue is done. */
hyc_status hyc_send_ticket(hyc_call_state *call, uint32_t ticket);

/* waits.c */
hyc_status hyc_wait_for_ticket(hyc_call_state *call, uint32_t ticket);
hyc_status hyc_wait_for_all(hyc_call_state *call); /* in the main queue, between two plans */
hyc_status hyc_wait_for_queue(hyc_call_state *call, int queue);
/* Comes before any launch. A routine must not run after a false assertion, and only a body can see
 * for itself that another body has failed. In the other cases the host waits and looks. */
hyc_status hyc_admit(hyc_call_state *call, int queue, bool body);
/* Comes after each round that is queued, so that a call can stop soon after it is told to. */
hyc_status hyc_keep_pace(hyc_call_state *call, hyc_pace *pace);

/* cpu_stages.c and stages.c: apply a stage's operations to each of its slices. */
hyc_status hyc_run_cpu_stage(hyc_call_state *call, const hyc_op *stage);
hyc_status hyc_run_gpu_stage(hyc_call_state *call, const hyc_op *stage);

/* graphs.c: runs first->graph_ops operations as a graph, or leaves `done` false. */
hyc_status hyc_replay_ops(hyc_call_state *call, const hyc_op *first, bool *done);

/* loops.c: comes after each turn. It may have the GPU run many rounds, and then moves the call's
 * position past them. */
hyc_status hyc_run_rounds(hyc_call_state *call);

/* timeline.c: for timed calls. An interval in a queue is counted once it is collected. */
hyc_interval hyc_interval_of(const hyc_op *op);
void hyc_begin_timeline(hyc_executor *ex);
hyc_status hyc_begin_interval(hyc_call_state *call, hyc_interval *interval, int queue);
hyc_status hyc_end_interval(hyc_call_state *call, hyc_interval *interval);
hyc_status hyc_collect_intervals(hyc_call_state *call);
void hyc_count_crossings(hyc_executor *ex, const hyc_plan *plan);

/* Fails if the call is cancelled or a kernel has failed an assertion, whose message comes later. */
static inline hyc_status hyc_check_stop(const hyc_call_state *call) {
    if (call->gpu && !call->arguments->enqueued &&
        __atomic_load_n(&call->gpu->mailbox->report.state, __ATOMIC_ACQUIRE))
        return hyc_error(HYC_ERROR_ROUTINE, "an assertion failed in a kernel");
    return hyc_check_cancelled(call->ex);
}

static inline void hyc_note_begun(hyc_call_state *call, int step) {
    if (step > call->ex->outcome.furthest_step)
        call->ex->outcome.furthest_step = step;
}

/* The main queue has been given work that ends by sending this ticket, or 0. */
static inline void hyc_note_queued(hyc_call_state *call, uint32_t ticket) {
    call->queue.busy = true;
    call->queue.last_ticket = ticket;
}

static inline void hyc_note_launched(hyc_call_state *call, const hyc_op *op) {
    if (op->kind != HYC_OP_RUN)
        return;
    if (call->queue.oldest < 0)
        call->queue.oldest = op->step;
    call->queue.newest = op->step + op->run.steps - 1;
}

#endif

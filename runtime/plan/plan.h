/* A plan lists the operations that carry out one block, given where each buffer is on entering it.
 * Plans hold no addresses and touch no device, so --explain makes them too. Only the plan cache
 * ever changes one, to link it to those that follow. */
#ifndef HYC_PLAN_H
#define HYC_PLAN_H

#include "plan/regions.h"

/* How many slices of a stage can be on the GPU at once. */
enum { HYC_LANES = 6 };

/* The fewest that keep the bus busy both ways while a kernel runs. */
enum { HYC_FEW_FLIGHTS = 3 };

/* What the slots of one stage may take of a GPU that the data does not fit. */
static inline size_t hyc_slot_budget(const hyc_plan_inputs *in) {
    return in->budget - in->budget / 8;
}

/* A piece of memory. The first two for each buffer are its homes: the caller's array, or the place
 * of state between calls. The rest are the pool, which buffers and slots take turns in. */
typedef struct hyc_area {
    size_t bytes;
    hyc_memory memory;
    bool used;
    int buffer; /* the largest that uses it, for messages */
} hyc_area;

enum { HYC_NOWHERE = -1 };

static inline int hyc_home(int buffer, hyc_side side) {
    return 2 * buffer + (int)side;
}

static inline int hyc_first_pool_area(const hyc_algorithm *algorithm) {
    return 2 * algorithm->buffer_count;
}

static inline bool hyc_is_callers_area(const hyc_algorithm *algorithm, int area) {
    return area != HYC_NOWHERE && area < hyc_first_pool_area(algorithm) &&
           hyc_is_callers(algorithm->buffers[area / 2].role);
}

/* The areas that hold a buffer's current contents. Unwritten zeros need not be anywhere. */
typedef struct hyc_residency {
    int area[2]; /* by side */
    int written;
} hyc_residency;

#define HYC_UNWRITTEN ((hyc_residency){{HYC_NOWHERE, HYC_NOWHERE}, false})

/* Where a slice finds its region of a buffer. */
typedef struct hyc_ref {
    int area;
    enum hyc_addressing {
        HYC_IN_PLACE, /* the area holds the whole buffer */
        HYC_BY_LANE,  /* it holds `slots` slots, `stride` bytes apart, which the lanes take in turn
                       */
        HYC_BY_SLICE  /* it holds a partial result for each slice, likewise */
    } addressing;
    int slots;
    size_t stride;
    size_t start; /* of the first slot, where several operands have theirs in one area */
    size_t lead;  /* the slice's own rows begin so far into a slot, after room for a halo */
} hyc_ref;

static inline size_t hyc_slot_lead(hyc_footprint footprint) {
    return hyc_round_up(hyc_bytes_before(footprint), HYC_ALIGNMENT);
}

static inline size_t hyc_slot_stride(hyc_footprint footprint, int64_t slice_length) {
    return hyc_slot_lead(footprint) +
           hyc_round_up(hyc_bytes_from(footprint, slice_length), HYC_ALIGNMENT);
}

static inline hyc_ref hyc_in(int area) {
    return (hyc_ref){.area = area};
}

/* One buffer of an operation, which reads it `from` one place and may write it `to` another. */
typedef struct hyc_port {
    hyc_footprint footprint;
    hyc_ref from, to;
    bool writes;
    bool from_start; /* a run's function wants the address of row 0, not that of its first row */
} hyc_port;

typedef enum hyc_op_kind {
    HYC_OP_COPY,
    HYC_OP_FILL,    /* with zeros, or with the identity of a reduction */
    HYC_OP_RUN,     /* one routine, or several fused */
    HYC_OP_COMBINE, /* folds partials, in order, after the old contents in a second port, if any */
    HYC_OP_STAGE,   /* applies the operations that follow it to each slice, and waits for all */
    HYC_OP_ENTER,   /* stands for what earlier blocks left in the queue */
    HYC_OP_WAIT,    /* the host waits until a queued operation is done */
    HYC_OP_TEST,    /* the host reads the flag of a %break or %if */
    HYC_OP_MEASURE, /* the host reads a count. Later operations cover only that much of its lists */
    HYC_OP_CHECK,   /* fails the call unless a count is within its lists' capacity */
    HYC_OP_CARRY /* in the slices' order: puts a slice's items behind those of the earlier ones */
} hyc_op_kind;

/* The host does an operation itself, or queues it. In a slice, HYC_AFTER awaits what is queued. */
typedef enum hyc_phase { HYC_NOW, HYC_QUEUED, HYC_AFTER } hyc_phase;

/* How the report counts an operation's time. */
typedef enum hyc_purpose { HYC_OVERHEAD, HYC_WORK, HYC_UPLOAD, HYC_DOWNLOAD } hyc_purpose;

typedef struct hyc_op {
    hyc_op_kind kind;
    hyc_phase phase;
    hyc_purpose purpose;
    int step, last_step;   /* those that it serves; the last may have begun once it has */
    const hyc_port *ports; /* a run's are its chain's operands, or else its routine's accesses */
    int port_count;
    uint32_t ticket; /* if a wait names it: the signal once it is done; they rise within a plan */
    int graph_ops;   /* this many operations, from this one on, can be one graph */
    union {
        struct {
            bool past_cache; /* the host should store it past the cache */
        } copy;
        struct {
            hyc_mode mode;
            hyc_type type; /* whose identity it writes */
        } fill;
        struct {
            hyc_side side;
            int steps;
            int64_t indices;
            const hyc_chain *chain; /* null if it calls the routine's own function */
            /* The last run of a train also launches so many before it, which launch nothing. */
            int pulls;
            bool is_pulled;
            /* In a stage. */
            int64_t inner;  /* its indices for each of the stage's */
            hyc_halo halo;  /* the stage's indices that it runs beside the slice */
            bool unwrapped; /* as in hyc_frame */
        } run;
        struct {
            hyc_mode mode;
            hyc_type partial_type;
            int64_t partials;
            bool accumulates; /* the result and the old contents are of the partials' type too */
        } combine;
        struct hyc_stage {
            hyc_side side;
            int ops, lanes;
            int flights; /* slices that may be on the GPU at once; each has GPU slots of its own */
            int64_t indices, slice_length;
            bool compute_bound; /* its bytes say little of its cost, so the CPU measures that */
            /* Results go where the host reads halos, so a slice is launched only when the next one
             * has been read. */
            bool reads_ahead;
            bool ordered; /* each slice waits its turn for a carry, or for a scan's sums */
            bool scans;   /* its last run does */
        } stage;
        struct {
            int op;
        } wait;
        struct {
            int gpu_area; /* where the GPU has the flag, if anywhere */
        } test;
        struct {
            int routine; /* that wrote the count, or -1 for the caller */
        } check;
    };
} hyc_op;

/* The operation after this one, and after those of its slices if it is a stage. */
static inline const hyc_op *hyc_next_op(const hyc_op *op) {
    return op + 1 + (op->kind == HYC_OP_STAGE ? op->stage.ops : 0);
}

/* An empty list gets a slice too, which gives its totals and counts. */
static inline int64_t hyc_slice_count(const struct hyc_stage *stage) {
    return stage->indices > 0 ? (int64_t)hyc_divide_up(stage->indices, stage->slice_length) : 1;
}

/* slicing.c: the length that cuts `count` indices into about so many slices. */
int64_t hyc_slice_length(int64_t count, size_t slices);

/* Whether it moves a list or has the GPU sort one. Only the part that was last measured counts. */
static inline bool hyc_op_is_measured(const hyc_algorithm *algorithm, const hyc_op *op) {
    if (op->kind == HYC_OP_RUN)
        return op->run.side == HYC_GPU_SIDE && hyc_sorts_lists(hyc_routine_at(algorithm, op->step));
    return (op->kind == HYC_OP_COPY || op->kind == HYC_OP_FILL || op->kind == HYC_OP_COMBINE) &&
           hyc_is_list(algorithm, op->ports->footprint.buffer);
}

/* Whether a slice near one end has a part of this operation at the other end too. */
static inline bool hyc_op_wraps(const hyc_op *op) {
    return op->kind == HYC_OP_RUN ? op->run.halo.wraps : op->ports->footprint.halo.wraps;
}

/* The members of its chain that a run covers, as a mask. */
static inline uint32_t hyc_members_of(const hyc_algorithm *algorithm, const hyc_op *run) {
    return (uint32_t)((UINT64_C(1) << run->run.steps) - 1) << algorithm->steps[run->step].member;
}

/* A buffer's bytes cross the bus. */
typedef struct hyc_crossing {
    int buffer;
    hyc_side to;
    int step;      /* the step that it was planned with */
    int op;        /* the first operation after those planned before it */
    bool in_stage; /* it is a part of that step's own operations: in slices, or mapped */
} hyc_crossing;

/* What a plan asks of a GPU that is to run it without the host. */
typedef struct hyc_plan_needs {
    bool host;            /* it cannot */
    bool stubs;           /* it calls hand-written routines */
    bool sees_round;      /* some routine does */
    uint64_t held_rounds; /* as in hyc_routine */
    int launches;         /* a test counts as one */
    const hyc_op *test;   /* or null */
} hyc_plan_needs;

typedef struct hyc_plan {
    const hyc_block *block;
    const hyc_residency *entry, *exit; /* by buffer */
    const hyc_op *ops;
    int op_count;
    const hyc_crossing *crossings;
    int crossing_count;
    uint64_t bytes_to[2];  /* but for lists */
    bool host_uses_pinned; /* the host itself reads or writes a pinned array of the caller's */
    hyc_plan_needs needs;

    int number, first_op; /* among the cache's plans and operations, for tables beside them */
    const struct hyc_plan *next[2];   /* as the block's; the last block's leads to the next call */
    const struct hyc_loop_plan *loop; /* for one that begins a round, once that is decided */
    const struct hyc_plan *sibling;   /* the previous plan of the same block */
    uint64_t hash;                    /* of `entry` */
} hyc_plan;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HYC_FOR_OPS(op, plan)                                                                      \
    for (const hyc_op *op = (plan)->ops; op < (plan)->ops + (plan)->op_count; op++)
#define HYC_FOR_SLICE_OPS(op, stage_op)                                                            \
    for (const hyc_op *op = (stage_op) + 1; op < hyc_next_op(stage_op); op++)
#define HYC_FOR_PORTS(port, op)                                                                    \
    for (const hyc_port *port = (op)->ports; port && port < (op)->ports + (op)->port_count; port++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

/* Plans: for one block and the residency on entering it, the operations that carry it out.
 * Planning touches no device and knows no address, so --explain uses it too. */
#ifndef HYC_PLAN_H
#define HYC_PLAN_H

#include "core/flow.h"
#include "core/testing.h"

typedef enum hyc_side { HYC_CPU_SIDE, HYC_GPU_SIDE } hyc_side;
typedef enum hyc_memory { HYC_PLAIN, HYC_PINNED, HYC_ON_GPU, HYC_MEMORIES } hyc_memory;

static inline hyc_side hyc_side_of(hyc_memory memory) {
    return memory == HYC_ON_GPU ? HYC_GPU_SIDE : HYC_CPU_SIDE;
}

enum { HYC_LANES = 6, HYC_ALIGNMENT = 256 };

static inline size_t hyc_round_up(size_t n, size_t multiple) {
    return (n + multiple - 1) / multiple * multiple;
}

static inline size_t hyc_clamp(size_t n, size_t least, size_t most) {
    return n < least ? least : n > most ? most : n;
}

/* Where one method gives way to another. */
typedef struct hyc_limits {
    size_t small;                /* bytes that cross in one piece, moved by a kernel */
    size_t slice_min, slice_max; /* bytes that cross for one slice */
    size_t mapped;            /* bytes that a sliced kernel takes from any pinned memory itself */
    size_t pinned;            /* the largest buffer to get a pinned copy of its own */
    size_t strip;             /* bytes of a slice on the CPU */
    size_t piece;             /* bytes that one thread copies at a time */
    size_t cached;            /* the largest download that its reader may find in the cache */
    int cycle_indices;        /* the longest %for in a one-kernel loop */
    int graph_min, graph_max; /* launches that repay recording at first sight; and in one graph */
    int graph_repeats;        /* runs after which even one launch does */
} hyc_limits;

const hyc_limits *hyc_default_limits(bool tiny);

/* All that plans depend on, beside the residency. */
typedef struct hyc_layout {
    const hyc_algorithm *algorithm;
    const hyc_flow *flow;
    const int64_t *sizes;
    const size_t *bytes;      /* by buffer */
    const hyc_memory *memory; /* by buffer: the kind of the caller's array */
    const hyc_side *sides;    /* by routine */
    int threads;
    bool simulated;                   /* the device runs the CPU's functions */
    bool bodies_assert, stubs_assert; /* in some kernel */
    size_t budget; /* unless 0: the data does not fit these bytes of the GPU, and streams through */
    const hyc_limits *limits;
    hyc_test_knobs knobs;
} hyc_layout;

static inline bool hyc_pass_is_on(const hyc_layout *layout, unsigned pass) {
    return !(layout->knobs.passes_off & pass);
}

static inline bool hyc_runs_body(const hyc_layout *layout, int routine) {
    bool as_gpu = layout->sides[routine] == HYC_GPU_SIDE && !layout->simulated;
    return layout->algorithm->routines[routine].flags & (as_gpu ? HYC_GPU_BODY : HYC_CPU_BODY);
}

/* Where kernels have assertions, the host must check them before each hand-written routine. */
static inline bool hyc_replays_stubs(const hyc_layout *layout) {
    return !layout->bodies_assert && !layout->stubs_assert;
}

static inline bool hyc_can_replay(const hyc_layout *layout, int routine) {
    unsigned flags = HYC_GPU_BODY | (hyc_replays_stubs(layout) ? HYC_REPLAY : 0);
    return layout->sides[routine] == HYC_GPU_SIDE &&
           layout->algorithm->routines[routine].flags & flags;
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

static inline bool hyc_is_callers_area(const hyc_algorithm *algorithm, int area) {
    return area != HYC_NOWHERE && area / 2 < algorithm->buffer_count &&
           hyc_is_callers(algorithm->buffers[area / 2].role);
}

/* The areas that hold a buffer's current contents. Unwritten zeros need not be anywhere. */
typedef struct hyc_residency {
    int area[2]; /* by side */
    int written;
} hyc_residency;

#define HYC_UNWRITTEN ((hyc_residency){{HYC_NOWHERE, HYC_NOWHERE}, false})

/* An address: the area's, plus `stride` times the slice's first index, its lane or its number. */
typedef struct hyc_ref {
    int area;
    enum hyc_stepping { HYC_BY_INDEX, HYC_BY_LANE, HYC_BY_SLICE } stepping;
    size_t stride;
} hyc_ref;

#define HYC_NO_REF ((hyc_ref){.area = HYC_NOWHERE})

typedef struct hyc_port {
    hyc_ref from, to;
    bool writes;
} hyc_port;

typedef enum hyc_op_kind {
    HYC_OP_COPY,
    HYC_OP_FILL,    /* with zeros, or the identity of `mode` */
    HYC_OP_RUN,     /* steps [step, step + span) as one function */
    HYC_OP_COMBINE, /* `count` partials, in order, whose elements have `unit` bytes */
    HYC_OP_STAGE,   /* apply the next `span` operations to each slice, and wait for all */
    HYC_OP_ENTER,   /* stands for what earlier blocks left in the queue */
    HYC_OP_WAIT,    /* until operation number `span` is done */
    HYC_OP_TEST     /* read the flag at `from`; `to` is its copy on the GPU, if any */
} hyc_op_kind;

/* The host does an operation itself, or queues it. In a slice, HYC_AFTER awaits what is queued. */
typedef enum hyc_phase { HYC_NOW, HYC_QUEUED, HYC_AFTER } hyc_phase;

typedef enum hyc_purpose { HYC_WORK, HYC_UPLOAD, HYC_DOWNLOAD, HYC_UPKEEP } hyc_purpose;

typedef struct hyc_op {
    hyc_op_kind kind;
    hyc_phase phase;
    hyc_purpose purpose;
    int step, span;
    int reach; /* the last step that it is a part of */
    int buffer;
    hyc_mode mode;
    hyc_ref from, to;
    size_t bytes, unit; /* in all, and for each index; with no unit every slice takes all */
    bool past_cache;    /* the crew should store this copy past the cache */
    int64_t count;      /* a run's or a stage's indices */

    const hyc_chain *chain; /* a run's operands are this chain's, or else its routine's accesses */
    const hyc_port *ports;
    int port_count;

    hyc_side side;  /* of a stage */
    int64_t length; /* indices of a slice */
    int lanes;
    bool uneven; /* the stage's bytes say little of its cost */

    uint32_t ticket; /* if a wait names it: the signal once it is done; they rise within a plan */
    int replayable;  /* this many operations, from this one on, can be one graph */

    /* The executor's notes. */
    bool brief;
    struct hyc_stretch *stretch;
} hyc_op;

/* A buffer's bytes cross the bus. */
typedef struct hyc_crossing {
    int buffer;
    hyc_side to;
    int step;   /* the step that it was planned with */
    int op;     /* the first operation after those planned before it */
    bool rides; /* it is a part of that step's own operations: in slices, or mapped */
} hyc_crossing;

typedef struct hyc_plan {
    const hyc_block *block;
    const hyc_residency *entry, *exit;
    hyc_op *ops;
    int op_count;
    const hyc_crossing *crossings;
    int crossing_count;
    uint64_t bytes_to[2];
    bool host_uses_pinned; /* the host itself reads or writes a pinned array of the caller's */
    struct hyc_plan
        *next[2]; /* as the block's, once known; the last block's leads to the next call */

    uint64_t hash;
    struct hyc_plan *sibling, *newer; /* of the same block, and of the program */

    /* The executor's notes. */
    uint64_t ran_in_epoch;
    struct hyc_settled_loop *loop;
} hyc_plan;

/* The plans made so far for one layout, and the areas they use. */
typedef struct hyc_program {
    hyc_layout layout;
    HYC_LIST(hyc_area) areas;
    int sealed;    /* areas before this one have their memory, and cannot grow */
    bool *on_gpu;  /* by buffer: it or its kin is used there, or the caller has it there */
    bool uses_gpu; /* any is */
    hyc_plan **of_block, *oldest, *newest;
    int plan_count;
    hyc_arena lasting, plans, passing;
} hyc_program;

/* What a buffer holds when a call begins; `state` is by buffer, and NULL for none written. */
hyc_residency hyc_initial_residency(const hyc_layout *layout, const hyc_residency *state,
                                    int buffer);

/* Plans a call (program->oldest) and, within a bound, all that can follow it, so that later calls
 * find their memory whichever way they go. The layout's arrays must outlive the program. */
hyc_status hyc_program_start(hyc_program *program, const hyc_layout *layout,
                             const hyc_residency *state);
void hyc_program_free(hyc_program *program);

/* Finds or makes the plan that a call begins with. */
hyc_status hyc_first_plan(hyc_program *program, const hyc_residency *state, hyc_plan **plan);

/* Sets plan->next[way]. */
hyc_status hyc_next_plan(hyc_program *program, hyc_plan *plan, int way);

/* Whether so many plans have piled up that they should go. hyc_program_restart drops them, keeps
 * the areas, and replaces `plan` with its like. */
bool hyc_program_is_full(const hyc_program *program);
hyc_status hyc_program_restart(hyc_program *program, hyc_plan **plan);

void hyc_print_plans(FILE *file, const hyc_program *program);

/* The bytes of this kind that the plans need, callers' arrays aside. */
size_t hyc_program_bytes(const hyc_program *program, hyc_memory memory);

#endif

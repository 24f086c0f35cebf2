/* An executor runs calls of one algorithm, and keeps what outlasts a call: plans, memory, state,
 * handles and graphs. An instance has one, and so has each trial that verify or tune makes. */
#ifndef HYC_EXECUTOR_H
#define HYC_EXECUTOR_H

#include "base/team.h"
#include "exec/environment.h"
#include "exec/timeline.h"
#include "plan/cache.h"

/* All that a call is given. */
typedef struct hyc_arguments {
    int64_t *sizes;
    size_t *bytes;   /* by buffer */
    hyc_side *sides; /* by routine */
    const void *params;
    uint64_t params_version; /* changes whenever their contents may have */

    void **data;          /* by buffer: the callers' arrays */
    hyc_layout *layouts;  /* likewise */
    bool strided;         /* some layout may not be dense */
    hyc_memory *memory;   /* likewise, from hyc_locate_arrays */
    uint64_t *allocation; /* likewise, as in hyc_location */
    hyc_location pending; /* if its allocation is not 0, the host has yet to follow its stream */
    bool timed;
    bool enqueued;   /* the host must not wait; the main queue may be a stream of the caller's */
    bool may_record; /* though it is enqueued, since the main queue is the executor's own */

    /* For the sections of submitted calls. */
    int64_t *sum_slices; /* as in hyc_plan_inputs */
    bool has_sum_slices; /* or else they are zeros */

    /* For trials. */
    hyc_plan_options options;
    int64_t first_index; /* that options.index_count counts from */
    bool unwrapped;      /* for a trial of a slice: as in hyc_frame */
    bool must_replay;    /* graphs are recorded as soon as they can be, and a refusal is an error */
} hyc_arguments;

/* Copies bytes unless they are there already, and gives 1 if it did. A store of the same value
 * would still take it out of the other threads' caches. */
static inline int hyc_update(void *old, const void *fresh, size_t bytes) {
    return memcmp(old, fresh, bytes) != 0 && memcpy(old, fresh, bytes);
}

static inline void hyc_set_array(hyc_arguments *to, int buffer, void *data, hyc_location at) {
    to->data[buffer] = data;
    to->memory[buffer] = at.memory;
    to->allocation[buffer] = at.allocation;
    if (to->layouts[buffer].rank > 0)
        to->layouts[buffer] = (hyc_layout){};
}

static inline void hyc_copy_array(hyc_arguments *to, int buffer, const hyc_arguments *from, int b) {
    hyc_set_array(to, buffer, from->data[b],
                  (hyc_location){from->memory[b], .allocation = from->allocation[b]});
    if (from->layouts[b].rank > 0)
        to->layouts[buffer] = from->layouts[b];
}

/* Whether plans for the one's array suit the other's. */
static inline bool hyc_lie_alike(const hyc_arguments *a, const hyc_arguments *b, int buffer) {
    return a->memory[buffer] == b->memory[buffer] &&
           (a->layouts[buffer].rank > 0) == (b->layouts[buffer].rank > 0);
}

static inline hyc_strided_array hyc_array_of(const hyc_arguments *arguments, int buffer) {
    return (hyc_strided_array){arguments->data[buffer], arguments->bytes[buffer],
                               &arguments->layouts[buffer]};
}

typedef struct hyc_state {
    hyc_allocation home[2]; /* by side */
    bool spoiled;
} hyc_state;

/* Calls a hand-written routine's function on its behalf. */
typedef hyc_status hyc_interceptor(const hyc_launch *launch, hyc_function *function,
                                   hyc_call *call);

/* An instance keeps plans, graphs and handles for so many different shapes of its calls. */
enum { HYC_SHAPES_KEPT = 8 };

typedef struct hyc_executor {
    hyc_environment *env;
    const hyc_algorithm *stated;
    hyc_arena arena;
    hyc_flow flow;  /* of the stated algorithm */
    bool has_stubs; /* some routine is neither a sort nor a body for the CPU */
    bool trial;
    bool is_captured; /* a graph of the caller's may use its memory, until the policy changes */
    const _Atomic bool *cancelled;
    double deadline; /* unless 0, the call counts as cancelled from this time of hyc_now on */
    hyc_interceptor *intercept; /* or null */

    /* These are for the shapes of the latest call. shelf.c exchanges them with those of others. */
    int shape_number;               /* less than HYC_SHAPES_KEPT; for tables beside the executor */
    const hyc_algorithm *algorithm; /* that the plans are for: as stated, unless it is rewritten */
    hyc_arguments arguments;        /* a copy of the latest; plans and graphs are made for these */
    int64_t *stated_sizes;          /* its sizes, except while a rewritten order has more */
    void *params;                   /* a copy of their contents */
    hyc_tuned_depth *tuned_depths;  /* by sweep */
    hyc_plan_cache cache;
    const hyc_plan *first_plan;  /* of the next call, if that is known */
    struct hyc_history *history; /* what running the plans has shown, and their graphs */
    /* Graphs hold arguments by value. `epoch` changes with any of those but the callers' arrays. */
    _Atomic uint64_t epoch;
    uint64_t array_key;        /* a hash of those */
    struct hyc_kept **kept[2]; /* by side, then by lane; then by routine, unless it is null */
    void **address;            /* by area */
    int address_capacity;

    struct hyc_shelved *shelf;
    int shelf_count;
    hyc_allocator allocator;
    hyc_allocation *pool; /* those in use first, by area; then spares */
    int pool_count, pool_capacity;
    hyc_state *state;              /* by buffer */
    hyc_residency *state_at;       /* by buffer */
    struct hyc_worker *workers[2]; /* by side, then by lane */

    /* Every call writes what follows, so it lies apart from what the team's threads read. */
    hyc_timeline timeline;
    uint64_t calls;
    bool team_is_busy; /* for hyc_team_take_steps */
    int64_t *measured; /* by buffer: a count, as the host last read it or carried it */
    hyc_relay relay;   /* of stages on the CPU */
    int64_t slices;    /* of the latest stage; a short list takes fewer than were planned */
    struct hyc_outcome {
        uint64_t bytes_to[2];
        int furthest_step; /* of the stated order, that may have begun */
        bool reused_graph; /* it replayed one that an earlier call recorded */
        int short_count;   /* after HYC_ERROR_CAPACITY: that buffer, and the number it needed */
        int64_t needed;
    } outcome; /* of the latest call */
} hyc_executor;

/* executor.c. Destroying is due even if creating fails. */
hyc_status hyc_create_executor(hyc_executor **result, hyc_environment *env,
                               const hyc_algorithm *algorithm);
void hyc_destroy_executor(hyc_executor *ex);
void hyc_drop_plans(hyc_executor *ex); /* and all that is on the shelf */
void hyc_drop_plans_and_pool(hyc_executor *ex);

/* arguments.c. New arguments are all zeros. */
hyc_arguments hyc_new_arguments(const hyc_algorithm *algorithm, hyc_arena *arena);
hyc_plan_inputs hyc_inputs_for(const hyc_executor *ex, const hyc_arguments *arguments);
/* Finds what memory the callers' arrays are in, and puts the call behind the work on them. */
hyc_status hyc_locate_arrays(const hyc_executor *ex, hyc_arguments *arguments);
/* Takes these over, and drops whatever they make stale. Says whether the plans still hold. */
bool hyc_adopt_arguments(hyc_executor *ex, const hyc_arguments *arguments);
/* Whether they would, for a station, whose sides and options never change. */
bool hyc_keeps_plans(const hyc_executor *ex, const hyc_arguments *arguments);

/* shelf.c: the sides of the plans that are shelved for these shapes, or null if there are none. */
const hyc_side *hyc_shelved_sides(const hyc_executor *ex, const hyc_arguments *arguments);

/* memory.c. The first starts a cache, and allocates no area. The second makes the executor's own
 * plans for these arguments and finds their memory, unless that is done. */
hyc_status hyc_plan_for(hyc_executor *ex, hyc_plan_cache *cache, const hyc_plan_inputs *in,
                        const hyc_residency *state);
hyc_status hyc_prepare(hyc_executor *ex, const hyc_arguments *arguments);

/* strides.c: sets `strided` from the layouts. */
void hyc_note_layouts(hyc_arguments *arguments, const hyc_numbers *callers);

/* call.c: prepares, and runs one call. */
hyc_status hyc_execute(hyc_executor *ex, const hyc_arguments *arguments);

/* call.c: waits for the enqueued calls, and gives the failure of any. */
hyc_status hyc_reclaim(hyc_executor *ex);

static inline hyc_status hyc_cancellation() {
    return hyc_error(HYC_ERROR_CANCELLED, "the call was cancelled");
}

static inline hyc_status hyc_check_cancelled(const hyc_executor *ex) {
    return *ex->cancelled || (ex->deadline > 0 && hyc_now() > ex->deadline) ? hyc_cancellation()
                                                                            : HYC_OK;
}

/* routines.c: makes the last error this routine's. */
hyc_status hyc_blame(const hyc_algorithm *algorithm, int routine, hyc_status status);

/* state.c. The other ends of these copies may be memory of any kind. */
hyc_status hyc_store_state(hyc_executor *ex, int buffer, const void *from, size_t bytes);
hyc_status hyc_load_state(hyc_executor *ex, int buffer, void *to, size_t bytes);
hyc_status hyc_upload_state(hyc_executor *ex, int buffer, size_t bytes); /* from its home */
void hyc_clear_state(hyc_executor *ex);
/* Gives it contents that it had before the latest call, or none if `from` is null. It stays where
 * it is, and so the plans hold. */
hyc_status hyc_rewind_state(hyc_executor *ex, int buffer, const void *from, size_t bytes);
void hyc_spoil_written_state(hyc_executor *ex); /* all that any step writes */
/* Gives a buffer's memory to another executor on the same GPU, which has none for it. */
void hyc_move_state(hyc_executor *to, hyc_executor *from, int buffer);

/* copier.c: copies between any two kinds of memory, by the paths that buffers take. */
hyc_status hyc_transfer(hyc_environment *env, void *to, const void *from, size_t bytes);
hyc_status hyc_gather(hyc_environment *env, void *to, hyc_strided_array from);
/* An algorithm that copies many arrays at once. Where the other has n buffers, it copies its own
 * buffer n + k to buffer k, and size k is their bytes. */
hyc_algorithm hyc_copier_for(const hyc_algorithm *algorithm, hyc_arena *arena);

#endif

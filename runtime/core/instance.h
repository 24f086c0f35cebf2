/* An instance of an algorithm, as the parts of the runtime share it. */
#ifndef HYC_INSTANCE_H
#define HYC_INSTANCE_H

#include "core/backend.h"
#include "core/error.h"
#include "core/team.h"
#include "kit/fault.h"

/* Memory that the instance owns. */
typedef struct hyc_allocation {
    void *data;
    size_t bytes;
    hyc_memory memory;
} hyc_allocation;

typedef struct hyc_state {
    hyc_allocation home[2]; /* by side */
    size_t shape[HYC_MAX_RANK];
    bool spoiled;
} hyc_state;

/* What routines borrow and keep. Each side has one worker for each of its lanes. */
typedef struct hyc_worker {
    hyc_allocation *loans;
    int loan_count;
    struct hyc_kept {
        void *handle;
        void (*release)(void *);
    } * kept; /* by routine */
} hyc_worker;

/* The part of a stage that one application of its operations covers. */
typedef struct hyc_slice {
    int64_t number, first, count;
    int lane;
    bool by_kernel; /* its copies do without the copy engine */
} hyc_slice;

/* Which kernels in a queue may have failed an assertion that the host has not seen. */
typedef enum hyc_unchecked {
    HYC_ALL_CHECKED,
    HYC_UNCHECKED_BODY,
    HYC_UNCHECKED_STUB
} hyc_unchecked;

/* Keeps the host from queuing far ahead of the GPU in one loop. */
typedef struct hyc_pace {
    int rounds, interval; /* since the queue was last marked; and between marks, less one */
    uint64_t epoch;       /* for which that was measured */
} hyc_pace;

struct hyc_instance {
    const hyc_algorithm *algorithm;
    hyc_options options;
    hyc_arena arena;
    hyc_flow flow;
    void *params;
    hyc_device *policy;      /* by routine; never HYC_DEFAULT */
    struct hyc_auto *learnt; /* NULL until `auto` or a tool needs it */
    bool trial, verifies;
    const hyc_backend *backend; /* NULL in a build without CUDA */
    hyc_gpu *gpu;               /* NULL until needed */

    /* The latest call's arguments. */
    int *callers, caller_count; /* the callers' buffers, by ascending address */
    int *states, state_count;
    hyc_array *arrays; /* by buffer */
    int64_t *sizes, *new_sizes;
    const char **size_faults; /* by size: why new_sizes has no value */
    size_t *bytes;
    hyc_memory *memory;
    hyc_location known;      /* of some array that the driver knows */
    uint64_t *allocation_of; /* by buffer, as in hyc_location */
    hyc_side *sides;

    void **address; /* by area */
    int address_capacity;
    hyc_allocation *pool; /* those in use first, by area; then spares */
    int pool_count;
    hyc_state *state;        /* by buffer */
    hyc_residency *state_at; /* by buffer */
    hyc_worker *workers[2];  /* by side */
    _Atomic size_t held[HYC_MEMORIES];
    _Atomic uint64_t allocations;
    hyc_instance *mover; /* copies state in and out */
    hyc_algorithm mover_algorithm;

    _Atomic bool cancel_requested, *cancelled; /* a trial obeys the real instance's request */
    hyc_listener listener;

    hyc_layout layout;
    hyc_program program; /* has no plans if the layout changed */

    /* Every call writes what follows, so it lies apart from what the team's threads read. */
    _Atomic bool in_call;
    bool bound;      /* the sizes are those of `arrays`, the parameters and the state */
    hyc_plan *entry; /* the next call's first plan, if known */
    int64_t *rounds; /* by block that opens a loop: how many are left */

    bool entered;
    hyc_batch batch; /* not yet launched */
    int batch_queue;
    bool busy;          /* the main queue may not be empty */
    int oldest, newest; /* steps launched since it last was; -1 for none */
    uint32_t last_mark; /* the ticket that nothing was queued after, or 0 */
    int reach;          /* the last step that this call has begun */
    hyc_unchecked unchecked[HYC_QUEUES];
    hyc_pace *paces;      /* by block that opens a loop */
    bool paced;           /* the main queue has a mark */
    bool follows_default; /* the host has waited for the default stream */

    /* Graphs hold arguments by value: `epoch` changes with any but the callers' addresses. */
    _Atomic uint64_t epoch;
    uint64_t address_epoch;
    struct hyc_recording *recordings;

    hyc_stats stats;
    uint64_t calls;
    struct hyc_timeline *timeline;
    bool timed; /* this call is */
};

/* For the API's functions. */
#define HYC_REQUIRE_INSTANCE(self)                                                                 \
    do {                                                                                           \
        if (!(self) || (self)->in_call)                                                            \
            return hyc_error(HYC_ERROR_ARGUMENT, "the instance is %s",                             \
                             (self) ? "already in a call" : "NULL");                               \
    } while (0)

static inline hyc_status hyc_check_cancelled(const hyc_instance *self) {
    return *self->cancelled ? hyc_error(HYC_ERROR_CANCELLED, "the call was cancelled") : HYC_OK;
}

/* Also fails if a kernel has failed an assertion; hyc_abandon then gives the message. */
static inline hyc_status hyc_check_stop(const hyc_instance *self) {
    if (self->entered && __atomic_load_n(&self->gpu->mailbox->report.state, __ATOMIC_ACQUIRE))
        return hyc_error(HYC_ERROR_ROUTINE, "an assertion failed in a kernel");
    return hyc_check_cancelled(self);
}

/* A call starts with this, so that a request made while none was under way has no effect. */
static inline void hyc_forget_cancel(hyc_instance *self) {
    if (self->cancel_requested)
        self->cancel_requested = false;
}

/* instance.c */
hyc_status hyc_open_gpu(hyc_instance *self); /* and enters it */
/* To free something in the GPU's own context. If that is lost, the host's share is still to be
 * freed. */
void hyc_reenter_gpu(hyc_instance *self);
void hyc_leave_gpu(hyc_instance *self);
void hyc_drop_plans(hyc_instance *self);
/* hyc_process, whatever HYCUDA_VERIFY says. */
hyc_status hyc_run(hyc_instance *self, const void *in, const void *out);

/* policy.c: fills `resolved` from the program's policy, the environment and the spec. */
hyc_status hyc_resolve_policy(const hyc_algorithm *algorithm, const hyc_device *policy,
                              hyc_device *resolved);

/* bind.c: checks the arguments and takes them over. It drops the plans if they no longer fit. */
hyc_status hyc_bind(hyc_instance *self, const void *in, const void *out);
/* Sizes and bytes alone, for an algorithm whose sizes no array gives. */
hyc_status hyc_bind_static(hyc_instance *self);
/* False if the product exceeds what can be addressed. */
bool hyc_shape_bytes(const hyc_buffer *buffer, const size_t *shape, size_t *bytes);

/* memory.c */
enum { HYC_HUGE_PAGE = 2 << 20 };
void *hyc_allocate_plain(size_t bytes); /* for free() */
hyc_status hyc_allocate(hyc_instance *self, hyc_memory memory, size_t bytes,
                        hyc_allocation *result);
void hyc_free(hyc_instance *self, hyc_allocation *allocation);
/* Plans for the bound arguments, and finds memory for the plans. */
hyc_status hyc_prepare(hyc_instance *self);
/* Finds memory for areas that were planned since. */
hyc_status hyc_provide(hyc_instance *self);
void hyc_free_pool(hyc_instance *self);

/* state.c */
hyc_status hyc_check_state(const hyc_instance *self, int buffer);
void hyc_remember_state(hyc_instance *self, const hyc_plan *last);
void hyc_spoil_state(hyc_instance *self);
void hyc_free_state(hyc_instance *self);
/* Copies between any two kinds of memory, by the paths that buffers take. */
hyc_status hyc_transfer(hyc_instance *self, void *to, const void *from, size_t bytes);

/* call.c */
void hyc_release_kept(hyc_instance *self);
void hyc_free_workers(hyc_instance *self);

/* execute.c */
hyc_status hyc_execute(hyc_instance *self);
/* Stops the GPU's loops and waits for every queue. Gives `status` with its message, unless a kernel
 * has failed an assertion, which is usually the cause of whatever else failed. */
hyc_status hyc_abandon(hyc_instance *self, hyc_status status);

/* operations.c. A NULL slice stands for the whole. */
hyc_move hyc_move_of(const hyc_instance *self, const hyc_op *op, const hyc_slice *slice);
void hyc_move_on_host(const hyc_move *move);
void hyc_move_with_team(const hyc_instance *self, hyc_move move);
void hyc_combine_on_host(const hyc_combination *combination, int threads);
hyc_status hyc_apply_on_host(hyc_instance *self, const hyc_op *op, const hyc_slice *slice);
hyc_status hyc_enqueue(hyc_instance *self, const hyc_op *op, const hyc_slice *slice, int queue);
hyc_status hyc_flush(hyc_instance *self);
/* Enqueues a whole operation, and behind it the sending of its ticket, if it has one. */
hyc_status hyc_enqueue_with_ticket(hyc_instance *self, const hyc_op *op, int queue);
/* Has the ticket sent when all that is now in the main queue is done. */
hyc_status hyc_mark(hyc_instance *self, uint32_t ticket);
hyc_status hyc_wait_for(hyc_instance *self, uint32_t ticket);
hyc_status hyc_wait_for_queue(hyc_instance *self, int queue);
/* Comes before any launch. A routine must not run after a false assertion, and only a body can see
 * for itself that another body has failed; in the other cases the host waits and looks. */
hyc_status hyc_admit(hyc_instance *self, int queue, bool body);
/* Comes after each round that is queued, so that a call can stop soon after it is told to. */
hyc_status hyc_keep_pace(hyc_instance *self, hyc_pace *pace);

static inline void hyc_annotate(const hyc_instance *self, const char *name) {
    if (self->backend && self->backend->annotate)
        self->backend->annotate(name);
}

/* The main queue has been given work that ends by sending this ticket, or 0. */
static inline void hyc_note_queued(hyc_instance *self, uint32_t ticket) {
    self->busy = true;
    self->last_mark = ticket;
}

static inline void hyc_note_launched(hyc_instance *self, const hyc_op *run) {
    if (self->oldest < 0)
        self->oldest = run->step;
    self->newest = run->step + run->span - 1;
}

/* The members of its chain that a run covers, as a mask. */
static inline uint32_t hyc_members_of(const hyc_algorithm *algorithm, const hyc_op *run) {
    return (uint32_t)((UINT64_C(1) << run->span) - 1) << algorithm->steps[run->step].member;
}

static inline void hyc_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* stages.c */
hyc_status hyc_run_stage(hyc_instance *self, hyc_op *stage);

/* replay_stretch.c: says through `done` whether it did the work. */
hyc_status hyc_replay_stretch(hyc_instance *self, hyc_plan *plan, hyc_op *first, bool *done);

/* replay_loop.c: is given the plan before a round, and the way to that round. It may replace them
 * with those that follow the rounds it ran. */
hyc_status hyc_replay_loop(hyc_instance *self, int64_t *rounds, hyc_plan **plan, int *way);

/* recording.c */
void hyc_forget_recordings(hyc_instance *self);

/* In a loop with no CPU routine, only flags are downloaded, and the GPU can test those itself. */
static inline bool hyc_is_for_host(const hyc_op *op) {
    return op->kind == HYC_OP_ENTER || op->kind == HYC_OP_WAIT ||
           (op->kind == HYC_OP_COPY && op->purpose == HYC_DOWNLOAD);
}

/* cycle.c: false if these plans are not for the one-block kernel. */
bool hyc_describe_cycle(const hyc_instance *self, hyc_plan *const *plans, int count,
                        hyc_loop_kernel *cycle);

#endif

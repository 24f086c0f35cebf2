/* What the executor asks of a device. The CUDA back end and the simulator both provide it.
 * An instance calls its device from one thread at a time. */
#ifndef HYC_BACKEND_H
#define HYC_BACKEND_H

#include "base/layouts.h"
#include "plan/plan.h"

/* Queues run in order, each by itself. Lane k has queue HYC_FIRST_LANE + k. What goes to
 * HYC_RECORDER is not run but recorded. */
enum { HYC_MAIN_QUEUE, HYC_FIRST_LANE, HYC_RECORDER = HYC_FIRST_LANE + HYC_LANES, HYC_QUEUES };

enum { HYC_STAMPS = 256 };

/* What the driver knows of a caller's array. */
typedef struct hyc_location {
    hyc_memory memory;
    int gpu;             /* for memory on a GPU */
    uint64_t allocation; /* a number that no other has; 0 for memory that is unknown to it */
    void *context;       /* that owns it, or null */
} hyc_location;

/* One run of some steps, on one slice. The back end completes the frame and calls hyc_invoke. */
typedef struct hyc_launch {
    struct hyc_executor *ex;
    const hyc_op *op;
    hyc_frame frame;
    int lane;
} hyc_launch;

hyc_status hyc_invoke(const hyc_launch *launch, int step, hyc_function *function,
                      hyc_stream stream);

typedef struct hyc_recording {
    bool gated; /* the graph is to have gates */
    bool early; /* a kernel that can wait by itself may start before the previous one has ended */
} hyc_recording;

/* How many of a launch's indices are within the count that bounds its loop, if one does. The count
 * must be in memory that the host can read. */
int64_t hyc_live_indices(const hyc_launch *launch);

struct hyc_backend {
    /* These three never start the device. */
    hyc_location (*locate)(const void *data, size_t bytes);
    /* Puts the queues of `gpu` behind the work on the caller's default streams. If `gpu` is null,
     * or has another context, the host waits for that work. */
    hyc_status (*follow_caller)(hyc_gpu *gpu, const hyc_location *array);
    bool (*stubs_assert)(void); /* some hand-written kernel has an assertion; null if simulated */

    /* Opens a range for profilers on this thread, or with null closes it. May be null. */
    void (*annotate)(const char *name);

    /* The GPU that this thread has selected, or -1. It never starts the device. May be null. */
    int (*selected)(void);
    /* The host waits for the work that a note stands for. Any thread may, at any time. */
    hyc_status (*await_note)(hyc_gpu *gpu, void *note);

    /* An open device is entered; every other function is called between enter and leave. */
    hyc_status (*open)(hyc_gpu **gpu, const hyc_algorithm *algorithm, const hyc_options *options);
    void (*close)(hyc_gpu *gpu);
    hyc_status (*enter)(hyc_gpu *gpu);
    void (*leave)(hyc_gpu *gpu);
    hyc_status (*follow)(hyc_gpu *gpu, hyc_stream callers); /* the host waits for it */
    /* Makes a note, which starts as null, stand for the work that is now on a stream of the
     * caller's. A null stream is both of this thread's default ones. */
    hyc_status (*note)(hyc_stream callers, void **note);
    /* Likewise for the work that is now in the main queue. */
    hyc_status (*note_queue)(hyc_gpu *gpu, void **note);
    hyc_status (*follow_note)(hyc_gpu *gpu, void *note); /* the main queue waits for it */
    void (*free_note)(hyc_gpu *gpu, void *note);

    /* Between the first two, the main queue is a stream of the caller's, which follows the work of
     * earlier loans unless it is being captured. The third waits for all such work. */
    hyc_status (*borrow)(hyc_gpu *gpu, hyc_stream callers, bool *captured);
    hyc_status (*give_back)(hyc_gpu *gpu);
    hyc_status (*reclaim)(hyc_gpu *gpu);

    hyc_status (*allocate)(hyc_gpu *gpu, hyc_memory memory, size_t bytes, void **data);
    void (*release)(hyc_gpu *gpu, hyc_memory memory, size_t bytes, void *data);
    size_t (*available)(hyc_gpu *gpu);

    hyc_status (*copy)(hyc_gpu *gpu, int queue, const hyc_move *move);
    /* A fill is of zeros. The layouts need not outlast the call. */
    hyc_status (*copy_strided)(hyc_gpu *gpu, int queue, const hyc_strided_move *move);
    hyc_status (*move)(hyc_gpu *gpu, int queue, const hyc_batch *batch);
    hyc_status (*combine)(hyc_gpu *gpu, int queue, const hyc_combination *combination);
    hyc_status (*check)(hyc_gpu *gpu, int queue, const hyc_count_check *check);
    hyc_status (*launch)(hyc_gpu *gpu, int queue, hyc_launch *launch);
    hyc_status (*loop)(hyc_gpu *gpu, const hyc_loop_kernel *kernel,
                       hyc_launch *launch); /* with no op */

    /* Whether a queue has reached its latest mark. Plans use the mailbox's signal instead. */
    hyc_status (*mark)(hyc_gpu *gpu, int queue);
    hyc_status (*query)(hyc_gpu *gpu, int queue, bool *reached);
    hyc_status (*probe)(hyc_gpu *gpu); /* whether the main queue has failed */
    /* Waits for every queue, even after a failure, and lets bodies run again. */
    hyc_status (*drain)(hyc_gpu *gpu);

    hyc_status (*stamp)(hyc_gpu *gpu, int queue, int stamp);
    hyc_status (*elapsed)(hyc_gpu *gpu, int from, int to, double *seconds); /* waits for `to` */

    /* record_end is due whenever record_begin succeeded; after a failure it gets null, and drops
     * the work. A graph with gates ends in one that is `last`, and can be replayed many times. */
    hyc_status (*record_begin)(hyc_gpu *gpu, hyc_recording how);
    hyc_status (*record_gate)(hyc_gpu *gpu, const hyc_gate *gate);
    hyc_status (*record_landing)(hyc_gpu *gpu); /* they are numbered from 1 */
    hyc_status (*record_end)(hyc_gpu *gpu, void **graph);
    hyc_status (*replay)(hyc_gpu *gpu, void *graph, int64_t times);
    void (*forget)(hyc_gpu *gpu, void *graph);
};

#endif

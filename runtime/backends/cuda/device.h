/* The parts of the CUDA back end. */
#ifndef HYC_CUDA_DEVICE_H
#define HYC_CUDA_DEVICE_H

#include "backends/cuda/programs.h"
#include "base/cuda/driver_api.h"
#include "exec/executor.h"

#include <hycuda/kit/checked.h>

/* The graph that the recorder's queue is building. Each node follows the one before. */
typedef struct hyc_graph_builder {
    cudaGraph_t whole, graph; /* nodes go into `graph`, which for a loop is the while node's body */
    cudaGraphNode_t last;
    bool starts_early; /* its kernels may */
    bool after_gate;   /* but not the next, since a gate may switch it or the last one off */
#if HYC_HAS_LOOP_GRAPHS
    cudaGraphConditionalHandle again;
#endif
    cudaGraphNode_t nodes[HYC_LOOP_NODES]; /* of a loop; from `first_gated` on they follow a gate */
    int node_count, first_gated;
    uint16_t landings[HYC_LOOP_NODES]; /* counted from `first_gated` */
    int landing_count;
    bool gates_cooperative; /* such a launch follows a gate */
    hyc_program_writer program;
} hyc_graph_builder;

/* The use of the caller's streams as the main queue. */
typedef struct hyc_loan {
    cudaStream_t own;             /* the main queue's, during a loan; else null */
    unsigned long long stream_id; /* of the latest */
    uint64_t calls;               /* since the host last waited */
    cudaEvent_t ended;
    bool has_event; /* `ended` comes after the latest */
    bool changes_streams, is_capturing, was_captured;
    enum cudaStreamCaptureMode mode; /* the thread's own, during a capture */
} hyc_loan;

/* What the driver has said of a kernel, so that later launches need not ask. */
typedef struct hyc_kernel_facts {
    const void *function;
    size_t shared_limit; /* dynamic, once it has been raised; else 0 */
    unsigned threads;    /* with `shared_bytes`, the block for which `resident_blocks` holds */
    size_t shared_bytes;
    unsigned resident_blocks;
} hyc_kernel_facts;

enum { HYC_KNOWN_KERNELS = 61 };

typedef struct hyc_cuda {
    hyc_gpu gpu;
    const hyc_kernels *kernels;
    CUcontext context, callers_context;
    unsigned long long context_id;
    bool was_reset; /* every handle and address is then void, and may be someone else's */
    int threads, can_register;
    bool starts_early, has_loop_graphs;

    /* Made when first needed. */
    cudaStream_t streams[HYC_QUEUES];
    cudaEvent_t events[HYC_QUEUES], stamps[HYC_STAMPS], bridge, callers_work;
    unsigned queues_to_order; /* a bit for each that has yet to wait for `callers_work` */

    char
        *workspaces; /* one for each queue; the recorder's holds a hyc_loop and the rounds' bases */
    hyc_graph_builder builder;
    hyc_loan loan;
    hyc_kernel_facts facts[HYC_KNOWN_KERNELS]; /* by the function's address; the latest stays */
} hyc_cuda;

enum { HYC_QUEUE_BYTES = HYC_WORKSPACE_BYTES + HYC_SIGNAL_BYTES };

static inline void *hyc_cuda_workspace(const hyc_cuda *cuda, int queue) {
    return cuda->workspaces + (size_t)queue * HYC_QUEUE_BYTES;
}

/* device.c */
hyc_status hyc_cuda_open_queue(hyc_cuda *cuda, int queue); /* before each use of its stream */

/* context.c */
hyc_status hyc_cuda_choose_context(hyc_cuda *cuda, const hyc_options *options); /* and enters it */
hyc_status hyc_cuda_enter(hyc_gpu *gpu);
void hyc_cuda_leave(hyc_gpu *gpu);

/* callers.c */
hyc_location hyc_cuda_locate(const void *data, size_t bytes);
hyc_status hyc_cuda_follow_caller(hyc_gpu *gpu, const hyc_location *array);
int hyc_cuda_selected();
hyc_status hyc_cuda_note(hyc_stream callers, void **note);
hyc_status hyc_cuda_await_note(hyc_gpu *gpu, void *note);
hyc_status hyc_cuda_note_queue(hyc_gpu *gpu, void **note);
hyc_status hyc_cuda_follow_note(hyc_gpu *gpu, void *note);
void hyc_cuda_free_note(hyc_gpu *gpu, void *note);

/* borrowing.c */
hyc_status hyc_cuda_borrow(hyc_gpu *gpu, hyc_stream callers, bool *captured);
hyc_status hyc_cuda_give_back(hyc_gpu *gpu);
hyc_status hyc_cuda_reclaim(hyc_gpu *gpu);

/* strides.c */
hyc_status hyc_cuda_copy_strided(hyc_gpu *gpu, int queue, const hyc_strided_move *move);

/* launches.c */
hyc_status hyc_cuda_launch(hyc_gpu *gpu, int queue, hyc_launch *launch);
hyc_status hyc_cuda_loop(hyc_gpu *gpu, const hyc_loop_kernel *kernel, hyc_launch *launch);
hyc_status hyc_cuda_call_stub(hyc_cuda *cuda, int queue, hyc_launch *launch);

/* assertions.c */
hyc_status hyc_cuda_launch_in_turn(hyc_cuda *cuda, int queue, hyc_launch *launch);

/* graphs.c */
hyc_status hyc_cuda_record_begin(hyc_gpu *gpu, hyc_recording how);
hyc_status hyc_cuda_record_kernel(hyc_cuda *cuda, const hyc_kernel *kernel);
hyc_status hyc_cuda_record_copy(hyc_cuda *cuda, const hyc_move *move);
hyc_status hyc_cuda_record_stub(hyc_cuda *cuda, hyc_launch *launch);
hyc_status hyc_cuda_record_gate(hyc_gpu *gpu, const hyc_gate *gate);
hyc_status hyc_cuda_record_landing(hyc_gpu *gpu);
hyc_status hyc_cuda_record_end(hyc_gpu *gpu, void **graph);
hyc_status hyc_cuda_replay(hyc_gpu *gpu, void *graph, int64_t times);
void hyc_cuda_forget(hyc_gpu *gpu, void *graph);

static inline bool hyc_has_per_thread_stream(const hyc_cuda *cuda) {
    return cuda->kernels && cuda->kernels->per_thread_stream;
}

/* Graphs are replayed in the main queue, so they use its workspace. */
static inline void *hyc_workspace_for(const hyc_cuda *cuda, int queue) {
    return hyc_cuda_workspace(cuda, queue == HYC_RECORDER ? HYC_MAIN_QUEUE : queue);
}

#endif

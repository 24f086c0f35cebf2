/* The parts of the CUDA back end. */
#ifndef HYC_CUDA_DEVICE_H
#define HYC_CUDA_DEVICE_H

#include "backends/cuda/kernels.h"
#include "core/instance.h"

#include <cuda.h>
#include <hycuda/kit/checked.h>

typedef struct hyc_cuda {
    hyc_gpu gpu;
    const hyc_kernels *kernels;
    CUcontext context, callers_context;
    int threads, multiprocessors, can_register;
    bool starts_early;

    /* Made when first needed. */
    cudaStream_t streams[HYC_QUEUES];
    cudaEvent_t events[HYC_QUEUES], stamps[HYC_STAMPS], bridge;

    char *workspaces; /* one for each queue; the recorder's holds a hyc_loop instead */

    /* While recording: the whole graph; and for a loop its body, its condition, and the body's
     * nodes so far, of which those from `first_gated` on follow a gate. */
    cudaGraph_t graph, body;
    cudaGraphConditionalHandle again;
    cudaGraphNode_t nodes[HYC_LOOP_NODES];
    int node_count, first_gated;
    bool after_gate; /* the next kernel must not start early: the gate may switch it off */
} hyc_cuda;

static inline void *hyc_cuda_workspace(const hyc_cuda *cuda, int queue) {
    return cuda->workspaces + (size_t)queue * HYC_WORKSPACE_BYTES;
}

/* device.c */
hyc_status hyc_cuda_open_queue(hyc_cuda *cuda, int queue); /* makes its stream, if need be */

/* driver.c: what the runtime API cannot do without starting CUDA or making a context. */
bool hyc_cuda_has_driver(void); /* loaded by the program */
hyc_memory hyc_cuda_locate(const void *data, size_t bytes, int *number);
CUcontext hyc_cuda_current_context(void);
void hyc_cuda_set_context(CUcontext context);
bool hyc_cuda_write(cudaStream_t stream, volatile uint32_t *word, uint32_t value); /* if it can */

/* graphs.c */
hyc_status hyc_cuda_record_begin(hyc_gpu *gpu, bool loop);
hyc_status hyc_cuda_record_exit(hyc_gpu *gpu, const hyc_exit *exit);
hyc_status hyc_cuda_record_end(hyc_gpu *gpu, void **graph);
hyc_status hyc_cuda_replay(hyc_gpu *gpu, void *graph, int64_t rounds);
void hyc_cuda_forget(hyc_gpu *gpu, void *graph);

#endif

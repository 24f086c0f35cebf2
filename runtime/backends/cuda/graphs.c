/* Recording. A loop is a while node, which costs as much as two kernels each time round, so its
 * body holds several rounds. */
#include "backends/cuda/device.h"

#include <stdlib.h>

typedef struct recorded {
    cudaGraphExec_t graph;
    bool is_loop;
    hyc_loop loop;
} recorded;

/* Only this thread's calls count as part of the capture, so the program's others go on as usual. */
#define CAPTURE_MODE cudaStreamCaptureModeThreadLocal

static hyc_status begin_loop(hyc_cuda *cuda, cudaStream_t stream) {
    HYC_TRY(
        cudaGraphConditionalHandleCreate(&cuda->again, cuda->graph, 1, cudaGraphCondAssignDefault));
    struct cudaGraphNodeParams node = {.type = cudaGraphNodeTypeConditional};
    node.conditional.handle = cuda->again;
    node.conditional.type = cudaGraphCondTypeWhile;
    node.conditional.size = 1;
    cudaGraphNode_t added;
    HYC_TRY(cudaGraphAddNode(&added, cuda->graph, NULL, NULL, 0, &node));
    cuda->body = node.conditional.phGraph_out[0];
    HYC_TRY(cudaStreamBeginCaptureToGraph(stream, cuda->body, NULL, NULL, 0, CAPTURE_MODE));
    return HYC_OK;
}

hyc_status hyc_cuda_record_begin(hyc_gpu *gpu, bool loop) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    /* compute-sanitizer 2025.3 faults on while nodes, so under it the host runs the loop. */
    if (loop && getenv("NV_SANITIZER_INJECTION_PORT_BASE"))
        return hyc_error(HYC_ERROR_DEVICE, "loops are not recorded under compute-sanitizer");
    HYC_PASS(hyc_cuda_open_queue(cuda, HYC_RECORDER));
    cudaStream_t stream = cuda->streams[HYC_RECORDER];
    cuda->graph = cuda->body = NULL;
    cuda->node_count = cuda->first_gated = 0;
    if (!loop)
        return HYC_CHECK(cudaStreamBeginCapture(stream, CAPTURE_MODE));
    HYC_TRY(cudaGraphCreate(&cuda->graph, 0));
    hyc_status status = begin_loop(cuda, stream);
    if (status != HYC_OK)
        cudaGraphDestroy(cuda->graph);
    return status;
}

/* Appends the nodes that the body has gained. CUDA lists them in no promised order. */
static hyc_status note_new_nodes(hyc_cuda *cuda) {
    cudaGraphNode_t all[HYC_LOOP_NODES + 1];
    size_t count = HYC_LOOP_NODES + 1;
    HYC_TRY(cudaGraphGetNodes(cuda->body, all, &count));
    if (count > HYC_LOOP_NODES)
        return hyc_error(HYC_ERROR_DEVICE, "the loop is too long to record");
    for (size_t k = 0; k < count; k++) {
        int known = 0;
        while (known < cuda->node_count && cuda->nodes[known] != all[k])
            known++;
        if (known == cuda->node_count)
            cuda->nodes[cuda->node_count++] = all[k];
    }
    return HYC_OK;
}

hyc_status hyc_cuda_record_exit(hyc_gpu *gpu, const hyc_exit *exit) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    HYC_PASS(note_new_nodes(cuda));
    if (cuda->first_gated == 0)
        cuda->first_gated = cuda->node_count + 1;
    hyc_gate gate = {*exit, cuda->again, hyc_cuda_workspace(cuda, HYC_RECORDER),
                     cuda->node_count + 1 - cuda->first_gated, (int *)&gpu->mailbox->exit};
    HYC_TRY(hyc_launch_gate(&gate, cuda->starts_early && !cuda->after_gate,
                            cuda->streams[HYC_RECORDER]));
    cuda->after_gate = true;
    return note_new_nodes(cuda);
}

/* Only kernels can be switched off, so this fails if a launcher has queued anything else there. */
static hyc_status make_switchable(const hyc_cuda *cuda, hyc_loop *loop) {
    for (int k = cuda->first_gated; k < cuda->node_count; k++) {
        cudaKernelNodeAttrID name = cudaLaunchAttributeDeviceUpdatableKernelNode;
        cudaKernelNodeAttrValue value = {.deviceUpdatableKernelNode.deviceUpdatable = 1};
        HYC_TRY(cudaGraphKernelNodeSetAttribute(cuda->nodes[k], name, &value));
        HYC_TRY(cudaGraphKernelNodeGetAttribute(cuda->nodes[k], name, &value));
        loop->nodes[loop->node_count++] = value.deviceUpdatableKernelNode.devNode;
    }
    return HYC_OK;
}

static hyc_status instantiate(hyc_cuda *cuda, recorded *made) {
    cudaGraph_t captured = NULL;
    cuda->after_gate = false;
    HYC_TRY(cudaStreamEndCapture(cuda->streams[HYC_RECORDER], &captured));
    if (!made->is_loop)
        cuda->graph = captured;
    HYC_PASS(make_switchable(cuda, &made->loop));
    HYC_TRY(cudaGraphInstantiate(&made->graph, cuda->graph, 0));
    return HYC_CHECK(cudaGraphUpload(made->graph, cuda->streams[HYC_MAIN_QUEUE]));
}

hyc_status hyc_cuda_record_end(hyc_gpu *gpu, void **graph) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    recorded made = {.is_loop = cuda->body != NULL};
    hyc_status status = instantiate(cuda, &made);
    if (cuda->graph)
        cudaGraphDestroy(cuda->graph);
    if (status == HYC_OK && !(*graph = malloc(sizeof made)))
        status = hyc_no_memory();
    if (status == HYC_OK)
        *(recorded *)*graph = made;
    else if (made.graph)
        cudaGraphExecDestroy(made.graph);
    return status;
}

hyc_status hyc_cuda_replay(hyc_gpu *gpu, void *graph, int64_t rounds) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    recorded *r = graph;
    cudaStream_t stream = cuda->streams[HYC_MAIN_QUEUE];
    r->loop.rounds = rounds;
    if (r->is_loop)
        HYC_TRY(hyc_launch_loop_start(&r->loop, hyc_cuda_workspace(cuda, HYC_RECORDER), stream));
    return HYC_CHECK(cudaGraphLaunch(r->graph, stream));
}

void hyc_cuda_forget(hyc_gpu *gpu, void *graph) {
    (void)gpu;
    cudaGraphExecDestroy(((recorded *)graph)->graph);
    free(graph);
}

/* Builds graphs node by node. Only a routine that declares %replay is captured from a stream: while
 * any stream is being captured, cudaDeviceSynchronize fails or crashes in every thread.
 *
 * A graph with gates is the body of a while node, whether or not it is to run more than once. */
#include "backends/cuda/device.h"

#include <stdlib.h>

/* CUDA 13 gave these functions the signatures that they had under other names before. */
#if HYC_HAS_LOOP_GRAPHS && CUDART_VERSION < 13000
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#define cudaGraphAddNode cudaGraphAddNode_v2
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#endif

/* Only this thread's calls count as part of the capture. */
#define CAPTURE_MODE cudaStreamCaptureModeThreadLocal

typedef struct recorded {
    cudaGraphExec_t graph;
    hyc_resident *program; /* in its place, or null */
#if HYC_HAS_LOOP_GRAPHS
    bool is_loop;
    hyc_loop loop;
#endif
} recorded;

static size_t dependency_count(const hyc_graph_builder *b) {
    return b->last != nullptr;
}

static void append(hyc_graph_builder *b, cudaGraphNode_t node) {
    b->last = node;
    b->after_gate = false;
}

#if HYC_HAS_LOOP_GRAPHS

static hyc_status begin_loop(hyc_graph_builder *b) {
    HYC_TRY(cudaGraphConditionalHandleCreate(&b->again, b->whole, 1, cudaGraphCondAssignDefault));
    struct cudaGraphNodeParams node = {.type = cudaGraphNodeTypeConditional};
    node.conditional.handle = b->again;
    node.conditional.type = cudaGraphCondTypeWhile;
    node.conditional.size = 1;
    cudaGraphNode_t added;
    HYC_TRY(cudaGraphAddNode(&added, b->whole, nullptr, nullptr, 0, &node));
    b->graph = node.conditional.phGraph_out[0];
    return HYC_OK;
}

static bool may_start_early(const hyc_cuda *cuda) {
    const hyc_graph_builder *b = &cuda->builder;
    enum cudaGraphNodeType type;
    return cuda->has_loop_graphs && b->starts_early && b->last && !b->after_gate &&
           cudaGraphNodeGetType(b->last, &type) == cudaSuccess && type == cudaGraphNodeTypeKernel;
}

static hyc_status add_early_edge(const hyc_graph_builder *b, cudaGraphNode_t node) {
    cudaGraphEdgeData edge = {.from_port = cudaGraphKernelNodePortProgrammatic,
                              .type = cudaGraphDependencyTypeProgrammatic};
    return HYC_CHECK(cudaGraphAddDependencies(b->graph, &b->last, &node, &edge, 1));
}

/* A launcher that forks other streams ends in several nodes, which an empty one then joins. */
static hyc_status find_last_captured(hyc_graph_builder *b, cudaStream_t stream,
                                     cudaGraphNode_t *last) {
    enum cudaStreamCaptureStatus capturing;
    const cudaGraphNode_t *ends = nullptr;
    const cudaGraphEdgeData *edges;
    size_t count = 0;
    HYC_TRY(cudaStreamGetCaptureInfo(stream, &capturing, nullptr, nullptr, &ends, &edges, &count));
    if (capturing != cudaStreamCaptureStatusActive || count == 0)
        return HYC_OK;
    *last = ends[0];
    return count > 1 ? HYC_CHECK(cudaGraphAddEmptyNode(last, b->graph, ends, count)) : HYC_OK;
}

/* Its kernels become nodes like any other, which a gate can switch off. */
static hyc_status capture_in_place(hyc_cuda *cuda, hyc_launch *launch) {
    hyc_graph_builder *b = &cuda->builder;
    cudaStream_t stream = cuda->streams[HYC_RECORDER];
    cudaGraphNode_t last = b->last;
    HYC_TRY(cudaStreamBeginCaptureToGraph(stream, b->graph, b->last ? &b->last : nullptr, nullptr,
                                          dependency_count(b), CAPTURE_MODE));
    hyc_status status = hyc_cuda_call_stub(cuda, HYC_RECORDER, launch);
    if (status == HYC_OK)
        status = find_last_captured(b, stream, &last);
    cudaGraph_t same;
    cudaError_t ended = cudaStreamEndCapture(stream, &same);
    /* The driver destroys the graph of a capture that has failed. */
    if (ended != cudaSuccess && b->graph == b->whole)
        b->whole = nullptr;
    if (last != b->last)
        append(b, last);
    if (status == HYC_OK)
        return HYC_CHECK(ended);
    cudaGetLastError();
    return status;
}

/* Appends the nodes that the body has gained. CUDA lists them in no promised order. */
static hyc_status note_new_nodes(hyc_graph_builder *b) {
    cudaGraphNode_t all[HYC_LOOP_NODES + 1];
    size_t count = HYC_LOOP_NODES + 1;
    HYC_TRY(cudaGraphGetNodes(b->graph, all, &count));
    if (count > HYC_LOOP_NODES)
        return hyc_error(HYC_ERROR_DEVICE, "the loop is too long to record");
    for (size_t k = 0; k < count; k++) {
        int known = 0;
        while (known < b->node_count && b->nodes[known] != all[k])
            known++;
        if (known == b->node_count)
            b->nodes[b->node_count++] = all[k];
    }
    return HYC_OK;
}

hyc_status hyc_cuda_record_gate(hyc_gpu *gpu, const hyc_gate *gate) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    hyc_graph_builder *b = &cuda->builder;
    HYC_RETURN_IF_ERROR(note_new_nodes(b));
    if (b->first_gated == 0)
        b->first_gated = b->node_count + 1;
    hyc_gate_node node = {*gate, b->again, hyc_cuda_workspace(cuda, HYC_RECORDER),
                          b->node_count + 1 - b->first_gated, gpu->mailbox};
    HYC_RETURN_IF_ERROR(hyc_launch_gate(gpu, HYC_RECORDER, &node, cuda->starts_early));
    hyc_write_gate(&b->program, gate);
    b->after_gate = true;
    return note_new_nodes(b);
}

hyc_status hyc_cuda_record_landing(hyc_gpu *gpu) {
    hyc_graph_builder *b = &((hyc_cuda *)gpu)->builder;
    HYC_RETURN_IF_ERROR(note_new_nodes(b));
    if (b->landing_count == HYC_LOOP_NODES)
        return hyc_error(HYC_ERROR_DEVICE, "the loop is too long to record");
    b->landings[b->landing_count++] = (uint16_t)(b->node_count - b->first_gated);
    hyc_write_landing(&b->program);
    b->after_gate = true;
    return HYC_OK;
}

/* Only kernels can be switched off, so this fails if a launcher has queued anything else there. */
static hyc_status finish_loop(const hyc_graph_builder *b, recorded *made) {
    if (b->gates_cooperative) /* CUDA 13.0 accepts it, but the graph then hangs */
        return hyc_error(HYC_ERROR_DEVICE, "a gate cannot switch off a cooperative launch");
    made->is_loop = b->graph != b->whole;
    made->loop.landing_count = b->landing_count;
    memcpy(made->loop.landings, b->landings, b->landing_count * sizeof *b->landings);
    for (int k = b->first_gated; k < b->node_count; k++) {
        cudaKernelNodeAttrID name = cudaLaunchAttributeDeviceUpdatableKernelNode;
        cudaKernelNodeAttrValue value = {.deviceUpdatableKernelNode.deviceUpdatable = 1};
        HYC_TRY(cudaGraphKernelNodeSetAttribute(b->nodes[k], name, &value));
        HYC_TRY(cudaGraphKernelNodeGetAttribute(b->nodes[k], name, &value));
        made->loop.nodes[made->loop.node_count++] = value.deviceUpdatableKernelNode.devNode;
    }
    return HYC_OK;
}

static hyc_status start_loop(hyc_cuda *cuda, recorded *r, int64_t times) {
    r->loop.times = times;
    return r->is_loop ? hyc_launch_loop_start(&cuda->gpu, HYC_MAIN_QUEUE, &r->loop,
                                              hyc_cuda_workspace(cuda, HYC_RECORDER))
                      : HYC_OK;
}

#else

/* With an older toolkit, has_loop_graphs is false, and the host runs loops that have a test. */
#define begin_loop(b) HYC_ERROR_DEVICE
#define may_start_early(cuda) false
#define add_early_edge(b, node) HYC_ERROR_DEVICE
#define capture_in_place(cuda, launch) HYC_ERROR_DEVICE
#define finish_loop(b, made) HYC_OK
#define start_loop(cuda, r, times) ((void)(times), HYC_OK)

hyc_status hyc_cuda_record_gate(hyc_gpu *, const hyc_gate *) {
    return HYC_ERROR_DEVICE;
}

hyc_status hyc_cuda_record_landing(hyc_gpu *) {
    return HYC_ERROR_DEVICE;
}

#endif

hyc_status hyc_cuda_record_begin(hyc_gpu *gpu, hyc_recording how) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    hyc_graph_builder *b = &cuda->builder;
    /* compute-sanitizer 2025.3 faults on while nodes, so under it the host runs the loop too. */
    if (how.gated && (!cuda->has_loop_graphs || getenv("NV_SANITIZER_INJECTION_PORT_BASE")))
        return hyc_error(HYC_ERROR_DEVICE, "loops cannot be recorded here");
    append(b, nullptr);
    b->node_count = b->first_gated = b->landing_count = 0;
    b->starts_early = how.early;
    hyc_start_program(&b->program);
    b->gates_cooperative = false;
    HYC_TRY(cudaGraphCreate(&b->whole, 0));
    b->graph = b->whole;
    hyc_status status = how.gated ? begin_loop(b) : HYC_OK;
    if (status != HYC_OK)
        cudaGraphDestroy(b->whole);
    return status;
}

hyc_status hyc_cuda_record_kernel(hyc_cuda *cuda, const hyc_kernel *kernel) {
    hyc_graph_builder *b = &cuda->builder;
    struct cudaKernelNodeParams described = {.func = (void *)kernel->function,
                                             .gridDim = {kernel->blocks[0], kernel->blocks[1], 1},
                                             .blockDim = {kernel->threads, 1, 1},
                                             .sharedMemBytes = (unsigned)kernel->shared_bytes,
                                             .kernelParams = (void **)kernel->arguments};
    b->gates_cooperative |= kernel->together && b->first_gated > 0;
    bool early = kernel->early && may_start_early(cuda);
    size_t dependencies = early ? 0 : dependency_count(b);
    cudaGraphNode_t node;
    HYC_TRY(cudaGraphAddKernelNode(&node, b->graph, dependencies ? &b->last : nullptr, dependencies,
                                   &described));
    if (kernel->together)
        HYC_TRY(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeCooperative,
                                                &(cudaLaunchAttributeValue){.cooperative = 1}));
    if (early)
        HYC_RETURN_IF_ERROR(add_early_edge(b, node));
    append(b, node);
    return HYC_OK;
}

hyc_status hyc_cuda_record_copy(hyc_cuda *cuda, const hyc_move *move) {
    hyc_graph_builder *b = &cuda->builder;
    cudaGraphNode_t node;
    HYC_TRY(cudaGraphAddMemcpyNode1D(&node, b->graph, b->last ? &b->last : nullptr,
                                     dependency_count(b), move->to, move->from, move->bytes,
                                     cudaMemcpyDefault));
    append(b, node);
    return HYC_OK;
}

static hyc_status capture_as_child(hyc_cuda *cuda, hyc_launch *launch) {
    hyc_graph_builder *b = &cuda->builder;
    cudaStream_t stream = cuda->streams[HYC_RECORDER];
    cudaGraph_t child = nullptr;
    cudaGraphNode_t node = b->last;
    HYC_TRY(cudaStreamBeginCapture(stream, CAPTURE_MODE));
    hyc_status status = hyc_cuda_call_stub(cuda, HYC_RECORDER, launch);
    cudaError_t added = cudaStreamEndCapture(stream, &child);
    if (added == cudaSuccess) {
        added = cudaGraphAddChildGraphNode(&node, b->graph, b->last ? &b->last : nullptr,
                                           dependency_count(b), child);
        cudaGraphDestroy(child);
    }
    append(b, node);
    if (status == HYC_OK)
        return HYC_CHECK(added);
    cudaGetLastError();
    return status;
}

hyc_status hyc_cuda_record_stub(hyc_cuda *cuda, hyc_launch *launch) {
    return cuda->has_loop_graphs ? capture_in_place(cuda, launch) : capture_as_child(cuda, launch);
}

static hyc_status instantiate(hyc_cuda *cuda, recorded *made) {
    if ((made->program = hyc_finish_program(cuda)))
        return HYC_OK;
    HYC_RETURN_IF_ERROR(finish_loop(&cuda->builder, made));
    HYC_TRY(cudaGraphInstantiate(&made->graph, cuda->builder.whole, 0));
    return HYC_CHECK(cudaGraphUpload(made->graph, cuda->streams[HYC_MAIN_QUEUE]));
}

hyc_status hyc_cuda_record_end(hyc_gpu *gpu, void **graph) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    recorded *made = graph ? calloc(1, sizeof *made) : nullptr;
    hyc_status status = !graph ? HYC_OK : made ? instantiate(cuda, made) : hyc_no_memory();
    if (cuda->builder.whole)
        cudaGraphDestroy(cuda->builder.whole);
    if (made && status == HYC_OK)
        *graph = made;
    else if (made)
        hyc_cuda_forget(gpu, made);
    return status;
}

hyc_status hyc_cuda_replay(hyc_gpu *gpu, void *graph, int64_t times) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    recorded *r = graph;
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, HYC_MAIN_QUEUE));
    if (r->program)
        return hyc_run_program(cuda, r->program, times);
    HYC_RETURN_IF_ERROR(start_loop(cuda, r, times));
    return HYC_CHECK(cudaGraphLaunch(r->graph, cuda->streams[HYC_MAIN_QUEUE]));
}

void hyc_cuda_forget(hyc_gpu *gpu, void *graph) {
    recorded *r = graph;
    if (r->graph && !((hyc_cuda *)gpu)->was_reset)
        cudaGraphExecDestroy(r->graph);
    free(r->program);
    free(r);
}

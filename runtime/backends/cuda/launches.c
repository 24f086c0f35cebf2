/* Launches kernels, and calls the hand-written routines that launch their own. */
#include "backends/cuda/device.h"

hyc_status hyc_launch_kernel(hyc_gpu *gpu, int queue, const hyc_kernel *kernel) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    if (queue == HYC_RECORDER)
        return hyc_cuda_record_kernel(cuda, kernel);
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, queue));
    const bool can_start_early = !cuda->loan.is_capturing || cuda->has_loop_graphs;
    cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                 .val.programmaticStreamSerializationAllowed = 1};
    cudaLaunchAttribute together = {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    cudaLaunchConfig_t config = {.gridDim = {kernel->blocks[0], kernel->blocks[1], 1},
                                 .blockDim = {kernel->threads, 1, 1},
                                 .dynamicSmemBytes = kernel->shared_bytes,
                                 .stream = cuda->streams[queue],
                                 .attrs = kernel->together ? &together : &early,
                                 .numAttrs =
                                     kernel->together || (kernel->early && can_start_early)};
    return HYC_CHECK(cudaLaunchKernelExC(&config, kernel->function, (void **)kernel->arguments));
}

/* Whether all that a routine reads, or all that it writes, is empty. */
static bool has_nothing_to_do(const hyc_launch *launch, const hyc_routine *routine) {
    bool any_empty = false, reads = false, writes = false;
    for (const hyc_access *a = routine->accesses; a < routine->accesses + routine->access_count;
         a++) {
        bool empty = launch->ex->arguments.bytes[a->buffer] == 0;
        any_empty |= empty;
        reads |= !empty && hyc_needs_contents(a);
        writes |= !empty && hyc_writes(a->mode);
    }
    return any_empty && !(reads && writes);
}

static hyc_status call_launcher(hyc_launch *launch, cudaStream_t stream) {
    const hyc_algorithm *algorithm = launch->ex->algorithm;
    const hyc_op *op = launch->op;
    const hyc_routine *routine = hyc_routine_at(algorithm, op->step);
    cudaGetLastError();
    hyc_status status = hyc_invoke(launch, op->step, routine->gpu, stream);
    cudaError_t error = cudaGetLastError();
    /* A grid of no blocks then does just what it should. */
    bool no_blocks = error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue;
    if (status != HYC_OK || error == cudaSuccess ||
        (no_blocks && has_nothing_to_do(launch, routine)))
        return status;
    return hyc_blame(algorithm, algorithm->steps[op->step].target,
                     hyc_error(HYC_ERROR_DEVICE, "CUDA reports after its launch: %s",
                               cudaGetErrorString(error)));
}

static hyc_status bridge(hyc_cuda *cuda, cudaStream_t from, cudaStream_t to) {
    if (!cuda->bridge)
        HYC_TRY(cudaEventCreateWithFlags(&cuda->bridge, cudaEventDisableTiming));
    HYC_TRY(cudaEventRecord(cuda->bridge, from));
    HYC_TRY(cudaStreamWaitEvent(to, cuda->bridge, 0));
    return HYC_OK;
}

hyc_status hyc_cuda_call_stub(hyc_cuda *cuda, int queue, hyc_launch *launch) {
    cudaStream_t stream = cuda->streams[queue];
    if (!hyc_has_per_thread_stream(cuda) || queue == HYC_RECORDER || cuda->loan.own)
        return call_launcher(launch, stream);
    /* This default stream is in order with no other, so the launcher is given that one. */
    HYC_RETURN_IF_ERROR(bridge(cuda, stream, cudaStreamPerThread));
    hyc_status status = call_launcher(launch, cudaStreamPerThread);
    hyc_status bridged = bridge(cuda, cudaStreamPerThread, stream);
    return status == HYC_OK ? bridged : status;
}

hyc_status hyc_cuda_launch(hyc_gpu *gpu, int queue, hyc_launch *launch) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    const hyc_op *op = launch->op;
    if (op->run.chain) {
        launch->frame.gpu = gpu;
        launch->frame.queue = queue;
        launch->frame.workspace = hyc_workspace_for(cuda, queue);
        launch->frame.recording = queue == HYC_RECORDER;
        const hyc_train *train = &launch->ex->algorithm->steps[op->step].train;
        return hyc_invoke(launch, op->step, op->run.pulls ? train->gpu : op->run.chain->gpu,
                          nullptr);
    }
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, queue));
    if (queue == HYC_RECORDER)
        return hyc_cuda_record_stub(cuda, launch);
    return launch->ex->env->inputs.stubs_assert ? hyc_cuda_launch_in_turn(cuda, queue, launch)
                                                : hyc_cuda_call_stub(cuda, queue, launch);
}

hyc_status hyc_cuda_loop(hyc_gpu *gpu, const hyc_loop_kernel *kernel, hyc_launch *launch) {
    launch->frame.gpu = gpu;
    launch->frame.queue = HYC_MAIN_QUEUE;
    return ((hyc_cuda *)gpu)->kernels->loop(kernel, &launch->frame, nullptr);
}

static hyc_kernel_facts *facts_of(hyc_gpu *gpu, const void *function) {
    hyc_kernel_facts *facts = &((hyc_cuda *)gpu)->facts[(uintptr_t)function % HYC_KNOWN_KERNELS];
    if (facts->function != function)
        *facts = (hyc_kernel_facts){.function = function};
    return facts;
}

unsigned hyc_resident_blocks(hyc_gpu *gpu, const hyc_kernel *kernel) {
    hyc_kernel_facts *facts = facts_of(gpu, kernel->function);
    if (facts->resident_blocks > 0 && facts->threads == kernel->threads &&
        facts->shared_bytes == kernel->shared_bytes)
        return facts->resident_blocks;
    int each = 0;
    if (cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel->function, (int)kernel->threads,
                                                      kernel->shared_bytes) != cudaSuccess)
        cudaGetLastError();
    facts->threads = kernel->threads;
    facts->shared_bytes = kernel->shared_bytes;
    return facts->resident_blocks = (unsigned)(each * gpu->multiprocessors);
}

size_t hyc_raise_shared_limit(hyc_gpu *gpu, const void *function) {
    hyc_kernel_facts *facts = facts_of(gpu, function);
    struct cudaFuncAttributes built;
    if (facts->shared_limit == 0 && cudaFuncGetAttributes(&built, function) == cudaSuccess &&
        cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             (int)(gpu->shared_limit - built.sharedSizeBytes)) == cudaSuccess)
        facts->shared_limit = gpu->shared_limit - built.sharedSizeBytes;
    return facts->shared_limit;
}

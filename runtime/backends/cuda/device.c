/* The CUDA back end. Its streams are blocking ones, so that work on the default stream, the
 * caller's or a forgetful launcher's, is in order with them. */
#include "backends/cuda/device.h"

#include "base/host_memory.h"
#include "base/team.h"

#include <stdlib.h>

/* Some distributions of the toolkit have NVTX as a package of its own. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_NVTX
#endif

static hyc_status make_queue(hyc_cuda *cuda, int queue) {
    /* While a blocking stream is captured, no thread could use the default stream. */
    if (queue == HYC_RECORDER)
        return HYC_CHECK(cudaStreamCreateWithFlags(&cuda->streams[queue], cudaStreamNonBlocking));
    cudaStream_t stream;
    HYC_TRY(cudaStreamCreate(&stream));
    hyc_status status =
        HYC_CHECK(cudaMemsetAsync(hyc_cuda_workspace(cuda, queue), 0, HYC_QUEUE_BYTES, stream));
    if (status == HYC_OK)
        cuda->streams[queue] = stream;
    else
        cudaStreamDestroy(stream);
    return status;
}

hyc_status hyc_cuda_open_queue(hyc_cuda *cuda, int queue) {
    if (!cuda->streams[queue])
        HYC_RETURN_IF_ERROR(make_queue(cuda, queue));
    if (queue != HYC_RECORDER && cuda->queues_to_order >> queue & 1) {
        cuda->queues_to_order &= ~(1U << queue);
        HYC_TRY(cudaStreamWaitEvent(cuda->streams[queue], cuda->callers_work, 0));
    }
    return HYC_OK;
}

static hyc_status record(hyc_cuda *cuda, int queue, cudaEvent_t *event, unsigned flags) {
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    if (!*event)
        HYC_TRY(cudaEventCreateWithFlags(event, flags));
    HYC_TRY(cudaEventRecord(*event, stream));
    return HYC_OK;
}

static hyc_status follow(hyc_gpu *gpu, hyc_stream callers) {
    /* The host waits, since CPU routines and the copy workers read the caller's arrays too. */
    if (callers)
        HYC_TRY(cudaStreamSynchronize(callers));
    if (hyc_has_per_thread_stream((hyc_cuda *)gpu))
        HYC_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return HYC_OK;
}

static void free_handles(hyc_cuda *cuda) {
    for (int k = 0; k < HYC_QUEUES; k++)
        if (cuda->streams[k])
            cudaStreamDestroy(cuda->streams[k]);
    for (int k = 0; k < HYC_QUEUES; k++)
        if (cuda->events[k])
            cudaEventDestroy(cuda->events[k]);
    for (int k = 0; k < HYC_STAMPS; k++)
        if (cuda->stamps[k])
            cudaEventDestroy(cuda->stamps[k]);
    if (cuda->loan.ended)
        cudaEventDestroy(cuda->loan.ended);
    if (cuda->bridge)
        cudaEventDestroy(cuda->bridge);
    if (cuda->callers_work)
        cudaEventDestroy(cuda->callers_work);
    if (cuda->workspaces)
        cudaFree(cuda->workspaces);
    if (cuda->gpu.mailbox)
        cudaFreeHost(cuda->gpu.mailbox);
}

static void close_device(hyc_gpu *gpu) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    if (cuda->context && !cuda->was_reset) {
        free_handles(cuda);
        hyc_cuda_leave(gpu);
    }
    free(cuda);
}

/* Huge pages are pinned several times faster than cudaMallocHost pins small ones. */
static bool is_registered(const hyc_gpu *gpu, hyc_memory memory, size_t bytes) {
    return memory == HYC_PINNED && bytes >= HYC_HUGE_PAGE && ((const hyc_cuda *)gpu)->can_register;
}

static hyc_status touch_page(void *pages, int page) {
    ((char *)pages)[(size_t)page * HYC_HUGE_PAGE] = 0;
    return HYC_OK;
}

static cudaError_t allocate_registered(const hyc_cuda *cuda, void **data, size_t bytes) {
    bytes = hyc_round_up(bytes, HYC_HUGE_PAGE);
    if (!(*data = hyc_allocate_plain(bytes)))
        return cudaErrorMemoryAllocation;
    /* Most of the time goes to clearing the pages, which the driver would do on one thread. */
    hyc_team_run(cuda->threads,
                 (hyc_tasks){touch_page, *data, (int)(bytes / HYC_HUGE_PAGE), false});
    cudaError_t error = cudaHostRegister(*data, bytes, cudaHostRegisterMapped);
    if (error != cudaSuccess)
        free(*data);
    return error;
}

static hyc_status allocate(hyc_gpu *gpu, hyc_memory memory, size_t bytes, void **data) {
    cudaError_t error = is_registered(gpu, memory, bytes)
                            ? allocate_registered((hyc_cuda *)gpu, data, bytes)
                        : memory == HYC_ON_GPU ? cudaMalloc(data, bytes)
                                               : cudaMallocHost(data, bytes);
    if (error == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        return hyc_error(HYC_ERROR_MEMORY, "out of %s memory: %zu bytes are needed",
                         memory == HYC_ON_GPU ? "GPU" : "pinned", bytes);
    }
    HYC_TRY(error);
    return HYC_OK;
}

static void release(hyc_gpu *gpu, hyc_memory memory, size_t bytes, void *data) {
    bool registered = is_registered(gpu, memory, bytes);
    cudaError_t error = ((hyc_cuda *)gpu)->was_reset ? cudaSuccess
                        : registered                 ? cudaHostUnregister(data)
                        : memory == HYC_ON_GPU       ? cudaFree(data)
                                                     : cudaFreeHost(data);
    if (error != cudaSuccess)
        cudaGetLastError();
    if (registered)
        free(data);
}

static hyc_status equip(hyc_cuda *cuda) {
    hyc_gpu *gpu = &cuda->gpu;
    HYC_TRY(
        cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount, gpu->number));
    HYC_TRY(cudaDeviceGetAttribute(&cuda->can_register,
                                   cudaDevAttrCanUseHostPointerForRegisteredMem, gpu->number));
    int driver, shared_limit;
    HYC_TRY(cudaDeviceGetAttribute(&shared_limit, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                   gpu->number));
    gpu->shared_limit = shared_limit;
    HYC_TRY(cudaDriverGetVersion(&driver));
    cuda->has_loop_graphs = HYC_HAS_LOOP_GRAPHS && driver >= HYC_LOOP_GRAPHS_VERSION;
    void *mailbox, *workspaces;
    size_t bytes = (size_t)HYC_QUEUES * HYC_QUEUE_BYTES;
    HYC_RETURN_IF_ERROR(allocate(gpu, HYC_PINNED, sizeof(hyc_mailbox), &mailbox));
    gpu->mailbox = memset(mailbox, 0, sizeof(hyc_mailbox));
    HYC_RETURN_IF_ERROR(allocate(gpu, HYC_ON_GPU, bytes, &workspaces));
    cuda->workspaces = workspaces;
    gpu->failed =
        (unsigned *)workspaces + 1; /* the main queue's workspace has this word to spare */
    gpu->round_bases = (int64_t *)(cuda->workspaces + bytes) - HYC_MAX_ROUNDS;
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, HYC_MAIN_QUEUE));
    /* Kernels in the other queues read `failed` too. */
    if (cuda->kernels && cuda->kernels->asserts)
        HYC_TRY(cudaStreamSynchronize(cuda->streams[HYC_MAIN_QUEUE]));
    return hyc_fault_attach();
}

/* In any other mode, allocating would break a capture that this thread or another has begun. */
static hyc_status start(hyc_cuda *cuda, const hyc_options *options) {
    HYC_RETURN_IF_ERROR(hyc_cuda_choose_context(cuda, options));
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    HYC_TRY(cudaThreadExchangeStreamCaptureMode(&mode));
    const hyc_status status = equip(cuda);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

static hyc_status open_device(hyc_gpu **gpu, const hyc_algorithm *algorithm,
                              const hyc_options *options) {
    hyc_cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return hyc_no_memory();
    cuda->kernels = algorithm->kernels;
    cuda->threads = options->threads;
    hyc_status status = start(cuda, options);
    if (status == HYC_OK)
        *gpu = &cuda->gpu;
    else
        close_device(&cuda->gpu);
    return status;
}

static size_t available(hyc_gpu *gpu) {
    (void)gpu;
    size_t free_bytes, total;
    return cudaMemGetInfo(&free_bytes, &total) == cudaSuccess ? free_bytes : 0;
}

static hyc_status copy(hyc_gpu *gpu, int queue, const hyc_move *move) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    if (queue == HYC_RECORDER)
        return hyc_cuda_record_copy(cuda, move);
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    return HYC_CHECK(cudaMemcpyAsync(move->to, move->from, move->bytes, cudaMemcpyDefault, stream));
}

static hyc_status move(hyc_gpu *gpu, int queue, const hyc_batch *batch) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    bool eager = queue != HYC_RECORDER;
    /* These two are cheaper than a launch. In a graph only kernels can be switched off. */
    if (eager) {
        HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, queue));
        cudaStream_t stream = cuda->streams[queue];
        const hyc_move *first = batch->moves;
        CUdeviceptr signal = (CUdeviceptr)(uintptr_t)&gpu->mailbox->signal;
        if (batch->count == 0 &&
            hyc_loaded_cuda()->write(stream, signal, batch->ticket, 0) == CUDA_SUCCESS)
            return HYC_OK;
        if (batch->count == 1 && !first->from && !first->pattern && !batch->ticket)
            return HYC_CHECK(cudaMemsetAsync(first->to, 0, first->bytes, stream));
    }
    return hyc_launch_moves(gpu, queue, batch, hyc_workspace_for(cuda, queue),
                            cuda->starts_early && eager);
}

static hyc_status combine(hyc_gpu *gpu, int queue, const hyc_combination *combination) {
    return hyc_launch_combination(gpu, queue, combination,
                                  ((hyc_cuda *)gpu)->starts_early && queue != HYC_RECORDER);
}

static hyc_status mark(hyc_gpu *gpu, int queue) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    return record(cuda, queue, &cuda->events[queue], cudaEventDisableTiming);
}

static hyc_status query(hyc_gpu *gpu, int queue, bool *reached) {
    cudaError_t waiting_for_the_gpu = cudaEventQuery(((hyc_cuda *)gpu)->events[queue]);
    *reached = waiting_for_the_gpu == cudaSuccess;
    if (waiting_for_the_gpu != cudaErrorNotReady)
        HYC_TRY(waiting_for_the_gpu);
    return HYC_OK;
}

static hyc_status probe(hyc_gpu *gpu) {
    cudaError_t waiting_for_the_gpu = cudaStreamQuery(((hyc_cuda *)gpu)->streams[HYC_MAIN_QUEUE]);
    if (waiting_for_the_gpu != cudaErrorNotReady)
        HYC_TRY(waiting_for_the_gpu);
    return HYC_OK;
}

static hyc_status drain(hyc_gpu *gpu) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    /* The mark puts the main queue behind a launch on the default stream. */
    hyc_status status = mark(gpu, HYC_MAIN_QUEUE);
    if (hyc_has_per_thread_stream(cuda))
        cudaStreamSynchronize(cudaStreamPerThread);
    for (int queue = 0; queue < HYC_RECORDER; queue++)
        if (cuda->streams[queue] &&
            HYC_CHECK(cudaStreamSynchronize(cuda->streams[queue])) != HYC_OK)
            status = HYC_ERROR_DEVICE;
    if (gpu->mailbox->report.state != HYC_REPORT_FREE) {
        cudaMemsetAsync(gpu->failed, 0, sizeof *gpu->failed, cuda->streams[HYC_MAIN_QUEUE]);
        cudaStreamSynchronize(cuda->streams[HYC_MAIN_QUEUE]);
    }
    cudaGetLastError();
    return status;
}

static hyc_status stamp(hyc_gpu *gpu, int queue, int which) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    return record(cuda, queue, &cuda->stamps[which], cudaEventDefault);
}

static hyc_status elapsed(hyc_gpu *gpu, int from, int to, double *seconds) {
    const cudaEvent_t *stamps = ((hyc_cuda *)gpu)->stamps;
    float milliseconds;
    HYC_TRY(cudaEventSynchronize(stamps[from]));
    HYC_TRY(cudaEventSynchronize(stamps[to]));
    HYC_TRY(cudaEventElapsedTime(&milliseconds, stamps[from], stamps[to]));
    *seconds = 1e-3 * milliseconds;
    return HYC_OK;
}

#ifdef HAS_NVTX
static void annotate(const char *name) {
    if (name)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
}
#endif

const hyc_backend hyc_cuda_backend = {
#ifdef HAS_NVTX
    .annotate = annotate,
#endif
    .locate = hyc_cuda_locate,
    .follow_caller = hyc_cuda_follow_caller,
    .stubs_assert = hyc_has_report_units,
    .open = open_device,
    .close = close_device,
    .enter = hyc_cuda_enter,
    .leave = hyc_cuda_leave,
    .follow = follow,
    .selected = hyc_cuda_selected,
    .note = hyc_cuda_note,
    .note_queue = hyc_cuda_note_queue,
    .follow_note = hyc_cuda_follow_note,
    .await_note = hyc_cuda_await_note,
    .free_note = hyc_cuda_free_note,
    .borrow = hyc_cuda_borrow,
    .give_back = hyc_cuda_give_back,
    .reclaim = hyc_cuda_reclaim,
    .allocate = allocate,
    .release = release,
    .available = available,
    .copy = copy,
    .copy_strided = hyc_cuda_copy_strided,
    .move = move,
    .combine = combine,
    .check = hyc_launch_check,
    .launch = hyc_cuda_launch,
    .loop = hyc_cuda_loop,
    .mark = mark,
    .query = query,
    .probe = probe,
    .drain = drain,
    .stamp = stamp,
    .elapsed = elapsed,
    .record_begin = hyc_cuda_record_begin,
    .record_gate = hyc_cuda_record_gate,
    .record_landing = hyc_cuda_record_landing,
    .record_end = hyc_cuda_record_end,
    .replay = hyc_cuda_replay,
    .forget = hyc_cuda_forget,
};

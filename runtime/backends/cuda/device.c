/* The CUDA back end. Its streams are blocking ones, so that work on the default stream, the
 * caller's or a forgetful launcher's, is in order with them. */
#include "backends/cuda/device.h"

#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

static hyc_status make_queue(hyc_cuda *cuda, int queue) {
    /* While a blocking stream is captured, no thread could use the default stream. */
    if (queue == HYC_RECORDER)
        return HYC_CHECK(cudaStreamCreateWithFlags(&cuda->streams[queue], cudaStreamNonBlocking));
    cudaStream_t stream;
    HYC_TRY(cudaStreamCreate(&stream));
    hyc_status status =
        HYC_CHECK(cudaMemsetAsync(hyc_cuda_workspace(cuda, queue), 0, HYC_WORKSPACE_BYTES, stream));
    if (status == HYC_OK)
        cuda->streams[queue] = stream;
    else
        cudaStreamDestroy(stream);
    return status;
}

hyc_status hyc_cuda_open_queue(hyc_cuda *cuda, int queue) {
    return cuda->streams[queue] ? HYC_OK : make_queue(cuda, queue);
}

static hyc_status record(hyc_cuda *cuda, int queue, cudaEvent_t *event, unsigned flags) {
    HYC_PASS(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    if (!*event)
        HYC_TRY(cudaEventCreateWithFlags(event, flags));
    HYC_TRY(cudaEventRecord(*event, stream));
    return HYC_OK;
}

static bool has_per_thread_stream(const hyc_cuda *cuda) {
    return cuda->kernels && cuda->kernels->per_thread_stream;
}

static hyc_status follow(hyc_gpu *gpu, hyc_stream callers) {
    /* The host waits, since CPU routines and the crew read the caller's arrays too. */
    if (callers)
        HYC_TRY(cudaStreamSynchronize(callers));
    if (has_per_thread_stream((hyc_cuda *)gpu))
        HYC_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return HYC_OK;
}

static hyc_status enter(hyc_gpu *gpu) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    cuda->callers_context = hyc_cuda_current_context();
    if (cuda->callers_context != cuda->context)
        hyc_cuda_set_context(cuda->context);
    return HYC_OK;
}

/* cudaSetDevice would make a context on the caller's GPU even if it had none. */
static void leave(hyc_gpu *gpu) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    if (cuda->callers_context != cuda->context)
        hyc_cuda_set_context(cuda->callers_context);
}

static void close_device(hyc_gpu *gpu) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    for (int k = 0; k < HYC_QUEUES; k++)
        if (cuda->streams[k])
            cudaStreamDestroy(cuda->streams[k]);
    for (int k = 0; k < HYC_QUEUES; k++)
        if (cuda->events[k])
            cudaEventDestroy(cuda->events[k]);
    for (int k = 0; k < HYC_STAMPS; k++)
        if (cuda->stamps[k])
            cudaEventDestroy(cuda->stamps[k]);
    if (cuda->bridge)
        cudaEventDestroy(cuda->bridge);
    if (cuda->workspaces)
        cudaFree(cuda->workspaces);
    if (gpu->mailbox)
        cudaFreeHost((void *)gpu->mailbox);
    if (cuda->context)
        leave(gpu);
    free(cuda);
}

static hyc_status choose_gpu(const hyc_options *options, int *number) {
    static const char *const local_ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                              "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"};
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess) {
        cudaGetLastError();
        return hyc_error(HYC_ERROR_NO_GPU, "no GPU: %s",
                         hyc_cuda_has_driver() ? cudaGetErrorString(error)
                                               : "NVIDIA's driver is not installed");
    }
    *number = options->gpu == HYC_FIRST_GPU ? 0 : options->gpu;
    if (*number < 0 || *number >= count)
        return hyc_error(HYC_ERROR_NO_GPU, "there is no GPU %d: this machine has %d", *number,
                         count);
    if (options->gpu != 0)
        return HYC_OK;
    for (size_t k = 0; k < sizeof local_ranks / sizeof *local_ranks; k++) {
        const char *rank = getenv(local_ranks[k]);
        if (rank) {
            *number = (int)(strtoul(rank, NULL, 10) % count);
            return HYC_OK;
        }
    }
    HYC_TRY(cudaGetDevice(number));
    return HYC_OK;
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
    cudaError_t error = registered             ? cudaHostUnregister(data)
                        : memory == HYC_ON_GPU ? cudaFree(data)
                                               : cudaFreeHost(data);
    if (error != cudaSuccess)
        cudaGetLastError();
    if (registered)
        free(data);
}

static hyc_status start(hyc_cuda *cuda, const hyc_options *options) {
    hyc_gpu *gpu = &cuda->gpu;
    cuda->callers_context = hyc_cuda_current_context();
    HYC_PASS(choose_gpu(options, &gpu->number));
    HYC_TRY(cudaSetDevice(gpu->number));
    cuda->context = hyc_cuda_current_context();
    HYC_TRY(cudaDeviceGetAttribute(&cuda->multiprocessors, cudaDevAttrMultiProcessorCount,
                                   gpu->number));
    HYC_TRY(cudaDeviceGetAttribute(&cuda->can_register,
                                   cudaDevAttrCanUseHostPointerForRegisteredMem, gpu->number));
    cuda->starts_early = hyc_can_start_early();
    void *mailbox, *workspaces;
    size_t bytes = (size_t)HYC_QUEUES * HYC_WORKSPACE_BYTES;
    HYC_PASS(allocate(gpu, HYC_PINNED, sizeof(hyc_mailbox), &mailbox));
    gpu->mailbox = memset(mailbox, 0, sizeof(hyc_mailbox));
    HYC_PASS(allocate(gpu, HYC_ON_GPU, bytes, &workspaces));
    cuda->workspaces = workspaces;
    HYC_PASS(hyc_cuda_open_queue(cuda, HYC_MAIN_QUEUE));
    return hyc_fault_attach();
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
    HYC_PASS(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    HYC_TRY(cudaMemcpyAsync(move->to, move->from, move->bytes, cudaMemcpyDefault, stream));
    return HYC_OK;
}

/* Graphs are replayed in the main queue, so they use its workspace. */
static void *workspace_of(const hyc_cuda *cuda, int queue) {
    return hyc_cuda_workspace(cuda, queue == HYC_RECORDER ? HYC_MAIN_QUEUE : queue);
}

static hyc_status move(hyc_gpu *gpu, int queue, const hyc_batch *batch) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    HYC_PASS(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    /* These two are cheaper than a launch. In a graph only kernels can be switched off. */
    const hyc_move *first = batch->moves;
    bool eager = queue != HYC_RECORDER;
    if (eager && batch->count == 0 && hyc_cuda_write(stream, &gpu->mailbox->signal, batch->ticket))
        return HYC_OK;
    if (eager && batch->count == 1 && !first->from && !first->pattern && !batch->ticket)
        return HYC_CHECK(cudaMemsetAsync(first->to, 0, first->bytes, stream));
    HYC_TRY(hyc_launch_moves(batch, (uint32_t *)&gpu->mailbox->signal, workspace_of(cuda, queue),
                             cuda->starts_early && eager, stream));
    return HYC_OK;
}

static hyc_status combine(hyc_gpu *gpu, int queue, const hyc_combination *combination) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    HYC_PASS(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    HYC_TRY(hyc_launch_combination(combination, stream));
    return HYC_OK;
}

/* Whether all that a routine reads, or all that it writes, is empty. */
static bool has_nothing_to_do(const hyc_launch *launch, const hyc_routine *routine) {
    bool any_empty = false, reads = false, writes = false;
    for (const hyc_access *a = routine->accesses; a < routine->accesses + routine->access_count;
         a++) {
        bool empty = launch->instance->bytes[a->buffer] == 0;
        any_empty |= empty;
        reads |= !empty && hyc_reads(a->mode);
        writes |= !empty && hyc_writes(a->mode);
    }
    return any_empty && !(reads && writes);
}

static hyc_status call_launcher(hyc_launch *launch, cudaStream_t stream) {
    const hyc_algorithm *algorithm = launch->instance->algorithm;
    const hyc_op *op = launch->op;
    const hyc_routine *routine = &algorithm->routines[algorithm->steps[op->step].target];
    cudaGetLastError();
    hyc_status status =
        hyc_invoke(launch, op->step, op->chain ? op->chain->gpu : routine->gpu, stream);
    cudaError_t error = cudaGetLastError();
    /* A grid of no blocks then does just what it should. */
    bool no_blocks = error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue;
    if (status != HYC_OK || error == cudaSuccess ||
        (no_blocks && has_nothing_to_do(launch, routine)))
        return status;
    return hyc_error(HYC_ERROR_DEVICE, "routine '%s': CUDA reports after its launch: %s",
                     routine->name, cudaGetErrorString(error));
}

static hyc_status bridge(hyc_cuda *cuda, cudaStream_t from, cudaStream_t to) {
    if (!cuda->bridge)
        HYC_TRY(cudaEventCreateWithFlags(&cuda->bridge, cudaEventDisableTiming));
    HYC_TRY(cudaEventRecord(cuda->bridge, from));
    HYC_TRY(cudaStreamWaitEvent(to, cuda->bridge, 0));
    return HYC_OK;
}

static hyc_status launch(hyc_gpu *gpu, int queue, hyc_launch *launch) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    HYC_PASS(hyc_cuda_open_queue(cuda, queue));
    cudaStream_t stream = cuda->streams[queue];
    launch->frame.workspace = workspace_of(cuda, queue);
    launch->frame.multiprocessors = cuda->multiprocessors;
    launch->frame.recording = queue == HYC_RECORDER && !cuda->after_gate;
    cuda->after_gate = false;
    if (!has_per_thread_stream(cuda) || launch->op->chain || queue == HYC_RECORDER)
        return call_launcher(launch, stream);
    /* This default stream is in order with no other, so the launcher is given that one. */
    HYC_PASS(bridge(cuda, stream, cudaStreamPerThread));
    hyc_status status = call_launcher(launch, cudaStreamPerThread);
    return status == HYC_OK ? bridge(cuda, cudaStreamPerThread, stream) : status;
}

static hyc_status cycle(hyc_gpu *gpu, const hyc_cycle *passes, hyc_frame *frame) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    cudaGetLastError();
    HYC_PASS(
        cuda->kernels->cycle(passes, frame, &(hyc_call){.stream = cuda->streams[HYC_MAIN_QUEUE]}));
    HYC_TRY(cudaGetLastError());
    return HYC_OK;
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
    if (has_per_thread_stream(cuda))
        cudaStreamSynchronize(cudaStreamPerThread);
    for (int queue = 0; queue < HYC_RECORDER; queue++)
        if (cuda->streams[queue] &&
            HYC_CHECK(cudaStreamSynchronize(cuda->streams[queue])) != HYC_OK)
            status = HYC_ERROR_DEVICE;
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

static void annotate(const char *name) {
    if (name)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
}

const hyc_backend hyc_cuda_backend = {
    .annotate = annotate,
    .locate = hyc_cuda_locate,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .follow = follow,
    .allocate = allocate,
    .release = release,
    .available = available,
    .copy = copy,
    .move = move,
    .combine = combine,
    .launch = launch,
    .cycle = cycle,
    .mark = mark,
    .query = query,
    .probe = probe,
    .drain = drain,
    .stamp = stamp,
    .elapsed = elapsed,
    .record_begin = hyc_cuda_record_begin,
    .record_exit = hyc_cuda_record_exit,
    .record_end = hyc_cuda_record_end,
    .replay = hyc_cuda_replay,
    .forget = hyc_cuda_forget,
};

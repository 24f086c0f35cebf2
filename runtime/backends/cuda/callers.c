/* The caller's memory and default streams. Nothing here starts CUDA or makes a context. */
#include "backends/cuda/device.h"

/* Gives the thread this context if it has none, and says whether it did. */
static bool borrow_context(const hyc_cuda_api *api, CUcontext context) {
    return context && !hyc_current_context() && api->set_context(context) == CUDA_SUCCESS;
}

/* The driver gives this address only to a thread that has a context. */
static CUdeviceptr address_on_gpu(const hyc_cuda_api *api, CUdeviceptr address, CUcontext owner) {
    CUdeviceptr on_gpu = 0;
    if (borrow_context(api, owner)) {
        api->get_attributes(1, &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_DEVICE_POINTER},
                            &(void *){&on_gpu}, address);
        api->set_context(nullptr);
    }
    return on_gpu;
}

hyc_location hyc_cuda_locate(const void *data, size_t bytes) {
    const hyc_location plain = {.memory = HYC_PLAIN};
    const hyc_cuda_api *api = hyc_loaded_cuda();
    if (!api)
        return plain;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_BUFFER_ID,      CU_POINTER_ATTRIBUTE_CONTEXT,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    hyc_location at = plain;
    unsigned type = 0;
    CUdeviceptr address = (CUdeviceptr)(uintptr_t)data, on_gpu = 0, start = 0;
    size_t length = 0;
    void *values[] = {&type, &at.gpu, &at.allocation, &at.context, &on_gpu, &start, &length};
    /* Plain memory is the slowest to ask about, so where it is likely one question comes first. */
    static thread_local bool last_was_known;
    last_was_known =
        (last_was_known ||
         (api->get_attributes(1, names, values, address) == CUDA_SUCCESS && type != 0)) &&
        api->get_attributes(sizeof names / sizeof *names, names, values, address) == CUDA_SUCCESS &&
        type != 0;
    if (!last_was_known)
        return plain;
    at.allocation++; /* 0 stands for none */
    if (type == CU_MEMORYTYPE_DEVICE) {
        at.memory = HYC_ON_GPU;
        return at;
    }
    /* Memory that is only partly pinned, or has another address on the GPU, is as good as plain. */
    if (!on_gpu)
        on_gpu = address_on_gpu(api, address, at.context);
    if (on_gpu == address && start <= address && address + bytes <= start + length)
        at.memory = HYC_PINNED;
    return at;
}

/* The queues follow the legacy default stream by themselves. An event puts them behind the thread's
 * own default stream too, in a third of the time that the host would need to ask about it. */
static hyc_status follow_in_queues(hyc_cuda *cuda) {
    if (!cuda->callers_work)
        HYC_TRY(cudaEventCreateWithFlags(&cuda->callers_work, cudaEventDisableTiming));
    HYC_TRY(cudaEventRecord(cuda->callers_work, cudaStreamPerThread));
    cuda->queues_to_order = ~0U;
    return HYC_OK;
}

static hyc_status follow_on_host(const hyc_cuda_api *api) {
    /* In any other mode a wait would break a capture that another thread has begun. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    api->exchange_capture_mode(&mode);
    CUresult result = api->synchronize(CU_STREAM_PER_THREAD);
    if (result == CUDA_SUCCESS)
        result = api->synchronize(CU_STREAM_LEGACY);
    api->exchange_capture_mode(&mode);
    if (result == CUDA_SUCCESS)
        return HYC_OK;
    return hyc_error(HYC_ERROR_DEVICE, "waiting for the caller's default stream failed: %s",
                     cudaGetErrorString((cudaError_t)result));
}

/* A thread with no context would get the array's own on its first use of a default stream. */
hyc_status hyc_cuda_follow_caller(hyc_gpu *gpu, const hyc_location *array) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    const hyc_cuda_api *api = hyc_loaded_cuda();
    CUcontext current = hyc_current_context(), context = current ? current : array->context;
    if (cuda && hyc_context_id(context) == cuda->context_id)
        return current ? follow_in_queues(cuda) : HYC_OK;
    bool borrowed = borrow_context(api, context);
    hyc_status status = current || borrowed ? follow_on_host(api) : HYC_OK;
    if (borrowed)
        api->set_context(nullptr);
    return status;
}

int hyc_cuda_selected() {
    int number;
    return hyc_loaded_cuda() && hyc_current_context() && cudaGetDevice(&number) == cudaSuccess
               ? number
               : -1;
}

/* A note is an event. One on the thread's own default stream comes after the legacy one's work too,
 * and unlike one on that stream it holds up no other. */
hyc_status hyc_cuda_note(hyc_stream callers, void **note) {
    cudaEvent_t event = *note;
    if (!event)
        HYC_TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    *note = event;
    return HYC_CHECK(cudaEventRecord(event, callers ? callers : cudaStreamPerThread));
}

hyc_status hyc_cuda_note_queue(hyc_gpu *gpu, void **note) {
    return hyc_cuda_note(((hyc_cuda *)gpu)->streams[HYC_MAIN_QUEUE], note);
}

hyc_status hyc_cuda_follow_note(hyc_gpu *gpu, void *note) {
    return HYC_CHECK(cudaStreamWaitEvent(((hyc_cuda *)gpu)->streams[HYC_MAIN_QUEUE], note, 0));
}

/* A thread with no context would be given one on GPU 0. */
hyc_status hyc_cuda_await_note(hyc_gpu *gpu, void *note) {
    const hyc_cuda_api *api = hyc_loaded_cuda();
    const bool borrowed = borrow_context(api, ((hyc_cuda *)gpu)->context);
    const hyc_status status = HYC_CHECK(cudaEventSynchronize(note));
    if (borrowed)
        api->set_context(nullptr);
    return status;
}

void hyc_cuda_free_note(hyc_gpu *gpu, void *note) {
    if (note && !((hyc_cuda *)gpu)->was_reset)
        cudaEventDestroy(note);
}

/* Lets a stream of the caller's stand in for the main queue.
 *
 * All calls share the instance's memory, so one on another stream must follow the earlier ones. An
 * event after each does that, but costs nearly as much as a launch. So a caller who keeps to one
 * stream is soon spared it, and if that caller does change streams, the host waits once. */
#include "backends/cuda/device.h"

enum { CALLS_TO_TRUST = 16 };

static hyc_status order_after_earlier(hyc_cuda *cuda, cudaStream_t stream) {
    hyc_loan *loan = &cuda->loan;
    unsigned long long id;
    HYC_TRY(cudaStreamGetId(stream, &id));
    if (loan->calls > 0 && id != loan->stream_id) {
        if (loan->has_event)
            HYC_TRY(cudaStreamWaitEvent(stream, loan->ended, 0));
        else
            HYC_TRY(cudaDeviceSynchronize());
        loan->changes_streams = true;
    }
    loan->stream_id = id;
    return HYC_OK;
}

/* The own queue began by clearing the workspace. */
static hyc_status start_lending(hyc_cuda *cuda) {
    HYC_TRY(cudaStreamSynchronize(cuda->streams[HYC_MAIN_QUEUE]));
    return HYC_CHECK(cudaEventCreateWithFlags(&cuda->loan.ended, cudaEventDisableTiming));
}

static hyc_status end_capture(hyc_loan *loan) {
    loan->is_capturing = false;
    return HYC_CHECK(cudaThreadExchangeStreamCaptureMode(&loan->mode));
}

hyc_status hyc_cuda_borrow(hyc_gpu *gpu, hyc_stream callers, bool *captured) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    hyc_loan *loan = &cuda->loan;
    cudaStream_t stream = callers                           ? callers
                          : hyc_has_per_thread_stream(cuda) ? cudaStreamPerThread
                                                            : cudaStreamLegacy;
    enum cudaStreamCaptureStatus capturing;
    HYC_TRY(cudaStreamIsCapturing(stream, &capturing));
    *captured = loan->is_capturing = capturing != cudaStreamCaptureStatusNone;
    if (*captured) { /* so that a routine may still allocate */
        loan->mode = cudaStreamCaptureModeRelaxed;
        HYC_TRY(cudaThreadExchangeStreamCaptureMode(&loan->mode));
        loan->was_captured = true;
    }
    hyc_status status = loan->ended ? HYC_OK : start_lending(cuda);
    if (status == HYC_OK && !*captured)
        status = order_after_earlier(cuda, stream);
    if (status != HYC_OK && *captured)
        end_capture(loan);
    HYC_RETURN_IF_ERROR(status);
    loan->own = cuda->streams[HYC_MAIN_QUEUE];
    cuda->streams[HYC_MAIN_QUEUE] = stream;
    cuda->queues_to_order = 0;
    return HYC_OK;
}

hyc_status hyc_cuda_give_back(hyc_gpu *gpu) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    hyc_loan *loan = &cuda->loan;
    cudaStream_t stream = cuda->streams[HYC_MAIN_QUEUE];
    cuda->streams[HYC_MAIN_QUEUE] = loan->own;
    loan->own = nullptr;
    if (loan->is_capturing)
        return end_capture(loan);
    loan->has_event = ++loan->calls <= CALLS_TO_TRUST || loan->changes_streams;
    return loan->has_event ? HYC_CHECK(cudaEventRecord(loan->ended, stream)) : HYC_OK;
}

/* The stream itself may have been destroyed since. */
hyc_status hyc_cuda_reclaim(hyc_gpu *gpu) {
    hyc_loan *loan = &((hyc_cuda *)gpu)->loan;
    loan->calls = 0;
    if (loan->has_event && !loan->was_captured)
        return HYC_CHECK(cudaEventSynchronize(loan->ended));
    return HYC_CHECK(cudaDeviceSynchronize());
}

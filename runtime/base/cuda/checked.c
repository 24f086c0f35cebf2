#include <hycuda/kit/assertion.h>
#include <hycuda/kit/checked.h>

#include "base/error.h"

static hyc_status status_of(cudaError_t error) {
    switch (error) {
    case cudaErrorMemoryAllocation:
        return HYC_ERROR_MEMORY;
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorNoDevice:
        return HYC_ERROR_NO_GPU;
    default:
        return HYC_ERROR_DEVICE;
    }
}

hyc_status hyc_cuda_outcome(int error, const char *call, const char *file, int line) {
    if (error == cudaSuccess)
        return HYC_OK;
    (void)cudaGetLastError(); /* reported now, so not again by a later check */
    return hyc_error(status_of(error), "%s:%d: %s failed: %s (%s)", file, line, call,
                     cudaGetErrorString(error), cudaGetErrorName(error));
}

hyc_status hyc_wait(hyc_stream stream) {
    hyc_status waited = HYC_CHECK(cudaStreamSynchronize(stream));
    /* Prefer a failed assertion to the CUDA error that it caused, since its message is more useful.
     */
    HYC_TRY(hyc_check_assertions());
    return waited;
}

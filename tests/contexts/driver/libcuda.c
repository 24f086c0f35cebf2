/* Stands in for NVIDIA's driver, and passes each call to the test program. */
#include "base/cuda/driver_api.h"

#include <stdio.h>
#include <stdlib.h>

hyc_cuda_api mock_driver;

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr address) {
    return mock_driver.get_attributes(count, names, values, address);
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    return mock_driver.get_context(context);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return mock_driver.set_context(context);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    return mock_driver.get_context_id(context, id);
}

CUresult cuStreamSynchronize(CUstream stream) {
    return mock_driver.synchronize(stream);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    *mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    return CUDA_SUCCESS;
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr to, cuuint32_t value, unsigned flags) {
    return mock_driver.write(stream, to, value, flags);
}

/* The real runtime library asks this first. It starts only if the mock lacks a function. */
CUresult cuDriverGetVersion(int *version) {
    (void)version;
    fputs("a CUDA function was called that tests/contexts/cuda/mock.c does not have\n", stderr);
    abort();
}

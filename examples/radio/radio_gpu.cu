/* transform of radio.hycuda on the GPU. */
#include "radio_routines.h"

#include <cufft.h>
#include <hycuda/kernel.h>

static void release_plan(void *plan) {
    cufftDestroy(*static_cast<cufftHandle *>(plan));
    delete static_cast<cufftHandle *>(plan);
}

hyc_status radio_transform_gpu(const radio_transform_Args *a, hyc_call *call) {
    /* A plan takes milliseconds to make, so it is kept for as long as n stays the same. */
    auto *plan = static_cast<cufftHandle *>(hyc_kept(call));
    if (!plan) {
        cufftHandle made;
        HYC_TRY(cufftPlan1d(&made, static_cast<int>(a->n), CUFFT_R2C, 1));
        hyc_keep(call, plan = new cufftHandle(made), release_plan);
    }
    HYC_TRY(cufftSetStream(*plan, call->stream));
    /* Out of place, this transform leaves its input as it was. */
    return HYC_CHECK(cufftExecR2C(*plan, const_cast<float *>(a->filtered),
                                  reinterpret_cast<cufftComplex *>(a->spectrum)));
}

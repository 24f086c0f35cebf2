/* by_library of matmul.hycuda on the GPU. */
#include "matmul_routines.h"

#include <cublas_v2.h>
#include <hycuda/kernel.h>

static void release_blas(void *handle) {
    cublasDestroy((cublasHandle_t)handle);
}

hyc_status matmul_by_library_gpu(const matmul_by_library_Args *a, hyc_call *call) {
    /* A handle takes milliseconds to make, so it is kept from call to call. */
    cublasHandle_t blas = (cublasHandle_t)hyc_kept(call);
    if (!blas) {
        HYC_TRY(cublasCreate(&blas));
        hyc_keep(call, blas, release_blas);
    }
    HYC_TRY(cublasSetStream(blas, call->stream));
    /* cuBLAS is column-major, so it sees the transposes, and multiplies them the other way round.
     */
    const float one = 1, zero = 0;
    int64_t a_pitch = hyc_max(a->inner, 1), pitch = hyc_max(a->columns, 1);
    return HYC_CHECK(cublasSgemm_64(blas, CUBLAS_OP_N, CUBLAS_OP_N, a->columns, a->rows, a->inner,
                                    &one, a->b, pitch, a->a, a_pitch, &zero, a->library_product,
                                    pitch));
}

/* The routines of matmul_stubs.hycuda on the GPU. */
#include "matmul_stubs_routines.h"

#include <cublas_v2.h>
#include <hycuda/kernel.h>

constexpr int TILE = 16;

/* Threads outside the product still load and reach the barriers, so the indices are unbounded. */
HYC_KERNEL(multiply)(matmul_stubs_by_hand_Args m) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    HYC_THREAD_2D(y, x);
    int row = threadIdx.y, column = threadIdx.x;
    float sum = 0;
    for (int64_t start = 0; start < m.inner; start += TILE) {
        a[row][column] =
            y < m.rows && start + column < m.inner ? m.a[y * m.inner + start + column] : 0;
        b[row][column] =
            x < m.columns && start + row < m.inner ? m.b[(start + row) * m.columns + x] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a[row][k] * b[k][column];
        __syncthreads();
    }
    if (y < m.rows && x < m.columns)
        m.own_product[y * m.columns + x] = sum;
}

hyc_status matmul_stubs_by_hand_gpu(const matmul_stubs_by_hand_Args *a, hyc_call *call) {
    return HYC_LAUNCH_WITH(multiply,
                           hyc_grid(a->rows, a->columns).block(TILE, TILE).on(call->stream), *a);
}

static void release_blas(void *handle) {
    cublasDestroy((cublasHandle_t)handle);
}

hyc_status matmul_stubs_by_library_gpu(const matmul_stubs_by_library_Args *a, hyc_call *call) {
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

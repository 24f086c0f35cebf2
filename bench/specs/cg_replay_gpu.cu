/* The routines of cg_replay.hycuda on the GPU: one that calls cuBLAS, and four kernels. */
#include "../../examples/common/block_sum.cuh"
#include "cg_formulas.h"

#include <cublas_v2.h>

static void release_blas(void *handle) {
    cublasDestroy((cublasHandle_t)handle);
}

hyc_status cg_replay_begin_gpu(const cg_replay_begin_Args *a, hyc_call *call) {
    /* A handle takes milliseconds to make, so it is kept from call to call. */
    cublasHandle_t blas = (cublasHandle_t)hyc_kept(call);
    if (!blas) {
        HYC_TRY(cublasCreate(&blas));
        hyc_keep(call, blas, release_blas);
        HYC_TRY(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    }
    HYC_TRY(cublasSetStream(blas, call->stream));
    HYC_TRY(cublasDcopy_64(blas, a->n, a->b, 1, a->r, 1));
    HYC_TRY(cublasDcopy_64(blas, a->n, a->b, 1, a->p, 1));
    HYC_TRY(cublasDdot_64(blas, a->n, a->b, 1, a->b, 1, a->bb));
    return HYC_CHECK(cublasDcopy(blas, 1, a->bb, 1, a->rr, 1));
}

HYC_KERNEL(multiply)(cg_replay_multiply_Args a) {
    double part = 0;
    HYC_GRID_STRIDE(i, a.n) {
        part += multiply_row(&a, i);
    }
    add_to_total(a.pq, part);
}

hyc_status cg_replay_multiply_gpu(const cg_replay_multiply_Args *a, hyc_call *call) {
    return HYC_LAUNCH_WITH(multiply, summing_grid(a->n, call->stream), *a);
}

HYC_KERNEL(advance)(cg_replay_advance_Args a) {
    double part = 0;
    HYC_GRID_STRIDE(i, a.n) {
        part += advance_row(&a, i);
    }
    add_to_total(a.rr_next, part);
}

hyc_status cg_replay_advance_gpu(const cg_replay_advance_Args *a, hyc_call *call) {
    return HYC_LAUNCH_WITH(advance, summing_grid(a->n, call->stream), *a);
}

HYC_KERNEL(turn)(cg_replay_turn_Args a) {
    HYC_INDEX(i, a.n);
    turn_row(&a, i);
}

hyc_status cg_replay_turn_gpu(const cg_replay_turn_Args *a, hyc_call *call) {
    return HYC_LAUNCH(turn, a->n, call->stream, *a);
}

HYC_KERNEL(judge)(cg_replay_judge_Args a) {
    HYC_FIRST_THREAD_ONLY {
        judge_iteration(&a);
    }
}

hyc_status cg_replay_judge_gpu(const cg_replay_judge_Args *a, hyc_call *call) {
    return HYC_LAUNCH(judge, 1, call->stream, *a);
}

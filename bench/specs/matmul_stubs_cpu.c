/* The routines of matmul_stubs.hycuda on the CPU, where one loop stands for both. */
#include "matmul_stubs_routines.h"

static void multiply(const float *a, const float *b, float *product, int64_t rows, int64_t inner,
                     int64_t columns) {
#pragma omp parallel for
    for (int64_t y = 0; y < rows; y++) {
        float *row = product + y * columns;
        for (int64_t x = 0; x < columns; x++)
            row[x] = 0;
        for (int64_t k = 0; k < inner; k++)
            for (int64_t x = 0; x < columns; x++)
                row[x] += a[y * inner + k] * b[k * columns + x];
    }
}

hyc_status matmul_stubs_by_hand_cpu(const matmul_stubs_by_hand_Args *a, hyc_call *call) {
    (void)call;
    multiply(a->a, a->b, a->own_product, a->rows, a->inner, a->columns);
    return HYC_OK;
}

hyc_status matmul_stubs_by_library_cpu(const matmul_stubs_by_library_Args *a, hyc_call *call) {
    (void)call;
    multiply(a->a, a->b, a->library_product, a->rows, a->inner, a->columns);
    return HYC_OK;
}

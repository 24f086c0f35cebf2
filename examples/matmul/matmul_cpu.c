/* by_library of matmul.hycuda on the CPU, where a plain loop stands in for the library. */
#include "matmul_routines.h"

hyc_status matmul_by_library_cpu(const matmul_by_library_Args *a, hyc_call *call) {
    (void)call;
#pragma omp parallel for
    for (int64_t i = 0; i < a->rows; i++) {
        float *row = a->library_product + i * a->columns;
        for (int64_t j = 0; j < a->columns; j++)
            row[j] = 0;
        for (int64_t k = 0; k < a->inner; k++)
            for (int64_t j = 0; j < a->columns; j++)
                row[j] += a->a[i * a->inner + k] * a->b[k * a->columns + j];
    }
    return HYC_OK;
}

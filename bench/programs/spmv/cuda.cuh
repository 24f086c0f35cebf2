#include <cusparse.h>

namespace programs::spmv {

Peers cuda(int n, int entries, int *starts, int *columns, double *values, double *x, double *y) {
    static const double one = 1, zero = 0;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    size_t bytes;
    HYC_MUST(cusparseCreate(&handle));
    HYC_MUST(cusparseCreateCsr(&matrix, n, n, entries, starts, columns, values, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    HYC_MUST(cusparseCreateDnVec(&in, n, x, CUDA_R_64F));
    HYC_MUST(cusparseCreateDnVec(&out, n, y, CUDA_R_64F));
    HYC_MUST(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in,
                                     &zero, out, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    void *workspace = gpu_bytes(bytes);
    defer([=] {
        cusparseDestroyDnVec(in);
        cusparseDestroyDnVec(out);
        cusparseDestroySpMat(matrix);
        cusparseDestroy(handle);
    });
    return {{"cuSPARSE", [=] {
                 HYC_MUST(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in,
                                       &zero, out, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT,
                                       workspace));
             }}};
}

} // namespace programs::spmv

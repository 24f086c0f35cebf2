namespace programs::atax {

Peers cuda(int n, const double *a, const double *x, double *y) {
    double *ax = scratch<double>(n);
    return {{"cuBLAS", [=] {
                 const double one = 1, zero = 0;
                 HYC_MUST(cublasDgemv(cublas(), CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, ax, 1));
                 HYC_MUST(cublasDgemv(cublas(), CUBLAS_OP_N, n, n, &one, a, n, ax, 1, &zero, y, 1));
             }}};
}

} // namespace programs::atax

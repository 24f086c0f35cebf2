namespace programs::gemm {

Peers cuda(int n, float alpha, float beta, const float *a, const float *b, float *c) {
    return {{"cuBLAS", [=] {
                 HYC_MUST(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, b, n, a,
                                      n, &beta, c, n));
             }}};
}

} // namespace programs::gemm

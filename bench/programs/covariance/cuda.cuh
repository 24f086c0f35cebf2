namespace programs::covariance {

constexpr int STRIP = 32;

static __global__ void average(int n, int m, const float *__restrict__ samples, float *mean) {
    const int i = thread_index(), first = blockIdx.y * STRIP;
    if (i >= m)
        return;
    float sum = 0;
#pragma unroll
    for (int k = first; k < first + STRIP; k++)
        sum += k < n ? samples[k * m + i] : 0;
    atomicAdd(mean + i, sum / n);
}

static __global__ void centre(int m, const float *samples, const float *mean, float *centred) {
    if (const int i = thread_index(), at = blockIdx.y * m + i; i < m)
        centred[at] = samples[at] - mean[i];
}

static __global__ void mirror(int m, float *matrix) {
    if (const int j = thread_index(), i = blockIdx.y; j < i)
        matrix[i * m + j] = matrix[j * m + i];
}

Peers cuda(int n, int m, const float *samples, float *matrix) {
    float *mean = scratch<float>(m), *centred = scratch<float>(n * m);
    const float scale = 1.0F / (n - 1), zero = 0;
    const auto prepare = [=] {
        HYC_MUST(cudaMemsetAsync(mean, 0, m * sizeof(float)));
        average<<<dim3(blocks_for(m), blocks_for(n, STRIP)), THREADS>>>(n, m, samples, mean);
        centre<<<dim3(blocks_for(m), n), THREADS>>>(m, samples, mean, centred);
    };
    const auto half = [=] {
        prepare();
        HYC_MUST(cublasSsyrk(cublas(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, m, n, &scale, centred,
                             m, &zero, matrix, m));
        mirror<<<dim3(blocks_for(m), m), THREADS>>>(m, matrix);
    };
    const auto whole = [=] {
        prepare();
        HYC_MUST(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_T, m, m, n, &scale, centred, m,
                             centred, m, &zero, matrix, m));
    };
    return {{"cuBLAS syrk", half}, {"cuBLAS gemm", whole}};
}

} // namespace programs::covariance

#include "gemm.h"

namespace programs::gemm {

Peers cuda(int n, float alpha, float beta, const float *a, const float *b, float *c);

static void openmp(long n, float alpha, float beta, const float *a, const float *b, float *c) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        float *__restrict row = c + i * n;
        for (long j = 0; j < n; j++)
            row[j] *= beta;
        for (long k = 0; k < n; k++)
            for (long j = 0; j < n; j++)
                row[j] += alpha * a[i * n + k] * b[k * n + j];
    }
}

static void race(Race &race) {
    const size_t n = race.large ? 2048 : 256;
    const auto a = race.array<float>(INPUT, {n, n}, -1, 1);
    const auto b = race.array<float>(INPUT, {n, n}, -1, 1);
    const auto c = race.array<float>(INOUT, {n, n}, -1, 1);
    const gemm_cpp::Params p;
    race.tolerance = 1e-4;
    race.run<gemm_cpp::gemm>(
        p, [&] { return cuda(n, p.alpha, p.beta, a.gpu, b.gpu, c.gpu); },
        [&] { openmp(n, p.alpha, p.beta, a.host, b.host, c.host); });
}

} // namespace programs::gemm

#include "covariance.h"

namespace programs::covariance {

Peers cuda(int n, int m, const float *samples, float *matrix);

/* Like PolyBench's own code, it makes one triangle and mirrors it. */
static void openmp(long n, long m, const float *samples, float *matrix, float *centred) {
    std::vector<float> means(m);
    float *mean = means.data();
#pragma omp parallel
    {
#pragma omp for reduction(+ : mean[ : m])
        for (long k = 0; k < n; k++)
            for (long i = 0; i < m; i++)
                mean[i] += samples[k * m + i] / float(n);
#pragma omp for
        for (long k = 0; k < n; k++)
            for (long i = 0; i < m; i++)
                centred[k * m + i] = samples[k * m + i] - mean[i];
#pragma omp for schedule(dynamic)
        for (long i = 0; i < m; i++) {
            float *__restrict row = matrix + i * m;
            std::fill(row + i, row + m, 0);
            for (long k = 0; k < n; k++)
                for (long j = i; j < m; j++)
                    row[j] += centred[k * m + i] / float(n - 1) * centred[k * m + j];
        }
#pragma omp for nowait
        for (long i = 0; i < m; i++)
            for (long j = 0; j < i; j++)
                matrix[i * m + j] = matrix[j * m + i];
    }
}

/* PolyBench's medium and largest sizes. */
static void race(Race &race) {
    const size_t n = race.large ? 3000 : 260, m = race.large ? 2600 : 240;
    const auto samples = race.array<float>(INPUT, {n, m}, 0, 1);
    const auto matrix = race.array<float>(OUTPUT, {m, m});
    float *centred = host_scratch<float>(n * m);
    race.tolerance = 1e-4;
    race.run<covariance_cpp::covariance>(
        {}, [&] { return cuda(n, m, samples.gpu, matrix.gpu); },
        [&] { openmp(n, m, samples.host, matrix.host, centred); });
}

} // namespace programs::covariance

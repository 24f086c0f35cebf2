#include "atax.h"

namespace programs::atax {

Peers cuda(int n, const double *a, const double *x, double *y);

/* A row is still in the cache for its second use. */
static void openmp(long n, const double *a, const double *x, double *y) {
    std::fill_n(y, n, 0);
#pragma omp parallel for reduction(+ : y[ : n])
    for (long i = 0; i < n; i++) {
        const double *row = a + i * n, ax = std::inner_product(row, row + n, x, 0.0);
        for (long j = 0; j < n; j++)
            y[j] += row[j] * ax;
    }
}

static void race(Race &race) {
    const size_t n = race.large ? 8192 : 1024;
    const auto a = race.array<double>(INPUT, {n, n}, -1, 1);
    const auto x = race.array<double>(INPUT, {n}, -1, 1);
    const auto y = race.array<double>(OUTPUT, {n});
    race.tolerance = 1e-12;
    race.run<atax_cpp::atax>(
        {}, [&] { return cuda(n, a.gpu, x.gpu, y.gpu); },
        [&] { openmp(n, a.host, x.host, y.host); });
}

} // namespace programs::atax

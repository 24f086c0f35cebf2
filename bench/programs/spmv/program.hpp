#include "spmv.h"

namespace programs::spmv {

Peers cuda(int n, int entries, int *starts, int *columns, double *values, double *x, double *y);

static void openmp(long n, const int *starts, const int *columns, const double *values,
                   const double *x, double *y) {
#pragma omp parallel for schedule(dynamic, 512)
    for (long i = 0; i < n; i++) {
        double sum = 0;
#pragma GCC novector
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[i] = sum;
    }
}

/* The rows' lengths have a Pareto distribution, from 4 up. */
static void race(Race &race) {
    const size_t n = race.large ? 1 << 20 : 1 << 15;
    const auto starts = race.array<int>(INPUT, {n + 1});
    starts[0] = 0;
    for (size_t i = 0; i < n; i++)
        starts[i + 1] = starts[i] + int(std::min(4 / std::pow(noise(i), 0.77), n / 20.0));
    const size_t entries = starts[n];
    const auto columns = race.array<int>(INPUT, {entries}, 0, n);
#pragma omp parallel for
    for (size_t i = 0; i < n; i++)
        std::sort(columns.host + starts[i], columns.host + starts[i + 1]);
    const auto values = race.array<double>(INPUT, {entries}, -1, 1);
    const auto x = race.array<double>(INPUT, {n}, -1, 1);
    const auto y = race.array<double>(OUTPUT, {n});
    race.tolerance = 1e-12;
    race.run<spmv_cpp::spmv>(
        {}, [&] { return cuda(n, entries, starts.gpu, columns.gpu, values.gpu, x.gpu, y.gpu); },
        [&] { openmp(n, starts.host, columns.host, values.host, x.host, y.host); });
}

} // namespace programs::spmv

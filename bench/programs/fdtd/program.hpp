#include "fdtd.h"

namespace programs::fdtd {

Peers cuda(int rows, int cols, int steps, const double *source, double *ex, double *ey, double *hz);

static void openmp(long rows, long cols, int steps, const double *source, double *ex, double *ey,
                   double *hz) {
#pragma omp parallel
    for (int t = 0; t < steps; t++) {
#pragma omp for
        for (long y = 0; y < rows; y++) {
            for (long i = y * cols; i < (y + 1) * cols; i++)
                ey[i] = y == 0 ? source[t] : ey[i] - 0.5 * (hz[i] - hz[i - cols]);
            for (long i = y * cols + 1; i < (y + 1) * cols; i++)
                ex[i] -= 0.5 * (hz[i] - hz[i - 1]);
        }
#pragma omp for
        for (long y = 0; y < rows - 1; y++)
            for (long i = y * cols; i < (y + 1) * cols - 1; i++)
                hz[i] -= 0.7 * (ex[i + 1] - ex[i] + ey[i + cols] - ey[i]);
    }
}

/* PolyBench's medium grid, and its largest for fewer steps. */
static void race(Race &race) {
    const size_t rows = race.large ? 2000 : 200, cols = race.large ? 2600 : 240;
    const size_t steps = race.large ? 50 : 100;
    const auto source = race.array<double>(INPUT, {steps}, -1, 1);
    const auto field = [&] { return race.array<double>(INOUT, {rows, cols}, -1, 1); };
    const auto ex = field(), ey = field(), hz = field();
    race.tolerance = 1e-11;
    race.run<fdtd_cpp::fdtd>(
        {}, [&] { return cuda(rows, cols, steps, source.gpu, ex.gpu, ey.gpu, hz.gpu); },
        [&] { openmp(rows, cols, steps, source.host, ex.host, ey.host, hz.host); });
}

} // namespace programs::fdtd

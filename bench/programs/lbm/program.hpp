#include "formulas.hpp"
#include "lbm.h"

namespace programs::lbm {

Peers cuda(int n, int steps, float omega, const uint8_t *solid, float *f);

static void openmp(long n, int steps, float omega, const uint8_t *solid, float *f, float *next) {
    const auto edge = wrap_to(n);
    for (int k = 0; k < steps; k++, std::swap(f, next))
#pragma omp parallel for
        for (long y = 0; y < n; y++) {
            const float *rows[] = {f + edge(y + 1) * n, f + y * n, f + edge(y - 1) * n};
            along_row(n, 1, edge, [=](long x, auto at) {
                const auto pull = [&](int q, int cy, int cx) {
                    return rows[cy + 1][q * n * n + at(x - cx)];
                };
                const auto push = [&](int q, float value) { next[(q * n + y) * n + x] = value; };
                flow(solid[y * n + x], omega, pull, push, Directions());
            });
        }
}

/* One cell in fifty is solid. */
static void race(Race &race) {
    const size_t n = race.large ? 2048 : 256;
    const auto solid = race.array<uint8_t>(INPUT, {n, n}, 0.02, 1.02);
    const auto f = race.array<float>(INOUT, {9, n, n}, 0.98, 1.02);
#pragma omp parallel for
    for (long i = 0; i < f.count; i++)
        f[i] *= weight_of(int(i / solid.count));
    float *next = host_scratch<float>(f.count);
    const lbm_cpp::Params p;
    race.tolerance = 1e-4;
    race.run<lbm_cpp::lbm>(
        p, [&] { return cuda(n, p.steps, p.omega, solid.gpu, f.gpu); },
        [&] { openmp(n, p.steps, p.omega, solid.host, f.host, next); });
}

} // namespace programs::lbm

#include "formulas.hpp"
#include "hotspot.h"

namespace programs::hotspot {

/* The steps are a multiple of 16. */
Peers cuda(int n, int steps, const float *power, float *t);

static void openmp(long n, int steps, const float *power, float *t, float *next) {
    const auto edge = clamp_to(n);
    for (int step = 0; step < steps; step++, std::swap(t, next))
#pragma omp parallel for
        for (long y = 0; y < n; y++) {
            const float *row = t + y * n, *up = t + edge(y - 1) * n, *down = t + edge(y + 1) * n;
            along_row(n, 1, edge, [=](long x, auto at) {
                next[y * n + x] = conducted(row[x], row[at(x - 1)] + row[at(x + 1)],
                                            up[x] + down[x], power[y * n + x]);
            });
        }
}

static void race(Race &race) {
    const size_t n = race.large ? 8192 : 512;
    hotspot_cpp::Params p;
    p.steps = race.large ? 32 : 400;
    const auto power = race.array<float>(INPUT, {n, n}, 0, 1);
    const auto t = race.array<float>(INOUT, {n, n}, 320, 345);
    float *next = host_scratch<float>(n * n);
    race.tolerance = 2e-5;
    race.run<hotspot_cpp::hotspot>(
        p, [&] { return cuda(n, p.steps, power.gpu, t.gpu); },
        [&] { openmp(n, p.steps, power.host, t.host, next); });
}

} // namespace programs::hotspot

#include "../npb.h"
#include "nas_ep.h"

namespace programs::nas_ep {

Peers cuda(int64_t pairs, double *sums, int *rings);

/* A batch is drawn in vectors, from a table of the multiplier's powers, and then counted. */
static void openmp(long pairs, double *sums, int *rings) {
    constexpr int BATCH = 1024, REJECTED = 10;
    uint64_t powers[BATCH];
    for (int k = 0; k < BATCH; k++)
        powers[k] = npb_skip(1, 2 * k + 1);
    double sum_x = 0, sum_y = 0;
    int counts[REJECTED + 1] = {};
#pragma omp parallel for reduction(+ : sum_x, sum_y, counts)
    for (long first = 0; first < pairs; first += BATCH) {
        const uint64_t state = npb_skip(271828183, 2 * first);
        int ring[BATCH];
#pragma omp simd reduction(+ : sum_x, sum_y)
        for (int k = 0; k < BATCH; k++) {
            const double x = 2 * npb_value(state * powers[k]) - 1;
            const double y = 2 * npb_value(state * NPB_MULTIPLIER * powers[k]) - 1;
            const double t = std::fmin(x * x + y * y, 1), scale = std::sqrt(-2 * std::log(t) / t);
            sum_x += x * scale;
            sum_y += y * scale;
            ring[k] = t < 1 ? int(std::fmax(std::abs(x), std::abs(y)) * scale) : REJECTED;
        }
        for (const int found : ring)
            counts[found]++;
    }
    sums[0] = sum_x;
    sums[1] = sum_y;
    std::copy_n(counts, REJECTED, rings);
}

/* Classes S and A. */
static void race(Race &race) {
    nas_ep_cpp::Params p;
    p.pairs = race.large ? 1 << 28 : 1 << 24;
    const auto sums = race.array<double>(OUTPUT, {2});
    const auto rings = race.array<int>(OUTPUT, {10});
    race.expect(sums, race.large ? std::vector{-4.295875165629892e3, -1.580732573678431e4}
                                 : std::vector{-3.247834652034740e3, -6.958407078382297e3});
    race.tolerance = 1e-8;
    race.run<nas_ep_cpp::nas_ep>(
        p, [&] { return cuda(p.pairs, sums.gpu, rings.gpu); },
        [&] { openmp(p.pairs, sums.host, rings.host); });
}

} // namespace programs::nas_ep

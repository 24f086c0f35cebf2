#include "fir.h"

namespace programs::fir {

constexpr int TAPS = 64, STRIP = 128;

Peers cuda(int n, const float *weights, const float *signal, float *output);

/* A strip's sums stay in registers. */
static void openmp(long n, const float *weights, const float *signal, float *output) {
#pragma omp parallel for
    for (long first = 0; first < n; first += STRIP) {
        float sums[STRIP] = {};
        for (int k = 0; k < TAPS; k++)
#pragma omp simd
            for (int i = 0; i < STRIP; i++)
                sums[i] += weights[k] * signal[first + i + k];
        std::ranges::copy(sums, output + first);
    }
}

static void race(Race &race) {
    const size_t n = race.large ? 1 << 25 : 1 << 18;
    const auto weights = race.array<float>(INPUT, {TAPS}, -1, 1);
    const auto signal = race.array<float>(INPUT, {n + TAPS - 1}, -1, 1);
    const auto output = race.array<float>(OUTPUT, {n});
    race.tolerance = 1e-5;
    race.run<fir_cpp::fir>(
        {}, [&] { return cuda(n, weights.gpu, signal.gpu, output.gpu); },
        [&] { openmp(n, weights.host, signal.host, output.host); });
}

} // namespace programs::fir

#include "gaussian.h"

namespace programs::gaussian {

constexpr int RADIUS = 8, TAPS = 2 * RADIUS + 1;

Peers cuda(int rows, int cols, const float *weights, const float *image, float *blurred);

static void add_rows(long n, const float *weights, const float *const *rows, float *__restrict to) {
    for (long x = 0; x < n; x++) {
        float sum = 0;
#pragma GCC unroll TAPS
        for (int k = 0; k < TAPS; k++)
            sum += weights[k] * rows[k][x];
        to[x] = sum;
    }
}

/* Each row goes through both directions while it is in the cache. */
static void openmp(long rows, long cols, const float *weights, const float *image, float *blurred) {
#pragma omp parallel
    {
        std::vector<float> down(cols), padded(cols + 2 * RADIUS);
        const float *above[TAPS], *shifted[TAPS];
#pragma omp for
        for (long y = 0; y < rows; y++) {
            for (int k = 0; k < TAPS; k++) {
                above[k] = image + clamp_to(rows)(y + k - RADIUS) * cols;
                shifted[k] = padded.data() + k;
            }
            add_rows(cols, weights, above, down.data());
            pad_row(down.data(), cols, RADIUS, padded.data());
            add_rows(cols, weights, shifted, blurred + y * cols);
        }
    }
}

static void race(Race &race) {
    const size_t rows = race.large ? 4320 : 480, cols = race.large ? 7680 : 640;
    const auto weights = race.array<float>(INPUT, {TAPS});
    for (int k = -RADIUS; k <= RADIUS; k++)
        weights[k + RADIUS] = 0.133F * expf(-k * k / 18.0F);
    const auto image = race.array<float>(INPUT, {rows, cols}, 0, 1);
    const auto blurred = race.array<float>(OUTPUT, {rows, cols});
    race.tolerance = 1e-5;
    race.run<gaussian_cpp::gaussian>(
        {}, [&] { return cuda(rows, cols, weights.gpu, image.gpu, blurred.gpu); },
        [&] { openmp(rows, cols, weights.host, image.host, blurred.host); });
}

} // namespace programs::gaussian

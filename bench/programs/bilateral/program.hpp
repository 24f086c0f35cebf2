#include "bilateral.h"

namespace programs::bilateral {

Peers cuda(int rows, int cols, float distance, float contrast, const float *image, float *smooth);

static void openmp(long rows, long cols, float distance, float contrast, const float *image,
                   float *smooth) {
#pragma omp parallel for
    for (long y = 0; y < rows; y++) {
        std::vector<float> totals(2 * cols), padded(cols + 6);
        float *sums = totals.data(), *weights = sums + cols;
        for (int i = -3; i <= 3; i++) {
            pad_row(image + clamp_to(rows)(y + i) * cols, cols, 3, padded.data());
            for (int j = -3; j <= 3; j++)
#pragma omp simd
                for (long x = 0; x < cols; x++) {
                    const float other = padded[x + 3 + j], gap = other - image[y * cols + x];
                    const float weight = expf(-distance * (i * i + j * j) - contrast * gap * gap);
                    sums[x] += weight * other;
                    weights[x] += weight;
                }
        }
        for (long x = 0; x < cols; x++)
            smooth[y * cols + x] = sums[x] / weights[x];
    }
}

static void race(Race &race) {
    const size_t rows = race.large ? 2160 : 480, cols = race.large ? 3840 : 640;
    const auto image = race.array<float>(INPUT, {rows, cols}, 0, 1);
    const auto smooth = race.array<float>(OUTPUT, {rows, cols});
    const bilateral_cpp::Params p;
    race.tolerance = 1e-5;
    race.run<bilateral_cpp::bilateral>(
        p, [&] { return cuda(rows, cols, p.distance, p.contrast, image.gpu, smooth.gpu); },
        [&] { openmp(rows, cols, p.distance, p.contrast, image.host, smooth.host); });
}

} // namespace programs::bilateral

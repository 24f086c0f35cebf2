#include "formulas.hpp"
#include "srad.h"

namespace programs::srad {

Peers cuda(int n, int steps, float lambda, float *image);

template <class Pixel>
static void each_pixel(long n, const float *image, Pixel pixel) {
    const auto edge = clamp_to(n);
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
        const long row = y * n, up = edge(y - 1) * n, down = edge(y + 1) * n;
        along_row(n, 1, edge, [=](long x, auto at) {
            const long east = row + at(x + 1);
            pixel({image[row + x], image[up + x], image[down + x], image[row + at(x - 1)],
                   image[east]},
                  row + x, down + x, east);
        });
    }
}

static void openmp(long n, int steps, float lambda, float *image, float *next, float *c) {
    for (int k = 0; k < steps; k++, std::swap(image, next)) {
        double sum = 0, squares = 0;
        for (long y = 0; y < CORNER; y++)
            for (const float value : std::span(image + y * n, CORNER)) {
                sum += value;
                squares += value * value;
            }
        const float speckle = speckle_of(sum, squares);
        each_pixel(n, image,
                   [=](Cross at, long i, long, long) { c[i] = conductance(at, speckle); });
        each_pixel(n, image, [=](Cross at, long i, long south, long east) {
            next[i] = diffused(at, lambda, c[i], c[south], c[east]);
        });
    }
}

static void race(Race &race) {
    const size_t n = race.large ? 4096 : 512;
    const auto image = race.array<float>(INOUT, {n, n}, 1, std::exp(1));
    float *next = host_scratch<float>(n * n), *c = host_scratch<float>(n * n);
    const srad_cpp::Params p;
    race.tolerance = 1e-3;
    race.run<srad_cpp::srad>(
        p, [&] { return cuda(n, p.steps, p.lambda, image.gpu); },
        [&] { openmp(n, p.steps, p.lambda, image.host, next, c); });
}

} // namespace programs::srad

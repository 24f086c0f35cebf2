/* Built with -ffast-math, which gives it glibc's vector maths. */
#include "bench/numbers/cpu_peers.h"

#include <complex.h>
#include <math.h>

/* Only the low 32 bits count. In this form GCC uses its widest vectors. */
typedef struct words {
    uint64_t x, y, z, w;
} words;

[[gnu::always_inline]] static inline words philox(uint64_t seed, uint64_t stream, uint32_t block) {
    words c = {block, 0, stream, stream >> 32};
    uint32_t low = (uint32_t)seed, high = (uint32_t)(seed >> 32);
#pragma GCC unroll 10
    for (int k = 0; k < 10; k++, low += 0x9E3779B9, high += 0xBB67AE85) {
        const uint64_t p = 0xD2511F53 * (c.x & UINT32_MAX), q = 0xCD9E8D57 * (c.z & UINT32_MAX);
        c = (words){q >> 32 ^ c.y ^ low, q, p >> 32 ^ c.w ^ high, p};
    }
    return c;
}

static inline float unit(uint32_t word) {
    return (float)word * 0x1p-32F + 0x1p-33F;
}

/* The growth over one step. A cosine beside the sine would become a scalar call for both. */
[[gnu::always_inline]] static inline float growth(float drift, float spread, uint32_t x, uint32_t y,
                                                  float quarters) {
    const float normal = sqrtf(-2 * logf(unit(x))) * sinf((4 * unit(y) + quarters) * (float)M_PI_2);
    return expf(drift + spread * normal);
}

double european_by_openmp(int64_t n, uint64_t seed, float drift, float spread) {
    double total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++) {
        const words c = philox(seed, i, 0);
        total += fmaxf(growth(drift, spread, c.x, c.y, 0) - 1, 0) +
                 fmaxf(growth(drift, spread, c.x, c.y, 1) - 1, 0) +
                 fmaxf(growth(drift, spread, c.z, c.w, 0) - 1, 0) +
                 fmaxf(growth(drift, spread, c.z, c.w, 1) - 1, 0);
    }
    return total;
}

/* Several paths take four steps together, so both counts are multiples. */
double asian_by_openmp(int64_t n, uint64_t seed, float drift, float spread, int steps) {
    enum { PATHS = 64 };
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t first = 0; first < n; first += PATHS) {
        float prices[PATHS], sums[PATHS] = {};
        for (int p = 0; p < PATHS; p++)
            prices[p] = 1;
        for (int block = 0; block < steps / 4; block++)
            for (int p = 0; p < PATHS; p++) {
                const words c = philox(seed, first + p, block);
                sums[p] += prices[p] *= growth(drift, spread, c.x, c.y, 0);
                sums[p] += prices[p] *= growth(drift, spread, c.x, c.y, 1);
                sums[p] += prices[p] *= growth(drift, spread, c.z, c.w, 0);
                sums[p] += prices[p] *= growth(drift, spread, c.z, c.w, 1);
            }
        for (int p = 0; p < PATHS; p++)
            total += fmaxf(sums[p] / (float)steps - 1, 0);
    }
    return total;
}

int64_t darts_by_openmp(int64_t n, uint64_t seed) {
    int64_t hits = 0;
#pragma omp parallel for simd reduction(+ : hits)
    for (int64_t i = 0; i < n; i++) {
        const words c = philox(seed, i, 0);
        hits += unit(c.x) * unit(c.x) + unit(c.y) * unit(c.y) <= 1;
    }
    return hits;
}

void mix_by_openmp(int64_t n, const void *a, const void *b, void *y) {
    const float complex *first = a, *second = b;
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        ((float complex *)y)[i] = first[i] * conjf(second[i]) + 0.5F * first[i];
}

void blend_by_openmp(int64_t n, const void *a, const void *b, void *y) {
    __extension__ typedef _Float16 half;
    const half *first = a, *second = b;
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        ((half *)y)[i] = (half)(0.5F * (float)first[i] + (float)second[i]);
}

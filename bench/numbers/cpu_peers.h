/* The same work as the specs, in OpenMP loops that vectorise. */
#ifndef BENCH_NUMBERS_CPU_PEERS_H
#define BENCH_NUMBERS_CPU_PEERS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

double european_by_openmp(int64_t n, uint64_t seed, float drift, float spread);
double asian_by_openmp(int64_t n, uint64_t seed, float drift, float spread, int steps);
int64_t darts_by_openmp(int64_t n, uint64_t seed);
void mix_by_openmp(int64_t n, const void *a, const void *b, void *y);
void blend_by_openmp(int64_t n, const void *a, const void *b, void *y);

#ifdef __cplusplus
}
#endif

#endif

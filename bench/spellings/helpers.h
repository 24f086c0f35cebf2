/* The workloads' arithmetic, for the spellings that keep it out of the body. */
#ifndef BENCH_SPELLINGS_HELPERS_H
#define BENCH_SPELLINGS_HELPERS_H

#include <hycuda/kernel.h>

#define ORBIT(value, terms)                                                                        \
    do {                                                                                           \
        for (int term = 0; term < (terms); term++)                                                 \
            (value) = 0.25F * sinf(value) + 0.5F * cosf(value);                                    \
    } while (0)

static inline HYC_CALLABLE float orbit_of(float value, int terms) {
    for (int term = 0; term < terms; term++)
        value = 0.25F * sinf(value) + 0.5F * cosf(value);
    return value;
}

static inline HYC_CALLABLE float square_of(float value) {
    return value * value;
}

/* `value` is at least 0, and less than 1. */
static inline HYC_CALLABLE int bin_of(float value, int bins) {
    return (int)(value * (float)bins);
}

#endif

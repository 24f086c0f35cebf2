/* The random numbers of the NAS Parallel Benchmarks: a multiplicative generator modulo 2^46. */
#ifndef BENCH_PROGRAMS_NPB_H
#define BENCH_PROGRAMS_NPB_H

#include <hycuda/kernel.h>

#define NPB_MULTIPLIER UINT64_C(1220703125)
#define NPB_MASK ((UINT64_C(1) << 46) - 1)

static inline HYC_CALLABLE double npb_value(uint64_t state) {
    return (double)(int64_t)(state & NPB_MASK) * 0x1p-46;
}

static inline HYC_CALLABLE double npb_draw(uint64_t *state) {
    return npb_value(*state *= NPB_MULTIPLIER);
}

/* The state after so many draws. */
static inline HYC_CALLABLE uint64_t npb_skip(uint64_t state, uint64_t draws) {
    for (uint64_t power = NPB_MULTIPLIER; draws > 0; draws >>= 1) {
        state *= draws & 1 ? power : 1;
        power *= power;
    }
    return state;
}

#endif

/* Between a float and the bits of a half or a bfloat16, rounding to nearest even.
 *
 * GCC has its own conversions, but vectorises none of them without AVX512-FP16. These use integers
 * and no branches, so they vectorise everywhere. */
#ifndef HYCUDA_NUMBERS_ROUNDING_H
#define HYCUDA_NUMBERS_ROUNDING_H

#include <hycuda/kit/qualifiers.h>
#include <stdint.h>

#define HYC_ROUNDING_INLINE __attribute__((unused, always_inline)) static inline HYC_CALLABLE

HYC_ROUNDING_INLINE uint32_t hyc_bits_of(float x) {
    uint32_t bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

HYC_ROUNDING_INLINE float hyc_float_of(uint32_t bits) {
    float x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

HYC_ROUNDING_INLINE float hyc_same_float(float x) {
    return x;
}

/* A half has 13 bits fewer after the point. The rest are bits of floats. */
enum {
    HYC_HALF_SHIFT = 13,
    HYC_HALF_BIAS = 112 << 23,     /* between the two exponents */
    HYC_HALF_SMALLEST = 113 << 23, /* normal half */
    HYC_HALF_TOO_LARGE = 143 << 23,
    HYC_INFINITY_BITS = 255 << 23
};

HYC_ROUNDING_INLINE float hyc_half_value(uint16_t bits) {
#if HYC_ON_DEVICE
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
#else
    const int32_t size = ((bits & 0x7FFF) << HYC_HALF_SHIFT) + HYC_HALF_BIAS;
    const float subnormal = hyc_float_of(size + (1 << 23)) - hyc_float_of(HYC_HALF_SMALLEST);
    const uint32_t normal = size >= HYC_HALF_TOO_LARGE ? size + HYC_HALF_BIAS : size;
    const uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    return hyc_float_of((size < HYC_HALF_SMALLEST ? hyc_bits_of(subnormal) : normal) | sign);
#endif
}

HYC_ROUNDING_INLINE uint16_t hyc_half_bits(float x) {
#if HYC_ON_DEVICE
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    const int32_t size = (int32_t)(hyc_bits_of(x) & INT32_MAX);
    const uint32_t odd = size >> HYC_HALF_SHIFT & 1;
    const uint32_t normal = ((uint32_t)size - HYC_HALF_BIAS + 0xFFF + odd) >> HYC_HALF_SHIFT;
    /* The last place of 0.5 is that of a subnormal half, so the addition rounds. */
    const uint32_t subnormal = hyc_bits_of(hyc_float_of(size) + 0.5F) - hyc_bits_of(0.5F);
    const uint32_t finite = size < HYC_HALF_SMALLEST ? subnormal : normal;
    const uint32_t special = size > HYC_INFINITY_BITS ? 0x7E00 : 0x7C00;
    return (uint16_t)((size < HYC_HALF_TOO_LARGE ? finite : special) |
                      (hyc_bits_of(x) >> 16 & 0x8000));
#endif
}

HYC_ROUNDING_INLINE float hyc_bfloat16_value(uint16_t bits) {
    return hyc_float_of((uint32_t)bits << 16);
}

HYC_ROUNDING_INLINE uint16_t hyc_bfloat16_bits(float x) {
#if HYC_ON_DEVICE && __CUDA_ARCH__ >= 800
    uint16_t bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    const uint32_t bits = hyc_bits_of(x), quiet = 1 << 22;
    return (uint16_t)((x != x ? bits | quiet : bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
#endif
}

#endif

/* Keeps fusion from changing a value on the CPU. GCC may contract a multiplication at the end of
 * one body with an addition in the next, and the product is then never rounded to its buffer's
 * type.
 *
 * So what one body hands to the next is ORed with a zero that the compiler does not know. That
 * needs no compiler flag, leaves contraction within a body alone, and vectorises. (GCC 16's
 * vectoriser drops __builtin_assoc_barrier, and an empty asm on each value keeps the loop scalar.)
 * Clang contracts only within an expression, unless it is told otherwise. */
#ifndef HYCUDA_LOOPS_ROUND_H
#define HYCUDA_LOOPS_ROUND_H

#include <hycuda/algorithm.h>

static inline uint32_t hyc_unknown_zero(void) {
    uint32_t zero = 0;
    __asm__("" : "+r"(zero));
    return zero;
}

/* Begins a nest's body and its loops, so that Clang too adds a product to its total in one step. */
#if defined(__clang__) && !defined(__CUDACC__)
#define HYC_CONTRACT_TERMS _Pragma("clang fp contract(fast)")
#else
#define HYC_CONTRACT_TERMS
#endif

#ifndef __cplusplus

#ifdef __clang__
#define HYC_NEEDS_ROUNDING(T) 0
#else
#define HYC_NEEDS_ROUNDING(T) (!HYC_IS_INTEGER(HYC_KIND_AT((T *)0)))
#endif

/* The words of a T are as wide as its alignment, and so mostly as wide as its members. They are
 * spelled out, since GCC does not follow values through a loop early enough to vectorise. More than
 * these go through memory. */
enum { HYC_ROUNDED_WORDS = 16 };

// clang-format off
#define HYC_WORD(T) __typeof__(__builtin_choose_expr(_Alignof(T) >= 8, (uint64_t)0,             \
    __builtin_choose_expr(_Alignof(T) == 4, (uint32_t)0,                                        \
    __builtin_choose_expr(_Alignof(T) == 2, (uint16_t)0, (uint8_t)0))))
#define HYC_EACH_WORD(each, ...)                                                               \
    each(0, __VA_ARGS__) each(1, __VA_ARGS__) each(2, __VA_ARGS__) each(3, __VA_ARGS__)     \
    each(4, __VA_ARGS__) each(5, __VA_ARGS__) each(6, __VA_ARGS__) each(7, __VA_ARGS__)     \
    each(8, __VA_ARGS__) each(9, __VA_ARGS__) each(10, __VA_ARGS__) each(11, __VA_ARGS__)   \
    each(12, __VA_ARGS__) each(13, __VA_ARGS__) each(14, __VA_ARGS__) each(15, __VA_ARGS__)
// clang-format on

#define HYC_THROUGH_MEMORY(address) __asm__ volatile("" : : "r"(address) : "memory")

#define HYC_ROUND_IN_MEMORY(k, Word)                                                               \
    if ((k) * sizeof(Word) < bytes) {                                                              \
        Word word;                                                                                 \
        __builtin_memcpy(&word, values + (k) * sizeof word, sizeof word);                          \
        word |= zero;                                                                              \
        __builtin_memcpy(values + (k) * sizeof word, &word, sizeof word);                          \
    }

static inline __attribute__((always_inline)) void hyc_round(char *values, size_t bytes,
                                                            size_t word_bytes, uint32_t zero) {
    if (!__builtin_constant_p(bytes) || bytes > HYC_ROUNDED_WORDS * word_bytes ||
        word_bytes < sizeof(uint32_t)) {
        HYC_THROUGH_MEMORY(values);
    } else if (word_bytes == sizeof(uint64_t)) {
        HYC_EACH_WORD(HYC_ROUND_IN_MEMORY, uint64_t)
    } else {
        HYC_EACH_WORD(HYC_ROUND_IN_MEMORY, uint32_t)
    }
}

/* For a float or double that is known to be a product. The compiler contracts the addition of an
 * unknown minus zero with it, which rounds it and costs no instruction. It is not for other values,
 * since it would change a signalling NaN that a body only copies. */
#define HYC_ROUND_PRODUCT(T, value)                                                                \
    if (HYC_NEEDS_ROUNDING(T))                                                                     \
    (value) += -(T)(int32_t)hyc_in->hyc_zero

/* For any element or row. */
#define HYC_ROUND(T, values, count)                                                                \
    if (HYC_NEEDS_ROUNDING(T))                                                                     \
    hyc_round((char *)(values), (count) * sizeof(T), sizeof(HYC_WORD(T)), hyc_in->hyc_zero)

#elif defined(__CUDACC__)

/* Only the point functions of stencils round on the GPU, where a chain has branches instead. */
template <class T>
__device__ __forceinline__ void hyc_round(T *value, uint32_t zero) {
    enum { WORDS = sizeof(T) / sizeof(uint32_t) };
    if constexpr (WORDS > 0) {
        uint32_t words[WORDS];
        memcpy(words, value, sizeof words);
#pragma unroll
        for (int k = 0; k < WORDS; k++)
            words[k] |= zero;
        memcpy((void *)value, words, sizeof words);
    }
}

__device__ __forceinline__ void hyc_round(double *value, uint32_t zero) {
    *value = __hiloint2double(__double2hiint(*value), __double2loint(*value) | (int)zero);
}

#define HYC_ROUND_PRODUCT(T, value) (value) += -(T)(int32_t)hyc_in->hyc_zero
#define HYC_ROUND(T, values, count) hyc_round(values, hyc_in->hyc_zero)

#endif

#endif

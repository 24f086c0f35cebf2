#include "exec/scan_loops.h"

/* Vectors that every x86-64 and Arm processor has, at any address. */
typedef uint32_t words [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]];
typedef uint64_t __attribute__((may_alias)) long_word;

/* Integers wrap around, so their signs play no part. */
#define DEFINE_LOOPS(name, T, Sum, member)                                                         \
    static hyc_sum sum_##name(const void *data, int64_t count) {                                   \
        enum { LANES = 8 };                                                                        \
        const T *terms = data;                                                                     \
        Sum lanes[LANES] = {}, sum = 0;                                                            \
        for (; count >= LANES; count -= LANES, terms += LANES)                                     \
            _Pragma("GCC unroll 8") for (int k = 0; k < LANES; k++) lanes[k] += terms[k];          \
        for (int k = 0; k < LANES; k++)                                                            \
            sum += lanes[k] + (k < count ? terms[k] : 0);                                          \
        return (hyc_sum){.member = sum};                                                           \
    }                                                                                              \
    static void scan_##name(void *data, int64_t count, hyc_sum before, bool has_total) {           \
        typeof(T) *terms = data;                                                                   \
        Sum sum = (Sum)before.member;                                                              \
        _Pragma("GCC unroll 4") for (int64_t k = 0; k < count; k++) {                              \
            const Sum term = terms[k];                                                             \
            terms[k] = (T)sum;                                                                     \
            sum += term;                                                                           \
        }                                                                                          \
        if (has_total)                                                                             \
            terms[count] = (T)sum;                                                                 \
    }

DEFINE_LOOPS(bytes, uint8_t, uint32_t, bits)
DEFINE_LOOPS(halves, uint16_t, uint32_t, bits)
DEFINE_LOOPS(words, uint32_t, uint32_t, bits)
DEFINE_LOOPS(long_words, long_word, uint64_t, bits)
DEFINE_LOOPS(floats, float, double, real)
DEFINE_LOOPS(doubles, double, double, real)

static void scan_words_in_vectors(void *data, int64_t count, hyc_sum before, bool has_total) {
    words *vector = data, sum = (words){} + (uint32_t)before.bits;
    for (; count >= 4; count -= 4, vector++) {
        const words terms = *vector, none = {};
        words through = terms + __builtin_shufflevector(none, terms, 3, 4, 5, 6);
        through += __builtin_shufflevector(none, through, 2, 3, 4, 5);
        *vector = sum + (through - terms);
        sum += __builtin_shufflevector(through, through, 3, 3, 3, 3);
    }
    scan_words(vector, count, (hyc_sum){.bits = sum[0]}, has_total);
}

#ifdef __x86_64__
#include <immintrin.h>

/* Each lane gets the one so many before it, or zero. */
#define SHIFTED(vector, lanes)                                                                     \
    ((typeof(vector))_mm512_alignr_epi32((__m512i)(vector), (__m512i){},                           \
                                         16 - (lanes) * sizeof(vector)[0] / 4))

/* For AVX-512. The plain loops take what is left of the last vector. */
#define DEFINE_WIDE_LOOPS(name, T, Sum, member)                                                    \
    typedef Sum sums_of_##name [[gnu::vector_size(64)]];                                           \
    typedef T name##_at_once [[gnu::vector_size(64 / sizeof(Sum) * sizeof(T)),                     \
                               gnu::aligned(sizeof(T)), gnu::may_alias]];                          \
    [[gnu::target("avx512f")]] static hyc_sum sum_##name##_widely(const void *data,                \
                                                                  int64_t count) {                 \
        constexpr int lanes = 64 / sizeof(Sum);                                                    \
        const name##_at_once *terms = data;                                                        \
        sums_of_##name sums = {};                                                                  \
        for (; count >= lanes; count -= lanes)                                                     \
            sums += __builtin_convertvector(*terms++, sums_of_##name);                             \
        hyc_sum sum = sum_##name(terms, count);                                                    \
        for (int k = 0; k < lanes; k++)                                                            \
            sum.member += sums[k];                                                                 \
        return sum;                                                                                \
    }                                                                                              \
    [[gnu::target("avx512f")]] static void scan_##name##_widely(void *data, int64_t count,         \
                                                                hyc_sum before, bool has_total) {  \
        constexpr int lanes = 64 / sizeof(Sum);                                                    \
        name##_at_once *terms = data;                                                              \
        sums_of_##name sum = (sums_of_##name){} + (Sum)before.member;                              \
        for (; count >= lanes; count -= lanes, terms++) {                                          \
            sums_of_##name through = __builtin_convertvector(*terms, sums_of_##name);              \
            through += SHIFTED(through, 1);                                                        \
            through += SHIFTED(through, 2);                                                        \
            through += SHIFTED(through, 4);                                                        \
            if (lanes > 8)                                                                         \
                through += SHIFTED(through, 8);                                                    \
            *terms = __builtin_convertvector(sum + SHIFTED(through, 1), name##_at_once);           \
            sum += through[lanes - 1];                                                             \
        }                                                                                          \
        scan_##name(terms, count, (hyc_sum){.member = sum[0]}, has_total);                         \
    }

DEFINE_WIDE_LOOPS(words, uint32_t, uint32_t, bits)
DEFINE_WIDE_LOOPS(long_words, uint64_t, uint64_t, bits)
DEFINE_WIDE_LOOPS(floats, float, double, real)
DEFINE_WIDE_LOOPS(doubles, double, double, real)

#define BEST(name, plain_scan)                                                                     \
    (__builtin_cpu_supports("avx512f")                                                             \
         ? (hyc_scan_loops){sum_##name##_widely, scan_##name##_widely}                             \
         : (hyc_scan_loops){sum_##name, plain_scan})
#else
#define BEST(name, plain_scan) ((hyc_scan_loops){sum_##name, plain_scan})
#endif

hyc_scan_loops hyc_scan_loops_for(hyc_type type) {
    if (type.kind == HYC_FLOATING)
        return type.bytes == 4 ? BEST(floats, scan_floats) : BEST(doubles, scan_doubles);
    if (type.bytes >= 4)
        return type.bytes == 4 ? BEST(words, scan_words_in_vectors)
                               : BEST(long_words, scan_long_words);
    return type.bytes == 1 ? (hyc_scan_loops){sum_bytes, scan_bytes}
                           : (hyc_scan_loops){sum_halves, scan_halves};
}

/* Counter-based random numbers: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
 *
 *     hyc_rng g = hyc_rng_start(seed, stream);
 *     hyc_rng_bits(&g)                               the words of cuRAND's curand()
 *     hyc_rng_uniform(&g), hyc_rng_uniform_double    in (0, 1]
 *     hyc_rng_normal(&g), hyc_rng_normal_double      with mean 0 and variance 1
 *
 * A draw has the same bits on both devices, in a vector or alone. For that the normal draws use
 * polynomials in place of a maths library, and every product that is added to is an explicit fma,
 * which leaves the compilers nothing to contract. */
#ifndef HYCUDA_RANDOM_H
#define HYCUDA_RANDOM_H

#include <hycuda/kit/qualifiers.h>
#include <math.h>
#include <stdint.h>

#define HYC_RNG_INLINE __attribute__((unused, always_inline)) static inline HYC_CALLABLE
#define HYC_WORD_STEP (1 / 4294967296.0)

/* Plain data, which may be copied, or kept in a buffer. The members are private. */
typedef struct hyc_rng {
    uint64_t seed, stream, next_block;
    uint32_t word, second, third, fourth; /* of the latest block; they move up as they are drawn */
    double spare_double;                  /* normal draws come in pairs */
    float spare;
    /* Counts of draws. In an unrolled loop a compiler can follow their last bits, but not a flag.
     */
    uint32_t words, normals, double_normals;
} hyc_rng;

HYC_RNG_INLINE hyc_rng hyc_rng_start(uint64_t seed, uint64_t stream) {
    const hyc_rng g = {seed, stream, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    return g;
}

/* Only the low 32 bits of a word count. On the CPU it has 64, since GCC has no vectors of 512 bits
 * for products that widen. */
#if HYC_ON_DEVICE
typedef uint32_t hyc_philox_word;
#define HYC_HIGH_PRODUCT(factor, word) __umulhi(factor, word)
#else
typedef uint64_t hyc_philox_word;
#define HYC_HIGH_PRODUCT(factor, word) ((factor) * (word) >> 32)
#endif

HYC_RNG_INLINE void hyc_philox_round(hyc_philox_word *words, uint64_t seed, uint32_t number) {
    const hyc_philox_word first = words[0] & UINT32_MAX, third = words[2] & UINT32_MAX;
    const uint32_t low_key = (uint32_t)seed + number * 0x9E3779B9U;
    const uint32_t high_key = (uint32_t)(seed >> 32) + number * 0xBB67AE85U;
    words[0] = HYC_HIGH_PRODUCT(0xCD9E8D57U, third) ^ words[1] ^ low_key;
    words[1] = 0xCD9E8D57U * third;
    words[2] = HYC_HIGH_PRODUCT(0xD2511F53U, first) ^ words[3] ^ high_key;
    words[3] = 0xD2511F53U * first;
}

/* The rounds are spelled out, since a loop of them might keep the loop of a body scalar. */
HYC_RNG_INLINE void hyc_philox_block(hyc_rng *g) {
    hyc_philox_word words[] = {(hyc_philox_word)g->next_block,
                               (hyc_philox_word)(g->next_block >> 32), (hyc_philox_word)g->stream,
                               (hyc_philox_word)(g->stream >> 32)};
    hyc_philox_round(words, g->seed, 0);
    hyc_philox_round(words, g->seed, 1);
    hyc_philox_round(words, g->seed, 2);
    hyc_philox_round(words, g->seed, 3);
    hyc_philox_round(words, g->seed, 4);
    hyc_philox_round(words, g->seed, 5);
    hyc_philox_round(words, g->seed, 6);
    hyc_philox_round(words, g->seed, 7);
    hyc_philox_round(words, g->seed, 8);
    hyc_philox_round(words, g->seed, 9);
    g->word = (uint32_t)words[0];
    g->second = (uint32_t)words[1];
    g->third = (uint32_t)words[2];
    g->fourth = (uint32_t)words[3];
    g->next_block++;
}

HYC_RNG_INLINE uint32_t hyc_rng_bits(hyc_rng *g) {
    if (g->words++ % 4 == 0)
        hyc_philox_block(g);
    const uint32_t word = g->word;
    g->word = g->second;
    g->second = g->third;
    g->third = g->fourth;
    return word;
}

HYC_RNG_INLINE float hyc_rng_uniform(hyc_rng *g) {
    return fmaf((float)hyc_rng_bits(g), (float)HYC_WORD_STEP, (float)HYC_WORD_STEP / 2);
}

/* 53 bits from two words. AVX2 can only convert them in two parts. */
HYC_RNG_INLINE double hyc_rng_uniform_double(hyc_rng *g) {
    const uint32_t low = hyc_rng_bits(g), high = hyc_rng_bits(g);
#if HYC_ON_DEVICE
    const double whole = (double)(low ^ (uint64_t)high << 21);
#else
    const double whole =
        fma((double)(int32_t)(high >> 11), 1 / HYC_WORD_STEP, (double)(low ^ high << 21));
#endif
    const double step = HYC_WORD_STEP / (1 << 21);
    return fma(whole, step, step / 2);
}

/* Polynomials, from the highest power down. Their coefficients are Chebyshev fits. */
#define HYC_DEGREE_4(fma, x, a, b, c, d, e) fma(fma(fma(fma(a, x, b), x, c), x, d), x, e)
#define HYC_DEGREE_8(fma, x, a, b, c, d, e, f, g, h, i)                                            \
    HYC_DEGREE_4(fma, x, HYC_DEGREE_4(fma, x, a, b, c, d, e), f, g, h, i)

/* sqrtf of a normal number. These are the GPU's own steps, less its test for other numbers. */
HYC_RNG_INLINE float hyc_sqrt_of_normal(float x) {
#if HYC_ON_DEVICE
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const float root = x * inverse;
    return fmaf(fmaf(-root, root, x), 0.5F * inverse, root);
#else
    return sqrtf(x);
#endif
}

/* sqrt(-2 log u), with u taken apart as 2^exponent * (1 + f), and 1 + f from 0.707 to 1.414. */
HYC_RNG_INLINE float hyc_normal_radius(float u) {
    int32_t bits;
    __builtin_memcpy(&bits, &u, sizeof bits);
    const int32_t exponent = (bits - 0x3F3504F3) >> 23;
    bits -= exponent * (1 << 23);
    __builtin_memcpy(&u, &bits, sizeof u);
    const float f = u - 1;
    const float ratio =
        HYC_DEGREE_8(fmaf, f, -0.170666262F, 0.285385164F, -0.299548026F, 0.331559858F,
                     -0.399118667F, 0.500027044F, -0.666683866F, 0.999999928F, -2.0F);
    const float above_zero = 1e-24F; /* for u = 1; any other sum rounds it away */
    return hyc_sqrt_of_normal(fmaf(ratio, f, fmaf((float)exponent, -1.38629436F, above_zero)));
}

/* Likewise, by log(1 + f) = 2 atanh(s). */
HYC_RNG_INLINE double hyc_normal_radius_double(double u) {
    int64_t bits;
    __builtin_memcpy(&bits, &u, sizeof bits);
    const int32_t exponent = ((int32_t)(bits >> 32) - 0x3FE6A09E) >> 20;
    bits -= exponent * (INT64_C(1) << 52);
    __builtin_memcpy(&u, &bits, sizeof u);
    const double s = (u - 1) / (u + 1), square = s * s;
    const double ratio =
        HYC_DEGREE_8((fma), square, -0.2652450727916798, -0.2649749307098861, -0.30774323329194075,
                     -0.36363547441891075, -0.4444444535429367, -0.5714285713763527,
                     -0.8000000000001499, -1.3333333333333333, -4.0);
    return sqrt(fma(ratio, s, exponent * -1.3862943611198906));
}

/* By Box and Muller's method, as in cuRAND. `angle` is in half turns, from -0.5 to 0.5, and the
 * radius changes sign for the other half of the circle. */
HYC_RNG_INLINE float hyc_rng_normal(hyc_rng *g) {
    if (g->normals++ % 2)
        return g->spare;
    const float length = hyc_normal_radius(hyc_rng_uniform(g));
    const uint32_t turn = hyc_rng_bits(g);
    const float radius = (int32_t)(turn + 0x40000000) < 0 ? -length : length;
    const float angle = (float)(int32_t)(2 * turn + 1) * (float)HYC_WORD_STEP,
                square = angle * angle;
    g->spare = radius * HYC_DEGREE_4(fmaf, square, 0.219682424F, -1.33187297F, 4.05841079F,
                                     -4.9347928F, 0.999999953F);
    return radius * angle *
           HYC_DEGREE_4(fmaf, square, 0.0776559123F, -0.598290411F, 2.55007739F, -5.16771008F,
                        3.14159264F);
}

HYC_RNG_INLINE double hyc_rng_normal_double(hyc_rng *g) {
    if (g->double_normals++ % 2)
        return g->spare_double;
    const double length = hyc_normal_radius_double(hyc_rng_uniform_double(g));
    const double turn = hyc_rng_uniform_double(g), halves = rint(2 * turn);
    const double radius = halves == 1 ? -length : length;
    const double angle = fma(turn, 2.0, -halves), square = angle * angle;
    g->spare_double =
        radius * HYC_DEGREE_8((fma), square, 4.149564353942586e-06, -0.00010456655338748738,
                              0.0019295562724817132, -0.025806888737002202, 0.23533063012953284,
                              -1.335262768843447, 4.058712126416497, -4.934802200544676, 1.0);
    return radius * angle *
           HYC_DEGREE_8((fma), square, 7.697826768224191e-07, -2.1903497074626018e-05,
                        0.0004662998161898394, -0.007370430505916944, 0.0821458865731029,
                        -0.5992645293189447, 2.5501640398773007, -5.167712780049969,
                        3.141592653589793);
}

#endif

/* Lets the CPU's loops run on any x86-64 processor, and use AVX2 or AVX-512 where they exist: each
 * loop is compiled up to three times, and its caller asks the compiler's runtime which one to run.
 * The attribute target_clones would give all three the same tiles and the same preferred width. */
#ifndef HYCUDA_LOOPS_DISPATCH_H
#define HYCUDA_LOOPS_DISPATCH_H

/* There is one version where flags such as -march=native have chosen the processor, or where the
 * build is for debugging. -DHYC_DISPATCH=0 or 1 decides otherwise. */
#ifndef HYC_DISPATCH
#if defined(__x86_64__) && !defined(__AVX2__) && defined(__OPTIMIZE__) &&                          \
    !defined(__SANITIZE_ADDRESS__)
#define HYC_DISPATCH 1
#else
#define HYC_DISPATCH 0
#endif
#endif

/* In arrays from malloc, every 64-byte access spans two cache lines. So light loops keep to 32
 * bytes, and those that are bound by arithmetic are WIDE. Older GCCs lack the attribute. */
#if defined(__clang__) || __GNUC__ < 11
#define HYC_NARROW
#define HYC_WIDE
#else
#define HYC_NARROW ",prefer-vector-width=256"
#define HYC_WIDE ",prefer-vector-width=512"
#endif

#if HYC_DISPATCH
/* These name features and no processor, because gcc does not inline across processors. A helper
 * that stayed a call would run without the features, hence `flatten`. */
#define HYC_AVX2_FEATURES "avx2,fma,bmi,bmi2,f16c,lzcnt,popcnt"
#define HYC_AVX512_FEATURES HYC_AVX2_FEATURES ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd"
#define HYC_FOR_AVX2 __attribute__((__target__(HYC_AVX2_FEATURES), __flatten__))

#define HYC_FOR_AVX512 __attribute__((__target__(HYC_AVX512_FEATURES HYC_NARROW), __flatten__))
#define HYC_FOR_WIDE_AVX512 __attribute__((__target__(HYC_AVX512_FEATURES HYC_WIDE), __flatten__))

/* GCC uses gather instructions only if it tunes for a processor on which they are fast. */
#define HYC_FOR_GATHERS                                                                            \
    __attribute__((__target__(HYC_AVX512_FEATURES HYC_WIDE ",tune=sapphirerapids"), __flatten__))

/* A processor with the features that are asked about has the others too. */
static inline int hyc_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

static inline int hyc_has_avx512(void) {
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && hyc_has_avx2();
}

/* Intel's from Sapphire Rapids on have this feature. Microcode slows the gathers of earlier ones.
 */
#ifdef __clang__
#define HYC_HAS_FAST_GATHERS 0
#else
#define HYC_HAS_FAST_GATHERS __builtin_cpu_supports("avx512fp16")
#endif

#define HYC_WITH_GATHERS(function)                                                                 \
    (HYC_HAS_FAST_GATHERS ? hyc_avx512_##function : HYC_UP_TO_AVX2(function))
#define HYC_UP_TO_AVX2(function) (hyc_has_avx2() ? hyc_avx2_##function : hyc_plain_##function)
#define HYC_BEST_VERSION(function)                                                                 \
    (hyc_has_avx512() ? hyc_avx512_##function : HYC_UP_TO_AVX2(function))
#else
#define HYC_UP_TO_AVX2 HYC_PLAIN_VERSION
#define HYC_BEST_VERSION HYC_PLAIN_VERSION
#define HYC_WITH_GATHERS HYC_PLAIN_VERSION
#endif
#define HYC_PLAIN_VERSION(function) hyc_plain_##function

/* For the processor that the compiler's flags have chosen. A function that was inlined could lose
 * what its `restrict` parameters promise. A version that is only for processors without AVX2 is
 * cold, and so quick to compile: it is neither unrolled nor vectorised. */
#if HYC_DISPATCH
#define HYC_FOR_PLAIN __attribute__((__flatten__, __noinline__, __cold__))
#else
#define HYC_FOR_PLAIN __attribute__((__flatten__, __noinline__))
#endif
#if !defined(__AVX512F__) || (!defined(__clang__) && __GNUC__ < 11)
#define HYC_FOR_WIDE_PLAIN HYC_FOR_PLAIN
#elif defined(__clang__)
#define HYC_FOR_WIDE_PLAIN HYC_FOR_PLAIN __attribute__((__min_vector_width__(512)))
#else
#define HYC_FOR_WIDE_PLAIN HYC_FOR_PLAIN __attribute__((__target__("prefer-vector-width=512")))
#endif

#ifndef HYC_PLAIN_GATHERS
#if defined(__AVX512FP16__) && !defined(__clang__)
#define HYC_PLAIN_GATHERS 1
#else
#define HYC_PLAIN_GATHERS 0
#endif
#endif

/* No loop is marked `omp simd`. That promises that no two points touch the same memory, but all
 * share the local arrays of a body and its helpers. So loops have `restrict` operands, the compiler
 * proves the rest, and these only steer it.
 *     ROLLED   neither it nor its remainder is unrolled, which would only be slow to compile
 *     SAFE     likewise, and it has no body of the user's, and no two rounds touch the same memory
 *     LANE     of a constant number of lanes: it is vectorised first, and unrolled afterwards */
#define HYC_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define HYC_VECTOR_LOOP HYC_PRAGMA(clang loop vectorize(enable))
#define HYC_ROLLED_LOOP HYC_VECTOR_LOOP
#define HYC_SAFE_LOOP
#define HYC_LANE_LOOP(lanes) HYC_PRAGMA(clang loop vectorize_width(lanes) interleave_count(1))
#else
#define HYC_VECTOR_LOOP
#define HYC_ROLLED_LOOP HYC_PRAGMA(GCC unroll 1)
#define HYC_SAFE_LOOP HYC_PRAGMA(GCC ivdep) HYC_ROLLED_LOOP
#define HYC_LANE_LOOP(lanes) HYC_PRAGMA(GCC unroll 4)
#endif

#endif

/* Lets the CPU's loops run on any x86-64 processor, and use AVX2 or AVX-512 where they exist: each
 * loop is compiled three times, and its first lines ask the compiler's runtime which one to run.
 *
 * The attribute target_clones cannot do this. gcc limits the width of an `omp simd` loop before it
 * clones or inlines it, so the loop must be written out for each target; and gcc 11 has no clone
 * for all the processors that have AVX2 and FMA. */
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

#if HYC_DISPATCH
/* These name features and no processor, because gcc does not inline across processors. A helper
 * that stayed a call would run without the features, hence `flatten`. */
#define HYC_AVX2_FEATURES "avx2,fma,bmi,bmi2,f16c,lzcnt,popcnt"
#define HYC_AVX512_FEATURES HYC_AVX2_FEATURES ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd"
#define HYC_FOR_AVX2 __attribute__((__target__(HYC_AVX2_FEATURES), __flatten__))

/* In arrays from malloc, every 64-byte access spans two cache lines. On data in the cache, that
 * took half as long again as 32-byte ones, which gcc also prefers when it knows the processor. */
#ifdef __clang__
#define HYC_FOR_AVX512 __attribute__((__target__(HYC_AVX512_FEATURES), __flatten__))
#else
#define HYC_FOR_AVX512                                                                             \
    __attribute__((__target__(HYC_AVX512_FEATURES ",prefer-vector-width=256"), __flatten__))
#endif

/* A processor with the features that are asked about has the others too. */
static inline int hyc_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

static inline int hyc_has_avx512(void) {
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && hyc_has_avx2();
}

/* Returns from `function` with the result of its best version, if that is another. */
#define HYC_USE_BEST_VERSION(function, frame)                                                      \
    if (hyc_has_avx2())                                                                            \
    return hyc_has_avx512() ? hyc_avx512_##function(frame) : hyc_avx2_##function(frame)
#else
#define HYC_USE_BEST_VERSION(function, frame) (void)0
#endif

#endif

/* Lets GCC vectorise the CPU's loops through glibc's vector functions, without -ffast-math.
 *
 * Their last bits differ from the scalar functions'. If a loop finished in a scalar remainder, a
 * result would depend on where its slice ends; HYC_FOR_POINTS leaves none. */
#ifndef HYCUDA_LOOPS_VECTOR_MATH_H
#define HYCUDA_LOOPS_VECTOR_MATH_H

#include <hycuda/loops/dispatch.h>
#include <hycuda/loops/generic_math.h>
#include <stdbool.h>

static inline __attribute__((always_inline)) void hyc_stay_scalar(bool wanted) {
    if (wanted)
        __asm__ volatile("");
}

/* The macros of <tgmath.h> would keep calls from being noticed. */
#if HYC_VECTOR_MATHS && !defined(_TGMATH_H)
#define HYC_VECTOR_FORM(name)                                                                      \
    __attribute__((__simd__("notinbranch"))) __typeof__(name) name;                                \
    __attribute__((__simd__("notinbranch"))) __typeof__(name##f) name##f;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
// clang-format off
HYC_VECTOR_FORM(cos) HYC_VECTOR_FORM(exp) HYC_VECTOR_FORM(log) HYC_VECTOR_FORM(pow)
HYC_VECTOR_FORM(sin)
#if __GLIBC_PREREQ(2, 35)
HYC_VECTOR_FORM(acos) HYC_VECTOR_FORM(asin) HYC_VECTOR_FORM(atan) HYC_VECTOR_FORM(atan2)
HYC_VECTOR_FORM(cbrt) HYC_VECTOR_FORM(cosh) HYC_VECTOR_FORM(erf) HYC_VECTOR_FORM(erfc)
HYC_VECTOR_FORM(exp2) HYC_VECTOR_FORM(expm1) HYC_VECTOR_FORM(hypot) HYC_VECTOR_FORM(log10)
HYC_VECTOR_FORM(log1p) HYC_VECTOR_FORM(log2) HYC_VECTOR_FORM(sinh) HYC_VECTOR_FORM(tan)
HYC_VECTOR_FORM(tanh)
#endif
// clang-format on
#pragma GCC diagnostic pop

/* `calls` says that the body may reach the helpers in the spec's headers. */
#define HYC_USES_MATHS(routine, calls)                                                             \
    (hyc_maths_in_##routine != 0 || ((calls) && hyc_headers_use_maths != 0))
#else
#define HYC_USES_MATHS(routine, calls) false
#endif

/* Runs the int `k` from 0 to before `length`. With `in_vectors` the loop goes on, doing nothing, to
 * a multiple of the longest vector, so either all its points run in vectors or none does. The
 * unknown zero keeps the compiler from splitting the idle points off again. */
#define HYC_FOR_POINTS(k, length, in_vectors)                                                      \
    HYC_ROLLED_LOOP                                                                                \
    for (int k = 0; k < ((in_vectors) ? ((int)(length) + 63) & -64 : (int)(length)); k++)          \
        if (!(in_vectors) || (k | (int)hyc_in->hyc_zero) < (int)(length))

/* GCC cannot leave idle points out of interleaved loads and stores. So in a loop with `hyc_maths`,
 * a segment's short rows go through planes, one for each column. */
#define HYC_FOR_COLUMNS(count)                                                                     \
    for (int hyc_column = 0; hyc_maths != 0 && hyc_column < (count); hyc_column++)

/* For points that are too few to be worth that. */
#define HYC_FOR_FEW_POINTS(k, length, uses_maths)                                                  \
    HYC_ROLLED_LOOP for (int k = 0; k < (int)(length); k++, hyc_stay_scalar(uses_maths))

#endif

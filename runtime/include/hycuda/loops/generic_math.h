/* Type-generic maths for bodies and C helpers, by the rule of <tgmath.h>: a call is in float if all
 * its real arguments are floats, else in double. C++'s overloads differ from that rule for integers
 * and for mixed arguments, and <tgmath.h> itself would take `I`, `complex` and `conj` from the
 * user.
 *
 * The macros go through HYC_MATH, which portable/begin.h turns on and portable/end.h turns off.
 * Undefining them instead would also remove those that a header has defined in their place. */
#ifndef HYCUDA_LOOPS_GENERIC_MATH_H
#define HYCUDA_LOOPS_GENERIC_MATH_H

#include <math.h>
#include <stdlib.h>

#ifndef HYC_COMPLEX_FORMS /* <hycuda/complex.h> has them */
#define HYC_COMPLEX_FORMS(name)
#endif

/* HYC_COUNTS_AS(x) has the type in which x counts. HYC_FUNCTION is the function for the type of
 * `real`, and HYC_TO converts an argument for it. */
#ifdef __cplusplus
float hyc_real(float);
template <class hyc_other>
double hyc_real(hyc_other);
#define HYC_COUNTS_AS(x) hyc_real(x)
#define HYC_FUNCTION(name, real) ::name
#define HYC_TO(real, x) static_cast<decltype(real)>(x)
#else
#define HYC_COUNTS_AS(x)                                                                           \
    _Generic((x),                                                                                  \
        float: 0.0F,                                                                               \
        long double: 0.0L,                                                                         \
        float _Complex: (float _Complex)0,                                                         \
        double _Complex: (double _Complex)0,                                                       \
        default: 0.0)
#define HYC_REAL_FORMS(name) float : name##f, long double : name##l, double : (name)
#define HYC_FUNCTION(name, real) _Generic((real), HYC_REAL_FORMS(name))
#define HYC_TO(real, x) (x)
#endif

#define HYC_MATH_1(name, x) HYC_FUNCTION(name, HYC_COUNTS_AS(x))(HYC_TO(HYC_COUNTS_AS(x), x))
/* For a function that also takes complex numbers. */
#ifdef __cplusplus
#define HYC_MATH_ANY(name, x) HYC_MATH_1(name, x)
#else
#define HYC_MATH_ANY(name, x)                                                                      \
    _Generic(HYC_COUNTS_AS(x), HYC_COMPLEX_FORMS(c##name) HYC_REAL_FORMS(name))(x)
#endif
#define HYC_MATH_1_AND(name, x, other)                                                             \
    HYC_FUNCTION(name, HYC_COUNTS_AS(x))(HYC_TO(HYC_COUNTS_AS(x), x), other)
#define HYC_MATH_2(name, x, y) HYC_MATH_2_IN(HYC_COUNTS_AS(x) + HYC_COUNTS_AS(y), name, x, y)
#define HYC_MATH_2_IN(real, name, x, y) HYC_FUNCTION(name, real)(HYC_TO(real, x), HYC_TO(real, y))
#define HYC_MATH_2_AND(name, x, y, other)                                                          \
    HYC_MATH_2_AND_IN(HYC_COUNTS_AS(x) + HYC_COUNTS_AS(y), name, x, y, other)
#define HYC_MATH_2_AND_IN(real, name, x, y, other)                                                 \
    HYC_FUNCTION(name, real)(HYC_TO(real, x), HYC_TO(real, y), other)
#define HYC_MATH_3(name, x, y, z)                                                                  \
    HYC_MATH_3_IN(HYC_COUNTS_AS(x) + HYC_COUNTS_AS(y) + HYC_COUNTS_AS(z), name, x, y, z)
#define HYC_MATH_3_IN(real, name, x, y, z)                                                         \
    HYC_FUNCTION(name, real)(HYC_TO(real, x), HYC_TO(real, y), HYC_TO(real, z))

/* The functions of <hycuda/loops/vector_math.h>, whose calls are noticed. -DHYC_VECTOR_MATHS=0
 * keeps them scalar. Adding 0 keeps GCC from joining a cosine with a sine, which it then could not
 * vectorise. */
#ifndef HYC_VECTOR_MATHS
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__cplusplus)
#define HYC_VECTOR_MATHS 1
#else
#define HYC_VECTOR_MATHS 0
#endif
#endif
#include <hycuda/loops/watch_maths.h>
#if HYC_VECTOR_MATHS && !defined(__cplusplus)
#define HYC_NOTICE_MATHS _Pragma("pop_macro(\"HYC_SAW_MATHS\")")
#define HYC_APART_FROM_SINE(x) ((x) + 0)
#else
#define HYC_NOTICE_MATHS
#define HYC_APART_FROM_SINE(x) x
#endif
#define HYC_MATH_VECTOR_1(name, x) HYC_NOTICE_MATHS HYC_MATH_1(name, x)
#define HYC_MATH_VECTOR_ANY(name, x) HYC_NOTICE_MATHS HYC_MATH_ANY(name, x)
#define HYC_MATH_VECTOR_2(name, x, y) HYC_NOTICE_MATHS HYC_MATH_2(name, x, y)
#define HYC_MATH_VECTOR_FLOAT(name, ...) HYC_NOTICE_MATHS name(__VA_ARGS__)
#define HYC_MATH_COSINE(name, x) HYC_MATH_VECTOR_1(name, HYC_APART_FROM_SINE(x))
#define HYC_MATH_COSINE_FLOAT(name, x) HYC_NOTICE_MATHS name(HYC_APART_FROM_SINE((float)(x)))

#ifndef HYC_MATH
#define HYC_MATH(shape, name, ...) name(__VA_ARGS__)
#define HYC_ISINF(x) __builtin_isinf_sign(x)
#endif

/* Unless <tgmath.h> came first. If it comes later, its macros replace these. */
#ifndef sqrt
#define acos(...) HYC_MATH(VECTOR_1, acos, __VA_ARGS__)
#define acosh(...) HYC_MATH(1, acosh, __VA_ARGS__)
#define asin(...) HYC_MATH(VECTOR_1, asin, __VA_ARGS__)
#define asinh(...) HYC_MATH(1, asinh, __VA_ARGS__)
#define atan(...) HYC_MATH(VECTOR_1, atan, __VA_ARGS__)
#define atanh(...) HYC_MATH(1, atanh, __VA_ARGS__)
#define cbrt(...) HYC_MATH(VECTOR_1, cbrt, __VA_ARGS__)
#define ceil(...) HYC_MATH(1, ceil, __VA_ARGS__)
#define cos(...) HYC_MATH(COSINE, cos, __VA_ARGS__)
#define cosh(...) HYC_MATH(VECTOR_1, cosh, __VA_ARGS__)
#define erf(...) HYC_MATH(VECTOR_1, erf, __VA_ARGS__)
#define erfc(...) HYC_MATH(VECTOR_1, erfc, __VA_ARGS__)
#define exp(...) HYC_MATH(VECTOR_ANY, exp, __VA_ARGS__)
#define exp2(...) HYC_MATH(VECTOR_1, exp2, __VA_ARGS__)
#define expm1(...) HYC_MATH(VECTOR_1, expm1, __VA_ARGS__)
#define fabs(...) HYC_MATH(1, fabs, __VA_ARGS__)
#define floor(...) HYC_MATH(1, floor, __VA_ARGS__)
#define ilogb(...) HYC_MATH(1, ilogb, __VA_ARGS__)
#define lgamma(...) HYC_MATH(1, lgamma, __VA_ARGS__)
#define llrint(...) HYC_MATH(1, llrint, __VA_ARGS__)
#define llround(...) HYC_MATH(1, llround, __VA_ARGS__)
#define log(...) HYC_MATH(VECTOR_ANY, log, __VA_ARGS__)
#define log10(...) HYC_MATH(VECTOR_1, log10, __VA_ARGS__)
#define log1p(...) HYC_MATH(VECTOR_1, log1p, __VA_ARGS__)
#define log2(...) HYC_MATH(VECTOR_1, log2, __VA_ARGS__)
#define logb(...) HYC_MATH(1, logb, __VA_ARGS__)
#define lrint(...) HYC_MATH(1, lrint, __VA_ARGS__)
#define lround(...) HYC_MATH(1, lround, __VA_ARGS__)
#define nearbyint(...) HYC_MATH(1, nearbyint, __VA_ARGS__)
#define rint(...) HYC_MATH(1, rint, __VA_ARGS__)
#define round(...) HYC_MATH(1, round, __VA_ARGS__)
#define sin(...) HYC_MATH(VECTOR_1, sin, __VA_ARGS__)
#define sinh(...) HYC_MATH(VECTOR_1, sinh, __VA_ARGS__)
#define sqrt(...) HYC_MATH(ANY, sqrt, __VA_ARGS__)
#define tan(...) HYC_MATH(VECTOR_1, tan, __VA_ARGS__)
#define tanh(...) HYC_MATH(VECTOR_1, tanh, __VA_ARGS__)
#define tgamma(...) HYC_MATH(1, tgamma, __VA_ARGS__)
#define trunc(...) HYC_MATH(1, trunc, __VA_ARGS__)
#define frexp(...) HYC_MATH(1_AND, frexp, __VA_ARGS__)
#define ldexp(...) HYC_MATH(1_AND, ldexp, __VA_ARGS__)
#define scalbln(...) HYC_MATH(1_AND, scalbln, __VA_ARGS__)
#define scalbn(...) HYC_MATH(1_AND, scalbn, __VA_ARGS__)
#define atan2(...) HYC_MATH(VECTOR_2, atan2, __VA_ARGS__)
#define copysign(...) HYC_MATH(2, copysign, __VA_ARGS__)
#define fdim(...) HYC_MATH(2, fdim, __VA_ARGS__)
#define fmod(...) HYC_MATH(2, fmod, __VA_ARGS__)
#define hypot(...) HYC_MATH(VECTOR_2, hypot, __VA_ARGS__)
#define nextafter(...) HYC_MATH(2, nextafter, __VA_ARGS__)
#define pow(...) HYC_MATH(VECTOR_2, pow, __VA_ARGS__)
#define remainder(...) HYC_MATH(2, remainder, __VA_ARGS__)
#define remquo(...) HYC_MATH(2_AND, remquo, __VA_ARGS__)
#define fma(...) HYC_MATH(3, fma, __VA_ARGS__)

#ifdef __cplusplus
#define fmax(...) HYC_MATH(2, fmax, __VA_ARGS__)
#define fmin(...) HYC_MATH(2, fmin, __VA_ARGS__)
#else
/* A call to the library's would keep the loop from being vectorised. */
#define HYC_DEFINE_EXTREMES(T, suffix)                                                             \
    static inline T hyc_fmax##suffix(T x, T y) {                                                   \
        const T greater = x > y ? x : y;                                                           \
        return y != y ? x : greater;                                                               \
    }                                                                                              \
    static inline T hyc_fmin##suffix(T x, T y) {                                                   \
        const T lesser = x < y ? x : y;                                                            \
        return y != y ? x : lesser;                                                                \
    }
HYC_DEFINE_EXTREMES(float, f)
HYC_DEFINE_EXTREMES(double, )
HYC_DEFINE_EXTREMES(long double, l)
#define HYC_MATH_EXTREME(name, x, y) HYC_MATH_2(hyc_##name, x, y)
#define HYC_MATH_INLINE(name, x, y) hyc_##name(x, y)
#define fmax(...) HYC_MATH(EXTREME, fmax, __VA_ARGS__)
#define fmin(...) HYC_MATH(EXTREME, fmin, __VA_ARGS__)
#define fmaxf(...) HYC_MATH(INLINE, fmaxf, __VA_ARGS__)
#define fminf(...) HYC_MATH(INLINE, fminf, __VA_ARGS__)

/* CUDA has these, and C does not. */
#define HYC_DEFINE_SINCOS(T, suffix)                                                               \
    static inline void hyc_sincos##suffix(T x, __typeof__(x) *sine, __typeof__(x) *cosine) {       \
        *sine = (sin##suffix)(x);                                                                  \
        *cosine = (cos##suffix)(HYC_APART_FROM_SINE(x));                                           \
    }
HYC_DEFINE_SINCOS(float, f)
HYC_DEFINE_SINCOS(double, )
#define HYC_MATH_SINCOS(name, ...) HYC_NOTICE_MATHS hyc_##name(__VA_ARGS__)
#define sincos(...) HYC_MATH(SINCOS, sincos, __VA_ARGS__)
#define sincosf(...) HYC_MATH(SINCOS, sincosf, __VA_ARGS__)

#define cosf(...) HYC_MATH(COSINE_FLOAT, cosf, __VA_ARGS__)
#define acosf(...) HYC_MATH(VECTOR_FLOAT, acosf, __VA_ARGS__)
#define asinf(...) HYC_MATH(VECTOR_FLOAT, asinf, __VA_ARGS__)
#define atanf(...) HYC_MATH(VECTOR_FLOAT, atanf, __VA_ARGS__)
#define atan2f(...) HYC_MATH(VECTOR_FLOAT, atan2f, __VA_ARGS__)
#define cbrtf(...) HYC_MATH(VECTOR_FLOAT, cbrtf, __VA_ARGS__)
#define coshf(...) HYC_MATH(VECTOR_FLOAT, coshf, __VA_ARGS__)
#define erff(...) HYC_MATH(VECTOR_FLOAT, erff, __VA_ARGS__)
#define erfcf(...) HYC_MATH(VECTOR_FLOAT, erfcf, __VA_ARGS__)
#define expf(...) HYC_MATH(VECTOR_FLOAT, expf, __VA_ARGS__)
#define exp2f(...) HYC_MATH(VECTOR_FLOAT, exp2f, __VA_ARGS__)
#define expm1f(...) HYC_MATH(VECTOR_FLOAT, expm1f, __VA_ARGS__)
#define hypotf(...) HYC_MATH(VECTOR_FLOAT, hypotf, __VA_ARGS__)
#define logf(...) HYC_MATH(VECTOR_FLOAT, logf, __VA_ARGS__)
#define log10f(...) HYC_MATH(VECTOR_FLOAT, log10f, __VA_ARGS__)
#define log1pf(...) HYC_MATH(VECTOR_FLOAT, log1pf, __VA_ARGS__)
#define log2f(...) HYC_MATH(VECTOR_FLOAT, log2f, __VA_ARGS__)
#define powf(...) HYC_MATH(VECTOR_FLOAT, powf, __VA_ARGS__)
#define sinf(...) HYC_MATH(VECTOR_FLOAT, sinf, __VA_ARGS__)
#define sinhf(...) HYC_MATH(VECTOR_FLOAT, sinhf, __VA_ARGS__)
#define tanf(...) HYC_MATH(VECTOR_FLOAT, tanf, __VA_ARGS__)
#define tanhf(...) HYC_MATH(VECTOR_FLOAT, tanhf, __VA_ARGS__)
#endif
#endif

/* What <tgmath.h> leaves out, with the meaning that it has in C++. */
#ifndef __cplusplus
// clang-format off
#define HYC_MATH_SPLIT(name, x, whole) \
    _Generic((whole), float *: name##f, long double *: name##l, default: (name))(x, whole)
#define HYC_ABS(x) _Generic(+(x), float: fabsf, double: fabs, long double: fabsl, \
    long: labs, long long: llabs, HYC_COMPLEX_FORMS(cabs) default: abs)(x)
// clang-format on

#ifndef modf
#define modf(...) HYC_MATH(SPLIT, modf, __VA_ARGS__)
#endif
#ifndef abs
#define abs(x) HYC_ABS(x)
#endif

/* In C these give any value but 0 for true. */
#undef isinf
#undef signbit
#define isinf(x) HYC_ISINF(x)
#define signbit(x) (__builtin_signbit(x) != 0)
#endif

#ifdef HYCUDA_COMPLEX_H
#include <hycuda/numbers/complex_macros.h>
#endif

#endif

/* Extends the type-generic maths of loops/generic_math.h to complex numbers, in C. */
#if !defined(HYCUDA_NUMBERS_COMPLEX_MACROS_H) && !defined(__cplusplus)
#define HYCUDA_NUMBERS_COMPLEX_MACROS_H

// clang-format off
#define HYC_MATH_PART(name, z) _Generic((z), HYC_COMPLEX_FORMS(name) float: hyc_##name##f, \
    long double _Complex: name##l, default: hyc_##name)(z)
// clang-format on
#define HYC_MATH_VECTOR_PART(name, z) HYC_NOTICE_MATHS HYC_MATH_PART(name, z)
#define HYC_MATH_OURS(name, z) hyc_##name(z)
#define HYC_MATH_VECTOR_OURS(name, z) HYC_NOTICE_MATHS hyc_##name(z)

/* Unless <tgmath.h> came first. */
#ifndef creal
#define creal(...) HYC_MATH(PART, creal, __VA_ARGS__)
#define cimag(...) HYC_MATH(PART, cimag, __VA_ARGS__)
#define conj(...) HYC_MATH(PART, conj, __VA_ARGS__)
#define carg(...) HYC_MATH(VECTOR_PART, carg, __VA_ARGS__)
#define cargf(...) HYC_MATH(VECTOR_OURS, cargf, __VA_ARGS__)
#define cabs(...) HYC_MATH(OURS, cabs, __VA_ARGS__)
#define cabsf(...) HYC_MATH(OURS, cabsf, __VA_ARGS__)
#define cexp(...) HYC_MATH(VECTOR_OURS, cexp, __VA_ARGS__)
#define cexpf(...) HYC_MATH(VECTOR_OURS, cexpf, __VA_ARGS__)
#define clog(...) HYC_MATH(VECTOR_OURS, clog, __VA_ARGS__)
#define clogf(...) HYC_MATH(VECTOR_OURS, clogf, __VA_ARGS__)
#define csqrt(...) HYC_MATH(OURS, csqrt, __VA_ARGS__)
#define csqrtf(...) HYC_MATH(OURS, csqrtf, __VA_ARGS__)
#endif

#endif

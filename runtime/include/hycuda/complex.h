/* Complex numbers that mean the same in C and C++, on both devices. hyc_cfloat and hyc_cdouble have
 * the layout and the arithmetic of C's types, which they are in C.
 *
 *     hyc_complex(re, im)    a hyc_cfloat if both are floats, else a hyc_cdouble
 *     I                      a constant rather than a macro, so that other things may have the name
 *
 * Bodies and helpers also have creal, cimag, conj, carg, abs, exp, log and sqrt for either type. */
#ifndef HYCUDA_COMPLEX_H
#define HYCUDA_COMPLEX_H

#include <hycuda/kit/qualifiers.h>
#include <math.h>

#ifdef __cplusplus
#include <hycuda/numbers/complex.hpp>

typedef hyc::Complex<float> hyc_cfloat;
typedef hyc::Complex<double> hyc_cdouble;

/* For the caller's arrays of T. */
#define HYC_COMPLEX_POINTER(T) ::hyc::ComplexPointer<T>
#else
#ifndef _Complex_I
#include <complex.h>
#undef I
#endif

typedef float _Complex hyc_cfloat;
typedef double _Complex hyc_cdouble;

#define HYC_COMPLEX_POINTER(T) T * // NOLINT(bugprone-macro-parentheses)
// clang-format off
#define HYC_AS_PART(x, other) \
    (__typeof__(_Generic((x), float: _Generic((other), float: 0.0F, default: 0.0), default: 0.0)))(x)

/* For the _Generic of a function such as hyc_cexp. */
#undef HYC_COMPLEX_FORMS
#define HYC_COMPLEX_FORMS(name) hyc_cfloat: hyc_##name##f, hyc_cdouble: hyc_##name,
// clang-format on
#define hyc_complex(re, im) __builtin_complex(HYC_AS_PART(re, im), HYC_AS_PART(im, re))
#endif

#ifndef I
HYC_CONSTANT hyc_cfloat I = hyc_complex(0.0F, 1.0F);
#endif

#include <hycuda/numbers/complex_functions.h>

/* Otherwise that header does this. */
#ifdef HYCUDA_LOOPS_GENERIC_MATH_H
#include <hycuda/numbers/complex_macros.h>
#endif

#endif

/* The functions of complex numbers, for <hycuda/complex.h>. Both devices use these formulas. Unlike
 * the C library's functions they vectorise, and they do not treat infinities specially. */
#ifndef HYCUDA_NUMBERS_COMPLEX_FUNCTIONS_H
#define HYCUDA_NUMBERS_COMPLEX_FUNCTIONS_H

#define HYC_COMPLEX_INLINE __attribute__((unused, always_inline)) static inline HYC_CALLABLE

#ifdef __cplusplus
#define HYC_RE(z) (z).re
#define HYC_IM(z) (z).im
#else
#define HYC_RE(z) __real__(z)
#define HYC_IM(z) __imag__(z)
#endif

/* Beyond 2^large or 2^-large the parts are scaled, so that their squares stay in range. Adding 0
 * keeps GCC from joining the cosine with the sine, which it then could not vectorise. The names of
 * real functions are in parentheses, since they may be macros. */
// NOLINTBEGIN(bugprone-macro-parentheses): T and Z are types
// clang-format off
#define HYC_COMPLEX_FUNCTIONS(T, Z, f, large, scaling)                                             \
    HYC_COMPLEX_INLINE T hyc_creal##f(Z z) { return HYC_RE(z); }                                   \
    HYC_COMPLEX_INLINE T hyc_cimag##f(Z z) { return HYC_IM(z); }                                   \
    HYC_COMPLEX_INLINE Z hyc_conj##f(Z z) { return hyc_complex(HYC_RE(z), -HYC_IM(z)); }           \
    HYC_COMPLEX_INLINE T hyc_carg##f(Z z) { return (atan2##f)(HYC_IM(z), HYC_RE(z)); }             \
    HYC_COMPLEX_INLINE T hyc_cabs##f(Z z) {                                                        \
        const T size = (fabs##f)(HYC_RE(z)) + (fabs##f)(HYC_IM(z));                                \
        const T scale = size > (large) ? 1 / (scaling) : size < 1 / (large) ? (scaling) : 1;       \
        const T back = size > (large) ? (scaling) : size < 1 / (large) ? 1 / (scaling) : 1;        \
        const T re = HYC_RE(z) * scale, im = HYC_IM(z) * scale;                                    \
        return (sqrt##f)(re * re + im * im) * back;                                                \
    }                                                                                              \
    HYC_COMPLEX_INLINE Z hyc_cexp##f(Z z) {                                                        \
        const T size = (exp##f)(HYC_RE(z)), angle = HYC_IM(z);                                     \
        const T re = size * (cos##f)(HYC_APART_FROM(angle)), im = size * (sin##f)(angle);          \
        return hyc_complex(re, angle == 0 ? angle : im);                                           \
    }                                                                                              \
    HYC_COMPLEX_INLINE Z hyc_clog##f(Z z) {                                                        \
        return hyc_complex((log##f)(hyc_cabs##f(z)), hyc_carg##f(z));                              \
    }                                                                                              \
    HYC_COMPLEX_INLINE Z hyc_csqrt##f(Z z) {                                                       \
        const T most = (sqrt##f)((fabs##f)(HYC_RE(z)) / 2 + hyc_cabs##f(z) / 2);                   \
        const T least = (fabs##f)(HYC_IM(z)) / (most == 0 ? 1 : 2 * most);                         \
        return hyc_complex(HYC_RE(z) < 0 ? least : most,                                           \
                           (copysign##f)(HYC_RE(z) < 0 ? most : least, HYC_IM(z)));                \
    }
// clang-format on

#if HYC_ON_DEVICE
#define HYC_APART_FROM(angle) angle
#else
#define HYC_APART_FROM(angle) ((angle) + 0)
#endif

/* The scalings are 2^100 and 2^600. */
HYC_COMPLEX_FUNCTIONS(float, hyc_cfloat, f, 1e12F, 1.2676506e30F)
HYC_COMPLEX_FUNCTIONS(double, hyc_cdouble, , 1e90, 4.149515568880993e180)

#ifdef __cplusplus
/* C++ has overloads where C has numbers/complex_macros.h. In both, cabs, cexp, clog and csqrt are
 * in double, as in <complex.h>. */
// clang-format off
#define HYC_OVERLOAD(name, Z, function)                                                            \
    HYC_COMPLEX_INLINE decltype(function(Z())) (name)(Z z) { return function(z); }
#define HYC_GENERIC(name, function)                                                                \
    HYC_OVERLOAD(name, hyc_cfloat, function##f) HYC_OVERLOAD(name, hyc_cdouble, function)
#define HYC_AS_IN_C(name)                                                                          \
    HYC_OVERLOAD(name##f, hyc_cfloat, hyc_##name##f) HYC_OVERLOAD(name, hyc_cdouble, hyc_##name)
#define HYC_BOTH(name) HYC_AS_IN_C(name) HYC_OVERLOAD(name, hyc_cfloat, hyc_##name##f)

extern "C++" {
HYC_BOTH(creal) HYC_BOTH(cimag) HYC_BOTH(conj) HYC_BOTH(carg)
HYC_AS_IN_C(cabs) HYC_AS_IN_C(cexp) HYC_AS_IN_C(csqrt) HYC_AS_IN_C(clog)
HYC_GENERIC(abs, hyc_cabs) HYC_GENERIC(hyc_abs_of, hyc_cabs)
HYC_GENERIC(exp, hyc_cexp) HYC_GENERIC(log, hyc_clog) HYC_GENERIC(sqrt, hyc_csqrt)

/* For HYC_COUNTS_AS. */
template <class T>
hyc::Complex<T> hyc_real(hyc::Complex<T>);
}
// clang-format on
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif

/* Type-generic maths that means the same in C and C++, on both devices. Arguments are evaluated
 * once and converted as for `+`.
 *
 *     hyc_min(a, b), hyc_max(a, b)    of two or three values; NaN if any is
 *     hyc_abs(x)
 *     hyc_sqrt(x), hyc_rsqrt(x)       float for a float, else double
 */
#ifndef HYCUDA_KIT_MATHS_H
#define HYCUDA_KIT_MATHS_H

#include <hycuda/kit/qualifiers.h>
#include <math.h>

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type

/* One function for each type: overloads in C++, and in C a suffix for _Generic to choose by. */
#ifdef __cplusplus
#define HYC_TYPED(T, name, suffix) __attribute__((unused)) static inline HYC_CALLABLE T name##_of
#else
#define HYC_TYPED(T, name, suffix) __attribute__((unused)) static inline T name##_##suffix
#endif

#if HYC_ON_DEVICE
#define HYC_RSQRT(f) rsqrt##f(x)
#else
#define HYC_RSQRT(f) (1 / sqrt##f(x))
#endif

// clang-format off
/* With one choice on both tests, GCC does not vectorise a max of a max. */
#define HYC_FIRST_IF(T, is_first, a_is_nan) const T one = (is_first) ? a : b; return (a_is_nan) ? a : one;
#define HYC_MATHS(T, suffix, a_is_nan, absolute)                                            \
    HYC_TYPED(T, hyc_min, suffix)(T a, T b) { HYC_FIRST_IF(T, a < b, a_is_nan) }            \
    HYC_TYPED(T, hyc_max, suffix)(T a, T b) { HYC_FIRST_IF(T, a > b, a_is_nan) }            \
    HYC_TYPED(T, hyc_abs, suffix)(T x) { return absolute; }

#define HYC_INTEGER_MATHS(T, suffix)                                                        \
    HYC_MATHS(T, suffix, 0, x < 0 ? -x : x)                                                 \
    HYC_MATHS(unsigned T, u##suffix, 0, x)

#define HYC_REAL_MATHS(T, f)                                                                \
    HYC_MATHS(T, T, a != a, fabs##f(x))                                                     \
    HYC_TYPED(T, hyc_sqrt, T)(T x) { return sqrt##f(x); }                                   \
    HYC_TYPED(T, hyc_rsqrt, T)(T x) { return HYC_RSQRT(f); }

HYC_INTEGER_MATHS(int, int)
HYC_INTEGER_MATHS(long, long)
HYC_INTEGER_MATHS(long long, llong)
HYC_REAL_MATHS(float, f)
HYC_REAL_MATHS(double, )

#ifdef __cplusplus
#define HYC_ANY_PAIR(name)                                                                  \
    template <typename A, typename B>                                                       \
    static inline HYC_CALLABLE auto name##_pair(A a, B b) -> decltype(a + b) {              \
        return name##_of((decltype(a + b))a, (decltype(a + b))b);                           \
    }
HYC_ANY_PAIR(hyc_min)
HYC_ANY_PAIR(hyc_max)
static inline HYC_CALLABLE float hyc_as_real(float x) { return x; }
template <typename T> static inline HYC_CALLABLE double hyc_as_real(T x) { return x; }
#define HYC_PAIR(name, a, b) name##_pair(a, b)
#define HYC_REAL(name, x) name##_of(hyc_as_real(x))
#define HYC_CHOOSE(name, like) name##_of
#define HYC_CHOOSE_ABS(like) hyc_abs_of
#else
#ifndef HYC_COMPLEX_FORMS /* <hycuda/complex.h> has them */
#define HYC_COMPLEX_FORMS(name)
#endif
#define HYC_CHOOSE(name, like) _Generic(like, HYC_FORMS(name))
#define HYC_CHOOSE_ABS(like) _Generic(like, HYC_COMPLEX_FORMS(cabs) HYC_FORMS(hyc_abs))
#define HYC_FORMS(name)                                                                     \
    int: name##_int, long: name##_long, long long: name##_llong,                            \
    unsigned: name##_uint, unsigned long: name##_ulong, unsigned long long: name##_ullong,  \
    float: name##_float, double: name##_double
#define HYC_PAIR(name, a, b) HYC_CHOOSE(name, (a) + (b))(a, b)
#define HYC_REAL(name, x) _Generic((x) + 0.0F, float: _Generic(x, float: name##_float, default: name##_double), \
    double: name##_double, long double: name##_double)(x) /* not complex */
#endif
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)

#define HYC_TRIPLE(name, a, b, c) HYC_PAIR(name, HYC_PAIR(name, a, b), c)
#define HYC_FOURTH(a, b, c, fourth, ...) fourth
#define HYC_PAIR_OR_TRIPLE(...) HYC_FOURTH(__VA_ARGS__, HYC_TRIPLE, HYC_PAIR, , )

#define hyc_min(...) HYC_PAIR_OR_TRIPLE(__VA_ARGS__)(hyc_min, __VA_ARGS__)
#define hyc_max(...) HYC_PAIR_OR_TRIPLE(__VA_ARGS__)(hyc_max, __VA_ARGS__)
#define hyc_abs(x) HYC_CHOOSE_ABS(+(x))(+(x))
#define hyc_sqrt(x) HYC_REAL(hyc_sqrt, x)
#define hyc_rsqrt(x) HYC_REAL(hyc_rsqrt, x)

#endif

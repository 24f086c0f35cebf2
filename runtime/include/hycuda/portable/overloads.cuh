/* Maths on integers and on mixed arguments for helpers on the GPU, such as `sqrt(count)` and
 * `fmax(x, 0)`. These are in double, as in C. The C++ library has them for the host only.
 *
 * They are overloads, because a header may use C++ that the macros of loops/generic_math.h would
 * break. Each is a template with a fixed first type, so it is chosen before the library's template
 * and after any plain function. */
#ifndef HYCUDA_PORTABLE_OVERLOADS_CUH
#define HYCUDA_PORTABLE_OVERLOADS_CUH

#include <math.h>
#include <type_traits>

/* A long double is left to the library, so that it stays one on the host. */
template <class T>
using hyc_if_number = typename std::enable_if<std::is_arithmetic<T>::value &&
                                              !std::is_same<T, long double>::value>::type;

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define HYC_FOR_INTEGERS(define, name)                                                      \
    define(name, bool) define(name, char) define(name, signed char)                         \
    define(name, unsigned char) define(name, short) define(name, unsigned short)            \
    define(name, int) define(name, unsigned) define(name, long) define(name, unsigned long) \
    define(name, long long) define(name, unsigned long long)
#define HYC_FOR_NUMBERS(define, name)                                                       \
    HYC_FOR_INTEGERS(define, name) define(name, float) define(name, double)

#define HYC_OVERLOAD_1(name, T)                                                             \
    template <class = void>                                                                 \
    __host__ __device__ decltype(::name(0.0)) name(T x) { return ::name(double(x)); }
#define HYC_OVERLOAD_2(name, T)                                                             \
    template <class Y, class = hyc_if_number<Y>>                                            \
    __host__ __device__ double name(T x, Y y) { return ::name(double(x), double(y)); }
#define HYC_OVERLOAD_3(name, T)                                                             \
    template <class Y, class Z, class = hyc_if_number<Y>, class = hyc_if_number<Z>>         \
    __host__ __device__ double name(T x, Y y, Z z) {                                        \
        return ::name(double(x), double(y), double(z));                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define HYC_UNARY(name) HYC_FOR_INTEGERS(HYC_OVERLOAD_1, name)
#define HYC_BINARY(name) HYC_FOR_NUMBERS(HYC_OVERLOAD_2, name)

HYC_UNARY(acos) HYC_UNARY(acosh) HYC_UNARY(asin) HYC_UNARY(asinh) HYC_UNARY(atan) HYC_UNARY(atanh)
HYC_UNARY(cbrt) HYC_UNARY(ceil) HYC_UNARY(cos) HYC_UNARY(cosh) HYC_UNARY(erf) HYC_UNARY(erfc)
HYC_UNARY(exp) HYC_UNARY(exp2) HYC_UNARY(expm1) HYC_UNARY(fabs) HYC_UNARY(floor) HYC_UNARY(ilogb)
HYC_UNARY(lgamma) HYC_UNARY(llrint) HYC_UNARY(llround) HYC_UNARY(log) HYC_UNARY(log10)
HYC_UNARY(log1p) HYC_UNARY(log2) HYC_UNARY(logb) HYC_UNARY(lrint) HYC_UNARY(lround)
HYC_UNARY(nearbyint) HYC_UNARY(rint) HYC_UNARY(round) HYC_UNARY(sin) HYC_UNARY(sinh) HYC_UNARY(sqrt)
HYC_UNARY(tan) HYC_UNARY(tanh) HYC_UNARY(tgamma) HYC_UNARY(trunc)

HYC_BINARY(atan2) HYC_BINARY(copysign) HYC_BINARY(fdim) HYC_BINARY(fmax) HYC_BINARY(fmin)
HYC_BINARY(fmod) HYC_BINARY(hypot) HYC_BINARY(nextafter) HYC_BINARY(pow) HYC_BINARY(remainder)

HYC_FOR_NUMBERS(HYC_OVERLOAD_3, fma)
// clang-format on

#endif

/* C's complex arithmetic for C++11 and CUDA. nvcc drops operations on C's own types, and
 * std::complex neither runs on the GPU nor mixes with other types as C's numbers do. */
#ifndef HYCUDA_NUMBERS_COMPLEX_HPP
#define HYCUDA_NUMBERS_COMPLEX_HPP

#include <hycuda/kit/qualifiers.h>
#include <math.h>
#include <type_traits>

// NOLINTBEGIN(readability-redundant-typename): C++11 needs it

/* A header of the spec may be inside extern "C". */
extern "C++" {
namespace hyc {

template <class T, class Result = void>
using IfReal =
    typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value, Result>::type;

/* Z is a library's complex number with parts of type T, such as std::complex or thrust::complex. */
template <class Z, class T>
using IfComplexOf = typename std::enable_if<std::is_same<typename Z::value_type, T>::value,
                                            decltype(void(Z().imag()))>::type;

template <class T>
struct Complex {
    T re, im;

    Complex() = default;

    /* Explicit, since `z = {1, 2}` leaves out the 2 in C. */
    HYC_CALLABLE constexpr explicit Complex(T x, T y) : re(x), im(y) {}

    template <class U, class = IfReal<U>>
    HYC_CALLABLE constexpr Complex(U x) : re(T(x)), im(0) {}

    template <class U>
    HYC_CALLABLE constexpr Complex(const Complex<U> &z) : re(T(z.re)), im(T(z.im)) {}

    template <class U>
    HYC_CALLABLE Complex(const volatile Complex<U> &z) : re(T(z.re)), im(T(z.im)) {}

    template <class = void>
    HYC_CALLABLE void operator=(Complex z) volatile { // NOLINT(*-unconventional-assign-operator)
        re = z.re;
        im = z.im;
    }

    template <class Z, class = IfComplexOf<Z, T>>
    constexpr Complex(const Z &z) : re(z.real()), im(z.imag()) {}

    template <class Z, class = IfComplexOf<Z, T>>
    constexpr operator Z() const {
        return Z(re, im);
    }

    HYC_CALLABLE constexpr explicit operator bool() const {
        return re != 0 || im != 0;
    }

    template <class U, class = IfReal<U>, class = void>
    HYC_CALLABLE constexpr explicit operator U() const {
        return U(re);
    }

    HYC_CALLABLE constexpr T real() const {
        return re;
    }
    HYC_CALLABLE constexpr T imag() const {
        return im;
    }
};

/* The type of an operation between numbers whose parts are an A and a B. */
template <class A, class B>
using Common = Complex<decltype(A() + B())>;

template <class T>
HYC_CALLABLE constexpr Complex<T> operator+(Complex<T> z) {
    return z;
}

template <class T>
HYC_CALLABLE constexpr Complex<T> operator-(Complex<T> z) {
    return Complex<T>(-z.re, -z.im);
}

/* An operator between two complex numbers z and w, and with a real x in place of either. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HYC_COMPLEX_OPERATOR(op, both, real_right, real_left)                                      \
    template <class A, class B>                                                                    \
    HYC_CALLABLE constexpr Common<A, B> operator op(Complex<A> z, Complex<B> w) {                  \
        return Common<A, B> both;                                                                  \
    }                                                                                              \
    template <class A, class B, class = IfReal<B>>                                                 \
    HYC_CALLABLE constexpr Common<A, B> operator op(Complex<A> z, B x) {                           \
        return Common<A, B> real_right;                                                            \
    }                                                                                              \
    template <class A, class B, class = IfReal<A>>                                                 \
    HYC_CALLABLE constexpr Common<A, B> operator op(A x, Complex<B> w) {                           \
        return Common<A, B> real_left;                                                             \
    }                                                                                              \
    template <class A, class B>                                                                    \
    HYC_CALLABLE Complex<A> &operator op## = (Complex<A> & z, B other) {                           \
        return z = z op other;                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* Smith's method, which does not overflow where the divisor's square would. */
template <class T>
HYC_CALLABLE Complex<T> quotient(Complex<T> z, Complex<T> w) {
    const bool steep = (::fabs)(w.re) < (::fabs)(w.im);
    const T large = steep ? w.im : w.re, small = steep ? w.re : w.im;
    const T along = steep ? z.im : z.re, across = steep ? z.re : z.im;
    const T ratio = small / large, divisor = large + small * ratio;
    const T im = (across - along * ratio) / divisor;
    return Complex<T>((along + across * ratio) / divisor, steep ? -im : im);
}

HYC_COMPLEX_OPERATOR(+, (z.re + w.re, z.im + w.im), (z.re + x, z.im), (x + w.re, w.im))
HYC_COMPLEX_OPERATOR(-, (z.re - w.re, z.im - w.im), (z.re - x, z.im), (x - w.re, -w.im))
HYC_COMPLEX_OPERATOR(*, (z.re * w.re - z.im * w.im, z.re *w.im + z.im * w.re), (z.re * x, z.im *x),
                     (x * w.re, x *w.im))
HYC_COMPLEX_OPERATOR(/, (quotient(Common<A, B>(z), Common<A, B>(w))), (z.re / x, z.im / x),
                     (quotient(Common<A, B>(x), Common<A, B>(w))))

template <class A, class B>
HYC_CALLABLE constexpr bool operator==(Complex<A> z, Complex<B> w) {
    return z.re == w.re && z.im == w.im;
}

template <class A, class B>
HYC_CALLABLE constexpr IfReal<B, bool> operator==(Complex<A> z, B x) {
    return z.re == x && z.im == 0;
}

template <class A, class B>
HYC_CALLABLE constexpr IfReal<A, bool> operator==(A x, Complex<B> w) {
    return w == x;
}

template <class A, class B>
HYC_CALLABLE constexpr auto operator!=(Complex<A> z, B other) -> decltype(z == other) {
    return !(z == other);
}

template <class A, class B>
HYC_CALLABLE constexpr IfReal<A, bool> operator!=(A x, Complex<B> w) {
    return !(w == x);
}

#ifdef __CUDACC__
/* Reductions find these by their argument, and so need no case for complex numbers. */
// NOLINTBEGIN(bugprone-reserved-identifier)
template <class T>
__device__ Complex<T> __shfl_down_sync(unsigned lanes, Complex<T> z, unsigned distance) {
    return Complex<T>(::__shfl_down_sync(lanes, z.re, distance),
                      ::__shfl_down_sync(lanes, z.im, distance));
}

template <class T>
__device__ Complex<T> __shfl_xor_sync(unsigned lanes, Complex<T> z, unsigned distance) {
    return Complex<T>(::__shfl_xor_sync(lanes, z.re, distance),
                      ::__shfl_xor_sync(lanes, z.im, distance));
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

/* A pointer to Z, which is a Complex and may be const. It also takes arrays of a library's complex
 * numbers, and of pairs such as cuFFT's. */
template <class Z>
class ComplexPointer {
    using Part = decltype(Z::re);

  public:
    ComplexPointer() = default;
    constexpr ComplexPointer(Z *elements) : address(elements) {}

    template <class Other, class = IfComplexOf<Other, Part>>
    ComplexPointer(Other *elements) : address(reinterpret_cast<Z *>(elements)) {}

    template <class Pair, class = void,
              class = typename std::enable_if<std::is_same<decltype(Pair::y), Part>::value &&
                                              sizeof(Pair) == sizeof(Z)>::type>
    ComplexPointer(Pair *elements) : address(reinterpret_cast<Z *>(elements)) {}

    constexpr operator Z *() const {
        return address;
    }

  private:
    Z *address;
};

} // namespace hyc

HYC_CALLABLE constexpr hyc::Complex<float> hyc_complex(float re, float im) {
    return hyc::Complex<float>(re, im);
}

template <class A, class B>
HYC_CALLABLE constexpr hyc::Complex<double> hyc_complex(A re, B im) {
    return hyc::Complex<double>(double(re), double(im));
}
}

// NOLINTEND(readability-redundant-typename)

#endif

/* Remainders like `(i + 1) % n`. Division is slow, above all on a GPU, and such a dividend is
 * nearly always below 2n, where a subtraction does. The generator writes HYC_WRAPPED where it has
 * proved that, and otherwise `(x) % HYC_MODULUS(n)`, which tests for it. */
#ifndef HYCUDA_LOOPS_MODULUS_H
#define HYCUDA_LOOPS_MODULUS_H

/* `marked` is a constant, and false if a macro hides a name that the proof used. */
#define HYC_WRAPPED(marked, x, n) (!(marked) ? (x) % (n) : (x) < (n) ? (x) : (x) - (n))

#ifdef __CUDA_ARCH__
#include <cstdint>
#include <type_traits>

namespace hyc::loops {

struct Modulus {
    int64_t n;

    __device__ __forceinline__ operator int64_t() const {
        return n;
    }
};

template <class T, class = std::enable_if_t<std::is_integral_v<T> && sizeof(T) <= 8>>
__device__ __forceinline__ auto operator%(T x, Modulus m) -> decltype(x % m.n) {
    const uint32_t n = uint32_t(m.n), limit = uint64_t(m.n) < 1u << 31 ? 2 * n : 0;
    if (__builtin_expect(uint64_t(x) < limit, 1))
        return umin(uint32_t(x) - n, uint32_t(x));
    return x % m.n;
}

/* A local of another type may hide the size. */
template <class T>
__device__ __forceinline__ auto modulus_of(T n) {
    if constexpr (std::is_same_v<T, int64_t>)
        return Modulus{n};
    else
        return n;
}

} // namespace hyc::loops

#define HYC_MODULUS(n) hyc::loops::modulus_of(n)
#else
#define HYC_MODULUS(n) n
#endif

#endif

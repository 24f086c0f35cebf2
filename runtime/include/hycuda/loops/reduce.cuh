/* Reductions on the GPU, over a warp or a block in a fixed order. */
#ifndef HYCUDA_LOOPS_REDUCE_CUH
#define HYCUDA_LOOPS_REDUCE_CUH

#include <hycuda/algorithm.h>

#include <cstring>
#include <limits>
#include <type_traits>

/* These are defined only where a spec uses them. */
namespace hyc {
template <class T>
struct Complex;
template <bool IsHalf>
struct Narrow;
} // namespace hyc

namespace hyc::loops {

template <class T>
constexpr bool is_number = std::is_arithmetic_v<T>;
template <class T>
constexpr bool is_number<Complex<T>> = true;
template <bool IsHalf>
constexpr bool is_number<Narrow<IsHalf>> = true;

constexpr unsigned warp_threads = 32, whole_warp = 0xffffffff;

template <class T>
using Limits = std::numeric_limits<T>;

template <class T>
constexpr T highest = Limits<T>::has_infinity ? Limits<T>::infinity() : Limits<T>::max();
template <class T>
constexpr T lowest = Limits<T>::has_infinity ? T(0 - highest<T>) : Limits<T>::lowest();
template <hyc_mode Mode, class T>
constexpr T identity = Mode == HYC_MIN   ? highest<T>
                       : Mode == HYC_MAX ? lowest<T>
                                         : T(0);

/* A real number, since a kernel cannot use a constant that is a structure. */
template <class T>
constexpr T identity<HYC_SUM, Complex<T>> = 0;

template <class T>
struct Widened {
    using Type = std::conditional_t<std::is_floating_point_v<T>, double, T>;
};
template <class T>
struct Widened<Complex<T>> {
    using Type = Complex<double>;
};

/* The type in which terms of type T are accumulated. */
template <hyc_mode Mode, class T>
using Accumulator = std::conditional_t<Mode == HYC_SUM, typename Widened<T>::Type, T>;

/* Minima and maxima propagate NaN, as sums do. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ T combine(T total, T term) {
    if constexpr (Mode == HYC_SUM)
        return static_cast<T>(total + term);
    else
        return (Mode == HYC_MIN ? term < total : term > total) || term != term ? term : total;
}

template <hyc_mode Mode, class T>
__device__ __forceinline__ T reduce_warp(T value) {
#pragma unroll
    for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2)
        value =
            combine<Mode>(value, static_cast<T>(__shfl_down_sync(whole_warp, +value, distance)));
    return value;
}

/* Every thread of a block of whole warps calls this; thread 0 gets the result. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ T reduce_block(T value) {
    __shared__ T by_warp[warp_threads];
    value = reduce_warp<Mode>(value);
    if (threadIdx.x % warp_threads == 0)
        by_warp[threadIdx.x / warp_threads] = value;
    __syncthreads();
    if (threadIdx.x < warp_threads)
        value = threadIdx.x < blockDim.x / warp_threads ? by_warp[threadIdx.x] : identity<Mode, T>;
    __syncthreads(); /* the next reduction may use by_warp */
    return threadIdx.x < warp_threads ? reduce_warp<Mode>(value) : value;
}

} // namespace hyc::loops

/* `op` is SUM, MIN or MAX. */
#define HYC_IDENTITY(op, T) (hyc::loops::identity<HYC_##op, T>)
#define HYC_CELL(op, T) hyc::loops::Accumulator<HYC_##op, T>

#endif

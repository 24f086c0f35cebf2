/* Reductions on the GPU: over a block in a fixed order, and atomically into the cells of an array.
 */
#ifndef HYCUDA_LOOPS_REDUCE_CUH
#define HYCUDA_LOOPS_REDUCE_CUH

#include <hycuda/algorithm.h>

#include <cstring>
#include <limits>
#include <type_traits>

namespace hyc::loops {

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

/* The type in which terms of type T are accumulated. */
template <hyc_mode Mode, class T>
using Accumulator = std::conditional_t<Mode == HYC_SUM && std::is_floating_point_v<T>, double, T>;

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

/* What atomicCAS can exchange, and holds a T. */
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

/* For what the hardware has no atomic. A small cell is swapped with the rest of its word. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_by_swapping(T *cell, T term) {
    using Word = AtomicWord<T>;
    const unsigned byte =
        sizeof(T) == sizeof(Word) ? 0 : reinterpret_cast<uintptr_t>(cell) % sizeof(Word);
    Word *const word = reinterpret_cast<Word *>(reinterpret_cast<char *>(cell) - byte);
    for (Word seen = *static_cast<volatile Word *>(word);;) {
        const Word old_bits = seen >> 8 * byte;
        T value;
        memcpy(&value, &old_bits, sizeof value);
        value = combine<Mode>(value, term);
        Word new_bits = old_bits;
        memcpy(&new_bits, &value, sizeof value);
        if (new_bits == old_bits)
            return;
        const Word found = atomicCAS(word, seen, seen ^ (old_bits ^ new_bits) << 8 * byte);
        if (found == seen)
            return;
        seen = found;
    }
}

template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_atomically(T *cell, T term) {
    if constexpr (std::is_floating_point_v<T> && Mode == HYC_SUM) {
        atomicAdd(cell, term);
    } else if constexpr (std::is_floating_point_v<T> || sizeof(T) < 4) {
        fold_by_swapping<Mode>(cell, term);
    } else {
        using Word = std::conditional_t<std::is_signed_v<T> && Mode != HYC_SUM,
                                        std::make_signed_t<AtomicWord<T>>, AtomicWord<T>>;
        Word *const word = reinterpret_cast<Word *>(cell);
        if constexpr (Mode == HYC_SUM)
            atomicAdd(word, static_cast<Word>(term));
        else if constexpr (Mode == HYC_MIN)
            atomicMin(word, static_cast<Word>(term));
        else
            atomicMax(word, static_cast<Word>(term));
    }
}

template <hyc_mode Mode, class T, class Term>
__device__ __forceinline__ void fold(T *cell, Term term) {
    /* Naming the address space selects the faster atomics of shared memory. The empty statement
     * keeps the compiler from seeing that both branches have one address, and merging them. */
    if (__isShared(cell)) {
        unsigned address = __cvta_generic_to_shared(cell);
        asm("" : "+r"(address));
        fold_atomically<Mode>(static_cast<T *>(__cvta_shared_to_generic(address)),
                              static_cast<T>(term));
    } else {
        fold_atomically<Mode>(cell, static_cast<T>(term));
    }
}

} // namespace hyc::loops

/* `op` is SUM, MIN or MAX. */
#define HYC_IDENTITY(op, T) (hyc::loops::identity<HYC_##op, T>)
#define HYC_CELL(op, T) hyc::loops::Accumulator<HYC_##op, T>
#define HYC_FOLD(mode, cell, value) hyc::loops::fold<static_cast<hyc_mode>(mode)>(cell, value)

#endif

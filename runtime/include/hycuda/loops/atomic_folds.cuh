/* The atomic operations of hyc_fold on the GPU, for each type of cell. */
#ifndef HYCUDA_LOOPS_ATOMIC_FOLDS_CUH
#define HYCUDA_LOOPS_ATOMIC_FOLDS_CUH

#include <hycuda/loops/reduce.cuh>

namespace hyc::loops {

/* What an atomic works on, and holds a T. */
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

/* The word that has a narrow cell, and the cell's first bit in it. */
struct Field {
    unsigned *word;
    unsigned shift;
};

__device__ __forceinline__ Field field_of(void *cell) {
    const unsigned byte = reinterpret_cast<uintptr_t>(cell) % sizeof(unsigned);
    return {reinterpret_cast<unsigned *>(static_cast<char *>(cell) - byte), 8 * byte};
}

/* A narrow cell is swapped with the rest of its word. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_by_swapping(T *cell, T term) {
    const Field field = field_of(cell);
    for (unsigned seen = *static_cast<volatile unsigned *>(field.word);;) {
        const unsigned old_bits = seen >> field.shift;
        T value;
        memcpy(&value, &old_bits, sizeof value);
        value = combine<Mode>(value, term);
        unsigned new_bits = old_bits;
        memcpy(&new_bits, &value, sizeof value);
        if (new_bits == old_bits)
            return;
        const unsigned found =
            atomicCAS(field.word, seen, seen ^ (old_bits ^ new_bits) << field.shift);
        if (found == seen)
            return;
        seen = found;
    }
}

/* The term as an addend for the word that has this cell. */
template <class T>
__device__ __forceinline__ unsigned addend_of(T term, unsigned shift) {
    return unsigned{static_cast<std::make_unsigned_t<T>>(term)} << shift;
}

/* An addition to the narrow cells of a word at once never has to be tried again. This subtracts its
 * carries from one into the next, and adds back any borrows that this causes. */
template <class T>
__device__ __forceinline__ void undo_carries(unsigned *word, unsigned old, unsigned added) {
    constexpr unsigned first_bits = ~0U / ((1U << 8 * sizeof(T)) - 1) - 1;
    unsigned amount = ((old + added) ^ old ^ added) & first_bits;
    for (bool adds = false; amount; adds = !adds) {
        added = adds ? amount : -amount;
        old = atomicAdd(word, added);
        amount = ((old + added) ^ old ^ amount) & first_bits;
    }
}

/* For a cell whose word ends in other memory, which no carry may reach even for a moment. Each
 * round is a half adder, so there are no more rounds than bits. */
template <class T>
__device__ __forceinline__ void add_within_cell(Field field, T term) {
    const unsigned own_bits = addend_of(static_cast<T>(-1), field.shift);
    for (unsigned addend = addend_of(term, field.shift); addend;)
        addend = (atomicXor(field.word, addend) & addend) << 1 & own_bits;
}

/* As integers, positive numbers are in order and negative ones in reverse. A NaN gets the bits that
 * beat all others in both orders. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_extreme_bits(T *cell, T term) {
    using Word = AtomicWord<T>;
    using Signed = std::make_signed_t<Word>;
    Word bits;
    memcpy(&bits, &term, sizeof bits);
    bits = term == term ? bits : ~Word{0} >> (Mode == HYC_MAX);
    const Signed number = static_cast<Signed>(bits);
    if (number >= 0 && Mode == HYC_MAX)
        atomicMax(reinterpret_cast<Signed *>(cell), number);
    else if (number >= 0)
        atomicMin(reinterpret_cast<Signed *>(cell), number);
    else if (Mode == HYC_MAX)
        atomicMin(reinterpret_cast<Word *>(cell), bits);
    else
        atomicMax(reinterpret_cast<Word *>(cell), bits);
}

/* The cell must have started at the identity. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_atomically(T *cell, T term) {
    if constexpr (std::is_floating_point_v<T> && Mode == HYC_SUM) {
        atomicAdd(cell, term);
    } else if constexpr (std::is_floating_point_v<T>) {
        fold_extreme_bits<Mode>(cell, term);
    } else if constexpr (sizeof(T) < 4) {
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

template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_atomically(Complex<T> *cell, Complex<T> term) {
    fold_atomically<Mode>(&cell->re, term.re);
    fold_atomically<Mode>(&cell->im, term.im);
}

/* In a kernel that has a fence, the compiler makes every atomicAdd fetch the old value. */
template <class T>
__device__ __forceinline__ void add_without_reply(T *cell, T term) {
    const size_t address = __cvta_generic_to_global(cell);
    if constexpr (std::is_floating_point_v<T>)
        asm volatile("red.global.add.f64 [%0], %1;" : : "l"(address), "d"(term));
    else if constexpr (sizeof(T) == 8)
        asm volatile("red.global.add.u64 [%0], %1;" : : "l"(address), "l"(term));
    else
        asm volatile("red.global.add.u32 [%0], %1;" : : "l"(address), "r"(term));
}

/* Shared memory has atomics only for 32-bit integers, and any other is a loop. So a 64-bit sum is
 * kept in halves. Adding 0 to the upper costs less than a branch round that. */
template <hyc_mode Mode, class T>
constexpr bool is_in_halves = Mode == HYC_SUM && std::is_integral_v<T> && sizeof(T) == 8;

__device__ __forceinline__ void add_to_halves(unsigned *lower, unsigned *upper, uint64_t term) {
    const uint64_t sum = term + atomicAdd(lower, static_cast<unsigned>(term));
    atomicAdd(upper, static_cast<unsigned>(sum >> 32));
}

template <hyc_mode Mode, class T>
constexpr bool is_narrow_sum = Mode == HYC_SUM && sizeof(T) < 4 && !std::is_same_v<T, bool>;

/* `end` is that of the cell's array. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_in_global_memory(T *cell, T term,
                                                      [[maybe_unused]] const void *end) {
    __builtin_assume(__isGlobal(cell));
    if constexpr (is_narrow_sum<Mode, T>) {
        const Field field = field_of(cell);
        const unsigned addend = addend_of(term, field.shift);
        if (field.word + 1 <= end)
            undo_carries<T>(field.word, atomicAdd(field.word, addend), addend);
        else
            add_within_cell(field, term);
    } else if constexpr (Mode == HYC_SUM && sizeof(T) >= 4 && std::is_arithmetic_v<T>) {
        add_without_reply(cell, term);
    } else {
        fold_atomically<Mode>(cell, term);
    }
}

} // namespace hyc::loops

#endif

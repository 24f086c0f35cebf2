/* hyc_fold on the GPU: how a thread gets a term into a cell that other threads fold into too. */
#ifndef HYCUDA_LOOPS_FOLD_CUH
#define HYCUDA_LOOPS_FOLD_CUH

#include <hycuda/loops/reduce.cuh>

namespace hyc::loops {

/* The kernel's dynamic shared memory. */
__device__ __forceinline__ char *shared_memory() {
    extern __shared__ uint4 hyc_shared_memory[];
    return reinterpret_cast<char *>(hyc_shared_memory);
}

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

/* Adds to a narrow cell's whole word, which never has to be tried again. A carry into a neighbour
 * is taken back by adding minus one there, which may carry further in its turn. */
template <class T>
__device__ __forceinline__ void add_within_word(T *cell, T term) {
    constexpr unsigned ones = (1U << 8 * sizeof(T)) - 1, first_bits = ~0U / ones - 1;
    const Field field = field_of(cell);
    for (unsigned addend = (term & ones) << field.shift; addend;) {
        const unsigned old = atomicAdd(field.word, addend);
        addend = (((old + addend) ^ old ^ addend) & first_bits) * ones;
    }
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

/* Shared memory has atomics only for 32-bit integers, and any other is a loop. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void fold_in_shared_memory(T *cell, T term) {
    if constexpr (Mode == HYC_SUM && std::is_integral_v<T> && sizeof(T) == 8) {
        unsigned *const halves = reinterpret_cast<unsigned *>(cell);
        const unsigned low = static_cast<unsigned>(term), old = atomicAdd(halves, low);
        const unsigned high = static_cast<unsigned>(term >> 32) + (old + low < low);
        if (high)
            atomicAdd(halves + 1, high);
    } else {
        fold_atomically<Mode>(cell, term);
    }
}

/* Where neighbouring threads of a warp have the same cell, the first takes the others' terms. Says
 * whether this thread still has one to fold. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ bool merge_neighbours(const void *cell, T &term) {
    constexpr int worth_merging = 4;
    const unsigned present = __activemask();
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    const unsigned long long address = reinterpret_cast<uintptr_t>(cell);
    const bool is_same = __shfl_up_sync(present, address, 1) == address;
    const unsigned followers = __ballot_sync(present, is_same) & present << 1;
    if (__popc(followers) < worth_merging)
        return true;
    const unsigned behind = __ffs(~(followers >> 1 >> lane)) - 1;
#pragma unroll 1
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
        const T other = static_cast<T>(__shfl_down_sync(present, +term, distance));
        term = distance <= behind ? combine<Mode>(term, other) : term;
    }
    return !(followers >> lane & 1);
}

/* An array as a body in a chain folds into it. cells.cuh chooses the method, and lays out the
 * block's part in shared memory. */
template <hyc_mode Mode, class T>
struct Folder {
    enum Method : unsigned {
        own_copy,      /* each thread has a copy of the array, and needs no atomics */
        copies,        /* threads take turns among some copies */
        merged_copies, /* likewise, where two threads that meet in a cell would cost much */
        cached,        /* the first cells to be met get slots, and crowded ones are met early */
        direct
    };
    static constexpr unsigned slot_bits = 10, slots = 1 << slot_bits, vacant = ~0U;

    /* A cell in shared memory. */
    using Wide = decltype(+T{});

    T *array;
    uint64_t length;
    Method method;
    unsigned offset;    /* in shared memory */
    unsigned copy_bits; /* a cell's copies lie together, and there are 2 to this power */

    T operator*() const; /* only for its type, as if this were a pointer */

    __device__ __forceinline__ Wide *shared_cells() const {
        return reinterpret_cast<Wide *>(shared_memory() + offset);
    }

    /* The number of the cell that has each slot. */
    __device__ __forceinline__ unsigned *tenants() const {
        return reinterpret_cast<unsigned *>(shared_cells() + slots);
    }

    __device__ __forceinline__ void fold(int64_t index, Wide term) const {
        const unsigned copy = threadIdx.x & ((1U << copy_bits) - 1);
        unsigned place = (static_cast<unsigned>(index) << copy_bits) + copy;
        if (method == own_copy) {
            shared_cells()[place] = combine<Mode>(shared_cells()[place], term);
            return;
        }
        if (method != copies) {
            if (!merge_neighbours<Mode>(array + index, term))
                return;
            if (method != merged_copies && !(method == cached && find_slot(index, place)))
                return fold_into_array(index, term);
        }
        fold_in_shared_memory<Mode>(shared_cells() + place, term);
    }

    __device__ __forceinline__ void fold_into_array(uint64_t index, Wide term) const {
        T *const cell = array + index;
        __builtin_assume(__isGlobal(cell));
        if constexpr (Mode == HYC_SUM && sizeof(T) < 4 && !std::is_same_v<T, bool>) {
            /* Carries must not reach what follows the array, even for a moment. */
            if (index + sizeof(unsigned) / sizeof(T) <= length)
                return add_within_word(cell, static_cast<T>(term));
        } else if constexpr (Mode == HYC_SUM && sizeof(T) >= 4 && std::is_arithmetic_v<T>) {
            return add_without_reply(cell, static_cast<T>(term));
        }
        fold_atomically<Mode>(cell, static_cast<T>(term));
    }

  private:
    __device__ __forceinline__ bool find_slot(unsigned index, unsigned &slot) const {
        slot = index * 0x9e3779b1U >> (32 - slot_bits);
        unsigned tenant = *static_cast<volatile unsigned *>(tenants() + slot);
        if (tenant == vacant)
            tenant = atomicCAS(tenants() + slot, vacant, index);
        return tenant == vacant || tenant == index;
    }
};

template <hyc_mode Mode, class T, class Term>
__device__ __forceinline__ void fold(const Folder<Mode, T> &cells, int64_t index, Term term) {
    cells.fold(index, static_cast<T>(term));
}

/* A nest's body has the array itself. */
template <hyc_mode Mode, class T, class Term>
__device__ __forceinline__ void fold(T *array, int64_t index, Term term) {
    T total = static_cast<T>(term);
    if (merge_neighbours<Mode>(array + index, total))
        fold_atomically<Mode>(array + index, total);
}

} // namespace hyc::loops

/* `op` is SUM, MIN or MAX. */
#define HYC_CELLS(op, T) const hyc::loops::Folder<HYC_##op, HYC_CELL(op, T)>
#define HYC_FOLD(mode, cells, index, value)                                                        \
    hyc::loops::fold<static_cast<hyc_mode>(mode)>(cells, index, value)

#endif

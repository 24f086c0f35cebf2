/* hyc_fold on the GPU: how a thread gets a term into a cell that other threads fold into too. */
#ifndef HYCUDA_LOOPS_FOLD_CUH
#define HYCUDA_LOOPS_FOLD_CUH

#include <hycuda/loops/atomic_folds.cuh>

namespace hyc::loops {

/* The kernel's dynamic shared memory. */
__device__ __forceinline__ char *shared_memory() {
    extern __shared__ uint4 hyc_shared_memory[];
    return reinterpret_cast<char *>(hyc_shared_memory);
}

/* Of the threads in a warp that have the same cell, the first takes the others' terms. Says whether
 * this thread still has one to fold. Matching is slow where cells differ, so it waits for a sign of
 * a crowd: several threads that meet their neighbours. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ bool merge_terms(uint64_t cell, T &term) {
    const unsigned present = __activemask(), low_bits = static_cast<unsigned>(cell);
    const bool meets = __shfl_up_sync(present, low_bits, 1) == low_bits;
    if (__popc(__ballot_sync(present, meets) & present << 1) < 4)
        return true;
    const unsigned lane = threadIdx.x % warp_threads, same = __match_any_sync(present, cell);
    const unsigned rank = __popc(same & ((1U << lane) - 1));
    unsigned later = same & ~1U << lane;
#pragma unroll 1
    for (unsigned taken = 1; __any_sync(present, later); taken *= 2) {
        const T other = __shfl_xor_sync(present, term, later ? lane ^ (__ffs(later) - 1) : 0);
        term = later ? combine<Mode>(term, other) : term;
        later &= ~__ballot_sync(present, rank & taken);
    }
    return rank == 0;
}

/* What a block has of an array in its shared memory. */
enum class Sharing : unsigned {
    own_copies,    /* a copy for each thread, which needs no atomics */
    copies,        /* threads take turns among some copies */
    merged_copies, /* only one, so a warp must first merge its terms */
    slots,         /* for the first cells that are met; crowded ones are met early */
    nothing
};

constexpr unsigned own_copy_bits = 8; /* only a block of so many threads has `own_copies` */

/* An array as a body folds into it. cells.cuh chooses the sharing, and at the end folds what the
 * block has into the array. */
template <hyc_mode Mode, class T>
struct Folder {
    using Wide = decltype(+T{}); /* a cell in shared memory */
    static constexpr bool is_cells = true;
    static constexpr unsigned vacant = ~0U;
    /* Whether threads that meet in a cell of shared memory must try again. */
    static constexpr bool retries = Mode == HYC_SUM && !std::is_integral_v<T>;

    T *array;
    uint64_t length;
    Sharing sharing = Sharing::nothing;
    unsigned offset = 0;    /* in shared memory */
    unsigned places = 0;    /* for cells there */
    unsigned copy_bits = 0; /* a place has 2 to this power of copies, which lie together */
    unsigned own_first = 0, stride = 0; /* the addresses of this thread's copies there */

    __host__ __device__ Folder(void *array, uint64_t length)
        : array(static_cast<T *>(array)), length(length) {}

    T operator*() const; /* only for its type, as if this were a pointer */

    __device__ __forceinline__ bool has(Sharing some) const {
        return sharing == some && (retries || some != Sharing::own_copies);
    }

    __device__ __forceinline__ void assume(Sharing known) {
        sharing = known;
    }

    /* A thread calls this on its own Folder, before it folds. Threads get different copies whether
     * they are neighbours or a power of 2 apart. */
    __device__ __forceinline__ void locate() {
        constexpr unsigned bytes = is_in_halves<Mode, T> ? sizeof(unsigned) : sizeof(Wide);
        const unsigned copy = (threadIdx.x + (threadIdx.x >> copy_bits)) & ((1U << copy_bits) - 1);
        own_first = unsigned(__cvta_generic_to_shared(shared_cells())) + copy * bytes;
        stride = bytes << copy_bits;
        asm("" : "+r"(own_first), "+r"(stride)); /* or each fold works them out again */
    }

    __device__ __forceinline__ Wide *shared_cells() const {
        return reinterpret_cast<Wide *>(shared_memory() + offset);
    }

    /* The number of the cell that has each slot. */
    __device__ __forceinline__ unsigned *tenants() const {
        return reinterpret_cast<unsigned *>(shared_cells() + (places << copy_bits));
    }

    /* A cell's place among copies that threads share. The gaps spread a column of the array over
     * the banks. */
    template <class Index>
    static __host__ __device__ __forceinline__ Index place_of(Index cell) {
        return cell + (cell >> 4);
    }

    /* What one copy of a place holds. The lower halves of all lie before the upper ones. */
    __device__ __forceinline__ Wide shared_value(unsigned place, unsigned copy) const {
        const unsigned k = (place << copy_bits) + copy;
        if constexpr (is_in_halves<Mode, T>)
            return Wide(halves()[k] | uint64_t{halves()[k + (places << copy_bits)]} << 32);
        else
            return shared_cells()[k];
    }

    template <class Term>
    __device__ __forceinline__ void fold(int64_t index, Term given) const {
        const Wide term = static_cast<T>(given);
        if (has(Sharing::own_copies)) {
            Wide *const cell = static_cast<Wide *>(__cvta_shared_to_generic(own_first)) +
                               (unsigned(index) << own_copy_bits);
            *cell = combine<Mode>(*cell, term);
        } else if (has(Sharing::copies)) {
            fold_into_place(place_of(unsigned(index)), term);
        } else {
            fold_slowly(*this, index, term);
        }
    }

    __device__ __forceinline__ void fold_into_array(uint64_t index, Wide term) const {
        fold_in_global_memory<Mode>(array + index, static_cast<T>(term), array + length);
    }

  private:
    __device__ __forceinline__ unsigned *halves() const {
        return reinterpret_cast<unsigned *>(shared_cells());
    }

    __device__ __forceinline__ void fold_into_place(unsigned place, Wide term) const {
        void *const cell = __cvta_shared_to_generic(own_first + place * stride);
        if constexpr (is_in_halves<Mode, T>)
            add_to_halves(static_cast<unsigned *>(cell),
                          static_cast<unsigned *>(cell) + (places << copy_bits), term);
        else
            fold_atomically<Mode>(static_cast<Wide *>(cell), term);
    }

    /* Out of line, since it would be most of a kernel's code and take many of its registers. */
    static __device__ __noinline__ void fold_slowly(const Folder self, int64_t index, Wide term) {
        unsigned place = place_of(unsigned(index));
        if (!(self.has(Sharing::slots) && self.find_slot(index, place))) {
            if (!merge_terms<Mode>(index, term))
                return;
            if (!self.has(Sharing::merged_copies))
                return self.fold_into_array(index, term);
        }
        self.fold_into_place(place, term);
    }

    __device__ __forceinline__ bool find_slot(unsigned index, unsigned &slot) const {
        slot = __umulhi(index * 0x9e3779b1U, places);
        unsigned tenant = *static_cast<volatile unsigned *>(tenants() + slot);
        if (tenant == vacant)
            tenant = atomicCAS(tenants() + slot, vacant, index);
        return tenant == vacant || tenant == index;
    }
};

/* Calls `run`, which folds into these Folders or operands. It is compiled anew for each quick
 * sharing that all may have, since branches between a body's folds would double its time. */
template <class Run, class... Arrays>
__device__ __forceinline__ void run_folds(Run run, [[maybe_unused]] Arrays &...arrays) {
    (arrays.locate(), ...);
    if constexpr ((0 + ... + Arrays::is_cells) == 1) {
        if ((arrays.has(Sharing::own_copies) && ...)) {
            (arrays.assume(Sharing::own_copies), ...);
            return run();
        }
    }
    if constexpr ((Arrays::is_cells || ...)) {
        if ((arrays.has(Sharing::copies) && ...)) {
            (arrays.assume(Sharing::copies), ...);
            return run();
        }
    }
    run();
}

} // namespace hyc::loops

#define HYC_INLINED_LAMBDA [&]() __attribute__((always_inline))

/* As in <hycuda/loops/reduce.h>. */
#define HYC_CELLS(op, T) hyc::loops::Folder<HYC_##op, HYC_CELL(op, T)>
#define HYC_CELLS_AT(op, T, operand, length) HYC_CELLS(op, T)(operand, length)
#define HYC_FOLD(mode, cells, index, value) (cells).fold(index, value)

#endif

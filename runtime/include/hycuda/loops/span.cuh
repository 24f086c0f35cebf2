/* Spans and packs: the loop indices that one thread handles at a time, and their values in
 * registers. */
#ifndef HYCUDA_LOOPS_SPAN_CUH
#define HYCUDA_LOOPS_SPAN_CUH

#include <hycuda/algorithm.h>

#include <cstring>
#include <type_traits>

#define HYC_FOR_SPAN(k, length) _Pragma("unroll") for (int k = 0; k < (length); k++)

namespace hyc::loops {

constexpr size_t wide_bytes = HYC_WIDEST_ACCESS;

/* A pack holds the values of one operand at the indices of a span, in registers. A pack of
 * consecutive elements can be loaded or stored with one wide access. */
template <class T, int Length>
struct Pack {
    T at[Length];
};

/* Whether a member of a chain runs. The branch on this also keeps fusion from changing a value: a
 * product that is made on only one side of it cannot be contracted with an addition in the next
 * member. The empty statement stops the compiler from copying the loop for each set of members,
 * which would remove the branch. It costs no instruction. */
__device__ __forceinline__ bool runs(uint32_t members, uint32_t member) {
    asm volatile("" : "+r"(members));
    return members & member;
}

/* The value of each of a loop's indices. */
template <int Rank>
struct Indices {
    int64_t of[Rank];
};

template <int Rank, class Flat>
__device__ __forceinline__ Indices<Rank> divide(Flat flat, const Flat (&bounds)[Rank]) {
    Indices<Rank> indices;
#pragma unroll
    for (int axis = Rank - 1; axis > 0; axis--) {
        const Flat above = flat / bounds[axis];
        indices.of[axis] = flat - above * bounds[axis];
        flat = above;
    }
    indices.of[0] = flat;
    return indices;
}

/* A span is the set of loop indices that one thread handles in one iteration: `Length` of them,
 * `Stride` apart. `Flat` is an unsigned type that holds every flat index. */
template <int Length, int Stride, class Flat>
struct Span {
    static constexpr int length = Length;
    static constexpr bool consecutive = Stride == 1;
    static constexpr bool inside = false; /* it is known to keep the margins that bodies need */
    static constexpr bool narrow = false; /* all offsets are known to fit in 32 bits */

    Flat first; /* of the slice, in the loop */
    Flat start; /* of the span, in the slice */

    __device__ __forceinline__ int64_t offset(int k) const {
        return static_cast<int64_t>(start) + k * Stride;
    }

    /* Takes the bounds of all indices but the first. */
    template <class... Bounds>
    __device__ __forceinline__ auto indices(Bounds... inner) const {
        constexpr int rank = 1 + sizeof...(Bounds);
        const Flat bounds[rank] = {0, static_cast<Flat>(inner)...};
        Pack<Indices<rank>, Length> pack;
        HYC_FOR_SPAN(k, Length) {
            pack.at[k] = consecutive && k > 0 ? after(pack.at[k - 1], bounds)
                                              : divide(first + start + k * Stride, bounds);
        }
        return pack;
    }

  private:
    template <int Rank>
    static __device__ __forceinline__ Indices<Rank> after(Indices<Rank> indices,
                                                          const Flat (&bounds)[Rank]) {
        bool carry = true;
#pragma unroll
        for (int axis = Rank - 1; axis > 0; axis--) {
            indices.of[axis] += carry;
            carry = static_cast<Flat>(indices.of[axis]) == bounds[axis];
            indices.of[axis] = carry ? 0 : indices.of[axis];
        }
        indices.of[0] += carry;
        return indices;
    }
};

/* A thread's part of a tile. All threads of a block run together, so it may pass the loop's end. */
template <int Length>
struct Tile : Span<Length, 1, uint64_t> {
    int live; /* so many of its indices are in the loop */

    __device__ __forceinline__ bool has(int k) const {
        return k < live;
    }
};

/* A span that brings the news of an earlier kernel's failure, so that its loads need not wait for
 * that. */
template <int Length>
struct Stoppable : Span<Length, 1, uint64_t> {
    bool is_stopped;
};

template <class At>
__device__ __forceinline__ bool is_stopped(const At &) {
    return false;
}

template <int Length>
__device__ __forceinline__ bool is_stopped(const Stoppable<Length> &at) {
    return at.is_stopped;
}

/* Whether the k-th index of a span is in the loop. */
template <class At>
__device__ __forceinline__ bool is_live(const At &, int) {
    return true;
}

template <int Length>
__device__ __forceinline__ bool is_live(const Tile<Length> &at, int k) {
    return at.has(k);
}

/* The vector words (4, 8 or 16 bytes) in which a pack of T is loaded and stored. They are `usable`
 * if the elements are consecutive and a word is wider than T's alignment. */
template <class T, class At>
struct Words {
    static constexpr size_t bytes = sizeof(T) * At::length;
    using Word = std::conditional_t<bytes % 16 == 0, uint4,
                                    std::conditional_t<bytes % 8 == 0, uint2, unsigned>>;
    static constexpr int count = bytes / sizeof(Word);
    static constexpr bool usable = At::consecutive && bytes % sizeof(Word) == 0 &&
                                   alignof(Word) > alignof(T) && count <= 8;

    static __device__ __forceinline__ bool is_aligned(const T *address) {
        return reinterpret_cast<uintptr_t>(address) % sizeof(Word) == 0;
    }
};

template <class T, class At>
__device__ __forceinline__ Pack<T, At::length> load_one_by_one(const T *slice, At at) {
    Pack<T, At::length> pack;
    HYC_FOR_SPAN(k, At::length) {
        pack.at[k] = slice[at.offset(k)];
    }
    return pack;
}

/* Narrow elements take many instructions to join. Inline, the compiler would issue those for
 * aligned packs too, switched off. */
template <int Length, class T>
static __device__ __noinline__ Pack<T, Length> load_misaligned(const T *first) {
    return load_one_by_one(first, Span<Length, 1, unsigned>{});
}

/* Gives zeros unless it `loads`. */
template <class T, class At>
__device__ __forceinline__ Pack<T, At::length> load_pack(const T *slice, At at, bool loads) {
    using Wide = Words<T, At>;
    Pack<T, At::length> pack = {};
    if constexpr (Wide::usable) {
        unsigned parts[sizeof pack / sizeof(unsigned)] = {};
        if (loads && Wide::is_aligned(slice)) {
            const auto *from = reinterpret_cast<const typename Wide::Word *>(slice + at.offset(0));
            typename Wide::Word words[Wide::count];
            HYC_FOR_SPAN(k, Wide::count) {
                words[k] = from[k];
            }
            memcpy(parts, words, sizeof parts);
        } else if (loads) {
            if constexpr (alignof(T) < sizeof(unsigned))
                pack = load_misaligned<At::length>(slice + at.offset(0));
            else
                pack = load_one_by_one(slice, at);
            memcpy(parts, &pack, sizeof parts);
        }
        /* Narrow elements would be split off within the branch, which then waits for its load
         * before the next operand's can start. */
        HYC_FOR_SPAN(k, alignof(T) < sizeof(unsigned) ? int(sizeof parts / sizeof *parts) : 0) {
            asm("" : "+r"(parts[k]));
        }
        memcpy(&pack, parts, sizeof pack);
    } else if (loads) {
        pack = load_one_by_one(slice, at);
    }
    return pack;
}

template <class T, class At>
__device__ __forceinline__ void store_pack(T *slice, At at, const Pack<T, At::length> &pack) {
    using Wide = Words<T, At>;
    if constexpr (Wide::usable) {
        if (Wide::is_aligned(slice)) {
            auto *to = reinterpret_cast<typename Wide::Word *>(slice + at.offset(0));
            typename Wide::Word words[Wide::count];
            memcpy(words, &pack, sizeof pack);
            HYC_FOR_SPAN(k, Wide::count) {
                to[k] = words[k];
            }
            return;
        }
    }
    HYC_FOR_SPAN(k, At::length) {
        slice[at.offset(k)] = pack.at[k];
    }
}

template <class T, int Length>
__device__ __forceinline__ Pack<T, Length> load_pack(const T *slice, Tile<Length> at, bool loads) {
    if (at.live == Length)
        return load_pack(slice, Span<Length, 1, uint64_t>(at), loads);
    Pack<T, Length> pack = {};
    HYC_FOR_SPAN(k, Length) {
        if (loads && at.has(k))
            pack.at[k] = slice[at.offset(k)];
    }
    return pack;
}

template <class T, int Length>
__device__ __forceinline__ void store_pack(T *slice, Tile<Length> at, const Pack<T, Length> &pack) {
    if (at.live == Length)
        return store_pack(slice, Span<Length, 1, uint64_t>(at), pack);
    HYC_FOR_SPAN(k, Length) {
        if (at.has(k))
            slice[at.offset(k)] = pack.at[k];
    }
}

/* How many consecutive elements a thread takes, given the types of those that may be in memory.
 * The largest type gets one wide access, so that a warp's accesses leave no gaps: across the bus
 * each piece would be a transfer of its own. The sum is bounded to spare registers. */
template <class... Types>
constexpr int choose_pack_length() {
    constexpr size_t register_bytes = 128, sum = (size_t{0} + ... + sizeof(Types));
    int length = sizeof...(Types) > 0 ? wide_bytes : 4;
    while (length > 1 &&
           (length * sum > register_bytes || ((length * sizeof(Types) > wide_bytes) || ...)))
        length /= 2;
    return length;
}

template <class... Types>
constexpr int pack_length = choose_pack_length<Types...>();

} // namespace hyc::loops

#endif

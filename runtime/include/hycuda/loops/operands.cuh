/* The operands of a chain as kernel arguments: a class for each way in which a body sees a buffer.
 */
#ifndef HYCUDA_LOOPS_OPERANDS_CUH
#define HYCUDA_LOOPS_OPERANDS_CUH

#include <hycuda/loops/fold.cuh>
#include <hycuda/loops/post.cuh>

#include <utility>

namespace hyc::loops {

/* One side of a hyc_operand. With a flag in place of NULL, the compiler can tell where an address
 * is in shared memory. */
struct Place {
    void *address;
    bool present;
};

inline Place place_at(void *address) {
    return {address, address != nullptr};
}

/* The dynamic shared memory that a kernel may use without opting in to more. It is below the limit
 * of 48 KiB to leave space for static shared memory. */
constexpr size_t default_shared_bytes = 40 * 1024;

constexpr size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

/* The signals and shared memory of one launch, from which each operand reserves its part. */
struct Resources {
    const hyc_frame *frame;
    unsigned blocks;
    size_t shared_bytes = 0;       /* taken so far */
    size_t signal_bytes = 0;       /* likewise */
    bool needs_last_block = false; /* some operand must know which block ends last */
    unsigned tile_length = 0;      /* the most indices that a thread of a task stages at a time */
    size_t staging_bytes = 0;      /* taken so far, at the start of shared memory */

    /* For cells.cuh. A kernel that says nothing of itself gets methods that suit any. */
    uint64_t points = frame->count;
    unsigned threads = 0, folded_arrays = 1;
    size_t most_shared_bytes = default_shared_bytes;
};

/* Takes memory that is all zeros, and must be left so. A single block needs none. */
inline void *reserve_signals(Resources &resources, size_t bytes) {
    char *const signals = static_cast<char *>(resources.frame->workspace) + HYC_WORKSPACE_BYTES;
    return signals + std::exchange(resources.signal_bytes,
                                   resources.signal_bytes + (resources.blocks > 1 ? bytes : 0));
}

__device__ __forceinline__ void prefetch_into_l2(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* The hooks that a kernel calls on each operand, in order. Every thread of a block calls the
 * __device__ ones. */
struct Operand {
    static constexpr bool is_total = false, is_cells = false, likes_long_tiles = true;
    /* What it gives an index depends on all earlier indices; see ordered.cuh. */
    static constexpr bool is_ordered = false;
    static constexpr size_t signal_bytes = 0; /* for each block */
    static constexpr size_t staged_bytes = 0; /* of shared memory, for each index of a tile */

    void reserve(Resources &) {}
    __device__ void begin() {}
    __device__ void locate() {} /* these three are for run_folds */
    __device__ bool has(Sharing) const {
        return true;
    }
    __device__ void assume(Sharing) {}
    template <class At>
    __device__ void prefetch(At) const {} /* a tile that comes later */
    template <class At>
    __device__ void prefetch_column(At, uint32_t) const {} /* likewise; given the slice's start */
    __device__ void forget() {}                            /* what this thread has added up */
    __device__ void end_block() {}
    __device__ void publish() {} /* only if there are several blocks */
    __device__ void gather() {}  /* likewise, in the last block; see end_kernel */
    __device__ void finish() {}  /* in that block */
};

/* An operand of which each index sees its own element. */
template <class T>
struct Element : Operand {
    const T *from;
    T *to;
    bool loads, stores;

    __host__ __device__ Element(Place from, Place to)
        : from(static_cast<const T *>(from.address)), to(static_cast<T *>(to.address)),
          loads(from.present), stores(to.present) {}

    template <class At>
    __device__ __forceinline__ Pack<T, At::length> blank(At) const {
        return {};
    }

    template <class At>
    __device__ __forceinline__ Pack<T, At::length> load(At at) const {
        return load_pack(from, at, loads);
    }

    template <class At>
    __device__ __forceinline__ void prefetch(At at) const {
        if (loads)
            prefetch_into_l2(from + at.offset(0));
    }

    template <class At>
    __device__ __forceinline__ void prefetch_column(At at, uint32_t) const {
        HYC_FOR_SPAN(k, At::length) {
            if (loads)
                prefetch_into_l2(from + at.offset(k));
        }
    }

    /* With a plain test, nvcc would compile a long body again for when nothing is stored. */
    template <class At>
    __device__ __forceinline__ void store(At at, const Pack<T, At::length> &pack) const {
        if (At::length == 1 ? runs(stores, 1) : stores)
            store_pack(to, at, pack);
    }
};

/* The whole array, or the rows of the slice. */
template <class T>
struct Array : Operand {
    T *data;

    __host__ __device__ Array(Place from, Place) : data(static_cast<T *>(from.address)) {}
};

/* A whole array with the loop's extents, which each index is taken to read around its own cell. */
template <class T>
struct Surroundings : Array<T> {
    using Array<T>::Array;

    /* The column before has read the first row already, and this one reads one more. */
    template <class At>
    __device__ __forceinline__ void prefetch_column(At at, uint32_t first) const {
        HYC_FOR_SPAN(k, At::length) {
            if (this->data)
                prefetch_into_l2(this->data + (first + at.offset(k + 1)));
        }
    }
};

/* A one-element buffer that is read. Each thread loads it once. */
template <class T>
struct Single : Operand {
    Place from;
    T value;

    __host__ __device__ Single(Place from, Place) : from(from), value() {}

    __device__ __forceinline__ void begin() {
        if (from.present)
            value = *static_cast<const T *>(from.address);
    }
};

/* A reduction to one element. Threads, then warps, then blocks combine in an order that depends on
 * the grid alone, so the result repeats bit for bit. */
template <hyc_mode Mode, class T>
struct Total : Operand {
    static constexpr bool is_total = true;
    using Partial = Accumulator<Mode, T>;
    static constexpr size_t signal_bytes = sizeof(Post<Partial>);

    Place to;
    Post<Partial> *by_block = nullptr;
    Partial partial = identity<Mode, Partial>;

    __host__ __device__ Total(Place, Place to) : to(to) {}

    void reserve(Resources &resources) {
        if (to.present)
            by_block = static_cast<Post<Partial> *>(
                reserve_signals(resources, resources.blocks * signal_bytes));
    }

    template <class At>
    __device__ __forceinline__ Pack<T, At::length> blank(At) const {
        Pack<T, At::length> terms;
        HYC_FOR_SPAN(k, At::length) {
            terms.at[k] = identity<Mode, T>;
        }
        return terms;
    }

    template <int Length>
    __device__ __forceinline__ void add(const Pack<T, Length> &terms) {
        HYC_FOR_SPAN(k, Length) {
            partial = combine<Mode, Partial>(partial, terms.at[k]);
        }
    }

    __device__ __forceinline__ void forget() {
        partial = identity<Mode, Partial>;
    }

    __device__ __forceinline__ void end_block() {
        if (to.present)
            partial = reduce_block<Mode>(partial);
    }

    __device__ __forceinline__ void publish() {
        if (to.present && threadIdx.x == 0)
            by_block[blockIdx.x].write(partial, 1);
    }

    __device__ __forceinline__ void gather() {
        if (!to.present)
            return;
        partial = identity<Mode, Partial>;
        constexpr int at_once = 4;
#pragma unroll 1
        for (unsigned first = threadIdx.x; first < gridDim.x; first += at_once * blockDim.x) {
            Partial parts[at_once];
            for (bool are_there = false; !are_there;) {
                are_there = true;
                HYC_FOR_SPAN(k, at_once) {
                    const unsigned block = first + k * blockDim.x;
                    are_there &= by_block[block < gridDim.x ? block : first].read(parts[k], 1);
                }
            }
            HYC_FOR_SPAN(k, at_once) {
                if (const unsigned block = first + k * blockDim.x; block < gridDim.x) {
                    partial = combine<Mode, Partial>(partial, parts[k]);
                    by_block[block].clear();
                }
            }
        }
        end_block();
    }

    __device__ __forceinline__ void finish() {
        if (to.present && threadIdx.x == 0)
            *static_cast<T *>(to.address) = static_cast<T>(partial);
    }
};

/* A generated chain is a structure with
 *     hyc_span_length, the number of indices that a thread can take at once,
 *     hyc_pack_length, the same if they are consecutive,
 *     hyc_is_grid, if it has several indices,
 *     hyc_may_loop, if some member has a loop or a helper,
 *     hyc_column_length, unless it is 0 the number of rows instead; then it also has
 *         hyc_bounds, hyc_live_words, hyc_is_narrow(sizes) and hyc_is_inside(scope, span),
 *     hyc_has_teams, and if so hyc_size_team(scope, sizer); see team.cuh,
 *     hyc_opcode, which is its case in the resident kernel or 0,
 *     hyc_is_counted, and if so hyc_live_indices(scope), which a list's count limits, and
 *     hyc_run(scope, members, span, operands...), which runs the members' bodies over the span.
 * The types of its operands are read from that signature. */
template <class... Operands>
struct OperandList {
    using Numbers = std::index_sequence_for<Operands...>;

    /* Calls `take` with the frame's operands. */
    template <class Take>
    static hyc_status pass(const hyc_frame *frame, Take take) {
        return pass(frame->operands, take, Numbers{});
    }

  private:
    template <class Take, size_t... K>
    static hyc_status pass([[maybe_unused]] const hyc_operand *all, Take take,
                           std::index_sequence<K...>) {
        return take(Operands(place_at(all[K].from), place_at(all[K].to))...);
    }
};

using OneElement = Span<1, 1, uint64_t>;

template <class Scope, class... Operands>
OperandList<Operands...> list_operands(void (*)(const Scope *, uint32_t, OneElement,
                                                Operands &...));

template <class Chain>
using OperandsOf = decltype(list_operands(&Chain::template hyc_run<OneElement>));

} // namespace hyc::loops

#endif

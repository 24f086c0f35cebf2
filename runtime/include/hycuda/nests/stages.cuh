/* How a block stages the values of a tile of indices i and j in shared memory, for a few levels of
 * k at a time. */
#ifndef HYCUDA_NESTS_STAGES_CUH
#define HYCUDA_NESTS_STAGES_CUH

#include <hycuda/nests/layouts.cuh>
#include <hycuda/nests/staging.cuh>
#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

/* Of the values V, it stages those that have k and one of i and j. */
template <class Nest, class Layout, int I, int J, int K, class... V>
struct Stages : Layout {
    using Layout::height, Layout::width, Layout::place_i, Layout::place_j;
    static constexpr int i = I, j = J, k = K;

    template <class Value>
    static constexpr bool has_i = Value::indices >> i & 1;
    template <class Value>
    static constexpr bool is_staged =
        (Value::indices >> k & 1) && (Value::indices & (1 << i | 1 << j));
    template <class Value>
    static constexpr int span = has_i<Value> ? height : width;

    static constexpr size_t level_bytes =
        (size_t{0} + ... + (is_staged<V> ? sizeof(TypeOf<V>) * (span<V> + tile_run) : 0));
    static constexpr size_t most_stage_bytes = 20 << 10;
    static constexpr int depth =
        16 * level_bytes <= most_stage_bytes ? 16 : 8; /* a stage's levels of k */
    static constexpr size_t shared_bytes = 2 * depth * level_bytes;

    /* Two stages, so that one is filled while the other is read. The padding spreads the stores of
     * one i over the banks. */
    template <class Value>
    struct alignas(HYC_WIDEST_ACCESS) Memory {
        TypeOf<Value> at[2][depth][span<Value> + tile_run];
    };

    /* Where a thread next copies a value from. Neighbouring threads take neighbouring elements of
     * memory, so the block covers `places` by `levels` at once. */
    template <class Value>
    struct Cursor {
        static constexpr bool along_k = Value::contiguous == k;
        static constexpr int places =
            along_k ? smaller(block_threads / 8, +span<Value>) : span<Value>;
        static constexpr int levels = block_threads / places, count = span<Value> / places;
        const TypeOf<Value> *next[count];

        static __device__ __forceinline__ int place(int q) {
            return (along_k ? threadIdx.x / levels : threadIdx.x % places) + q * places;
        }
        static __device__ __forceinline__ int level() {
            return along_k ? threadIdx.x % levels : threadIdx.x / places;
        }

        /* Whether it has a copy at `level() + skipped`, in a stage of so many levels. */
        static __device__ __forceinline__ bool has_level(int skipped, int filled) {
            return (filled == depth && levels <= depth) || level() + skipped < filled;
        }
    };

    static constexpr bool has_room = depth * level_bytes <= most_stage_bytes;

    Point corner;
    int last_i, last_j; /* in the tile; threads beyond them repeat other points, and store none */
    Each<Cursor, List<V...>> cursors;

    template <class Value>
    static __device__ __forceinline__ Memory<Value> &memory() {
        extern __shared__ uint4 hyc_stage_words[];
        bool is_before = true;
        size_t start = 0;
        ((is_before &= !std::is_same_v<V, Value>,
          start += is_before && is_staged<V> ? sizeof(Memory<V>) : 0),
         ...);
        return *reinterpret_cast<Memory<Value> *>(hyc_stage_words + start / sizeof(uint4));
    }

    /* The place along i or j that stands in for one past the last. A warp's copies from one address
     * are made one by one, so where it copies along that index, they differ as far as they can. */
    template <bool AlongI>
    __device__ __forceinline__ int within(int place) const {
        const int last = AlongI ? last_i : last_j;
        if constexpr (((is_staged<V> && has_i<V> == AlongI && !Cursor<V>::along_k) || ...))
            return place <= last ? place : last - (place & smaller(last, 31));
        else
            return smaller(place, last);
    }

    __device__ __forceinline__ Point point(int a, int b) const {
        Point p = corner;
        p.at[i] += within<true>(place_i(a));
        p.at[j] += within<false>(place_j(b));
        return p;
    }

    /* Of this thread's copy q, at its first level past k = `first`. */
    template <class Value>
    __device__ __forceinline__ Point copied_point(int q, int64_t first) const {
        Point p = corner;
        p.at[has_i<Value> ? i : j] += within<has_i<Value>>(Cursor<Value>::place(q));
        p.at[k] = first + Cursor<Value>::level();
        return p;
    }

    template <class Value>
    __device__ __forceinline__ void aim(const ContextOf<Nest> &c, int64_t first) {
        if constexpr (is_staged<Value>) {
            using Own = Cursor<Value>;
#pragma unroll
            for (int q = 0; q < Own::count; q++)
                get<Value>(cursors).next[q] = Value::hyc_address(c, copied_point<Value>(q, first));
        }
    }

    /* Starts to fill a stage with the next levels. */
    template <class Value>
    __device__ __forceinline__ void fetch(const ContextOf<Nest> &c, int levels, int which) {
        if constexpr (is_staged<Value>) {
            using Own = Cursor<Value>;
            Point further = {};
            further.at[k] = smaller(+Own::levels, +depth);
            const ptrdiff_t stride =
                Value::hyc_address(c, further) - Value::hyc_address(c, Point{});
#pragma unroll
            for (int q = 0; q < Own::count; q++) {
                auto *&next = get<Value>(cursors).next[q];
#pragma unroll
                for (int level = 0; level < depth; level += Own::levels, next += stride)
                    if (Own::has_level(level, levels))
                        start_copy(&memory<Value>().at[which][Own::level() + level][Own::place(q)],
                                   next);
            }
        }
    }

    /* The value of this thread's point (a, b). */
    template <class Value>
    static __device__ __forceinline__ TypeOf<Value> staged(int which, int level, int a, int b) {
        return memory<Value>().at[which][level][has_i<Value> ? place_i(a) : place_j(b)];
    }

    /* Every thread of the block calls this, for `count` values of k from `first`. For each stage,
     * it calls prepare(first, which, levels) once its own copies are there, and then with all of
     * them run(unrolling, first, which, levels). */
    template <int Unrolling, class Count, class Prepare, class Run>
    __device__ __forceinline__ void run_stages(const ContextOf<Nest> &c, int64_t first, Count count,
                                               Prepare prepare, Run run) {
        int which = 0;
        const auto await_and_prepare = [&](int levels) {
            await_own_copies();
            prepare(first, which, levels);
            __syncthreads();
        };
        (aim<V>(c, first), ...);
        if (count >= depth)
            (fetch<V>(c, depth, which), ...);
#pragma unroll 1
        for (; count >= depth; count -= depth, first += depth, which ^= 1) {
            await_and_prepare(depth);
            if (count >= 2 * depth)
                (fetch<V>(c, depth, which ^ 1), ...);
            run(Index<Unrolling>{}, first, which, depth);
        }
        if (count > 0) {
            (fetch<V>(c, count, which), ...);
            await_and_prepare(count);
            run(Index<1>{}, first, which, count);
        }
        __syncthreads();
    }
};

} // namespace hyc::nests

#endif

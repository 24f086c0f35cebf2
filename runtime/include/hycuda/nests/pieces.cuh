/* Ragged rows that are too long for one warp, and the kernel that runs them in pieces. */
#ifndef HYCUDA_NESTS_PIECES_CUH
#define HYCUDA_NESTS_PIECES_CUH

#include <hycuda/nests/batch.cuh>
#include <hycuda/nests/walk.cuh>

namespace hyc::nests {

/* Which rows are long, and how they are cut into pieces. */
struct Cutting {
    static constexpr int most_pieces = 4096;
    int longest_whole, least_bits;

    /* All pieces but a row's last have 2^bits points. */
    __device__ __forceinline__ int bits(Range range) const {
        return larger(least_bits, 64 - __clzll(range.length() / most_pieces));
    }

    /* 0 unless the row is long. */
    __device__ __forceinline__ unsigned count(Range range) const {
        return range.length() > longest_whole ? ((range.length() - 1) >> bits(range)) + 1 : 0;
    }

    __device__ __forceinline__ Range piece(Range range, unsigned number) const {
        const int64_t lower = range.lower + (int64_t{number} << bits(range));
        return {lower, lower + smaller(range.upper - lower, int64_t{1} << bits(range))};
    }
};

/* Every lane of a warp calls this, and gets the totals of this part of a row. */
template <class Nest>
__device__ __forceinline__ Totals<Nest> run_piece(const ContextOf<Nest> &c, Point p, Range piece) {
    RowWalk<Nest> walk;
    walk.points[0] = p;
    walk.walk(c, piece, {unsigned(lane_in_warp()), warp_threads, 0});
    if constexpr (Nest::hyc_form.reduces)
        join_lanes(walk.totals[0]);
    return walk.totals[0];
}

/* For kernels that run pieces. */
template <class Nest>
constexpr int walking_blocks = RowWalk<Nest>::resident_blocks * (block_threads / ragged_threads);

/* The queue of pieces. Those of one row are neighbours. */
template <class Nest>
struct Pieces {
    /* The workspace's header. The back end may keep hyc_gpu's `failed` in its second word. */
    struct Counters {
        unsigned ended_blocks, reserved;
        unsigned long long count;
    } *counters;
    struct alignas(HYC_WIDEST_ACCESS) Piece {
        int64_t row;
        unsigned number;
        unsigned ended; /* in a row's first piece: how many have their totals */
    } *queue;
    Parts<Nest, WideOf> totals;
    unsigned capacity; /* past it, the second kernel looks for the long rows itself */
    Cutting cutting;

    /* Every lane of a warp calls this, with the row of its team of 2^bits lanes. */
    __device__ __forceinline__ void push(int64_t row, Range range, int bits) const {
        const unsigned count = cutting.count(range), lane = lane_in_warp() & ((1 << bits) - 1);
        unsigned long long first = 0;
        if (count > 0 && lane == 0)
            first = atomicAdd(&counters->count, count);
        first = __shfl_sync(loops::whole_warp, first, 0, 1 << bits);
#pragma unroll 1
        for (unsigned k = lane; k < count && first + k < capacity; k += 1 << bits)
            queue[first + k] = {row, k, 0};
    }

    /* Every thread of the second kernel calls this. The last block to do so resets the count. */
    __device__ __forceinline__ uint64_t take_count() const {
        const uint64_t count = __ldcg(&counters->count);
        if (__syncthreads_or(count > 0) && threadIdx.x == 0 &&
            atomicInc(&counters->ended_blocks, gridDim.x - 1) == gridDim.x - 1)
            counters->count = 0;
        return count;
    }

    /* Every lane of a warp calls this, with the totals of one of a row's `count` pieces. If the
     * others have all ended it is true, and each lane has the totals of every 32nd piece. */
    __device__ __forceinline__ bool exchange(unsigned place, unsigned number, unsigned count,
                                             Totals<Nest> &own) const {
        const unsigned first = place - number;
        bool is_last = false;
        if (lane_in_warp() == number % warp_threads) {
            totals.store(place, own);
            __threadfence();
            is_last = atomicAdd(&queue[first].ended, 1) == count - 1;
            __threadfence();
        }
        __syncwarp();
        if (!__any_sync(loops::whole_warp, is_last))
            return false;
        clear(own);
#pragma unroll 1
        for (unsigned k = lane_in_warp(); k < count; k += warp_threads)
            add(own, totals.load(first + k));
        return true;
    }
};

/* A warp takes a piece. If the queue has overflowed it takes a whole row, with the same sums. */
template <class Nest>
HYC_NEST_KERNEL(ragged_threads, walking_blocks<Nest>)
void pieces_kernel(const __grid_constant__ ContextOf<Nest> c,
                   const __grid_constant__ Pieces<Nest> pieces) {
    loops::await_turn();
    const uint64_t queued = pieces.take_count();
    if (queued == 0 || !start_nest<Nest>(c))
        return;
    Folding<Nest>::open(c);
    const Rows<Nest> rows(c);
    const bool searches = queued > pieces.capacity;
#pragma unroll 1
    for (int64_t place = threadIdx.x / warp_threads * gridDim.x + blockIdx.x;
         place < (searches ? rows.count : int64_t(queued)) && is_warp_whole<Nest>();
         place += gridDim.x * ragged_warps) {
        const Point p = rows.point(searches ? place : pieces.queue[place].row);
        const Range range = Nest::hyc_range_of(Index<Batch<Nest>::last>{}, c, p);
        const unsigned count = pieces.cutting.count(range);
        const unsigned first = searches ? 0 : pieces.queue[place].number;
        Totals<Nest> totals;
        clear(totals);
#pragma unroll 1
        for (unsigned k = first; k < (searches ? count : first + 1); k++) {
            const auto of_piece = run_piece<Nest>(c, p, pieces.cutting.piece(range, k));
            if (lane_in_warp() == k % warp_threads)
                add(totals, of_piece);
        }
        if constexpr (Nest::hyc_form.reduces) {
            if (count == 0 ||
                (count > 1 && !searches && !pieces.exchange(place, first, count, totals)))
                continue;
            if (count > 1)
                join_lanes(totals);
            if (lane_in_warp() == 0)
                put(c, p, totals);
        }
    }
    Folding<Nest>::close(c);
}

} // namespace hyc::nests

#endif

/* The walker of a nest with ragged rows, whose items may come in any order. If the rows are few, a
 * team of lanes takes each. Otherwise each block takes some, and shares out their points among its
 * threads. Either way long rows wait for a second phase, when all blocks share them. */
#ifndef HYCUDA_NESTS_UNORDERED_CUH
#define HYCUDA_NESTS_UNORDERED_CUH

#include <hycuda/nests/launcher.cuh>
#include <hycuda/nests/points.cuh>

namespace hyc::nests {

/* Rows that would keep one team or block busy for too long. */
struct LongRows : loops::Operand {
    static constexpr unsigned room = 1 << 16; /* which is more than there are teams */

    int64_t *listed = nullptr;

    void deal(Dealer &dealer, const hyc_gpu *, int64_t) {
        dealer.deal(listed, room);
    }

    __device__ __forceinline__ bool take(int64_t row) const {
        const unsigned place = GridBarrier::get().defer();
        if (place < room)
            listed[place] = row;
        return place < room;
    }
};

/* The point that a lane of a team has, if any. */
struct TeamPoint {
    static constexpr int length = 1;

    Point point;
    bool is_live;

    __device__ __forceinline__ bool take_point(Point &p) const {
        p = point;
        return is_live;
    }
};

template <class Nest>
struct UnorderedWalker : NestWalker<Nest> {
    using Helper = LongRows;
    static constexpr int length = 1, blocks_per_multiprocessor = loops::tiles_per_multiprocessor;
    static constexpr int packs = std::min(loops::staging_length_of<Nest>, 2);
    static constexpr bool waits = false, defers = true;

    template <class... Operands>
    __device__ __forceinline__ void run(const LongRows &long_rows, Operands &...operands) const {
        const GridBarrier &barrier = GridBarrier::get();
        if (barrier.has_failed)
            return;
        loops::enter_body<true>(Index<Nest::hyc_walk.routine>::value);
        Box<Nest> box;
        box.measure(this->c);
        if (!barrier.has_deferred && box.rows <= gridDim.x * (loops::tile_threads / team))
            run_in_teams(box, long_rows, operands...);
        else
            run_in_blocks(box, long_rows, operands...);
    }

  private:
    static constexpr unsigned team = 8;
    static constexpr int64_t most_for_team = 8 * team, least_for_grid = 4 * loops::tile_threads;

    /* This leaves lanes idle, but has a third of the instructions. Its few items go straight to
     * the lists. */
    template <class... Operands>
    __device__ __forceinline__ void run_in_teams(const Box<Nest> &box, const LongRows &long_rows,
                                                 Operands &...operands) const {
        constexpr int inner = Box<Nest>::rank;
        constexpr bool is_line = inner + 1 == Nest::hyc_walk.rank;
        const unsigned lane = threadIdx.x % warp_threads, member = lane % team;
        const unsigned first = loops::start_of_warp(true) / team;
        const unsigned row = first + lane / team, rows = unsigned(box.rows);
        (loops::use_staging(operands, false), ...);
        if (first >= rows)
            return;
        Point p = box.point_of(row);
        Range range = {0, 0};
        if (row < rows) {
            if constexpr (is_line)
                range = Nest::hyc_range_of(Index<inner>{}, this->c, p);
            else
                range.upper = count_points<Nest, inner>(this->c, p);
        }
        const bool is_long = range.length() > most_for_team;
        if (is_long && member == 0)
            long_rows.take(row);
        const unsigned points = is_long ? 0 : unsigned(range.length());
        unsigned number = member;
#pragma unroll 1
        do {
            if constexpr (is_line)
                p.at[inner] = range.lower + number;
            else if (number < points)
                find_point<Nest, inner>(this->c, p, number);
            Nest::hyc_run(&this->c, 1, TeamPoint{p, number < points}, operands...);
        } while (__any_sync(loops::whole_warp, (number += team) < points));
    }

    template <class... Operands>
    __device__ __forceinline__ void run_in_blocks(const Box<Nest> &box, const LongRows &long_rows,
                                                  Operands &...operands) const {
        constexpr unsigned threads = loops::tile_threads;
        GridBarrier &barrier = GridBarrier::get();
        const bool shares = barrier.has_deferred;
        (loops::use_staging(operands, packs > 0), ...);
        const int64_t rows = shares ? smaller(barrier.take_deferred(), +LongRows::room) : box.rows;
        const unsigned own_rows = shares ? threads : rows_of_block(rows);
        const unsigned row_stride = shares ? threads : own_rows * gridDim.x;
        const unsigned own = (shares ? blockIdx.x * threads : 0) + threadIdx.x;
        const unsigned stride = shares ? gridDim.x * threads : threads;
#pragma unroll 1
        for (int64_t row = shares ? 0 : blockIdx.x * own_rows; row < rows;) {
            RowBatch batch = {row,     smaller<int64_t>(rows - row, own_rows), 0, 0,
                              nullptr, shares ? long_rows.listed : nullptr};
            number_points(box, long_rows, batch);
#pragma unroll 1
            for (int64_t point = own; __any_sync(loops::whole_warp, point < batch.end) &&
                                      !__any_sync(loops::whole_warp, loops::has_failed<true>());
                 point += stride) {
                Nest::hyc_run(&this->c, 1, Points<Nest, 1>{this->c, box, batch, point},
                              operands...);
                loops::end_tile<length>(false, operands...);
            }
            if ((row += row_stride) < rows && loops::block_has_failed<true>())
                return;
        }
    }

    /* Any number is right, so the division may be rough. */
    static __device__ __forceinline__ unsigned rows_of_block(int64_t rows) {
        const float share = __fdividef(unsigned(smaller<int64_t>(rows, INT32_MAX)), gridDim.x);
        return smaller(unsigned(share) + 1, +loops::tile_threads);
    }

    /* Every thread of the block calls this, and counts the points of one row at most. */
    __device__ __forceinline__ void number_points(const Box<Nest> &box, const LongRows &long_rows,
                                                  RowBatch &batch) const {
        __shared__ int64_t starts[loops::tile_threads + 1], of_warp[warp_threads];
        const unsigned lane = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
        const unsigned rows = unsigned(batch.row_count);
        int64_t points = 0;
        if (threadIdx.x < rows) {
            const int64_t row = batch.number_of(threadIdx.x);
            points = count_points<Nest, Box<Nest>::rank>(this->c, box.point_of(row));
            if (points >= least_for_grid && !batch.listed && long_rows.take(row))
                points = 0;
        }
        if (warp * warp_threads < rows)
            points = loops::sum_up_to_lane(points);
        if (rows > warp_threads) {
            if (lane == warp_threads - 1)
                of_warp[warp] = points;
            __syncthreads();
            points += loops::sum_of_warp<int64_t>(lane < warp ? of_warp[lane] : 0);
        }
        if (threadIdx.x < rows)
            starts[threadIdx.x + 1] = points;
        if (threadIdx.x == 0)
            starts[0] = 0;
        __syncthreads();
        batch.starts = starts;
        batch.end = starts[rows];
    }
};

} // namespace hyc::nests

#endif

/* The kernel of a nest that appends. It numbers the points in the order of the loops, and takes
 * them in tiles as loops/ordered.cuh does.
 *
 * A row is one value of the first indices, whose ranges depend on no index. If there are further
 * indices, a prefix sum first finds where each row's points start, for a batch of rows at a time.
 * Threads do not end at a failure, since the other blocks wait for them. */
#ifndef HYCUDA_NESTS_APPENDING_CUH
#define HYCUDA_NESTS_APPENDING_CUH

#include <hycuda/loops/ordered.cuh>
#include <hycuda/nests/description.cuh>

namespace hyc::nests {

struct Walk {
    int routine, rank;
    int box;         /* so many indices make up a row */
    unsigned needed; /* the indices on which some range depends */
    int length;      /* points that a thread takes of each tile */
};

/* Only a damaged bound gives more. The checks of its points then fail the call. */
constexpr int64_t most_row_points = int64_t{1} << 40, most_rows = int64_t{1} << 61;
constexpr int rows_of_thread = 4;

__device__ __forceinline__ int64_t capped_product(int64_t a, int64_t b, int64_t most) {
    return a < 0 || b < 0 || __umul64hi(a, b) != 0 || uint64_t(a) * b > uint64_t(most) ? most
                                                                                       : a * b;
}

/* The points that the indices from D on give, at the earlier ones in `p`. */
template <class Nest, int D>
__device__ __forceinline__ int64_t count_points(const ContextOf<Nest> &c, Point p) {
    if constexpr (D == Nest::hyc_walk.rank) {
        return 1;
    } else {
        const Range range = Nest::hyc_range_of(Index<D>{}, c, p);
        if (range.length() == 0)
            return 0;
        p.at[D] = range.lower;
        if constexpr (!(Nest::hyc_walk.needed >> D & 1))
            return capped_product(range.length(), count_points<Nest, D + 1>(c, p), most_row_points);
        int64_t count = 0;
        for (; p.at[D] < range.upper && !loops::has_failed<true>(); p.at[D]++)
            count = smaller(count + count_points<Nest, D + 1>(c, p), most_row_points);
        return count;
    }
}

/* Sets the indices from D on to those of the point with that number. Gives the end of the last
 * index's range. After a failure the point may be any. */
template <class Nest, int D>
__device__ __forceinline__ int64_t find_point(const ContextOf<Nest> &c, Point &p, int64_t number) {
    const Range range = Nest::hyc_range_of(Index<D>{}, c, p);
    p.at[D] = range.lower;
    if constexpr (D + 1 == Nest::hyc_walk.rank) {
        p.at[D] += number;
        return range.upper;
    } else {
        int64_t each = count_points<Nest, D + 1>(c, p);
        if constexpr (Nest::hyc_walk.needed >> D & 1) {
            for (; number >= each && p.at[D] + 1 < range.upper && !loops::has_failed<true>();
                 each = count_points<Nest, D + 1>(c, p)) {
                number -= each;
                p.at[D]++;
            }
        } else if (each > 0) {
            p.at[D] += number / each;
            number %= each;
        }
        return find_point<Nest, D + 1>(c, p, number);
    }
}

/* The ranges of the indices that make up a row. */
template <class Nest>
struct Box {
    static constexpr int rank = Nest::hyc_walk.box;
    Range ranges[rank] = {};
    int64_t rows = 1;

    /* A range is checked only if the loops reach it. */
    template <int D = 0>
    __device__ __forceinline__ void measure(const ContextOf<Nest> &c) {
        if constexpr (D < rank) {
            if (rows > 0)
                ranges[D] = Nest::hyc_range_of(Index<D>{}, c, Point{});
            rows = capped_product(rows, ranges[D].length(), most_rows);
            measure<D + 1>(c);
        }
    }

    __device__ __forceinline__ Point point_of(uint64_t row) const {
        Point p = {};
#pragma unroll
        for (int d = rank - 1; d > 0; d--) {
            const uint64_t above = row / ranges[d].length();
            p.at[d] = ranges[d].lower + (row - above * ranges[d].length());
            row = above;
        }
        p.at[0] = ranges[0].lower + row;
        return p;
    }
};

/* Some rows, and the points [first, end) that they have. */
struct RowBatch {
    int64_t first_row, row_count, first, end;
    const int64_t *starts; /* by row of the batch */

    /* The last row that starts at this point or before. */
    __device__ __forceinline__ int row_of(int64_t point, int from) const {
        for (int beyond = int(row_count); beyond - from > 1;) {
            const int middle = (from + beyond) / 2;
            (starts[middle] <= point ? from : beyond) = middle;
        }
        return from;
    }
};

/* A thread's consecutive points in a tile. */
template <class Nest>
struct Points {
    static constexpr int length = Nest::hyc_walk.length, last = Nest::hyc_walk.rank - 1;

    const ContextOf<Nest> &c;
    const Box<Nest> &box;
    const RowBatch &batch;
    int64_t number; /* of the next */
    Point next = {};
    int64_t upper = 0; /* `next` is known while its last index is below this */
    int row = 0;

    __device__ __forceinline__ bool take_point(Point &p) {
        if (number >= batch.end)
            return false;
        if (next.at[last] >= upper)
            find();
        p = next;
        next.at[last]++;
        number++;
        return true;
    }

  private:
    __device__ __forceinline__ void find() {
        if constexpr (Box<Nest>::rank > last) {
            next = box.point_of(number);
            upper = box.ranges[last].upper;
        } else {
            row = batch.row_of(number, row);
            next = box.point_of(batch.first_row + row);
            upper = find_point<Nest, Box<Nest>::rank>(c, next, number - batch.starts[row]);
        }
    }
};

/* What the blocks share beside the nest's operands. */
struct Numbering : loops::Operand {
    using Sums = loops::Prefix<int64_t>;
    static constexpr size_t signal_bytes = Sums::signal_bytes;

    Sums sums;
    loops::GridBarrier barrier;
    int64_t *starts = nullptr; /* one more than a batch has rows */

    void reserve(loops::Resources &resources) {
        sums.reserve(resources);
        barrier.reserve(resources);
    }

    __device__ __forceinline__ void gather() {
        sums.clear();
        barrier.clear();
    }

    /* Every thread gets the same answer, so that all blocks stop together. */
    __device__ __forceinline__ bool has_call_failed(const hyc_gpu &gpu, bool may_be_failing) {
        if (may_be_failing)
            barrier.wait();
        const bool failed = *static_cast<volatile unsigned *>(gpu.failed);
        barrier.wait();
        return failed;
    }

    template <class Nest>
    __device__ __forceinline__ RowBatch number_rows(const ContextOf<Nest> &c, const Box<Nest> &box,
                                                    int64_t first_row) {
        if constexpr (Box<Nest>::rank == Nest::hyc_walk.rank) {
            return {0, box.rows, 0, box.rows, nullptr};
        } else {
            const int64_t all = int64_t{rows_of_thread} * gridDim.x * blockDim.x;
            const int64_t count = smaller(box.rows - first_row, all);
            const int64_t own = (blockIdx.x * blockDim.x + threadIdx.x) * rows_of_thread;
            int64_t before[rows_of_thread], sum = 0;
            HYC_FOR_SPAN(k, rows_of_thread) {
                before[k] = sum;
                if (own + k < count)
                    sum +=
                        count_points<Nest, Box<Nest>::rank>(c, box.point_of(first_row + own + k));
            }
            const int64_t start = sums.before(sum);
            HYC_FOR_SPAN(k, rows_of_thread) {
                if (own + k < count)
                    starts[own + k] = start + before[k];
            }
            if (Sums::has_total())
                starts[count] = sums.total;
            barrier.wait();
            return {first_row, count, starts[0], starts[count], starts};
        }
    }
};

/* Even an empty batch gets a tile, in which a count that is kept reaches the last block. */
template <class Nest, class... Operands>
__device__ __forceinline__ bool run_batch(const ContextOf<Nest> &c, const Box<Nest> &box,
                                          const RowBatch &batch, Numbering &numbering,
                                          Operands &...operands) {
    constexpr int length = Nest::hyc_walk.length, tiles_between_looks = 64;
    const int64_t stride = int64_t{length} * gridDim.x * blockDim.x;
    const int64_t own = (blockIdx.x * blockDim.x + threadIdx.x) * length;
    int64_t done = batch.first;
#pragma unroll 1
    for (unsigned tiles = 1;; tiles++) {
        Nest::hyc_run(&c, 1, Points<Nest>{c, box, batch, done + own}, operands...);
        if ((done += stride) >= batch.end)
            return true;
        if (tiles % tiles_between_looks == 0 && numbering.has_call_failed(c.gpu, true))
            return false;
    }
}

template <class Nest, class... Operands>
__global__ __launch_bounds__(loops::tile_threads) void appending_kernel(
    const __grid_constant__ ContextOf<Nest> c, const loops::Ending ending, Numbering numbering,
    Operands... operands) {
    loops::start_kernel<true>(c.gpu);
    loops::enter_body<true>(Index<Nest::hyc_walk.routine>::value);
    (operands.begin(), ...);
    if (!numbering.has_call_failed(c.gpu, false)) {
        Box<Nest> box;
        box.measure(c);
        int64_t row = 0;
        for (bool more = true; more;) {
            const RowBatch batch = numbering.number_rows(c, box, row);
            row += batch.row_count;
            more = run_batch(c, box, batch, numbering, operands...) && row < box.rows &&
                   !numbering.has_call_failed(c.gpu, true);
        }
    }
    loops::end_kernel(ending, numbering, operands...);
}

/* The `gpu` function of a hyc_chain. The ranges may be known only on the GPU, so it fills that. */
template <class Nest, class Scope, class Arrays>
hyc_status launch_appending(const Scope &scope, const Arrays &arrays, const hyc_frame *frame,
                            hyc_call *call) {
    const ContextOf<Nest> c = {scope, arrays, {0, 0}, *frame->gpu, false};
    return loops::OperandsOf<Nest>::pass(frame, [&](auto... operands) {
        auto *const kernel = appending_kernel<Nest, decltype(operands)...>;
        loops::Resources resources = {frame, 0, 0, 0};
        Numbering numbering;
        const loops::Grid grid = loops::reserve_together<Nest::hyc_walk.length>(
            kernel, UINT64_MAX, resources, numbering, operands...);
        const size_t rows = size_t{rows_of_thread} * grid.blocks * grid.threads;
        if (Nest::hyc_walk.box < Nest::hyc_walk.rank &&
            !(numbering.starts =
                  static_cast<int64_t *>(hyc_scratch(call, (rows + 1) * sizeof(int64_t)))))
            return HYC_ERROR_MEMORY;
        return loops::launch(kernel, grid, frame->gpu, frame->queue, false, c,
                             loops::ending_of(resources), numbering, operands...);
    });
}

} // namespace hyc::nests

#endif

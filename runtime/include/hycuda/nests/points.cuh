/* How the tasks of nests that append count their points, and find one by its number. A row is one
 * value of the first indices, whose ranges depend on no index. */
#ifndef HYCUDA_NESTS_POINTS_CUH
#define HYCUDA_NESTS_POINTS_CUH

#include <hycuda/loops/tasks.cuh>
#include <hycuda/nests/description.cuh>

namespace hyc::nests {

using loops::GridBarrier;

struct Walk {
    int routine, rank;
    int box;         /* so many indices make up a row */
    unsigned needed; /* the indices on which some range depends */
    bool brief;      /* the body is worth unrolling */
};

/* Only a damaged bound gives more. The checks of its points then fail the call. */
constexpr int64_t most_row_points = int64_t{1} << 40, most_rows = int64_t{1} << 61;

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
    const int64_t *starts;           /* by row of the batch */
    const int64_t *listed = nullptr; /* if any, the rows are these from `first_row` on */

    __device__ __forceinline__ int64_t number_of(int row) const {
        return listed ? listed[first_row + row] : first_row + row;
    }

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
template <class Nest, int Length>
struct Points {
    static constexpr int length = Length, last = Nest::hyc_walk.rank - 1;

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
            next = box.point_of(batch.number_of(row));
            upper = find_point<Nest, Box<Nest>::rank>(c, next, number - batch.starts[row]);
        }
    }
};

template <class Nest>
struct NestWalker {
    using Code = Nest;

    ContextOf<Nest> c;

    __host__ __device__ auto &scope() {
        return c.scope;
    }
};

} // namespace hyc::nests

#endif

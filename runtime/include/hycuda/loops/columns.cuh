/* How a kernel walks a grid whose bodies read around their own place in it. All offsets are in 32
 * bits.
 *
 * A thread takes a column: a few cells along the first index, which share most of what they read.
 * The columns along the last index make a line. A block takes a tile, which is a piece of several
 * neighbouring lines, so that its threads find each other's cells in the first-level cache. */
#ifndef HYCUDA_LOOPS_COLUMNS_CUH
#define HYCUDA_LOOPS_COLUMNS_CUH

#include <hycuda/loops/reduce.cuh>
#include <hycuda/loops/span.cuh>

#include <algorithm>
#include <iterator>

namespace hyc::loops {

/* Divides numbers below 2^31 with a multiplication, since a GPU has no instruction that divides. */
struct Divisor {
    uint32_t value, factor, shift;

    static Divisor of(uint32_t value) {
        uint32_t shift = 0;
        while (uint64_t{1} << shift < value)
            shift++;
        return {value, uint32_t((((uint64_t{1} << shift) - value) << 32) / value + 1), shift};
    }

    struct Result {
        uint32_t quotient, remainder;
    };

    __device__ __forceinline__ Result divide(uint32_t number) const {
        const uint32_t quotient = (__umulhi(number, factor) + number) >> shift;
        return {quotient, number - quotient * value};
    }
};

/* Whether an array of these extents has cells, and offsets into it fit in 32 bits, with room for
 * those of a window that wraps. */
inline bool is_narrow(std::initializer_list<int64_t> extents) {
    double cells = 1;
    for (const int64_t extent : extents)
        cells *= extent;
    return cells > 0 && cells <= 1 << 30;
}

/* A span along the first index. It starts at a multiple of its length, so that the compiler sees
 * which of its cells share a subscript such as `i / 2`. */
template <int Length, bool Inside>
struct Column {
    static constexpr int length = Length;
    static constexpr bool consecutive = false, inside = Inside, narrow = true;

    uint32_t group;        /* its first index, over its length */
    uint32_t middle, last; /* the indices between the first and the last, flattened; and the last */
    uint32_t start, row_length; /* in the slice */

    __device__ __forceinline__ uint32_t offset(int k) const {
        return start + k * row_length;
    }

    template <class... Bounds>
    __device__ __forceinline__ auto indices(Bounds... inner) const {
        constexpr int rank = 1 + sizeof...(Bounds);
        [[maybe_unused]] const uint32_t bounds[rank] = {0, static_cast<uint32_t>(inner)...};
        Indices<rank> at;
        at.of[rank - 1] = last;
        if constexpr (rank == 3) {
            at.of[1] = middle;
        } else if constexpr (rank == 4) {
            at.of[1] = middle / bounds[2];
            at.of[2] = middle % bounds[2];
        }
        Pack<Indices<rank>, Length> pack;
        HYC_FOR_SPAN(k, Length) {
            at.of[0] = int64_t{group} * Length + k;
            pack.at[k] = at;
        }
        return pack;
    }
};

/* A slice of a grid. */
template <class Chain, unsigned Threads>
class Columns {
    static constexpr int length = Chain::hyc_column_length, rank = std::size(Chain::hyc_bounds);
    /* With many neighbours, a column has no registers to load all its rows at once, and would wait
     * for the memory once for each. */
    static constexpr bool prefetches = length > 1 && Chain::hyc_live_words > 32;

    uint32_t members, first, count;
    Divisor last_extent, middle; /* the cells of a line, and the lines of a row */
    uint32_t first_row = 0, end_row = 0;
    uint32_t height = 0;             /* of a tile, in lines */
    Divisor width = {}, across = {}; /* of a tile, in columns; and the tiles along a line */
    uint32_t lead = 0;               /* the tiles by which prefetches run ahead */

  public:
    uint32_t tiles = 0; /* or 0 if each thread takes single cells */

    /* Tiles need whole rows that fill a warp's accesses. A small slice is done sooner with a
     * thread for each cell. */
    explicit Columns(const hyc_frame *frame)
        : members(frame->members), first(frame->first), count(frame->count),
          last_extent(product(frame->sizes, rank - 1, rank)),
          middle(product(frame->sizes, 1, rank - 1)) {
        constexpr uint32_t widest = 64;
        const uint32_t row = middle.value * last_extent.value;
        const uint32_t least = 4 * Threads * length * frame->gpu->multiprocessors;
        if (count < least || row < warp_threads || first % row != 0 || count % row != 0)
            return;
        first_row = first / row;
        end_row = (first + count) / row;
        width = Divisor::of(std::min(last_extent.value, widest));
        height = Threads / width.value;
        across = Divisor::of((last_extent.value + width.value - 1) / width.value);
        const uint32_t groups = (end_row + length - 1) / length - first_row / length;
        tiles = (groups * middle.value + height - 1) / height * across.value;
        lead = 2 * frame->gpu->multiprocessors;
    }

    template <class Scope, class... Operands>
    __device__ __forceinline__ void run(const Scope &scope, Operands &...operands) const {
        uint32_t tile = blockIdx.x;
#pragma unroll 1
        do {
            const Cells rest =
                tiles > 0 ? run_column(scope, tile, operands...)
                          : Cells{tile * Threads + threadIdx.x, count, gridDim.x * Threads};
#pragma unroll 1
            for (uint32_t k = rest.first; k < rest.end; k += rest.step)
                Chain::hyc_run(&scope, members, cell_at(k), operands...);
        } while ((tile += gridDim.x) < tiles);
    }

  private:
    /* Of the slice, for a thread to take one by one. */
    struct Cells {
        uint32_t first, end, step;
    };

    /* A thread's column of a tile, and its cells that are in the slice. */
    struct Part {
        Column<length, true> column;
        int from, end;
    };

    static Divisor product(const int64_t *sizes, int first_axis, int end_axis) {
        uint32_t cells = 1;
        for (int axis = first_axis; axis < end_axis; axis++)
            cells *= sizes[Chain::hyc_bounds[axis]];
        return Divisor::of(cells);
    }

    __device__ __forceinline__ Column<1, false> cell_at(uint32_t offset) const {
        const auto [line, last] = last_extent.divide(first + offset);
        const auto [row, within] = middle.divide(line);
        return {row, within, last, offset, 0};
    }

    __device__ __forceinline__ Part part_of(uint32_t tile) const {
        const auto [tile_y, tile_x] = across.divide(tile);
        const auto [y, x] = width.divide(threadIdx.x);
        const auto [groups, within] = middle.divide(tile_y * height + y);
        const uint32_t group = first_row / length + groups, last = tile_x * width.value + x;
        const uint32_t row = middle.value * last_extent.value;
        const int skipped = first_row - group * length;
        const bool exists = y < height && last < last_extent.value;
        return {{group, within, last, within * last_extent.value + last - skipped * row, row},
                max(0, skipped),
                exists ? min(length, int(end_row - group * length)) : 0};
    }

    /* Runs this thread's column of a tile if that is whole and inside, or else gives its cells. */
    template <class Scope, class... Operands>
    __device__ __forceinline__ Cells run_column(const Scope &scope, uint32_t tile,
                                                Operands &...operands) const {
        if (prefetches && tile + lead < tiles) {
            const auto [later, from, end] = part_of(tile + lead);
            if (end - from == length && later.offset(length) < count)
                (operands.prefetch_column(later, first), ...);
        }
        const auto [column, from, end] = part_of(tile);
        if (end <= 0)
            return {};
        /* A warp takes one path, so that it never runs both. */
        if (!__all_sync(__activemask(),
                        end - from == length && Chain::hyc_is_inside(&scope, column)))
            return {column.offset(from), column.offset(end), column.row_length};
        Chain::hyc_run(&scope, members, column, operands...);
        return {};
    }
};

} // namespace hyc::loops

#endif

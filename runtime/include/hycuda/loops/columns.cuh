/* How a chain's kernel runs bodies that read around their own place in a grid.
 *
 * A thread takes a column: a few cells along the first index, which share most of what they read.
 * The columns along the last index make a line. A block takes a tile, which is a piece of several
 * neighbouring lines, so that its threads find each other's cells in the first-level cache. */
#ifndef HYCUDA_LOOPS_COLUMNS_CUH
#define HYCUDA_LOOPS_COLUMNS_CUH

#include <hycuda/loops/reduce.cuh>
#include <hycuda/loops/span.cuh>

#include <algorithm>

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

/* A span along the first index. It starts at a multiple of its length, so that the compiler sees
 * which of its cells share a subscript such as `i / 2`. */
template <int Length>
struct Column {
    static constexpr int length = Length;
    static constexpr bool consecutive = false, inside = true;

    uint32_t group;        /* its first index, over its length */
    uint32_t middle, last; /* the indices between the first and the last, flattened; and the last */
    uint32_t first_row;    /* of the slice */
    uint32_t row_length, within_row;

    __device__ __forceinline__ int64_t offset(int k) const {
        return int64_t{group * Length + k - first_row} * row_length + within_row;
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

/* Elements of a slice that a thread takes one by one. */
struct Elements {
    uint64_t first, end, step;
};

/* A slice, cut into tiles. */
struct Columns {
    uint32_t tiles; /* 0 if it cannot be cut */
    uint32_t first_row, end_row, last_extent;
    uint32_t height;        /* of a tile, in lines */
    Divisor width;          /* of a tile, in columns */
    Divisor across, middle; /* the tiles along a line, and the lines of a row */
};

/* The slice must be whole rows, which fill a warp's accesses and can be counted in 32 bits. In a
 * small one, long columns would leave multiprocessors idle. */
template <int Length, unsigned Threads>
Columns cut_into_columns(const hyc_frame *frame, uint64_t row_length, uint64_t last_extent) {
    constexpr uint64_t widest = 64, most = 1 << 30;
    const uint64_t first = frame->first, count = frame->count;
    const uint64_t least = Length > 1 ? 2 * Threads * Length * frame->gpu->multiprocessors : 1;
    if (count < least || row_length < warp_threads || row_length > most ||
        first % row_length != 0 || count % row_length != 0 ||
        (first + count) / std::min(last_extent, widest) > most)
        return {};
    const uint32_t first_row = first / row_length, end_row = (first + count) / row_length;
    const uint32_t middle = row_length / last_extent;
    const uint32_t width = std::min(last_extent, widest), height = Threads / width;
    const uint32_t across = (last_extent + width - 1) / width;
    const uint32_t lines = ((end_row + Length - 1) / Length - first_row / Length) * middle;
    return {(lines + height - 1) / height * across,
            first_row,
            end_row,
            uint32_t(last_extent),
            height,
            Divisor::of(width),
            Divisor::of(across),
            Divisor::of(middle)};
}

/* Runs this thread's column of a tile if that is whole and inside. Otherwise gives its cells. */
template <class Chain, class Scope, class... Operands>
__device__ __forceinline__ Elements run_column(const Scope &scope, uint32_t members,
                                               const Columns &columns, uint32_t tile,
                                               Operands &...operands) {
    constexpr int length = Chain::hyc_column_length;
    const auto [tile_y, tile_x] = columns.across.divide(tile);
    const auto [y, x] = columns.width.divide(threadIdx.x);
    const auto [groups, middle] = columns.middle.divide(tile_y * columns.height + y);
    const uint32_t group = columns.first_row / length + groups;
    const uint32_t last = tile_x * columns.width.value + x;
    const Column<length> column = {group,
                                   middle,
                                   last,
                                   columns.first_row,
                                   columns.middle.value * columns.last_extent,
                                   middle * columns.last_extent + last};
    /* Its cells that are in the slice. */
    const int first = max(0, int(columns.first_row - group * length));
    const int end = min(length, int(columns.end_row - group * length));
    if (y >= columns.height || last >= columns.last_extent || end <= 0)
        return {};
    /* A warp takes one path, so that it never runs both. */
    if (!__all_sync(__activemask(), end - first == length && Chain::hyc_is_inside(&scope, column)))
        return {uint64_t(column.offset(first)), uint64_t(column.offset(end)), column.row_length};
    Chain::hyc_run(&scope, members, column, operands...);
    return {};
}

} // namespace hyc::loops

#endif

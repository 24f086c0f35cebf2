/* The method for a nest that reduces nothing, and reads along one index while it writes along
 * another, as transposing does. A block reads a square of those values along the first index into
 * shared memory, and runs the points along the second. */
#ifndef HYCUDA_NESTS_TURNS_CUH
#define HYCUDA_NESTS_TURNS_CUH

#include <hycuda/nests/staging.cuh>
#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

template <class Nest, class = typename Nest::hyc_values>
struct Square;

template <class Nest, class... V>
struct Square<Nest, List<V...>> {
    static constexpr int outer = Nest::hyc_form.outer;
    static constexpr int read = index_at<Nest, outer - 1>, written = index_at<Nest, outer>;

    template <class Value>
    static constexpr bool is_staged = Value::contiguous == read && Value::indices >> written & 1;
    static constexpr size_t staged_bytes =
        (size_t{0} + ... + (is_staged<V> ? sizeof(TypeOf<V>) : 0));
    static constexpr bool fits = staged_bytes <= 32;
    static constexpr int side = staged_bytes <= 8 ? 64 : 32, step = block_threads / side;
    static constexpr int unrolling = Nest::hyc_form.brief ? 4 : 1;

    Point corner;
    int read_count, written_count; /* how far it reaches along each index */

    /* The padding spreads a column over the banks. */
    template <class Value>
    static __device__ __forceinline__ TypeOf<Value> &cell(int along_written, int along_read) {
        __shared__ TypeOf<Value> memory[side][side + 1];
        return memory[along_written][along_read];
    }

    __device__ __forceinline__ Point point(int along_written, int along_read) const {
        Point p = corner;
        p.at[written] += along_written;
        p.at[read] += along_read;
        return p;
    }

    template <class Value>
    __device__ __forceinline__ void fetch([[maybe_unused]] const ContextOf<Nest> &c) const {
        if constexpr (is_staged<Value>) {
            const int r = threadIdx.x % side;
#pragma unroll 4
            for (int w = threadIdx.x / side; w < written_count && r < read_count; w += step)
                start_copy(&cell<Value>(w, r), Value::hyc_address(c, point(w, r)));
        }
    }

    template <class Value>
    __device__ __forceinline__ TypeOf<Value> value(const ContextOf<Nest> &c, int w, int r) const {
        if constexpr (is_staged<Value>)
            return cell<Value>(w, r);
        else
            return *Value::hyc_address(c, point(w, r));
    }

    __device__ __forceinline__ void run(const ContextOf<Nest> &c) const {
        (fetch<V>(c), ...);
        await_copies();
        const int w = threadIdx.x % side;
        if (w >= written_count)
            return;
#pragma unroll unrolling
        for (int r = threadIdx.x / side; r < read_count && !has_failed<Nest>(); r += step) {
            Terms<Nest> sums;
            clear(sums);
            add(sums, run_body<Nest>(c, point(w, r), nullptr, value<V>(c, w, r)...));
            put(c, point(w, r), sums);
        }
    }
};

template <class Nest>
__global__
__launch_bounds__(block_threads) void turns_kernel(const __grid_constant__ ContextOf<Nest> c) {
    using Own = Square<Nest>;
    if (!start_nest<Nest>(c))
        return;
    const Rows<Nest> rows(c);
    const Range range = Nest::hyc_range_of(Index<Own::written>{}, c, Point{});
    const int64_t height = rows.length[Own::outer - 1], width = range.length();
    const TilePlace place(height, width, Own::side, Own::side);
    Own square;
    square.corner = rows.point(place.plane * height + place.top);
    square.corner.at[Own::written] = range.lower + place.left;
    square.read_count = smaller<int64_t>(height - place.top, Own::side);
    square.written_count = smaller<int64_t>(width - place.left, Own::side);
    square.run(c);
}

/* 0 if the squares would be mostly empty. The cache then serves as well. */
template <class Nest>
int64_t count_squares(const Lengths &lengths) {
    using Own = Square<Nest>;
    const int64_t height = lengths.of[Own::read], width = lengths.of[Own::written];
    const double count = double(product_of<Nest>(lengths, 0, Own::outer - 1)) *
                         divide_up(height, Own::side) * divide_up(width, Own::side);
    return smaller(height, width) >= 16 && count <= INT32_MAX ? count : 0;
}

} // namespace hyc::nests

#endif

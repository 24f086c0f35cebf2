/* The method for a reduction over a window that slides along the last outer index, as in a
 * convolution. A thread takes a strip of neighbouring cells and unrolls the last inner index, so
 * that the compiler finds most of the points' loads to be the same. */
#ifndef HYCUDA_NESTS_WINDOWS_CUH
#define HYCUDA_NESTS_WINDOWS_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

/* An odd length puts the lanes' loads in different banks of the cache. */
constexpr int strip_cells = 7, strip_steps = 16;

template <class Nest>
struct Strip {
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;
    static constexpr int column = index_at<Nest, outer - 1>, last = index_at<Nest, rank - 1>;
    static constexpr bool fits =
        overlaps_points<Nest> && is_light<Nest> && bytes_of(typename Nest::hyc_terms{}) <= 16;

    Point first;
    int length; /* less than `strip_cells` at the end of a line */
    Terms<Nest> sums[strip_cells];

    __device__ __forceinline__ void run(const ContextOf<Nest> &c) {
#pragma unroll
        for (int cell = 0; cell < strip_cells; cell++)
            clear(sums[cell]);
        walk(c);
#pragma unroll
        for (int cell = 0; cell < strip_cells; cell++)
            if (cell < length && !has_failed<Nest>())
                put(c, point(cell, 0), sums[cell]);
    }

  private:
    template <int Place = outer>
    __device__ __forceinline__ void walk(const ContextOf<Nest> &c) {
        const Range range = Nest::hyc_range_of(Index<index_at<Nest, Place>>{}, c, first);
        if constexpr (Place < rank - 1) {
#pragma unroll 1
            for (int64_t k = range.lower; k < range.upper && !has_failed<Nest>(); k++) {
                first.at[index_at<Nest, Place>] = k;
                walk<Place + 1>(c);
            }
        } else if (range.length() > 0 && !slide(c, range)) {
            visit_each(c, range);
        }
    }

    __device__ __forceinline__ Point point(int cell, int64_t index) const {
        Point p = first;
        p.at[column] += cell;
        p.at[last] = index;
        return p;
    }

    /* False, with nothing added, near an edge or if a check is in doubt. The interior is convex, so
     * the corners decide. */
    __device__ __forceinline__ bool slide(const ContextOf<Nest> &c, Range range) {
        bool doubt = length < strip_cells;
#pragma unroll
        for (int corner = 0; corner < 4; corner++)
            doubt |= !may_try<Nest>(c, point(corner % 2 * (strip_cells - 1),
                                             corner < 2 ? range.lower : range.upper - 1));
        if (doubt)
            return false;
        Terms<Nest> trial[strip_cells];
#pragma unroll
        for (int cell = 0; cell < strip_cells; cell++)
            trial[cell] = sums[cell];
        int64_t index = range.lower;
        int left = range.length();
#pragma unroll 1
        for (; left >= strip_steps; left -= strip_steps)
            take_steps<strip_steps>(c, index, trial, &doubt);
        take_rest<strip_steps / 2>(c, index, left, trial, &doubt);
#pragma unroll
        for (int cell = 0; cell < strip_cells && !doubt; cell++)
            sums[cell] = trial[cell];
        return !doubt;
    }

    template <int Steps>
    __device__ __forceinline__ void take_steps(const ContextOf<Nest> &c, int64_t &index,
                                               Terms<Nest> *trial, bool *doubt) const {
#pragma unroll
        for (int step = 0; step < Steps; step++)
#pragma unroll
            for (int cell = 0; cell < strip_cells; cell++)
                visit_point<Nest>(c, point(cell, index + step), trial[cell], doubt);
        index += Steps;
    }

    template <int Steps>
    __device__ __forceinline__ void take_rest(const ContextOf<Nest> &c, int64_t &index, int left,
                                              Terms<Nest> *trial, bool *doubt) const {
        if (left & Steps)
            take_steps<Steps>(c, index, trial, doubt);
        if constexpr (Steps > 1)
            take_rest<Steps / 2>(c, index, left, trial, doubt);
    }

    __device__ __forceinline__ void visit_each(const ContextOf<Nest> &c, Range range) {
#pragma unroll 1
        for (int64_t index = range.lower; index < range.upper; index++)
#pragma unroll
            for (int cell = 0; cell < strip_cells; cell++)
                if (cell < length && !has_failed<Nest>())
                    visit_point<Nest>(c, point(cell, index), sums[cell]);
    }
};

template <class Nest>
HYC_NEST_KERNEL(block_threads, 3)
void windows_kernel(const __grid_constant__ ContextOf<Nest> c, const uint32_t strips_of_line,
                    const uint32_t lines) {
    if (!start_nest<Nest>(c))
        return;
    constexpr int place = Strip<Nest>::outer - 1;
    const Rows<Nest> rows(c);
    const uint32_t number = blockIdx.x * block_threads + threadIdx.x;
    if (number >= lines * strips_of_line)
        return;
    const uint32_t line = place > 0 ? number / strips_of_line : 0;
    const int64_t start = int64_t{number - line * strips_of_line} * strip_cells;
    Point first = rows.template point<place - 1>(line);
    first.at[Strip<Nest>::column] = rows.lower[place] + start;
    Strip<Nest>{first, int(smaller<int64_t>(rows.length[place] - start, strip_cells)), {}}.run(c);
}

/* How a call's cells are cut into strips. */
template <class Nest>
struct Windows {
    int64_t strips_of_line, lines, points;

    explicit Windows(const Lengths &lengths)
        : strips_of_line(divide_up(lengths.of[Strip<Nest>::column], strip_cells)),
          lines(product_of<Nest>(lengths, 0, Strip<Nest>::outer - 1)),
          points(product_of<Nest>(lengths, Strip<Nest>::outer, Strip<Nest>::rank)) {}

    /* Lines must be long enough for most strips to be whole, and to be away from the edges. */
    bool pays(const Launcher &launcher) const {
        return strips_of_line >= warp_threads && lines <= INT32_MAX / strips_of_line &&
               lines * strips_of_line >= launcher.multiprocessors() * block_threads / 2 &&
               points <= float_terms;
    }

    hyc_status launch(const Launcher &launcher, const ContextOf<Nest> &c) const {
        return launcher.launch(windows_kernel<Nest>,
                               divide_up(lines * strips_of_line, block_threads), 1, block_threads,
                               c, uint32_t(strips_of_line), uint32_t(lines));
    }
};

} // namespace hyc::nests

#endif

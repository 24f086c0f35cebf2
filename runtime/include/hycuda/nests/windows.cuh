/* The method for a reduction over a window that slides along the last outer index, as in a
 * convolution. A thread takes a strip of cells along that index and unrolls the last inner one, so
 * that the compiler finds most of the points' loads to be the same. */
#ifndef HYCUDA_NESTS_WINDOWS_CUH
#define HYCUDA_NESTS_WINDOWS_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

/* A strip's cells are `Gap` apart, and so are the `Steps` that it unrolls. The strips of `Gap`
 * neighbouring threads make up a band. An odd number of cells puts the lanes' loads in different
 * banks of the cache, and a gap puts them in fewer of its lines. */
template <int Cells, int Gap, int Steps, int Blocks>
struct StripShape {
    static constexpr int cells = Cells, gap = Gap, steps = Steps, band = Cells * Gap;
    static constexpr int resident_blocks = Blocks;
};

template <class Nest, class Shape>
struct Strip {
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;
    static constexpr int column = index_at<Nest, outer - 1>, last = index_at<Nest, rank - 1>;
    static constexpr int cells = Shape::cells, gap = Shape::gap;

    Point first;
    Terms<Nest> sums[cells];

    /* The first `repeated` cells are another strip's to store. */
    __device__ __forceinline__ void run(const ContextOf<Nest> &c, int repeated) {
#pragma unroll
        for (int cell = 0; cell < cells; cell++)
            clear(sums[cell]);
        walk(c);
#pragma unroll
        for (int cell = 0; cell < cells; cell++)
            if (cell >= repeated && !has_failed<Nest>())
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
        p.at[column] += cell * gap;
        p.at[last] = index;
        return p;
    }

    /* False, with nothing added, near an edge or if a check is in doubt. The interior is convex, so
     * the corners decide. */
    __device__ __forceinline__ bool slide(const ContextOf<Nest> &c, Range range) {
        bool doubt = false;
#pragma unroll
        for (int corner = 0; corner < 4; corner++)
            doubt |= !may_try<Nest>(
                c, point(corner % 2 * (cells - 1), corner < 2 ? range.lower : range.upper - 1));
        if (doubt)
            return false;
        Terms<Nest> trial[cells];
#pragma unroll
        for (int cell = 0; cell < cells; cell++)
            trial[cell] = sums[cell];
#pragma unroll 1
        for (int skipped = 0; skipped < gap; skipped++) {
            int64_t index = range.lower + skipped;
            int left = (unsigned(range.length()) + (gap - 1 - skipped)) / gap;
#pragma unroll 1
            for (; left >= Shape::steps; left -= Shape::steps)
                take_steps<Shape::steps>(c, index, trial, &doubt);
            take_rest<Shape::steps / 2>(c, index, left, trial, &doubt);
        }
#pragma unroll
        for (int cell = 0; cell < cells && !doubt; cell++)
            sums[cell] = trial[cell];
        return !doubt;
    }

    template <int Steps>
    __device__ __forceinline__ void take_steps(const ContextOf<Nest> &c, int64_t &index,
                                               Terms<Nest> *trial, bool *doubt) const {
#pragma unroll
        for (int step = 0; step < Steps; step++)
#pragma unroll
            for (int cell = 0; cell < cells; cell++)
                visit_point<Nest>(c, point(cell, index + step * gap), trial[cell], doubt);
        index += Steps * gap;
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
            for (int cell = 0; cell < cells; cell++)
                if (!has_failed<Nest>())
                    visit_point<Nest>(c, point(cell, index), sums[cell]);
    }
};

/* A strip that would pass the end of its line is moved back by whole cells. */
template <class Nest, class Shape>
HYC_NEST_KERNEL(block_threads, Shape::resident_blocks)
void windows_kernel(const __grid_constant__ ContextOf<Nest> c, const uint32_t strips_of_line,
                    const uint32_t lines) {
    using Own = Strip<Nest, Shape>;
    if (!start_nest<Nest>(c))
        return;
    constexpr int place = Own::outer - 1;
    const Rows<Nest> rows(c);
    const uint32_t number = blockIdx.x * block_threads + threadIdx.x;
    if (number >= lines * strips_of_line)
        return;
    const uint32_t line = place > 0 ? number / strips_of_line : 0;
    const uint32_t strip = number - line * strips_of_line;
    const int64_t start = int64_t{strip / Shape::gap} * Shape::band + strip % Shape::gap;
    const int repeated =
        larger<int64_t>(start + Shape::band - rows.length[place], 0) / unsigned(Shape::gap);
    Point first = rows.template point<place - 1>(line);
    first.at[Own::column] = rows.lower[place] + start - repeated * Shape::gap;
    Own{first, {}}.run(c, repeated);
}

/* How a call's cells are cut into strips. */
template <class Nest>
class Windows {
  public:
    static constexpr size_t term_bytes = bytes_of(typename Nest::hyc_terms{});
    static constexpr bool fits = overlaps_points<Nest> && is_light<Nest> && term_bytes <= 16;

    Windows(const Launcher &launcher, const Lengths &lengths)
        : launcher(launcher), line_length(lengths.of[index_at<Nest, outer - 1>]),
          lines(product_of<Nest>(lengths, 0, outer - 1)) {
        if (product_of<Nest>(lengths, outer, rank) > float_terms)
            return;
        consider<StripShape<7, 1, 16, 3>>();
        if (lengths.of[index_at<Nest, rank - 1>] >= 32)
            consider<StripShape<term_bytes <= 4 ? 15 : 7, 8, 8, 3>>();
    }

    bool pays() const {
        return kernel != nullptr;
    }

    hyc_status launch(const ContextOf<Nest> &c) const {
        return launcher.launch(kernel, divide_up(lines * strips_of_line, block_threads), 1,
                               block_threads, c, uint32_t(strips_of_line), uint32_t(lines));
    }

  private:
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;

    const Launcher &launcher;
    const int64_t line_length, lines;
    void (*kernel)(ContextOf<Nest>, uint32_t, uint32_t) = nullptr;
    int64_t strips_of_line = 0;

    /* Lines must be long enough for most strips to be away from the edges. */
    template <class Shape>
    void consider() {
        const int64_t bands = divide_up(line_length, Shape::band), strips = bands * Shape::gap;
        if (bands < warp_threads || lines > INT32_MAX / strips ||
            lines * strips < launcher.multiprocessors() * block_threads / 2)
            return;
        kernel = windows_kernel<Nest, Shape>;
        strips_of_line = strips;
    }
};

} // namespace hyc::nests

#endif

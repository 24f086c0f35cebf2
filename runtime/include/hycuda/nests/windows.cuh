/* The method for a reduction over a window that slides along the last outer index, as in a
 * convolution. A thread takes a strip of cells along that index and unrolls the last inner one, so
 * that the compiler finds most of the points' loads to be the same.
 *
 * The nest's hyc_slid, unless that is void, is an array that the body reads at just one such place:
 *     hyc_steps, hyc_leading   the indices that move its last subscript by one; those in the others
 *     hyc_array(c)             its pointer
 *     hyc_offset(c, p)         of the element that is read, in the interior */
#ifndef HYCUDA_NESTS_WINDOWS_CUH
#define HYCUDA_NESTS_WINDOWS_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

template <class Nest>
using SlidType =
    std::decay_t<decltype(*Nest::hyc_slid::hyc_array(std::declval<ContextOf<Nest> &>()))>;

/* An odd number of cells puts the lanes' loads in different banks. But they are in many lines of
 * the cache, so for a long window the strips of a warp make a band, which is `Staged`: its part of
 * the array, and later its sums, go through shared memory. */
template <int Cells, int Steps, int Blocks, bool Staged>
struct StripShape {
    static constexpr int cells = Cells, steps = Steps, resident_blocks = Blocks;
    static constexpr bool staged = Staged;
    static constexpr int strips = Staged ? warp_threads : 1, band = Cells * strips;
};

template <class Nest, class Shape>
struct Strip {
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;
    static constexpr int column = index_at<Nest, outer - 1>, last = index_at<Nest, rank - 1>;
    static constexpr int cells = Shape::cells, band = Shape::band;
    static constexpr int staged_steps = 64;

    Point first; /* of the band */
    int lane;    /* within that */
    Terms<Nest> sums[cells];

    /* The band's first `repeated` cells are another's to store. */
    __device__ __forceinline__ void run(const ContextOf<Nest> &c, int repeated) {
#pragma unroll
        for (int cell = 0; cell < cells; cell++)
            clear(sums[cell]);
        walk(c);
        if constexpr (Shape::staged)
            interleave_sums();
#pragma unroll
        for (int k = 0; k < cells; k++)
            if (const int cell = k * Shape::strips + lane; cell >= repeated && !has_failed<Nest>())
                put(c, point(cell, 0), sums[k]);
    }

  private:
    /* This warp's shared memory. */
    template <class T>
    static __device__ __forceinline__ T *room() {
        constexpr size_t slid_bytes = (band + staged_steps) * sizeof(SlidType<Nest>);
        constexpr size_t bytes = larger(slid_bytes, band * sizeof(Terms<Nest>));
        return reinterpret_cast<T *>(rooms<bytes>());
    }

    template <size_t Bytes>
    static __device__ __forceinline__ uint4 *rooms() {
        __shared__ uint4 by_warp[block_threads / warp_threads][Bytes / sizeof(uint4)];
        return by_warp[threadIdx.x / warp_threads];
    }

    __device__ __forceinline__ void interleave_sums() {
        Terms<Nest> *const all = room<Terms<Nest>>();
        __syncwarp();
#pragma unroll
        for (int k = 0; k < cells; k++)
            all[lane * cells + k] = sums[k];
        __syncwarp();
#pragma unroll
        for (int k = 0; k < cells; k++)
            sums[k] = all[k * warp_threads + lane];
    }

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

    __device__ __forceinline__ Point corner(int number, Range range) const {
        return point(number % 2 * (band - 1), number < 2 ? range.lower : range.upper - 1);
    }

    /* False, with nothing added, near an edge or if a check is in doubt. The interior is convex, so
     * the corners decide. */
    __device__ __forceinline__ bool slide(const ContextOf<Nest> &c, Range range) {
        bool doubt = false;
#pragma unroll
        for (int k = 0; k < 4; k++)
            doubt |= !may_try<Nest>(c, corner(k, range));
        if (doubt)
            return false;
        Terms<Nest> trial[cells];
#pragma unroll
        for (int cell = 0; cell < cells; cell++)
            trial[cell] = sums[cell];
        if constexpr (Shape::staged) {
#pragma unroll 1
            for (int done = 0, steps = int(range.length()); done < steps; done += staged_steps) {
                const int count = smaller(steps - done, int{staged_steps});
                take_all(stage(c, range.lower + done, count), range.lower + done, count, trial,
                         &doubt);
            }
        } else {
            take_all(c, range.lower, int(range.length()), trial, &doubt);
        }
#pragma unroll
        for (int cell = 0; cell < cells && !doubt; cell++)
            sums[cell] = trial[cell];
        return !doubt;
    }

    /* Gives a context in which the band finds what these steps read in shared memory. */
    __device__ __forceinline__ ContextOf<Nest> stage(ContextOf<Nest> c, int64_t index,
                                                     int steps) const {
        using Slid = typename Nest::hyc_slid;
        auto *const values = room<SlidType<Nest>>();
        int64_t lowest = INT64_MAX;
#pragma unroll
        for (int k = 0; k < 4; k++)
            lowest = smaller(lowest, Slid::hyc_offset(c, corner(k, {index, index + steps})));
        const auto *const from = Slid::hyc_array(c) + lowest + lane;
        __syncwarp();
#pragma unroll
        for (int k = 0; k < band + staged_steps; k += warp_threads)
            if (k < band || k + lane < band + steps - 1)
                values[k + lane] = from[k];
        __syncwarp();
        Slid::hyc_array(c) = values - lowest;
        return c;
    }

    __device__ __forceinline__ void take_all(const ContextOf<Nest> &c, int64_t index, int left,
                                             Terms<Nest> *trial, bool *doubt) const {
#pragma unroll 1
        for (; left >= Shape::steps; left -= Shape::steps)
            take_steps<Shape::steps>(c, index, trial, doubt);
        take_rest<Shape::steps / 2>(c, index, left, trial, doubt);
    }

    template <int Steps>
    __device__ __forceinline__ void take_steps(const ContextOf<Nest> &c, int64_t &index,
                                               Terms<Nest> *trial, bool *doubt) const {
#pragma unroll
        for (int step = 0; step < Steps; step++)
#pragma unroll
            for (int cell = 0; cell < cells; cell++)
                visit_point<Nest>(c, point(lane * cells + cell, index + step), trial[cell], doubt);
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
            for (int cell = 0; cell < cells; cell++)
                if (!has_failed<Nest>())
                    visit_point<Nest>(c, point(lane * cells + cell, index), sums[cell]);
    }
};

/* A band that would pass the end of its line is moved back. */
template <class Nest, class Shape>
HYC_NEST_KERNEL(block_threads, Shape::resident_blocks)
void windows_kernel(const __grid_constant__ ContextOf<Nest> c, const uint32_t bands_of_line,
                    const uint32_t lines) {
    using Own = Strip<Nest, Shape>;
    if (!start_nest<Nest>(c))
        return;
    constexpr int place = Own::outer - 1;
    const Rows<Nest> rows(c);
    const uint32_t number = (blockIdx.x * block_threads + threadIdx.x) / Shape::strips;
    if (number >= lines * bands_of_line)
        return;
    const uint32_t line = place > 0 ? number / bands_of_line : 0;
    const int64_t start = int64_t{number - line * bands_of_line} * Shape::band;
    const int repeated = larger<int64_t>(start + Shape::band - rows.length[place], 0);
    Point first = rows.template point<place - 1>(line);
    first.at[Own::column] = rows.lower[place] + start - repeated;
    Own{first, int(threadIdx.x % Shape::strips), {}}.run(c, repeated);
}

/* How a call's cells are cut into strips. */
template <class Nest>
class Windows {
  public:
    static constexpr size_t term_bytes = bytes_of(typename Nest::hyc_terms{});
    static constexpr bool fits = overlaps_points<Nest> && is_light<Nest> && term_bytes <= 16;

    Windows(const Launcher &launcher, const Lengths &lengths)
        : launcher(launcher), line_length(lengths.of[column]),
          lines(product_of<Nest>(lengths, 0, outer - 1)) {
        if (product_of<Nest>(lengths, outer, rank) > float_terms)
            return;
        consider<StripShape<7, 16, 3, false>>();
        if constexpr (staged_bytes() > 0)
            if (lengths.of[last] >= 16)
                consider<StripShape<staged_bytes() <= 4 ? 15 : 7, 32, 3, true>>();
    }

    bool pays() const {
        return kernel != nullptr;
    }

    hyc_status launch(const ContextOf<Nest> &c) const {
        return launcher.launch(kernel, divide_up(threads, block_threads), 1, block_threads, c,
                               uint32_t(bands_of_line), uint32_t(lines));
    }

  private:
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;
    static constexpr int column = index_at<Nest, outer - 1>, last = index_at<Nest, rank - 1>;

    const Launcher &launcher;
    const int64_t line_length, lines;
    void (*kernel)(ContextOf<Nest>, uint32_t, uint32_t) = nullptr;
    int64_t bands_of_line = 0, threads = 0;

    /* What a cell takes in shared memory; 0 if the nest cannot be staged. A thread that outlives
     * its failure would not keep in step with its warp. */
    static constexpr size_t staged_bytes() {
        using Slid = typename Nest::hyc_slid;
        if constexpr (std::is_void_v<Slid> || Nest::hyc_form.goes_on) {
            return 0;
        } else {
            constexpr unsigned both = 1u << column | 1u << last;
            constexpr size_t bytes = larger(sizeof(SlidType<Nest>), sizeof(Terms<Nest>));
            return (Slid::hyc_steps & both) == both && !(Slid::hyc_leading & both) && bytes <= 16
                       ? bytes
                       : 0;
        }
    }

    /* Lines must be long enough for most bands to be away from the edges. */
    template <class Shape>
    void consider() {
        const int64_t bands = divide_up(line_length, Shape::band), strips = bands * Shape::strips;
        if (bands < (Shape::staged ? 8 : warp_threads) || lines > INT32_MAX / strips ||
            lines * strips < launcher.multiprocessors() * block_threads / 2)
            return;
        kernel = windows_kernel<Nest, Shape>;
        bands_of_line = bands;
        threads = lines * strips;
    }
};

} // namespace hyc::nests

#endif

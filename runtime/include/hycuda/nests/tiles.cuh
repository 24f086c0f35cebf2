/* The method for a nest that is shaped like a matrix product, whatever its body: the terms keep
 * indices i and j and leave out k, and no value has all three. A block takes a tile of i and j. It
 * stages the values of a few k at a time in shared memory, and each thread keeps up to 8 x 8 totals
 * in registers. Any other kept index counts whole products.
 *
 * If the body is itself a product, the nest's hyc_factors are two values: the last factor, and the
 * other that is staged. The latter is multiplied by any further factors as it is staged. */
#ifndef HYCUDA_NESTS_TILES_CUH
#define HYCUDA_NESTS_TILES_CUH

#include <hycuda/nests/stages.cuh>

namespace hyc::nests {

template <class Nest, class Layout, class = typename Nest::hyc_values,
          class = typename Nest::hyc_terms>
struct Tile;

template <class Nest, class Layout, class... V>
using StagesOfTile =
    Stages<Nest, Layout, index_at<Nest, Nest::hyc_form.outer - 2>,
           index_at<Nest, Nest::hyc_form.outer - 1>, index_at<Nest, Nest::hyc_form.outer>, V...>;

template <class Nest, class Layout, class... V, class... T>
struct Tile<Nest, Layout, List<V...>, List<T...>> : StagesOfTile<Nest, Layout, V...> {
    using Base = StagesOfTile<Nest, Layout, V...>;
    using Base::height, Base::width, Base::own_i, Base::own_j, Base::place_i, Base::place_j;
    using Base::i, Base::j, Base::k, Base::depth, Base::corner, Base::last_i, Base::last_j;
    using Base::point;
    using Factors = typename Nest::hyc_factors;
    static constexpr int outer = Nest::hyc_form.outer;
    static constexpr size_t term_bytes = bytes_of(List<T...>{});

    static constexpr int side = larger(+height, +width); /* see is_symmetric */
    static constexpr int run = tile_run, own_bytes = own_i * own_j * term_bytes;
    static constexpr int resident_blocks = own_bytes <= 64 ? 3 : own_bytes <= 256 ? 2 : 1;
    static constexpr int unrolling = !Nest::hyc_form.brief ? 1 : own_i * own_j > 16 ? 16 : 4;

    static constexpr bool fits = !Nest::hyc_form.can_fail && term_bytes <= 16 &&
                                 (loops::is_number<TypeOf<V>> && ...) && Base::has_room;

    Terms<Nest> sums[own_i][own_j];

    template <class Value>
    static __device__ __forceinline__ TypeOf<Value> value(const ContextOf<Nest> &c, const Point &p,
                                                          int which, int level, int a, int b) {
        if constexpr (Base::template is_staged<Value>)
            return Base::template staged<Value>(which, level, a, b);
        else
            return *Value::hyc_address(c, p);
    }

    __device__ __forceinline__ void run_level(const ContextOf<Nest> &c, int64_t first, int which,
                                              int level) {
#pragma unroll
        for (int a = 0; a < own_i; a++) {
#pragma unroll
            for (int b = 0; b < own_j; b++) {
                Point p = point(a, b);
                p.at[k] = first + level;
                add(sums[a][b], terms_at(c, p, which, level, a, b, Factors{}));
            }
        }
    }

    template <class... F>
    static __device__ __forceinline__ Terms<Nest> terms_at(const ContextOf<Nest> &c, const Point &p,
                                                           int which, int level, int a, int b,
                                                           List<F...>) {
        if constexpr (sizeof...(F) > 0)
            return {{(value<F>(c, p, which, level, a, b) * ...)}};
        else
            return run_body<Nest>(c, p, nullptr, value<V>(c, p, which, level, a, b)...);
    }

    /* With 1 for its last factor, the body gives the product of the others. */
    template <class First, class Last>
    __device__ __forceinline__ void scale_own_copies(const ContextOf<Nest> &c, int64_t first,
                                                     int which, int levels, List<First, Last>) {
        using Own = typename Base::template Cursor<First>;
#pragma unroll
        for (int q = 0; q < Own::count; q++) {
#pragma unroll
            for (int level = 0; level < depth; level += Own::levels) {
                if (!Own::has_level(level, levels))
                    continue;
                auto &cell =
                    Base::template memory<First>().at[which][Own::level() + level][Own::place(q)];
                const Point p = this->template copied_point<First>(q, first + level);
                cell =
                    get<T...>(run_body<Nest>(c, p, nullptr,
                                             std::is_same_v<V, First>  ? cell
                                             : std::is_same_v<V, Last> ? 1
                                                                       : *V::hyc_address(c, p)...));
            }
        }
    }

    /* Runs the levels from `level` on that tensor cores take at once. */
    template <class First, class Last>
    __device__ __forceinline__ void multiply_levels(int which, int level, int levels,
                                                    List<First, Last>) {
        using OfI = std::conditional_t<Base::template has_i<First>, First, Last>;
        using OfJ = std::conditional_t<Base::template has_i<First>, Last, First>;
        level += Layout::level();
        const bool is_filled = levels == depth || level < levels;
        double of_i[own_i], of_j[4];
#pragma unroll
        for (int a = 0; a < own_i; a++)
            of_i[a] = is_filled ? Base::template staged<OfI>(which, level, a, 0) : 0;
#pragma unroll
        for (int q = 0; q < 4; q++)
            of_j[q] = is_filled
                          ? Base::template memory<OfJ>().at[which][level][Layout::supplied_j(q)]
                          : 0;
        Layout::multiply(of_i, of_j,
                         [&](int a, int b) -> double & { return get<T...>(sums[a][b]); });
    }

    template <int Unrolling>
    __device__ __forceinline__ void run_stage([[maybe_unused]] const ContextOf<Nest> &c,
                                              Index<Unrolling>, [[maybe_unused]] int64_t first,
                                              int which, int levels) {
        if constexpr (Layout::is_tensor && has_tensor_cores) {
#pragma unroll Unrolling
            for (int level = 0; level < levels; level += Layout::levels)
                multiply_levels(which, level, levels, Factors{});
        } else {
#pragma unroll Unrolling
            for (int level = 0; level < levels; level++)
                run_level(c, first, which, level);
        }
    }

    /* Sets the sums to those over `count` values of k from `first`. */
    __device__ __forceinline__ void run_stretch(const ContextOf<Nest> &c, int64_t first,
                                                int count) {
#pragma unroll
        for (int n = 0; n < own_i * own_j; n++)
            clear(sums[n / own_j][n % own_j]);
        const auto scale = [&]([[maybe_unused]] auto... stage) {
            if constexpr (Nest::hyc_form.scales)
                scale_own_copies(c, stage..., Factors{});
        };
        this->template run_stages<unrolling>(c, first, count, scale,
                                             [&](auto... stage) { run_stage(c, stage...); });
    }

    /* A float sum goes in stretches. Their sums are added up in the same type, so there may be
     * only half as many as each has terms; the parts of a longer range are joined in double. */
    static constexpr bool has_float_sum = (!std::is_same_v<TypeOf<T>, WideOf<T>> || ...);
    static constexpr int stretch = has_float_sum ? float_terms : 1 << 30;
    static constexpr int64_t longest_part = int64_t{stretch} * (stretch / 2);

    /* Volatile keeps these out of the registers. */
    template <class Term>
    using Spilled = volatile TypeOf<Term>[own_i][own_j];

    template <class Term>
    __device__ __forceinline__ void spill(Spilled<Term> &totals) const {
#pragma unroll
        for (int n = 0; n < own_i * own_j; n++)
            totals[n / own_j][n % own_j] = get<Term>(sums[n / own_j][n % own_j]);
    }

    template <class Term>
    __device__ __forceinline__ void add_spilled(Spilled<Term> &totals) {
#pragma unroll
        for (int a = 0; a < own_i; a++) {
            TypeOf<Term> earlier[own_j];
#pragma unroll
            for (int b = 0; b < own_j; b++)
                earlier[b] = totals[a][b];
#pragma unroll
            for (int b = 0; b < own_j; b++)
                get<Term>(sums[a][b]) = combine<Term::mode>(earlier[b], get<Term>(sums[a][b]));
        }
    }

    __device__ __forceinline__ void run_range(const ContextOf<Nest> &c, int64_t first,
                                              int64_t length) {
        Each<Spilled, List<T...>> totals;
#pragma unroll 1
        for (int64_t done = 0;; done += stretch) {
            run_stretch(c, first + done, smaller<int64_t>(length - done, stretch));
            if (done > 0)
                (add_spilled<T>(get<T>(totals)), ...);
            if (length - done <= stretch)
                break;
            (spill<T>(get<T>(totals)), ...);
        }
    }

    /* Every thread of the block calls this. */
    __device__ __forceinline__ bool meets_ranges(const ContextOf<Nest> &c) const {
        bool meets = false;
#pragma unroll
        for (int n = 0; n < own_i * own_j; n++)
            meets |= is_in_ranges<Nest>(c, point(n / own_j, n % own_j));
        return __syncthreads_or(meets);
    }

    /* Minus zero is the identity that leaves every cell's bits as they are. */
    __device__ __forceinline__ void drop_outside(const ContextOf<Nest> &c) {
#pragma unroll
        for (int n = 0; n < own_i * own_j; n++)
            if (!is_in_ranges<Nest>(c, point(n / own_j, n % own_j)))
                ((get<T>(sums[n / own_j][n % own_j]) =
                      T::mode == HYC_SUM ? TypeOf<T>(-TypeOf<T>(0)) : TypeOf<T>(T::identity)),
                 ...);
    }

    /* Stores or folds a term's sums into the tile that starts at `cells`, and has these strides.
     * Where it can, it takes each run with one wide access. With `Mirrors`, j goes down. */
    template <class Term, bool Stores, bool Mirrors, class Cell>
    __device__ __forceinline__ void put_tile(Cell *cells, ptrdiff_t down, ptrdiff_t across) const {
        struct alignas(smaller<size_t>(run * sizeof(Cell), HYC_WIDEST_ACCESS)) Run {
            Cell at[run];
        };
        constexpr int own_rows = Mirrors ? own_j : own_i, own_columns = Mirrors ? own_i : own_j;
        const auto row_of = [](int a) { return Mirrors ? place_j(a) : place_i(a); };
        const auto column_of = [](int b) { return Mirrors ? place_i(b) : place_j(b); };
        const int last_row = Mirrors ? last_j : last_i, last_column = Mirrors ? last_i : last_j;
        const bool wide = !(Mirrors && Layout::is_tensor) && across == 1 && down % run == 0 &&
                          last_column == (Mirrors ? height : width) - 1 &&
                          reinterpret_cast<uintptr_t>(cells) % alignof(Run) == 0;
        cells += row_of(0) * down + column_of(0) * across;
#pragma unroll
        for (int a = 0; a < own_rows; a++) {
            if (row_of(a) > last_row)
                break;
            Cell *const row = cells + (row_of(a) - row_of(0)) * down;
            Run runs[own_columns / run] = {};
#pragma unroll
            for (int b = 0; b < own_columns && !Stores; b++) {
                if (wide && b % run == 0)
                    runs[b / run] = *reinterpret_cast<Run *>(row + (column_of(b) - column_of(0)));
                if (!wide && column_of(b) <= last_column)
                    runs[b / run].at[b % run] = row[(column_of(b) - column_of(0)) * across];
            }
#pragma unroll
            for (int b = 0; b < own_columns; b++) {
                Cell &cell = runs[b / run].at[b % run];
                const Cell sum = get<Term>(sums[Mirrors ? b : a][Mirrors ? a : b]);
                cell = Stores ? sum : combine<Term::mode>(cell, sum);
                if (wide && b % run == run - 1)
                    *reinterpret_cast<Run *>(row + (column_of(b / run * run) - column_of(0))) =
                        runs[b / run];
                if (!wide && column_of(b) <= last_column)
                    row[(column_of(b) - column_of(0)) * across] = cell;
            }
        }
    }

    template <class Term, bool Mirrors>
    __device__ __forceinline__ void put_term(const ContextOf<Nest> &c) const {
        const auto cell = [&](int down, int across) {
            Point p = corner;
            p.at[i] = corner.at[Mirrors ? j : i] + down;
            p.at[j] = corner.at[Mirrors ? i : j] + across;
            return Term::hyc_address(c, p);
        };
        put_tile<Term, Term::stores, Mirrors>(cell(0, 0), cell(1, 0) - cell(0, 0),
                                              cell(0, 1) - cell(0, 0));
    }

    /* With several parts, the sums go to `place` among theirs, whose rows are `pitch` apart. */
    template <bool Mirrors>
    __device__ __forceinline__ void put_sums(const ContextOf<Nest> &c, const Parts<Nest> &parts,
                                             int64_t place, int64_t pitch) const {
        if (gridDim.y > 1)
            (put_tile<T, true, Mirrors>(get<T>(parts.arrays) + place, pitch, 1), ...);
        else
            (put_term<T, Mirrors>(c), ...);
    }
};

/* Whether the results are symmetric. They are then divided into squares of whole tiles, and each
 * square below the diagonal also gives the one above it. */
template <class Nest>
HYC_NEST_INLINE bool is_symmetric([[maybe_unused]] const ContextOf<Nest> &c) {
    if constexpr (Nest::hyc_form.mirrors) {
        constexpr int outer = Nest::hyc_form.outer;
        const Range of_i = Nest::hyc_range_of(Index<index_at<Nest, outer - 2>>{}, c, Point{});
        const Range of_j = Nest::hyc_range_of(Index<index_at<Nest, outer - 1>>{}, c, Point{});
        return of_i.lower == of_j.lower && of_i.upper == of_j.upper;
    } else {
        return false;
    }
}

/* The grid's x counts tiles, and its y the parts of k's range, each of `part_length`. */
template <class Nest, class Layout>
__global__ __launch_bounds__(block_threads, Tile<Nest, Layout>::resident_blocks) void tiles_kernel(
    const __grid_constant__ ContextOf<Nest> c, const int64_t part_length, const Parts<Nest> parts) {
    using Own = Tile<Nest, Layout>;
    if (!start_nest<Nest>(c))
        return;
    const Rows<Nest> rows(c);
    const int64_t height = rows.length[Own::outer - 2], width = rows.length[Own::outer - 1];
    const auto [plane, top, left] = TilePlace(height, width, Own::height, Own::width);

    const int64_t below = is_symmetric<Nest>(c) ? top / Own::side - left / Own::side : 0;
    if (below < 0)
        return;

    Own tile;
    tile.corner = rows.point(plane * height * width);
    tile.corner.at[Own::i] = rows.lower[Own::outer - 2] + top;
    tile.corner.at[Own::j] = rows.lower[Own::outer - 1] + left;
    tile.last_i = smaller<int64_t>(height - top, Own::height) - 1;
    tile.last_j = smaller<int64_t>(width - left, Own::width) - 1;
    const Range range = Nest::hyc_range_of(Index<Own::k>{}, c, tile.corner);
    const int64_t skipped = blockIdx.y * part_length;
    constexpr bool is_boxed = Nest::hyc_form.boxed != 0;
    const bool is_empty = is_boxed && !tile.meets_ranges(c);
    tile.run_range(c, range.lower + skipped,
                   is_empty ? 0 : smaller(range.length() - skipped, part_length));
    if constexpr (is_boxed)
        tile.drop_outside(c);

    const int64_t start = blockIdx.y * rows.count + plane * height * width;
    tile.template put_sums<false>(c, parts, start + top * width + left, width);
    if constexpr (Nest::hyc_form.mirrors) {
        if (below > 0)
            tile.template put_sums<true>(c, parts, start + left * width + top, width);
    }
}

} // namespace hyc::nests

#endif

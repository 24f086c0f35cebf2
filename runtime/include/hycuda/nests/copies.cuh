/* The method that is right for every nest, even if its terms keep different indices or meet.
 *
 * The grid's x divides the first index, and its y and a block's threads the last. Each term is
 * folded into a table of its own, which has a cell for each value of the indices that it keeps.
 * Blocks that differ only along indices that it leaves out have their own copies of that table. So
 * no two threads ever race for a cell, and sums repeat bit for bit. The tables are then folded into
 * memory, one at a time.
 *
 * For this method each term also has hyc_extents, the extent that each of its indices
 * subscripts, and hyc_blank, the part of memory that must first be set to the identity. */
#ifndef HYCUDA_NESTS_COPIES_CUH
#define HYCUDA_NESTS_COPIES_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

struct Blank {
    void *data;
    int64_t count;
};

template <class T>
struct Table {
    WideOf<T> *data;
    int64_t cells;               /* in one copy */
    unsigned x_stride, y_stride; /* from a block's place in the grid to its copy */
    int64_t lower[HYC_MAX_INDICES], length[HYC_MAX_INDICES];

    /* A term that is not the identity is for an element that exists, and so has a cell. */
    __device__ __forceinline__ void fold(const Point &p, WideOf<T> term) const {
        if (term == T::identity)
            return;
        int64_t cell = blockIdx.x * x_stride + blockIdx.y * y_stride;
#pragma unroll
        for (int d = 0; d < HYC_MAX_INDICES; d++)
            if (T::indices >> d & 1)
                cell = cell * length[d] + (p.at[d] - lower[d]);
        data[cell] = combine<T::mode>(data[cell], term);
    }

    __device__ __forceinline__ Point point(int64_t cell) const {
        Point p = {};
#pragma unroll
        for (int d = HYC_MAX_INDICES - 1; d >= 0; d--) {
            if (T::indices >> d & 1) {
                p.at[d] = lower[d] + cell % length[d];
                cell /= length[d];
            }
        }
        return p;
    }
};

template <class Nest>
using Tables = Each<Table, typename Nest::hyc_terms>;

/* Every thread of the block calls this with the same indices before D. It gives false if any has
 * failed. */
template <class Nest, int D, class... T>
__device__ __forceinline__ bool walk_nest(const ContextOf<Nest> &c, Point &p,
                                          const Each<Table, List<T...>> &tables) {
    const Range range = Nest::hyc_range_of(Index<D>{}, c, p);
    const uint64_t length = range.length();
    const uint64_t start = D == 0 ? blockIdx.x : 0, step = D == 0 ? gridDim.x : 1;
    if constexpr (D < Nest::hyc_form.rank - 1) {
#pragma unroll 1
        for (uint64_t k = start; k < length; k += step) {
            p.at[D] = range.lower + k;
            if (!walk_nest<Nest, D + 1>(c, p, tables))
                return false;
        }
    } else {
        Totals<Nest> totals;
        clear(totals);
        /* Each value of the index goes to the same y, wherever its range starts. */
        const unsigned width = gridDim.y * blockDim.x;
        const unsigned own = (blockIdx.y * blockDim.x + threadIdx.x - range.lower) & (width - 1);
#pragma unroll 1
        for (uint64_t k = start * width + own; k < length; k += step * width) {
            p.at[D] = range.lower + k;
            const Terms<Nest> terms = run_point<Nest>(c, p);
            if (has_failed<Nest>())
                break;
            add(totals, terms);
            ((T::indices >> D & 1 ? get<T>(tables).fold(p, get<T>(terms)) : void()), ...);
        }
        if (loops::block_has_failed<Nest::hyc_form.goes_on>())
            return false;
        const auto fold_block = [&](auto term) {
            using Term = decltype(term);
            if constexpr (!(Term::indices >> D & 1)) {
                const auto total = loops::reduce_block<Term::mode>(get<Term>(totals));
                if (threadIdx.x == 0)
                    get<Term>(tables).fold(p, total);
            }
        };
        (fold_block(T{}), ...);
    }
    return true;
}

template <class Nest>
__global__
__launch_bounds__(block_threads) void copies_kernel(const __grid_constant__ ContextOf<Nest> c,
                                                    const __grid_constant__ Tables<Nest> tables) {
    Point p = {};
    if (!start_nest<Nest>(c))
        return;
    Folding<Nest>::open(c);
    if (walk_nest<Nest, 0>(c, p, tables))
        Folding<Nest>::close(c);
}

template <class T>
__global__ __launch_bounds__(block_threads) void fill_kernel(T *const data, const int64_t count,
                                                             const T value) {
    loops::await_turn();
    const int64_t threads = int64_t{gridDim.x} * block_threads;
    for (int64_t k = int64_t{blockIdx.x} * block_threads + threadIdx.x; k < count; k += threads)
        data[k] = value;
}

template <class Nest, class T>
__global__
__launch_bounds__(block_threads) void fold_table_kernel(const __grid_constant__ ContextOf<Nest> c,
                                                        const Teams teams, const Table<T> table,
                                                        const unsigned copies) {
    if (!start_nest<Nest>(c))
        return;
    const int64_t cell = int64_t{blockIdx.x} * teams.count() + teams.team();
    Each<WideOf, List<T>> total;
    clear(total);
    if (cell < table.cells) {
#pragma unroll 4
        for (unsigned copy = teams.lane(); copy < copies; copy += teams.lanes())
            get<T>(total) = combine<T::mode>(get<T>(total), table.data[copy * table.cells + cell]);
    }
    teams.reduce(total);
    if (cell < table.cells && teams.lane() == 0)
        fold_total<T>(c, table.point(cell), get<T>(total));
}

template <class Nest>
struct Copies {
    const Launcher &launcher;
    const ContextOf<Nest> &c;
    int64_t grid_x = 1, grid_y = 1; /* the latter is a power of 2 */

    /* Along each index, a table covers the range if the host knows it, and else the extent. */
    template <class T, int D = 0>
    void measure(Table<T> &table) const {
        constexpr Form form = Nest::hyc_form;
        if constexpr (D == 0)
            table.cells = 1;
        [[maybe_unused]] Range range = {0, T::hyc_extents(&c.scope).at[D]};
        if constexpr (T::indices >> D & 1) {
            if constexpr (!form.depends[D] && !(form.reading >> D & 1)) {
                const Range known = Nest::hyc_range_of(Index<D>{}, c, Point{});
                range = {larger(range.lower, known.lower), smaller(range.upper, known.upper)};
            }
            table.lower[D] = range.lower;
            table.length[D] = range.length();
            table.cells *= range.length();
        }
        if constexpr (D + 1 < form.rank)
            measure<T, D + 1>(table);
    }

    template <class T>
    int64_t copies_along_x() const {
        return T::indices & 1 ? 1 : grid_x;
    }

    template <class T>
    int64_t copies() const {
        return copies_along_x<T>() * (T::indices >> (Nest::hyc_form.rank - 1) & 1 ? 1 : grid_y);
    }

    template <class T>
    void deal(Dealer &dealer, Table<T> &table) const {
        table.x_stride = copies_along_x<T>() > 1;
        table.y_stride = copies<T>() > copies_along_x<T>() ? copies_along_x<T>() : 0;
        dealer.deal(table.data, copies<T>() * table.cells);
    }

    /* A grid in the shape of the loops needs the fewest cells. A thread should have several points
     * of each row, since the block joins its totals after each. */
    template <class... T>
    void choose_grid(const Lengths &lengths, int threads, const Each<Table, List<T...>> &tables) {
        constexpr int rank = Nest::hyc_form.rank;
        const int64_t room = launcher.wave() * smaller(block_threads / threads, 4);
        const int64_t first = rank == 1 ? divide_up(lengths.of[0], threads) : lengths.of[0];
        const int64_t last = rank == 1 ? 1 : lengths.of[rank - 1];
        while (2 * grid_y <= smaller(room, last / (8 * threads)) &&
               double(grid_y) * grid_y * first <= double(room) * last)
            grid_y *= 2;
        grid_x = larger<int64_t>(smaller(first, room / grid_y), 1);
        while (grid_x * grid_y > 1 &&
               (0 + ... + ((copies<T>() - 1) * get<T>(tables).cells * int64_t{sizeof(WideOf<T>)})) >
                   most_borrowed_bytes)
            (grid_x > 1 ? grid_x : grid_y) /= 2;
    }

    template <class T>
    hyc_status fill(T *data, int64_t count, T value) const {
        if (count == 0)
            return HYC_OK;
        return launcher.launch(fill_kernel<T>,
                               smaller(divide_up(count, block_threads), 4 * launcher.wave()), 1,
                               block_threads, data, count, value);
    }

    template <class T>
    hyc_status prepare(const Table<T> &table) const {
        using Cell = std::remove_pointer_t<decltype(T::hyc_address(c, Point{}))>;
        const Blank blank = T::hyc_blank(&c.scope, launcher.frame);
        const hyc_status status =
            fill<Cell>(static_cast<Cell *>(blank.data), blank.count, T::identity);
        return status == HYC_OK
                   ? fill<WideOf<T>>(table.data, copies<T>() * table.cells, T::identity)
                   : status;
    }

    template <class T>
    hyc_status finish(const Table<T> &table) const {
        if (table.cells == 0)
            return HYC_OK;
        const Teams teams = teams_across(launcher, table.cells, copies<T>(), 4);
        return launcher.launch(fold_table_kernel<Nest, T>, divide_up(table.cells, teams.count()), 1,
                               block_threads, c, teams, table, unsigned(copies<T>()));
    }

    template <class... T>
    hyc_status launch(const Lengths &lengths, List<T...>) {
        constexpr int rank = Nest::hyc_form.rank;
        Tables<Nest> tables = {};
        (measure(get<T>(tables)), ...);
        const int bits = smaller(larger(bits_for(lengths.of[rank - 1]) - 2, 5), +block_bits);
        choose_grid(lengths, 1 << bits, tables);
        if (!launcher.lend([&](Dealer &dealer) { (deal(dealer, get<T>(tables)), ...); }))
            return HYC_ERROR_MEMORY;

        hyc_status status = HYC_OK;
        ((status = status == HYC_OK ? prepare(get<T>(tables)) : status), ...);
        const Folding<Nest> folding(launcher, c, copies_kernel<Nest>, 1u << bits,
                                    product_of<Nest>(lengths, 0, rank));
        if (status == HYC_OK)
            status = folding.launcher.launch(copies_kernel<Nest>, grid_x, grid_y, 1u << bits,
                                             folding.c, tables);
        ((status = status == HYC_OK ? finish(get<T>(tables)) : status), ...);
        return status;
    }
};

} // namespace hyc::nests

#endif

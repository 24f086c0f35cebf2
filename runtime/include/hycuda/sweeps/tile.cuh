/* A thread's part of a tile: its patches of fields, and their ways from and to memory. */
#ifndef HYCUDA_SWEEPS_TILE_CUH
#define HYCUDA_SWEEPS_TILE_CUH

#include <hycuda/loops/operands.cuh>
#include <hycuda/sweeps/march.cuh>

namespace hyc::sweeps {

template <class T>
constexpr size_t row_alignment(size_t bytes) {
    const size_t power = bytes & (0 - bytes);
    return alignof(T) > loops::wide_bytes ? alignof(T)
           : power < loops::wide_bytes    ? power
                                          : loops::wide_bytes;
}

/* Aligned, so that a copy is as few wide accesses as can be. */
template <class T, int Length>
struct alignas(row_alignment<T>(sizeof(T) * Length)) Row {
    T at[Length];
};

/* nvcc would split the assignment of a row into a store for each cell. */
template <class T, int Length>
HYC_SWEEP_INLINE void store_row(T *cells, const Row<T, Length> &row) {
    constexpr size_t width = alignof(Row<T, Length>);
    if constexpr (width == 8 || width == 16) {
        using Words = std::conditional_t<width == 8, uint2, uint4>;
        Words words[sizeof row / width];
        memcpy(words, &row, sizeof row);
        HYC_FOR_SPAN(k, int(sizeof row / width)) {
            __stwb(reinterpret_cast<Words *>(cells) + k, words[k]);
        }
    } else {
        *reinterpret_cast<Row<T, Length> *>(cells) = row;
    }
}

/* A small array in registers. The compiler would load it again after each store. */
template <int Length, class T>
HYC_SWEEP_INLINE Row<T, Length> hold(const T *array) {
    Row<T, Length> held;
    HYC_FOR_SPAN(k, Length) {
        held.at[k] = array[k];
    }
    return held;
}

template <class Sweep>
struct Tile {
    using Z = March<Sweep>;
    using Y = Axis<Sweep, HYC_Y>;
    using X = Axis<Sweep, HYC_X>;
    using Index = typename X::Index;

    static constexpr int rank = Sweep::hyc_form.rank;
    static constexpr int threads = Y::threads * X::threads;
    static constexpr int rows = Y::patch, columns = X::patch; /* of a patch */

    /* Shared memory has a row of each thread's for staging, and then the rims that windows show. */
    static constexpr size_t staging_bytes = threads * columns * Sweep::hyc_form.widest_bytes;

    template <class T>
    struct Patch {
        Row<T, columns> of[rows];
    };

    /* A field's latest planes in each round, of which the newest comes first. */
    template <class T, int Earlier>
    struct Past {
        Patch<T> in_round[Sweep::hyc_tile.depth][1 + Earlier];
    };

    /* A field's loads run so many planes ahead. */
    static constexpr int ahead = 1;

    struct Cuts {
        Cut<int> z;
        Cut<Index> y, x;
        unsigned tiles;
        int rounds;
    };

    const Cuts &cuts;
    Z z;
    Y y;
    X x;

    /* By rows, the short tiles at both ends start first. */
    HYC_SWEEP_INLINE Tile(const Cuts &cuts, unsigned number)
        : cuts(cuts),
          z(cuts.z, Z::by_rows ? (number / cuts.x.tiles + cuts.z.tiles - 1) % cuts.z.tiles
                               : number / cuts.x.tiles / cuts.y.tiles),
          y(cuts.y, rank == 2 ? number / cuts.x.tiles : number / cuts.x.tiles % cuts.y.tiles,
            threadIdx.x / X::threads),
          x(cuts.x, rank == 1 ? number : number % cuts.x.tiles, threadIdx.x % X::threads) {}

    template <class T>
    HYC_SWEEP_INLINE Patch<T> blank() const {
        return {};
    }

    template <class T, int Earlier>
    HYC_SWEEP_INLINE Past<T, Earlier> blank_past() const {
        return {};
    }

    /* The planes that go in. */
    HYC_SWEEP_INLINE int first_plane() const {
        return z.kept.first - z.halo();
    }

    HYC_SWEEP_INLINE int end_plane() const {
        return z.kept.end + z.halo();
    }

    /* Cells that the tile does not need are zeros, and their memory is not touched. */
    template <class T>
    HYC_SWEEP_INLINE Patch<T> load(const loops::Element<T> &field, int plane) const {
        const T *const start = field.from + offset_of(plane) + x.offset;
        Patch<T> patch = {};
        if (x.needed.first >= columns || x.needed.end <= 0 || !z.needs(plane))
            return patch;
        if (is_aligned(field.from + x.offset) &&
            (rank > 1 || (x.needed.has(0) && x.needed.has(columns - 1)))) {
            for_rows(start, [&](int row, const T *cells) {
                if (y.needed.has(row))
                    patch.of[row] = *reinterpret_cast<const Row<T, columns> *>(cells);
            });
        } else {
            for_rows(start, [&](int row, const T *cells) {
                HYC_FOR_SPAN(column, columns) {
                    if (y.needed.has(row) && (rank > 1 || x.needed.has(column)))
                        patch.of[row].at[column] = cells[column];
                }
            });
        }
        return patch;
    }

    /* `patch` is what came out when `plane` went in. */
    template <class T>
    HYC_SWEEP_INLINE void store(const loops::Element<T> &field, int plane,
                                const Patch<T> &patch) const {
        if (!field.stores || !z.kept.has(plane - z.halo()))
            return;
        T *const start = field.to + offset_of(plane - z.halo()) + x.place;
        const bool whole = x.kept.first % columns == 0 && x.kept.end % columns == 0;
        if ((Z::by_rows || sizeof patch.of[0] <= loops::wide_bytes) &&
            __all_sync(loops::whole_warp,
                       !x.kept.has(0, columns - 1) || (whole && is_aligned(field.to + x.place)))) {
            for_rows(start, [&](int row, T *cells) {
                if (keeps(row, 0))
                    store_row(cells, patch.of[row]);
            });
        } else {
            store_staged(start, patch);
        }
    }

    template <class T>
    HYC_SWEEP_INLINE bool is_aligned(const T *start) const {
        const uintptr_t pitch = rank > 1 ? cuts.x.extent * sizeof(T) : 0;
        return (reinterpret_cast<uintptr_t>(start) | pitch) % alignof(Row<T, columns>) == 0;
    }

  private:
    HYC_SWEEP_INLINE bool keeps(int row, int column) const {
        return y.kept.has(row) && x.kept.has(column);
    }

    /* Of the patch's first row, in a field. */
    HYC_SWEEP_INLINE int64_t offset_of(int plane) const {
        const int64_t planes = z.offset_of(plane);
        return (Y::exists ? planes * cuts.y.extent + y.offset : planes) * cuts.x.extent;
    }

    /* Visits each row of a patch in memory. The empty statement hides the pitch; otherwise the
     * compiler would keep every row's offset in registers from the loads to the stores. */
    template <class T, class Visit>
    HYC_SWEEP_INLINE void for_rows(T *start, Visit visit) const {
        int pitch = rank > 1 ? cuts.x.extent : 0;
        asm volatile("" : "+r"(pitch));
        HYC_FOR_SPAN(row, rows) {
            visit(row, start + int64_t(row) * pitch);
        }
    }

    /* Narrow stores with gaps would each cost the cache a transfer. So the threads along x trade
     * cells through shared memory, until neighbours have neighbouring ones. */
    template <class T>
    HYC_SWEEP_INLINE void store_staged(T *start, const Patch<T> &patch) const {
        char *const staging =
            loops::shared_memory() + (threadIdx.x - x.thread) * (staging_bytes / threads);
        const int moved = x.thread - x.thread * columns;
        for_rows(start + moved, [&](int row, T *cells) {
            __syncwarp();
            reinterpret_cast<Row<T, columns> *>(staging)[x.thread] = patch.of[row];
            __syncwarp();
            HYC_FOR_SPAN(k, columns) {
                if (keeps(row, moved + k * X::threads))
                    cells[k * X::threads] =
                        reinterpret_cast<T *>(staging)[x.thread + k * X::threads];
            }
        });
    }
};

/* One that marches by rows, and meets neither end of the grid. */
template <class Sweep>
struct ClearTile : Tile<Sweep> {
    using Whole = Tile<Sweep>;
    static constexpr int ahead = Whole::Z::unrolled;

    /* Cells that it does not need are some that it does. A body that divides is slow on zeros, and
     * the slowest tile decides. */
    template <class T>
    HYC_SWEEP_INLINE auto load(const loops::Element<T> &field, int plane) const {
        enum { PREFETCHED_ROWS = 4, FEW_WARPS = 12 };
        const T *const top = field.from + this->x.at;
        const auto row_of = [&](int number) {
            const int last = this->end_plane() - 1;
            return top + int64_t(min(number, last) - this->cuts.z.first) * this->cuts.x.extent;
        };
        const T *const cells = row_of(plane);
        if (Sweep::hyc_tile.blocks <= FEW_WARPS)
            loops::prefetch_into_l2(row_of(plane + PREFETCHED_ROWS));
        typename Whole::template Patch<T> patch;
        if (this->is_aligned(top)) {
            patch.of[0] = *reinterpret_cast<const Row<T, Whole::columns> *>(cells);
        } else {
            HYC_FOR_SPAN(column, Whole::columns) {
                patch.of[0].at[column] = cells[column];
            }
        }
        return patch;
    }
};

} // namespace hyc::sweeps

#endif

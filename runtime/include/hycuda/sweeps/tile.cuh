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
    if constexpr (sizeof row == alignof(Row<T, Length>) && (sizeof row == 8 || sizeof row == 16)) {
        std::conditional_t<sizeof row == 8, uint2, uint4> words;
        memcpy(&words, &row, sizeof row);
        __stwb(reinterpret_cast<decltype(words) *>(cells), words);
    } else {
        *reinterpret_cast<Row<T, Length> *>(cells) = row;
    }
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

    HYC_SWEEP_INLINE Tile(const Cuts &cuts, unsigned number)
        : cuts(cuts), z(cuts.z, number / cuts.x.tiles / cuts.y.tiles),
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
        if (is_aligned(start) && (rank > 1 || (x.needed.has(0) && x.needed.has(columns - 1)))) {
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
        if (sizeof patch.of[0] <= loops::wide_bytes &&
            __all_sync(loops::whole_warp,
                       !x.kept.has(0, columns - 1) || (whole && is_aligned(start)))) {
            for_rows(start, [&](int row, T *cells) {
                if (keeps(row, 0))
                    store_row(cells, patch.of[row]);
            });
        } else {
            store_staged(start, patch);
        }
    }

  private:
    HYC_SWEEP_INLINE bool keeps(int row, int column) const {
        return y.kept.has(row) && x.kept.has(column);
    }

    /* Of the patch's first row, in a field. */
    HYC_SWEEP_INLINE int64_t offset_of(int plane) const {
        return (int64_t(z.offset_of(plane)) * cuts.y.extent + y.offset) * cuts.x.extent;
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

    template <class T>
    HYC_SWEEP_INLINE bool is_aligned(const T *start) const {
        const uintptr_t pitch = rank > 1 ? cuts.x.extent * sizeof(T) : 0;
        return (reinterpret_cast<uintptr_t>(start) | pitch) % alignof(Row<T, columns>) == 0;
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

} // namespace hyc::sweeps

#endif

/* What the generated levels of a sweep see of the tile while they run its rounds. */
#ifndef HYCUDA_SWEEPS_ROUNDS_CUH
#define HYCUDA_SWEEPS_ROUNDS_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/sweeps/window.cuh>

namespace hyc::sweeps {

/* Shared memory, after the tile's staging. Where there is room, levels use two halves in turn, and
 * then need not wait until the last level's rims have been read. */
template <class Sweep>
struct Room {
    using Whole = Tile<Sweep>;
    static constexpr size_t per_byte = Rims<Whole>::slots * Whole::columns * Whole::threads;
    static constexpr size_t level_bytes = per_byte * Sweep::hyc_form.shared_bytes;
    static constexpr bool doubled = 2 * level_bytes <= loops::default_shared_bytes;
    static constexpr size_t bytes = Whole::staging_bytes + level_bytes * (doubled ? 2 : 1);
};

/* A level as the generator describes it. */
struct Level {
    int routine;
    bool delicate, asserts;
    int lag;                   /* the planes that it works behind the round's inputs */
    Around spread_y, spread_x; /* how far from a cell those that it depends on lie */
};

/* `Inside` says that every cell of the tile keeps the margins of every level, and `InsideZ` that
 * it does so along z. */
template <class Sweep, bool Inside, bool InsideZ = Inside>
class Rounds {
    using Whole = Tile<Sweep>;
    using Z = typename Whole::Z;
    using Y = typename Whole::Y;
    using X = typename Whole::X;
    using Shared = Room<Sweep>;

    static constexpr bool repeats = Sweep::hyc_form.repeats;
    static constexpr int depth = Sweep::hyc_tile.depth;
    /* Along a line only checks need a barrier, so several rounds can load from arrays at once. */
    static constexpr bool loads_early = Whole::rank == 1 && Sweep::hyc_form.reads_arrays &&
                                        !Sweep::hyc_has_checks && Sweep::hyc_form.operations <= 32;

    template <class T>
    using Patch = typename Whole::template Patch<T>;

    Whole tile;
    int plane; /* that has gone in last */
    unsigned &half;
    bool running = true;

  public:
    static constexpr int patch_columns = Whole::columns;

    int rounds_done = 0;

    HYC_SWEEP_INLINE Rounds(const Whole &whole, int plane, unsigned &half)
        : tile(whole), plane(plane), half(half) {
        if constexpr (Inside) {
            tile.y.around = tile.x.around = {far_away, far_away};
            tile.y.on_grid = tile.x.on_grid = true;
        }
    }

    /* A tile that marches has its rounds unrolled, since each keeps a past in registers. */
    template <class Round>
    HYC_SWEEP_INLINE void run(Round round) {
        if constexpr (Z::exists) {
            HYC_FOR_SPAN(k, depth) {
                rounds_done = k;
                if (k == 0 || rounds_left() > 0)
                    round(*this);
            }
        } else {
            run_in_batches<loads_early ? 8 : 1>(round);
        }
    }

    /* Not a loop, which nvcc may find too large to unroll. The patches would then be in memory. */
    template <int Row = 0, class Visit>
    HYC_SWEEP_INLINE void for_rows(Visit visit) const {
        visit(Row);
        if constexpr (Row + 1 < Whole::rows)
            for_rows<Row + 1>(visit);
    }

    template <class Past, class Plane>
    HYC_SWEEP_INLINE void remember(Past &past, const Plane &newest) const {
        auto &planes = past.in_round[rounds_done];
        constexpr int earlier = sizeof planes / sizeof *planes - 1;
        HYC_FOR_SPAN(k, earlier) {
            planes[earlier - k] = planes[earlier - k - 1];
        }
        planes[0] = newest;
    }

    template <class Past>
    HYC_SWEEP_INLINE auto &recall(const Past &past, int planes_ago) const {
        return past.in_round[rounds_done][planes_ago];
    }

    /* A level's windows on other rows are made between these two. */
    HYC_SWEEP_INLINE void begin_exchange() {
        if constexpr (Shared::doubled)
            half ^= Shared::level_bytes;
        else
            __syncthreads();
    }

    HYC_SWEEP_INLINE void end_exchange() const {
        __syncthreads();
    }

    /* `bytes_before` are those of a cell in the level's earlier windows on other rows. */
    template <class T, hyc_edge Rule, int... Radii>
    HYC_SWEEP_INLINE auto window(const Level &level, const Patch<T> &centre,
                                 size_t bytes_before) const {
        const int z = index_z(level);
        return Window<Whole, T, Rule, Radii...>(
            tile, &centre,
            InsideZ ? Around{far_away, far_away} : Around{z, tile.cuts.z.extent - 1 - z},
            loops::shared_memory() + Whole::staging_bytes + half + bytes_before * Shared::per_byte);
    }

    /* No body that could go wrong runs after any thread of the block has failed. */
    HYC_SWEEP_INLINE void enter(const Level &level) {
        if (Sweep::hyc_can_fail && (level.delicate || (level.asserts && !Inside)))
            running = !loops::block_has_failed<Sweep::hyc_can_fail>() &&
                      loops::enter_body<Sweep::hyc_can_fail>(level.routine);
    }

    /* A short march by rows would spend much on the rows of its halo. */
    HYC_SWEEP_INLINE bool needs(const Level &level) const {
        return !Z::by_rows || level.lag == 0 ||
               tile.z.kept.has(plane_of(level), Z::reach - level.lag);
    }

    HYC_SWEEP_INLINE bool is_inside(int row, int column) const {
        return Inside || ((InsideZ || Z::start_margin + Z::end_margin == 0) &&
                          Y::is_always_inside(row) && X::is_always_inside(column));
    }

    /* Where a body could go wrong, it runs only on cells whose taps are sound. */
    HYC_SWEEP_INLINE bool runs(const Level &level, int row, int column) const {
        if (!level.delicate && (!level.asserts || is_inside(row, column)))
            return true;
        return running && tile.z.is_on_grid(plane_of(level)) &&
               tile.z.kept.has(plane_of(level), rounds_left() * Z::reach - level.lag) &&
               is_sound(tile.y, row, level.spread_y) && is_sound(tile.x, column, level.spread_x);
    }

    HYC_SWEEP_INLINE void note(bool succeeded) {
        running &= succeeded;
    }

    HYC_SWEEP_INLINE int64_t index_z(const Level &level) const {
        return InsideZ ? plane_of(level) : tile.z.index_of(plane_of(level));
    }

    HYC_SWEEP_INLINE int64_t index_y(int row) const {
        return tile.y.at + row;
    }

    HYC_SWEEP_INLINE int64_t index_x(int column) const {
        return tile.x.at + column;
    }

    /* A cell's term counts once: in the last round, and in the tile that keeps the cell. */
    template <hyc_mode Mode, class T>
    HYC_SWEEP_INLINE void add(const Level &level, loops::Total<Mode, T> &total,
                              const Patch<T> &terms, int row) const {
        if (rounds_left() > 1 || !tile.z.kept.has(plane_of(level)) || !tile.y.kept.has(row))
            return;
        HYC_FOR_SPAN(column, patch_columns) {
            if (tile.x.kept.has(column))
                total.add(loops::Pack<T, 1>{terms.of[row].at[column]});
        }
    }

  private:
    template <int Batch, class Round>
    HYC_SWEEP_INLINE void run_in_batches(Round round) {
#pragma unroll 1
        while (rounds_left() >= Batch) {
            HYC_FOR_SPAN(k, Batch) {
                round(*this);
                rounds_done++;
            }
        }
        if constexpr (Batch > 1)
            run_in_batches<(Batch + 1) / 3>(round);
    }

    HYC_SWEEP_INLINE int plane_of(const Level &level) const {
        return plane - rounds_done * Z::reach - level.lag;
    }

    HYC_SWEEP_INLINE int rounds_left() const {
        return (repeats ? tile.cuts.rounds : 1) - rounds_done;
    }

    template <class Along>
    HYC_SWEEP_INLINE bool is_sound(const Along &axis, int cell, Around spread) const {
        const int halo = rounds_left() * Along::reach;
        return axis.on_grid && cell - spread.before >= axis.kept.first - halo &&
               cell + spread.after < axis.kept.end + halo;
    }
};

/* Takes one plane of a tile through all rounds. `round` runs one, given the Rounds that suit the
 * tile. `half` starts at 0 and goes on from plane to plane. */
template <class Sweep, class Round>
HYC_SWEEP_INLINE void run_rounds(const Tile<Sweep> &tile, int plane, unsigned &half, Round round) {
    constexpr bool spares_inside = Sweep::hyc_tile.spares_inside;
    if (spares_inside && tile.z.is_inside(plane) && tile.y.inside && tile.x.inside)
        Rounds<Sweep, true>(tile, plane, half).run(round);
    else
        Rounds<Sweep, false>(tile, plane, half).run(round);
}

template <class Sweep, class Round>
HYC_SWEEP_INLINE void run_rounds(const ClearTile<Sweep> &tile, int plane, unsigned &half,
                                 Round round) {
    Rounds<Sweep, false, true>(tile, plane, half).run(round);
}

} // namespace hyc::sweeps

#endif

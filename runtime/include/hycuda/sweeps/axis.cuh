/* Where tiles and patches lie along y or x of a sweep's grid.
 *
 * A tile that meets an edge of the grid is placed so that the edge runs between two patches. An
 * edge rule then changes only what a patch takes from its neighbour, and no cell needs a test.
 * Tiles lie on the torus: a patch past one end of an axis that wraps holds the cells at the other.
 */
#ifndef HYCUDA_SWEEPS_AXIS_CUH
#define HYCUDA_SWEEPS_AXIS_CUH

#include <hycuda/sweeps/tiling.h>

#include <type_traits>

#define HYC_SWEEP_INLINE __device__ __forceinline__

namespace hyc::sweeps {

/* What the generator says of an axis, beside the form. */
struct Border {
    int start, end; /* cells within these margins are not inside */
    bool wraps;
};

/* How one launch divides an axis. */
template <class Index>
struct Cut {
    Index extent, first, end; /* the range that it is to compute */
    unsigned tiles;
    int step; /* the cells that each tile keeps */
    int lead; /* and those that the first one keeps too, as it needs no rim at the grid's edge */
    int halo;
    bool unwrapped; /* memory goes on past the ends */
    int tail = 0;   /* the last tile keeps at least so many */
};

template <class Index>
HYC_SWEEP_INLINE Index first_kept(const Cut<Index> &cut, unsigned tile) {
    return tile == 0 ? cut.first
           : tile == cut.tiles
               ? cut.end
               : min(cut.first + cut.lead + Index(tile) * cut.step, cut.end - cut.tail);
}

/* So many cells on each side. */
struct Around {
    int before, after;
};

constexpr int far_away = 1 << 30;

/* Cells of a patch, counted from its first. The bounds may lie outside it. */
struct Cells {
    int first, end;

    HYC_SWEEP_INLINE bool has(int cell, int more = 0) const {
        return cell >= first - more && cell < end + more;
    }
};

template <class Sweep, int Number>
struct Axis {
    /* Several axes must be short enough for 32 bits, which saves much arithmetic. */
    using Index = std::conditional_t<Sweep::hyc_form.rank == 1, int64_t, int>;

    static constexpr bool exists = Sweep::hyc_tile.threads[Number] > 1;
    static constexpr int patch = Sweep::hyc_tile.patch[Number];
    static constexpr int threads = Sweep::hyc_tile.threads[Number];
    static constexpr int length = patch * threads;
    static constexpr int reach = Sweep::hyc_form.reach[Number];
    static constexpr int radius = Sweep::hyc_form.radius[Number];
    static constexpr int start_margin = Sweep::hyc_borders[Number].start;
    static constexpr int end_margin = Sweep::hyc_borders[Number].end;
    static constexpr bool wraps = Sweep::hyc_borders[Number].wraps;
    static constexpr int unit = Number == HYC_X ? patch : 1; /* keeps wide accesses aligned */

    /* How many cells a tile can keep; none if it is not positive. Unless patches divide the extent,
     * a tile must not need the cells at both ends, since it can be aligned with only one. */
    static int step_of(int64_t extent, int64_t first, int rounds) {
        const int halo = rounds * reach;
        const bool even = extent % patch == 0;
        const bool shifts = (wraps && !(even && unit == patch)) || first % unit != 0;
        const int slack = shifts ? patch - 1 : (unit - halo % unit) % unit;
        const int64_t apart = extent - 2 * halo - 2 * patch;
        const int fits = length - 2 * halo - slack;
        if (extent <= radius || (wraps && extent < halo + patch))
            return 0;
        return int(!even && apart < fits ? apart : fits) / unit * unit;
    }

    static Cut<Index> cut(int64_t extent, int64_t first, int64_t end, int rounds, bool unwrapped) {
        if (!exists)
            return {1, 0, 1, 1, 1, 0, 0, false};
        const int step = step_of(extent, first, rounds);
        const int halo = rounds * reach, rim = (halo + unit - 1) / unit * unit;
        const bool spares_rims = !wraps && step == length - 2 * rim && first % unit == 0 &&
                                 (extent % patch == 0 || extent >= 2 * length);
        const int lead = spares_rims && first == 0 ? rim : 0;
        const int64_t rest = end - first - lead - (spares_rims && end == extent ? rim : 0);
        const unsigned tiles = rest > 0 ? (rest + step - 1) / step : end > first;
        return {Index(extent), Index(first), Index(end), tiles, step, lead, halo, unwrapped};
    }

    int thread;
    Index at;      /* the patch's first cell. One that is off the grid poses as the first patch. */
    Index offset;  /* of that cell in memory */
    Index place;   /* likewise, if the axis did not wrap */
    Cells kept;    /* by the tile */
    Cells needed;  /* to compute those; none if the patch is off the grid */
    bool on_grid;  /* all of the patch */
    Around around; /* the grid's cells, where they are few */
    bool inside;   /* the whole tile keeps the margins */

    HYC_SWEEP_INLINE Axis(const Cut<Index> &cut, unsigned tile, int thread) : thread(thread) {
        if constexpr (exists) {
            const Index first = first_kept(cut, tile), end = first_kept(cut, tile + 1);
            const Index origin = origin_for(first - cut.halo, end + cut.halo, cut.extent);
            const Index cell = origin + thread * patch;
            at = !wraps ? cell : cell + (cell < 0 ? 1 : cell >= cut.extent ? -1 : 0) * cut.extent;
            on_grid = at >= 0 && at + patch <= cut.extent;
            place = cell - cut.first;
            offset = wraps && !cut.unwrapped ? at - cut.first : place;
            at = on_grid ? at : 0;
            kept = {int(first - cell), int(end - cell)};
            needed = on_grid ? Cells{kept.first - cut.halo, kept.end + cut.halo} : Cells{0, 0};
            around = {at_most_far(at), at_most_far(cut.extent - patch - at)};
            inside = origin >= start_margin && origin + length <= cut.extent - end_margin;
        } else {
            at = offset = place = 0;
            kept = needed = {0, 1};
            on_grid = inside = true;
            around = {far_away, far_away};
        }
    }

    /* Whether that cell of any patch on the grid keeps the margins. */
    static HYC_SWEEP_INLINE bool is_always_inside(int cell) {
        return cell >= start_margin && cell < patch - end_margin;
    }

  private:
    static HYC_SWEEP_INLINE int at_most_far(Index cells) {
        return sizeof cells > sizeof(int) && cells > far_away ? far_away : int(cells);
    }

    template <int Unit>
    static HYC_SWEEP_INLINE Index round_up(Index cells) {
        return Index(std::make_unsigned_t<Index>(cells + Unit - 1) / Unit * Unit);
    }

    /* The start of a tile that needs the cells [low, high). */
    static HYC_SWEEP_INLINE Index origin_for(Index low, Index high, Index extent) {
        if (low <= 0)
            return wraps ? -round_up<patch>(-low) : 0;
        const Index origin = low - low % unit;
        const bool fits = origin + round_up<patch>(high - origin) <= extent;
        return fits ? origin : extent - round_up<patch>(extent - low);
    }
};

} // namespace hyc::sweeps

#endif

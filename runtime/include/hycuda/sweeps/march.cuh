/* The planes along z that one tile marches through. A grid of fewer axes has a single plane. */
#ifndef HYCUDA_SWEEPS_MARCH_CUH
#define HYCUDA_SWEEPS_MARCH_CUH

#include <hycuda/sweeps/axis.cuh>

#include <algorithm>

namespace hyc::sweeps {

/* Planes are numbered as on the grid, and go on past its ends. */
template <class Sweep>
struct March {
    static constexpr bool exists = Sweep::hyc_form.rank == 3;
    static constexpr bool by_rows = exists && Sweep::hyc_tile.threads[HYC_Y] == 1;
    static constexpr int unrolled = Sweep::hyc_tile.patch[HYC_Z];
    static constexpr int reach = Sweep::hyc_form.reach[HYC_Z];
    static constexpr int radius = Sweep::hyc_form.radius[HYC_Z];
    static constexpr int start_margin = Sweep::hyc_borders[HYC_Z].start;
    static constexpr int end_margin = Sweep::hyc_borders[HYC_Z].end;
    static constexpr bool wraps = Sweep::hyc_borders[HYC_Z].wraps;

    static bool suits(int64_t extent, int rounds) {
        return extent > radius && (!wraps || extent >= rounds * reach);
    }

    /* Short marches spend their time on the halo, and long ones leave multiprocessors idle in the
     * last wave. `abreast` tiles cover a plane, and the GPU runs `resident` at one time. */
    static Cut<int> cut(int extent, int first, int end, int rounds, bool unwrapped,
                        uint64_t abreast, unsigned resident) {
        if (by_rows)
            return cut_rows(extent, first, end, unwrapped, int(resident / abreast));
        constexpr int most_parts = 64, start_cost = 2;
        Cut<int> best = {extent, first, end, 0, 1, 0, rounds * reach, unwrapped};
        uint64_t least = UINT64_MAX;
        for (int parts = 1; parts <= most_parts && parts <= end - first; parts++) {
            const int step = (end - first + parts - 1) / parts;
            const uint64_t waves = (abreast * parts + resident - 1) / resident;
            const uint64_t time = waves * (step + 2 * best.halo + start_cost);
            if (time < least) {
                least = time;
                best.step = step;
                best.tiles = (end - first + step - 1) / step;
            }
        }
        return best;
    }

    /* All tiles run at once. Those that meet an end have slower code, so they are short. */
    static Cut<int> cut_rows(int extent, int first, int end, bool unwrapped, int tiles) {
        const int rim = reach + std::max(+start_margin, end_margin + unrolled);
        const int inner = std::max(1, end - first - 2 * rim), parts = std::max(1, tiles - 2);
        const int step = (inner + parts - 1) / parts;
        return {extent, first,     end, 2U + (inner + step - 1) / step, step, rim - step,
                reach,  unwrapped, rim};
    }

    const Cut<int> &along;
    Cells kept;

    HYC_SWEEP_INLINE March(const Cut<int> &along, unsigned tile)
        : along(along),
          kept(exists ? Cells{first_kept(along, tile), first_kept(along, tile + 1)} : Cells{0, 1}) {
    }

    HYC_SWEEP_INLINE int halo() const {
        return exists ? along.halo : 0;
    }

    HYC_SWEEP_INLINE bool is_on_grid(int plane) const {
        return !exists || wraps || (plane >= 0 && plane < along.extent);
    }

    HYC_SWEEP_INLINE bool needs(int plane) const {
        return kept.has(plane, halo()) && is_on_grid(plane);
    }

    /* A plane that is off the grid poses as the first. */
    HYC_SWEEP_INLINE int index_of(int plane) const {
        const int at = !wraps ? plane
                              : plane + (plane < 0               ? 1
                                         : plane >= along.extent ? -1
                                                                 : 0) *
                                            along.extent;
        return at >= 0 && at < along.extent ? at : 0;
    }

    HYC_SWEEP_INLINE int offset_of(int plane) const {
        return !exists ? 0 : (wraps && !along.unwrapped ? index_of(plane) : plane) - along.first;
    }

    /* Whether the whole march keeps the margins, with the planes that unrolling adds to it. */
    HYC_SWEEP_INLINE bool is_clear() const {
        return kept.first - halo() >= start_margin &&
               kept.end + halo() + unrolled <= along.extent - end_margin;
    }

    /* Whether every level keeps the margins while the first one reads this plane. */
    HYC_SWEEP_INLINE bool is_inside(int plane) const {
        return !exists || (plane - along.halo >= start_margin && plane < along.extent - end_margin);
    }
};

} // namespace hyc::sweeps

#endif

/* The method for a nest whose terms all keep the same indices, or that has none. A team of 1 to 256
 * lanes takes each row, and several blocks share a row when there are few. The order of a sum
 * depends only on the extents and the GPU. */
#ifndef HYCUDA_NESTS_ROWS_CUH
#define HYCUDA_NESTS_ROWS_CUH

#include <hycuda/nests/walk.cuh>

namespace hyc::nests {

/* Of one row. All their threads, times `float_terms`, must fit an int. */
constexpr int most_parts = 4096;

/* A single row of points that each take long, as in a Monte Carlo sum. The compiler then chooses
 * the registers, and several waves of blocks even out the multiprocessors' work. */
template <class Nest>
constexpr bool is_long_total =
    Nest::hyc_form.reduces && Nest::hyc_form.outer == 0 && !Nest::hyc_form.brief;

/* The grid's y counts the parts of a row. */
template <class Nest>
HYC_NEST_KERNEL(block_threads, is_long_total<Nest> ? 0 : RowWalk<Nest>::resident_blocks)
void rows_kernel(const __grid_constant__ ContextOf<Nest> c, const Teams teams, const int width_bits,
                 const Parts<Nest> parts) {
    using Walk = RowWalk<Nest>;
    if (!start_nest<Nest>(c))
        return;
    Folding<Nest>::open(c);
    const Rows<Nest> rows(c);
    const Share share = {blockIdx.y << teams.bits | teams.lane(), gridDim.y << teams.bits,
                         width_bits};
    const int64_t block_rows = teams.count() * Walk::height;
#pragma unroll 1
    for (int64_t base = blockIdx.x * block_rows; base < rows.count;
         base += gridDim.x * block_rows) {
        const int64_t row = base + teams.team();
        Walk walk;
#pragma unroll
        for (int r = 0; r < Walk::height; r++)
            walk.points[r] = rows.point(smaller(row + r * teams.count(), rows.count - 1));
        if (row < rows.count && !has_failed<Nest>() && is_in_ranges<Nest>(c, walk.points[0]))
            walk.walk(c, walk.template range<Walk::outer>(c), share);

        if constexpr (Walk::reduces) {
#pragma unroll
            for (int r = 0; r < Walk::height; r++) {
                teams.reduce(walk.totals[r]);
                const int64_t own = row + r * teams.count();
                if (own >= rows.count || teams.lane() != 0)
                    continue;
                if (gridDim.y > 1)
                    parts.store(blockIdx.y * rows.count + own, walk.totals[r]);
                else
                    put(c, walk.points[r], walk.totals[r]);
            }
        }
    }
    Folding<Nest>::close(c);
}

/* Teams for rows that each lie together in memory. In a reduction a lane takes 8 steps, or 32 in a
 * team of several warps, so that less of the time goes on joining lanes, unless that would leave
 * the GPU idle. */
inline Teams teams_along(const Launcher &launcher, int64_t rows, int64_t length, bool reduces) {
    const int spanning = bits_for(length);
    Teams teams = {smaller(spanning, +block_bits), false};
    if (reduces)
        teams.bits = smaller(larger(smaller(spanning - 3, 5), spanning - 5), +block_bits);
    teams.bits = larger(teams.bits, 0);
    while (teams.bits < smaller(spanning, +block_bits) &&
           divide_up(rows, teams.count()) < launcher.wave() / 2)
        teams.bits++;
    return teams;
}

/* A lane takes so many times more steps if it loads ahead, or if its terms are long to join, as the
 * candidates of an arg are. */
template <class Nest>
constexpr int more_steps = !Nest::hyc_form.reduces ? RowWalk<Nest>::ahead
                           : RowWalk<Nest>::term_bytes > 16 && RowWalk<Nest>::overruns ? 2
                                                                                       : 1;

template <class Nest>
int64_t blocks_to_fill(const Folding<Nest> &folding) {
    constexpr size_t few_cells_bytes = 4096; /* which cost a block little to clear and gather */
    const Launcher &launcher = folding.launcher;
    if (is_long_total<Nest> && launcher.shared_bytes <= few_cells_bytes)
        return 2 * launcher.wave();
    if (folds<Nest>)
        return folding.most_blocks;
    return Nest::hyc_form.reduces && !RowWalk<Nest>::is_stacked
               ? launcher.multiprocessors() * RowWalk<Nest>::resident_blocks
               : launcher.wave();
}

template <class Nest>
hyc_status launch_rows(const Launcher &launcher, const ContextOf<Nest> &c, const Lengths &lengths) {
    constexpr Form form = Nest::hyc_form;
    constexpr int height = RowWalk<Nest>::height;
    int64_t rows = product_of<Nest>(lengths, 0, form.outer);
    const int64_t length = product_of<Nest>(lengths, form.outer, form.rank);
    bool guessed = false;
    for (int place = 0; place < form.outer; place++)
        guessed |= form.reading >> form.order[place] & 1;
    /* A range that fails a check is empty here, and it is for the kernel to report that. */
    if (!form.can_fail && (rows == 0 || (length == 0 && !form.reduces)))
        return HYC_OK;
    guessed |= rows == 0;
    rows = larger<int64_t>(rows, 1);

    const int64_t first_length = lengths.of[form.order[form.outer]];
    const int64_t last_length = lengths.of[form.order[form.rank - 1]];
    const bool is_wide = lengths.of[form.order[larger(form.outer - 1, 0)]] >= 8;
    const int64_t stacks = divide_up(rows, height);
    const Teams teams =
        form.across && (is_wide || !form.along)
            ? teams_across(launcher, stacks, length, warp_threads)
            : teams_along(launcher, stacks, divide_up(length, more_steps<Nest>), form.reduces);
    const Folding<Nest> folding(launcher, c, rows_kernel<Nest>, block_threads,
                                product_of<Nest>(lengths, 0, form.rank));
    const int64_t waves = guessed ? 1 : form.reduces ? 2 : 4;
    const int64_t blocks =
        std::min({divide_up(stacks, teams.count()), launcher.wave() * waves, folding.most_blocks});

    /* Parts of a reduction cost a second kernel, and memory for each row. */
    const int64_t wanted_blocks = blocks_to_fill<Nest>(folding);
    int64_t part_count =
        smaller(wanted_blocks / blocks,
                divide_up(length, teams.lanes() * (form.reduces && form.brief ? 16 : 1)));
    part_count = smaller<int64_t>(part_count, most_parts);
    if (part_count < 1 || (form.reduces && guessed))
        part_count = 1;
    int width_bits = 0;
    if (form.rank - form.outer > 1) {
        const int part_bits = bits_for(part_count + 1) - 1, bits = teams.bits + part_bits;
        const int along_last = larger(teams.across ? 0 : teams.bits, bits - bits_for(first_length));
        part_count = int64_t{1} << part_bits;
        width_bits = smaller(along_last, bits_for(last_length));
    }

    Parts<Nest> parts = {};
    const bool joins = form.reduces && part_count > 1;
    if (joins && !parts.reserve(launcher, rows * part_count))
        return HYC_ERROR_MEMORY;
    const hyc_status status = folding.launcher.launch(
        rows_kernel<Nest>, blocks, part_count, block_threads, folding.c, teams, width_bits, parts);
    if constexpr (form.reduces) {
        if (joins && status == HYC_OK)
            return join_parts<Nest>(launcher, c, parts, rows, part_count);
    }
    return status;
}

} // namespace hyc::nests

#endif

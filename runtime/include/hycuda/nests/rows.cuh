/* The method for a nest whose terms all keep the same indices, or that has none. A team of 1 to 256
 * lanes takes each row, and several blocks share a row when there are few. The order of a sum
 * depends only on the extents and the GPU. */
#ifndef HYCUDA_NESTS_ROWS_CUH
#define HYCUDA_NESTS_ROWS_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

/* Of one row. All their threads, times `float_terms`, must fit an int. */
constexpr int most_parts = 4096;

/* One thread's share of a row, among `count` threads. With several inner indices, 2^width_bits
 * threads go along the last, and the rest divide the first. */
struct Share {
    unsigned number, count;
    int width_bits;
};

/* Whether no range within a row depends on which row it is. */
template <class Nest>
constexpr bool has_even_rows() {
    constexpr Form form = Nest::hyc_form;
    for (int inner = form.outer; inner < form.rank; inner++)
        for (int outer = 0; outer < form.outer; outer++)
            if (form.depends[form.order[inner]] >> form.order[outer] & 1)
                return false;
    return true;
}

template <class Nest, int BriefSteps = 8>
struct RowWalk {
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;
    static constexpr int last = index_at<Nest, rank - 1>;
    static constexpr bool reduces = Nest::hyc_form.reduces;
    static constexpr bool is_free = Nest::hyc_form.pure && !Nest::hyc_form.can_fail;
    static constexpr size_t term_bytes = bytes_of(typename Nest::hyc_terms{});

    /* A thread takes several rows if they share their values, and then loads each once for all. It
     * also does if they lie side by side, so that more loads are in flight for each step. */
    static constexpr bool is_stacked =
        is_free && (Nest::hyc_form.shares ||
                    (reduces && Nest::hyc_form.across && is_light<Nest> && has_even_rows<Nest>()));
    static constexpr int height = !is_stacked || term_bytes > 32 ? 1 : term_bytes > 16 ? 2 : 4;
    static constexpr int unrolling = !overlaps_points<Nest> ? 1
                                     : height > 1           ? 4
                                     : Nest::hyc_form.brief ? BriefSteps
                                                            : 2;

    /* Whether a trial may run past the end of the range. It then repeats the last point, and drops
     * those terms, so that the ends of rows do not wait for memory step by step. */
    static constexpr bool overruns = reduces && height == 1 && is_light<Nest>;

    /* Steps that are not unrolled wait for memory one by one, and need more threads to hide that.
     */
    static constexpr int resident_blocks = !Nest::hyc_form.brief || term_bytes > 32 ? 2
                                           : height > 1
                                               ? (Nest::hyc_form.shares || term_bytes > 8 ? 2 : 3)
                                           : unrolling > 1 ? 4
                                                           : 8;

    Point points[height];
    Totals<Nest> totals[height];

    __device__ __forceinline__ RowWalk() {
#pragma unroll
        for (int r = 0; r < height; r++)
            clear(totals[r]);
    }

    template <int Place>
    __device__ __forceinline__ Range range(const ContextOf<Nest> &c) const {
        return Nest::hyc_range_of(Index<index_at<Nest, Place>>{}, c, points[0]);
    }

    template <int Place = outer>
    __device__ __forceinline__ void walk(const ContextOf<Nest> &c, Range here, Share share) {
        if constexpr (Place < rank - 1) {
            const unsigned start = Place == outer ? share.number >> share.width_bits : 0;
            const unsigned step = Place == outer ? share.count >> share.width_bits : 1;
            const uint64_t length = here.length();
#pragma unroll 1
            for (uint64_t k = start; k < length && !has_failed<Nest>(); k += step) {
#pragma unroll
                for (int r = 0; r < height; r++)
                    points[r].at[index_at<Nest, Place>] = here.lower + k;
                walk<Place + 1>(c, range<Place + 1>(c), share);
            }
        } else {
            const unsigned step = Place == outer ? share.count : 1u << share.width_bits;
            walk_last(c, here, Place == outer ? share.number : share.number & (step - 1), step);
        }
    }

  private:
    /* In stretches, which 32 bits can count and a float can sum. */
    __device__ __forceinline__ void walk_last(const ContextOf<Nest> &c, Range here, unsigned start,
                                              int step) {
        const uint64_t length = here.length();
        const int stretch = step * float_terms;
#pragma unroll 1
        for (uint64_t done = start; done < length && !has_failed<Nest>(); done += stretch) {
            int left = smaller<uint64_t>(length - done, stretch);
            int64_t index = here.lower + done;
            Terms<Nest> sums[height];
#pragma unroll
            for (int r = 0; r < height; r++)
                clear(sums[r]);
            if constexpr (unrolling > 1) {
#pragma unroll 1
                for (; left > (overruns ? 0 : unrolling - 1) * step &&
                       try_steps(c, index, step, left, sums);
                     left -= unrolling * step)
                    index += unrolling * step;
            }
#pragma unroll 1
            for (; left > 0; left -= step, index += step) {
                visit(c, index, sums);
                if (has_failed<Nest>())
                    break;
            }
#pragma unroll
            for (int r = 0; r < height; r++)
                add(totals[r], sums[r]);
        }
    }

    /* Takes `unrolling` steps, or none if a check is in doubt. */
    __device__ __forceinline__ bool try_steps(const ContextOf<Nest> &c, int64_t index, int step,
                                              int left, Terms<Nest> (&sums)[height]) {
        const auto index_of = [&](int u) {
            return index + unsigned(overruns ? smaller(u * step, left - 1) : u * step);
        };
        bool doubt = false;
        Terms<Nest> trial[height];
#pragma unroll
        for (int r = 0; r < height; r++) {
            doubt |= !may_try<Nest>(c, point(r, index)) |
                     !may_try<Nest>(c, point(r, index_of(unrolling - 1)));
            trial[r] = sums[r];
        }
        if (doubt)
            return false;
#pragma unroll
        for (int u = 0; u < unrolling; u++) {
            if constexpr (overruns) {
                Terms<Nest> terms = run_point<Nest>(c, point(0, index_of(u)), &doubt);
                if (u > 0 && u * step >= left)
                    clear(terms);
                add(trial[0], terms);
            } else {
                visit(c, index + int64_t{u} * step, trial, &doubt);
            }
        }
#pragma unroll
        for (int r = 0; r < height && !doubt; r++)
            sums[r] = trial[r];
        return !doubt;
    }

    __device__ __forceinline__ void visit(const ContextOf<Nest> &c, int64_t index,
                                          Terms<Nest> (&sums)[height], bool *doubt = nullptr) {
#pragma unroll
        for (int r = 0; r < height; r++)
            visit_point<Nest>(c, point(r, index), sums[r], doubt);
    }

    __device__ __forceinline__ Point point(int r, int64_t index) const {
        Point p = points[r];
        p.at[last] = index;
        return p;
    }
};

/* The grid's y counts the parts of a row. */
template <class Nest>
__global__ __launch_bounds__(
    block_threads,
    blocks_within_reach(RowWalk<Nest>::resident_blocks,
                        block_threads)) void rows_kernel(const __grid_constant__ ContextOf<Nest> c,
                                                         const Teams teams, const int width_bits,
                                                         const Parts<Nest> parts) {
    using Walk = RowWalk<Nest>;
    if (!start_nest<Nest>(c))
        return;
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
        if (row < rows.count && !has_failed<Nest>())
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
    const Teams teams = form.across && (is_wide || !form.along)
                            ? teams_across(launcher, stacks, length, warp_threads)
                            : teams_along(launcher, stacks, length, form.reduces);
    const int64_t blocks =
        smaller(divide_up(stacks, teams.count()), launcher.wave() * (guessed        ? 1
                                                                     : form.reduces ? 2
                                                                                    : 4));

    /* Parts of a reduction cost a second kernel, and memory for each row. */
    const int64_t wanted_blocks = form.reduces && (height == 1 || !form.shares)
                                      ? launcher.multiprocessors() * RowWalk<Nest>::resident_blocks
                                      : launcher.wave();
    int64_t part_count =
        smaller(wanted_blocks / blocks, divide_up(length, teams.lanes() * (form.reduces ? 16 : 1)));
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
    const hyc_status status = launcher.launch(rows_kernel<Nest>, blocks, part_count, block_threads,
                                              c, teams, width_bits, parts);
    if constexpr (form.reduces) {
        if (joins && status == HYC_OK)
            return join_parts<Nest>(launcher, c, parts, rows, part_count);
    }
    return status;
}

} // namespace hyc::nests

#endif

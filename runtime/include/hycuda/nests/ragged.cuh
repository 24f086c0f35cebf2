/* The method for rows whose ranges are read from buffers, as in a sparse matrix.
 *
 * Where rows are short, a warp takes a bundle of up to 32 and lays their points end to end, so that
 * every lane has work whatever their lengths. Otherwise it takes one row at a time. A row that
 * would hold up its warp is cut into pieces, which are queued for a second kernel. The order of a
 * sum depends only on the ranges, the extents and the GPU, so sums repeat bit for bit. */
#ifndef HYCUDA_NESTS_RAGGED_CUH
#define HYCUDA_NESTS_RAGGED_CUH

#include <hycuda/nests/pieces.cuh>

namespace hyc::nests {

/* Whether a kernel must know of an earlier failure before it reads a range. Otherwise the two loads
 * are in flight together. */
template <class Nest>
constexpr bool tests_at_once =
    !Nest::hyc_form.any_can_fail || Nest::hyc_form.is_counted || folds<Nest>;

/* Every thread calls this first, and learns whether the call has failed. */
template <class Nest>
__device__ __forceinline__ bool start_ragged(const ContextOf<Nest> &c) {
    if constexpr (tests_at_once<Nest>)
        return !start_nest<Nest>(c);
    else
        return loops::start_without_test<true>(c.gpu, Nest::hyc_form.routine);
}

/* A warp's rows, with their points numbered end to end. Each row has a team of 2^bits lanes, which
 * sums its terms. */
template <class Nest>
struct Bundle {
    struct Shared {
        int64_t shifts[warp_threads]; /* by lane: from a point's number to its index */
        int ends[warp_threads];
        uint64_t terms[Batch<Nest>::length];
    } & shared;
    int bits;
    int begin, end, total; /* of the team's row, and of all */
    int64_t shift;
    bool is_unbroken; /* every row has that shift */

    /* Every lane of a warp calls this, with its team's range. */
    __device__ __forceinline__ Bundle(Shared &shared, int bits, int64_t lower, int length)
        : shared(shared), bits(bits), end(length) {
#pragma unroll 1
        for (int distance = 1 << bits; distance < int{warp_threads}; distance *= 2) {
            const int before = __shfl_up_sync(loops::whole_warp, end, distance);
            end += lane_in_warp() >= distance ? before : 0;
        }
        begin = end - length;
        total = __shfl_sync(loops::whole_warp, end, warp_threads - 1);
        const int64_t own = uint64_t(lower) - begin;
        shift = __shfl_sync(loops::whole_warp, own, 0);
        is_unbroken = __all_sync(loops::whole_warp, length == 0 || own == shift);
        shared.shifts[lane_in_warp()] = own;
        shared.ends[lane_in_warp()] = end;
        __syncwarp();
    }

    /* The first lane of the team whose row has this point. */
    __device__ __forceinline__ int lane_of(int number) const {
        int lane = 0;
#pragma unroll
        for (int step = warp_threads / 2; step > 0; step /= 2)
            lane += shared.ends[lane + step - 1] <= number ? step : 0;
        return lane;
    }

    /* Adds a batch's terms to the sums of their rows. */
    template <class T>
    __device__ __forceinline__ void gather(const Batch<Nest> &batch, int first,
                                           TypeOf<T> &sum) const {
        static_assert(sizeof sum <= sizeof *shared.terms);
        auto *const terms = reinterpret_cast<TypeOf<T> *>(shared.terms);
#pragma unroll
        for (int s = 0; s < batch.steps; s++)
            terms[batch.place(s)] = get<T>(batch.terms[s]);
        __syncwarp();
        const int lanes = 1 << bits, stop = smaller(end - first, +batch.length);
#pragma unroll 1
        for (int k = larger(begin - first, 0) + (lane_in_warp() & (lanes - 1)); k < stop;
             k += lanes)
            sum = combine<T::mode>(sum, terms[k]);
        __syncwarp();
    }

    /* Gives each lane its team's sums. */
    template <class... T>
    __device__ __forceinline__ Terms<Nest> run(const ContextOf<Nest> &c, const Rows<Nest> &rows,
                                               int64_t first_row, List<T...>) const {
        Terms<Nest> sums;
        clear(sums);
#pragma unroll 1
        for (int first = 0; first < total; first += Batch<Nest>::length) {
            /* The first search is dropped unless the body needs the row. */
            [[maybe_unused]] const Batch<Nest> batch(c, total - first, [&](int place) {
                const int number = first + place;
                Point p = rows.point(first_row + (lane_of(number) >> bits));
                p.at[Batch<Nest>::last] =
                    (is_unbroken ? shift : shared.shifts[lane_of(number)]) + number;
                return p;
            });
            if constexpr (Nest::hyc_form.reduces)
                (gather<T>(batch, first, get<T>(sums)), ...);
        }
        if constexpr (Nest::hyc_form.reduces)
            join_lanes(sums, bits);
        return sums;
    }
};

template <class Nest>
HYC_NEST_KERNEL(ragged_threads, Batch<Nest>::resident_blocks)
void bundles_kernel(const __grid_constant__ ContextOf<Nest> c, const int bits,
                    const __grid_constant__ Pieces<Nest> pieces) {
    __shared__ typename Bundle<Nest>::Shared by_warp[ragged_warps];
    const bool is_stopped = start_ragged<Nest>(c);
    if (tests_at_once<Nest> && is_stopped)
        return;
    Folding<Nest>::open(c);
    const Rows<Nest> rows(c);
    const int team = lane_in_warp() >> bits;
    const bool leads = team << bits == lane_in_warp();
    const int64_t step = (gridDim.x * ragged_threads) >> bits;
#pragma unroll 1
    for (int64_t first = ((blockIdx.x * ragged_threads + threadIdx.x) >> bits) - team;
         first < rows.count; first += step) {
        const bool has_row = first + team < rows.count;
        Range range = {0, 0};
        if (has_row)
            range = Nest::hyc_range_of(Index<Batch<Nest>::last>{}, c, rows.point(first + team));
        if (!is_warp_whole<Nest>(is_stopped))
            return;
        const bool is_long = range.length() > pieces.cutting.longest_whole;
        if (__any_sync(loops::whole_warp, is_long))
            pieces.push(first + team, range, bits);
        const Bundle<Nest> bundle(by_warp[threadIdx.x / warp_threads], bits, range.lower,
                                  is_long ? 0 : range.length());
        [[maybe_unused]] const auto sums = bundle.run(c, rows, first, typename Nest::hyc_terms{});
        if constexpr (Nest::hyc_form.reduces) {
            if (has_row && leads && !is_long)
                put(c, rows.point(first + team), sums);
        }
    }
    Folding<Nest>::close(c);
}

template <class Nest>
HYC_NEST_KERNEL(ragged_threads, walking_blocks<Nest>)
void wide_rows_kernel(const __grid_constant__ ContextOf<Nest> c,
                      const __grid_constant__ Pieces<Nest> pieces) {
    const bool is_stopped = start_ragged<Nest>(c);
    if (tests_at_once<Nest> && is_stopped)
        return;
    Folding<Nest>::open(c);
    const Rows<Nest> rows(c);
#pragma unroll 1
    for (int64_t row = threadIdx.x / warp_threads + int64_t{blockIdx.x} * ragged_warps;
         row < rows.count; row += gridDim.x * ragged_warps) {
        const Point p = rows.point(row);
        const Range range = Nest::hyc_range_of(Index<Batch<Nest>::last>{}, c, p);
        if (!is_warp_whole<Nest>(is_stopped))
            return;
        if (range.length() > pieces.cutting.longest_whole) {
            pieces.push(row, range, warp_bits);
            continue;
        }
        [[maybe_unused]] const auto totals = run_piece<Nest>(c, p, range);
        if constexpr (Nest::hyc_form.reduces) {
            if (lane_in_warp() == 0)
                put(c, p, totals);
        }
    }
    Folding<Nest>::close(c);
}

/* Bundles have up to 128 points on average, unless that leaves the GPU idle. */
inline int bundle_bits(int64_t rows, int64_t length, int64_t resident_threads) {
    const int spanning = smaller(bits_for(length), +warp_bits);
    int bits = smaller(larger(bits_for(length) - 2, 0), +warp_bits);
    while (bits < spanning && rows < (resident_threads / 2) >> bits)
        bits++;
    return bits;
}

/* With room for all the pieces of rows that do not overlap, within a limit. */
template <class Nest>
bool lend_pieces(const Launcher &launcher, Extents extents, int longest_whole,
                 Pieces<Nest> &pieces) {
    const int piece_bits = larger(bits_for(extents.longest) - 17, 9);
    pieces.counters = static_cast<decltype(pieces.counters)>(launcher.frame->workspace);
    pieces.cutting = {longest_whole, piece_bits};
    pieces.capacity = smaller<int64_t>(
        extents.longest / longest_whole + (extents.longest >> piece_bits) + 1024, 1 << 20);
    return launcher.lend([&](Dealer &dealer) {
        dealer.deal(pieces.queue, pieces.capacity);
        pieces.totals.deal(dealer, pieces.capacity);
    });
}

template <class Nest>
hyc_status launch_ragged(const Launcher &launcher, const ContextOf<Nest> &c, const Lengths &lengths,
                         Extents extents) {
    const int64_t rows = larger<int64_t>(product_of<Nest>(lengths, 0, Nest::hyc_form.outer), 1);
    const int64_t length = lengths.of[Batch<Nest>::last];
    const int64_t bundling = launcher.multiprocessors() * Batch<Nest>::resident_blocks;
    const int64_t walking = launcher.multiprocessors() * walking_blocks<Nest>;
    const int bits = length > 64 ? warp_bits : bundle_bits(rows, length, bundling * ragged_threads);
    const int64_t blocks = divide_up(rows, ragged_threads >> bits);

    /* Rows of about the usual length stay whole if there are enough to fill the GPU. */
    int64_t longest = smaller(64 << bits, +float_terms);
    if (bits == warp_bits && blocks >= walking / 2)
        longest = larger(longest, 4 * smaller<int64_t>(length, 1 << 20));
    Pieces<Nest> pieces = {};
    if (!lend_pieces(launcher, extents, longest, pieces))
        return HYC_ERROR_MEMORY;

    /* Starting a block costs about as much as a short row, so a warp gets 256 points or more. */
    const int64_t waves =
        smaller<int64_t>(extents.longest / (walking * ragged_warps * 256), 63) + 1;
    const auto launch = [&](auto *kernel, int64_t wanted, auto... arguments) {
        Folding<Nest> folding(launcher, c, kernel, ragged_threads, extents.longest);
        folding.launcher.is_brief = extents.longest <= 1 << 22;
        return folding.launcher.launch(kernel, smaller(wanted, folding.most_blocks), 1,
                                       ragged_threads, folding.c, arguments...);
    };
    const hyc_status status =
        bits == warp_bits
            ? launch(wide_rows_kernel<Nest>, smaller(blocks, waves * walking), pieces)
            : launch(bundles_kernel<Nest>, smaller(blocks, 64 * bundling), bits, pieces);
    if (status != HYC_OK)
        return status;
    /* Where rows are wide but seldom long, this kernel mostly finds nothing to do. */
    const int64_t share = int64_t{ragged_warps} << (pieces.cutting.least_bits +
                                                    (bits < warp_bits || length > 512 ? 0 : 2));
    const Folding<Nest> folding(launcher, c, pieces_kernel<Nest>, ragged_threads, extents.longest);
    return folding.launcher.follow(
        pieces_kernel<Nest>,
        std::min({divide_up(extents.longest, share), walking, folding.most_blocks}), ragged_threads,
        folding.c, pieces);
}

} // namespace hyc::nests

#endif

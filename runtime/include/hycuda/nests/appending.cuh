/* The task of a nest that appends. The grid numbers the points in the order of the loops, and takes
 * them in tiles as loops/ordered.cuh does. For ragged rows a prefix sum first finds where each
 * starts, a batch of rows at a time. Threads do not end at a failure, since other blocks wait for
 * them. */
#ifndef HYCUDA_NESTS_APPENDING_CUH
#define HYCUDA_NESTS_APPENDING_CUH

#include <hycuda/loops/ordered.cuh>
#include <hycuda/nests/unordered.cuh>

namespace hyc::nests {

/* What the blocks share to number a batch of rows together. */
struct Numbering : loops::Operand {
    using Sums = loops::Prefix<int64_t>;
    static constexpr int rows_of_thread = 4;
    static constexpr size_t signal_bytes = Sums::signal_bytes;

    Sums sums;
    int64_t *starts = nullptr; /* one more than a batch has rows */
    int64_t room = 0;          /* for so many rows */

    /* A loan that grows is made anew, so the room doubles. */
    void deal(Dealer &dealer, const hyc_gpu *gpu, int64_t rows) {
        const int64_t most =
            int64_t{rows_of_thread} * loops::most_task_blocks(gpu) * loops::tile_threads;
        room = smaller(int64_t{1} << bits_for(rows), most);
        dealer.deal(starts, room + 1);
    }

    void reserve(loops::Resources &resources) {
        sums.reserve(resources);
    }

    __device__ __forceinline__ void gather() {
        sums.clear();
    }

    template <class Nest>
    __device__ __forceinline__ RowBatch number_rows(const ContextOf<Nest> &c, const Box<Nest> &box,
                                                    int64_t first_row) {
        const int64_t all = int64_t{rows_of_thread} * gridDim.x * blockDim.x;
        const int64_t count = smaller(box.rows - first_row, smaller(all, room));
        const int64_t own = (blockIdx.x * blockDim.x + threadIdx.x) * rows_of_thread;
        int64_t before[rows_of_thread], sum = 0;
        HYC_FOR_SPAN(k, rows_of_thread) {
            before[k] = sum;
            if (own + k < count)
                sum += count_points<Nest, Box<Nest>::rank>(c, box.point_of(first_row + own + k));
        }
        const int64_t start = sums.before(sum);
        HYC_FOR_SPAN(k, rows_of_thread) {
            if (own + k < count)
                starts[own + k] = start + before[k];
        }
        if (Sums::has_total())
            starts[count] = sums.total;
        GridBarrier::get().wait();
        return {first_row, count, starts[0], starts[count], starts};
    }
};

/* If the rows are the points, there is nothing to number. */
struct NoNumbering : loops::Operand {
    void deal(Dealer &, const hyc_gpu *, int64_t) {}

    template <class Nest>
    __device__ __forceinline__ RowBatch number_rows(const ContextOf<Nest> &, const Box<Nest> &box,
                                                    int64_t) {
        return {0, box.rows, 0, box.rows, nullptr};
    }
};

template <class Nest>
constexpr bool is_ragged = Nest::hyc_walk.box < Nest::hyc_walk.rank;

/* The grid takes the points in the order of the loops. */
template <class Nest, int Length>
struct GridWalker : NestWalker<Nest> {
    using Helper = std::conditional_t<is_ragged<Nest>, Numbering, NoNumbering>;
    static constexpr int length = Length, packs = 1, blocks_per_multiprocessor = 1;
    static constexpr bool waits = true, defers = false;

    template <class... Operands>
    __device__ __forceinline__ void run(Helper &numbering, Operands &...operands) const {
        if (GridBarrier::get().has_failed)
            return;
        loops::enter_body<true>(Index<Nest::hyc_walk.routine>::value);
        Box<Nest> box;
        box.measure(this->c);
        int64_t row = 0;
        for (bool more = true; more;) {
            const RowBatch batch = numbering.number_rows(this->c, box, row);
            row += batch.row_count;
            more = run_batch(box, batch, operands...) && row < box.rows && goes_on();
        }
    }

  private:
    /* Every thread gets the same answer, so that all blocks stop together. */
    static __device__ __forceinline__ bool goes_on() {
        GridBarrier::get().wait();
        return !GridBarrier::get().has_failed;
    }

    /* Even an empty batch gets a tile, in which a count that is kept reaches the last block. */
    template <class... Operands>
    __device__ __forceinline__ bool run_batch(const Box<Nest> &box, const RowBatch &batch,
                                              Operands &...operands) const {
        constexpr int tiles_between_looks = 64;
        const int64_t stride = int64_t{length} * gridDim.x * blockDim.x;
        const bool spreads = loops::can_spread<Operands...> && batch.end <= stride;
        if (spreads)
            (loops::use_staging(operands, false), ...);
        if (spreads && loops::start_of_warp(true) * length >= batch.end)
            return true;
        const int64_t own = (loops::start_of_warp(spreads) + threadIdx.x % warp_threads) * length;
        int64_t done = batch.first;
#pragma unroll 1
        for (unsigned tiles = 1;; tiles++) {
            Nest::hyc_run(&this->c, 1, Points<Nest, length>{this->c, box, batch, done + own},
                          operands...);
            loops::end_tile<length>(false, operands...);
            if ((done += stride) >= batch.end)
                return true;
            if (tiles % tiles_between_looks == 0 && !goes_on())
                return false;
        }
    }
};

/* Several points for a thread save exchanges between the blocks, which only ordered items have. */
template <class Nest, class... Operands, bool Unordered = loops::any_unordered<Operands...>>
std::conditional_t<Unordered && is_ragged<Nest>, UnorderedWalker<Nest>,
                   GridWalker<Nest, loops::fit_pack(Nest::hyc_walk.brief && !Unordered ? 4 : 1,
                                                    loops::staging_length_of<Nest>)>>
    choose_walker(loops::OperandList<Operands...>);

template <class Nest>
using WalkerOf = decltype(choose_walker<Nest>(loops::OperandsOf<Nest>{}));

/* The `gpu` function of a hyc_chain. The ranges may be known only on the GPU, so it fills that.
 * `bounds` are those of the indices that make up a row, or INT64_MAX where the host has none. Only
 * the speed depends on them. */
template <class Nest, class Scope, class Arrays>
hyc_status launch_appending(const Scope &scope, const Arrays &arrays,
                            std::initializer_list<int64_t> bounds, const hyc_frame *frame,
                            hyc_call *call) {
    const WalkerOf<Nest> walker = {{{scope, arrays, {0, 0}, *frame->gpu, false}}};
    int64_t rows = 1;
    for (const int64_t bound : bounds)
        if (__builtin_mul_overflow(rows, bound, &rows))
            rows = INT64_MAX;
    typename WalkerOf<Nest>::Helper helper;
    if (!Launcher{frame, call}.lend([&](Dealer &dealer) { helper.deal(dealer, frame->gpu, rows); }))
        return HYC_ERROR_MEMORY;
    return loops::OperandsOf<Nest>::pass(frame, [&](auto... operands) {
        loops::offer_task(walker, frame, helper, operands...);
        return loops::launch_task(walker, frame, UINT64_MAX, helper, operands...);
    });
}

} // namespace hyc::nests

#endif

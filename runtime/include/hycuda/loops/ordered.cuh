/* The task of a chain in which an operand needs the indices in order, as an append does. All
 * threads run the chain together, a tile at a time, so that it can take a Prefix. */
#ifndef HYCUDA_LOOPS_ORDERED_CUH
#define HYCUDA_LOOPS_ORDERED_CUH

#include <hycuda/loops/tasks.cuh>

namespace hyc::loops {

/* How many of a slice's indices there are to run. Only the GPU may know a list's count. */
template <class Chain, class Scope>
__device__ __forceinline__ uint64_t live_indices([[maybe_unused]] const Scope &scope,
                                                 [[maybe_unused]] uint64_t first, uint64_t count) {
    if constexpr (Chain::hyc_is_counted) {
        const int64_t live = Chain::hyc_live_indices(&scope) - first;
        return live < 0 ? 0 : uint64_t(live) < count ? live : count;
    } else {
        return count;
    }
}

/* The longest pack that the staging holds, if there is one. */
constexpr int fit_pack(int length, int staging_length) {
    while (staging_length > 0 && length > staging_length)
        length /= 2;
    return length;
}

/* Each warp has a stretch of the tile, which it takes a pack for each lane at a time. */
template <class Chain, class Scope>
struct TileWalker {
    using Code = Chain;
    using Helper = Operand;
    static constexpr int length = fit_pack(Chain::hyc_pack_length, staging_length_of<Chain>);
    static constexpr int blocks_per_multiprocessor = tiles_per_multiprocessor;
    static constexpr bool waits = false, defers = false;

    Scope seen;
    uint64_t first, planned;
    uint32_t members, packs;

    TileWalker(const Scope &scope, const hyc_frame *frame, uint32_t packs)
        : seen(scope), first(frame->first), planned(frame->count), members(frame->members),
          packs(packs) {}

    __host__ __device__ Scope &scope() {
        return seen;
    }

    template <class... Operands>
    __device__ __forceinline__ void run(Helper &, Operands &...operands) const {
        const uint64_t count = live_indices<Chain>(seen, first, planned);
        const unsigned of_grid = gridDim.x * tile_threads * length;
        const bool is_short = count <= of_grid, spreads = can_spread<Operands...> && is_short;
        if (spreads)
            (use_staging(operands, false), ...);
        if (spreads && start_of_warp(true) * length >= count)
            return;
        const unsigned taken = is_short ? 1 : packs, stride = taken * of_grid;
        const unsigned own = (start_of_warp(spreads) * taken + threadIdx.x % warp_threads) * length;
        uint64_t done = 0;
#pragma unroll 1
        do {
            /* The tests for the end would be a third of a light body's instructions. */
            const bool is_whole = !Chain::hyc_may_loop && length > 1 && done + stride <= count;
            uint64_t start = done + own;
#pragma unroll 1
            for (unsigned pack = 0; pack < taken; pack++, start += warp_threads * length) {
                /* A warp has only one pack of loads on its way, which is too few for memory. */
                if (taken > 1 && start + stride < count)
                    (operands.prefetch(OneElement{first, start + stride}), ...);
                if (is_whole)
                    Chain::hyc_run(&seen, members, Tile<length>{{first, start}, length},
                                   operands...);
                else
                    Chain::hyc_run(&seen, members, tile_at(start, count), operands...);
            }
            end_tile<length>(false, operands...);
        } while ((done += stride) < count);
    }

  private:
    __device__ __forceinline__ Tile<length> tile_at(uint64_t start, uint64_t count) const {
        return {{first, start},
                start + length <= count ? length
                : start < count         ? int(count - start)
                                        : 0};
    }
};

/* Long tiles make for few exchanges between the blocks, but a short loop would not fill the GPU.
 * Over the bus they gain nothing, and a scan of integers is faster with the usual staging. */
template <class Walker, class... Operands>
uint32_t choose_packs(const hyc_frame *frame) {
    using Chain = typename Walker::Code;
    constexpr uint64_t longest = 16, rounds = Chain::hyc_may_loop ? 16 : 1; /* of much work */
    constexpr size_t doubled_bytes = 4 * usual_staged_bytes * tile_threads;
    const uint64_t wave = rounds * tiles_per_multiprocessor * frame->gpu->multiprocessors *
                          tile_threads * Walker::length;
    const uint64_t wanted = (frame->count + wave - 1) / wave;
    uint64_t room = staging_length_of<Chain>;
    if (frame->own_lists || wanted <= 1 || room == 0)
        return 1;
    if ((Operands::likes_long_tiles && ...) && wanted * Walker::length > room &&
        frame->gpu->shared_limit > tiles_per_multiprocessor * doubled_bytes)
        room *= 2;
    return std::clamp<uint64_t>(std::min(room, longest) / Walker::length, 1, wanted);
}

template <class Chain, class Scope, class... Operands>
hyc_status launch_ordered(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    static_assert(Chain::hyc_column_length == 0, "columns are not in order");
    using Walker = TileWalker<Chain, Scope>;
    const Walker walker(scope, frame, choose_packs<Walker, Operands...>(frame));
    const uint64_t tile = tile_threads * Walker::length * walker.packs;
    return launch_task(walker, frame, (frame->count + tile - 1) / tile, Operand{}, operands...);
}

/* Any chain can run in tiles. */
template <class Chain, class Scope, class... Operands>
void offer_chain([[maybe_unused]] const Scope &scope, [[maybe_unused]] const hyc_frame *frame,
                 [[maybe_unused]] Operands... operands) {
    if constexpr (Chain::hyc_opcode > 0) {
        if (Chain::hyc_is_counted || frame->count <= HYC_MOST_RESIDENT_INDICES)
            offer_task(TileWalker<Chain, Scope>(scope, frame, 1), frame, Operand{}, operands...);
    }
}

} // namespace hyc::loops

#endif

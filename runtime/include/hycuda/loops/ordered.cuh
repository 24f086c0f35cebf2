/* The task of a chain in which an operand needs the indices in order, as an append does. All
 * threads run the chain together, a tile at a time, so that it can take a Prefix. */
#ifndef HYCUDA_LOOPS_ORDERED_CUH
#define HYCUDA_LOOPS_ORDERED_CUH

#include <hycuda/loops/tasks.cuh>

namespace hyc::loops {

constexpr int packs_in_long_tile = 4; /* for each thread */
constexpr size_t most_staging_bytes = 32 * 1024;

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

template <class Chain, class Scope, int Length>
struct TileWalker {
    using Code = Chain;
    using Helper = Operand;
    static constexpr int length = Length, blocks_per_multiprocessor = tiles_per_multiprocessor;
    static constexpr bool waits = false, defers = false;

    Scope seen;
    uint64_t first, planned;
    uint32_t members;

    TileWalker(const Scope &scope, const hyc_frame *frame)
        : seen(scope), first(frame->first), planned(frame->count), members(frame->members) {}

    __host__ __device__ Scope &scope() {
        return seen;
    }

    template <class... Operands>
    __device__ __forceinline__ void run(Helper &, Operands &...operands) const {
        const uint64_t stride = uint64_t{gridDim.x} * tile_threads * Length;
        const uint64_t count = live_indices<Chain>(seen, first, planned);
        const bool spreads = can_spread<Operands...> && count <= stride;
        if (spreads && start_of_warp(true) * Length >= count)
            return;
        (count_by_warps(operands, spreads), ...);
        const uint64_t own = (start_of_warp(spreads) + threadIdx.x % warp_threads) * Length;
        uint64_t done = 0;
#pragma unroll 1
        do {
            /* Memory stays busy while the blocks wait for each other. */
            const auto next = tile_at(done + stride + own, count);
            if (Length > Chain::hyc_pack_length && next.live == Length)
                (operands.prefetch(next), ...);
            Chain::hyc_run(&seen, members, tile_at(done + own, count), operands...);
        } while ((done += stride) < count);
    }

  private:
    __device__ __forceinline__ Tile<Length> tile_at(uint64_t start, uint64_t count) const {
        return {{first, start},
                start >= count           ? 0
                : count - start < Length ? int(count - start)
                                         : Length};
    }
};

/* The most indices for a thread, up to so many packs, whose items can be staged. */
template <class Chain, class... Operands>
constexpr int tile_length(int packs, OperandList<Operands...>) {
    int length = std::min(packs * Chain::hyc_pack_length, 32);
    while (length > 1 && length * tile_threads * staged_bytes_of<Operands...> > most_staging_bytes)
        length /= 2;
    return length;
}

template <class Chain, class Scope>
using ShortTiles = TileWalker<Chain, Scope, tile_length<Chain>(1, OperandsOf<Chain>{})>;
template <class Chain, class Scope>
using LongTiles =
    TileWalker<Chain, Scope, tile_length<Chain>(packs_in_long_tile, OperandsOf<Chain>{})>;

template <class Walker, class... Operands>
hyc_status launch_tiles(const Walker &walker, const hyc_frame *frame, Operands... operands) {
    constexpr uint64_t tile = tile_threads * Walker::length;
    return launch_task(walker, frame, (frame->count + tile - 1) / tile, Operand{}, operands...);
}

/* Long spans make for few exchanges between the blocks. But they leave gaps in a warp's accesses,
 * which the bus would pay for in a slice, and a short loop would not fill the GPU. */
template <class Chain, class Scope>
bool suits_short_tiles(const hyc_frame *frame) {
    constexpr int rounds = Chain::hyc_may_loop ? 16 : 1; /* an index may be much work */
    const int64_t wave =
        int64_t{tiles_per_multiprocessor} * frame->gpu->multiprocessors * tile_threads;
    return frame->own_lists || frame->count <= rounds * wave * ShortTiles<Chain, Scope>::length;
}

template <class Chain, class Scope, class... Operands>
hyc_status launch_ordered(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    static_assert(Chain::hyc_column_length == 0, "columns are not in order");
    return suits_short_tiles<Chain, Scope>(frame)
               ? launch_tiles(ShortTiles<Chain, Scope>(scope, frame), frame, operands...)
               : launch_tiles(LongTiles<Chain, Scope>(scope, frame), frame, operands...);
}

/* Any chain can run in tiles. One that is sure to be long is faster in a kernel of its own. */
template <class Chain, class Scope, class... Operands>
void offer_chain([[maybe_unused]] const Scope &scope, [[maybe_unused]] const hyc_frame *frame,
                 [[maybe_unused]] Operands... operands) {
    constexpr int64_t most_indices = 1 << 22;
    if constexpr (Chain::hyc_opcode > 0) {
        if (Chain::hyc_is_counted || frame->count <= most_indices)
            offer_task(ShortTiles<Chain, Scope>(scope, frame), frame, Operand{}, operands...);
    }
}

} // namespace hyc::loops

#endif

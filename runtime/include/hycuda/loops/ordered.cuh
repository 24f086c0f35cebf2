/* The kernel of a chain in which an operand needs the indices in order, as an append does. All
 * threads run the chain together, a tile at a time, so that it can take a Prefix. */
#ifndef HYCUDA_LOOPS_ORDERED_CUH
#define HYCUDA_LOOPS_ORDERED_CUH

#include <hycuda/loops/appends.cuh>
#include <hycuda/loops/ending.cuh>
#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/scans.cuh>

namespace hyc::loops {

constexpr unsigned tile_threads = 512, tiles_per_multiprocessor = 2;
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

template <int Length>
__device__ __forceinline__ Tile<Length> tile_at(uint64_t first, uint64_t start, uint64_t count) {
    return {{first, start},
            start >= count           ? 0
            : count - start < Length ? int(count - start)
                                     : Length};
}

template <class Chain, int Length, class Scope, class... Operands>
__global__ __launch_bounds__(tile_threads, tiles_per_multiprocessor) void ordered_kernel(
    const __grid_constant__ Scope scope, const uint64_t first, const uint64_t planned,
    const uint32_t members, const Ending ending, Operands... operands) {
    const uint64_t stride = uint64_t{gridDim.x} * tile_threads * Length;
    const uint64_t own = (blockIdx.x * tile_threads + threadIdx.x) * Length;

    start_kernel<Chain::hyc_can_fail>(ending.gpu);
    const uint64_t count = live_indices<Chain>(scope, first, planned);
    (operands.begin(), ...);
    uint64_t done = 0;
#pragma unroll 1
    do {
        /* Memory stays busy while the blocks wait for each other. */
        const auto next = tile_at<Length>(first, done + stride + own, count);
        if (Length > Chain::hyc_pack_length && next.live == Length)
            (operands.prefetch(next), ...);
        Chain::hyc_run(&scope, members, tile_at<Length>(first, done + own, count), operands...);
    } while ((done += stride) < count);
    end_kernel(ending, operands...);
}

template <class... Operands>
constexpr size_t staged_bytes_of = std::max({size_t{0}, Operands::staged_bytes...});

/* The most indices for a thread, up to `wanted`, whose items can be staged. */
template <class... Operands>
constexpr int tile_length(int wanted) {
    int length = std::min(wanted, 32);
    while (length > 1 && length * tile_threads * staged_bytes_of<Operands...> > most_staging_bytes)
        length /= 2;
    return length;
}

/* Shares out the memory, and gives the grid: up to `wanted` blocks, if so many can run at once. */
template <int Length, class Kernel, class... Operands>
Grid reserve_together(Kernel *kernel, uint64_t wanted, Resources &resources,
                      Operands &...operands) {
    constexpr size_t staging = Length > 1 ? round_up(Length * staged_bytes_of<Operands...>, 4) : 0;
    constexpr size_t signal_bytes = (sizeof(uint64_t) + ... + Operands::signal_bytes);
    const hyc_gpu *gpu = resources.frame->gpu;
    resources.blocks = limit_blocks<Operands...>(
        wanted, std::min<uint64_t>(4 * gpu->multiprocessors, HYC_SIGNAL_BYTES / signal_bytes));
    resources.workspace_bytes = workspace_header_bytes;
    resources.staging_bytes_of_warp = staging * warp_threads;
    resources.shared_bytes = staging * tile_threads;
    (operands.reserve(resources), ...);
    Grid grid = {resources.blocks, tile_threads, resources.shared_bytes};
    if (grid.blocks > unsigned(gpu->multiprocessors))
        grid.blocks = std::min(grid.blocks, resident_blocks(kernel, grid, gpu));
    grid.together = grid.blocks > 1;
    return grid;
}

template <class Chain, int Length, class Scope, class... Operands>
hyc_status launch_tiles(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    constexpr uint64_t tile = tile_threads * Length;
    auto *const kernel = ordered_kernel<Chain, Length, Scope, Operands...>;
    Resources resources = {frame, 0, 0, 0};
    const Grid grid =
        reserve_together<Length>(kernel, (frame->count + tile - 1) / tile, resources, operands...);
    return launch(kernel, grid, frame->gpu, frame->queue, false, scope, uint64_t(frame->first),
                  uint64_t(frame->count), frame->members, ending_of(resources), operands...);
}

/* Long spans make for few exchanges between the blocks. But they leave gaps in a warp's accesses,
 * which the bus would pay for in a slice, and a short loop would not fill the GPU. */
template <class Chain, class Scope, class... Operands>
hyc_status launch_ordered(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    static_assert(Chain::hyc_column_length == 0, "columns are not in order");
    constexpr int brief = tile_length<Operands...>(Chain::hyc_pack_length);
    constexpr int lengthy = tile_length<Operands...>(packs_in_long_tile * Chain::hyc_pack_length);
    constexpr int brief_rounds = Chain::hyc_may_loop ? 16 : 1; /* an index may be much work */
    const int64_t wave =
        int64_t{tiles_per_multiprocessor} * frame->gpu->multiprocessors * tile_threads;
    return frame->own_lists || frame->count <= brief_rounds * wave * brief
               ? launch_tiles<Chain, brief>(scope, frame, operands...)
               : launch_tiles<Chain, lengthy>(scope, frame, operands...);
}

} // namespace hyc::loops

#endif

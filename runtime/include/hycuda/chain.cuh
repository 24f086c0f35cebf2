/* The kernel that runs a chain of %for bodies, or any neighbouring part of it, over a slice. */
#ifndef HYCUDA_CHAIN_CUH
#define HYCUDA_CHAIN_CUH

#include <hycuda/loops/cells.cuh>
#include <hycuda/loops/columns.cuh>
#include <hycuda/loops/modulus.h>
#include <hycuda/loops/ordered.cuh>

namespace hyc::loops {

constexpr unsigned chain_threads = 256, most_blocks = 1 << 23;

struct Slice {
    uint64_t first, count;
    uint64_t packed; /* so many elements go in packs, and the rest one by one */
    uint32_t members;
    Columns columns;
};

/* The part of a slice that is within a list's count. */
template <class Chain, class Scope>
__device__ __forceinline__ Slice live_part([[maybe_unused]] const Scope &scope, Slice slice) {
    if constexpr (Chain::hyc_is_counted) {
        slice.count = live_indices<Chain>(scope, slice.first, slice.count);
        if (slice.packed > slice.count)
            slice.packed = slice.count - slice.count % Chain::hyc_pack_length;
    }
    return slice;
}

/* This thread's part of the slice. */
template <class Chain, class Scope, class... Operands>
__device__ __forceinline__ void run_slice(const Scope &scope, const Slice &slice,
                                          Operands &...operands) {
    constexpr int length = Chain::hyc_pack_length;
    constexpr bool has_columns = Chain::hyc_column_length > 0;
    const uint64_t thread = blockIdx.x * chain_threads + threadIdx.x;
    const uint64_t threads = gridDim.x * chain_threads;

    if constexpr (length > 1) {
#pragma unroll 1
        for (uint64_t k = thread * length; k < slice.packed; k += threads * length)
            Chain::hyc_run(&scope, slice.members, Span<length, 1, uint64_t>{slice.first, k},
                           operands...);
    }
    uint32_t tile = blockIdx.x;
#pragma unroll 1
    do {
        Elements rest = {slice.packed + thread, slice.count, threads};
        if constexpr (has_columns) {
            if (slice.columns.tiles > 0)
                rest = run_column<Chain>(scope, slice.members, slice.columns, tile, operands...);
        }
#pragma unroll 1
        for (uint64_t k = rest.first; k < rest.end; k += rest.step)
            Chain::hyc_run(&scope, slice.members, OneElement{slice.first, k}, operands...);
    } while (has_columns && (tile += gridDim.x) < slice.columns.tiles);
}

template <class Chain, class Scope, class... Operands>
__global__ __launch_bounds__(chain_threads) void chain_kernel(const __grid_constant__ Scope scope,
                                                              const Slice planned,
                                                              const Ending ending,
                                                              Operands... operands) {
    start_kernel<Chain::hyc_can_fail>(ending.gpu);
    const Slice slice = live_part<Chain>(scope, planned);
    (operands.begin(), ...);
    run_folds(HYC_INLINED_LAMBDA { run_slice<Chain>(scope, slice, operands...); }, operands...);
    end_kernel(ending, operands...);
}

/* How many elements to process in packs. Use 16-byte accesses only if there are enough elements to
 * occupy every multiprocessor, or if they let one block do all the work, which needs no workspace.
 * In between, one element for each thread is faster, as it is for a helper that may loop. */
inline uint64_t packed_elements(uint64_t count, int length, bool may_loop, int multiprocessors) {
    const uint64_t in_a_block = chain_threads * length;
    const bool use_packs = count >= in_a_block * multiprocessors * (may_loop ? 4 : 1) ||
                           (!may_loop && count > chain_threads && count <= in_a_block);
    return length > 1 && use_packs ? count - count % length : 0;
}

template <class Chain, class Scope>
Slice slice_of([[maybe_unused]] const Scope &scope, const hyc_frame *frame) {
    const int multiprocessors = frame->gpu->multiprocessors;
    [[maybe_unused]] constexpr bool may_loop = Chain::hyc_may_loop; /* or nvcc calls it unused */
    Slice slice = {uint64_t(frame->first), uint64_t(frame->count), 0, frame->members, {}};
    slice.packed = packed_elements(slice.count, Chain::hyc_pack_length, may_loop, multiprocessors);
    if constexpr (Chain::hyc_column_length > 0)
        slice.columns = cut_into_columns<Chain::hyc_column_length, chain_threads>(
            frame, Chain::hyc_row_length(&scope), Chain::hyc_last_extent(&scope));
    return slice;
}

template <class Chain, class Scope, class... Operands>
hyc_status launch_operands(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    constexpr unsigned folded_arrays = (0 + ... + Operands::is_cells);
    constexpr bool has_cells = folded_arrays > 0;
    auto *const kernel = chain_kernel<Chain, Scope, Operands...>;
    const Slice slice = slice_of<Chain>(scope, frame);
    const uint64_t threads = slice.packed ? slice.packed / Chain::hyc_pack_length : slice.count;
    const uint64_t wanted =
        slice.columns.tiles ? slice.columns.tiles : (threads + chain_threads - 1) / chain_threads;

    /* 24 blocks for each multiprocessor make whole waves at nearly any occupancy. Blocks that
     * reduce into an array cost more to start and end, so there are fewer of those. Tiles of
     * columns find their neighbours in the cache if they run in order, so each gets a block unless
     * a block's end has a cost. */
    constexpr bool few = has_cells || Chain::hyc_is_counted; /* a list may well be short */
    const bool ends_freely = !few && !(Operands::is_total || ...) && !frame->ticket;
    const uint64_t limit = slice.columns.tiles > 0 && ends_freely
                               ? most_blocks
                               : frame->gpu->multiprocessors * (few ? 8 : 24);
    const unsigned blocks = limit_blocks<Operands...>(wanted, limit);

    const Resources resources =
        has_cells ? reserve_with_cells(kernel, frame, {blocks, chain_threads}, frame->count,
                                       folded_arrays,
                                       [&](Resources &all) { (operands.reserve(all), ...); })
                  : reserve(frame, blocks, operands...);
    return launch(kernel, {resources.blocks, chain_threads, resources.shared_bytes}, frame->gpu,
                  frame->queue, frame->recording && awaits_turn(kernel), scope, slice,
                  ending_of(resources), operands...);
}

/* The `gpu` function of a hyc_chain. */
template <class Chain, class Scope>
hyc_status launch_chain(const Scope &scope, const hyc_frame *frame, hyc_call *) {
    return OperandsOf<Chain>::pass(frame, [&](auto... operands) {
        offer_chain<Chain>(scope, frame, operands...);
        if constexpr ((decltype(operands)::is_ordered || ...))
            return launch_ordered<Chain>(scope, frame, operands...);
        else
            return launch_operands<Chain>(scope, frame, operands...);
    });
}

/* Likewise, for a chain whose members are those of a longer one from `first` on. `places` has its
 * operand for each of that one's, or -1. */
template <size_t Count>
hyc_status launch_part(hyc_function *whole, int first, const int (&places)[Count], hyc_frame frame,
                       hyc_call *call) {
    hyc_operand operands[Count] = {};
    for (size_t k = 0; k < Count; k++)
        if (places[k] >= 0)
            operands[k] = frame.operands[places[k]];
    frame.operands = operands;
    frame.members <<= first;
    return whole(&frame, call);
}

} // namespace hyc::loops

#endif

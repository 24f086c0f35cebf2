/* The kernel that runs a chain of %for bodies, or any neighbouring part of it, over a slice. */
#ifndef HYCUDA_CHAIN_CUH
#define HYCUDA_CHAIN_CUH

#include <hycuda/loops/cells.cuh>
#include <hycuda/loops/modulus.h>
#include <hycuda/loops/ordered.cuh>

namespace hyc::loops {

constexpr unsigned chain_threads = 256, most_blocks = 1 << 23;

struct Slice {
    uint64_t first, count;
    uint64_t packed;         /* so many elements go in packs or columns, and the rest one by one */
    uint64_t first_row, row; /* for columns: the slice's first index, and the elements of each */
    uint32_t members;
};

/* The part of a slice that is within a list's count. */
template <class Chain, class Scope>
__device__ __forceinline__ Slice live_part([[maybe_unused]] const Scope &scope, Slice slice) {
    if constexpr (Chain::hyc_is_counted) {
        const uint64_t unit = Chain::hyc_column_length ? Chain::hyc_column_length * slice.row
                                                       : Chain::hyc_pack_length;
        slice.count = live_indices<Chain>(scope, slice.first, slice.count);
        if (slice.packed > slice.count)
            slice.packed = slice.count - slice.count % unit;
    }
    return slice;
}

/* The `number`-th column of the slice. A warp takes one path, so that it never runs both. */
template <class Chain, class Scope, class... Operands>
__device__ __forceinline__ void run_column(const Scope &scope, const Slice &slice, uint64_t number,
                                           Operands &...operands) {
    constexpr int length = Chain::hyc_column_length;
    const uint64_t group = number / slice.row;
    const ColumnPlace place = {slice.first_row, group * length, number - group * slice.row,
                               slice.row};
    if constexpr (Chain::hyc_has_margins) {
        if (__all_sync(__activemask(), Chain::hyc_is_inside(&scope, Column<length, false>{place})))
            return Chain::hyc_run(&scope, slice.members, Column<length, true>{place}, operands...);
    }
    Chain::hyc_run(&scope, slice.members, Column<length, false>{place}, operands...);
}

/* This thread's part of the slice. */
template <class Chain, class Scope, class... Operands>
__device__ __forceinline__ void run_slice(const Scope &scope, const Slice &slice,
                                          Operands &...operands) {
    constexpr int length = Chain::hyc_pack_length;
    const uint64_t thread = blockIdx.x * chain_threads + threadIdx.x;
    const uint64_t threads = gridDim.x * chain_threads;

    if constexpr (Chain::hyc_column_length > 0) {
#pragma unroll 1
        for (uint64_t k = thread; k < slice.packed / Chain::hyc_column_length; k += threads)
            run_column<Chain>(scope, slice, k, operands...);
    } else if constexpr (length > 1) {
#pragma unroll 1
        for (uint64_t k = thread * length; k < slice.packed; k += threads * length)
            Chain::hyc_run(&scope, slice.members, Span<length, 1, uint64_t>{slice.first, k},
                           operands...);
    }
#pragma unroll 1
    for (uint64_t k = slice.packed + thread; k < slice.count; k += threads)
        Chain::hyc_run(&scope, slice.members, OneElement{slice.first, k}, operands...);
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

/* Likewise for columns, which need whole rows that are long enough to fill a warp's accesses. */
inline uint64_t elements_in_columns(const Slice &slice, int length, int multiprocessors) {
    const uint64_t least = uint64_t{2} * chain_threads * length * multiprocessors;
    const bool use_columns = slice.row >= warp_threads && slice.first % slice.row == 0 &&
                             (length == 1 || slice.count >= least);
    return use_columns ? slice.count - slice.count % (slice.row * length) : 0;
}

template <class Chain, class Scope>
Slice slice_of([[maybe_unused]] const Scope &scope, const hyc_frame *frame) {
    const int multiprocessors = frame->gpu->multiprocessors;
    [[maybe_unused]] constexpr bool may_loop = Chain::hyc_may_loop; /* or nvcc calls it unused */
    Slice slice = {uint64_t(frame->first), uint64_t(frame->count), 0, 0, 0, frame->members};
    if constexpr (Chain::hyc_column_length > 0) {
        slice.row = Chain::hyc_row_length(&scope);
        slice.packed = elements_in_columns(slice, Chain::hyc_column_length, multiprocessors);
        slice.first_row = slice.packed ? slice.first / slice.row : 0;
    } else {
        slice.packed =
            packed_elements(slice.count, Chain::hyc_pack_length, may_loop, multiprocessors);
    }
    return slice;
}

template <class Chain, class Scope, class... Operands>
hyc_status launch_operands(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    constexpr unsigned folded_arrays = (0 + ... + Operands::is_cells);
    constexpr bool has_cells = folded_arrays > 0;
    constexpr int column = Chain::hyc_column_length;
    auto *const kernel = chain_kernel<Chain, Scope, Operands...>;
    const Slice slice = slice_of<Chain>(scope, frame);
    const uint64_t threads =
        slice.packed ? slice.packed / (column ? column : Chain::hyc_pack_length) : slice.count;
    const uint64_t wanted = (threads + chain_threads - 1) / chain_threads;

    /* 24 blocks for each multiprocessor make whole waves at nearly any occupancy. Blocks that
     * reduce into an array cost more to start and end, so there are fewer of those. Columns find
     * their neighbours in the cache only if they run in order: a block for each group of them, or
     * a single wave where each block's end has a cost. */
    constexpr bool few = has_cells || Chain::hyc_is_counted; /* a list may well be short */
    uint64_t limit = frame->gpu->multiprocessors * (few ? 8 : 24);
    if (column > 0 && !few && wanted > limit)
        limit = (Operands::is_total || ...) || frame->ticket
                    ? resident_blocks(kernel, {0, chain_threads}, frame->gpu)
                    : most_blocks;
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

} // namespace hyc::loops

#endif

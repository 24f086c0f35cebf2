/* The kernels that run a chain of %for bodies, or any neighbouring part of it, over a slice. */
#ifndef HYCUDA_CHAIN_CUH
#define HYCUDA_CHAIN_CUH

#include <hycuda/loops/cells.cuh>
#include <hycuda/loops/columns.cuh>
#include <hycuda/loops/modulus.h>
#include <hycuda/loops/ordered.cuh>
#include <hycuda/loops/team.cuh>

namespace hyc::loops {

constexpr unsigned chain_threads = 256, most_blocks = 1 << 23;

struct Slice {
    uint64_t first, count;
    uint64_t packed; /* so many elements go in packs, and the rest one by one */
    uint32_t members;
};

struct TeamSlice : Slice {
    int bits;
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
__device__ __forceinline__ void run_slice(const Scope &scope, const Slice &slice, bool is_stopped,
                                          Operands &...operands) {
    constexpr int length = Chain::hyc_pack_length;
    const uint64_t thread = blockIdx.x * chain_threads + threadIdx.x;
    const uint64_t threads = gridDim.x * chain_threads;

    if constexpr (length > 1) {
#pragma unroll 1
        for (uint64_t k = thread * length; k < slice.packed; k += threads * length)
            Chain::hyc_run(&scope, slice.members, Stoppable<length>{{slice.first, k}, is_stopped},
                           operands...);
    }
#pragma unroll 1
    for (uint64_t k = slice.packed + thread; k < slice.count; k += threads)
        Chain::hyc_run(&scope, slice.members, Stoppable<1>{{slice.first, k}, is_stopped},
                       operands...);
}

template <class Chain, class Scope, class... Operands>
__global__ __launch_bounds__(chain_threads) void chain_kernel(const __grid_constant__ Scope scope,
                                                              const Slice planned,
                                                              const Ending ending,
                                                              Operands... operands) {
    const bool is_stopped = start_without_test<Chain::hyc_can_fail>(ending.gpu);
    Slice slice = live_part<Chain>(scope, planned);
    /* Packs would spread the atomics of a warp over more sectors of a row. */
    if (Chain::hyc_is_grid && ((Operands::is_cells && operands.has(Sharing::slots)) || ...))
        slice.packed = 0;
    (operands.begin(), ...);
    run_folds(
        HYC_INLINED_LAMBDA { run_slice<Chain>(scope, slice, is_stopped, operands...); },
        operands...);
    end_kernel(ending, operands...);
}

/* Each lane has its index's totals, and those of the first count. */
template <class Chain, class Scope, class... Operands>
__global__ __launch_bounds__(chain_threads, 4) void team_kernel(const __grid_constant__ Scope scope,
                                                                const TeamSlice slice,
                                                                const Ending ending,
                                                                Operands... operands) {
    static_assert(chain_threads == team_block_threads);
    start_kernel<Chain::hyc_can_fail>(ending.gpu);
    (operands.begin(), ...);
    const Team team(slice.bits);
#pragma unroll 1
    for (uint64_t k = (blockIdx.x * chain_threads + threadIdx.x) >> slice.bits;
         k < slice.count && !(Chain::hyc_can_fail && team.any(has_failed<true>()));
         k += (gridDim.x * chain_threads) >> slice.bits)
        Chain::hyc_run(&scope, slice.members, TeamElement{{slice.first, k}, team}, operands...);
    if (team.lane > 0)
        (operands.forget(), ...);
    end_kernel(ending, operands...);
}

/* Left to itself, the compiler saves registers by keeping only two or three of a column's loads in
 * flight. Given a number of blocks for each multiprocessor, it uses the registers that those leave.
 */
template <class Chain>
constexpr int column_blocks = Chain::hyc_column_length == 1 ? 0
                              : Chain::hyc_live_words <= 64 ? 4
                                                            : 2;

template <class Chain, class Scope, class... Operands>
__global__ __launch_bounds__(chain_threads, column_blocks<Chain>) void column_kernel(
    const __grid_constant__ Scope scope, const Columns<Chain, chain_threads> columns,
    const Ending ending, Operands... operands) {
    start_kernel<Chain::hyc_can_fail>(ending.gpu);
    (operands.begin(), ...);
    run_folds(HYC_INLINED_LAMBDA { columns.run(scope, operands...); }, operands...);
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

/* 24 blocks for each multiprocessor make whole waves at nearly any occupancy. Blocks that reduce
 * into an array cost more to start and end, so there are fewer of those. Tiles find their
 * neighbours in the cache if they run in order, so each gets a block unless a block's end has a
 * cost. */
template <class Chain, class... Operands>
unsigned count_blocks(const hyc_frame *frame, uint64_t threads, uint32_t tiles = 0) {
    /* A list may well be short. */
    constexpr bool few = (Operands::is_cells || ...) || Chain::hyc_is_counted;
    const bool ends_freely = !few && !(Operands::is_total || ...) && !frame->ticket;
    return limit_blocks<Operands...>(
        tiles > 0 ? tiles : (threads + chain_threads - 1) / chain_threads,
        tiles > 0 && ends_freely ? most_blocks : frame->gpu->multiprocessors * (few ? 8 : 24));
}

template <class Kernel, class Scope, class Part, class... Operands>
hyc_status launch_blocks(Kernel *kernel, unsigned blocks, const Scope &scope, const Part &part,
                         const hyc_frame *frame, Operands... operands) {
    constexpr unsigned folded_arrays = (0 + ... + Operands::is_cells);
    const Resources resources =
        folded_arrays > 0
            ? reserve_with_cells(kernel, frame, {blocks, chain_threads}, frame->count,
                                 folded_arrays,
                                 [&](Resources &all) { (operands.reserve(all), ...); })
            : reserve(frame, blocks, operands...);
    return launch(kernel, {resources.blocks, chain_threads, resources.shared_bytes}, frame->gpu,
                  frame->queue, frame->recording && awaits_turn(kernel), scope, part,
                  ending_of(resources), operands...);
}

template <class Chain, class Scope, class... Operands>
hyc_status launch_operands(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    const uint64_t count = frame->count;
    if constexpr (Chain::hyc_has_teams) {
        TeamSizer sizer(*frame->gpu);
        Chain::hyc_size_team(&scope, sizer);
        if (const int bits = sizer.bits())
            return launch_blocks(
                team_kernel<Chain, Scope, Operands...>,
                count_blocks<Chain, Operands...>(frame, count << bits), scope,
                TeamSlice{{uint64_t(frame->first), count, 0, frame->members}, bits}, frame,
                operands...);
    }
    if constexpr (Chain::hyc_column_length > 0) {
        if (Chain::hyc_is_narrow(frame->sizes)) {
            const Columns<Chain, chain_threads> columns(frame);
            return launch_blocks(column_kernel<Chain, Scope, Operands...>,
                                 count_blocks<Chain, Operands...>(frame, count, columns.tiles),
                                 scope, columns, frame, operands...);
        }
    }
    constexpr int length = Chain::hyc_pack_length;
    [[maybe_unused]] constexpr bool may_loop = Chain::hyc_may_loop; /* or nvcc calls it unused */
    const uint64_t packed = packed_elements(count, length, may_loop, frame->gpu->multiprocessors);
    return launch_blocks(chain_kernel<Chain, Scope, Operands...>,
                         count_blocks<Chain, Operands...>(frame, packed ? packed / length : count),
                         scope, Slice{uint64_t(frame->first), count, packed, frame->members}, frame,
                         operands...);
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

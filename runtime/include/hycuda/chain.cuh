/* The kernel that runs a chain of %for bodies, or any neighbouring part of it, over a slice. */
#ifndef HYCUDA_CHAIN_CUH
#define HYCUDA_CHAIN_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/operands.cuh>

namespace hyc::loops {

constexpr unsigned chain_threads = 256;

/* Tells the host that the kernel is done. */
struct Signal {
    volatile uint32_t *word;
    uint32_t ticket;

    /* Every thread of the last block calls this last. */
    __device__ __forceinline__ void send() const {
        if (!word)
            return;
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence_system();
            *word = ticket;
        }
    }
};

struct Slice {
    uint64_t first, count;
    uint64_t packed; /* so many elements go in packs, and the rest one by one */
    uint32_t members;
    unsigned *ended_blocks; /* NULL if nothing is left to do after the last block */
    Signal signal;
    hyc_gpu gpu;
};

/* Returns true in the block that finishes last, which then sees the stores of all the others. It
 * resets the counter to 0. */
__device__ __forceinline__ bool is_last_block(const Slice &slice) {
    bool last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
        if (slice.signal.word)
            __threadfence_system();
        else
            __threadfence();
        last = atomicInc(slice.ended_blocks, gridDim.x - 1) == gridDim.x - 1;
        if (last)
            __threadfence();
    }
    return __syncthreads_or(last);
}

template <class Chain, class Scope, class... Operands>
__global__ __launch_bounds__(chain_threads) void chain_kernel(const __grid_constant__ Scope scope,
                                                              const Slice slice,
                                                              Operands... operands) {
    constexpr int length = Chain::hyc_pack_length;
    const uint64_t thread = blockIdx.x * chain_threads + threadIdx.x;
    const uint64_t threads = gridDim.x * chain_threads;

    start_kernel<Chain::hyc_can_fail>(slice.gpu);
    (operands.begin(), ...);
    if constexpr (length > 1) {
#pragma unroll 1
        for (uint64_t k = thread * length; k < slice.packed; k += threads * length)
            Chain::hyc_run(&scope, slice.members, Span<length, 1, uint64_t>{slice.first, k},
                           operands...);
    }
#pragma unroll 1
    for (uint64_t k = slice.packed + thread; k < slice.count; k += threads)
        Chain::hyc_run(&scope, slice.members, OneElement{slice.first, k}, operands...);
    (operands.end_block(), ...);

    if (gridDim.x > 1) {
        (operands.publish(), ...);
        if (!slice.ended_blocks || !is_last_block(slice))
            return;
        (operands.gather(), ...);
    }
    (operands.finish(), ...);
    slice.signal.send();
}

/* The workspace holds the count of ended blocks, and from here on the partials of totals. */
constexpr size_t workspace_header_bytes = 16;

/* How many elements to process in packs. Use 16-byte accesses only if there are enough elements to
 * occupy every multiprocessor, or if they let one block do all the work, which needs no workspace.
 * In between, one element for each thread is faster. */
inline uint64_t packed_elements(uint64_t count, int length, int multiprocessors) {
    const uint64_t in_a_block = chain_threads * length;
    const bool use_packs =
        count >= in_a_block * multiprocessors || (count > chain_threads && count <= in_a_block);
    return length > 1 && use_packs ? count - count % length : 0;
}

template <class... Operands>
unsigned block_count(uint64_t threads, int multiprocessors) {
    constexpr size_t totals = (size_t{0} + ... + Operands::is_total);
    constexpr uint64_t room =
        (HYC_WORKSPACE_BYTES - workspace_header_bytes) / sizeof(double) / (totals ? totals : 1);
    /* 24 blocks for each multiprocessor make whole waves at nearly any occupancy. Blocks that
     * reduce into an array cost more to start and end, so there are fewer of those. */
    const uint64_t waves = multiprocessors * ((Operands::is_cells || ...) ? 8 : 24);
    const uint64_t limit = waves < room ? waves : room;
    const uint64_t wanted = (threads + chain_threads - 1) / chain_threads;
    const uint64_t blocks = wanted < limit ? wanted : limit;
    return blocks > 0 ? blocks : 1;
}

template <class Chain, class Scope, class... Operands>
hyc_status launch_operands(const Scope &scope, const hyc_frame *frame, Operands... operands) {
    constexpr int length = Chain::hyc_pack_length;
    const uint64_t count = frame->count;
    const uint64_t packed = packed_elements(count, length, frame->gpu->multiprocessors);
    const unsigned blocks =
        block_count<Operands...>(packed ? packed / length : count, frame->gpu->multiprocessors);

    Resources resources = {frame, blocks, workspace_header_bytes, 0};
    (operands.reserve(resources), ...);

    const Signal signal = {frame->ticket ? &frame->gpu->mailbox->signal : nullptr, frame->ticket};
    Slice slice = {
        uint64_t(frame->first), count, packed, frame->members, nullptr, signal, *frame->gpu};
    if (signal.word || resources.workspace_bytes > workspace_header_bytes)
        slice.ended_blocks = static_cast<unsigned *>(frame->workspace);
    auto *const kernel = chain_kernel<Chain, Scope, Operands...>;
    return launch(kernel, {blocks, chain_threads, resources.shared_bytes}, frame->gpu, frame->queue,
                  frame->recording && awaits_turn(kernel), scope, slice, operands...);
}

inline Place place_at(void *address) {
    return {address, address != nullptr};
}

template <class Chain, class Scope, class... Operands, size_t... K>
hyc_status launch_list(const Scope &scope, const hyc_frame *frame, OperandList<Operands...>,
                       std::index_sequence<K...>) {
    return launch_operands<Chain>(
        scope, frame,
        Operands(place_at(frame->operands[K].from), place_at(frame->operands[K].to))...);
}

/* The `gpu` function of a hyc_chain. */
template <class Chain, class Scope>
hyc_status launch_chain(const Scope &scope, const hyc_frame *frame, hyc_call *) {
    using List = OperandsOf<Chain>;
    return launch_list<Chain>(scope, frame, List{}, typename List::Numbers{});
}

} // namespace hyc::loops

#endif

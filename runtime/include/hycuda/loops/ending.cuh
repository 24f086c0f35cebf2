/* How the blocks of a chain's or a sweep's kernel merge their totals, and say that it is done. */
#ifndef HYCUDA_LOOPS_ENDING_CUH
#define HYCUDA_LOOPS_ENDING_CUH

#include <hycuda/loops/operands.cuh>

#include <algorithm>

namespace hyc::loops {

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

struct Ending {
    unsigned *ended_blocks; /* NULL if no block needs to know that the others have ended */
    Signal signal;
    hyc_gpu gpu;
};

/* Returns true in the block that finishes last, which then sees the stores of all the others. It
 * resets the counter to 0. */
__device__ __forceinline__ bool is_last_block(const Ending &ending) {
    bool last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
        if (ending.signal.word)
            __threadfence_system();
        else
            __threadfence();
        last = atomicInc(ending.ended_blocks, gridDim.x - 1) == gridDim.x - 1;
        if (last)
            __threadfence();
    }
    return __syncthreads_or(last);
}

/* Every thread calls this last. Totals need no count of ended blocks, whose fences would slow a
 * small kernel: the block that is numbered last waits for their posts. */
template <class... Operands>
__device__ __forceinline__ void end_kernel(const Ending &ending, Operands &...operands) {
    (operands.end_block(), ...);
    if (gridDim.x > 1) {
        (operands.publish(), ...);
        if (ending.ended_blocks ? !is_last_block(ending) : blockIdx.x != gridDim.x - 1)
            return;
        (operands.gather(), ...);
    }
    (operands.finish(), ...);
    ending.signal.send();
}

/* At least one, and no more than the signals have room for. */
template <class... Operands>
unsigned limit_blocks(uint64_t wanted, uint64_t limit) {
    constexpr size_t bytes = (size_t{0} + ... + Operands::signal_bytes);
    if constexpr (bytes > 0)
        limit = std::min<uint64_t>(limit, HYC_SIGNAL_BYTES / bytes);
    return std::max<uint64_t>(1, std::min(wanted, limit));
}

template <class... Operands>
Resources reserve(const hyc_frame *frame, unsigned blocks, Operands &...operands) {
    Resources resources = {frame, blocks};
    (operands.reserve(resources), ...);
    return resources;
}

inline Ending ending_of(const Resources &resources) {
    const hyc_frame *frame = resources.frame;
    const Signal signal = {frame->ticket ? &frame->gpu->mailbox->signal : nullptr, frame->ticket};
    const bool counts = signal.word || resources.needs_last_block;
    return {counts ? static_cast<unsigned *>(frame->workspace) : nullptr, signal, *frame->gpu};
}

} // namespace hyc::loops

#endif

/* The resident kernel runs a loop with lists as a program of tasks. A round then costs a
 * barrier, where a graph has a launch and a gate. Every block follows the program by itself. */
#ifndef HYCUDA_LOOPS_RESIDENT_CUH
#define HYCUDA_LOOPS_RESIDENT_CUH

#include <hycuda/loops/ordered.cuh>

namespace hyc::loops {

/* `size` is as in HYC_COUNT. */
__device__ __forceinline__ void put_count(int64_t &size, const void *address, int64_t count) {
    if (address && size == -reinterpret_cast<int64_t>(address))
        size = count;
}

template <class Walker, class... Operands>
__device__ __forceinline__ bool run_case(int opcode, const void *arguments,
                                         OperandList<Operands...>) {
    using Arguments = TaskOf<Walker, typename Walker::Helper, Operands...>;
    if (opcode != Walker::Code::hyc_opcode)
        return false;
    const GridBarrier &barrier = GridBarrier::get();
    Arguments task = *static_cast<const Arguments *>(arguments);
    hyc_put_count(&task.walker.scope(), barrier.count_address, barrier.count);
    task.run();
    return true;
}

/* A flag has at most 8 bytes, and the lanes load one each. */
__device__ __forceinline__ bool is_flag_set(const void *flag, int bytes) {
    const int lane = threadIdx.x % warp_threads;
    return __any_sync(whole_warp, lane < bytes && static_cast<const char *>(flag)[lane]);
}

/* One thread watches the mailbox. It stops the grid as if it had failed, at the next barrier. */
__device__ __forceinline__ void watch_for_stop(StopPoll &poll, const hyc_mailbox *mailbox) {
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == tile_threads - 1 &&
        poll.is_requested(mailbox))
        hyc_this_block().routine[threadIdx.x] = hyc_block_state::FAILED;
}

/* Gives the exit; 0 if it has run out of times, or has failed. */
template <class... Walkers>
__device__ __forceinline__ int run_program(const hyc_program &program, const char *instructions) {
    __shared__ StopPoll poll;
    GridBarrier &barrier = GridBarrier::get();
    if (threadIdx.x == 0)
        poll.restart();
    barrier.wait();
    int offset = 0;
    int64_t times = program.times;
#pragma unroll 1
    while (offset >= 0 && !barrier.has_failed) {
        const auto *instruction = reinterpret_cast<const hyc_instruction *>(instructions + offset);
        const auto [opcode, if_clear, if_set, flag_bytes] =
            *reinterpret_cast<const int4 *>(instruction);
        if (!(run_case<Walkers>(opcode, instruction + 1, OperandsOf<typename Walkers::Code>{}) ||
              ...) &&
            opcode != HYC_NOTHING) {
            if (instruction->base && blockIdx.x == 0 && threadIdx.x == 0)
                *instruction->base += instruction->rounds;
            if (opcode == HYC_AGAIN && --times == 0)
                break;
            barrier.wait();
        }
        const bool is_set = flag_bytes == HYC_LATE_COUNT
                                ? barrier.count != 0
                                : flag_bytes > 0 && is_flag_set(instruction->flag, flag_bytes);
        offset = is_set ? if_set : if_clear;
        watch_for_stop(poll, program.gpu.mailbox);
    }
    return offset < 0 && !barrier.has_failed ? -offset : 0;
}

template <class... Walkers>
__global__ __launch_bounds__(tile_threads,
                             1) void resident_kernel(const __grid_constant__ hyc_program program) {
    start_kernel<true>(program.gpu);
    char *const instructions = shared_memory() + program.offset;
#pragma unroll 2
    for (unsigned k = threadIdx.x; k < program.bytes / sizeof(uint4); k += tile_threads)
        reinterpret_cast<uint4 *>(instructions)[k] =
            static_cast<const uint4 *>(program.instructions)[k];
    GridBarrier::get().open(program.barrier);
    const int exit = run_program<Walkers...>(program, instructions);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        program.gpu.mailbox->exit = exit;
}

} // namespace hyc::loops

#endif

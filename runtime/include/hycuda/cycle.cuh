/* The kernel that runs a small loop of %for bodies as one block, with a barrier in place of each
 * launch and with the buffers in shared memory. */
#ifndef HYCUDA_CYCLE_CUH
#define HYCUDA_CYCLE_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/operands.cuh>

#include <initializer_list>

namespace hyc::loops {

constexpr unsigned cycle_threads = 1024;

/* Where an area is during the rounds: nowhere if 0, at this offset in shared memory if even, and
 * else still in its own memory, with its number in the upper bits. */
using Seat = uint32_t;

constexpr Seat first_seat = wide_bytes;

__host__ __device__ constexpr bool is_in_shared_memory(Seat seat) {
    return seat % 2 == 0;
}

/* A hyc_loop_kernel with its areas seated, so that a pass has little to decode. */
struct SeatedCycle {
    struct Area {
        char *data;
        uint32_t copied_in, copied_out; /* bytes */
        Seat seat;
    } areas[HYC_LOOP_AREAS + 1];
    struct alignas(8) {
        Seat from, to;
    } operands[HYC_LOOP_OPERANDS];
    struct alignas(16) Pass {
        int loop_case;
        uint32_t members;  /* for a test: whether to exit on a flag that is not 0 */
        uint32_t count;    /* for a test: the flag's bytes */
        uint32_t operands; /* the first; for a test: the flag's seat */
    } steps[HYC_LOOP_STEPS];
    int exits[HYC_LOOP_STEPS];
    int area_count, step_count;
    int64_t rounds;
    hyc_gpu gpu;

    /* With `AllShared`, the compiler knows every address to be in shared memory. */
    template <bool AllShared>
    __device__ __forceinline__ Place place(Seat seat) const {
        return {AllShared || is_in_shared_memory(seat) ? shared_memory() + seat
                                                       : areas[seat / 2].data,
                seat != 0};
    }
};

using Pass = SeatedCycle::Pass;

__device__ __forceinline__ void copy_area(char *to, const char *from, unsigned bytes) {
    const bool aligned =
        (reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % wide_bytes == 0;
    const unsigned words = aligned ? bytes / wide_bytes : 0;
#pragma unroll 1
    for (unsigned k = threadIdx.x; k < words; k += blockDim.x)
        reinterpret_cast<uint4 *>(to)[k] = reinterpret_cast<const uint4 *>(from)[k];
#pragma unroll 1
    for (unsigned k = words * wide_bytes + threadIdx.x; k < bytes; k += blockDim.x)
        to[k] = from[k];
}

/* A block is smaller than cycle_threads only if it covers every pass, so the stride is a constant.
 */
template <class Chain, bool AllShared, class Scope, class... Operands>
__device__ __forceinline__ void run_pass(const Scope &scope, const Pass &pass,
                                         Operands... operands) {
    constexpr int length = AllShared && Chain::hyc_pack_length > 1 ? 4 : 1;
    uint32_t k = threadIdx.x;
    (operands.begin(), ...);
    if constexpr (length > 1) {
#pragma unroll 1
        for (; k + (length - 1) * cycle_threads < pass.count; k += length * cycle_threads)
            Chain::hyc_run(&scope, pass.members, Span<length, cycle_threads, uint32_t>{0, k},
                           operands...);
    }
#pragma unroll 1
    for (; k < pass.count; k += cycle_threads)
        Chain::hyc_run(&scope, pass.members, Span<1, cycle_threads, uint32_t>{0, k}, operands...);
    (operands.end_block(), ...);
    (operands.finish(), ...);
}

template <class Chain, bool AllShared, class Scope, class... Operands, size_t... K>
__device__ __forceinline__ void bind_pass(const Scope &scope, const SeatedCycle &cycle,
                                          const Pass &pass, OperandList<Operands...>,
                                          std::index_sequence<K...>) {
    run_pass<Chain, AllShared>(
        scope, pass,
        Operands(cycle.place<AllShared>(cycle.operands[pass.operands + K].from),
                 cycle.place<AllShared>(cycle.operands[pass.operands + K].to))...);
}

/* One case of the switch over the algorithm's chains. */
template <int Number, class Chain>
struct Case {
    static constexpr bool can_fail = Chain::hyc_can_fail;

    template <bool AllShared, class Scope>
    static __device__ __forceinline__ bool run(const Scope &scope, const SeatedCycle &cycle,
                                               const Pass &pass) {
        using List = OperandsOf<Chain>;
        if (pass.loop_case != Number)
            return false;
        bind_pass<Chain, AllShared>(scope, cycle, pass, List{}, typename List::Numbers{});
        return true;
    }
};

/* The vote is also the barrier that keeps the next pass from writing the flag too soon. */
template <bool AllShared>
__device__ __forceinline__ bool test_holds(const SeatedCycle &cycle, const Pass &pass) {
    const Place flag = cycle.place<AllShared>(pass.operands);
    const bool set = flag.present && threadIdx.x < pass.count &&
                     static_cast<const char *>(flag.address)[threadIdx.x];
    return (__syncthreads_or(set) != 0) == (pass.members != 0);
}

/* Says whether the loop goes on. */
template <bool AllShared, class Scope, class... Cases>
__device__ __forceinline__ bool run_rounds(const Scope &scope, const SeatedCycle &cycle,
                                           int rounds) {
#pragma unroll 1
    for (; rounds > 0; rounds--) {
#pragma unroll 1
        for (int number = 0; number < cycle.step_count; number++) {
            const Pass pass = cycle.steps[number];
            if ((Cases::template run<AllShared>(scope, cycle, pass) || ...)) {
                if (block_has_failed<(Cases::can_fail || ...)>())
                    return false;
            } else if (test_holds<AllShared>(cycle, pass)) {
                if (threadIdx.x == 0)
                    cycle.gpu.mailbox->exit = cycle.exits[number];
                return false;
            }
        }
    }
    return true;
}

template <bool AllShared, class Scope, class... Cases>
__device__ __forceinline__ void run_loop(const Scope &scope, const SeatedCycle &cycle) {
    constexpr int rounds_between_polls = 64;
    __shared__ StopPoll poll;
    if (threadIdx.x == 0)
        poll.restart();
    for (int64_t left = cycle.rounds;; left -= rounds_between_polls) {
        const int rounds = left < rounds_between_polls ? left : rounds_between_polls;
        if (!run_rounds<AllShared, Scope, Cases...>(scope, cycle, rounds) || left == rounds ||
            __syncthreads_or(threadIdx.x == 0 && poll.is_requested(cycle.gpu.mailbox)))
            return;
    }
}

template <bool AllShared, class Scope, class... Cases>
__global__ __launch_bounds__(cycle_threads,
                             1) void cycle_kernel(const __grid_constant__ Scope scope,
                                                  const __grid_constant__ SeatedCycle cycle) {
    start_kernel<(Cases::can_fail || ...)>(cycle.gpu);
#pragma unroll 1
    for (int k = 1; k <= cycle.area_count; k++)
        copy_area(shared_memory() + cycle.areas[k].seat, cycle.areas[k].data,
                  cycle.areas[k].copied_in);
    __syncthreads();
    run_loop<AllShared, Scope, Cases...>(scope, cycle);
#pragma unroll 1
    for (int k = 1; k <= cycle.area_count; k++)
        copy_area(cycle.areas[k].data, shared_memory() + cycle.areas[k].seat,
                  cycle.areas[k].copied_out);
}

/* Seats the areas that fit in `room` bytes, written ones first: the rest are cached well if they
 * are only read. Gives the bytes taken. */
inline size_t seat_areas(const hyc_loop_kernel &cycle, size_t room, SeatedCycle &seated) {
    size_t taken = first_seat;
    for (const bool written : {true, false}) {
        for (int k = 1; k <= cycle.area_count; k++) {
            if (cycle.areas[k].written != written)
                continue;
            char *const data = static_cast<char *>(cycle.areas[k].data);
            const size_t bytes = cycle.areas[k].bytes, end = taken + round_up(bytes, wide_bytes);
            if (end <= room) {
                seated.areas[k] = {data, cycle.areas[k].blank ? 0 : uint32_t(bytes),
                                   written ? uint32_t(bytes) : 0, Seat(taken)};
                taken = end;
            } else {
                seated.areas[k] = {data, 0, 0, Seat(2 * k + 1)};
            }
        }
    }
    seated.area_count = cycle.area_count;
    return taken;
}

inline void seat_passes(const hyc_loop_kernel &cycle, SeatedCycle &seated) {
    for (int k = 0; k < cycle.operand_count; k++)
        seated.operands[k] = {seated.areas[cycle.operands[k].from].seat,
                              seated.areas[cycle.operands[k].to].seat};
    for (int k = 0; k < cycle.step_count; k++) {
        const auto &pass = cycle.steps[k];
        if (pass.loop_case)
            seated.steps[k] = {pass.loop_case, pass.members, uint32_t(pass.count),
                               uint32_t(pass.first_operand)};
        else
            seated.steps[k] = {0, !pass.negate, uint32_t(pass.count), seated.areas[pass.flag].seat};
        seated.exits[k] = pass.exit;
    }
    seated.step_count = cycle.step_count;
}

inline unsigned threads_for(const SeatedCycle &cycle) {
    unsigned threads = warp_threads;
    for (int k = 0; k < cycle.step_count; k++)
        while (threads < cycle.steps[k].count && threads < cycle_threads)
            threads += warp_threads;
    return threads;
}

/* The dynamic shared memory that the kernel may have on the current GPU; 0 if CUDA fails. */
template <class Kernel>
size_t claim_shared_memory(Kernel *kernel) {
    int gpu, limit;
    cudaFuncAttributes attributes;
    if (cudaGetDevice(&gpu) ||
        cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu) ||
        cudaFuncGetAttributes(&attributes, kernel))
        return 0;
    limit -= attributes.sharedSizeBytes;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit) ? 0
                                                                                            : limit;
}

/* The `cycle` function of hyc_kernels. */
template <class... Cases, class Scope>
hyc_status launch_cycle(const Scope &scope, const hyc_loop_kernel *cycle, const hyc_frame *frame,
                        hyc_call *) {
    SeatedCycle seated = {};
    auto *kernel = cycle_kernel<true, Scope, Cases...>;
    size_t shared_bytes = seat_areas(*cycle, SIZE_MAX, seated);
    if (shared_bytes > unclaimed_shared_bytes && shared_bytes > claim_shared_memory(kernel)) {
        kernel = cycle_kernel<false, Scope, Cases...>;
        shared_bytes = seat_areas(*cycle, claim_shared_memory(kernel), seated);
    }
    seat_passes(*cycle, seated);
    seated.rounds = cycle->rounds;
    seated.gpu = *frame->gpu;
    return launch(kernel, {1, threads_for(seated), shared_bytes}, frame->gpu, frame->queue, false,
                  scope, seated);
}

} // namespace hyc::loops

#endif

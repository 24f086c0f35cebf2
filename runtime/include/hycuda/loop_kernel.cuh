/* The loop kernel: it runs small loops of %for bodies in one thread block. A barrier separates its
 * steps in place of a launch, and the buffers are kept in shared memory. */
#ifndef HYCUDA_LOOP_KERNEL_CUH
#define HYCUDA_LOOP_KERNEL_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/operands.cuh>
#include <hycuda/loops/pilot.cuh>

#include <initializer_list>

namespace hyc::loops {

/* Every warp decodes every step, so more threads would spend longer on that than they save. */
constexpr unsigned loop_kernel_threads = 512, span_length = 4;

/* Where an area is while the kernel runs. 0 means that it is absent, and any other even value is
 * its offset in shared memory, in these units. An area that did not fit stays in global memory, and
 * has twice its number plus 1. */
using SharedOffset = uint16_t;

constexpr unsigned offset_unit = wide_bytes / 2;

__host__ __device__ constexpr bool is_in_shared_memory(SharedOffset offset) {
    return offset % 2 == 0;
}

/* The argument of the kernel: a hyc_loop_kernel whose area numbers have been resolved to offsets,
 * so that a step has little to decode. CUDA 12.0 has 4 KB for it and the scope. */
struct ResolvedLoop {
    struct Area {
        char *data;
        uint32_t bytes;
        SharedOffset offset;
        bool copied_in, copied_out;
    } areas[HYC_LOOP_AREAS + 1];
    struct alignas(4) {
        SharedOffset from, to;
    } operands[HYC_LOOP_OPERANDS];
    struct alignas(8) Step {
        int loop_case;
        /* The next step. If negative, the block in bits 8 to 15 ends here, and its link says more.
         * The low byte then has the step that begins another round of the inner loop, if any. */
        int next;
        uint32_t count, operands; /* the first */
        uint32_t members;
        uint32_t spanned; /* the indices that go in spans, if the chain has those */
    } steps[HYC_LOOP_STEPS];
    Link links[HYC_LOOP_BLOCKS];
    int area_count;
    Briefing briefing;
    hyc_gpu gpu;

    /* With `AllShared`, the compiler knows every address to be in shared memory. */
    template <bool AllShared>
    __device__ __forceinline__ Place place(SharedOffset offset) const {
        return {AllShared || is_in_shared_memory(offset) ? shared_memory() + offset * offset_unit
                                                         : areas[offset / 2].data,
                offset != 0};
    }
};

using Step = ResolvedLoop::Step;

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

/* A thread with several indices takes them four at a time, so that their loads overlap. The strides
 * can be constants, because a block is smaller than loop_kernel_threads only if it has a thread for
 * every index of every step. */
template <class Chain, bool AllShared, class Scope, class... Operands>
__device__ __forceinline__ void run_step(const Scope &scope, const Step &step,
                                         Operands... operands) {
    constexpr bool takes_spans = AllShared && Chain::hyc_span_length > 1;
    (operands.begin(), ...);
    if constexpr (takes_spans) {
        const uint32_t lane = threadIdx.x % warp_threads;
#pragma unroll 1
        for (uint32_t k = (threadIdx.x - lane) * span_length + lane; k < step.spanned;
             k += span_length * loop_kernel_threads)
            Chain::hyc_run(&scope, step.members, Span<span_length, warp_threads, uint32_t>{0, k},
                           operands...);
    }
#pragma unroll 1
    for (uint32_t k = threadIdx.x + (takes_spans ? step.spanned : 0); k < step.count;
         k += loop_kernel_threads)
        Chain::hyc_run(&scope, step.members, Span<1, 1, uint32_t>{0, k}, operands...);
    (operands.end_block(), ...);
    (operands.finish(), ...);
}

template <class Chain, bool AllShared, class Scope, class... Operands, size_t... K>
__device__ __forceinline__ void bind_step(const Scope &scope, const ResolvedLoop &loop,
                                          const Step &step, OperandList<Operands...>,
                                          std::index_sequence<K...>) {
    run_step<Chain, AllShared>(
        scope, step,
        Operands(loop.place<AllShared>(loop.operands[step.operands + K].from),
                 loop.place<AllShared>(loop.operands[step.operands + K].to))...);
}

/* One case of the switch over the algorithm's chains. */
template <int Number, class Chain>
struct Case {
    static constexpr bool can_fail = Chain::hyc_can_fail;

    template <bool AllShared, class Scope>
    static __device__ __forceinline__ bool run(const Scope &scope, const ResolvedLoop &loop,
                                               const Step &step) {
        using List = OperandsOf<Chain>;
        if (step.loop_case != Number)
            return false;
        bind_step<Chain, AllShared>(scope, loop, step, List{}, typename List::Numbers{});
        return true;
    }
};

/* A scope has this member only if its spec names rounds. */
template <class Scope>
__device__ __forceinline__ auto with_rounds(const Scope &scope, const int64_t *rounds)
    -> decltype((void)scope.hyc_round_bases, Scope(scope)) {
    Scope based = scope;
    based.hyc_round_bases = rounds;
    return based;
}

template <class Scope>
__device__ __forceinline__ const Scope &with_rounds(const Scope &scope, const void *) {
    return scope;
}

/* __syncthreads_or is also the barrier that stops the next step from overwriting the flag before
 * it has been read. */
template <bool AllShared>
__device__ __forceinline__ bool is_set(const ResolvedLoop &loop, uint32_t flag) {
    const char *bytes =
        static_cast<const char *>(loop.place<AllShared>(SharedOffset(flag)).address);
    return __syncthreads_or(threadIdx.x < flag >> 16 && bytes[threadIdx.x]);
}

/* Runs steps up to a turn that is for the pilot. False if a body has failed. All warps run each
 * instruction between two steps, so the commonest links are in the step itself. */
template <bool AllShared, class Scope, class... Cases>
__device__ __forceinline__ bool run_steps(const Scope &scope, const ResolvedLoop &loop,
                                          Progress &progress) {
#pragma unroll 1
    for (int number = loop.briefing.course.blocks[progress.block].first_step;;) {
        const Step step = loop.steps[number];
        (Cases::template run<AllShared>(scope, loop, step) || ...);
        if (block_has_failed<(Cases::can_fail || ...)>())
            return false;
        progress.steps--;
        if ((number = step.next) >= 0)
            continue;
        number = uint8_t(step.next);
        if (number != Link::to_pilot && progress.left[0] > 1 && progress.steps > 0) {
            progress.left[0]--;
            continue;
        }
        progress.block = uint8_t(step.next >> 8);
        number = follow(loop.links[progress.block], progress,
                        [&](uint32_t flag) { return is_set<AllShared>(loop, flag); });
        if (number == Link::to_pilot)
            return true;
    }
}

/* Every block has a step, whose barrier keeps the pilot from changing orders that are unread. */
template <bool AllShared, class Scope, class... Cases>
__device__ __forceinline__ void run_loop(const Scope &scope, const ResolvedLoop &loop) {
    __shared__ Pilot pilot;
    const auto &based = with_rounds(scope, pilot.state.sizes);
    if (threadIdx.x == 0)
        pilot.start(loop.briefing);
    for (;;) {
        __syncthreads();
        Progress progress = pilot.orders;
        if (progress.block < 0 || !run_steps<AllShared, Scope, Cases...>(based, loop, progress))
            break;
        if (threadIdx.x == 0) {
            const auto &block = loop.briefing.course.blocks[progress.block];
            const Place flag = loop.place<AllShared>(loop.areas[block.flag].offset);
            pilot.steer(loop.briefing, loop.gpu.mailbox, progress,
                        hyc_is_set(flag.address, block.flag_bytes));
        }
    }
    if (threadIdx.x == 0)
        loop.gpu.mailbox->loop = pilot.state;
}

template <bool AllShared, class Scope, class... Cases>
__global__ __launch_bounds__(loop_kernel_threads,
                             1) void loop_kernel(const __grid_constant__ Scope scope,
                                                 const __grid_constant__ ResolvedLoop loop) {
    start_kernel<(Cases::can_fail || ...)>(loop.gpu);
#pragma unroll 1
    for (int k = 1; k <= loop.area_count; k++)
        if (loop.areas[k].copied_in)
            copy_area(shared_memory() + loop.areas[k].offset * offset_unit, loop.areas[k].data,
                      loop.areas[k].bytes);
    __syncthreads();
    run_loop<AllShared, Scope, Cases...>(scope, loop);
#pragma unroll 1
    for (int k = 1; k <= loop.area_count; k++)
        if (loop.areas[k].copied_out)
            copy_area(loop.areas[k].data, shared_memory() + loop.areas[k].offset * offset_unit,
                      loop.areas[k].bytes);
}

/* Assigns shared memory to the areas that fit in `room` bytes, and returns the bytes used. Written
 * areas come first, because the cache serves read-only ones well. */
inline size_t assign_shared_memory(const hyc_loop_kernel &loop, size_t room,
                                   ResolvedLoop &resolved) {
    size_t taken = wide_bytes;
    for (const bool written : {true, false}) {
        for (int k = 1; k <= loop.area_count; k++) {
            if (loop.areas[k].written != written)
                continue;
            char *const data = static_cast<char *>(loop.areas[k].data);
            const size_t bytes = loop.areas[k].bytes, end = taken + round_up(bytes, wide_bytes);
            if (end <= room) {
                resolved.areas[k] = {data, uint32_t(bytes), SharedOffset(taken / offset_unit),
                                     !loop.areas[k].blank, written};
                taken = end;
            } else {
                resolved.areas[k] = {data, 0, SharedOffset(2 * k + 1), false, false};
            }
        }
    }
    resolved.area_count = loop.area_count;
    return taken;
}

inline void resolve_steps(const hyc_loop_kernel &loop, ResolvedLoop &resolved) {
    for (int k = 0; k < loop.operand_count; k++)
        resolved.operands[k] = {resolved.areas[loop.operands[k].from].offset,
                                resolved.areas[loop.operands[k].to].offset};
    for (int b = 0; b < HYC_LOOP_BLOCKS && loop.course.blocks[b].end_step > 0; b++) {
        const auto &block = loop.course.blocks[b];
        for (int k = block.first_step; k < block.end_step; k++) {
            const auto &step = loop.steps[k];
            const uint32_t count = step.count, rest = count % (span_length * warp_threads);
            resolved.steps[k] = {step.loop_case, k + 1,
                                 count,          uint32_t(step.first_operand),
                                 step.members,   count > loop_kernel_threads ? count - rest : 0};
        }
        Link &link = resolved.links[b] = link_of(loop, b);
        if (link.kind == Link::tests)
            link.value = resolved.areas[block.flag].offset | block.flag_bytes << 16;
        const int again = link.kind == Link::ends_inner ? link.next[1] : Link::to_pilot;
        const bool is_plain = link.kind == Link::plain && link.next[0] != Link::to_pilot;
        resolved.steps[block.end_step - 1].next =
            is_plain ? link.next[0] : INT32_MIN | b << 8 | again;
    }
}

inline unsigned threads_for(const hyc_loop_kernel &loop) {
    unsigned threads = warp_threads;
    for (int k = 0; k < loop.step_count; k++)
        while (threads < unsigned(loop.steps[k].count) && threads < loop_kernel_threads)
            threads += warp_threads;
    return threads;
}

/* The function of hyc_kernels that launches the loop kernel. */
template <class... Cases, class Scope>
hyc_status launch_loop_kernel(const Scope &scope, const hyc_loop_kernel *loop,
                              const hyc_frame *frame, hyc_call *) {
    ResolvedLoop resolved = {};
    auto *kernel = loop_kernel<true, Scope, Cases...>;
    size_t shared_bytes = assign_shared_memory(*loop, SIZE_MAX, resolved);
    if (shared_bytes > default_shared_bytes &&
        shared_bytes > raise_shared_limit(kernel, frame->gpu)) {
        kernel = loop_kernel<false, Scope, Cases...>;
        shared_bytes =
            assign_shared_memory(*loop, raise_shared_limit(kernel, frame->gpu), resolved);
    }
    resolve_steps(*loop, resolved);
    resolved.briefing = {loop->course, loop->start, loop->step_nanoseconds};
    resolved.gpu = *frame->gpu;
    return launch(kernel, {1, threads_for(*loop), shared_bytes}, frame->gpu, frame->queue, false,
                  scope, resolved);
}

} // namespace hyc::loops

#endif

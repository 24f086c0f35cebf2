/* A task is a step that all threads of a grid run together, so that they can wait for each other.
 * It is launched by itself, or is an instruction of the resident kernel.
 *
 * A task has operands, and a walker that takes the threads through the indices. That has
 *     Code, the generated chain or nest, and Helper, an operand for the walker's own use,
 *     length, the most indices that a thread takes at once, and packs, how often in a tile,
 *     waits, if it uses the GridBarrier, and defers, if it may leave work for a second phase,
 *     scope(), which gives the bodies' hyc_scope,
 *     blocks_per_multiprocessor, for __launch_bounds__, and
 *     run(helper, operands...), which is called once in each phase, and calls end_tile. */
#ifndef HYCUDA_LOOPS_TASKS_CUH
#define HYCUDA_LOOPS_TASKS_CUH

#include <hycuda/loops/appends.cuh>
#include <hycuda/loops/ending.cuh>
#include <hycuda/loops/scans.cuh>

namespace hyc::loops {

constexpr unsigned tiles_per_multiprocessor = 2;

/* For each thread of a tile. A Staging of this size needs no more than the usual shared memory. */
constexpr size_t usual_staged_bytes = 32;

template <class... Operands>
constexpr size_t staged_bytes_of = (size_t{0} + ... + Operands::staged_bytes);

/* The most indices for a thread that fit in those; 0 if not even one. */
template <class... Operands>
constexpr int staging_length(OperandList<Operands...>) {
    return usual_staged_bytes / std::max(size_t{1}, staged_bytes_of<Operands...>);
}

template <class Code>
constexpr int staging_length_of = staging_length(OperandsOf<Code>{});

template <class... Operands>
constexpr bool any_unordered = (is_unordered<Operands> || ...);

template <class Operand>
__device__ __forceinline__ void conclude([[maybe_unused]] const Operand &operand) {
    if constexpr (is_unordered<Operand>)
        operand.conclude();
}

template <class Operand>
__device__ __forceinline__ void use_staging([[maybe_unused]] Operand &operand,
                                            [[maybe_unused]] bool is_used) {
    if constexpr (Operand::is_ordered)
        operand.staging.is_used = is_used;
}

template <int Length, class Operand, class... All>
__device__ __forceinline__ void end_tile_of([[maybe_unused]] Operand &operand,
                                            [[maybe_unused]] bool is_last,
                                            [[maybe_unused]] const All &...all) {
    if constexpr (Operand::is_ordered) {
        if (operand.staging.is_used)
            operand.template end_tile<Length>(is_last, all...);
    }
}

/* Every thread of the grid calls this, or of a warp if only unordered items are staged. */
template <int Length, class... Operands>
__device__ __forceinline__ void end_tile(bool is_last, Operands &...operands) {
    (end_tile_of<Length>(operands, is_last, operands...), ...);
}

/* A short list takes as long as the instructions of its busiest multiprocessor. So if no operand
 * needs the indices in order, neighbouring warps of them go to different blocks, and the warps
 * that get none do nothing. The items are then not staged. */
template <class... Operands>
constexpr bool can_spread =
    any_unordered<Operands...> && ((is_unordered<Operands> || !Operands::is_ordered) && ...);

/* The number in the grid of the first thread of this warp. */
__device__ __forceinline__ unsigned start_of_warp(bool spreads) {
    const unsigned warp = threadIdx.x / warp_threads;
    return warp_threads * (spreads ? warp * gridDim.x + blockIdx.x
                                   : blockIdx.x * (tile_threads / warp_threads) + warp);
}

template <class Operand>
const void *late_count([[maybe_unused]] const Operand &operand,
                       [[maybe_unused]] const void *otherwise) {
    if constexpr (is_unordered<Operand>)
        return operand.to.address;
    else
        return otherwise;
}

template <class Walker, class... Operands>
__device__ __forceinline__ void run_task(const Walker &walker, Operands &...operands) {
    (use_staging(operands, staging_length_of<typename Walker::Code> > 0), ...);
    (operands.begin(), ...);
    if constexpr (any_unordered<Operands...>) {
        GridBarrier &barrier = GridBarrier::get();
#pragma unroll 1
        do {
            walker.run(operands...);
            end_tile<Walker::length>(true, operands...);
            barrier.wait([&] { (conclude(operands), ...); });
        } while (Walker::defers && barrier.has_deferred && !barrier.has_failed);
    } else {
        walker.run(operands...);
        end_tile<Walker::length>(true, operands...);
    }
}

/* The barrier of a task that is launched by itself. */
struct OwnBarrier : Operand {
    hyc_barrier_words *words = nullptr;

    __device__ __forceinline__ void finish() {
        if (words && threadIdx.x == 0)
            *words = {};
    }
};

template <class Walker, class... Operands>
__global__ __launch_bounds__(tile_threads, Walker::blocks_per_multiprocessor) void task_kernel(
    const __grid_constant__ Walker walker, const Ending ending, OwnBarrier own,
    Operands... operands) {
    start_kernel<Walker::Code::hyc_can_fail>(ending.gpu);
    if constexpr (Walker::waits || any_unordered<Operands...>)
        GridBarrier::get().open(own.words);
    /* One block may fail before another has looked whether the call has. */
    if constexpr (Walker::waits)
        GridBarrier::get().wait();
    run_task(walker, operands...);
    end_kernel(ending, own, operands...);
}

inline unsigned most_task_blocks(const hyc_gpu *gpu) {
    return std::min(4U * gpu->multiprocessors, +GridBarrier::most_blocks);
}

/* Shares out the memory for up to `wanted` blocks. */
template <class Walker, class... Operands>
Resources reserve_for_task(const Walker &walker, const hyc_frame *frame, uint64_t wanted,
                           Operands &...operands) {
    constexpr size_t least_for_cells = 16 * 1024;
    constexpr size_t signal_bytes = (size_t{1} + ... + Operands::signal_bytes);
    const uint64_t limit =
        std::min<uint64_t>(most_task_blocks(frame->gpu),
                           (HYC_SIGNAL_BYTES - sizeof(hyc_barrier_words)) / signal_bytes);
    Resources resources = {frame, limit_blocks<>(wanted, limit)};
    resources.threads = tile_threads;
    if (staging_length_of<typename Walker::Code> > 0)
        resources.tile_length = walker.packs * Walker::length;
    resources.shared_bytes = staging_bytes(resources, staged_bytes_of<Operands...>);
    resources.most_shared_bytes =
        std::max(default_shared_bytes, resources.shared_bytes + least_for_cells);
    (operands.reserve(resources), ...);
    return resources;
}

template <class Walker, class... Operands>
hyc_status launch_task(const Walker &walker, const hyc_frame *frame, uint64_t wanted,
                       Operands... operands) {
    auto *const kernel = task_kernel<Walker, Operands...>;
    Resources resources = reserve_for_task(walker, frame, wanted, operands...);
    OwnBarrier own;
    if (Walker::waits || any_unordered<Operands...>) {
        own.words = static_cast<hyc_barrier_words *>(reserve_signals(resources, sizeof *own.words));
        resources.needs_last_block = true;
    }
    Grid grid = {resources.blocks, tile_threads, resources.shared_bytes};
    if (grid.shared_bytes > default_shared_bytes)
        raise_shared_limit(kernel, frame->gpu);
    if (grid.blocks > unsigned(frame->gpu->multiprocessors))
        grid.blocks = resident_blocks(kernel, grid, frame->gpu);
    grid.together = grid.blocks > 1;
    return launch(kernel, grid, frame->gpu, frame->queue, false, walker, ending_of(resources), own,
                  operands...);
}

template <size_t Number, class T>
struct Numbered {
    T operand;
};

/* The arguments of a task in the resident kernel's program. */
template <class Walker, class Numbers, class... Operands>
struct Task;

template <class Walker, size_t... K, class... Operands>
struct Task<Walker, std::index_sequence<K...>, Operands...> : Numbered<K, Operands>... {
    Walker walker;
    Ending ending;

    /* It ends in a barrier. That of an unordered count serves, if no operand has more to do. */
    __device__ __forceinline__ void run() {
        run_task(walker, this->Numbered<K, Operands>::operand...);
        if constexpr (!any_unordered<Operands...> || ((Operands::signal_bytes > 0) || ...)) {
            end_kernel(ending, this->Numbered<K, Operands>::operand...);
            GridBarrier::get().wait();
        }
    }
};

template <class Walker, class... Operands>
using TaskOf = Task<Walker, std::index_sequence_for<Operands...>, Operands...>;

/* Tells the graph that is being recorded how the resident kernel would run its next launch. */
template <class Walker, class... Operands>
void offer_task([[maybe_unused]] const Walker &walker, [[maybe_unused]] const hyc_frame *frame,
                [[maybe_unused]] Operands... operands) {
    if constexpr (Walker::Code::hyc_opcode > 0) {
        if (!frame->recording)
            return;
        const Resources resources = reserve_for_task(walker, frame, UINT64_MAX, operands...);
        TaskOf<Walker, Operands...> task = {{operands}..., walker, ending_of(resources)};
        const void *count = nullptr;
        ((count = late_count(operands, count)), ...);
        const hyc_task offered = {hyc_resident_kernel(&task.walker.scope()),
                                  Walker::Code::hyc_opcode,
                                  &task,
                                  sizeof task,
                                  resources.shared_bytes,
                                  resources.blocks,
                                  tile_threads,
                                  frame->operands,
                                  int(sizeof...(Operands)) - 1,
                                  count};
        hyc_raise_shared_limit(frame->gpu, offered.kernel); /* the program follows the staging */
        hyc_offer_task(frame->gpu, &offered);
    }
}

} // namespace hyc::loops

#endif

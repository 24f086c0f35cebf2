/* A task is a step that all threads of a grid run together, so that they can wait for each other.
 * It is launched by itself, or is an instruction of the resident kernel.
 *
 * A task has operands, and a walker that takes the threads through the indices. That has
 *     Code, the generated chain or nest, and Helper, an operand for the walker's own use,
 *     length, the most indices that a thread takes at once,
 *     waits, if it uses the GridBarrier, and defers, if it may leave work for a second phase,
 *     scope(), which gives the bodies' hyc_scope,
 *     blocks_per_multiprocessor, for __launch_bounds__, and
 *     run(helper, operands...), which is called once in each phase. */
#ifndef HYCUDA_LOOPS_TASKS_CUH
#define HYCUDA_LOOPS_TASKS_CUH

#include <hycuda/loops/appends.cuh>
#include <hycuda/loops/ending.cuh>
#include <hycuda/loops/scans.cuh>

namespace hyc::loops {

constexpr unsigned tile_threads = 512, tiles_per_multiprocessor = 2;

template <class... Operands>
constexpr size_t staged_bytes_of = std::max({size_t{0}, Operands::staged_bytes...});

template <class... Operands>
constexpr bool any_unordered = (is_unordered<Operands> || ...);

template <class Operand>
__device__ __forceinline__ void conclude([[maybe_unused]] const Operand &operand) {
    if constexpr (is_unordered<Operand>)
        operand.conclude();
}

template <class Operand>
__device__ __forceinline__ void count_by_warps([[maybe_unused]] Operand &operand,
                                               [[maybe_unused]] bool by_warps) {
    if constexpr (is_unordered<Operand>)
        operand.by_warps = by_warps;
}

/* A short list takes as long as the instructions of its busiest multiprocessor. So if no operand
 * needs the indices in order, neighbouring warps of them go to different blocks, and the warps
 * that get none do nothing. */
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
    (operands.begin(), ...);
    if constexpr (any_unordered<Operands...>) {
        GridBarrier &barrier = GridBarrier::get();
#pragma unroll 1
        do {
            walker.run(operands...);
            barrier.wait([&] { (conclude(operands), ...); });
        } while (Walker::defers && barrier.has_deferred && !barrier.has_failed);
    } else {
        walker.run(operands...);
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
Resources reserve_for_task(const hyc_frame *frame, uint64_t wanted, Operands &...operands) {
    constexpr size_t staging =
        Walker::length > 1 ? round_up(Walker::length * staged_bytes_of<Operands...>, 4) : 0;
    constexpr size_t signal_bytes = (size_t{1} + ... + Operands::signal_bytes);
    const uint64_t limit =
        std::min<uint64_t>(most_task_blocks(frame->gpu),
                           (HYC_SIGNAL_BYTES - sizeof(hyc_barrier_words)) / signal_bytes);
    Resources resources = {frame, limit_blocks<>(wanted, limit), staging * tile_threads};
    resources.staging_bytes_of_warp = staging * warp_threads;
    (operands.reserve(resources), ...);
    return resources;
}

template <class Walker, class... Operands>
hyc_status launch_task(const Walker &walker, const hyc_frame *frame, uint64_t wanted,
                       Operands... operands) {
    auto *const kernel = task_kernel<Walker, Operands...>;
    Resources resources = reserve_for_task<Walker>(frame, wanted, operands...);
    OwnBarrier own;
    if (Walker::waits || any_unordered<Operands...>)
        own.words = static_cast<hyc_barrier_words *>(reserve_signals(resources, sizeof *own.words));
    Grid grid = {resources.blocks, tile_threads, resources.shared_bytes};
    if (grid.blocks > unsigned(frame->gpu->multiprocessors))
        grid.blocks = std::min(grid.blocks, resident_blocks(kernel, grid, frame->gpu));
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

/* The resident kernel has a grid of its own, which would change the bits of a floating-point sum.
 * Nor does it have the shared memory for an array's cells. */
template <class Operand>
constexpr bool needs_own_grid = Operand::is_cells;
template <class T>
constexpr bool needs_own_grid<Total<HYC_SUM, T>> = !std::is_integral_v<T>;
template <class T, int Number, int Bound>
constexpr bool needs_own_grid<Scanned<T, Number, Bound>> = !std::is_integral_v<T>;

template <class Walker, class... Operands>
constexpr bool can_reside = Walker::Code::hyc_opcode > 0 && !(needs_own_grid<Operands> || ...);

/* Tells the graph that is being recorded how the resident kernel would run its next launch. */
template <class Walker, class... Operands>
void offer_task([[maybe_unused]] const Walker &walker, [[maybe_unused]] const hyc_frame *frame,
                [[maybe_unused]] Operands... operands) {
    if constexpr (can_reside<Walker, Operands...>) {
        if (!frame->recording)
            return;
        const Resources resources = reserve_for_task<Walker>(frame, UINT64_MAX, operands...);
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
        hyc_offer_task(frame->gpu, &offered);
    }
}

} // namespace hyc::loops

#endif

#include "backends/cuda/kernels.h"

#include <hycuda/loops/counts.cuh>
#include <hycuda/loops/launch.cuh>

using hyc::loops::launch;

namespace {

constexpr int BLOCK = 256, WARP = 32, MOST_BLOCKS = 4096;

__device__ void await_turn() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

template <typename Word>
__device__ Word pattern_word(uint64_t pattern, size_t k) {
    return static_cast<Word>(pattern >> (8 * (k * sizeof(Word) % sizeof pattern)));
}

template <>
__device__ ulonglong2 pattern_word<ulonglong2>(uint64_t pattern, size_t) {
    return {pattern, pattern};
}

/* Moves the whole words from byte `first` on, and returns where they end. */
template <typename Word>
__device__ size_t move_words(const hyc_move &move, size_t first) {
    size_t end = move.bytes / sizeof(Word);
    for (size_t k = first / sizeof(Word) + blockIdx.x * BLOCK + threadIdx.x; k < end;
         k += gridDim.x * BLOCK)
        static_cast<Word *>(move.to)[k] = move.from ? static_cast<const Word *>(move.from)[k]
                                                    : pattern_word<Word>(move.pattern, k);
    return end * sizeof(Word);
}

__global__ void move(const __grid_constant__ hyc_batch batch, hyc_mailbox *mailbox,
                     unsigned *arrivals) {
    await_turn();
    const hyc_move one = batch.count ? batch.moves[blockIdx.y] : hyc_move{};
    uintptr_t alignment =
        reinterpret_cast<uintptr_t>(one.to) | reinterpret_cast<uintptr_t>(one.from);
    size_t done = alignment % 16 == 0  ? move_words<ulonglong2>(one, 0)
                  : alignment % 4 == 0 ? move_words<uint32_t>(one, 0)
                                       : 0;
    move_words<uint8_t>(one, done);
    if (!batch.ticket)
        return;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    __threadfence_system();
    unsigned others = gridDim.x * gridDim.y - 1;
    if (others > 0) {
        if (atomicInc(arrivals, others) != others)
            return;
        __threadfence_system();
    }
    static_cast<volatile hyc_mailbox *>(mailbox)->signal = batch.ticket;
}

/* `width` neighbouring threads share an element. The usual case, of a sum of floats that was made
 * in one array of doubles, takes less than half the time if the compiler knows of it. */
template <bool OnlyRounds>
__global__ void combine(hyc_combination c, int width) {
    if constexpr (OnlyRounds) {
        c.type = {sizeof(float), HYC_FLOATING};
        c.partial_type = {sizeof(double), HYC_FLOATING};
        c.mode = HYC_SUM;
        c.count = width = 1;
    }
    await_turn();
    size_t element = (static_cast<size_t>(blockIdx.x) * BLOCK + threadIdx.x) / width;
    if (element >= c.elements)
        return;
    hyc_number total = hyc_fold_partials(&c, element, threadIdx.x % width, width);
    for (int apart = width / 2; apart > 0; apart /= 2) {
        hyc_number other = {__shfl_down_sync(~0U, total.bits, apart),
                            __shfl_down_sync(~0U, total.real, apart), 0};
        total = hyc_reduce(c.type, c.mode, total, other);
    }
    if (threadIdx.x % width == 0)
        hyc_store(c.type, static_cast<char *>(c.to) + element * c.type.bytes, total);
}

__global__ void check_count(const hyc_count_check check, const hyc_gpu gpu) {
    const int64_t count = hyc_load_count(check.type, check.count);
    if (count < 0 || count > check.capacity)
        hyc::loops::report_count(gpu.mailbox, gpu.failed, check.routine, check.size, count);
}

} // namespace

cudaError_t hyc_load_kernels(bool *start_early) {
    cudaFuncAttributes built;
    cudaError_t error = cudaFuncGetAttributes(&built, move);
    *start_early = error == cudaSuccess && built.ptxVersion >= 90;
    return error;
}

hyc_status hyc_launch_moves(hyc_gpu *gpu, int queue, const hyc_batch *batch, unsigned *arrivals,
                            bool early) {
    size_t largest = 1;
    for (int k = 0; k < batch->count; k++)
        largest = batch->moves[k].bytes > largest ? batch->moves[k].bytes : largest;
    size_t wanted = (largest - 1) / (16 * BLOCK) + 1;
    unsigned blocks = wanted < MOST_BLOCKS ? wanted : MOST_BLOCKS;
    unsigned rows = batch->count ? batch->count : 1;
    return launch(move, {blocks, BLOCK, 0, rows}, gpu, queue, early, *batch, gpu->mailbox,
                  arrivals);
}

hyc_status hyc_launch_check(hyc_gpu *gpu, int queue, const hyc_count_check *check) {
    return launch(check_count, {1, 1}, gpu, queue, false, *check, *gpu);
}

hyc_status hyc_launch_combination(hyc_gpu *gpu, int queue, const hyc_combination *combination,
                                  bool early) {
    int width = combination->elements < 4 * BLOCK && combination->count > 1 ? WARP : 1;
    unsigned blocks = combination->elements * width / BLOCK + 1;
    const bool only_rounds = combination->count == 1 && combination->mode == HYC_SUM &&
                             combination->type.bytes == sizeof(float) &&
                             combination->partial_type.bytes == sizeof(double);
    return launch(only_rounds ? combine<true> : combine<false>, {blocks, BLOCK}, gpu, queue, early,
                  *combination, width);
}

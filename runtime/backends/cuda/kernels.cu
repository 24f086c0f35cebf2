#include "backends/cuda/kernels.h"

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

__global__ void move(const __grid_constant__ hyc_batch batch, volatile uint32_t *signal,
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
    *signal = batch.ticket;
}

/* `width` neighbouring threads share an element. */
__global__ void combine(const __grid_constant__ hyc_combination c, int width) {
    size_t element = (static_cast<size_t>(blockIdx.x) * BLOCK + threadIdx.x) / width;
    if (element >= c.elements)
        return;
    hyc_number total = hyc_fold_partials(&c, element, threadIdx.x % width, width);
    for (int apart = width / 2; apart > 0; apart /= 2) {
        hyc_number other = {__shfl_down_sync(~0U, total.bits, apart),
                            __shfl_down_sync(~0U, total.real, apart)};
        total = hyc_reduce(c.type, c.mode, total, other);
    }
    if (threadIdx.x % width == 0)
        hyc_store(c.type, static_cast<char *>(c.to) + element * c.type.bytes, total);
}

__global__ void start_loop(const __grid_constant__ hyc_loop start, hyc_loop *loop) {
    loop->rounds = start.rounds;
    loop->node_count = start.node_count;
    for (int k = threadIdx.x; k < start.node_count; k += blockDim.x)
        cudaGraphKernelNodeSetEnabled(loop->nodes[k] = start.nodes[k], true);
}

/* One warp. */
__global__ void gate(const __grid_constant__ hyc_gate g) {
    await_turn();
    int64_t rounds = g.loop->rounds - g.exit.last;
    bool leaves = g.exit.flag &&
                  (hyc_load({g.exit.bytes, HYC_UNSIGNED}, g.exit.flag).bits != 0) != g.exit.negate;
    __syncwarp();
    if (threadIdx.x == 0)
        g.loop->rounds = rounds;
    if (!leaves && rounds > 0)
        return;
    for (int k = g.next_node + threadIdx.x; k < g.loop->node_count; k += WARP)
        cudaGraphKernelNodeSetEnabled(g.loop->nodes[k], false);
    if (threadIdx.x > 0)
        return;
    cudaGraphSetConditional(g.again, 0);
    if (leaves)
        *g.taken = g.exit.code;
}

template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, unsigned threads, bool early,
                   cudaStream_t stream, const Arguments &...arguments) {
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {grid, threads, 0, stream, &attribute, early};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

} // namespace

bool hyc_can_start_early() {
    cudaFuncAttributes built;
    return cudaFuncGetAttributes(&built, move) == cudaSuccess && built.ptxVersion >= 90;
}

cudaError_t hyc_launch_moves(const hyc_batch *batch, uint32_t *signal, unsigned *arrivals,
                             bool early, cudaStream_t stream) {
    size_t largest = 1;
    for (int k = 0; k < batch->count; k++)
        largest = batch->moves[k].bytes > largest ? batch->moves[k].bytes : largest;
    size_t blocks = (largest - 1) / (16 * BLOCK) + 1;
    dim3 grid(blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS, batch->count ? batch->count : 1);
    return launch(move, grid, BLOCK, early, stream, *batch, signal, arrivals);
}

cudaError_t hyc_launch_combination(const hyc_combination *combination, cudaStream_t stream) {
    size_t elements = combination->elements;
    int width = elements < 4 * BLOCK ? WARP : 1;
    return launch(combine, elements * width / BLOCK + 1, BLOCK, false, stream, *combination, width);
}

cudaError_t hyc_launch_loop_start(const hyc_loop *start, hyc_loop *loop, cudaStream_t stream) {
    return launch(start_loop, 1, 2 * WARP, false, stream, *start, loop);
}

cudaError_t hyc_launch_gate(const hyc_gate *g, bool early, cudaStream_t stream) {
    return launch(gate, 1, WARP, early, stream, *g);
}

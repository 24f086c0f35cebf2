/* The kernel that copies strided arrays. */
#include "backends/cuda/kernels.h"

#include <hycuda/loops/launch.cuh>

namespace {

constexpr unsigned BLOCK = 256, MOST_BLOCKS = 8192;

struct End {
    char *data;
    size_t offset;
    hyc_layout layout;

    template <typename Word>
    __device__ Word &word(size_t k) const {
        return *reinterpret_cast<Word *>(data +
                                         hyc_displacement(&layout, offset + k * sizeof(Word)));
    }
};

template <typename Word>
__global__ void copy_words(const __grid_constant__ End to, const __grid_constant__ End from,
                           size_t count) {
    for (size_t k = size_t{blockIdx.x} * BLOCK + threadIdx.x; k < count; k += gridDim.x * BLOCK)
        to.word<Word>(k) = from.data ? from.word<Word>(k) : Word{};
}

template <typename Word>
hyc_status launch_copy(hyc_gpu *gpu, int queue, const hyc_strided_move &move) {
    const size_t count = move.bytes / sizeof(Word), wanted = (count + BLOCK - 1) / BLOCK;
    const hyc::loops::Grid grid = {unsigned(wanted < MOST_BLOCKS ? wanted : MOST_BLOCKS), BLOCK};
    return hyc::loops::launch(copy_words<Word>, grid, gpu, queue, false,
                              End{move.to.data, move.to.offset, *move.to.layout},
                              End{move.from.data, move.from.offset, *move.from.layout}, count);
}

/* Has the low bits of every number that a word's size must divide. */
size_t alignment_bits(const hyc_array_place &at) {
    size_t bits = reinterpret_cast<uintptr_t>(at.data) | at.offset | at.layout->run;
    for (size_t k = 0; k < at.layout->rank; k++)
        bits |= static_cast<size_t>(at.layout->axes[k].stride);
    return bits;
}

} // namespace

hyc_status hyc_launch_strided_move(hyc_gpu *gpu, int queue, const hyc_strided_move *move) {
    const size_t bits = alignment_bits(move->to) | alignment_bits(move->from) | move->bytes;
    return (bits % 16 == 0  ? launch_copy<uint4>
            : bits % 8 == 0 ? launch_copy<uint64_t>
            : bits % 4 == 0 ? launch_copy<uint32_t>
            : bits % 2 == 0 ? launch_copy<uint16_t>
                            : launch_copy<uint8_t>)(gpu, queue, *move);
}

/* Copies of strided arrays: by the copy engine where they are long rows at one pitch, and otherwise
 * by a kernel. */
#include "backends/cuda/device.h"

enum { SHORTEST_ROW = 256, FEWEST_BYTES = 64 * 1024 };

static bool is_pitched(const hyc_layout *layout) {
    return layout->rank == 1 && layout->run >= SHORTEST_ROW &&
           layout->axes[0].stride >= (ptrdiff_t)layout->run && layout->axes[0].stride <= INT32_MAX;
}

static size_t pitch_of(const hyc_layout *layout, size_t row) {
    return layout->rank ? (size_t)layout->axes[0].stride : row;
}

/* A slice may begin and end within a row, so this takes up to three copies. */
static hyc_status copy_rows(hyc_strided_move move, const hyc_array_place *rows,
                            cudaStream_t stream) {
    const size_t row = rows->layout->run;
    for (size_t column = rows->offset % row; move.bytes > 0; column = 0) {
        const size_t width = hyc_clamp(row - column, 0, move.bytes),
                     height = width == row ? move.bytes / row : 1;
        HYC_TRY(cudaMemcpy2DAsync(hyc_address_at(move.to), pitch_of(move.to.layout, width),
                                  hyc_address_at(move.from), pitch_of(move.from.layout, width),
                                  width, height, cudaMemcpyDefault, stream));
        move = hyc_part_of_move(move, width * height, move.bytes - width * height);
    }
    return HYC_OK;
}

hyc_status hyc_cuda_copy_strided(hyc_gpu *gpu, int queue, const hyc_strided_move *move) {
    hyc_cuda *cuda = (hyc_cuda *)gpu;
    const hyc_array_place *rows = move->to.layout->rank == 0     ? &move->from
                                  : move->from.layout->rank == 0 ? &move->to
                                                                 : nullptr;
    if (queue == HYC_RECORDER || !move->from.data || move->bytes < FEWEST_BYTES || !rows ||
        !is_pitched(rows->layout))
        return hyc_launch_strided_move(gpu, queue, move);
    HYC_RETURN_IF_ERROR(hyc_cuda_open_queue(cuda, queue));
    return copy_rows(*move, rows, cuda->streams[queue]);
}

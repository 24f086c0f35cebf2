/* The operand for a reduction into an array, whose elements are called cells. A block folds what it
 * can in its shared memory, and adds that to the array when it ends. */
#ifndef HYCUDA_LOOPS_CELLS_CUH
#define HYCUDA_LOOPS_CELLS_CUH

#include <hycuda/loops/ending.cuh>
#include <hycuda/loops/launch.cuh>

#include <algorithm>

namespace hyc::loops {

/* Shared memory for the copies that a kernel could do without: of all its arrays if each thread
 * gets its own, and otherwise of one. Three blocks of the first fit a large multiprocessor. */
constexpr size_t own_copies_bytes = 72 * 1024, spare_copies_bytes = 32 * 1024;

/* `Extents` are the numbers of the array's sizes. */
template <hyc_mode Mode, class Element, int... Extents>
struct Cells : Operand {
    static constexpr bool is_cells = true;
    using T = Accumulator<Mode, Element>;
    using Data = Folder<Mode, T>;
    using Wide = typename Data::Wide;

    Data data; /* where the body folds */

    __host__ __device__ Cells(Place, Place to)
        : data{static_cast<T *>(to.address), 0, Data::direct, 0, 0} {}

    void reserve(Resources &resources) {
        data.length = (uint64_t{1} * ... * resources.frame->sizes[Extents]);
        if (!data.array || data.length == 0)
            return;
        data.offset = round_up(resources.shared_bytes, wide_bytes);
        size_t bytes = reserve_copies(resources);
        if (bytes == 0 && data.length < Data::vacant &&
            data.offset + cache_bytes <= default_shared_bytes) {
            data.method = Data::cached;
            bytes = cache_bytes;
        }
        resources.shared_bytes = bytes ? data.offset + bytes : resources.shared_bytes;
    }

    __device__ __forceinline__ void begin() {
        if (data.method == Data::direct)
            return;
        const bool is_cached = data.method == Data::cached;
        const unsigned cells = is_cached ? Data::slots : data.length << data.copy_bits;
        for (unsigned k = threadIdx.x; k < cells; k += blockDim.x) {
            data.shared_cells()[k] = nothing;
            if (is_cached)
                data.tenants()[k] = Data::vacant;
        }
        __syncthreads();
    }

    /* A team of neighbouring threads gathers the copies of each cell. */
    __device__ __forceinline__ void end_block() {
        if (data.method == Data::direct)
            return;
        __syncthreads();
        const bool is_cached = data.method == Data::cached;
        const unsigned cells = is_cached ? Data::slots : data.length, copies = 1U << data.copy_bits;
        const unsigned team = copies < warp_threads ? copies : warp_threads;
        const unsigned member = threadIdx.x % team, teams = blockDim.x / team;
#pragma unroll 1
        for (unsigned first = 0; first < cells; first += teams) {
            const unsigned cell = first + threadIdx.x / team;
            Wide total = nothing;
#pragma unroll 1
            for (unsigned copy = member; cell < cells && copy < copies; copy += team)
                total = combine<Mode>(total, data.shared_cells()[cell * copies + copy]);
#pragma unroll 1
            for (unsigned distance = team / 2; distance > 0; distance /= 2)
                total = combine<Mode>(total, __shfl_down_sync(whole_warp, total, distance));
            if (member == 0 && total != nothing)
                data.fold_into_array(is_cached ? data.tenants()[cell] : cell, total);
        }
    }

  private:
    static constexpr auto nothing = +identity<Mode, T>;
    static constexpr size_t cache_bytes = Data::slots * (sizeof(Wide) + sizeof(unsigned));

    /* Gives the bytes of the copies, or 0 if there are none. A block clears and gathers each, so
     * its indices must repay them. */
    size_t reserve_copies(const Resources &resources) {
        constexpr uint64_t cells_for_an_index = 8, indices_for_a_cell = 2;
        const uint64_t indices = resources.frame->count;
        const bool repays_much =
            indices / resources.frame->gpu->multiprocessors / indices_for_a_cell >= data.length;
        const size_t most = repays_much ? resources.most_shared_bytes : default_shared_bytes;
        if (data.length > most || data.offset + data.length * sizeof(Wide) > most)
            return 0;
        const size_t one = data.length * sizeof(Wide);
        const uint64_t repaid = indices / resources.blocks * cells_for_an_index / data.length;
        const bool is_own =
            resources.threads > 0 && resources.threads <= repaid &&
            data.offset + resources.threads * one <= std::min(most, own_copies_bytes);
        const uint64_t copies =
            is_own ? resources.threads
                   : std::min<uint64_t>({repaid, 2 * warp_threads, spare_copies_bytes / one,
                                         (most - data.offset) / resources.folded_arrays / one});
        while (uint64_t{2} << data.copy_bits <= copies)
            data.copy_bits++;
        const bool merges = copies < warp_threads && !(std::is_integral_v<T> && sizeof(T) <= 4);
        data.method = is_own ? Data::own_copy : merges ? Data::merged_copies : Data::copies;
        return one << data.copy_bits;
    }
};

/* As `reserve`, for a kernel with such operands. It may raise the kernel's limit on shared memory,
 * and leave only so many blocks as run at once. */
template <class Kernel, class... Operands>
Resources reserve_with_cells(Kernel *kernel, const hyc_frame *frame, Grid grid,
                             Operands &...operands) {
    const bool fills_gpu = grid.blocks > unsigned(frame->gpu->multiprocessors);
    Resources resources = {frame, grid.blocks, workspace_header_bytes, 0};
    resources.threads = grid.threads;
    resources.folded_arrays = (0 + ... + Operands::is_cells);
    if (fills_gpu) /* one block alone would leave a multiprocessor waiting for memory */
        resources.most_shared_bytes =
            std::max(default_shared_bytes, raise_shared_limit(kernel) / 16 * 7);
    (operands.reserve(resources), ...);
    grid.shared_bytes = resources.shared_bytes;
    if (fills_gpu)
        resources.blocks = std::min(grid.blocks, resident_blocks(kernel, grid, frame->gpu));
    return resources;
}

} // namespace hyc::loops

#endif

/* How chains and nests reduce into an array, whose elements are called cells. A block folds what it
 * can in its shared memory, and adds that to the array when it ends. */
#ifndef HYCUDA_LOOPS_CELLS_CUH
#define HYCUDA_LOOPS_CELLS_CUH

#include <hycuda/loops/ending.cuh>
#include <hycuda/loops/launch.cuh>

#include <algorithm>

namespace hyc::loops {

/* Shared memory for the copies of an array that a kernel could do without. Three blocks with their
 * `own_copies` fit a large multiprocessor. */
constexpr size_t own_copies_bytes = 72 * 1024, spare_copies_bytes = 54 * 1024;

/* The shared memory that the copies of an array may take. More than usual leaves fewer blocks. */
inline size_t room_for_copies(uint64_t length, size_t offset, const Resources &resources) {
    constexpr uint64_t points_for_a_cell = 2;
    const uint64_t points = resources.points / resources.frame->gpu->multiprocessors;
    const size_t most =
        points / points_for_a_cell >= length ? resources.most_shared_bytes : default_shared_bytes;
    return most > offset ? most - offset : 0;
}

/* Gives the bytes of the copies, or 0 if there are none. A block clears and gathers each, so its
 * points must repay them. */
template <hyc_mode Mode, class T>
size_t choose_copies(Folder<Mode, T> &folder, const Resources &resources) {
    constexpr uint64_t cells_for_a_point = 8, own = 1 << own_copy_bits;
    constexpr size_t cell_bytes = sizeof(typename Folder<Mode, T>::Wide);
    const size_t room = room_for_copies(folder.length, folder.offset, resources);
    const uint64_t length = folder.length, places = folder.place_of(length - 1) + 1;
    if (places > room / cell_bytes)
        return 0;
    const uint64_t of_block = resources.points / resources.blocks;
    const uint64_t repaid = of_block * cells_for_a_point / length;

    /* An atomic that never has to be tried again costs less than a load and a store. */
    if (folder.retries && resources.threads == own && resources.folded_arrays == 1 &&
        repaid >= own && own * length * cell_bytes <= std::min(room, own_copies_bytes)) {
        folder.sharing = Sharing::own_copies;
        folder.places = length;
        folder.copy_bits = own_copy_bits;
    } else {
        const size_t spare = std::min(spare_copies_bytes, room / resources.folded_arrays);
        const uint64_t copies = std::min<uint64_t>(
            {repaid, 1 + of_block / warp_threads, 2 * warp_threads, spare / cell_bytes / places});
        const bool merges = folder.retries && copies == 1;
        folder.sharing = merges ? Sharing::merged_copies : Sharing::copies;
        folder.places = places;
        while (uint64_t{2} << folder.copy_bits <= copies)
            folder.copy_bits++;
    }
    return folder.places * cell_bytes << folder.copy_bits;
}

/* Likewise for slots. */
template <hyc_mode Mode, class T>
size_t choose_slots(Folder<Mode, T> &folder, const Resources &resources) {
    constexpr unsigned cells = 1024, copy_bits = Folder<Mode, T>::retries ? 2 : 0;
    constexpr size_t bytes =
        cells * sizeof(typename Folder<Mode, T>::Wide) + (cells >> copy_bits) * sizeof(unsigned);
    if (folder.length >= folder.vacant || folder.offset + bytes > resources.most_shared_bytes)
        return 0;
    folder.sharing = Sharing::slots;
    folder.places = cells >> copy_bits;
    folder.copy_bits = copy_bits;
    return bytes;
}

template <hyc_mode Mode, class T>
void reserve_cells(Folder<Mode, T> &folder, Resources &resources) {
    if (!folder.array || folder.length == 0)
        return;
    folder.offset = round_up(resources.shared_bytes, wide_bytes);
    const size_t bytes = choose_copies(folder, resources);
    resources.shared_bytes = folder.offset + (bytes ? bytes : choose_slots(folder, resources));
}

/* Every thread of a block calls this before it folds, and `close_cells` afterwards. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void open_cells(const Folder<Mode, T> &folder) {
    for (unsigned k = threadIdx.x; k < folder.places << folder.copy_bits; k += blockDim.x) {
        folder.shared_cells()[k] = +identity<Mode, T>;
        if (folder.has(Sharing::slots) && k < folder.places)
            folder.tenants()[k] = folder.vacant;
    }
    __syncthreads();
}

/* Neighbouring places start at different copies, and so in different banks. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ auto gather_copies(const Folder<Mode, T> &folder, unsigned place) {
    const unsigned count = 1U << folder.copy_bits;
    typename Folder<Mode, T>::Wide total = +identity<Mode, T>;
#pragma unroll 4
    for (unsigned copy = place; copy < place + count; copy++)
        total = combine<Mode>(total, folder.shared_value(place, copy & (count - 1)));
    return total;
}

/* The totals of the narrow cells that share a word of the array. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ unsigned gather_word(const Folder<Mode, T> &folder, unsigned word) {
    constexpr unsigned in_word = sizeof(unsigned) / sizeof(T);
    unsigned totals = 0;
#pragma unroll 1
    for (unsigned k = 0; k < in_word; k++)
        totals |= addend_of<T>(gather_copies(folder, folder.place_of(word * in_word + k)),
                               8 * sizeof(T) * k);
    return totals;
}

/* A narrow sum needs each atomic's reply, so its copies go to the array a few words at a time.
 * Gives the number of cells that have gone. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ unsigned close_words([[maybe_unused]] const Folder<Mode, T> &folder) {
    if constexpr (is_narrow_sum<Mode, T>) {
        constexpr unsigned in_word = sizeof(unsigned) / sizeof(T), at_once = 4;
        const Field first = field_of(folder.array);
        const unsigned words =
            folder.has(Sharing::copies) && first.shift == 0 ? folder.length / in_word : 0;
#pragma unroll 1
        for (unsigned word = threadIdx.x; word < words; word += at_once * blockDim.x) {
            unsigned added[at_once], old[at_once];
            HYC_FOR_SPAN(k, int{at_once}) {
                const unsigned own = word + k * blockDim.x;
                added[k] = own < words ? gather_word(folder, own) : 0;
            }
            HYC_FOR_SPAN(k, int{at_once}) {
                old[k] = added[k] ? atomicAdd(first.word + word + k * blockDim.x, added[k]) : 0;
            }
            HYC_FOR_SPAN(k, int{at_once}) {
                undo_carries<T>(first.word + word + k * blockDim.x, old[k], added[k]);
            }
        }
        return words * in_word;
    } else {
        return 0;
    }
}

/* A thread gathers all copies of a cell, so that a warp's atomics reach neighbouring elements. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void close_cells(const Folder<Mode, T> &folder) {
    const bool has_slots = folder.has(Sharing::slots);
    const bool has_gaps = !has_slots && !folder.has(Sharing::own_copies);
    const unsigned count = has_slots || folder.places == 0 ? folder.places : folder.length;
    __syncthreads();
#pragma unroll 1
    for (unsigned k = close_words(folder) + threadIdx.x; k < count; k += blockDim.x) {
        const auto total = gather_copies(folder, has_gaps ? folder.place_of(k) : k);
        if (total != +identity<Mode, T>)
            folder.fold_into_array(has_slots ? folder.tenants()[k] : k, total);
    }
}

/* The operand of a chain. `Extents` are the numbers of the array's sizes. */
template <hyc_mode Mode, class Element, int... Extents>
struct Cells : Operand {
    static constexpr bool is_cells = true;

    Folder<Mode, Accumulator<Mode, Element>> data;

    __host__ __device__ Cells(Place, Place to) : data(to.address, 0) {}

    void reserve(Resources &resources) {
        data.length = (uint64_t{1} * ... * resources.frame->sizes[Extents]);
        reserve_cells(data, resources);
    }

    __device__ __forceinline__ void begin() {
        data.locate();
        open_cells(data);
    }

    __device__ __forceinline__ bool has(Sharing some) const {
        return data.has(some);
    }

    __device__ __forceinline__ void assume(Sharing known) {
        data.assume(known);
    }

    __device__ __forceinline__ void end_block() const {
        close_cells(data);
    }
};

/* For a kernel that folds so many points into so many arrays. It may raise the kernel's limit on
 * shared memory, and leave only so many blocks as run at once. */
template <class Kernel, class ReserveAll>
Resources reserve_with_cells(Kernel *kernel, const hyc_frame *frame, Grid grid, uint64_t points,
                             unsigned arrays, ReserveAll reserve_all) {
    const bool fills_gpu = grid.blocks > unsigned(frame->gpu->multiprocessors);
    Resources resources = {frame, grid.blocks};
    resources.points = points;
    resources.threads = grid.threads;
    resources.folded_arrays = arrays;
    if (fills_gpu) /* one block alone would leave a multiprocessor waiting for memory */
        resources.most_shared_bytes =
            std::max(default_shared_bytes, raise_shared_limit(kernel, frame->gpu) / 16 * 7);
    reserve_all(resources);
    grid.shared_bytes = resources.shared_bytes;
    if (fills_gpu)
        resources.blocks = resident_blocks(kernel, grid, frame->gpu);
    else if (grid.shared_bytes > default_shared_bytes / 2) /* a nest may have much of its own */
        raise_shared_limit(kernel, frame->gpu);
    return resources;
}

} // namespace hyc::loops

#endif

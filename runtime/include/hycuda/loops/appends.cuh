/* The operands of a body that appends. Each thread holds its items in a pack. A Tally finds their
 * places from a prefix sum, and each list of that count stores its own there. */
#ifndef HYCUDA_LOOPS_APPENDS_CUH
#define HYCUDA_LOOPS_APPENDS_CUH

#include <hycuda/loops/counts.cuh>
#include <hycuda/loops/prefix.cuh>

namespace hyc::loops {

/* Where a thread's items go. */
struct Places {
    unsigned taken; /* bit k: the k-th index of its span has appended */
    int64_t first, room;
};

/* The count of some lists, which has the number `Size` among the sizes. */
template <class T, int Size, int Routine>
struct Tally : Operand {
    using Sums = Prefix<int64_t, unsigned>;
    static constexpr bool is_ordered = true;
    static constexpr size_t signal_bytes = Sums::signal_bytes;

    Place from, to; /* the first only if the lists keep their items */
    Sums sums;
    hyc_gpu gpu = {};
    int64_t room = 0;
    int size = Size;     /* a step with arguments may have another count */
    bool is_own = false; /* as in hyc_frame */

    __host__ __device__ Tally(Place from, Place to) : from(from), to(to) {}

    void reserve(Resources &resources) {
        const hyc_frame *frame = resources.frame;
        sums.reserve(resources);
        gpu = *frame->gpu;
        is_own = frame->own_lists;
        for (int k = 0; frame->appender && k < frame->appender->replacement_count; k++)
            if (frame->appender->replacements[k].size == Size)
                size = frame->appender->replacements[k].by;
        room = is_own ? frame->count : frame->sizes[Size];
        if (!is_own && uint64_t(room) > uint64_t(highest<T>))
            room = int64_t(highest<T>);
    }

    __device__ __forceinline__ void begin() {
        if (!from.present)
            return;
        /* It is out of range only in a call that has failed. */
        __shared__ int64_t kept;
        if (threadIdx.x == 0)
            kept = int64_t(*static_cast<const T *>(from.address));
        __syncthreads();
        sums.start(kept < 0 ? 0 : kept);
        __syncthreads();
    }

    template <class At>
    __device__ __forceinline__ Pack<bool, At::length> blank(At) const {
        return {};
    }

    /* Every thread of the grid calls this. */
    template <int Length>
    __device__ __forceinline__ Places place(const Pack<bool, Length> &appended) {
        const unsigned taken = bits_of(appended);
        return {taken, sums.before(__popc(taken)), room};
    }

    __device__ __forceinline__ void end_block() {
        if (to.present && Sums::has_total())
            settle(sums.total);
    }

    __device__ __forceinline__ void gather() {
        sums.clear();
    }

  protected:
    template <int Length>
    static __device__ __forceinline__ unsigned bits_of(const Pack<bool, Length> &flags) {
        unsigned bits = 0;
        HYC_FOR_SPAN(k, Length) {
            bits |= unsigned(flags.at[k]) << k;
        }
        return bits;
    }

    __device__ __forceinline__ void settle(int64_t count) const {
        if (is_own)
            *static_cast<int64_t *>(to.address) = count;
        else
            *static_cast<T *>(to.address) = T(count < room ? count : room);
        if (count > room)
            report_count(gpu.mailbox, gpu.failed, Routine, size, count);
    }
};

/* A list that is appended to. */
template <class T>
struct Items : Operand {
    /* Larger items fill whole sectors as they are. */
    static constexpr size_t staged_bytes = sizeof(T) <= wide_bytes ? sizeof(T) : 0;

    T *list;

    __host__ __device__ Items(Place, Place to) : list(static_cast<T *>(to.address)) {}

    template <class At>
    __device__ __forceinline__ Pack<T, At::length> blank(At) const {
        return {};
    }

    /* Every lane of a warp calls this. Its items are put side by side in shared memory first, so
     * that they are stored together. */
    template <int Length>
    __device__ __forceinline__ void store(const Places &places,
                                          const Pack<T, Length> &items) const {
        if constexpr (Length == 1 || staged_bytes == 0) {
            put(list + places.first, places.room - places.first, places.taken, items);
        } else {
            const unsigned lane = threadIdx.x % warp_threads;
            const int64_t first = __shfl_sync(whole_warp, places.first, 0);
            const int own = int(places.first - first);
            int count = __shfl_sync(whole_warp, own + __popc(places.taken), warp_threads - 1);
            count = count < places.room - first
                        ? count
                        : int(first < places.room) * int(places.room - first);
            T *const staged = reinterpret_cast<T *>(staging_of_warp());
            put(staged + own, Length, places.taken, items);
            __syncwarp();
            for (int k = lane; k < count; k += warp_threads)
                list[first + k] = staged[k];
            __syncwarp();
        }
    }

    void reserve(Resources &resources) {
        warp_bytes = resources.staging_bytes_of_warp;
    }

  private:
    unsigned warp_bytes = 0;

    __device__ __forceinline__ char *staging_of_warp() const {
        return shared_memory() + threadIdx.x / warp_threads * warp_bytes;
    }

    template <class Room, int Length>
    static __device__ __forceinline__ void put(T *to, Room room, unsigned taken,
                                               const Pack<T, Length> &items) {
        int count = 0;
        HYC_FOR_SPAN(k, Length) {
            if (taken >> k & 1 && count < room)
                to[count++] = items.at[k];
        }
    }
};

} // namespace hyc::loops

#endif

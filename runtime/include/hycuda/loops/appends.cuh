/* The operands of a body that appends. Each thread holds its items in a pack. A Tally finds their
 * places, and each list of that count stores its own there. */
#ifndef HYCUDA_LOOPS_APPENDS_CUH
#define HYCUDA_LOOPS_APPENDS_CUH

#include <hycuda/loops/barrier.cuh>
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
struct Count : Operand {
    static constexpr bool is_ordered = true;

    Place from, to; /* the first only if the lists keep their items */
    hyc_mailbox *mailbox = nullptr;
    int64_t room = 0;
    int size = Size;     /* a step with arguments may have another count */
    bool is_own = false; /* as in hyc_frame */

    __host__ __device__ Count(Place from, Place to) : from(from), to(to) {}

    void reserve(Resources &resources) {
        const hyc_frame *frame = resources.frame;
        mailbox = frame->gpu->mailbox;
        is_own = frame->own_lists;
        for (int k = 0; frame->appender && k < frame->appender->replacement_count; k++)
            if (frame->appender->replacements[k].size == Size)
                size = frame->appender->replacements[k].by;
        room = is_own ? frame->count : frame->sizes[Size];
        if (!is_own && uint64_t(room) > uint64_t(highest<T>))
            room = int64_t(highest<T>);
    }

    template <class At>
    __device__ __forceinline__ Pack<bool, At::length> blank(At) const {
        return {};
    }

  protected:
    /* It is out of range only in a call that has failed. */
    __device__ __forceinline__ int64_t kept() const {
        const int64_t count = from.present ? int64_t(*static_cast<const T *>(from.address)) : 0;
        return count < 0 ? 0 : count;
    }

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
        if (count > room) {
            report_count(mailbox, hyc_this_block().failed, Routine, size, count);
            hyc_this_block().routine[threadIdx.x] = hyc_block_state::FAILED;
        }
    }
};

/* Gives items their places in the order of the indices. */
template <class T, int Size, int Routine>
struct Tally : Count<T, Size, Routine> {
    using Sums = Prefix<int64_t, unsigned>;
    static constexpr size_t signal_bytes = Sums::signal_bytes;

    Sums sums;

    using Count<T, Size, Routine>::Count;

    void reserve(Resources &resources) {
        Count<T, Size, Routine>::reserve(resources);
        sums.reserve(resources);
    }

    /* The block's other threads might read the count after the last block has stored it. */
    __device__ __forceinline__ void begin() {
        if (!this->from.present)
            return;
        __shared__ int64_t kept;
        if (threadIdx.x == 0)
            kept = this->kept();
        __syncthreads();
        sums.start(kept);
        __syncthreads();
    }

    /* Every thread of the grid calls this. */
    template <int Length>
    __device__ __forceinline__ Places place(const Pack<bool, Length> &appended) {
        const unsigned taken = this->bits_of(appended);
        return {taken, sums.before(__popc(taken)), this->room};
    }

    __device__ __forceinline__ void end_block() {
        if (this->to.present && Sums::has_total())
            this->settle(sums.total);
    }

    __device__ __forceinline__ void gather() {
        sums.clear();
    }
};

/* Gives them their places in the order of the blocks' asking. A task has at most one of these,
 * since the GridBarrier does the counting. */
template <class T, int Size, int Routine>
struct UnorderedTally : Count<T, Size, Routine> {
    /* Each warp asks for itself. That takes less time, but too many would queue at the count. */
    bool by_warps = false;

    using Count<T, Size, Routine>::Count;

    __device__ __forceinline__ void begin() {
        if (!this->from.present)
            return;
        if (threadIdx.x == 0)
            GridBarrier::get().items = this->kept();
        __syncthreads();
    }

    /* Every thread of a block calls this, or with `by_warps` of a warp. */
    template <int Length>
    __device__ __forceinline__ Places place(const Pack<bool, Length> &appended) {
        const unsigned taken = this->bits_of(appended), own = __popc(taken);
        const unsigned lane = threadIdx.x % warp_threads, last = warp_threads - 1;
        const unsigned up_to_lane = Length == 1
                                        ? __popc(__ballot_sync(whole_warp, own) << (last - lane))
                                        : sum_up_to_lane(own);
        const unsigned asked = lane == last ? up_to_lane : 0;
        GridBarrier &barrier = GridBarrier::get();
        const int64_t first =
            by_warps ? barrier.take_places(asked) : barrier.take_places_together(asked);
        return {taken, __shfl_sync(whole_warp, first, last) + (up_to_lane - own), this->room};
    }

    /* In each block's first thread, when a phase has ended. */
    __device__ __forceinline__ void conclude() const {
        GridBarrier &barrier = GridBarrier::get();
        const int64_t count = barrier.items;
        if (!this->to.present || (barrier.has_deferred && !barrier.has_failed))
            return;
        barrier.count_address = this->to.address;
        barrier.count = count;
        barrier.items = 0;
        barrier.has_failed |= count > this->room;
        this->settle(count);
    }
};

template <class Operand>
constexpr bool is_unordered = false;
template <class T, int Size, int Routine>
constexpr bool is_unordered<UnorderedTally<T, Size, Routine>> = true;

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
            const int lane = threadIdx.x % warp_threads;
            const int64_t first = __shfl_sync(whole_warp, places.first, 0);
            const int own = int(places.first - first);
            int count = __shfl_sync(whole_warp, own + __popc(places.taken), warp_threads - 1);
            count = count < places.room - first
                        ? count
                        : int(first < places.room) * int(places.room - first);
            T *const staged = reinterpret_cast<T *>(staging_of_warp());
            T *next = staged + own;
            HYC_FOR_SPAN(k, Length) {
                if (places.taken >> k & 1)
                    *next++ = items.at[k];
            }
            __syncwarp();
            T *const own_list = list + first + lane;
            HYC_FOR_SPAN(k, Length) {
                if (k % 4 == 0 && k * int{warp_threads} >= count)
                    break;
                if (k * int{warp_threads} + lane < count)
                    own_list[k * warp_threads] = staged[k * warp_threads + lane];
            }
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

    template <int Length>
    static __device__ __forceinline__ void put(T *to, int64_t room, unsigned taken,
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

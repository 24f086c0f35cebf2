/* The operands of a body that appends. Each thread holds its items in a pack. A Tally finds their
 * places, first in the staging and then in the lists, and each list of that count puts its own
 * there. */
#ifndef HYCUDA_LOOPS_APPENDS_CUH
#define HYCUDA_LOOPS_APPENDS_CUH

#include <hycuda/loops/barrier.cuh>
#include <hycuda/loops/counts.cuh>
#include <hycuda/loops/prefix.cuh>
#include <hycuda/loops/staging.cuh>

namespace hyc::loops {

/* Where a thread's items go. */
struct Places {
    unsigned taken; /* bit k: the k-th index of its span has appended */
    bool is_staged;
    int64_t first, room;
};

/* A list that is appended to. `Size` is that of its Count. */
template <class T, int Size>
struct Items : Operand {
    static constexpr size_t staged_bytes = sizeof(T);

    T *list;
    StagedValues<T> staged;

    __host__ __device__ Items(Place, Place to) : list(static_cast<T *>(to.address)) {}

    void reserve(Resources &resources) {
        staged.reserve(resources);
    }

    template <class At>
    __device__ __forceinline__ Pack<T, At::length> blank(At) const {
        return {};
    }

    template <int Length>
    __device__ __forceinline__ void store(const Places &places,
                                          const Pack<T, Length> &items) const {
        T *next = places.is_staged ? staged.at(unsigned(places.first)) : list + places.first;
        HYC_FOR_SPAN(k, Length) {
            if (places.taken >> k & 1 && (places.is_staged || next - list < places.room))
                *next++ = items.at[k];
        }
    }

    /* Every lane of a warp calls this, to move so many of its items from the staging. */
    __device__ __forceinline__ void move(unsigned from, int64_t to, unsigned count) const {
#pragma unroll 2
        for (unsigned k = threadIdx.x % warp_threads; k < count; k += warp_threads)
            list[to + k] = *staged.at(from + k);
    }
};

template <class Operand, int Size>
constexpr bool is_list_of = false;
template <class T, int Size>
constexpr bool is_list_of<Items<T, Size>, Size> = true;

/* Which of a thread's indices have appended, and how many of its warp's. */
struct Takers {
    unsigned own = 0, before_lane = 0, of_warp;

    /* Every lane of a warp makes one. A vote on each bit of the lanes' counts adds them up. */
    template <int Length>
    __device__ __forceinline__ explicit Takers(const Pack<bool, Length> &appended) {
        const unsigned earlier_lanes = (1U << threadIdx.x % warp_threads) - 1;
        unsigned count = 0;
        HYC_FOR_SPAN(k, Length) {
            own |= unsigned(appended.at[k]) << k;
            count += appended.at[k];
        }
#pragma unroll
        for (unsigned bit = 1; bit <= Length; bit *= 2)
            before_lane += bit * __popc(__ballot_sync(whole_warp, count & bit) & earlier_lanes);
        of_warp = sum_of_warp(count);
    }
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
    Staging staging;

    __host__ __device__ Count(Place from, Place to) : from(from), to(to) {}

    void reserve(Resources &resources) {
        const hyc_frame *frame = resources.frame;
        staging.reserve(resources);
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
    unsigned staged = 0; /* items of this warp, in the tile that it is filling */

    /* It is out of range only in a call that has failed. */
    __device__ __forceinline__ int64_t kept() const {
        const int64_t count = from.present ? int64_t(*static_cast<const T *>(from.address)) : 0;
        return count < 0 ? 0 : count;
    }

    __device__ __forceinline__ Places place_in_staging(const Takers &takers) {
        staged += takers.of_warp;
        return {takers.own, true, staging.start() + staged - takers.of_warp + takers.before_lane,
                0};
    }

    /* Moves a warp's items from the staging to the lists, as far as those have room. */
    template <class... Others>
    __device__ __forceinline__ void move_items(int64_t first, unsigned count,
                                               const Others &...others) const {
        count = first + count <= room ? count : first < room ? unsigned(room - first) : 0;
        __syncwarp();
        (move_list(first, count, others), ...);
        __syncwarp();
    }

    template <class Other>
    __device__ __forceinline__ void move_list([[maybe_unused]] int64_t first,
                                              [[maybe_unused]] unsigned count,
                                              [[maybe_unused]] const Other &other) const {
        if constexpr (is_list_of<Other, Size>)
            other.move(staging.start(), first, count);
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
    unsigned waiting = 0; /* items of this warp, in the earlier tile */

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
        sums.total = kept;
        __syncthreads();
    }

    /* Every lane of a warp calls this, or every thread of the grid if nothing is staged. */
    template <int Length>
    __device__ __forceinline__ Places place(const Pack<bool, Length> &appended) {
        const Takers takers(appended);
        if (this->staging.is_used)
            return this->place_in_staging(takers);
        return {takers.own, false, sums.before_warp(takers.of_warp) + takers.before_lane,
                this->room};
    }

    /* Stores the tile before the one that has just been staged. */
    template <int Length, class... Others>
    __device__ __forceinline__ void end_tile(bool, const Others &...others) {
        const int64_t first = sums.pass(this->staged);
        this->staging.turn();
        this->move_items(first, waiting, others...);
        waiting = this->staged;
        this->staged = 0;
    }

    __device__ __forceinline__ void end_block() {
        if (this->to.present && Sums::has_total())
            this->settle(sums.total);
    }

    __device__ __forceinline__ void gather() {
        sums.clear();
    }
};

/* Gives them their places in the order of the warps' asking. A task has at most one of these,
 * since the GridBarrier does the counting. */
template <class T, int Size, int Routine>
struct UnorderedTally : Count<T, Size, Routine> {
    using Count<T, Size, Routine>::Count;

    __device__ __forceinline__ void begin() {
        if (!this->from.present)
            return;
        if (threadIdx.x == 0)
            GridBarrier::get().items = this->kept();
        __syncthreads();
    }

    /* Every lane of a warp calls this. */
    template <int Length>
    __device__ __forceinline__ Places place(const Pack<bool, Length> &appended) {
        const Takers takers(appended);
        if (this->staging.is_used)
            return this->place_in_staging(takers);
        return {takers.own, false, ask_for(takers.of_warp, true) + takers.before_lane, this->room};
    }

    /* The staging is filled as one, until it might not hold another tile. At the end each block
     * asks only once, since all warps at a time would queue at the count. */
    template <int Length, class... Others>
    __device__ __forceinline__ void end_tile(bool is_last, const Others &...others) {
        if (!is_last && this->staged <= this->staging.length)
            return;
        this->move_items(ask_for(this->staged, !is_last), this->staged, others...);
        this->staged = 0;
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

  private:
    static __device__ __forceinline__ int64_t ask_for(unsigned of_warp, bool alone) {
        GridBarrier &barrier = GridBarrier::get();
        const unsigned asked = threadIdx.x % warp_threads == 0 ? of_warp : 0;
        const int64_t first =
            alone ? barrier.take_places(asked) : barrier.take_places_together(asked);
        return __shfl_sync(whole_warp, first, 0);
    }
};

template <class Operand>
constexpr bool is_unordered = false;
template <class T, int Size, int Routine>
constexpr bool is_unordered<UnorderedTally<T, Size, Routine>> = true;

} // namespace hyc::loops

#endif

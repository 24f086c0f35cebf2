/* A barrier for a grid whose blocks all run at once, which also counts unordered items.
 *
 * Blocks add their items and their arrival to one word. So the load that ends a block's wait also
 * gives it the total, and says whether any block has failed. Phases use two words in turn, and each
 * block remembers what they held, so nothing is cleared until the kernel ends. */
#ifndef HYCUDA_LOOPS_BARRIER_CUH
#define HYCUDA_LOOPS_BARRIER_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/program.h>

namespace hyc::loops {

/* It lies in shared memory. Only the block's first thread changes it, between two of its barriers.
 */
class GridBarrier {
    /* The fields of a word, from the lowest bit: arrivals, failures, deferral, items. */
    static constexpr int block_bits = 10, deferral_bit = 2 * block_bits, item_shift = 21;

  public:
    static constexpr unsigned most_blocks = (1 << block_bits) - 1;

    bool has_failed;   /* the same in all blocks, once they have waited */
    bool has_deferred; /* in the phase that has just ended, some block called `defer` */
    int64_t items;     /* up to this phase */

    /* The count that the latest phase gave, if any. This spares the next one a load. */
    const void *count_address;
    int64_t count;

    static __device__ __forceinline__ GridBarrier &get() {
        __shared__ GridBarrier only;
        return only;
    }

    /* Every thread calls this first. */
    __device__ __forceinline__ void open(hyc_barrier_words *all) {
        if (threadIdx.x == 0) {
            *this = {};
            has_failed = loops::has_failed<true>();
            words = all;
            word = all->phases;
            other_word = all->phases + 1;
        }
        __syncthreads();
    }

    /* Gives the place of so many items, if there are any. */
    __device__ __forceinline__ int64_t take_places(unsigned more) const {
        if (more == 0)
            return 0;
        return items + int64_t((add_to_word(uint64_t{more} << item_shift) - start) >> item_shift);
    }

    /* Likewise, for every thread of the block, which asks only once. */
    __device__ __forceinline__ int64_t take_places_together(unsigned more) {
        unsigned within = 0;
        if (more > 0)
            asm volatile("atom.shared.add.u32 %0, [%1], %2;"
                         : "=r"(within)
                         : "r"(unsigned(__cvta_generic_to_shared(&block_items + threadIdx.y))),
                           "r"(more)
                         : "memory");
        __syncthreads();
        if (threadIdx.x == 0) {
            block_place = take_places(block_items);
            block_items = 0;
        }
        __syncthreads();
        return block_place + within;
    }

    /* For any thread that leaves some work for the next phase. Gives that work's number. */
    __device__ __forceinline__ unsigned defer() {
        const unsigned number = atomicAdd(&words->deferred, 1) - deferred_before;
        if (number == 0)
            add_to_word(uint64_t{1} << deferral_bit);
        return number;
    }

    /* For every thread, in that next phase. */
    __device__ __forceinline__ unsigned take_deferred() {
        const unsigned all = *static_cast<volatile unsigned *>(&words->deferred);
        const unsigned fresh = all - deferred_before;
        __syncthreads();
        if (threadIdx.x == 0)
            deferred_before = all;
        return fresh;
    }

    /* Every thread of the grid calls this, and then sees the others' stores. Each block's first
     * thread calls `conclude` before the block goes on. */
    template <class Conclude>
    __device__ __forceinline__ void wait(Conclude conclude) {
        const bool failed = block_has_failed<true>();
        if (threadIdx.x == 0) {
            end_phase(failed);
            conclude();
        }
        __syncthreads();
    }

    __device__ __forceinline__ void wait() {
        wait([] {});
    }

  private:
    hyc_barrier_words *words;
    uint64_t *word, *other_word;
    uint64_t start, other_start; /* what those held before their phases */
    unsigned deferred_before;
    unsigned block_items;
    int64_t block_place;

    /* threadIdx.y is 0. If ptxas knew that all lanes had one address, it would first add up their
     * terms, though only one has any. */
    __device__ __forceinline__ uint64_t add_to_word(uint64_t more) const {
        uint64_t before;
        asm volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], %2;"
                     : "=l"(before)
                     : "l"(word + threadIdx.y), "l"(more)
                     : "memory");
        return before;
    }

    __device__ __forceinline__ void end_phase(bool failed) {
        uint64_t *const own = word, now;
        asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(own),
                     "l"(1 + (uint64_t{failed} << block_bits))
                     : "memory");
        const uint64_t before = start;
        const int64_t earlier = items;
        word = other_word;
        start = other_start;
        other_word = own;
        count_address = nullptr;
        do
            asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(now) : "l"(own) : "memory");
        while (((now - before) & most_blocks) != gridDim.x);
        const uint64_t added = now - before;
        other_start = now;
        has_failed = added >> block_bits & most_blocks;
        has_deferred = added >> deferral_bit & 1;
        items = earlier + int64_t(added >> item_shift);
    }
};

} // namespace hyc::loops

#endif

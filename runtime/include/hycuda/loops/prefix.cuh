/* Sums over all earlier threads of a grid, in one pass: what appends and scans are made of.
 *
 * All blocks run at once, and take tiles in turn. So between two tiles of one block lies one tile
 * of each other block, and the block's running sum grows by just their totals. Each block posts its
 * total as soon as it has it, and no block waits for another's running sum. The order of additions
 * depends on the grid alone, so sums of floating-point numbers repeat bit for bit. */
#ifndef HYCUDA_LOOPS_PREFIX_CUH
#define HYCUDA_LOOPS_PREFIX_CUH

#include <hycuda/loops/operands.cuh>

namespace hyc::loops {

/* Every lane gets the same sum. */
template <class T>
__device__ __forceinline__ T sum_of_warp(T value) {
#pragma unroll
    for (unsigned distance = warp_threads / 2; distance > 0; distance /= 2)
        value += static_cast<T>(__shfl_xor_sync(whole_warp, +value, distance));
    return value;
}

#if __CUDA_ARCH__ >= 800
template <>
__device__ __forceinline__ unsigned sum_of_warp(unsigned value) {
    return __reduce_add_sync(whole_warp, value);
}
#endif

/* The sum over this lane and the earlier ones. */
template <class T>
__device__ __forceinline__ T sum_up_to_lane(T value) {
#pragma unroll
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
        const T earlier = static_cast<T>(__shfl_up_sync(whole_warp, +value, distance));
        if (threadIdx.x % warp_threads >= distance)
            value += earlier;
    }
    return value;
}

/* `Term` holds the sum of one tile of every block. */
template <class Sum, class Term = Sum>
class Prefix {
    /* A block that posts has seen the posts of all others from two rounds earlier. By then they had
     * read its own from four rounds earlier. */
    static constexpr unsigned kept_rounds = 4;

  public:
    static constexpr size_t signal_bytes = kept_rounds * sizeof(Post<Term>); /* for each block */

    /* In the grid's last thread: the sum of everything so far. */
    Sum total = 0;

    void reserve(Resources &resources) {
        posts =
            static_cast<Post<Term> *>(reserve_signals(resources, resources.blocks * signal_bytes));
    }

    __device__ __forceinline__ void start(Sum carried) {
        total = running = carried;
    }

    /* Every thread of the grid calls this, once for each tile. */
    __device__ __forceinline__ Sum before(Term own) {
        __shared__ Term of_warp[warp_threads], of_others[warp_threads];
        const unsigned lane = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
        const Term up_to_lane = sum_up_to_lane(own);
        if (lane == warp_threads - 1)
            of_warp[warp] = up_to_lane;
        __syncthreads();
        const Term before_warp = sum_of_warp<Term>(lane < warp ? of_warp[lane] : Term(0));
        const Term since_last = sum_of_warp(exchange(before_warp + up_to_lane));
        if (lane == 0)
            of_others[warp] = since_last;
        __syncthreads();
        running += sum_of_warp<Term>(lane < blockDim.x / warp_threads ? of_others[lane] : Term(0));
        total = running + Term(before_warp + up_to_lane);
        const Term before_lane = static_cast<Term>(__shfl_up_sync(whole_warp, +up_to_lane, 1));
        return running + Term(before_warp + (lane > 0 ? before_lane : Term(0)));
    }

    static __device__ __forceinline__ bool has_total() {
        return blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1;
    }

    /* For every thread of the block that ends last, if there are several. */
    __device__ __forceinline__ void clear() {
        for (unsigned k = threadIdx.x; k < kept_rounds * gridDim.x; k += blockDim.x)
            posts[k].clear();
    }

  private:
    Post<Term> *posts = nullptr;
    Sum running = 0;    /* before this block's latest tile */
    Term last_tile = 0; /* that tile's total, in the block's last thread */
    unsigned round = 0;

    __device__ __forceinline__ Post<Term> &post_of(unsigned block, unsigned in_round) const {
        return posts[in_round % kept_rounds * gridDim.x + block];
    }

    /* Posts this tile's total, which the last thread has. Gives a thread's share of the totals from
     * the block's previous tile up to this one. */
    __device__ __forceinline__ Term exchange(Term up_to_thread) {
        Term share = last_tile;
        round++;
        if (threadIdx.x == blockDim.x - 1) {
            last_tile = up_to_thread;
            if (gridDim.x > 1)
                post_of(blockIdx.x, round).write(up_to_thread, round);
        }
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
            const unsigned its_round = round - (block > blockIdx.x);
            if (block != blockIdx.x && (block < blockIdx.x || round > 1))
                share += post_of(block, its_round).await(its_round);
        }
        return share;
    }
};

} // namespace hyc::loops

#endif

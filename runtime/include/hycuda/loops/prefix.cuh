/* Sums over all earlier warps of a grid, in one pass: what appends and scans are made of.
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

template <class T>
struct WarpSums {
    T before_lane, of_warp;

    /* Every lane of a warp makes one. */
    __device__ __forceinline__ explicit WarpSums(T own) {
        const T up_to_lane = sum_up_to_lane(own);
        of_warp = __shfl_sync(whole_warp, up_to_lane, warp_threads - 1);
        if constexpr (std::is_integral_v<T>) {
            before_lane = up_to_lane - own;
        } else {
            before_lane = __shfl_up_sync(whole_warp, up_to_lane, 1);
            before_lane = threadIdx.x % warp_threads > 0 ? before_lane : T(0);
        }
    }
};

/* `Term` holds the sum of one tile of every block. */
template <class Sum, class Term = Sum>
class Prefix {
    /* A block that posts has seen the posts of all others from two rounds earlier. By then they had
     * read its own from four rounds earlier. */
    static constexpr unsigned kept_rounds = 4;

  public:
    static constexpr size_t signal_bytes = kept_rounds * sizeof(Post<Term>); /* for each block */

    /* Up to the end of the latest tile that this block has collected. */
    Sum total = 0;

    void reserve(Resources &resources) {
        resources.needs_last_block |= resources.blocks > 1;
        posts =
            static_cast<Post<Term> *>(reserve_signals(resources, resources.blocks * signal_bytes));
    }

    /* Every thread of the grid calls this and `collect` by turns, with the total of its warp. */
    __device__ __forceinline__ void post(Term of_own_warp) {
        __shared__ Term of_warps[warp_threads];
        const Term each = share(of_warps, of_own_warp);
        before_warp = sum_of_warp<Term>(threadIdx.x % warp_threads < warp() ? each : Term(0));
        of_tile = sum_of_warp(each);
        round++;
        if (threadIdx.x == 0 && gridDim.x > 1)
            post_of(blockIdx.x, round).write(of_tile, round);
    }

    /* Gives the sum before this warp's part of the tile that was posted last, if any. */
    __device__ __forceinline__ Sum collect() {
        __shared__ Term of_warps[warp_threads];
        Term since_last = 0;
#pragma unroll 1
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
            const unsigned behind = block > blockIdx.x;
            if (block != blockIdx.x && round > behind)
                since_last += post_of(block, round - behind).await(round - behind);
        }
        const Sum before_tile = total + sum_of_warp(share(of_warps, sum_of_warp(since_last)));
        total = before_tile + of_tile;
        return before_tile + before_warp;
    }

    /* Both at once, for a thread's own term. */
    __device__ __forceinline__ Sum before(Term own) {
        const WarpSums<Term> sums(own);
        post(sums.of_warp);
        return collect() + sums.before_lane;
    }

    static __device__ __forceinline__ bool has_total() {
        return blockIdx.x == gridDim.x - 1 && threadIdx.x == 0;
    }

    /* For every thread of the block that ends last, if there are several. */
    __device__ __forceinline__ void clear() {
        for (unsigned k = threadIdx.x; k < kept_rounds * gridDim.x; k += blockDim.x)
            posts[k].clear();
    }

  private:
    Post<Term> *posts = nullptr;
    Term of_tile = 0, before_warp = 0; /* in the tile that was posted last */
    unsigned round = 0;

    __device__ __forceinline__ Post<Term> &post_of(unsigned block, unsigned in_round) const {
        return posts[in_round % kept_rounds * gridDim.x + block];
    }

    static __device__ __forceinline__ unsigned warp() {
        return threadIdx.x / warp_threads;
    }

    /* Lane k gets the value of warp k. */
    static __device__ __forceinline__ Term share(Term *of_warps, Term of_own_warp) {
        const unsigned lane = threadIdx.x % warp_threads;
        if (lane == 0)
            of_warps[warp()] = of_own_warp;
        __syncthreads();
        return lane < blockDim.x / warp_threads ? of_warps[lane] : Term(0);
    }
};

} // namespace hyc::loops

#endif

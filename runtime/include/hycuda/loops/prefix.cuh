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

constexpr unsigned tile_threads = 512;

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

/* The sum over this lane and the earlier ones, in each group of `Width` lanes. */
template <unsigned Width = warp_threads, class T>
__device__ __forceinline__ T sum_up_to_lane(T value) {
#pragma unroll
    for (unsigned distance = 1; distance < Width; distance *= 2) {
        const T earlier = static_cast<T>(__shfl_up_sync(whole_warp, +value, distance));
        if (threadIdx.x % Width >= distance)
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

    /* Every thread of the grid calls one of the next three for each tile. Given the total of its
     * warp, this one gives the sum before the warp's part of the previous tile, if any. */
    __device__ __forceinline__ Sum pass(Term of_own_warp) {
        const BlockSums sums = add_over_block(await_others(), of_own_warp);
        const Sum before = advance(sums);
        post(sums);
        return before;
    }

    /* The sum before the warp's part of this very tile, which waits for the earlier blocks. */
    __device__ __forceinline__ Sum before_warp(Term of_own_warp) {
        post(add_over_block(0, of_own_warp));
        return advance(add_over_block(await_others(), 0));
    }

    /* Likewise, for a thread's own term. */
    __device__ __forceinline__ Sum before(Term own) {
        const WarpSums<Term> sums(own);
        return before_warp(sums.of_warp) + sums.before_lane;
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
    struct BlockSums {
        Term of_others, of_tile, of_earlier_warps;
    };

    Post<Term> *posts = nullptr;
    Term of_tile = 0, of_earlier_warps = 0; /* in the tile that was posted last */
    unsigned round = 0;

    __device__ __forceinline__ Post<Term> &post_of(unsigned block, unsigned in_round) const {
        return posts[in_round % kept_rounds * gridDim.x + block];
    }

    __device__ __forceinline__ void post(const BlockSums &sums) {
        of_tile = sums.of_tile;
        of_earlier_warps = sums.of_earlier_warps;
        round++;
        if (threadIdx.x == 0 && gridDim.x > 1)
            post_of(blockIdx.x, round).write(of_tile, round);
    }

    /* This warp's share of the tiles between the two that the block has posted last. */
    __device__ __forceinline__ Term await_others() const {
        Term sum = 0;
#pragma unroll 1
        for (unsigned block = threadIdx.x; block < gridDim.x; block += tile_threads) {
            const unsigned behind = block > blockIdx.x;
            if (block != blockIdx.x && round > behind)
                sum += post_of(block, round - behind).await(round - behind);
        }
        return threadIdx.x / warp_threads * warp_threads < gridDim.x ? sum_of_warp(sum) : sum;
    }

    __device__ __forceinline__ Sum advance(const BlockSums &sums) {
        const Sum before_tile = total + sums.of_others;
        total = before_tile + of_tile;
        return before_tile + of_earlier_warps;
    }

    /* Each half of a warp adds up one of the two terms of all warps. */
    static __device__ __forceinline__ BlockSums add_over_block(Term of_others, Term of_own_warp) {
        constexpr unsigned warps = tile_threads / warp_threads;
        static_assert(2 * warps == warp_threads);
        __shared__ Term of_warps[2 * warps];
        const unsigned lane = threadIdx.x % warp_threads, warp = threadIdx.x / warp_threads;
        if (lane % warps == 0)
            of_warps[lane + warp] = lane == 0 ? of_own_warp : of_others;
        __syncthreads();
        const Term each = of_warps[lane];
        __syncthreads();
        const Term sum = sum_up_to_lane<warps>(each);
        const Term earlier = __shfl_sync(whole_warp, sum, warp - 1);
        return {__shfl_sync(whole_warp, sum, 2 * warps - 1),
                __shfl_sync(whole_warp, sum, warps - 1), warp > 0 ? earlier : Term(0)};
    }
};

} // namespace hyc::loops

#endif

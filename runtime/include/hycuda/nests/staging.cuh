/* What the methods that stage tiles in shared memory have in common. */
#ifndef HYCUDA_NESTS_STAGING_CUH
#define HYCUDA_NESTS_STAGING_CUH

#include <hycuda/nests/description.cuh>

namespace hyc::nests {

/* Copies into shared memory. From sm_80 on, that needs no register and no wait. */
template <class T>
__device__ __forceinline__ void start_copy(T *to, const T *from) {
#if __CUDA_ARCH__ >= 800
    if constexpr ((sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T)) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                         unsigned(__cvta_generic_to_shared(to))),
                     "l"(from), "n"(sizeof(T))
                     : "memory");
    } else
#endif
        *to = *from;
}

__device__ __forceinline__ void await_own_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Every thread of the block calls this, and then sees the copies of all. */
__device__ __forceinline__ void await_copies() {
    await_own_copies();
    __syncthreads();
}

/* This block's tile. The grid's x counts tiles along each row of them, then down each plane. */
struct TilePlace {
    int64_t plane, top, left;

    __device__ __forceinline__ TilePlace(int64_t height, int64_t width, int tile_height,
                                         int tile_width) {
        const unsigned down = divide_up(height, tile_height), across = divide_up(width, tile_width);
        plane = blockIdx.x / across / down;
        top = int64_t{blockIdx.x / across % down} * tile_height;
        left = int64_t{blockIdx.x % across} * tile_width;
    }
};

} // namespace hyc::nests

#endif

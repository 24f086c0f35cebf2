/* Where the items or terms of a tile wait for their places. A warp keeps its own in shared memory
 * while it runs the next tile. By then the other blocks have posted their totals, so no block
 * waits, and the warp stores whole lines. */
#ifndef HYCUDA_LOOPS_STAGING_CUH
#define HYCUDA_LOOPS_STAGING_CUH

#include <hycuda/loops/operands.cuh>

namespace hyc::loops {

/* Numbers a warp's places for two tiles. */
struct Staging {
    /* If not, as when an index has too many bytes, each pack is stored at once. */
    bool is_used = false;
    unsigned length = 0, half = 0; /* the places for one tile; the one that is being filled */

    void reserve(const Resources &resources) {
        length = resources.tile_length * warp_threads;
    }

    __device__ __forceinline__ unsigned start() const {
        return (threadIdx.x / warp_threads * 2 + half) * length;
    }

    /* On to the earlier tile, which is to be stored and then filled again. */
    __device__ __forceinline__ void turn() {
        half ^= 1;
    }
};

inline size_t staging_bytes(const Resources &resources, size_t of_index) {
    return 2 * resources.tile_length * resources.threads * of_index;
}

/* Those places for a block, as elements of some type. */
template <class T>
struct StagedValues {
    unsigned offset = 0;

    void reserve(Resources &resources) {
        offset = resources.staging_bytes;
        resources.staging_bytes += staging_bytes(resources, sizeof(T));
    }

    __device__ __forceinline__ T *at(unsigned place) const {
        return reinterpret_cast<T *>(shared_memory() + offset) + place;
    }
};

} // namespace hyc::loops

#endif

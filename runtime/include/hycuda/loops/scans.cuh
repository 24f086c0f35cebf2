/* The operand of a body that scans. Its pack holds the terms, which a prefix sum then replaces. */
#ifndef HYCUDA_LOOPS_SCANS_CUH
#define HYCUDA_LOOPS_SCANS_CUH

#include <hycuda/loops/prefix.cuh>

namespace hyc::loops {

/* `Number` is its place among the routine's scans. If the buffer ends with the total, `Bound` is
 * the size that bounds the loop, and otherwise -1. */
template <class T, int Number, int Bound>
struct Scanned : Element<T> {
    static_assert(std::is_arithmetic_v<T>, "a scan needs an integer type, float or double");
    using Sum = std::conditional_t<std::is_floating_point_v<T>, double,
                                   std::conditional_t<sizeof(T) == 8, uint64_t, unsigned>>;
    static constexpr bool is_ordered = true;
    static constexpr size_t signal_bytes = Prefix<Sum>::signal_bytes, staged_bytes = sizeof(T);

    using Element<T>::Element;

    void reserve(Resources &resources) {
        const hyc_frame *frame = resources.frame;
        sums.reserve(resources);
        warp_bytes = resources.staging_bytes_of_warp;
        if (frame->relay)
            relayed = &frame->relay->sums[Number];
        if (relayed && frame->first > 0)
            carried = std::is_floating_point_v<T> ? Sum(relayed->real) : Sum(relayed->bits);
        if constexpr (Bound >= 0) {
            if (this->stores && frame->first + frame->count == frame->sizes[Bound])
                last = this->to + frame->count;
        }
    }

    __device__ __forceinline__ void begin() {
        sums.start(carried);
    }

    /* Every thread of the grid calls this. */
    template <int Length>
    __device__ __forceinline__ void scan(Tile<Length> at, Pack<T, Length> &pack) {
        Sum own = 0;
        HYC_FOR_SPAN(k, Length) {
            own += Sum(at.has(k) ? pack.at[k] : T(0));
        }
        Sum sum = sums.before(own);
        HYC_FOR_SPAN(k, Length) {
            const T term = pack.at[k];
            pack.at[k] = T(sum);
            sum += Sum(term);
        }
        has_scanned = true;
    }

    /* Every lane of a warp calls this. Long packs pass through shared memory, so that each store of
     * the warp fills whole sectors. */
    template <int Length>
    __device__ __forceinline__ void store(Tile<Length> at, const Pack<T, Length> &pack) const {
        constexpr int words = sizeof pack % sizeof(uint4) == 0 ? sizeof pack / sizeof(uint4) : 0;
        if constexpr (words > 1) {
            const bool is_aligned = reinterpret_cast<uintptr_t>(this->to) % sizeof(uint4) == 0;
            if (this->stores && is_aligned && __all_sync(whole_warp, at.live == Length))
                return store_together<words>(this->to + at.offset(0), &pack);
        }
        Element<T>::store(at, pack);
    }

    __device__ __forceinline__ void end_block() {
        if (!has_scanned || !Prefix<Sum>::has_total())
            return;
        if (last)
            *last = T(sums.total);
        if (relayed && std::is_floating_point_v<T>)
            relayed->real = double(sums.total);
        else if (relayed)
            relayed->bits = uint64_t(sums.total);
    }

    __device__ __forceinline__ void gather() {
        sums.clear();
    }

  private:
    Prefix<Sum> sums;
    Sum carried = 0;
    hyc_sum *relayed = nullptr;
    T *last = nullptr;
    unsigned warp_bytes = 0;
    bool has_scanned = false; /* the kernel may be running only earlier members of its chain */

    /* Eight words fill the banks of shared memory. Lanes that would meet there reorder theirs. */
    template <int Words>
    static __device__ __forceinline__ unsigned swizzled(unsigned word) {
        static_assert((Words & (Words - 1)) == 0);
        return word ^ (word / 8 % Words);
    }

    template <int Words>
    __device__ __forceinline__ void store_together(T *own, const void *pack) const {
        const unsigned lane = threadIdx.x % warp_threads;
        uint4 *const staged =
            reinterpret_cast<uint4 *>(shared_memory() + threadIdx.x / warp_threads * warp_bytes);
        uint4 *const of_warp = reinterpret_cast<uint4 *>(own) - lane * Words;
        uint4 words[Words];
        memcpy(words, pack, sizeof words);
        HYC_FOR_SPAN(k, Words) {
            staged[swizzled<Words>(lane * Words + k)] = words[k];
        }
        __syncwarp();
        HYC_FOR_SPAN(k, Words) {
            of_warp[k * warp_threads + lane] = staged[swizzled<Words>(k * warp_threads + lane)];
        }
        __syncwarp();
    }
};

} // namespace hyc::loops

#endif

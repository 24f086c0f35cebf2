/* The operand of a body that scans. Its pack holds the terms, which a prefix sum then replaces. */
#ifndef HYCUDA_LOOPS_SCANS_CUH
#define HYCUDA_LOOPS_SCANS_CUH

#include <hycuda/loops/prefix.cuh>
#include <hycuda/loops/staging.cuh>

namespace hyc::loops {

/* `Number` is its place among the routine's scans. If the buffer ends with the total, `Bound` is
 * the size that bounds the loop, and otherwise -1. */
template <class T, int Number, int Bound>
struct Scanned : Element<T> {
    static_assert(std::is_arithmetic_v<T>, "a scan needs an integer type, float or double");
    using Sum = std::conditional_t<std::is_floating_point_v<T>, double,
                                   std::conditional_t<sizeof(T) == 8, uint64_t, unsigned>>;
    static constexpr bool is_ordered = true, likes_long_tiles = std::is_floating_point_v<T>;
    static constexpr size_t signal_bytes = Prefix<Sum>::signal_bytes, staged_bytes = sizeof(T);

    Staging staging;

    using Element<T>::Element;

    void reserve(Resources &resources) {
        const hyc_frame *frame = resources.frame;
        sums.reserve(resources);
        staging.reserve(resources);
        terms.reserve(resources);
        if (frame->relay)
            relayed = &frame->relay->sums[Number];
        if (relayed && frame->first > 0)
            sums.total = std::is_floating_point_v<T> ? Sum(relayed->real) : Sum(relayed->bits);
        if constexpr (Bound >= 0) {
            if (this->stores && frame->first + frame->count == frame->sizes[Bound])
                last = this->to + frame->count;
        }
    }

    /* Every thread of the grid calls this for its first pack of a tile, and every lane of a warp
     * for later ones. */
    template <int Length>
    __device__ __forceinline__ void scan(Tile<Length> at, Pack<T, Length> pack) {
        HYC_FOR_SPAN(k, Length) {
            pack.at[k] = at.has(k) ? pack.at[k] : T(0);
        }
        has_scanned = true;
        if (!staging.is_used)
            return store_sums(at, pack, sums.before(sum_of(pack)));
        staged<Length>(filling.packs) = {pack};
        filling.start = filling.packs++ == 0 ? at.start : filling.start;
        filling.live += at.live;
        own_sum += sum_of(pack);
    }

    /* The kernel may be running only earlier members of its chain. */
    template <class At>
    __device__ __forceinline__ void store(At at, const Pack<T, At::length> &pack) const {
        if (!has_scanned)
            Element<T>::store(at, pack);
    }

    /* Stores the tile before the one that has just been staged. */
    template <int Length, class... Others>
    __device__ __forceinline__ void end_tile(bool, const Others &...) {
        Sum before_pack = sums.pass(sum_of_warp(own_sum));
        staging.turn();
#pragma unroll 1
        for (int number = 0; number < waiting.packs; number++) {
            const Pack<T, Length> pack = staged<Length>(number).pack;
            const WarpSums<Sum> within(sum_of(pack));
            const int live = min(max(waiting.live - number * Length, 0), Length);
            store_sums(Tile<Length>{{0, waiting.start + number * Length * warp_threads}, live},
                       pack, before_pack + within.before_lane);
            before_pack += within.of_warp;
        }
        waiting = filling;
        filling = {};
        own_sum = 0;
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
    /* A thread's part of a tile. */
    struct Part {
        uint64_t start;
        int packs, live;
    };

    template <int Length>
    struct alignas(sizeof(T) * Length < wide_bytes ? sizeof(T) * Length : wide_bytes) Aligned {
        Pack<T, Length> pack;
    };

    Prefix<Sum> sums;
    StagedValues<T> terms;
    Part filling = {}, waiting = {};
    Sum own_sum = 0; /* of the part that it is filling */
    hyc_sum *relayed = nullptr;
    T *last = nullptr;
    bool has_scanned = false;

    template <int Length>
    __device__ __forceinline__ Aligned<Length> &staged(int number) const {
        const unsigned own = number * warp_threads + threadIdx.x % warp_threads;
        return *reinterpret_cast<Aligned<Length> *>(terms.at(staging.start() + own * Length));
    }

    template <int Length>
    static __device__ __forceinline__ Sum sum_of(const Pack<T, Length> &pack) {
        Sum sum = Sum(pack.at[0]);
        HYC_FOR_SPAN(k, Length - 1) {
            sum += Sum(pack.at[k + 1]);
        }
        return sum;
    }

    template <int Length>
    __device__ __forceinline__ void store_sums(Tile<Length> at, Pack<T, Length> pack,
                                               Sum sum) const {
        HYC_FOR_SPAN(k, Length) {
            const T term = pack.at[k];
            pack.at[k] = T(sum);
            sum += Sum(term);
        }
        Element<T>::store(at, pack);
    }
};

} // namespace hyc::loops

#endif

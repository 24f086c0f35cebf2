/* How a warp runs the points of ragged rows. */
#ifndef HYCUDA_NESTS_BATCH_CUH
#define HYCUDA_NESTS_BATCH_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

constexpr int ragged_threads = 128, ragged_warps = ragged_threads / warp_threads;

__device__ __forceinline__ int lane_in_warp() {
    return threadIdx.x % warp_threads;
}

/* The points that a warp runs at once: `steps` for each lane. */
template <class Nest>
struct Batch {
    static constexpr int last = index_at<Nest, Nest::hyc_form.rank - 1>;
    static constexpr int steps = is_light<Nest> ? 4 : 1, length = steps * warp_threads;
    static constexpr int resident_blocks = (is_light<Nest> ? 1536 : 512) / ragged_threads;

    Terms<Nest> terms[steps];

    /* Runs the first `count` places. The others get the identity. */
    template <class PointAt>
    __device__ __forceinline__ Batch(const ContextOf<Nest> &c, int count, PointAt point_at) {
        if (run_together(c, count, point_at))
            return;
#pragma unroll
        for (int s = 0; s < steps; s++)
            clear(terms[s]);
#pragma unroll 1
        for (int step = 0; step < steps && place(step) < count && !has_failed<Nest>(); step++) {
            Terms<Nest> own;
            clear(own);
            visit_point<Nest>(c, point_at(place(step)), own);
#pragma unroll
            for (int s = 0; s < steps; s++)
                if (s == step)
                    terms[s] = own;
        }
    }

    /* With no branch between the points: a place past the end repeats the last one. */
    template <class PointAt>
    __device__ __forceinline__ bool run_together([[maybe_unused]] const ContextOf<Nest> &c,
                                                 [[maybe_unused]] int count,
                                                 [[maybe_unused]] PointAt point_at) {
        bool doubt = true;
        if constexpr (steps > 1 && overlaps_points<Nest> && Nest::hyc_form.reduces) {
            doubt = false;
            Point points[steps];
#pragma unroll
            for (int s = 0; s < steps; s++) {
                points[s] = point_at(smaller(place(s), count - 1));
                doubt |= !may_try<Nest>(c, points[s]);
            }
            if (doubt)
                return false;
#pragma unroll
            for (int s = 0; s < steps; s++)
                terms[s] = run_point<Nest>(c, points[s], &doubt);
#pragma unroll
            for (int s = 0; s < steps; s++)
                if (place(s) >= count)
                    clear(terms[s]);
        }
        return !doubt;
    }

    static __device__ __forceinline__ int place(int step) {
        return step * warp_threads + lane_in_warp();
    }
};

/* Every lane of a warp calls this, and gets the totals of its team of 2^bits neighbours. */
template <template <class> class Of, class... T>
__device__ __forceinline__ void join_lanes([[maybe_unused]] Each<Of, List<T...>> &totals,
                                           int bits = warp_bits) {
#pragma unroll
    for (int bit = 0; bit < warp_bits && bit < bits; bit++)
        (exchange<T::mode>(get<T>(totals), 1 << bit), ...);
}

/* Every lane of a warp calls this. It is false if any has failed, or has ended on a failure. */
template <class Nest>
__device__ __forceinline__ bool is_warp_whole(bool is_stopped = false) {
    if constexpr (Nest::hyc_form.any_can_fail)
        return __ballot_sync(loops::whole_warp, !is_stopped && !has_failed<Nest>()) ==
               loops::whole_warp;
    else
        return true;
}

} // namespace hyc::nests

#endif

/* What a body needs to run in the phases of <hycuda/nests/gangs.cuh>. */
#ifndef HYCUDA_NESTS_PHASE_CUH
#define HYCUDA_NESTS_PHASE_CUH

#include <cstddef>
#include <type_traits>

/* Up to the body's loop, one round of it, and the rest. */
enum hyc_phase { hyc_entering, hyc_looping, hyc_leaving };

/* A `const` local is worked out anew in each phase. */
template <class To, class From>
__device__ __forceinline__ void hyc_carry([[maybe_unused]] To &to, [[maybe_unused]] From &from) {
    if constexpr (std::is_array_v<To>) {
#pragma unroll
        for (size_t k = 0; k < std::extent_v<To>; k++)
            hyc_carry(to[k], from[k]);
    } else if constexpr (!std::is_const_v<To>) {
        to = from;
    }
}

#endif

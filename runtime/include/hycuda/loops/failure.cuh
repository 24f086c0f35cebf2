/* Keeps bodies from running on bad data. After a false assertion the thread runs no further body,
 * and the call's later kernels run none at all. Where no body has an assertion, this is no code. */
#ifndef HYCUDA_LOOPS_FAILURE_CUH
#define HYCUDA_LOOPS_FAILURE_CUH

#ifndef HYC_BODY_KERNELS
#error "define HYC_BODY_KERNELS before any header of hycuda's"
#endif

#include <hycuda/kit/assertion.h>
#include <hycuda/loops/launch.cuh>

namespace hyc::loops {

/* In place of await_turn, for every thread of a kernel of bodies. Says whether an earlier kernel
 * has failed. The thread waits for that load only where it first tests the result. */
template <bool CanFail, Successor When = Successor::at_once>
__device__ __forceinline__ bool start_without_test(const hyc_gpu &gpu,
                                                   [[maybe_unused]] int routine = 0) {
    if constexpr (CanFail) {
        if (threadIdx.x == 0) {
            hyc_this_block().slot = &gpu.mailbox->report;
            hyc_this_block().failed = gpu.failed;
        }
        hyc_this_block().routine[threadIdx.x] = routine;
        __syncthreads();
    }
    await_turn<When>();
    return CanFail && *gpu.failed;
}

/* The same, but it leaves the result for has_failed. */
template <bool CanFail, Successor When = Successor::at_once>
__device__ __forceinline__ void start_kernel(const hyc_gpu &gpu) {
    if (start_without_test<CanFail, When>(gpu))
        hyc_this_block().routine[threadIdx.x] = hyc_block_state::FAILED;
}

template <bool CanFail>
__device__ __forceinline__ bool has_failed() {
    if constexpr (CanFail)
        return hyc_this_block().routine[threadIdx.x] == hyc_block_state::FAILED;
    else
        return false;
}

/* Whether this thread may run a routine's body. */
template <bool CanFail>
__device__ __forceinline__ bool enter_body([[maybe_unused]] int routine) {
    if (has_failed<CanFail>())
        return false;
    if constexpr (CanFail)
        hyc_this_block().routine[threadIdx.x] = routine;
    return true;
}

/* A barrier for the block, which also tells every thread whether any has failed. */
template <bool CanFail>
__device__ __forceinline__ bool block_has_failed() {
    if constexpr (CanFail) {
        return __syncthreads_or(has_failed<true>());
    } else {
        __syncthreads();
        return false;
    }
}

} // namespace hyc::loops

#endif

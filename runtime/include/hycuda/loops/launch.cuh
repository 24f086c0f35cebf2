/* How the kernels of chains and cycles start. */
#ifndef HYCUDA_LOOPS_LAUNCH_CUH
#define HYCUDA_LOOPS_LAUNCH_CUH

#include <cuda_runtime.h>
#include <hycuda/algorithm.h>

namespace hyc::loops {

/* Every kernel starts with this. It lets the next kernel of a graph be set up while this one runs,
 * and waits until the previous one has ended and its stores are visible. */
__device__ __forceinline__ void await_turn() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* A kernel that was compiled for an older card has no such wait, on whatever card it runs. */
template <class Kernel>
bool awaits_turn(Kernel *kernel) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess && attributes.ptxVersion >= 90;
}

template <bool CanFail>
__device__ __forceinline__ bool enter_body(int) {
    return true;
}

struct Grid {
    unsigned blocks, threads;
    size_t shared_bytes;
};

/* A failure stays in CUDA's last error, where the runtime looks for it. */
template <class... Arguments>
hyc_status launch(void (*kernel)(Arguments...), Grid grid, const hyc_frame *frame, hyc_call *call,
                  const Arguments &...arguments) {
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;

    cudaLaunchConfig_t config = {};
    config.gridDim = grid.blocks;
    config.blockDim = grid.threads;
    config.dynamicSmemBytes = grid.shared_bytes;
    config.stream = call->stream;
    config.attrs = &early;
    config.numAttrs = frame->recording && awaits_turn(kernel);

    const void *addresses[] = {&arguments...};
    cudaLaunchKernelExC(&config, reinterpret_cast<const void *>(kernel),
                        const_cast<void **>(addresses));
    return HYC_OK;
}

} // namespace hyc::loops

#endif

/* How the kernels of chains and loops start, and how they stop early. */
#ifndef HYCUDA_LOOPS_LAUNCH_CUH
#define HYCUDA_LOOPS_LAUNCH_CUH

#include <cuda_runtime.h>
#include <hycuda/algorithm.h>

namespace hyc::loops {

/* When the next kernel of a graph may be set up. At once is faster for brief kernels. But waiting
 * kernels then pile up, and large blocks get spread unevenly over the room that those leave. */
enum class Successor { at_once, once_running };

/* Programmatic dependent launch; every kernel starts with this. It waits until the previous kernel
 * has ended and its stores are visible. */
template <Successor When = Successor::at_once>
__device__ __forceinline__ void await_turn() {
#if __CUDA_ARCH__ >= 900
    if constexpr (When == Successor::at_once)
        asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if constexpr (When == Successor::once_running)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* A kernel that was compiled for an older card has no such wait, on whatever card it runs. */
template <class Kernel>
bool awaits_turn(Kernel *kernel) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess && attributes.ptxVersion >= 90;
}

__device__ __forceinline__ uint64_t now() {
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

/* Lets a loop on the GPU see that the host wants it to stop. Reading the mailbox crosses the bus,
 * so it is done about once a millisecond. */
struct StopPoll {
    uint64_t due; /* in nanoseconds */

    __device__ __forceinline__ void restart() {
        due = now() + 1000000;
    }

    __device__ __forceinline__ bool is_requested(const volatile hyc_mailbox *mailbox) {
        if (now() < due)
            return false;
        restart();
        return mailbox->stop;
    }
};

struct Grid {
    unsigned blocks, threads;
    size_t shared_bytes = 0;
    unsigned rows = 1;     /* of blocks */
    bool together = false; /* as in hyc_kernel */
};

/* Leaves out the blocks that would not run at once. If none would, the launch says why. */
template <class Kernel>
unsigned resident_blocks(Kernel *kernel, Grid grid, hyc_gpu *gpu) {
    const hyc_kernel described = {reinterpret_cast<const void *>(kernel),
                                  nullptr,
                                  {},
                                  grid.threads,
                                  grid.shared_bytes,
                                  false,
                                  false};
    const unsigned most = hyc_resident_blocks(gpu, &described);
    return most > 0 && most < grid.blocks ? most : grid.blocks;
}

template <class Kernel>
size_t raise_shared_limit(Kernel *kernel, hyc_gpu *gpu) {
    return hyc_raise_shared_limit(gpu, reinterpret_cast<const void *>(kernel));
}

template <class... Arguments>
hyc_status launch(void (*kernel)(Arguments...), Grid grid, hyc_gpu *gpu, int queue, bool early,
                  const Arguments &...arguments) {
    const void *addresses[] = {&arguments...};
    const hyc_kernel described = {reinterpret_cast<const void *>(kernel),
                                  addresses,
                                  {grid.blocks, grid.rows},
                                  grid.threads,
                                  grid.shared_bytes,
                                  early,
                                  grid.together};
    return hyc_launch_kernel(gpu, queue, &described);
}

} // namespace hyc::loops

#endif

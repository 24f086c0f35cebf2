/* The kernels that steer a loop in a graph. They are a module of their own, which is loaded only
 * where the driver has loop graphs. */
#include "backends/cuda/kernels.h"

#if HYC_HAS_LOOP_GRAPHS
#include <hycuda/loops/launch.cuh>

using hyc::loops::launch;
using hyc::loops::StopPoll;

namespace {

constexpr unsigned WARP = 32;

__global__ void start_loop(const __grid_constant__ hyc_loop start, hyc_loop *loop) {
    if (threadIdx.x == 0) {
        StopPoll poll;
        poll.restart();
        loop->next_poll = poll.due;
        loop->stops = false;
        loop->times = start.times;
        loop->node_count = start.node_count;
    }
    for (int k = threadIdx.x; k < start.node_count; k += blockDim.x)
        cudaGraphKernelNodeSetEnabled(loop->nodes[k] = start.nodes[k], true);
    for (int k = threadIdx.x; k < start.landing_count; k += blockDim.x)
        loop->landings[k] = start.landings[k];
}

/* The first warp tests the flag. The second polls for a stop, which the next gate then sees. */
__global__ void gate(const __grid_constant__ hyc_gate_node g) {
    if (threadIdx.x == WARP) {
        StopPoll poll = {g.loop->next_poll};
        if (poll.is_requested(g.mailbox))
            g.loop->stops = true;
        g.loop->next_poll = poll.due;
    }
    if (threadIdx.x >= WARP)
        return;
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    const bool stops = g.loop->stops; /* one load for the warp, so its threads agree */
    const int64_t times = g.loop->times - g.gate.last;
    const bool is_set =
        g.gate.flag && hyc_load({g.gate.bytes, HYC_UNSIGNED}, g.gate.flag).bits != 0;
    const int target = is_set ? g.gate.targets[1] : g.gate.targets[0];
    const bool ends = target < 0 || stops || times == 0;
    __syncwarp();
    if (threadIdx.x == 0 && g.gate.last) {
        g.loop->times = times;
        if (g.gate.base)
            *g.gate.base += g.gate.rounds;
    }
    if (!ends && target == 0)
        return;
    const int end = ends ? g.loop->node_count : g.loop->landings[target - 1];
    for (int k = g.next_node + threadIdx.x; k < end; k += WARP)
        cudaGraphKernelNodeSetEnabled(g.loop->nodes[k], false);
    if (threadIdx.x > 0 || !ends)
        return;
    cudaGraphSetConditional(g.again, 0);
    if (target < 0)
        g.mailbox->exit = -target;
}

} // namespace

hyc_status hyc_launch_loop_start(hyc_gpu *gpu, int queue, const hyc_loop *start, hyc_loop *loop) {
    return launch(start_loop, {1, 2 * WARP}, gpu, queue, false, *start, loop);
}

hyc_status hyc_launch_gate(hyc_gpu *gpu, int queue, const hyc_gate_node *g, bool early) {
    return launch(gate, {1, WARP + 1}, gpu, queue, early, *g);
}
#endif

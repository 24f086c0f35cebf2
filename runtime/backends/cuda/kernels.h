/* The runtime's own kernels. */
#ifndef HYC_CUDA_KERNELS_H
#define HYC_CUDA_KERNELS_H

#include "base/layouts.h"

#include <cuda_runtime_api.h>

/* While nodes, kernel nodes that a kernel can switch off, and early starts within a graph. */
#define HYC_LOOP_GRAPHS_VERSION 12040
#define HYC_HAS_LOOP_GRAPHS (CUDART_VERSION >= HYC_LOOP_GRAPHS_VERSION)

#ifdef __cplusplus
extern "C" {
#endif

/* Fails if the current GPU cannot run them. Says whether they may be launched `early`. */
cudaError_t hyc_load_kernels(bool *start_early);

/* `arrivals` is a word of GPU memory that is 0 between kernels; only a ticket needs it. */
hyc_status hyc_launch_moves(hyc_gpu *gpu, int queue, const hyc_batch *batch, unsigned *arrivals,
                            bool early);
hyc_status hyc_launch_strided_move(hyc_gpu *gpu, int queue, const hyc_strided_move *move);
hyc_status hyc_launch_combination(hyc_gpu *gpu, int queue, const hyc_combination *combination,
                                  bool early);
hyc_status hyc_launch_check(hyc_gpu *gpu, int queue, const hyc_count_check *check);

enum { HYC_LOOP_NODES = 384 };

#if HYC_HAS_LOOP_GRAPHS
/* The state of a graph with gates, in GPU memory. To jump means to switch off the nodes in between.
 */
typedef struct hyc_loop {
    int64_t times;
    uint64_t next_poll;
    bool stops;
    int node_count, landing_count;
    cudaGraphDeviceNode_t nodes[HYC_LOOP_NODES];
    uint16_t landings[HYC_LOOP_NODES]; /* the node that follows each */
} hyc_loop;

typedef struct hyc_gate_node {
    hyc_gate gate;
    cudaGraphConditionalHandle again;
    hyc_loop *loop;
    int next_node;
    hyc_mailbox *mailbox;
} hyc_gate_node;

/* Copies `start` to `loop`, and switches its nodes on. */
hyc_status hyc_launch_loop_start(hyc_gpu *gpu, int queue, const hyc_loop *start, hyc_loop *loop);
hyc_status hyc_launch_gate(hyc_gpu *gpu, int queue, const hyc_gate_node *node, bool early);
#endif

#ifdef __cplusplus
}
#endif

#endif

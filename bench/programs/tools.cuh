/* What several programs' CUDA needs. */
#ifndef BENCH_PROGRAMS_TOOLS_CUH
#define BENCH_PROGRAMS_TOOLS_CUH

#include "peer.hpp"

#include <hycuda/kernel.h>

#include <cub/block/block_reduce.cuh>
#include <cublas_v2.h>

namespace programs {

constexpr int THREADS = 256;
constexpr unsigned WARP = 0xffffffff;

inline unsigned blocks_for(int64_t count, int each = THREADS) {
    return (count + each - 1) / each;
}

inline int multiprocessors() {
    int count = 0;
    HYC_MUST(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

template <class T>
T *scratch(size_t count) {
    return (T *)gpu_bytes(count * sizeof(T));
}

inline cublasHandle_t cublas() {
    static cublasHandle_t handle;
    if (!handle)
        HYC_MUST(cublasCreate(&handle));
    return handle;
}

/* Records what `enqueue` puts on a stream, and gives the launch of that graph. */
template <class Enqueue>
Work as_graph(Enqueue enqueue) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    HYC_MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    HYC_MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    enqueue(stream);
    HYC_MUST(cudaStreamEndCapture(stream, &graph));
    HYC_MUST(cudaGraphInstantiate(&ready, graph));
    HYC_MUST(cudaGraphDestroy(graph));
    HYC_MUST(cudaStreamDestroy(stream));
    defer([=] { cudaGraphExecDestroy(ready); });
    return [=] { HYC_MUST(cudaGraphLaunch(ready, nullptr)); };
}

__device__ inline int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline int clamped(int i, int n) {
    return min(max(i, 0), n - 1);
}

/* Every thread of a block of THREADS calls it. */
__device__ inline void add_over_block(double *total, double term) {
    const double sum = cub::BlockReduce<double, THREADS>().Sum(term);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
    __syncthreads();
}

} // namespace programs

#endif

#include "../npb.h"

namespace programs::nas_ep {

constexpr int BATCH = 128, RINGS = 10;

static __global__ void draw(double *sums, int *rings) {
    __shared__ int counts[RINGS][32];
    for (int k = threadIdx.x; k < RINGS * 32; k += THREADS)
        counts[k / 32][k % 32] = 0;
    __syncthreads();
    uint64_t state = npb_skip(271828183, 2L * BATCH * thread_index());
    double sum_x = 0, sum_y = 0;
    for (int k = 0; k < BATCH; k++) {
        const double x = 2 * npb_draw(&state) - 1;
        const double y = 2 * npb_draw(&state) - 1;
        if (const double t = x * x + y * y; t <= 1) {
            const double scale = sqrt(-2 * log(t) / t);
            sum_x += x * scale;
            sum_y += y * scale;
            atomicAdd(&counts[int(fmax(fabs(x), fabs(y)) * scale)][threadIdx.x % 32], 1);
        }
    }
    add_over_block(sums, sum_x);
    add_over_block(sums + 1, sum_y);
    if (threadIdx.x < RINGS)
        atomicAdd(rings + threadIdx.x, cub::ThreadReduce(counts[threadIdx.x], ::cuda::std::plus()));
}

Peers cuda(int64_t pairs, double *sums, int *rings) {
    return {{"batches", as_graph([&](cudaStream_t stream) {
                 HYC_MUST(cudaMemsetAsync(sums, 0, 2 * sizeof(double), stream));
                 HYC_MUST(cudaMemsetAsync(rings, 0, RINGS * sizeof(int), stream));
                 draw<<<blocks_for(pairs / BATCH), THREADS, 0, stream>>>(sums, rings);
             })}};
}

} // namespace programs::nas_ep

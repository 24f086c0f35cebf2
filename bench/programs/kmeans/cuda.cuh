/* One pass a round. Each half of a warp adds its points to sums of its own, with no atomics. */
namespace programs::kmeans {

constexpr int K = 32, DIMS = 16, COPIES = THREADS / DIMS;

struct Round {
    double sums[K * DIMS];
    int counts[K], moved;
};

__device__ inline bool is_over(const Round *rounds, int round) {
    return round > 1 && rounds[round - 1].moved == 0;
}

__device__ inline int nearest_centre(const float4 *point, const float4 (*centres)[DIMS / 4]) {
    const float4 own[] = {point[0], point[1], point[2], point[3]};
    float least = INFINITY;
    int nearest = 0;
#pragma unroll 4
    for (int c = 0; c < K; c++) {
        float distance = 0;
#pragma unroll
        for (int d = 0; d < DIMS / 4; d++) {
            const float4 p = own[d], q = centres[c][d];
            for (const float gap : {p.x - q.x, p.y - q.y, p.z - q.z, p.w - q.w})
                distance += gap * gap;
        }
        nearest = distance < least ? c : nearest;
        least = fminf(least, distance);
    }
    return nearest;
}

/* THREADS divides n. */
static __global__ void assign(int n, const float *__restrict__ points, const float *centres,
                              int *labels, Round *rounds, int round) {
    __shared__ float4 staged[K][DIMS / 4];
    __shared__ float sums[K][COPIES][DIMS];
    __shared__ int counts[K];
    if (is_over(rounds, round))
        return;
    const int me = threadIdx.x, copy = me / DIMS, d = me % DIMS;
    for (int k = me; k < K * DIMS; k += THREADS)
        ((float *)staged)[k] = centres[k];
    for (int c = 0; c < K; c++)
        sums[c][copy][d] = 0;
    counts[me % K] = 0;
    __syncthreads();
    bool moved = false;
    for (int i = thread_index(); i < n; i += gridDim.x * THREADS) {
        const int label = nearest_centre((const float4 *)(points + i * DIMS), staged);
        moved |= label != labels[i];
        labels[i] = label;
        atomicAdd(counts + label, 1);
#pragma unroll
        for (int j = 0; j < DIMS; j++)
            sums[__shfl_sync(WARP, label, j, DIMS)][copy][d] += points[(i - d + j) * DIMS + d];
    }
    if (__syncthreads_or(moved) && me == 0)
        rounds[round].moved = 1;
    for (int k = me; k < K * DIMS; k += THREADS) {
        double sum = 0;
        for (int other = 0; other < COPIES; other++)
            sum += sums[k / DIMS][other][d];
        atomicAdd(rounds[round].sums + k, sum);
    }
    if (me < K)
        atomicAdd(rounds[round].counts + me, counts[me]);
}

static __global__ void update(float *centres, const Round *rounds, int round, int *rounds_run) {
    if (is_over(rounds, round))
        return;
    if (const int count = rounds[round].counts[threadIdx.x / DIMS]; count > 0)
        centres[threadIdx.x] = rounds[round].sums[threadIdx.x] / count;
    *rounds_run = round + 1;
}

Peers cuda(int n, int max_rounds, const float *points, float *centres, int *labels,
           int *rounds_run) {
    Round *rounds = scratch<Round>(max_rounds);
    const int grid = std::min<int>(4 * multiprocessors(), blocks_for(n));
    return {{"fused", as_graph([&](cudaStream_t stream) {
                 HYC_MUST(cudaMemsetAsync(rounds, 0, max_rounds * sizeof(Round), stream));
                 for (int k = 0; k < max_rounds; k++) {
                     assign<<<grid, THREADS, 0, stream>>>(n, points, centres, labels, rounds, k);
                     update<<<1, K * DIMS, 0, stream>>>(centres, rounds, k, rounds_run);
                 }
             })}};
}

} // namespace programs::kmeans

/* Kernels as a textbook has them, for work that no library does. */
#ifndef BENCH_NESTS_PEERS_CUH
#define BENCH_NESTS_PEERS_CUH

#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_store.cuh>

constexpr int PEER_THREADS = 256;

/* For blocks of 32 x 8 threads. */
inline dim3 peer_grid(int rows, int columns) {
    return dim3((columns + 31) / 32, (rows + 7) / 8);
}

static __global__ void plain_distances(const float *a, const float *b, float *c, int n) {
    const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || j >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += fabsf(a[i * n + k] - b[k * n + j]);
    c[i * n + j] = sum;
}

/* A thread to each body, with the others staged in shared memory. PEER_THREADS divides n. */
static __global__ void staged_forces(const float4 *bodies, float3 *pull, int n) {
    __shared__ float4 others[PEER_THREADS];
    const int i = blockIdx.x * PEER_THREADS + threadIdx.x;
    const float4 own = bodies[i];
    float3 sum = {0, 0, 0};
    for (int first = 0; first < n; first += PEER_THREADS) {
        others[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 32
        for (const float4 other : others) {
            const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
            const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
            const float scale = other.w * inverse * inverse * inverse;
            sum = {sum.x + x * scale, sum.y + y * scale, sum.z + z * scale};
        }
        __syncthreads();
    }
    pull[i] = sum;
}

static __global__ void lu_column(double *a, int n, int k) {
    const int i = k + 1 + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i * n + k] /= a[k * n + k];
}

static __global__ void lu_update(double *a, int n, int k) {
    const int i = k + 1 + blockIdx.y * blockDim.y + threadIdx.y;
    const int j = k + 1 + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && j < n)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
}

/* A block holds a row of up to 16 elements for each of its threads. */
template <int Threads>
__global__ void block_softmax(const float *a, float *p, int n) {
    constexpr int length = 16;
    using Reduce = cub::BlockReduce<float, Threads>;
    __shared__ typename Reduce::TempStorage storage;
    __shared__ float peak, total;
    const size_t row = size_t{blockIdx.x} * n;
    float own[length];
    cub::LoadDirectStriped<Threads>(threadIdx.x, a + row, own, n, -INFINITY);
    const float most = Reduce(storage).Reduce(own, [](float x, float y) { return fmaxf(x, y); });
    if (threadIdx.x == 0)
        peak = most;
    __syncthreads();
    for (float &value : own)
        value = expf(value - peak);
    const float sum = Reduce(storage).Sum(own);
    if (threadIdx.x == 0)
        total = sum;
    __syncthreads();
    const float scale = 1 / total;
    for (float &value : own)
        value *= scale;
    cub::StoreDirectStriped<Threads>(threadIdx.x, p + row, own, n);
}

#endif

/* The same work as the specs, in hand-written kernels over cuRAND and CUDA's own types. */
#ifndef BENCH_NUMBERS_GPU_PEERS_CUH
#define BENCH_NUMBERS_GPU_PEERS_CUH

/* So that the host can run cuRAND's generator too. */
#undef QUALIFIERS
#define QUALIFIERS static __forceinline__ __host__ __device__

#include <cuda_fp16.h>
#include <curand_kernel.h>

constexpr int PEER_THREADS = 256;

using philox = curandStatePhilox4_32_10_t;

/* With `Fours` it draws by curand_normal4, as an expert would. */
template <bool Fours>
struct path_peer {
    float drift, spread;
    int steps;

    __device__ float operator()(philox *g) const {
        float price = 1, sum = 0;
        const auto step = [&](float normal) { sum += price *= expf(drift + spread * normal); };
        for (int k = 0; k < steps; k += Fours ? 4 : 1) {
            if constexpr (Fours) {
                const float4 z = curand_normal4(g);
                step(z.x), step(z.y), step(z.z), step(z.w);
            } else {
                step(curand_normal(g));
            }
        }
        return fmaxf(sum / steps - 1, 0);
    }
};

struct end_peer {
    float drift, spread;

    __device__ float operator()(philox *g) const {
        const auto pay = [&](float normal) { return fmaxf(expf(drift + spread * normal) - 1, 0); };
        const float4 z = curand_normal4(g);
        return pay(z.x) + pay(z.y) + pay(z.z) + pay(z.w);
    }
};

struct dart_peer {
    __device__ float operator()(philox *g) const {
        const float x = curand_uniform(g), y = curand_uniform(g);
        return x * x + y * y <= 1;
    }
};

template <class Trial>
__global__ void sum_trials(int64_t n, uint64_t seed, Trial trial, double *total) {
    float own = 0;
    for (int64_t i = blockIdx.x * PEER_THREADS + threadIdx.x; i < n;
         i += gridDim.x * PEER_THREADS) {
        philox g;
        curand_init(seed, i, 0, &g);
        own += trial(&g);
    }
    for (int distance = 16; distance > 0; distance /= 2)
        own += __shfl_down_sync(~0U, own, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, own);
}

/* These two take 16 bytes a thread. */
static __global__ void mix_pairs(const float4 *a, const float4 *b, float4 *y) {
    const size_t k = size_t{blockIdx.x} * PEER_THREADS + threadIdx.x;
    const float4 p = a[k], q = b[k];
    y[k] = {p.x * q.x + p.y * q.y + 0.5F * p.x, p.y * q.x - p.x * q.y + 0.5F * p.y,
            p.z * q.z + p.w * q.w + 0.5F * p.z, p.w * q.z - p.z * q.w + 0.5F * p.w};
}

static __global__ void blend_eights(const uint4 *a, const uint4 *b, uint4 *y) {
    const size_t k = size_t{blockIdx.x} * PEER_THREADS + threadIdx.x;
    const uint4 words[] = {a[k], b[k]};
    const auto *pairs = reinterpret_cast<const __half2 *>(words);
    uint4 sum;
    for (int pair = 0; pair < 4; pair++)
        reinterpret_cast<__half2 *>(&sum)[pair] =
            __hfma2(__float2half2_rn(0.5F), pairs[pair], pairs[4 + pair]);
    y[k] = sum;
}

#endif

/* A thread slides along its samples in registers. Three vectors each keep the banks apart. */
namespace programs::fir {

constexpr int TAPS = 64, EACH = 12, BLOCK = 128, TILE = BLOCK * EACH;

static __global__ void __launch_bounds__(BLOCK)
    filter(int n, const float *__restrict__ weights, const float *__restrict__ signal,
           float *output) {
    __shared__ __align__(16) float tile[TILE + TAPS], taps[TAPS];
    const int me = threadIdx.x, first = blockIdx.x * TILE;
#pragma unroll
    for (int k = 0; k <= EACH; k++)
        if (const int at = k * BLOCK + me; at < TILE + TAPS)
            tile[at] = signal[min(first + at, n + TAPS - 2)];
    taps[me % TAPS] = weights[me % TAPS];
    __syncthreads();
    float4 window[(EACH + TAPS) / 4], sums[EACH / 4] = {};
#pragma unroll
    for (int k = 0; k < (EACH + TAPS) / 4; k++)
        window[k] = ((const float4 *)(tile + me * EACH))[k];
#pragma unroll
    for (int k = 0; k < TAPS; k++)
#pragma unroll
        for (int i = 0; i < EACH; i++)
            ((float *)sums)[i] += taps[k] * ((const float *)window)[i + k];
    __syncthreads();
    for (int k = 0; k < EACH / 4; k++)
        ((float4 *)(tile + me * EACH))[k] = sums[k];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < EACH; k++)
        if (const int at = k * BLOCK + me; first + at < n)
            output[first + at] = tile[at];
}

Peers cuda(int n, const float *weights, const float *signal, float *output) {
    return {{"tiles", [=] { filter<<<blocks_for(n, TILE), BLOCK>>>(n, weights, signal, output); }}};
}

} // namespace programs::fir

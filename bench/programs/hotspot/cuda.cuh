/* Rodinia's pyramid, in registers: a launch takes a tile with a ghost zone through DEPTH steps. */
#include "formulas.hpp"

namespace programs::hotspot {

constexpr int DEPTH = 8, WARPS = 8, ROWS = 8;
constexpr int WIDTH = 128 - 2 * DEPTH, HEIGHT = WARPS * ROWS - 2 * DEPTH;

/* A mirror image beyond the edge keeps it insulated. */
__device__ inline float4 load_mirrored(const float *grid, int n, int y, int x) {
    const float *row = grid + (y < 0 ? ~y : y < n ? y : 2 * n + ~y) * n;
    const float4 v = *(const float4 *)(row + (x < 0 ? -4 - x : x < n ? x : 2 * n - 4 - x));
    return x < 0 || x >= n ? float4{v.w, v.z, v.y, v.x} : v;
}

static __global__ void __launch_bounds__(32 * WARPS, 2)
    pyramid(int n, const float *__restrict__ power, const float *__restrict__ from, float *to) {
    __shared__ float4 tops[2][WARPS][32], bottoms[2][WARPS][32];
    const int lane = threadIdx.x, warp = threadIdx.y;
    const int x = blockIdx.x * WIDTH - DEPTH + 4 * lane;
    const int y = blockIdx.y * HEIGHT - DEPTH + ROWS * warp;
    float4 t[ROWS], p[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        t[r] = load_mirrored(from, n, y + r, x);
        p[r] = load_mirrored(power, n, y + r, x);
    }
#pragma unroll
    for (int step = 0; step < DEPTH; step++) {
        tops[step % 2][warp][lane] = t[0];
        bottoms[step % 2][warp][lane] = t[ROWS - 1];
        __syncthreads();
        float4 up = bottoms[step % 2][max(warp - 1, 0)][lane];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const float4 c = t[r];
            const float4 down = r + 1 < ROWS ? t[r + 1] : tops[step % 2][(warp + 1) % WARPS][lane];
            const float west = __shfl_up_sync(WARP, c.w, 1), east = __shfl_down_sync(WARP, c.x, 1);
            t[r] = {conducted(c.x, west + c.y, up.x + down.x, p[r].x),
                    conducted(c.y, c.x + c.z, up.y + down.y, p[r].y),
                    conducted(c.z, c.y + c.w, up.z + down.z, p[r].z),
                    conducted(c.w, c.z + east, up.w + down.w, p[r].w)};
            up = c;
        }
    }
    if (unsigned(4 * lane - DEPTH) >= WIDTH || x >= n)
        return;
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (unsigned(ROWS * warp + r - DEPTH) < HEIGHT && y + r < n)
            *(float4 *)(to + (y + r) * n + x) = t[r];
}

Peers cuda(int n, int steps, const float *power, float *t) {
    float *next = scratch<float>(size_t(n) * n);
    const dim3 grid(blocks_for(n, WIDTH), blocks_for(n, HEIGHT)), block(32, WARPS);
    return {{"pyramid", as_graph([&](cudaStream_t stream) {
                 for (int step = 0; step < steps; step += DEPTH, std::swap(t, next))
                     pyramid<<<grid, block, 0, stream>>>(n, power, t, next);
             })}};
}

} // namespace programs::hotspot

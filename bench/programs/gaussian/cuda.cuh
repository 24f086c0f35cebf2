/* One kernel. A thread blurs a column in registers, and then four pixels of a row at a time. */
namespace programs::gaussian {

constexpr int RADIUS = 8, TAPS = 2 * RADIUS + 1, WIDTH = 128 - 2 * RADIUS, HEIGHT = 32;

template <int COUNT>
__device__ void slide(const float *weights, const float *from, float *to) {
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        to[i] = 0;
#pragma unroll
        for (int k = 0; k < TAPS; k++)
            to[i] += weights[k] * from[i + k];
    }
}

/* 4 divides cols. */
static __global__ void __launch_bounds__(128)
    blur(int rows, int cols, const float *__restrict__ taps, const float *__restrict__ image,
         float *blurred) {
    __shared__ float4 tile[HEIGHT][32];
    const int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH, lane = threadIdx.x % 32;
    float weights[TAPS], column[HEIGHT + 2 * RADIUS], down[HEIGHT];
    for (int k = 0; k < TAPS; k++)
        weights[k] = taps[k];
    const int x = clamped(left - RADIUS + threadIdx.x, cols);
#pragma unroll
    for (int y = 0; y < HEIGHT + 2 * RADIUS; y++)
        column[y] = image[clamped(top - RADIUS + y, rows) * cols + x];
    slide<HEIGHT>(weights, column, down);
#pragma unroll
    for (int y = 0; y < HEIGHT; y++)
        ((float *)tile[y])[threadIdx.x] = down[y];
    __syncthreads();
    if (4 * lane >= WIDTH || left + 4 * lane >= cols)
        return;
    for (int y = threadIdx.x / 32; y < min(HEIGHT, rows - top); y += 4) {
        float4 row[1 + RADIUS / 2], across;
        for (int k = 0; k <= RADIUS / 2; k++)
            row[k] = tile[y][lane + k];
        slide<4>(weights, (const float *)row, (float *)&across);
        *(float4 *)(blurred + (top + y) * cols + left + 4 * lane) = across;
    }
}

Peers cuda(int rows, int cols, const float *weights, const float *image, float *blurred) {
    return {{"fused tiles", [=] {
                 blur<<<dim3(blocks_for(cols, WIDTH), blocks_for(rows, HEIGHT)), 128>>>(
                     rows, cols, weights, image, blurred);
             }}};
}

} // namespace programs::gaussian

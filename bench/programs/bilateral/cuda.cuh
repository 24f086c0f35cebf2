/* A thread takes four pixels of a column, from a tile in shared memory, with the fast exponential.
 */
namespace programs::bilateral {

constexpr int RADIUS = 3, SIDE = 32, ROWS = 4, PADDED = SIDE + 2 * RADIUS;

__device__ inline float power_of_two(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/* `distance` and `contrast` are for powers of two. */
static __global__ void filter(int rows, int cols, float distance, float contrast,
                              const float *__restrict__ image, float *smooth) {
    __shared__ float tile[PADDED][PADDED];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    for (int k = threadIdx.x; k < PADDED * PADDED; k += THREADS)
        tile[k / PADDED][k % PADDED] = image[clamped(top + k / PADDED - RADIUS, rows) * cols +
                                             clamped(left + k % PADDED - RADIUS, cols)];
    __syncthreads();
    const int x = threadIdx.x % SIDE, first = threadIdx.x / SIDE * ROWS;
#pragma unroll
    for (int y = first; y < first + ROWS; y++) {
        float sum = 0, weights = 0;
#pragma unroll
        for (int k = 0; k < 49; k++) {
            const int i = k / 7 - RADIUS, j = k % 7 - RADIUS;
            const float other = tile[y + RADIUS + i][x + RADIUS + j];
            const float gap = other - tile[y + RADIUS][x + RADIUS];
            const float weight = power_of_two(-distance * (i * i + j * j) - contrast * gap * gap);
            sum += weight * other;
            weights += weight;
        }
        if (top + y < rows && left + x < cols)
            smooth[(top + y) * cols + left + x] = sum / weights;
    }
}

Peers cuda(int rows, int cols, float distance, float contrast, const float *image, float *smooth) {
    return {{"tiles", [=] {
                 filter<<<dim3(blocks_for(cols, SIDE), blocks_for(rows, SIDE)), THREADS>>>(
                     rows, cols, distance * M_LOG2E, contrast * M_LOG2E, image, smooth);
             }}};
}

} // namespace programs::bilateral

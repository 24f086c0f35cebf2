/* One kernel makes a tile's conductances in shared memory, and then its pixels. */
#include "formulas.hpp"

namespace programs::srad {

constexpr int WIDTH = 63, HEIGHT = 31, ROWS = 8;

static __global__ void sample(int n, const float *image, double *moments) {
    const int i = thread_index();
    const float value = image[i / CORNER * n + i % CORNER];
    add_over_block(moments, value);
    add_over_block(moments + 1, value * value);
}

static __global__ void step(int n, float lambda, const double *moments,
                            const float *__restrict__ image, float *next) {
    __shared__ float c[HEIGHT + 1][WIDTH + 1];
    const int column = threadIdx.x, first = threadIdx.y * ROWS;
    const int x = blockIdx.x * WIDTH + column, y = blockIdx.y * HEIGHT + first;
    const auto at = [=](int row, int dx) {
        return image[clamped(row, n) * n + clamped(x + dx, n)];
    };
    const float speckle = speckle_of(moments[0], moments[1]);
    Cross crosses[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        crosses[r] = {at(y + r, 0), at(y + r - 1, 0), at(y + r + 1, 0), at(y + r, -1),
                      at(y + r, 1)};
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        c[first + r][column] = conductance(crosses[r], speckle);
    __syncthreads();
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (const int row = first + r; column < WIDTH && row < HEIGHT && x < n && y + r < n)
            next[(y + r) * n + x] = diffused(crosses[r], lambda, c[row][column], c[row + 1][column],
                                             c[row][column + 1]);
}

Peers cuda(int n, int steps, float lambda, float *image) {
    float *next = scratch<float>(n * n);
    double *moments = scratch<double>(2 * steps);
    const dim3 grid(blocks_for(n, WIDTH), blocks_for(n, HEIGHT));
    const dim3 block(WIDTH + 1, (HEIGHT + 1) / ROWS);
    return {{"fused tiles", as_graph([&](cudaStream_t stream) {
                 HYC_MUST(cudaMemsetAsync(moments, 0, 2 * steps * sizeof(double), stream));
                 for (int k = 0; k < steps; k++, moments += 2, std::swap(image, next)) {
                     sample<<<blocks_for(CORNER * CORNER), THREADS, 0, stream>>>(n, image, moments);
                     step<<<grid, block, 0, stream>>>(n, lambda, moments, image, next);
                 }
             })}};
}

} // namespace programs::srad

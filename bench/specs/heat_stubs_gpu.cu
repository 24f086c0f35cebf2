/* heat's kernel, which the textbook peer launches too. */
#include "heat_stubs_routines.h"

#include <hycuda/kernel.h>

/* Floats that are not negative have the order of their bits. */
HYC_KERNEL(diffuse)(const float *u, float *next, int rows, int cols, float rate, int *change) {
    __shared__ int largest;
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int k = y * cols + x;
    bool first = threadIdx.x == 0 && threadIdx.y == 0;
    if (first)
        largest = 0;
    __syncthreads();
    float difference = 0;
    if (x < cols && y < rows) {
        float value = u[k];
        if (y > 0 && y < rows - 1 && x > 0 && x < cols - 1)
            value += rate * (u[k - 1] + u[k + 1] + u[k - cols] + u[k + cols] - 4 * u[k]);
        difference = fabsf(value - u[k]);
        next[k] = value;
    }
    for (int step = 16; step > 0; step /= 2)
        difference = fmaxf(difference, __shfl_down_sync(~0U, difference, step));
    if (threadIdx.x == 0)
        atomicMax(&largest, __float_as_int(difference));
    __syncthreads();
    if (first)
        atomicMax(change, largest);
}

hyc_status heat_stubs_diffuse_gpu(const heat_stubs_diffuse_Args *a, hyc_call *call) {
    dim3 block(32, 16), grid((a->cols + block.x - 1) / block.x, (a->rows + block.y - 1) / block.y);
    diffuse<<<grid, block, 0, call->stream>>>(a->u, a->next, a->rows, a->cols, a->params.rate,
                                              (int *)a->change);
    return HYC_OK;
}

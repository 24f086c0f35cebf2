/* kmeans' kernels, which the textbook peer launches too. */
#include "kmeans_stubs_routines.h"

#include <hycuda/kernel.h>

/* A block has a thread for each number of the centres. */
enum { THREADS = 256, MOST_BLOCKS = 1024 };

static __device__ int nearest_centre(const float *point, const float *centres, int k, int dims) {
    int nearest = 0;
    float least = INFINITY;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int d = 0; d < dims; d++) {
            float gap = point[d] - centres[c * dims + d];
            distance += gap * gap;
        }
        if (distance < least)
            least = distance, nearest = c;
    }
    return nearest;
}

/* Each block adds up its points in shared memory first. */
HYC_KERNEL(assign)(kmeans_stubs_assign_Args a) {
    __shared__ double sums[THREADS];
    __shared__ int counts[THREADS], moved;
    int t = threadIdx.x, k = a.k, dims = a.dims;
    sums[t] = counts[t] = moved = 0;
    __syncthreads();
    HYC_GRID_STRIDE(i, a.n) {
        int nearest = nearest_centre(a.points + i * dims, a.centres, k, dims);
        if (a.labels[i] != nearest)
            moved = 1;
        a.labels[i] = nearest;
        for (int d = 0; d < dims; d++)
            atomicAdd(&sums[nearest * dims + d], (double)a.points[i * dims + d]);
        atomicAdd(&counts[nearest], 1);
    }
    __syncthreads();
    if (t < k * dims)
        atomicAdd(&a.sums[t], sums[t]);
    if (t < k)
        atomicAdd(&a.counts[t], counts[t]);
    if (t == 0 && moved)
        *a.moved = 1;
}

hyc_status kmeans_stubs_assign_gpu(const kmeans_stubs_assign_Args *a, hyc_call *call) {
    if (a->k * a->dims > THREADS)
        return hyc_fail(call, "the centres have more than %d numbers", THREADS);
    assign<<<hyc_min((a->n + THREADS - 1) / THREADS, MOST_BLOCKS), THREADS, 0, call->stream>>>(*a);
    return HYC_OK;
}

HYC_KERNEL(update)(kmeans_stubs_update_Args a) {
    int t = threadIdx.x, count = a.counts[t / a.dims];
    if (count > 0)
        a.centres[t] = a.sums[t] / count;
}

hyc_status kmeans_stubs_update_gpu(const kmeans_stubs_update_Args *a, hyc_call *call) {
    update<<<1, a->k * a->dims, 0, call->stream>>>(*a);
    return HYC_OK;
}

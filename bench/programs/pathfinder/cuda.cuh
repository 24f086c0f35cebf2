/* Rodinia's pyramid: a launch takes a strip with a ghost zone down DEPTH rows. */
namespace programs::pathfinder {

constexpr int DEPTH = 20, WIDTH = 4 * THREADS - 2 * DEPTH;

/* `from` is nullptr above the first row. */
static __global__ void descend(int cols, const int *__restrict__ wall, const int *from, int *to) {
    __shared__ int firsts[2][THREADS + 1], lasts[2][THREADS + 1];
    const int me = threadIdx.x, x = blockIdx.x * WIDTH - DEPTH + 4 * me;
    const bool inside = x >= 0 && x < cols;
    const int4 far = {1 << 20, 1 << 20, 1 << 20, 1 << 20};
    int4 cost = !inside ? far : from ? *(const int4 *)(from + x) : int4{}, steps[DEPTH];
#pragma unroll
    for (int row = 0; row < DEPTH; row++)
        steps[row] = inside ? *(const int4 *)(wall + size_t(row) * cols + x) : far;
#pragma unroll
    for (int row = 0; row < DEPTH; row++) {
        firsts[row % 2][me] = cost.x;
        lasts[row % 2][me + 1] = cost.w;
        __syncthreads();
        const int middle = min(cost.y, cost.z);
        cost = {steps[row].x + min(lasts[row % 2][me], min(cost.x, cost.y)),
                steps[row].y + min(cost.x, middle), steps[row].z + min(middle, cost.w),
                steps[row].w + min(min(cost.z, cost.w), firsts[row % 2][me + 1])};
    }
    if (inside && unsigned(4 * me - DEPTH) < WIDTH)
        *(int4 *)(to + x) = cost;
}

Peers cuda(int rows, int cols, const int *wall, int *cost) {
    int *next = scratch<int>(cols);
    if (rows / DEPTH % 2)
        std::swap(cost, next);
    return {{"pyramid", as_graph([&](cudaStream_t stream) {
                 for (size_t row = 0; row < size_t(rows); row += DEPTH, std::swap(cost, next))
                     descend<<<blocks_for(cols, WIDTH), THREADS, 0, stream>>>(
                         cols, wall + row * cols, row ? cost : nullptr, next);
             })}};
}

} // namespace programs::pathfinder

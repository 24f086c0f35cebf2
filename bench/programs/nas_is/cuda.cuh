#include <cub/device/device_scan.cuh>

namespace programs::nas_is {

static __global__ void change(int *keys, int max_key, int turn) {
    keys[turn] = turn;
    keys[turn + 10] = max_key - turn;
}

static __global__ void tally(const int4 *keys, int *counts) {
    const int4 four = keys[thread_index()];
    for (const int key : {four.x, four.y, four.z, four.w})
        atomicAdd(counts + key, 1);
}

static __global__ void note(const int *tested, const int *keys, const int *smaller, int *ranks) {
    ranks[threadIdx.x] = smaller[keys[tested[threadIdx.x]]];
}

Peers cuda(int n, int max_key, const int *tested, int *keys, int *ranks) {
    int *counts = scratch<int>(max_key);
    size_t bytes = 0;
    HYC_MUST(cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts, max_key));
    void *workspace = gpu_bytes(bytes);
    return {{"atomics, CUB", as_graph([&](cudaStream_t stream) {
                 for (int turn = 1; turn <= 10; turn++) {
                     change<<<1, 1, 0, stream>>>(keys, max_key, turn);
                     HYC_MUST(cudaMemsetAsync(counts, 0, max_key * sizeof(int), stream));
                     tally<<<blocks_for(n / 4), THREADS, 0, stream>>>((const int4 *)keys, counts);
                     HYC_MUST(
                         cub::DeviceScan::ExclusiveSum(workspace, bytes, counts, max_key, stream));
                     note<<<1, 5, 0, stream>>>(tested, keys, counts, ranks + 5 * (turn - 1));
                 }
             })}};
}

} // namespace programs::nas_is

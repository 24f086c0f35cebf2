/* CUB's calls, with their storage allocated beforehand. */
#include "bench/sorts/peers.h"

#include <hycuda/kernel.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace {

template <class Call>
void with_storage(Call call) {
    size_t bytes = size_t{256} << 20;
    static void *storage;
    if (!storage)
        HYC_MUST(cudaMalloc(&storage, bytes));
    HYC_MUST(call(storage, bytes));
    HYC_MUST(cudaDeviceSynchronize());
}

template <class Key>
bool sort_alone(Key *keys, Key *spare, int n) {
    cub::DoubleBuffer<Key> both(keys, spare);
    with_storage([&](void *storage, size_t bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, both, n);
    });
    return both.selector;
}

bool sort_pairs(uint64_t *keys, unsigned *values, uint64_t *spare, unsigned *spare_values, int n) {
    cub::DoubleBuffer<uint64_t> both_keys(keys, spare);
    cub::DoubleBuffer<unsigned> both_values(values, spare_values);
    with_storage([&](void *storage, size_t bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, both_keys, both_values, n);
    });
    return both_keys.selector;
}

struct IsBelow {
    int limit;

    __device__ bool operator()(int x) const {
        return x < limit;
    }
};

void filter(const int *x, int *kept, int64_t *count, int n, int limit) {
    with_storage([&](void *storage, size_t bytes) {
        return cub::DeviceSelect::If(storage, bytes, x, kept, count, n, IsBelow{limit});
    });
}

template <class T>
void prefix(const T *x, T *below, int n) {
    with_storage([&](void *storage, size_t bytes) {
        return cub::DeviceScan::ExclusiveSum(storage, bytes, x, below, n);
    });
}

__device__ float top;

void peak(const float *x, int64_t *where, int n) {
    static float *address;
    if (!address)
        HYC_MUST(cudaGetSymbolAddress((void **)&address, top));
    with_storage([&](void *storage, size_t bytes) {
        return cub::DeviceReduce::ArgMax(storage, bytes, x, address, where, n);
    });
}

/* CUB's segmented form gives each row a block, so this plain kernel is the faster peer. */
template <int Lanes>
__global__ void peaks_kernel(const float *x, int *where, int m, int n) {
    const int64_t row = (int64_t{blockIdx.x} * blockDim.x + threadIdx.x) / Lanes;
    float best = -INFINITY;
    int at = 0;
    for (int j = threadIdx.x % Lanes; j < n && row < m; j += Lanes) {
        const float value = x[row * n + j];
        at = value > best ? j : at;
        best = fmaxf(best, value);
    }
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
        const float value = __shfl_xor_sync(~0u, best, distance);
        const int its = __shfl_xor_sync(~0u, at, distance);
        at = value > best || (value == best && its < at) ? its : at;
        best = fmaxf(best, value);
    }
    if (threadIdx.x % Lanes == 0 && row < m)
        where[row] = at;
}

void row_peaks(const float *x, int *where, int m, int n) {
    if (n < 32)
        peaks_kernel<1><<<m / 256 + 1, 256>>>(x, where, m, n);
    else
        peaks_kernel<32><<<m / 8 + 1, 256>>>(x, where, m, n);
    HYC_MUST(cudaDeviceSynchronize());
}

} // namespace

const peers gpu_peers = {"CUB",    sort_alone<unsigned>, sort_alone<float>, sort_pairs,
                         filter,   prefix<int>,          prefix<float>,     peak,
                         row_peaks};

/* A thread has sums of its own in shared memory. The three small ones share a word. */
#include "formulas.hpp"

namespace programs::tpch_q1 {

constexpr int BLOCK = 128, BITS = 21;

template <class T>
struct alignas(4 * sizeof(T)) Four {
    T of[4];
};

template <class T>
__device__ Four<T> four(const T *column, int i) {
    return ((const Four<T> *)column)[i];
}

/* 4 divides n. */
static __global__ void summarise(int n, int last_day, Items items, int64_t *totals) {
    __shared__ int64_t sums[GROUPS][4][BLOCK];
    const int me = threadIdx.x;
    for (int k = 0; k < GROUPS * 4; k++)
        sums[k / 4][k % 4][me] = 0;
    for (int i = thread_index(); i < n / 4; i += gridDim.x * BLOCK) {
        const auto shipped = four(items.shipped, i), price = four(items.price, i);
        const auto quantity = four(items.quantity, i), discount = four(items.discount, i);
        const auto tax = four(items.tax, i), flag = four(items.flag, i);
        const auto status = four(items.status, i);
#pragma unroll
        for (int k = 0; k < 4; k++) {
            if (shipped.of[k] > last_day)
                continue;
            const int64_t rate = discount.of[k], discounted = price.of[k] * (100 - rate);
            auto &own = sums[2 * flag.of[k] + status.of[k]];
            own[0][me] += 1 + (quantity.of[k] << BITS) + (rate << 2 * BITS);
            own[1][me] += price.of[k];
            own[2][me] += discounted;
            own[3][me] += discounted * (100 + tax.of[k]);
        }
    }
    __syncthreads();
    for (int cell = me / 32; cell < GROUPS * SUMS; cell += BLOCK / 32) {
        const int sum = cell % SUMS;
        unsigned long long total = 0;
        for (int k = me % 32; k < BLOCK; k += 32) {
            const int64_t word = sums[cell / SUMS][max(sum - 2, 0)][k];
            total += sum < 3 ? word >> BITS * sum & ((1 << BITS) - 1) : word;
        }
        for (int gap = 16; gap > 0; gap /= 2)
            total += __shfl_down_sync(WARP, total, gap);
        if (me % 32 == 0)
            atomicAdd((unsigned long long *)totals + cell, total);
    }
}

Peers cuda(int n, int last_day, Items items, int64_t *totals) {
    const int grid = std::min<int>(8 * multiprocessors(), blocks_for(n / 16, BLOCK));
    return {{"private sums", [=] {
                 HYC_MUST(cudaMemsetAsync(totals, 0, GROUPS * SUMS * sizeof(int64_t)));
                 summarise<<<grid, BLOCK>>>(n, last_day, items, totals);
             }}};
}

} // namespace programs::tpch_q1

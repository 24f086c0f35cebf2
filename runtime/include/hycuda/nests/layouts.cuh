/* How the threads of a block divide a tile. A thread has the totals of `own_i` values of i by
 * `own_j` of j, which place_i and place_j give in ascending order. Those of j come in runs of 4
 * neighbours. */
#ifndef HYCUDA_NESTS_LAYOUTS_CUH
#define HYCUDA_NESTS_LAYOUTS_CUH

#include <hycuda/nests/description.cuh>

namespace hyc::nests {

constexpr int tile_run = 4;

/* The threads are a rectangle, `Across` wide. */
template <int Across, int OwnI, int OwnJ>
struct PlainLayout {
    static constexpr int own_i = OwnI, own_j = OwnJ, down = block_threads / Across;
    static constexpr int height = down * OwnI, width = Across * OwnJ;
    static constexpr bool is_tensor = false;

    static __device__ __forceinline__ int place_i(int a) {
        return a / tile_run * (down * tile_run) + threadIdx.x / Across * tile_run + a % tile_run;
    }
    static __device__ __forceinline__ int place_j(int b) {
        return b / tile_run * (Across * tile_run) + threadIdx.x % Across * tile_run + b % tile_run;
    }
};

/* For products of doubles on tensor cores, which round as fused multiply-adds do. A warp has 32
 * values of j. Its lanes are 8 groups of 4; a group shares its values of i, and each of its lanes
 * supplies one of 4 levels of k. */
template <int OwnI, int WarpsAcross>
struct TensorLayout {
    static constexpr int own_i = OwnI, own_j = 8, levels = 4;
    static constexpr int height = block_threads / warp_threads / WarpsAcross * 8 * OwnI;
    static constexpr int width = WarpsAcross * 32;
    static constexpr bool is_tensor = true;

    static __device__ __forceinline__ int place_i(int a) {
        return threadIdx.x / warp_threads / WarpsAcross * (8 * OwnI) + supplied(a);
    }
    static __device__ __forceinline__ int place_j(int b) {
        return warp_left() + b / tile_run * 16 + level() * tile_run + b % tile_run;
    }

    /* A lane supplies the factors of its own values of i, but of these 4 values of j. */
    static __device__ __forceinline__ int supplied_j(int q) {
        return warp_left() + supplied(q);
    }
    static __device__ __forceinline__ int level() {
        return threadIdx.x % levels;
    }

    /* Every lane of a warp calls this. `sum(a, b)` is a reference to a total. It needs sm_80. */
    template <class Sum>
    static __device__ __forceinline__ void multiply(const double (&of_i)[OwnI],
                                                    const double (&of_j)[4], Sum sum) {
#pragma unroll
        for (int a = 0; a < OwnI; a += 2) {
#pragma unroll
            for (int q = 0; q < 4; q++) {
                const int b = q / 2 * tile_run + q % 2;
#if __CUDA_ARCH__ >= 900
                asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                             "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                             : "+d"(sum(a, b)), "+d"(sum(a, b + 2)), "+d"(sum(a + 1, b)),
                               "+d"(sum(a + 1, b + 2))
                             : "d"(of_i[a]), "d"(of_i[a + 1]), "d"(of_j[q]));
#else
#pragma unroll
                for (int row = a; row < a + 2; row++)
                    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 "
                                 "{%0, %1}, {%2}, {%3}, {%0, %1};"
                                 : "+d"(sum(row, b)), "+d"(sum(row, b + 2))
                                 : "d"(of_i[row]), "d"(of_j[q]));
#endif
            }
        }
    }

  private:
    static __device__ __forceinline__ int warp_left() {
        return threadIdx.x / warp_threads % WarpsAcross * 32;
    }

    /* In pairs, so that a warp's loads of 16 bytes do not meet in a bank. */
    static __device__ __forceinline__ int supplied(int n) {
        return n / 2 * 16 + threadIdx.x % warp_threads / levels * 2 + n % 2;
    }
};

#if __CUDA_ARCH__ >= 800
constexpr bool has_tensor_cores = true;
#else
constexpr bool has_tensor_cores = false;
#endif

} // namespace hyc::nests

#endif

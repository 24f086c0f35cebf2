#include "formulas.hpp"

namespace programs::lbm {

/* n is a power of two. */
static __global__ void step(int n, float omega, const uint8_t *__restrict__ solid,
                            const float *__restrict__ f, float *__restrict__ next) {
    const int x = thread_index(), y = blockIdx.y;
    const auto pull = [=](int q, int cy, int cx) {
        return f[(q * n + ((y - cy) & (n - 1))) * n + ((x - cx) & (n - 1))];
    };
    const auto push = [=](int q, float value) { next[(q * n + y) * n + x] = value; };
    flow(solid[y * n + x], omega, pull, push, Directions());
}

Peers cuda(int n, int steps, float omega, const uint8_t *solid, float *f) {
    float *next = scratch<float>(9 * n * n);
    return {{"thread a cell", as_graph([&](cudaStream_t stream) {
                 for (int k = 0; k < steps; k++, std::swap(f, next))
                     step<<<dim3(n / 128, n), 128, 0, stream>>>(n, omega, solid, f, next);
             })}};
}

} // namespace programs::lbm

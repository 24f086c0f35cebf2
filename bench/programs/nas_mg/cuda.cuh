/* A thread marches along z, so that each plane's nine loads serve three points. */
#include "formulas.hpp"

namespace programs::nas_mg {

/* What a plane adds to a point in it, and to a point in the next plane. */
struct Shares {
    double own, next;
};

__device__ inline Shares shares_of(Weights w, const double *__restrict__ grid, int n, int z, int y,
                                   int x) {
    const auto at = [&](int dy, int dx) {
        return grid[((z & (n - 1)) * n + ((y + dy) & (n - 1))) * n + ((x + dx) & (n - 1))];
    };
    const double centre = at(0, 0), cross = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1);
    const double corners = at(-1, -1) + at(-1, 1) + at(1, -1) + at(1, 1);
    return {w.centre * centre + w.face * cross + w.edge * corners,
            w.face * centre + w.edge * cross + w.corner * corners};
}

__device__ inline int row_index() {
    return blockIdx.y * blockDim.y + threadIdx.y;
}

static __global__ void march(int n, Weights w, int planes, const double *__restrict__ from,
                             const double *base, double *to) {
    const int x = thread_index(), y = row_index(), first = blockIdx.z * planes;
    double behind = shares_of(w, from, n, first - 1, y, x).next;
    Shares here = shares_of(w, from, n, first, y, x);
#pragma unroll 2
    for (int z = first; z < first + planes; z++) {
        const int i = (z * n + y) * n + x;
        const Shares ahead = shares_of(w, from, n, z + 1, y, x);
        to[i] = (base ? base[i] : 0) + behind + here.own + ahead.next;
        behind = here.next;
        here = ahead;
    }
}

static __global__ void coarsen(int n, Weights w, const double *__restrict__ fine, double *to) {
    const int x = thread_index(), y = row_index(), z = blockIdx.z;
    const auto plane = [&](int dz) {
        return shares_of(w, fine, 2 * n, 2 * z + dz, 2 * y + 1, 2 * x + 1);
    };
    to[(z * n + y) * n + x] = plane(0).next + plane(1).own + plane(2).next;
}

/* A thread makes two planes: one between two coarse ones, and one on the second of them. */
static __global__ void correct(int n, const double *__restrict__ coarse, const double *base,
                               double *to) {
    const int x = thread_index(), y = row_index(), m = n / 2;
    const auto plane = [&](int z) {
        const double *p = coarse + (z & (m - 1)) * m * m;
        const int y0 = ((y - 1) >> 1 & (m - 1)) * m, x0 = (x - 1) >> 1 & (m - 1);
        return (p[y0 + x0] + p[y0 + x / 2] + p[y / 2 * m + x0] + p[y / 2 * m + x / 2]) / 4;
    };
    const int z = blockIdx.z, i = (2 * z * n + y) * n + x, j = i + n * n;
    const double here = plane(z), between = (plane(z - 1) + here) / 2;
    const double first = base ? base[i] : 0, second = base ? base[j] : 0;
    to[i] = first + between;
    to[j] = second + here;
}

static __global__ void measure(int count, const double *r, double *squares) {
    double sum = 0;
    for (int i = thread_index(); i < count; i += gridDim.x * THREADS)
        sum += r[i] * r[i];
    add_over_block(squares, sum);
}

static __global__ void finish(int count, double *norm) {
    *norm = sqrt(*norm / count);
}

struct OnStream {
    cudaStream_t stream;

    template <class Kernel, class... Arguments>
    void launch(Kernel kernel, int n, int planes, Arguments... arguments) const {
        const dim3 block(std::min(n, 64), std::min(n, 4));
        kernel<<<dim3(n / block.x, n / block.y, n / planes), block, 0, stream>>>(n, arguments...);
    }
    void apply(Weights w, int n, const double *from, const double *base, double *to) const {
        const int planes = n < 128 ? 1 : n / 16;
        launch(march, n, planes, w, planes, from, base, to);
    }
    void coarsen(int n, const double *fine, double *to) const {
        launch(nas_mg::coarsen, n, 1, COARSENER, fine, to);
    }
    void correct(int n, const double *coarse, const double *base, double *to) const {
        launch(nas_mg::correct, n, 2, coarse, base, to);
    }
};

Peers cuda(int n, const double *v, double *norm) {
    const std::vector<Grid> grids = make_grids(n, scratch<double>);
    const int count = n * n * n, grid = std::min<int>(8 * multiprocessors(), blocks_for(count));
    return {{"marching", as_graph([&](cudaStream_t stream) {
                 HYC_MUST(cudaMemsetAsync(grids[0].u, 0, count * sizeof(double), stream));
                 HYC_MUST(cudaMemsetAsync(norm, 0, sizeof(double), stream));
                 solve(OnStream{stream}, grids, v);
                 measure<<<grid, THREADS, 0, stream>>>(count, grids[0].r, norm);
                 finish<<<1, 1, 0, stream>>>(count, norm);
             })}};
}

} // namespace programs::nas_mg

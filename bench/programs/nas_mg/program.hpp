#include "../npb.h"
#include "formulas.hpp"
#include "nas_mg.h"

namespace programs::nas_mg {

Peers cuda(int n, const double *v, double *norm);

constexpr int LONGEST = 256;

/* As in NPB's own code, the nine rows around a row are first summed into two. */
struct OnThreads {
    template <class Row>
    static void each_row(long n, Row row) {
#pragma omp parallel for collapse(2) if (n > 8)
        for (long z = 0; z < n; z++)
            for (long y = 0; y < n; y++)
                row(z, y, (z * n + y) * n);
    }

    static const double *row_at(const double *grid, long n, long z, long y) {
        return grid + ((z & (n - 1)) * n + (y & (n - 1))) * n;
    }

    /* own[x] and beside[x + 1] are what column x adds to a point in it, and in the next. */
    static void sum_rows(Weights w, const double *grid, long n, long z, long y, double *own,
                         double *beside) {
        const auto row = [=](int dz, int dy) { return row_at(grid, n, z + dz, y + dy); };
#pragma omp simd
        for (long x = 0; x < n; x++) {
            const double cross = row(-1, 0)[x] + row(1, 0)[x] + row(0, -1)[x] + row(0, 1)[x];
            const double corners = row(-1, -1)[x] + row(-1, 1)[x] + row(1, -1)[x] + row(1, 1)[x];
            own[x] = w.centre * row(0, 0)[x] + w.face * cross + w.edge * corners;
            beside[x + 1] = w.face * row(0, 0)[x] + w.edge * cross + w.corner * corners;
        }
        beside[0] = beside[n];
        beside[n + 1] = beside[1];
    }

    static void apply(Weights w, long n, const double *from, const double *base, double *to) {
        each_row(n, [=](long z, long y, long first) {
            double own[LONGEST], beside[LONGEST + 2];
            sum_rows(w, from, n, z, y, own, beside);
#pragma omp simd
            for (long x = 0; x < n; x++)
                to[first + x] = (base ? base[first + x] : 0) + beside[x] + own[x] + beside[x + 2];
        });
    }

    static void coarsen(long n, const double *fine, double *to) {
        each_row(n, [=](long z, long y, long first) {
            double own[LONGEST], beside[LONGEST + 2];
            sum_rows(COARSENER, fine, 2 * n, 2 * z + 1, 2 * y + 1, own, beside);
            for (long x = 0; x < n; x++)
                to[first + x] = beside[2 * x + 1] + own[2 * x + 1] + beside[2 * x + 3];
        });
    }

    static void correct(long n, const double *coarse, const double *base, double *to) {
        each_row(n, [=](long z, long y, long first) {
            const long m = n / 2;
            const auto row = [=](int dz, int dy) {
                return row_at(coarse, m, (z - dz) >> 1, (y - dy) >> 1);
            };
            double mean[LONGEST / 2 + 1];
            for (long x = 0; x < m; x++)
                mean[x + 1] = (row(0, 0)[x] + row(0, 1)[x] + row(1, 0)[x] + row(1, 1)[x]) / 4;
            mean[0] = mean[m];
#pragma omp simd
            for (long x = 0; x < m; x++) {
                const long i = first + 2 * x;
                to[i] = (base ? base[i] : 0) + (mean[x] + mean[x + 1]) / 2;
                to[i + 1] = (base ? base[i + 1] : 0) + mean[x + 1];
            }
        });
    }
};

static double openmp(const std::vector<Grid> &grids, const double *v) {
    const Grid top = grids[0];
    const long count = top.n * top.n * top.n;
    OnThreads::each_row(top.n,
                        [=](long, long, long first) { std::fill_n(top.u + first, top.n, 0); });
    solve(OnThreads(), grids, v);
    double squares = 0;
#pragma omp parallel for reduction(+ : squares)
    for (long i = 0; i < count; i++)
        squares += top.r[i] * top.r[i];
    return std::sqrt(squares / count);
}

/* Classes S and A. Of a cube of random numbers, the ten greatest become 1 and the ten least -1. */
static void race(Race &race) {
    const size_t n = race.large ? 256 : 32;
    const auto v = race.array<double>(INPUT, {n, n, n}), norm = race.array<double>(OUTPUT, {1});
    uint64_t state = 314159265;
    const std::span all(v.host, v.count);
    std::ranges::generate(all, [&] { return npb_draw(&state); });
    double least[10], greatest[10];
    std::ranges::partial_sort_copy(all, least);
    std::ranges::partial_sort_copy(all, greatest, std::greater());
    for (double &value : all)
        value = (value >= greatest[9]) - (value <= least[9]);
    const std::vector<Grid> grids = make_grids(n, host_scratch<double>);
    race.expect(norm, {race.large ? 0.2433365309069e-5 : 0.5307707005734e-4});
    race.tolerance = 1e-8;
    race.run<nas_mg_cpp::nas_mg>(
        {}, [&] { return cuda(n, v.gpu, norm.gpu); }, [&] { norm[0] = openmp(grids, v.host); });
}

} // namespace programs::nas_mg

#include "../npb.h"
#include "nas_cg.h"

namespace programs::nas_cg {

Peers cuda(int n, int iterations, double shift, const int *starts, const int *columns,
           const double *values, double *x, double *zeta);

struct Matrix {
    std::vector<int> starts = {0}, columns;
    std::vector<double> values;
};

static double openmp(const Matrix &a, int iterations, double shift, double *x) {
    const long n = a.starts.size() - 1;
    std::vector<double> z, r, p, q(n);
    std::fill_n(x, n, 1);
    double xz = 0;
    for (int iteration = 0; iteration < iterations; iteration++) {
        z.assign(n, 0);
        r.assign(x, x + n);
        p = r;
        double rr = std::inner_product(x, x + n, x, 0.0);
        for (int step = 0; step < 25; step++) {
            double pq = 0, rr_next = 0;
#pragma omp parallel
            {
#pragma omp for reduction(+ : pq)
                for (long i = 0; i < n; i++) {
                    double sum = 0;
                    for (int k = a.starts[i]; k < a.starts[i + 1]; k++)
                        sum += a.values[k] * p[a.columns[k]];
                    pq += p[i] * (q[i] = sum);
                }
#pragma omp for simd reduction(+ : rr_next)
                for (long i = 0; i < n; i++) {
                    z[i] += rr / pq * p[i];
                    r[i] -= rr / pq * q[i];
                    rr_next += r[i] * r[i];
                }
#pragma omp for simd nowait
                for (long i = 0; i < n; i++)
                    p[i] = r[i] + rr_next / rr * p[i];
            }
            rr = rr_next;
        }
        xz = std::inner_product(x, x + n, z.begin(), 0.0);
        const double length = std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0));
        for (long i = 0; i < n; i++)
            x[i] = z[i] / length;
    }
    return shift + 1 / xz;
}

using Entry = std::pair<int, double>;
using Sparse = std::vector<Entry>;

/* Random entries at different places, and one half at place i. */
static Sparse random_vector(unsigned n, size_t entries, int i, uint64_t &state) {
    Sparse vector;
    while (vector.size() < entries) {
        const double value = npb_draw(&state);
        const int place = int(npb_draw(&state) * std::bit_ceil(n));
        if (place < int(n) && !std::ranges::contains(vector, place, &Entry::first))
            vector.emplace_back(place, value);
    }
    std::erase_if(vector, [=](Entry entry) { return entry.first == i; });
    vector.emplace_back(i, 0.5);
    return vector;
}

/* A sum of the vectors' outer products, with weights that fall to 0.1, and a shifted diagonal. */
static Matrix make_matrix(int n, int entries, double shift) {
    std::vector<Sparse> vectors, uses(n), rows(n);
    uint64_t state = npb_skip(314159265, 1);
    for (int i = 0; i < n; i++)
        for (const auto &[place, value] : vectors.emplace_back(random_vector(n, entries, i, state)))
            uses[place].emplace_back(i, value * std::pow(0.1, double(i) / n));
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        rows[i].emplace_back(i, 0.1 - shift);
        for (const auto &[vector, weight] : uses[i])
            for (const auto &[place, value] : vectors[vector])
                rows[i].emplace_back(place, weight * value);
        std::ranges::sort(rows[i], {}, &Entry::first);
    }
    Matrix a;
    for (const Sparse &row : rows) {
        for (size_t k = 0; k < row.size(); k++) {
            if (k == 0 || row[k].first != row[k - 1].first) {
                a.columns.push_back(row[k].first);
                a.values.push_back(0);
            }
            a.values.back() += row[k].second;
        }
        a.starts.push_back(a.columns.size());
    }
    return a;
}

/* Classes A and B. */
static void race(Race &race) {
    const int n = race.large ? 75000 : 14000;
    nas_cg_cpp::Params p;
    p.iterations = race.large ? 75 : 15;
    p.shift = race.large ? 60 : 20;
    const Matrix a = make_matrix(n, race.large ? 13 : 11, p.shift);
    const auto starts = race.input(a.starts), columns = race.input(a.columns);
    const auto values = race.input(a.values);
    const auto x = race.array<double>(OUTPUT, {size_t(n)}), zeta = race.array<double>(OUTPUT, {1});
    race.expect(zeta, {race.large ? 22.712745482631 : 17.130235054029});
    race.tolerance = 1e-10;
    race.run<nas_cg_cpp::nas_cg>(
        p,
        [&] {
            return cuda(n, p.iterations, p.shift, starts.gpu, columns.gpu, values.gpu, x.gpu,
                        zeta.gpu);
        },
        [&] { zeta[0] = openmp(a, p.iterations, p.shift, x.host); });
}

} // namespace programs::nas_cg

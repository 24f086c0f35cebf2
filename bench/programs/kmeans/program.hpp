/* The spec is examples/kmeans. */
#include "kmeans.h"

namespace programs::kmeans {

constexpr int K = 32, DIMS = 16;

Peers cuda(int n, int max_rounds, const float *points, float *centres, int *labels, int *rounds);

/* The centres are transposed, so that a point's distances are made in vectors. */
static int nearest_centre(const float *point, const float (&centres)[DIMS][K]) {
    float distances[K], least = std::numeric_limits<float>::max();
#pragma omp simd reduction(min : least)
    for (int c = 0; c < K; c++) {
        float distance = 0;
#pragma GCC unroll DIMS
        for (int d = 0; d < DIMS; d++)
            distance += (point[d] - centres[d][c]) * (point[d] - centres[d][c]);
        distances[c] = distance;
        least = std::fmin(least, distance);
    }
    return int(std::ranges::find(distances, least) - distances);
}

static int openmp(long n, int max_rounds, const float *points, float *centres, int *labels) {
    int rounds = 0;
    for (bool moved = true; rounds < max_rounds && (moved || rounds < 2); rounds++) {
        float transposed[DIMS][K];
        double sums[K][DIMS] = {};
        int counts[K] = {};
        for (int k = 0; k < K * DIMS; k++)
            transposed[k % DIMS][k / DIMS] = centres[k];
        moved = false;
#pragma omp parallel for reduction(+ : sums, counts) reduction(| : moved)
        for (long i = 0; i < n; i++) {
            const int label = nearest_centre(points + i * DIMS, transposed);
            moved |= std::exchange(labels[i], label) != label;
            counts[label]++;
            for (int d = 0; d < DIMS; d++)
                sums[label][d] += points[i * DIMS + d];
        }
        for (int c = 0; c < K; c++)
            for (int d = 0; d < DIMS && counts[c] > 0; d++)
                centres[c * DIMS + d] = float(sums[c][d] / counts[c]);
    }
    return rounds;
}

static void race(Race &race) {
    const size_t n = race.large ? 1 << 21 : 1 << 15;
    const auto points = race.array<float>(INPUT, {n, DIMS}, 0, 1);
    const auto centres = race.array<float>(INOUT, {K, DIMS}, 0, 1);
    const auto labels = race.array<int>(OUTPUT, {n}), rounds = race.array<int>(OUTPUT, {1});
    kmeans_cpp::Params p;
    p.max_rounds = 10;
    race.tolerance = 3e-3; /* rounding can send a point between two centres either way */
    race.run<kmeans_cpp::kmeans>(
        p, [&] { return cuda(n, p.max_rounds, points.gpu, centres.gpu, labels.gpu, rounds.gpu); },
        [&] { rounds[0] = openmp(n, p.max_rounds, points.host, centres.host, labels.host); });
}

} // namespace programs::kmeans

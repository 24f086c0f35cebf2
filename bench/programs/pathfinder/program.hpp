#include "pathfinder.h"

namespace programs::pathfinder {

/* The rows are a multiple of 20, and the columns of 4. */
Peers cuda(int rows, int cols, const int *wall, int *cost);

static void openmp(long rows, long cols, const int *wall, int *cost, int *next) {
    std::fill_n(cost, cols, 0);
    for (const int *row = wall; row < wall + rows * cols; row += cols, std::swap(cost, next)) {
        next[0] = row[0] + std::min(cost[0], cost[1]);
        next[cols - 1] = row[cols - 1] + std::min(cost[cols - 2], cost[cols - 1]);
#pragma omp parallel for simd
        for (long x = 1; x < cols - 1; x++)
            next[x] = row[x] + hyc_min(cost[x - 1], cost[x], cost[x + 1]);
    }
}

static void race(Race &race) {
    const size_t rows = 100, cols = race.large ? 1'000'000 : 100'000;
    const auto wall = race.array<int>(INPUT, {rows, cols}, 0, 10);
    const auto cost = race.array<int>(OUTPUT, {cols});
    int *next = host_scratch<int>(cols);
    race.run<pathfinder_cpp::pathfinder>(
        {}, [&] { return cuda(rows, cols, wall.gpu, cost.gpu); },
        [&] { openmp(rows, cols, wall.host, cost.host, next); });
}

} // namespace programs::pathfinder

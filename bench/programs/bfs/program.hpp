/* The spec is examples/bfs. */
#include "bfs.h"

namespace programs::bfs {

Peers cuda(int n, const int *starts, const int *to, int *level);

static void openmp(long n, const int *starts, const int *to, int *level, int *queue) {
#pragma omp parallel for
    for (long v = 0; v < n; v++)
        level[v] = -1;
    level[0] = queue[0] = 0;
    for (int depth = 1, first = 0, tail = 1; first < tail; depth++) {
        const int end = tail;
#pragma omp parallel if (end - first > 1000)
        {
            thread_local std::vector<int> kept;
            std::vector<int> &found = kept;
            found.clear();
#pragma omp for nowait
            for (int at = first; at < end; at++)
                for (int k = starts[queue[at]]; k < starts[queue[at] + 1]; k++)
                    if (level[to[k]] == -1 && hyc_atomic_cas(level + to[k], -1, depth) == -1)
                        found.push_back(to[k]);
            std::ranges::copy(found, queue + hyc_atomic_add(&tail, int(found.size())));
        }
        first = end;
    }
}

static void add_mesh_edges(std::vector<int> &to, int side, int v) {
    for (const int u : {v - side, v - 1, v + 1, v + side})
        if (u >= 0 && u < side * side && (u / side == v / side || u % side == v % side))
            to.push_back(u);
}

/* The small graph is a mesh, with 2,047 levels. The large one has random edges, and few levels. */
static void race(Race &race) {
    const int side = race.large ? 2048 : 1024, n = side * side;
    std::vector<int> offsets = {0}, targets;
    for (int v = 0; v < n; v++) {
        if (!race.large)
            add_mesh_edges(targets, side, v);
        for (int k = race.large ? int(2 + 9 * noise(~v)) : 0; k > 0; k--)
            targets.push_back(int(n * noise(targets.size())));
        offsets.push_back(targets.size());
    }
    const auto starts = race.input(offsets), to = race.input(targets);
    const auto level = race.array<int>(OUTPUT, {size_t(n)});
    int *queue = host_scratch<int>(n);
    race.run<bfs_cpp::bfs>(
        {}, [&] { return cuda(n, starts.gpu, to.gpu, level.gpu); },
        [&] { openmp(n, starts.host, to.host, level.host, queue); });
}

} // namespace programs::bfs

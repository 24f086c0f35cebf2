#include <cooperative_groups.h>

namespace programs::bfs {

constexpr int LANES = 8;

struct Search {
    int n;
    const int *starts, *to;
    int *level, *queue, *lengths; /* of three frontiers in turn, so that one is free to clear */
};

/* One kernel, with a barrier between levels. The frontiers follow each other in the queue. */
static __global__ void __launch_bounds__(1024) by_queue(Search s) {
    const auto grid = cooperative_groups::this_grid();
    const int me = thread_index(), teams = grid.size() / LANES;
    if (me == 0) {
        s.level[0] = s.queue[0] = s.lengths[1] = 0;
        s.lengths[0] = 1;
    }
    for (int depth = 0, end = 0;; depth++) {
        grid.sync();
        const int first = end;
        end += __ldcg(s.lengths + depth % 3);
        if (first == end)
            return;
        if (me == 0)
            s.lengths[(depth + 2) % 3] = 0;
        for (int at = first + me / LANES; at < end; at += teams) {
            const int v = __ldcg(s.queue + at), last = __ldg(s.starts + v + 1);
            for (int k = __ldg(s.starts + v) + me % LANES; k < last; k += LANES) {
                const int u = __ldg(s.to + k);
                if (s.level[u] == -1 && atomicCAS(s.level + u, -1, depth + 1) == -1)
                    s.queue[end + atomicAdd(s.lengths + (depth + 1) % 3, 1)] = u;
            }
        }
    }
}

/* As in Rodinia, each level looks at every vertex. That needs no atomics. */
static __global__ void by_scan(Search s, int depth) {
    const int v = thread_index();
    if (v >= s.n || s.level[v] != depth)
        return;
    bool grew = false;
    for (int k = s.starts[v], last = s.starts[v + 1]; k < last; k++)
        if (int *level = s.level + __ldg(s.to + k); *level == -1) {
            *level = depth + 1;
            grew = true;
        }
    if (grew)
        *s.lengths = depth + 1;
}

Peers cuda(int n, const int *starts, const int *to, int *level) {
    Search s = {n, starts, to, level, scratch<int>(n), scratch<int>(3)};
    const auto queue = [s, grid = multiprocessors()]() mutable {
        void *arguments[] = {&s};
        HYC_MUST(cudaMemsetAsync(s.level, -1, s.n * sizeof(int)));
        HYC_MUST(cudaLaunchCooperativeKernel(by_queue, grid, 1024, arguments));
    };
    const auto scan = [s] {
        HYC_MUST(cudaMemsetAsync(s.level, -1, s.n * sizeof(int)));
        HYC_MUST(cudaMemsetAsync(s.level, 0, sizeof(int)));
        HYC_MUST(cudaMemsetAsync(s.lengths, 0, sizeof(int)));
        for (int depth = 0, deepest = 0; deepest == depth; depth++) {
            by_scan<<<blocks_for(s.n), THREADS>>>(s, depth);
            HYC_MUST(cudaMemcpy(&deepest, s.lengths, sizeof(int), cudaMemcpyDeviceToHost));
        }
    };
    return {{"queue", queue}, {"scan", scan}};
}

} // namespace programs::bfs

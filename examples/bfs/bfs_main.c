/* Searches a graph breadth first, and compares the levels with those of a plain queue. Each entry
 * of the graph's matrix is an edge from its row to its column. */
#include "../common/example.h"
#include "../common/matrix.h"
#include "bfs.h"

static int *levels_by_queue(matrix g) {
    int *level = allocate(g.n, sizeof *level), *queue = allocate(g.n, sizeof *queue);
    for (int v = 1; v < g.n; v++)
        level[v] = -1;
    for (int head = 0, tail = 1; head < tail; head++) {
        int v = queue[head];
        for (int k = g.starts[v]; k < g.starts[v + 1]; k++)
            if (level[g.columns[k]] < 0) {
                level[g.columns[k]] = level[v] + 1;
                queue[tail++] = g.columns[k];
            }
    }
    free(queue);
    return level;
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "[GRAPH.mtx]");
    matrix g = argc > 1 ? read_pattern(argv[1]) : random_pattern(50000, 200000);
    size_t n = g.n;

    bfs_Policy policy = {};
    if (policy_text)
        must(bfs_parse_policy(&policy, policy_text));
    bfs *search;
    must(bfs_create(&search, nullptr, &policy, nullptr));
    int *level = allocate(n, sizeof *level);
    bfs_Input in = {.starts = {g.starts, n + 1}, .to = {g.columns, g.entries}};
    bfs_Output out = {.level = {level, n}};
    must(bfs_process(search, &in, &out));

    int *expected = levels_by_queue(g), reached = 0, deepest = 0;
    for (int v = 0; v < g.n; v++) {
        if (level[v] != expected[v])
            die("wrong: vertex %d has level %d, not %d", v + 1, level[v], expected[v]);
        reached += level[v] >= 0;
        if (level[v] > deepest)
            deepest = level[v];
    }
    printf("correct: %d of %d vertices are within %d edges of the first\n", reached, g.n, deepest);

    bfs_destroy(search);
    free(level);
    free(expected);
    free_matrix(g);
    return 0;
}

/* Directed graphs in compressed rows. Errors stop the program. */
#ifndef BFS_GRAPH_H
#define BFS_GRAPH_H

typedef struct graph {
    int n, edges;
    int *starts; /* vertex v has the edges from starts[v] to just before starts[v + 1] */
    int *to;
} graph;

graph random_graph(int n, int edges);

/* A Matrix Market file in coordinate form. An entry is an edge from its row to its column, and
 * back unless the matrix is general. */
graph read_graph(const char *path);

void free_graph(graph g);

#endif

#include "graph.h"
#include "../common/reader.h"

#include <limits.h>
#include <strings.h>

typedef struct edge {
    int from, to;
} edge;

/* Sorts the edges by where they start, and frees the list. */
static graph compress(int n, edge *list, int count) {
    graph g = {n, count, allocate(n + 1, sizeof(int)), allocate(count, sizeof(int))};
    for (int k = 0; k < count; k++)
        g.starts[list[k].from]++;
    for (int v = 0; v < n; v++)
        g.starts[v + 1] += g.starts[v];
    for (int k = count - 1; k >= 0; k--)
        g.to[--g.starts[list[k].from]] = list[k].to;
    free(list);
    return g;
}

static int random_vertex(int n) {
    return (int)((double)random_unit() * n);
}

graph random_graph(int n, int edges) {
    edge *list = allocate(edges, sizeof *list);
    for (int k = 0; k < edges; k++) {
        list[k].from = random_vertex(n);
        list[k].to = random_vertex(n);
    }
    return compress(n, list, edges);
}

static void expect_word(reader *file, const char *word) {
    if (strcasecmp(read_word(file, word), word) != 0)
        reject(file, "expected '%s', found '%s'", word, file->word);
}

/* Says whether each entry stands for its mirror image too. */
static bool read_banner(reader *file) {
    expect_word(file, "%%MatrixMarket");
    expect_word(file, "matrix");
    expect_word(file, "coordinate");
    read_word(file, "the type of the values");
    return strcasecmp(read_word(file, "the symmetry"), "general") != 0;
}

static edge read_edge(reader *file, int n) {
    edge item;
    item.from = read_integer(file, "a row", 1, n) - 1;
    if (!more_on_line(file))
        reject(file, "an entry has its row and column on one line");
    item.to = read_integer(file, "a column", 1, n) - 1;
    while (more_on_line(file))
        read_number(file, "a value");
    return item;
}

graph read_graph(const char *path) {
    reader file = open_reader(path, '#');
    bool mirrored = read_banner(&file);
    file.comment = '%';
    int n = read_integer(&file, "the number of rows", 1, INT_MAX / 2);
    if (read_integer(&file, "the number of columns", 1, INT_MAX / 2) != n)
        reject(&file, "the matrix is %d by %s, but must be square", n, file.word);
    int listed = read_integer(&file, "the number of entries", 0, INT_MAX / 2), count = 0;
    if (listed > file.end - file.at)
        reject(&file, "the file is too short for %d entries", listed);

    edge *list = allocate(listed, 2 * sizeof *list);
    for (int k = 0; k < listed; k++) {
        edge item = read_edge(&file, n);
        list[count++] = item;
        if (mirrored && item.from != item.to)
            list[count++] = (edge){item.to, item.from};
    }
    if (more_in_file(&file))
        reject(&file, "there are more than the header's %d entries", listed);
    close_reader(&file);
    return compress(n, list, count);
}

void free_graph(graph g) {
    free(g.starts);
    free(g.to);
}

#include "matrix.h"
#include "reader.h"

#include <limits.h>
#include <strings.h>

typedef struct entry {
    int row, column;
    double value;
} entry;

/* Sorts the entries into rows, and frees the list. */
static matrix compress(int n, entry *list, int count) {
    matrix a = {n, count, allocate(n + 1, sizeof(int)), allocate(count, sizeof(int)),
                allocate(count, sizeof(double))};
    for (int k = 0; k < count; k++)
        a.starts[list[k].row]++;
    for (int i = 0; i < n; i++)
        a.starts[i + 1] += a.starts[i];
    for (int k = count - 1; k >= 0; k--) {
        int place = --a.starts[list[k].row];
        a.columns[place] = list[k].column;
        a.values[place] = list[k].value;
    }
    free(list);
    return a;
}

/* Appends an entry and, off the diagonal, its mirror image. Returns the new count. */
static int append_mirrored(entry *list, int count, entry item) {
    list[count++] = item;
    if (item.row != item.column)
        list[count++] = (entry){item.column, item.row, item.value};
    return count;
}

matrix poisson_matrix(int side) {
    int n = side * side, count = 0;
    entry *list = allocate(5 * n, sizeof *list);
    for (int i = 0; i < n; i++) {
        list[count++] = (entry){i, i, 4};
        if (i % side > 0)
            count = append_mirrored(list, count, (entry){i, i - 1, -1});
        if (i >= side)
            count = append_mirrored(list, count, (entry){i, i - side, -1});
    }
    return compress(n, list, count);
}

matrix random_pattern(int n, int entries) {
    entry *list = allocate(entries, sizeof *list);
    for (int k = 0; k < entries; k++) {
        list[k].row = (int)((double)random_unit() * n);
        list[k].column = (int)((double)random_unit() * n);
        list[k].value = 1;
    }
    return compress(n, list, entries);
}

/* Reads one of two words, and says whether it was the first. */
static bool read_either(reader *file, const char *first, const char *second) {
    if (strcasecmp(read_word(file, first), first) == 0)
        return true;
    if (!second || strcasecmp(file->word, second) != 0)
        reject(file, "expected '%s%s%s', found '%s'", first, second ? "' or '" : "",
               second ? second : "", file->word);
    return false;
}

/* Says whether the file holds only one triangle of a symmetric matrix. */
static bool read_banner(reader *file, bool with_values) {
    read_either(file, "%%MatrixMarket", nullptr);
    read_either(file, "matrix", nullptr);
    read_either(file, "coordinate", nullptr);
    if (!with_values) {
        read_word(file, "the type of the values");
        return strcasecmp(read_word(file, "the symmetry"), "general") != 0;
    }
    read_either(file, "real", "integer");
    return read_either(file, "symmetric", "general");
}

static entry read_entry(reader *file, int n) {
    entry item;
    item.row = read_integer(file, "a row", 1, n) - 1;
    bool complete = more_on_line(file);
    item.column = complete ? read_integer(file, "a column", 1, n) - 1 : 0;
    complete = more_on_line(file);
    item.value = complete ? read_number(file, "a value") : 0;
    if (!complete || more_on_line(file))
        reject(file, "an entry is three numbers on a line: row, column and value");
    return item;
}

static entry read_place(reader *file, int n) {
    entry item = {.row = read_integer(file, "a row", 1, n) - 1, .value = 1};
    if (!more_on_line(file))
        reject(file, "an entry has its row and column on one line");
    item.column = read_integer(file, "a column", 1, n) - 1;
    while (more_on_line(file))
        read_number(file, "a value");
    return item;
}

static matrix read_file(const char *path, bool with_values) {
    reader file = open_reader(path, '#');
    bool symmetric = read_banner(&file, with_values);
    file.comment = '%';
    int n = read_integer(&file, "the number of rows", 1, INT_MAX / 2);
    if (read_integer(&file, "the number of columns", 1, INT_MAX / 2) != n)
        reject(&file, "the matrix is %d by %s, but must be square", n, file.word);
    /* A definite matrix has at least its diagonal. */
    int listed = read_integer(&file, "the number of entries", with_values ? n : 0, INT_MAX / 2);
    if (listed > file.end - file.at)
        reject(&file, "the file is too short for %d entries", listed);

    entry *list = allocate(2 * listed, sizeof *list);
    int count = 0;
    for (int k = 0; k < listed; k++) {
        if (!more_in_file(&file))
            reject(&file, "the file ends after %d of its %d entries", k, listed);
        entry item = (with_values ? read_entry : read_place)(&file, n);
        if (with_values && symmetric && item.row < item.column)
            reject(&file, "a symmetric file lists no entry above the diagonal");
        if (symmetric)
            count = append_mirrored(list, count, item);
        else
            list[count++] = item;
    }
    if (more_in_file(&file))
        reject(&file, "there are more than the header's %d entries", listed);
    close_reader(&file);
    return compress(n, list, count);
}

matrix read_matrix(const char *path) {
    return read_file(path, true);
}

matrix read_pattern(const char *path) {
    return read_file(path, false);
}

void free_matrix(matrix a) {
    free(a.starts);
    free(a.columns);
    free(a.values);
}

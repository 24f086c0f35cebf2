/* Runs coincident.hycuda on a file with x, y and z on each line, or on random points of a lattice.
 */
#include "../common/reader.h"
#include "coincident.h"

#include <inttypes.h>
#include <math.h>

static table random_points(size_t n) {
    table points = {allocate(3 * n, sizeof(float)), n, 3};
    for (size_t i = 0; i < 3 * n; i++)
        points.values[i] = floorf(64 * random_unit()) / 4;
    return points;
}

static int compare_places(const float *a, const float *b) {
    int axis = 0;
    while (axis < 2 && a[axis] == b[axis])
        axis++;
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

static int by_place_then_order(const void *left, const void *right) {
    const float *a = *(const float *const *)left, *b = *(const float *const *)right;
    int order = compare_places(a, b);
    return order ? order : (a > b) - (a < b);
}

/* Sorting brings coincident particles together, the first in front. */
static void check_pairs(table points, const int64_t *first) {
    const float **sorted = allocate(points.rows, sizeof *sorted), *leader = nullptr;
    for (size_t i = 0; i < points.rows; i++)
        sorted[i] = points.values + 3 * i;
    qsort(sorted, points.rows, sizeof *sorted, by_place_then_order);
    for (size_t k = 0; k < points.rows; k++) {
        if (!leader || compare_places(leader, sorted[k]) != 0)
            leader = sorted[k];
        ptrdiff_t i = (sorted[k] - points.values) / 3, expected = (leader - points.values) / 3;
        if (first[i] != expected)
            die("wrong: the first particle at the place of %td is %td, not %" PRId64, i, expected,
                first[i]);
    }
    free(sorted);
}

static void check_remainder(table points, const coincident_Output *out) {
    int64_t kept = 0;
    for (int64_t i = 0; i < (int64_t)points.rows; i++) {
        if (out->first.data[i] != i)
            continue;
        const float place[] = {out->x.data[kept], out->y.data[kept], out->z.data[kept]};
        if (compare_places(place, points.values + 3 * i) != 0)
            die("wrong: particle %" PRId64 " did not move to position %" PRId64, i, kept);
        kept++;
    }
    if (kept != *out->left.data)
        die("wrong: %" PRId64 " particles remain, not %" PRId64, kept, *out->left.data);
}

static void print_some_pairs(const int64_t *first, int64_t n) {
    for (int64_t i = 0, shown = 0; i < n && shown < 5; i++) {
        if (first[i] != i) {
            printf("particle %" PRId64 " coincides with particle %" PRId64 "\n", i, first[i]);
            shown++;
        }
    }
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "[POINTS.txt]");
    coincident_Policy policy = {};
    if (policy_text)
        must(coincident_parse_policy(&policy, policy_text));
    table points = argc > 1 ? read_table(argv[1]) : random_points(100000);
    if (points.columns != 3)
        die("%s: each line needs 3 numbers, not %zu", argv[1], points.columns);

    size_t n = points.rows;
    float *axes = allocate(3 * n, sizeof *axes);
    for (size_t i = 0; i < 3 * n; i++)
        axes[i % 3 * n + i / 3] = points.values[i];
    int64_t *first = allocate(n, sizeof *first), left;
    coincident_Output out = {.x = {axes, n},
                             .y = {axes + n, n},
                             .z = {axes + 2 * n, n},
                             .first = {first, n},
                             .left = {&left, 1}};

    coincident *algorithm;
    must(coincident_create(&algorithm, nullptr, &policy, nullptr));
    must(coincident_process(algorithm, nullptr, &out));
    coincident_destroy(algorithm);

    check_pairs(points, first);
    check_remainder(points, &out);
    print_some_pairs(first, n);
    printf("correct: %" PRId64 " of %zu particles remain\n", left, n);
    free(first);
    free(axes);
    free(points.values);
    return 0;
}

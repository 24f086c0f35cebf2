/* Runs particles.hycuda on a file with x, y and z on each line, or on random points in a cube. */
#include "../common/reader.h"
#include "particles.h"

#include <inttypes.h>
#include <math.h>

enum { CHECKED = 200, SHOWN = 5 };

static table random_points(size_t n) {
    table points = {allocate(3 * n, sizeof(float)), n, 3};
    for (size_t i = 0; i < 3 * n; i++)
        points.values[i] = floorf(320 * random_unit()) / 16;
    return points;
}

static float read_radius(const char *text) {
    char *rest;
    const float radius = strtof(text, &rest);
    if (*rest || !(radius >= 1e-18F && radius <= 1e18F))
        die("the radius is a number from 1e-18 to 1e18, not '%s'", text);
    return radius;
}

static double distance(table points, size_t i, size_t j) {
    const float *a = points.values + 3 * i, *b = points.values + 3 * j;
    return hypot(hypot((double)a[0] - b[0], (double)a[1] - b[1]), (double)a[2] - b[2]);
}

/* Against all the others. Rounding may put a particle on either side of the radius. */
static void check_particle(table points, float radius, size_t i, int neighbours, int nearest) {
    const double slack = 1 + 1e-6;
    int surely = 0, maybe = 0;
    double least = INFINITY;
    for (size_t j = 0; j < points.rows; j++) {
        const double gap = j == i ? INFINITY : distance(points, i, j);
        surely += gap <= radius / slack;
        maybe += gap <= radius * slack;
        least = fmin(least, gap);
    }
    if (neighbours < surely || neighbours > maybe)
        die("wrong: particle %zu has %d neighbours, not %d", i, surely, neighbours);
    if (neighbours == 0 ? nearest != -1
                        : nearest < 0 || distance(points, i, nearest) > least * slack)
        die("wrong: the nearest to particle %zu is not %d", i, nearest);
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "[POINTS.txt [RADIUS]]");
    particles_Policy policy = {};
    if (policy_text)
        must(particles_parse_policy(&policy, policy_text));
    table points = argc > 1 ? read_table(argv[1]) : random_points(20000);
    if (points.columns != 3)
        die("%s: each line needs 3 numbers, not %zu", argv[1], points.columns);

    const size_t n = points.rows;
    particles_Params params = particles_default_params();
    if (argc > 2)
        params.radius = read_radius(argv[2]);
    params.side = (int)fmax(3, cbrt((double)n / 2)); /* about two particles to a cell */
    int *neighbours = allocate(n, sizeof *neighbours), *nearest = allocate(n, sizeof *nearest);
    const particles_Input in = {.points = {points.values, {n, 3}}};
    const particles_Output out = {.neighbours = {neighbours, n}, .nearest = {nearest, n}};

    particles *algorithm;
    must(particles_create(&algorithm, &params, &policy, nullptr));
    must(particles_process(algorithm, &in, &out));
    particles_destroy(algorithm);

    int64_t ends = 0;
    for (size_t i = 0, shown = 0; i < n; i++) {
        ends += neighbours[i];
        if (i % (n / CHECKED + 1) == 0)
            check_particle(points, params.radius, i, neighbours[i], nearest[i]);
        if (neighbours[i] > 0 && shown++ < SHOWN)
            printf("particle %zu has %d within reach, and the nearest is %d\n", i, neighbours[i],
                   nearest[i]);
    }
    printf("correct: %" PRId64 " pairs of neighbours among %zu particles\n", ends / 2, n);
    free(neighbours);
    free(nearest);
    free(points.values);
    return 0;
}

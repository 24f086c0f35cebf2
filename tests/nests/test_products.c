/* Nests of three and four loops. */
#include "products.h"
#include "tests/nests/fixture.h"

#include <limits.h>

DEFINE_SUBJECT(products)

typedef struct shape {
    int64_t m, n, l, batch;
} shape;

static void expect_nearest(int64_t m, int64_t n, int64_t l, const double *p, const double *q) {
    double *least = OUTPUT(out.least, INFINITY, m), *closest = OUTPUT(out.closest, -1, m);
    FOR(i, m)
        FOR(j, n) {
            double sum = (double)(j % 2);
            FOR(k, l)
                sum += fabs(p[i * l + k] - q[j * l + k]);
            closest[i] = sum < least[i] ? (double)j : closest[i];
            fold_min(&least[i], sum);
        }
}

static void expect_scores(int64_t m, int64_t n, int64_t l, const double *at, const double *b,
                          const double *w) {
    double *scores = OUTPUT(out.scores, 0, n);
    FOR(i, m)
        FOR(j, n) {
            const double bias = (double)(i % 3);
            scores[j] += i != j ? 1 + 2 * bias : 0;
            FOR_RANGE(k, 1, l)
                if (i != j && k % 4 != i % 3)
                    scores[j] += (at[k * m + i] * w[k] - bias) * b[k * n + j];
        }
}

static void expect_floats(int64_t m, int64_t n, int64_t l, const double *b, const double *w) {
    const double *a = INPUT(in.a, m, l);
    double *kept = UPDATED(out.kept, m, n);
    double *shortest = OUTPUT(out.shortest, INFINITY, m, n), *pairs = OUTPUT(out.pairs, 0, m, n, 2);
    FOR(i, m)
        FOR(k, l)
            FOR(j, n) {
                const double left = a[i * l + k], right = b[k * n + j];
                kept[i * n + j] += params.alpha * left * right;
                fold_min(&shortest[i * n + j], left + right + (i + j + k) % 50);
                pairs[2 * (i * n + j)] += w[k] * left * right;
                pairs[2 * (i * n + j) + 1] += left + right;
            }
    double *gram = UPDATED(out.gram, m, m);
    FOR(i, m)
        FOR(j, i + 1)
            FOR(k, l)
                gram[i * m + j] -= a[i * l + k] * a[j * l + k];
}

static void expect_other_layouts(int64_t m, int64_t n, int64_t l, const double *b,
                                 const double *w) {
    const double *at = INPUT(in.at, l, m), *bt = INPUT(in.bt, n, l);
    const double *p = INPUT(in.p, m, l), *q = INPUT(in.q, n, l);
    double *turned = OUTPUT(out.turned, 0, n, m), *distance = OUTPUT(out.distance, 0, m, n);
    double *last = OUTPUT(out.last, 0, n);
    FOR(i, m)
        FOR(j, n)
            FOR(k, l) {
                turned[j * m + i] += at[k * m + i] * bt[j * l + k] + (double)(i + 2 * j + k % 3);
                distance[i * n + j] += fabs(p[i * l + k] - q[j * l + k]);
                last[j] += at[k * m + i] * bt[j * l + k];
            }
    double *moments = UPDATED(out.moments, m, m);
    FOR(k, l)
        FOR(cell, m * m)
            moments[cell] += 3 * at[k * m + cell / m] * at[k * m + cell % m];
    expect_nearest(m, n, l, p, q);
    expect_scores(m, n, l, at, b, w);
    double *spread = OUTPUT(out.spread, INT_MIN, m, m);
    FOR(i, m)
        FOR(lag, m - i - 1)
            FOR(k, l) {
                double *cell = &spread[i * m + i + 1 + lag];
                *cell = fmax(*cell, p[lag * l + k] - p[i * l + k]);
            }
}

static void expect_batches(int64_t m, int64_t n, int64_t l, int64_t batch, const double *b) {
    const double *as = INPUT(in.as, batch, m, l);
    double *cs = OUTPUT(out.cs, 0, batch, m, n), *merged = OUTPUT(out.merged, 0, m, n);
    double *middle = OUTPUT(out.middle, 0, batch, l);
    FOR(s, batch)
        FOR(i, m)
            FOR(k, l) {
                const double left = as[(s * m + i) * l + k];
                middle[s * l + k] += left;
                FOR(j, n) {
                    cs[(s * m + i) * n + j] += left * b[k * n + j];
                    merged[i * n + j] += left * b[k * n + j];
                }
            }
}

static void check_shapes(int setting, const shape *shapes, int count, bool inexact) {
    start(setting);
    for (const shape *s = shapes; s < shapes + count; s++) {
        if (!affords(s->m * s->n * s->l))
            continue;
        begin_case(text("m %d, n %d, l %d", (int)s->m, (int)s->n, (int)s->l));
        if (inexact)
            use_inexact_inputs();
        const double *b = INPUT(in.b, s->l, s->n), *w = INPUT(in.w, s->l);
        expect_floats(s->m, s->n, s->l, b, w);
        expect_other_layouts(s->m, s->n, s->l, b, w);
        expect_batches(s->m, s->n, s->l, s->batch, b);
        check_call();
    }
    stop();
}

START_TEST(multiplies_any_shape)
{
    static const shape shapes[] = {
        {0, 0, 0, 0},      {0, 4, 3, 2},     {4, 0, 3, 2},      {4, 3, 0, 2},
        {4, 3, 2, 0},      {1, 1, 1, 1},     {5, 7, 3, 3},      {6, 16, 8, 2},
        {13, 33, 17, 4},   {65, 31, 9, 2},   {3, 5, 1031, 2},   {1, 300, 65, 1},
        {300, 1, 65, 2},   {9, 9, 9, 300},   {128, 128, 64, 1}, {197, 261, 19, 2},
        {67, 131, 263, 2}, {7, 9, 30011, 1}, {2, 3001, 130, 1}, {256, 384, 32, 1}};
    check_shapes(_i, shapes, COUNT_OF(shapes), false);
}
END_TEST

START_TEST(long_float_products_are_accurate_and_repeat)
{
    static const shape shapes[] = {{3, 5, 6007, 2}, {2, 3, 200003, 1}, {45, 50, 2053, 1}};
    check_shapes(_i, shapes, COUNT_OF(shapes), true);
}
END_TEST

TEST_GROUP(products, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, multiplies_any_shape, 0, SETTINGS);
    tcase_add_loop_test(tests, long_float_products_are_accurate_and_repeat, 0, PROCESS_SETTINGS);
}

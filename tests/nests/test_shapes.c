/* Products of doubles in tiles of each shape, transposing, and checks in unrolled rows. */
#include "shapes.h"
#include "tests/nests/fixture.h"

DEFINE_SUBJECT(shapes)

/* The two before it would run the large shapes on the CPU. */
enum { FIRST_SETTING = 2 };

typedef struct shape {
    int64_t m, n, l, entries;
} shape;

/* Gives the picks. */
static double *expect_outputs(shape s) {
    const int64_t m = s.m, n = s.n, l = s.l;
    const double *a = INPUT(in.a, m, l), *bt = INPUT(in.bt, n, l), *w = INPUT(in.w, l);
    const double *cube = INPUT(in.cube, m, 3, n), *table = INPUT(in.table, s.entries);
    double *picks = INPUT(in.picks, l), *picked = OUTPUT(out.picked, 0, m);
    double *c = UPDATED(out.c, m, n), *mixed = UPDATED(out.mixed, l, m);
    double *turned = OUTPUT(out.turned, 0, n, 3, m);
    FOR(k, l)
        picks[k] = (double)pick(s.entries + 1) - 1;
    FOR(i, m) {
        FOR(k, l) {
            mixed[k * m + i] += a[i * l + k] * w[k];
            picked[i] += picks[k] < 0 ? 1 : a[i * l + k] * table[(int64_t)picks[k]];
        }
        FOR(j, n) {
            FOR(k, l)
                c[i * n + j] -= 2 * bt[j * l + k] * w[k] * params.alpha * a[i * l + k];
            FOR(plane, 3)
                turned[(j * 3 + plane) * m + i] = cube[(i * 3 + plane) * n + j] + (double)i;
        }
    }
    return picks;
}

START_TEST(any_shape_is_right)
{
    static const shape cases[] = {{0, 3, 2, 1},        {3, 2, 0, 0},        {5, 7, 3, 0},
                                  {17, 19, 16, 9},     {70, 65, 33, 5},     {9, 2, 5003, 0},
                                  {131, 67, 263, 40},  {3001, 13, 75, 7},   {14, 2999, 77, 7},
                                  {128, 128, 2048, 3}, {1410, 1290, 11, 3}, {1021, 1031, 41, 3}};
    start(_i);
    for (const shape *s = cases; s < cases + COUNT_OF(cases); s++) {
        if (!affords(s->m * s->n * s->l / 4))
            continue;
        begin_case(text("m %d, n %d, l %d", (int)s->m, (int)s->n, (int)s->l));
        expect_outputs(*s);
        check_call();
    }
    stop();
}
END_TEST

START_TEST(a_bad_subscript_in_a_long_row_fails_only_that_call)
{
    start(_i);
    FOR(entries, 2) {
        begin_case("after a failure");
        double *const bad = expect_outputs((shape){3, 2, 9001, entries}) + 777;
        const double good = *bad;
        *bad = 2000000001;
        ck_assert_int_eq(process(), HYC_ERROR_ROUTINE);
        assert_contains(hyc_last_error(), "'table' is 2000000001");
        *bad = good;
        check_call();
    }
    stop();
}
END_TEST

TEST_GROUP(shapes, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, any_shape_is_right, FIRST_SETTING, PROCESS_SETTINGS);
    tcase_add_loop_test(tests, a_bad_subscript_in_a_long_row_fails_only_that_call, 0,
                        PROCESS_SETTINGS);
}

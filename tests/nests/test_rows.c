/* A body's own loops along a row, and steps that go along the same rows. */
#include "rows.h"
#include "tests/nests/fixture.h"

DEFINE_SUBJECT(rows)

static struct {
    int64_t m, n;
    double *a, *d, *starts, *picks, *x;
} given;

static void make_inputs(int64_t m, int64_t n) {
    given.m = m;
    given.n = n;
    given.a = INPUT(in.a, m, n);
    given.d = INPUT(in.d, m, n);
    given.x = INPUT(in.x, n);
    given.starts = INPUT(in.starts, m + 1);
    given.starts[0] = 0;
    FOR(i, m)
        given.starts[i + 1] = given.starts[i] + (double)(n ? pick(2 * n) : 0);
    given.picks = INPUT(in.picks, (int64_t)given.starts[m]);
    FOR(k, given.starts[m])
        given.picks[k] = (double)pick(n);
}

static void expect_ends(int64_t m, int64_t n) {
    double *ends = OUTPUT(out.ends, 0, m, 3);
    FOR(i, m) {
        double least = 9, most = -9, positive = 0;
        FOR(j, n) {
            const double d = given.d[i * n + j];
            fold_min(&least, d + (double)j);
            most = fmax(most, d - (double)j);
            positive += !(d <= 0);
        }
        ends[3 * i] = least;
        ends[3 * i + 1] = i % 3 ? most : 0;
        ends[3 * i + 2] = i % 3 ? most + positive : 0;
    }
}

static void expect_loops(int64_t m, int64_t n) {
    double *lowered = OUTPUT(out.lowered, 0, m, n), *stepped = UPDATED(out.stepped, m, n);
    double *gathered = OUTPUT(out.gathered, 0, m), *by_col = OUTPUT(out.by_col, 0, n);
    OUTPUT(out.drifted, 1, m);
    OUTPUT(out.total, (double)m, 1);
    FOR(i, m) {
        double sum = 0;
        FOR(j, n) {
            sum -= lowered[i * n + j] = 2 * given.a[i * n + j];
            by_col[j] += i > 0 ? given.d[i * n + j] + given.d[(i - 1) * n + j] : 0;
        }
        FOR(j, n)
            stepped[i * n + j] += (double)(i % 3) * (sum + lowered[i * n + n - 1 - j]);
        FOR_RANGE(k, (int64_t)given.starts[i], given.starts[i + 1])
            gathered[i] += given.x[(int64_t)given.picks[k]];
    }
}

static void expect_train(int64_t m, int64_t n) {
    double *raised = OUTPUT(out.raised, 0, m, n);
    FOR(i, m) {
        const double *a = &given.a[i * n];
        double peak = -INFINITY, sum = 0;
        FOR(j, n)
            fold_max(&peak, a[j] + (double)j);
        FOR(j, n)
            sum += a[j] + (double)j - peak < -2;
        FOR(j, n)
            raised[i * n + j] = a[j] + 2 * sum + (double)(i % 5);
    }
}

static void expect_outputs() {
    expect_ends(given.m, given.n);
    expect_loops(given.m, given.n);
    expect_train(given.m, given.n);
}

START_TEST(rows_of_any_length_keep_the_order_of_their_sums)
{
    static const int64_t shapes[][2] = {{0, 0},     {0, 40},    {5, 0},     {1, 1},
                                        {70, 3},    {33, 17},   {130, 64},  {3, 1031},
                                        {301, 515}, {9, 20011}, {20011, 49}};
    start(_i);
    FOR(k, COUNT_OF(shapes)) {
        const int64_t m = shapes[k][0], n = shapes[k][1];
        if (!affords(m * n))
            continue;
        begin_case(text("%d x %d", (int)m, (int)n));
        make_inputs(m, n);
        if (m * n > 1)
            given.d[m * n / 2] = NAN;
        expect_outputs();
        check_call();
    }
    stop();
}
END_TEST

START_TEST(a_bad_subscript_ends_the_whole_team)
{
    start(_i);
    begin_case("after a failure");
    make_inputs(50, 90);
    expect_outputs();
    double *const spoilt[] = {&given.picks[1234], &given.starts[20]};
    FOR(k, COUNT_OF(spoilt)) {
        const double sound = *spoilt[k];
        *spoilt[k] = k == 0 ? -77 : 2e9;
        ck_assert_int_eq(process(), HYC_ERROR_ROUTINE);
        assert_contains(hyc_last_error(), k == 0 ? "'x' is -77" : "of 'picks' is");
        *spoilt[k] = sound;
    }
    begin_case("after both");
    make_inputs(50, 90);
    expect_outputs();
    check_call();
    stop();
}
END_TEST

TEST_GROUP(rows, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, rows_of_any_length_keep_the_order_of_their_sums, 0, SETTINGS);
    tcase_add_loop_test(tests, a_bad_subscript_ends_the_whole_team, 0, PROCESS_SETTINGS);
}

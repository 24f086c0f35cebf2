/* Nests whose ranges depend on indices, parameters and rounds. */
#include "ranges.h"
#include "tests/nests/fixture.h"

DEFINE_SUBJECT(ranges)

static void expect_triangles(int64_t n, const double *a) {
    double *lower = OUTPUT(out.lower, 0, n), *upper = OUTPUT(out.upper, -INFINITY, n);
    double *balance = OUTPUT(out.balance, 0, n), *strict = OUTPUT(out.strict, 0, n, n);
    FOR(i, n) {
        FOR(j, i + 1)
            lower[i] += a[i * n + j];
        FOR_RANGE(j, i + 1, n)
            fold_max(&upper[j], a[i * n + j] + (double)i);
        FOR(j, i) {
            balance[i] += a[i * n + j];
            balance[j] -= 2 * a[i * n + j];
            strict[i * n + j] = a[j * n + i];
        }
    }
}

static void expect_parts(int64_t n, const double *a) {
    double *diagonal = OUTPUT(out.diagonal, 0, n, n), *band = OUTPUT(out.band, 0, n);
    double *window = OUTPUT(out.window, 0, n);
    FOR(i, n)
        FOR(j, n) {
            diagonal[i * n + i] += a[j * n + i];
            band[i] += j >= i - 2 && j < i + 3 ? a[i * n + j] : 0;
            if (params.low <= i && i < params.high && params.low < j && j < params.high)
                window[i] += a[i * n + j];
        }
}

static void expect_forces(int64_t n) {
    const double *at = INPUT(in.at, n, 3), *mass = INPUT(in.mass, n);
    double *force = OUTPUT(out.force, 0, n, 3);
    FOR(i, n)
        FOR(j, n) {
            double apart[3], square = 0;
            FOR(d, 3) {
                apart[d] = at[3 * j + d] - at[3 * i + d];
                square += apart[d] * apart[d];
            }
            FOR(d, 3)
                force[3 * i + d] += (square < 20 ? mass[j] : mass[j] / 4) * apart[d];
        }
}

/* The matrix is the product of integer factors whose pivots are 1 or 2, so every step is exact. */
static void expect_factors(int64_t n, const double *a) {
    double *lu = UPDATED(out.lu, n, n);
    FOR(i, n)
        FOR(j, n) {
            lu[i * n + j] = 0;
            FOR(k, (i < j ? i : j) + 1) {
                const double pivot = (double)(1 + k % 2);
                lu[i * n + j] += (k == i ? 1 : a[i * n + k]) * (k == j ? pivot : a[k * n + j]);
            }
        }
    keep_as_input(lu);
    FOR(i, n)
        FOR(j, n)
            lu[i * n + j] = i == j ? (double)(1 + i % 2) : a[i * n + j];
}

static void expect_chosen_rounds(int64_t n, const double *a) {
    double *picked = UPDATED(out.picked, n);
    for (int64_t k = 3; k < n && k <= params.last; k += 3)
        FOR(i, n)
            FOR_RANGE(j, k, k + 2 < n ? k + 2 : n)
                picked[i] += a[i * n + j] * (double)(k % 5);
}

static void expect_outputs(int64_t n) {
    const double *a = INPUT(in.a, n, n);
    expect_triangles(n, a);
    expect_parts(n, a);
    expect_forces(n);
    expect_factors(n, a);
    expect_chosen_rounds(n, a);
}

START_TEST(follows_ranges_and_rounds)
{
    static const struct {
        int64_t n;
        ranges_Params params;
    } cases[] = {{0, {0, 0, 9}},     {1, {0, 1, 9}},        {2, {1, 1, 9}},
                 {5, {4, 2, 9}},     {17, {3, 17, 9}},      {17, {90, -7, 100}},
                 {64, {0, 64, 31}},  {101, {33, 70, 1000}}, {263, {1, 262, 100}},
                 {421, {7, 400, 30}}};
    start(_i);
    FOR(k, COUNT_OF(cases)) {
        const int64_t n = cases[k].n;
        if (!affords(n * n * 4))
            continue;
        begin_case(text("n %d", (int)n));
        params = cases[k].params;
        expect_outputs(n);
        check_call();
        if (n < 100 && current->purpose == TO_PROCESS) /* by now the rounds are in graphs */
            check_call();
    }
    stop();
}
END_TEST

START_TEST(a_range_outside_a_buffer_fails_only_that_call)
{
    static const ranges_Params bad[] = {{-1, 20, 9}, {3, 41, 9}};
    start(_i);
    begin_case("after a failure");
    const ranges_Params good = params = (ranges_Params){2, 30, 9};
    expect_outputs(40);
    FOR(k, COUNT_OF(bad)) {
        params = bad[k];
        assert_fails(process(), HYC_ERROR_ROUTINE, "'cut'");
        params = good;
        check_call();
    }
    stop();
}
END_TEST

TEST_GROUP(ranges, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, follows_ranges_and_rounds, 0, SETTINGS);
    tcase_add_loop_test(tests, a_range_outside_a_buffer_fails_only_that_call, 0, PROCESS_SETTINGS);
}

/* Nests with too many points for a CPU to follow, checked against formulas. */
#include "large.h"
#include "tests/nests/fixture.h"

enum { MOST_ROWS = 3000 };

static int64_t ends[MOST_ROWS], ragged[MOST_ROWS], even[MOST_ROWS];
static double roots[MOST_ROWS];

/* Of the numbers below `end`. */
static int64_t sum_below(int64_t end) {
    return end % 2 ? (end - 1) / 2 * end : end / 2 * (end - 1);
}

static void check_rows(size_t n, int64_t length) {
    large *instance;
    large_Policy policy = {};
    const large_Params params = {.length = length};
    assert_ok(large_parse_policy(&policy, "gpu"));
    assert_ok(large_create(&instance, &params, &policy, nullptr));
    FOR(call, 2) {
        assert_ok(large_process(instance, &(large_Input){{ends, n}},
                                &(large_Output){{ragged, n}, {roots, n}, {even, n}}));
        FOR(i, (int64_t)n) {
            ck_assert_int_eq(ragged[i], sum_below(ends[i]));
            ck_assert_int_eq(even[i], sum_below(length) + i * length);
        }
    }
    large_destroy(instance);
}

START_TEST(a_row_may_have_more_points_than_an_int_counts)
{
    ends[0] = 5;
    ends[1] = 4'294'967'295;
    ends[2] = 2'147'483'651;
    check_rows(3, 2'200'000'003);
}
END_TEST

/* The queue's length follows from the arrays' extents, and these rows' pieces far exceed it. */
START_TEST(an_overflow_of_the_long_rows_queue_changes_no_sum)
{
    FOR(i, MOST_ROWS)
        ends[i] = i == 1 ? 40'001 : i % 7;
    check_rows(MOST_ROWS, 1);
    const double queued = roots[1];
    FOR_RANGE(i, 2, MOST_ROWS)
        ends[i] = i % 5 ? 1'000'000 + i : i % 2 * 300;
    check_rows(MOST_ROWS, 1'000'003);
    ck_assert(roots[1] == queued);
    ck_assert_double_eq_tol(queued, 2.0 / 3 * pow(40'000.5, 1.5), 1);
}
END_TEST

TEST_GROUP(large, NEEDS_GPU) {
    tcase_add_test(tests, a_row_may_have_more_points_than_an_int_counts);
    tcase_add_test(tests, an_overflow_of_the_long_rows_queue_changes_no_sum);
}

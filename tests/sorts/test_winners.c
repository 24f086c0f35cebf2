/* `arg`: ties, NaNs, empty ranges, and each way in which terms reach their cells. */
#include "tests/nests/fixture.h"
#include "winners.h"

#include <stdlib.h>

DEFINE_SUBJECT(winners)

/* The serial meaning, for a minimum. */
typedef struct contest {
    bool begun;
    double least;
} contest;

static bool wins(contest *c, double value) {
    const bool better = !c->begun || value < c->least || (isnan(value) && !isnan(c->least));
    if (better)
        *c = (contest){true, value};
    return better;
}

static void expect_dense(const double *a, int64_t m, int64_t n) {
    double *top = OUTPUT(out.top, -INFINITY, 1), *top_at = OUTPUT(out.top_at, -1, 1);
    double *total = OUTPUT(out.total, 0, 1), *row_low = OUTPUT(out.row_low, INFINITY, m);
    double *row_at = OUTPUT(out.row_at, -1, m), *column_at = OUTPUT(out.column_at, -1, n);
    double *near_at = OUTPUT(out.near_at, -1, n);
    contest all = {}, *columns = calloc(n + 1, sizeof all), *near = calloc(n + 1, sizeof all);
    FOR(i, m) {
        contest row = {};
        FOR(j, n) {
            const double x = a[i * n + j];
            fold_max(top, x);
            fold_sum(total, x);
            fold_min(&row_low[i], x);
            if (wins(&all, -x))
                *top_at = (double)(i * n + j);
            if (wins(&row, x))
                row_at[i] = (double)j;
            if (wins(&columns[j], x == 3 ? INFINITY : -x))
                column_at[j] = x == 3 ? -1 : (double)(i % 1000);
            if (j < i && i < n && wins(&near[i], x))
                near_at[i] = (double)j;
            if (j < i && i < n && wins(&near[j], x))
                near_at[j] = (double)i;
        }
    }
    free(columns);
    free(near);
}

static void expect_ragged(int64_t m, int64_t count) {
    double *starts = INPUT(in.starts, m + 1), *entries = INPUT(in.entries, count);
    double *run_at = OUTPUT(out.run_at, -1, m, 2), *run_half = OUTPUT(out.run_half, -1, m, 2);
    starts[0] = 0;
    FOR(i, m) {
        contest row = {};
        starts[i + 1] = fmin((double)count, starts[i] + (double)pick(2 * count / m + 2));
        FOR_RANGE(k, (int64_t)starts[i], (int64_t)starts[i + 1]) {
            if (wins(&row, -entries[k])) {
                run_at[2 * i + 1] = (double)k;
                run_half[2 * i + 1] = (double)k / 2;
            }
        }
    }
}

typedef enum values { TIES, SPREAD, NANS, INFINITIES } values;

static double some_value(values kind, double small) {
    if (kind == SPREAD)
        return pick(500) ? small : (double)pick(101) - 50;
    return kind == TIES ? small : kind == INFINITIES ? INFINITY : pick(300) ? small : NAN;
}

START_TEST(the_first_best_index_wins)
{
    static const int64_t shapes[][2] = {{0, 3},    {3, 0},    {1, 1},     {7, 5},     {70, 65},
                                        {3, 6001}, {5003, 3}, {300, 311}, {2, 200001}};
    start(_i);
    FOR(k, COUNT_OF(shapes)) {
        const int64_t m = shapes[k][0], n = shapes[k][1];
        for (values kind = TIES; kind <= INFINITIES && affords(4 * m * n); kind++) {
            if (current->purpose != TO_PROCESS && kind != k % 4)
                continue;
            begin_case(text("m %d, n %d, values %d", (int)m, (int)n, kind));
            double *a = INPUT(in.a, m, n);
            FOR(cell, m * n)
                a[cell] = some_value(kind, a[cell]);
            expect_dense(a, m, n);
            expect_ragged(m, m * n / 4);
            check_call();
        }
    }
    stop();
}
END_TEST

TEST_GROUP(winners, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, the_first_best_index_wins, 0, SETTINGS);
}

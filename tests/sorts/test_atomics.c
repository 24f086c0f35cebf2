/* The atomics in bodies, and %unordered. */
#include "atomics.h"
#include "tests/nests/fixture.h"

DEFINE_SUBJECT(atomics)

static void expect_outputs(int64_t n, int64_t bins) {
    double *key = INPUT(in.key, n), *value = INPUT(in.value, n);
    double *least = UPDATED(out.least, bins), *most = UPDATED(out.most, bins);
    double *deepest = UPDATED(out.deepest, bins), *bits = UPDATED(out.bits, bins);
    double *rest = UPDATED(out.rest, bins);
    double *won = OUTPUT(out.won, 0, 1), *given = OUTPUT(out.given, 0, 1);
    FOR(i, n) {
        const int64_t bin = i < bins ? i : pick(bins);
        key[i] = (double)bin;
        value[i] = i == n / 2 ? NAN : (double)pick(1000) - 500;
        fold_min(&least[bin], (double)(i % 1000 - 500));
        fold_max(&most[bin], value[i]);
        fold_min(&deepest[bin], value[i]);
        bits[bin] = (double)((int64_t)bits[bin] | INT64_C(1) << i % 50);
        rest[bin] = (int)rest[bin] & ~(1 << i % 7);
        *given += (double)(i % 100);
    }
    *won = (double)bins;
}

START_TEST(atomics_lose_nothing)
{
    start(_i);
    begin_case("few bins");
    expect_outputs(affords(70000) ? 70000 : 5000, 3);
    check_call();
    begin_case("many bins");
    expect_outputs(5000, 1000);
    check_call();
    stop();
}
END_TEST

TEST_GROUP(atomics, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, atomics_lose_nothing, 0, SETTINGS);
}

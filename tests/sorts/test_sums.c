/* `scan`: each type, the total, fusion, windows and lists. */
#include "sums.h"
#include "tests/nests/fixture.h"

DEFINE_SUBJECT(sums)

static void expect_outputs(int64_t n) {
    const double *x = INPUT(in.x, n), *k = INPUT(in.k, n);
    double *below = OUTPUT(out.below, 0, n), *starts = OUTPUT(out.starts, 0, n + 1);
    double *wide = OUTPUT(out.wide, 0, n + 1), *exact = OUTPUT(out.exact, 0, n);
    double *small = OUTPUT(out.small, 0, n), *runs = OUTPUT(out.runs, 0, n);
    double *most = OUTPUT(out.most, -INFINITY, 1), *kept_sum = OUTPUT(out.kept_sum, 0, 1);
    OUTPUT(out.tally, 0, 2)[1] = (double)n;
    FOR(i, n) {
        starts[i + 1] = starts[i] + 2 * k[i];
        wide[i + 1] = wide[i] + fmax(2 * k[i], 0) * 0x1p32;
        fold_max(most, 2 * k[i]);
        if (i == 0)
            continue;
        below[i] = exact[i] = exact[i - 1] + x[i - 1];
        small[i] = (short)(int)(small[i - 1] + 1000 * k[i - 1]);
        runs[i] = runs[i - 1] + (i > 1 && k[i - 1] != k[i - 2]);
    }
    int64_t kept = 0;
    FOR_RANGE(value, 1, 4) {
        FOR(i, n) {
            *kept_sum += k[i] == (double)value ? (double)(kept % 7) : 0;
            kept += k[i] == (double)value ? value : 0;
        }
    }
}

START_TEST(each_element_is_the_sum_before_it)
{
    static const int64_t lengths[] = {0, 1, 2, 5, 255, 2049, 9001, 70001, 3000001};
    start(_i);
    for (const int64_t *n = lengths; n < lengths + COUNT_OF(lengths) - !on_real_gpu(); n++) {
        if (!affords(2 * *n))
            continue;
        begin_case(text("n %d", (int)*n));
        expect_outputs(*n);
        check_call();
    }
    stop();
}
END_TEST

START_TEST(data_larger_than_the_gpu_streams_through)
{
    hyc_options options = enter_setting(3);
    sums_Policy policy = {};
    assert_ok(sums_parse_policy(&policy, "gpu,rank=cpu,add_kept=cpu,round_up=cpu,check_kept=cpu"));
    options.gpu_memory = 2 << 20;
    assert_ok(sums_create(&instance, nullptr, &policy, &options));
    begin_case("a small GPU");
    expect_outputs(300001);
    check_call();
    stop();
}
END_TEST

TEST_GROUP(sums, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, each_element_is_the_sum_before_it, 0, SETTINGS);
    tcase_add_test(tests, data_larger_than_the_gpu_streams_through);
}

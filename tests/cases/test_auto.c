/* Untuned `auto` learns from the calls. Their times here are made up, except where one is late. */
#include "api/instance.h"
#include "mill.h"
#include "survey.h"
#include "tests/cases/workloads.h"
#include "tools/auto/contest.h"

#include <stdlib.h>

enum { N = 1 << 12, BONUS = 100 };

static double seconds_on[2];
static int runs_on[2];

static double made_up_cost(const hyc_side *sides, double) {
    runs_on[sides[0]]++;
    return seconds_on[sides[0]];
}

static mill *instance;
static desk table;
static unsigned calls_made;
static int terms;

static void begin(memory_kind kind, double on_cpu, double on_gpu, hyc_options options) {
    seconds_on[HYC_CPU_SIDE] = on_cpu;
    seconds_on[HYC_GPU_SIDE] = on_gpu;
    runs_on[0] = runs_on[1] = 0;
    calls_made = 0;
    terms = 1;
    options.threads = 2;
    hyc_testing.call_cost = made_up_cost;
    assert_ok(mill_create(&instance, nullptr, nullptr, &options));
    if (!hyc_testing.tiny) /* so that no run is late, however busy the machine is */
        ((hyc_instance *)instance)->env.inputs.limits.patience_seconds = 100;
    hyc_testing = (hyc_test_knobs){};
    assert_ok(mill_write_bonus(instance, &(unsigned){BONUS}, 1));
    table = open_desk(kind, 2 * N);
}

static void end() {
    mill_destroy(instance);
    close_desk(&table);
}

/* Makes a call, checks that it counted once, and gives the side of its last run. */
static hyc_side call_with(size_t n) {
    unsigned factor = 1, addend = 0, *grain = table.draft, calls;
    for (int k = 0; k < terms; k++)
        factor *= 5, addend = addend * 5 + 1;
    for (size_t i = 0; i < n; i++)
        grain[i] = i;
    put_array(&table, 0, n);
    assert_ok(mill_set_params(instance, &(mill_Params){terms}));
    assert_ok(
        mill_process(instance, nullptr, &(mill_Output){{array_at(&table, 0), n}, {&calls, 1}}));
    ck_assert_uint_eq(calls, BONUS + 2 * ++calls_made);
    grain = get_array(&table, 0, n);
    for (size_t i = 0; i < n; i++)
        if (grain[i] != (unsigned)i * factor + addend)
            ck_abort_msg("element %zu is wrong", i);
    return ((hyc_instance *)instance)->subject.arguments.sides[0];
}

/* Calls of 0.2 ms can be rehearsed, and those of a day cannot. */
START_TEST(the_third_call_runs_once_on_the_faster_side)
{
    const hyc_side faster = _i % 2;
    const double slow = _i / 2 % 2 ? 86400 : 2e-4, fast = slow / 20;
    begin(_i / 4 ? PINNED_MEMORY : PLAIN_MEMORY, faster ? slow : fast, faster ? fast : slow,
          (hyc_options){});
    call_with(N);
    call_with(N);
    for (int call = 0; call < 5; call++) {
        runs_on[0] = runs_on[1] = 0;
        ck_assert_int_eq(call_with(N), faster);
        ck_assert_int_eq(runs_on[0] + runs_on[1], 1);
    }
    end();
}
END_TEST

START_TEST(brief_calls_run_once_and_leave_the_gpu_alone)
{
    begin(PLAIN_MEMORY, 1e-6, 1e-6, (hyc_options){});
    for (int call = 0; call < 5; call++)
        ck_assert_int_eq(call_with(64), HYC_CPU_SIDE);
    ck_assert_int_eq(runs_on[HYC_CPU_SIDE], 5);
    ck_assert_ptr_null(((hyc_instance *)instance)->env.gpu);
    end();
}
END_TEST

START_TEST(a_first_call_that_is_late_starts_again_on_the_gpu)
{
    hyc_testing.tiny = true;
    begin(PLAIN_MEMORY, 1, 1, (hyc_options){});
    terms = 20000;
    ck_assert_int_eq(call_with(N), HYC_GPU_SIDE);
    ck_assert_int_eq(runs_on[HYC_CPU_SIDE], 0);
    end();
}
END_TEST

START_TEST(a_late_call_finishes_on_the_cpu_if_the_gpu_is_full)
{
    hyc_testing.tiny = true;
    begin(PLAIN_MEMORY, 1, 1, (hyc_options){.gpu_memory = 1});
    terms = 20000;
    ck_assert_int_eq(call_with(N), HYC_CPU_SIDE);
    end();
}
END_TEST

START_TEST(near_sizes_share_what_is_learnt_and_far_ones_do_not)
{
    begin(PLAIN_MEMORY, 1, 1e-3, (hyc_options){});
    for (int call = 0; call < 8; call++) {
        const hyc_side side = call_with(N + call);
        ck_assert(call == 0 || side == HYC_GPU_SIDE);
    }
    ck_assert_int_eq(call_with(64), HYC_CPU_SIDE);
    ck_assert_int_eq(call_with(N), HYC_GPU_SIDE);
    end();
}
END_TEST

START_TEST(work_that_grows_for_good_opens_the_choice_again)
{
    begin(PLAIN_MEMORY, 1e-6, 1e-3, (hyc_options){});
    for (int call = 0; call < 5; call++)
        call_with(N);
    ck_assert_int_eq(call_with(N), HYC_CPU_SIDE);
    seconds_on[HYC_CPU_SIDE] = 1;
    for (int call = 0; call < 3; call++)
        ck_assert_int_eq(call_with(N), HYC_CPU_SIDE);
    ck_assert_int_eq(call_with(N), HYC_GPU_SIDE);
    end();
}
END_TEST

START_TEST(a_late_cpu_gets_one_more_chance_where_that_is_cheap)
{
    const hyc_occasion cheap = {true, true};
    hyc_contest c = {.guess = {.seconds = {1e-6, 2e-5, INFINITY}, .most_gain = 30}};
    hyc_start_contest(&c, true, 0.025);
    hyc_score_stop(&c, 0.025);
    for (int run = 0; run < 3; run++)
        hyc_score_run(&c, 1e-4);
    ck_assert(!hyc_has_rival(&c, (hyc_occasion){false, true}));
    hyc_pick_leader(&c, cheap);
    ck_assert_int_eq(c.leader, HYC_ALL_CPU);
    hyc_score_stop(&c, hyc_time_limit(&c, 0.025));
    hyc_pick_leader(&c, cheap);
    ck_assert(c.leader == HYC_ALL_GPU && c.settled);
}
END_TEST

START_TEST(many_brief_calls_together_repay_starting_cuda)
{
    const hyc_occasion unstarted = {true, false};
    hyc_contest c = {.guess = {.seconds = {1e-6, 2e-5, INFINITY}, .most_gain = 0.5}};
    hyc_start_contest(&c, true, 0.025);
    int calls = 0;
    for (; c.leader == HYC_ALL_CPU && calls < 100000; calls++) {
        hyc_score_run(&c, 1.22e-4);
        hyc_pick_leader(&c, unstarted);
    }
    ck_assert_int_gt(calls, 9000);
    ck_assert_int_lt(calls, 11000);
}
END_TEST

/* The GPU is no slower than its transfers, so the bytes favour the CPU. */
START_TEST(a_long_call_with_a_loop_tries_the_cpu_only_if_it_can_stop)
{
    const bool can_stop = _i;
    hyc_contest c = {
        .guess = {
            .seconds = {5e-3, 1e-2, INFINITY}, .most_gain = 30, .least_gain = 30, .body_gain = 30}};
    hyc_start_contest(&c, can_stop, 0.025);
    for (int run = 0; run < 5 && c.leader == HYC_ALL_GPU; run++) {
        hyc_score_run(&c, 1e-2);
        hyc_pick_leader(&c, (hyc_occasion){false, true});
    }
    ck_assert_int_eq(c.leader, can_stop ? HYC_ALL_CPU : HYC_ALL_GPU);
}
END_TEST

static hyc_guess guess_for_survey(size_t rows, size_t cols, int64_t draws) {
    int *cells = calloc((rows + 1) * cols, sizeof *cells);
    int64_t odd[2];
    int peak;
    survey *made;
    assert_ok(survey_create(&made, &(survey_Params){draws}, nullptr, &(hyc_options){.threads = 8}));
    assert_ok(survey_process(made, &(survey_Input){{cells + cols, {rows, cols}}},
                             &(survey_Output){{cells, cols}, {odd, 2}, {&peak, 1}}));
    ck_assert_int_eq(odd[1], draws / 2);
    hyc_guess guess;
    hyc_arena arena = {};
    assert_ok(hyc_guess_call(&guess, &((hyc_instance *)made)->subject, (bool[6]){}, &arena));
    hyc_arena_free(&arena);
    survey_destroy(made);
    free(cells);
    return guess;
}

START_TEST(a_table_that_is_read_once_is_not_worth_uploading)
{
    const hyc_guess guess = guess_for_survey(20, 200000, 0);
    ck_assert_double_lt(guess.seconds[HYC_ALL_CPU], guess.seconds[HYC_ALL_GPU]);
}
END_TEST

START_TEST(a_result_that_each_round_reads_goes_home_once)
{
    const hyc_guess guess = guess_for_survey(40, 100000, 0);
    ck_assert_double_lt(guess.seconds[HYC_ALL_GPU], 1.75 * guess.sure_seconds);
}
END_TEST

START_TEST(a_nests_points_count_as_work)
{
    ck_assert_double_gt(guess_for_survey(1, 1, 10000000).seconds[HYC_ALL_CPU],
                        10 * guess_for_survey(1, 1, 10000).seconds[HYC_ALL_CPU]);
}
END_TEST

/* A first run on the GPU may be all loading, but later ones must still upload. */
START_TEST(the_second_call_tries_a_cpu_that_may_beat_the_upload)
{
    const hyc_occasion long_call = {false, true};
    const bool wins = _i;
    hyc_contest c = {.guess = {.seconds = {8e-3, 15e-3, INFINITY},
                               .sure_seconds = 11e-3,
                               .most_gain = 30,
                               .least_gain = 30,
                               .body_gain = 30}};
    hyc_start_contest(&c, true, 0.02);
    ck_assert_int_eq(c.leader, HYC_ALL_GPU);
    hyc_score_run(&c, 30e-3);
    hyc_pick_leader(&c, long_call);
    ck_assert_int_eq(c.leader, HYC_ALL_CPU);
    hyc_score_run(&c, wins ? 4e-3 : 20e-3);
    hyc_pick_leader(&c, long_call);
    ck_assert_int_eq(c.leader, wins ? HYC_ALL_CPU : HYC_ALL_GPU);
}
END_TEST

START_TEST(a_wide_nest_may_gain_on_the_gpu_without_large_buffers)
{
    ck_assert_double_gt(guess_for_survey(1, 1, 100000).body_gain, 10);
}
END_TEST

TEST_GROUP(untuned_auto, NEEDS_DEVICE) {
    tcase_add_test(tests, a_table_that_is_read_once_is_not_worth_uploading);
    tcase_add_test(tests, a_result_that_each_round_reads_goes_home_once);
    tcase_add_test(tests, a_nests_points_count_as_work);
    tcase_add_loop_test(tests, the_second_call_tries_a_cpu_that_may_beat_the_upload, 0, 2);
    tcase_add_test(tests, a_wide_nest_may_gain_on_the_gpu_without_large_buffers);
    tcase_add_test(tests, a_late_cpu_gets_one_more_chance_where_that_is_cheap);
    tcase_add_loop_test(tests, the_third_call_runs_once_on_the_faster_side, 0, 8);
    tcase_add_test(tests, many_brief_calls_together_repay_starting_cuda);
    tcase_add_loop_test(tests, a_long_call_with_a_loop_tries_the_cpu_only_if_it_can_stop, 0, 2);
    tcase_add_test(tests, brief_calls_run_once_and_leave_the_gpu_alone);
    tcase_add_test(tests, a_first_call_that_is_late_starts_again_on_the_gpu);
    tcase_add_test(tests, a_late_call_finishes_on_the_cpu_if_the_gpu_is_full);
    tcase_add_test(tests, near_sizes_share_what_is_learnt_and_far_ones_do_not);
    tcase_add_test(tests, work_that_grows_for_good_opens_the_choice_again);
}

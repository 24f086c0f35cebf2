/* Tuning and `auto`. Stubs sleep on their slow side, so that the right choice is beyond doubt. */
#include "base/testing.h"
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

enum { N = 1000, LARGE = 1 << 20, SLOW = 20000 };

static const faulty_Params once = {.rounds = 1};

static char *tune_with_table(fixture *f, double seconds) {
    FILE *table = fopen("table", "w");
    ck_assert_ptr_nonnull(table);
    assert_ok(tune(f, &(hyc_tune_options){.seconds = seconds, .table = table}));
    fclose(table);
    return read_file("table");
}

/* Makes a call, and says whether it ran this stub on the GPU. */
static bool goes_to_gpu(fixture *f, enum stub stub) {
    int before = f->script.calls[stub][true];
    assert_ok(process(f));
    return f->script.calls[stub][true] > before;
}

START_TEST(finds_a_mixed_policy_and_auto_takes_it)
{
    fixture *f = open_fixture(N, "auto", once, nullptr);
    f->script.microseconds[PLAIN][false] = f->script.microseconds[LABEL][true] = SLOW;
    const char *table = tune_with_table(f, 1);
    assert_contains(table, "all-CPU");
    assert_contains(table, "all-GPU");
    assert_contains(table, "GB/s");
    ck_assert(goes_to_gpu(f, PLAIN) && !goes_to_gpu(f, LABEL));
    assert_like_calls(f, once, 3);

    char *policy = strstr(table, "policy: ");
    while (policy[-1] != '\n')
        policy = strstr(policy + 1, "policy: ");
    fixture *fixed = open_fixture(N, policy + strlen("policy: "), once, nullptr);
    ck_assert(goes_to_gpu(fixed, PLAIN) && !goes_to_gpu(fixed, LABEL));
    close_fixture(fixed);
    close_fixture(f);
}
END_TEST

START_TEST(leaves_what_one_call_would)
{
    static const char *const policies[] = {"cpu", "gpu", "auto"};
    faulty_Params params = {.rounds = 50};
    fixture *f = open_fixture(_i == 0 ? 0 : N, policies[_i], params, nullptr);
    assert_ok(tune(f, &(hyc_tune_options){.seconds = 0.3}));
    assert_ok(tune(f, &(hyc_tune_options){.seconds = 1e-9}));
    assert_ok(tune(f, &(hyc_tune_options){.seconds = 0.3}));
    assert_like_calls(f, params, 3);
    close_fixture(f);
}
END_TEST

START_TEST(counts_the_runs_of_a_loop)
{
    fixture *f = open_fixture(N, "cpu", (faulty_Params){.rounds = 777}, nullptr);
    assert_contains(tune_with_table(f, 0.2), "sliced          777");
    close_fixture(f);
}
END_TEST

START_TEST(a_fixed_policy_stays_and_binds_auto)
{
    fixture *f = open_fixture(N, _i ? "auto,plain=cpu" : "cpu", once, nullptr);
    f->script.microseconds[PLAIN][false] = 2000;
    assert_ok(tune(f, &(hyc_tune_options){.seconds = 0.2}));
    ck_assert(!goes_to_gpu(f, PLAIN));
    ck_assert_int_eq(f->script.trials[PLAIN][true] == 0, _i);
    close_fixture(f);
}
END_TEST

/* One run of each slow stub would overrun the budget, and a whole run on that side even more so. */
START_TEST(gives_up_on_a_very_slow_device)
{
    bool slow = _i;
    fixture *f = open_fixture(N, "auto", (faulty_Params){.rounds = 20}, nullptr);
    for (enum stub stub = PLAIN; stub < STUBS; stub++)
        f->script.microseconds[stub][slow] = stub == SHOW ? 0 : 150000;
    assert_ok(tune(f, &(hyc_tune_options){.seconds = 0.5}));
    int slow_calls = 0;
    for (enum stub stub = PLAIN; stub < STUBS; stub++)
        slow_calls += stub == SHOW ? 0 : f->script.trials[stub][slow] + f->script.calls[stub][slow];
    ck_assert_int_le(slow_calls, 3);
    close_fixture(f);
}
END_TEST

START_TEST(an_empty_stub_is_unavailable)
{
    fixture *f = open_fixture(N, "auto", once, nullptr);
    f->script.unimplemented[PLAIN][false] = f->script.unimplemented[LABEL][true] = true;
    assert_contains(tune_with_table(f, 0.2), "unavailable");
    ck_assert(goes_to_gpu(f, PLAIN) && !goes_to_gpu(f, LABEL));
    f->script.unimplemented[PLAIN][true] = true;
    assert_fails(tune(f, nullptr), HYC_ERROR_UNIMPLEMENTED, "routine 'plain'");
    close_fixture(f);
}
END_TEST

/* With one thread the CPU has nothing to hope for. */
START_TEST(untuned_auto_goes_by_size)
{
    fixture *f = open_fixture(LARGE, "auto", once, &(hyc_options){.threads = 1});
    ck_assert(goes_to_gpu(f, PLAIN));
    resize(f, 64);
    ck_assert(!goes_to_gpu(f, PLAIN));
    close_fixture(f);
}
END_TEST

static double slow_on_cpu(const hyc_side *sides, double guessed) {
    return sides[0] == HYC_CPU_SIDE ? 1 : guessed;
}

START_TEST(untuned_auto_moves_slow_stubs_and_runs_each_call_once)
{
    hyc_testing.call_cost = slow_on_cpu;
    fixture *f = open_fixture(LARGE / 4, "auto", once, &(hyc_options){.threads = 16});
    hyc_testing.call_cost = nullptr;
    for (int call = 0; call < 5; call++)
        ck_assert_int_eq(goes_to_gpu(f, PLAIN), call >= 1);
    ck_assert_int_eq(f->script.calls[PLAIN][false] + f->script.calls[PLAIN][true], 5);
    assert_like_calls(f, once, 5);
    close_fixture(f);
}
END_TEST

START_TEST(untuned_auto_avoids_an_empty_stub_and_a_full_gpu)
{
    fixture *f = open_fixture(LARGE, "auto", once,
                              &(hyc_options){.threads = 1, .gpu_memory = _i ? 1 << 16 : 0});
    f->script.unimplemented[PLAIN][true] = _i == 0;
    ck_assert(!goes_to_gpu(f, PLAIN));
    assert_like_calls(f, once, 1);
    close_fixture(f);
}
END_TEST

START_TEST(auto_takes_the_files_choice_for_the_nearest_size)
{
    hyc_tune_options options = {.seconds = 0.2, .file = "tuning"};
    fixture *f = open_fixture(10 * N, "cpu", once, nullptr);
    for (int large = 0; large < 2; large++) {
        resize(f, large ? 10 * N : 100);
        f->script.microseconds[PLAIN][large] = SLOW;
        assert_ok(tune(f, &options));
        f->script.microseconds[PLAIN][large] = 0;
    }
    close_fixture(f);
    setenv("HYCUDA_TUNING", "tuning", 1);
    f = open_fixture(2 * N, "auto", once, nullptr);
    ck_assert(!goes_to_gpu(f, PLAIN));
    write_file("tuning", "it is read only once");
    resize(f, N / 2);
    ck_assert(goes_to_gpu(f, PLAIN));
    unsetenv("HYCUDA_TUNING");
    close_fixture(f);
}
END_TEST

TEST_GROUP(tune_devices, NEEDS_DEVICE) {
    tcase_add_test(tests, finds_a_mixed_policy_and_auto_takes_it);
    tcase_add_loop_test(tests, leaves_what_one_call_would, 0, 3);
    tcase_add_test(tests, counts_the_runs_of_a_loop);
    tcase_add_loop_test(tests, a_fixed_policy_stays_and_binds_auto, 0, 2);
    tcase_add_loop_test(tests, gives_up_on_a_very_slow_device, 0, 2);
    tcase_add_test(tests, an_empty_stub_is_unavailable);
    tcase_add_test(tests, untuned_auto_goes_by_size);
    tcase_add_test(tests, untuned_auto_moves_slow_stubs_and_runs_each_call_once);
    tcase_add_loop_test(tests, untuned_auto_avoids_an_empty_stub_and_a_full_gpu, 0, 2);
    tcase_add_test(tests, auto_takes_the_files_choice_for_the_nearest_size);
}

START_TEST(without_a_gpu_the_cpu_wins)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    fixture *f = open_fixture(LARGE, "auto", once, &(hyc_options){.threads = 1});
    ck_assert(!goes_to_gpu(f, PLAIN));
    const char *table = tune_with_table(f, 0.2);
    assert_contains(table, "there is no GPU");
    assert_contains(table, "policy: cpu\n");
    assert_like_calls(f, once, 2);
    assert_fails(tune(f, &(hyc_tune_options){.seconds = -1}), HYC_ERROR_ARGUMENT, "budget");
    close_fixture(f);
}
END_TEST

TEST_GROUP(tune_cpu, NEEDS_NOTHING) {
    tcase_add_test(tests, without_a_gpu_the_cpu_wins);
}

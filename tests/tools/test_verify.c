/* Verify names each planted fault, and lets right routines pass. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))

enum { N = 1000, LARGE = 300001 };

static const struct {
    enum fault fault;
    const char *place, *cause;
} false_declarations[] = {
    {WRITES_INPUT, "routine 'plain', buffer 'x', element 17:", "17 became 0"},
    {SKIPS_ELEMENT, "routine 'plain', buffer 'twice', element 17:", "left unwritten"},
    {READS_OUTPUT, "routine 'plain', buffer 'twice', element 17:", "declared w is read"},
    {WRITES_PAST_END,
     "routine 'plain', buffer 'twice', element 1002:", "past the end of the buffer"},
    {WRITES_BEFORE_START, "routine 'plain', buffer 'twice', element -1:", "before the start"},
    {USES_SLICE_INDEX, "routine 'sliced', buffer 'y', element 331:", "depends on the slicing"},
    {WRITES_PAST_SLICE, "routine 'sliced', buffer 'y', element 662:", "past the end of the slice"},
    {READS_PAST_END, "routine 'plain', buffer 'x':", "reads past the end of the buffer"},
    {READS_BEFORE_SLICE, "routine 'sliced', buffer 'twice':", "reads before the start"},
};

/* A call that verify refuses is not made. */
static void assert_found(faulty_Params params, size_t n, const char *place, const char *cause) {
    fixture *f = open_fixture(n, "cpu", params, nullptr);
    assert_fails(verify(f, nullptr), HYC_ERROR_VERIFY, place);
    assert_contains(hyc_last_error(), cause);
    assert_contains(hyc_last_error(), params.on_gpu ? "GPU" : "CPU");
    ck_assert_float_eq(f->x[FAULTY_ELEMENT], 17);
    assert_like_calls(f, params, 0);
    close_fixture(f);
}

static void assert_declaration_found(int k, bool on_gpu) {
    assert_found((faulty_Params){false_declarations[k].fault, on_gpu, .rounds = 3}, N,
                 false_declarations[k].place, false_declarations[k].cause);
}

START_TEST(finds_a_false_declaration_on_the_cpu)
{
    assert_declaration_found(_i, false);
}
END_TEST

START_TEST(finds_a_sink_that_writes)
{
    fixture *f = open_fixture(N, "cpu", (faulty_Params){SINK_WRITES, .rounds = 1}, nullptr);
    assert_fails(verify(f, nullptr), HYC_ERROR_VERIFY, "routine 'show': buffer 'y', element 17:");
    close_fixture(f);
}
END_TEST

START_TEST(passes_on_a_routines_failure_and_keeps_the_state)
{
    faulty_Params params = {FAILS, .rounds = 1};
    fixture *f = open_fixture(N, "cpu", params, nullptr);
    assert_fails(verify(f, nullptr), HYC_ERROR_ROUTINE, "routine 'plain': as asked");
    assert_like_calls(f, params, 0);
    assert_fails(verify(f, &(hyc_verify_options){.tolerance = -1}), HYC_ERROR_ARGUMENT,
                 "tolerance");
    assert_fails(faulty_verify(f->instance, nullptr, &f->out, nullptr), HYC_ERROR_ARGUMENT, "'x'");
    close_fixture(f);
}
END_TEST

START_TEST(the_environment_makes_every_call_verify)
{
    setenv("HYCUDA_VERIFY", "1", 1);
    fixture *f = open_fixture(N, "cpu", (faulty_Params){SKIPS_ELEMENT, .rounds = 1}, nullptr);
    assert_fails(process(f), HYC_ERROR_VERIFY, "left unwritten");
    close_fixture(f);
}
END_TEST

TEST_GROUP(verify_cpu, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, finds_a_false_declaration_on_the_cpu, 0, COUNT(false_declarations));
    tcase_add_test(tests, finds_a_sink_that_writes);
    tcase_add_test(tests, passes_on_a_routines_failure_and_keeps_the_state);
    tcase_add_test(tests, the_environment_makes_every_call_verify);
}

START_TEST(finds_a_false_declaration_on_the_gpu)
{
    assert_declaration_found(_i, true);
}
END_TEST

/* The other elements are up to 20,000 times as large. */
START_TEST(gives_both_values_where_the_devices_disagree)
{
    assert_found((faulty_Params){WRONG_VALUE, true, .rounds = 1}, LARGE,
                 "routine 'plain', buffer 'twice', element 17:", "the CPU gives 34 and the GPU 35");
}
END_TEST

START_TEST(finds_a_fault_of_a_later_round)
{
    assert_found((faulty_Params){WRONG_VALUE, true, .from_round = 1, .rounds = 1000}, N,
                 "element 17", "disagree");
}
END_TEST

START_TEST(finds_hidden_state_in_a_replayed_launcher)
{
    assert_found((faulty_Params){HIDDEN_COUNTER, true, .rounds = 1}, N,
                 "routine 'replayed', buffer 'y', element 0:", "when replayed");
}
END_TEST

START_TEST(a_tolerance_decides_what_is_rounding)
{
    fixture *f = open_fixture(N, "cpu", (faulty_Params){SLIGHTLY_OFF, true, .rounds = 1}, nullptr);
    assert_ok(verify(f, nullptr));
    assert_fails(verify(f, &(hyc_verify_options){.tolerance = 1e-6}), HYC_ERROR_VERIFY,
                 "'twice', element 17");
    close_fixture(f);
}
END_TEST

static bool marks_agree(const char *buffer, const void *cpu, const void *gpu, void *slack) {
    const struct mark *a = cpu, *b = gpu;
    return strcmp(buffer, "marks") == 0 && fabsf(a->value - b->value) <= *(float *)slack;
}

START_TEST(a_users_type_goes_by_its_bytes_or_by_the_comparison)
{
    fixture *f = open_fixture(N, "cpu", (faulty_Params){WRONG_MARK, true, .rounds = 1}, nullptr);
    float slack = 0.1f;
    hyc_verify_options options = {.compare = marks_agree, .user = &slack};
    assert_fails(verify(f, nullptr), HYC_ERROR_VERIFY,
                 "routine 'label', buffer 'marks', element 17:");
    assert_fails(verify(f, &options), HYC_ERROR_VERIFY, "'marks', element 17:");
    slack = 1;
    assert_ok(verify(f, &options));
    close_fixture(f);
}
END_TEST

START_TEST(right_routines_pass_and_the_call_is_an_ordinary_one)
{
    static const char *const policies[] = {"cpu", "gpu", "gpu,sliced=cpu", "auto"};
    static const size_t sizes[] = {0, 1, N, LARGE};
    faulty_Params params = {.rounds = 3};
    for (int k = 0; k < COUNT(sizes); k++) {
        fixture *f = open_fixture(sizes[k], policies[_i], params, nullptr);
        assert_ok(verify(f, nullptr));
        assert_ok(verify(f, nullptr));
        assert_like_calls(f, params, 2);
        ck_assert(sizes[k] == 0 || f->script.trials[PLAIN][true] > 0);
        close_fixture(f);
    }
}
END_TEST

START_TEST(nans_and_infinities_agree)
{
    fixture *f = open_fixture(N, "cpu", (faulty_Params){.rounds = 2}, nullptr);
    f->y[3] = NAN;
    f->x[5] = INFINITY;
    assert_ok(verify(f, nullptr));
    close_fixture(f);
}
END_TEST

START_TEST(a_long_loop_is_finished_unchecked)
{
    faulty_Params params = {.rounds = 200};
    fixture *f = open_fixture(N, "cpu", params, nullptr);
    f->script.microseconds[PLAIN][true] = 20000;
    assert_ok(verify(f, nullptr));
    ck_assert_int_lt(f->script.trials[PLAIN][true], 20);
    ck_assert_int_gt(f->script.trials[LABEL][true], 0);
    assert_like_calls(f, params, 1);
    close_fixture(f);
}
END_TEST

START_TEST(an_empty_stub_matters_only_if_the_policy_needs_it)
{
    fixture *f = open_fixture(N, _i ? "gpu" : "cpu", (faulty_Params){.rounds = 1}, nullptr);
    f->script.unimplemented[LABEL][true] = true;
    ck_assert_int_eq(verify(f, nullptr), _i ? HYC_ERROR_UNIMPLEMENTED : HYC_OK);
    close_fixture(f);
}
END_TEST

TEST_GROUP(verify_devices, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, finds_a_false_declaration_on_the_gpu, 0, COUNT(false_declarations));
    tcase_add_test(tests, gives_both_values_where_the_devices_disagree);
    tcase_add_test(tests, finds_a_fault_of_a_later_round);
    tcase_add_test(tests, finds_hidden_state_in_a_replayed_launcher);
    tcase_add_test(tests, a_tolerance_decides_what_is_rounding);
    tcase_add_test(tests, a_users_type_goes_by_its_bytes_or_by_the_comparison);
    tcase_add_loop_test(tests, right_routines_pass_and_the_call_is_an_ordinary_one, 0, 4);
    tcase_add_test(tests, nans_and_infinities_agree);
    tcase_add_test(tests, a_long_loop_is_finished_unchecked);
    tcase_add_loop_test(tests, an_empty_stub_matters_only_if_the_policy_needs_it, 0, 2);
}

START_TEST(finds_a_replayed_launch_without_its_stream)
{
    assert_found((faulty_Params){FORGETS_STREAM, true, .rounds = 1}, N,
                 "routine 'replayed', buffer 'y', element 0:", "must launch on call->stream");
}
END_TEST

START_TEST(an_exception_from_a_gpu_stub_fails_only_that_call)
{
    fixture *f = open_fixture(N, "gpu", (faulty_Params){THROWS, .rounds = 1}, nullptr);
    assert_fails(process(f), HYC_ERROR_ROUTINE, "routine 'plain': from a library");
    assert_ok(faulty_set_params(f->instance, &(faulty_Params){THROWS_BAD_ALLOC, .rounds = 1}));
    assert_fails(process(f), HYC_ERROR_MEMORY, "routine 'plain': out of memory");
    assert_ok(faulty_set_params(f->instance, &(faulty_Params){THROWS_NUMBER, .rounds = 1}));
    assert_fails(process(f), HYC_ERROR_ROUTINE, "not a std::exception");
    assert_ok(faulty_set_params(f->instance, &(faulty_Params){.rounds = 1}));
    assert_ok(faulty_reset(f->instance));
    assert_ok(process(f));
    ck_assert_float_eq(f->marks[FAULTY_ELEMENT].value, 17);
    close_fixture(f);
}
END_TEST

TEST_GROUP(verify_graphs, NEEDS_GPU) {
    tcase_add_test(tests, an_exception_from_a_gpu_stub_fails_only_that_call);
    tcase_add_test(tests, finds_a_replayed_launch_without_its_stream);
}

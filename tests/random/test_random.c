/* Random specs give the reference interpreter's answers, within the lazy rule's bytes.
 *
 *     make test-random RANDOM_FIRST=100 RANDOM_COUNT=50    other specs, of each family
 *     make test-random RANDOM_FAMILIES=stencils            one family; see module.mk
 *     RANDOM_TRIALS=10000 build/tests/random               more trials of each
 *     RANDOM_SPEC=3 RANDOM_TRIAL=17 build/tests/random     one spec, or one trial of it
 *     RANDOM_LARGE=50 build/tests/random                   that percentage of grids is large
 *     RANDOM_SUBMIT=100 build/tests/random                 that percentage of trials submits calls
 *     RANDOM_STRIDES=100 build/tests/random                or has strided arrays
 *     RANDOM_TALLY=1 build/tests/random                    says what the trials reached
 *     RANDOM_PLANS=1 build/tests/random                    prints the plans of a trial that fails
 */
#include "base/testing.h"
#include "tests/random/stubs.h"
#include "tests/random/trial.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static spec the_spec;
static arrays the_arrays;

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? (int)strtol(value, nullptr, 10) : otherwise;
}

static void set_up() {
    open_arrays(&the_arrays);
}

static void tear_down() {
    hyc_testing = (hyc_test_knobs){};
    close_arrays(&the_arrays);
}

static void print_tally(int seed) {
    const tally *t = &trial_tally;
    fprintf(stderr,
            "spec %d: %d calls, %d submitted, %d over the cap, %d failed a check; passes: %d CPU, "
            "%d GPU, %d "
            "sliced\n",
            seed, t->calls, t->submitted, t->refused, t->failed_checks, t->passes[0], t->passes[1],
            t->sliced_passes);
}

START_TEST(matches_the_reference)
{
    const built_spec *built = &built_specs[_i];
    invent_spec(&the_spec, built->seed);
    ck_assert_uint_eq(built->algorithm->params_bytes, sizeof(parameters));
    int first = setting("RANDOM_TRIAL", 0);
    int usual = on_real_gpu() || family_of(&the_spec) != GENERAL ? 40 : 200;
    int count = getenv("RANDOM_TRIAL") ? 1 : setting("RANDOM_TRIALS", usual);
    int large_percent = setting("RANDOM_LARGE", on_real_gpu() ? 15 : 2);
    submitting_percent = setting("RANDOM_SUBMIT", 12);
    strided_percent = setting("RANDOM_STRIDES", 10);
    long outstanding = hyc_sim_outstanding();
    for (int number = first; number < first + count; number++) {
        /* Check names the last mark if the trial crashes; a trial's number stands for its line. */
        _mark_point(text("RANDOM_SPEC=%d RANDOM_TRIAL=", built->seed), number);
        const char *fault =
            run_trial(&the_spec, built->algorithm, &the_arrays, number, large_percent);
        if (!fault && hyc_sim_outstanding() != outstanding)
            fault = "something of the device's was leaked";
        if (fault)
            ck_abort_msg("RANDOM_SPEC=%d RANDOM_TRIAL=%d (tests/random.specs/r%d.hycuda in the "
                         "build folder): %s",
                         built->seed, number, built->seed, fault);
    }
    if (getenv("RANDOM_TALLY"))
        print_tally(built->seed);
}
END_TEST

TEST_GROUP(specs, NEEDS_DEVICE) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    for (int k = 0; k < built_spec_count; k++)
        if (setting("RANDOM_SPEC", built_specs[k].seed) == built_specs[k].seed &&
            (built_specs[k].algorithm->kernels || !on_real_gpu()))
            tcase_add_loop_test(tests, matches_the_reference, k, k + 1);
}

/* In a child, since work that nobody awaits may also land in freed memory. */
static bool gives_a_wrong_answer(const built_spec *built, int number) {
    enum { WRONG = 42 };
    pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        const char *fault = run_trial(&the_spec, built->algorithm, &the_arrays, number, 0);
        _exit(fault && strstr(fault, "is wrong") && strstr(fault, "a plan is unsound") ? WRONG : 0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return WIFEXITED(status) && WEXITSTATUS(status) == WRONG;
}

/* With the planner's waits (0) or transfers (1) taken out, every spec soon gives a wrong answer,
 * and the checker of plans objects. */
START_TEST(sabotage_is_caught)
{
    setenv("HYCUDA_BACKEND", "sim", 1);
    hyc_testing = (hyc_test_knobs){.drop_waits = _i == 0, .drop_transfers = _i == 1};
    for (const built_spec *built = built_specs; built < built_specs + built_spec_count; built++) {
        invent_spec(&the_spec, built->seed);
        for (int number = 0; !gives_a_wrong_answer(built, number); number++)
            ck_assert_msg(number < 100, "spec %d did not notice", built->seed);
    }
}
END_TEST

TEST_GROUP(sabotage, NEEDS_NOTHING) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    if (!getenv("RANDOM_SPEC"))
        tcase_add_loop_test(tests, sabotage_is_caught, 0, 2);
}

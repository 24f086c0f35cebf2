/* Loops in many spellings give the CPU's results, and need next to nothing of the host. */
#include "base/testing.h"
#include "courses.h"
#include "tests/loops/arrays.h"
#include "tests/support/support.h"

#include <limits.h>
#include <string.h>

/* One kernel, graphs, and the tiny limits' many short graphs and kernels that give up. */
static const struct method {
    unsigned disabled;
    bool tiny;
} methods[] = {{0, false}, {HYC_OPT_LOOP_KERNEL, false}, {0, true}, {HYC_OPT_LOOP_KERNEL, true}};

enum { LENGTH = 37 };

static double brief() {
    return 1e-4;
}

/* Traces then change their lengths, a step with a loop may seem long, and either way of starting
 * kernels may win. */
static double erratic() {
    static unsigned turn;
    return (const double[]){1e-4, 0.05, 0.01, 1e-3, 2e-4}[turn++ % 5];
}

static courses *create(const char *text, struct method method) {
    courses_Policy policy = {};
    courses *self;
    assert_ok(courses_parse_policy(&policy, text));
    hyc_testing = (hyc_test_knobs){method.disabled, .tiny = method.tiny,
                                   .cost = method.tiny ? erratic : brief};
    assert_ok(courses_create(&self, nullptr, &policy, nullptr));
    hyc_testing = (hyc_test_knobs){};
    return self;
}

typedef struct result {
    unsigned u[LENGTH];
    int tests;
    hyc_status status;
} result;

static result call(courses *self, const courses_Params *params, placement where, unsigned seed) {
    result r = {};
    for (unsigned i = 0; i < LENGTH; i++)
        r.u[i] = (i + seed) * 2654435761U;
    const courses_Output out = {{LEND(where, r.u, LENGTH), LENGTH}, {LEND(where, &r.tests, 1), 1}};
    const int mode = seed != 4;
    assert_ok(courses_set_params(self, params));
    r.status = courses_process(self, &(courses_Input){{&mode, 1}}, &out);
    take_back();
    free_arrays();
    return r;
}

static const courses_Params spellings[] = {{.nested = 500, .inner = 3, .last = 401},
                                           {.nested = 100, .inner = 4, .last = -1},
                                           {.nested = 9, .inner = 301, .last = 8},
                                           {.nested = 300, .inner = 0, .last = 200},
                                           {.named = 300, .inner = 1, .last = 222},
                                           {.named = 120, .inner = 4, .last = -1},
                                           {.forked = 200, .inner = 2, .last = 77},
                                           {.forked = 20, .inner = 90, .last = 5},
                                           {.ranged = 250, .inner = 1},
                                           {.mixed = 300, .inner = 1, .last = 123},
                                           {.faulty = 40, .inner = 1},
                                           {.faulty = 41, .inner = 1},
                                           {17, 2, 18, 19, 20, 21, 22, .last = 40}};

/* Calls come unchanged until every graph is recorded and timed, and then change each time. */
START_TEST(gives_the_results_of_the_cpu)
{
    enum { STEADY = 6, CALLS = 9 };
    const placement where = _i % 2 ? ON_DEVICE : IN_PLAIN_MEMORY;
    courses *cpu = create("cpu", methods[0]), *gpu = create("gpu", methods[_i / 2]);
    for (int k = 0; k < COUNT_OF(spellings); k++) {
        for (unsigned c = 0; c < CALLS; c++) {
            courses_Params params = spellings[k];
            params.salt = c < STEADY ? 1 : c;
            const result wanted = call(cpu, &params, IN_PLAIN_MEMORY, c);
            const result found = call(gpu, &params, where, c);
            ck_assert_int_eq(wanted.status, params.faulty > 40 ? HYC_ERROR_ARGUMENT : HYC_OK);
            ck_assert_int_eq(found.status, wanted.status);
            if (wanted.status != HYC_OK)
                assert_contains(hyc_last_error(), "overflows or divides by zero");
            else
                ck_assert_msg(found.tests == wanted.tests &&
                                  !memcmp(found.u, wanted.u, sizeof found.u),
                              "spelling %d differs in call %u", k, c);
        }
    }
    courses_destroy(cpu);
    courses_destroy(gpu);
}
END_TEST

/* Each flag that the host tests crosses the bus. */
START_TEST(tests_flags_on_the_gpu_in_a_first_call_and_after_a_change)
{
    enum { ROUNDS = 2000 };
    static const courses_Params loops[] = {{.nested = ROUNDS, .inner = 3, .last = -1},
                                           {.named = ROUNDS, .inner = 1, .last = -1},
                                           {.forked = ROUNDS, .inner = 2, .last = -1}};
    courses *self = create("gpu", methods[_i % 2]);
    courses_Params params = loops[_i / 2];
    for (params.salt = 1; params.salt < 4; params.salt++) {
        ck_assert_int_eq(call(self, &params, ON_DEVICE, 0).status, HYC_OK);
        ck_assert_uint_lt(courses_stats(self).bytes_to_cpu, ROUNDS / 2);
    }
    courses_destroy(self);
}
END_TEST

/* Their launches differ from round to round, so each graph serves once a call. */
START_TEST(replays_ranges_that_depend_on_the_round)
{
    enum { ROUNDS = 2000 };
    courses *self = create("gpu", methods[0]);
    int requests = 0;
    for (int k = 0; k < 3; k++) {
        hyc_sim_fail_call(INT_MAX);
        call(self, &(courses_Params){.ranged = ROUNDS, .inner = 1}, IN_PLAIN_MEMORY, 0);
        requests = INT_MAX - hyc_sim_fail_call(0);
    }
    ck_assert_int_lt(requests, ROUNDS / 8);
    courses_destroy(self);
}
END_TEST

TEST_GROUP(courses, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, gives_the_results_of_the_cpu, 0, 2 * COUNT_OF(methods));
    tcase_add_loop_test(tests, tests_flags_on_the_gpu_in_a_first_call_and_after_a_change, 0, 6);
    tcase_add_test(tests, replays_ranges_that_depend_on_the_round);
}

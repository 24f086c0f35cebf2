/* The CPU's threads and slices follow what the work has cost. The costs here are made up. */
#include "base/testing.h"
#include "chores.h"
#include "chores_helper.h"
#include "exec/stage_costs.h"
#include "tests/support/support.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { THREADS = 4, N = 1024 };
enum { MAP, NEST, SUM, LOOPS };
#define BRIEF 1e-7
#define LONG 1.0

static int threads[N];
static bool first_thread_waits; /* until another has run the end of its share */

int this_thread() {
    while (first_thread_waits && omp_get_thread_num() == 0 &&
           !__atomic_load_n(&threads[N / THREADS - 1], __ATOMIC_RELAXED))
        sched_yield();
    return omp_get_thread_num() + 1;
}

static double seconds;

static double made_up_cost() {
    return seconds;
}

static chores *instance;
static float total;

static void begin(int loop) {
    hyc_testing.cost = made_up_cost;
    assert_ok(chores_create(&instance, &(chores_Params){loop}, nullptr,
                            &(hyc_options){.threads = THREADS}));
    hyc_testing.cost = nullptr;
}

static void *process(void *status) {
    *(hyc_status *)status =
        chores_process(instance, nullptr, &(chores_Output){{threads, N}, {&total, 1}});
    return nullptr;
}

/* Makes a call that costs so much, and counts the runs of indices that have the same thread. The
 * caller is a new thread, whose team has not shrunk on busy cores. */
static int count_stretches(double cost) {
    pthread_t caller;
    hyc_status status;
    seconds = cost;
    memset(threads, 0, sizeof threads);
    ck_assert_int_eq(pthread_create(&caller, nullptr, process, &status), 0);
    pthread_join(caller, nullptr);
    ck_assert_int_eq(status, HYC_OK);
    int stretches = 1;
    for (int i = 1; i < N; i++) {
        if (threads[i] == 0)
            ck_abort_msg("index %d did not run", i);
        stretches += i > 1 && threads[i] != threads[i - 1];
    }
    return stretches;
}

START_TEST(threads_follow_the_cost_and_leave_the_bits_alone)
{
    begin(_i);
    ck_assert_int_eq(count_stretches(BRIEF), THREADS);
    const float first = total;
    ck_assert_int_eq(count_stretches(BRIEF), 1);
    ck_assert_float_eq(total, first);
    ck_assert_int_eq(count_stretches(LONG), _i == NEST ? 1 : THREADS);
    ck_assert_float_eq(total, first);
    /* One brief call does not make up for a long one. */
    for (int call = 0; call < 2; call++) {
        first_thread_waits = _i == MAP;
        const int stretches = count_stretches(BRIEF);
        first_thread_waits = false;
        ck_assert(_i == MAP ? threads[N / THREADS - 1] > 1 : stretches == THREADS);
        ck_assert_float_eq(total, first);
    }
    chores_destroy(instance);
}
END_TEST

/* Counts the runs on one thread, of work that seems to take `in_team` seconds on several. */
static int count_alone(hyc_stage_cost *cost, int runs, double alone, double in_team) {
    const hyc_limits limits = hyc_default_limits(false);
    int count = 0;
    for (; runs > 0; runs--, cost->runs++) {
        const bool is_alone = hyc_runs_alone(cost, &limits);
        if (is_alone || hyc_times_team(cost))
            hyc_learn_cost(cost, is_alone ? alone : in_team, is_alone);
        count += is_alone;
    }
    return count;
}

START_TEST(work_that_only_a_team_finds_long_ends_up_alone)
{
    ck_assert_int_eq(count_alone(&(hyc_stage_cost){}, 1000, 1e-6, 20e-6), 998);
    ck_assert_int_lt(count_alone(&(hyc_stage_cost){}, 1000, 40e-6, 50e-6), 40);
    ck_assert_int_eq(count_alone(&(hyc_stage_cost){}, 1000, 1e-3, 1e-3), 0);
}
END_TEST

START_TEST(long_runs_among_brief_ones_keep_the_team_and_a_lone_one_is_forgotten)
{
    hyc_stage_cost cost = {};
    int long_and_alone = 0;
    for (int k = 0; k < 500; k++) {
        long_and_alone += count_alone(&cost, 1, LONG, LONG);
        count_alone(&cost, 1 + _i, BRIEF, BRIEF);
    }
    ck_assert_int_eq(long_and_alone, 0);
    count_alone(&cost, 200, BRIEF, BRIEF);
    ck_assert_int_eq(count_alone(&cost, 100, BRIEF, BRIEF), 100);
}
END_TEST

TEST_GROUP(costs, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, threads_follow_the_cost_and_leave_the_bits_alone, 0, LOOPS);
    tcase_add_test(tests, work_that_only_a_team_finds_long_ends_up_alone);
    tcase_add_loop_test(tests, long_runs_among_brief_ones_keep_the_team_and_a_lone_one_is_forgotten,
                        0, 3);
}

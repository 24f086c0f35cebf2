/* The team's tasks, and its size on a busy machine. The times here are made up, not measured. */
#include "base/error.h"
#include "base/team.h"
#include "tests/support/support.h"

#include <stdatomic.h>

enum { THREADS = 16, TASKS = 37, FAILING = 5 };

static hyc_status count_run(void *runs, int task) {
    atomic_fetch_add((atomic_int *)runs + task, 1);
    return HYC_OK;
}

START_TEST(every_task_runs_once_whatever_the_threads)
{
    atomic_int runs[TASKS + 1] = {};
    assert_ok(hyc_team_run(_i, (hyc_tasks){count_run, runs, TASKS, false}));
    for (int task = 0; task <= TASKS; task++)
        ck_assert_int_eq(runs[task], task < TASKS);
}
END_TEST

static hyc_status fail_once(void *unused, int task) {
    (void)unused;
    return task == FAILING ? hyc_error(HYC_ERROR_ROUTINE, "task %d failed", task) : HYC_OK;
}

START_TEST(a_failure_on_any_thread_becomes_the_callers)
{
    assert_fails(hyc_team_run(_i, (hyc_tasks){fail_once, nullptr, TASKS, false}), HYC_ERROR_ROUTINE,
                 "task 5 failed");
}
END_TEST

typedef struct stepper {
    atomic_int runs[TASKS];
    int taken, failing;
} stepper;

/* Step k has k tasks, so that some leave threads idle. */
static hyc_status take_step(void *context, bool *done) {
    stepper *s = context;
    *done = ++s->taken == TASKS;
    return hyc_team_run(
        2, (hyc_tasks){s->taken == s->failing ? fail_once : count_run, s->runs, s->taken, false});
}

START_TEST(a_standing_team_runs_every_step_or_fails)
{
    bool busy = _i;
    stepper s = {};
    assert_ok(hyc_team_take_steps(2, (hyc_steps){take_step, &s}, &busy));
    for (int task = 0; task < TASKS; task++)
        ck_assert_int_eq(s.runs[task], TASKS - task);
    ck_assert(busy);

    s = (stepper){.failing = 9};
    assert_fails(hyc_team_take_steps(2, (hyc_steps){take_step, &s}, &busy), HYC_ERROR_ROUTINE,
                 "task 5 failed");
    ck_assert_int_eq(s.taken, 9);
}
END_TEST

typedef struct machine {
    hyc_machine_load load;
    double now, lost;
} machine;

/* Runs teams for a while, and gives the size of the next. One of more than `room` threads loses
 * 8 ms in every `period`-th run. */
static int run_for(machine *m, double seconds, double work, int room, int period) {
    double end = m->now + seconds;
    for (int run = 0; m->now < end; run++) {
        int size = hyc_team_size(&m->load, THREADS, m->now);
        double start = m->now, lost = size > room && run % period == 0 ? 8e-3 : 5e-6;
        m->lost += lost;
        m->now += work + lost;
        hyc_team_learn(&m->load, size, start, m->now, work);
    }
    return hyc_team_size(&m->load, THREADS, m->now);
}

START_TEST(a_stalling_team_shrinks_to_fit_and_grows_back)
{
    const int rooms[] = {15, 4, 1}, sizes[] = {8, 4, 1};
    machine m = {};
    ck_assert_int_eq(run_for(&m, 0.3, 200e-6, rooms[_i % 3], _i < 3 ? 1 : 15), sizes[_i % 3]);
    run_for(&m, 20, 200e-6, rooms[_i % 3], _i < 3 ? 1 : 15);
    ck_assert_double_lt(m.lost, 0.1 * m.now);
    ck_assert_int_eq(run_for(&m, 1, 200e-6, THREADS, 1), THREADS);
}
END_TEST

START_TEST(rare_stalls_and_long_work_leave_the_team_whole)
{
    machine m = {};
    for (int k = 0; k < 10; k++)
        ck_assert_int_eq(run_for(&m, 0.1, 200e-6, 0, 1000), THREADS);
    for (int k = 0; k < 10; k++)
        ck_assert_int_eq(run_for(&m, 0.1, 0.1, 0, 1), THREADS);
}
END_TEST

TEST_GROUP(team, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, every_task_runs_once_whatever_the_threads, 1, 5);
    tcase_add_loop_test(tests, a_standing_team_runs_every_step_or_fails, 0, 2);
    tcase_add_loop_test(tests, a_failure_on_any_thread_becomes_the_callers, 1, 5);
    tcase_add_loop_test(tests, a_stalling_team_shrinks_to_fit_and_grows_back, 0, 6);
    tcase_add_test(tests, rare_stalls_and_long_work_leave_the_team_whole);
}

#include "base/testing.h"
#include "mill.h"
#include "tests/cases/caller_memory.h"
#include "tests/cases/heap.h"
#include "tests/streams/hands.h"
#include "tests/support/support.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Enough to be moved by a station for transfers. */
enum { LENGTH = 20000, CALLS = 8 };

static hand hands[2];
static mill *machine;
static int grain[CALLS][LENGTH], flour[CALLS][LENGTH];
static int64_t weighed[CALLS];
static hyc_ticket tickets[CALLS];

static hyc_status create(hyc_options options, const mill_Policy *policy) {
    memset(hands, 0, sizeof hands);
    options.user = hands;
    options.threads = 1;
    return mill_create(&machine, nullptr, policy, &options);
}

static void set_up() {
    for (int call = 0; call < CALLS; call++)
        for (int k = 0; k < LENGTH; k++)
            grain[call][k] = 7 * call + k % 100;
    memset(flour, 0, sizeof flour);
    assert_ok(create((hyc_options){}, nullptr));
}

static void tear_down() {
    mill_destroy(machine);
}

static mill_Input input(int call) {
    return (mill_Input){.grain = {grain[call], LENGTH}};
}

static mill_Output output(int call) {
    return (mill_Output){.flour = {flour[call], LENGTH}, .weighed = {&weighed[call], 1}};
}

static hyc_status submit(int call) {
    const mill_Input in = input(call);
    const mill_Output out = output(call);
    return mill_submit(machine, &in, &out, &tickets[call]);
}

static hyc_status process(int call) {
    const mill_Input in = input(call);
    const mill_Output out = output(call);
    return mill_process(machine, &in, &out);
}

static void submit_first(int count) {
    for (int call = 0; call < count; call++)
        assert_ok(submit(call));
}

static void await_begun(int routine, int calls) {
    while (hands[routine].begun < calls)
        sched_yield();
}

/* These calls are the only ones that have changed the state. Call k's gain is 1 + step * k. */
static void check_results(const int *calls, int count, int step) {
    int64_t ledger = 0;
    for (int k = 0; k < count; k++) {
        const int call = calls ? calls[k] : k;
        int wrong = 0;
        for (int i = 0; i < LENGTH; i++)
            wrong += flour[call][i] != (1 + step * call) * grain[call][i] + k;
        ck_assert_int_eq(wrong, 0);
        ledger = (3 * ledger + flour[call][LENGTH - 1]) % 1000003;
        ck_assert_int_eq(weighed[call], ledger);
    }
}

/* While the last routine holds the first call, the earlier ones finish the next two. */
START_TEST(stations_work_on_different_calls)
{
    hands[WEIGH].held_at = 1;
    for (int call = 0; call < 3; call++) {
        assert_ok(mill_set_params(machine, &(mill_Params){.gain = 1 + call}));
        assert_ok(submit(call));
    }
    await_begun(SIFT, 3);
    ck_assert(!mill_done(machine, tickets[0]) && !mill_done(machine, tickets[2]));
    ck_assert_int_le(hands[WEIGH].begun, 1);
    hands[WEIGH].held_at = 0;
    assert_ok(mill_wait(machine, tickets[2]));
    ck_assert(mill_done(machine, tickets[0]));
    check_results(nullptr, 3, 1);
    ck_assert_int_eq(hands[WEIGH].handles, 1);
}
END_TEST

static const struct {
    hyc_options options;
    hyc_device grind;
} settings[] = {{{.depth = 1}, HYC_GPU},
                {{.depth = 5}, HYC_CPU},
                {{}, HYC_AUTO},
                {{.gpu_memory = 1 << 20}, HYC_GPU}};

START_TEST(mixes_with_the_other_functions)
{
    mill_destroy(machine);
    assert_ok(create(settings[_i].options, &(mill_Policy){.grind = settings[_i].grind}));
    for (int round = 0; round < 3; round++) {
        assert_ok(mill_reset(machine));
        for (int call = 0; call < CALLS; call++)
            assert_ok(call == 3 ? process(call) : submit(call));
        int64_t ledger;
        assert_ok(mill_read_ledger(machine, &ledger, 1));
        ck_assert_int_eq(ledger, weighed[CALLS - 1]);
        check_results(nullptr, CALLS, 0);
        assert_ok(mill_wait(machine, tickets[0]));
    }
}
END_TEST

START_TEST(orders_an_array_that_two_calls_share)
{
    const memory_kind kind = _i;
    int *arrays[] = {caller_allocate(kind, sizeof *grain), caller_allocate(kind, sizeof *grain)};
    caller_copy(kind, arrays[0], grain[0], sizeof *grain);
    for (int call = 0; call < CALLS; call++)
        assert_ok(mill_submit(machine, &(mill_Input){{arrays[call % 2], LENGTH}},
                              &(mill_Output){{arrays[1 - call % 2], LENGTH}, {weighed, 1}},
                              tickets));
    assert_ok(mill_wait(machine, tickets[0]));
    caller_copy(kind, flour[0], arrays[0], sizeof *grain);
    for (int k = 0; k < LENGTH; k += 99)
        ck_assert_int_eq(flour[0][k], grain[0][k] + CALLS * (CALLS - 1) / 2);
    caller_free(kind, arrays[0]);
    caller_free(kind, arrays[1]);
}
END_TEST

START_TEST(refuses_bad_arguments_at_once)
{
    assert_fails(mill_wait(machine, 1), HYC_ERROR_ARGUMENT, "ticket 1 is unknown");
    assert_ok(submit(0));
    assert_fails(mill_wait(machine, 0), HYC_ERROR_ARGUMENT, "ticket 0 is unknown");
    assert_fails(mill_wait(machine, 2), HYC_ERROR_ARGUMENT, "ticket 2 is unknown");
    assert_fails(mill_wait(nullptr, 1), HYC_ERROR_ARGUMENT, "NULL");
    ck_assert(mill_done(machine, 2));
    mill_Input in = input(1);
    mill_Output out = output(1);
    assert_fails(mill_submit(machine, &in, &out, nullptr), HYC_ERROR_ARGUMENT, "ticket");
    assert_fails(mill_submit(machine, nullptr, &out, &tickets[1]), HYC_ERROR_ARGUMENT, "missing");
    in.grain.count = out.flour.count = LENGTH - 1;
    ck_assert_int_ne(mill_submit(machine, &in, &out, &tickets[1]), HYC_OK);
    assert_contains(hyc_last_error(), "dust");
    ck_assert_uint_eq(tickets[1], 0);
    assert_ok(submit(1));
    assert_ok(mill_wait(machine, tickets[1]));
    check_results(nullptr, 2, 0);
    mill *other;
    assert_fails(mill_create(&other, nullptr, nullptr, &(hyc_options){.depth = -1}),
                 HYC_ERROR_ARGUMENT, "options.depth");
}
END_TEST

START_TEST(a_failure_belongs_to_its_call)
{
    hands[SIFT].fails_at = 2;
    submit_first(CALLS);
    for (int call = CALLS - 1; call >= 0; call--)
        ck_assert_int_eq(mill_wait(machine, tickets[call]), call == 1 ? HYC_ERROR_ROUTINE : HYC_OK);
    assert_fails(mill_wait(machine, tickets[1]), HYC_ERROR_ROUTINE, "routine 'sift': call 2 jams");
    check_results((int[]){0, 2, 3, 4, 5, 6, 7}, CALLS - 1, 0);
    assert_ok(process(0));
}
END_TEST

START_TEST(process_returns_an_uncollected_failure)
{
    hands[SIFT].fails_at = 1;
    assert_ok(submit(0));
    assert_fails(process(1), HYC_ERROR_ROUTINE, "ticket 1: routine 'sift': call 1 jams");
    ck_assert_int_eq(hands[SIFT].begun, 1);
    assert_ok(process(1));
    check_results((int[]){1}, 1, 0);
}
END_TEST

START_TEST(spoiled_state_stops_later_calls)
{
    hands[WEIGH].fails_at = 2;
    submit_first(4);
    assert_ok(mill_wait(machine, tickets[0]));
    assert_fails(mill_wait(machine, tickets[1]), HYC_ERROR_ROUTINE, "call 2 jams");
    assert_fails(mill_wait(machine, tickets[2]), HYC_ERROR_STATE, "half written");
    assert_fails(mill_wait(machine, tickets[3]), HYC_ERROR_STATE, "half written");
    ck_assert_int_eq(hands[WEIGH].begun, 2);
    assert_fails(submit(4), HYC_ERROR_STATE, "half written");
    assert_fails(mill_read_dust(machine, flour[0], LENGTH), HYC_ERROR_STATE, "dust");
    assert_ok(mill_reset(machine));
    submit_first(2);
    assert_ok(mill_wait(machine, tickets[1]));
    check_results(nullptr, 2, 0);
}
END_TEST

START_TEST(cancel_stops_the_calls_in_flight)
{
    hands[SIFT].held_at = 1;
    submit_first(3);
    await_begun(SIFT, 1);
    mill_cancel(machine);
    hands[SIFT].held_at = 0;
    for (int call = 0; call < 3; call++)
        assert_fails(mill_wait(machine, tickets[call]), HYC_ERROR_CANCELLED, "cancelled");
    ck_assert_int_eq(hands[SIFT].begun, 1);
    mill_cancel(machine);
    assert_ok(submit(0));
    assert_ok(process(1));
    check_results(nullptr, 2, 0);
}
END_TEST

static void *cancel_and_wait(void *stop) {
    for (hyc_ticket ticket = 1; !*(_Atomic bool *)stop; sched_yield()) {
        ticket += mill_wait(machine, ticket) != HYC_ERROR_ARGUMENT;
        if (ticket % 5 == 0)
            mill_cancel(machine);
    }
    return nullptr;
}

START_TEST(other_threads_may_cancel_and_wait)
{
    _Atomic bool stop = false;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, nullptr, cancel_and_wait, (void *)&stop), 0);
    for (int k = 0; k < 100; k++) {
        const hyc_status status = submit(k % CALLS);
        ck_assert(status == HYC_OK || status == HYC_ERROR_STATE);
        if (status != HYC_OK)
            assert_ok(mill_reset(machine));
    }
    stop = true;
    pthread_join(thread, nullptr);
}
END_TEST

static hyc_status reentries[2];

static void reenter() {
    reentries[0] = mill_reset(machine);
    reentries[1] = mill_wait(machine, 1);
}

START_TEST(a_routine_cannot_wait_for_its_own_instance)
{
    hands[WEIGH].also = reenter;
    assert_ok(submit(0));
    assert_ok(mill_wait(machine, tickets[0]));
    ck_assert(reentries[0] == HYC_ERROR_ARGUMENT && reentries[1] == HYC_ERROR_ARGUMENT);
}
END_TEST

START_TEST(memory_does_not_grow_with_the_calls)
{
    submit_first(CALLS);
    const hyc_stats before = mill_stats(machine);
    for (int k = 0; k < 5; k++)
        submit_first(CALLS);
    const hyc_stats after = mill_stats(machine);
    ck_assert_uint_eq(after.allocations, 0);
    ck_assert_uint_eq(after.gpu_memory, before.gpu_memory);
    ck_assert_uint_eq(after.pinned_memory, before.pinned_memory);
    ck_assert_uint_eq(after.bytes_to_gpu, sizeof *grain);
    ck_assert_uint_eq(after.bytes_to_cpu, sizeof *flour);
}
END_TEST

START_TEST(the_report_and_the_trace_show_each_station)
{
    mill_destroy(machine);
    setenv("HYCUDA_TRACE", "trace.json", 1);
    assert_ok(create((hyc_options){}, nullptr));
    submit_first(4);
    FILE *file = fopen("report", "w");
    ck_assert(file);
    assert_ok(mill_report(machine, file));
    fclose(file);
    unsetenv("HYCUDA_TRACE");
    const char *report = read_file("report");
    assert_contains(report, "mill: 4 submitted calls took");
    assert_contains(report, "mill, station 6 of 7: call 4 of 4");
    assert_contains(report, "busy for");
    assert_contains(read_file("trace.json"), "mill, station 3 of 7");
    assert_contains(read_file("trace.json"), "upload sifted");
}
END_TEST

TEST_GROUP(submit, NEEDS_DEVICE) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, stations_work_on_different_calls);
    tcase_add_loop_test(tests, mixes_with_the_other_functions, 0,
                        sizeof settings / sizeof *settings);
    tcase_add_loop_test(tests, orders_an_array_that_two_calls_share, 0, MEMORY_KINDS);
    tcase_add_test(tests, refuses_bad_arguments_at_once);
    tcase_add_test(tests, a_failure_belongs_to_its_call);
    tcase_add_test(tests, process_returns_an_uncollected_failure);
    tcase_add_test(tests, spoiled_state_stops_later_calls);
    tcase_add_test(tests, cancel_stops_the_calls_in_flight);
    tcase_add_test(tests, other_threads_may_cancel_and_wait);
    tcase_add_test(tests, a_routine_cannot_wait_for_its_own_instance);
    tcase_add_test(tests, memory_does_not_grow_with_the_calls);
    tcase_add_test(tests, the_report_and_the_trace_show_each_station);
}

static void set_up_simulated() {
    setenv("HYCUDA_BACKEND", "sim", 1);
    set_up();
}

/* Makes some calls, and destroys the instance while the last is in flight. Lists those that have
 * succeeded, and gives their number. */
static int make_calls_and_destroy(int *succeeded) {
    int count = 0;
    hyc_status submitted[4];
    for (int call = 0; call < 4; call++)
        submitted[call] = submit(call);
    for (int call = 0; call < 3; call++)
        if (submitted[call] == HYC_OK && mill_wait(machine, tickets[call]) == HYC_OK)
            succeeded[count++] = call;
    mill_destroy(machine);
    machine = nullptr;
    return count;
}

/* Fails each allocation (0) or each call to the device (1) in turn. */
START_TEST(survives_each_failure)
{
    int (*const arm)(int) = _i ? hyc_sim_fail_call : fail_allocation;
    mill_destroy(machine);
    const long outstanding = hyc_sim_outstanding();
    for (int k = 1, left = 0; left == 0; k++) {
        /* An assertion would change the count. */
        const long held = heap_bytes();
        const hyc_status created = create((hyc_options){}, nullptr);
        int succeeded[CALLS];
        arm(k);
        const int count = make_calls_and_destroy(succeeded);
        left = arm(0);
        const long leaked = heap_bytes() - held;
        assert_ok(created);
        check_results(succeeded, count, 0);
        ck_assert_int_eq(hyc_sim_outstanding(), outstanding);
        ck_assert_msg(leaked == 0, "failure %d leaks %ld bytes", k, leaked);
    }
}
END_TEST

static int thread_count() {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

START_TEST(idle_threads_end_and_come_back)
{
    assert_ok(submit(0));
    assert_ok(mill_wait(machine, tickets[0]));
    for (const int busy = thread_count(); thread_count() > busy - 5;)
        nanosleep(&(struct timespec){.tv_nsec = 50'000'000}, nullptr);
    assert_ok(submit(1));
    assert_ok(mill_wait(machine, tickets[1]));
    check_results(nullptr, 2, 0);
}
END_TEST

#ifndef __SANITIZE_THREAD__ /* it cannot follow threads that are started after a fork */
START_TEST(a_forked_child_starts_threads_of_its_own)
{
    assert_ok(submit(0));
    assert_ok(mill_wait(machine, tickets[0]));
    const pid_t child = fork();
    if (child == 0)
        _exit(submit(1) != HYC_OK || mill_wait(machine, tickets[1]) != HYC_OK ||
              flour[1][0] != grain[1][0] + 1);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST
#endif

TEST_GROUP(life, NEEDS_NOTHING) {
    tcase_add_checked_fixture(tests, set_up_simulated, tear_down);
    tcase_add_loop_test(tests, survives_each_failure, 0, 2);
    tcase_add_test(tests, idle_threads_end_and_come_back);
#ifndef __SANITIZE_THREAD__
    tcase_add_test(tests, a_forked_child_starts_threads_of_its_own);
#endif
}

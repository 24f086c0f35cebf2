#include "base/testing.h"
#include "tally.h"
#include "tests/cases/caller_memory.h"
#include "tests/support/support.h"

#ifdef HYC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

enum { LENGTH = 100 };

static tally *counter;
static int *ones;
static tally_Input in;
static tally_Output out;
static hyc_stream streams[2];

static void set_input(int value) {
    int values[2 * LENGTH];
    for (int k = 0; k < 2 * LENGTH; k++)
        values[k] = value;
    caller_copy(GPU_MEMORY, ones, values, sizeof values);
}

static void set_up() {
    ones = caller_allocate(GPU_MEMORY, sizeof(int[2 * LENGTH]));
    set_input(1);
    in = (tally_Input){{ones, LENGTH, {}}};
    out = (tally_Output){{caller_allocate(GPU_MEMORY, sizeof(int64_t)), 1}};
    assert_ok(tally_create(&counter, nullptr, nullptr, nullptr));
#ifdef HYC_WITH_CUDA
    for (int k = 0; on_real_gpu() && k < 2; k++)
        ck_assert_int_eq(cudaStreamCreate(&streams[k]), cudaSuccess);
#endif
}

static void tear_down() {
    tally_destroy(counter);
    caller_free(GPU_MEMORY, ones);
    caller_free(GPU_MEMORY, out.total.data);
}

/* The copy is on the default stream, which follows the others. */
static int64_t total() {
    int64_t found;
    caller_copy(GPU_MEMORY, &found, out.total.data, sizeof found);
    return found;
}

START_TEST(calls_are_ordered_across_streams_and_functions)
{
    int sums[LENGTH] = {5};
    in.x.strides[0] = (ptrdiff_t)sizeof(int) * (1 + _i);
    assert_ok(tally_write_sums(counter, sums, LENGTH));
    for (int k = 0; k < 40; k++)
        assert_ok(tally_enqueue(counter, &in, &out, k == 39 ? nullptr : streams[k > 30 && k % 2]));
    ck_assert_int_eq(total(), 5 + 3 * 40 * LENGTH);
    assert_ok(tally_process(counter, &in, &out));
    hyc_ticket ticket;
    assert_ok(tally_enqueue(counter, &in, &out, streams[0]));
    assert_ok(tally_submit(counter, &in, &out, &ticket));
    assert_ok(tally_enqueue(counter, &in, &out, streams[1]));
    assert_ok(tally_read_sums(counter, sums, LENGTH));
    ck_assert(sums[0] == 5 + 3 * 44 && sums[LENGTH - 1] == 3 * 44);
}
END_TEST

START_TEST(refuses_what_needs_the_host)
{
    int64_t on_host;
    assert_fails(tally_enqueue(counter, &in, &(tally_Output){{&on_host, 1}}, nullptr),
                 HYC_ERROR_ARGUMENT, "buffer 'total' is not on the GPU");
    assert_ok(tally_set_policy(counter, &(tally_Policy){.sum = HYC_CPU}));
    assert_fails(tally_enqueue(counter, &in, &out, nullptr), HYC_ERROR_POLICY,
                 "routine 'sum' is on the CPU");
}
END_TEST

START_TEST(the_next_call_that_waits_reports_an_assertion)
{
    set_input(-2);
    assert_ok(tally_enqueue(counter, &in, &out, streams[0]));
    set_input(1);
    assert_ok(tally_enqueue(counter, &in, &out, streams[0]));
    assert_fails(tally_process(counter, &in, &out), HYC_ERROR_ROUTINE,
                 "an enqueued call: routine 'add'");
    assert_contains(hyc_last_error(), "-2 is negative");
    assert_fails(tally_process(counter, &in, &out), HYC_ERROR_STATE, "sums");
    assert_ok(tally_reset(counter));
    assert_ok(tally_enqueue(counter, &in, &out, streams[0]));
    ck_assert_int_eq(total(), 3 * LENGTH);
}
END_TEST

/* Captures a call, and replays it once if that succeeds. */
static hyc_status capture_and_replay() {
#ifdef HYC_WITH_CUDA
    if (on_real_gpu()) {
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        ck_assert_int_eq(cudaStreamBeginCapture(streams[1], cudaStreamCaptureModeGlobal), 0);
        const hyc_status status = tally_enqueue(counter, &in, &out, streams[1]);
        ck_assert_int_eq(cudaStreamEndCapture(streams[1], &graph), cudaSuccess);
        ck_assert_int_eq(cudaGraphInstantiate(&runnable, graph, 0), cudaSuccess);
        if (status == HYC_OK)
            ck_assert_int_eq(cudaGraphLaunch(runnable, streams[1]), cudaSuccess);
        cudaGraphExecDestroy(runnable);
        cudaGraphDestroy(graph);
        return status;
    }
#endif
    return tally_enqueue(counter, &in, &out, hyc_sim_captured_stream());
}

START_TEST(a_call_can_be_captured_after_a_plain_one)
{
    int sums[LENGTH] = {};
    in.x.strides[0] = (ptrdiff_t)sizeof(int) * (1 + _i);
    assert_fails(capture_and_replay(), HYC_ERROR_STATE, "make one plain call first");
    assert_ok(tally_write_sums(counter, sums, LENGTH));
    assert_fails(capture_and_replay(), HYC_ERROR_STATE, "make one plain call first");
    assert_ok(tally_enqueue(counter, &in, &out, streams[0]));
    ck_assert_int_eq(total(), 3 * LENGTH);
    assert_ok(capture_and_replay());
    ck_assert_int_eq(total(), 6 * LENGTH);
    assert_ok(tally_write_sums(counter, sums, LENGTH));
    assert_ok(capture_and_replay());
    assert_ok(tally_read_sums(counter, sums, LENGTH));
    ck_assert_int_eq(sums[0], 3);
}
END_TEST

TEST_GROUP(enqueue, NEEDS_DEVICE) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, calls_are_ordered_across_streams_and_functions, 0, 2);
    tcase_add_test(tests, refuses_what_needs_the_host);
    tcase_add_test(tests, the_next_call_that_waits_reports_an_assertion);
    tcase_add_loop_test(tests, a_call_can_be_captured_after_a_plain_one, 0, 2);
}

START_TEST(python_enqueues_on_the_current_stream)
{
    skip_unless(text("%s -c 'import importlib.util as u; assert u.find_spec(\"torch\")'",
                     python_program()));
    assert_contains(must_run("PYTHONPATH=\"$BUILD/tests/streams.gen\" %s -B "
                             "\"$ROOT/tests/streams/enqueue_checks.py\"",
                             python_program()),
                    "\nOK\n");
}
END_TEST

TEST_GROUP(pytorch_graphs, NEEDS_GPU) {
    tcase_add_test(tests, python_enqueues_on_the_current_stream);
}

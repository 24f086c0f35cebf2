#include "tests/kit/portable.h"

#include <hycuda/tensor.h>
#include <initializer_list>
extern "C" {
#include "tests/support/support.h"
}

/* Zeros that both devices can reach. */
template <typename T>
struct pinned {
    hyc_tensor array;
    pinned() {
        assert_ok(hyc_tensor_create(&array, HYC_IN_PINNED, T, 1));
    }
    ~pinned() {
        hyc_tensor_destroy(&array);
    }
    T *get() {
        return (T *)array.data;
    }
};

HYC_KERNEL(run_checks)(int one, int *line) {
    HYC_FIRST_THREAD_ONLY {
        *line += first_false_check(one) + 1000 * (HYC_ON_DEVICE + HYC_HAS_CUDA);
    }
}

START_TEST(maths_and_tables_work_on_both_devices)
{
    pinned<int> line;
    assert_ok(HYC_LAUNCH_3D(run_checks, 9, 40, 70, nullptr, 1, line.get()));
    assert_ok(hyc_wait(nullptr));
    ck_assert_int_eq(*line.get(), 2000);
    ck_assert_int_eq(first_false_check(1), 0);
}
END_TEST

static __device__ totals device_totals;

HYC_KERNEL(add_up)(int n) {
    HYC_INDEX(i, n);
    add_to_totals(&device_totals);
}

START_TEST(atomic_additions_lose_nothing)
{
    totals sums;
    assert_ok(HYC_LAUNCH(add_up, 100001, nullptr, 100001));
    assert_ok(HYC_CHECK(cudaMemcpyFromSymbol(&sums, device_totals, sizeof sums)));
    ck_assert(totals_are(&sums, 100001));
}
END_TEST

HYC_KERNEL(visit_1d)(uint8_t *visits, int64_t n) {
    HYC_INDEX(i, n);
    visits[i]++;
}

HYC_KERNEL(visit_2d)(uint8_t *visits, int64_t rows, int64_t columns) {
    HYC_INDEX_2D(y, rows, x, columns);
    visits[y * columns + x]++;
}

HYC_KERNEL(visit_3d)(uint8_t *visits, int64_t planes, int64_t rows, int64_t columns) {
    HYC_INDEX_3D(z, planes, y, rows, x, columns);
    visits[(z * rows + y) * columns + x]++;
}

HYC_KERNEL(visit_by_strides)(uint8_t *visits, int64_t n) {
    HYC_GRID_STRIDE(i, n) {
        visits[i]++;
    }
}

HYC_KERNEL(count_others)(const uint8_t *visits, int64_t n, int expected, int *others) {
    for (int64_t i = blockIdx.x; i < n / 256 + 2; i += gridDim.x)
        if (visits[i * 256 + threadIdx.x] != (i * 256 + threadIdx.x < n ? expected : 0))
            *others = 1;
}

static const int64_t shapes[][3] = {{0, 5, 5},        {5, 5, 0},         {1, 1, 1},
                                    {3, 5, 1001},     {1001, 1, 1},      {1, 70001, 3},
                                    {64, 1024, 1024}, {5, 1024, 1 << 20}};

START_TEST(every_launch_visits_each_index_once)
{
    int64_t planes = shapes[_i][0], rows = shapes[_i][1], columns = shapes[_i][2],
            n = planes * rows * columns;
    hyc_tensor array;
    cudaStream_t stream;
    pinned<int> others;
    float milliseconds = -1;
    assert_ok(hyc_tensor_create(&array, HYC_IN_GPU, uint8_t, n + 512));
    assert_ok(HYC_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)));
    uint8_t *visits = (uint8_t *)array.data;
    assert_ok(HYC_LAUNCH(visit_1d, n, stream, visits, n));
    assert_ok(
        HYC_LAUNCH_2D(visit_2d, planes * rows, columns, stream, visits, planes * rows, columns));
    assert_ok(
        HYC_LAUNCH_3D(visit_3d, planes, rows, columns, stream, visits, planes, rows, columns));
    assert_ok(HYC_LAUNCH_WITH(visit_3d, hyc_grid(planes, rows, columns).block(2, 3, 48).on(stream),
                              visits, planes, rows, columns));
    assert_ok(HYC_LAUNCH_TIMED(&milliseconds, visit_by_strides,
                               hyc_grid(hyc_min(n, 99999)).on(stream), visits, n));
    ck_assert(n == 0 ? milliseconds == 0
                     : milliseconds > 0 && cudaStreamQuery(stream) == cudaSuccess);
    count_others<<<1024, 256, 0, stream>>>(visits, n, 5, others.get());
    assert_ok(hyc_wait(stream));
    ck_assert_int_eq(*others.get(), 0);
    cudaStreamDestroy(stream);
    hyc_tensor_destroy(&array);
}
END_TEST

static __global__ void __launch_bounds__(96) use_shared_memory(int bytes, int *threads) {
    extern __shared__ uint8_t room[];
    HYC_FIRST_THREAD_ONLY {
        ((volatile uint8_t *)room)[bytes - 1] = blockDim.x;
        *threads = ((volatile uint8_t *)room)[bytes - 1];
    }
}

START_TEST(the_block_suits_the_kernel)
{
    pinned<int> threads;
    assert_ok(
        HYC_LAUNCH_WITH(use_shared_memory, hyc_grid(5000).shared(60000), 60000, threads.get()));
    assert_ok(hyc_wait(nullptr));
    ck_assert_int_eq(*threads.get(), 64);
}
END_TEST

static hyc_status launch_badly(void) {
    visit_1d<<<1, 2048>>>(nullptr, 0);
    HYC_TRY_LAST();
    return HYC_OK;
}

START_TEST(impossible_launches_and_calls_say_why)
{
    assert_fails(HYC_LAUNCH(visit_1d, -3, nullptr, nullptr, 0), HYC_ERROR_ARGUMENT,
                 "visit_1d over an extent of -3");
    assert_fails(HYC_LAUNCH(visit_1d, INT64_MAX, nullptr, nullptr, 0), HYC_ERROR_ARGUMENT,
                 "at most 2147483647 along x");
    assert_fails(HYC_LAUNCH_2D(visit_2d, 1 << 20, 64, nullptr, nullptr, 0, 0), HYC_ERROR_ARGUMENT,
                 "at most 65535 along y");
    assert_fails(HYC_LAUNCH_WITH(visit_1d, hyc_grid(9).block(0), nullptr, 0), HYC_ERROR_ARGUMENT,
                 "block extent of 0");
    assert_fails(HYC_LAUNCH_WITH(visit_1d, hyc_grid(9).block(2048), nullptr, 0), HYC_ERROR_DEVICE,
                 "launch of visit_1d");
    assert_fails(HYC_LAUNCH_WITH(visit_1d, hyc_grid(9).shared(1 << 20), nullptr, 0),
                 HYC_ERROR_DEVICE, "launch of visit_1d");
    assert_fails(launch_badly(), HYC_ERROR_DEVICE, "test_kernels.cu:");
    assert_fails(HYC_CHECK(cudaSetDevice(999)), HYC_ERROR_DEVICE,
                 "cudaSetDevice(999) failed: invalid device");
    HYC_MUST_LAST();
}
END_TEST

HYC_KERNEL(demand)(int64_t n, int64_t first_bad, float value) {
    HYC_INDEX(i, n);
    HYC_ASSERT(i % n < first_bad, "%s from %ld on: %5.2f%% %c %u", "bad", first_bad, value, 'x',
               4000000000u);
}

START_TEST(a_false_assertion_is_told_once_and_the_gpu_goes_on)
{
    const int64_t lengths[] = {1, 1001, 1 << 26}, n = lengths[_i];
    for (int64_t first_bad : {n - 1, n, n / 2, n}) {
        assert_ok(HYC_LAUNCH(demand, n, nullptr, n, first_bad, 1.5f));
        if (first_bad < n)
            assert_fails(
                hyc_wait(nullptr), HYC_ERROR_ROUTINE,
                text("assertion `i %% n < first_bad` failed: bad from %ld on:  1.50%% x 4000000000",
                     first_bad));
        assert_ok(hyc_wait(nullptr));
    }
}
END_TEST

/* No other test launches this, so its first launch is a recorded one. */
HYC_KERNEL(always_fail)() {
    HYC_ASSERT(false, "replayed");
}

START_TEST(each_replay_fails_anew)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    assert_ok(HYC_CHECK(cudaStreamCreate(&stream)));
    assert_ok(HYC_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)));
    assert_ok(HYC_LAUNCH(always_fail, 1, stream));
    assert_ok(HYC_CHECK(cudaStreamEndCapture(stream, &graph)));
    assert_ok(HYC_CHECK(cudaGraphInstantiate(&replay, graph)));
    for (int round = 0; round < 3; round++) {
        assert_ok(hyc_wait(stream));
        assert_ok(HYC_CHECK(cudaGraphLaunch(replay, stream)));
        assert_fails(hyc_wait(stream), HYC_ERROR_ROUTINE, "replayed");
    }
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}
END_TEST

START_TEST(the_printing_level_goes_on_and_terminate_does_not)
{
    outcome result = run("\"$BUILD/tests/kit_printing_gpu\"");
    assert_contains(result.output, "assertion `i != 3` failed: thread 3\nstill running");
    assert_contains(result.output, "terminated: stop at 2.5");
    ck_assert_int_eq(result.status, 1);
}
END_TEST

TEST_GROUP(kernels, NEEDS_GPU) {
    tcase_add_test(tests, each_replay_fails_anew);
    tcase_add_test(tests, maths_and_tables_work_on_both_devices);
    tcase_add_test(tests, atomic_additions_lose_nothing);
    tcase_add_loop_test(tests, every_launch_visits_each_index_once, 0,
                        sizeof shapes / sizeof *shapes);
    tcase_add_test(tests, the_block_suits_the_kernel);
    tcase_add_test(tests, impossible_launches_and_calls_say_why);
    tcase_add_loop_test(tests, a_false_assertion_is_told_once_and_the_gpu_goes_on, 0, 3);
    tcase_add_test(tests, the_printing_level_goes_on_and_terminate_does_not);
}

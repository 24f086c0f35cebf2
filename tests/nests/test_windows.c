/* Nests that read a sliding window: their strips, interiors and edges. */
#include "tests/nests/fixture.h"
#include "windows.h"

DEFINE_SUBJECT(windows)

static const struct {
    int64_t rows, cols, n, count;
} sizes[] = {{0, 5, 0, 3},       {1, 1, 9, 0},           {7, 2, 1100, 5},   {4, 530, 5, 9000},
             {90, 70, 600, 520}, {300, 451, 130003, 31}, {1, 2, 260003, 77}};

static int64_t clamp(int64_t at, int64_t extent) {
    return at < 0 ? 0 : at < extent ? at : extent - 1;
}

static void expect_images(int64_t rows, int64_t cols) {
    const double *image = INPUT(in.image, rows, cols), *kernel = INPUT(in.kernel, 3, 3);
    double *blurred = OUTPUT(out.blurred, 0, rows, cols);
    double *darkest = OUTPUT(out.darkest, INFINITY, rows, cols);
    double *mixed = OUTPUT(out.mixed, 0, rows, cols);
    FOR(cell, rows * cols)
        FOR(tap, 9) {
            const int64_t y = cell / cols, x = cell % cols, p = tap / 3, q = tap % 3;
            blurred[cell] +=
                kernel[tap] * image[clamp(y + p - 1, rows) * cols + clamp(x + q - 1, cols)];
            mixed[cell] += image[(y * tap + 1) % rows * cols + x];
            fold_min(&darkest[cell], image[clamp(y - 2 * p, rows) * cols + clamp(x + 2 * q, cols)]);
        }
}

/* The signal is just long enough for a shift of 0. */
static void expect_filtered(int64_t n, int64_t count) {
    const double *signal = INPUT(in.signal, n + count - 3), *taps = INPUT(in.taps, count);
    double *filtered = OUTPUT(out.filtered, 0, n);
    FOR(i, n)
        FOR_RANGE(k, i < 2 ? 2 - i : 0, count)
            filtered[i] += taps[k] * signal[i + k - 2];
}

START_TEST(windows_match_plain_loops)
{
    start(_i);
    FOR(k, COUNT_OF(sizes)) {
        if (!affords(sizes[k].n * sizes[k].count))
            continue;
        begin_case(text("sizes %d", (int)k));
        expect_images(sizes[k].rows, sizes[k].cols);
        expect_filtered(sizes[k].n, sizes[k].count);
        check_call();
    }
    stop();
}
END_TEST

START_TEST(a_window_one_step_outside_fails_the_call)
{
    start(_i);
    FOR_RANGE(k, 2, COUNT_OF(sizes))
        for (params.shift = -1; params.shift <= 1 && affords(sizes[k].n * sizes[k].count);
             params.shift += 2) {
            begin_case(text("sizes %d, shift %d", (int)k, params.shift));
            expect_images(1, 1);
            expect_filtered(sizes[k].n, sizes[k].count);
            ck_assert_int_eq(process(), HYC_ERROR_ROUTINE);
            assert_contains(hyc_last_error(), "the subscript of 'signal'");
        }
    stop();
}
END_TEST

TEST_GROUP(windows, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, windows_match_plain_loops, 0, PROCESS_SETTINGS);
    tcase_add_loop_test(tests, a_window_one_step_outside_fails_the_call, 0, PROCESS_SETTINGS);
}

/* The random specs try many more layouts, through hyc_set_strides. */
#include "api/instance.h"
#include "crop.h"
#include "tests/cases/caller_memory.h"
#include "tests/support/support.h"

#include <string.h>

enum { HEIGHT = 300, WIDTH = 520, ROWS = 250, COLS = 200, TOP = 7, LEFT = 9, RIGHT = 300 };

static short frame[HEIGHT][WIDTH][3], found[HEIGHT][WIDTH][3];
static int counts[ROWS][2];
static double shade;
static crop *cropper;
static crop_Input in;
static crop_Output out;

static short value_at(int y, int x, int c) {
    return (short)(31 * y + 7 * x + c + 1);
}

static void aim_at(typeof(*frame) *picture) {
    in = (crop_Input){{picture[TOP][LEFT], {ROWS, COLS, 3}, {sizeof *frame}}};
    out = (crop_Output){{picture[TOP][RIGHT], {ROWS, COLS, 3}, {sizeof *frame}},
                        {counts[0], ROWS, {sizeof *counts}},
                        {&shade, 1}};
}

static void set_up() {
    for (int k = 0; k < HEIGHT * WIDTH * 3; k++)
        frame[k / 3 / WIDTH][k / 3 % WIDTH][k % 3] = value_at(k / 3 / WIDTH, k / 3 % WIDTH, k % 3);
    memset(counts, 0, sizeof counts);
    aim_at(frame);
    assert_ok(crop_create(&cropper, nullptr, nullptr, &(hyc_options){.threads = 2}));
}

static void tear_down() {
    crop_destroy(cropper);
}

static int count_wrong(int calls) {
    int wrong = 0;
    for (int k = 0; k < HEIGHT * WIDTH * 3; k++) {
        const int y = k / 3 / WIDTH, x = k / 3 % WIDTH, c = k % 3;
        const bool is_printed = y >= TOP && y < TOP + ROWS && x >= RIGHT && x < RIGHT + COLS;
        wrong +=
            found[y][x][c] != (is_printed ? -value_at(y, x - RIGHT + LEFT, c) : value_at(y, x, c));
    }
    for (int y = 0; y < ROWS; y++)
        wrong += counts[y][0] != calls || counts[y][1] != 0;
    return wrong;
}

/* The two regions lie side by side in one frame, and only their elements cross the bus. Submitted
 * calls round their sum as P_process does. */
START_TEST(takes_regions_of_one_frame)
{
    const memory_kind kind = _i % MEMORY_KINDS;
    const hyc_device device = _i < MEMORY_KINDS ? HYC_GPU : HYC_CPU;
    void *picture = caller_allocate(kind, sizeof frame);
    caller_copy(kind, picture, frame, sizeof frame);
    aim_at(picture);
    assert_ok(crop_set_policy(cropper, &(crop_Policy){device, HYC_CPU, device}));
    assert_ok(crop_process(cropper, &in, &out));
    const bool crosses = (device == HYC_GPU) != (kind == GPU_MEMORY);
    ck_assert_uint_eq(crop_stats(cropper).bytes_to_gpu, crosses * sizeof(short[ROWS][COLS][3]));
    const double processed = shade;
    hyc_ticket ticket;
    assert_ok(crop_submit(cropper, &in, &out, &ticket));
    assert_ok(crop_submit(cropper, &in, &out, &ticket));
    assert_ok(crop_wait(cropper, ticket));
    ck_assert_msg(shade == processed, "the sums differ by %g", shade - processed);
    caller_copy(kind, found, picture, sizeof frame);
    ck_assert_int_eq(count_wrong(3), 0);
    caller_free(kind, picture);
}
END_TEST

START_TEST(verify_tune_and_auto_take_strides)
{
    assert_ok(crop_set_policy(cropper, &(crop_Policy){HYC_AUTO, HYC_AUTO, HYC_AUTO}));
    for (int k = 0; k < 4; k++)
        assert_ok(crop_process(cropper, &in, &out));
    assert_ok(crop_verify(cropper, &in, &out, nullptr));
    assert_ok(crop_tune(cropper, &in, &out, &(hyc_tune_options){.seconds = 0.02}));
    memcpy(found, frame, sizeof frame);
    ck_assert_int_eq(count_wrong(6), 0);
}
END_TEST

START_TEST(a_stride_may_be_negative_or_repeat_an_input)
{
    short row[4][3] = {{1}, {2}, {3}, {4}}, print[2][4][3];
    in = (crop_Input){{row[3], {2, 4, 3}, {}}};
    out = (crop_Output){
        {**print, {2, 4, 3}, {}}, {counts[1], 2, {-(ptrdiff_t)sizeof *counts}}, {&shade, 1}};
    assert_ok(hyc_set_strides((hyc_instance *)cropper, 0, (ptrdiff_t[]){0, -6, 2}));
    assert_ok(crop_process(cropper, &in, &out));
    ck_assert(print[0][0][0] == -4 && print[0][3][0] == -1 && print[1][1][0] == -3);
    ck_assert(counts[0][0] == 1 && counts[1][0] == 1 && counts[2][0] == 0);
}
END_TEST

/* The two regions begin at one address, and differ only in their strides. */
START_TEST(regions_that_take_turns_each_keep_a_graph)
{
    short (*picture)[WIDTH][3] = caller_allocate(GPU_MEMORY, sizeof frame), print[2][3];
    caller_copy(GPU_MEMORY, picture, frame, sizeof frame);
    assert_ok(crop_set_policy(cropper, &(crop_Policy){HYC_GPU, HYC_GPU, HYC_GPU}));
    out.print = (typeof(out.print)){*print, {2, 1, 3}, {}};
    out.counts.count = 2;
    for (int call = 0; call < 80; call++) {
        const int step = 1 + call % 2;
        in = (crop_Input){{**picture, {2, 1, 3}, {step * (ptrdiff_t)sizeof *frame}}};
        assert_ok(crop_process(cropper, &in, &out));
        ck_assert_int_eq(print[1][2], -value_at(step, 0, 2));
    }
    ck_assert(((hyc_instance *)cropper)->subject.ex->outcome.reused_graph);
    caller_free(GPU_MEMORY, picture);
}
END_TEST

START_TEST(refuses_bad_strides)
{
    out.print.strides[0] = 6 * COLS - 2;
    assert_fails(crop_process(cropper, &in, &out), HYC_ERROR_ARGUMENT, "overlap itself");
    out.print.strides[0] = sizeof *frame + 1;
    assert_fails(
        crop_process(cropper, &in, &out), HYC_ERROR_ARGUMENT,
        "'print' has a stride of 3121 bytes in extent 1, but its type needs a multiple of 2");
    out.print.strides[0] = PTRDIFF_MAX - 1;
    assert_fails(crop_process(cropper, &in, &out), HYC_ERROR_ARGUMENT, "strides overflow");
    aim_at(frame);
    out.print.data = frame[TOP + ROWS - 1][LEFT + COLS - 1];
    assert_fails(crop_process(cropper, &in, &out), HYC_ERROR_ARGUMENT,
                 "'photo' and 'print' overlap");
    out.print.data = frame[TOP][LEFT + COLS];
    assert_ok(crop_process(cropper, &in, &out));
}
END_TEST

TEST_GROUP(strides, NEEDS_DEVICE) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, takes_regions_of_one_frame, 0, 2 * MEMORY_KINDS);
    tcase_add_test(tests, verify_tune_and_auto_take_strides);
    tcase_add_test(tests, a_stride_may_be_negative_or_repeat_an_input);
    tcase_add_test(tests, regions_that_take_turns_each_keep_a_graph);
    tcase_add_test(tests, refuses_bad_strides);
}

START_TEST(only_a_callers_buffer_can_be_strided)
{
    const char *const words[][2] = {{"s, strided", "state cannot be strided"},
                                    {"io, padded", "only 'strided' may follow a role"}};
    write_file("spec", text("%%class-name: k %%%% x (%s) : int, 4 %%%% f : x (rw) %%%% %%order: f",
                            words[_i][0]));
    assert_contains(run("hycuda spec").output, words[_i][1]);
}
END_TEST

TEST_GROUP(stride_words, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, only_a_callers_buffer_can_be_strided, 0, 2);
}

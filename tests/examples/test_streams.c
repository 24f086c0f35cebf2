/* The examples that submit their calls. */
#include "tests/support/support.h"

START_TEST(streams_are_correct_under_each_policy)
{
    const char *const policies[][2] = {{"cpu", "cpu"},
                                       {"gpu", "gpu"},
                                       {"auto", "auto"},
                                       {"gpu,subtract=cpu", "gpu,transform=cpu"}};
    assert_contains(must_run("$BUILD/examples/video --policy %s", policies[_i][0]),
                    "correct: 3 discs were followed");
    assert_contains(must_run("$BUILD/examples/radio --policy %s", policies[_i][1]),
                    "correct: the low tone is the peak of all 12 blocks");
}
END_TEST

/* A dark frame of 16 by 9, and then a bright one. Its colours take 80 bytes. */
#define FILM "printf 'YUV4MPEG2 W16 H9 F25:1 Ip A1:1 %s\\nFRAME\\n%%0224dFRAME\\n%%0%dd' 0 1 | "
#define BRIGHTEN "sed '$s/0/z/g' | $BUILD/examples/video /dev/stdin"

START_TEST(video_reads_a_pipe)
{
    const char *printed = must_run(FILM BRIGHTEN, "C420mpeg2 XYSCSS=420MPEG2", 224);
    assert_contains(printed, "frame 1: blob 1 at 8, 4 has 128 pixels");
    assert_contains(printed, "2 frames of 16 by 9");
    assert_contains(run(FILM BRIGHTEN, "C420jpeg", 223).output, "the last frame is cut short");
    assert_contains(run(FILM BRIGHTEN, "C420p10", 224).output, "colour space 420p10");
    assert_contains(run("echo P5 | $BUILD/examples/video /dev/stdin").output, "YUV4MPEG2");
}
END_TEST

TEST_GROUP(streams, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, streams_are_correct_under_each_policy, 0, 4);
    tcase_add_test(tests, video_reads_a_pipe);
}

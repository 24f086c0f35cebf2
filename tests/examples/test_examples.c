/* The examples, run as their users run them. */
#include "tests/support/support.h"

#include <string.h>

#ifndef SANITIZERS
#define SANITIZERS ""
#endif

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))

static const struct {
    const char *name, *mixed_policy, *verdict;
} examples[] = {
    {"vectors", "gpu,add=cpu", "correct: the total of 1048576 pairs"},
    {"bfs", "gpu,start=cpu", "correct: 49052 of 50000 vertices are within 13 edges"},
    {"cg", "gpu,advance=cpu,judge=cpu", "correct: 3 solves of 1024 unknowns with 4992 entries"},
    {"coincident", "gpu,mark=cpu", "correct: 83152 of 100000 particles remain"},
    {"edges", "gpu,sobel=cpu", "correct: 589 of 320 by 240 pixels are on edges"},
    {"heat", "gpu,judge=cpu", "correct: after 176 steps"},
    {"kmeans", "gpu,gather=cpu", "correct: 5 clusters"},
    {"matmul", "gpu,by_body=cpu", "correct: both products of 201 by 301"},
    {"option", "gpu,pay=cpu", "correct: 1048576 paths"},
    {"particles", "gpu,arrange=cpu", " pairs of neighbours among 20000 particles"},
    {"multigrid", "gpu,coarsen=cpu", "correct: 127 by 127 cells"},
    {"query", "gpu,group=cpu,top=cpu", "correct: the top 10 of 5000 customers"},
    {"wave", "cpu,advance=gpu", "correct: 150 steps of 160 by 121 cells"},
};

START_TEST(is_correct_under_each_policy)
{
    const char *policies[] = {"cpu", "gpu", "auto", examples[_i].mixed_policy};
    for (int k = 0; k < COUNT(policies); k++)
        assert_contains(must_run("$BUILD/examples/%s --policy %s", examples[_i].name, policies[k]),
                        examples[_i].verdict);
}
END_TEST

START_TEST(vectors_uses_the_gpu_and_moves_only_inputs_and_total)
{
    assert_contains(must_run("$BUILD/examples/vectors"),
                    "ran on the GPU: 8388608 bytes went to the GPU, and 8 came back");
}
END_TEST

START_TEST(cg_sends_only_the_right_hand_side_after_the_first_solve)
{
    const char *third = strstr(must_run("$BUILD/examples/cg --policy gpu"), "solve 3:");
    ck_assert_ptr_nonnull(third);
    assert_contains(third, ", 8192 bytes to the GPU");
}
END_TEST

TEST_GROUP(policies, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, is_correct_under_each_policy, 0, COUNT(examples));
    tcase_add_test(tests, vectors_uses_the_gpu_and_moves_only_inputs_and_total);
    tcase_add_test(tests, cg_sends_only_the_right_hand_side_after_the_first_solve);
}

START_TEST(is_correct_without_a_gpu)
{
    assert_contains(must_run("CUDA_VISIBLE_DEVICES= $BUILD/examples/%s", examples[_i].name),
                    examples[_i].verdict);
}
END_TEST

START_TEST(vectors_falls_back_only_when_no_policy_is_given)
{
    assert_contains(must_run("CUDA_VISIBLE_DEVICES= $BUILD/examples/vectors"), "ran on the CPU");
    ck_assert_int_eq(run("CUDA_VISIBLE_DEVICES= $BUILD/examples/vectors --policy gpu").status, 1);
}
END_TEST

START_TEST(survives_the_failure_of_each_allocation_and_device_call)
{
    const char *policies[] = {"gpu", examples[_i].mixed_policy};
    for (int k = 0; k < COUNT(policies); k++) {
        const char *printed =
            must_run("HYCUDA_BACKEND=sim OMP_NUM_THREADS=1 $BUILD/tests/sabotaged_%s --policy %s",
                     examples[_i].name, policies[k]);
        assert_contains(printed, examples[_i].verdict);
        assert_contains(printed, "many failures; leaked: 0 bytes, 0 things");
    }
}
END_TEST

START_TEST(refuses_bad_usage)
{
    const char *name = examples[_i].name;
    ck_assert_int_eq(run("$BUILD/examples/%s --policy", name).status, 2);
    ck_assert_int_eq(run("$BUILD/examples/%s one two three", name).status, 2);
    outcome misspelt = run("$BUILD/examples/%s --policy gpo", name);
    ck_assert_int_eq(misspelt.status, 1);
    assert_contains(misspelt.output, "gpo");
}
END_TEST

START_TEST(heat_draws_a_picture_that_edges_reads)
{
    must_run("$BUILD/examples/heat");
    assert_contains(must_run("$BUILD/examples/edges heat.pgm"), "of 129 by 97 pixels");
}
END_TEST

START_TEST(bfs_mirrors_the_edges_of_a_symmetric_file)
{
    static const char command[] = "printf '%%s\\n' '%%%%MatrixMarket matrix coordinate pattern %s' "
                                  "'4 4 2' '2 1' '3 2' >g.mtx && $BUILD/examples/bfs g.mtx";
    assert_contains(must_run(command, "symmetric"), "3 of 4 vertices are within 2 edges");
    assert_contains(must_run(command, "general"), "1 of 4 vertices are within 0 edges");
}
END_TEST

START_TEST(builds_with_its_own_makefile)
{
    const char *name = examples[_i].name;
    must_run("cp -r \"$ROOT/examples\" . && cd examples/%s && rm -rf build && "
             "make CUDA=0 HYCUDA_PREFIX=\"$BUILD\" " UNOPTIMISED "LDFLAGS='%s'",
             name, SANITIZERS);
    assert_contains(must_run("examples/%s/build/%s", name, name), examples[_i].verdict);
}
END_TEST

TEST_GROUP(programs, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, is_correct_without_a_gpu, 0, COUNT(examples));
    tcase_add_loop_test(tests, survives_the_failure_of_each_allocation_and_device_call, 0,
                        COUNT(examples));
    tcase_add_loop_test(tests, refuses_bad_usage, 0, COUNT(examples));
    tcase_add_loop_test(tests, builds_with_its_own_makefile, 0, COUNT(examples));
    tcase_add_test(tests, vectors_falls_back_only_when_no_policy_is_given);
    tcase_add_test(tests, heat_draws_a_picture_that_edges_reads);
    tcase_add_test(tests, bfs_mirrors_the_edges_of_a_symmetric_file);
}

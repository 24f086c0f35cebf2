/* matmul, coincident and particles, on inputs of their own. */
#include "tests/support/support.h"

static const char *const policies[] = {"cpu", "gpu"};

START_TEST(matmul_takes_any_size)
{
    static const int sizes[] = {0, 1, 33};
    for (int k = 0; k < 3; k++)
        assert_contains(must_run("$BUILD/examples/matmul --policy %s %d", policies[_i], sizes[k]),
                        text("correct: both products of %d by", sizes[k]));
    assert_contains(run("$BUILD/examples/matmul 3x").output, "not '3x'");
}
END_TEST

START_TEST(coincident_names_those_that_coincide)
{
    write_file("points.txt", "0 1 2\r\n2 1 0\r\n-0 1.0 2e0 # the first again\r\n2 1 0.5\r\n2 1 0");
    ck_assert_str_eq(must_run("$BUILD/examples/coincident --policy %s points.txt", policies[_i]),
                     "particle 2 coincides with particle 0\n"
                     "particle 4 coincides with particle 1\n"
                     "correct: 3 of 5 particles remain\n");
    write_file("flat.txt", "1 2\n");
    assert_contains(run("$BUILD/examples/coincident flat.txt").output, "needs 3 numbers, not 2");
}
END_TEST

START_TEST(particles_finds_neighbours_across_cells)
{
    /* The last point is in the first one's cell, once the cells have wrapped around. */
    write_file("points.txt", "0.1 0 0\n-0.3 0 0\n0.1 0.5 0\n7 7 7\n3.1 0 0\n");
    ck_assert_str_eq(must_run("$BUILD/examples/particles --policy %s points.txt", policies[_i]),
                     "particle 0 has 2 within reach, and the nearest is 1\n"
                     "particle 1 has 2 within reach, and the nearest is 0\n"
                     "particle 2 has 2 within reach, and the nearest is 0\n"
                     "correct: 3 pairs of neighbours among 5 particles\n");
    assert_contains(run("$BUILD/examples/particles points.txt 0").output, "not '0'");
}
END_TEST

TEST_GROUP(kit_examples, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, matmul_takes_any_size, 0, 2);
    tcase_add_loop_test(tests, coincident_names_those_that_coincide, 0, 2);
    tcase_add_loop_test(tests, particles_finds_neighbours_across_cells, 0, 2);
}

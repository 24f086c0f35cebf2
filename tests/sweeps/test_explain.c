/* What --explain says of sweeps. Depths are the runners' to choose, so none is spelled out. */
#include "tests/support/support.h"

#include <string.h>

#define COUNT_OF(array) (int)(sizeof(array) / sizeof *(array))
#define ORDERS "hycuda $ROOT/tests/sweeps/orders.hycuda --explain "

static char *explain_loop(const char *routines, const char *steps, const char *options) {
    write_file("a.hycuda", text("%%%% u (io) : float, m, n  v : float, m, n  h (o) : int, 4\n"
                                "done (io) : int, 1 %%%%\n%s\n"
                                "tally : u (r), h (+) %%for (y < m, x < n) { h[(int)u & 3]++; }\n"
                                "%%%% %%order: %%repeat (100) { %s }, tally",
                                routines, steps));
    return must_run("hycuda a.hycuda --explain %s", options);
}

#define STEP(accesses, body) "step : " accesses " %for (y < m, x < n) { " body " }\n"
#define PLAIN_STEP STEP("u (r, clamp), v (w)", "v = u[y - 1][x] + u[y][x + 2];")

START_TEST(shows_the_depth_and_the_halo)
{
    const char *output = explain_loop(PLAIN_STEP, "step, %swap (u, v)", "");
    int depth = 0, halo[2] = {};
    ck_assert_int_eq(sscanf(strstr(output, "step, "), // NOLINT(bugprone-unchecked-*)
                            "step, as a sweep of %d rounds with a halo of %d x %d", &depth,
                            &halo[0], &halo[1]),
                     3);
    ck_assert(depth > 1 && halo[0] == depth && halo[1] == 2 * depth);
    assert_contains(explain_loop(PLAIN_STEP, "step, %swap (u, v)", "--plan"),
                    ", a sweep of depth ");
    assert_contains(explain_loop(PLAIN_STEP, "step, %swap (u, v)", "--dot"), "CPU, as a sweep of ");
    output = must_run(ORDERS);
    assert_contains(output, "blur + gradient + threshold, as a sweep with a halo of 2 x 2\n");
    assert_contains(output, "shift + check, as a sweep of up to ");
    assert_contains(output, "the sweep ends here: 'count' is no stencil");
    assert_contains(output, "    on the CPU: loops over y, x");
}

static const struct {
    const char *routines, *steps, *options, *reason;
} refusals[] = {
    {STEP("u (r, whole), v (w)", "v = u[y * n];"), "step, %swap (u, v)", "",
     "no routine reads a neighbour at a fixed distance"},
    {STEP("u (r, clamp), v (w)",
          "v = u[y - 1][x];") "back : v (r), u (w) %for (y < m, x < n) { u = v[m - 1 - y][x]; }",
     "step, back", "", "'v' is not read at fixed distances"},
    {PLAIN_STEP "top : v (rw) %for (x < n) { v[0][x] = v[m - 2][x]; }", "step, top, %swap (u, v)",
     "", "'top' is no stencil: it does more than assign to the grid's border"},
    {PLAIN_STEP "top : v (rw) %for (x < n) { v[0][x] = v[1][x] = 1; }", "step, top, %swap (u, v)",
     "", "'top' is no stencil: it does more than assign to the grid's border"},
    {PLAIN_STEP "mid : v (rw) %for (x < n) { v[m / 2][x] = 1; }", "step, mid, %swap (u, v)", "",
     "'mid' is no stencil: it writes 'v' other than at its own cell"},
    {PLAIN_STEP, "step, %swap (u, v), tally", "", "'tally' is no stencil: it reduces into"},
    {PLAIN_STEP "look : v (r) %cpu", "step, look, %swap (u, v)", "",
     "'look' is no stencil: it has no %for body for both devices"},
    {STEP("u (r, clamp), v (w), done (min)", "v = u[y - 1][x]; done = v == u;"),
     "step, %swap (u, v), %break (done)", "", "it has a test in each round"},
    {PLAIN_STEP "copy : v (r), u (w) %for (y < m, x < n) { u = v; }", "step, copy",
     "--policy cpu,copy=gpu", "its routines are on different devices"},
    {PLAIN_STEP, "step, %swap (u, v)", "--policy gpu --set m=20 n=20",
     "the grid is so small that one kernel runs the loop"},
};

START_TEST(says_why_a_loop_is_no_sweep)
{
    assert_contains(explain_loop(refusals[_i].routines, refusals[_i].steps, refusals[_i].options),
                    text("%%repeat (100)\n          no sweep: %s", refusals[_i].reason));
}

/* Each of the others differs from a tap somewhere, or could. */
static const struct {
    const char *body;
    bool is_tap;
} spellings[] = {
    {"v = u[(y + m - 1) % m][x + 1 == n ? 0 : x + 1];", true},
    {"int up = max(0, y - 2), e = x < n - 1 ? x + 1 : x; v = u[up][e];", true},
    {"const long up = y - 1; v = y > 0 ? u[up][x] : 0;", true},
    {"v = u[(y - 1) % m][x];", false},
    {"v = u[(y + 1) % n][x];", false},
    {"v = u[y < 2 ? y + m - 2 : y - 2][x];", false},
    {"v = u[y == 30 ? y : (y + 1) % m][x];", false},
    {"v = u[y + y < m ? y : y - 1][x];", false},
    {"v = u[(y + 1) % m][min(x + 1, n - 1)];", false},
    {"v = u[(y + 1) % m][x] + (x > 0 ? u[y][x - 1] : 0);", false},
    {"int up = max(0, y - 1); if (u > 0) up--; v = u[up][x];", false},
    {"int up = max(0, y - 1); ADJUST; v = u[up][x];", false},
    {"char up = max(0, y - 1); v = u[up][x];", false},
    {"int m = 3; v = u[(y + 1) % m][x];", false},
};

START_TEST(takes_only_true_taps_that_are_spelt_by_hand)
{
    const char *output =
        explain_loop(text("step : u (r), v (w) %%for (y < m, x < n) { %s }", spellings[_i].body),
                     "step, %swap (u, v)", "");
    ck_assert_int_eq(strstr(output, "as a sweep") != nullptr, spellings[_i].is_tap);
}

static const struct {
    const char *steps;
    bool is_deep;
} rounds[] = {
    {"%repeat (1) { step, %swap (u, v) }", true},
    {"%if (m > 3) { step, %swap (u, v) }", true},
    {"%if (done) { tally }, step, %swap (u, v)", true},
    {"%repeat (k < 90) { %if (k >= m / 500) { step, %swap (u, v) } }", true},
    {"%repeat (k < 90) { step, %swap (u, v), %if (k % 30 == 29) { tally, %break (done) } }", true},
    {"%repeat (k < 90) { %if (k == 7) { tally }, step, %swap (u, v) }", true},
    {"%repeat (k < 90) { step, %swap (u, v), %if (k % 2 == 0) { tally } }", false},
    {"%repeat (k < 90) { step, %swap (u, v), %if (k % 30 != 0) { tally } }", false},
};

START_TEST(takes_tests_and_inner_loops_out_of_a_round)
{
    const char *output = explain_loop(PLAIN_STEP, rounds[_i].steps, "");
    ck_assert_int_eq(strstr(output, " rounds with a halo") != nullptr, rounds[_i].is_deep);
}

/* 'load' could end the chain of 'grow', but only with 'step' does it share an element. */
START_TEST(fuses_a_step_with_the_stencil_that_updates_it)
{
    const char *routines =
        "grow : u (rw) %for (y < m, x < n) { u += 1; }\n"
        "load : v (w) %for (y < m, x < n) { v = x; }\n" STEP("u (r, whole), v (rw)", "v += u[x];");
    assert_contains(explain_loop(routines, "grow, load, step, %swap (u, v)", "--policy gpu"),
                    "load + step, fused");
}

TEST_GROUP(explain, NEEDS_NOTHING) {
    tcase_add_test(tests, shows_the_depth_and_the_halo);
    tcase_add_test(tests, fuses_a_step_with_the_stencil_that_updates_it);
    tcase_add_loop_test(tests, takes_only_true_taps_that_are_spelt_by_hand, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, takes_tests_and_inner_loops_out_of_a_round, 0, COUNT_OF(rounds));
    tcase_add_loop_test(tests, says_why_a_loop_is_no_sweep, 0, COUNT_OF(refusals));
}

/* Which loops in bodies a warp may run jointly, and what its lanes then borrow. */
#include "tests/parser/load.h"

#define LOOP "for (int d = 0; d < m; d++) "

static const char *const bodies[][2] = {
    {LOOP "sums[key][d] += rows[i][d];", "key rows"},
    {LOOP "hyc_fold(sums, key[i] * m + d, rows[d] * params.rate);", "key rows"},
    {"real w = 2; " LOOP "{ const float t = sqrt(w * i); if (t > 1) sums[key][d] -= t; }",
     "w i key"},

    {"float t = 0; " LOOP "sums[key][d] += t++;", "none"},
    {LOOP "{ y += d; sums[key][d] += 1; }", "none"},
    {LOOP "{ if (d > key) break; sums[key][d] += 1; }", "none"},
    {LOOP "{ if (d > key) return; sums[key][d] += 1; }", "none"},
    {LOOP "sums[key][d] += helper(d);", "none"},
    {LOOP "sums[key][d] += MACRO;", "none"},
    {"DECLARE(m); " LOOP "hyc_fold(sums, d, m);", "none"},
    {"for (int d = 0; d < i; d++) sums[key][d] += 1;", "none"},
    {"for (int d = 0; d < m; d += 2) sums[key][d] += 1;", "none"},
};

START_TEST(finds_joint_loops)
{
    const model *m = must_load(
        text("%%include: <stdio.h>\n%%parameters: { float rate; }\n"
             "%%%% key (i) : int, n; rows (i) : float, n, m; y (io) : float, n\n"
             "sums (o) : float, k, m %%%%\n"
             "f : key (r), rows (r), y (rw), sums (+) %%for (i < n) { y += rows[0]; %s }\n"
             "%%%% %%order: f",
             bodies[_i][0]));
    const model_joint_loop *loop = m->routines[0].joint_loops;
    const char *names = loop ? "" : "none";
    for (int k = 0; loop && k < loop->borrowed_count; k++)
        names = text("%s%s%s", names, k ? " " : "", loop->borrowed[k].name);
    ck_assert_str_eq(names, bodies[_i][1]);
}
END_TEST

TEST_GROUP(joint_loops, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, finds_joint_loops, 0, COUNT_OF(bodies));
}

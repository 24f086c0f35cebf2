/* Which loops in bodies the CPU runs in lockstep, and how. */
#include "generator/lockstep_model.h"
#include "tests/parser/load.h"

static const char *const bodies[][2] = {
    {"for (int k = 0; k < m; k++) y += w[k] * x[i];", "counted pure bundled"},
    {"for (int k = 0; k < 40; ++k) y *= y;", "counted pure bundled"},
    {"for (int k = 0; k < m; k++) y = helper(y, w[k]);", "counted bundled"},
    {"for (int k = 0; k < m; k++) if ((y += w[k]) > 1) break;", "counted"},
    {"for (int k = 0; k < m; k++) k += y > 1;", ""},
    {"for (int k = 0; k < params.rate; k++) y++;", ""},
    {"float a = y, b[2]; while (a > 1) a /= 2;", ""},
    {"hyc_rng g = hyc_rng_start(m, i); for (int k = 0; k < m; k++) y += hyc_rng_normal(&g);",
     "counted pure bundled"},
    {"hyc_rng g = hyc_rng_start(m, i); for (int k = 0; k < m; k++) if (y < 1) y += "
     "hyc_rng_normal(&g);",
     "counted pure"},

    {"for (int k = 0; k < 8; k++) y *= y;", "none"},
    {"for (int k = 0; k < m; k++) y += rows[i][k];", "none"},
    {"for (int k = 0; k < m; k++) y += w[k + 1000 * i];", "none"},
    {"for (int k = 0; k < m; k++) for (int q = 0; q < m; q++) y++;", "none"},
    {"DECLARE(a); while (y > 1) y /= 2;", "none"},
    {"real a = 1; while (y > a) y /= 2;", "none"},
    {"float a = 1, *p = &a; while (y > *p) y /= 2;", "none"},
    {"int k = 1; for (int k = 0; k < m; k++) y++;", "none"},
    {"again: while (y > 1) y /= 2; if (y < 0) { y = -y; goto again; }", "none"},
};

START_TEST(finds_loops_for_lockstep)
{
    const model *m = must_load(text("%%include: <stdio.h>\n%%parameters: { float rate; }\n"
                                    "%%%% x (i) : float, n; w (i) : float, m + 1; rows (i) : "
                                    "float, n, m; y (io) : float, n %%%%\n"
                                    "f : x (r), w (r, clamp), rows (r), y (rw) %%for (i < n) { "
                                    "(void)w[0]; %s } %%%% %%order: f",
                                    bodies[_i][0]));
    const model_lockstep *loop = m->routines[0].lockstep;
    ck_assert_str_eq(loop ? text("%s%s%s", loop->counter ? "counted" : "",
                                 loop->is_pure ? " pure" : "", loop->in_bundles ? " bundled" : "")
                          : "none",
                     bodies[_i][1]);
}
END_TEST

/* How many folds are noted for later, or -1 for a body that is not in lockstep. */
static const struct {
    const char *body;
    int deferred;
} folding[] = {
    {"h[(int)log(x)]++;", 1},
    {"if (x > 1) { h[(int)x] += sqrt(x); } else hyc_fold(h, n, 1);", 2},
    {"for (float a = x; a > 1; a = sqrt(a)) h[(int)a]++;", 1},
    {"h[(int)x]++;", -1},
    {"for (int k = 0; k < 3; k++) h[(int)log(x + k)]++;", -1},
    {"TWICE(hyc_fold(h, (int)log(x), 1));", -1},
    {"EACH(k) { h[(int)log(x)]++; }", -1},
};

START_TEST(defers_only_folds_that_run_once_in_a_round)
{
    const model *m =
        must_load(text("%%include: <stdio.h>\n%%%% x (i) : float, n; h (o) : int, 9 %%%%\n"
                       "f : x (r), h (+) %%for (i < n) { %s } %%%% %%order: f",
                       folding[_i].body));
    const model_lockstep *loop = m->routines[0].lockstep;
    ck_assert_int_eq(loop ? loop->deferral_count : -1, folding[_i].deferred);
}
END_TEST

#define HALVE                                                                                      \
    "static inline int halve(int a, int n) { for (int k = 0; k < n; k++) a /= 2; return a; }\n"

#define HALVING "for (int k = 0; k < (m); k++) \\\n (a) /= 2;"

static const struct {
    const char *header, *body;
    bool copied;
} calling[] = {
    {HALVE, "y = halve(y, n);", true},
    {"#ifndef H\n#define H\n" HALVE "#endif",
     "hyc_rng g = hyc_rng_start(1, i); int a = hyc_rng_bits(&g); y += 2 * halve(a, n);", true},
    {"#ifndef SLOW\n" HALVE "#endif", "y = halve(y, n);", false},
    {HALVE "#undef N", "y = halve(y, n);", false},
    {HALVE, "y = halve(y, 4);", false},
    {HALVE, "y = halve(y++, n);", false},
    {HALVE, "y = y ? halve(y, n) : 0;", false},
    {HALVE, "if (y) y = halve(y, n);", false},
    {HALVE, "y = halve(other(&y), n);", false},

    {"#define H(a, m) " HALVING, "H(y, n);", true},
    {"#define H(a, m) do { int b = 1; " HALVING " } while (0)", "int c = y; H(c, n); y = c;", true},
    {"#define H(a, m) { int b = 1; " HALVING " }", "int b = y; H(y, n); y += b;", false},
    {"#define H(a, m) do { " HALVING " if (a) break; a--; } while (0)", "H(y, n);", false},
    {"#define H(a, m) do { " HALVING " } while (a)", "H(y, n);", false},
    {"#define H(a, m) " HALVING " /*\n*/ a++", "H(y, n);", false},
    {"#define H(a, m...) " HALVING, "H(y, 1, n);", false},
    {"#define H(a, m) " HALVING " puts(#a)", "H(y, n);", false},
    {"#ifdef H\n#define H(a, m) " HALVING "\n#endif", "H(y, n);", false},
};

START_TEST(copies_only_a_certain_helper_whose_call_can_be_repeated)
{
    write_file("f.h", calling[_i].header);
    const model *m = must_load(text("%%include: \"f.h\"\n%%%% y (io) : int, n %%%%\n"
                                    "f : y (rw) %%cpu %%for (i < n) { %s } %%%% %%order: f",
                                    calling[_i].body));
    const model_lockstep *loop = m->routines[0].lockstep;
    ck_assert_int_eq(loop && (loop->callee || loop->expansion), calling[_i].copied);
}
END_TEST

START_TEST(copies_a_helper_only_for_a_build_that_follows_its_header)
{
    write_file("f.h", HALVE);
    write_file("f.hycuda", "%class-name: t %include: \"f.h\" %% y (io) : int, n %%\n"
                           "g : y (rw) %cpu %for (i < n) { y = halve(y, n); } %% %order: g\n");
    must_run("hycuda f.hycuda -o plain && ! grep -r 'a /= 2' plain");
    must_run("hycuda f.hycuda -o followed --depfile f.stamp && grep -r 'a /= 2' followed");
}
END_TEST

TEST_GROUP(lockstep, NEEDS_NOTHING) {
    tcase_add_test(tests, copies_a_helper_only_for_a_build_that_follows_its_header);
    tcase_add_loop_test(tests, finds_loops_for_lockstep, 0, COUNT_OF(bodies));
    tcase_add_loop_test(tests, defers_only_folds_that_run_once_in_a_round, 0, COUNT_OF(folding));
    tcase_add_loop_test(tests, copies_only_a_certain_helper_whose_call_can_be_repeated, 0,
                        COUNT_OF(calling));
}

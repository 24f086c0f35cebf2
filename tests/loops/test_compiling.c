/* What compilers make of generated loops. */
#include "tests/loops/arrays.h"
#include "tests/support/support.h"

#include <string.h>

static outcome compile(const char *spec, const char *compiler, const char *flags) {
    write_file("trial.hycuda", text("%%class-name: trial\n%s", spec));
    must_run("hycuda trial.hycuda --no-stubs");
    return run("LC_ALL=C %s -std=c11 -fopenmp -I\"$BUILD/include\" %s trial.c", compiler, flags);
}

static const struct {
    const char *statement, *place, *cause;
} mistakes[] = {
    {"y = missing;", "trial.hycuda:5:9:", "missing"},
    {"float *p = &x; (void)p;", "trial.hycuda:5:16:", "const"},
    {"y = params.gian;", "trial.hycuda:5:", "gian"},
};

START_TEST(a_mistake_is_reported_at_its_line_of_the_spec)
{
    const outcome result = compile(text("%%parameters: Params { float gain; } %%%%\n"
                                        "x (i) : float, n  y (o) : float, n %%%%\n"
                                        "copy : x (r), y (w) %%for (i < n) {\n"
                                        "    %s\n"
                                        "} %%%% %%order: copy\n",
                                        mistakes[_i].statement),
                                   "gcc", "-fsyntax-only -Werror");
    ck_assert_int_ne(result.status, 0);
    assert_contains(result.output, mistakes[_i].place);
    assert_contains(result.output, mistakes[_i].cause);
}
END_TEST

static const struct {
    const char *type, *statement, *message;
} misleading[] = {
    {"float", "EACH(i) y = x[i];", "a macro hides an index or size"},
    {"float", "EACH(n) y = x[n - 1];", "a macro hides an index or size"},
    {"float", "for (int k = 0; k < n; k++) { SKIP; y = x[k]; }", "read-only"},
    {"float", "y = x[0.5 * i];", "invalid operands"},
    {"handle", "y = x[0] != 0;", "to subscript an element, write (x)[k]"},
};

START_TEST(a_subscript_that_could_be_misread_does_not_build)
{
    write_file("each.h", "#define EACH(k) for (int64_t k = 0; k < 2; k++)\n#define SKIP "
                         "k++\ntypedef float *handle;\n");
    const outcome result =
        compile(text("%%include: \"each.h\" %%%% x (i) : %s, n  y (o) : float, n %%%%\n"
                     "copy : x (r), y (w) %%for (i < n) { %s } %%%% %%order: copy\n",
                     misleading[_i].type, misleading[_i].statement),
                "gcc", "-fsyntax-only");
    ck_assert_int_ne(result.status, 0);
    assert_contains(result.output, misleading[_i].message);
}
END_TEST

START_TEST(a_mistake_on_the_first_line_has_its_column)
{
    const outcome result = compile("%% y (o) : float, n %%\n"
                                   "fill : y (w) %for (i < n) { y = missing; } %% %order: fill\n",
                                   "gcc", "-fsyntax-only");
    assert_contains(result.output, "trial.hycuda:3:33:");
}
END_TEST

START_TEST(a_mistake_in_a_default_is_reported_at_its_line_of_the_spec)
{
    const outcome result = compile("%parameters: Params { float gain = 2;\n"
                                   "    int unset;\n"
                                   "    float bias = MISSING; } %% y (o) : float, n %%\n"
                                   "fill : y (w) %% %order: fill\n",
                                   "gcc", "-fsyntax-only");
    ck_assert_int_ne(result.status, 0);
    assert_contains(result.output, "trial.hycuda:4:");
    assert_contains(result.output, "MISSING");
}
END_TEST

/* A routine's name is joined to prefixes such as hyc_body_, so no header's name may start with one.
 */
START_TEST(no_name_of_a_routine_can_meet_one_of_the_headers)
{
    must_run("cd \"$ROOT\" && prefixes=$(grep -rhoiP '\\bhyc_\\w+_(?=\\$\\{routine\\}(?!_\\$))' "
             "skeletons | sort -u | paste -sd '|') && echo \"$prefixes\" | grep -q hyc_body_ && "
             "! grep -rE \"\\b($prefixes)[a-zA-Z]\" runtime/include");
    const outcome result = compile("%% y (io) : float, n %%\n"
                                   "kernel : y (rw) %for (i < n) { y += 1; }\n"
                                   "lanes : y (rw) %for (1 <= i < n) { y[i] += 1; }\n"
                                   "visit : y (rw) %for (i < n) { while (y < n) y *= 2; }\n"
                                   "%% %order: %default\n",
                                   "gcc", "-fsyntax-only");
    ck_assert_msg(result.status == 0, "%s", result.output);
}
END_TEST

static const char *const vectorisable[] = {
    "%parameters: Params { float k; } %%\n"
    "x (i) : float, n  y (i) : float, n  t : float, n  sum (o) : float, 1 %%\n"
    "add : x (r), y (r), t (w) %for (i < n) { t = fmaxf(params.k * x + y, 0); }\n"
    "total : t (r), sum (+) %for (i < n) { sum = sqrt(t); } %% %order: %default\n",

    "%% u (i) : float, rows, cols  next (o) : float, rows, cols  change (o) : float, 1 %%\n"
    "diffuse : u (r, whole), next (w), change (max) %for (y < rows, x < cols) {\n"
    "    int64_t k = y * cols + x;\n"
    "    int edge = y == 0 || x == 0 || y == rows - 1 || x == cols - 1;\n"
    "    next = edge ? u[k] : 0.25f * (u[k - 1] + u[k + 1] + u[k - cols] + u[k + cols]);\n"
    "    change = fabsf(next - u[k]);\n"
    "} %% %order: %default\n",

    "%% x (i) : float, n  y (o) : float, n  pair : float, n, 2  t : float, n %%\n"
    "make : x (r), pair (w), t (w) %for (i < n) { t = 3 * x; pair[0] = x * x; pair[1] = x; }\n"
    "use : pair (r), t (r), y (w) %for (i < n) { y = pair[0] - pair[1] + t; }\n"
    "%% %order: %default\n",

    "%% x (i) : float, n  y (o) : float, n %%\n"
    "dilate : x (r, clamp), y (w) %for (i < n) {\n"
    "    for (int k = -4; k <= 4; k++) y = max(y, x[i + k]);\n"
    "} %% %order: %default\n",

    "%% x (i) : uint8_t, 5, n  y (o) : uint8_t, n %%\n"
    "median : x (r), y (w) %for (i < n) {\n"
    "    uint8_t v[9] = {x[0][i], x[1][i], x[2][i], x[3][i], x[4][i], 0, 50, 200, 255};\n"
    "    for (int p = 0; p < 5; p++)\n"
    "        for (int q = p + 1; q < 9; q++) {\n"
    "            const uint8_t low = min(v[p], v[q]);\n"
    "            v[q] = max(v[p], v[q]), v[p] = low;\n"
    "        }\n"
    "    y = v[4];\n"
    "} %% %order: %default\n",

    "%% x (i) : float, n  y (o) : float, n %%\n"
    "turn : x (r), y (w) %for (i < n) { float s, c; sincosf(x, &s, &c); y = s + c; }\n"
    "%% %order: %default\n",
};

#ifdef __x86_64__
START_TEST(loops_are_vectorised)
{
    const outcome result =
        compile(vectorisable[_i], "gcc",
                "-c $(sed -n 's/gcc_loop_cflags=//p' \"$BUILD/lib/pkgconfig/hycuda.pc\") "
                "-O3 -fno-math-errno -fno-trapping-math -march=haswell -fopt-info-vec-all");
    ck_assert_int_eq(result.status, 0);
    assert_contains(result.output, "loop vectorized");
    ck_assert_msg(!strstr(result.output, "vectorized 0 loops"), "%s", result.output);
}
END_TEST
#endif

TEST_GROUP(compiling, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_mistake_is_reported_at_its_line_of_the_spec, 0,
                        COUNT_OF(mistakes));
    tcase_add_loop_test(tests, a_subscript_that_could_be_misread_does_not_build, 0,
                        COUNT_OF(misleading));
    tcase_add_test(tests, a_mistake_on_the_first_line_has_its_column);
    tcase_add_test(tests, a_mistake_in_a_default_is_reported_at_its_line_of_the_spec);
    tcase_add_test(tests, no_name_of_a_routine_can_meet_one_of_the_headers);
#ifdef __x86_64__
    tcase_add_loop_test(tests, loops_are_vectorised, 0, COUNT_OF(vectorisable));
#endif
}

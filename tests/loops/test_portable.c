/* Builds of specs that C and CUDA C++ would read differently: the right value, or an error. */
#include "tests/loops/arrays.h"
#include "tests/support/support.h"

#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#define SANITIZE "-fsanitize=address,undefined"
#else
#define SANITIZE ""
#endif
#define LIBRARIES SANITIZE " -fopenmp -L\"$BUILD/lib\" -lhycuda -lpthread -lm"

/* Class `trial`, whose header has `helpers`. The first line of `rest` is line 3 of the spec. */
static void generate(const char *helpers, const char *rest) {
    write_file("helpers.h", text("#include <hycuda/kernel.h>\n%s\n", helpers));
    write_file("trial.hycuda", text("%%class-name: trial\n%%include: \"helpers.h\"\n%s", rest));
    must_run("hycuda trial.hycuda --no-stubs");
}

/* The body is on line 5. */
static const char *with_body(const char *body) {
    return text("%%%% x (i) : float, n  y (o) : float, n %%%%\n"
                "f : x (r), y (w) %%for (i < n) {\n%s\n} %%%% %%order: f\n",
                body);
}

static outcome compile(const char *compiler, const char *arguments) {
    return run("LC_ALL=C %s -fopenmp-simd -I\"$BUILD/include\" %s", compiler, arguments);
}

/* Runs the spec of with_body over `x`, a C expression of k, and gives the least and greatest y. */
static const char *range_of_y(const char *compiler, const char *x) {
    write_file("main.c",
               text("#include \"trial.h\"\n"
                    "int main(void) {\n"
                    "    float x[999], y[999], low = 1e9f, high = -1e9f;\n"
                    "    trial *t;\n"
                    "    for (int k = 0; k < 999; k++) x[k] = %s;\n"
                    "    if (trial_create(&t, NULL, NULL, NULL) || trial_process(t,\n"
                    "        &(trial_Input){{x, 999}}, &(trial_Output){{y, 999}}))\n"
                    "        return 1;\n"
                    "    for (int k = 0; k < 999; k++)\n"
                    "        low = y[k] < low ? y[k] : low, high = y[k] > high ? y[k] : high;\n"
                    "    printf(\"%%g %%g\", low, high);\n"
                    "    trial_destroy(t);\n"
                    "}\n",
                    x));
    const outcome compiled = compile(compiler, "-c trial.c");
    ck_assert_msg(compiled.status == 0, "%s", compiled.output);
    return must_run("cc -w -I\"$BUILD/include\" main.c trial.o " LIBRARIES " && ./a.out");
}

static const char *const compilers[] = {"gcc", "clang"};

static const char *const headers[] = {
    "#include <stdlib.h>\n#include <tgmath.h>",
    "#include <stdlib.h>\n#define min(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define abs(a) ((a) < 0 ? -(a) : (a))",
    "#ifndef abs\n#define abs(a) ((a) < 0 ? -(a) : (a))\n#endif\n"
    "static inline float max(float a, float b) { return a > b ? a : b; }",
};

START_TEST(a_header_may_bring_its_own_maths)
{
    const char *compiler = compilers[_i % COUNT_OF(compilers)];
    skip_unless(text("command -v %s", compiler));
    generate(
        text("%s\nstatic inline HYC_CALLABLE float g(float x) { return abs(x) + sizeof exp(x); }",
             headers[_i / COUNT_OF(compilers)]),
        with_body("y = max(min(g(x), 9), 0) + signbit(x);"));
    ck_assert_str_eq(range_of_y(compiler, "-0.25f"), "5.25 5.25");
}
END_TEST

START_TEST(fusion_rounds_without_our_flags)
{
    const char *compiler = compilers[_i];
    skip_unless(text("command -v %s", compiler));
    generate("static inline float stored(float v) { volatile float kept = v; return kept; }",
             "%% x (i) : float, n  y (o) : float, n  right : float, n  square : float, n %%\n"
             "e : x (r), right (w) %cpu %for (i < n) { right = stored(x * x); }\n"
             "f : x (r), square (w) %for (i < n) { square = x * x - 0; }\n"
             "g : square (r), right (r), y (w) %for (i < n) { y = square - right; }\n"
             "%% %order: %default\n");
    ck_assert_str_eq(range_of_y(text("%s -O3 -march=native", compiler), "1 + k / 999.0f"), "0 0");
}
END_TEST

/* Each y is the greatest x, or 1 for a NaN. The two compilers have different code for the keys. */
static const char *const maxima[][2] = {
    {"-2 - k", "-2 -2"}, {"k - 900", "98 98"}, {"k == 500 ? -__builtin_nanf(\"\") : k", "1 1"}};

START_TEST(a_float_maximum_orders_signs_and_keeps_nan)
{
    const char *compiler = compilers[_i % COUNT_OF(compilers)];
    const char *const *maximum = maxima[_i / COUNT_OF(compilers)];
    skip_unless(text("command -v %s", compiler));
    generate("", "%% x (i) : float, n  y (o) : float, n  most : float, 1 %%\n"
                 "f : x (r), most (max) %for (i < n) { most = x; }\n"
                 "g : most (r), y (w) %for (i < n) { y = isnan(most) ? 1 : most; }\n"
                 "%% %order: %default\n");
    ck_assert_str_eq(range_of_y(text("%s -O3", compiler), maximum[0]), maximum[1]);
}
END_TEST

static const struct {
    const char *helpers, *body, *place, *cause;
} refused_by_c[] = {
    {"", "y = rsqrt(x);", "trial.hycuda:5:", "rsqrt"},
    {"", "auto half = x / 2; y = half;", "trial.hycuda:5:", "int"},
    {"static inline float g(float x) { return max(x, 0); }", "y = g(x);", "helpers.h:2:", "max"},
    {"#define START(v) float v = 0", "START(y); y += x;", "trial.hycuda:5:", "rename the local"},
    {"#define START float y = 0", "if (x) { START; y += x; }",
     "trial.hycuda:5:", "rename the local"},
    {"typedef float real;", "real (y) = x;", "trial.hycuda:5:", "rename the local"},
};

START_TEST(the_c_compiler_refuses)
{
    generate(refused_by_c[_i].helpers, with_body(refused_by_c[_i].body));
    const outcome result = compile("gcc", "-std=gnu11 -fsyntax-only trial.c");
    ck_assert_int_ne(result.status, 0);
    assert_contains(result.output, refused_by_c[_i].place);
    assert_contains(result.output, refused_by_c[_i].cause);
}
END_TEST

#define COMPLEX_BUFFER(attribute)                                                                  \
    "%% z (io) : number, n %% f : z (rw) " attribute " %for (i < n) { z *= z; } %% %order: f\n"

START_TEST(only_a_body_for_the_gpu_refuses_a_complex_buffer)
{
    static const char *const helpers = "#include <complex.h>\ntypedef float complex number;";
    generate(helpers, COMPLEX_BUFFER(""));
    ck_assert_int_eq(compile("gcc", "-fsyntax-only trial.c").status, 0);
    assert_contains(compile("gcc", "-fsyntax-only -DHYC_WITH_CUDA trial.c").output,
                    "of type number holds a complex type");
    generate(helpers, COMPLEX_BUFFER("%cpu"));
    ck_assert_int_eq(compile("gcc", "-fsyntax-only -DHYC_WITH_CUDA trial.c").status, 0);
}
END_TEST

START_TEST(an_exception_from_a_stub_in_cpp_fails_only_that_call)
{
    skip_unless("command -v c++");
    generate("", "%% y (o) : int, 1 %% f : y (w) %cpu %% %order: f\n");
    write_file("stub.cpp", "#include \"trial_routines.h\"\n"
                           "hyc_status trial_f_cpu(const trial_f_Args *a, hyc_call *) {\n"
                           "    static int calls;\n"
                           "    if (++calls == 1) throw std::range_error(\"too far\");\n"
                           "    if (calls == 2) throw std::bad_alloc();\n"
                           "    if (calls == 3) throw calls;\n"
                           "    *a->y = calls;\n"
                           "    return HYC_OK;\n"
                           "}\n");
    write_file("main.c", "#include \"trial.h\"\n"
                         "int main(void) {\n"
                         "    trial *t;\n"
                         "    int y = 0, status;\n"
                         "    trial_create(&t, NULL, NULL, NULL);\n"
                         "    while ((status = trial_process(t, NULL, &(trial_Output){{&y, 1}})))\n"
                         "        printf(\"%d %s\\n\", status, hyc_last_error());\n"
                         "    trial_destroy(t);\n"
                         "    return y != 4;\n"
                         "}\n");
    ck_assert_str_eq(must_run("cc -I\"$BUILD/include\" main.c trial.c stub.cpp " LIBRARIES
                              " -lstdc++ && ./a.out"),
                     text("%d routine 'f': too far\n%d routine 'f': out of memory: std::bad_alloc\n"
                          "%d routine 'f': it threw an exception that is not a std::exception\n",
                          HYC_ERROR_ROUTINE, HYC_ERROR_MEMORY, HYC_ERROR_ROUTINE));
}
END_TEST

#ifdef HYC_WITH_CUDA
#define HELPER "static inline HYC_CALLABLE float "

/* One compilation has many mistakes, since each takes a second or two. They are grouped by the
 * stage that finds them: the preprocessor, the parser and the code generator. */
static const struct {
    const char *helpers, *rest, *errors[10];
} refused_by_nvcc[] = {
    {"#include <complex.h>\n#define PHASOR float _Complex\n#define TURN(x) x * I",
     "%% y (o) : float, n %% f : y (w) %for (i < n) {\n"
     "    PHASOR a;\n"
     "    long double complex b;\n"
     "    y = TURN(y);\n"
     "    __float128 c;\n"
     "} %% %order: f\n",
     {"hycuda:4:.*error.*complex", "hycuda:5:.*error.*complex", "hycuda:6:.*error.*complex",
      "hycuda:7:.*error.*__float128"}},
    {"typedef double _Complex number; typedef long double wide;\n"
     "struct deep { int n; struct { float f[300]; number z; } in[2]; };\n"
     "struct mixed { char c; wide w; float f; };\n" HELPER
     "g(float x) { number z = x; return __real__(z * z); }\n" HELPER
     "h(float x) { wide w = x; return fpclassify(x) + w; }",
     "%parameters: { wide w; number z; } %% y (o) : float, n\n"
     "a (i) : struct deep, n\n"
     "b (i) : struct mixed, n\n"
     "%% f : y (w), a (r), b (r) %for (i < n) {\n"
     "    y = params.w;\n"
     "    y = params.z * params.z == 1;\n"
     "    long double sum = g(y) + h(y);\n"
     "    const wide hidden = y;\n"
     "} %% %order: f\n",
     {"hycuda(4): error.*complex", "hycuda(5): error.*long double",
      "hycuda(3): error.*wide holds long double", "hycuda(3): error.*number holds a complex",
      "hycuda(9): error.*long double", "error.*local or cast holds long double",
      "helpers.h(5): error.*number", "helpers.h(6): error.*fpclassify",
      "helpers.h(6): error.*type .wide. holds long double"}},
    {"typedef long double wide;\n" HELPER "g(float x) { return (x + 1e-18L) - x; }\n" HELPER
     "h(float x) { return x * rand(); }",
     "%% y (io) : float, n %% f : y (rw) %for (i < n) { y = g(y) + h(y); } %% %order: f\n",
     {"helpers.h(3): error.*long double", "helpers.h(4): error.*rand"}},
};

static outcome run_nvcc(const char *arguments) {
    return run("LC_ALL=C nvcc -I\"$BUILD/include\" %s trial_kernels.cu", arguments);
}

START_TEST(nvcc_refuses)
{
    skip_unless("command -v nvcc");
    generate(refused_by_nvcc[_i].helpers, refused_by_nvcc[_i].rest);
    const outcome result = run_nvcc("-ptx");
    ck_assert_int_ne(result.status, 0);
    write_file("log", result.output);
    for (const char *const *error = refused_by_nvcc[_i].errors; *error; error++)
        ck_assert_msg(run("grep -q '%s' log", *error).status == 0, "no %s in %.3000s", *error,
                      result.output);
}
END_TEST

/* nvcc itself accepts each of these. The mistake is on line 3 of the header. */
static const char *const hidden_complex[] = {
    "typedef number alias;\n" HELPER "g(float x) { alias z = x; return __real__(z * z); }",
    "struct box { number z; };\n" HELPER
    "g(float x) { struct box b = {x}; return __real__(b.z * b.z); }",
    "union both { float f; number z; };\n" HELPER
    "g(float x) { union both b = {x}; b.z *= b.z; return b.f; }",
    HELPER "g(number z) { return __real__(z * z); }",
    HELPER "g(float x) { struct { number z; } b = {x}; return __real__(b.z * b.z); }",
    HELPER "g(float x) { return __real__((float _Complex)x * x); }",
};

START_TEST(complex_arithmetic_cannot_hide_in_a_helper)
{
    skip_unless("command -v nvcc");
    generate(text("typedef float _Complex number;\n%s", hidden_complex[_i]),
             with_body("y = g(x);"));
    const outcome result = run_nvcc("-c");
    ck_assert_int_ne(result.status, 0);
    write_file("log", result.output);
    ck_assert_msg(run("grep -q 'helpers.h[:(]3.*error.*deprecated' log").status == 0, "%.3000s",
                  result.output);
}
END_TEST
#endif

TEST_GROUP(portable, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_header_may_bring_its_own_maths, 0,
                        COUNT_OF(headers) * COUNT_OF(compilers));
    tcase_add_loop_test(tests, fusion_rounds_without_our_flags, 0, COUNT_OF(compilers));
    tcase_add_loop_test(tests, a_float_maximum_orders_signs_and_keeps_nan, 0,
                        COUNT_OF(maxima) * COUNT_OF(compilers));
    tcase_add_loop_test(tests, the_c_compiler_refuses, 0, COUNT_OF(refused_by_c));
    tcase_add_test(tests, only_a_body_for_the_gpu_refuses_a_complex_buffer);
    tcase_add_test(tests, an_exception_from_a_stub_in_cpp_fails_only_that_call);
#ifdef HYC_WITH_CUDA
    tcase_add_loop_test(tests, nvcc_refuses, 0, COUNT_OF(refused_by_nvcc));
    tcase_add_loop_test(tests, complex_arithmetic_cannot_hide_in_a_helper, 0,
                        COUNT_OF(hidden_complex));
#endif
}

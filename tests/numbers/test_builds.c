/* Complex and 16-bit numbers from C++ and Python, and what does not build. */
#include "tests/nests/fixture.h"

#ifdef __SANITIZE_ADDRESS__
#define SANITIZE "-fsanitize=address,undefined"
#define PRELOAD "LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0"
#else
#define SANITIZE ""
#define PRELOAD ""
#endif
#define INCLUDES " -I\"$BUILD/include\" -fopenmp "
#define LIBRARIES " " SANITIZE " -L\"$BUILD/lib\" -lhycuda -lpthread -lm"

/* A buffer is called I. */
static void build_mixed() {
    write_file(
        "mixed.hycuda",
        "%class-name: mixed %parameters: { std::complex<float> gain = 2 * I;\n"
        "    hyc_cdouble pair[2] = {1, I}; hyc_half h = 1.5f; hyc_bfloat16 b = 3; }\n"
        "%% z (i) : float complex, n  I (i) : hyc_half, n  y (o) : double complex, n\n"
        "   size (o) : hyc_half, n  kept (s) : hyc_cfloat, n  brain (s) : hyc_bfloat16, n %%\n"
        "f : z (r), I (r), y (w), size (w), kept (w), brain (w) %for (i < n) {\n"
        "    y = kept = z * params.gain + params.pair[1];\n"
        "    brain = size = abs(z) * I + params.h + params.b;\n"
        "} %% %order: f\n");
    must_run("hycuda mixed.hycuda --python -m && cc -fPIC -c" INCLUDES "mixed*.c");
}

START_TEST(the_class_takes_the_arrays_of_cpp)
{
    skip_unless("command -v c++");
    build_mixed();
    write_file("main.cpp",
               "#include \"mixed.h\"\n#include <complex>\n"
               "int main() {\n"
               "    mixed_cpp::Params params;\n"
               "    params.gain = std::complex<float>(0, 3);\n"
               "    const std::complex<float> z[] = {{3, 4}};\n"
               "    std::complex<double> y[1];\n"
               "    struct { float x, y; } kept[1];\n"
               "    hyc_half scale[] = {2}, size[1];\n"
               "    mixed_cpp::mixed algorithm(params);\n"
               "    algorithm.process({{z, 1}, {scale, 1}}, {{y, 1}, {size, 1}});\n"
               "    algorithm.read_kept(kept, 1);\n"
               "    const std::complex<float> gain = params.gain;\n"
               "    printf(\"%g %g %g %g\", y[0].real(), kept[0].y, float(size[0]), gain.imag());\n"
               "}\n");
    ck_assert_str_eq(must_run("c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror" INCLUDES
                              "main.cpp mixed.o" LIBRARIES " && ./a.out"),
                     "-12 10 14.5 3");
}
END_TEST

START_TEST(python_takes_the_matching_dtypes)
{
    skip_unless(text("%s -c 'import numpy'", python_program()));
    build_mixed();
    must_run("cc -shared -o libmixed_python.so mixed.o mixed_python.o -fopenmp" LIBRARIES);
    assert_contains(must_run("PYTHONPATH=. " PRELOAD
                             " %s -B \"$ROOT/tests/python/number_checks.py\"",
                             python_program()),
                    "\nOK");
}
END_TEST

/* Each has a header with `typedef hyc_cfloat phasor;` and `typedef hyc_half small;`. */
static const struct {
    const char *memory, *routine, *error;
} refused[] = {
    {"z (o) : float complex, 1", "z (max) %for (i < 4) { z = i; }", "only '+' reduces 'z'"},
    {"z (o) : phasor, 1", "z (min) %for (i < 4) { z = i; }", "must be an integer or real type"},
    {"z (o) : long double complex, 1", "z (w)", "not a type that hycuda can store"},
    {"z (io) : hyc_half, n", "z (rw) %sort", "keys are integers, floats or doubles"},
    {"z (o) : hyc_half, 1  at (o) : int, 1", "z (max), at (arg z) %for (i < 4) { z = at = i; }",
     "cannot hold 16-bit floats"},
    {"z (io) : small, n", "z (rw) %for (i < n) { z *= z; }", "behind a typedef"},
    {"z (io) : hyc_cfloat, n", "z (rw) %for (i < n) { z = sin(z); }", "complex float"},
};

START_TEST(a_mistake_does_not_build)
{
    write_file("types.h", "#include <hycuda/complex.h>\n#include <hycuda/half.h>\n"
                          "typedef hyc_cfloat phasor;\ntypedef hyc_half small;\n");
    write_file("bad.hycuda",
               text("%%class-name: bad %%include: \"types.h\" %%%% %s %%%% f : %s %%%% %%order: f",
                    refused[_i].memory, refused[_i].routine));
    const outcome result = run("hycuda bad.hycuda && LC_ALL=C gcc -fsyntax-only" INCLUDES "bad.c");
    ck_assert_int_ne(result.status, 0);
    assert_contains(result.output, refused[_i].error);
}
END_TEST

START_TEST(a_spec_without_them_keeps_their_names)
{
    write_file("own.h", "#define radius 3\nenum { I = 2 };\ntypedef struct { float re; } complex;\n"
                        "static inline float creal(complex z) { return z.re; }\n");
    write_file("old.hycuda", "%class-name: old %include: \"own.h\" %% conj (io) : complex, n %%\n"
                             "f : conj (rw) %for (i < n) { conj.re = creal(conj) * I + radius; }\n"
                             "%% %order: f");
    must_run("hycuda old.hycuda && cc -fsyntax-only" INCLUDES "old.c");
}
END_TEST

TEST_GROUP(builds, NEEDS_NOTHING) {
    tcase_add_test(tests, the_class_takes_the_arrays_of_cpp);
    tcase_add_test(tests, python_takes_the_matching_dtypes);
    tcase_add_loop_test(tests, a_mistake_does_not_build, 0, COUNT_OF(refused));
    tcase_add_test(tests, a_spec_without_them_keeps_their_names);
}

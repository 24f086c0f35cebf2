/* A project whose import lies in another folder, with its header and its stubs. */
#include "tests/support/support.h"

#ifdef __SANITIZE_ADDRESS__
#define SANITIZE "SANITIZE=1 "
#else
#define SANITIZE ""
#endif
#define PLAIN "env -u MAKEFLAGS -u MAKELEVEL CUDA=0 " SANITIZE

static void write_import(const char *value) {
    write_file("parts/scale.hycuda",
               text("%%class-name: scale %%include: \"step.h\" %%parameters: { int in = 2; } %%%%\n"
                    "x (io) : int, n; calls (s) : int, 1 %%%%\n"
                    "times : x (rw) %%for (i < n) { HYC_ASSERT(x != 7, \"seven\"); x = %s; }\n"
                    "plus : x (rw), calls (rw) %%cpu %%%% %%order: times, plus",
                    value));
}

static void write_project() {
    must_run("mkdir parts");
    write_import("x * params.in");
    write_file("parts/step.h", "#define STEP 1\n");
    write_file("parts/scale_cpu.c",
               "#include \"scale_routines.h\"\n"
               "hyc_status scale_plus_cpu(const scale_plus_Args *a, hyc_call *call) {\n"
               "    a->x[a->n - 1] += STEP * a->params.in, ++*a->calls, (void)call;\n"
               "    return HYC_OK;\n"
               "}\n");
    write_file("top.hycuda", "%class-name: top %import: \"parts/scale.hycuda\" %%\n"
                             "y (io) : int, 1 %% %% %order: scale (x = y)");
    write_file("main.cpp", "#include \"outer.h\"\n"
                           "int main(int count, char **) {\n"
                           "    outer_cpp::Params params;\n"
                           "    params.scale.in *= 5;\n"
                           "    int y = count > 1 ? 7 : 3;\n"
                           "    try {\n"
                           "        outer_cpp::outer(params).process({}, {{&y, 1}});\n"
                           "    } catch (const hyc::Error &error) { puts(error.what()); }\n"
                           "    printf(\"y = %d\\n\", y);\n"
                           "}\n");
    write_file("Makefile", "include $(BUILD)/share/hycuda/hycuda.mk\n"
                           "HYCUDA_CFLAGS = -O0 -Wall -Wextra -Wpedantic -Werror\n"
                           "HYCUDA_LOOP_FLAGS =\n"
                           "all: out/app out/libouter_python.so\n"
                           "$(call hycuda_library,out/libouter.a,top.hycuda,,--class-name outer)\n"
                           "$(call hycuda_python,out/libouter.a)\n"
                           "$(call hycuda_program,out/app,main.cpp,out/libouter.a)\n");
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 4.4)\n"
                                 "project(app CXX)\n"
                                 "find_package(hycuda REQUIRED)\n"
                                 "hycuda_add_library(first top.hycuda CLASS_NAME outer)\n"
                                 "add_executable(app main.cpp)\n"
                                 "target_link_libraries(app PRIVATE first)\n");
}

static void check_builds(const char *build) {
    assert_contains(must_run("%s && out/app", build), "y = 40");
    const char *failure = must_run("out/app fail");
    assert_contains(failure, "scale.times");
    assert_contains(failure, "scale.hycuda:3");
    must_run("%s >log && ! grep -E 'Generating|Building|Linking| -o ' log", build);
    must_run("mv parts/scale.hycuda moved");
    assert_contains(run("%s", build).output, "error: cannot import ");
    write_import("x - params.in");
    assert_contains(must_run("%s && out/app", build), "y = 3");
}

START_TEST(make_follows_an_import)
{
    write_project();
    check_builds(PLAIN "make");
#ifndef __SANITIZE_ADDRESS__
    skip_unless(text("%s -c 'import numpy'", python_program()));
    write_file("out/use.py",
               "import dataclasses, numpy, outer\n"
               "scale = dataclasses.replace(outer.Params().scale, in_=6)\n"
               "algorithm = outer.Algorithm(outer.Params(scale=scale), 'scale=cpu')\n"
               "y = numpy.array([20], numpy.int32)\n"
               "algorithm.process(y)\n"
               "print(y, algorithm.read_scale_calls(), algorithm.params.scale.in_)\n");
    assert_contains(must_run("%s -B out/use.py", python_program()), "[20] [1] 6");
#endif
}
END_TEST

START_TEST(cmake_follows_an_import)
{
    skip_unless("command -v cmake");
    write_project();
    must_run(PLAIN "cmake -B out -DCMAKE_PREFIX_PATH=\"$BUILD\"");
    check_builds(PLAIN "cmake --build out");
}
END_TEST

START_TEST(missing_stubs_of_an_import_are_named)
{
    write_project();
    assert_contains(must_run("rm parts/scale_cpu.c && hycuda top.hycuda -o out"),
                    "an import needs parts/scale_cpu.c");
    ck_assert_str_eq(must_run("hycuda top.hycuda --list-imports"), "scale=parts/scale.hycuda\n");
    must_run("cp -r out before && hycuda parts/scale.hycuda -o out --no-stubs && "
             "cmp out/scale.h before/scale.h && cmp out/scale_routines.h before/scale_routines.h");
}
END_TEST

TEST_GROUP(builds, NEEDS_NOTHING) {
    tcase_add_test(tests, make_follows_an_import);
    tcase_add_test(tests, cmake_follows_an_import);
    tcase_add_test(tests, missing_stubs_of_an_import_are_named);
}

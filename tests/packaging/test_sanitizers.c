/* SANITIZE=1 in a user's build. */
#include "tests/docs/page.h"
#include "tests/packaging/project.h"

#define CAN_SANITIZE "echo 'int main(void) {}' | %s -fsanitize=address -x c - && ./a.out"
/* One version of each loop is enough. */
#define SANITIZED PLAIN "CUDA=0 SANITIZE=1 CPU_ARCH=-march=native "

static void start_project(const char *body) {
    write_project_with(text("work : x (r, whole), y (w) %%for (i < n) {\n    %s\n}", body),
                       "static inline HYC_CALLABLE int shifted(int bits) { return 1 << bits; }\n");
    copy_installation("tools");
}

static void assert_stops(const char *command, const char *cause, const char *place) {
    const outcome result = run("%s", command);
    assert_refused(result, cause);
    assert_contains(result.output, place);
}

START_TEST(a_fault_in_a_body_stops_at_its_line_of_the_spec)
{
    static const char *const faults[][2] = {
        {"y = x[i + 1];", "stack-buffer-overflow"},
        {"y = (int)(x[i] * 1e10f);", "outside the range"},
        {"y = x[i] * 1000000000;", "signed integer overflow"},
        {"y = shifted(x[i] * 20);", "shift exponent"},
    };
    skip_unless(text(CAN_SANITIZE, "cc"));
    start_project(faults[_i][0]);
    must_run(SANITIZED BY_MAKE);
    assert_stops("out/app", faults[_i][1], "one.hycuda:8");
}
END_TEST

START_TEST(every_way_of_building_has_the_switch)
{
    static const char *const ways[][3] = {
        {"cc", "pkg-config", BY_PKG_CONFIG},
        {"cc", "cmake", BY_CMAKE " && cmake --build out --target app"},
        {"clang", "make", BY_MAKE " all out/libone_python.so"},
    };
    skip_unless(
        text(READERS_CAN_LINK " && command -v %s && " CAN_SANITIZE, ways[_i][1], ways[_i][0]));
    start_project("y = (int)(x[i] * 1e10f);");
    must_run(SANITIZED "CC=%s %s", ways[_i][0], ways[_i][2]);
    assert_stops("out/app", "outside the range", "one.hycuda:8");
    must_run(
        "ASAN_OPTIONS=help=1 out/app 2>&1 | grep -A1 protect_shadow_gap | grep 'Value: false'");
}
END_TEST

START_TEST(stubs_are_checked_until_the_switch_is_off)
{
    skip_unless(text(READERS_CAN_LINK " && " CAN_SANITIZE, "cc"));
    write_project_with("work : x (r), y (w) %cpu", "");
    copy_installation("tools");
    write_file("one_cpu.c", "#include \"one_routines.h\"\n"
                            "hyc_status one_work_cpu(const one_work_Args *a, hyc_call *call) {\n"
                            "    a->y[63] = a->x[64];\n"
                            "    return HYC_OK;\n"
                            "}\n");
    must_run(SANITIZED BY_MAKE);
    assert_stops("out/app", "stack-buffer-overflow", "one_cpu.c:3");
    must_run(SANITIZED BY_MAKE " SANITIZE=0 && ! grep -q __asan_report out/app");
}
END_TEST

START_TEST(a_python_module_needs_the_library_preloaded)
{
    skip_unless(text(CAN_SANITIZE " && %s" HAS_MODULE("numpy"), "gcc", python_program()));
    start_project("y = x[i + 1];");
    must_run(SANITIZED BY_MAKE " CC=gcc out/libone_python.so");
    assert_stops(text("cd out && LD_PRELOAD=$(gcc -print-file-name=libasan.so) "
                      "ASAN_OPTIONS=detect_leaks=0:protect_shadow_gap=0 %s -c 'import numpy, one; "
                      "one.Algorithm().process(numpy.zeros(4096, numpy.uint8))'",
                      python_program()),
                 "heap-buffer-overflow", "one.hycuda:8");
}
END_TEST

TEST_GROUP(sanitizers, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_fault_in_a_body_stops_at_its_line_of_the_spec, 0, 4);
    tcase_add_loop_test(tests, every_way_of_building_has_the_switch, 0, 3);
    tcase_add_test(tests, stubs_are_checked_until_the_switch_is_off);
    tcase_add_test(tests, a_python_module_needs_the_library_preloaded);
}

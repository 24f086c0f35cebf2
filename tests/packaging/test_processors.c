/* What is built by default runs on any x86-64 processor, and uses the vectors of the newer ones. */
#include "tests/docs/page.h"
#include "tests/packaging/project.h"

#ifdef __x86_64__
static const char *const compilers[] = {"gcc", "clang"};

/* Compilers would not inline so long a helper three times of their own accord. */
static void start_project() {
    write_project_with(
        "work : x (r), y (w) %for (i < n) { y = fmaxf(series(x), hyc_sqrt(0.f + x)); }",
        "#define STEP y = y * 0.5f + x;\n"
        "#define STEPS STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP\n"
        "static inline HYC_CALLABLE float series(float x) {\n"
        "    float y = 0;\n"
        "    STEPS STEPS STEPS STEPS STEPS STEPS STEPS STEPS\n"
        "    return y;\n"
        "}\n");
    copy_installation("tools");
}

/* A compiler may add a suffix to the name. */
static const char *code_of(const char *function) {
    return must_run("objdump -d --no-show-raw-insn out/app | sed -n '/^[0-9a-f]* <%s/,/^$/p' | cut "
                    "-f2 | sort -u",
                    function);
}

static void assert_wide_vectors_with_fma() {
    write_file("avx2", code_of("hyc_avx2_hyc_loop_of_work"));
    write_file("avx512", code_of("hyc_avx512_hyc_loop_of_work"));
    must_run("grep -q 'vfmadd.*ymm' avx2 && grep -q 'vfmadd.*[yz]mm' avx512 && ! grep zmm avx2");
    must_run("! grep call avx2 avx512");
}

static void assert_runs_on_old_processors() {
    static const struct {
        const char *model;
        bool has_avx2;
    } processors[] = {
        {"qemu64", false}, {"SandyBridge", false}, {"Haswell,-fma", false}, {"Haswell", true}};
    for (size_t k = 0; k < sizeof processors / sizeof *processors; k++) {
        assert_contains(
            must_run("qemu-x86_64 -cpu %s -d in_asm -D ran out/app", processors[k].model), "y = 6");
        ck_assert_int_eq(run("grep -q hyc_avx2_hyc_loop ran").status == 0, processors[k].has_avx2);
    }
}

START_TEST(a_program_suits_every_processor)
{
    static const char *const ways[][2] = {{"gcc", BY_MAKE},
                                          {"clang", BY_MAKE},
                                          {"cmake", BY_CMAKE " && cmake --build out --target app"}};
    skip_unless(text(READERS_CAN_LINK " && command -v %s", ways[_i][0]));
    start_project();
    assert_contains(must_run(PLAIN "CUDA=0 CC=%s %s && out/app", compilers[_i % 2], ways[_i][1]),
                    "y = 6");
    assert_wide_vectors_with_fma();
    skip_unless("command -v qemu-x86_64");
    assert_runs_on_old_processors();
}
END_TEST

START_TEST(a_native_build_has_one_version)
{
    skip_unless(text(READERS_CAN_LINK " && command -v %s", compilers[_i]));
    start_project();
    assert_contains(
        must_run(PLAIN "CUDA=0 CC=%s " BY_MAKE " CPU_ARCH=-march=native && out/app", compilers[_i]),
        "y = 6");
    must_run("! grep -qw avx2 /proc/cpuinfo || ! nm out/app | grep hyc_avx2");
}
END_TEST

TEST_GROUP(processors, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_program_suits_every_processor, 0, 3);
    tcase_add_loop_test(tests, a_native_build_has_one_version, 0, 2);
}
#endif

/* Finding a CUDA Toolkit, and choosing the cards to build for. */
#include "tests/docs/page.h"
#include "tests/packaging/project.h"

/* An nvcc of the version that this build was made with. */
#define HAS_CUDA                                                                                   \
    "test -f $BUILD/lib/libhycuda_cuda.a && ${NVCC:-nvcc} --version | grep -F \"release $(sed -n " \
    "'s/.*_CUDA := //p' $BUILD/share/hycuda/built-with.mk),\""

static void start_project() {
    write_project_with("twice : x (r), y (w) %for (i < n) { y = 2 * x; }", "");
    copy_installation("tools");
}

static void write_nvcc(const char *script) {
    must_run("mkdir -p kit/bin");
    write_file("kit/bin/nvcc", text("#!/bin/sh\n%s\n", script));
    must_run("chmod +x kit/bin/nvcc");
}

/* An nvcc that only answers questions, and an installation that takes it for its own. */
static void pretend_toolkit(const char *version, const char *profile) {
    write_nvcc(text("case $1 in\n"
                    "--version) echo 'Cuda compilation tools, release %s, V%s.1' ;;\n"
                    "--list-gpu-code) printf 'sm_%%s\\n' 50 70 72 75 80 86 89 90 ;;\n"
                    "--dryrun) printf '#$ %%s\\n' %s >&2 ;;\n"
                    "esac",
                    version, version, profile));
    must_run("touch tools/lib/libhycuda_cuda.a && sed -i 's/_CUDA :=.*/_CUDA := 12.4/; "
             "s/^\\( *hycuda_check_cuda_version(\\)\"[^\"]*\"/\\1 12.4/' "
             "tools/share/hycuda/built-with.mk tools/lib/cmake/hycuda/hycuda-config.cmake");
}

START_TEST(an_old_toolkit_gets_one_line_and_a_cpu_build)
{
    skip_unless(READERS_CAN_LINK " && command -v cmake");
    const char *notice = "is of CUDA 11.8, older than 12.0, so this build is for the CPU only";
    const char *old = PLAIN UNOPTIMISED "PATH=$PWD/kit/bin:$PATH";
    start_project();
    pretend_toolkit("11.8", "");
    assert_contains(must_run("%s " BY_MAKE " >log 2>&1 && test $(wc -l <log) = 1 && cat log", old),
                    notice);
    assert_contains(must_run("out/app"), "y = 6");
    assert_contains(must_run("%s " BY_CMAKE, old), notice);
    assert_refused(run("%s " BY_MAKE " CUDA=1", old), "older than 12.0");
    assert_refused(run("%s " BY_CMAKE " -DHYCUDA_CUDA=ON", old), "older than 12.0");
    assert_contains(must_run("%s make -n -C \"$ROOT\" BUILD=$PWD/own >log && "
                             "! grep -F .cu log | grep -e ' -c ' && cat log | grep hycuda:",
                             old),
                    notice);
}
END_TEST

START_TEST(the_variable_cuda_may_name_a_toolkit_and_is_never_ignored)
{
    start_project();
    pretend_toolkit("12.4", "INCLUDES=-I/kit/include");
    assert_contains(must_run(PLAIN "CUDA=$PWD/kit make show"),
                    "CUDA=1 -DHYC_WITH_CUDA -isystem /kit/include");
    assert_contains(must_run(PLAIN "make show CUDA=kit"), "CUDA=1");
    assert_refused(run(PLAIN "CUDA=/nowhere make show"), "a folder that holds bin/nvcc");
    assert_refused(run(PLAIN "CUDA=yes make show"), "a folder that holds bin/nvcc");
    must_run("rm tools/lib/libhycuda_cuda.a");
    assert_refused(run(PLAIN "CUDA=$PWD/kit make show"), "built without CUDA");

    skip_unless("command -v cmake");
    assert_refused(run(PLAIN "CUDA=yes " BY_CMAKE), "a folder that holds bin/nvcc");
    assert_refused(run(PLAIN "CUDA=$PWD/kit " BY_CMAKE), "built without CUDA");
}
END_TEST

START_TEST(a_toolkit_that_cannot_serve_the_library_is_refused)
{
    static const char *const versions[] = {"12.0", "13.4"};
    start_project();
    pretend_toolkit("12.10", "");
    must_run(PLAIN "CUDA=$PWD/kit make show");
    pretend_toolkit(versions[_i], "");
    assert_refused(run(PLAIN "CUDA=$PWD/kit make show"), "was built with CUDA 12.4");
    skip_unless("command -v cmake");
    assert_refused(run(PLAIN "CUDA=$PWD/kit " BY_CMAKE), "was built with CUDA 12.4");
}
END_TEST

START_TEST(nvcc_says_where_the_toolkit_lies)
{
    static const char *const layouts[][2] = {
        {"'INCLUDES=\"-I/usr/bin/../include\"' 'LIBRARIES=  -L/usr/lib/stubs -L/usr/lib'",
         "-DHYC_WITH_CUDA -Ltools/lib"},
        {"'LIBRARIES=  -L/usr/lib/stubs -L/usr/lib'", "-lm -L/usr/lib -lcudart_static"},
        {"'INCLUDES=\"-I/env/bin/../targets/x/include\"  '", "-isystem /env/targets/x/include -L"},
        {"\"LIBRARIES=-L$PWD/tools/lib64\"", "/tools/lib -lcudart_static"},
    };
    start_project();
    pretend_toolkit("12.4", layouts[_i][0]);
    assert_contains(must_run(PLAIN "make show CUDA=kit"), layouts[_i][1]);
}
END_TEST

/* The real nvcc, but with this answer to -arch=native. */
static void pretend_card(const char *flags) {
    write_nvcc(text("if [ \"$1\" = -arch=native ]; then shift; set -- %s \"$@\"; fi\n"
                    "exec %s \"$@\"",
                    flags, must_run("printf %%s $(command -v ${NVCC:-nvcc})")));
}

START_TEST(kernels_are_built_for_the_card_if_it_is_usable)
{
    static const char *const cards[][3] = {
        {"-arch=sm_990", "sm_75,sm_80,sm_86,sm_89]", "75-real;80-real;86-real;89-real;90"},
        {"-arch=sm_86", "arch=compute_86,code=[sm_86,compute_86]\n", "cards: 86."},
        {"-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90",
         "[sm_80,compute_80] -gencode arch=compute_90,code=[sm_90,compute_90]\n", "cards: 80;90."},
        {"-arch=sm_61", "sm_75,sm_80,sm_86,sm_89]", "75-real;80-real;86-real;89-real;90"},
    };
    skip_unless(HAS_CUDA);
    start_project();
    for (size_t k = 0; k < sizeof cards / sizeof *cards; k++) {
        pretend_card(cards[k][0]);
        assert_contains(must_run(PLAIN "make show CUDA=kit"), cards[k][1]);
    }

    /* CMake spends seconds on trying a compiler, so the cases share a folder. */
    skip_unless("command -v cmake");
    for (size_t k = 0; k < sizeof cards / sizeof *cards; k++) {
        pretend_card(cards[k][0]);
        assert_contains(must_run(PLAIN "CUDA=$PWD/kit " BY_CMAKE " -UCMAKE_CUDA_ARCHITECTURES"),
                        cards[k][2]);
    }
}
END_TEST

/* Where there is no cuobjdump, the options that a later ptxas leaves in its output tell the same.
 */
#define LIST_CODE "list() { cuobjdump -lelf $1 || grep -ao 'arch sm_[0-9]* ' $1; } 2>/dev/null; "

static void assert_native_code(const char *file) {
    must_run(LIST_CODE "for card in $(${NVCC:-nvcc} --list-gpu-code | "
                       "grep -xE 'sm_(70|75|8[069]|90|1[02]0)'); do "
                       "echo $card; list %s | grep -qw $card || exit; done",
             file);
}

START_TEST(without_a_gpu_every_common_card_gets_native_code)
{
    skip_unless(HAS_CUDA " && test -z \"$GPU_ARCH\"");
    skip_unless(LIST_CODE "list $BUILD/lib/libhycuda_cuda.a | grep -q sm_");
    assert_native_code("$BUILD/lib/libhycuda_cuda.a");
    start_project();
    must_run("CUDA_VISIBLE_DEVICES= " UNOPTIMISED "make -s CUDA=1 out/libone.a");
    assert_native_code("out/libone.a");
}
END_TEST

/* With CUDA 12, a project that enables the language itself starts with a card that is too old. */
START_TEST(cmake_builds_kernels)
{
    skip_unless(READERS_CAN_LINK " && command -v cmake && " HAS_CUDA);
    start_project();
    must_run("CUDACXX=$(command -v ${NVCC:-nvcc}) CUDA=1 " BY_CMAKE
             " -DLANGUAGES=CUDA -DHYCUDA_SANITIZE=ON -DCMAKE_BUILD_TYPE=None && "
             "cmake --build out --target app");
    assert_contains(must_run("CUDA_VISIBLE_DEVICES= out/app"), "y = 6");
}
END_TEST

TEST_GROUP(toolkits, NEEDS_NOTHING) {
    tcase_add_test(tests, an_old_toolkit_gets_one_line_and_a_cpu_build);
    tcase_add_test(tests, the_variable_cuda_may_name_a_toolkit_and_is_never_ignored);
    tcase_add_loop_test(tests, a_toolkit_that_cannot_serve_the_library_is_refused, 0, 2);
    tcase_add_loop_test(tests, nvcc_says_where_the_toolkit_lies, 0, 4);
    tcase_add_test(tests, kernels_are_built_for_the_card_if_it_is_usable);
    tcase_add_test(tests, without_a_gpu_every_common_card_gets_native_code);
    tcase_add_test(tests, cmake_builds_kernels);
}

/* The CMake package beyond the docs' use of it, and builds that cannot work. */
#include "tests/docs/page.h"
#include "tests/packaging/project.h"

#include <unistd.h>

static void write_spec(const char *value) {
    write_file("spec.hycuda",
               text("%%class-name: One\n%%include: \"value.h\"\n%%%%\nx (o) : int, 1\n"
                    "%%%%\nset : x (w) %%for () { x = %s; }\nshow : x (r) %%cpu\n"
                    "%%%%\n%%order: %%default\n",
                    value));
}

static void write_project() {
    write_spec("VALUE");
    write_file("value.h", "#define VALUE 1\n");
    write_file("main.c", "#include \"one.h\"\n"
                         "int main(void) {\n"
                         "    int x;\n"
                         "    One *one;\n"
                         "    One_create(&one, 0, 0, 0);\n"
                         "    if (One_process(one, 0, &(One_Output){{&x, 1}}))\n"
                         "        return puts(hyc_last_error()), 1;\n"
                         "    printf(\"x = %d\\n\", x);\n"
                         "}\n");
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 4.4)\n"
                                 "project(app C)\n"
                                 "find_package(hycuda REQUIRED)\n"
                                 "hycuda_add_library(first spec.hycuda NAME One STUBS own PYTHON)\n"
                                 "add_executable(app main.c)\n"
                                 "target_link_libraries(app PRIVATE first)\n");
    write_file("Makefile", "include $(PREFIX)/share/hycuda/hycuda.mk\n"
                           "all: out/app\n"
                           "$(call hycuda_library,out/libone.a,spec.hycuda)\n"
                           "$(call hycuda_program,out/app,main.c,out/libone.a)\n");
}

START_TEST(cmake_follows_changes_in_folders_with_spaces)
{
    static const char *const generators[][2] = {{"Unix Makefiles", "make"}, {"Ninja", "ninja"}};
    skip_unless(text(READERS_CAN_LINK " && command -v cmake && command -v %s", generators[_i][1]));
    copy_installation("my tools");
    must_run("mkdir 'my [app]'");
    ck_assert_int_eq(chdir("my [app]"), 0);
    write_project();
    /* GNU ld does not escape the spaces in its list of dependencies, so every build would link. */
    must_run("cmake -B out -G '%s' -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF -DHYCUDA_CUDA=OFF "
             "-DCMAKE_BUILD_TYPE=None -DCMAKE_PREFIX_PATH=\"$PWD/../my tools\"",
             generators[_i][0]);
    must_run("cmake --build out --target first-stubs && cmake --build out --target app");
    assert_contains(run("out/app").output, "my [app]/own/one_cpu.c");

    must_run("sed -i 's/return hyc_unimplemented.*/return HYC_OK;/' own/one_cpu.c");
    assert_contains(must_run("cmake --build out --target app && out/app"), "x = 1");
    write_file("value.h", "#define VALUE 2\n");
    assert_contains(must_run("cmake --build out --target app && out/app"), "x = 2");
    write_spec("10 * VALUE");
    assert_contains(must_run("cmake --build out && out/app"), "x = 20");
    must_run("cmake --build out >log && ! grep -E 'Generating|Building|Linking' log");

    must_run("for file in out/*/one.[ch] out/*/one_routines.h out/*/one_python.c; do rm $file && "
             "cmake --build out --target first-generate && ls $file || exit; done");
    must_run("cmake --build out && rm out/one.py && cmake --build out && ls out/one.py");
    must_run("cmake --build out >log && ! grep -E 'Generating|Building|Linking' log");

    skip_unless(text("%s" HAS_MODULE("numpy"), python_program()));
    assert_contains(must_run("cd out && %s -c 'import one; print(one.Algorithm().process())'",
                             python_program()),
                    "[20]");
}
END_TEST

START_TEST(cmake_honours_versions_and_ranges)
{
    static const struct {
        const char *wanted;
        bool found;
    } requests[] = {
        {"", true},           {"2.1", true},         {"2.4", false},
        {"1.0", false},       {"2.3.0;EXACT", true}, {"2.1;EXACT", false},
        {"1.0...3.0", true},  {"2.0...2.3", true},   {"2.0...<2.3", false},
        {"2.0...2.2", false}, {"2.4...3.0", false},
    };
    skip_unless("command -v cmake");
    must_run(
        "mkdir package && touch package/hycuda-config.cmake && sed 's/\"" HYC_VERSION "\"/2.3.0/' "
        "$BUILD/lib/cmake/hycuda/hycuda-config-version.cmake >package/hycuda-config-version.cmake");
    write_file("CMakeLists.txt",
               "cmake_minimum_required(VERSION 4.4)\nproject(app NONE)\n"
               "find_package(hycuda ${WANTED} REQUIRED NO_DEFAULT_PATH PATHS package)\n");
    for (size_t k = 0; k < sizeof requests / sizeof *requests; k++) {
        outcome result = run("cmake -B out '-DWANTED=%s'", requests[k].wanted);
        ck_assert_msg((result.status == 0) == requests[k].found, "%s: %s", requests[k].wanted,
                      result.output);
    }
}
END_TEST

START_TEST(clang_compiles_the_stubs_and_gcc_links)
{
    skip_unless(READERS_CAN_LINK " && command -v cmake && "
                                 "echo '#include <omp.h>' | clang -fopenmp -fsyntax-only -xc -");
    copy_installation("tools");
    write_project_with("work : x (r), y (w) %cpu", "");
    write_file("one_cpu.c", "#include \"one_routines.h\"\n"
                            "hyc_status one_work_cpu(const one_work_Args *a, hyc_call *call) {\n"
                            "#pragma omp parallel for\n"
                            "    for (int k = 0; k < 64; k++) a->y[k] = 2 * a->x[k];\n"
                            "    return HYC_OK;\n"
                            "}\n");
    must_run("touch more.cpp && sed -i 's/main\\.c/& more.cpp/' Makefile CMakeLists.txt");
    assert_contains(must_run(PLAIN UNOPTIMISED "CUDA=0 CC=clang CXX=g++ " BY_MAKE " && out/app"),
                    "y = 6");
    assert_contains(must_run("rm -r out && " PLAIN UNOPTIMISED "CUDA=0 CC=clang CXX=g++ " BY_CMAKE
                             " -DLANGUAGES=CXX && cmake --build out --target app && out/app"),
                    "y = 6");
}
END_TEST

START_TEST(make_says_what_to_do_without_cuda)
{
    write_project();
    copy_installation("tools");
    must_run("touch tools/lib/libhycuda_cuda.a");
    assert_refused(run("make PREFIX=tools CUDA=1 NVCC=/nowhere/nvcc"), "install the CUDA Toolkit");
    must_run("rm tools/lib/libhycuda_cuda.a");
    assert_refused(run("make PREFIX=tools CUDA=1"), "rebuild it with nvcc at hand");
}
END_TEST

START_TEST(cmake_says_what_to_do_without_cuda)
{
    skip_unless("command -v cmake");
    const char *configure = "cmake -B out -DCMAKE_PREFIX_PATH=\"$PWD/tools\" "
                            "-DCMAKE_CUDA_COMPILER=/nowhere/nvcc";
    write_project();
    copy_installation("tools");
    must_run("touch tools/lib/libhycuda_cuda.a");
    assert_contains(must_run("CUDA= %s", configure), "so this build is for the CPU only");
    assert_refused(run("%s -DHYCUDA_CUDA=ON", configure), "install the CUDA Toolkit");
    must_run("rm tools/lib/libhycuda_cuda.a");
    assert_refused(run("%s -DHYCUDA_CUDA=ON", configure), "rebuild it with nvcc at hand");
}
END_TEST

START_TEST(headers_of_another_version_are_refused)
{
    write_project();
    copy_installation("tools");
    must_run("sed -i 's/define HYC_TABLES .*/&0/' tools/include/hycuda/algorithm.h");
    assert_refused(run("make PREFIX=tools CUDA=0 " UNOPTIMISED), "run hycuda on the spec again");
}
END_TEST

START_TEST(a_library_of_another_version_is_refused)
{
    write_project();
    copy_installation("tools");
    must_run("sed -i 's/define hyc_create .*/&0/' tools/include/hycuda/algorithm.h");
    assert_refused(
        run("make PREFIX=tools CUDA=0 hycuda-stubs && make PREFIX=tools CUDA=0 " UNOPTIMISED),
        "hyc_create_");
}
END_TEST

START_TEST(a_path_that_make_cannot_handle_is_named)
{
    write_project();
    copy_installation("my tools");
    assert_refused(run("make 'PREFIX=my\\ tools' CUDA=0"), "through a symbolic link");
    must_run("ln -s 'my tools' tools && make PREFIX=tools CUDA=0 out/libone.a");
}
END_TEST

TEST_GROUP(builds, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, cmake_follows_changes_in_folders_with_spaces, 0, 2);
    tcase_add_test(tests, cmake_honours_versions_and_ranges);
    tcase_add_test(tests, clang_compiles_the_stubs_and_gcc_links);
    tcase_add_test(tests, make_says_what_to_do_without_cuda);
    tcase_add_test(tests, cmake_says_what_to_do_without_cuda);
    tcase_add_test(tests, headers_of_another_version_are_refused);
    tcase_add_test(tests, a_library_of_another_version_is_refused);
    tcase_add_test(tests, a_path_that_make_cannot_handle_is_named);
}

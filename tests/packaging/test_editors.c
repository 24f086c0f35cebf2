/* The files for editors, in Vim, in VS Code's own engine and in clangd. */
#include "tests/packaging/project.h"

#include <string.h>

/* $VSCODE is the folder of VS Code's node_modules and extensions. */
#define HAS_VSCODE "command -v node && test -d \"$VSCODE/node_modules/vscode-textmate\""
#define EDITORS "$BUILD/share/hycuda/editors"
#define SCRIPTS "\"$ROOT/tests/packaging/editors\""
#define EXAMPLES "\"$ROOT\"/examples/*/*.hycuda"

/* Each character of the specs becomes its class: k keyword, l label, m mode or role, n number,
 * s file, / comment, F a keyword of C's control flow, c any other C, and . the rest. */
static const char *classes_in_vim(const char *specs) {
    return must_run("for spec in %s; do vim -es -N -u NONE -i NONE --cmd 'set encoding=utf-8' "
                    "--cmd \"set runtimepath^=" EDITORS "/vim\" --cmd 'syntax on' "
                    "-S " SCRIPTS "/classes.vim -c quit \"$spec\"; done | cat",
                    specs);
}

static const char *classes_in_vscode(const char *specs) {
    return must_run("node " SCRIPTS "/classes.js \"$VSCODE\" \"" EDITORS "/vscode\" %s", specs);
}

/* Each line of a spec, and then its classes. */
static const char *const sample[] = {
    "%class-name: sample // %% is no separator",
    "kkkkkkkkkkk. ...... // // // // /////////",
    "%include: <stdint.h>",
    "kkkkkkkk. ssssssssss",
    "%parameters: { int k = 1; }",
    "kkkkkkkkkkk. . ccc c c cc .",
    "%% x (i) : float, n   y (io) : float, n %k",
    "kk l .m. . ...... .   l .mm. . ...... . ..",
    "%% odd : x (r, halo max(k, 1)), y (rw) %FOR (i < n %k) {",
    "kk lll . . .m. mmmm ...... n... . .mm. kkkk .. . . ... .",
    "    if (i %k) { y = '}'; } /* } */",
    "    FF cc ccc c c c cccc c cc c cc",
    "} %% %order: %repeat (n %k) { odd }",
    ". kk kkkkkk. kkkkkkk .. ... . ... .",
};

START_TEST(a_spec_gets_its_colours)
{
    skip_unless(_i ? HAS_VSCODE : "command -v vim");
    const char *spec = "", *classes = "";
    for (size_t k = 0; k < sizeof sample / sizeof *sample; k += 2) {
        spec = text("%s%s\n", spec, sample[k]);
        classes = text("%s%s\n", classes, sample[k + 1]);
    }
    write_file("sample.hycuda", spec);
    ck_assert_str_eq((_i ? classes_in_vscode : classes_in_vim)("sample.hycuda"), classes);
}
END_TEST

START_TEST(both_editors_colour_the_examples_alike)
{
    skip_unless("command -v vim && " HAS_VSCODE);
    write_file("vim", classes_in_vim(EXAMPLES));
    write_file("vscode", classes_in_vscode(EXAMPLES));
    must_run("diff vim vscode && grep -q F vim");
    /* Every body has ended before its spec's order. */
    must_run("cat " EXAMPLES " | paste - vim | grep '^%%order' | cut -f2 >orders && "
             "test -s orders && ! grep -v ^kkkkkk orders");
}
END_TEST

/* The library's own flag has quotes, a space and a backslash, and the stubs need it. */
START_TEST(clangd_reads_the_stubs_without_errors)
{
    skip_unless(_i ? "command -v clangd-22 && command -v cmake" : "command -v clangd-22");
    copy_installation("tools");
    write_project_with("work : x (r), y (w)", "static_assert(sizeof WORDS == sizeof \"a \\\\\");");
    must_run("sed -i '1i #include <assert.h>' helper.h && hycuda one.hycuda -o first");
    must_run("mv first/one_cpu.c first/one_gpu.cu . && rm -r first");
    write_file("flag.mk", "out/libone.a out/app: CPPFLAGS += -DWORDS='\"a \\\\\"'\n");
    write_file("flag.cmake", "target_compile_definitions(one PUBLIC [[WORDS=\"a \\\\\"]])\n");
    must_run("cat flag.mk >>Makefile && cat flag.cmake >>CMakeLists.txt");
    if (_i)
        must_run("cp tools/share/hycuda/editors/cmake.clangd .clangd && " PLAIN BY_CMAKE
                 " -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_ARCHITECTURES=75 && "
                 "cmake --build out --target one-generate && mv out/compile_commands.json .");
    else
        must_run(PLAIN "make -s hycuda-compile-commands && test -z \"$(find out -name '*.o')\"");
    const bool has_cuda = strstr(read_file("compile_commands.json"), "one_gpu.cu");
    must_run("for file in main.c one_cpu.c %s; do "
             "clangd-22 --check=$file --check-locations=0 --log=error || exit; done",
             has_cuda ? "one_gpu.cu" : "");
    must_run("echo 'int wrong(one_work_Args *a) { return a->z; }' >>one_cpu.c");
    assert_contains(run("clangd-22 --check=one_cpu.c --check-locations=0").output,
                    "no member named 'z'");
}
END_TEST

TEST_GROUP(editors, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_spec_gets_its_colours, 0, 2);
    tcase_add_test(tests, both_editors_colour_the_examples_alike);
    tcase_add_loop_test(tests, clangd_reads_the_stubs_without_errors, 0, 2);
}

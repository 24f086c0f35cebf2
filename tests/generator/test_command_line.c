#include "parser/arena.h"
#include "tests/generator/common.h"

static const struct {
    const char *arguments;
    int status;
    const char *message;
} idle[] = {
    {"--help", 0, "--no-stubs"},
    {"--version", 0, "hycuda " HYC_VERSION},
    {"--version >/dev/full", 1, ""},
    {"good.hycuda --check -o out", 0, ""},
    {"", 2, "no spec"},
    {"good.hycuda bad.hycuda", 2, "one spec"},
    {"good.hycuda --colour", 2, "--colour"},
    {"good.hycuda -o", 2, "requires an argument"},
    {"good.hycuda -o ''", 2, "empty"},
    {"good.hycuda --no-stubs -m", 2, "--no-stubs"},
    {"good.hycuda --class-name 2d", 2, "a class name is"},
    {"good.hycuda --class-name ../up", 2, "a class name is"},
    {"good.hycuda --class-name ''", 2, "a class name is"},
    {"good.hycuda --class-name Input", 1, "good.hycuda:1:14: error: 'Input' is"},
    {"absent.hycuda -o out", 1, "absent.hycuda"},
    {"bad.hycuda -o out", 1, "bad.hycuda:7:8: error:"},
    {"bad.hycuda --check", 1, "bad.hycuda:7:8: error:"},
    {"good.hycuda -o out --expect good", 1, "libtwice.a"},
    {"good.hycuda -o out/deep --stubs bad.hycuda/src", 1, "bad.hycuda: Not a directory"},
};

START_TEST(writes_nothing)
{
    write_spec("good.hycuda", "");
    write_spec("bad.hycuda", "more : z (r)");
    const char *before = snapshot(".");
    assert_exits(text("hycuda %s", idle[_i].arguments), idle[_i].status, idle[_i].message);
    ck_assert_str_eq(snapshot("."), before);
}
END_TEST

START_TEST(puts_each_file_in_its_folder)
{
    write_spec("a.hycuda", "");
    must_run("hycuda a.hycuda -o out/deep --stubs src -m");
    ck_assert_str_eq(must_run("LC_ALL=C ls -A out/deep src | xargs"),
                     "out/deep: Makefile twice.c twice.h twice.mk twice_kernels.cu "
                     "twice_routines.h src: twice_cpu.c twice_gpu.cu twice_main.c\n");
}
END_TEST

START_TEST(every_spelling_gives_the_same_bytes)
{
    write_spec("a.hycuda", "more : y (rw) %for (i < n) { y += 1; }");
    must_run("hycuda a.hycuda -o one -m -r && hycuda -f two/ --generate_main -- ./a.hycuda && "
             "hycuda \"$PWD/a.hycuda\" --folder three --generate_main --regenerate_implementations"
             " && mkdir four && cd four && hycuda ../a.hycuda -m && cd .. && "
             "diff -r one two && diff -r one three && diff -r one four");
}
END_TEST

START_TEST(no_stubs_says_which_are_missing)
{
    write_spec("a.hycuda", "more : y (rw) %cpu");
    write_file("twice_cpu.c", scale_source);
    const char *output = must_run("hycuda a.hycuda -o out --no-stubs");
    assert_contains(output, "twice_cpu.c lacks twice_more_cpu;");
    assert_contains(output, "twice_gpu.cu lacks twice_scale_gpu;");
    ck_assert_str_eq(read_file("twice_cpu.c"), scale_source);
    ck_assert_str_eq(must_run("find . -name '*pu.c*'"), "./twice_cpu.c\n");
}
END_TEST

START_TEST(one_spec_makes_two_libraries)
{
    write_file("real.h", "typedef REAL real;\n");
    write_file("a.hycuda",
               "%include: \"real.h\" %include: <cstddef> %% x (io) : real, 1 %%\n"
               "f : x (rw) %for () { std::size_t k = sizeof x; x = std::sqrt(x) + k; }\n"
               "%% %order: f");
    static const char caller[] = "#define REAL %s\n#include \"%s.h\"\n"
                                 "double with_%s(void) {\n"
                                 "    real x = 9;\n"
                                 "    %s *instance;\n"
                                 "    %s_create(&instance, 0, 0, 0);\n"
                                 "    %s_process(instance, 0, &(%s_Output){{&x, 1}});\n"
                                 "    %s_destroy(instance);\n"
                                 "    return x;\n"
                                 "}\n";
    static const char *const kinds[][2] = {{"float", "single"}, {"double", "precise"}};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        const char *name = kinds[k][1];
        write_file(text("use_%s.c", name),
                   text(caller, kinds[k][0], name, name, name, name, name, name, name));
        must_run("hycuda a.hycuda -o %s --class-name %s", name, name);
    }
    write_file("main.c", "#include <stdio.h>\ndouble with_single(void), with_precise(void);\n"
                         "int main(void) { printf(\"%g %g\", with_single(), with_precise()); }\n");
    write_file("Makefile", "include single/single.mk precise/precise.mk\n"
                           "single/libsingle.a: CPPFLAGS += -DREAL=float\n"
                           "precise/libprecise.a: CPPFLAGS += -DREAL=double\n"
                           "$(call hycuda_program,app,main.c use_single.c use_precise.c,"
                           "single/libsingle.a precise/libprecise.a)\n");
    must_run("%s app", make_command());
    ck_assert_str_eq(must_run("./app"), "7 11");
}
END_TEST

TEST_GROUP(command_line, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, writes_nothing, 0, COUNT_OF(idle));
    tcase_add_test(tests, puts_each_file_in_its_folder);
    tcase_add_test(tests, every_spelling_gives_the_same_bytes);
    tcase_add_test(tests, one_spec_makes_two_libraries);
    tcase_add_test(tests, no_stubs_says_which_are_missing);
}

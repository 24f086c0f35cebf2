/* The generated Makefile, and hycuda.mk in a user's own. */
#include "tests/generator/common.h"

static const char *make(const char *arguments) {
    return must_run("%s %s", make_command(), arguments);
}

/* The files that a run of make compiles, and whether it generates or links. */
static const char *work_of(const char *arguments) {
    write_file("log", make(arguments));
    return must_run("sed -n 's/.* -c \\([^ ]*\\) .*/\\1/p; s/.*--expect \\([a-z]*\\).*/+\\1/p; "
                    "s/.* -o app$/link/p' log | LC_ALL=C sort | xargs echo -n");
}

/* File times are coarser than these tests are quick. */
static void let_time_pass() {
    must_run("sleep 0.02");
}

START_TEST(from_a_spec_to_a_program)
{
    must_run("mkdir 'my work'");
    write_spec("my work/a.hycuda", "");
    must_run("cd 'my work' && hycuda a.hycuda -o out --stubs src -m");
    make("-C 'my work/out'");
    assert_exits("'my work/out/twice'", 1, "../src/twice_cpu.c");

    write_file("my work/src/twice_cpu.c", scale_source);
    make("-C 'my work/out'");
    assert_exits("'my work/out/twice' --report", 0, "y[0] = 2\n");
    assert_exits("HYCUDA_BACKEND=sim 'my work/out/twice' --policy gpu", 0, "y[0] = 2\n");
    assert_exits("'my work/out/twice' --policy tpu", 1, "tpu");
    assert_exits("'my work/out/twice' --policy", 2, "usage");
    make("-q -C 'my work/out'");
}
END_TEST

/* The program also has the name of a make target. */
START_TEST(main_fills_state_and_derives_sizes)
{
    write_file("a.hycuda", "%class-name: clean %parameters: { int width = 6; int hop; } %%"
                           " x (i): float, n  frames = (n - width) / hop + 1"
                           " gain (s): float, width * 2, m  y (o): float, frames %%"
                           " f: x (r, whole), gain (r, whole), y (w) %for (i < frames)"
                           " { y = frames + gain[1] / 4; } %% %order: f");
    must_run("hycuda a.hycuda -m");
    make("");
    assert_exits("./clean", 0, "y[0] = 63.5\n");
}
END_TEST

START_TEST(clean_removes_only_what_make_made)
{
    write_spec("a.hycuda", "");
    write_file("b.hycuda", "%class-name: other %% %% f: %% %order: %default");
    must_run("hycuda a.hycuda -m && hycuda b.hycuda && echo mine | tee other twice.o");
    const char *before = snapshot("*");
    make("-j2 && test -x twice -a -f libtwice.a -a -f libother.a");
    make("clean");
    ck_assert_str_eq(snapshot("*"), before);
    ck_assert_str_eq(must_run("find .hycuda -type f"), "");
}
END_TEST

static void start_project() {
    must_run("mkdir src && echo '#define STEP 1' >src/step.h");
    write_spec("src/a.hycuda", "");
    write_file("src/twice_cpu.c", scale_source);
    write_file("src/count.hycuda",
               "%class-name: counter %include: \"step.h\" %% y (io): float, n %%"
               " add: y (rw) %for (i < n) { y += STEP; } %% %order: add");
    write_file("main.c",
               "#include \"counter.h\"\n#include \"twice.h\"\n"
               "int main(void) {\n"
               "    float x = 3, y;\n"
               "    twice *t;\n"
               "    counter *c;\n"
               "    twice_create(&t, 0, 0, 0), counter_create(&c, 0, 0, 0);\n"
               "    twice_process(t, &(twice_Input){{&x, 1}}, &(twice_Output){{&y, 1}});\n"
               "    counter_process(c, 0, &(counter_Output){{&y, 1}});\n"
               "    twice_destroy(t), counter_destroy(c);\n"
               "    printf(\"%g\", y);\n"
               "}\n");
}

static void write_makefile(const char *rules) {
    write_file("Makefile", text("include %s/share/hycuda/hycuda.mk\n"
                                "SPECS := out/libtwice.a out/libcounter.a\n"
                                "$(call hycuda_library,out/libtwice.a,src/a.hycuda,,--quiet)\n"
                                "$(call hycuda_library,out/libcounter.a,src/count.hycuda)\n%s",
                                build_folder(), rules));
}

START_TEST(rebuilds_what_changed_and_no_more)
{
    start_project();
    write_makefile("all: app\n"
                   "$(call hycuda_program,app,main.c,$(SPECS))\n"
                   "CFLAGS += -DNOTE='\"a, b $$c\"'\n");
    make("-j4");
    ck_assert_str_eq(must_run("./app"), "7");
    assert_contains(make(""), "Nothing to be done");

    must_run("echo '#define STEP 2' >src/step.h");
    ck_assert_str_eq(work_of(""), "+counter link main.c out/counter.c");
    ck_assert_str_eq(must_run("./app"), "8");

    must_run("echo '// a comment' >>src/a.hycuda");
    ck_assert_str_eq(work_of(""), "+twice");
    make("-q");
    ck_assert_str_eq(work_of("-W \"$BUILD/bin/hycuda\" -n | grep expect"), "+counter +twice");

    must_run("sed -i 's/+= STEP/*= STEP/' src/count.hycuda && rm out/twice.c");
    ck_assert_str_eq(work_of("-j4"), "+counter +twice link out/counter.c out/twice.c");
    ck_assert_str_eq(must_run("./app"), "12");

    let_time_pass();
    ck_assert_str_eq(work_of("LDLIBS=-lm"), "link");
    ck_assert_str_eq(work_of("CPPFLAGS=-DX"),
                     "link main.c out/counter.c out/twice.c src/twice_cpu.c");
}
END_TEST

START_TEST(the_users_own_rules_compile_and_link)
{
    start_project();
    write_makefile("$(call hycuda_objects,main.o,$(SPECS))\n"
                   "app: main.o $(SPECS)\n"
                   "\t$(CC) $(LDFLAGS) $^ $(HYCUDA_LIBS) -o $@\n");
    assert_lacks(make("-j4"), "warning");
    ck_assert_str_eq(must_run("./app"), "7");
    ck_assert_str_eq(must_run("ls src | xargs"), "a.hycuda count.hycuda step.h twice_cpu.c\n");
    make("hycuda-stubs");
    assert_contains(read_file("src/twice_gpu.cu"), "twice_scale_gpu");
}
END_TEST

START_TEST(mistakes_get_messages)
{
    static const char *const mistakes[][2] = {
        {"$(call hycuda_library,b/liba.a,my specs/a.hycuda)\n", "make cannot handle"},
        {"$(call hycuda_library,b/liba.a,specs%/a.hycuda)\n", "make cannot handle"},
        {"$(call hycuda_library,b/a,src/a.hycuda)\n", "should be DIR/libX.a"},
        {"$(call hycuda_library,b/liba.a,src/a.hycuda)\nall: b/liba.a\n", "libtwice.a"},
    };
    start_project();
    write_makefile(mistakes[_i][0]);
    assert_exits(make_command(), 2, mistakes[_i][1]);
}
END_TEST

START_TEST(cuda_can_be_switched_on_and_off)
{
    skip_unless("test -f $BUILD/lib/libhycuda_cuda.a && command -v nvcc");
    must_run("mkdir src && echo 'typedef float real;' >src/real.h");
    write_spec("src/a.hycuda", "");
    must_run("sed -i '1s/$/ %%include: \"real.h\"/' src/a.hycuda && hycuda src/a.hycuda -o out -m");

    /* The code that a fresh stub shows in comments is right. */
    must_run("sed -i 's|// ||; s|\\.\\.\\. \\(.*\\) \\.\\.\\.|a.y[k] = \\1;|; /(void)a/,+1d' "
             "out/twice_gpu.cu");
    write_file("out/twice_cpu.c", scale_source);
    assert_contains(make("-j2 -C out CUDA=1 GPU_ARCH=-arch=sm_90 && out/twice"), "y[0] = 2");
    assert_contains(must_run("nm out/twice"), "T twice_scale_gpu");
    assert_contains(make("-j2 -C out && out/twice"), "y[0] = 2");
    assert_lacks(must_run("nm out/twice out/libtwice.a"), "twice_scale_gpu");
}
END_TEST

TEST_GROUP(make, NEEDS_NOTHING) {
    tcase_add_test(tests, from_a_spec_to_a_program);
    tcase_add_test(tests, main_fills_state_and_derives_sizes);
    tcase_add_test(tests, clean_removes_only_what_make_made);
    tcase_add_test(tests, rebuilds_what_changed_and_no_more);
    tcase_add_test(tests, the_users_own_rules_compile_and_link);
    tcase_add_loop_test(tests, mistakes_get_messages, 0, 4);
    tcase_add_test(tests, cuda_can_be_switched_on_and_off);
}

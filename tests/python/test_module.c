/* --python: the module with each library's arrays, and the ways of building it. */
#include "tests/support/support.h"

#ifdef __SANITIZE_ADDRESS__
#define ENVIRONMENT "LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0"
#define VARIABLES UNOPTIMISED "LDFLAGS=-fsanitize=address,undefined"
#else
#define ENVIRONMENT ""
#define VARIABLES UNOPTIMISED
#endif
#define MAKE "make CUDA=0 " VARIABLES

static const char *python() {
    return text(ENVIRONMENT " %s -B", python_program());
}

#define skip_without(library) skip_unless(text("%s" HAS_MODULE(library), python()))

static void check(const char *script, const char *arguments) {
    assert_contains(must_run("PYTHONPATH=\"$BUILD/tests/python.gen\" %s "
                             "\"$ROOT/tests/python/%s_checks.py\" %s",
                             python(), script, arguments),
                    "\nOK\n");
}

START_TEST(takes_numpy_arrays)
{
    skip_without("numpy");
    check("module", "numpy");
}
END_TEST

START_TEST(takes_pytorch_tensors_on_the_host)
{
    skip_without("torch");
    check("module", "torch-cpu");
}
END_TEST

static const char *const process_checks[] = {"Stopping", "Handlers", "Lifetime", "Submitting"};

START_TEST(lives_with_signals_threads_and_forks)
{
    skip_without("numpy");
    check("process", text("-v %s", process_checks[_i]));
}
END_TEST

START_TEST(takes_arrays_by_each_protocol)
{
    skip_without("numpy");
    check("protocol", "Protocols");
}
END_TEST

START_TEST(takes_jax_arrays)
{
    skip_without("jax");
    check("protocol", "Jax");
}
END_TEST

START_TEST(is_pickled_and_shown)
{
    skip_without("numpy");
    check("instance", "");
}
END_TEST

TEST_GROUP(host_arrays, NEEDS_DEVICE) {
    tcase_add_unchecked_fixture(tests, choose_python, nullptr);
    tcase_add_test(tests, takes_pytorch_tensors_on_the_host);
    tcase_add_loop_test(tests, lives_with_signals_threads_and_forks, 0, 4);
    tcase_add_test(tests, takes_numpy_arrays);
    tcase_add_test(tests, takes_arrays_by_each_protocol);
    tcase_add_test(tests, takes_jax_arrays);
    tcase_add_test(tests, is_pickled_and_shown);
}

START_TEST(takes_cupy_arrays)
{
    skip_without("cupy");
    check("module", "cupy");
}
END_TEST

START_TEST(takes_pytorch_tensors)
{
    skip_without("torch");
    check("module", "torch");
}
END_TEST

START_TEST(takes_numba_arrays)
{
    skip_without("numba.cuda");
    check("protocol", "Numba");
}
END_TEST

TEST_GROUP(gpu_arrays, NEEDS_GPU) {
    tcase_add_test(tests, takes_numba_arrays);
    tcase_add_test(tests, takes_cupy_arrays);
    tcase_add_test(tests, takes_pytorch_tensors);
}

static void write_spec(const char *name, const char *memory, const char *routines) {
    write_file("spec.hycuda",
               text("%%class-name: %s\n%%%%\n%s\n%%%%\n%s\n%%%%\n%%order: %%default\n", name,
                    memory, routines));
}

static outcome run_script(const char *script) {
    write_file("script.py", script);
    return run("PYTHONPATH=out %s script.py", python());
}

/* With no parameters or inputs, an output that alone gives its size, and a name Python needs. */
START_TEST(the_generated_makefile_builds_modules_that_share_a_process)
{
    skip_without("numpy");
    write_spec("Count", "self (o) : bool, n", "fill : self (w) %for (i < n) { self = i % 2; }");
    must_run("mv spec.hycuda count.hycuda && hycuda count.hycuda -o out --python");
    write_spec("tick", "ticks (s) : int, 1", "add : ticks (rw) %for () { ticks += 1; }");
    must_run("hycuda spec.hycuda -o out --python && " MAKE " -C out && " MAKE " -q -C out");
    outcome result =
        run_script("import count, numpy, tick\n"
                   "clock = tick.Algorithm()\n"
                   "print(clock.process(), clock.process(), clock.read_ticks())\n"
                   "print(count.Algorithm().process(self_=numpy.ones(2, bool)).tolist())\n"
                   "count.Algorithm().process()\n");
    assert_contains(result.output, "None None [2]\n[False, True]\n");
    assert_contains(result.output,
                    "ArgumentError: buffer 'self' has a shape that nothing else gives");

    assert_contains(run_script("import tick\ntick.Algorithm(policy='gpu')").output, "NoGpuError");

    write_spec("tick", "ticks (s) : long, 1", "add : ticks (rw) %for () { ticks += 1; }");
    must_run("hycuda spec.hycuda -o out --python");
    assert_contains(run_script("import tick").output, "than tick.py: build it again");
    must_run(MAKE " -C out clean");
    assert_contains(run_script("import tick").output,
                    "build the library, and keep it beside tick.py");
}
END_TEST

START_TEST(a_reload_never_runs_old_code)
{
    skip_without("numpy");
    write_spec("edited", "x (o) : int, 1", "set : x (w) %for () { x = 1; }");
    must_run("hycuda spec.hycuda -o out --python && " MAKE " -C out");
    outcome result = run_script(
        "import importlib, os, sys, edited\n"
        "def edit(value, command):\n"
        "    os.system(f\"sed -i 's/x = .;/x = {value};/' spec.hycuda && {command} >/dev/null\")\n"
        "def show(action):\n"
        "    try: print(action())\n"
        "    except Exception as error: print(type(error).__name__)\n"
        "old = edited.Algorithm()\n"
        "importlib.reload(edited)\n"
        "show(old.process)\n"
        "edit(2, 'hycuda spec.hycuda -o out --python')\n"
        "show(lambda: importlib.reload(edited))\n"
        "show(edited.Algorithm)\n"
        "edit(3, '" MAKE " -C out')\n"
        "show(importlib.reload(edited).Algorithm().process)\n"
        "show(old.process)\n"
        "edit(4, '" MAKE " -C out')\n"
        "del sys.modules['edited']\n"
        "show(importlib.import_module('edited').Algorithm().process)\n");
    assert_contains(result.output, "[1]\nImportError\nImportError\n[3]\nArgumentError\n[4]\n");
    ck_assert_int_eq(result.status, 0);
}
END_TEST

START_TEST(modules_and_forked_children_share_one_trace)
{
    skip_without("numpy");
    write_file("trace.json", "what an earlier run left");
    write_file("calls.py", "import numpy, os, ticker\n"
                           "from module_checks import arguments, sampler\n"
                           "first, second = ticker.Algorithm(), sampler.Algorithm()\n"
                           "for _ in range(2):\n"
                           "    first.process(numpy.ones(2, 'f4'))\n"
                           "    second.process(**arguments())\n"
                           "if os.fork():\n"
                           "    os.wait()\n"
                           "ticker.Algorithm().process(numpy.ones(2, 'f4'))\n");
    must_run("HYCUDA_TRACE=trace.json PYTHONPATH=\"$BUILD/tests/python.gen:$ROOT/tests/python\" "
             "%s calls.py numpy",
             python());
    outcome result = run_script(
        "import json\n"
        "events = json.load(open('trace.json'))\n"
        "names = {e['pid']: e['args']['name'] for e in events if e['name'] == 'process_name'}\n"
        "calls = sorted((e['ts'], e['pid']) for e in events if e['name'].startswith('call '))\n"
        "print(*(f'{names[pid]}{pid}' for _, pid in calls))\n");
    ck_assert_str_eq(result.output, "ticker1 sampler2 ticker1 sampler2 ticker3 ticker4\n");
}
END_TEST

START_TEST(a_module_that_python_could_not_import_is_refused)
{
    write_spec("Lambda", "x (o) : int, 1", "set : x (w) %for () { x = 1; }");
    outcome result = run("hycuda spec.hycuda -o out --python");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.output, "a module named lambda: change the %class-name");
    must_run("test ! -e out");
}
END_TEST

START_TEST(a_script_of_the_users_is_never_replaced)
{
    write_spec("mine", "x (o) : int, 1", "set : x (w) %for () { x = 1; }");
    write_file("mine.py", "print('mine')\n");
    ck_assert_int_eq(run("hycuda spec.hycuda --python").status, 1);
    ck_assert_str_eq(read_file("mine.py"), "print('mine')\n");
}
END_TEST

/* Once PyTorch is imported, a module has to make do with the libgomp that it brings. */
START_TEST(a_module_needs_nothing_of_openmp_5)
{
    char *symbols = must_run("nm -D --undefined-only \"$BUILD\"/tests/python.gen/*.so");
    assert_contains(symbols, "omp_get_max_threads");
    ck_assert_ptr_null(strstr(symbols, "OMP_5"));
}
END_TEST

START_TEST(the_package_builds_and_keeps_modules)
{
    skip_without("numpy");
    assert_contains(must_run("PYTHONPATH=\"$BUILD/share/hycuda/python\" CUDA=0 " VARIABLES
                             " %s \"$ROOT/tests/python/package_checks.py\"",
                             python()),
                    "\nOK\n");
}
END_TEST

TEST_GROUP(generation, NEEDS_NOTHING) {
    tcase_add_unchecked_fixture(tests, choose_python, nullptr);
    tcase_add_test(tests, the_package_builds_and_keeps_modules);
    tcase_add_test(tests, a_module_needs_nothing_of_openmp_5);
    tcase_add_test(tests, the_generated_makefile_builds_modules_that_share_a_process);
    tcase_add_test(tests, a_reload_never_runs_old_code);
    tcase_add_test(tests, modules_and_forked_children_share_one_trace);
    tcase_add_test(tests, a_module_that_python_could_not_import_is_refused);
    tcase_add_test(tests, a_script_of_the_users_is_never_replaced);
}

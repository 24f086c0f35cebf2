/* What every test program shares: its main, a scratch folder, files and commands. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <hycuda/hycuda.h>

/* What a group of tests needs. A plain run takes all but NEEDS_GPU, which it counts as skipped;
 * `tests/run --gpu` takes the last two, in one process. */
typedef enum test_needs {
    NEEDS_NOTHING,
    NEEDS_DEVICE, /* the simulated device (HYCUDA_BACKEND=sim is set), or with --gpu the real one */
    NEEDS_GPU
} test_needs;

/* Opens the function that adds a file's tests to `tests`:
 *     TEST_GROUP(scanner, NEEDS_NOTHING) { tcase_add_test(tests, skips_comments); } */
#define TEST_GROUP(name, needs)                                                                    \
    static void add_##name(TCase *tests);                                                          \
    [[gnu::constructor]] static void register_##name() {                                           \
        register_group(#name, needs, add_##name);                                                  \
    }                                                                                              \
    static void add_##name(TCase *tests)

void register_group(const char *name, test_needs needs, void (*add)(TCase *));

/* Whether the device is the real one. */
bool on_real_gpu();

/* Strings from the functions below last until the test ends. */
char *text(const char *format, ...) HYC_PRINTF(1, 2);

/* Each test starts in an empty folder of its own. These are absolute, and also in the
 * environment as $ROOT and $BUILD; $BUILD/bin is first on the PATH. */
const char *project_root();
const char *build_folder();

/* Variables for builds whose speed is not the point, and that no debugger will see. */
#define UNOPTIMISED "CFLAGS=-O0 CXXFLAGS=-O0 HYCUDA_LOOP_FLAGS=-fopenmp-simd LDFLAGS=-Wl,-S "

/* After a Python: a quick test of whether it has a module. */
#define HAS_MODULE(name) " -c 'import importlib.util as u; exit(not u.find_spec(\"" name "\"))'"

/* A Python that has NumPy, if there is one; $PYTHON chooses another. */
const char *python_program();

/* As a group's unchecked fixture, it makes that slow choice once for all the tests. */
void choose_python();

void write_file(const char *path, const char *contents);
char *read_file(const char *path);

typedef struct outcome {
    int status;   /* the exit status, or 128 plus the signal */
    char *output; /* standard output and standard error */
} outcome;

/* Runs a shell command; must_run fails the test unless it exits with 0, and gives its output. */
outcome run(const char *format, ...) HYC_PRINTF(1, 2);
char *must_run(const char *format, ...) HYC_PRINTF(1, 2);

/* In a test's own body: unless this shell command succeeds, the test ends, says so and counts as
 * skipped. For optional tools: skip_unless("command -v cmake"); */
#define skip_unless(probe)                                                                         \
    do {                                                                                           \
        if (skipped_for(probe))                                                                    \
            return;                                                                                \
    } while (0)
bool skipped_for(const char *probe);

#define assert_ok(call) ck_assert_msg((call) == HYC_OK, "%s: %s", #call, hyc_last_error())

#define assert_contains(whole, part) assert_contains_at(whole, part, __FILE__, __LINE__)
void assert_contains_at(const char *whole, const char *part, const char *file, int line);

/* The call fails with this status, and its message has this part. */
#define assert_fails(call, status, part)                                                           \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        assert_contains(hyc_last_error(), part);                                                   \
    } while (0)

/* For main.c. */
void enter_scratch_folder();
void leave_scratch_folder();

#endif

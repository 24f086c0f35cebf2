#include "tests/support/support.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **strings;
static size_t string_count;
static char folder[sizeof "/tmp/hycuda-test-XXXXXX"];

static char *own(char *string) {
    char **more = realloc(strings, (string_count + 1) * sizeof *strings);
    if (!more || !string)
        abort();
    strings = more;
    return strings[string_count++] = string;
}

static char *format_text(const char *format, va_list arguments) {
    char *string;
    return own(vasprintf(&string, format, arguments) < 0 ? nullptr : string);
}

#define FORMATTED(string, format)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    (string) = format_text(format, arguments);                                                     \
    va_end(arguments)

char *text(const char *format, ...) {
    char *string;
    FORMATTED(string, format);
    return string;
}

void enter_scratch_folder() {
    strcpy(folder, "/tmp/hycuda-test-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void leave_scratch_folder() {
    ck_assert_int_eq(chdir(project_root()), 0);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (string_count > 0)
        free(strings[--string_count]);
}

void write_file(const char *path, const char *contents) {
    FILE *file = fopen(path, "w");
    ck_assert_msg(file && fputs(contents, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

static char *read_all(FILE *file) {
    char *contents = nullptr, piece[4096];
    size_t length, count;
    FILE *memory = open_memstream(&contents, &length);
    while ((count = fread(piece, 1, sizeof piece, file)) > 0)
        fwrite(piece, 1, count, memory);
    fclose(memory);
    return own(contents);
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "r");
    ck_assert_msg(file != nullptr, "cannot read %s", path);
    char *contents = read_all(file);
    fclose(file);
    return contents;
}

outcome run(const char *format, ...) {
    char *command;
    FORMATTED(command, format);
    // NOLINTNEXTLINE(bugprone-command-processor): tests are shell commands
    FILE *pipe = popen(text("exec 2>&1; %s", command), "r");
    ck_assert_ptr_nonnull(pipe);
    char *output = read_all(pipe);
    int status = pclose(pipe);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
}

char *must_run(const char *format, ...) {
    char *command;
    FORMATTED(command, format);
    outcome result = run("%s", command);
    ck_assert_msg(result.status == 0, "`%s` exited with %d:\n%.7000s", command, result.status,
                  result.output);
    return result.output;
}

/* Debian's NumPy belongs to the system's Python, which need not be the first on the PATH. */
void choose_python() {
    if (getenv("PYTHON"))
        return;
    outcome first = run("python3 -c 'import numpy, sys; print(sys.executable, end=\"\")'");
    setenv("PYTHON", first.status == 0 ? first.output : "/usr/bin/python3", 1);
}

const char *python_program() {
    choose_python();
    return getenv("PYTHON");
}

void assert_contains_at(const char *whole, const char *part, const char *file, int line) {
    ck_assert_msg(strstr(whole, part), "%s:%d: \"%s\" is not in:\n%.7000s", file, line, part,
                  whole);
}

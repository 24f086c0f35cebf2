/* What every example's main needs: its --policy option, memory, sample data and a way to stop. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <hycuda/hycuda.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

[[noreturn]] HYC_PRINTF(1, 2) static inline void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

static inline void must(hyc_status status) {
    if (status != HYC_OK)
        die("%s", hyc_last_error());
}

/* Zeroed memory, never NULL. */
static inline void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count ? count : 1, bytes);
    if (!memory)
        die("out of memory for %zu elements of %zu bytes", count, bytes);
    return memory;
}

/* A number in [0, 1), from a sequence that is the same in every run. */
static inline float random_unit(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (float)(state >> 40) / (1 << 24);
}

static inline double seconds_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Takes "--policy TEXT" out of the arguments and returns TEXT, or NULL if it is not there.
 * `usage` names the other arguments, a word for each. */
static inline const char *take_policy(int *argc, char ***argv, const char *usage) {
    char **arguments = *argv;
    const char *policy = NULL;
    int kept = 1, most = 1 + (*usage != '\0');
    for (const char *space = usage; (space = strchr(space, ' ')); space++)
        most++;
    for (int i = 1; i < *argc; i++) {
        if (strcmp(arguments[i], "--policy") == 0 && i + 1 < *argc) {
            policy = arguments[++i];
        } else if (arguments[i][0] != '-' && kept < most) {
            arguments[kept++] = arguments[i];
        } else {
            bool asked = strcmp(arguments[i], "--help") == 0;
            fprintf(asked ? stdout : stderr, "usage: %s [--policy TEXT] %s\n", arguments[0], usage);
            exit(asked ? 0 : 2);
        }
    }
    *argc = kept;
    return policy;
}

#endif

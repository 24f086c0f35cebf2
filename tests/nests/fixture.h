/* Calls of a spec, against plain loops. A test makes each of the call's arrays, and works on a copy
 * in doubles: it may change the inputs, and it computes the outputs that it expects. */
#ifndef TESTS_NESTS_FIXTURE_H
#define TESTS_NESTS_FIXTURE_H

#include "tests/cases/caller_memory.h"
#include "tests/support/support.h"

#include <hycuda/algorithm.h>
#include <math.h>

#define COUNT_OF(array) (int)(sizeof(array) / sizeof *(array))
#define FOR_RANGE(i, first, end) for (int64_t i = (first); (i) < (end); (i)++)
#define FOR(i, end) FOR_RANGE(i, 0, end)

typedef enum purpose { TO_PROCESS, TO_VERIFY, TO_TUNE } purpose;

typedef struct setting {
    const char *policy;
    memory_kind memory;
    int threads;
    bool tiny;   /* as in hyc_testing, so that small arrays stream in slices */
    bool skewed; /* arrays start one element past an aligned address */
    purpose purpose;
} setting;

/* Those that process come first. */
enum { PROCESS_SETTINGS = 9, SETTINGS = PROCESS_SETTINGS + 2 };
extern const setting settings[SETTINGS];
extern const setting *current;

/* Whether the current setting can run a loop of so many points in good time. */
bool affords(int64_t points);

/* Starts a call. Its inputs are small integers, so any order of a sum gives the same result. */
void begin_case(const char *description);

/* Makes the coming floating-point inputs all near 1.1, where a long sum in float drifts. Outputs
 * must then be within 1e-4 of what is expected, or 1e-10 for doubles. */
void use_inexact_inputs(void);

/* A seeded choice from 0 to limit - 1. */
int64_t pick(int64_t limit);

/* Each takes a field of the Input or Output structure and its extents, and gives the doubles. An
 * output is expected to hold `start` until the test says otherwise. */
#define INPUT(field, ...) add_array(DESCRIBE(field, __VA_ARGS__), HYC_INPUT, 0)
#define UPDATED(field, ...) add_array(DESCRIBE(field, __VA_ARGS__), HYC_INOUT, 0)
#define OUTPUT(field, start, ...) add_array(DESCRIBE(field, __VA_ARGS__), HYC_OUTPUT, start)

// clang-format off
#define DESCRIBE(field, ...) \
    #field, &(field), (const int64_t[]){__VA_ARGS__, -1}, (hyc_type){sizeof *(field).data, \
    _Generic(*(field).data, float: HYC_FLOATING, double: HYC_FLOATING, default: HYC_SIGNED)}
// clang-format on
double *add_array(const char *name, void *field, const int64_t *extents, hyc_type type,
                  hyc_role role, double start);

/* For an UPDATED array that the test has filled itself: the call starts from what it now holds. */
void keep_as_input(const double *values);

/* Folds as hycuda's reductions do: a NaN wins. */
static inline void fold_sum(double *cell, double term) {
    *cell += term;
}

static inline void fold_min(double *cell, double term) {
    *cell = isnan(term) || term < *cell ? term : *cell;
}

static inline void fold_max(double *cell, double term) {
    *cell = isnan(term) || term > *cell ? term : *cell;
}

/* For DEFINE_SUBJECT. */
hyc_options enter_setting(int number);
void leave_setting(void);
void send_arrays(void);
void check_guards(void);
void check_outputs(void);

/* Defines `in`, `out` and `params` for the spec with prefix P, and:
 *     start, stop   make and end an instance for a setting
 *     process       one call, whose status it gives
 *     check_call    calls twice; the outputs must be as expected, and the same bits both times */
#define DEFINE_SUBJECT(P)                                                                          \
    static P *instance;                                                                            \
    static P##_Input in;                                                                           \
    static P##_Output out;                                                                         \
    static P##_Params params;                                                                      \
    static void start(int number) {                                                                \
        const hyc_options options = enter_setting(number);                                         \
        P##_Policy policy = {0};                                                                   \
        params = P##_default_params();                                                             \
        assert_ok(P##_parse_policy(&policy, current->policy));                                     \
        assert_ok(P##_create(&instance, NULL, &policy, &options));                                 \
    }                                                                                              \
    static void stop(void) {                                                                       \
        P##_destroy(instance);                                                                     \
        leave_setting();                                                                           \
    }                                                                                              \
    static hyc_status process(void) {                                                              \
        const hyc_tune_options briefly = {.seconds = 0.05};                                        \
        send_arrays();                                                                             \
        assert_ok(P##_set_params(instance, &params));                                              \
        const hyc_status status =                                                                  \
            current->purpose == TO_VERIFY ? P##_verify(instance, &in, &out, NULL)                  \
            : current->purpose == TO_TUNE ? P##_tune(instance, &in, &out, &briefly)                \
                                          : P##_process(instance, &in, &out);                      \
        check_guards();                                                                            \
        return status;                                                                             \
    }                                                                                              \
    [[maybe_unused]] static void check_call(void) {                                                \
        assert_ok(process());                                                                      \
        if (current->purpose != TO_PROCESS)                                                        \
            return;                                                                                \
        check_outputs();                                                                           \
        assert_ok(process());                                                                      \
        check_outputs();                                                                           \
    }

#endif

/* Sweeps against the same steps in turn, bit for bit. */
#include "base/testing.h"
#include "orders.h"
#include "plan/cache.h"
#include "tests/cases/caller_memory.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (int)(sizeof(array) / sizeof *(array))

enum { CHAIN, WAVE, INTERIOR, INNER_LOOP, EVERY_ROUND, NAMED_ROUNDS, NESTED, SPLIT, ASIDES, PARTS };
enum { IMAGE, BIAS, A, B, HEAT, LINE, TOTAL, ARRAYS };

typedef struct setting {
    const char *policy;
    memory_kind memory;
    int threads, depth;
    bool tiny;
} setting;

static const setting settings[] = {
    {"cpu", PLAIN_MEMORY, .threads = 3},
    {"cpu", PLAIN_MEMORY, .threads = 1, .depth = 3},
    {"gpu", GPU_MEMORY, .threads = 1},
    {"gpu", GPU_MEMORY, .threads = 1, .depth = 2, .tiny = true},
    {"gpu", PLAIN_MEMORY, .threads = 2, .depth = 3, .tiny = true},
    {"gpu", PINNED_MEMORY, .threads = 1, .tiny = true},
};

typedef struct subject {
    orders *instance;
    memory_kind memory;
    size_t rows, cols, lengths[ARRAYS];
    void *arrays[ARRAYS];
    orders_Input in;
    orders_Output out;
} subject;

/* In the plans made so far. */
static struct {
    int plans, passes;
} seen;

static void inspect(const hyc_plan_cache *cache, const hyc_plan *plan) {
    assert_ok(hyc_check_plan(cache, plan));
    seen.plans++;
    HYC_FOR_OPS(op, plan)
        seen.passes += op->kind == HYC_OP_RUN &&
                       hyc_routine_at(cache->inputs.algorithm, op->step)->flags & HYC_SWEEP;
}

static subject start(const setting *how, size_t rows, size_t cols, bool sweeps, size_t cap) {
    const size_t cells = rows * cols;
    subject s = {.memory = how->memory, rows, cols, {cells, cols, cells, cells, cells, cells, 1}};
    orders_Policy policy = {};
    hyc_testing = (hyc_test_knobs){sweeps ? 0 : HYC_OPT_SWEEP, how->tiny, .sweep_depth = how->depth,
                                   .inspect = inspect};
    assert_ok(orders_parse_policy(&policy, how->policy));
    assert_ok(orders_create(&s.instance, nullptr, &policy,
                            &(hyc_options){.threads = how->threads, .gpu_memory = cap}));
    hyc_testing = (hyc_test_knobs){};
    for (int k = 0; k < ARRAYS; k++)
        s.arrays[k] = caller_allocate(s.memory, s.lengths[k] * sizeof(unsigned) + 1);
    s.in = (orders_Input){{s.arrays[IMAGE], {rows, cols}}, {s.arrays[BIAS], cols}};
    s.out = (orders_Output){{s.arrays[A], {rows, cols}},
                            {s.arrays[B], {rows, cols}},
                            {s.arrays[HEAT], {rows, cols}},
                            {s.arrays[LINE], cells},
                            {s.arrays[TOTAL], 1}};
    return s;
}

static void stop(const subject *s) {
    orders_destroy(s->instance);
    for (int k = 0; k < ARRAYS; k++)
        caller_free(s->memory, s->arrays[k]);
}

static unsigned initial(int array, size_t k) {
    return (unsigned)((k + 1) * (2 * array + 1) * 2654435761U) >> 24;
}

static void prepare(const subject *s, const orders_Params *params) {
    for (int array = 0; array < ARRAYS; array++) {
        union {
            unsigned integer;
            float real;
        } *values = malloc(s->lengths[array] * sizeof *values + 1);
        for (size_t k = 0; k < s->lengths[array]; k++) {
            values[k].integer = array == TOTAL ? 0 : initial(array, k);
            if (array == HEAT)
                values[k].real = (float)values[k].integer;
        }
        caller_copy(s->memory, s->arrays[array], values, s->lengths[array] * sizeof *values);
        free(values);
    }
    assert_ok(orders_set_params(s->instance, params));
}

static hyc_status process(const subject *s, const orders_Params *params) {
    prepare(s, params);
    return orders_process(s->instance, &s->in, &s->out);
}

static unsigned *fetch(const subject *s, int array) {
    unsigned *values = malloc(s->lengths[array] * sizeof *values + 1);
    caller_copy(s->memory, values, s->arrays[array], s->lengths[array] * sizeof *values);
    return values;
}

static orders_Params params_for(int part, int steps) {
    orders_Params params = orders_default_params();
    params.part = part;
    params.steps = steps;
    params.inner = steps % 7 + 1;
    params.early = 1;
    return params;
}

static void compare(const subject *swept, const subject *plain, int part, int steps) {
    const orders_Params params = params_for(part, steps);
    assert_ok(process(swept, &params));
    assert_ok(process(plain, &params));
    for (int array = A; array < ARRAYS; array++) {
        unsigned *found = fetch(swept, array), *expected = fetch(plain, array);
        for (size_t k = 0; k < swept->lengths[array]; k++)
            if (found[k] != expected[k])
                ck_abort_msg("part %d, %d steps, %zu x %zu: array %d has %u at %zu, not %u", part,
                             steps, swept->rows, swept->cols, array, found[k], k, expected[k]);
        free(found);
        free(expected);
    }
}

/* One instance takes every count in turn, so its plans and graphs must follow. */
START_TEST(gives_the_results_of_the_steps)
{
    static const int counts[] = {21, 21, 21, 2, 3, 4, 9, 38, 38, 38};
    const setting *how = &settings[_i / PARTS];
    const int part = _i % PARTS;
    const subject plain = start(how, 131, 97, false, 0), swept = start(how, 131, 97, true, 0);
    seen.passes = 0;
    compare(&plain, &plain, part, 2);
    ck_assert_int_eq(seen.passes, 0);
    for (int k = 0; k < COUNT_OF(counts); k++)
        compare(&swept, &plain, part, counts[k]);
    if (part != NAMED_ROUNDS) /* its inner count would be negative */
        for (int steps = 0; steps < 2; steps++)
            compare(&swept, &plain, part, steps);
    ck_assert_int_gt(seen.passes, 0);
    stop(&plain);
    stop(&swept);
}

START_TEST(takes_grids_of_any_size)
{
    static const size_t shapes[][2] = {{0, 5}, {5, 0}, {1, 1},   {2, 300}, {300, 1},
                                       {3, 3}, {4, 4}, {300, 2}, {7, 40}};
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        const subject plain = start(&settings[_i], shapes[k][0], shapes[k][1], false, 0);
        const subject swept = start(&settings[_i], shapes[k][0], shapes[k][1], true, 0);
        for (int part = 0; part < PARTS; part++)
            if (part != INTERIOR ||
                (shapes[k][0] > 2 && shapes[k][1] > 1)) /* its borders need room */
                compare(&swept, &plain, part, 11);
        stop(&plain);
        stop(&swept);
    }
}

/* On a GPU the other tests' grids are so small that they get fine tiles. */
START_TEST(takes_a_grid_that_fills_the_gpu)
{
    const setting how = {"gpu", GPU_MEMORY, .threads = 1};
    const subject plain = start(&how, 2001, 2100 + _i, false, 0);
    const subject swept = start(&how, 2001, 2100 + _i, true, 0);
    for (int part = 0; part < PARTS; part++)
        compare(&swept, &plain, part, 11);
    stop(&plain);
    stop(&swept);
}

/* On a GPU one round of a larger one marches by rows. */
START_TEST(takes_a_tall_grid_in_one_round)
{
    const setting how = {"gpu", GPU_MEMORY, .threads = 1};
    const subject plain = start(&how, 9001, 1100 + _i, false, 0);
    const subject swept = start(&how, 9001, 1100 + _i, true, 0);
    compare(&swept, &plain, CHAIN, 1);
    stop(&plain);
    stop(&swept);
}

START_TEST(agrees_with_a_plain_loop)
{
    enum { ROWS = 120, COLS = 101, CELLS = ROWS * COLS, STEPS = 19 };
    static unsigned grids[3][CELLS];
    unsigned *a = grids[0], *b = grids[1], *next = grids[2];
    for (int k = 0; k < CELLS; k++)
        a[k] = initial(A, k), b[k] = initial(B, k);
    for (int step = 0; step < STEPS; step++) {
        for (int k = 0; k < CELLS; k++) {
            const int x = k % COLS, row = k - x;
            next[k] = a[(k + CELLS - COLS) % CELLS] + 3 * a[(k + COLS) % CELLS] +
                      5 * a[row + (x + COLS - 1) % COLS] + 7 * a[row + (x + 1) % COLS] - b[k] +
                      initial(IMAGE, k) + initial(BIAS, x);
        }
        unsigned *oldest = b;
        b = a, a = next, next = oldest;
    }
    const subject s = start(&settings[_i], ROWS, COLS, true, 0);
    const orders_Params params = params_for(WAVE, STEPS);
    assert_ok(process(&s, &params));
    unsigned *found[] = {fetch(&s, A), fetch(&s, B)};
    ck_assert(memcmp(found[0], a, sizeof *grids) == 0 && memcmp(found[1], b, sizeof *grids) == 0);
    free(found[0]);
    free(found[1]);
    stop(&s);
}

/* Unless a large grid crosses the bus. */
START_TEST(keeps_its_plans_when_a_count_changes)
{
    const subject s = start(&settings[_i], 131, 97, true, 0);
    for (int steps = 20, plans = 0; steps < 30; steps++, plans = seen.plans) {
        const orders_Params params = params_for(WAVE, steps);
        assert_ok(process(&s, &params));
        if (steps > 20)
            ck_assert_int_eq(seen.plans, plans);
    }
    stop(&s);
}

/* The fields do not fit under the cap, and cross once for several rounds. */
START_TEST(streams_several_rounds_at_a_time)
{
    enum { ROWS = 2000, COLS = 64, GRID_BYTES = ROWS * COLS * sizeof(unsigned), STEPS = 24 };
    const setting *how = &settings[_i];
    const subject plain = start(&settings[0], ROWS, COLS, false, 0);
    const subject swept = start(how, ROWS, COLS, true, 2 * GRID_BYTES);
    for (int part = 0; part < PARTS; part++)
        compare(&swept, &plain, part, part == EVERY_ROUND ? 3 : 2 * part + 7);
    compare(&swept, &plain, WAVE, STEPS);
    const hyc_stats stats = orders_stats(swept.instance);
    ck_assert_uint_le(stats.gpu_memory, 2 * GRID_BYTES);
    ck_assert_uint_le(stats.bytes_to_cpu, 2 * GRID_BYTES * STEPS / 4);
    stop(&plain);
    stop(&swept);
}

START_TEST(blames_the_routine_that_fails)
{
    const subject s = start(&settings[_i], 131, 97, true, 0);
    orders_Params params = params_for(NAMED_ROUNDS, 20);
    params.fatal = 13;
    assert_fails(process(&s, &params), HYC_ERROR_ROUTINE, "routine 'check'");
    assert_contains(hyc_last_error(), "the subscript of 'ahead' is 12707, and its extent is 12707");
    params.fatal = 20;
    assert_ok(process(&s, &params));
    stop(&s);
}

static const char *report_of(const subject *s) {
    FILE *file = fopen("report", "w");
    ck_assert_ptr_nonnull(file);
    assert_ok(orders_report(s->instance, file));
    fclose(file);
    return read_file("report");
}

START_TEST(reports_and_serves_the_tools)
{
    const subject s = start(&settings[_i], 131, 97, true, 0);
    const orders_Params params = params_for(INTERIOR, 12);
    assert_ok(process(&s, &params));
    assert_contains(report_of(&s), "source + there + walls + back, as a sweep\n");
    assert_ok(orders_verify(s.instance, &s.in, &s.out, nullptr));
    assert_ok(orders_tune(s.instance, &s.in, &s.out, &(hyc_tune_options){.seconds = 0.05}));
    stop(&s);
}

START_TEST(reports_a_loop_around_a_sweep)
{
    const subject s = start(&settings[2], 131, 97, true, 0);
    const orders_Params params = params_for(EVERY_ROUND, 500);
    assert_ok(process(&s, &params));
    assert_ok(process(&s, &params));
    assert_contains(report_of(&s), "%repeat (steps), on the GPU alone\n");
    stop(&s);
}

START_TEST(runs_the_steps_when_they_are_on_two_devices)
{
    const setting split = {"gpu,back=cpu", PLAIN_MEMORY, .threads = 2};
    const subject plain = start(&split, 131, 97, false, 0), swept = start(&split, 131, 97, true, 0);
    compare(&swept, &plain, INTERIOR, 5);
    ck_assert_ptr_null(strstr(report_of(&swept), "sweep"));
    stop(&plain);
    stop(&swept);
}

TEST_GROUP(orders, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, gives_the_results_of_the_steps, 0, PARTS * COUNT_OF(settings));
    tcase_add_loop_test(tests, takes_grids_of_any_size, 0, COUNT_OF(settings));
    tcase_add_loop_test(tests, agrees_with_a_plain_loop, 0, COUNT_OF(settings));
    tcase_add_loop_test(tests, keeps_its_plans_when_a_count_changes, 0, 4);
    tcase_add_loop_test(tests, streams_several_rounds_at_a_time, 4, 6);
    tcase_add_loop_test(tests, blames_the_routine_that_fails, 0, COUNT_OF(settings));
    tcase_add_loop_test(tests, reports_and_serves_the_tools, 1, 3);
    tcase_add_test(tests, reports_a_loop_around_a_sweep);
    tcase_add_test(tests, runs_the_steps_when_they_are_on_two_devices);
}

TEST_GROUP(large_orders, NEEDS_GPU) {
    tcase_add_loop_test(tests, takes_a_grid_that_fills_the_gpu, 0, 2);
    tcase_add_loop_test(tests, takes_a_tall_grid_in_one_round, 0, 2);
}

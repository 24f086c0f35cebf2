/* Slices with halos give what the CPU gives, which runs each step on whole buffers. */
#include "plan/cache.h"
#include "strips.h"
#include "tests/cases/caller_memory.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { V, U, HALF, LEFT, TOP, TOTAL, ARRAYS };
enum { WRAPPED_ROUNDS = 3, PROMISE = 5, BY_HAND, PRODUCTS = 9, TINTED, CASES };

typedef struct world {
    size_t rows, cols;
    memory_kind kind;
    unsigned *at[ARRAYS];
    size_t bytes[ARRAYS];
} world;

static world new_world(size_t rows, size_t cols, memory_kind kind) {
    const size_t lengths[] = {rows * cols, rows * cols, (rows + 1) / 2 * cols, rows, cols, 1};
    world w = {rows, cols, .kind = kind};
    for (int array = 0; array < ARRAYS; array++) {
        unsigned *values = malloc(w.bytes[array] = lengths[array] * sizeof *values);
        for (size_t k = 0; k < lengths[array]; k++)
            values[k] = (unsigned)((k + 1) * (k + array) * 2654435761U >> 7);
        w.at[array] = caller_allocate(kind, w.bytes[array]);
        caller_copy(kind, w.at[array], values, w.bytes[array]);
        free(values);
    }
    return w;
}

static void free_world(const world *w) {
    for (int array = 0; array < ARRAYS; array++)
        caller_free(w->kind, w->at[array]);
}

/* The second is in plain memory. */
static void assert_same(const world *actual, const world *expected) {
    for (int array = 0; array < ARRAYS; array++) {
        unsigned *values = malloc(actual->bytes[array]);
        caller_copy(actual->kind, values, actual->at[array], actual->bytes[array]);
        ck_assert_msg(memcmp(values, expected->at[array], actual->bytes[array]) == 0,
                      "array %d differs, in %s memory with %zu rows", array,
                      memory_names[actual->kind], actual->rows);
        free(values);
    }
}

static void check_plan(const struct hyc_plan_cache *cache, const struct hyc_plan *plan) {
    if (hyc_check_plan(cache, plan) != HYC_OK)
        ck_abort_msg("%s", hyc_last_error());
}

static strips *create(const char *placements, strips_Params params, size_t cap) {
    strips_Policy policy;
    strips *instance;
    hyc_testing = (hyc_test_knobs){.tiny = true, .inspect = check_plan};
    assert_ok(strips_parse_policy(&policy, placements));
    assert_ok(strips_create(&instance, &params, &policy, &(hyc_options){.gpu_memory = cap}));
    hyc_testing = (hyc_test_knobs){};
    return instance;
}

static strips_Params params_for(int which) {
    strips_Params params = strips_default_params();
    params.which = which;
    return params;
}

typedef enum action { PROCESS, VERIFY, TUNE } action;

static hyc_status run_on(const world *w, strips *instance, action what) {
    const strips_Input in = {{w->at[V], {w->rows, w->cols}}};
    const strips_Output out = {{w->at[U], {w->rows, w->cols}},
                               {w->at[HALF], {(w->rows + 1) / 2, w->cols}},
                               {w->at[LEFT], w->rows},
                               {w->at[TOP], w->cols},
                               {w->at[TOTAL], 1}};
    return what == PROCESS ? strips_process(instance, &in, &out)
           : what == VERIFY
               ? strips_verify(instance, &in, &out, nullptr)
               : strips_tune(instance, &in, &out, &(hyc_tune_options){.seconds = 0.05});
}

static hyc_stats compare_with_cpu(strips_Params params, size_t rows, size_t cols, memory_kind kind,
                                  size_t cap) {
    const world expected = new_world(rows, cols, PLAIN_MEMORY),
                actual = new_world(rows, cols, kind);
    strips *cpu = create("cpu", params, 0), *gpu = create("gpu", params, cap);
    assert_ok(run_on(&expected, cpu, PROCESS));
    assert_ok(run_on(&actual, gpu, PROCESS));
    assert_same(&actual, &expected);
    const hyc_stats stats = strips_stats(gpu);
    strips_destroy(cpu);
    strips_destroy(gpu);
    free_world(&expected);
    free_world(&actual);
    return stats;
}

/* No grid fits under the cap. */
enum { ROWS = 1201, COLS = 13, GRID = sizeof(unsigned[ROWS][COLS]), CAP = GRID / 5 * 4 };

START_TEST(uploads_in_slices)
{
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        compare_with_cpu(params_for(_i), ROWS, COLS, kind, 0);
    compare_with_cpu(params_for(_i), 700, 1, PLAIN_MEMORY, 0);
    compare_with_cpu(params_for(_i), 2, 300, PLAIN_MEMORY, 0);
}
END_TEST

START_TEST(streams_through_a_small_gpu)
{
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        compare_with_cpu(params_for(_i), ROWS - kind, COLS, kind, CAP);
}
END_TEST

/* A GPU marches through so large a grid by rows. */
START_TEST(takes_one_round_of_a_large_grid)
{
    compare_with_cpu(params_for(_i / 2 * 2), 9001, 1100 + _i % 2, GPU_MEMORY, 0);
}
END_TEST

START_TEST(multiplies_by_a_matrix_many_times_the_cap)
{
    enum { SIDE = 400, MATRIX = sizeof(unsigned[SIDE][SIDE]) };
    compare_with_cpu(params_for(PRODUCTS), SIDE, SIDE, PLAIN_MEMORY, MATRIX / 10);
}
END_TEST

/* A grid goes up and comes down once for all its rounds, however they are spelled. A routine
 * with a total shares a crossing with later ones only in a sweep, for which COLS is too few on a
 * real GPU. */
START_TEST(takes_many_rounds_to_a_crossing)
{
    enum { WIDE = 16, WIDE_GRID = GRID / COLS * WIDE };
    strips_Params params = params_for(_i);
    params.rounds = 3;
    const hyc_stats stats = compare_with_cpu(params, ROWS, WIDE, PLAIN_MEMORY, CAP / COLS * WIDE);
    ck_assert_uint_le(stats.bytes_to_gpu, 2 * WIDE_GRID);
    ck_assert_uint_le(stats.bytes_to_cpu, WIDE_GRID + sizeof(unsigned));
}
END_TEST

/* A sweep would need all of `tint`, which does not fit. */
START_TEST(streams_many_rounds_without_a_sweep)
{
    strips_Params params = params_for(TINTED);
    params.layers = COLS;
    const hyc_stats stats = compare_with_cpu(params, ROWS, COLS, PLAIN_MEMORY, CAP);
    ck_assert_uint_le(stats.bytes_to_gpu, 2 * GRID);
}
END_TEST

START_TEST(tunes_what_does_not_fit)
{
    const world w = new_world(ROWS, COLS, PLAIN_MEMORY);
    strips *instance = create("auto", params_for(WRAPPED_ROUNDS), CAP);
    assert_ok(run_on(&w, instance, TUNE));
    assert_ok(run_on(&w, instance, PROCESS));
    strips_destroy(instance);
    free_world(&w);
}
END_TEST

START_TEST(verifies_what_does_not_fit)
{
    const world w = new_world(ROWS, COLS, PLAIN_MEMORY);
    strips *instance = create("gpu", params_for(_i), CAP);
    assert_ok(run_on(&w, instance, VERIFY));
    strips_destroy(instance);
    free_world(&w);
}
END_TEST

START_TEST(follows_a_halo_that_changes)
{
    const world expected = new_world(ROWS, COLS, PLAIN_MEMORY),
                actual = new_world(ROWS, COLS, PLAIN_MEMORY);
    strips_Params params = params_for(_i);
    strips *cpu = create("cpu", params, 0), *gpu = create("gpu", params, CAP);
    for (params.reach = 1; params.reach < 8; params.reach += 3) {
        assert_ok(strips_set_params(cpu, &params));
        assert_ok(strips_set_params(gpu, &params));
        assert_ok(run_on(&expected, cpu, PROCESS));
        assert_ok(run_on(&actual, gpu, PROCESS));
        assert_same(&actual, &expected);
    }
    strips_destroy(cpu);
    strips_destroy(gpu);
    free_world(&expected);
    free_world(&actual);
}
END_TEST

START_TEST(fails_a_broken_promise)
{
    const world w = new_world(ROWS, COLS, PLAIN_MEMORY);
    strips_Params params = params_for(PROMISE);
    params.excess = 1;
    strips *instance = create(_i ? "gpu" : "cpu", params, CAP);
    assert_fails(run_on(&w, instance, PROCESS), HYC_ERROR_ROUTINE, "subscript 1 of 'u' is");
    assert_contains(hyc_last_error(), "was promised within 2 of");

    params.which = BY_HAND;
    assert_ok(strips_set_params(instance, &params));
    assert_fails(run_on(&w, instance, VERIFY), HYC_ERROR_VERIFY, "of a slice's halo");

    params.reach = -1;
    assert_ok(strips_set_params(instance, &params));
    assert_fails(run_on(&w, instance, PROCESS), HYC_ERROR_ARGUMENT, "'reach' is negative");
    strips_destroy(instance);
    free_world(&w);
}
END_TEST

TEST_GROUP(strips, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, uploads_in_slices, 0, CASES);
    tcase_add_loop_test(tests, streams_through_a_small_gpu, 0, CASES);
    tcase_add_test(tests, multiplies_by_a_matrix_many_times_the_cap);
    tcase_add_loop_test(tests, takes_many_rounds_to_a_crossing, 0, BY_HAND + 1);
    tcase_add_test(tests, streams_many_rounds_without_a_sweep);
    tcase_add_test(tests, tunes_what_does_not_fit);
    tcase_add_loop_test(tests, verifies_what_does_not_fit, 0, CASES);
    tcase_add_loop_test(tests, follows_a_halo_that_changes, PROMISE, BY_HAND + 1);
    tcase_add_loop_test(tests, fails_a_broken_promise, 0, 2);
}

TEST_GROUP(large_strips, NEEDS_GPU) {
    tcase_add_loop_test(tests, takes_one_round_of_a_large_grid, 0, 4);
}

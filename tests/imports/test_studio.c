/* A step that runs an imported spec gives what a call of that spec would give. */
#include "plan/cache.h"
#include "studio.h"
#include "tests/support/support.h"

#include <limits.h>
#include <string.h>

enum { SIDE = 72, CELLS = SIDE * SIDE, FUSED = 0, NESTED, TALLIES, LISTS, CASES };

typedef struct world {
    int n, rows, cols;
    unsigned square[CELLS], wide[CELLS], x[SIDE], y[SIDE], of_x[SIDE], of_y[SIDE], low;
} world;

static world new_world(int n, int rows, int cols) {
    world w = {n, rows, cols, .low = 0};
    for (unsigned i = 0; i < CELLS; i++) {
        w.square[i] = w.x[i % SIDE] = w.of_y[i % SIDE] = (i + 1) * 2654435761U;
        w.wide[i] = w.y[i % SIDE] = w.of_x[i % SIDE] = w.square[i] >> 5;
    }
    return w;
}

static void blurred(unsigned *image, int rows, int cols, unsigned weight) {
    unsigned t[CELLS];
    for (int k = 0; k < rows * cols; k++)
        t[k] = image[k % cols ? k - 1 : k] + weight * image[k] + rows;
    for (int k = 0; k < rows * cols; k++)
        image[k] = t[k / cols < rows - 1 ? k + cols : k] + 3 * t[k] + cols;
}

static unsigned tallied(const unsigned *input, int n, unsigned *some, unsigned *seen,
                        shop_tally_Knobs knobs) {
    unsigned x[SIDE], sum[SIDE] = {}, least = UINT_MAX;
    memcpy(x, input, sizeof x);
    for (int k = 0; k < knobs.rounds; k++) {
        for (int i = 0; i < n; i++) {
            sum[i] += x[i] = 3 * x[i] + k;
            seen[i % BINS] += sum[i] + k + n / 2 * knobs.rounds;
        }
    }
    for (int i = 0; i + 3 < n; i += 4) {
        const unsigned quarter = sum[i] ^ sum[i + 1] ^ sum[i + 2] ^ sum[i + 3];
        least = quarter < least ? quarter : least;
    }
    for (int i = 0; i < n - knobs.skip; i++)
        some[i] = sum[i + knobs.skip] + seen[i % BINS] + n / 2 * knobs.rounds;
    return least;
}

static void expect(world *w, studio_Params params, unsigned seen[3][BINS]) {
    const int n = w->n;
    if (params.which == FUSED) {
        for (int k = 0; k < n * n; k++)
            w->square[k] += params.blur.weight;
        blurred(w->square, n, n, params.blur.weight);
        for (int k = 0; k < n * n; k++)
            w->square[k] ^= 1;
    }
    for (int k = 0; params.which == NESTED && k < 2; k++) {
        blurred(w->wide, w->rows, w->cols, params.twice.blur.weight);
        blurred(w->square, n, n, params.twice.blur.weight);
    }
    for (int k = 0; params.which == LISTS && k < params.rounds; k++) {
        unsigned found[SIDE] = {}, many = 0;
        for (int i = 0; i < n; i++) {
            found[many] = w->y[i] & 1 ? w->y[i] + many : 0;
            many += w->y[i] & 1;
        }
        for (int i = 0; i < n; i++)
            w->y[i] += found[i] + many;
    }
    if (params.which != TALLIES)
        return;
    w->low = tallied(w->x, w->cols, w->of_x, seen[0], params.tally);
    for (int k = 0; k < params.rounds; k++) {
        tallied(w->y, n, w->of_y, seen[1], params.tally);
        for (int i = 0; i < n; i++)
            w->y[i] += (i < n - params.tally.skip ? w->of_y[i] : 0) + k;
        w->low = tallied(w->y, n, w->of_y, seen[2], params.tally);
    }
}

static void check_plan(const struct hyc_plan_cache *cache, const struct hyc_plan *plan) {
    if (hyc_check_plan(cache, plan) != HYC_OK)
        ck_abort_msg("%s", hyc_last_error());
}

static studio_Params params_for(int which) {
    studio_Params params = studio_default_params();
    params.which = which;
    params.twice.blur.weight = 5;
    params.tally.skip = 2;
    return params;
}

static studio *create(const char *placements, int which, bool sliced) {
    const studio_Params params = params_for(which);
    studio_Policy policy;
    studio *instance;
    hyc_testing = (hyc_test_knobs){.tiny = sliced, .inspect = check_plan};
    assert_ok(studio_parse_policy(&policy, placements));
    assert_ok(studio_create(&instance, &params, &policy, nullptr));
    hyc_testing = (hyc_test_knobs){};
    return instance;
}

#define ARRAYS(w)                                                                                  \
    &(studio_Input){{(w).x, (w).cols}}, &(studio_Output) {                                         \
        {(w).square, {(w).n, (w).n}}, {(w).wide, {(w).rows, (w).cols}}, {(w).y, (w).n},            \
            {(w).of_x, (w).cols - 2}, {(w).of_y, (w).n - 2}, {&(w).low, 1}                         \
    }

typedef enum way { PROCESS, VERIFY, TUNE } way;

static void compare(studio *instance, int which, world actual, way first) {
    world expected = actual;
    unsigned seen[3][BINS] = {}, kept[BINS];
    assert_ok(studio_reset(instance));
    for (int call = 0; call < 3; call++) { /* the later ones replay graphs */
        assert_ok(call > 0 || first == PROCESS ? studio_process(instance, ARRAYS(actual))
                  : first == VERIFY            ? studio_verify(instance, ARRAYS(actual), nullptr)
                                               : studio_tune(instance, ARRAYS(actual),
                                                             &(hyc_tune_options){.seconds = 0.05}));
        expect(&expected, params_for(which), seen);
        ck_assert_msg(memcmp(&actual, &expected, sizeof actual) == 0, "call %d", call);
    }
    assert_ok(studio_read_tally_2_seen(instance, kept, BINS));
    ck_assert_mem_eq(kept, seen[1], sizeof kept);
}

START_TEST(each_step_is_like_a_call)
{
    static const char *const policies[] = {"cpu", "gpu", "gpu,tally=cpu,blur.across=cpu", "auto",
                                           "cpu,tally.gpu,twice.blur=gpu"};
    for (int k = 0; k < 10; k++) {
        studio *instance = create(policies[k / 2], _i, k % 2);
        compare(instance, _i, new_world(SIDE, 9, 41), PROCESS);
        compare(instance, _i, new_world(13, 50, SIDE), PROCESS);
        studio_destroy(instance);
    }
}
END_TEST

START_TEST(verify_and_tune_take_imported_steps)
{
    studio *instance = create("auto", _i, false);
    compare(instance, _i, new_world(30, 7, 21), VERIFY);
    compare(instance, _i, new_world(30, 7, 21), TUNE);
    studio_destroy(instance);
}
END_TEST

START_TEST(the_most_specific_entry_of_a_policy_wins)
{
    studio_Policy policy;
    assert_ok(
        studio_parse_policy(&policy, "twice.blur.down=auto, studio.twice=gpu, cpu, tally.gpu"));
    ck_assert(policy.twice.blur.down == HYC_AUTO && policy.twice.blur.across == HYC_GPU);
    ck_assert(policy.across == HYC_CPU && policy.blur.across == HYC_CPU);
    ck_assert(policy.tally.add == HYC_GPU && policy.tally.note == HYC_DEFAULT);
    assert_fails(studio_parse_policy(&policy, "blur.up=gpu"), HYC_ERROR_POLICY, "blur.across");
    assert_fails(studio_parse_policy(&policy, "tally.note=gpu"), HYC_ERROR_POLICY,
                 "'tally.note' exists only on the CPU");
}
END_TEST

START_TEST(explain_shows_one_order)
{
    const char *explain = "hycuda \"$ROOT/tests/imports/studio.hycuda\" --explain";
    const char *output = must_run("%s --policy gpu --set n=4000 tally.skip=7", explain);
    assert_contains(output, "across + blur.across + blur.down + finish, as a sweep");
    assert_contains(output, "twice.blur.across in step 2 + twice.blur.down in step 2");
    assert_contains(output, "tally.2.x starts as a copy of y");
    assert_contains(must_run("%s", explain), "GPU         twice.blur.across in step 2");
}
END_TEST

TEST_GROUP(studio, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, each_step_is_like_a_call, 0, CASES);
    tcase_add_loop_test(tests, verify_and_tune_take_imported_steps, 0, CASES);
}

TEST_GROUP(naming, NEEDS_NOTHING) {
    tcase_add_test(tests, the_most_specific_entry_of_a_policy_wins);
    tcase_add_test(tests, explain_shows_one_order);
}

/* Steps with arguments give what calls of plain C functions give. */
#include "grids.h"
#include "plan/cache.h"
#include "tests/support/support.h"

#include <string.h>

enum { LONGEST = 700, ROUND_PAST_THE_END = 4, HALF_OF_ANOTHER };

typedef struct world {
    int n, m;
    unsigned a[LONGEST], b[LONGEST], u[LONGEST], v[LONGEST], total;
} world;

static world new_world(int n, int m) {
    world w = {n, m, .total = 1};
    for (unsigned i = 0; i < LONGEST; i++) {
        w.a[i] = (i + 1) * 2654435761U;
        w.b[i] = w.a[i] >> 3;
        w.u[i] = w.a[i] >> 7;
        w.v[i] = w.a[i] >> 11;
    }
    return w;
}

static int clamp(int i, int n) {
    return i < 0 ? 0 : i < n ? i : n - 1;
}

static void mix(int n, const unsigned *a, unsigned *u) {
    for (int i = 0; i < n; i++)
        u[i] = 3 * u[i] + a[i] + i * (n / 2);
}

static void copy(int n, const unsigned *a, unsigned *t) {
    for (int i = 0; i < n; i++)
        t[i] = a[i] ^ 5;
}

static void blur(int n, const unsigned *a, unsigned *u) {
    for (int i = 0; i < n; i++)
        u[i] += a[(i + n - 1) % n] + 3 * a[clamp(i + 2, n)];
}

static void pairs(int half, const unsigned *a, unsigned *h) {
    for (ptrdiff_t i = 0; i < half; i++)
        h[i] = a[2 * i] + 7 * a[2 * i + 1];
}

static void spread(int n, int half, const unsigned *h, unsigned *u) {
    for (int i = 0; i < n; i++) {
        const int places[] = {i / 2, 2 + (i - 7) / 2, (i + 1) / 2 - 2};
        for (int k = 0; k < 3; k++)
            u[i] += places[k] >= 0 && places[k] < half ? (2 * k + 1) * h[places[k]] : 0;
    }
}

static void band(int n, const unsigned *a, unsigned *u) {
    for (int i = 0; i < n; i++)
        for (int j = clamp(i - 2, n); j <= i; j++)
            u[i] += a[j] * a[i];
}

static void flow(int n, unsigned *u, int rounds) {
    for (unsigned next[LONGEST]; rounds > 0; rounds--) {
        for (int i = 0; i < n; i++)
            next[i] = u[clamp(i - 1, n)] + 3 * u[clamp(i + 1, n)];
        memcpy(u, next, n * sizeof *u);
    }
}

static void stamp(int n, unsigned *u) {
    for (int i = 0; i < n; i++)
        u[i] += n * i + n / 2;
}

static void expect(world *w, int which) {
    const int n = w->n, m = w->m;
    unsigned t[LONGEST];
    for (int round = 0; which == 0 && round < 4; round++) {
        copy(n, w->a, t), mix(n, t, w->u), copy(m, w->b, t), mix(m, t, w->v);
        w->total = 0;
        for (int i = 0; i < m; i++)
            w->total += w->v[i] * w->v[i];
    }
    for (int round = 0; which == 1 && round < 9; round++)
        copy(n, w->u, t), mix(n, t, w->u), mix(n, w->u, t), mix(n, t, w->u);
    if (which == 2) {
        blur(n, w->a, w->u), blur(m, w->b, w->v);
        pairs(n / 2, w->a, t), spread(n, n / 2, t, w->u);
        pairs(m / 2, w->v, t), spread(m, m / 2, t, w->v), spread(n, m / 2, t, w->u);
        band(m, w->b, w->v), band(n, w->a, w->u);
    }
    if (which == 3) {
        stamp(n, w->u), stamp(m, w->v), stamp(n, w->u);
        flow(n, w->u, 10), flow(m, w->v, 2 * (n % 7));
    }
}

static void check_plan(const struct hyc_plan_cache *cache, const struct hyc_plan *plan) {
    if (hyc_check_plan(cache, plan) != HYC_OK)
        ck_abort_msg("%s", hyc_last_error());
}

static grids *create(const char *placements, int which, bool sliced) {
    grids_Policy policy;
    grids *instance;
    hyc_testing = (hyc_test_knobs){.tiny = sliced, .inspect = check_plan};
    assert_ok(grids_parse_policy(&policy, placements));
    assert_ok(grids_create(&instance, &(grids_Params){which}, &policy, nullptr));
    hyc_testing = (hyc_test_knobs){};
    return instance;
}

#define ARRAYS(w)                                                                                  \
    &(grids_Input){{(w).a, (w).n}, {(w).b, (w).m}}, &(grids_Output) {                              \
        {(w).u, (w).n}, {(w).v, (w).m}, {&(w).total, 1}                                            \
    }

static void compare(grids *instance, int which, int n, int m) {
    world actual = new_world(n, m), expected = actual;
    for (int call = 0; call < 3; call++) { /* the later ones replay graphs */
        assert_ok(grids_process(instance, ARRAYS(actual)));
        expect(&expected, which);
        ck_assert_msg(memcmp(&actual, &expected, sizeof actual) == 0, "n = %d, m = %d", n, m);
    }
}

START_TEST(steps_use_their_own_buffers_and_sizes)
{
    static const char *const policies[] = {"cpu", "gpu", "gpu,mix=cpu,pairs=cpu", "auto"};
    for (int k = 0; k < 8; k++) {
        grids *instance = create(policies[k / 2], _i, k % 2);
        compare(instance, _i, 641, 90);
        compare(instance, _i, 33, LONGEST);
        compare(instance, _i, 12, 7);
        grids_destroy(instance);
    }
}
END_TEST

START_TEST(verify_and_tune_take_each_step)
{
    world w = new_world(300, 41);
    grids *instance = create("auto", _i, false);
    assert_ok(grids_verify(instance, ARRAYS(w), nullptr));
    assert_ok(grids_tune(instance, ARRAYS(w), &(hyc_tune_options){.seconds = 0.05}));
    compare(instance, _i, 300, 41);
    grids_destroy(instance);
}
END_TEST

/* Without arguments, both subscripts would be proved to be in range. */
START_TEST(what_arguments_put_out_of_range_is_checked)
{
    world fits = new_world(20, 30), too_short = new_world(30, 20);
    grids *instance = create("cpu", _i, false);
    assert_ok(grids_process(instance, ARRAYS(fits)));
    assert_fails(grids_process(instance, ARRAYS(too_short)), HYC_ERROR_ROUTINE,
                 _i == ROUND_PAST_THE_END ? "routine 'pick'" : "routine 'pairs'");
    grids_destroy(instance);
}
END_TEST

START_TEST(explain_shows_arguments)
{
    const char *output = must_run("hycuda \"$ROOT/tests/arguments/grids.hycuda\" --explain "
                                  "--policy gpu --set n=4000000 m=1000");
    assert_contains(output, "copy (a = b, t = s) + mix (a = s, u = v) + dot (a = v, u = v)");
    assert_contains(output, "flow + flow (u = next, next = u)");
    assert_contains(output, "flow (u = v, next = s), as a sweep");
}
END_TEST

TEST_GROUP(grids, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, steps_use_their_own_buffers_and_sizes, 0, ROUND_PAST_THE_END);
    tcase_add_loop_test(tests, verify_and_tune_take_each_step, 0, ROUND_PAST_THE_END);
    tcase_add_loop_test(tests, what_arguments_put_out_of_range_is_checked, ROUND_PAST_THE_END,
                        HALF_OF_ANOTHER + 1);
}

TEST_GROUP(explaining, NEEDS_NOTHING) {
    tcase_add_test(tests, explain_shows_arguments);
}

/* Lists give what plain loops give, under any policy, kind of memory and slicing. LISTS_TRIALS sets
 * how many trials each case gets. */
#include "plan/cache.h"
#include "tests/random/dice.h"
#include "tests/support/support.h"
#include "world.h"

#include <stdlib.h>

static void check_plan(const struct hyc_plan_cache *cache, const struct hyc_plan *plan) {
    if (hyc_check_plan(cache, plan) != HYC_OK)
        ck_abort_msg("%s", hyc_last_error());
}

static picks_Policy policy_of(const char *placements) {
    picks_Policy policy;
    assert_ok(picks_parse_policy(&policy, placements));
    return policy;
}

static picks_Params params_for(int which, int fault) {
    picks_Params params = picks_default_params();
    params.which = which;
    params.fault = fault;
    return params;
}

static picks *create(picks_Params params, picks_Policy policy, hyc_options options,
                     hyc_test_knobs knobs) {
    picks *instance;
    hyc_testing = knobs;
    hyc_testing.inspect = check_plan;
    assert_ok(picks_create(&instance, &params, &policy, &options));
    hyc_testing = (hyc_test_knobs){};
    return instance;
}

/* Has the capacity just fit, or leaves some to spare. */
static shape with_room(shape s, picks_Params params, size_t spare) {
    s.room = s.known + s.owned + 4 * s.n + s.n / 3 + s.rows * s.cols + 80000;
    const world roomy = new_world(s, nullptr);
    const int64_t longest = run_reference(&roomy, params),
                  given = s.known > s.owned ? s.known : s.owned;
    free_world(&roomy);
    s.room = (longest > given ? longest : given) + spare;
    return s;
}

/* Later calls reuse the plans and may replay graphs, with lists of other lengths. */
static void check_calls(picks *instance, picks_Params params, shape s, const memory_kind *kinds,
                        int calls, const char *trial) {
    for (int call = 0; call < calls; call++, s.known /= 3, s.owned /= 2) {
        const world actual = new_world(s, kinds), expected = new_world(s, nullptr);
        run_reference(&expected, params);
        if (run_on(&actual, instance, call == 3 ? SUBMIT : PROCESS) != HYC_OK)
            ck_abort_msg("%s: %s", trial, hyc_last_error());
        assert_same(&actual, &expected, trial);
        free_world(&actual);
        free_world(&expected);
    }
}

static size_t draw_length(dice *d) {
    return chance(d, 20) ? below(d, 4) : below(d, 700);
}

static void run_trial(int which, int seed) {
    dice d = {seed * 16 + which, 0};
    picks_Params params = params_for(which, 0);
    params.every = ONE_OF(&d, 1, 2, 2, 5, 50);
    shape s = {draw_length(&d), .rows = below(&d, 60)};
    s.cols = below(&d, 20);
    s.known = (int)draw_length(&d);
    s.owned = (int)draw_length(&d);
    s = with_room(s, params, ONE_OF(&d, 0, 0, 1, 900));

    picks_Policy policy;
    const int on_gpu = ONE_OF(&d, 0, 50, 100, 100), usual = below(&d, MEMORY_KINDS);
    for (size_t r = 0; r < sizeof policy / sizeof(hyc_device); r++)
        ((hyc_device *)&policy)[r] = chance(&d, on_gpu) ? HYC_GPU : HYC_CPU;
    memory_kind kinds[ARRAYS];
    for (int array = 0; array < ARRAYS; array++)
        kinds[array] = chance(&d, 70) ? usual : below(&d, MEMORY_KINDS);
    hyc_test_knobs knobs = {.tiny = chance(&d, 80)};
    knobs.disabled = chance(&d, 30) ? below(&d, HYC_ALL_OPTS + 1) : 0;
    picks *instance = create(params, policy, (hyc_options){.threads = between(&d, 1, 3)}, knobs);
    check_calls(instance, params, s, kinds, 3 + (seed % 3 == 0),
                text("case %d, seed %d", which, seed));
    picks_destroy(instance);
}

START_TEST(random_calls_match_plain_loops)
{
    const char *trials = getenv("LISTS_TRIALS");
    for (int seed = 0; seed < (trials ? strtol(trials, nullptr, 10) : 12); seed++)
        run_trial(_i, seed);
}

static const char *const policies[] = {"cpu", "gpu"};

/* The GPU takes several rounds of tiles, and several batches of rows. */
START_TEST(long_lists_match_plain_loops)
{
    const size_t n = on_real_gpu() && _i != BY_HAND ? 2400011 : 70001;
    picks_Params params = params_for(_i, 0);
    params.every = 2 + _i % 2 * 9;
    const shape s = with_room((shape){n, n / 1000, 999, .known = (int)n, .owned = 5}, params, 3);
    for (int k = 0; k < 3; k++) {
        memory_kind kinds[ARRAYS];
        for (int array = 0; array < ARRAYS; array++)
            kinds[array] = k == 2 ? GPU_MEMORY : PLAIN_MEMORY;
        picks *instance =
            create(params, policy_of(policies[k > 0]), (hyc_options){}, (hyc_test_knobs){});
        check_calls(instance, params, s, kinds, _i == SEARCH ? 2 : 1,
                    text("case %d, call %d", _i, k));
        picks_destroy(instance);
    }
}

START_TEST(lists_stream_through_a_small_gpu)
{
    const char *const on_gpu[] = {"triple=gpu,pick=gpu", "work=gpu,refine=gpu",
                                  "extend=gpu,halve=gpu", "peaks=gpu"};
    const picks_Params params = params_for((int[]){FILTER, REFILTER, KEEP, PEAKS}[_i], 0);
    const shape s = with_room((shape){300001, 3000, 99, .known = 290000, .owned = 77}, params, 5);
    picks *instance = create(params, policy_of(on_gpu[_i]), (hyc_options){.gpu_memory = 1 << 19},
                             (hyc_test_knobs){});
    check_calls(instance, params, s, nullptr, 2, "with a cap");
    picks_destroy(instance);
}

static const shape usual_shape = {3000, 50, 40, .room = 15000, .known = 700, .owned = 10};

static picks *create_usual(int which, int fault, int policy, bool tiny) {
    return create(params_for(which, fault), policy_of(policies[policy]), (hyc_options){},
                  (hyc_test_knobs){.tiny = tiny});
}

START_TEST(verify_and_tune_take_lists)
{
    const world w = new_world(usual_shape, nullptr);
    picks *instance = create_usual(_i, 0, 1, false);
    assert_ok(run_on(&w, instance, VERIFY));
    if (_i == FILTER || _i == FRONTIER)
        assert_ok(run_on(&w, instance, TUNE));
    check_calls(instance, params_for(_i, 0), usual_shape, nullptr, 1, "afterwards");
    picks_destroy(instance);
    free_world(&w);
}

START_TEST(only_live_items_cross)
{
    const shape s = {.n = 10, .room = 1000000, .known = 3000};
    const world w = new_world(s, nullptr);
    picks *instance = create_usual(REFILTER, 0, 1, false);
    assert_ok(run_on(&w, instance, PROCESS));
    const hyc_stats stats = picks_stats(instance);
    const uint64_t up = s.known * sizeof(int), down = count_in(&w, OWNED) * sizeof(int);
    ck_assert(stats.bytes_to_gpu >= up && stats.bytes_to_gpu < up + 64);
    ck_assert(stats.bytes_to_cpu >= down && stats.bytes_to_cpu < down + 64);
    picks_destroy(instance);
    free_world(&w);
}

/* Each way to run a routine, as bits of a test's number. */
enum { ON_GPU = 1, IN_SLICES = 2, WITH_GPU_ARRAYS = 4, WAYS = 8 };

static world world_for(shape s, int way) {
    memory_kind kinds[ARRAYS];
    for (int array = 0; array < ARRAYS; array++)
        kinds[array] = way & WITH_GPU_ARRAYS ? GPU_MEMORY : PLAIN_MEMORY;
    return new_world(s, kinds);
}

START_TEST(overflow_gives_the_number_needed)
{
    static const struct {
        int which, count;
        const char *blamed;
    } cases[] = {{FILTER, COUNT, "routine 'pick': list 'a'"},
                 {RAGGED, COUNT, "routine 'spread': list 'a'"},
                 {PEAKS, OWNED, "routine 'peaks': list 'own'"},
                 {BY_HAND, OWNED, "routine 'evens': list 'own'"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        picks_Params params = params_for(cases[k].which, 0);
        params.every = 2;
        shape s = with_room((shape){3000, 50, 40, .known = 1}, params, 0);
        picks *instance = create_usual(cases[k].which, 0, _i & ON_GPU, _i & IN_SLICES);
        assert_ok(picks_set_params(instance, &params));
        const size_t needed = s.room;
        s.room = k % 2 ? 100 : needed - 1;
        const world w = world_for(s, _i);
        assert_fails(run_on(&w, instance, PROCESS), HYC_ERROR_CAPACITY,
                     text("%s needs room for %zu items", cases[k].blamed, needed));
        ck_assert_int_eq(count_in(&w, cases[k].count), needed);
        assert_guards(&w);
        s.room = needed;
        assert_ok(picks_reset(instance));
        check_calls(instance, params, s, w.kinds, 1, "afterwards");
        picks_destroy(instance);
        free_world(&w);
    }
}

START_TEST(faults_fail_the_call)
{
    static const struct {
        int which, fault;
        hyc_status status;
        const char *message;
    } faults[] = {{FAULTY, 1, HYC_ERROR_ROUTINE, "appends to 'a' more than once"},
                  {FAULTY, 2, HYC_ERROR_ROUTINE, "only one of 'a' and 'b', which share a count"},
                  {FAULTY, 3, HYC_ERROR_ROUTINE, "'given' is 700, and its extent is 700"},
                  {FAULTY, 4, HYC_ERROR_CAPACITY, "3000 items, which the type of 'few' cannot"},
                  {SEARCH, 9, HYC_ERROR_ROUTINE, "'x' is 3000, and its extent is 3000"},
                  {BY_HAND, -5, HYC_ERROR_ROUTINE, "'evens': the count 'owned' is negative (-5)"},
                  {BY_HAND, 1 << 30, HYC_ERROR_CAPACITY, "'evens': list 'own' needs room"},
                  {RECOUNT, -11, HYC_ERROR_ROUTINE, "'recount': the count 'owned' is negative"},
                  {RECOUNT, 14991, HYC_ERROR_CAPACITY, "room for 15001 items"}};
    for (size_t k = 0; k < sizeof faults / sizeof *faults; k++) {
        const world w = world_for(usual_shape, _i);
        picks *instance =
            create_usual(faults[k].which, faults[k].fault, _i & ON_GPU, _i & IN_SLICES);
        assert_fails(run_on(&w, instance, PROCESS), faults[k].status, faults[k].message);
        assert_guards(&w);
        const picks_Params sound = params_for(RAGGED, 0);
        assert_ok(picks_reset(instance));
        assert_ok(picks_set_params(instance, &sound));
        check_calls(instance, sound, usual_shape, w.kinds, 1, "afterwards");
        picks_destroy(instance);
        free_world(&w);
    }
}

START_TEST(the_callers_counts_are_checked)
{
    picks *instance = create_usual(REFILTER, 0, _i & ON_GPU, _i & IN_SLICES);
    for (int known = -1; known <= 101; known += 102) {
        const world w = world_for((shape){.room = 100, .known = known}, _i);
        assert_fails(run_on(&w, instance, PROCESS), HYC_ERROR_ARGUMENT,
                     text("the count 'known' is %d", known));
        assert_guards(&w);
        free_world(&w);
    }
    picks_destroy(instance);
}

START_TEST(a_list_that_is_state_grows_from_call_to_call)
{
    const world w = world_for(usual_shape, _i);
    picks *instance = create_usual(HISTORY, 0, _i & ON_GPU, _i & IN_SLICES);
    for (int call = 1; call <= 4; call++) {
        assert_ok(run_on(&w, instance, PROCESS));
        ck_assert_int_eq(count_in(&w, OWNED), 9 * call);
    }
    int x[9], own[36], log[40];
    caller_copy(w.kinds[X], x, w.at[X], sizeof x);
    caller_copy(w.kinds[OWN], own, w.at[OWN], sizeof own);
    assert_ok(picks_read_log(instance, log, 40));
    for (int k = 0; k < 36; k++)
        ck_assert(own[k] == x[k % 9] && log[k] == x[k % 9]);
    assert_fails(run_on(&w, instance, PROCESS), HYC_ERROR_CAPACITY, "room for 45 items");
    assert_ok(picks_reset(instance));
    assert_ok(picks_write_seen(instance, &(int64_t){41}, 1));
    assert_fails(run_on(&w, instance, PROCESS), HYC_ERROR_STATE, "the count 'seen' is 41");
    picks_destroy(instance);
    free_world(&w);
}

TEST_GROUP(lists, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, random_calls_match_plain_loops, 0, FAULTY);
}

TEST_GROUP(long_lists, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, long_lists_match_plain_loops, 0, FAULTY);
}

TEST_GROUP(tools_and_errors, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, verify_and_tune_take_lists, 0, FAULTY);
    tcase_add_loop_test(tests, lists_stream_through_a_small_gpu, 0, 4);
    tcase_add_test(tests, only_live_items_cross);
    tcase_add_loop_test(tests, overflow_gives_the_number_needed, 0, WAYS);
    tcase_add_loop_test(tests, faults_fail_the_call, 0, WAYS);
    tcase_add_loop_test(tests, the_callers_counts_are_checked, 0, WAYS);
    tcase_add_loop_test(tests, a_list_that_is_state_grows_from_call_to_call, 0, WAYS);
}

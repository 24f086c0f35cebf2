/* Calls that alternate between a few shapes keep what was made for each. */
#include "api/instance.h"
#include "census_routines.h"
#include "tests/cases/workloads.h"

#include <stdlib.h>

static int plans_made;

static void count_plan(const struct hyc_plan_cache *, const struct hyc_plan *) {
    plans_made++;
}

static double as_guessed(const hyc_side *, double guessed) {
    return guessed;
}

static void set_up() {
    hyc_testing.call_cost = as_guessed;
    hyc_testing.inspect = count_plan;
}

static void tear_down() {
    hyc_testing = (hyc_test_knobs){};
}

/* The shapes grow, so memory is freed under the first ones. Then they come in another order. */
START_TEST(shapes_that_come_back_are_neither_planned_nor_allocated_again)
{
    const workload *workload = &workloads[_i / POLICIES];
    const size_t lengths[] = {70, 3000, 1, 70000};
    desk desk = open_desk(PLAIN_MEMORY, 70000);
    hyc_instance *instance = start(_i / POLICIES, policy_text(workload, _i % POLICIES), nullptr);
    for (unsigned call = 0; call < 8; call++)
        assert_ok(workload->call(instance, &desk, lengths[call % 4], call));
    plans_made = 0;
    for (unsigned call = 0; call < 8; call++) {
        assert_ok(workload->call(instance, &desk, lengths[call * 3 % 4], call));
        ck_assert_uint_eq(hyc_get_stats(instance).allocations, 0);
    }
    ck_assert_int_eq(plans_made, 0);
    hyc_destroy(instance);
    close_desk(&desk);
}
END_TEST

START_TEST(shapes_share_their_memory_and_its_cap)
{
    enum { CAP = 1 << 20 };
    const size_t lengths[] = {500000, 1000, 300000};
    desk desk = open_desk(PLAIN_MEMORY, lengths[0]);
    hyc_instance *instance = start(RIVER, "gpu, fall = cpu", &(hyc_options){.gpu_memory = CAP});
    for (unsigned call = 0; call < 12; call++) {
        plans_made = 0;
        assert_ok(call_river(instance, &desk, lengths[call % 3], call));
        ck_assert_uint_le(hyc_get_stats(instance).gpu_memory, CAP);
        ck_assert(call < 9 || plans_made == 0);
    }
    hyc_destroy(instance);
    close_desk(&desk);
}
END_TEST

static int handles_made, handles_held;

static void release_length(void *handle) {
    free(handle);
    handles_held--;
}

static hyc_status keep_the_length(int64_t n, hyc_call *call) {
    int64_t *length = hyc_kept(call);
    if (!length) {
        *(length = malloc(sizeof *length)) = n;
        hyc_keep(call, length, release_length);
        handles_made++;
        handles_held++;
    }
    return *length == n ? HYC_OK : hyc_fail(call, "another shape's handle");
}

static hyc_instance *start_census(hyc_device device) {
    static typeof(keep_the_length) *note = keep_the_length; // NOLINT(*-redundant-parentheses)
    hyc_instance *instance;
    assert_ok(hyc_create(&instance, &census_hyc_algorithm, nullptr,
                         (hyc_device[]){device, device, device, HYC_CPU},
                         &(hyc_options){.user = &note}));
    return instance;
}

/* Of n ones, which must be at the start of the desk. */
static int count_people(hyc_instance *instance, desk *desk, size_t n) {
    assert_ok(hyc_process(instance, &(census_Input){{array_at(desk, 0), n}},
                          &(census_Output){{array_at(desk, 1), 1}}));
    return *(int *)get_array(desk, 1, 1);
}

static desk desk_of_ones(memory_kind kind, size_t n) {
    desk desk = open_desk(kind, n);
    for (size_t i = 0; i < n; i++)
        ((int *)desk.draft)[i] = 1;
    put_array(&desk, 0, n);
    return desk;
}

/* A graph has the parameters by value, and the memory that a longer shape frees. */
START_TEST(graphs_last_until_their_parameters_or_their_memory_change)
{
    hyc_testing.tiny = true; /* so that they are recorded soon */
    desk desk = desk_of_ones(GPU_MEMORY, 2000);
    hyc_instance *instance = start_census(HYC_GPU);
    int expected = 0;
    for (int call = 0; call < 36; call++) {
        const census_Params params = {.padding = call % 2, .weight = call < 12 ? 1 : 3};
        const int n = call == 24 ? 2000 : 10;
        assert_ok(hyc_set_params(instance, &params));
        ck_assert_int_eq(count_people(instance, &desk, n), expected += n * params.weight);
        if (call % 12 < 2 || call % 12 >= 10)
            ck_assert_int_eq(instance->subject.ex->outcome.reused_graph, call % 12 >= 10);
    }
    hyc_destroy(instance);
    close_desk(&desk);
}
END_TEST

/* `auto` counts a few people on the CPU, and many on the GPU that they are on. */
START_TEST(state_follows_shapes_from_side_to_side)
{
    const int lengths[] = {10, 300000};
    desk desks[] = {desk_of_ones(PLAIN_MEMORY, lengths[0]), desk_of_ones(GPU_MEMORY, lengths[1])};
    hyc_instance *instance = start_census(HYC_AUTO);
    for (int call = 0, expected = 0; call < 10; call++) {
        const int k = call % 2;
        plans_made = 0;
        ck_assert_int_eq(count_people(instance, &desks[k], lengths[k]), expected += lengths[k]);
        ck_assert_int_eq(instance->subject.arguments.sides[1], k);
        ck_assert(call < 6 || plans_made == 0);
    }
    hyc_destroy(instance);
    close_desk(&desks[0]);
    close_desk(&desks[1]);
}
END_TEST

static hyc_instance *start_keeping_handles() {
    hyc_instance *instance = start_census(HYC_CPU);
    assert_ok(hyc_set_params(instance, &(census_Params){.notes = 1}));
    handles_made = handles_held = 0;
    return instance;
}

START_TEST(the_latest_shapes_each_keep_their_own_handle)
{
    desk desk = desk_of_ones(PLAIN_MEMORY, 100);
    hyc_instance *instance = start_keeping_handles();
    for (int call = 0; call < 3 * HYC_SHAPES_KEPT; call++)
        count_people(instance, &desk, call % HYC_SHAPES_KEPT);
    ck_assert_int_eq(handles_made, HYC_SHAPES_KEPT);
    for (int n = 50; n < 100; n++) {
        count_people(instance, &desk, 1);
        count_people(instance, &desk, n);
        ck_assert_int_eq(handles_held, HYC_SHAPES_KEPT);
    }
    ck_assert_int_eq(handles_made, HYC_SHAPES_KEPT + 50);
    if (_i == 0)
        assert_ok(hyc_reset(instance));
    if (_i == 1)
        assert_ok(hyc_write_state(instance, 2, &(int){}, &(size_t){1}));
    ck_assert_int_eq(handles_held, _i < 2 ? 0 : HYC_SHAPES_KEPT);
    hyc_destroy(instance);
    ck_assert_int_eq(handles_held, 0);
    close_desk(&desk);
}
END_TEST

START_TEST(large_shapes_crowd_others_off_the_shelf)
{
    hyc_testing.tiny = true;
    const size_t fills = hyc_default_limits(true).shelved / (2 * sizeof(int));
    const size_t lengths[] = {fills / 3, fills / 4, fills / 2, 2 * fills, 1};
    const int held[] = {1, 2, 3, 3, 3};
    desk desk = desk_of_ones(PLAIN_MEMORY, 2 * fills);
    hyc_instance *instance = start_keeping_handles();
    for (int k = 0; k < 5; k++) {
        count_people(instance, &desk, lengths[k]);
        ck_assert_int_eq(handles_held, held[k]);
    }
    hyc_destroy(instance);
    close_desk(&desk);
}
END_TEST

TEST_GROUP(shelf, NEEDS_DEVICE) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, shapes_that_come_back_are_neither_planned_nor_allocated_again, 0,
                        PUPPET * POLICIES);
    tcase_add_test(tests, shapes_share_their_memory_and_its_cap);
    tcase_add_test(tests, graphs_last_until_their_parameters_or_their_memory_change);
    tcase_add_test(tests, state_follows_shapes_from_side_to_side);
    tcase_add_loop_test(tests, the_latest_shapes_each_keep_their_own_handle, 0, 3);
    tcase_add_test(tests, large_shapes_crowd_others_off_the_shelf);
}

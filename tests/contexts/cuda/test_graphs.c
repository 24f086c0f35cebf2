/* The mock fails any test that begins a stream capture. */
#include "tests/contexts/cuda/calls.h"

START_TEST(a_repeated_body_becomes_a_graph_without_capture)
{
    ledger *self = create_on(0);
    assert_ok(ledger_set_policy(self, &(ledger_Policy){.post = HYC_GPU, .audit = HYC_CPU}));
    repeat_until_graph(self, 0, amounts, totals);
    ck_assert_int_gt(live_objects(0, EXECUTABLE_GRAPH), 0);
    destroy_in_place(self);
}
END_TEST

/* In GPU memory, then in pinned memory. */
START_TEST(a_new_array_at_an_old_address_does_not_get_its_graph)
{
    cudaError_t (*allocate)(void **, size_t) = _i ? cudaMallocHost : cudaMalloc;
    cudaError_t (*release)(void *) = _i ? cudaFreeHost : cudaFree;
    void *in, *out, *again;
    allocate(&in, sizeof(float[SMALL]));
    cudaMalloc(&out, sizeof(float[SMALL]));
    ledger *self = create_on(0);
    repeat_until_graph(self, 0, in, out);

    release(in);
    allocate(&again, sizeof(float[SMALL]));
    ck_assert_ptr_eq(again, in);
    int launches = mock_gpus[0].graph_launches;
    assert_ok(
        ledger_process(self, &(ledger_Input){{again, SMALL}}, &(ledger_Output){{out, SMALL}}));
    ck_assert_int_eq(mock_gpus[0].graph_launches, launches);
    repeat_until_graph(self, 0, again, out);
    destroy_in_place(self);
}
END_TEST

TEST_GROUP(graphs, NEEDS_NOTHING) {
    tcase_add_checked_fixture(tests, start_mock, nullptr);
    tcase_add_test(tests, a_repeated_body_becomes_a_graph_without_capture);
    tcase_add_loop_test(tests, a_new_array_at_an_old_address_does_not_get_its_graph, 0, 2);
}

/* The host's side of a kernel that appends, which the simulated device never runs. */
#include "sift.h"
#include "tests/contexts/cuda/calls.h"

/* Verify runs one routine at a time, so the chain's kernel is launched without its list. No kernel
 * runs, so the devices disagree. */
START_TEST(verify_launches_part_of_a_chain_that_appends)
{
    sift *self;
    int count;
    amounts[0] = 1;
    assert_ok(sift_create(&self, nullptr, &(sift_Policy){HYC_GPU, HYC_GPU}, nullptr));
    assert_fails(sift_verify(self, &(sift_Input){{amounts, SMALL}},
                             &(sift_Output){{&count, 1}, {totals, SMALL}}, nullptr),
                 HYC_ERROR_VERIFY, "twice");
    ck_assert_int_gt(mock_gpus[0].launches, 0);
    sift_destroy(self);
}
END_TEST

TEST_GROUP(lists, NEEDS_NOTHING) {
    tcase_add_checked_fixture(tests, start_mock, nullptr);
    tcase_add_test(tests, verify_launches_part_of_a_chain_that_appends);
}

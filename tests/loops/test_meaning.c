/* Maths means the same in bodies, helpers and stubs on both devices, and fusion changes no value.
 */
#pragma GCC diagnostic push /* a caller has plain C, in which the helpers are wrong */
#pragma GCC diagnostic ignored "-Wabsolute-value"
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#include "meaning.h"
#pragma GCC diagnostic pop

#include "tests/loops/arrays.h"
#include "tests/support/support.h"

#ifdef abs
#error "the macros for helpers have reached a caller"
#endif

static const char *const policies[] = {"cpu", "gpu", "gpu,multiply=cpu,square_again=cpu"};

/* One block of the GPU takes the loop at the first size, and packs begin at the second. */
static const size_t counts[] = {1001, 600011};

START_TEST(every_value_is_that_of_the_plain_reading)
{
    const double right[QUESTIONS] = {0.75,  2e10,       4,  2, 0,
                                     -0.75, 0.31640625, 1,  1, -0.75,
                                     -2,    4,          -2, 2, sin(-0.75) - 2 * cos(-0.75)};
    const size_t n = counts[_i % COUNT_OF(counts)];
    float *u = NEW_ARRAY(float, n), *uu = NEW_ARRAY(float, n);
    float *twice = NEW_ARRAY(float, n), *looped = NEW_ARRAY(float, n);
    double *v = NEW_ARRAY(double, n), *vv = NEW_ARRAY(double, n),
           *errors = NEW_ARRAY(double, 5 * n);
    for (size_t k = 0; k < n; k++) {
        v[k] = 1 + (double)k / (double)n;
        u[k] = (float)v[k];
        vv[k] = v[k] * v[k];
        uu[k] = u[k] * u[k];
    }
    double answers[3][QUESTIONS];
    long double host;
    meaning_Params params = meaning_default_params();
    params.huge = -INFINITY;
    params.rounds = 5;
    meaning_Policy policy;
    meaning *instance;
    assert_ok(meaning_parse_policy(&policy, policies[_i / COUNT_OF(counts)]));
    assert_ok(meaning_create(&instance, &params, &policy, nullptr));
    assert_ok(meaning_process(instance, &(meaning_Input){{u, n}, {uu, n}, {v, n}, {vv, n}},
                              &(meaning_Output){.in_body = {answers[0], QUESTIONS},
                                                .in_helper = {answers[1], QUESTIONS},
                                                .in_stub = {answers[2], QUESTIONS},
                                                .host = {&host, 1},
                                                .errors = {errors, {n, 5}},
                                                .twice = {twice, n},
                                                .looped = {looped, n}}));
    for (int place = 0; place < COUNT_OF(answers); place++)
        for (int k = 0; k < QUESTIONS; k++)
            ck_assert_msg(fabs(answers[place][k] - right[k]) < 1e-12,
                          "place %d, question %d: %.17g", place, k, answers[place][k]);
    ck_assert(host == 7);
    for (size_t k = 0; k < 5 * n; k++)
        assert_element(errors, k, 0);
    for (size_t k = 0; k < n; k++) {
        assert_element(twice, k, 0);
        assert_element(looped, k, 0);
    }
    meaning_destroy(instance);
    free_arrays();
}
END_TEST

TEST_GROUP(meaning, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, every_value_is_that_of_the_plain_reading, 0,
                        COUNT_OF(policies) * COUNT_OF(counts));
}

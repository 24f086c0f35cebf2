/* A point's result is the same in any place of a vector, a row or a slice. */
#include "tests/loops/arrays.h"
#include "tests/support/support.h"
#include "vectors.h"

enum { PERIOD = 37 };

static const struct {
    size_t planes, rows, cols;
    int threads;
} cases[] = {{1, 1, 1, 1},   {1, 1, 999, 1},  {3, 700, 1, 1},  {5, 333, 3, 2},
             {40, 3, 15, 1}, {2, 90, 127, 3}, {3, 401, 131, 3}};

static float input_at(size_t k) {
    return 0.07F * (float)(1 + k % PERIOD);
}

/* The vector functions are within 4 ulp each. */
#define assert_periodic(array, k, exact, tolerance)                                                \
    do {                                                                                           \
        assert_element(array, k, (array)[(k) % PERIOD]);                                           \
        if ((k) < PERIOD)                                                                          \
            ck_assert_double_eq_tol((array)[k], exact, tolerance);                                 \
    } while (false)

START_TEST(equal_inputs_give_equal_bits)
{
    const size_t planes = cases[_i].planes, rows = cases[_i].rows, cols = cases[_i].cols;
    const size_t n = planes * rows * cols;
    float *x = NEW_ARRAY(float, n), *curve = NEW_ARRAY(float, n);
    float *drawn = NEW_ARRAY(float, n), *wave = NEW_ARRAY(float, n);
    float *pair = NEW_ARRAY(float, 2 * n);
    double *bell = NEW_ARRAY(double, n);
    int *place = NEW_ARRAY(int, n);
    for (size_t k = 0; k < n; k++)
        x[k] = input_at(k);
    vectors *instance;
    assert_ok(
        vectors_create(&instance, nullptr, nullptr, &(hyc_options){.threads = cases[_i].threads}));
    assert_ok(vectors_process(instance, &(vectors_Input){{x, {planes, rows, cols}}, {x, n}},
                              &(vectors_Output){.curve = {curve, {planes, rows, cols}},
                                                .bell = {bell, {planes, rows, cols}},
                                                .place = {place, {planes, rows, cols}},
                                                .drawn = {drawn, n},
                                                .pair = {pair, {n, 2}},
                                                .wave = {wave, n}}));
    for (size_t k = 0; k < n; k++) {
        const double v = x[k];
        const size_t row = k / cols, position = row / rows * 1000000 + row % rows * 1000 + k % cols;
        assert_periodic(curve, k, v > 1 ? log(v) * pow(v, 1.7) : sin(v) + 2 * cos(v), 1e-5);
        assert_periodic(bell, k, exp(-v * v), 1e-15);
        assert_periodic(wave, k, sin(v), 1e-6);
        assert_element(pair, 2 * k, pair[2 * (k % PERIOD)]);
        assert_element(pair, 2 * k + 1, v);
        if (k < PERIOD)
            ck_assert_double_eq_tol(pair[2 * k], exp(v), 1e-5);
        const bool at_border = k % cols == 0 || k % cols + 2 >= cols || row % rows == rows - 1;
        assert_element(place, k, at_border ? -(double)position : (double)position);
        assert_element(drawn, k, k % 2 ? -v : v);
    }
    vectors_destroy(instance);
    free_arrays();
}
END_TEST

TEST_GROUP(vectors, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, equal_inputs_give_equal_bits, 0, COUNT_OF(cases));
}

/* A body's loop gives the same results in lockstep as it would for each index by itself. */
#include "gangs.h"
#include "tests/loops/arrays.h"
#include "tests/support/support.h"

#include <hycuda/random.h>
#include <limits.h>

enum { PERIOD = 11 };

static const struct {
    size_t rows, cols;
    int most, threads;
} cases[] = {{1, 1, 9, 1},    {3, 17, 0, 1},   {2, 65, 3, 2},
             {7, 300, 41, 3}, {257, 20, 1, 2}, {90, 70, 1, 3}};

/* Gives its term of the total. */
static int64_t escape(int seed, int most, int marks[2]) {
    int64_t total = 1;
    int before = seed, last = 1, steps = 0;
    while (seed % 7 && steps++ < most) {
        const int next = (before + last) % 101;
        if (next % 3 == 0) {
            last++;
        } else if (next == seed % 50) {
            break;
        } else if (next == 97) {
            return total + next;
        } else {
            total += next;
            before = last;
            last = next;
        }
    }
    marks[1] = seed % 7 ? 1000 * steps + last : 0;
    return total;
}

static double shade(int own, int value, int most) {
    double tinge = 0;
    for (int k = 1; k <= most; k++)
        tinge = tinge / 2 + exp(0.01 * (value - k));
    while (tinge > 0.3 + 0.5 * own)
        tinge -= 0.25;
    return tinge;
}

static uint32_t wander(size_t stream, int most) {
    hyc_rng g = hyc_rng_start(5, stream);
    uint32_t sum = hyc_rng_bits(&g);
    for (int k = 0; k < most; k++)
        sum = 3 * sum + hyc_rng_bits(&g) + k;
    return sum;
}

static void check_pairs(size_t rows, size_t cols, const int *votes, const int *image,
                        const int *least, const int *where) {
    for (size_t x = 0; x < cols; x++) {
        int best = INT_MAX, best_row = -1;
        for (int y = 0; y < (int)rows; y++) {
            int sum = y % 2;
            for (int k = 0; k < (int)rows; k++)
                sum += votes[x * rows + k] * (k - y) % 5 + image[k * cols + x];
            best_row = sum < best ? y : best_row;
            best = sum < best ? sum : best;
        }
        assert_element(least, x, best);
        assert_element(where, x, best_row);
    }
}

typedef struct folds {
    int64_t bins[5][2], sums[2];
    int peaks[4];
    float spans[3];
} folds;

static void tally(folds *all, int seed, int most) {
    for (int k = 0; k < most; k++) {
        const int root = (int)sqrt(seed + k);
        if (root % 3)
            all->bins[root % 5][k % 2] -= k;
        else
            all->peaks[root % 4] = seed;
    }
}

/* Gives the index's element of `trail`. */
static int climb(folds *all, int index, int most) {
    int ones = 0;
    for (int left = index; left > most; left /= 2) {
        all->sums[0] += left;
        ones += left % 2;
        all->spans[(int)sqrt(left) % 3] += 2;
    }
    all->sums[1]++;
    return ones;
}

/* The seeds count up from 1. */
static void check_folds(size_t rows, size_t cols, int most, const folds *found, const int *trail) {
    folds expected = {.peaks = {INT_MIN, INT_MIN, INT_MIN, INT_MIN}};
    for (size_t k = 0; k < rows * cols; k++) {
        tally(&expected, (int)k + 1, most);
        assert_element(trail, k, climb(&expected, (int)k, most));
    }
    for (size_t gap = 1; gap < rows; gap++)
        expected.spans[(int)sqrt((double)gap) % 3] += (float)(cols * (rows - gap));
    ck_assert_mem_eq(found, &expected, offsetof(folds, spans) + sizeof expected.spans);
}

START_TEST(each_index_takes_its_own_way)
{
    const size_t rows = cases[_i].rows, cols = cases[_i].cols, n = rows * cols;
    const int most = cases[_i].most;
    int *seed = NEW_ARRAY(int, n), *image = NEW_ARRAY(int, n), *marks = NEW_ARRAY(int, 2 * n);
    float *tinge = NEW_ARRAY(float, n);
    uint32_t *walks = NEW_ARRAY(uint32_t, n);
    int *least = NEW_ARRAY(int, cols), *where = NEW_ARRAY(int, cols);
    int *trail = NEW_ARRAY(int, n), *steps = NEW_ARRAY(int, n), *drift = NEW_ARRAY(int, n);
    int64_t total;
    folds folded;
    for (size_t k = 0; k < n; k++) {
        seed[k] = marks[2 * k + 1] = (int)k + 1;
        image[k] = (int)(k % PERIOD);
    }
    gangs *instance;
    assert_ok(gangs_create(&instance, &(gangs_Params){.most = most}, nullptr,
                           &(hyc_options){.threads = cases[_i].threads}));
    const gangs_Input in = {{seed, n}, {image, {rows, cols}}, {seed, {cols, rows}}};
    const gangs_Output out = {{marks, {n, 2}},
                              {&total, 1},
                              {tinge, {rows, cols}},
                              {walks, n},
                              {least, cols},
                              {where, cols},
                              {*folded.bins, {5, 2}},
                              {folded.peaks, 4},
                              {folded.spans, 3},
                              {folded.sums, 2},
                              {trail, n},
                              {steps, n},
                              {drift, {rows, cols}}};
    assert_ok(gangs_process(instance, &in, &out));
    for (size_t k = 0; k < n; k++) {
        int expected[2] = {seed[k], 0};
        const bool at_edge = k % cols == cols - 1;
        total -= escape(seed[k], most, expected);
        assert_element(marks, 2 * k, expected[0]);
        assert_element(marks, 2 * k + 1, expected[1]);
        assert_element(steps, k, seed[k] + (seed[k] % 9 ? 2 * collatz(k, most) + most : 0));
        assert_element(drift, k, k < cols ? 0 : drift[k - cols] + image[k]);
        assert_element(walks, k, wander(k, most));
        if (k < PERIOD || at_edge)
            ck_assert_double_eq_tol(tinge[k], shade(image[k], image[k + !at_edge], most), 1e-5);
        else
            assert_element(tinge, k, tinge[k % PERIOD]);
    }
    ck_assert_int_eq(total, 0);
    check_pairs(rows, cols, seed, image, least, where);
    check_folds(rows, cols, most, &folded, trail);
    assert_ok(gangs_set_params(instance, &(gangs_Params){.most = 16, .stray = 1}));
    assert_fails(gangs_process(instance, &in, &out), HYC_ERROR_ROUTINE,
                 "subscript 1 of 'bins' is 5");
    assert_contains(hyc_last_error(), "gangs.hycuda:67");
    gangs_destroy(instance);
    free_arrays();
}
END_TEST

TEST_GROUP(gangs, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, each_index_takes_its_own_way, 0, COUNT_OF(cases));
}

/* Subscripts, ranges, rounds and conditions mean what the same loops do in plain C. */
#include "subscripts.h"
#include "tests/loops/arrays.h"
#include "tests/support/support.h"

#include <string.h>

enum { A, KEYS, OUT, FLIP, PLANES, DEEP, PAIRS, FOUR, BINS, LINE, TOTAL, SPOTS, ARRAYS };
enum { CLAMP = 1, WRAP, MIRROR, ZERO, MEANINGS = 16 };

typedef struct world {
    int rows, cols, n;
    int *at[ARRAYS];
    size_t lengths[ARRAYS];
} world;

static const struct {
    int rows, cols, n;
} shapes[] = {{1, 1, 1}, {2, 7, 5}, {67, 45, 9}, {0, 3, 2}, {601, 503, 2}};

static const char *const policies[] = {"cpu", "gpu"};

static world new_world(int rows, int cols, int n) {
    const size_t grid = (size_t)rows * cols;
    world w = {rows, cols, n,
               .lengths = {grid, n, grid, grid, 3 * grid, n * grid, 2 * grid, 6 * grid, 8, n, 1,
                           2 * (size_t)n}};
    for (int array = 0; array < ARRAYS; array++) {
        w.at[array] = NEW_ARRAY(int, w.lengths[array]);
        for (size_t k = 0; k < w.lengths[array]; k++)
            w.at[array][k] = (int)((k * 37 + 11 * (size_t)array + 1) % 101);
    }
    return w;
}

static hyc_status run_on(const world *w, subscripts *instance, placement where, bool verify) {
    void *lent[ARRAYS];
    for (int array = 0; array < ARRAYS; array++)
        lent[array] = LEND(where, w->at[array], w->lengths[array]);
    const size_t rows = w->rows, cols = w->cols, n = w->n;
    const subscripts_Input in = {{lent[A], {rows, cols}}, {lent[KEYS], n}};
    const subscripts_Output out = {{lent[OUT], {rows, cols}},
                                   {lent[FLIP], {cols, rows}},
                                   {lent[PLANES], {3, rows, cols}},
                                   {lent[DEEP], {n, rows, cols}},
                                   {lent[PAIRS], {rows, cols, 2}},
                                   {lent[FOUR], {2, rows, 3, cols}},
                                   {lent[BINS], {4, 2}},
                                   {lent[LINE], n},
                                   {lent[TOTAL], 1},
                                   {lent[SPOTS], n}};
    const hyc_status status = verify ? subscripts_verify(instance, &in, &out, nullptr)
                                     : subscripts_process(instance, &in, &out);
    take_back();
    return status;
}

static subscripts *create(const char *placements, subscripts_Params params) {
    subscripts_Policy policy;
    subscripts *instance;
    assert_ok(subscripts_parse_policy(&policy, placements));
    assert_ok(subscripts_create(&instance, &params, &policy, nullptr));
    return instance;
}

/* One step at a time, to share nothing with the code under test. */
static int fold_back(int rule, int at, int extent) {
    while (at < 0 || at >= extent) {
        if (rule == CLAMP || extent == 1)
            at = at < 0 ? 0 : extent - 1;
        else if (rule == WRAP)
            at += at < 0 ? extent : -extent;
        else
            at = at < 0 ? -at : 2 * (extent - 1) - at;
    }
    return at;
}

static int edge(const world *w, int rule, int y, int x) {
    if (rule == ZERO && (y < 0 || y >= w->rows || x < 0 || x >= w->cols))
        return 0;
    return w->at[A][fold_back(rule, y, w->rows) * w->cols + fold_back(rule, x, w->cols)];
}

static void expect_some(const world *w, int y, int x) {
    const int grid = w->rows * w->cols, k = y * w->cols + x;
    const int a = w->at[A][k], assigned = a % 3 != 0;
    w->at[FLIP][x * w->rows + y] = assigned * a;
    for (int q = 0; q < 3; q++)
        w->at[PLANES][q * grid + k] = assigned * (q < 2) * (a + q);
    for (int q = 0; q < w->n; q++)
        w->at[DEEP][q * grid + k] = assigned * (q == w->n - 1) * a;
    for (int q = 0; q < 2; q++)
        w->at[PAIRS][2 * k + q] = assigned * q * a;
}

static void expect_box(const world *w, int y, int x) {
    int *out = &w->at[OUT][y * w->cols + x];
    *out = 0;
    for (int v = -2; v <= 2; v++)
        for (int h = v; h < 2; h++)
            *out += edge(w, MIRROR, y + v, x + h);
    for (int h = 0; h < w->cols; h += 2)
        *w->at[TOTAL] += w->at[A][y * w->cols + h] % 2;
}

static void expect_in_grid(const world *w, subscripts_Params p, int y, int x) {
    const int rows = w->rows, cols = w->cols, k = y * cols + x, pair = 2 * k;
    const int *a = w->at[A];
    int *out = &w->at[OUT][k];
    switch (p.which) {
    case 0:
        *out += 2 * a[k];
        break;
    case CLAMP:
    case WRAP:
    case MIRROR:
    case ZERO:
        *out = AROUND(edge(w, p.which, y + p.dy, x + p.dx), edge(w, p.which, y - 1, x + 1),
                      edge(w, p.which, y + 1, x - 1));
        break;
    case 5:
        *out =
            y > 0 ? a[y * cols - 1 - x] + a[y / 2 * cols + x] - a[k - x / 2] * a[k - x + x / 3] : 0;
        break;
    case 6:
        *out = a[x] + y;
        break;
    case 7:
        expect_some(w, y, x);
        break;
    case 8:
        w->at[PLANES][x % 3 * rows * cols + k] += w->at[FLIP][x * rows + y]++;
        w->at[PAIRS][pair] += w->at[PAIRS][pair + 1];
        break;
    case 9:
        *out = y < rows / 2 && x < 3 ? a[k] : 0;
        for (int q = 0; q < 6; q++)
            w->at[FOUR][((q / 3 * rows + y) * 3 + q % 3) * cols + x] =
                ((q / 3 * 1000 + y) * 10 + q % 3) * 1000 + x;
        break;
    case 11:
        w->at[FLIP][x / 2 * rows + y] += a[k] + a[0];
        break;
    case 13:
        *out += y > 0 && x > 0 ? a[k - cols] - a[k - 1] + a[k] : 0;
        break;
    case 14:
        *out = x < y ? a[k] : 0;
        break;
    case 15:
        expect_box(w, y, x);
        break;
    default:
        break;
    }
}

static void expect_reductions(const world *w) {
    int (*bins)[2] = memset(w->at[BINS], 0, sizeof(int[4][2]));
    const int *keys = w->at[KEYS];
    for (int i = 0; i < w->n; i++) {
        bins[keys[i] % 4][0] += 2;
        bins[keys[i] % 4][1] -= i % 2 ? 1 : keys[i];
        *w->at[TOTAL] += 2 * keys[i];
    }
    for (int i = 0; i < w->n; i++)
        if (-keys[i] < bins[keys[i] % 4][1])
            bins[keys[i] % 4][1] = -keys[i];
}

static void expect_spots(const world *w) {
    const int *keys = w->at[KEYS];
    for (int i = 0, k = 0; i < w->n; i++) {
        w->at[SPOTS][k++] = i + 1 < w->n ? keys[keys[i + 1] % w->n] : 0;
        w->at[SPOTS][k++] = keys[keys[i] % w->n];
    }
}

static void expect_rounds(const world *w) {
    *w->at[TOTAL] = -1124; /* `note` runs in rounds 0, 1 and 3 */
    for (int k = 0; k < 3; k++)
        for (int j = k; j < 3; j++)
            for (int i = 0; i < w->n; i++)
                w->at[LINE][i] = 3 * w->at[LINE][i] + k * 10 + j;
}

static void expect_windows(const world *w) {
    int *line = w->at[LINE];
    for (int i = 0; i < w->n; i++) {
        const int end = i + *w->at[TOTAL] % 3 + w->at[KEYS][i] / (i + 1);
        line[i] = 0;
        for (int t = i < 2 ? 0 : i - 2; t < end && t < w->n; t++)
            line[i] += w->at[KEYS][t];
    }
    for (int k = 0; k < 4; k++)
        for (int i = k + 1; i < w->n; i++)
            line[i] += line[k] % 5;
}

static void check_meaning(int shape, const char *policy, subscripts_Params params) {
    static void (*const beside_grid[MEANINGS])(const world *) = {
        [10] = expect_reductions, [11] = expect_spots, [12] = expect_rounds, [14] = expect_windows};
    const world found = new_world(shapes[shape].rows, shapes[shape].cols, shapes[shape].n);
    const world right = new_world(found.rows, found.cols, found.n);
    if (params.which == 15)
        *right.at[TOTAL] = 0;
    for (int y = 0; y < right.rows; y++)
        for (int x = 0; x < right.cols; x++)
            expect_in_grid(&right, params, y, x);
    if (beside_grid[params.which])
        beside_grid[params.which](&right);

    subscripts *instance = create(policy, params);
    assert_ok(run_on(&found, instance, shape % 2 ? ON_DEVICE : IN_PLAIN_MEMORY, false));
    for (int array = 0; array < ARRAYS; array++) {
        const char *name = text("array %d of shape %d", array, shape);
        for (size_t k = 0; k < right.lengths[array]; k++)
            assert_element_is(name, k, found.at[array][k], right.at[array][k]);
    }
    subscripts_destroy(instance);
    free_arrays();
}

START_TEST(a_routine_gives_what_plain_loops_give)
{
    for (int shape = 0; shape < COUNT_OF(shapes); shape++)
        check_meaning(shape, policies[_i / MEANINGS],
                      (subscripts_Params){.which = _i % MEANINGS, .dy = -2, .dx = 3});
}
END_TEST

START_TEST(verify_accepts_the_views_that_subscripts_give)
{
    const world w = new_world(67, 45, 9);
    subscripts *instance = create("cpu", (subscripts_Params){.which = _i, .dy = 1});
    assert_ok(run_on(&w, instance, IN_PLAIN_MEMORY, true));
    subscripts_destroy(instance);
    free_arrays();
}
END_TEST

START_TEST(an_edge_rule_holds_at_any_distance)
{
    static const int distances[] = {-1000, -13, -7, -3, -2, -1, 0, 1, 2, 6, 12, 14, 999};
    for (int shape = 0; shape < 2; shape++)
        for (int k = 0; k < COUNT_OF(distances); k++)
            check_meaning(shape, policies[_i / 4],
                          (subscripts_Params){
                              .which = CLAMP + _i % 4, .dy = -distances[k], .dx = distances[k]});
}
END_TEST

static const struct {
    int which, wrong, right;
    const char *message;
} strays[] = {
    {20, 1, 0, "subscripts.hycuda:72: out of range: subscript 2 of 'a' is 7, and its extent is 7"},
    {20, -1, 0, "subscript 2 of 'a' is -1"},
    {21, 3, 2, "subscript 1 of 'planes' is 3, and its extent is 3"},
    {22, 4, 3, "subscript 1 of 'bins' is 4"},
    {23, 1, 0, "subscripts.hycuda:75: out of range: the subscript of 'keys' is 5"},
    {24, -1, 9, "the subscript of 'line' is -1"},
    {25, 0, 1, "it divides by zero"},
};

START_TEST(a_subscript_out_of_range_fails_the_call_alone)
{
    const int stray = _i % COUNT_OF(strays);
    const world w = new_world(2, 7, 5);
    subscripts_Params params = {.which = strays[stray].which, .at = strays[stray].wrong};
    subscripts *instance = create(policies[_i / COUNT_OF(strays)], params);
    assert_fails(run_on(&w, instance, ON_DEVICE, false), HYC_ERROR_ROUTINE, strays[stray].message);
    params.at = strays[stray].right;
    assert_ok(subscripts_set_params(instance, &params));
    assert_ok(run_on(&w, instance, ON_DEVICE, false));
    subscripts_destroy(instance);
    free_arrays();
}
END_TEST

TEST_GROUP(subscripts, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, a_routine_gives_what_plain_loops_give, 0,
                        COUNT_OF(policies) * MEANINGS);
    tcase_add_loop_test(tests, verify_accepts_the_views_that_subscripts_give, 0, MEANINGS);
    tcase_add_loop_test(tests, an_edge_rule_holds_at_any_distance, 0, COUNT_OF(policies) * 4);
    tcase_add_loop_test(tests, a_subscript_out_of_range_fails_the_call_alone, 0,
                        COUNT_OF(policies) * COUNT_OF(strays));
}

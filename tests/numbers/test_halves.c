/* halves.hycuda against the C compiler's own conversions. */
#include "halves.h"
#include "tests/numbers/arrays.h"

#include <string.h>

DEFINE_SUBJECT(halves)

enum { PATTERNS = 1 << 16, N = 3 * PATTERNS, ROWS = 35, COLS = 300 };

static float given[N], back[N];
static hyc_half half[N], a[ROWS][COLS], u[ROWS][COLS], product[ROWS][ROWS], total, peak;
static hyc_bfloat16 brain[N], rowwise[ROWS][COLS], least[4];

static void expect(const char *what, float actual, float expected) {
    if (hyc_bits_of(actual) != hyc_bits_of(expected) && !(isnan(actual) && isnan(expected)))
        ck_abort_msg("%s is %a, not %a", what, actual, expected);
}

/* Ties between halves, ties between bfloat16s, and values just past a tie. */
static void fill() {
    FOR(k, PATTERNS) {
        const float tie = (hyc_half_value(k) + hyc_half_value(k + 1)) / 2;
        given[3 * k] = k == 0x7BFF ? 65520 : tie;
        given[3 * k + 1] = hyc_float_of((uint32_t)k << 16 | 0x8000);
        given[3 * k + 2] = nextafterf(tie, k % 4 < 2 ? 0 : 1e9F);
    }
    FOR(y, ROWS)
        FOR(x, COLS) {
            u[y][x] = a[y][x] = (hyc_half)((float)(1 + pick(500)) / 128);
            rowwise[y][x] = (hyc_bfloat16)(float)y;
        }
}

static void check_rounding() {
    FOR(k, N) {
        expect("half", half[k], (hyc_half)given[k]);
        expect("brain", brain[k], (hyc_bfloat16)given[k]);
        expect("back", back[k], 4 * (float)(hyc_half)given[k]);
    }
    FOR(y, ROWS)
        FOR(x, COLS) {
            const float value = a[y][x], term = x % 2 ? value * 1.5F : sqrtf(value) + 0.25F;
            expect("rowwise", rowwise[y][x],
                   (hyc_bfloat16)((float)(hyc_bfloat16)((float)y + term) + 1));
        }
}

/* In 16 bits these sums would stop growing. */
static void check_reductions() {
    const float slack = current->purpose == TO_VERIFY ? 1e-3F : 4.9e-4F;
    float sum = 0, lowest[] = {INFINITY, INFINITY, INFINITY, INFINITY};
    FOR(i, ROWS) {
        FOR(x, COLS) {
            sum += a[i][x];
            lowest[x % 3] = fminf(lowest[x % 3], (float)a[i][x] + (float)x);
        }
        FOR(j, ROWS) {
            double dot = 0;
            FOR(k, COLS)
                dot += (double)a[i][k] * a[j][k];
            ck_assert_double_eq_tol((double)product[i][j], dot, slack * dot);
        }
    }
    expect("total", total, (hyc_half)sum);
    FOR(k, COUNT_OF(least))
        expect("least", least[k], (hyc_bfloat16)lowest[k]);
}

static void check_sweep() {
    static float now[ROWS][COLS], next[ROWS][COLS];
    float most = 0;
    FOR(y, ROWS)
        FOR(x, COLS)
            now[y][x] = a[y][x];
    FOR(step, params.steps) {
        most = 0;
        FOR(y, ROWS)
            FOR(x, COLS) {
                next[y][x] = (hyc_half)((now[y - (y > 0)][x] + now[y + (y < ROWS - 1)][x] +
                                         now[y][x - (x > 0)] + now[y][x + (x < COLS - 1)]) /
                                        4);
                most = fmaxf(most, now[y][x]);
            }
        memcpy(now, next, sizeof now);
    }
    FOR(y, ROWS)
        FOR(x, COLS)
            expect("u", u[y][x], now[y][x]);
    expect("peak", peak, most);
}

START_TEST(each_store_rounds_to_nearest_even)
{
    start(_i);
    fill();
    in = (halves_Input){{LEND(given), N}, {LEND(a), {ROWS, COLS}}};
    out = (halves_Output){{LEND(half), N},
                          {LEND(brain), N},
                          {LEND(back), N},
                          {LEND(rowwise), {ROWS, COLS}},
                          {LEND(total), 1},
                          {LEND(least), COUNT_OF(least)},
                          {LEND(product), {ROWS, ROWS}},
                          {LEND(u), {ROWS, COLS}},
                          {LEND(peak), 1}};
    assert_ok(process());
    take_back();
    check_rounding();
    check_reductions();
    check_sweep();
    stop();
}
END_TEST

TEST_GROUP(sixteen_bits, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, each_store_rounds_to_nearest_even, 0, SETTINGS);
}

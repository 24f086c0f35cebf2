/* signals.hycuda against C's own complex arithmetic and library, in double. */
#include "signals.h"
#include "tests/numbers/arrays.h"

#include <string.h>

DEFINE_SUBJECT(signals)

/* The rows are long enough for a product's sums to go on in double. */
enum { ROWS = 17, COLS = 1100, ANSWERS = 12, BINS = 4 };

static hyc_cfloat z[ROWS][COLS], u[ROWS][COLS], total, bins[BINS], product[ROWS][ROWS];
static hyc_cdouble w[COLS][ROWS], answers[ROWS][COLS][ANSWERS], exact, along[COLS];

static void expect(const char *what, hyc_cdouble actual, hyc_cdouble expected, double scale) {
    if (!(cabs(actual - expected) <= 2e-6 * (cabs(expected) + scale)))
        ck_abort_msg("%s is %g%+gi, not %g%+gi", what, creal(actual), cimag(actual),
                     creal(expected), cimag(expected));
}

static void check_maths(int64_t y, int64_t x) {
    const hyc_cdouble f = z[y][x], d = w[x][y];
    const hyc_cdouble expected[ANSWERS] = {
        f * d + 0.5 - 2 * I,          f / d - 2 / f,
        cexp(f) + cexp(I * cimag(f)), clog(d) + carg(d),
        csqrt(f) * csqrt(-d),         2 * cabs(f) + cabs(d),
        conj(f) - I * d / 2,          24 + 20 * I,
        creal(f) > 0 ? f * d - 1 : 0, 3 + 8 * (d == 1),
        (x % 2 ? 2 : I) * creal(f),
    };
    FOR(k, ANSWERS)
        expect((char[]){(char)('a' + k), 0}, answers[y][x][k], expected[k], 4);
}

static void check_sums() {
    hyc_cdouble by_bin[BINS] = {};
    FOR(x, COLS) {
        hyc_cdouble sum = 0;
        FOR(y, ROWS) {
            by_bin[x % BINS] += (hyc_cdouble)z[y][x] * z[y][x];
            sum += w[x][y];
        }
        expect("along", along[x], sum, 0);
    }
    FOR(k, BINS)
        expect("bins", bins[k], by_bin[k], 0);
    expect("total", total, by_bin[0] + by_bin[1] + by_bin[2] + by_bin[3], ROWS * COLS);
    expect("exact", exact, by_bin[0] + by_bin[1] + by_bin[2] + by_bin[3], 0);
    FOR(i, ROWS)
        FOR(j, ROWS) {
            hyc_cdouble sum = 0;
            FOR(k, COLS)
                sum += z[i][k] * conj(z[j][k]);
            expect("product", product[i][j], sum, COLS);
        }
}

static void check_sweep() {
    static hyc_cdouble now[ROWS][COLS], next[ROWS][COLS];
    FOR(y, ROWS)
        FOR(x, COLS)
            now[y][x] = z[y][x];
    FOR(step, params.steps) {
        FOR(y, ROWS)
            FOR(x, COLS)
                next[y][x] =
                    now[y][x] +
                    I / 8 *
                        (now[(y + ROWS - 1) % ROWS][x] + now[(y + 1) % ROWS][x] +
                         now[y][(x + COLS - 1) % COLS] + now[y][(x + 1) % COLS] - 4 * now[y][x]);
        memcpy(now, next, sizeof now);
    }
    FOR(y, ROWS)
        FOR(x, COLS)
            expect("u", u[y][x], now[y][x], 8);
}

START_TEST(agree_with_c)
{
    start(_i);
    FOR(y, ROWS)
        FOR(x, COLS) {
            u[y][x] = z[y][x] = hyc_complex(pick(8) / 2.0 - 1.75, pick(9) / 4.0 - 0.5);
            w[x][y] = hyc_complex(pick(3) * 2 - 3, pick(5) - 2);
        }
    in = (signals_Input){{LEND(z), {ROWS, COLS}}, {LEND(w), {COLS, ROWS}}};
    out = (signals_Output){{LEND(answers), {ROWS, COLS, ANSWERS}},
                           {LEND(total), 1},
                           {LEND(exact), 1},
                           {LEND(bins), BINS},
                           {LEND(product), {ROWS, ROWS}},
                           {LEND(along), COLS},
                           {LEND(u), {ROWS, COLS}}};
    assert_ok(process());
    take_back();
    FOR(y, ROWS)
        FOR(x, COLS)
            check_maths(y, x);
    check_sums();
    check_sweep();
    stop();
}
END_TEST

TEST_GROUP(complex_numbers, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, agree_with_c, 0, SETTINGS);
}

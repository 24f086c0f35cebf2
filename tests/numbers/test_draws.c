/* Random numbers. bench/numbers also compares them with cuRAND's. */
#include "draws.h"
#include "tests/numbers/arrays.h"

DEFINE_SUBJECT(draws)

/* The known answers of Random123, the library of Philox's authors: counter, key and result. */
static const uint32_t known[][10] = {
    {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
    {~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
    {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb,
     0x5001e420, 0x24126ea1},
};

static uint64_t joined(const uint32_t *words) {
    return words[0] | (uint64_t)words[1] << 32;
}

START_TEST(philox_gives_its_published_vectors)
{
    hyc_rng g = hyc_rng_start(joined(known[_i] + 4), joined(known[_i] + 2));
    g.next_block = joined(known[_i]);
    FOR(k, 4)
        ck_assert_uint_eq(hyc_rng_bits(&g), known[_i][6 + k]);
}
END_TEST

static double unit_of(uint32_t low, uint32_t high) {
    return ((double)(low ^ (uint64_t)high << 21) + 0.5) * 0x1p-53;
}

static void expect_normals(double first, double second, double u, double turn, double tolerance) {
    const double radius = sqrt(-2 * log(u)), angle = 2 * M_PI * turn;
    const double error = hypot(first - radius * sin(angle), second - radius * cos(angle));
    if (!(error <= (radius > 0 ? tolerance * radius : 2e-12)))
        ck_abort_msg("%.17g and %.17g are not the normals of %a and %a", first, second, u, turn);
}

START_TEST(the_extreme_words_give_finite_normals)
{
    static const uint32_t words[] = {0, 1, 0x3FFFFFFF, 0x40000000, 0x80000000, 0xC0000000, ~0U};
    FOR(k, COUNT_OF(words) * COUNT_OF(words)) {
        const uint32_t x = words[k / COUNT_OF(words)], y = words[k % COUNT_OF(words)];
        hyc_rng g = {.word = x, .second = y, .words = 1};
        const float first = hyc_rng_normal(&g), u = (float)x * 0x1p-32F + 0x1p-33F;
        expect_normals(first, hyc_rng_normal(&g), u, (y + 0.5) * 0x1p-32, 5e-7);
        const double unit = unit_of(x, y), radius = sqrt(-2 * log(unit));
        ck_assert(fabs(hyc_normal_radius_double(unit) - radius) <= 2e-15 * radius);
    }
}
END_TEST

enum { N = 5003, LENGTH = 9 };
static uint32_t words[N][LENGTH];
static float floats[N][3], later[N];
static double doubles[N][3];

static void check_stream(int64_t i) {
    const hyc_rng fresh = hyc_rng_start(params.seed, params.first_stream + i);
    const uint32_t *word = words[i];
    hyc_rng g = fresh, singles = fresh, twins = fresh;
    bool same = true;
    FOR(k, LENGTH)
        same &= word[k] == hyc_rng_bits(&g);
    FOR(k, 2)
        same &= floats[i][k] == hyc_rng_normal(&singles) &&
                doubles[i][k] == hyc_rng_normal_double(&twins);
    same &= floats[i][2] == (float)word[2] * 0x1p-32F + 0x1p-33F &&
            doubles[i][2] == unit_of(word[4], word[5]) &&
            later[i] == (float)word[6] * 0x1p-32F + 0x1p-33F;
    if (!same)
        ck_abort_msg("stream %d differs", (int)i);
    expect_normals(floats[i][0], floats[i][1], (float)word[0] * 0x1p-32F + 0x1p-33F,
                   (word[1] + 0.5) * 0x1p-32, 5e-7);
    expect_normals(doubles[i][0], doubles[i][1], unit_of(word[0], word[1]),
                   unit_of(word[2], word[3]), 2e-15);
}

START_TEST(every_setting_draws_the_same_bits)
{
    start(_i);
    params = (draws_Params){.seed = 0xFEDCBA9876543210, .first_stream = (1ULL << 32) - N / 2};
    out = (draws_Output){{LEND(words), {N, LENGTH}},
                         {LEND(floats), {N, 3}},
                         {LEND(doubles), {N, 3}},
                         {LEND(later), N}};
    assert_ok(process());
    take_back();
    FOR(i, N)
        check_stream(i);
    stop();
}
END_TEST

TEST_GROUP(philox, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, philox_gives_its_published_vectors, 0, COUNT_OF(known));
    tcase_add_test(tests, the_extreme_words_give_finite_normals);
}

TEST_GROUP(random_draws, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, every_setting_draws_the_same_bits, 0, SETTINGS);
}

/* The CPU's copies of a folded array: how many there are, and how they are merged. */
#include "base/host_memory.h"
#include "tally.h"
#include "tests/support/support.h"

#include <stdlib.h>

START_TEST(copies_are_in_proportion_to_the_terms)
{
    enum { THREADS = 8, BINS = 1 << 19, COPY = BINS * sizeof(double) };
    const int64_t terms[] = {1000, 400000, 2000000};
    const size_t copies[] = {1, 3, THREADS};
    float *cells = malloc(BINS * sizeof *cells);
    tally *self;
    assert_ok(tally_create(&self, &(tally_Params){terms[_i], 1}, &(tally_Policy){HYC_CPU},
                           &(hyc_options){.threads = THREADS}));
    assert_ok(tally_process(self, nullptr, &(tally_Output){{cells, BINS}}));
    ck_assert_float_eq(cells[BINS - 1], (float)terms[_i]);
    ck_assert_uint_eq(tally_stats(self).host_memory, copies[_i] * COPY);
    tally_destroy(self);
    free(cells);
}
END_TEST

enum { ELEMENTS = 1100, PARTIALS = 3, STRIDE = ELEMENTS * sizeof(double) };

static void fill(hyc_type type, char *data) {
    for (size_t k = 0; k < ELEMENTS; k++) {
        const uint64_t bits = (uint64_t)random() << 33 ^ (uint64_t)random();
        const double real = bits % 50 ? (double)(int64_t)bits / 7 : NAN;
        hyc_store(type, data + k * type.bytes, (hyc_number){bits, real});
    }
}

/* The host has loops of its own for each type. The GPU's way is to take each element by itself. */
static void assert_merges_as_elements_do(hyc_type type, hyc_type partial_type, hyc_mode mode) {
    char *memory = malloc((PARTIALS + 2) * STRIDE), *partials = memory + 2 * STRIDE;
    char *expected = memory + STRIDE;
    for (int keeps = 0; keeps < 2; keeps++) {
        fill(type, memory);
        for (int p = 0; p < PARTIALS; p++)
            fill(partial_type, partials + p * STRIDE);
        const hyc_combination c = {memory,       partials, ELEMENTS,
                                   STRIDE,       PARTIALS, type,
                                   partial_type, mode,     keeps ? memory : nullptr};
        for (size_t k = 0; k < ELEMENTS; k++)
            hyc_store(type, expected + k * type.bytes, hyc_fold_partials(&c, k, 0, 1));
        hyc_combine_on_host(&c, 1 + keeps);
        ck_assert_msg(memcmp(memory, expected, ELEMENTS * type.bytes) == 0,
                      "%d bytes of kind %d, in mode %d", (int)type.bytes, type.kind, mode);
    }
    free(memory);
}

START_TEST(copies_of_every_type_merge_in_order)
{
    const hyc_mode mode = (hyc_mode[]){HYC_SUM, HYC_MIN, HYC_MAX}[_i];
    for (size_t bytes = 1; bytes <= 8; bytes *= 2) {
        const hyc_type types[] = {
            {bytes, HYC_SIGNED}, {bytes, HYC_UNSIGNED}, {bytes, HYC_FLOATING}};
        for (int k = 0; k < (bytes < 4 ? 2 : 3); k++)
            assert_merges_as_elements_do(types[k], types[k], mode);
    }
    if (mode == HYC_SUM)
        assert_merges_as_elements_do((hyc_type){4, HYC_FLOATING}, (hyc_type){8, HYC_FLOATING},
                                     mode);
}
END_TEST

TEST_GROUP(folds, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, copies_are_in_proportion_to_the_terms, 0, 3);
    tcase_add_loop_test(tests, copies_of_every_type_merge_in_order, 0, 3);
}

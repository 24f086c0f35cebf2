/* hyc_fold: its answers by each method, and the CPU's copies of a folded array. */
#include "base/host_memory.h"
#include "heaps.h"
#include "joints.h"
#include "pairs.h"
#include "tally.h"
#include "tests/cases/workloads.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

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
        hyc_store(type, data + k * type.bytes, (hyc_number){.bits = bits, .real = real});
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

/* The outputs of the spec `heaps`, in one piece of memory. */
enum { HEAP_BYTES = 8 + 8 + 4 + 2 + 1 + 1 };

static heaps_Output heaps_in(char *memory, size_t cells) {
    return (heaps_Output){.longs = {(int64_t *)memory, cells},
                          .reals = {(double *)(memory + 8 * cells), cells},
                          .peaks = {(float *)(memory + 16 * cells), cells},
                          .shorts = {(int16_t *)(memory + 20 * cells), cells},
                          .bytes = {(uint8_t *)memory + 22 * cells, cells},
                          .lows = {(int8_t *)memory + 23 * cells, cells}};
}

static void fold_one_by_one(const int *keys, int64_t n, heaps_Output out, size_t cells) {
    for (size_t k = 0; k < cells; k++)
        out.peaks.data[k] = -INFINITY, out.lows.data[k] = INT8_MAX;
    for (int64_t i = 0; i < n; i++) {
        const int k = keys[i];
        out.shorts.data[k] = (int16_t)(out.shorts.data[k] - 3001);
        out.reals.data[k] += 0.5;
        out.lows.data[k] = (int8_t)fmin(out.lows.data[k], (double)(i % 101 - 20));
        if ((float)(i % 1001 - 900) > out.peaks.data[k])
            out.peaks.data[k] = (float)(i % 1001 - 900);
        if (i % 11 == 3)
            continue;
        out.bytes.data[k] += 77;
        out.longs.data[k] += (i % 9 - 5) * 1234567891;
    }
}

enum { SCATTERED, CROWDED, SORTED, PATTERNS };

static void check_heaps(heaps *self, int64_t n, size_t cells, int pattern) {
    desk desk = open_desk(GPU_MEMORY, n);
    int *keys = desk.draft;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t any = (uint64_t)(i + 1) * 0x9e3779b97f4a7c15 >> 33;
        keys[i] = (int)(pattern == SORTED                   ? i * cells / n
                        : pattern == CROWDED && any % 7 < 6 ? (cells - 1) / (1 + any % 3)
                                                            : any % cells);
    }
    put_array(&desk, 0, n);
    char *found = malloc(HEAP_BYTES * cells), *expected = calloc(HEAP_BYTES, cells);
    const heaps_Output out = heaps_in(found, cells), right = heaps_in(expected, cells);
    fold_one_by_one(keys, n, right, cells);
    assert_ok(heaps_process(self, &(heaps_Input){{array_at(&desk, 0), n}}, &out));
    ck_assert(isnan(out.peaks.data[keys[500]]));
    out.peaks.data[keys[500]] = right.peaks.data[keys[500]];
    for (size_t byte = 0; byte < HEAP_BYTES * cells; byte++)
        if (found[byte] != expected[byte])
            ck_abort_msg("%lld keys of pattern %d into %zu cells: byte %zu differs", (long long)n,
                         pattern, cells, byte);
    free(found);
    free(expected);
    close_desk(&desk);
}

/* The sizes lie on each side of those at which the GPU, or a nest on the CPU, changes its method.
 */
START_TEST(any_number_of_cells_and_any_crowd_get_every_term)
{
    const hyc_device device = _i % 2 ? HYC_GPU : HYC_CPU;
    const size_t cells[] = {2, 7, 100, 1501, 12001, 100003};
    const int64_t counts[] = {1000, on_real_gpu() && device == HYC_GPU ? 4000001 : 50001};
    heaps *self;
    heaps_Policy policy = {};
    assert_ok(heaps_parse_policy(&policy, device == HYC_GPU ? "gpu" : "cpu"));
    assert_ok(heaps_create(&self, &(heaps_Params){_i / 2}, &policy, &(hyc_options){.threads = 3}));
    for (int k = 0; k < 6 * 2 * PATTERNS; k++)
        check_heaps(self, counts[k / 6 % 2], cells[k % 6], k / 12);
    heaps_destroy(self);
}
END_TEST

START_TEST(neighbouring_folds_reach_both_ends_and_no_further)
{
    int keys[] = {2, -1, 0, 1}, sums[3];
    const pairs_Input in = {{keys, 4}};
    pairs *self;
    assert_ok(pairs_create(&self, nullptr, &(pairs_Policy){_i ? HYC_GPU : HYC_CPU}, nullptr));
    assert_ok(pairs_process(self, &in, &(pairs_Output){{sums, 3}}));
    assert_same_bytes(sums, (int[]){11, 11, 11}, sizeof sums);
    keys[3] = 2;
    assert_fails(pairs_process(self, &in, &(pairs_Output){{sums, 3}}), HYC_ERROR_ROUTINE,
                 "sums has no element 3");
    keys[3] = -2;
    assert_fails(pairs_process(self, &in, &(pairs_Output){{sums, 3}}), HYC_ERROR_ROUTINE,
                 "sums has no element -1");
    pairs_destroy(self);
}
END_TEST

START_TEST(a_loop_that_folds_gets_each_round_of_each_index)
{
    enum { N = 1000, GROUPS = 7, WIDEST = 45 };
    const size_t widths[] = {1, 5, 14, 33, WIDEST};
    int keys[N];
    int64_t sums[GROUPS * WIDEST];
    const joints_Input in = {{keys, N}};
    joints *self;
    assert_ok(joints_create(&self, nullptr, &(joints_Policy){_i, _i}, nullptr));
    for (int k = 0; k < 5; k++) {
        const int width = (int)widths[k];
        int64_t expected[GROUPS * WIDEST] = {};
        for (int i = 0; i < N; i++) {
            keys[i] = i * i / 3 % GROUPS;
            for (int d = 0; d < width && i % 97 != 5; d++) {
                const int term = (keys[i] + d) * (i % 3);
                expected[keys[i] * width + d] += d > 0 && term % 5 ? term + i : 0;
                expected[d] -= d % 2 ? 1 : keys[i];
            }
        }
        assert_ok(joints_process(self, &in, &(joints_Output){{sums, {GROUPS, width}}}));
        assert_same_bytes(sums, expected, GROUPS * widths[k] * sizeof *sums);
    }
    keys[40] = GROUPS;
    assert_fails(joints_process(self, &in, &(joints_Output){{sums, {GROUPS, WIDEST}}}),
                 HYC_ERROR_ROUTINE, "subscript 1 of 'sums' is 7");
    joints_destroy(self);
}
END_TEST

TEST_GROUP(fold_methods, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, a_loop_that_folds_gets_each_round_of_each_index, HYC_CPU,
                        HYC_GPU + 1);
    tcase_add_loop_test(tests, neighbouring_folds_reach_both_ends_and_no_further, 0, 2);
    tcase_add_loop_test(tests, any_number_of_cells_and_any_crowd_get_every_term, 0, 4);
}

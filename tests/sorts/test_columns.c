/* %sort, bit for bit against qsort with the row's number as the last key. */
#include "base/elements.h"
#include "columns_routines.h"
#include "tests/nests/fixture.h"
#include "tests/random/dice.h"

#include <stdlib.h>

#define ALGORITHM (&columns_hyc_algorithm)

enum { MOST_BUFFERS = 32 };

typedef enum pattern { ANY_BITS, FEW_VALUES, CLUSTERS, ALL_EQUAL, PATTERNS } pattern;

typedef struct table {
    int64_t rows, width;
    size_t row_bytes[MOST_BUFFERS];
    char *given[MOST_BUFFERS], *sorted[MOST_BUFFERS];
} table;

static uint64_t some_bits(dice *d, pattern kind, size_t bytes) {
    /* For floats: both zeros, both infinities, and NaNs of both signs. */
    static const uint64_t single[] = {0,          0x80000000, 0x7f800000,
                                      0xff800000, 0xffc00000, 0x7fc00001};
    static const uint64_t twice[] = {0,
                                     0x8000ULL << 48,
                                     0x7ff0ULL << 48,
                                     0xfff0ULL << 48,
                                     0xfff8ULL << 48,
                                     (0x7ff8ULL << 48) + 1};
    const uint64_t bits = roll(d) << 32 ^ roll(d);
    if (kind == FEW_VALUES)
        return bytes < 4 ? bits % 5 - 2 : (bytes == 4 ? single : twice)[bits % COUNT_OF(single)];
    if (kind == CLUSTERS)
        return bits % 97 == 0 ? bits : (bits >> 8 & 0xfffff) >> bits % 2 * 10;
    return kind == ANY_BITS ? bits : 7;
}

typedef struct keys {
    hyc_type type;
    const char *data;
} keys;

static int compare_rows(const void *left, const void *right, void *context) {
    const keys *k = context;
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    const hyc_number x = hyc_load(k->type, k->data + a * k->type.bytes),
                     y = hyc_load(k->type, k->data + b * k->type.bytes);
    const int order = isnan(x.real) || isnan(y.real) ? !!isnan(x.real) - !!isnan(y.real)
                      : k->type.kind == HYC_FLOATING ? (x.real > y.real) - (x.real < y.real)
                      : k->type.kind == HYC_SIGNED   ? ((int64_t)x.bits > (int64_t)y.bits) -
                                                           ((int64_t)x.bits < (int64_t)y.bits)
                                                     : (x.bits > y.bits) - (x.bits < y.bits);
    return order ? order : (a > b) - (a < b);
}

static void expect_sort(table *t, const hyc_routine *routine) {
    const int first = routine->accesses[0].buffer;
    int64_t *order = malloc((t->rows + 1) * sizeof *order);
    FOR(row, t->rows)
        order[row] = row;
    qsort_r(order, t->rows, sizeof *order, compare_rows,
            &(keys){ALGORITHM->buffers[first].type, t->given[first]});
    FOR(k, routine->access_count) {
        const int b = routine->accesses[k].buffer;
        FOR(row, t->rows)
            memcpy(t->sorted[b] + row * t->row_bytes[b], t->given[b] + order[row] * t->row_bytes[b],
                   t->row_bytes[b]);
    }
    free(order);
}

static size_t row_length(const table *t, const hyc_buffer *buffer) {
    const hyc_size *size = &ALGORITHM->sizes[buffer->extents[1]];
    return buffer->rank == 1 ? 1 : size->rule == HYC_SIZE_CONSTANT ? size->value : t->width;
}

static table make_table(int64_t rows, pattern kind) {
    table t = {.rows = rows, .width = rows % 3};
    dice d = {.seed = rows};
    FOR(b, ALGORITHM->buffer_count) {
        const hyc_buffer *buffer = &ALGORITHM->buffers[b];
        t.row_bytes[b] = row_length(&t, buffer) * buffer->type.bytes;
        t.given[b] = malloc(rows * t.row_bytes[b] + 1);
        t.sorted[b] = malloc(rows * t.row_bytes[b] + 1);
    }
    FOR(r, ALGORITHM->routine_count) {
        const hyc_routine *routine = &ALGORITHM->routines[r];
        FOR(k, routine->access_count) {
            const int b = routine->accesses[k].buffer;
            const hyc_type bits = {ALGORITHM->buffers[b].type.bytes, HYC_UNSIGNED};
            for (size_t at = 0; at < rows * t.row_bytes[b]; at += bits.bytes)
                hyc_store(bits, t.given[b] + at,
                          (hyc_number){.bits = some_bits(&d, k ? ANY_BITS : kind, bits.bytes)});
        }
        expect_sort(&t, routine);
    }
    return t;
}

static void *lend(const table *t, int b, columns_Output *out) {
    const hyc_buffer *buffer = &ALGORITHM->buffers[b];
    const size_t bytes = t->rows * t->row_bytes[b];
    char *memory = caller_allocate(current->memory, bytes + buffer->type.bytes);
    const hyc_array array = {memory + current->skewed * buffer->type.bytes,
                             {t->rows, row_length(t, buffer)}};
    memcpy((char *)out + buffer->field, &array, offsetof(hyc_array, shape[buffer->rank]));
    caller_copy(current->memory, array.data, t->given[b], bytes);
    return memory;
}

static void check_table(const table *t, int number) {
    const hyc_options options = enter_setting(number);
    columns_Policy policy = {};
    columns_Output out = {};
    columns *instance;
    char *lent[MOST_BUFFERS];
    FOR(b, ALGORITHM->buffer_count)
        lent[b] = lend(t, (int)b, &out);
    assert_ok(columns_parse_policy(&policy, current->policy));
    assert_ok(columns_create(&instance, nullptr, &policy, &options));
    if (current->purpose == TO_VERIFY)
        assert_ok(columns_verify(instance, nullptr, &out, nullptr));
    if (current->purpose == TO_TUNE)
        assert_ok(columns_tune(instance, nullptr, &out, &(hyc_tune_options){.seconds = 0.05}));
    assert_ok(columns_process(instance, nullptr, &out));
    columns_destroy(instance);
    FOR(b, ALGORITHM->buffer_count) {
        const hyc_buffer *buffer = &ALGORITHM->buffers[b];
        const size_t bytes = t->rows * t->row_bytes[b];
        char *found = malloc(bytes + 1);
        caller_copy(current->memory, found, lent[b] + current->skewed * buffer->type.bytes, bytes);
        ck_assert_msg(memcmp(found, t->sorted[b], bytes) == 0, "%s of %d rows, in setting %d",
                      buffer->name, (int)t->rows, number);
        caller_free(current->memory, lent[b]);
        free(found);
    }
    leave_setting();
}

START_TEST(sorts_are_stable_with_nan_last)
{
    const int64_t lengths[] = {0, 1, 2, 25, 1001, on_real_gpu() ? 400001 : 40001};
    FOR(k, COUNT_OF(lengths)) {
        table t = make_table(lengths[k], _i);
        FOR(number, t.rows == 1001 ? SETTINGS : on_real_gpu() ? PROCESS_SETTINGS : 2)
            check_table(&t, (int)number);
        FOR(b, ALGORITHM->buffer_count) {
            free(t.given[b]);
            free(t.sorted[b]);
        }
    }
}
END_TEST

TEST_GROUP(columns, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, sorts_are_stable_with_nan_last, 0, PATTERNS);
}

/* On a GPU, columns give what the CPU gives: at odd extents, in slices, and in a borrowed kernel.
 */
#include "columns.h"
#include "tests/cases/caller_memory.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { COARSE, START, CELLS, SPLIT, TOTAL, ARRAYS };

/* The last but one has rows shorter than a tap reaches, and the last is too small for columns. */
static const size_t shapes[][3] = {
    {203, 61, 131}, {1002, 77, 13}, {3, 400, 500}, {700, 400, 2}, {9, 10, 11}};

typedef struct result {
    unsigned *at[ARRAYS];
    size_t bytes[ARRAYS];
} result;

static result run_with(const size_t *shape, const char *placement, memory_kind kind, size_t cap) {
    const size_t deep = shape[0], rows = shape[1], cols = shape[2], plane = rows * cols;
    const size_t lengths[] = {(deep + 1) / 2 * plane, deep * plane, deep * plane, 3 * deep * plane,
                              1};
    result r;
    unsigned *given[ARRAYS];
    for (int array = 0; array < ARRAYS; array++) {
        r.at[array] = malloc(r.bytes[array] = lengths[array] * sizeof(unsigned));
        for (size_t k = 0; k < lengths[array]; k++)
            r.at[array][k] = (unsigned)((k + 1) * (k + array) * 2654435761U >> 7);
        given[array] = caller_allocate(kind, r.bytes[array]);
        caller_copy(kind, given[array], r.at[array], r.bytes[array]);
    }
    columns *instance;
    columns_Policy policy;
    assert_ok(columns_parse_policy(&policy, placement));
    assert_ok(columns_create(&instance, nullptr, &policy, &(hyc_options){.gpu_memory = cap}));
    const columns_Input in = {{given[COARSE], {(deep + 1) / 2, rows, cols}},
                              {given[START], {deep, rows, cols}}};
    const columns_Output out = {{given[CELLS], {deep, rows, cols}},
                                {given[SPLIT], {deep, rows, cols, 3}},
                                {given[TOTAL], 1}};
    assert_ok(columns_process(instance, &in, &out));
    columns_destroy(instance);
    for (int array = 0; array < ARRAYS; array++) {
        caller_copy(kind, r.at[array], given[array], r.bytes[array]);
        caller_free(kind, given[array]);
    }
    return r;
}

static void free_result(const result *r) {
    for (int array = 0; array < ARRAYS; array++)
        free(r->at[array]);
}

START_TEST(give_what_the_cpu_gives)
{
    const result expected = run_with(shapes[_i], "cpu", PLAIN_MEMORY, 0);
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++) {
        const size_t cap = kind == PINNED_MEMORY ? 28 << 20 : 0;
        const result found = run_with(shapes[_i], "gpu", kind, cap);
        for (int array = CELLS; array < ARRAYS; array++)
            ck_assert_msg(memcmp(found.at[array], expected.at[array], found.bytes[array]) == 0,
                          "array %d differs, in %s memory", array, memory_names[kind]);
        free_result(&found);
    }
    free_result(&expected);
}
END_TEST

TEST_GROUP(columns, NEEDS_DEVICE) {
    tcase_add_loop_test(tests, give_what_the_cpu_gives, 0, sizeof shapes / sizeof *shapes);
}

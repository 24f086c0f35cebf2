#include "world.h"

#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 512, POISON = 0x5A };

static int noise(size_t k, int array) {
    return (int)((k + 1) * (k + array) * 2654435761U >> 9 & 0xFFFF);
}

/* Rows of up to four entries, many of them empty, and now and then a long one. */
static void fill_starts(int *starts, size_t n) {
    starts[0] = 0;
    for (size_t i = 0; i < n; i++)
        starts[i + 1] =
            starts[i] + (i % 9973 == 77 ? 3000 : noise(i, STARTS) % 8 % 5 * (i % 64 < 40));
}

static void fill(const shape *s, int array, void *data) {
    const size_t lengths[ARRAYS] = {
        [X] = s->n, [GRID] = s->rows * s->cols, [GIVEN] = s->known, [OWN] = s->owned};
    for (size_t k = 0; s->known >= 0 && k < lengths[array] && (array < GIVEN || k < s->room); k++)
        ((int *)data)[k] = noise(k, array);
    if (array == STARTS)
        fill_starts(data, s->n);
    if (array == KNOWN)
        *(int *)data = s->known;
    if (array == OWNED)
        *(int64_t *)data = s->owned;
}

world new_world(shape s, const memory_kind *kinds) {
    const size_t list = s.room * sizeof(int);
    world w = {s, .bytes = {[X] = s.n * sizeof(int),
                            [STARTS] = (s.n + 1) * sizeof(int),
                            [GRID] = s.rows * s.cols * sizeof(int),
                            [KNOWN] = sizeof(int),
                            [GIVEN] = list,
                            [OWNED] = sizeof(int64_t),
                            [OWN] = list,
                            [A] = list,
                            [B] = s.room * sizeof(short),
                            [COUNT] = sizeof(int64_t),
                            [FEW] = 1,
                            [C] = list,
                            [PAIRS] = 2 * list,
                            [TOTAL] = sizeof(int64_t),
                            [BINNED] = BUCKETS * sizeof(int)}};
    for (int array = 0; array < ARRAYS; array++) {
        const size_t bytes = w.bytes[array] + GUARD_BYTES;
        void *values = memset(malloc(bytes), POISON, bytes);
        fill(&s, array, values);
        w.kinds[array] = kinds ? kinds[array] : PLAIN_MEMORY;
        w.at[array] = caller_allocate(w.kinds[array], bytes);
        caller_copy(w.kinds[array], w.at[array], values, bytes);
        free(values);
    }
    return w;
}

void free_world(const world *w) {
    for (int array = 0; array < ARRAYS; array++)
        caller_free(w->kinds[array], w->at[array]);
}

hyc_status run_on(const world *w, picks *instance, action what) {
    const shape *s = &w->shape;
    const picks_Input in = {.x = {w->at[X], s->n},
                            .starts = {w->at[STARTS], s->n + 1},
                            .grid = {w->at[GRID], {s->rows, s->cols}},
                            .known = {w->at[KNOWN], 1},
                            .given = {w->at[GIVEN], s->room}};
    const picks_Output out = {.owned = {w->at[OWNED], 1},
                              .own = {w->at[OWN], s->room},
                              .a = {w->at[A], s->room},
                              .b = {w->at[B], s->room},
                              .count = {w->at[COUNT], 1},
                              .few = {w->at[FEW], 1},
                              .c = {w->at[C], s->room},
                              .pairs = {w->at[PAIRS], {s->room, 2}},
                              .total = {w->at[TOTAL], 1},
                              .bins = {w->at[BINNED], BUCKETS}};
    if (what == SUBMIT) {
        hyc_ticket ticket;
        const hyc_status status = picks_submit(instance, &in, &out, &ticket);
        return status == HYC_OK ? picks_wait(instance, ticket) : status;
    }
    return what == PROCESS  ? picks_process(instance, &in, &out)
           : what == VERIFY ? picks_verify(instance, &in, &out, nullptr)
                            : picks_tune(instance, &in, &out, &(hyc_tune_options){.seconds = 0.05});
}

int64_t count_in(const world *w, int array) {
    int64_t count = 0;
    caller_copy(w->kinds[array], &count, w->at[array], w->bytes[array]);
    return count;
}

static char *fetch(const world *w, int array) {
    char *values = malloc(w->bytes[array] + GUARD_BYTES);
    caller_copy(w->kinds[array], values, w->at[array], w->bytes[array] + GUARD_BYTES);
    return values;
}

void assert_guards(const world *w) {
    for (int array = 0; array < ARRAYS; array++) {
        char *values = fetch(w, array);
        for (int k = 0; k < GUARD_BYTES; k++)
            if (values[w->bytes[array] + k] != POISON)
                ck_abort_msg("array %d is written past its end", array);
        free(values);
    }
}

void assert_same(const world *actual, const world *expected, const char *trial) {
    for (int array = 0; array < ARRAYS; array++) {
        char *values = fetch(actual, array);
        if (memcmp(values, expected->at[array], actual->bytes[array]) != 0)
            ck_abort_msg("%s: array %d differs, in %s memory", trial, array,
                         memory_names[actual->kinds[array]]);
        free(values);
    }
    assert_guards(actual);
}

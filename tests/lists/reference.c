/* The cases of picks.hycuda as plain loops. */
#include "world.h"

#include <stdlib.h>
#include <string.h>

typedef struct reference {
    shape shape;
    int every;
    const int *x, *starts, *grid, *given;
    int *own, *a, *c, *pairs, *bins;
    short *b;
    int64_t *owned, *count, *total;
    uint8_t *few;
} reference;

static int64_t lesser(int64_t x, int64_t y) {
    return x < y ? x : y;
}

static void append_both(const reference *r, int64_t a, size_t b) {
    r->a[*r->count] = (int)a;
    r->b[(*r->count)++] = (short)b;
}

static void append_own(const reference *r, int64_t value) {
    r->own[(*r->owned)++] = (int)value;
}

static void halve(const reference *r) {
    for (int64_t j = 0; j < *r->owned; j++)
        r->own[j] /= 2;
}

static void filter(const reference *r) {
    for (size_t i = 0; i < r->shape.n; i++) {
        const int y = 3 * r->x[i] + 1;
        *r->total += y;
        if (i < 100 && y % 2)
            r->c[(*r->few)++] = y;
        if (y % r->every == 0)
            append_both(r, y, i);
    }
}

static void refilter(const reference *r) {
    *r->total = INT64_MIN;
    *r->owned = 0;
    for (int j = 0; j < r->shape.known; j++) {
        const int worked = r->given[j] + j;
        *r->total = worked > *r->total ? worked : *r->total;
        if (worked % r->every == 0)
            append_own(r, worked);
    }
}

static void keep(const reference *r) {
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < r->shape.n; i++)
            if (r->x[i] % r->every == 0)
                append_own(r, r->x[i] + 1);
        halve(r);
    }
}

static void ragged(const reference *r) {
    for (size_t i = 0; i < r->shape.n; i++) {
        for (int k = r->starts[i]; k < r->starts[i + 1]; k++) {
            *r->total += k;
            r->bins[k % BUCKETS]++;
            if ((r->x[i] + k) % r->every == 0)
                append_both(r, k, i);
        }
    }
}

static void triangle(const reference *r) {
    *r->owned = 0;
    for (int i = 0; i < lesser((int64_t)r->shape.rows, 40); i++)
        for (int j = 0; j < i; j++)
            for (int k = j; k < lesser((int64_t)r->shape.cols, 50); k++)
                for (int l = 0; l < 2; l++)
                    if ((i + j + k + l) % r->every == 0)
                        append_own(r, ((i * 64 + j) * 64 + k) * 2 + l);
}

static void frontier(const reference *r) {
    for (size_t node = 0; node < r->shape.n; node++) {
        append_own(r, (int64_t)node);
        *r->total += 63 - __builtin_clzll(node + 1);
    }
}

static void search(const reference *r) {
    const int64_t n = (int64_t)r->shape.n;
    int *levels = malloc((2 * n + 1) * sizeof(int)), *queue = levels + n, length = 0;
    for (int i = 0; i < n; i++)
        if ((levels[i] = i % 61 ? -1 : 0) == 0)
            queue[length++] = i;
    for (int f = 0; f < length; *r->total += queue[f++]) {
        for (int64_t k = r->starts[queue[f]]; k < r->starts[queue[f] + 1]; k++) {
            const int node = (int)((7 * k + 3) % n);
            if (levels[node] < 0)
                levels[queue[length++] = node] = levels[queue[f]] + 1;
        }
    }
    *r->owned = 0;
    for (int i = 0; i < n; i++)
        if (levels[i] >= 0)
            append_own(r, levels[i]);
    free(levels);
}

static void peaks(const reference *r) {
    const size_t cols = r->shape.cols;
    *r->owned = 0;
    for (size_t k = cols; k + cols < r->shape.rows * cols; k++)
        if (r->grid[k - cols] < r->grid[k] && r->grid[k + cols] < r->grid[k])
            append_own(r, (int64_t)k);
}

static void rows(const reference *r) {
    for (int j = 0; j < r->shape.known; j++) {
        r->pairs[2 * j] = r->given[j];
        r->pairs[2 * j + 1] = r->given[j] + 1;
        if (j > 0) {
            *r->total += 2 * r->given[j] + 1 - r->given[j - 1];
            r->bins[(2 * r->given[j] + 1) % BUCKETS]++;
        }
    }
}

static void by_hand(const reference *r) {
    *r->owned = 0;
    for (size_t i = 0; i < r->shape.n; i++)
        if (r->x[i] % 2 == 0)
            append_own(r, r->x[i] / 2);
}

static void records(const reference *r) {
    *r->owned = 0;
    for (size_t i = 0; i < r->shape.n; i++)
        if (r->x[i] % r->every == 0)
            append_own(r, r->x[i] - (int64_t)i);
}

int64_t run_reference(const world *w, picks_Params params) {
    static void (*const cases[])(const reference *) = {
        [FILTER] = filter, [REFILTER] = refilter, [AGAIN] = refilter,    [KEEP] = keep,
        [RAGGED] = ragged, [TRIANGLE] = triangle, [FRONTIER] = frontier, [PEAKS] = peaks,
        [ROWS] = rows,     [BY_HAND] = by_hand,   [RECORDS] = records,   [SEARCH] = search};
    const reference r = {w->shape,     params.every, w->at[X],      w->at[STARTS],
                         w->at[GRID],  w->at[GIVEN], w->at[OWN],    w->at[A],
                         w->at[C],     w->at[PAIRS], w->at[BINNED], w->at[B],
                         w->at[OWNED], w->at[COUNT], w->at[TOTAL],  w->at[FEW]};
    /* What a call leaves unwritten is zero. */
    *r.count = *r.total = *r.few = 0;
    memset(r.bins, 0, BUCKETS * sizeof(int));
    memset(r.pairs, 0, 2 * sizeof(int) * w->shape.known);
    cases[params.which](&r);
    const int64_t longest = *r.count > *r.owned ? *r.count : *r.owned;
    return longest > *r.few ? longest : *r.few;
}

/* The arrays of one call of picks.hycuda, and what plain loops make of them. */
#ifndef TESTS_LISTS_WORLD_H
#define TESTS_LISTS_WORLD_H

#include "picks.h"
#include "tests/cases/caller_memory.h"

enum {
    X,
    STARTS,
    GRID,
    KNOWN,
    GIVEN,
    OWNED,
    OWN,
    A,
    B,
    COUNT,
    FEW,
    C,
    PAIRS,
    TOTAL,
    BINNED,
    ARRAYS
};

typedef struct shape {
    size_t n, rows, cols, room;
    int known, owned;
} shape;

typedef struct world {
    shape shape;
    memory_kind kinds[ARRAYS];
    size_t bytes[ARRAYS];
    void *at[ARRAYS]; /* each with a guard after it */
} world;

/* Null `kinds` are plain. Outputs, and what lies beyond each count, start as a poison. */
world new_world(shape shape, const memory_kind *kinds);
void free_world(const world *w);

typedef enum action { PROCESS, SUBMIT, VERIFY, TUNE } action;
hyc_status run_on(const world *w, picks *instance, action what);

int64_t count_in(const world *w, int array);

/* The second is in plain memory. What lies beyond the counts must match too. */
void assert_same(const world *actual, const world *expected, const char *trial);
void assert_guards(const world *w);

/* reference.c, for a world in plain memory with room enough. Gives the longest list's length. */
int64_t run_reference(const world *w, picks_Params params);

#endif

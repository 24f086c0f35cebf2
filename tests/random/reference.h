/* The reference interpreter: runs a spec step by step in one memory. Beside that it notes where
 * the lazy rule would have each buffer, to count the bytes that the rule moves. */
#ifndef TESTS_RANDOM_REFERENCE_H
#define TESTS_RANDOM_REFERENCE_H

#include "tests/random/spec.h"

typedef enum side { HOST, DEVICE } side;

typedef struct contents {
    void *data;
    bool fresh[2]; /* by side; unwritten zeros are fresh on both */
    bool written;
} contents;

typedef struct reference {
    const spec *spec;
    sizes sizes;
    side placement[MAX_ROUTINES];
    contents buffers[MAX_BUFFERS];
    uint64_t bytes_to[2]; /* by side, in the latest call */
    uint64_t ran;         /* the routines of the latest call, a bit for each */
    journal log;
    int64_t rounds[MAX_ROUNDS + 1]; /* by their numbers */
    bool failed; /* a subscript or a count was out of range, or an assertion false */
} reference;

/* Makes a buffer zeros, at the present sizes. */
void clear_contents(reference *self, int buffer);

/* Gives a buffer these contents, which lie on one side. */
void set_contents(reference *self, int buffer, const void *data, side side);

/* One call. Inputs and state have their contents; `homes` has the side of each caller's array.
 * Returns false if the call must fail, and then leaves the state as it was. */
bool interpret(reference *self, const side *homes);

void release_reference(reference *self);

/* About how many elements a call touches if no %break holds. */
int64_t cost_of_call(const spec *spec, const sizes *sizes);

#endif

/* The faults that faulty.hycuda's routines can have, and what its tests tell them and learn. */
#ifndef FAULTS_H
#define FAULTS_H

#include <stdbool.h>

enum fault {
    NO_FAULT,
    WRONG_VALUE,
    SLIGHTLY_OFF,
    WRITES_INPUT,
    SKIPS_ELEMENT,
    READS_OUTPUT,
    WRITES_PAST_END,
    WRITES_BEFORE_START,
    USES_SLICE_INDEX,
    WRITES_PAST_SLICE,
    READS_PAST_END,
    READS_BEFORE_SLICE,
    HIDDEN_COUNTER,
    FORGETS_STREAM,
    SINK_WRITES,
    WRONG_MARK,
    FAILS,
    THROWS,
    THROWS_BAD_ALLOC,
    THROWS_NUMBER
};

enum { FAULTY_ELEMENT = 17 };

struct mark {
    char sign; /* and padding */
    float value;
};

enum stub { PLAIN, SLICED, REPLAYED, SHOW, SUBTRACT, LABEL, STUBS };

/* The instance's `user`. Each table is by stub, then by whether it is on the GPU. */
struct script {
    bool unimplemented[STUBS][2];
    int microseconds[STUBS][2];
    int calls[STUBS][2], trials[STUBS][2]; /* of first slices */
    int launches;
};

#endif

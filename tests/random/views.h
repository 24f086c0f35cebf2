/* Gives a call strided copies in place of some of its arrays, and afterwards puts their contents
 * back, so that the rest of a trial sees only dense ones. */
#ifndef TESTS_RANDOM_VIEWS_H
#define TESTS_RANDOM_VIEWS_H

#include "tests/random/arrays.h"

#include <hycuda/algorithm.h>

typedef struct strided_copy {
    char *memory; /* null if the array is used as it is */
    char *dense;
    memory_kind kind;
    size_t bytes, first, element; /* of the memory; where the first element is; of one */
    int rank;
    size_t shape[MAX_RANK];
    ptrdiff_t strides[MAX_RANK];
} strided_copy;

/* Changes `field`, which has a dense array of this kind. */
void open_view(strided_copy *self, dice *dice, const hyc_buffer *buffer, memory_kind kind,
               void *field);

/* Says whether the gaps are untouched. */
bool close_view(strided_copy *self);

#endif

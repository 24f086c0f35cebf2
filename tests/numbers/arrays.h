/* Arrays of any type for the calls of tests/nests/fixture.h, which itself has only real ones. */
#ifndef TESTS_NUMBERS_ARRAYS_H
#define TESTS_NUMBERS_ARRAYS_H

#include "tests/nests/fixture.h"

/* A copy in the current setting's kind of memory. */
#define LEND(array) lend(&(array), sizeof(array))
void *lend(void *array, size_t bytes);

/* Copies all of them back, and frees the copies. */
void take_back();

#endif

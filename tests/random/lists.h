/* What lists mean in a random spec. */
#ifndef TESTS_RANDOM_LISTS_H
#define TESTS_RANDOM_LISTS_H

#include "tests/random/job.h"
#include "tests/random/reference.h"

int64_t count_in(const reference *self, int count);

/* The bytes of a buffer that have a meaning: for a list, those within its count. */
size_t live_bytes(const reference *self, int buffer);

/* Runs the job of a routine that appends. Gives false if its items have no room. */
bool run_appending(reference *self, const routine *routine, const struct job *job);

#endif

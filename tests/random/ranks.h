/* What scans, args and sorts mean in a random spec. */
#ifndef TESTS_RANDOM_RANKS_H
#define TESTS_RANDOM_RANKS_H

#include "tests/random/job.h"

/* Once the job has run, turns the terms of its scans into sums. */
void finish_scans(const job *job, const sizes *sizes);

/* These run the job of a routine that is so. */
bool has_arg(const routine *routine);
void run_with_arg(const job *job);
void run_sort(const job *job);

#endif

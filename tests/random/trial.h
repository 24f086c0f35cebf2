/* A trial is the life of one instance of a random spec: a few calls, with random options, sizes,
 * memory and changes in between, each held against the reference interpreter. */
#ifndef TESTS_RANDOM_TRIAL_H
#define TESTS_RANDOM_TRIAL_H

#include "tests/random/arrays.h"

#include <hycuda/algorithm.h>

/* What this process's trials have reached. */
typedef struct tally {
    int calls, submitted, refused, failed_checks;
    int passes[2], sliced_passes; /* of sweeps, in plans; by side, and within a stage */
} tally;

extern tally trial_tally;

/* Of the trials, so many submit most of their calls, and so many give most strided arrays. */
extern int submitting_percent, strided_percent;

/* Returns NULL, or what went wrong and all that led to it. The number decides everything else
 * than the percentage of sizes that make a large grid. */
const char *run_trial(const spec *spec, const hyc_algorithm *algorithm, arrays *arrays, int number,
                      int large_percent);

#endif

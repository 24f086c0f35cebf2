/* What `auto` expects of a call before it has seen one: a model from a rough count of its bytes.
 * Work that bytes do not show is left out, so the times are hopeful. */
#ifndef HYC_GUESS_H
#define HYC_GUESS_H

#include "tools/subject.h"

/* The policies that `auto` considers. Routines that are not free to move stay where they are. */
typedef enum hyc_candidate { HYC_ALL_CPU, HYC_ALL_GPU, HYC_MIXED, HYC_CANDIDATES } hyc_candidate;

typedef struct hyc_guess {
    hyc_side *sides[HYC_CANDIDATES]; /* by routine */
    double seconds[HYC_CANDIDATES];  /* INFINITY for one that is not worth considering */
    double written_bytes;            /* whose pages a first call may have to wait for */
    double sure_seconds;             /* of the GPU's, however early loops end and short lists are */

    /* How many times faster the GPU may do work that bytes do not show: at most, in any routine;
     * at least, in those that may have much of it (0 if there are none); and at most, in those of
     * them that are bodies (likewise). */
    double most_gain, least_gain, body_gain;
} hyc_guess;

/* missing[2 * routine + side] rules a side out. It asks nothing of the GPU. The sides are taken
 * from the arena. */
hyc_status hyc_guess_call(hyc_guess *guess, const hyc_subject *subject, const bool *missing,
                          hyc_arena *arena);

#endif

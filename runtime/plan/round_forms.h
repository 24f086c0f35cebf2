/* The forms of a loop's round from which a %if or an inner %repeat can be taken out, to leave loops
 * that are sweeps. The generator finds those sweeps by this, and the rewriting makes the loops. */
#ifndef HYC_ROUND_FORMS_H
#define HYC_ROUND_FORMS_H

#include <hycuda/algorithm.h>

/* Steps [first, end). */
typedef struct hyc_steps_range {
    int first, end;
} hyc_steps_range;

typedef enum hyc_round_kind {
    HYC_PLAIN_ROUND,
    HYC_INNER_LOOP, /* nothing but a %repeat, whose steps see no round */
    HYC_FIXED_TEST, /* nothing but a %if that the loop cannot change */
    HYC_THRESHOLD,  /* nothing but a %if that compares the round with a bound */
    /* Steps, and before or after them a %if that the loop cannot change; or one that holds at most
     * where round + offset - residue is a multiple of a period. */
    HYC_FIXED_ASIDE,
    HYC_PERIODIC_ASIDE
} hyc_round_kind;

typedef struct hyc_round_form {
    hyc_round_kind kind;
    int heading; /* the step of that %if or %repeat */
    /* What the new loops repeat; either may be empty. Those of a fixed test are its two arms, and
     * those of a threshold are in the order in which they run. */
    hyc_steps_range parts[2];
    hyc_steps_range aside; /* with its heading and its end */
    /* Numbers of sizes, or -1 for an offset of 0 and for a test that holds only once. */
    int bound, offset, residue, period;
    bool includes_bound; /* among the rounds of the first part */
} hyc_round_form;

/* Of steps that the stated `repeat` runs, which may be only some of its own. */
hyc_round_form hyc_form_of_round(const hyc_algorithm *algorithm, const hyc_step *repeat,
                                 hyc_steps_range round);

/* The %else or the end that closes the construct or arm which this step opens. */
int hyc_closing_step(const hyc_algorithm *algorithm, int opener);

/* Whether a routine, a count or a condition among them depends on any round. */
bool hyc_steps_see_round(const hyc_algorithm *algorithm, hyc_steps_range steps);

#endif

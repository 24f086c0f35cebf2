/* What verify puts round a buffer, to see whether a routine's results depend on it. */
#ifndef HYC_DECOYS_H
#define HYC_DECOYS_H

#include "tools/trials/step_trial.h"

/* One value is not enough, since a stray read may only reach a comparison, a minimum or a maximum.
 * The mild ones come first: a value that is used as an index then shows before it does harm. */
typedef enum hyc_decoy {
    HYC_DECOY_EDGE,  /* the nearest element */
    HYC_DECOY_OTHER, /* that plus one for an integer; else all bits set, which is a NaN */
    HYC_DECOY_ZERO,
    HYC_DECOY_HIGH,
    HYC_DECOY_LOW,
    HYC_DECOYS
} hyc_decoy;

/* Fills the guard after the copy, or else the one before it. */
void hyc_lay_decoys(const hyc_guarded *copy, bool after, hyc_type type, hyc_decoy decoy);

#endif

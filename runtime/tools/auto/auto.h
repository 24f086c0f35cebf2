/* Where routines run that the policy leaves at HYC_AUTO. */
#ifndef HYC_AUTO_H
#define HYC_AUTO_H

#include "tools/subject.h"

struct hyc_choices;

/* Sets those routines' sides: by a tuned choice, or else by what calls of this kind have shown. */
hyc_status hyc_choose_sides(hyc_subject *subject);

/* That, and then hyc_prepare. They move to the CPU if the GPU has no room. */
hyc_status hyc_choose_and_prepare(hyc_subject *subject);

/* Keeps `auto` from putting a routine on this side. */
hyc_status hyc_note_missing(hyc_subject *subject, int routine, hyc_side side);

/* A call, from which `auto` learns how long a policy takes, or that it picked a stub that is not
 * filled in. Where the call has then changed nothing yet, it starts again. */
hyc_status hyc_run_and_learn(hyc_subject *subject);

/* Whether calls like the latest may still be given other sides. */
bool hyc_is_auto_undecided(const hyc_subject *subject);

/* The instance's tuned choices, with those of HYCUDA_TUNING among them. */
hyc_status hyc_tuned_choices(hyc_subject *subject, struct hyc_choices **choices);

void hyc_free_auto(hyc_subject *subject);

#endif

/* Lets neighbouring folds, such as those into `3 * k`, `3 * k + 1` and `3 * k + 2`, share one check
 * of their range. This is only a hint: what it writes is right however the tokens were read. */
#ifndef GENERATOR_LOOPS_FOLD_EDITS_H
#define GENERATOR_LOOPS_FOLD_EDITS_H

#include "generator/loops/subscripts.h"

void group_folds(const loop_writer *writer, token_edit *edits, const code *body);

#endif

/* Edits that speed up a body's folds. Neighbours, such as those into `3 * k`, `3 * k + 1` and
 * `3 * k + 2`, share one check of their range; that is only a hint, and is right however the tokens
 * were read. Joint loops get the macros of <hycuda/loops/joint.cuh>. */
#ifndef GENERATOR_LOOPS_FOLD_EDITS_H
#define GENERATOR_LOOPS_FOLD_EDITS_H

#include "generator/loops/subscripts.h"

void rewrite_folds(const loop_writer *writer, token_edit *edits, const code *body, int routine);

#endif

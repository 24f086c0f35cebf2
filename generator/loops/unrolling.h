/* Marks those loops of a body that must be unrolled for the loop around it to vectorise, and that
 * a compiler would leave rolled. */
#ifndef GENERATOR_LOOPS_UNROLLING_H
#define GENERATOR_LOOPS_UNROLLING_H

#include "generator/loops/subscripts.h"

void ask_for_unrolling(const loop_writer *writer, token_edit *edits, const code *body, int routine);

#endif

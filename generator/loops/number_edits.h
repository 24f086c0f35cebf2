/* What complex numbers, 16-bit floats and the check for long double change in a body's text. */
#ifndef GENERATOR_LOOPS_NUMBER_EDITS_H
#define GENERATOR_LOOPS_NUMBER_EDITS_H

#include "generator/loops/subscripts.h"

/* Adds to the edits that the body's subscripts have made. */
void rewrite_numbers(const loop_writer *writer, token_edit *edits, const code *body, int routine);

#endif

/* The function of a body whose loop runs in lockstep: see generator/lockstep_model.h. */
#ifndef GENERATOR_LOOPS_GANGS_H
#define GENERATOR_LOOPS_GANGS_H

#include "generator/loops/subscripts.h"

/* Sets `pure`, `counter`, `lower`, `upper`, the lists `locals`, `streams` and `turned`, and a list
 * for each phase before the last: `entering`, `bundle` and `round`. */
void describe_gang(const loop_writer *writer, scope *item, int routine);

/* As rewrite_subscripts, for a function that can stop at the loop and resume there. */
token_edit *rewrite_for_gang(loop_writer *writer, int routine, const code *body);

/* Sets the list `callee`, for the copy of a helper that has the loop. */
void describe_callee(loop_writer *writer, scope *gang, int routine);

#endif

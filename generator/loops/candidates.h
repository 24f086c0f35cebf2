/* The terms of an `arg`, as in <hycuda/nests/candidates.h>. */
#ifndef GENERATOR_LOOPS_CANDIDATES_H
#define GENERATOR_LOOPS_CANDIDATES_H

#include "generator/loops/describe.h"

/* Sets `arg` for a term, and `term_type` to the type that the body gives it in. For a candidate:
 *     candidate                 that type
 *     peak_op, peak_type        of the reduction that it is the arg of
 *     depth, place              of its place, which is spelt with `indices` */
void describe_candidate(const loop_writer *writer, scope *item, int routine,
                        const model_element *term, const char *const *indices);

/* Whether no earlier term is of the same buffer. */
bool is_first_of_buffer(const model_nest *nest, const model_element *term);

#endif

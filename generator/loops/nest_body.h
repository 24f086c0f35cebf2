/* What the GPU's kernels can learn from the text of a nest's body. */
#ifndef GENERATOR_LOOPS_NEST_BODY_H
#define GENERATOR_LOOPS_NEST_BODY_H

#include "generator/loops/describe.h"

/* Whether it is short enough to unroll. */
bool is_brief(const model *m, int routine);

/* Whether it divides or calls a function, for which the GPU may take a branch. */
bool may_branch(loop_writer *writer, int routine);

/* Whether it can safely go on from a failed check with 0 for that subscript: it has no effect but
 * its terms, no loop, and no way to memory that is not checked. */
bool may_guess(loop_writer *writer, int routine);

/* A body that is one statement, `term += a * b * c;`, in the term's floating-point type. Each
 * factor is a value, a parameter or a number, and the last is a value that comes only once. */
typedef struct product {
    const model_element *last; /* null for any other body */
    bool scales;               /* it has more than two factors, or subtracts */
} product;

product find_product(loop_writer *writer, int routine);

#endif

/* What the CPU's loops for chains and for nests share. What is guessed from a body's tokens only
 * chooses among loops that are correct for any body. */
#ifndef GENERATOR_LOOPS_CPU_BODIES_H
#define GENERATOR_LOOPS_CPU_BODIES_H

#include "generator/model.h"
#include "generator/template.h"

/* Whether a point may take far longer than its loads and stores. */
bool is_costly(const model *m, int routine);

/* Whether it names an index, other than as a subscript of its own element. */
bool computes_with_indices(const model *m, int routine);

/* A constant expression of generated code: whether it calls a function that has a vector form. */
const char *uses_vector_maths(arena *arena, const model *m, int routine);

/* What a loop gains from AVX-512: nothing, the instructions for 64-bit indices, or wide vectors. */
typedef enum loop_weight { LIGHT_LOOP, NARROW_LOOP, WIDE_LOOP } loop_weight;

/* Sets the list `versions`, for the processors in <hycuda/loops/dispatch.h>, and `best_version`,
 * the macro that picks one. */
void describe_versions(scope *item, loop_weight weight);

#endif

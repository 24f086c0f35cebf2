/* What the CPU's loops for chains and for nests share. What is guessed from a body's tokens only
 * chooses among loops that are correct for any body. */
#ifndef GENERATOR_LOOPS_CPU_BODIES_H
#define GENERATOR_LOOPS_CPU_BODIES_H

#include "generator/loops/describe.h"

/* Whether a point may take far longer than its loads and stores. */
bool is_costly(const model *m, int routine);

/* Whether it names an index, other than as a subscript of its own element. */
bool computes_with_indices(const model *m, int routine);

/* Whether it folds into arrays, with no maths that would gain from wide vectors. Such loops keep to
 * AVX2: the masked vector that ends a row in AVX-512 stalls the next fold into those cells. */
bool only_folds(const model *m, int routine);

/* A constant expression of generated code: whether it calls a function that has a vector form. */
const char *uses_vector_maths(arena *arena, const model *m, int routine);

/* An expression over `hyc_run` for the product of these sizes. A list counts as full. */
const char *spell_product(const loop_writer *writer, const int *sizes, int count);

/* What a loop gains from AVX-512: nothing, the instructions for 64-bit indices, wide vectors, or
 * gathers. A brief body that runs once gains nothing from AVX2 either. */
typedef enum loop_weight {
    BRIEF_BODY,
    LIGHT_LOOP,
    NARROW_LOOP,
    WIDE_LOOP,
    GATHERING_LOOP
} loop_weight;

/* Sets the list `versions`, for the processors in <hycuda/loops/dispatch.h>, and `best_version`,
 * the macro that picks one. */
void describe_versions(scope *item, loop_weight weight);

/* Adds one to that list. Unless its vectors have so many `bytes`, it is for any processor. */
scope *add_version(scope *item, const char *name, const char *features, const char *bytes);

#endif

/* What the writers of a nest's CPU loops and GPU kernels share. X_routines.h has, for each nest R,
 * its arrays (hyc_arrays_R), its bounds (hyc_lower_R_D, hyc_upper_R_D) and one point (hyc_body_R).
 */
#ifndef GENERATOR_LOOPS_NESTS_H
#define GENERATOR_LOOPS_NESTS_H

#include "generator/loops/describe.h"

/* The routine that is this chain, if that is a nest; else -1. */
int nest_of_chain(const model *m, int chain);

bool has_terms(const model_routine *source, int access);

/* Whether the body reaches this buffer through hyc_fold. */
bool is_folded(const model *m, int routine, int access);

/* The row-major offset of an element, as an int64_t expression over `hyc_in` and `indices`, which
 * spell the loop's indices. Only those that the element has are used. */
const char *element_offset(const loop_writer *writer, int routine, const model_element *element,
                           const char *const *indices);

/* Its buffer's name: the member of hyc_arrays_R is hyc_at_NAME. */
const char *element_name(const loop_writer *writer, int routine, const model_element *element);

/* The C type of the body's value or term. */
const char *element_type(const loop_writer *writer, int routine, const model_element *element);

/* The C type that its member of hyc_arrays_R points at. For a term it may be wider, and for a value
 * narrower. */
const char *element_memory_type(const loop_writer *writer, int routine,
                                const model_element *element);

/* A value, loaded from this offset. */
const char *element_value(const loop_writer *writer, int routine, const model_element *element,
                          const char *offset);

/* A term's reduction, as the macros of <hycuda/loops/reduce.h> take it: SUM, MIN or MAX. */
const char *element_op(const loop_writer *writer, int routine, const model_element *element);

/* Defines the static hyc_function hyc_loop_R, for X.c. It is called once for each nest with
 * HYC_CPU_BODY that the order runs, with the first of its chains. */
char *write_cpu_nest(loop_writer *writer, int chain);

/* Defines PREFIX_hyc_launch_N, for X_kernels.cu. It is called for each chain that is a nest with
 * HYC_GPU_BODY. */
char *write_gpu_nest(loop_writer *writer, int chain);

#endif

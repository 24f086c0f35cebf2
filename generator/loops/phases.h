/* On the GPU too, a thread takes the loop of a nest's body for several points in lockstep. For that
 * the body is written again, as a function of one point in one phase. <hycuda/nests/gangs.cuh>
 * calls it. */
#ifndef GENERATOR_LOOPS_PHASES_H
#define GENERATOR_LOOPS_PHASES_H

#include "generator/loops/subscripts.h"

/* The loop's counter stands in a read's subscripts as a third index. */
enum { COUNTER_INDEX = 2 };

/* The distinct elements that the loop reads, and that its caller stages for it. Each has the
 * counter and one of the two indices. */
typedef struct read_list {
    model_element *items;
    int count;
} read_list;

/* Empty unless the routine's GPU kernel may use phases. */
read_list find_staged_reads(arena *memory, const model *m, int routine);

/* For loops/phase.h.in. */
void describe_phase(loop_writer *writer, scope *item, int routine);
token_edit *rewrite_for_phase(loop_writer *writer, int routine, const code *body);

#endif

/* The interior of a nest: the points at which every subscript that is a sum of multiples of indices
 * and sizes is within its extent. Along any index it is one interval, so loops test the two ends
 * of a stretch, and run the points between them with no check or edge rule for those subscripts.
 */
#ifndef GENERATOR_LOOPS_INTERIOR_H
#define GENERATOR_LOOPS_INTERIOR_H

#include "generator/loops/describe.h"

/* Whether it is not proved, but is within its extent in the interior. */
bool is_tested_ahead(const model_routine *source, const model_subscript *subscript);

/* Whether it keeps its check or edge rule in the interior. */
bool is_checked_inside(const model_routine *source, const model_subscript *subscript);

/* Whether each of the body's checks is left out in the interior, or is the same for all values of
 * these indices, so that a compiler makes it before their loop. */
bool has_no_checks_along(const model *m, int routine, unsigned indices);

/* The condition, which names the indices, sizes and rounds. Empty if there is nothing to test. */
const char *interior_test(const loop_writer *writer, scope *item, int routine);

/* The only use of an array that is read, if its last subscript follows two indices and its place in
 * the interior is a formula; else null. See <hycuda/nests/windows.cuh>. */
const model_use *find_slid_use(const model *m, int routine);

/* That formula, which names what the condition does. Empty if there is no such use. */
const char *slid_offset(const loop_writer *writer, int routine);

#endif

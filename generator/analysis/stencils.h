/* What the passes that find stencils and sweeps ask of each other. They run on a finished model. */
#ifndef GENERATOR_ANALYSIS_STENCILS_H
#define GENERATOR_ANALYSIS_STENCILS_H

#include "generator/analysis/code.h"
#include "generator/sweep_model.h"

/* stencils.c. Gives null, and says in `obstacle` why the routine is none. */
const model_stencil *find_stencil(analysis *a, int routine, const char **obstacle);

/* stencil_code.c, once the taps are known: reads the rest of the body, for the border tests, the
 * cost, and whether it is delicate. */
void read_stencil_code(analysis *a, model_stencil *stencil);

/* faces.c. The first gives the axis that the routine has no index for, or NO_AXIS. The second
 * follows read_stencil_code, and says whether the body is simple enough. */
int find_face_axis(const analysis *a, int routine);
bool read_face(analysis *a, model_stencil *stencil);

/* The number of the first sweep in `known` whose code serves this one, or else its own. */
int find_sweep_code(analysis *a, const model_sweep *sweep, lookup_table *known);

#endif

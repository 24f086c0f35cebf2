/* What the passes that find stencils and sweeps ask of each other. They run on a finished model. */
#ifndef GENERATOR_ANALYSIS_STENCILS_H
#define GENERATOR_ANALYSIS_STENCILS_H

#include "generator/analysis/code.h"
#include "generator/sweep_model.h"

/* Past this, the window around a cell would not fit in registers. */
enum { WIDEST_RADIUS = 8 };

/* Whether a subscript is that index, give or take `radius`. */
static inline bool is_tap_along(const model_subscript *subscript, int index, int radius) {
    return subscript->followed == index + 1 && -radius <= subscript->least &&
           subscript->least <= subscript->most && subscript->most <= radius;
}

/* stencils.c. Gives null, and says in `obstacle` why the routine is none. */
const model_stencil *find_stencil(analysis *a, int routine, const char **obstacle);
bool has_shape_of_grid(const model_stencil *stencil, const hyc_buffer *buffer);

/* manual_edges.c, once the grid is known: gives the stencil's `source`. */
const model_routine *with_manual_taps(analysis *a, const model_stencil *stencil);

/* stencil_code.c, once the taps are known: reads the rest of the body, for the border tests, the
 * cost, and whether it is delicate. */
void read_stencil_code(analysis *a, model_stencil *stencil);
bool is_common_word(const code *body, int place); /* a keyword, or a function of the library */

/* faces.c. The first gives the axis that the routine has no index for, or NO_AXIS. The second
 * follows read_stencil_code, and says whether the body is simple enough. */
int find_face_axis(const analysis *a, int routine);
bool read_face(analysis *a, model_stencil *stencil);

/* The number of the first sweep in `known` whose code serves this one, or else its own. */
int find_sweep_code(analysis *a, const model_sweep *sweep, lookup_table *known);

#endif

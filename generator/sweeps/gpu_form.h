/* What the GPU's choice of a tile needs to know of a sweep: a hyc_sweep_form, both as numbers for
 * the generator and as text for the CUDA compiler. */
#ifndef GENERATOR_SWEEPS_GPU_FORM_H
#define GENERATOR_SWEEPS_GPU_FORM_H

#include "generator/sweep_model.h"
#include "generator/template.h"

#include <hycuda/sweeps/tiling.h>

/* Something by axis, for z, y and x. An axis that the grid lacks has 0. */
typedef struct triple {
    int of[HYC_AXES];
} triple;

triple triple_of(const int *by_axis, int rank);
const char *spell_triple(scope *names, triple values);

/* The furthest taps of one access. */
triple radii_of(const model_stencil *stencil, int access);

/* The planes of an access in which taps reach other rows: none, or so many around the centre. */
int shown_planes(const model_stencil *stencil, int access);

/* How many planes a level is behind the round's inputs. */
int lag_of_level(const model_level *level);

/* Likewise for a field. */
int lag_of(const model_sweep *sweep, int field);

/* How far before and after a cell, along y or x, lie the inputs that the level's result for it
 * comes from. On a staggered grid, that is less than the sum of the levels' radii. */
model_margins spread_of_level(const model_sweep *sweep, int level, int axis);

/* Whether a field is wanted when a round ends, as an output or for the next round. */
bool is_handed_on(const model_sweep *sweep, int field);

/* How many planes before its newest a field must keep. */
int earlier_planes(const model_sweep *sweep, int field);

const char *field_type(const model *m, const model_sweep *sweep, int field);

/* A plane's sweep as that of a grid with one cell along y, for all that the GPU's code reads.
 * Of a reach, that is only the first axis. */
const model_sweep *stand_upright(arena *memory, const model_sweep *flat);

/* Sets a text in `item` for each member of the form. The numbers take a user's type for 4 bytes. */
hyc_sweep_form describe_form(scope *item, const model *m, const model_sweep *sweep);

#endif

/* The part of the model that describes stencils, and the sweeps that run several in one pass over
 * memory. Arrays "by axis" have the grid's rank. */
#ifndef GENERATOR_SWEEP_MODEL_H
#define GENERATOR_SWEEP_MODEL_H

#include "generator/model.h"

/* An element of a buffer of the grid's shape, at a fixed distance from the index's own. */
typedef struct model_tap {
    int access;
    int offsets[HYC_MAX_GRID_RANK];
} model_tap;

/* What one of its buffers is to a stencil. */
typedef enum stencil_part {
    PART_FIELD, /* it has the grid's shape, and is read at taps, or written at the own element */
    PART_ARRAY, /* it is only read, from memory and in any way */
    PART_TOTAL  /* a reduction to one element */
} stencil_part;

/* A statement, from this token on, that is only for one side of the grid. */
typedef struct model_face_statement {
    int first;
    unsigned side;
} model_face_statement;

enum { NO_AXIS = -1 };

/* A body over a grid that writes only its own elements. It has a value at every cell of the grid:
 * outside its ranges that is the old one under `rw`, and zero under `w`. */
typedef struct model_stencil {
    int routine;
    int rank, extents[HYC_MAX_GRID_RANK]; /* numbers of sizes */
    const model_routine *source;          /* the routine's, with the taps that it spells by hand */
    const stencil_part *parts;            /* by access */
    /* By access, and then in row-major order. The old value of an `rw` field is a tap too. */
    const model_tap *taps;
    int tap_count;
    int radii[HYC_MAX_GRID_RANK];            /* the furthest taps */
    model_margins insets[HYC_MAX_GRID_RANK]; /* the cells that its ranges leave out */
    /* A cell that keeps these from the grid's edges is inside: it is within the ranges, its taps
     * are on the grid, and the body's own tests for the border have known results. */
    model_margins margins[HYC_MAX_GRID_RANK];
    /* A face has no index for the axis `across`, and runs only in the cells at those `sides` of it.
     * Any other stencil has NO_AXIS. */
    int across;
    unsigned sides;
    const model_face_statement *face_statements; /* if it has both sides */
    int face_statement_count;
    model_borders borders;
    /* Even inside, it must not run on made-up taps: it might fail, trap or never end. */
    bool delicate;
    int cost; /* about how many operations one cell takes */
} model_stencil;

enum { NO_FIELD = -1 };

/* One version of a buffer's contents. A swap makes none: it only renames. */
typedef struct model_field {
    int buffer; /* that first holds it, which gives its type */
    int level;  /* that writes it; -1 for an input */
    /* By axis: a cell of it depends on no cell of an input that is further away. */
    int reach[HYC_MAX_GRID_RANK];
    bool used; /* a level reads it, or it is an output */
} model_field;

/* One step of a sweep. */
typedef struct model_level {
    const model_stencil *stencil;
    /* By access: the field that its taps come from, and the one that it gives; or NO_FIELD. */
    const int *reads, *writes;
    /* By access: the sweep's operand for an array, and for a total; -1 for a field, and for a total
     * that nothing reads. */
    const int *operands;
    int reach[HYC_MAX_GRID_RANK]; /* of what it computes, as for a field */
} model_level;

/* Indexed like algorithm.sweeps. It describes one round. */
typedef struct model_sweep {
    int number;
    int loop; /* the step of the %repeat, if it repeats; or else its first */
    int code; /* the sweep whose runners it has: itself, or an earlier one with other arguments */
    int extents[HYC_MAX_GRID_RANK]; /* as its code has them; arguments may replace these sizes */
    const hyc_sweep *table;         /* the grid, the operands, and whether it repeats */
    const model_level *levels;
    /* The inputs come first: field k is operand k. */
    const model_field *fields;
    /* The field that goes to operand table->first_output + k. If the sweep repeats, that is input k
     * of the next round, and may be an input of this one; the other inputs are constant. */
    const int *outputs;
    int level_count, field_count, input_count, output_count;
    int reach[HYC_MAX_GRID_RANK]; /* the furthest of any field */
} model_sweep;

/* The rule that gives a tap its value outside the grid. Under HYC_EDGE_FAIL any value will do. */
static inline hyc_edge edge_of_tap(const model_stencil *stencil, int tap) {
    return stencil->source->accesses[stencil->taps[tap].access].edge;
}

/* Its name in generated code. */
const char *spell_edge(hyc_edge rule);

/* The place in the %for of the index for this axis, or -1. */
static inline int index_along(const model_stencil *stencil, int axis) {
    return stencil->across == NO_AXIS || axis < stencil->across ? axis
           : axis == stencil->across                            ? -1
                                                                : axis - 1;
}

/* Gives tap_count for one that the stencil does not have. */
int find_tap(const model_stencil *stencil, model_tap tap);

/* Whether this is a field that the body only reads, and whose bare name is the own cell. */
bool is_named_cell(const model *m, const model_stencil *stencil, int access);

/* A use of a field, unless it is the cell that the body writes, may pick any tap of a box. These
 * count in row-major order. */
bool reads_taps(const model *m, const model_stencil *stencil, const model_use *use);
int count_taps_of_use(const model_stencil *stencil, const model_use *use);
model_tap tap_of_use(const model_stencil *stencil, const model_use *use, int number);

static inline int count_offsets(const model_subscript *subscript) {
    return subscript->most - subscript->least + 1;
}

#endif

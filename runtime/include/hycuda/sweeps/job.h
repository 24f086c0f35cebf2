/* How generated code describes a sweep to the runtime, which runs it on the CPU. The runtime owns
 * threads, tiles, the order of levels and the edge rules. Each level has a function for one box of
 * cells. Arrays by axis have three entries: a grid of a lower rank has leading axes of one cell. */
#ifndef HYCUDA_SWEEPS_JOB_H
#define HYCUDA_SWEEPS_JOB_H

#include <hycuda/loops/edge.h>
#include <hycuda/nests/share.h>

/* Where one tap is for the first cell of a box, and how many bytes it moves along each axis. */
typedef struct hyc_cursor {
    char *at;
    ptrdiff_t strides[HYC_MAX_GRID_RANK];
} hyc_cursor;

/* Cells of the grid within which no tap jumps, be it at an edge or in the runtime's memory. Unless
 * the box is one cell wide, the taps in a row of a field lie side by side, as in an array. */
typedef struct hyc_box {
    const hyc_frame *frame;
    int64_t first[HYC_MAX_GRID_RANK], counts[HYC_MAX_GRID_RANK];
    const hyc_cursor *cursors; /* by tap */
    void *const *totals;       /* the thread's own, by result */
    int round;
    bool inside; /* all cells keep the level's margins */
} hyc_box;

typedef struct hyc_tap {
    int field;
    hyc_edge rule; /* under HYC_EDGE_FAIL any cell will do */
    int offsets[HYC_MAX_GRID_RANK];
    bool stores; /* it is the cell's own element of a field that the level writes */
} hyc_tap;

/* Totals are those of the last round. There a stencil also stores its terms, as fields, and a level
 * of their own folds each into its result. */
typedef enum hyc_level_rounds {
    HYC_EVERY_ROUND,
    HYC_EARLIER_ROUNDS,
    HYC_LAST_ROUND
} hyc_level_rounds;

typedef struct hyc_level {
    void (*run)(const hyc_box *box);
    const hyc_tap *taps;
    int tap_count;
    struct {
        int start, end;
    } margins[HYC_MAX_GRID_RANK];
    hyc_level_rounds rounds;
    bool asserts;
} hyc_level;

/* One round. Fields are numbered as in the generator: the inputs first, like their operands. */
typedef struct hyc_sweep_job {
    int rank, extents[HYC_MAX_GRID_RANK]; /* as in hyc_sweep */
    const hyc_level *levels;
    const size_t *field_bytes;
    const int *outputs; /* the field for operand first_output + k, and for input k a round later */
    const hyc_nest_result *results; /* of one cell each */
    int level_count, field_count, input_count, output_count, result_count, first_output;
    int cost; /* about how many operations a cell takes */
} hyc_sweep_job;

/* A sweep's runner, for any number of rounds. */
hyc_status hyc_run_sweep_job(const hyc_sweep_job *job, const hyc_frame *frame, hyc_call *call);

#endif

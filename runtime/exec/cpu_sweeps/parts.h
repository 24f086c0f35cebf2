/* A sweep on the CPU. The grid is cut into tiles, and one thread takes a tile through every level
 * of every round, so tiles need no barrier between them. Each stage computes the tile and as many
 * cells round it as later stages read. The stages march along the first axis together, each a few
 * rows behind the last, so what passes between them stays in rings that fit in the cache.
 *
 * Where taps wrap, a tile lies on the torus: a coordinate beyond the grid stands for the cell at
 * that coordinate modulo the extent. Elsewhere the cells round a tile end at the grid's edge. So a
 * body only ever runs on a real cell with its true taps. */
#ifndef HYC_CPU_SWEEPS_PARTS_H
#define HYC_CPU_SWEEPS_PARTS_H

#include "base/error.h"
#include "base/rules.h"
#include "exec/shares.h"

#include <hycuda/loops/subscript.h>
#include <hycuda/sweeps/job.h>

enum { AXES = HYC_MAX_GRID_RANK, LAST_AXIS = AXES - 1, CACHE_LINE = 64 };

typedef enum store_kind { IN_OPERAND, IN_UNWRAPPED_OPERAND, IN_RING, STORE_KINDS } store_kind;

/* Memory for a field: an operand, or one of each thread's rings. */
typedef struct sweep_store {
    store_kind kind;
    uintptr_t start; /* the address of an operand's cell 0; a ring's offset in a thread's memory */
    ptrdiff_t strides[AXES];
    int free_from,
        free_lag; /* a ring: the first stage, and the least lag, that may write it anew */
} sweep_store;

/* So many cells before a tile and after it. */
typedef struct sweep_rim {
    int before, after;
} sweep_rim;

/* One field in one round. */
typedef struct sweep_version {
    size_t bytes;
    sweep_rim rim[AXES];   /* that is read */
    int last_stage, reach; /* that uses it; and the most rows behind the front that are read */
    sweep_store *store;
} sweep_version;

/* One level in one round, or a copy to an output. */
typedef struct sweep_stage {
    const hyc_level *level;
    sweep_version **versions; /* by field */
    int round;
    int radii[AXES];     /* of its taps */
    sweep_rim rim[AXES]; /* that it computes */
    int lag;             /* rows behind the first stage */
} sweep_stage;

typedef struct sweep {
    const hyc_sweep_job *job;
    const hyc_frame *frame;
    int first_axis; /* of the grid; those before it have one cell */
    int64_t extents[AXES];
    hyc_nest_range ranges[AXES];

    /* The schedule. */
    sweep_stage *stages;
    sweep_store *rings;
    int stage_count, ring_count;
    int rim[AXES]; /* the widest, on either side */
    int reach;     /* the most rows behind the front that a ring must hold */
    bool wraps[AXES];
    size_t zero_bytes; /* of the widest element that a tap with the zero rule has */

    /* The tiles. */
    int tasks;
    int64_t tile_counts[AXES];
    bool on_torus[AXES];
    int64_t batch;     /* rows that the front advances at a time */
    int64_t ring_rows; /* along the first axis */

    /* Each task's memory: its totals, a row of zeros, and its rings. */
    char *memory;
    size_t task_bytes, zeros_start, rings_start;
} sweep;

/* Lists the stages, and gives each version its store. */
hyc_status hyc_schedule_sweep(sweep *s, hyc_call *call);

/* Chooses the tasks and the tiles, and lays out a task's memory after `zeros_start`. */
void hyc_tile_sweep(sweep *s, const hyc_limits *limits, int threads);

hyc_nest_range hyc_tile_range(const sweep *s, int axis, int64_t number);

/* False if a check or an assertion has failed, in this tile or in another. */
bool hyc_march_tile(const sweep *s, const hyc_nest_range tile[AXES], char *memory,
                    void *const *totals);

#endif

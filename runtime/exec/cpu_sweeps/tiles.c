/* Cuts a sweep's grid into tiles whose rings fit in the cache, and which keep all threads busy. */
#include "exec/cpu_sweeps/parts.h"

#include <math.h>

/* Starting a row takes as long as computing so many bytes of it. */
enum { ROW_OVERHEAD = 256 };

/* The most that HYC_FOR_POINTS adds to a loop. */
enum { IDLE_POINTS = 64 };

enum { TASKS_AT_THRESHOLD = 8 };

static int64_t length_of(const sweep *s, int axis) {
    return s->ranges[axis].end - s->ranges[axis].first;
}

/* Cuts of the last axis come at whole cache lines, unless tiles are too short for that. */
static int64_t grain_of(const sweep *s, int axis) {
    return axis == LAST_AXIS && length_of(s, axis) / s->tile_counts[axis] >= 4 * CACHE_LINE
               ? CACHE_LINE
               : 1;
}

hyc_nest_range hyc_tile_range(const sweep *s, int axis, int64_t number) {
    return hyc_part_of(s->ranges[axis], (int)grain_of(s, axis), number, s->tile_counts[axis]);
}

/* The most cells that a stage computes along an axis. */
static int64_t span_of(const sweep *s, int axis) {
    const int64_t span = (int64_t)hyc_nest_length(hyc_tile_range(s, axis, 0)) + 2 * s->rim[axis];
    return s->on_torus[axis] ? span : hyc_lesser(span, s->extents[axis]);
}

static void cut(sweep *s, int axis, int64_t tiles) {
    s->tile_counts[axis] = hyc_lesser(tiles, length_of(s, axis));
    s->on_torus[axis] = s->wraps[axis] && (axis == s->first_axis || s->tile_counts[axis] > 1);
}

/* Into tiles of about this length, if that is not mostly rim. */
static void cut_to_length(sweep *s, int axis, int64_t length) {
    cut(s, axis,
        (int64_t)hyc_divide_up(length_of(s, axis), hyc_greater(length, 4 * s->rim[axis] + 1)));
}

static int64_t tiles_across(const sweep *s) {
    int64_t tiles = 1;
    for (int axis = s->first_axis + 1; axis < AXES; axis++)
        tiles *= s->tile_counts[axis];
    return tiles;
}

/* Into the fewest parts that give each task as many tiles. */
static void cut_first_axis(sweep *s) {
    const int64_t across = tiles_across(s) % s->tasks;
    int parts = 1;
    while (across * parts % s->tasks)
        parts++;
    cut(s, s->first_axis, parts);
}

/* The work of the busiest task. The average stage has half of the widest rim. */
static double estimate(const sweep *s, size_t cell_bytes) {
    double work = ceil((double)tiles_across(s) * (double)s->tile_counts[s->first_axis] / s->tasks);
    for (int axis = s->first_axis; axis < AXES; axis++) {
        const double rim = s->tile_counts[axis] > 1 || s->on_torus[axis] ? s->rim[axis] : 0;
        const double overhead = axis == LAST_AXIS ? (double)ROW_OVERHEAD / (double)cell_bytes : 0;
        work *= ceil((double)length_of(s, axis) / (double)s->tile_counts[axis]) + rim + overhead;
    }
    return work;
}

/* More cuts of the second axis than the cache needs may save cuts of the first. */
static void balance(sweep *s, size_t cell_bytes) {
    const int second = s->first_axis + 1;
    if (second < AXES) {
        const int64_t fewest = s->tile_counts[second];
        int64_t best = fewest;
        double least = INFINITY;
        for (int64_t tiles = fewest; tiles < fewest + s->tasks; tiles++) {
            cut(s, second, tiles);
            cut_first_axis(s);
            const double work = estimate(s, cell_bytes);
            best = work < least ? tiles : best;
            least = fmin(work, least);
        }
        cut(s, second, best);
    }
    cut_first_axis(s);
}

/* A row begins up to a cache line of cells early, to be aligned like the grid's. It has an odd
 * number of lines, so that rows fall into different sets of the cache. */
static size_t lay_out_ring(const sweep *s, sweep_store *ring) {
    size_t bytes = ring->strides[LAST_AXIS];
    size_t line = bytes;
    while (line % CACHE_LINE)
        line *= 2;
    for (int axis = LAST_AXIS; axis > s->first_axis; axis--) {
        bytes *= span_of(s, axis) + (axis == LAST_AXIS ? CACHE_LINE : 0);
        bytes = (hyc_divide_up(bytes, line) | 1) * line;
        ring->strides[axis - 1] = (ptrdiff_t)bytes;
    }
    /* A loop with vector maths has idle points past its end. If they reached the next ring, the
     * compiler's test for overlap would choose scalar code, which gives other bits. */
    const size_t gap = IDLE_POINTS * ring->strides[LAST_AXIS];
    return hyc_round_up(bytes * s->ring_rows + gap, HYC_ALIGNMENT);
}

static void lay_out_memory(sweep *s) {
    const int64_t widest = s->first_axis == LAST_AXIS ? s->batch : span_of(s, LAST_AXIS);
    s->rings_start = s->zeros_start + hyc_round_up(widest * s->zero_bytes, HYC_ALIGNMENT);
    s->task_bytes = s->rings_start;
    for (sweep_store *ring = s->rings; ring < s->rings + s->ring_count; ring++) {
        ring->start = s->task_bytes;
        s->task_bytes += lay_out_ring(s, ring);
    }
}

/* A cell takes at most `cell_bytes` in one field, and `ring_bytes` in all the rings. */
static void choose_rows(sweep *s, const hyc_limits *limits, size_t cell_bytes, size_t ring_bytes) {
    size_t cells = 1;
    for (int axis = s->first_axis + 1; axis < AXES; axis++)
        cells *= span_of(s, axis);
    s->batch = hyc_greater(limits->sweep_batch / cell_bytes / cells, 1);
    /* Boxes are cut where a ring ends, so it is as long as the cache allows. */
    s->ring_rows = hyc_greater(s->batch + s->reach, limits->sweep_cache / ring_bytes / cells);
    s->ring_rows = hyc_lesser(s->ring_rows, span_of(s, s->first_axis) + CACHE_LINE);
    if (s->first_axis == LAST_AXIS)
        s->ring_rows = (int64_t)hyc_round_up(s->ring_rows, CACHE_LINE);
}

void hyc_tile_sweep(sweep *s, const hyc_limits *limits, int threads) {
    const hyc_sweep_job *job = s->job;
    double work = (double)job->cost * s->frame->rounds;
    for (int axis = 0; axis < AXES; axis++) {
        work *= (double)length_of(s, axis);
        cut(s, axis, 1);
    }
    /* Calling some of the team costs as much as calling all, so further threads need less work. */
    const double shares = work / (double)limits->sweep_work;
    s->tasks = shares < 1 ? 1 : (int)fmin(TASKS_AT_THRESHOLD * shares, threads);

    size_t cell_bytes = 1, ring_bytes = 0;
    for (int k = 0; k < job->field_count; k++)
        cell_bytes = hyc_greater(cell_bytes, job->field_bytes[k]);
    for (int k = 0; k < s->ring_count; k++)
        ring_bytes += s->rings[k].strides[LAST_AXIS];
    ring_bytes = hyc_greater(ring_bytes, cell_bytes);
    const int64_t row_cells = limits->sweep_cache / ring_bytes / (s->reach + 1);
    if (job->rank > 1)
        cut_to_length(s, LAST_AXIS, hyc_lesser(row_cells, limits->sweep_row / cell_bytes));
    if (job->rank > 2)
        cut_to_length(s, 1, row_cells / span_of(s, LAST_AXIS) - 2 * s->rim[1]);
    balance(s, cell_bytes);
    choose_rows(s, limits, cell_bytes, ring_bytes);
    lay_out_memory(s);
}

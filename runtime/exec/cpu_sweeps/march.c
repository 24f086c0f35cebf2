/* Takes one tile through a sweep's stages, and cuts each stage's cells into boxes. */
#include "exec/cpu_sweeps/parts.h"

typedef struct march {
    const sweep *s;
    const hyc_nest_range *tile;
    char *memory;
    int64_t origins[AXES]; /* the coordinates at which the rings begin */
    const sweep_stage *stage;
    hyc_nest_range ranges[AXES]; /* that the stage is to compute now */
    const store_kind *kinds;     /* by tap */
    hyc_box box;
} march;

/* A box's part of one axis. */
typedef struct run {
    int64_t cell, length;
    int64_t positions[STORE_KINDS]; /* of the cell, in each kind of store */
    bool even;                      /* no tap passes the end of the grid or of a ring */
    bool inside;
} run;

/* Shortens the run so that a coordinate that starts at `at` stays on one side of each bound.
 * Returns whether it is between them. */
static bool cut_at(run *r, int64_t at, int64_t first, int64_t end) {
    if (at < first)
        r->length = hyc_lesser(r->length, first - at);
    else if (at < end)
        r->length = hyc_lesser(r->length, end - at);
    return at >= first && at < end;
}

/* The run that starts at a coordinate on the torus. One that is not even has a single cell. */
static run run_from(const march *m, int axis, int64_t at) {
    const sweep *s = m->s;
    const hyc_level *level = m->stage->level;
    const int64_t extent = s->extents[axis], radius = m->stage->radii[axis];
    const int64_t cell = hyc_apply_edge(HYC_EDGE_WRAP, extent, at);
    run r = {cell, m->ranges[axis].end - at,
             .positions = {[IN_OPERAND] = cell,
                           [IN_UNWRAPPED_OPERAND] = axis == s->first_axis ? at : cell,
                           [IN_RING] = at - m->origins[axis]}};
    r.even = cut_at(&r, cell, radius, extent - radius);
    if (axis == s->first_axis && s->ring_count) {
        r.positions[IN_RING] %= s->ring_rows;
        r.even &= cut_at(&r, r.positions[IN_RING], radius, s->ring_rows - radius);
    }
    if (!r.even)
        r.length = 1;
    r.inside = cut_at(&r, cell, level->margins[axis].start, extent - level->margins[axis].end);
    return r;
}

static void advance(hyc_cursor *cursor, int axis, int64_t position) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a slice's cell 0 may lie before its memory
    cursor->at = (char *)((uintptr_t)cursor->at + position * cursor->strides[axis]);
}

/* Moves tap k along one axis, from its store's start to a run that is not even. */
static void move_with_care(const march *m, int axis, const run *r, int k, hyc_cursor *cursor) {
    const sweep *s = m->s;
    const hyc_tap *tap = &m->stage->level->taps[k];
    int64_t step = tap->offsets[axis];
    if (!HYC_IS_WITHIN(r->cell + step, s->extents[axis])) {
        if (tap->rule == HYC_EDGE_ZERO) {
            *cursor = (hyc_cursor){.at = m->memory + s->zeros_start};
            return;
        }
        const bool is_neighbour = tap->rule == HYC_EDGE_WRAP && s->on_torus[axis] &&
                                  (m->kinds[k] == IN_RING ||
                                   (m->kinds[k] == IN_UNWRAPPED_OPERAND && axis == s->first_axis));
        if (!is_neighbour)
            step = hyc_apply_edge(tap->rule, s->extents[axis], r->cell + step) - r->cell;
    }
    int64_t position = r->positions[m->kinds[k]] + step;
    if (m->kinds[k] == IN_RING && axis == s->first_axis)
        position = hyc_wrap_edge(HYC_BELOW | HYC_ABOVE, s->ring_rows, position);
    advance(cursor, axis, position);
}

/* `outer` has moved along the earlier axes, on which the box may be `inside`. */
static void run_boxes(march *m, int axis, const hyc_cursor *outer, bool inside) {
    const hyc_level *level = m->stage->level;
    const hyc_tap *taps = level->taps;
    const store_kind *kinds = m->kinds;
    const int count = level->tap_count;
    hyc_cursor cursors[count + 1];
    for (int64_t at = m->ranges[axis].first; at < m->ranges[axis].end;) {
        const run r = run_from(m, axis, at);
        for (int k = 0; k < count; k++) {
            const int offset = taps[k].offsets[axis];
            cursors[k] = outer[k];
            if (r.even || offset == 0)
                advance(&cursors[k], axis, r.positions[kinds[k]] + offset);
            else
                move_with_care(m, axis, &r, k, &cursors[k]);
        }
        m->box.first[axis] = r.cell;
        m->box.counts[axis] = r.length;
        at += r.length;
        if (axis < LAST_AXIS) {
            run_boxes(m, axis + 1, cursors, inside && r.inside);
            continue;
        }
        m->box.cursors = cursors;
        m->box.inside = inside && r.inside;
        level->run(&m->box);
    }
}

/* Sets the ranges of the stage, for the batch of rows from `front` on. False if that is empty. */
static bool find_ranges(march *m, int64_t front) {
    const sweep *s = m->s;
    for (int axis = 0; axis < AXES; axis++) {
        const sweep_rim rim = m->stage->rim[axis];
        const hyc_nest_range wide = {m->tile[axis].first - rim.before,
                                     m->tile[axis].end + rim.after};
        m->ranges[axis] = s->on_torus[axis]
                              ? wide
                              : (hyc_nest_range){hyc_greater(wide.first, 0),
                                                 hyc_lesser(wide.end, s->extents[axis])};
    }
    hyc_nest_range *rows = &m->ranges[s->first_axis];
    rows->first = hyc_greater(rows->first, front - m->stage->lag);
    rows->end = hyc_lesser(rows->end, front - m->stage->lag + s->batch);
    return rows->first < rows->end;
}

static void run_stage(march *m) {
    const hyc_level *level = m->stage->level;
    hyc_cursor starts[level->tap_count + 1];
    store_kind kinds[level->tap_count + 1];
    for (int k = 0; k < level->tap_count; k++) {
        const sweep_store *store = m->stage->versions[level->taps[k].field]->store;
        kinds[k] = store->kind;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): as above
        starts[k].at = store->kind == IN_RING ? m->memory + store->start : (char *)store->start;
        for (int axis = 0; axis < AXES; axis++)
            starts[k].strides[axis] = store->strides[axis];
    }
    m->kinds = kinds;
    m->box.round = m->stage->round;
    run_boxes(m, m->s->first_axis, starts, true);
    m->kinds = nullptr;
}

bool hyc_march_tile(const sweep *s, const hyc_nest_range tile[AXES], char *memory,
                    void *const *totals) {
    march m = {s, tile, memory, .box = {s->frame, .counts = {1, 1, 1}, .totals = totals}};
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t first = tile[axis].first - s->rim[axis];
        m.origins[axis] = s->on_torus[axis] ? first : hyc_greater(first, 0);
    }
    int64_t front = m.origins[s->first_axis];
    m.origins[LAST_AXIS] &= -CACHE_LINE;
    const int64_t end = tile[s->first_axis].end + s->rim[s->first_axis] + s->reach;
    for (; front < end; front += s->batch) {
        for (m.stage = s->stages; m.stage < s->stages + s->stage_count; m.stage++) {
            if (!find_ranges(&m, front))
                continue;
            run_stage(&m);
            if (m.stage->level->asserts && hyc_check_assertions() != HYC_OK)
                return false;
        }
    }
    return true;
}

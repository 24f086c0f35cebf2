/* Decides whether a routine is a stencil, and finds its grid and its taps. */
#include "generator/analysis/stencils.h"

#include "generator/analysis/forms.h"

#include <stdlib.h>
#include <string.h>

/* Past these, a cell's taps would not fit in registers, or the border in a tile. */
enum { MOST_TAPS = 128, WIDEST_INSET = 32 };

typedef struct finder {
    analysis *a;
    const hyc_routine *table;
    const model_routine *source;
    model_stencil *stencil;
    model_tap *taps;
} finder;

static const hyc_buffer *buffer_at(const finder *f, int access) {
    return &f->a->buffers[f->table->accesses[access].buffer];
}

bool has_shape_of_grid(const model_stencil *stencil, const hyc_buffer *buffer) {
    return buffer->rank == stencil->rank &&
           memcmp(buffer->extents, stencil->extents, buffer->rank * sizeof(int)) == 0;
}

/* Whether each subscript is the index of its axis, give or take `radius`. Across a face, it
 * must be near a side. */
static bool stays_within(const finder *f, int access, int radius) {
    const model_use *uses = f->source->uses;
    for (const model_use *use = uses; use < uses + f->source->use_count; use++) {
        for (int axis = 0; axis < f->stencil->rank && use->access == access; axis++) {
            const model_subscript *subscript = &use->subscripts[axis];
            if (axis == f->stencil->across
                    ? !subscript->side || abs(subscript->least) > WIDEST_RADIUS
                    : !is_tap_along(subscript, index_along(f->stencil, axis), radius))
                return false;
        }
    }
    return true;
}

/* The grid has the shape of what the body writes, or else of what it reads. */
static void find_grid(const finder *f) {
    const int *extents = f->a->loops[f->stencil->routine].uppers;
    bool written = false;
    for (int k = f->table->access_count - 1; k >= 0 && !written; k--) {
        const hyc_mode mode = f->table->accesses[k].mode;
        if (!hyc_reduces(mode) && buffer_at(f, k)->rank == f->stencil->rank) {
            extents = buffer_at(f, k)->extents;
            written = hyc_writes(mode);
        }
    }
    memcpy(f->stencil->extents, extents, f->stencil->rank * sizeof(int));
}

static bool is_inset(form cells) {
    return is_constant_form(&cells) && cells.constant >= 0 && cells.constant <= WIDEST_INSET;
}

static const char *find_insets(const finder *f) {
    for (int axis = 0; axis < f->stencil->rank; axis++) {
        if (axis == f->stencil->across)
            continue;
        const model_index *range = &f->source->ranges[index_along(f->stencil, axis)];
        const form start = bound_form(f->a, range->lower);
        const form end =
            combine_forms(HYC_SIZE_SUBTRACT, size_form(f->a, f->stencil->extents[axis]),
                          bound_form(f->a, range->upper));
        if (!is_inset(start) || !is_inset(end) || range->room_count > 0 ||
            (range->lower && range->lower->may_fail) || range->upper->may_fail)
            return arena_printf(f->a->arena, "its range %s is not the grid's, less a fixed border",
                                range->text);
        f->stencil->insets[axis] = (model_margins){(int)start.constant, (int)end.constant};
    }
    return nullptr;
}

static const char *find_part(const finder *f, int access, stencil_part *part) {
    const hyc_access *table = &f->table->accesses[access];
    const char *name = buffer_at(f, access)->name;
    if (hyc_reduces(table->mode)) {
        *part = PART_TOTAL;
        return table->view != HYC_SINGLE
                   ? arena_printf(f->a->arena, "it reduces into the array '%s'", name)
               : table->keep ? arena_printf(f->a->arena, "it keeps the old total in '%s'", name)
                             : nullptr;
    }
    const bool writes = hyc_writes(table->mode);
    *part = !f->source->accesses[access].whole &&
                    has_shape_of_grid(f->stencil, buffer_at(f, access)) &&
                    stays_within(f, access, writes ? 0 : WIDEST_RADIUS)
                ? PART_FIELD
                : PART_ARRAY;
    return writes && *part == PART_ARRAY
               ? arena_printf(f->a->arena, "it writes '%s' other than at its own cell", name)
               : nullptr;
}

static void add_tap(finder *f, model_tap tap) {
    model_stencil *stencil = f->stencil;
    if (stencil->tap_count > MOST_TAPS || find_tap(stencil, tap) < stencil->tap_count)
        return;
    *ARENA_APPEND(f->a->arena, f->taps, stencil->tap_count) = tap;
    stencil->taps = f->taps;
    for (int axis = 0; axis < stencil->rank; axis++) {
        const int offset = tap.offsets[axis];
        stencil->radii[axis] =
            abs(offset) > stencil->radii[axis] ? abs(offset) : stencil->radii[axis];
        stencil->margins[axis] =
            wider_margins(stencil->margins[axis], (model_margins){-offset, offset});
    }
}

static int compare_taps(const void *left, const void *right) {
    const model_tap *x = left, *y = right;
    int order = x->access - y->access;
    for (int axis = 0; axis < HYC_MAX_GRID_RANK && !order; axis++)
        order = x->offsets[axis] - y->offsets[axis];
    return order;
}

static void find_taps(finder *f) {
    const model_stencil *stencil = f->stencil;
    for (int k = 0; k < f->table->access_count; k++) {
        const hyc_mode mode = f->table->accesses[k].mode;
        if (stencil->parts[k] == PART_FIELD &&
            (mode == HYC_UPDATE || is_named_cell(f->a->model, stencil, k)))
            add_tap(f, (model_tap){.access = k});
    }
    const model_use *uses = f->source->uses;
    for (const model_use *use = uses; use < uses + f->source->use_count; use++)
        if (reads_taps(f->a->model, stencil, use))
            for (int k = 0; k < count_taps_of_use(stencil, use); k++)
                add_tap(f, tap_of_use(stencil, use, k));
    if (stencil->tap_count > 0)
        qsort(f->taps, stencil->tap_count, sizeof *f->taps, compare_taps);
}

static const char *find_obstacle(finder *f) {
    model_stencil *stencil = f->stencil;
    if (!(f->table->flags & HYC_CPU_BODY) || !(f->table->flags & HYC_GPU_BODY))
        return "it has no %for body for both devices";
    if (stencil->rank < 1 || stencil->rank > HYC_MAX_GRID_RANK)
        return "its loop does not have one to three indices";
    if (f->table->flags & HYC_SCANS)
        return "it scans";
    if (f->table->flags & HYC_LISTS)
        return "it has a list or a count";
    if (hyc_writes_nothing(f->table))
        return "it writes nothing, so each index must run just once";
    find_grid(f);
    if (stencil->across == NO_AXIS)
        f->source = stencil->source = with_manual_taps(f->a, stencil);
    const char *obstacle = find_insets(f);
    stencil_part *parts = ARENA_NEW(f->a->arena, stencil_part, f->table->access_count);
    stencil->parts = parts;
    for (int k = 0; k < f->table->access_count && !obstacle; k++)
        obstacle = find_part(f, k, &parts[k]);
    if (obstacle)
        return obstacle;
    for (int axis = 0; axis < stencil->rank; axis++)
        if (axis != stencil->across)
            stencil->margins[axis] = wider_margins(stencil->insets[axis],
                                                   f->source->margins[index_along(stencil, axis)]);
    find_taps(f);
    return stencil->tap_count > MOST_TAPS
               ? arena_printf(f->a->arena, "it reads more than %d neighbours", MOST_TAPS)
               : nullptr;
}

const model_stencil *find_stencil(analysis *a, int routine, const char **obstacle) {
    finder f = {a, &a->routines[routine], &a->routine_details[routine],
                .stencil = ARENA_NEW(a->arena, model_stencil, 1)};
    const int across = find_face_axis(a, routine);
    *f.stencil = (model_stencil){routine, f.source->index_count + (across != NO_AXIS),
                                 .source = f.source, .across = across};
    if ((*obstacle = find_obstacle(&f)))
        return nullptr;
    read_stencil_code(a, f.stencil);
    if (across != NO_AXIS && !read_face(a, f.stencil))
        *obstacle = "it does more than assign to the grid's border from the cells next to that";
    return *obstacle ? nullptr : f.stencil;
}

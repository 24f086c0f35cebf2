/* The CPU's function for a nest. */
#include "generator/analysis/costs.h"
#include "generator/lockstep_model.h"
#include "generator/loops/candidates.h"
#include "generator/loops/cpu_bodies.h"
#include "generator/loops/gangs.h"
#include "generator/loops/interior.h"
#include "generator/loops/nest_method.h"
#include "generator/loops/nests.h"

#include <assert.h>
#include <string.h>

static const char *const index_names[HYC_MAX_INDICES] = {"hyc_i0", "hyc_i1", "hyc_i2", "hyc_i3"};

typedef struct nest_writer {
    const loop_writer *loops;
    const model *model;
    int routine;
    const hyc_routine *table;
    const model_nest *nest;
    nest_method method;
    int inner; /* the index of the innermost loop that is being written */
    bool has_interior;
    scope *names;
    scope *at_level[HYC_MAX_INDICES]; /* each loop's names */
} nest_writer;

static bool has_index(const model_element *element, int index) {
    return element->indices >> index & 1;
}

/* The index of the loop that has so many others inside it. */
static int from_inside(const nest_writer *w, int count) {
    assert(count < w->method.depth && w->method.depth <= HYC_MAX_INDICES);
    return w->method.order[w->method.depth - 1 - count];
}

static const char *bounds_of(const nest_writer *w, int index, bool fixed) {
    const char *earlier = "";
    for (int k = 0; k < index; k++)
        earlier = scope_format(w->names, "%s, %s", earlier, fixed ? "0" : index_names[k]);
    return scope_format(w->names, "hyc_nest_range_of(hyc_range_%s_%d(hyc_in, hyc_arrays%s))",
                        w->table->name, index, earlier);
}

static const char *fixed_bounds_of(const nest_writer *w, int index) {
    if (!w->nest->ranges[index].plain)
        return bounds_of(w, index, true);
    if (index == 0)
        return "(hyc_nest_range){hyc_run->first, hyc_run->first + hyc_run->count}";
    return scope_format(w->names, "(hyc_nest_range){0, %s}",
                        size_value(w->loops, w->nest->ranges[index].upper));
}

/* The loops of a strip's cells, of which the column's is the last. */
static int strip_levels(const nest_method *method) {
    return loops_around(method, method->nest->terms);
}

/* Where the runtime may cut the range of the loop that has so many inside it. */
static int grain_of_loop(const nest_writer *w, int inside) {
    enum { INNER_GRAIN = 256, COLUMN_GRAIN = 64, LANE_GRAIN = 16, ROW_GRAIN = 6 };
    const nest_method *method = &w->method;
    const model_lockstep *lockstep = w->model->routines[w->routine].lockstep;
    if (inside < method->unrolled)
        return 0;
    if (lockstep && from_inside(w, inside) == lockstep->lane_index)
        return LANE_GRAIN;
    if (method->strided)
        return 1;
    if (inside == 0 && !method->tiled && w->table->flags & HYC_MAY_LOOP)
        return LANE_GRAIN;
    if (inside == method->unrolled ||
        (method->strips && method->depth - inside == strip_levels(method)))
        return INNER_GRAIN;
    if (inside == 1 && method->tiled)
        return COLUMN_GRAIN;
    return inside == 2 && method->has_rows ? ROW_GRAIN : 1;
}

/* The vectors that a ragged index runs along. */
static void describe_streams(const nest_writer *w, scope *item, int index) {
    const model_routine *source = &w->model->routines[w->routine];
    bool seen[HYC_MAX_ACCESSES] = {};
    set_list(item, "streams");
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_access *access = &w->table->accesses[use->access];
        const hyc_buffer *buffer = &w->model->algorithm.buffers[access->buffer];
        if (w->nest->ranges[index].reads && access->mode == HYC_READ && buffer->rank == 1 &&
            use->subscripts[0].direct && use->subscripts[0].axis.index == index &&
            !seen[use->access]) {
            seen[use->access] = true;
            set_text(add_item(item, "streams"), "name", "%s", buffer->name);
        }
    }
}

/* How deeply the bound nests elements, as `starts[front[f]]` does two. */
static int depth_of_elements(const model_bound *bound) {
    int deepest = 0;
    for (int k = 0; bound && k < HYC_MAX_RANK; k++) {
        const int depth = depth_of_elements(bound->operands[k]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + (bound && bound->kind == BOUND_ELEMENT);
}

static void describe_index(nest_writer *w, int index) {
    int level = 0;
    while (w->method.order[level] != index)
        level++;
    const int inside = w->method.depth - 1 - level;
    const bool fixed = w->method.fixed >> index & 1;
    const int grain = grain_of_loop(w, inside);
    scope *item = w->at_level[level] = add_item(w->names, "indices");
    set_text(item, "index", "%d", index);
    set_text(item, "level", "%d", level);
    set_text(item, "grain", "%d", fixed ? grain : 0);
    set_flag(item, "fixed", fixed);
    set_flag(item, "plain", w->nest->ranges[index].plain);
    set_flag(item, "may_be_skipped", index > 0 && !w->nest->ranges[index].plain);
    set_text(item, "fixed_bounds", "%s", fixed_bounds_of(w, index));
    set_text(item, "bounds", "%s", bounds_of(w, index, false));
    set_flag(item, "innermost", inside == w->method.unrolled);
    if (inside < w->method.unrolled)
        set_text(item, "count", "%s", size_value(w->loops, w->nest->ranges[index].upper));
    set_text(item, "margin", "%*s", 4 * (level + 1), "");
    set_flag(item, "scattered",
             !fixed && depth_of_elements(w->model->routines[w->routine].ranges[index].lower) > 1);
    set_text(item, "outer", "%d", index - 1);
    describe_streams(w, item, index);
    set_list(item, "totals");
    set_list(item, "bundle");
}

static scope *add_element(const nest_writer *w, scope *parent, const char *list,
                          const model_element *element) {
    scope *item = add_item(parent, list);
    set_text(item, "name", "%s", element_name(w->loops, w->routine, element));
    set_text(item, "type", "%s", element_type(w->loops, w->routine, element));
    const char *offset = element_offset(w->loops, w->routine, element, index_names);
    set_text(item, "offset", "%s", offset);
    set_text(item, "value", "%s", element_value(w->loops, w->routine, element, offset));
    return item;
}

static const char *list_for_value(const nest_writer *w, const model_element *value) {
    bool varies = has_index(value, w->inner);
    for (int k = 0; k < w->method.unrolled; k++)
        varies |= has_index(value, from_inside(w, k));
    if (!w->method.tiled)
        return varies ? "inner_values" : "outer_values";
    if (w->method.has_rows && has_index(value, from_inside(w, 2)))
        return "row_values";
    return has_index(value, from_inside(w, 1)) ? "column_values" : "outer_values";
}

/* What a term and the result that it goes into have in common. */
static scope *add_reduction(const nest_writer *w, scope *parent, const char *list,
                            const model_element *term) {
    const hyc_access *access = &w->table->accesses[term->access];
    const bool stores = access->stores || access->view == HYC_SINGLE;
    scope *item = add_element(w, parent, list, term);
    set_text(item, "id", "%s_%d", w->table->name, term->access);
    set_text(item, "op", "%s", element_op(w->loops, w->routine, term));
    set_flag(item, "revisited", revisits_cells(&w->method, w->table, term->access));
    set_flag(item, "stores", stores);
    describe_candidate(w->loops, item, w->routine, term, index_names);
    set_flag(item, "may_be_split",
             w->method.fixed & ~owners_of_cells(w->model, w->routine, term->access));
    set_text(item, "settle", "%s", stores ? "HYC_STORE_TOTAL" : "HYC_FOLD_TOTAL");
    return item;
}

static scope *add_term(const nest_writer *w, scope *parent, const char *list, int number) {
    const model_element *term = &w->nest->terms[number];
    scope *item = add_reduction(w, parent, list, term);
    set_text(item, "number", "%d", number);
    set_flag(item, "varies", has_index(term, w->inner));
    return item;
}

/* One call of the body, with its values and terms. */
static void describe_point(const nest_writer *w, scope *point) {
    static const char *const lists[] = {"inner_values", "outer_values", "row_values",
                                        "column_values", "terms"};
    for (size_t k = 0; k < sizeof lists / sizeof *lists; k++)
        set_list(point, lists[k]);
    set_text(point, "arguments", "%s", "");
    for (int index = 0; index < w->nest->index_count; index++)
        append_text(point, "arguments", "", ", %s", index_names[index]);
    for (int k = 0; k < w->nest->value_count; k++) {
        const model_element *value = &w->nest->values[k];
        scope *item = add_element(w, point, list_for_value(w, value), value);
        set_text(item, "number", "%d", k);
        set_flag(item, "along_reduced",
                 fastest_index(w->model, w->routine, value) == from_inside(w, 0));
        const bool steps = has_index(value, from_inside(w, 0));
        set_text(item, "steps", "%s", steps ? "hyc_steps" : "1");
        set_text(item, "step", "%s", steps ? "hyc_z" : "0");
        append_text(point, "arguments", "", ", hyc_value_%d", k);
    }
    for (int k = 0; k < w->nest->term_count; k++) {
        add_term(w, point, "terms", k);
        append_text(point, "arguments", "", ", &hyc_term_%d", k);
    }
}

static void describe_result(nest_writer *w, const model_element *term, int number) {
    const hyc_access *access = &w->table->accesses[term->access];
    const hyc_buffer *buffer = &w->model->algorithm.buffers[access->buffer];
    const bool rows = access->view == HYC_ROW;
    scope *item = add_reduction(w, w->names, "results", term);
    set_text(item, "result", "%d", number);
    set_text(item, "operand", "%d", term->access);
    set_text(item, "memory_type", "%s", element_memory_type(w->loops, w->routine, term));
    set_text(item, "owners", "0x%x", owners_of_cells(w->model, w->routine, term->access));
    set_text(item, "first_cell", "%s", rows ? "hyc_run->first" : "0");
    set_text(item, "cells", "%s", rows ? "hyc_run->count" : "");
    for (int axis = rows; axis < buffer->rank; axis++) {
        append_text(item, "cells", " * ", "hyc_run->sizes[%d]", buffer->extents[axis]);
        if (rows)
            append_text(item, "first_cell", " * ", "hyc_run->sizes[%d]", buffer->extents[axis]);
    }
}

/* The arrays of hyc_fold come last among the results. */
static void describe_fold(const nest_writer *w, int access, int number) {
    scope *item = add_item(w->names, "folds");
    describe_access(w->loops, item, &w->table->accesses[access], w->table->rank);
    set_text(item, "id", "%s_%d", w->table->name, access);
    set_text(item, "result", "%d", number);
    set_text(item, "operand", "%d", access);
}

static void describe_results(nest_writer *w) {
    bool seen[HYC_MAX_ACCESSES] = {};
    int count = 0;
    set_list(w->names, "results");
    set_list(w->names, "folds");
    for (int k = 0; k < w->nest->term_count; k++) {
        const model_element *term = &w->nest->terms[k];
        if (!seen[term->access])
            describe_result(w, term, count++);
        seen[term->access] = true;
    }
    for (int a = 0; a < w->table->access_count; a++)
        if (!seen[a] && kind_of(&w->table->accesses[a]) == CELLS)
            describe_fold(w, a, count++);
    set_flag(w->names, "reduces", count > 0);
}

/* A place where a point is run, `depth` blocks deep. */
static scope *add_point(const nest_writer *w, scope *loop, const char *list, int depth) {
    scope *item = add_item(loop, list);
    set_text(item, "indent", "%*s", 4 * depth, "");
    describe_point(w, item);
    return item;
}

/* Whether the point with these indices is in the interior. */
static const char *spell_test(const nest_writer *w, const char *const *at) {
    const char *text = scope_format(w->names, "hyc_is_inside_%s(hyc_in", w->table->name);
    for (int index = 0; index < w->method.depth; index++)
        text = scope_format(w->names, "%s, %s", text, at[index]);
    return scope_format(w->names, "%s)", text);
}

/* Whether the point with `inner` for the innermost index is in the interior. If it has unrolled
 * loops, that goes for each corner of those. */
static const char *spell_is_inside(const nest_writer *w, const char *inner) {
    const char *text = "";
    for (unsigned corner = 0; corner < 1U << w->method.unrolled; corner++) {
        const char *at[HYC_MAX_INDICES];
        for (int index = 0; index < w->method.depth; index++)
            at[index] = index == w->inner ? inner : index_names[index];
        for (int k = 0; k < w->method.unrolled; k++) {
            const int index = from_inside(w, k);
            const char *count = size_value(w->loops, w->nest->ranges[index].upper);
            at[index] = corner >> k & 1 ? scope_format(w->names, "%s - 1", count) : "0";
        }
        text = scope_format(w->names, "%s%s%s", text, corner ? " && " : "", spell_test(w, at));
    }
    return text;
}

/* The offset of an element at the innermost loop's next point. */
static scope *add_next_element(const nest_writer *w, scope *parent, const char *list,
                               const model_element *element) {
    const char *at[HYC_MAX_INDICES];
    for (int index = 0; index < HYC_MAX_INDICES; index++)
        at[index] = index == w->inner ? "hyc_next" : index_names[index];
    scope *item = add_item(parent, list);
    set_text(item, "name", "%s", element_name(w->loops, w->routine, element));
    set_text(item, "offset", "%s", element_offset(w->loops, w->routine, element, at));
    return item;
}

/* The values that are read once each, in the order of memory. */
static void describe_passing(const nest_writer *w, scope *lanes) {
    set_list(lanes, "passing");
    for (int k = 0; k < w->nest->value_count && w->method.simd; k++) {
        const model_element *value = &w->nest->values[k];
        if (value->indices != (1U << w->method.depth) - 1 ||
            fastest_index(w->model, w->routine, value) != w->inner)
            continue;
        const hyc_buffer *buffer =
            &w->model->algorithm.buffers[w->table->accesses[value->access].buffer];
        set_text(add_next_element(w, lanes, "passing", value), "count", "%s",
                 spell_product(w->loops, buffer->extents, buffer->rank));
    }
}

static scope *add_lanes(const nest_writer *w, scope *loop, const char *list, int depth) {
    scope *item = add_point(w, loop, list, depth);
    set_flag(item, "lanes", true);
    describe_passing(w, item);
    for (int k = 0; k < w->nest->term_count; k++)
        if (!has_index(&w->nest->terms[k], w->inner))
            add_term(w, item, "totals", k);
    return item;
}

/* The first element that the body updates, of those that move along a row with the innermost loop.
 */
static void describe_stored(const nest_writer *w, scope *loop) {
    const model_routine *source = &w->model->routines[w->routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_access *access = &w->table->accesses[use->access];
        const int rank = w->model->algorithm.buffers[access->buffer].rank;
        model_element element = {.access = use->access};
        bool suits = access->mode == HYC_UPDATE && use->subscripts[rank - 1].axis.index == w->inner;
        for (int axis = 0; axis < rank; axis++) {
            const model_subscript *subscript = &use->subscripts[axis];
            suits &= subscript->direct && subscript->never_below && subscript->never_above;
            element.axes[axis] = subscript->axis;
        }
        if (suits) {
            add_next_element(w, loop, "stored", &element);
            return;
        }
    }
}

/* The innermost loop runs in stretches. Points outside the interior go one by one. If it `reduces`,
 * the others run in lanes while they fill them. */
static void describe_inner_loop(const nest_writer *w, scope *loop, int depth, bool reduces) {
    set_text(loop, "index", "%d", w->inner);
    set_text(loop, "margin", "%*s", 4 * depth, "");
    set_flag(loop, "plain", w->nest->ranges[w->inner].plain);
    describe_point(w, loop);
    set_list(loop, "stored");
    if (w->method.simd && w->nest->term_count == 0 && !is_costly(w->model, w->routine))
        describe_stored(w, loop);
    set_list(loop, "at_edge");
    if (w->has_interior) {
        scope *edge = add_point(w, loop, "at_edge", depth + 3);
        set_flag(edge, "edge", true);
        set_text(edge, "next_is_inside", "%s", spell_is_inside(w, "hyc_next"));
        set_text(edge, "last_is_inside", "%s", spell_is_inside(w, "hyc_stop - 1"));
    }
    set_list(loop, "in_lanes");
    /* Candidates' lanes cost more than they save unless they are vectors. */
    const bool vectorises = w->method.simd && !(w->table->flags & HYC_HEAVY);
    set_list(loop, "in_gathers");
    if (w->method.gathers)
        add_lanes(w, loop, "in_gathers", depth + 4);
    const bool in_lanes = !w->method.in_gangs && reduces && (vectorises || !w->nest->has_args);
    /* Rows of folds are often short, and then could not repay the cuts. */
    const bool one_stretch =
        !in_lanes && w->nest->ranges[w->inner].plain && only_folds(w->model, w->routine);
    set_flag(loop, "one_stretch", one_stretch);
    set_flag(loop, "plainly", in_lanes || one_stretch);
    if (w->method.in_gangs) {
        scope *gang = add_item(loop, "gang");
        set_text(gang, "margin", "%*s", 4 * (depth + 1), "");
        describe_gang(w->loops, gang, w->routine);
    } else if (in_lanes) {
        /* A body with checks is not vectorised, but a few lanes still let its additions overlap. */
        set_text(loop, "width", "%d", w->method.simd ? 16 : 4);
        set_flag(add_lanes(w, loop, "in_lanes", depth + 4), "simd", w->method.simd);
    }
    set_flag(add_point(w, loop, "one_by_one", depth + 2), "leaves_gang", w->method.in_gangs);
}

static void describe_bundle(const nest_writer *w, scope *loop) {
    scope *item = add_point(w, loop, "bundle", w->method.depth + 2);
    set_text(item, "column", "%d", w->inner);
    set_flag(item, "edge", true);
}

/* A term has a total inside the last loop that it depends on, unless that is the innermost. */
static void describe_loops(const nest_writer *w) {
    const int depth = w->method.depth - w->method.unrolled;
    assert(depth > w->method.bundled && depth <= HYC_MAX_INDICES);
    for (int level = depth; level < w->method.depth; level++)
        add_view(w->names, "short_loops", w->at_level[level]);
    for (int level = 0; level < depth; level++) {
        add_view(w->names, "loops", w->at_level[level]);
        add_view(w->names, "loop_ends", w->at_level[depth - 1 - level]);
    }
    bool reduces = false;
    for (int k = 0; k < w->nest->term_count; k++) {
        const int around = loops_around(&w->method, &w->nest->terms[k]);
        if (around < depth) {
            add_term(w, w->at_level[around], "totals", k);
            reduces = true;
        }
    }
    if (w->method.bundled)
        describe_bundle(w, w->at_level[depth - 2]);
    scope *inner = add_item(w->at_level[depth - 1], "inner");
    set_text(inner, "span", "hyc_range_%d", w->inner);
    describe_inner_loop(w, inner, depth + 1, reduces);
}

/* A strip in the interior takes several steps of the `reduced` index for each pass over its lanes.
 */
static scope *add_steps(const nest_writer *w, scope *strip, const char *list, const char *steps) {
    const int reduced = from_inside(w, 0);
    scope *item = add_point(w, strip, list, 6);
    set_text(item, "corners_inside", "%s", "");
    for (int corner = 0; corner < 4 && w->has_interior; corner++) {
        const char *at[HYC_MAX_INDICES];
        memcpy(at, index_names, sizeof at);
        at[w->inner] = corner % 2 ? "hyc_strip.end - 1" : "hyc_strip.first";
        at[reduced] = corner / 2 ? scope_format(item, "hyc_start + %s - 1", steps) : "hyc_start";
        append_text(item, "corners_inside", "", " &&\n                %s", spell_test(w, at));
    }
    return item;
}

static void describe_strips(nest_writer w) {
    const int column_level = strip_levels(&w.method) - 1;
    assert(column_level >= 0 && column_level < HYC_MAX_INDICES);
    scope *item = add_item(w.names, "strips");
    set_list(item, "outer_loops");
    for (int level = 0; level < w.method.depth; level++)
        if (level != column_level)
            add_view(item, level < column_level ? "outer_loops" : "reduced_loops",
                     w.at_level[level]);
    set_text(item, "last_reduced", "%d", w.inner);
    set_text(item, "span", "hyc_strip");
    set_flag(item, "in_strip", true);
    w.inner = w.method.order[column_level];
    describe_inner_loop(&w, item, 3, false);
    set_list(item, "strip_bundle");
    set_list(item, "long_window");
    if (!has_no_checks_along(w.model, w.routine, ~0U) || w.table->flags & HYC_HEAVY ||
        w.nest->scatters)
        return;
    add_steps(&w, item, "strip_bundle", "HYC_BUNDLE");
    if (w.method.depth - strip_levels(&w.method) > 1 || is_costly(w.model, w.routine))
        return;
    scope *window = add_steps(&w, item, "long_window", "hyc_taken");
    set_flag(window, "in_tile", true);
    set_text(window, "rows", "%d", w.nest->term_count == 1 ? 8 : w.nest->term_count == 2 ? 4 : 2);
}

/* The lanes take the kept index. The other loops remain for shapes that do not suit a gang. */
static void describe_kept_gang(nest_writer w) {
    scope *item = add_item(w.names, "kept_gang");
    set_text(item, "margin", "%*s", 16, "");
    w.inner = w.model->routines[w.routine].lockstep->lane_index;
    set_text(item, "index", "%d", w.inner);
    set_text(item, "reduced", "%d", 1 - w.inner);
    describe_gang(w.loops, item, w.routine);
    describe_point(&w, item);
}

/* A tile's totals take twelve vector registers, or fewer where comparisons need some. */
static void describe_tiles(nest_writer *w) {
    const model_element *term = &w->nest->terms[0];
    const bool sums = w->table->accesses[term->access].mode == HYC_SUM;
    describe_point(w, w->names);
    set_text(w->names, "reduced", "%d", from_inside(w, 0));
    set_text(w->names, "column", "%d", from_inside(w, 1));
    set_flag(w->names, "has_rows", w->method.has_rows);
    set_text(w->names, "row", "%d", w->method.has_rows ? from_inside(w, 2) : w->method.depth);
    if (w->method.depth == HYC_MAX_INDICES)
        set_text(w->names, "batch", "%d", from_inside(w, 3));
    else
        set_flag(w->names, "batch", false);
    set_text(w->names, "registers", "%d", (sums ? 12 : 8) / w->nest->term_count);
    set_text(w->names, "tile_op", "%s", element_op(w->loops, w->routine, term));
    set_text(w->names, "tile_type", "%s", element_type(w->loops, w->routine, term));
}

/* In the units of hyc_nest_job.work. */
static const char *work_of_point(const nest_writer *w) {
    if (w->table->flags & HYC_HEAVY || makes_calls(w->model, w->routine) || w->method.strided)
        return "32";
    return w->method.has_rows || w->method.strips || w->method.unrolled ? "0.25"
           : w->method.simd                                             ? "1"
                                                                        : "2";
}

static loop_weight weigh_nest(const nest_writer *w) {
    const nest_method *method = &w->method;
    if (method->gathers)
        return GATHERING_LOOP;
    if (only_folds(w->model, w->routine))
        return LIGHT_LOOP;
    return method->tiled || method->strips || method->unrolled || is_costly(w->model, w->routine)
               ? WIDE_LOOP
               : NARROW_LOOP;
}

/* Atomics would keep a loop of folds scalar, so it has a version of its own for shared cells. */
static void describe_nest_versions(const nest_writer *w) {
    const bool apart = only_folds(w->model, w->routine);
    describe_versions(w->names, weigh_nest(w));
    set_flag(w->names, "has_shared_version", apart);
    set_text(w->names, "shares_cells", apart ? "false" : "hyc_share->shares_cells");
    if (apart)
        set_text(add_version(w->names, "shared", "PLAIN", nullptr), "shares_cells", "true");
}

static void describe_arrays(const nest_writer *w) {
    for (int k = 0; k < w->table->access_count; k++)
        set_text(add_item(w->names, "arrays"), "name", "%s",
                 element_name(w->loops, w->routine, &(model_element){.access = k}));
}

char *write_cpu_nest(loop_writer *writer, int chain) {
    const model *m = writer->model;
    const int routine = nest_of_chain(m, chain);
    nest_writer w = {
        .loops = writer,
        .model = m,
        .routine = routine,
        .table = &m->algorithm.routines[routine],
        .nest = m->routines[routine].nest,
        .method = choose_nest_method(m, routine),
        .names = scope_inside(writer->names),
    };
    set_text(w.names, "routine", "%s", w.table->name);
    set_text(w.names, "point_work", "%s", work_of_point(&w));
    set_flag(w.names, "uneven", w.method.fixed != (1U << w.method.depth) - 1);
    set_flag(w.names, "tiled", w.method.tiled);
    set_text(w.names, "maths", "%s", uses_vector_maths(&writer->arena, m, routine));
    describe_nest_versions(&w);
    static const char *const unset[] = {"arrays", "short_loops", "loops",       "loop_ends",
                                        "strips", "in_strip",    "lanes",       "edge",
                                        "gang",   "kept_gang",   "leaves_gang", "in_tile"};
    for (size_t k = 0; k < COUNT_OF(unset); k++)
        set_list(w.names, unset[k]);
    w.inner = from_inside(&w, w.method.unrolled);
    w.has_interior = *interior_test(writer, w.names, routine);
    describe_scope(writer, w.names, routine);

    for (int index = 0; index < w.method.depth; index++)
        describe_index(&w, index);
    describe_arrays(&w);
    describe_results(&w);
    if (m->routines[routine].lockstep && !w.method.in_gangs)
        describe_kept_gang(w);
    if (w.method.strips)
        describe_strips(w);
    if (w.method.tiled)
        describe_tiles(&w);
    else
        describe_loops(&w);
    return fill_skeleton(w.names, "nests/nest.c.in");
}

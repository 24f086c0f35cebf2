/* Each sweep as a structure, from which <hycuda/sweeps/launch.cuh> makes a kernel. */
#include "generator/numbers.h"
#include "generator/sweeps/gpu_form.h"
#include "generator/sweeps/sweeps.h"

int gpu_sweep_depth(const model *m, const model_sweep *sweep) {
    arena memory = {};
    const hyc_sweep_form form = describe_form(scope_new(&memory), m, sweep);
    hyc_arena_free(&memory);
    return hyc_choose_tiling(&form).depth;
}

static void describe_grid(scope *item, const model_sweep *sweep) {
    const int rank = sweep->table->rank;
    for (int axis = rank; axis < HYC_AXES; axis++)
        append_text(item, "borders", ", ", "{0, 0, false}");
    for (int axis = 0; axis < rank; axis++) {
        model_margins margins = {};
        bool wraps = false;
        for (int level = 0; level < sweep->level_count; level++) {
            const model_stencil *stencil = sweep->levels[level].stencil;
            margins = wider_margins(margins, stencil->margins[axis]);
            for (int k = 0; k < stencil->tap_count; k++)
                wraps |= stencil->taps[k].offsets[axis] && edge_of_tap(stencil, k) == HYC_EDGE_WRAP;
        }
        append_text(item, "borders", ", ", "{%d, %d, %s}", margins.start, margins.end,
                    wraps ? "true" : "false");
        append_text(item, "extents", ", ", "%d", sweep->extents[axis]);
    }
}

/* Whether every cell reads the same elements of the array, and the subscripts show which. */
static bool reads_fixed_places(const model_routine *source, int access, int rank) {
    bool fixed = !source->accesses[access].has_name || source->accesses[access].named == HYC_SINGLE;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        for (const model_subscript *each = use->subscripts;
             use->access == access && each < use->subscripts + rank; each++)
            fixed &= each->form && !each->indices;
    return fixed;
}

/* The elements of an array that is worth holding in registers through one round; else 0. */
static int64_t count_held(const model *m, const model_sweep *sweep, int operand) {
    enum { MOST_BYTES = 100 };
    const hyc_buffer *buffer = &m->algorithm.buffers[sweep->table->operands[operand].buffer];
    int64_t count = !sweep->table->repeats && buffer->type.bytes;
    for (int axis = 0; axis < buffer->rank; axis++) {
        const hyc_size *extent = &m->algorithm.sizes[buffer->extents[axis]];
        count *=
            extent->rule == HYC_SIZE_CONSTANT && extent->value <= MOST_BYTES ? extent->value : 0;
    }
    for (const model_level *level = sweep->levels; level < sweep->levels + sweep->level_count;
         level++)
        for (int k = 0; k < m->algorithm.routines[level->stencil->routine].access_count; k++)
            count *= level->operands[k] != operand ||
                     reads_fixed_places(level->stencil->source, k, buffer->rank);
    return count * buffer->type.bytes <= MOST_BYTES ? count : 0;
}

static void describe_operands(const loop_writer *writer, scope *item, const model_sweep *sweep) {
    const hyc_sweep *table = sweep->table;
    set_list(item, "held");
    for (int k = 0; k < table->operand_count; k++) {
        const bool array = k >= table->first_array && k < table->first_output;
        const char *class = k >= table->first_total ? "Total<HYC_${op}, ${type}>"
                            : array                 ? "Array<${type}>"
                                                    : "Element<${type}>";
        scope *operand = add_item(item, "operands");
        describe_access(writer, operand, &table->operands[k], HYC_MAX_RANK);
        set_text(operand, "operand", "%d", k);
        set_text(operand, "class", "%s", fill_template(operand, class));
        if (array && count_held(writer->model, sweep, k) > 0)
            set_text(add_view(item, "held", operand), "length", "%d",
                     (int)count_held(writer->model, sweep, k));
    }
}

/* The field's patch for a level that is so many planes behind the round's inputs. */
static const char *spell_patch(scope *item, const model_sweep *sweep, int field, int lag) {
    return earlier_planes(sweep, field) == 0 ? scope_format(item, "hyc_field_%d", field)
                                             : scope_format(item, "hyc_at.recall(hyc_past_%d, %d)",
                                                            field, lag - lag_of(sweep, field));
}

static scope *add_field(const model *m, scope *item, const char *list, const model_sweep *sweep,
                        int field) {
    scope *added = add_item(item, list);
    set_text(added, "field", "%d", field);
    set_text(added, "name", "%s", m->algorithm.buffers[sweep->fields[field].buffer].name);
    set_text(added, "type", "%s", field_type(m, sweep, field));
    set_text(added, "earlier", "%d", earlier_planes(sweep, field));
    set_flag(added, "has_past", earlier_planes(sweep, field) > 0);
    set_flag(added, "used", sweep->fields[field].used);
    set_flag(added, "loads_ahead", sweep->fields[field].used && sweep->table->rank == HYC_AXES);
    return added;
}

/* At the end of a round, fields are handed on with one lag: to the inputs' variables if the sweep
 * repeats, and otherwise to variables for its results. */
static void describe_fields(const model *m, scope *item, const model_sweep *sweep) {
    static const char *const lists[] = {"inputs", "pasts", "results", "handed", "outputs"};
    const bool repeats = sweep->table->repeats;
    const int lag = triple_of(sweep->reach, sweep->table->rank).of[HYC_Z];
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(item, lists[k]);
    for (int field = 0; field < sweep->field_count; field++) {
        if (field < sweep->input_count)
            add_field(m, item, "inputs", sweep, field);
        if (earlier_planes(sweep, field) > 0)
            add_field(m, item, "pasts", sweep, field);
    }
    for (int k = 0; k < (repeats ? sweep->input_count : sweep->output_count); k++) {
        const int field = k < sweep->output_count ? sweep->outputs[k] : k;
        scope *handed = add_field(m, item, "handed", sweep, field);
        set_text(handed, "place", "%d", k);
        set_text(handed, "source", "%s", spell_patch(item, sweep, field, lag));
        set_text(handed, "target", "hyc_%s_%d", repeats ? "field" : "result", k);
        set_text(handed, "operand", "%d", sweep->table->first_output + k);
        if (k < sweep->output_count)
            add_view(item, "outputs", handed);
        if (!repeats)
            add_view(item, "results", handed);
    }
}

static void describe_windows(const model *m, scope *item, const model_sweep *sweep,
                             const model_level *level) {
    const model_stencil *stencil = level->stencil;
    const char *bytes_before = "0";
    const int lag = lag_of_level(level);
    set_list(item, "written");
    set_list(item, "windows");
    set_flag(item, "exchanges", false);
    for (int k = 0; k < m->algorithm.routines[stencil->routine].access_count; k++) {
        if (level->writes[k] != NO_FIELD)
            add_field(m, item, "written", sweep, level->writes[k]);
        if (level->reads[k] == NO_FIELD)
            continue;
        const char *type = field_type(m, sweep, level->reads[k]);
        scope *window = add_item(item, "windows");
        set_text(window, "access", "%d", k);
        set_text(window, "centre", "%s", spell_patch(item, sweep, level->reads[k], lag));
        set_text(window, "shown", "%d", shown_planes(stencil, k) / 2);
        set_text(window, "type", "%s", type);
        set_text(window, "edge", "%s", spell_edge(stencil->source->accesses[k].edge));
        set_text(window, "radii", "%s", spell_triple(item, radii_of(stencil, k)));
        set_text(window, "bytes_before", "%s", bytes_before);
        if (shown_planes(stencil, k) > 0) {
            bytes_before = scope_format(item, "%s + %d * sizeof(%s)", bytes_before,
                                        shown_planes(stencil, k), type);
            set_flag(item, "exchanges", true);
        }
    }
}

/* Gives the text of each tap, and lists the rows of windows that they lie in. */
static const char **describe_taps(loop_writer *writer, scope *item, const model_stencil *stencil) {
    const char **texts = ARENA_NEW(&writer->arena, const char *, stencil->tap_count + 1);
    scope *line = nullptr;
    triple last = {};
    set_list(item, "lines");
    for (int k = 0; k < stencil->tap_count; k++) {
        const int access = stencil->taps[k].access;
        const triple at = triple_of(stencil->taps[k].offsets, stencil->rank);
        if (!line || access != stencil->taps[k - 1].access || at.of[HYC_Z] != last.of[HYC_Z] ||
            at.of[HYC_Y] != last.of[HYC_Y]) {
            line = add_item(item, "lines");
            set_text(line, "access", "%d", access);
            set_text(line, "dz", "%d", at.of[HYC_Z]);
            set_text(line, "dy", "%d", at.of[HYC_Y]);
            set_text(line, "wide", "false");
        }
        if (at.of[HYC_X] != 0)
            set_text(line, "wide", "true");
        texts[k] = scope_format(item, "hyc_window_%d.tap(hyc_row, hyc_column, %s)", access,
                                spell_triple(item, at));
        last = at;
    }
    return texts;
}

/* Gives point_call's `accesses`, and lists the level's totals. */
static const char **describe_accesses(loop_writer *writer, scope *item, const model_sweep *sweep,
                                      const model_level *level) {
    const hyc_routine *routine = &writer->model->algorithm.routines[level->stencil->routine];
    const char **texts = ARENA_NEW(&writer->arena, const char *, routine->access_count + 1);
    set_list(item, "totals");
    for (int k = 0; k < routine->access_count; k++) {
        if (level->writes[k] != NO_FIELD) {
            texts[k] =
                scope_format(item, "hyc_field_%d.of[hyc_row].at[hyc_column]", level->writes[k]);
        } else if (level->stencil->parts[k] == PART_ARRAY) {
            texts[k] = count_held(writer->model, sweep, level->operands[k]) > 0
                           ? scope_format(item, "hyc_held_%d.at", level->operands[k])
                           : scope_format(item, "hyc_of_%d.data", level->operands[k]);
        } else if (level->operands[k] >= 0) {
            texts[k] = scope_format(item, "hyc_terms_%d.of[hyc_row].at[hyc_column]", k);
            scope *total = add_item(item, "totals");
            set_text(total, "access", "%d", k);
            set_text(total, "operand", "%d", level->operands[k]);
            set_text(total, "type", "%s", operand_type(writer->model, &routine->accesses[k]));
        }
    }
    return texts;
}

static void describe_level(loop_writer *writer, scope *parent, const model_sweep *stated,
                           const model_sweep *sweep, int number) {
    static const char *const indices[] = {"hyc_at.index_z(hyc_level)", "hyc_at.index_y(hyc_row)",
                                          "hyc_at.index_x(hyc_column)"};
    const model_level *level = &sweep->levels[number];
    const model_stencil *stencil = level->stencil;
    const char *name = writer->model->algorithm.routines[stencil->routine].name;
    scope *item = add_item(parent, "levels");
    append_text(parent, "title", ", ", "%s", name);
    set_text(item, "routine", "%s", name);
    set_text(item, "routine_number", "%d", stencil->routine);
    set_text(item, "delicate", "%s", stencil->delicate ? "true" : "false");
    set_text(item, "lag", "%d", lag_of_level(level));
    for (int axis = HYC_Y; axis < HYC_AXES; axis++) {
        const model_margins spread = spread_of_level(sweep, number, axis);
        append_text(item, "spreads", ", ", "{%d, %d}", spread.start, spread.end);
    }
    describe_windows(writer->model, item, sweep, level);

    point_call call = {.inside = "hyc_at.is_inside(hyc_row, hyc_column)",
                       .round = "hyc_at.rounds_done",
                       .taps = describe_taps(writer, item, stencil),
                       .accesses = describe_accesses(writer, item, sweep, level)};
    for (int axis = 0, count = 0; axis < stencil->rank; axis++)
        if (sweep->extents[axis] >= 0)
            call.indices[count++] = indices[HYC_AXES - stencil->rank + axis];
    set_text(item, "point", "%s", call_point(writer, stated, number, &call));
}

/* `sweep` is the stated one, or that upright. */
static void describe_shape(loop_writer *writer, scope *parent, const model_sweep *stated,
                           const model_sweep *sweep) {
    scope *item = add_item(parent, "shapes");
    set_flag(item, "by_rows", sweep != stated);
    describe_form(item, writer->model, sweep);
    describe_grid(item, sweep);
    describe_operands(writer, item, sweep);
    describe_fields(writer->model, item, sweep);
    for (int level = 0; level < sweep->level_count; level++)
        describe_level(writer, item, stated, sweep, level);
}

/* In a single round with a wide reach, much of a tile would be its rim. */
static bool may_march_by_rows(const model_sweep *sweep) {
    return sweep->table->rank == 2 && !sweep->table->repeats && sweep->reach[0] > 1;
}

char *render_gpu_sweeps(scope *names, const model *m) {
    loop_writer writer = start_writer(names, m);
    set_list(writer.names, "sweeps");
    for (const model_sweep *sweep = m->sweeps; sweep < m->sweeps + m->algorithm.sweep_count;
         sweep++) {
        if (sweep->code != sweep->number || gpu_sweep_depth(m, sweep) == 0)
            continue;
        scope *item = add_item(writer.names, "sweeps");
        set_text(item, "number", "%d", sweep->number);
        set_flag(item, "has_rows", may_march_by_rows(sweep));
        describe_shape(&writer, item, sweep, sweep);
        if (may_march_by_rows(sweep))
            describe_shape(&writer, item, sweep, stand_upright(&writer.arena, sweep));
    }
    return finish_writer(&writer, "sweeps/gpu.cu.in");
}

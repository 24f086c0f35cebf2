#include "generator/sweeps/gpu_form.h"

#include <stdlib.h>
#include <sys/param.h>

triple triple_of(const int *by_axis, int rank) {
    triple values = {};
    for (int axis = 0; axis < rank; axis++)
        values.of[HYC_AXES - rank + axis] = by_axis[axis];
    return values;
}

const char *spell_triple(scope *names, triple values) {
    return scope_format(names, "%d, %d, %d", values.of[HYC_Z], values.of[HYC_Y], values.of[HYC_X]);
}

triple radii_of(const model_stencil *stencil, int access) {
    int radii[HYC_MAX_GRID_RANK] = {};
    for (const model_tap *tap = stencil->taps; tap < stencil->taps + stencil->tap_count; tap++)
        for (int axis = 0; tap->access == access && axis < stencil->rank; axis++)
            radii[axis] = MAX(radii[axis], abs(tap->offsets[axis]));
    return triple_of(radii, stencil->rank);
}

int shown_planes(const model_stencil *stencil, int access) {
    int planes = 0;
    for (const model_tap *tap = stencil->taps; tap < stencil->taps + stencil->tap_count; tap++) {
        const triple at = triple_of(tap->offsets, stencil->rank);
        if (tap->access == access && at.of[HYC_Y] != 0)
            planes = MAX(planes, 1 + 2 * abs(at.of[HYC_Z]));
    }
    return planes;
}

int lag_of_level(const model_level *level) {
    return triple_of(level->reach, level->stencil->rank).of[HYC_Z];
}

int lag_of(const model_sweep *sweep, int field) {
    return triple_of(sweep->fields[field].reach, sweep->table->rank).of[HYC_Z];
}

model_margins spread_of_level(const model_sweep *sweep, int level, int axis) {
    model_margins spreads[level + 1] = {};
    for (int k = 0; k <= level; k++) {
        const model_stencil *stencil = sweep->levels[k].stencil;
        for (int tap = 0; tap < stencil->tap_count; tap++) {
            const int field = sweep->levels[k].reads[stencil->taps[tap].access];
            const int writer = sweep->fields[field].level;
            const int offset = triple_of(stencil->taps[tap].offsets, stencil->rank).of[axis];
            const int mirrored = edge_of_tap(stencil, tap) == HYC_EDGE_MIRROR ? abs(offset) : 0;
            const model_margins from = writer < 0 ? (model_margins){} : spreads[writer];
            spreads[k] =
                wider_margins(spreads[k], (model_margins){from.start + MAX(-offset, mirrored),
                                                          from.end + MAX(offset, mirrored)});
        }
    }
    return spreads[level];
}

bool is_handed_on(const model_sweep *sweep, int field) {
    bool wanted =
        sweep->table->repeats && field >= sweep->output_count && field < sweep->input_count;
    for (int k = 0; k < sweep->output_count; k++)
        wanted |= sweep->outputs[k] == field;
    return wanted;
}

int earlier_planes(const model_sweep *sweep, int field) {
    int furthest =
        is_handed_on(sweep, field) ? triple_of(sweep->reach, sweep->table->rank).of[HYC_Z] : 0;
    for (const model_level *level = sweep->levels; level < sweep->levels + sweep->level_count;
         level++) {
        const model_stencil *stencil = level->stencil;
        const int lag = lag_of_level(level);
        for (const model_tap *tap = stencil->taps; tap < stencil->taps + stencil->tap_count; tap++)
            if (level->reads[tap->access] == field)
                furthest =
                    MAX(furthest, lag + abs(triple_of(tap->offsets, stencil->rank).of[HYC_Z]));
    }
    return MAX(0, furthest - lag_of(sweep, field));
}

const char *field_type(const model *m, const model_sweep *sweep, int field) {
    return m->buffers[sweep->fields[field].buffer].type_name;
}

static void move_to_x(int *by_axis, int along_y) {
    by_axis[HYC_X] = by_axis[HYC_Y];
    by_axis[HYC_Y] = along_y;
}

static const model_stencil *upright_stencil(arena *memory, const model_stencil *flat) {
    model_stencil *stencil = hyc_duplicate(memory, flat, sizeof *flat);
    model_tap *taps = hyc_duplicate(memory, flat->taps, flat->tap_count * sizeof *taps);
    for (int k = 0; k < flat->tap_count; k++)
        move_to_x(taps[k].offsets, 0);
    stencil->taps = taps;
    stencil->rank = HYC_AXES;
    stencil->margins[HYC_X] = flat->margins[HYC_Y];
    stencil->margins[HYC_Y] = (model_margins){};
    return stencil;
}

const model_sweep *stand_upright(arena *memory, const model_sweep *flat) {
    model_sweep *sweep = hyc_duplicate(memory, flat, sizeof *flat);
    hyc_sweep *table = hyc_duplicate(memory, flat->table, sizeof *table);
    model_level *levels = hyc_duplicate(memory, flat->levels, flat->level_count * sizeof *levels);
    for (int k = 0; k < flat->level_count; k++)
        levels[k].stencil = upright_stencil(memory, levels[k].stencil);
    table->rank = HYC_AXES;
    move_to_x(table->extents, -1);
    move_to_x(sweep->extents, -1);
    sweep->table = table;
    sweep->levels = levels;
    return sweep;
}

typedef struct form_writer {
    scope *item;
    const model *model;
    const model_sweep *sweep;
} form_writer;

/* A sum of the sizes of fields' elements. */
typedef struct size_sum {
    bool in_words;
    int value;
    const char *text;
} size_sum;

static void add_field(const form_writer *writer, size_sum *sum, int field) {
    const size_t known =
        writer->model->algorithm.buffers[writer->sweep->fields[field].buffer].type.bytes;
    const int bytes = known ? (int)known : 4;
    const char *type = field_type(writer->model, writer->sweep, field);
    const char *term = sum->in_words ? scope_format(writer->item, "hyc::sweeps::words<%s>", type)
                                     : scope_format(writer->item, "sizeof(%s)", type);
    sum->value += sum->in_words ? (bytes + 3) / 4 : bytes;
    sum->text = sum->text ? scope_format(writer->item, "%s + %s", sum->text, term) : term;
}

/* Lists the sum under `name`, and makes `most` the greatest so far. */
static void offer(const form_writer *writer, const char *name, size_sum sum, int *most) {
    append_text(writer->item, name, ", ", "%s", sum.text ? sum.text : "0");
    *most = MAX(*most, sum.value);
}

static int access_count(const form_writer *writer, const model_level *level) {
    return writer->model->algorithm.routines[level->stencil->routine].access_count;
}

/* Whether a field holds registers just before this level. A level's results replace what it is the
 * last to read, row by row. */
static bool is_live(const form_writer *writer, int field, int level) {
    const model_sweep *sweep = writer->sweep;
    if (!sweep->fields[field].used || sweep->fields[field].level >= level)
        return false;
    bool live = is_handed_on(sweep, field);
    for (int later = level; later < sweep->level_count; later++)
        for (int k = 0; k < access_count(writer, &sweep->levels[later]); k++)
            live |= sweep->levels[later].reads[k] == field;
    return live;
}

static void measure_fields(const form_writer *writer, hyc_sweep_form *form) {
    const model_sweep *sweep = writer->sweep;
    size_sum swept = {}, past = {.in_words = true};
    for (int field = 0; field < sweep->field_count; field++) {
        size_sum alone = {};
        add_field(writer, &alone, field);
        offer(writer, "widest_bytes", alone, &form->widest_bytes);
        for (int k = earlier_planes(sweep, field); k > 0; k--)
            add_field(writer, &past, field);
        if (field < sweep->input_count && sweep->fields[field].used)
            add_field(writer, &swept, field);
    }
    for (int k = 0; k < sweep->output_count; k++)
        add_field(writer, &swept, sweep->outputs[k]);
    offer(writer, "past_words", past, &form->past_words);
    offer(writer, "swept_bytes", swept, &form->swept_bytes);

    for (int level = 0; level <= sweep->level_count; level++) {
        size_sum live = {.in_words = true};
        for (int field = 0; field < sweep->field_count; field++)
            if (is_live(writer, field, level))
                add_field(writer, &live, field);
        offer(writer, "live_words", live, &form->live_words);
    }
}

static void measure_level(const form_writer *writer, const model_level *level, hyc_sweep_form *form,
                          size_sum *stepped) {
    size_sum shared = {};
    for (int k = 0; k < access_count(writer, level); k++) {
        if (level->writes[k] != NO_FIELD)
            add_field(writer, stepped, level->writes[k]);
        if (level->reads[k] == NO_FIELD)
            continue;
        add_field(writer, stepped, level->reads[k]);
        const triple radii = radii_of(level->stencil, k);
        for (int planes = shown_planes(level->stencil, k); planes > 0; planes--)
            add_field(writer, &shared, level->reads[k]);
        for (int axis = 0; axis < HYC_AXES; axis++)
            form->radius[axis] = MAX(form->radius[axis], radii.of[axis]);
    }
    offer(writer, "shared_bytes", shared, &form->shared_bytes);
    form->operations += level->stencil->cost;
}

/* Whether an array has the grid's last extent, so that neighbouring cells read along it. */
static bool reads_arrays(const model *m, const hyc_sweep *table) {
    for (int k = table->first_array; k < table->first_output; k++) {
        const hyc_buffer *buffer = &m->algorithm.buffers[table->operands[k].buffer];
        for (int axis = 0; axis < buffer->rank; axis++)
            if (buffer->extents[axis] == table->extents[table->rank - 1])
                return true;
    }
    return false;
}

hyc_sweep_form describe_form(scope *item, const model *m, const model_sweep *sweep) {
    const form_writer writer = {item, m, sweep};
    hyc_sweep_form form = {.rank = sweep->table->rank,
                           .repeats = sweep->table->repeats,
                           .reads_arrays = reads_arrays(m, sweep->table)};
    form.reach[HYC_Z] = triple_of(sweep->reach, form.rank).of[HYC_Z];
    for (int axis = HYC_Y; axis < HYC_AXES; axis++) {
        for (int level = 0; level < sweep->level_count; level++) {
            const model_margins spread = spread_of_level(sweep, level, axis);
            form.reach[axis] = MAX(form.reach[axis], MAX(spread.start, spread.end));
        }
    }
    measure_fields(&writer, &form);
    size_sum stepped = {};
    for (int level = 0; level < sweep->level_count; level++)
        measure_level(&writer, &sweep->levels[level], &form, &stepped);
    offer(&writer, "stepped_bytes", stepped, &form.stepped_bytes);

    set_text(item, "rank", "%d", form.rank);
    set_flag(item, "repeats", form.repeats);
    set_flag(item, "reads_arrays", form.reads_arrays);
    set_text(item, "reach", "%s", spell_triple(item, triple_of(form.reach, HYC_AXES)));
    set_text(item, "radius", "%s", spell_triple(item, triple_of(form.radius, HYC_AXES)));
    set_text(item, "operations", "%d", form.operations);
    return form;
}

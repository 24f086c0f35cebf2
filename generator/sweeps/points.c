#include "generator/sweeps/points.h"

#include "base/rules.h"
#include "generator/loops/arrays.h"
#include "generator/loops/rounding.h"
#include "generator/loops/subscripts.h"
#include "generator/numbers.h"
#include "generator/sweeps/sweeps.h"

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

static const char *describe_offsets(const loop_writer *writer, const model_stencil *stencil,
                                    const model_tap *tap) {
    const model_routine *source = stencil->source;
    const char *text = "";
    for (int axis = 0; axis < stencil->rank; axis++) {
        const int offset = tap->offsets[axis];
        const char *index =
            axis == stencil->across ? "side" : source->indices[index_along(stencil, axis)];
        text = offset ? TEXT("%s[%s %c %d]", text, index, offset < 0 ? '-' : '+',
                             offset < 0 ? -offset : offset)
                      : TEXT("%s[%s]", text, index);
    }
    return text;
}

static void describe_taps(const loop_writer *writer, scope *point, const model_stencil *stencil) {
    const hyc_routine *table = &writer->model->algorithm.routines[stencil->routine];
    for (int k = 0; k < stencil->tap_count; k++) {
        scope *tap = add_item(point, "taps");
        describe_access(writer, tap, &table->accesses[stencil->taps[k].access], table->rank);
        set_text(tap, "tap", "%d", k);
        set_text(tap, "offsets", "%s", describe_offsets(writer, stencil, &stencil->taps[k]));
    }
}

/* A use whose subscripts vary picks its tap from an array, which unrolling dissolves. */
static void describe_choices(const loop_writer *writer, scope *point,
                             const model_stencil *stencil) {
    const hyc_routine *table = &writer->model->algorithm.routines[stencil->routine];
    const model_routine *source = stencil->source;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        if (!reads_taps(writer->model, stencil, use) || count_taps_of_use(stencil, use) == 1)
            continue;
        scope *choice = add_item(point, "choices");
        describe_access(writer, choice, &table->accesses[use->access], table->rank);
        set_text(choice, "use", "%td", use - source->uses);
        for (int k = 0; k < count_taps_of_use(stencil, use); k++)
            set_text(add_item(choice, "chosen"), "tap", "%d",
                     find_tap(stencil, tap_of_use(stencil, use, k)));
    }
}

static void describe_part(const loop_writer *writer, scope *point, const model_stencil *stencil,
                          int access) {
    const hyc_routine *table = &writer->model->algorithm.routines[stencil->routine];
    const hyc_mode mode = table->accesses[access].mode;
    const int own_tap = find_tap(stencil, (model_tap){.access = access});
    const bool array = stencil->parts[access] == PART_ARRAY;
    if (array)
        declare_array_name(writer, point, stencil->routine, access);
    else if (mode == HYC_READ && !is_named_cell(writer->model, stencil, access))
        return;
    scope *item = add_item(point, array ? "arrays" : mode == HYC_READ ? "named" : "results");
    describe_access(writer, item, &table->accesses[access], table->rank);
    set_text(item, "start", "%s",
             own_tap < stencil->tap_count ? widened(item, writer->model, &table->accesses[access],
                                                    TEXT("hyc_tap_%d", own_tap))
             : hyc_reduces(mode)          ? fill_template(item, "HYC_IDENTITY(${op}, ${type})")
                                          : "HYC_ZERO");
    const rounding need = stencil->parts[access] == PART_FIELD && mode != HYC_READ
                              ? rounding_of_result(writer->model, stencil->routine, access)
                              : ROUND_NOTHING;
    set_flag(item, "rounds_product", need == ROUND_PRODUCT);
    set_flag(item, "rounds_other", need == ROUND_ANYTHING);
}

/* When a cell is outside the body's ranges. */
static void describe_insets(const loop_writer *writer, scope *point, const model_stencil *stencil) {
    set_text(point, "left_out", "%s", "");
    for (int axis = 0; axis < stencil->rank; axis++) {
        const model_margins inset = stencil->insets[axis];
        if (inset.start)
            append_text(point, "left_out", " || ", "hyc_index_%d < %d", index_along(stencil, axis),
                        inset.start);
        if (inset.end)
            append_text(point, "left_out", " || ", "hyc_index_%d >= %s - %d",
                        index_along(stencil, axis), size_value(writer, stencil->extents[axis]),
                        inset.end);
    }
}

void describe_point(loop_writer *writer, scope *point, int routine) {
    static const char *const lists[] = {"indices", "rounds",  "taps",     "choices", "arrays",
                                        "named",   "results", "prologue", "pieces"};
    const model_stencil *stencil = writer->model->stencils[routine];
    const model_routine *source = stencil->source;
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(point, lists[k]);
    set_text(point, "routine_number", "%d", routine);
    set_flag(point, "delicate", stencil->delicate);
    for (int axis = 0; axis < stencil->rank; axis++) {
        const int index = index_along(stencil, axis);
        scope *item = add_item(point, "axes");
        set_text(item, "place", "%s", index < 0 ? "hyc_across" : TEXT("hyc_index_%d", index));
        if (index >= 0)
            set_text(add_view(point, "indices", item), "name", "%s", source->indices[index]);
    }
    for (int k = 0; k < source->body_round_count; k++)
        set_text(add_item(point, "rounds"), "name", "%s", source->body_rounds[k].name);
    describe_taps(writer, point, stencil);
    describe_choices(writer, point, stencil);
    for (int k = 0; k < writer->model->algorithm.routines[routine].access_count; k++)
        describe_part(writer, point, stencil, k);
    describe_insets(writer, point, stencil);
    set_flag(point, "face", stencil->across != NO_AXIS);
    if (stencil->across != NO_AXIS)
        set_text(point, "at_side", "%s", test_sides(writer, stencil, stencil->sides));
}

const char *call_point(const loop_writer *writer, const model_sweep *sweep, int level,
                       const point_call *call) {
    const model_stencil *stencil = sweep->levels[level].stencil;
    const hyc_routine *table = &writer->model->algorithm.routines[stencil->routine];
    const model_routine *source = stencil->source;
    const hyc_step *first = &writer->model->algorithm.steps[sweep->loop];
    const char *text = TEXT("hyc_point_of_%s(hyc_in, %s", table->name, call->inside);
    for (int axis = 0; axis < stencil->rank; axis++)
        text = TEXT("%s, %s", text, call->indices[axis]);
    for (int k = 0; k < source->body_round_count; k++) {
        const int number = source->body_rounds[k].number;
        text = TEXT("%s, %s", text, size_value(writer, number));
        if (first->names_round && first->round == number)
            text = TEXT("%s + (%s)", text, call->round);
    }
    for (int k = 0; k < stencil->tap_count; k++)
        text = TEXT("%s, %s", text, call->taps[k]);
    for (int k = 0; k < table->access_count; k++)
        if (stencil->parts[k] == PART_ARRAY)
            text = TEXT("%s, %s", text, call->accesses[k]);
    for (int k = 0; k < table->access_count; k++)
        if (hyc_writes(table->accesses[k].mode))
            text =
                call->accesses[k] ? TEXT("%s, &%s", text, call->accesses[k]) : TEXT("%s, 0", text);
    return TEXT("%s)", text);
}

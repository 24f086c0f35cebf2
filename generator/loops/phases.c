#include "generator/loops/phases.h"

#include "generator/lockstep_model.h"
#include "generator/loops/nests.h"

#include <string.h>

/* In tokens. A kernel has up to 32 copies of the body. */
enum { LONGEST_BODY = 256 };

/* Whether subscripts were read with the loop's counter, so that its name means nothing else there.
 */
static bool has_plain_counter(const model_routine *source) {
    const model_lockstep *loop = source->lockstep;
    for (int k = 0; loop && loop->lanes_are_kept && k < source->counter_count; k++)
        if (source->counters[k].first == loop->first)
            return true;
    return false;
}

/* The element of a use in the loop, if it can be staged. Otherwise it has no indices. */
static model_element staged_element(const model *m, int routine, const model_use *use) {
    const model_lockstep *loop = m->routines[routine].lockstep;
    const hyc_access *access = &m->algorithm.routines[routine].accesses[use->access];
    const hyc_buffer *buffer = &m->algorithm.buffers[access->buffer];
    if (use->token < loop->first || use->token >= loop->end || use->kind != USE_MEMORY ||
        !(HYC_IS_INTEGER(buffer->type.kind) || buffer->type.kind == HYC_FLOATING))
        return (model_element){};
    model_element element = {.access = use->access};
    for (int axis = 0; axis < buffer->rank; axis++) {
        const model_subscript *each = &use->subscripts[axis];
        const bool counts = each->form && strcmp(each->form, loop->counter) == 0;
        if (!each->never_below || !each->never_above || each->promised || !(counts || each->direct))
            return (model_element){};
        element.axes[axis] = counts ? (model_axis){.index = COUNTER_INDEX} : each->axis;
        if (element.axes[axis].index >= 0)
            element.indices |= 1U << element.axes[axis].index;
    }
    const unsigned others = element.indices ^ 1U << COUNTER_INDEX;
    return others == 1 || others == 2 ? element : (model_element){};
}

/* Its place in the list, or the list's length. */
static int number_of_read(read_list reads, const model_element *element) {
    int number = 0;
    while (number < reads.count && !is_same_element(&reads.items[number], element))
        number++;
    return number;
}

read_list find_staged_reads(arena *memory, const model *m, int routine) {
    const model_routine *source = &m->routines[routine];
    read_list reads = {};
    if (!(m->algorithm.routines[routine].flags & HYC_GPU_BODY) || !has_plain_counter(source) ||
        split_text(memory, source->body.text).count > LONGEST_BODY)
        return reads;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const model_element element = staged_element(m, routine, use);
        if (element.indices && number_of_read(reads, &element) == reads.count)
            *ARENA_APPEND(memory, reads.items, reads.count) = element;
    }
    return reads;
}

void describe_phase(loop_writer *writer, scope *item, int routine) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    const read_list reads = find_staged_reads(&writer->arena, writer->model, routine);
    for (int k = 0; k < reads.count; k++) {
        scope *read = add_item(item, "reads");
        set_text(read, "number", "%d", k);
        set_text(read, "type", "%s", element_type(writer, routine, &reads.items[k]));
    }
    set_text(item, "lower", "%s", loop->lower);
    set_text(item, "upper", "%s", loop->upper);
    set_list(item, "locals");
    for (const model_local *local = loop->locals; local < loop->locals + loop->local_count;
         local++) {
        scope *variable = add_item(item, "locals");
        set_text(variable, "name", "%s", local->name);
        set_text(variable, "type", "%s", local->type);
        set_text(variable, "count", "%.0d", local->cells);
    }
}

static void replace(token_edit *edits, int first, int end, const char *text) {
    for (int i = first; i < end; i++)
        edits[i].instead = i == first ? text : "";
}

/* `for (int d = 0; d < dims; d++) statement` becomes
 * `CARRY_IN for (int d = the visit's round; once, if it is looping) statement CARRY_OUT`. */
token_edit *rewrite_for_phase(loop_writer *writer, int routine, const code *body) {
    const model *m = writer->model;
    const model_routine *source = &m->routines[routine];
    const model_lockstep *loop = source->lockstep;
    const read_list reads = find_staged_reads(&writer->arena, m, routine);
    token_edit *edits = rewrite_subscripts(writer, routine, body);
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const model_element element = staged_element(m, routine, use);
        if (!element.indices)
            continue;
        int end = after_subscripts_of(body, use->token);
        replace(
            edits, use->token, end,
            scope_format(writer->names, "hyc_visit.hyc_read_%d", number_of_read(reads, &element)));
    }
    const char *name = m->algorithm.routines[routine].name;
    replace(edits, loop->keyword, loop->keyword + 1,
            scope_format(writer->names, "HYC_CARRY_IN_%s for", name));
    replace(edits, loop->test - 2, loop->first - 1,
            "hyc_visit.hyc_round; hyc_loops_once; hyc_loops_once = false");
    surround(writer, edits, body, loop->end - 1, "",
             scope_format(writer->names, " HYC_CARRY_OUT_%s", name));
    return edits;
}

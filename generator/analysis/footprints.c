/* Decides from a body's subscripts what each index touches, and so the view of each buffer. */
#include "generator/analysis/subscripts.h"

/* A `w` buffer of which each index owns at most so many cells is gathered in registers. */
enum { MOST_STAGED_CELLS = 32 };

bool all_uses(const body_uses *found, int access, use_test *test) {
    const analysis *a = found->a;
    const int rank = a->buffers[a->loops[found->routine].table[access].buffer].rank;
    for (int k = 0; k < found->count; k++)
        if (found->uses[k].access == access && !test(&found->uses[k], rank, a->index_count))
            return false;
    return true;
}

static bool is_index(const model_subscript *subscript, int index) {
    return subscript->direct && subscript->axis.index == index;
}

static bool starts_with_indices(const model_use *use, int rank, int index_count) {
    for (int axis = 0; axis < index_count; axis++)
        if (axis >= rank || !is_index(&use->subscripts[axis], axis))
            return false;
    return true;
}

static bool is_first_element(const model_use *use, int rank, int index_count) {
    (void)index_count;
    for (int axis = 0; axis < rank; axis++)
        if (!is_index(&use->subscripts[axis], -1) || use->subscripts[axis].axis.literal != 0)
            return false;
    return true;
}

/* An index's range can be checked against an extent as a whole, but a literal cannot. */
static bool may_be_term(const model_use *use, int rank, int index_count) {
    for (int axis = 0; axis < rank; axis++) {
        const model_subscript *subscript = &use->subscripts[axis];
        if (!subscript->direct ||
            (subscript->axis.index < 0 && !(subscript->never_below && subscript->never_above)))
            return false;
    }
    return index_count > 0;
}

static void set_kind(body_uses *found, int access, use_kind kind) {
    for (int k = 0; k < found->count; k++)
        if (found->uses[k].access == access)
            found->uses[k].kind = kind;
}

static const model_use *first_use(const body_uses *found, int access) {
    for (int k = 0; k < found->count; k++)
        if (found->uses[k].access == access)
            return &found->uses[k];
    return nullptr;
}

static void report_meeting(body_uses *found, const model_use *use, int index) {
    analysis *a = found->a;
    const hyc_access access = a->loops[found->routine].table[use->access];
    const char *name = a->buffers[access.buffer].name;
    report_error(a->sink, use_span(found, use),
                 "two indices could meet in '%s', which the body writes: '%s' must stand alone as "
                 "a subscript, in the same place in every use",
                 name, a->indices[index].name.text);
    report_advice(a->sink,
                  "write to a second buffer, reduce with '%s (+)', or list it as '%s (%s, whole)' "
                  "and keep the indices apart yourself",
                  name, name, access.mode == HYC_WRITE ? "w" : "rw");
}

/* Finds the axis that each index has to itself. A bare name has them in the loop's order. */
static bool find_own_axes(body_uses *found, int access) {
    const analysis *a = found->a;
    model_access *details = &a->loops[found->routine].accesses[access];
    const int rank = a->buffers[a->loops[found->routine].table[access].buffer].rank;
    for (int axis = 0; axis < rank; axis++)
        details->index_of_axis[axis] = -1;
    for (int index = 0; index < a->index_count; index++) {
        unsigned axes = found->bare[access] || !first_use(found, access) ? 1U << index : ~0U;
        for (const model_use *use = found->uses; use < found->uses + found->count; use++) {
            for (int axis = 0; axis < HYC_MAX_RANK && use->access == access; axis++)
                if (axis >= rank || !is_index(&use->subscripts[axis], index))
                    axes &= ~(1U << axis);
            if (!(axes & ((1U << rank) - 1))) {
                report_meeting(found, use, index);
                return false;
            }
        }
        details->index_of_axis[__builtin_ctz(axes)] = index;
    }
    return true;
}

/* Checks what a routine may do whatever its loop is; false after an error. */
static bool check_access(body_uses *found, int access) {
    analysis *a = found->a;
    const hyc_access table = a->loops[found->routine].table[access];
    const model_access *details = &a->loops[found->routine].accesses[access];
    const bool single = is_single(a, table.buffer) && !details->whole;
    if (table.appends)
        return true;
    if (!details->has_name && (found->bare[access] || !details->subscripted || single)) {
        report_misfit(a, found->routine, access);
        return false;
    }
    if (single && hyc_writes(table.mode) && !all_uses(found, access, is_first_element)) {
        report_error(a->sink, use_span(found, first_use(found, access)),
                     "'%s' has one element; write its name alone, or 0 for each subscript",
                     a->buffers[table.buffer].name);
        return false;
    }
    return !hyc_writes(table.mode) || hyc_reduces(table.mode) || details->whole ||
           find_own_axes(found, access);
}

bool has_only_terms(const body_uses *found, int access) {
    const model_access *details = &found->a->loops[found->routine].accesses[access];
    return details->subscripted && !details->whole && !found->bare[access] &&
           all_uses(found, access, may_be_term);
}

bool appends(const body_uses *found) {
    return hyc_appended_list(&found->a->routines[found->routine]) >= 0;
}

/* Returns whether it has terms, which make the routine a nest. Points that append or scan run in
 * order, whatever cells they reach, so they can only fold into an array. */
static bool settle_reduction(body_uses *found, int access) {
    const model_access *details = &found->a->loops[found->routine].accesses[access];
    if (details->named == HYC_SINGLE) {
        set_kind(found, access, USE_VARIABLE);
        return details->arg_of;
    }
    const bool scans = found->a->routines[found->routine].flags & HYC_SCANS;
    if (has_only_terms(found, access) && !appends(found) && !scans) {
        set_kind(found, access, USE_TERM);
        warn_of_other_operation(found, first_use(found, access));
        return true;
    }
    for (int k = 0; k < found->count; k++)
        if (found->uses[k].access == access)
            read_fold(found, &found->uses[k]);
    return false;
}

/* Outside a nest, a buffer keeps the view of its bare name if its subscripts stay within that. */
static void narrow_view(body_uses *found, int access) {
    hyc_access *table = &found->a->loops[found->routine].table[access];
    model_access *details = &found->a->loops[found->routine].accesses[access];
    if (!details->has_name || details->named == HYC_WHOLE ||
        !all_uses(found, access,
                  details->named == HYC_SINGLE ? is_first_element : starts_with_indices)) {
        table->view = HYC_WHOLE;
        details->has_name &= table->mode == HYC_READ || details->whole;
    } else if (details->named != HYC_ROW) {
        set_kind(found, access, USE_VARIABLE);
    }
}

/* Whether each element is some index's own. */
static bool is_covered(const body_uses *found, int access) {
    const loop_facts *loop = &found->a->loops[found->routine];
    const hyc_buffer *buffer = &found->a->buffers[loop->table[access].buffer];
    for (int axis = 0; axis < buffer->rank; axis++) {
        const int index = loop->accesses[access].index_of_axis[axis];
        if (index >= 0 && !((loop->ranges[index].plain || loop->ranges[index].counted) &&
                            loop->uppers[index] == buffer->extents[axis]))
            return false;
    }
    return true;
}

/* The cells that one index owns, or 0 if they are too many to stage. */
static int64_t count_own_cells(const analysis *a, const hyc_buffer *buffer, model_access *details) {
    int64_t cells = 1;
    for (int axis = 0; axis < buffer->rank; axis++) {
        const size_facts extent = a->size_facts[buffer->extents[axis]];
        if (details->index_of_axis[axis] >= 0)
            continue;
        if (!extent.known || extent.value > MOST_STAGED_CELLS ||
            cells * extent.value > MOST_STAGED_CELLS)
            return 0;
        cells *= details->staged_extents[axis] = extent.value;
    }
    return cells;
}

/* For a buffer that the body writes in memory. Under `w`, each index zeroes what it owns if that is
 * the whole buffer in the end; otherwise the runtime does, in a pass of its own. */
static void choose_start(body_uses *found, int access) {
    const analysis *a = found->a;
    hyc_access *table = &a->loops[found->routine].table[access];
    model_access *details = &a->loops[found->routine].accesses[access];
    const hyc_buffer *buffer = &a->buffers[table->buffer];
    const bool zeroes = table->mode == HYC_WRITE && !details->whole && is_covered(found, access);
    table->cleared = table->mode == HYC_WRITE && !zeroes &&
                     (details->subscripted || !details->whole) &&
                     !sets_count_of(a, found->routine, table->buffer);
    if (details->whole)
        return;
    if (buffer->rank == a->index_count && (details->has_name || zeroes)) {
        details->start = START_VARIABLE;
        set_kind(found, access, USE_VARIABLE);
    } else if (zeroes) {
        details->staged_cells = details->has_name ? 0 : count_own_cells(a, buffer, details);
        details->start = details->staged_cells ? START_STAGED : START_CLEARED;
        set_kind(found, access, details->staged_cells ? USE_STAGED : USE_MEMORY);
    }
}

static void warn_of_zeros(const body_uses *found, int access) {
    analysis *a = found->a;
    const word name = a->spec->routines[found->routine].accesses[access].buffer;
    bool starts_late = false;
    for (int k = 0; k < a->index_count; k++) {
        const model_bound *lower = a->routine_details[found->routine].ranges[k].lower;
        starts_late |= lower && !(lower->kind == BOUND_SIZE && a->size_facts[lower->number].known &&
                                  a->size_facts[lower->number].value == 0);
    }
    const model_access *details = &a->loops[found->routine].accesses[access];
    if ((starts_late || found->sees_round[access]) && (details->subscripted || !details->whole))
        report_warning(a->sink, name.at,
                       "each run sets the part of '%s' that it does not assign to zero; to keep "
                       "that part, list it as '%s (rw)'",
                       name.text, name.text);
}

/* In a nest a bare name has a cost, so it is declared only where it may be meant. */
static void prepare_for_nest(body_uses *found, int access) {
    const loop_facts *loop = &found->a->loops[found->routine];
    model_access *details = &loop->accesses[access];
    if (details->named != HYC_WHOLE && !hyc_reduces(loop->table[access].mode))
        details->has_name &= found->bare[access] || !details->subscripted;
    require_rooms(found, access);
}

static void widen(model_margins *by_index, const model_subscript *subscript) {
    model_margins *margins = &by_index[subscript->margin_index];
    *margins = wider_margins(*margins, subscript->margins);
}

static void widen_margins(body_uses *found) {
    model_routine *details = &found->a->routine_details[found->routine];
    for (const model_use *use = found->uses; use < found->uses + found->count; use++) {
        for (const model_subscript *each = use->subscripts; each < use->subscripts + HYC_MAX_RANK;
             each++) {
            if (!each->has_margins && !each->nearby)
                continue;
            const hyc_edge edge = details->accesses[use->access].edge;
            widen(details->margins, each);
            if (!keeps_rule_on_cpu(edge, each, details->index_count))
                widen(details->cpu_margins, each);
            if (!keeps_rule_on_gpu(edge, each))
                widen(details->gpu_margins, each);
            details->has_margins = true;
        }
    }
}

static void publish_uses(body_uses *found) {
    model_routine *details = &found->a->routine_details[found->routine];
    for (int k = 0; k < found->count; k++)
        if (found->uses[k].access != NOT_FOUND)
            found->uses[details->use_count++] = found->uses[k];
    found->count = details->use_count;
    details->uses = found->uses;
    for (int k = 0; k < found->counters.count; k++)
        if (found->counters.items[k].used)
            *ARENA_APPEND(found->a->arena, details->counters, details->counter_count) =
                found->counters.items[k].loop;
}

void settle_accesses(body_uses *found) {
    analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const int count = a->routines[found->routine].access_count;
    bool sound = !loop->unsound, is_nest = false;
    for (int k = 0; k < count && !loop->unsound; k++)
        sound &= loop->sound[k] && check_access(found, k);
    for (int k = 0; k < count && sound; k++)
        sound = !loop->accesses[k].arg_of || check_arg(found, k);
    if (!sound)
        return;
    for (int k = 0; k < a->index_count; k++)
        is_nest |= !loop->ranges[k].plain;
    for (int k = 0; k < count; k++)
        if (hyc_reduces(loop->table[k].mode))
            is_nest |= settle_reduction(found, k);
    publish_uses(found);
    is_nest = is_nest || (!appends(found) && transposes(found));
    /* A nest takes a plain first range from the runtime, which knows neither of these. */
    if (is_nest && (loop->ranges[0].counted || appends(found)))
        a->loops[found->routine].ranges[0].plain = false;

    for (int k = 0; k < count && is_nest; k++)
        prepare_for_nest(found, k);
    for (int k = 0; k < count; k++) {
        const hyc_access *table = &loop->table[k];
        if (hyc_reduces(table->mode) || table->appends)
            continue;
        if (!is_nest)
            narrow_view(found, k);
        if (hyc_writes(table->mode) && (is_nest || table->view == HYC_WHOLE))
            choose_start(found, k);
        if (table->mode == HYC_WRITE)
            warn_of_zeros(found, k);
    }
    if (is_nest)
        form_nest(found);
    else
        widen_margins(found);
    settle_windows(found);
}

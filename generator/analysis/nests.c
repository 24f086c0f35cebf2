/* Describes a nest: the values that its body is handed, the terms that it gives, and what the
 * runtime may slice. */
#include "generator/analysis/forms.h"
#include "generator/analysis/subscripts.h"

#include <string.h>

/* The body loads any further ones itself. */
enum { MOST_VALUES = 64 };

static bool is_direct(const model_use *use, int rank, int index_count) {
    (void)index_count;
    for (const model_subscript *each = use->subscripts; each < use->subscripts + rank; each++)
        if (!each->direct || !each->never_below || !each->never_above)
            return false;
    return true;
}

/* Whether a buffer that it reads has this index, but ends in another. */
static bool reads_across(const body_uses *found, int index) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    for (const model_use *use = found->uses; use < found->uses + found->count; use++) {
        const int last = a->buffers[loop->table[use->access].buffer].rank - 1;
        const int other = use->subscripts[last].axis.index;
        for (int axis = 0; axis < last && loop->table[use->access].mode == HYC_READ; axis++)
            if (use->subscripts[axis].axis.index == index && other >= 0 && other != index)
                return true;
    }
    return false;
}

/* Only a nest's kernels can both read and write such a body's buffers along memory. */
bool transposes(const body_uses *found) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const int count = a->routines[found->routine].access_count;
    for (int k = 0; k < count; k++)
        if (hyc_reduces(loop->table[k].mode) || loop->accesses[k].whole ||
            !all_uses(found, k, is_direct))
            return false;
    for (int k = 0; k < count; k++) {
        const int rank = a->buffers[loop->table[k].buffer].rank;
        const int index = loop->accesses[k].index_of_axis[rank - 1];
        if (hyc_writes(loop->table[k].mode) && index >= 0 && reads_across(found, index))
            return true;
    }
    return false;
}

static void require_room(body_uses *found, int access, int axis, int index) {
    analysis *a = found->a;
    loop_facts *loop = &a->loops[found->routine];
    model_index *range = &a->routine_details[found->routine].ranges[index];
    const int extent = a->buffers[loop->table[access].buffer].extents[axis];
    const model_subscript facts =
        judge_subscript(a, found->routine, index + 1, index_form(index), extent);
    if (facts.never_below && facts.never_above)
        return;
    for (int k = 0; k < range->room_count; k++)
        if (a->buffers[loop->table[range->rooms[k].access].buffer].extents[range->rooms[k].axis] ==
            extent)
            return;
    *ARENA_APPEND(a->arena, range->rooms, range->room_count) = (model_room){access, axis};
    loop->ranges[index].plain = false;
}

void require_rooms(body_uses *found, int access) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const model_access *details = &loop->accesses[access];
    for (int k = 0; k < a->index_count && details->has_name && hyc_is_sliced(details->named); k++)
        require_room(found, access, k, k);
    const int rank = a->buffers[loop->table[access].buffer].rank;
    for (const model_use *use = found->uses; use < found->uses + found->count; use++)
        for (int axis = 0; axis < rank && use->access == access && use->kind == USE_TERM; axis++)
            if (use->subscripts[axis].axis.index >= 0)
                require_room(found, access, axis, use->subscripts[axis].axis.index);
}

typedef struct element_list {
    model_element *items;
    int count;
} element_list;

static int intern_element(analysis *a, element_list *list, model_element element, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (element.axes[axis].index >= 0)
            element.indices |= 1U << element.axes[axis].index;
    for (int k = 0; k < list->count; k++)
        if (is_same_element(&list->items[k], &element))
            return k;
    *ARENA_APPEND(a->arena, list->items, list->count) = element;
    return list->count - 1;
}

/* Gives the element that a bare name stands for its place among the values or the terms. */
static void list_named_element(body_uses *found, int access, element_list *values,
                               element_list *terms) {
    analysis *a = found->a;
    const hyc_access table = a->loops[found->routine].table[access];
    model_access *details = &a->loops[found->routine].accesses[access];
    const int rank = a->buffers[table.buffer].rank;
    if (!details->has_name ||
        (details->named != HYC_SINGLE && (details->named != HYC_ELEMENT || table.mode != HYC_READ)))
        return;
    model_element element = {.access = access};
    for (int axis = 0; axis < rank; axis++)
        element.axes[axis].index = details->named == HYC_ELEMENT ? axis : -1;
    details->number = intern_element(a, table.mode == HYC_READ ? values : terms, element, rank);
}

static void list_used_element(body_uses *found, model_use *use, element_list *values,
                              element_list *terms) {
    analysis *a = found->a;
    const hyc_access table = a->loops[found->routine].table[use->access];
    const int rank = a->buffers[table.buffer].rank;
    model_element element = {.access = use->access};
    bool is_value = table.mode == HYC_READ && values->count < MOST_VALUES;
    for (int axis = 0; axis < rank; axis++) {
        const model_subscript *subscript = &use->subscripts[axis];
        element.axes[axis] = subscript->axis;
        is_value =
            is_value && subscript->direct && subscript->never_below && subscript->never_above;
    }
    if (is_value)
        use->kind = USE_VALUE;
    if (is_value || use->kind == USE_TERM)
        use->number = intern_element(a, is_value ? values : terms, element, rank);
}

static bool is_first_index(const model_subscript *subscript) {
    return subscript->direct && subscript->axis.index == 0;
}

static bool stays_in_row(const model_use *use, int rank, int index_count) {
    (void)rank, (void)index_count;
    return use->kind != USE_FOLD && is_first_index(&use->subscripts[0]);
}

/* Whether each value of the first index has a row of the buffer to itself. */
static bool is_by_rows(const body_uses *found, int access) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const model_access *details = &loop->accesses[access];
    bool by_rows = !details->whole && !is_single(a, loop->table[access].buffer) &&
                   (details->subscripted || !hyc_reduces(loop->table[access].mode)) &&
                   all_uses(found, access, stays_in_row);
    for (int k = 0; k < loop->element_count; k++)
        by_rows = by_rows && (loop->elements[k]->number != access ||
                              is_first_index(&loop->elements[k]->subscripts[0]));
    return by_rows;
}

/* The size that the runtime may slice, or NOT_FOUND. A first range that is not plain is cut to
 * slices of an extent that it lies within: for choice, that of a buffer which the body writes. */
static int find_sliced_size(const body_uses *found) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    if (appends(found)) /* nothing bounds the items of a slice */
        return NOT_FOUND;
    if (loop->ranges[0].plain)
        return loop->uppers[0];
    int size = NOT_FOUND;
    for (int k = 0; k < a->routines[found->routine].access_count; k++) {
        const int extent = a->buffers[loop->table[k].buffer].extents[0];
        const model_subscript facts = judge_subscript(a, found->routine, 1, index_form(0), extent);
        if (is_by_rows(found, k) && facts.never_below && facts.never_above &&
            (size == NOT_FOUND || hyc_writes(loop->table[k].mode)))
            size = extent;
    }
    return size;
}

static hyc_view view_in_nest(const body_uses *found, int access, int sliced_size) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const hyc_access table = loop->table[access];
    if (is_single(a, table.buffer) && !loop->accesses[access].whole && !table.cleared)
        return HYC_SINGLE;
    if (hyc_reduces(table.mode) && hyc_is_narrow(a->buffers[table.buffer].type))
        return HYC_WHOLE; /* only this view has partials, which are wider */
    return a->buffers[table.buffer].extents[0] == sliced_size && is_by_rows(found, access)
               ? HYC_ROW
               : HYC_WHOLE;
}

/* Whether each element of the buffer belongs to one term, at one value of that term's indices. */
static bool is_covered_by_terms(const body_uses *found, int access, element_list terms) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const hyc_buffer *buffer = &a->buffers[loop->table[access].buffer];
    const model_element *first = nullptr;
    int64_t count = 0;
    for (const model_element *term = terms.items; term < terms.items + terms.count; term++) {
        if (term->access != access)
            continue;
        first = first ? first : term;
        count++;
        for (int axis = 0; axis < buffer->rank; axis++)
            if (term->axes[axis].index != first->axes[axis].index)
                return false;
    }
    /* A slice of the first index covers only a part of an operand that is not sliced with it. */
    if (first && first->indices & 1 && loop->table[access].view == HYC_WHOLE)
        return false;
    unsigned seen = 0;
    for (int axis = 0; first && axis < buffer->rank; axis++) {
        const int index = first->axes[axis].index;
        const size_facts extent = a->size_facts[buffer->extents[axis]];
        if (index >= 0 ? seen >> index & 1 || !loop->ranges[index].plain ||
                             loop->uppers[index] != buffer->extents[axis]
                       : !extent.known || extent.value < 1 || count % extent.value != 0)
            return false;
        if (index >= 0)
            seen |= 1U << index;
        else
            count /= extent.value;
    }
    return count == 1;
}

static bool has_term(element_list terms, int access) {
    for (int k = 0; k < terms.count; k++)
        if (terms.items[k].access == access)
            return true;
    return false;
}

/* An arg's routine sets every element itself. Slices could share one only through partials, which
 * would have no place for the candidates' values. */
static void settle_arg(body_uses *found, int access, element_list terms) {
    analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    hyc_access *table = &loop->table[access];
    for (model_element *term = terms.items; term < terms.items + terms.count; term++) {
        if (term->access != access)
            continue;
        model_element peak = *term;
        peak.access = loop->accesses[access].arg_of - 1;
        term->arg_of = intern_element(a, &terms, peak, 0) + 1;
        term->is_sole = table->stores;
    }
    table->stores = true;
    if (table->view != HYC_ROW)
        a->routines[found->routine].flags |= HYC_ONE_PIECE;
}

void form_nest(body_uses *found) {
    analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    hyc_routine *routine = &a->routines[found->routine];
    element_list values = {}, terms = {};
    for (int k = 0; k < found->count; k++)
        list_used_element(found, &found->uses[k], &values, &terms);
    for (int k = 0; k < routine->access_count; k++)
        list_named_element(found, k, &values, &terms);

    model_nest *nest = ARENA_NEW(a->arena, model_nest, 1);
    *nest = (model_nest){.index_count = a->index_count,
                         .values = values.items,
                         .terms = terms.items,
                         .value_count = values.count,
                         .term_count = terms.count};
    memcpy(nest->ranges, loop->ranges, sizeof nest->ranges);
    const int sliced_size = find_sliced_size(found);
    for (int k = 0; k < routine->access_count; k++) {
        hyc_access *table = &loop->table[k];
        if (!table->appends)
            table->view = view_in_nest(found, k, sliced_size);
        if (has_term(terms, k)) {
            table->stores =
                is_covered_by_terms(found, k, terms) && !(table->keep && table->view == HYC_ROW);
        } else if (hyc_writes(table->mode)) {
            nest->stores = true;
            nest->scatters |= hyc_reduces(table->mode) || loop->accesses[k].whole;
        }
        if (loop->accesses[k].arg_of) {
            nest->has_args = true;
            settle_arg(found, k, terms);
        }
    }
    a->routine_details[found->routine].nest = nest;
    routine->flags |= HYC_NEST;
    for (int k = 0; k < a->index_count; k++)
        if (loop->uppers[k] != NOT_FOUND && !a->sizes[loop->uppers[k]].varies)
            routine->uppers[routine->upper_count++] = loop->uppers[k];
    routine->rank = sliced_size != NOT_FOUND;
    routine->bounds[0] = sliced_size;
    memset(routine->bounds + routine->rank, 0, (HYC_MAX_INDICES - routine->rank) * sizeof(int));
}

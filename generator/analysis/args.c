/* `where (arg peak)`. To the runtime it is a reduction with the mode of `peak`, whose routine
 * stores every element, and which never has partials. */
#include "generator/analysis/subscripts.h"

#include <string.h>

static int find_listed(const routine_syntax *syntax, int count, const char *name) {
    for (int k = 0; k < count; k++)
        if (strcmp(syntax->accesses[k].buffer.text, name) == 0)
            return k;
    return NOT_FOUND;
}

static bool has_same_shape(const hyc_buffer *x, const hyc_buffer *y) {
    return x->rank == y->rank && memcmp(x->extents, y->extents, x->rank * sizeof(int)) == 0;
}

static bool check_peak(analysis *a, int routine, int where, int peak) {
    const access_syntax *listed = a->spec->routines[routine].accesses;
    const loop_facts *loop = &a->loops[routine];
    const word name = listed[where].arg_of;
    const hyc_buffer *labels = &a->buffers[loop->table[where].buffer];
    if (peak == NOT_FOUND || listed[peak].arg_of.text ||
        (loop->table[peak].mode != HYC_MIN && loop->table[peak].mode != HYC_MAX))
        report_error(a->sink, name.at, "the routine must also list '%s (min)' or '%s (max)'",
                     name.text, name.text);
    else if (loop->table[peak].keep || loop->accesses[peak].whole)
        report_error(a->sink, name.at, "a reduction with an arg takes no 'keep' or 'whole'");
    else if (!has_same_shape(labels, &a->buffers[loop->table[peak].buffer]))
        report_error(a->sink, name.at, "'%s' has the shape %s, but must have that of '%s'",
                     labels->name, describe_shape(a, labels->extents, labels->rank), name.text);
    else if (hyc_is_narrow(a->buffers[a->loops[routine].table[peak].buffer].type))
        report_error(a->sink, name.at,
                     "'%s' has an arg, so it cannot hold 16-bit floats; use float", name.text);
    else if (hyc_is_narrow(labels->type))
        report_error(a->sink, name.at, "an arg cannot hold 16-bit floats; use float");
    else
        return true;
    return false;
}

void link_arg(analysis *a, int routine, int where) {
    const routine_syntax *syntax = &a->spec->routines[routine];
    loop_facts *loop = &a->loops[routine];
    const word name = syntax->accesses[where].arg_of;
    const int peak = find_listed(syntax, a->routines[routine].access_count, name.text);
    if (!loop->sound[where] || (peak != NOT_FOUND && !loop->sound[peak]))
        return;
    if (syntax->index_count == 0 || syntax->stubs.count > 0)
        report_error(a->sink, name.at, "an arg needs a %%for with an index, and no %%stub");
    else if (check_peak(a, routine, where, peak))
        loop->accesses[where].arg_of = peak + 1;
    loop->sound[where] = loop->accesses[where].arg_of;
    if (loop->sound[where])
        loop->table[where].mode = loop->table[peak].mode;
}

static bool has_same_axes(const model_use *x, const model_use *y, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (x->subscripts[axis].axis.index != y->subscripts[axis].axis.index ||
            x->subscripts[axis].axis.literal != y->subscripts[axis].axis.literal)
            return false;
    return true;
}

/* Reports the first use of one access whose subscripts the other never has. */
static bool is_matched(const body_uses *found, int access, int other) {
    analysis *a = found->a;
    const hyc_access *table = a->loops[found->routine].table;
    const hyc_buffer *buffer = &a->buffers[table[access].buffer];
    const model_use *end = found->uses + found->count;
    for (const model_use *use = found->uses; use < end; use++) {
        bool matched = use->access != access;
        for (const model_use *each = found->uses; each < end && !matched; each++)
            matched = each->access == other && has_same_axes(use, each, buffer->rank);
        if (!matched) {
            report_error(a->sink, use_span(found, use),
                         "the body must also set '%s' with these subscripts",
                         a->buffers[table[other].buffer].name);
            return false;
        }
    }
    return true;
}

bool check_arg(const body_uses *found, int where) {
    analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const int peak = loop->accesses[where].arg_of - 1;
    if (loop->accesses[where].named == HYC_SINGLE)
        return true;
    if (has_only_terms(found, where) && has_only_terms(found, peak))
        return is_matched(found, where, peak) && is_matched(found, peak, where);
    report_error(a->sink, a->spec->routines[found->routine].accesses[where].buffer.at,
                 "the body must set '%s' and '%s', and each of their subscripts must be an index "
                 "alone or a literal",
                 a->buffers[loop->table[peak].buffer].name,
                 a->buffers[loop->table[where].buffer].name);
    return false;
}

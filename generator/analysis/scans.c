/* `below (scan)`. The body has it as an element that it writes. One that ends with the total is a
 * row to the runtime, so that it is never held in registers alone. */
#include "generator/analysis/forms.h"

#include <string.h>

static bool is_one_more(const analysis *a, int size, int other) {
    const form rest = combine_forms(HYC_SIZE_SUBTRACT, size_form(a, size), size_form(a, other));
    return is_constant_form(&rest) && rest.constant == 1;
}

static const char *find_fault(const analysis *a, int routine, int access) {
    const loop_facts *loop = &a->loops[routine];
    const int buffer = loop->table[access].buffer;
    const char *type = a->buffer_details[buffer].type_name;
    const hyc_type held = a->buffers[buffer].type;
    int earlier = 0;
    for (int k = 0; k < access; k++)
        earlier += loop->table[k].scans;
    if (a->routine_details[routine].index_count != 1 || !loop->ranges[0].plain)
        return "a scan needs a loop of one index that starts at 0, as in '%for (i < n)'";
    if (a->spec->routines[routine].stubs.count > 0)
        return "a body that scans cannot have a %stub; write both devices by hand, or neither";
    for (int k = 0; k < a->routines[routine].access_count; k++)
        if (loop->accesses[k].arg_of)
            return "a body that scans cannot have an arg; give that a routine of its own";
    if (loop->accesses[access].whole)
        return "'scan' does not go with 'whole'";
    if ((!may_be_integer(held, type) && held.kind != HYC_FLOATING) || strcmp(type, "bool") == 0)
        return "a scan needs an integer type other than bool, a float or a double";
    if (earlier == HYC_MAX_SCANS)
        return "this routine has too many scans; move some to another";
    return nullptr;
}

void view_scan(analysis *a, int routine, int access) {
    loop_facts *loop = &a->loops[routine];
    const word name = a->spec->routines[routine].accesses[access].buffer;
    const hyc_buffer *buffer = &a->buffers[loop->table[access].buffer];
    const char *fault = find_fault(a, routine, access);
    const bool fits = !fault && buffer->rank == 1 && !buffer->is_count;
    if (fits && buffer->extents[0] == loop->uppers[0]) {
        loop->table[access].view = HYC_ELEMENT;
    } else if (fits && is_one_more(a, buffer->extents[0], loop->uppers[0])) {
        loop->table[access].view = HYC_ROW;
    } else {
        if (fault)
            report_error(a->sink, name.at, "%s", fault);
        else
            report_error(a->sink, name.at,
                         "'%s' has the shape %s, but a scan needs %s, or one more for the total",
                         name.text, describe_shape(a, buffer->extents, buffer->rank),
                         describe_shape(a, loop->uppers, 1));
        loop->unsound = true;
    }
    loop->accesses[access].named = HYC_ELEMENT;
    a->routines[routine].flags |= HYC_SCANS;
}

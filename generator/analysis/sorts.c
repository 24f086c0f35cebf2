/* What a %sort may list, and which attributes go with it. */
#include "generator/analysis/analysis.h"

static void check_key(analysis *a, word name, int number) {
    const char *type_name = a->buffer_details[number].type_name;
    if (a->buffers[number].rank > 1)
        report_error(a->sink, name.at,
                     "a sort's first buffer has the keys, so it has one extent, but '%s' has %d",
                     name.text, a->buffers[number].rank);
    else if (!may_be_integer(a->buffers[number].type, type_name) &&
             a->buffers[number].type.kind != HYC_FLOATING)
        report_error(a->sink, name.at,
                     "a sort's keys are integers, floats or doubles, but '%s' holds '%s'",
                     name.text, type_name);
}

static void check_column(analysis *a, int routine, int number) {
    const loop_facts *loop = &a->loops[routine];
    const word name = a->spec->routines[routine].accesses[number].buffer;
    const hyc_buffer *buffer = &a->buffers[loop->table[number].buffer];
    const hyc_buffer *keys = loop->sound[0] ? &a->buffers[loop->table[0].buffer] : buffer;
    if (number > 0 && buffer->is_count && loop->table[number].mode == HYC_READ)
        return;
    if (loop->table[number].mode != HYC_UPDATE)
        report_error(a->sink, name.at, "a sort moves the rows of each buffer; list '%s (rw)'",
                     name.text);
    else if (number == 0)
        check_key(a, name, loop->table[0].buffer);
    else if (buffer->extents[0] != keys->extents[0])
        report_error(a->sink, name.at, "'%s' has the shape %s, but the keys in '%s' have %s",
                     name.text, describe_shape(a, buffer->extents, buffer->rank), keys->name,
                     describe_shape(a, keys->extents, keys->rank));
}

void check_sort(analysis *a, int routine) {
    const routine_syntax *syntax = &a->spec->routines[routine];
    const word others[] = {syntax->loop, syntax->over, syntax->unordered};
    for (const word *other = others; other < others + COUNT_OF(others); other++) {
        if (other->text) {
            report_error(a->sink, other->at, "%%sort is a whole routine, and takes no %s",
                         other->text);
            return;
        }
    }
    if (syntax->access_count == 0)
        report_error(a->sink, syntax->sort.at, "list what to sort, as in 'keys (rw) %%sort'");
    for (int k = 0; k < a->routines[routine].access_count; k++)
        if (a->loops[routine].sound[k])
            check_column(a, routine, k);
}

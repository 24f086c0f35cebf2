/* Decides, from the extents alone, how much of a buffer one index of a routine's loop touches. */
#include "generator/analysis/analysis.h"

#include <string.h>

static const char *spell_mode(hyc_mode mode) {
    return mode == HYC_READ ? "r" : mode == HYC_WRITE ? "w" : "rw";
}

static hyc_view view_in_body(analysis *a, const hyc_routine *routine, word name,
                             hyc_access access) {
    const hyc_buffer *buffer = &a->buffers[access.buffer];
    bool single = is_single(a, access.buffer);
    bool along_loop = buffer->rank >= routine->rank &&
                      memcmp(buffer->extents, routine->bounds, routine->rank * sizeof(int)) == 0;
    if (hyc_reduces(access.mode))
        return single ? HYC_SINGLE : HYC_WHOLE;
    if (along_loop && buffer->rank == routine->rank)
        return HYC_ELEMENT;
    if (single && (routine->rank == 0 || access.mode == HYC_READ))
        return HYC_SINGLE;
    if (single) {
        report_error(a->sink, name.at, "every index would write the one element of '%s'",
                     name.text);
        report_advice(a->sink,
                      "reduce into it with '%s (+)', (min) or (max), or write it in a "
                      "routine of its own with '%%for ()'",
                      name.text);
    } else if (along_loop) {
        return HYC_ROW;
    } else {
        report_error(a->sink, name.at, "'%s' has the shape %s, but the loop runs over %s",
                     name.text, describe_shape(a, buffer->extents, buffer->rank),
                     describe_shape(a, routine->bounds, routine->rank));
        report_advice(a->sink, "to index it yourself, list it as '%s (%s, whole)'", name.text,
                      spell_mode(access.mode));
    }
    return HYC_WHOLE;
}

static bool mentions(const analysis *a, const expression *value, int number) {
    if (value->operation)
        return mentions(a, value->left, number) || mentions(a, value->right, number);
    return value->name && find_symbol(a, value->name)->number == number;
}

static hyc_view view_in_slice(analysis *a, int routine, word name, hyc_access access, bool whole) {
    const char *size = a->routine_details[routine].over;
    int number = a->routines[routine].bounds[0];
    if (whole || a->buffers[access.buffer].extents[0] != number) {
        if (hyc_writes(access.mode) && !hyc_reduces(access.mode)) {
            report_error(a->sink, name.at, "every slice of '%s' would write the whole of '%s'",
                         size, name.text);
            report_advice(a->sink,
                          "under %%over, a buffer that is marked whole or whose first "
                          "extent is not '%s' may only be read or reduced",
                          size);
        }
        return HYC_WHOLE;
    }
    expression_list extents = a->spec->buffers[access.buffer].extents;
    for (int k = 1; k < extents.count; k++) {
        if (mentions(a, extents.items[k], number)) {
            report_error(a->sink, name.at,
                         "'%s' cannot be sliced: '%s' becomes the slice's length, but is also in a "
                         "later extent",
                         name.text, size);
            report_note(a->sink, extents.items[k]->at, "give this extent a size of its own");
            break;
        }
    }
    return HYC_ROW;
}

hyc_view choose_view(analysis *a, int routine, word name, hyc_access access, bool whole) {
    const hyc_routine *loop = &a->routines[routine];
    bool shapes_known = a->buffers[access.buffer].rank > 0;
    for (int k = 0; k < loop->rank; k++)
        shapes_known &= loop->bounds[k] != NOT_FOUND;
    if (shapes_known && loop->flags & HYC_OVER)
        return view_in_slice(a, routine, name, access, whole);
    if (shapes_known && a->routine_details[routine].body.text && !whole)
        return view_in_body(a, loop, name, access);
    return HYC_WHOLE;
}

/* Decides, from the extents alone, how much of a buffer one index of a routine's loop touches. */
#include "generator/analysis/analysis.h"

#include <string.h>

static const char *spell_mode(hyc_mode mode) {
    return mode == HYC_READ ? "r" : mode == HYC_WRITE ? "w" : "rw";
}

/* An importer may give two sizes one value, which must not change what a name means. */
static bool is_along_loop(const analysis *a, int routine, int access) {
    const model_import *import = a->routine_details[routine].import;
    if (import)
        return import->alone->routines[routine - import->first_routine].accesses[access].along_loop;
    const hyc_buffer *buffer = &a->buffers[a->loops[routine].table[access].buffer];
    if (a->routines[routine].flags & HYC_OVER)
        return buffer->extents[0] == a->routines[routine].bounds[0];
    const int count = a->routine_details[routine].index_count;
    return buffer->rank >= count &&
           memcmp(buffer->extents, a->loops[routine].uppers, count * sizeof(int)) == 0;
}

/* What a buffer's bare name stands for; false if nothing. */
static bool find_named_view(const analysis *a, int routine, hyc_access access, bool along_loop,
                            hyc_view *view) {
    const hyc_buffer *buffer = &a->buffers[access.buffer];
    const int count = a->routine_details[routine].index_count;
    const bool single = is_single(a, access.buffer);
    if (hyc_reduces(access.mode))
        *view = single ? HYC_SINGLE : HYC_WHOLE;
    else if (along_loop && buffer->rank == count && !buffer->is_count)
        *view = HYC_ELEMENT;
    else if (single && (count == 0 || access.mode == HYC_READ))
        *view = HYC_SINGLE;
    else if (!single && along_loop)
        *view = HYC_ROW;
    else
        return false;
    return true;
}

static const char *describe_loop(const analysis *a, int routine) {
    const model_routine *details = &a->routine_details[routine];
    const char *text = "";
    for (int k = 0; k < details->index_count; k++) {
        const int upper = a->loops[routine].uppers[k];
        text =
            arena_printf(a->arena, "%s%s%s", text, k ? ", " : "",
                         upper == NOT_FOUND ? details->ranges[k].text : describe_extent(a, upper));
    }
    return text;
}

void report_misfit(analysis *a, int routine, int number) {
    const hyc_access access = a->routines[routine].accesses[number];
    const hyc_buffer *buffer = &a->buffers[access.buffer];
    const word name = a->spec->routines[routine].accesses[number].buffer;
    if (is_single(a, access.buffer)) {
        report_error(a->sink, name.at, "every index would write the one element of '%s'",
                     name.text);
        report_advice(a->sink,
                      "reduce into it with '%s (+)', (min) or (max), or write it in a "
                      "routine of its own with '%%for ()'",
                      name.text);
        return;
    }
    report_error(a->sink, name.at, "'%s' has the shape %s, but the loop runs over [%s]", name.text,
                 describe_shape(a, buffer->extents, buffer->rank), describe_loop(a, routine));
    report_advice(
        a->sink,
        "give each use of it %d subscript%s, or for a flat pointer list it as '%s (%s, whole)'",
        buffer->rank, buffer->rank > 1 ? "s" : "", name.text, spell_mode(access.mode));
}

static bool mentions(const analysis *a, const expression *value, int number) {
    if (value->operation)
        return mentions(a, value->left, number) || mentions(a, value->right, number);
    return value->name && find_symbol(a, (word){value->name, value->at})->number == number;
}

static hyc_view view_in_slice(analysis *a, int routine, word name, hyc_access access, bool sliced) {
    const char *size = a->routine_details[routine].over;
    int number = a->routines[routine].bounds[0];
    if (!sliced) {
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
    for (int k = 1; k < extents.count && !a->routine_details[routine].import; k++) {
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

static void give_halo_to_slice(analysis *a, int routine, int number) {
    hyc_access *access = &a->loops[routine].table[number];
    const access_syntax *syntax = &a->spec->routines[routine].accesses[number];
    const int halo = a->loops[routine].accesses[number].halo;
    const size_facts facts = a->size_facts[halo];
    const hyc_reach reach =
        facts.known ? (hyc_reach){.rows = facts.value} : (hyc_reach){.factor = 1, .size = halo};
    if (access->view == HYC_ROW)
        access->window = (hyc_window){1, 1, reach, reach, false};
    else
        report_error(a->sink, syntax->measured.at,
                     "'%s' is not sliced, since its first extent is not '%s', so it has no halo",
                     syntax->buffer.text, a->routine_details[routine].over);
}

/* A body's subscripts may change these afterwards. */
void choose_views(analysis *a, int routine) {
    const loop_facts *loop = &a->loops[routine];
    for (int k = 0; k < a->routines[routine].access_count; k++) {
        hyc_access *access = &loop->table[k];
        model_access *details = &loop->accesses[k];
        const word name = a->spec->routines[routine].accesses[k].buffer;
        details->has_name = true;
        if (!loop->sound[k] || loop->unsound)
            continue;
        details->along_loop = is_along_loop(a, routine, k);
        if (access->scans) {
            view_scan(a, routine, k);
            continue;
        }
        if (access->appends) {
            details->has_name = false;
            access->view = a->buffers[access->buffer].is_count ? HYC_SINGLE : HYC_WHOLE;
            continue;
        }
        if (a->routines[routine].flags & HYC_OVER)
            access->view =
                view_in_slice(a, routine, name, *access, details->along_loop && !details->whole);
        else if (a->routine_details[routine].body.text && !details->whole)
            details->has_name =
                find_named_view(a, routine, *access, details->along_loop, &access->view);
        if (a->routines[routine].flags & HYC_OVER && details->has_halo)
            give_halo_to_slice(a, routine, k);
        details->named = access->view;
    }
}

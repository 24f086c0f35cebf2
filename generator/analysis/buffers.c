/* The buffers: their roles, types and extents. */
#include "generator/analysis/analysis.h"

static hyc_role lower_role(analysis *a, word role) {
    static const char *const names[] = {
        [HYC_INPUT] = "i", [HYC_OUTPUT] = "o", [HYC_INOUT] = "io", [HYC_STATE] = "s"};
    int found = role.text ? find_keyword(role.text, names, COUNT_OF(names)) : HYC_SCRATCH;
    if (found != NOT_FOUND)
        return found;
    report_error(a->sink, role.at, "unknown role '%s'; the roles are i, o, io and s", role.text);
    return HYC_INOUT;
}

static bool lower_strided(analysis *a, const buffer_syntax *syntax, hyc_role role) {
    static const char *const names[] = {"strided"};
    const word layout = syntax->layout;
    if (!layout.text)
        return false;
    if (find_keyword(layout.text, names, COUNT_OF(names)) == NOT_FOUND)
        report_error(a->sink, layout.at, "unknown word '%s'; only 'strided' may follow a role",
                     layout.text);
    else if (role == HYC_STATE)
        report_error(a->sink, layout.at, "state cannot be strided: only i, o and io buffers can");
    return hyc_is_callers(role);
}

/* Leaves the rank at 0 after an error. */
static void lower_extents(analysis *a, const buffer_syntax *syntax, hyc_buffer *buffer) {
    expression_list extents = syntax->extents;
    if (extents.count == 0) {
        report_error(a->sink, syntax->type,
                     "'%s' needs an extent after its type: ', 1' for one element", buffer->name);
    } else if (extents.count > HYC_MAX_RANK) {
        report_error(a->sink, extents.items[HYC_MAX_RANK]->at, "too many extents: the limit is %d",
                     HYC_MAX_RANK);
    } else {
        buffer->rank = extents.count;
        for (int k = 0; k < extents.count; k++)
            if ((buffer->extents[k] = lower_count(a, extents.items[k], "this extent")) == NOT_FOUND)
                buffer->rank = 0;
        for (int k = 0; k < buffer->rank; k++)
            a->size_facts[buffer->extents[k]].is_extent = true;
    }
}

static void check_bytes(analysis *a, word name, const hyc_buffer *buffer) {
    int64_t bytes = buffer->type.bytes ? (int64_t)buffer->type.bytes : 1;
    for (int k = 0; k < buffer->rank; k++) {
        size_facts extent = a->size_facts[buffer->extents[k]];
        if (extent.known && hyc_size_apply(HYC_SIZE_MULTIPLY, bytes, extent.value, &bytes)) {
            report_error(a->sink, name.at, "the size of '%s' in bytes overflows", name.text);
            return;
        }
    }
}

void lower_buffers(analysis *a) {
    a->buffers = ARENA_NEW(a->arena, hyc_buffer, a->spec->buffer_count);
    a->buffer_details = ARENA_NEW(a->arena, model_buffer, a->spec->buffer_count);
    for (int i = 0; i < a->spec->buffer_count; i++) {
        const buffer_syntax *syntax = &a->spec->buffers[i];
        hyc_buffer *buffer = &a->buffers[i];
        const part *owner = part_at(a, syntax->name.at);
        /* The names of a pattern's buffers are those of the variables in its bodies. */
        buffer->name = arena_printf(a->arena, "%s%s", owner->step_number ? owner->prefix : "",
                                    syntax->name.text);
        buffer->role = lower_role(a, syntax->role);
        buffer->strided = lower_strided(a, syntax, buffer->role);
        buffer->type = lower_type(a, syntax->type, false);
        lower_extents(a, syntax, buffer);
        check_bytes(a, syntax->name, buffer);
        a->buffer_details[i] = (model_buffer){
            source_one_line(a->source, a->arena, syntax->type), owner->import != nullptr,
            source_position(a->source, syntax->name.at.start).line};
    }
}

/* Tests for the literal 1. A named size whose value is 1 does not count, or changing that value
 * would change what a body means. */
bool is_single(const analysis *a, int buffer) {
    expression_list extents = a->spec->buffers[buffer].extents;
    for (int k = 0; k < a->buffers[buffer].rank; k++)
        if (extents.items[k]->value != 1)
            return false;
    return !extents.counter.text;
}

const char *describe_extent(const analysis *a, int size) {
    const hyc_size *extent = &a->sizes[size];
    return extent->rule == HYC_SIZE_COUNT
               ? arena_printf(a->arena, "%s <= %s", a->buffers[extent->right].name, extent->text)
               : extent->text;
}

const char *describe_shape(const analysis *a, const int *extents, int rank) {
    const char *text = "";
    for (int k = 0; k < rank; k++)
        text =
            arena_printf(a->arena, "%s%s%s", text, k ? ", " : "", describe_extent(a, extents[k]));
    return arena_printf(a->arena, "[%s]", text);
}

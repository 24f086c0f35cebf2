/* The names for X_main.c: sample sizes and data, and extents written as C. */
#include "generator/describe.h"

#include "base/rules.h"

#include <string.h>

/* How the C that is being written reaches sizes and parameters. */
typedef struct spelling {
    const description *described;
    const char *sizes, *params;
} spelling;

typedef enum precedence { ANYWHERE, SUM, PRODUCT, OPERAND } precedence;

/* A given or derived size, which C has in a field. */
static bool is_field(const hyc_size *size) {
    return size->rule != HYC_SIZE_CONSTANT && size->rule != HYC_SIZE_PARAMETER &&
           !strpbrk(size->text, "+-*/%<>(");
}

static const char *size_in_c(const spelling *style, int number, precedence context);

static const char *operation_in_c(const spelling *style, const hyc_size *size, precedence context) {
    scope *names = style->described->names;
    if (size->rule > HYC_SIZE_MODULO) {
        const char *left = size_in_c(style, size->left, OPERAND),
                   *right = size_in_c(style, size->right, OPERAND);
        if (size->rule == HYC_SIZE_MIN || size->rule == HYC_SIZE_MAX)
            return scope_format(names, "((int64_t)%s %c (int64_t)%s ? (int64_t)%s : (int64_t)%s)",
                                left, size->rule == HYC_SIZE_MIN ? '<' : '>', right, left, right);
        return scope_format(names, "((int64_t)%s %s %s)", left,
                            size->rule == HYC_SIZE_SHIFT_LEFT ? "<<" : ">>", right);
    }
    precedence own = size->rule <= HYC_SIZE_SUBTRACT ? SUM : PRODUCT;
    return scope_format(names, own < context ? "(%s %c %s)" : "%s %c %s",
                        size_in_c(style, size->left, own), "+-*/%"[size->rule - HYC_SIZE_ADD],
                        size_in_c(style, size->right, own + 1));
}

static const char *size_in_c(const spelling *style, int number, precedence context) {
    const model *spec = style->described->spec;
    number = hyc_capacity_of(&spec->algorithm, number);
    const hyc_size *size = &spec->algorithm.sizes[number];
    if (size->rule == HYC_SIZE_CONSTANT)
        return spec->sizes[number].constant;
    if (size->rule == HYC_SIZE_PARAMETER)
        return scope_format(style->described->names, "%s%s", style->params,
                            spec->parameters[spec->sizes[number].parameter].name);
    if (is_field(size))
        return scope_format(style->described->names, "%s%s", style->sizes, size->text);
    return operation_in_c(style, size, context);
}

static const char *join_extents(const spelling *style, int index, const char *separator,
                                precedence context) {
    const hyc_buffer *buffer = &style->described->spec->algorithm.buffers[index];
    const char *text = size_in_c(style, buffer->extents[0], buffer->rank > 1 ? context : ANYWHERE);
    for (int k = 1; k < buffer->rank; k++)
        text = scope_format(style->described->names, "%s%s%s", text, separator,
                            size_in_c(style, buffer->extents[k], context));
    return text;
}

const char *length_in_c(const description *self, int buffer, const char *sizes,
                        const char *params) {
    return join_extents(&(spelling){self, sizes, params}, buffer, " * ", OPERAND);
}

static void describe_array(const spelling *style, scope *names, int index) {
    const hyc_algorithm *algorithm = &style->described->spec->algorithm;
    const hyc_buffer *buffer = &algorithm->buffers[index];
    hyc_kind kind = buffer->type.kind;
    bool output = buffer->role == HYC_OUTPUT || buffer->role == HYC_INOUT;
    const char *length = join_extents(style, index, " * ", OPERAND);

    /* Integers may be indices, so they stay small. */
    const char *pattern = HYC_IS_INTEGER(kind) ? "k % 2" : "1 + k % 8";
    if (buffer->is_count && buffer->role == HYC_INPUT)
        pattern = size_in_c(style, buffer->counted, ANYWHERE);
    scope *item = add_view(names, "arrays", style->described->buffers[index]);
    set_text(item, "pattern", "%s",
             kind == HYC_OPAQUE || buffer->role == HYC_OUTPUT ? "" : pattern);
    set_text(item, "length", "%s", length);
    set_text(item, "dimensions", "%s", join_extents(style, index, ", ", ANYWHERE));
    set_flag(item, "input", buffer->role == HYC_INPUT);
    set_flag(item, "output", output);
    set_flag(item, "state", buffer->role == HYC_STATE);
    set_flag(item, "shown", output && kind != HYC_OPAQUE);
    set_flag(item, "single", strcmp(length, "1") == 0);
}

/* Marks the sizes that the sample's arrays are made from, and returns their highest rank. */
static int mark_sizes(const hyc_algorithm *algorithm, bool *needed) {
    int rank = 0;
    for (int k = 0; k < algorithm->buffer_count; k++) {
        const hyc_buffer *buffer = &algorithm->buffers[k];
        for (int extent = 0; buffer->role != HYC_SCRATCH && extent < buffer->rank; extent++)
            needed[hyc_capacity_of(algorithm, buffer->extents[extent])] = true;
        rank = buffer->rank > rank ? buffer->rank : rank;
    }
    for (int number = algorithm->size_count - 1; number >= 0; number--)
        if (needed[number] && algorithm->sizes[number].rule >= HYC_SIZE_ADD)
            needed[algorithm->sizes[number].left] = needed[algorithm->sizes[number].right] = true;
    return rank;
}

static void describe_lengths(const spelling *style, scope *names) {
    static const char *const length_by_rank[HYC_MAX_RANK + 1] = {"",  "4096", "256", "32", "16",
                                                                 "8", "8",    "4",   "4"};
    const model *spec = style->described->spec;
    bool *needed = ARENA_NEW(scope_arena(names), bool, spec->algorithm.size_count);
    int rank = mark_sizes(&spec->algorithm, needed);
    for (int number = 0; number < spec->algorithm.size_count; number++) {
        const hyc_size *size = &spec->algorithm.sizes[number];
        int parameter = spec->sizes[number].parameter;
        if (needed[number] && is_field(size)) {
            scope *item = add_item(names, "lengths");
            set_text(item, "field", "%s", size->text);
            set_text(item, "value", "%s",
                     size->rule == HYC_SIZE_GIVEN ? length_by_rank[rank]
                                                  : operation_in_c(style, size, ANYWHERE));
        } else if (parameter >= 0 && !spec->parameters[parameter].initial.text) {
            /* Zero would make for empty arrays, loops that never run and divisions that fail. */
            scope *item = add_item(names, "unset");
            set_text(item, "parameter", "%s", spec->parameters[parameter].name);
            set_text(item, "value", "4");
        }
    }
}

scope *describe_sample(const description *self) {
    const spelling style = {self, "size.", "params."};
    scope *names = scope_inside(self->names);
    set_list(names, "lengths");
    set_list(names, "unset");
    set_list(names, "arrays");
    describe_lengths(&style, names);
    for (int k = 0; k < self->spec->algorithm.buffer_count; k++)
        if (self->spec->algorithm.buffers[k].role != HYC_SCRATCH)
            describe_array(&style, names, k);
    return names;
}

#include "generator/loops/subscripts.h"

#include <assert.h>

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

static const hyc_buffer *buffer_of(const loop_writer *writer, int routine, int access) {
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    return &algorithm->buffers[algorithm->routines[routine].accesses[access].buffer];
}

const char *offset_in(const loop_writer *writer, int buffer, const char *const *subscripts) {
    const hyc_buffer *table = &writer->model->algorithm.buffers[buffer];
    const char *offset = TEXT("(int64_t)(%s)", subscripts[0]);
    for (int axis = 1; axis < table->rank; axis++)
        offset = TEXT("(%s * %s + (%s))", offset, size_value(writer, table->extents[axis]),
                      subscripts[axis]);
    return offset;
}

const char *name_subscript(const loop_writer *writer, int buffer, int axis) {
    const hyc_buffer *table = &writer->model->algorithm.buffers[buffer];
    return table->rank == 1 ? TEXT("\"the subscript of '%s'\"", table->name)
                            : TEXT("\"subscript %d of '%s'\"", axis + 1, table->name);
}

/* The text around a subscript's own. */
typedef struct brackets {
    const char *open, *close;
} brackets;

static bool is_proved(const model_subscript *subscript) {
    return subscript->never_below && subscript->never_above;
}

/* When the subscript is known to be in range after all. */
static const char *when_inside(const loop_writer *writer, int routine,
                               const model_subscript *subscript) {
    return subscript->has_margins && writer->model->routines[routine].has_margins ? "hyc_inside"
                                                                                  : "false";
}

/* Makes an int64_t that is within the extent, except under EDGE_ZERO. */
static brackets guard_subscript(const loop_writer *writer, int routine, int access, int axis,
                                const model_subscript *subscript) {
    static const char *const functions[] = {[EDGE_CLAMP] = "hyc_clamp_edge",
                                            [EDGE_WRAP] = "hyc_wrap_edge",
                                            [EDGE_MIRROR] = "hyc_mirror_edge"};
    const int buffer = writer->model->algorithm.routines[routine].accesses[access].buffer;
    const edge_rule edge = writer->model->routines[routine].accesses[access].edge;
    const char *extent = size_value(writer, buffer_of(writer, routine, access)->extents[axis]);
    const char *inside = when_inside(writer, routine, subscript);
    const char *check =
        TEXT("HYC_CHECKED(%s, %s, %s, ", inside, name_subscript(writer, buffer, axis), extent);
    if (is_proved(subscript) || edge == EDGE_ZERO)
        return (brackets){"HYC_INTEGER(", ")"};
    if (edge == EDGE_FAIL)
        return (brackets){check, ")"};
    const char *reach = subscript->never_below   ? "HYC_ABOVE"
                        : subscript->never_above ? "HYC_BELOW"
                                                 : "HYC_BELOW | HYC_ABOVE";
    const char *rule = TEXT("%s(%s ? 0 : %s%s, %s, HYC_INTEGER(", functions[edge], inside, reach,
                            subscript->near ? "" : " | HYC_FAR", extent);
    return subscript->has_elements ? (brackets){rule, "))"}
                                   : (brackets){TEXT("%s%s", check, rule), ")))"};
}

/* An element of an array, as the text around each of its subscripts. One that is left out of the
 * offset has none. */
typedef struct element_text {
    const char *head, *tail;
    brackets axes[HYC_MAX_RANK];
} element_text;

/* The offset over the axes in `kept`. */
static element_text spell_offset(const loop_writer *writer, int routine, int access,
                                 const model_subscript *subscripts, unsigned kept) {
    const hyc_buffer *buffer = buffer_of(writer, routine, access);
    element_text text = {kept ? "" : "0", .tail = ""};
    for (int axis = 0; axis < buffer->rank; axis++) {
        if (!(kept >> axis & 1))
            continue;
        brackets *around = &text.axes[axis];
        *around = guard_subscript(writer, routine, access, axis, &subscripts[axis]);
        if (kept & ((1U << axis) - 1)) {
            text.head = TEXT("(%s", text.head);
            around->open =
                TEXT(" * %s + %s", size_value(writer, buffer->extents[axis]), around->open);
            around->close = TEXT("%s)", around->close);
        }
    }
    return text;
}

/* Each subscript is needed twice, so it goes to a variable. */
static element_text spell_zero_edge(const loop_writer *writer, int routine, int access,
                                    const model_subscript *subscripts, unsigned kept,
                                    const char *array) {
    const hyc_buffer *buffer = buffer_of(writer, routine, access);
    element_text text = {.head = "__extension__({ "};
    const char *inside = "1", *offset = "0";
    for (int axis = 0; axis < buffer->rank; axis++) {
        if (!(kept >> axis & 1))
            continue;
        const char *extent = size_value(writer, buffer->extents[axis]);
        text.axes[axis] = (brackets){TEXT("const int64_t hyc_axis_%d = HYC_INTEGER(", axis), "); "};
        offset = TEXT("(%s * %s + hyc_axis_%d)", offset, extent, axis);
        if (!is_proved(&subscripts[axis]))
            inside = TEXT("%s && (%s || HYC_IS_WITHIN(hyc_axis_%d, %s))", inside,
                          when_inside(writer, routine, &subscripts[axis]), axis, extent);
    }
    text.tail = TEXT("%s hyc_read = HYC_ZERO; if (%s) hyc_read = %s%s]; hyc_read; })",
                     writer->model->buffers[buffer - writer->model->algorithm.buffers].type_name,
                     inside, array, offset);
    return text;
}

/* `array` ends with the opening bracket, and what is to be added to the offset. */
static element_text spell_element(const loop_writer *writer, int routine, int access,
                                  const model_subscript *subscripts, unsigned kept,
                                  const char *array) {
    bool proved = true;
    for (int axis = 0; axis < buffer_of(writer, routine, access)->rank; axis++)
        proved = proved && is_proved(&subscripts[axis]);
    if (!proved && writer->model->routines[routine].accesses[access].edge == EDGE_ZERO)
        return spell_zero_edge(writer, routine, access, subscripts, kept, array);
    element_text text = spell_offset(writer, routine, access, subscripts, kept);
    text.head = TEXT("%s%s", array, text.head);
    text.tail = "]";
    return text;
}

static const char *ask_for_marks(const loop_writer *writer, const model_use *use) {
    const char *marked = "1";
    for (int k = 0; k < use->name_count; k++)
        marked = k ? TEXT("%s && HYC_IS_MARKED(%s)", marked, use->names[k])
                   : TEXT("HYC_IS_MARKED(%s)", use->names[k]);
    return marked;
}

static element_text spell_use(const loop_writer *writer, int routine, const model_use *use) {
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    const model_routine *source = &writer->model->routines[routine];
    const hyc_buffer *buffer = buffer_of(writer, routine, use->access);
    const char *marked = ask_for_marks(writer, use);
    const char *unhidden = use->name_count ? TEXT("HYC_UNHIDDEN(%s) + ", marked) : "";
    const char *array = TEXT("hyc_at_%s", buffer->name);
    unsigned kept = (1U << buffer->rank) - 1;
    switch (use->kind) {
    case USE_VARIABLE:
        return (element_text){TEXT("HYC_VARIABLE(%s, %s)", marked, buffer->name), .tail = ""};
    case USE_VALUE:
    case USE_TERM:
        return (element_text){TEXT("HYC_VARIABLE(%s, hyc_%s_%d)", marked,
                                   use->kind == USE_VALUE ? "value" : "own", use->number),
                              .tail = ""};
    case USE_FOLD: {
        element_text text = spell_offset(writer, routine, use->access, use->subscripts, kept);
        text.head = TEXT("HYC_FOLD_AT(%s, %s%s", buffer->name, unhidden, text.head);
        return text;
    }
    case USE_STAGED:
        array = TEXT("hyc_staged_%s", buffer->name);
        for (int axis = 0; axis < buffer->rank && axis < HYC_MAX_RANK; axis++)
            kept &= ~((unsigned)(source->accesses[use->access].index_of_axis[axis] >= 0) << axis);
        break;
    case USE_MEMORY:
        if (!source->nest && table->accesses[use->access].view == HYC_ROW) {
            array = buffer->name;
            kept &= ~0U << table->rank;
        }
    }
    return spell_element(writer, routine, use->access, use->subscripts, kept,
                         TEXT("%s[%s", array, unhidden));
}

static void blank(token_edit *edits, int first, int end) {
    for (int i = first; i < end; i++)
        edits[i].instead = "";
}

/* From the operator at `after` on, the statement becomes the last argument of HYC_FOLD_AT. */
static void rewrite_fold(const loop_writer *writer, token_edit *edits, const code *body,
                         const model_use *use, int after, const char *name) {
    blank(edits, after, use->value);
    edits[after].instead =
        code_has(body, after, "-= --") ? TEXT(", -(__typeof__(*hyc_at_%s))(", name) : ", (";
    if (code_has(body, after, "="))
        edits[use->value_end].before = ")";
    else
        edits[use->value_end].before = code_has(body, after, "++ --") ? "1))" : "))";
}

/* Inside the loop, the counter's name is that of a marked constant. */
static void freeze_counter(const loop_writer *writer, token_edit *edits, const code *body,
                           const model_counter *loop) {
    token_edit *last = &edits[loop->end - 1];
    edits[loop->first - 1].instead = TEXT(") { HYC_FREEZE(%s)", loop->name);
    last->instead = TEXT("%s }}", last->instead                        ? last->instead
                                  : code_has(body, loop->end - 1, ";") ? ";"
                                                                       : "}");
}

const token_edit *rewrite_subscripts(loop_writer *writer, int routine, const code *body) {
    const model_routine *source = &writer->model->routines[routine];
    token_edit *edits = ARENA_NEW(&writer->arena, token_edit, body->count + 1);
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_buffer *buffer = buffer_of(writer, routine, use->access);
        const element_text text = spell_use(writer, routine, use);
        int open = use->token + 1;
        edits[use->token].instead = text.head;
        for (int axis = 0; axis < buffer->rank; axis++, open = body->after[open]) {
            const int close = body->after[open] - 1;
            if (text.axes[axis].open) {
                edits[open].instead = text.axes[axis].open;
                edits[close].instead = text.axes[axis].close;
            } else {
                blank(edits, open, close + 1);
            }
        }
        edits[open - 1].instead = TEXT("%s%s", edits[open - 1].instead, text.tail);
        if (use->kind == USE_FOLD)
            rewrite_fold(writer, edits, body, use, open, buffer->name);
    }
    for (int k = 0; k < source->counter_count; k++)
        freeze_counter(writer, edits, body, &source->counters[k]);
    return edits;
}

static const char *write_element(const loop_writer *writer, int routine, const model_bound *bound) {
    const hyc_buffer *buffer = buffer_of(writer, routine, bound->number);
    const element_text text =
        spell_element(writer, routine, bound->number, bound->subscripts, (1U << buffer->rank) - 1,
                      TEXT("hyc_arrays->hyc_at_%s[", buffer->name));
    const char *element = text.head;
    for (int axis = 0; axis < buffer->rank; axis++)
        element = TEXT("%s%s%s%s", element, text.axes[axis].open,
                       write_bound(writer, routine, bound->operands[axis]), text.axes[axis].close);
    return TEXT("HYC_INTEGER(%s%s)", element, text.tail);
}

static const char *write_operation(const loop_writer *writer, int routine,
                                   const model_bound *bound) {
    const char *left = write_bound(writer, routine, bound->operands[0]);
    const char *right = write_bound(writer, routine, bound->operands[1]);
    const hyc_size_rule rule = bound->number;
    if (bound->may_fail)
        right = TEXT("%s(%s)", rule <= HYC_SIZE_MODULO ? "HYC_DIVISOR" : "HYC_SHIFT", right);
    switch (rule) {
    case HYC_SIZE_MIN:
    case HYC_SIZE_MAX:
        return TEXT("hyc_%s(%s, %s)", rule == HYC_SIZE_MIN ? "lesser" : "greater", left, right);
    case HYC_SIZE_SHIFT_LEFT: /* C does not shift a negative number left */
        return TEXT("(%s * (INT64_C(1) << %s))", left, right);
    case HYC_SIZE_SHIFT_RIGHT:
        return TEXT("(%s >> %s)", left, right);
    default:
        assert(rule >= HYC_SIZE_ADD && rule <= HYC_SIZE_MODULO);
        return TEXT("(%s %c %s)", left, "+-*/%"[rule - HYC_SIZE_ADD], right);
    }
}

const char *write_bound(const loop_writer *writer, int routine, const model_bound *bound) {
    if (!bound)
        return "0";
    switch (bound->kind) {
    case BOUND_SIZE:
        return TEXT(bound->may_fail ? "HYC_VARYING(%s)" : "%s", size_value(writer, bound->number));
    case BOUND_INDEX:
        return TEXT("hyc_index_%d", bound->number);
    case BOUND_ELEMENT:
        return write_element(writer, routine, bound);
    default:
        return write_operation(writer, routine, bound);
    }
}

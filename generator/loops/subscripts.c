#include "generator/loops/subscripts.h"

#include "base/rules.h"
#include "generator/loops/fold_edits.h"
#include "generator/loops/interior.h"
#include "generator/loops/number_edits.h"
#include "generator/loops/unrolling.h"

#include <assert.h>

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

static const hyc_buffer *buffer_of(const loop_writer *writer, int routine, int access) {
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    return &algorithm->buffers[algorithm->routines[routine].accesses[access].buffer];
}

/* The macro that takes an offset over one more extent. */
static const char *step_over(const loop_writer *writer, int extent) {
    return writer->model->sizes[extent].constant ? "HYC_FIXED_OFFSET" : "HYC_OFFSET";
}

const char *offset_in(const loop_writer *writer, int buffer, const char *const *subscripts) {
    const hyc_buffer *table = &writer->model->algorithm.buffers[buffer];
    const char *offset = TEXT("(int64_t)(%s)", subscripts[0]);
    for (int axis = 1; axis < table->rank; axis++)
        offset = TEXT("%s(%s, %s, (%s))", step_over(writer, table->extents[axis]), offset,
                      size_value(writer, table->extents[axis]), subscripts[axis]);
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

/* When the subscript is known to be in range after all. A nearby one is in the variable `value`. */
static const char *when_inside(const loop_writer *writer, int routine,
                               const model_subscript *subscript, const char *value) {
    const model_routine *source = &writer->model->routines[routine];
    if (is_tested_ahead(source, subscript))
        return "(bool)hyc_in_interior";
    if (subscript->nearby && source->has_margins)
        return TEXT("(hyc_inside && HYC_IS_NEAR(hyc_index_%d, %d, %s))", subscript->nearby - 1,
                    NEARBY_REACH, value);
    return subscript->has_margins && source->has_margins ? "hyc_inside" : "false";
}

/* Where an edge rule may find the subscript. */
static const char *spell_reach(const loop_writer *writer, const model_subscript *subscript,
                               const char *inside) {
    const char *sides = subscript->never_below   ? "HYC_ABOVE"
                        : subscript->never_above ? "HYC_BELOW"
                                                 : "HYC_BELOW | HYC_ABOVE";
    if (subscript->nearby)
        return TEXT("%s | HYC_REACH_FROM(hyc_index_%d)", sides, subscript->nearby - 1);
    return subscript->near ? sides : TEXT("%s | (%s ? 0 : HYC_FAR)", sides, inside);
}

/* When the subscript needs no edge rule. */
static const char *when_plain(const loop_writer *writer, int routine, int access,
                              const model_subscript *subscript, const char *value) {
    const model_routine *source = &writer->model->routines[routine];
    const hyc_edge edge = source->accesses[access].edge;
    const bool on_cpu = keeps_rule_on_cpu(edge, subscript, source->index_count);
    const bool on_gpu = keeps_rule_on_gpu(edge, subscript);
    const char *inside = when_inside(writer, routine, subscript, value);
    if (!source->has_margins || (!on_cpu && !on_gpu))
        return inside;
    return on_cpu && on_gpu ? "false" : TEXT("(%s && %sHYC_ON_DEVICE)", inside, on_gpu ? "!" : "");
}

/* Adds the check of a halo, inside the brackets. */
static brackets with_promise(const loop_writer *writer, int routine, int access, int axis,
                             const model_subscript *subscript, brackets around) {
    if (!subscript->promised)
        return around;
    const int buffer = writer->model->algorithm.routines[routine].accesses[access].buffer;
    return (brackets){
        TEXT("%sHYC_PROMISED(%s, %d * hyc_index_%d, %s, ", around.open,
             name_subscript(writer, buffer, axis), subscript->promised_scale,
             subscript->promised - 1,
             size_value(writer, writer->model->routines[routine].accesses[access].halo)),
        TEXT(")%s", around.close)};
}

static brackets with_period(const loop_writer *writer, int routine,
                            const model_subscript *subscript, brackets around) {
    const model_routine *source = &writer->model->routines[routine];
    if (!subscript->period)
        return around;
    return (brackets){TEXT("%sHYC_PERIODIC(%d, %s, ", around.open, subscript->period,
                           source->indices[source->index_count - 1]),
                      TEXT(")%s", around.close)};
}

/* Makes an int64_t that is within the extent, except under HYC_EDGE_ZERO. */
static brackets guard_subscript(const loop_writer *writer, int routine, int access, int axis,
                                const model_subscript *subscript) {
    static const char *const functions[] = {[HYC_EDGE_CLAMP] = "hyc_clamp_edge(",
                                            [HYC_EDGE_WRAP] = "hyc_wrap_edge(",
                                            [HYC_EDGE_MIRROR] = "hyc_mirror_edge("};
    const hyc_access *table = &writer->model->algorithm.routines[routine].accesses[access];
    const int buffer = table->buffer;
    const hyc_edge edge = writer->model->routines[routine].accesses[access].edge;
    const int size = buffer_of(writer, routine, access)->extents[axis];
    const char *extent = size_value(writer, size);
    const char *inside = when_inside(writer, routine, subscript, "hyc_nearby");
    /* Under a rule the check is only for an empty extent, which a narrow kernel has ruled out. */
    const bool is_ruled_out =
        edge != HYC_EDGE_FAIL && !hyc_is_count_size(&writer->model->algorithm, size);
    const char *check = TEXT("HYC_CHECKED(%s%s, %s, %s, ", inside,
                             is_ruled_out ? " || (bool)hyc_offsets_are_narrow" : "",
                             name_subscript(writer, buffer, axis), extent);
    if (is_proved(subscript) || edge == HYC_EDGE_ZERO)
        return (brackets){"HYC_INTEGER(", ")"};
    if (edge == HYC_EDGE_FAIL)
        return (brackets){check, ")"};
    const char *function = axis == 0 && table->window.wraps
                               ? "hyc_wrap_rows(hyc_in->hyc_unwrapped & hyc_has_windows, "
                               : functions[edge];
    const char *rule = TEXT("%s%s ? 0 : %s, %s, HYC_INTEGER(", function,
                            when_plain(writer, routine, access, subscript, "hyc_nearby"),
                            spell_reach(writer, subscript, inside), extent);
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
        if (subscripts[axis].nearby)
            *around = (brackets){
                TEXT("HYC_WITH_NEARBY(%shyc_nearby%s, ", around->open, around->close), ")"};
        *around = with_promise(writer, routine, access, axis, &subscripts[axis], *around);
        *around = with_period(writer, routine, &subscripts[axis], *around);
        if (kept & ((1U << axis) - 1)) {
            text.head = TEXT("%s(%s", step_over(writer, buffer->extents[axis]), text.head);
            around->open =
                TEXT(", %s, %s", size_value(writer, buffer->extents[axis]), around->open);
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
    element_text text = {.head = "HYC_COPY(__extension__({ "};
    const char *inside = "1", *offset = "0";
    for (int axis = 0; axis < buffer->rank; axis++) {
        if (!(kept >> axis & 1))
            continue;
        const char *extent = size_value(writer, buffer->extents[axis]);
        const char *value = TEXT("hyc_axis_%d", axis);
        text.axes[axis] =
            with_promise(writer, routine, access, axis, &subscripts[axis],
                         (brackets){TEXT("const int64_t %s = HYC_INTEGER(", value), "); "});
        offset =
            TEXT("%s(%s, %s, %s)", step_over(writer, buffer->extents[axis]), offset, extent, value);
        if (!is_proved(&subscripts[axis]))
            inside =
                TEXT("%s && (%s || HYC_IS_WITHIN(%s, %s))", inside,
                     when_plain(writer, routine, access, &subscripts[axis], value), value, extent);
    }
    text.tail = TEXT("%s hyc_read = HYC_ZERO; if (%s) hyc_read = %s%s]; hyc_read; }))",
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
    if (!proved && writer->model->routines[routine].accesses[access].edge == HYC_EDGE_ZERO)
        return spell_zero_edge(writer, routine, access, subscripts, kept, array);
    element_text text = spell_offset(writer, routine, access, subscripts, kept);
    text.head = TEXT("%s%s", array, text.head);
    text.tail = "]";
    return text;
}

static const char *ask_for_marks(const loop_writer *writer, const char **names, int count) {
    const char *marked = "1";
    for (int k = 0; k < count; k++)
        marked = k ? TEXT("%s && HYC_IS_MARKED(%s)", marked, names[k])
                   : TEXT("HYC_IS_MARKED(%s)", names[k]);
    return marked;
}

static element_text spell_use(const loop_writer *writer, int routine, const model_use *use) {
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    const model_routine *source = &writer->model->routines[routine];
    const hyc_buffer *buffer = buffer_of(writer, routine, use->access);
    const char *marked = ask_for_marks(writer, use->names, use->name_count);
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

/* The tap that a use picks. A subscript is left out unless it picks one, or needs a check. */
static element_text spell_tap(const loop_writer *writer, const model_stencil *stencil,
                              const model_use *use, const char *marked) {
    const int routine = stencil->routine;
    const model_routine *source = stencil->source;
    const int buffer = writer->model->algorithm.routines[routine].accesses[use->access].buffer;
    int stride = count_taps_of_use(stencil, use);
    const char *taps = stride > 1
                           ? TEXT("hyc_taps_%td", use - source->uses)
                           : TEXT("(&hyc_tap_%d)", find_tap(stencil, tap_of_use(stencil, use, 0)));
    element_text text = {TEXT("%s[HYC_UNHIDDEN(%s)", taps, marked), .tail = "]"};
    for (int axis = 0; axis < stencil->rank; axis++) {
        const model_subscript *subscript = &use->subscripts[axis];
        const bool checked =
            source->accesses[use->access].edge == HYC_EDGE_FAIL && !is_proved(subscript);
        const bool picks = count_offsets(subscript) > 1;
        const char *open =
            checked ? TEXT("HYC_CHECKED(hyc_inside, %s, %s, ", name_subscript(writer, buffer, axis),
                           size_value(writer, stencil->extents[axis]))
                    : "HYC_INTEGER(";
        stride /= count_offsets(subscript);
        if (subscript->choice)
            text.axes[axis] = (brackets){TEXT(" + 0 * %s", open),
                                         TEXT(") + %d * (%s)", stride, subscript->choice)};
        else if (picks)
            text.axes[axis] = (brackets){
                TEXT(" + %d * (%s", stride, open),
                TEXT(") - hyc_index_%d + %d)", subscript->followed - 1, -subscript->least)};
        else if (checked || subscript->promised)
            text.axes[axis] = (brackets){TEXT(" + 0 * %s", open), ")"};
        text.axes[axis] =
            with_promise(writer, routine, use->access, axis, subscript, text.axes[axis]);
    }
    return text;
}

static element_text spell_in_point(const loop_writer *writer, int routine, const model_use *use) {
    const model_stencil *stencil = writer->model->stencils[routine];
    const hyc_buffer *buffer = buffer_of(writer, routine, use->access);
    const char *marked = ask_for_marks(writer, use->names, use->name_count);
    if (reads_taps(writer->model, stencil, use))
        return spell_tap(writer, stencil, use, marked);
    if (stencil->parts[use->access] != PART_ARRAY)
        return (element_text){TEXT("HYC_VARIABLE(%s, %s)", marked, buffer->name), .tail = ""};
    return spell_element(writer, routine, use->access, use->subscripts, (1U << buffer->rank) - 1,
                         TEXT("hyc_at_%s[HYC_UNHIDDEN(%s) + ", buffer->name, marked));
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

void surround(const loop_writer *writer, token_edit *edits, const code *body, int place,
              const char *before, const char *after) {
    const c_token token = body->tokens[place];
    edits[place].instead = edits[place].instead
                               ? TEXT("%s%s%s", before, edits[place].instead, after)
                               : TEXT("%s%.*s%s", before, (int)token.length, token.text, after);
}

void unroll(const loop_writer *writer, token_edit *edits, const code *body, int keyword,
            const char *pragma) {
    for (int i = 0; i < keyword; i++)
        if (code_has(body, i, "pragma _Pragma"))
            return;
    if (!edits[keyword].instead && (keyword == 0 || code_has(body, keyword - 1, "; { } ) else")))
        surround(writer, edits, body, keyword, pragma, "");
}

static bool is_variable_size(const model *m, c_token token) {
    for (int k = 0; k < m->named_size_count; k++)
        if (c_token_is(token, m->named_sizes[k].name))
            return m->named_sizes[k].origin != SIZE_CONSTANT;
    return false;
}

static void mark_modulus(const loop_writer *writer, token_edit *edits, int place, const char *name,
                         const model_routine *proved) {
    edits[place].instead = TEXT("HYC_MODULUS(%s)", name);
    for (int k = 0; proved && k < proved->wrap_count; k++) {
        const model_wrap *wrap = &proved->wraps[k];
        if (wrap->modulus != place || edits[wrap->open].instead || edits[place - 1].instead)
            continue;
        edits[wrap->open].instead =
            TEXT("HYC_WRAPPED(%s && HYC_IS_MARKED(%s), (",
                 ask_for_marks(writer, wrap->names, wrap->name_count), name);
        edits[place - 1].instead = ",";
        edits[place].instead = TEXT("%s)", name);
    }
}

/* For forms like `(i + 1) % n`. An assertion's message quotes its condition, so that stays.
 * `proved` is null if the body may run on indices outside its ranges. */
static void mark_moduli(const loop_writer *writer, token_edit *edits, const code *body,
                        const model_routine *proved) {
    for (int i = 0; i < body->count; i++) {
        const c_token token = body->tokens[i];
        if (code_has(body, i, "HYC_ASSERT") && code_has(body, i + 1, "("))
            i = body->after[i + 1] - 1;
        else if (code_has(body, i - 2, ")") && code_has(body, i - 1, "%") && !edits[i].instead &&
                 !code_has(body, i + 1, "( [ . -> ++ -- ::") &&
                 is_variable_size(writer->model, token))
            mark_modulus(writer, edits, i, TEXT("%.*s", (int)token.length, token.text), proved);
    }
}

typedef element_text use_speller(const loop_writer *writer, int routine, const model_use *use);

static token_edit *rewrite_uses(loop_writer *writer, int routine, const model_routine *source,
                                const code *body, use_speller *spell) {
    token_edit *edits = ARENA_NEW(&writer->arena, token_edit, body->count + 1);
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_buffer *buffer = buffer_of(writer, routine, use->access);
        const element_text text = spell(writer, routine, use);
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
    rewrite_numbers(writer, edits, body, routine);
    ask_for_unrolling(writer, edits, body, routine);
    rewrite_folds(writer, edits, body, routine);
    for (int k = 0; k < source->counter_count; k++)
        freeze_counter(writer, edits, body, &source->counters[k]);
    mark_moduli(writer, edits, body, spell == spell_use ? source : nullptr);
    return edits;
}

static void settle_borders(const loop_writer *writer, token_edit *edits, const code *body,
                           const model_borders *borders, const char *inside) {
    for (const model_border_test *test = borders->tests; test < borders->tests + borders->count;
         test++) {
        surround(writer, edits, body, test->first,
                 TEXT("(%s && %s ? %s : ", inside,
                      ask_for_marks(writer, test->names, test->name_count),
                      test->holds ? "true" : "false"),
                 "");
        surround(writer, edits, body, test->end - 1, "", ")");
    }
}

/* Edge rules make a small window look too large for a compiler to unroll, although most of them are
 * then the same. */
static void unroll_windows(const loop_writer *writer, token_edit *edits, const code *body,
                           const model_routine *source) {
    enum { MOST_COPIES = 64, MOST_TOKENS = 4096 };
    const model_counter *const end = source->counters + source->counter_count;
    for (const model_counter *loop = source->counters; loop < end; loop++) {
        double copies = 1;
        for (const model_counter *inner = source->counters; inner < end; inner++)
            if (inner->first >= loop->first && inner->end <= loop->end)
                copies *= (double)inner->span;
        if (copies > 0 && copies <= MOST_COPIES &&
            copies * (loop->end - loop->first) <= MOST_TOKENS)
            unroll(writer, edits, body, loop->keyword, "HYC_UNROLL_WHOLE ");
    }
}

token_edit *rewrite_subscripts(loop_writer *writer, int routine, const code *body) {
    token_edit *edits =
        rewrite_uses(writer, routine, &writer->model->routines[routine], body, spell_use);
    for (int i = 0; writer->model->routines[routine].nest && i < body->count; i++)
        if (!edits[i].instead && code_has(body, i, "hyc_atomic_cas"))
            edits[i].instead = "HYC_CAS_IN_NEST";
    if (writer->model->routines[routine].has_margins)
        unroll_windows(writer, edits, body, &writer->model->routines[routine]);
    settle_borders(writer, edits, body, &writer->model->routines[routine].borders, "HYC_IS_INSIDE");
    return edits;
}

static bool picks_taps(const model *m, const model_stencil *stencil, const model_counter *loop) {
    const model_routine *source = stencil->source;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        for (int k = 0; k < use->name_count; k++)
            if (use->names[k] == loop->name && reads_taps(m, stencil, use))
                return true;
    return false;
}

const char *test_sides(const loop_writer *writer, const model_stencil *stencil, unsigned sides) {
    const char *start = "hyc_across == 0";
    const char *end =
        TEXT("hyc_across == %s - 1", size_value(writer, stencil->extents[stencil->across]));
    return sides == AT_START ? start : sides == AT_END ? end : TEXT("%s || %s", start, end);
}

token_edit *rewrite_for_point(loop_writer *writer, int routine, const code *body) {
    const model_stencil *stencil = writer->model->stencils[routine];
    const model_routine *source = stencil->source;
    token_edit *edits = rewrite_uses(writer, routine, source, body, spell_in_point);
    for (int k = 0; k < source->counter_count; k++)
        if (picks_taps(writer->model, stencil, &source->counters[k]))
            unroll(writer, edits, body, source->counters[k].keyword, "HYC_UNROLLED ");
    for (int k = 0; k < stencil->face_statement_count; k++) {
        const model_face_statement *statement = &stencil->face_statements[k];
        surround(writer, edits, body, statement->first,
                 TEXT("if (%s) ", test_sides(writer, stencil, statement->side)), "");
    }
    settle_borders(writer, edits, body, &stencil->borders, "hyc_inside");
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

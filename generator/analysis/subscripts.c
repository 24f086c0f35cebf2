/* Reads subscripts from tokens. One that is more than a sum of multiples of indices and sizes is
 * left unread, which only costs a check. */
#include "generator/analysis/subscripts.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FOLLOWED = 512 }; /* tokens for one subscript, which keeps the time linear */

static void add_name(analysis *a, model_use *use, const char *name) {
    for (int k = 0; k < use->name_count; k++)
        if (use->names[k] == name)
            return;
    *ARENA_APPEND(a->arena, use->names, use->name_count) = name;
}

static bool is_at_most(const body_uses *found, form lesser, form greater) {
    return is_never_negative(found->a, found->routine, found->a->index_count,
                             combine_forms(HYC_SIZE_SUBTRACT, greater, lesser));
}

/* Whether what was read is within the halo around that term. The term itself always is. */
static bool is_within(const body_uses *found, reading read, form term, form halo) {
    return (is_at_most(found, term, read.least) ||
            is_at_most(found, combine_forms(HYC_SIZE_SUBTRACT, term, halo), read.least)) &&
           (is_at_most(found, read.most, term) ||
            is_at_most(found, read.most, combine_forms(HYC_SIZE_ADD, term, halo)));
}

/* A halo is checked unless it is proved, and then bounds a subscript that could not be read. */
static model_subscript judge_with_halo(body_uses *found, int access, reading *read, int open,
                                       int extent) {
    enum { WIDEST_FOR_TAPS = 1 }; /* a stencil would load every cell of a wider one, to pick one */
    analysis *a = found->a;
    const model_access *details = &a->loops[found->routine].accesses[access];
    const form term = details->has_halo ? read_leading_term(a, found->code, open + 1,
                                                            found->code->after[open] - 1)
                                        : (form){};
    int index = 0;
    while (index < a->index_count && !(term.known && term.by_index[index] > 0))
        index++;
    const form halo = size_form(a, index < a->index_count ? details->halo : NOT_FOUND);
    const bool promised = halo.known && !is_within(found, *read, term, halo);
    const bool rests_on_it = promised && !read->least.known;
    if (rests_on_it) {
        read->least = combine_forms(HYC_SIZE_SUBTRACT, term, halo);
        read->most = combine_forms(HYC_SIZE_ADD, term, halo);
    }
    model_subscript facts =
        judge_subscripts(a, found->routine, a->index_count, read->least, read->most, extent);
    if (promised) {
        facts.promised = index + 1;
        facts.promised_scale = (int)term.by_index[index];
        facts.direct = false;
    }
    if (rests_on_it && facts.most > WIDEST_FOR_TAPS)
        facts.followed = 0;
    return facts;
}

/* An offset that the tokens do not show, such as an entry of a table, is often a small constant by
 * the time that the compiler has unrolled the body's loops. */
static void expect_nearby(const body_uses *found, model_subscript *facts, int open, int extent) {
    analysis *a = found->a;
    const form term = read_leading_term(a, found->code, open + 1, found->code->after[open] - 1);
    const form reach = constant_form(NEARBY_REACH);
    const model_subscript own = judge_subscript(a, found->routine, a->index_count, term, extent);
    const model_subscript around = judge_subscripts(
        a, found->routine, a->index_count, combine_forms(HYC_SIZE_SUBTRACT, term, reach),
        combine_forms(HYC_SIZE_ADD, term, reach), extent);
    if (!own.followed || !own.never_below || !own.never_above || !around.has_margins)
        return;
    facts->nearby = own.followed;
    facts->margin_index = around.margin_index;
    facts->margins = around.margins;
}

static int end_of_value(const code *code, int place) {
    return next_outside_brackets(code, place, "; , ) ] }");
}

/* The indices that the tokens [first, end) name, or that a local among them was last given. */
static unsigned find_indices(const body_uses *found, int first, int end, int *budget) {
    const code *code = found->code;
    unsigned indices = 0;
    for (int i = first; i < end && --*budget > 0; i++) {
        const c_token name = code->tokens[i];
        const symbol *named = find_in_scope(found->a, name.text, name.length);
        if (named && !named->shadows) {
            /* A buffer's name alone is the element or the row of all the indices. */
            indices |= named->kind == SYMBOL_INDEX ? 1U << named->index
                       : named->kind == SYMBOL_BUFFER && !code_has(code, i + 1, "[")
                           ? (1U << found->a->index_count) - 1
                           : 0;
            continue;
        }
        for (int given = first - 1; name.kind == C_IDENTIFIER && given > 0 && --*budget > 0;
             given--)
            if (code_has(code, given, "=") && c_tokens_match(code->tokens[given - 1], name)) {
                indices |= find_indices(found, given + 1, end_of_value(code, given + 1), budget);
                break;
            }
    }
    return indices;
}

/* Of a subscript such as `(x + k) / 2 - 1`, whose dividend is never negative. */
static int find_period(const body_uses *found, reading read, int first) {
    enum { LONGEST_PERIOD = 4 };
    const int last = found->a->index_count - 1, slash = found->code->after[first];
    if (!read.least.known || read.least.divisor == 1 || read.least.divisor > LONGEST_PERIOD ||
        last < 0 || !code_has(found->code, slash, "/"))
        return 0;
    for (const counter *c = found->counters.items;
         c < found->counters.items + found->counters.count; c++)
        if (c->values.least.by_index[last] || c->values.most.by_index[last])
            return 0;
    const form dividend =
        code_has(found->code, first, found->a->indices[last].name.text)
            ? index_form(last)
            : read_tokens(found->a, found->code, &found->counters, first + 1, slash - 1).least;
    return dividend.known && dividend.divisor == 1 && dividend.by_index[last] == 1 &&
                   read.least.by_index[last] == 1 && is_at_most(found, constant_form(0), dividend)
               ? (int)read.least.divisor
               : 0;
}

static model_subscript read_subscript(body_uses *found, model_use *use, int open, int axis) {
    analysis *a = found->a;
    const int close = found->code->after[open] - 1;
    const int extent = a->buffers[a->loops[found->routine].table[use->access].buffer].extents[axis];
    reading read = read_tokens(a, found->code, &found->counters, open + 1, close);
    model_subscript facts = judge_with_halo(found, use->access, &read, open, extent);
    facts.indices = find_indices(found, open + 1, close, &(int){MOST_FOLLOWED});
    facts.period = find_period(found, read, open + 1);
    if (axis == 0)
        note_rows(found, use->access, read.least, read.most, &facts);
    for (int k = 0; k < a->index_count && read.least.known; k++)
        facts.unit_steps |= (unsigned)(llabs(read.least.by_index[k]) == read.least.divisor) << k;
    if (read.least.known)
        facts.form = source_one_line(a->source, a->arena,
                                     code_span(a->source, found->code, open + 1, close));
    else
        expect_nearby(found, &facts, open, extent);
    for (int k = 0; k < read.name_count; k++) {
        const symbol *named = find_in_scope(a, read.names[k], strlen(read.names[k]));
        add_name(a, use, read.names[k]);
        found->sees_round[use->access] |=
            named && named->name.text == read.names[k] && named->kind == SYMBOL_ROUND;
        if (rely_on(&found->counters, read.names[k]))
            facts.direct = false;
    }
    return facts;
}

static int count_subscripts(const code *code, int place, int most) {
    int count = 0;
    for (int open = place + 1;
         count < most && code_has(code, open, "[") && code_has(code, code->after[open] - 1, "]");
         open = code->after[open])
        count++;
    return count;
}

/* Whether the name is a pointer, so that a subscript after it is C's own. */
static bool names_pointer(const body_uses *found, int access) {
    const analysis *a = found->a;
    const hyc_access *table = &a->loops[found->routine].table[access];
    const model_access *details = &a->loops[found->routine].accesses[access];
    if (!details->has_name || details->edge != HYC_EDGE_FAIL || hyc_reduces(table->mode))
        return false;
    return strchr(a->buffer_details[table->buffer].type_name, '*') ||
           (a->buffers[table->buffer].rank == 1 &&
            (details->named == HYC_ROW || details->named == HYC_WHOLE));
}

static bool takes_address(const code *code, int place) {
    while (code_has(code, place - 1, "("))
        place--;
    const bool after_cast = code_has(code, place - 2, ")") && code_has(code, place - 3, "*");
    const bool after_operand =
        code_token(code, place - 2).kind != C_PUNCTUATION || code_has(code, place - 2, ") ] ++ --");
    return code_has(code, place - 1, "&") && (after_cast || !after_operand);
}

span use_span(const body_uses *found, const model_use *use) {
    return source_token_span(found->a->source, found->code->tokens[use->token]);
}

bool read_use(body_uses *found, int place, int access) {
    analysis *a = found->a;
    loop_facts *loop = &a->loops[found->routine];
    const hyc_buffer *buffer = &a->buffers[loop->table[access].buffer];
    model_access *details = &loop->accesses[access];
    if (!loop->sound[access] || names_pointer(found, access) ||
        count_subscripts(found->code, place, buffer->rank) < buffer->rank) {
        if (!found->bare[access])
            found->bare[access] = place + 1;
        return false;
    }
    details->subscripted = true;
    details->maybe_pointer =
        details->has_name && !buffer->type.bytes && details->edge == HYC_EDGE_FAIL;
    if (found->count == MAX_USES && !loop->unsound) {
        report_error(a->sink, source_token_span(a->source, found->code->tokens[place]),
                     "too many subscripted uses of buffers in one body: the limit is %d", MAX_USES);
        loop->unsound = true;
    }
    if (loop->unsound)
        return true;
    model_use *use = ARENA_APPEND(a->arena, found->uses, found->count);
    *use = (model_use){access, .token = place};
    for (int axis = 0, open = place + 1; axis < buffer->rank;
         axis++, open = found->code->after[open])
        use->subscripts[axis] = read_subscript(found, use, open, axis);
    if (loop->table[access].mode == HYC_READ && !details->whole && buffer->type.bytes &&
        takes_address(found->code, place))
        report_error(
            a->sink, use_span(found, use),
            "a read gives a value, with no address; copy it to a variable, or list '%s (r, whole)'",
            buffer->name);
    return true;
}

/* `= min(m[k], value)`, from the operator at `after`. */
static bool read_extreme(body_uses *found, model_use *use, int after, const char *functions) {
    const code *code = found->code;
    const int length = after - use->token, again = after + 3;
    if (!code_has(code, after, "=") || !code_has(code, after + 1, functions) ||
        !code_has(code, after + 2, "(") || !code_has_same_tokens(code, use->token, again, length) ||
        !code_has(code, again + length, ","))
        return false;
    use->value = again + length + 1;
    use->value_end = end_of_value(code, use->value);
    for (model_use *later = use + 1;
         later < found->uses + found->count && later->token < use->value; later++)
        if (later->token >= again)
            later->access = NOT_FOUND;
    return code_has(code, use->value_end, ")") && code_has(code, use->value_end + 1, ";");
}

static int after_subscripts(const body_uses *found, const model_use *use) {
    const int buffer = found->a->loops[found->routine].table[use->access].buffer;
    int after = use->token + 1;
    for (int axis = 0; axis < found->a->buffers[buffer].rank; axis++)
        after = found->code->after[after];
    return after;
}

void warn_of_other_operation(const body_uses *found, const model_use *use) {
    static const struct {
        const char *mode, *operators, *functions;
    } others[] = {[HYC_SUM] = {"+", "*= /= %= &= |= ^= <<= >>=", "min max fmin fmax fminf fmaxf"},
                  [HYC_MIN] = {"min", WRITING_OPERATORS, "max fmax fmaxf"},
                  [HYC_MAX] = {"max", WRITING_OPERATORS, "min fmin fminf"}};
    const code *code = found->code;
    const hyc_access access = found->a->loops[found->routine].table[use->access];
    const int after = after_subscripts(found, use);
    if (code_has(code, after, "=")
            ? code_has(code, after + 1, others[access.mode].functions) &&
                  code_has_same_tokens(code, use->token, after + 3, after - use->token)
            : code_has(code, after, others[access.mode].operators))
        report_warning(found->a->sink, use_span(found, use),
                       "this element of '%s' starts afresh at each index, and the indices are "
                       "combined by its mode (%s), not by this operation",
                       found->a->buffers[access.buffer].name, others[access.mode].mode);
}

void read_fold(body_uses *found, model_use *use) {
    analysis *a = found->a;
    const code *code = found->code;
    const hyc_access access = a->loops[found->routine].table[use->access];
    const hyc_buffer *buffer = &a->buffers[access.buffer];
    const int after = after_subscripts(found, use);
    bool sound = use->token == 0 || code_has(code, use->token - 1, "; { } ) : , else do");
    use->kind = USE_FOLD;
    if (access.mode == HYC_SUM) {
        use->value = after + 1;
        use->value_end = end_of_value(code, use->value);
        sound &= code_has(code, after, use->value_end > use->value ? "+= -=" : "++ --");
    } else {
        sound &=
            read_extreme(found, use, after, access.mode == HYC_MIN ? "min hyc_min" : "max hyc_max");
    }
    if (sound)
        return;
    report_error(a->sink, use_span(found, use),
                 "here '%s' can only be folded into, by a statement '%s'", buffer->name,
                 access.mode == HYC_SUM
                     ? arena_printf(a->arena, "%s[...] += value;", buffer->name)
                     : arena_printf(a->arena, "%s[...] = %s(%s[...], value);", buffer->name,
                                    access.mode == HYC_MIN ? "min" : "max", buffer->name));
    report_advice(a->sink,
                  "an element of a reduction is a variable only if, in every use of the buffer, "
                  "each subscript is an index alone or a literal within its extent");
    for (int k = 0, reported = use->access; k < found->count; k++) /* one error is enough */
        if (found->uses[k].access == reported)
            found->uses[k].access = NOT_FOUND;
}

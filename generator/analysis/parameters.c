/* Reads the members of %parameters: C declarations, each with an optional `= default`. */
#include "generator/analysis/code.h"
#include "generator/analysis/reserved.h"

#include <string.h>

#define QUALIFIERS "const volatile restrict __restrict __restrict__"

typedef struct reader {
    analysis *a;
    code code;
    int at;
} reader;

/* The words before the declarators: in `const float *a, *b` they are `const float`. */
typedef struct specifiers {
    const char *text;
    span type; /* without the qualifiers */
    bool constant;
} specifiers;

static bool sees(const reader *r, const char *words) {
    return code_has(&r->code, r->at, words);
}

static bool sees_name(const reader *r) {
    return code_has_name(&r->code, r->at);
}

static bool at_member_end(const reader *r) {
    return r->at >= r->code.count || sees(r, ", ;");
}

static span tokens_from(const reader *r, int first) {
    return code_span(r->a->source, &r->code, first, r->at);
}

static bool refuse(const reader *r, const char *message) {
    report_error(r->a->sink, code_span(r->a->source, &r->code, r->at, r->at + 1), "%s", message);
    return false;
}

static bool read_specifiers(reader *r, specifiers *out) {
    enum { MAX_WORDS = 8 }; /* more than any type and name have */
    int first = r->at;
    for (; sees_name(r) && r->at - first < MAX_WORDS; r->at++)
        if (sees(r, "static extern typedef register auto inline constexpr _Atomic"))
            return refuse(r, "a parameter is a plain member; drop this word");
    /* In `int a int b` a word that is no type's stands in the middle. */
    for (int i = first + 1; i < r->at - 1; i++) {
        if (!code_has(&r->code, i, c_keywords) &&
            !code_has(&r->code, i - 1, "struct union enum " QUALIFIERS)) {
            r->at = i + 1;
            return refuse(r, "expected ';' after the parameter");
        }
    }
    if (sees(r, "{"))
        return refuse(r, "define this type in a header, and %include that");
    bool pointer = sees(r, "*") || (sees(r, "(") && code_has(&r->code, r->at + 1, "*"));
    if (!pointer && r->at > first)
        r->at--; /* the last word is the parameter's own name */

    int start = first, end = r->at;
    while (start < end && code_has(&r->code, start, QUALIFIERS))
        start++;
    while (start < end && code_has(&r->code, end - 1, QUALIFIERS))
        end--;
    if (start == end)
        return refuse(r, "expected a type and a name, as in 'float rate = 0.5f;'");
    *out =
        (specifiers){source_one_line(r->a->source, r->a->arena, tokens_from(r, first)),
                     code_span(r->a->source, &r->code, start, end), start > first || end < r->at};
    return true;
}

static bool is_plain_name(c_token token) {
    for (size_t i = 0; i < token.length; i++)
        if (token.text[i] == '$' || token.text[i] & 0x80)
            return false;
    return token.length <= MAX_NAME_LENGTH;
}

/* Reads `*name`, `name[4]` or `(*name)(int)`. */
static bool read_declarator(reader *r, bool constant, word *name, parameter_form *form) {
    int open = 0;
    for (*form = PARAMETER_SCALAR; sees(r, "* ( " QUALIFIERS); r->at++) {
        open += sees(r, "(");
        if (sees(r, "*"))
            *form = PARAMETER_POINTER;
        if (!sees(r, "("))
            constant = !sees(r, "*");
    }
    c_token token = code_token(&r->code, r->at);
    if (!sees_name(r))
        return refuse(r, "expected the parameter's name");
    if (!is_plain_name(token))
        return refuse(r, arena_printf(r->a->arena,
                                      "a name is at most %d ASCII letters, digits and underscores",
                                      MAX_NAME_LENGTH));
    if (constant)
        return refuse(r, "a parameter itself takes no qualifier, since callers assign to it");
    *name = (word){arena_copy(r->a->arena, token.text, token.length),
                   source_token_span(r->a->source, token)};

    for (r->at++; sees(r, "[ ( )"); r->at = r->code.after[r->at]) {
        if (sees(r, ")") ? --open < 0 : r->code.after[r->at] == r->at + 1)
            return refuse(r, "this bracket has no partner");
        if (sees(r, "(") && !code_has(&r->code, r->at - 1, ")"))
            return refuse(r, "a parameter cannot be a function");
        if (sees(r, "[") && code_has(&r->code, r->at + 1, "]"))
            return refuse(r, "an array parameter needs its length");
        if (sees(r, "[") && *form == PARAMETER_SCALAR)
            *form = PARAMETER_ARRAY;
    }
    return open == 0 || refuse(r, "expected ')'");
}

static bool read_default(reader *r, model_code *initial) {
    int first = ++r->at;
    for (; !at_member_end(r); r->at = r->code.after[r->at]) {
        if (sees(r, "( [ { ) ] }") && r->code.after[r->at] == r->at + 1)
            return refuse(r, "this bracket has no partner");
        c_token_kind previous = code_token(&r->code, r->at - 1).kind;
        bool after_value = previous == C_NUMBER || code_has(&r->code, r->at - 1, "} true false");
        if (sees(r, "= #") || (after_value && sees_name(r)))
            return refuse(r, "expected ';' after the default");
    }
    if (r->at == first)
        return refuse(r, "expected a default after '='");
    *initial = quote_code(r->a, tokens_from(r, first));
    return true;
}

static bool read_parameter(reader *r, const specifiers *common) {
    analysis *a = r->a;
    model_parameter parameter = {};
    word name;
    int first = r->at;
    if (!read_declarator(r, common->constant, &name, &parameter.form))
        return false;
    parameter.name = arena_printf(a->arena, "%s%s", part_at(a, name.at)->prefix, name.text);
    parameter.import = part_at(a, name.at)->import;
    parameter.line = source_position(a->source, name.at.start).line;
    parameter.declaration =
        arena_printf(a->arena, "%s %s", common->text,
                     source_one_line(a->source, a->arena, tokens_from(r, first)));
    parameter.type_name = source_one_line(a->source, a->arena, common->type);
    parameter.type = lower_type(a, common->type, parameter.form == PARAMETER_POINTER);
    declare_symbol(a, name, SYMBOL_PARAMETER, a->parameter_count);

    bool sound = !sees(r, "=") || read_default(r, &parameter.initial);
    *ARENA_APPEND(a->arena, a->parameters, a->parameter_count) = parameter;
    if (sound && !at_member_end(r))
        return refuse(r, sees(r, ":") ? "a parameter cannot be a bit-field"
                                      : "expected ';' after the parameter");
    return sound;
}

static void read_declaration(reader *r) {
    specifiers common = {};
    if (read_specifiers(r, &common))
        while (read_parameter(r, &common) && sees(r, ",") && r->a->scalar_count <= MAX_SCALARS &&
               !diagnostics_full(r->a->sink))
            if (++r->at == r->code.count)
                break;
    while (r->at < r->code.count && !sees(r, ";"))
        r->at = r->code.after[r->at];
}

void lower_parameters(analysis *a) {
    const part *parts = a->whole->parts;
    for (int k = 0; k < a->whole->part_count && !parts[k].step_number; k++) {
        reader r = {a, split_code(a->source, a->arena, parts[k].spec->members), 0};
        for (; r.at < r.code.count; r.at++)
            if (!sees(&r, ";"))
                read_declaration(&r);
    }
}

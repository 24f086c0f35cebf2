/* Expands a statement that is a macro with a loop, for a body that has no loop of its own to run in
 * lockstep. Only the gang's copy of the body has the expansion. */
#include "generator/analysis/lockstep_reader.h"

/* The tokens [first, end) of a header. */
typedef struct replacement {
    const code *header;
    int name, first, end;
} replacement;

/* Leaves out the braces, or the `do` and `while (0)`, that make it one statement. */
static replacement statements_of(const helper *macro) {
    const code *header = macro->header;
    const int open = macro->first + code_has(header, macro->first, "do");
    const int after = code_has(header, open, "{") ? header->after[open] : 0;
    const bool is_wrapped = open == macro->first
                                ? after == macro->end
                                : after + 4 == macro->end && code_has(header, after + 2, "0");
    return is_wrapped ? (replacement){header, macro->name, open + 1, after - 1}
                      : (replacement){header, macro->name, macro->first, macro->end};
}

/* The first token of the argument that stands for this token of the macro; or 0. */
static int argument_for(const reader *r, int call, replacement macro, int place) {
    for (int parameter = macro.name + 2, argument = call + 2;
         code_has(macro.header, parameter - 1, "( ,") && has(r, argument - 1, "( ,");
         parameter += 2, argument = next_of(r, argument, ", )") + 1)
        if (c_tokens_match(macro.header->tokens[parameter], macro.header->tokens[place]))
            return argument;
    return 0;
}

/* Whether the token means the same without the preprocessor, and outside the macro's braces. */
static bool is_portable(const reader *r, int call, replacement macro, int place) {
    const c_token token = macro.header->tokens[place];
    return !code_has(macro.header, place, "# ## __VA_ARGS__ __VA_OPT__ __COUNTER__ _Pragma") &&
           !c_tokens_match(token, r->body->tokens[call]) &&
           !find_in_scope(r->a, token.text, token.length);
}

/* The whole body, or null. */
static const char *expand(const reader *r, int call, replacement macro) {
    const char *body = r->source->body.text;
    const code own = split_text(r->a->arena, body);
    const char *text = arena_copy(r->a->arena, body, own.tokens[call].text - body);
    for (int i = macro.first; i < macro.end; i++) {
        const int argument = argument_for(r, call, macro, i);
        if (!argument && !is_portable(r, call, macro, i))
            return nullptr;
        text = arena_printf(r->a->arena, "%s %s", text,
                            argument ? text_of(r, argument, next_of(r, argument, ", )"))
                                     : text_of(&(reader){r->a, .body = macro.header}, i, i + 1));
    }
    return arena_printf(r->a->arena, "%s%s", text, own.tokens[own.after[call + 1]].text);
}

/* Whether the tokens [first, end) still do what they did between braces of their own. */
static bool stands_without_braces(const reader *r, int first, int end) {
    if (r->loop.keyword < first || r->loop.end > end + 1 ||
        has_any(r, first, r->loop.first, "break continue") ||
        has_any(r, r->loop.end, end, "break continue"))
        return false;
    for (int i = first; i < end; i++)
        for (int other = 0; r->declares[i] && other < r->body->count; other++)
            if ((other < first || other >= end) && code_has_same_tokens(r->body, i, other, 1))
                return false;
    return true;
}

/* Without what the body has from this token on, whose places an expansion changes. */
static const model_routine *routine_before(const reader *r, int place) {
    model_routine *before = hyc_duplicate(r->a->arena, r->source, sizeof *before);
    while (before->use_count > 0 && before->uses[before->use_count - 1].token >= place)
        before->use_count--;
    while (before->counter_count > 0 && before->counters[before->counter_count - 1].first >= place)
        before->counter_count--;
    return before;
}

static bool read_expansion(reader *r, int call, const helper *macro) {
    const int end = r->body->after[call + 1];
    model_expansion expansion = {call, .end = end};
    if (!has(r, end, ";") || has_any(r, call, end, "[") ||
        macro->end - macro->first > LONGEST_BODY ||
        !(expansion.text = expand(r, call, statements_of(macro))))
        return false;
    const code text = split_text(r->a->arena, expansion.text);
    reader wide = {r->a,
                   r->table,
                   routine_before(r, call),
                   hyc_duplicate(r->a->arena, &text, sizeof text),
                   find_declared_names(r->a, &text),
                   .known = r->known};
    if (text.count > LONGEST_BODY || !read_long_loop(&wide) || wide.loop.deferral_count > 0 ||
        !stands_without_braces(&wide, call, end + text.count - r->body->count))
        return false;
    wide.loop.expansion = hyc_duplicate(r->a->arena, &expansion, sizeof expansion);
    *r = wide;
    return true;
}

bool read_loop_in_macro(reader *r) {
    if (r->a->stays_after_edits || !can_resume(r))
        return false;
    r->loop = (model_lockstep){};
    r->locals = nullptr;
    for (int place = 0;;) {
        const helper *macro = find_certain_macro(r->known, code_token(r->body, place));
        if (macro && has(r, place + 1, "("))
            return read_expansion(r, place, macro);
        if ((place = pass_statement(r, place)) == 0)
            return false;
    }
}

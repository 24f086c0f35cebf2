#include "generator/analysis/code.h"

#include <string.h>

static code split(arena *arena, c_lexer lexer) {
    code code = {};
    while ((*ARENA_APPEND(arena, code.tokens, code.count) = c_next_token(&lexer)).kind != C_END)
        continue;
    code.count--;

    code.after = ARENA_NEW(arena, int, code.count);
    int *open = ARENA_NEW(arena, int, code.count), depth = 0;
    for (int i = 0; i < code.count; i++) {
        code.after[i] = i + 1;
        if (code_has(&code, i, "( [ {"))
            open[depth++] = i;
        else if (depth > 0 && code_has(&code, i, ") ] }"))
            code.after[open[--depth]] = i + 1;
    }
    return code;
}

code split_code(const source *source, arena *arena, span range) {
    return split(arena, source_lexer(source, range));
}

code split_text(arena *arena, const char *text) {
    return split(arena, (c_lexer){text, text + strlen(text)});
}

c_token code_token(const code *code, int place) {
    return code->tokens[place >= 0 && place < code->count ? place : code->count];
}

bool code_has_name(const code *code, int place) {
    return code_token(code, place).kind == C_IDENTIFIER;
}

bool code_has(const code *code, int place, const char *words) {
    return c_token_in(code_token(code, place), words);
}

bool code_has_same_tokens(const code *code, int first, int second, int count) {
    for (int k = 0; k < count; k++)
        if (!c_tokens_match(code_token(code, first + k), code_token(code, second + k)))
            return false;
    return true;
}

int next_outside_brackets(const code *code, int place, const char *words) {
    while (place < code->count && !code_has(code, place, words))
        place = code->after[place];
    return place;
}

int after_subscripts_of(const code *code, int place) {
    for (place++; code_has(code, place, "[");)
        place = code->after[place];
    return place;
}

bool code_opens_members(const code *code, int place) {
    const bool tagged = code_has_name(code, place - 1);
    return code_has(code, place - 1, "struct union class") ||
           (tagged && code_has(code, place - 2, "struct union class"));
}

span code_span(const source *source, const code *code, int first, int end) {
    span head = source_token_span(source, code_token(code, first));
    span tail = source_token_span(source, code_token(code, end - 1));
    return (span){head.start, end > first ? tail.end : head.start};
}

model_code quote_code(const analysis *a, span range) {
    position place = source_position(a->source, range.start);
    const char *text = arena_copy(a->arena, a->source->text + range.start, range.end - range.start);
    return (model_code){text, place.line, place.column};
}

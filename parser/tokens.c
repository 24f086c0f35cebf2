#include "parser/grammar.h"
#include "parser/spec_limits.h"
#include "parser/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static c_lexer rest_of_spec(const parser *parser) {
    return source_lexer(parser->source, (span){parser->latest.end, parser->source->length});
}

static bool label_follows(c_lexer ahead) {
    c_token next = c_next_token(&ahead);
    if (!c_token_is(next, "("))
        return c_token_is(next, ":");
    do { /* a role, and perhaps `strided` */
        if (c_next_token(&ahead).kind != C_IDENTIFIER)
            return false;
        next = c_next_token(&ahead);
    } while (c_token_is(next, ","));
    return c_token_is(next, ")") && c_token_is(c_next_token(&ahead), ":");
}

/* Line ends mean nothing, so only what follows a name shows that it begins an entry. */
int scan_name(parser *parser) {
    span at = parser->latest;
    within_limit(parser, at, at.end - at.start, MAX_NAME_LENGTH, "characters in a name");
    c_lexer ahead = rest_of_spec(parser);
    int kind = TOKEN_NAME;
    if (label_follows(ahead))
        kind = TOKEN_LABEL;
    else if (parser->section == IN_MEMORY && c_token_is(c_next_token(&ahead), "="))
        kind = TOKEN_DEFINED;
    if (kind != TOKEN_NAME)
        parser->brackets = 0;
    return kind;
}

int scan_number(parser *parser, int64_t *value) {
    word number = latest_word(parser);
    char *end;
    errno = 0;
    *value = strtoll(number.text, &end, 0);
    if (number.text[0] == '0' && isdigit((unsigned char)number.text[1]))
        report_error(parser->sink, number.at, "'%s' would be octal in C; drop the leading 0",
                     number.text);
    else if (*end)
        report_error(parser->sink, number.at, "'%s' is not a plain integer", number.text);
    else if (errno)
        report_error(parser->sink, number.at, "'%s' overflows 64 bits", number.text);
    return TOKEN_NUMBER;
}

int scan_keyword(parser *parser) {
    static const struct {
        const char *text;
        int kind;
    } keywords[] = {{"%namespace", TOKEN_NAMESPACE},
                    {"%class-name", TOKEN_CLASS_NAME},
                    {"%parameters", TOKEN_PARAMETERS},
                    {"%include", TOKEN_INCLUDE},
                    {"%import", TOKEN_IMPORT},
                    {"%memory", TOKEN_MEMORY},
                    {"%dynamic", TOKEN_DYNAMIC},
                    {"%static", TOKEN_STATIC},
                    {"%constants", TOKEN_CONSTANTS},
                    {"%policy", TOKEN_POLICY},
                    {"%cpu", TOKEN_CPU},
                    {"%gpu", TOKEN_GPU},
                    {"%replay", TOKEN_REPLAY},
                    {"%over", TOKEN_OVER},
                    {"%for", TOKEN_FOR},
                    {"%stub", TOKEN_STUB},
                    {"%sort", TOKEN_SORT},
                    {"%unordered", TOKEN_UNORDERED},
                    {"%order", TOKEN_ORDER},
                    {"%default", TOKEN_DEFAULT},
                    {"%repeat", TOKEN_REPEAT},
                    {"%break", TOKEN_BREAK},
                    {"%if", TOKEN_IF},
                    {"%else", TOKEN_ELSE},
                    {"%swap", TOKEN_SWAP}};

    const char *typed = latest_word(parser).text + 1;
    while (!isalpha((unsigned char)*typed))
        typed++;
    spelling guess = {.typed = arena_printf(parser->arena, "%%%s", typed)};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcasecmp(guess.typed, keywords[i].text) == 0)
            return keywords[i].kind;

    int kind = TOKEN_SPEC_error;
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        spelling_consider(&guess, keywords[i].text);
        if (guess.best == keywords[i].text)
            kind = keywords[i].kind;
    }
    report_error(parser->sink, parser->latest, "unknown keyword '%s'%s", guess.typed,
                 did_you_mean(parser->arena, &guess));
    return kind;
}

int scan_punctuation(parser *parser, char byte) {
    int *depth = strchr("()", byte) ? &parser->brackets : &parser->braces;
    if (strchr("({", byte))
        within_limit(parser, parser->latest, ++*depth, MAX_NESTING, "levels of nesting");
    else if (strchr(")}", byte) && *depth > 0)
        --*depth;
    if (strchr("{}", byte))
        parser->brackets = 0;
    return byte;
}

/* Only the bounds of a %for have subscripts. */
int scan_square_bracket(parser *parser, char byte) {
    return parser->section == IN_ROUTINES && parser->brackets > 0 ? byte : scan_stray(parser);
}

int scan_separator(parser *parser) {
    parser->brackets = 0;
    if (parser->section != IN_ORDER)
        parser->section++;
    return TOKEN_SEPARATOR;
}

int scan_stray(parser *parser) {
    word stray = latest_word(parser);
    unsigned char byte = stray.text[0];
    int line = source_position(parser->source, stray.at.start).line;
    bool open_comment = strncmp(stray.text, "/*", 2) == 0;
    /* Report at most one for each line. An invisible character is reported even on a line that has
     * an error already, since it may be the cause. */
    if (!open_comment && line == (isprint(byte) ? parser->error_line : parser->stray_line))
        return TOKEN_SPEC_error;
    parser->error_line = parser->stray_line = line;
    if (open_comment) {
        report_error(parser->sink, stray.at, "this comment is never closed");
        parser->stopped = true;
    } else if (byte >= 0x80) {
        report_error(parser->sink, stray.at, "stray '%s': outside comments a spec is plain ASCII",
                     stray.text);
    } else if (iscntrl(byte)) {
        report_error(parser->sink, stray.at, "stray NUL or control character");
    } else if (parser->section == IN_ORDER && (byte == '&' || byte == '|')) {
        report_error(parser->sink, stray.at,
                     "stray '%c'; a condition is one comparison, so use a second %%if or %%break",
                     byte);
    } else {
        report_error(parser->sink, stray.at, "stray '%c'%s", byte,
                     byte == '#'   ? "; comments begin with //, and headers come by %include"
                     : byte == '[' ? "; extents follow the type, as in 'x : float, rows, cols'"
                                   : "");
    }
    return TOKEN_SPEC_error;
}

int scan_code(parser *parser) {
    span brace = parser->latest;
    c_lexer lexer = rest_of_spec(parser);
    parser->brackets = 0;
    for (int depth = 1; depth > 0;) {
        c_token token = c_next_token(&lexer);
        span at = source_token_span(parser->source, token);
        /* No C has `%%` in it, so the next section is where an open body ends. */
        if (token.kind == C_END || strncmp(token.text, "%%", 2) == 0) {
            report_error(parser->sink, brace, "this '{' is never closed");
            parser->latest.end = at.start;
            parser->stopped |= token.kind == C_END;
            return TOKEN_SPEC_error;
        }
        depth += c_token_is(token, "{") - c_token_is(token, "}");
        parser->latest.end = at.end;
    }
    within_limit(parser, brace, parser->latest.end - brace.start, MAX_CODE_BYTES,
                 "bytes in one block of C");
    return TOKEN_CODE;
}

#include "parser/c_tokens.h"

#include <ctype.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

static bool looking_at(const c_lexer *lexer, const char *text) {
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= length && memcmp(lexer->at, text, length) == 0;
}

static bool skip(c_lexer *lexer, const char *text) {
    bool found = looking_at(lexer, text);
    lexer->at += found ? strlen(text) : 0;
    return found;
}

static bool skip_line_splice(c_lexer *lexer) {
    return skip(lexer, "\\\r\n") || skip(lexer, "\\\n") || skip(lexer, "\\\r");
}

static bool at_line_end(const c_lexer *lexer) {
    return lexer->at == lexer->end || *lexer->at == '\n' || *lexer->at == '\r';
}

static void skip_past(c_lexer *lexer, const char *text, size_t length) {
    const char *found = memmem(lexer->at, lexer->end - lexer->at, text, length);
    lexer->at = found ? found + length : lexer->end;
}

static void skip_space(c_lexer *lexer) {
    while (lexer->at < lexer->end) {
        if (isspace((unsigned char)*lexer->at)) {
            lexer->at++;
        } else if (skip(lexer, "/*")) {
            skip_past(lexer, "*/", 2);
        } else if (skip(lexer, "//")) {
            while (!at_line_end(lexer))
                if (!skip_line_splice(lexer))
                    lexer->at++;
        } else if (!skip_line_splice(lexer) && !skip(lexer, BYTE_ORDER_MARK) &&
                   !skip(lexer, NO_BREAK_SPACE)) {
            return;
        }
    }
}

static bool at_name_byte(const c_lexer *lexer) {
    unsigned char byte = lexer->at < lexer->end ? *lexer->at : 0;
    return isalnum(byte) || byte == '_' || byte == '$' ||
           (byte >= 0x80 && !looking_at(lexer, NO_BREAK_SPACE));
}

/* A preprocessing number, with the digit separators of C++. */
static void skip_number(c_lexer *lexer) {
    for (lexer->at++; lexer->at < lexer->end; lexer->at++) {
        char byte = *lexer->at;
        bool sign = (byte == '+' || byte == '-') && strchr("eEpP", lexer->at[-1]);
        bool separator = byte == '\'' && at_name_byte(&(c_lexer){lexer->at + 1, lexer->end});
        if (!at_name_byte(lexer) && byte != '.' && !sign && !separator)
            return;
    }
}

static void skip_literal(c_lexer *lexer) {
    const char quote[] = {*lexer->at++, '\0'};
    while (!at_line_end(lexer) && !skip(lexer, quote))
        if (!skip_line_splice(lexer))
            lexer->at += *lexer->at == '\\' && lexer->at + 1 < lexer->end ? 2 : 1;
}

/* R"tag(...)tag" of C++, in which quotes and line ends are text. */
static bool skip_raw_string(c_lexer *lexer) {
    enum { MAX_TAG = 16 };
    c_lexer raw = *lexer;
    if (!skip(&raw, "R\""))
        return false;
    char closer[MAX_TAG + 2] = ")";
    size_t length = 1;
    while (length <= MAX_TAG && at_name_byte(&raw))
        closer[length++] = *raw.at++;
    if (!skip(&raw, "("))
        return false;
    closer[length++] = '"';
    skip_past(&raw, closer, length);
    *lexer = raw;
    return true;
}

static void skip_punctuation(c_lexer *lexer) {
    static const char *const operators[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                            "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                            "*=",  "/=",  "%=",  "&=", "|=", "^=", "##", "::"};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (*lexer->at == operators[i][0] && skip(lexer, operators[i]))
            return;
    lexer->at++;
}

c_token c_next_token(c_lexer *lexer) {
    skip_space(lexer);
    const char *start = lexer->at;
    if (start == lexer->end)
        return (c_token){C_END, start, 0};
    const char *digit = start + (*start == '.' && start + 1 < lexer->end);
    c_token_kind kind = C_LITERAL;
    if (*start == '"' || *start == '\'') {
        skip_literal(lexer);
    } else if (isdigit((unsigned char)*digit)) {
        kind = C_NUMBER;
        skip_number(lexer);
    } else if (!at_name_byte(lexer)) {
        kind = C_PUNCTUATION;
        skip_punctuation(lexer);
    } else if (!skip_raw_string(lexer)) {
        kind = C_IDENTIFIER;
        while (at_name_byte(lexer))
            lexer->at++;
    }
    return (c_token){kind, start, lexer->at - start};
}

bool c_token_is(c_token token, const char *text) {
    return strlen(text) == token.length && memcmp(token.text, text, token.length) == 0;
}

bool c_tokens_match(c_token a, c_token b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

bool c_token_in(c_token token, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == token.length && memcmp(token.text, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool c_mentions(const char *code, const char *words) {
    c_lexer lexer = {code, code ? code + strlen(code) : nullptr};
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if (token.kind == C_IDENTIFIER && c_token_in(token, words))
            return true;
    return false;
}

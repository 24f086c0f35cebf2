/* Splits C and CUDA text into tokens: enough to find names in it, not to understand it. */
#ifndef PARSER_C_TOKENS_H
#define PARSER_C_TOKENS_H

#include <stddef.h>

typedef enum c_token_kind {
    C_END,
    C_IDENTIFIER, /* keywords too */
    C_NUMBER,
    C_LITERAL,    /* a string or character; one left open ends with its line */
    C_PUNCTUATION /* the longest operator, such as `<<=`; else any one byte */
} c_token_kind;

typedef struct c_token {
    c_token_kind kind;
    const char *text; /* points into the input; not terminated */
    size_t length;
} c_token;

/* Start with {text, text + length}. Any bytes will do. */
typedef struct c_lexer {
    const char *at, *end;
} c_lexer;

/* The next token after white space and comments; C_END from then on. */
c_token c_next_token(c_lexer *lexer);

bool c_token_is(c_token token, const char *text);
bool c_tokens_match(c_token a, c_token b);

/* Whether the token is one of `words`, which are separated by single spaces. */
bool c_token_in(c_token token, const char *words);

/* Whether the code, which may be null, has one of those words as an identifier. */
bool c_mentions(const char *code, const char *words);

#endif

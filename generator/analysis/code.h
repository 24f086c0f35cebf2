/* A block of the user's C as an array of tokens, for passes that look ahead and behind. */
#ifndef GENERATOR_ANALYSIS_CODE_H
#define GENERATOR_ANALYSIS_CODE_H

#include "generator/analysis/analysis.h"

#define WRITING_OPERATORS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

typedef struct code {
    c_token *tokens;
    int *after; /* by token: the next, or for an opening bracket the one after its partner */
    int count;
} code;

/* The arrays live in `arena`. */
code split_code(const source *source, arena *arena, span range);
code split_text(arena *arena, const char *text);

/* A C_END token for any place outside the code. */
c_token code_token(const code *code, int place);

bool code_has_name(const code *code, int place);

/* Whether the token there is one of `words`, which are separated by single spaces. */
bool code_has(const code *code, int place, const char *words);

/* Whether the `count` tokens from each of two places have the same text. */
bool code_has_same_tokens(const code *code, int first, int second, int count);

/* The first of these words from there on, outside brackets; else the end of the code. */
int next_outside_brackets(const code *code, int place, const char *words);

/* The token after the name here and its subscripts. */
int after_subscripts_of(const code *code, int place);

/* Whether the brace here opens the members of a structure, a union or a class. */
bool code_opens_members(const code *code, int place);

/* Of the tokens [first, end), or of where they would be. */
span code_span(const source *source, const code *code, int first, int end);

/* bodies.c. By token of some statements: whether it is the name in a declaration. */
const bool *find_declared_names(analysis *a, const code *text);

/* A copy for the model. */
model_code quote_code(const analysis *a, span range);

#endif

/* The text of a spec, and places in it. */
#ifndef PARSER_SOURCE_H
#define PARSER_SOURCE_H

#include "parser/arena.h"
#include "parser/c_tokens.h"

/* The bytes [start, end) of the text. */
typedef struct span {
    int start, end;
} span;

/* The text has no byte-order mark, no NUL but its last byte, and only \n for line ends. */
typedef struct source {
    const char *path;
    const char *text;
    int length;
    const int *line_starts;
    int line_count;
    const char *typed; /* what messages quote: the text before its C++ spellings became C's */
} source;

/* Both count from 1; the column counts bytes. */
typedef struct position {
    int line, column;
} position;

/* Returns null, or why these bytes cannot be a spec. */
const char *source_init(source *source, arena *arena, const char *path, const char *bytes,
                        size_t length);

position source_position(const source *source, int offset);

c_lexer source_lexer(const source *source, span range);
span source_token_span(const source *source, c_token token);

/* The tokens of a range on one line: each gap between two, comments included, is one space. */
const char *source_one_line(const source *source, arena *arena, span range);

#endif

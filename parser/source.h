/* The text of a spec, and places in it. */
#ifndef PARSER_SOURCE_H
#define PARSER_SOURCE_H

#include "parser/arena.h"
#include "parser/c_tokens.h"

/* The bytes [start, end) of the text. */
typedef struct span {
    int start, end;
} span;

/* The text of one file. An imported file is a part once for its routines, and again for each step
 * that runs it, so that a name's place tells which of those it belongs to. */
typedef struct source_part {
    const char *path;
    int start, first_line;
    span origin;        /* what brought it in, in an earlier part */
    const char *reason; /* the note for that place; null for the first part */
} source_part;

/* The parts, one after the other. The text has no byte-order mark, only \n for line ends, and no
 * NUL but the one after each part. All zeros is an empty source. */
typedef struct source {
    char *text;
    char *typed; /* what messages quote: the text before its C++ spellings became C's */
    int length, capacity;
    int *line_starts;
    source_part *parts;
    int line_count, part_count;
} source;

/* Both count from 1. Lines count on from part to part, and the column counts bytes. */
typedef struct position {
    int line, column;
} position;

/* Adds a part, which may move the text. Returns null, or why these bytes cannot be added. */
const char *source_add(source *source, arena *arena, source_part part, const char *bytes,
                       size_t length);

position source_position(const source *source, int offset);

/* The number of the part that has this line, or this place. */
int source_part_of_line(const source *source, int line);
int source_part_at(const source *source, span at);

c_lexer source_lexer(const source *source, span range);
span source_token_span(const source *source, c_token token);

/* The tokens of a range on one line: each gap between two, comments included, is one space. */
const char *source_one_line(const source *source, arena *arena, span range);

#endif

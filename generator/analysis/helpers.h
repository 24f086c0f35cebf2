/* What the headers beside a spec define. They are read as tokens, with no preprocessor, so this is
 * good only for judging costs. */
#ifndef GENERATOR_ANALYSIS_HELPERS_H
#define GENERATOR_ANALYSIS_HELPERS_H

#include "generator/analysis/code.h"

/* A function, or a constant, which has no tokens. */
typedef struct helper {
    const code *header;
    int first, end; /* tokens */
    bool is_opaque; /* it is a macro for more than a number, or has several definitions */
} helper;

typedef struct helpers {
    lookup_table names;
    helper *items;
    int count;
} helpers;

/* A header that cannot be read defines nothing. */
helpers read_helpers(arena *memory, const model *m);

/* Null if no header defines the name. */
const helper *find_helper(const helpers *all, c_token name);

/* Its text, or "" if it cannot be read or is very long. */
const char *read_header(arena *memory, const char *path);

#endif

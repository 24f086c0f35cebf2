/* What the headers beside a spec define. They are read as tokens, with no preprocessor, so but for
 * what is certain this is good only for judging costs. */
#ifndef GENERATOR_ANALYSIS_HELPERS_H
#define GENERATOR_ANALYSIS_HELPERS_H

#include "generator/analysis/code.h"

/* A function, a macro with parameters, or a constant, which has no tokens. */
typedef struct helper {
    const code *header;
    int first, end;      /* tokens */
    bool is_opaque;      /* it is a macro for more than a number, or has several definitions */
    int name;            /* the token, of a function or a macro */
    bool is_conditional; /* it is under an #if, other than the header's guard */
    bool is_macro;       /* with parameters, and no other definition */
} helper;

typedef struct helpers {
    lookup_table names;
    helper *items;
    int count;
    bool undefines; /* some header has an #undef */
} helpers;

/* Null if no header defines the name. */
const helper *find_helper(const helpers *all, c_token name);

/* A function whose tokens mean the same after the headers as where they stand; else null. */
const helper *find_certain_helper(const helpers *all, c_token name);

/* The same for a macro with parameters. */
const helper *find_certain_macro(const helpers *all, c_token name);

/* Its text, or "" if it cannot be read or is very long. */
const char *read_header(arena *memory, const char *path);

#endif

/* The syntax tree of a spec: what was written and where, before any name is looked up. */
#ifndef PARSER_SYNTAX_H
#define PARSER_SYNTAX_H

#include "parser/diagnostics.h"

#include <stdint.h>

/* A name or another single token; `text` is null where it was left out. */
typedef struct word {
    const char *text;
    span at;
} word;

typedef struct word_list {
    word *items;
    int count;
} word_list;

/* The arithmetic is in the order of hyc_size_rule. */
typedef enum operation {
    NO_OPERATION,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MODULO,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_LESS,
    OPERATION_EQUAL,
    OPERATION_SUBSCRIPT /* left[right], where `left` is a name or another subscript */
} operation;

/* An operation, else a name, else a literal. */
typedef struct expression {
    operation operation;
    const struct expression *left, *right;
    const char *name;
    int64_t value;
    int operator_count;
    span at;
} expression;

typedef struct expression_list {
    const expression **items;
    int count;
    word
        counter; /* among extents: the buffer in `count <= capacity`, whose capacity is the first */
} expression_list;

typedef struct policy_syntax {
    word routine; /* left out for a bare device */
    word device;
} policy_syntax;

typedef struct buffer_syntax {
    word name, role;
    span type;
    expression_list extents;
    word layout; /* what follows the role, if anything */
} buffer_syntax;

typedef struct size_syntax {
    word name;
    const expression *value;
} size_syntax;

typedef struct access_syntax {
    word buffer;
    word_list modes; /* all that is in the brackets, `whole` too */
    word measured;   /* the one of them that an expression follows, as in `halo 2` */
    const expression *measure;
    word arg_of;  /* `peak` in `where (arg peak)` */
    word again;   /* a second such word */
    bool implied; /* the count of a list, which the routine does not list itself */
} access_syntax;

/* lower <= name < bound: the parser adds 1 to a bound for the other comparison. */
typedef struct index_syntax {
    word name;
    const expression *lower; /* or null */
    const expression *bound;
    span at;
} index_syntax;

/* An attribute that is absent has no text. */
typedef struct routine_syntax {
    word name;
    access_syntax *accesses;
    index_syntax *indices;
    int access_count, index_count;
    word cpu, gpu, replay, over, loop; /* the keywords; `loop` is %for */
    word sort, unordered;
    word over_size;
    word_list stubs;
    span body; /* between the braces */
} routine_syntax;

typedef enum step_keyword {
    STEP_RUN,
    STEP_SWAP,
    STEP_REPEAT,
    STEP_BREAK,
    STEP_IF,
    STEP_ELSE,
    STEP_END,
    STEP_COPY /* not typed: it gives an imported spec its own copy of an input, or an empty buffer
               */
} step_keyword;

/* `name = value`: the step gives its routine the buffer `value` in place of `name`. */
typedef struct argument_syntax {
    word name, value;
} argument_syntax;

typedef struct argument_list {
    argument_syntax *items;
    int count;
} argument_list;

/* Steps are a flat list, in which a STEP_END closes each %repeat and %if. */
typedef struct step_syntax {
    step_keyword keyword;
    span at;
    word target, other; /* a routine's name or $number, a flag, or the two buffers of a swap */
    bool negate;
    bool joined;                 /* a later pair of one %swap */
    const expression *count;     /* of a %repeat that does not name its round */
    index_syntax round;          /* of one that does */
    const expression *condition; /* a name alone is also the `target`, as it may be a flag */
    span heading;                /* the brackets after the keyword */
    argument_list arguments;     /* of a routine */
} step_syntax;

typedef struct spec_syntax {
    word namespace_name, class_name, params_name;
    span members; /* of the parameters, between the braces */
    bool is_static;
    word_list includes; /* with their brackets or quotes */
    word_list imports;  /* likewise */
    word_list constants;
    policy_syntax *policy;
    buffer_syntax *buffers;
    size_syntax *sizes;
    routine_syntax *routines;
    step_syntax *steps;
    int policy_count, buffer_count, size_count, routine_count, step_count;
    span order; /* the keyword */
    bool default_order;
} spec_syntax;

/* Parses the last part of the sink's source. After an error the result is null. */
const spec_syntax *parse_spec(diagnostics *sink);

#endif

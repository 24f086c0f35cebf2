/* What the scanner and the grammar share: their state, and the work behind their actions. */
#ifndef PARSER_PARSER_H
#define PARSER_PARSER_H

#include "parser/syntax.h"

typedef enum section { IN_DIRECTIVES, IN_MEMORY, IN_ROUTINES, IN_ORDER } section;

typedef struct parser {
    diagnostics *sink;
    arena *arena;
    const source *source;
    spec_syntax *spec;

    int offset;       /* of the next byte to scan */
    int previous_end; /* of the token before the latest */
    span latest;
    int token_count;
    section section;
    int brackets, braces; /* that are open */
    int error_line;       /* of the latest syntax error of any kind */
    int stray_line;       /* of the latest stray character */
    bool stopped;         /* at a limit, after which nothing more is read or said */

    struct {
        word namespace_name, class_name, parameters, memory, policy;
    } seen;                 /* the keywords of directives that may come once */
    routine_syntax routine; /* the one being read */
} parser;

/* parser/tokens.c: each gives the kind of the latest token, or reports it and gives an error token.
 */
int scan_name(parser *parser);
int scan_number(parser *parser, int64_t *value);
int scan_keyword(parser *parser);
int scan_punctuation(parser *parser, char byte);
int scan_square_bracket(parser *parser, char byte);
int scan_separator(parser *parser);
int scan_stray(parser *parser);

/* Widens the latest token, an opening brace, to the whole of its C code. */
int scan_code(parser *parser);

/* parser/actions.c */
word latest_word(const parser *parser);

/* If `count` is past `limit`, says so and stops the parser. */
bool within_limit(parser *parser, span at, int count, int limit, const char *things);

void set_once(parser *parser, word *slot, word keyword);
word_list with_word(parser *parser, word_list list, word added);
access_syntax with_measure(access_syntax access, word name, const expression *value);
const expression *new_expression(parser *parser, expression value);
const expression *new_operation(parser *parser, operation operation, const expression *left,
                                const expression *right, span at);
const expression *new_call(parser *parser, word function, const expression *left,
                           const expression *right, span at);

/* `lower` may be null. `from_next` and `inclusive` stand for `lower < name` and `name <= upper`. */
index_syntax new_range(parser *parser, const expression *lower, bool from_next,
                       const expression *name, bool inclusive, const expression *upper, span at);
step_syntax new_condition(const expression *value, bool negate, span at);
expression_list with_capacity(parser *parser, expression_list extents, const expression *count,
                              bool may_be_equal, const expression *capacity);
void add_buffer(parser *parser, buffer_syntax buffer);
span inside_braces(span code);
void set_body(parser *parser, span code);
void add_routine(parser *parser);
void add_step(parser *parser, step_syntax step);

/* `expected` names the tokens that could have come in place of the latest. `misplaced` asks for a
 * reminder of what the section holds. */
void report_unexpected(parser *parser, const char *const *expected, int count, bool misplaced);

#endif

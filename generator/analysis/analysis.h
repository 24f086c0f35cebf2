/* The passes that turn a syntax tree into a model, and the state they share.
 * generator/model.c has their order. A pass that meets an error reports it and goes on, leaving
 * NOT_FOUND where a size or a buffer would be, so that one run finds many. */
#ifndef GENERATOR_ANALYSIS_ANALYSIS_H
#define GENERATOR_ANALYSIS_ANALYSIS_H

#include "base/rules.h"
#include "generator/analysis/table.h"
#include "generator/model.h"
#include "parser/spec_limits.h"
#include "parser/spelling.h"
#include "parser/syntax.h"

typedef enum symbol_kind {
    SYMBOL_BUFFER,
    SYMBOL_PARAMETER,
    SYMBOL_CONSTANT,
    SYMBOL_GIVEN,
    SYMBOL_DERIVED
} symbol_kind;

/* A name in the one name space that all but routines share. */
typedef struct symbol {
    word name;
    symbol_kind kind;
    int index;  /* among the buffers, the parameters or the derived sizes */
    int number; /* in the table of sizes, once LOWERED */
    enum { UNSEEN, LOWERING, LOWERED } progress;
    int shadows; /* locals of the same name, at the current place in a body */
} symbol;

typedef struct size_facts {
    bool known; /* it is made of literals alone */
    int64_t value;
    bool named;
} size_facts;

typedef struct analysis {
    arena *arena;
    diagnostics *sink;
    const source *source;
    const spec_syntax *spec;

    symbol **symbols;
    int symbol_count, scalar_count;
    lookup_table symbol_names, routine_names, type_names, expressions;
    int definition_depth;

    /* The model, and its arrays while they may still be written. */
    model *model;
    model_parameter *parameters;
    hyc_size *sizes;
    model_size *size_details;
    size_facts *size_facts;
    hyc_buffer *buffers;
    model_buffer *buffer_details;
    hyc_routine *routines;
    model_routine *routine_details;
    hyc_chain *chains;
    hyc_step *steps;
    int *step_loops; /* by step: the %repeat that it is innermost in, or NOT_FOUND */
    int parameter_count, size_count, step_count;
} analysis;

typedef void analysis_pass(analysis *a);

/* directives.c */
analysis_pass name_algorithm, lower_includes, lower_policy;

/* parameters.c */
analysis_pass lower_parameters;

/* symbols.c */
analysis_pass declare_names;
symbol *declare_symbol(analysis *a, word name, symbol_kind kind, int index);
symbol *find_symbol(const analysis *a, const char *name);
const char *describe_symbol(const symbol *symbol);
void report_redeclared(analysis *a, word name, const symbol *earlier);
spelling nearest_symbol(const analysis *a, const char *name, bool among_buffers);

/* These two report a name that is not there, and give NOT_FOUND. */
int resolve_buffer(analysis *a, word name);
int resolve_routine(analysis *a, word name);

/* The place of a word among `count` keywords, in any letter case, or NOT_FOUND. */
int find_keyword(const char *text, const char *const *keywords, int count);

/* types.c: an unknown type has 0 bytes. */
hyc_type lower_type(analysis *a, span at, bool pointed_to);
bool may_be_integer(hyc_type type, const char *name);
bool may_be_arithmetic(hyc_type type, const char *name);

/* sizes.c: expressions return their size number; a count must also not be negative. */
analysis_pass lower_named_sizes, list_named_sizes;
int lower_expression(analysis *a, const expression *value);
int lower_count(analysis *a, const expression *value, const char *what);

/* buffers.c */
analysis_pass lower_buffers;
bool is_single(const analysis *a, int buffer);
const char *describe_shape(const analysis *a, const int *extents, int rank);

/* routines.c, views.c and bodies.c */
analysis_pass lower_routines, check_attributes, check_bodies;
hyc_view choose_view(analysis *a, int routine, word name, hyc_access access, bool whole);

/* order.c and flow.c */
analysis_pass lower_order, check_flow, warn_of_unused;
const int *count_buffer_uses(const analysis *a); /* by buffer, over all steps */

/* What a step does to buffers: a run's accesses, a flag's read, or a swap's two writes. */
typedef struct step_uses {
    const hyc_access *accesses;
    int count;
} step_uses;
step_uses uses_of_step(const analysis *a, const hyc_step *step, hyc_access room[2]);

/* names.c */
analysis_pass check_names;

/* chains.c and fingerprint.c */
analysis_pass form_chains, number_loop_cases, take_fingerprint;

#endif

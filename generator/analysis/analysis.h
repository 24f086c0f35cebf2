/* The passes that turn a syntax tree into a model, and the state they share.
 * generator/model.c has their order. A pass that meets an error reports it and goes on, leaving
 * NOT_FOUND where a size or a buffer would be, so that one run finds many. */
#ifndef GENERATOR_ANALYSIS_ANALYSIS_H
#define GENERATOR_ANALYSIS_ANALYSIS_H

#include "base/rules.h"
#include "generator/analysis/composition.h"
#include "parser/spec_limits.h"
#include "parser/spelling.h"
#include "parser/syntax.h"

typedef enum symbol_kind {
    SYMBOL_BUFFER,
    SYMBOL_PARAMETER,
    SYMBOL_CONSTANT,
    SYMBOL_GIVEN,
    SYMBOL_DERIVED,
    SYMBOL_INDEX, /* these two are only in scope in some places, and are in no table */
    SYMBOL_ROUND
} symbol_kind;

/* A name in the one name space that all but routines share. */
typedef struct symbol {
    word name;
    symbol_kind kind;
    int index; /* among the buffers, the parameters, the derived sizes, the indices or the rounds */
    int number; /* in the table of sizes, once LOWERED */
    enum { UNSEEN, LOWERING, LOWERED } progress;
    int part;    /* whose name it is */
    int shadows; /* locals of the same name, at the current place in a body */
} symbol;

typedef struct size_facts {
    bool known; /* it is made of literals alone */
    int64_t value;
    bool named;
    bool is_extent;   /* so a call is refused if it is negative */
    bool is_replaced; /* by some step's arguments, so a routine cannot count on its definition */
} size_facts;

typedef struct named_round {
    symbol symbol;
    int lower, upper; /* numbers of sizes; NOT_FOUND where the loops that share it differ */
    bool visible;     /* at the place that is being lowered */
} named_round;

/* What the passes over one routine's loop hand each other. */
typedef struct loop_facts {
    hyc_access *table; /* these three are by access */
    model_access *accesses;
    bool *sound;                 /* its declaration has no error */
    int uppers[HYC_MAX_INDICES]; /* numbers of sizes; NOT_FOUND if a bound is more than a size */
    model_range ranges[HYC_MAX_INDICES];
    bool unsound;                 /* a bound has an error */
    const model_bound **elements; /* those that its bounds read */
    int element_count;
    bool runs;
    uint64_t rounds; /* bit k: every step that runs it is in a loop with round k */
} loop_facts;

/* What the arguments of a step mean. Steps that mean the same share one. */
typedef struct binding {
    const step_syntax *step; /* the first of them */
    int routine;
    const char *name;
    int *buffers; /* by access */
    hyc_replacement *replacements;
    int replacement_count;
} binding;

typedef struct analysis {
    arena *arena;
    diagnostics *sink;
    const source *source;
    const spec_syntax *spec; /* of the whole */
    const composition *whole;
    bool stays_after_edits;        /* as for model_load */
    const struct helpers *helpers; /* see helpers.h */

    symbol **symbols;
    int symbol_count, scalar_count;
    lookup_table symbol_names, routine_names, type_names, constants, expressions, unknown_sizes;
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

    loop_facts *loops;     /* by routine */
    uint64_t *step_rounds; /* by step: bit k for each loop around it that names round k */
    named_round rounds[MAX_ROUNDS];
    symbol indices[HYC_MAX_INDICES]; /* of the routine that is being lowered */
    int round_count, index_count;
    int scope; /* the part whose names a body has */

    hyc_routine *variants;
    binding *bindings;  /* by variant */
    int *step_variants; /* by step, as in hyc_step */
    int binding_count;
} analysis;

typedef void analysis_pass(analysis *a);

/* directives.c */
analysis_pass name_algorithm, lower_includes, lower_policy;

/* helpers.c: a header that cannot be read defines nothing. */
analysis_pass read_helpers;

/* parameters.c */
analysis_pass lower_parameters;

/* symbols.c */
analysis_pass declare_names;
symbol *declare_symbol(analysis *a, word name, symbol_kind kind, int index);

/* A word's place says which part's names it is among. A length needs no terminated name. */
symbol *find_symbol(const analysis *a, word name);
symbol *find_in_part(const analysis *a, int part, const char *name, size_t length);

/* These also find the current indices, and any round. The second is for the current routine. */
symbol *find_word_in_scope(analysis *a, word name);
symbol *find_in_scope(analysis *a, const char *name, size_t length);
const char *describe_symbol(const symbol *symbol);
void report_redeclared(analysis *a, word name, const symbol *earlier);
spelling nearest_symbol(const analysis *a, word name, bool among_buffers);

/* Its name in policies and messages: "across", or in an import "blur.across". */
const char *routine_label(const analysis *a, word name);

/* By name or $number, with no message; NOT_FOUND if there is none. */
int find_routine(const analysis *a, word name);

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
analysis_pass lower_named_sizes, lower_imported_sizes, list_named_sizes;
int lower_symbol(analysis *a, symbol *size);
int lower_leaf(analysis *a, const symbol *leaf);
int lower_expression(analysis *a, const expression *value);
int lower_count(analysis *a, const expression *value, const char *what);
int add_round_size(analysis *a, word name);
int add_count_size(analysis *a, int capacity, int count);

/* A size with the value of `number`, which no expression can be mistaken for. */
int add_stand_in(analysis *a, const symbol *size, int number);

/* An operation on two sizes. The first gives NOT_FOUND if the table lacks it or an operand. */
int find_operation(const analysis *a, hyc_size_rule rule, int left, int right);
int add_operation(analysis *a, span at, hyc_size size);

/* imports.c */
analysis_pass check_imports;
const part *part_at(const analysis *a, span at);

/* The pattern of one of a part's imports, by its class name; NOT_FOUND if there is none. */
int find_import(const analysis *a, int importer, const char *name, size_t length);

/* For a size that a caller's array would give. The second takes a pattern's symbol. */
int lower_imported_size(analysis *a, const symbol *size);
int size_in_step(analysis *a, int step, const symbol *size);

/* rounds.c */
analysis_pass declare_rounds;
void show_rounds(analysis *a, uint64_t rounds);
void report_hidden_round(analysis *a, word name);
hyc_step lower_named_repeat(analysis *a, const index_syntax *range);

/* ranges.c. Entering a routine puts its indices and rounds in scope. */
void enter_routine(analysis *a, int routine);
void leave_routine(analysis *a);
void lower_ranges(analysis *a, int routine);

/* buffers.c */
analysis_pass lower_buffers;
bool is_single(const analysis *a, int buffer);
const char *describe_extent(const analysis *a, int size);
const char *describe_shape(const analysis *a, const int *extents, int rank);

/* lists.c. Lowering gives lists their counts, and adds those to the routines and swaps in the
 * syntax tree. The others are for a routine whose accesses are lowered. */
analysis_pass lower_lists;
int count_of(const analysis *a, int buffer); /* NOT_FOUND for a buffer that is no list */
int capacity_of(const analysis *a, int size);
void check_list_accesses(analysis *a, int routine);
bool sets_count_of(const analysis *a, int routine, int buffer);

/* routines.c, views.c and bodies.c */
analysis_pass lower_routines, check_attributes, check_bodies;
void choose_views(analysis *a, int routine);

/* For a buffer whose shape gives its bare name no meaning in that loop. */
void report_misfit(analysis *a, int routine, int access);

/* args.c, once the routine has all its accesses */
void link_arg(analysis *a, int routine, int where);

/* scans.c: checks a scan, and chooses its view. */
void view_scan(analysis *a, int routine, int access);

/* sorts.c */
void check_sort(analysis *a, int routine);

/* order.c and flow.c */
analysis_pass lower_order, check_flow, warn_of_unused;
const int *count_buffer_uses(const analysis *a); /* by buffer, over all steps */

/* What a step does to buffers: a run's accesses, a flag's read, or a swap's two writes. */
typedef struct step_uses {
    const hyc_access *accesses;
    int count;
} step_uses;
step_uses uses_of_step(const analysis *a, const hyc_step *step, hyc_access room[2]);

/* arguments.c. Binding comes before any proof about a routine, and variants once all are done. */
analysis_pass bind_arguments, form_variants;
const hyc_routine *routine_run_by(const analysis *a, const hyc_step *step);

/* Whether arguments have given another access of the routine the same buffer. */
bool shares_buffer(const hyc_routine *routine, int access);

/* names.c */
analysis_pass check_names;

/* chains.c and fingerprint.c */
analysis_pass form_chains, number_loop_cases, take_fingerprint;

/* costs.c and sweeps.c, once the model has its tables */
analysis_pass mark_costly_bodies, form_trains, form_sweeps;

#endif

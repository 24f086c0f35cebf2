/* What the skeletons of bodies, CPU loops and kernels all need to know of sizes and operands. */
#ifndef GENERATOR_LOOPS_DESCRIBE_H
#define GENERATOR_LOOPS_DESCRIBE_H

#include "generator/model.h"
#include "generator/template.h"

typedef struct loop_writer {
    const model *model;
    scope *names;
    const char **fields; /* by size number: its member of hyc_scope, or null */
    arena arena;
} loop_writer;

loop_writer start_writer(scope *names, const model *m);

/* Fills the skeleton and ends the writer. */
char *finish_writer(loop_writer *writer, const char *skeleton);

/* A size's value in generated code, where `hyc_in` points at the hyc_scope. */
const char *size_value(const loop_writer *writer, int number);

/* How a body sees a buffer. Skeletons get a flag of the same name, in lower case. */
typedef enum operand_kind {
    ELEMENT, /* also a one-element buffer that is written, which has a loop of one index to itself
              */
    ROW,
    WHOLE,
    SINGLE, /* a one-element buffer that is read */
    TOTAL,  /* a reduction to one element */
    CELLS,  /* a reduction into an array */
    ITEM,   /* a list that it appends to, as the one item of this index */
    TALLY   /* the count of such lists, as whether this index appends */
} operand_kind;

operand_kind kind_of(const hyc_access *access);

/* Sets the flag of its kind, and:
 *     name, type
 *     array                a ROW or WHOLE, which the body sees as a pointer
 *     reads, writes        by its mode
 *     op, omp_op           of a reduction: SUM and +, say
 *     length               of a ROW or of CELLS, as an expression
 *     count                of an ITEM: the name of its TALLY
 *     size_numbers         of the extents that make up that length, as in "2, 0" */
/* Says where the routine finds its sizes and parameters, which in an import are its own. */
void describe_scope(const loop_writer *writer, scope *item, int routine);

void describe_access(const loop_writer *writer, scope *item, const hyc_access *access, int rank);

/* Routines that run index by index together: a chain, or one routine with its own accesses. */
typedef struct loop {
    const hyc_access *operands;
    int operand_count, member_count;
    const model_chain *members;
    const bool *register_only;
} loop;

loop chain_loop(const model *m, int chain);
loop routine_loop(loop_writer *writer, int routine);

/* How many of its members have this flag. */
int count_members(const model *m, const loop *loop, unsigned flag);

/* How some of a loop's members use one operand; bit k stands for member k. */
typedef struct usage {
    uint32_t users, readers, writers;
} usage;

/* By operand, among the members that have this flag. */
const usage *find_usage(loop_writer *writer, const loop *loop, unsigned flag);

/* Whether its first user needs the old values. */
static inline bool is_loaded(usage use) {
    return use.readers & use.users & -use.users;
}

/* The routine whose bounds, like those of every member, are the loop's. */
const hyc_routine *loop_shape(const model *m, const loop *loop);

/* Adds an item to `list`, as by describe_access, with `number`, `loaded` and `writes` for the loop
 * as a whole, and a `name` that no other operand has. */
scope *add_operand(const loop_writer *writer, scope *item, const char *list, const loop *loop,
                   int operand, const usage *uses);

/* How a device's loop passes a buffer to a body: a template over the names of describe_access. */
typedef const char *argument_form(const hyc_access *access);

/* Adds an item to `members`, with its `routine` and its `arguments`, which are like operands but
 * for `writes` being the member's own. Each has its text in `argument`, and `hands_on_product`,
 * `hands_on_row` and `hands_on_other` say how to round it. */
scope *add_member(const loop_writer *writer, scope *item, const loop *loop, int member,
                  argument_form *form);

/* Whether a body's subscripts need no check away from its margins, and none is a fold or staged. */
bool has_plain_subscripts(const model *m, int routine);

/* Whether any of its operands is of this kind. */
bool has_kind(const loop *loop, operand_kind kind);

/* Whether its indices must run in order. */
bool is_ordered(const loop *loop);

/* Only a loop's last member may scan. The second gives an operand's place among its scans, or -1.
 */
bool has_scans(const model *m, const loop *loop);
int number_of_scan(const model *m, const loop *loop, int operand);

/* The names of its routines, for a comment. */
const char *loop_title(const loop_writer *writer, const loop *loop);

#endif

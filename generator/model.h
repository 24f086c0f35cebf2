/* A checked spec: the runtime's tables, and beside them what it takes to write those as C.
 * Everything here lives in the arena that it was loaded with. */
#ifndef GENERATOR_MODEL_H
#define GENERATOR_MODEL_H

#include "parser/source.h"

#include <hycuda/algorithm.h>
#include <hycuda/loops/edge.h>

/* The user's own C, as typed but with \n for line ends. It may hold comments and never ends
 * inside one. Lines and columns (in bytes) count from 1. Every line in a model is one of `source`,
 * whose lines count on through imported files. */
typedef struct model_code {
    const char *text; /* null where there is none */
    int line, column;
} model_code;

typedef struct model_include {
    const char *path;        /* without its brackets or quotes */
    bool quoted;             /* looked for beside the spec */
    bool imported;           /* the header of an import brings it in */
    const char *beside_spec; /* where it would be */
    int line;
} model_include;

typedef enum parameter_form {
    PARAMETER_SCALAR, /* structures and other user types too */
    PARAMETER_ARRAY,
    PARAMETER_POINTER /* arrays of pointers and pointers to functions too */
} parameter_form;

/* One member of the parameter structure; `float a, b;` gives two. */
typedef struct model_parameter {
    const char *name;                  /* "rate", or in an import "blur.radius" */
    const struct model_import *import; /* or null */
    const char *declaration; /* "float taps[4]": one line, with no default and no semicolon */
    const char *type_name;   /* "float": without qualifiers, stars and brackets */
    parameter_form form;
    hyc_type type;      /* of `type_name`; 0 bytes for a user type */
    model_code initial; /* its default */
    int line;
} model_parameter;

/* Indexed by size number, like algorithm.sizes, whose `offset` is 0 here. */
typedef struct model_size {
    const char *constant; /* HYC_SIZE_CONSTANT: "64" or "BINS"; else null */
    bool from_header;     /* only the C compiler knows its value; the table has 0 */
    int parameter;        /* HYC_SIZE_PARAMETER: its index in the parameters; else -1 */
} model_size;

typedef enum size_origin {
    SIZE_GIVEN,    /* stands alone as an extent */
    SIZE_DERIVED,  /* name = expression */
    SIZE_CONSTANT, /* from a header, so it may be a macro: never declare this name */
    SIZE_PARAMETER /* a scalar that an expression names, or that has a well-known integer type */
} size_origin;

/* Several names may stand for one size. */
typedef struct model_named_size {
    const char *name;
    int number; /* in algorithm.sizes */
    size_origin origin;
} model_named_size;

/* An imported spec that the order runs. Its routines and parameters follow those of its importer.
 */
typedef struct model_import {
    const struct model *alone;           /* as it is by itself */
    const struct model_import *importer; /* null for the spec's own imports */
    const char *label;                   /* "blur", or "sharpen.blur" */
    int number;                          /* from 1 */
    int first_routine;
    const model_named_size *named_sizes; /* as its routines see them */
    int named_size_count;
} model_import;

/* Indexed like algorithm.buffers, whose `field` is 0 here and whose `type` has 0 bytes for a user
 * type. */
typedef struct model_buffer {
    const char *type_name; /* "unsigned char", "struct point" */
    bool imported;         /* so its name need be neither unique nor an identifier */
    int line;
} model_buffer;

/* One subscript of a direct element: a loop index alone, or a literal. */
typedef struct model_axis {
    int index; /* its place in the %for, or -1 */
    int64_t literal;
} model_axis;

/* An element whose subscripts are each a loop index alone or a literal. */
typedef struct model_element {
    int access;
    model_axis axes[HYC_MAX_RANK]; /* one for each extent of the buffer */
    unsigned indices;              /* bit k: some axis is index k */
    /* For a term of an `arg`: one more than the number of the term that it goes with. */
    int arg_of;
    bool is_sole; /* likewise: each cell belongs to one term, at one value of its indices */
} model_element;

static inline bool is_same_element(const model_element *x, const model_element *y) {
    bool same = x->access == y->access;
    for (int axis = 0; axis < HYC_MAX_RANK; axis++)
        same = same && x->axes[axis].index == y->axes[axis].index &&
               x->axes[axis].literal == y->axes[axis].literal;
    return same;
}

/* What an index's range depends on, beside sizes. The bounds themselves are generated functions. */
typedef struct model_range {
    unsigned indices; /* bit k: earlier index k */
    bool reads;       /* elements of buffers, so the host cannot evaluate it for the GPU */
    bool plain;       /* it is 0 <= i < size `upper`, which does not vary */
    bool counted;     /* it is 0 <= i < a list's count, which in a nest is not plain */
    int upper;
} model_range;

/* A nest is a %for with a range that is not plain, or with a reduction that has subscripts. Its
 * body is a function of one point of the loop, which is handed `values` and gives `terms`. */
typedef struct model_nest {
    model_range ranges[HYC_MAX_INDICES];
    int index_count;
    /* The distinct elements of `r` buffers that are in range at every point, so that the caller may
     * load them early, and share them among points. */
    const model_element *values;
    /* The distinct elements that it reduces into. One of a one-element buffer has no index. The
     * indices that one leaves out are reduced along. Each is in range wherever a body has run. */
    const model_element *terms;
    int value_count, term_count;
    bool has_args;
    bool stores;   /* the body itself writes or folds into some array, so each point runs once */
    bool scatters; /* some of that is through `whole` or hyc_fold, so points may meet */
} model_nest;

/* So many values at the start and at the end of an index's range. */
typedef struct model_margins {
    int start, end;
} model_margins;

static inline model_margins wider_margins(model_margins x, model_margins y) {
    return (model_margins){x.start > y.start ? x.start : y.start, x.end > y.end ? x.end : y.end};
}

/* A comparison in the tokens [first, end) of a body, whose result is known inside. */
typedef struct model_border_test {
    int first, end;
    bool holds;
    const char **names; /* that it relies on */
    int name_count;
} model_border_test;

typedef struct model_borders {
    const model_border_test *tests;
    int count;
    model_margins margins[HYC_MAX_INDICES]; /* by index: a point is inside if it keeps these */
} model_borders;

enum { AT_START = 1, AT_END = 2, BOTH_SIDES = AT_START | AT_END };

enum { NEARBY_REACH = 2 };

/* What is proved of one subscript, at every point of the loop. */
typedef struct model_subscript {
    /* Outside nests: it is in range at least where index `margin_index` keeps these margins. */
    bool has_margins;
    int margin_index;
    model_margins margins;
    /* Unless 0: it is index `nearby` - 1, which is in range, plus an offset that could not be read.
     * The margins above then leave room for offsets of up to NEARBY_REACH. */
    int nearby;
    /* Unless 0: it is index `followed` - 1, plus something from `least` to `most`. */
    int followed, least, most;
    /* Unless 0: it is instead the first or the last cell of its extent, plus `least`. */
    unsigned side;
    /* Unless 0: the halo is to be checked, around `promised_scale` times index `promised` - 1. All
     * else that is known of it may rest on that. */
    int promised, promised_scale;
    bool direct; /* it is `axis` */
    model_axis axis;
    bool never_below, never_above; /* its extent's range */
    bool near;                     /* it is at most one step outside */
    bool has_elements;             /* the extent is not 0 */
    int period;                    /* unless 0: so many steps of the last index move it by one */
    unsigned indices;    /* bit k: it seems to depend on index k; sure for a form with no counter */
    unsigned unit_steps; /* bit k: one step of index k moves it by one */
    const char *form;    /* "2 * i + 1", or null if it could not be read */
    const char *choice;  /* if a stencil spells this tap by hand: its offset less `least`, in C */
} model_subscript;

/* On the GPU, being inside does not spare a later index its edge rules. All cells of a column share
 * that work, and so the warps at the ends of rows need no slower path. */
static inline bool keeps_rule_on_gpu(hyc_edge edge, const model_subscript *subscript) {
    return edge != HYC_EDGE_FAIL && subscript->has_margins && subscript->margin_index > 0;
}

/* On the CPU it does not spare an earlier index a rule that has no branch. All cells of a row share
 * that work, and so the rows at the edges vectorise like the others. */
static inline bool keeps_rule_on_cpu(hyc_edge edge, const model_subscript *subscript, int rank) {
    return (subscript->has_margins || subscript->nearby) && subscript->margin_index < rank - 1 &&
           subscript->has_elements &&
           (edge == HYC_EDGE_CLAMP ||
            (edge == HYC_EDGE_WRAP && (subscript->near || subscript->nearby)));
}

typedef enum use_kind {
    USE_MEMORY,   /* the element itself */
    USE_VARIABLE, /* the variable that has the buffer's name */
    USE_STAGED,   /* a cell of a local array, which is stored when the body ends */
    USE_VALUE,    /* the nest's value `number` */
    USE_TERM,     /* the nest's term `number` */
    USE_FOLD      /* a statement that is hyc_fold; its value is the tokens [value, value_end) */
} use_kind;

/* A buffer with all its subscripts, in a body. Tokens count from the body's first. */
typedef struct model_use {
    int access, token;
    use_kind kind;
    int number, value, value_end;
    model_subscript subscripts[HYC_MAX_RANK];
    /* The indices, sizes, rounds and counters in the forms that were read. No macro may hide them.
     */
    const char **names;
    int name_count;
} model_use;

/* The variable of a body's own `for`, whose statement is the tokens [first, end). */
typedef struct model_counter {
    const char *name;
    int keyword, first, end;
    int64_t span; /* how many values lie in its range, if that is a constant; else 0 */
} model_counter;

typedef enum borrowed_kind { BORROWED_VALUE, BORROWED_INDEX, BORROWED_ROW } borrowed_kind;

/* A variable that differs from index to index. */
typedef struct model_borrowed {
    const char *name;
    borrowed_kind kind;
} model_borrowed;

/* A body's own `for` that only folds. Its statement is the tokens [first, end). */
typedef struct model_joint_loop {
    const char *counter;
    int keyword, first, end;
    const char *lower, *upper; /* the same for all indices */
    model_borrowed *borrowed;
    int borrowed_count;
} model_joint_loop;

/* `(x) % n`, where 0 <= x < 2n is proved. */
typedef struct model_wrap {
    int open, modulus;  /* tokens */
    const char **names; /* that x relies on */
    int name_count;
} model_wrap;

typedef enum bound_kind { BOUND_SIZE, BOUND_INDEX, BOUND_ELEMENT, BOUND_OPERATION } bound_kind;

/* An expression in the range of an index. */
typedef struct model_bound {
    bound_kind kind;
    int number; /* of the size, the index or the access, or the operation's hyc_size_rule */
    const struct model_bound *operands[HYC_MAX_RANK]; /* an element's subscripts, or two */
    model_subscript subscripts[HYC_MAX_RANK];
    bool may_fail; /* a size that may have no value, or an operation whose right side is unknown */
} model_bound;

/* An axis of a buffer that must have room for all of an index's range. */
typedef struct model_room {
    int access, axis;
} model_room;

typedef struct model_index {
    const model_bound *lower, *upper; /* `lower` is null for 0 */
    model_room *rooms;                /* those that are not proved, and so are checked */
    int room_count;
    const char *text; /* "k < i < n" */
    int line;
} model_index;

/* What a body does first with the cells that its index owns. */
typedef enum own_start {
    START_AS_IS,
    START_VARIABLE, /* the only one is a variable with the buffer's name, and is stored at the end
                     */
    START_STAGED,   /* likewise, they are a local array of zeros */
    START_CLEARED   /* it stores zeros */
} own_start;

/* How a body reaches one of its buffers. */
typedef struct model_access {
    hyc_edge edge;
    bool has_halo; /* it is promised one, of size `halo` */
    int halo;
    int arg_of;       /* one more than the number of the access that it is the arg of, or 0 */
    bool whole;       /* it is marked so */
    bool subscripted; /* the body or a bound has it with all its subscripts */
    bool has_name;    /* its bare name is declared, and stands for `named` */
    hyc_view named;
    bool along_loop; /* its first extents are the loop's, in the spec that declares the routine */
    bool maybe_pointer; /* its type is a header's, and its elements could once be subscripted */
    int number;         /* in a nest, the value or term that its bare name stands for */

    /* For `w` and `rw` in memory: each index owns the cells along the free axes. */
    own_start start;
    int index_of_axis[HYC_MAX_RANK]; /* -1 for a free axis */
    int64_t staged_cells, staged_extents[HYC_MAX_RANK];
} model_access;

/* The name of a %repeat's round. Loops that are not nested may share one. */
typedef struct model_round {
    const char *name;
    int number; /* in algorithm.sizes */
} model_round;

/* Indexed like algorithm.routines. */
typedef struct model_routine {
    const model_nest *nest;               /* or null */
    const char *indices[HYC_MAX_INDICES]; /* of its %for */
    model_index ranges[HYC_MAX_INDICES];
    int index_count;
    /* Away from these, by index, fewer of its subscripts need a check or an edge rule. */
    bool has_margins;
    model_margins margins[HYC_MAX_INDICES];
    /* Each device needs only some of those, since it keeps some edge rules inside. */
    model_margins cpu_margins[HYC_MAX_INDICES], gpu_margins[HYC_MAX_INDICES];
    model_borders borders; /* for the CPU's loop, if that is no nest */
    const model_access *accesses;
    const model_use *uses;
    model_counter *counters;                      /* those that subscripts were read with */
    const model_round *stub_rounds, *body_rounds; /* all that it may use, and those in its body */
    model_wrap *wraps;
    model_joint_loop *joint_loops;
    int use_count, counter_count, wrap_count, joint_loop_count, stub_round_count, body_round_count;
    const struct model_lockstep *lockstep; /* or null */
    const struct model_team *team;         /* or null */
    model_code body;                       /* between the braces, which are left out */
    const char *over;                      /* the name after %over, or null */
    bool cpu_stub, gpu_stub;               /* the functions that the user writes */
    const model_import *import;            /* or null */
    int line;
} model_routine;

/* The use that starts at this token of the body, or null. */
static inline const model_use *use_at(const model_routine *routine, int token) {
    for (int k = 0; k < routine->use_count; k++)
        if (routine->uses[k].token == token)
            return &routine->uses[k];
    return nullptr;
}

/* Indexed like `chains`. `operands[m][a]` is the operand for access `a` of member `m`. */
typedef struct model_chain {
    int routines[HYC_MAX_MEMBERS]; /* one may come more than once */
    const int *operands[HYC_MAX_MEMBERS];
    bool fused_on_cpu; /* the CPU has one loop for all its members */
    int code; /* the chain whose functions it has: itself, unless its steps have arguments */
} model_chain;

typedef struct model {
    const char *path; /* of the spec, as it was given */
    const source *source;
    const model_import *const *imports; /* each before those that it imports */
    int import_count;

    const char *namespace_name; /* or null */
    const char *class_name;
    const char *prefix;      /* namespace_class, or the class name alone */
    const char *stem;        /* of the files: the class name in lower case */
    const char *params_name; /* "Params" unless the spec says otherwise */

    const model_include *includes;
    const model_parameter *parameters; /* there may be none */
    const model_named_size *named_sizes;
    int include_count, parameter_count, named_size_count;

    /* Without functions, default parameters, back end or kernels. */
    hyc_algorithm algorithm;
    const model_size *sizes;
    const model_buffer *buffers;
    const model_routine *routines;
    const char *const *headings; /* by step: "(k < n)" for a named round or a condition on sizes */

    /* Steps point into `chains`. A routine that the order never runs is in none. The first
     * chain_count have code, whose operands are named after the routines' own buffers. Chains of
     * steps with arguments follow, and share that code. */
    const hyc_chain *chains;
    const model_chain *chain_members;
    int chain_count, bound_chain_count;
    int loop_case_count;

    /* See sweep_model.h. */
    const struct model_sweep *sweeps;
    const struct model_stencil *const *stencils; /* by routine; null unless it is in a sweep */
    const char *const *sweep_obstacles;          /* by step: why no sweep starts there, or null */
} model;

/* Reads, parses, checks and lowers a spec. Errors and warnings go to `messages`; after an error the
 * result is null. `class_name`, unless null, takes the place of the spec's. `stays_after_edits`
 * says that the generated code may outlive an edit of a header, so it must hold no helper's copy.
 */
const model *model_load(arena *arena, const char *path, const char *class_name,
                        bool stays_after_edits, FILE *messages);

typedef struct spec_text {
    const char *path, *text;
    size_t length;
} spec_text;

/* The same for specs in memory, which their paths only name. The first may import the others. */
const model *model_from_texts(arena *arena, const spec_text *texts, int count, FILE *messages);
const model *model_from_text(arena *arena, const char *path, const char *text, size_t length,
                             FILE *messages);

/* Prints STEM=PATH for each spec that this one imports, at any depth. It reports no errors, and
 * gives no stem for a file that cannot be parsed, so that a build can wait for it to be mended. */
void list_imports(arena *arena, const char *path, FILE *out);

/* Of a class's files. The name is null where a spec gives none. */
const char *stem_of(arena *arena, const char *class_name);

#endif

/* Compilers do not vectorise the loop around a body's own long loop. So the CPU turns the two
 * inside out: a gang of neighbouring indices takes the body's loop in lockstep, and keeps the
 * body's locals in arrays between rounds. Nor do they vectorise a fold, so a gang notes a round's
 * folds, and makes them afterwards. <hycuda/loops/gang.h> has the rest. */
#ifndef GENERATOR_LOCKSTEP_MODEL_H
#define GENERATOR_LOCKSTEP_MODEL_H

#include "generator/model.h"

/* A variable that is declared before the loop, or in its heading. */
typedef struct model_local {
    const char *name, *type;
    int cells;        /* of an array; else 0 */
    int bare_end;     /* if it has no initialiser, the token after its declarator; else 0 */
    bool is_rng;      /* a hyc_rng */
    const char *seed; /* of one that has the same for all indices; or null */
    /* Unless null, the gang declares it, for this read in the loop that is the same in all rounds.
     * GCC cannot make a load that lanes share under a mask. */
    const model_use *early;
} model_local;

/* A statement of the loop that folds, and that an index runs at most once in a round. */
typedef struct model_deferral {
    int token; /* its first */
    int access;
    const model_use *use; /* null for a call of hyc_fold */
} model_deferral;

/* A statement of the body that is a macro with a long loop. */
typedef struct model_expansion {
    int first, end;   /* tokens: its name, and the semicolon after its arguments */
    const char *text; /* the whole body, with those expanded */
} model_expansion;

/* Tokens count from the body's first. A body that has folds to defer but no long loop is taken for
 * the statement of a loop with one round, whose heading has no tokens. */
typedef struct model_lockstep {
    int keyword;    /* `for` or `while` */
    int test, step; /* where these start. A `while` has its step at `first` */
    int first, end; /* of the loop's statement */
    int lane_index; /* that differs among the lanes: the last, unless they are kept */
    /* It is a nest of two plain ranges, whose terms all keep the lanes' index and are named only
     * after the loop. That is pure, and has no draws or folds. */
    bool lanes_are_kept;
    /* Then bit k: the loop reads rows of access k, one for each lane. */
    uint64_t turned;
    const model_local *locals;
    const model_deferral *deferrals;
    int local_count, deferral_count;
    /* Unless null, the loop is in this helper, and [first, end) is the statement that calls it. */
    const struct model_callee *callee;
    const model_expansion *expansion; /* unless null, the tokens above are those of its text */
    /* If all indices have the same rounds: the counter, which is not among the locals, its first
     * value, and an expression for the one after its last. Otherwise null. A body without a loop
     * has only the last two. */
    const char *counter, *lower, *upper;
    bool is_pure;    /* up to the loop's end it has no effect, and no index leaves before another */
    bool in_bundles; /* several rounds may run between two visits to the arrays */
} model_lockstep;

/* A helper with a long loop. The CPU's code has a copy of it that takes the phases of a gang. */
typedef struct model_callee {
    int call; /* the token of its name, in the body */
    const char *type, *parameters;
    const char *text; /* its statements, after some that make locals of its parameters */
    model_lockstep loop;
} model_callee;

static inline bool has_heading(const model_lockstep *loop) {
    return loop->test > 0;
}

/* Whether the loop has this use, and its first subscript is the lanes' index. */
static inline bool reads_lanes_row(const model_lockstep *loop, const model_use *use) {
    return use->token >= loop->first && use->token < loop->end && use->kind == USE_MEMORY &&
           use->subscripts[0].direct && use->subscripts[0].axis.index == loop->lane_index;
}

#endif

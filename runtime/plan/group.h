/* Planning a group of routines takes three passes: hyc_find_uses, hyc_choose_slices and
 * hyc_place_operands. Each fills in its part of these structures. */
#ifndef HYC_GROUP_H
#define HYC_GROUP_H

#include "plan/planner.h"

/* Steps that one function runs. */
typedef struct hyc_run {
    int first, end;
    const hyc_chain *chain;
    const hyc_access *operands;
    int operand_count;
    bool body;
} hyc_run;

/* What a run does with one of its operands. One that it writes may never leave a register. */
typedef struct hyc_touch {
    bool used, reads, writes, stores;
} hyc_touch;

/* What the runs together do with one buffer. */
typedef struct hyc_use {
    hyc_footprint footprint;
    bool whole;                 /* some run may touch any of it from any index */
    bool reads, writes, stores; /* as for a hyc_touch */
    bool once;                  /* one body touches each element once, so it may be mapped */
    hyc_mode mode;              /* of the first access */
    bool folds;                 /* a reduction that starts from the identity in memory */
    hyc_type partial_type;
    unsigned wanted; /* afterwards */
    int last_run;
    bool keeps;   /* its old contents are combined with its partials */
    bool cleared; /* it starts as zeros */
} hyc_use;

typedef struct hyc_group_plan {
    hyc_planner *p;
    const hyc_group *group;
    const hyc_run *runs;
    int run_count;

    /* From hyc_find_uses. */
    int64_t indices;
    bool compute_bound;
    HYC_LIST(hyc_use) uses;

    /* From hyc_choose_slices. */
    int64_t slice_length; /* 0 to run the whole loop at once */
    bool large, staged;   /* too much crosses to map all of it; some crosses by way of slots */
} hyc_group_plan;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HYC_FOR_USES(u, g)                                                                         \
    for (const hyc_use *u = (g)->uses.items; u < (g)->uses.items + (g)->uses.count; u++)
/* NOLINTEND(bugprone-macro-parentheses) */

void hyc_find_uses(hyc_group_plan *g);
void hyc_choose_slices(hyc_group_plan *g);
void hyc_place_operands(const hyc_group_plan *g);

/* uses.c */
hyc_touch hyc_touch_of(const hyc_group_plan *g, const hyc_run *run, int operand);
bool hyc_must_fetch(const hyc_group_plan *g, const hyc_use *u); /* from the other side */
bool hyc_must_download(const hyc_group_plan *g, const hyc_use *u);
size_t hyc_partial_bytes(const hyc_group_plan *g, const hyc_use *u);
size_t hyc_partial_stride(const hyc_group_plan *g, const hyc_use *u);

/* A reduction into a routine's own slice needs no partials: it is a plain write, after a fill. */
static inline bool hyc_folds_into_slice(const hyc_access *access) {
    return hyc_reduces(access->mode) && hyc_is_sliced(access->view);
}

/* Whether a reduction has old contents to start from. */
static inline bool hyc_keeps(const hyc_group_plan *g, const hyc_access *access) {
    return access->keep && g->p->at[access->buffer].written;
}

#endif

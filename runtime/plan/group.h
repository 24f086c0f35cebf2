/* Planning a group of routines takes four passes: hyc_find_uses, hyc_find_halos, hyc_choose_slices
 * and hyc_place_operands. Each fills in its part of these structures. */
#ifndef HYC_GROUP_H
#define HYC_GROUP_H

#include "plan/planner.h"

/* What a run does with one of its operands. One that it writes may never leave a register. */
typedef struct hyc_touch {
    const hyc_access *access; /* the first; null if the run does not use the operand */
    int use;
    hyc_footprint footprint;
    bool reads, writes, stores;
    bool wraps; /* its window does */
} hyc_touch;

/* Steps that one function runs. */
typedef struct hyc_run {
    int first, end;
    const hyc_chain *chain;
    const hyc_access *operands;
    int operand_count;
    bool body;
    hyc_touch *touches; /* by operand */
    hyc_halo halo;      /* indices that it runs beside each slice, for later runs to read */
} hyc_run;

/* What the runs together do with one buffer. It follows the contents through any swaps, and
 * `footprint` has their name when the group begins. */
typedef struct hyc_use {
    hyc_footprint footprint;    /* with no halo */
    int last_name;              /* when the group ends */
    bool whole;                 /* some run may touch any of it from any index */
    bool reads, writes, stores; /* as for a hyc_touch */
    bool once;                  /* one body touches each element once, so it may be mapped */
    hyc_mode mode;              /* of the first access */
    bool folds;                 /* a reduction that starts from the identity in memory */
    hyc_type partial_type;
    unsigned wanted; /* afterwards */
    int first_run, last_run;
    bool keeps;          /* its old contents are combined with its partials */
    bool cleared;        /* all of it starts as zeros */
    bool appends;        /* as in hyc_access */
    int checked_routine; /* the last to write a count that is then to be checked, or -1 */

    /* From hyc_find_halos. */
    hyc_halo needed, widest; /* what a slice reads of the old contents; what it touches of any */
    const struct hyc_use *forerunner; /* or null: one that is over, and whose slot would serve */
} hyc_use;

typedef struct hyc_group_plan {
    hyc_planner *p;
    hyc_group group;
    hyc_run *runs;
    int run_count;
    /* Its indices are the values of the runs' first index, so that windows count, and the runs'
     * loops may differ in the rest. Otherwise they are those of the one flattened loop. */
    bool by_rows;

    /* From hyc_find_uses. */
    int64_t indices;
    bool compute_bound; /* its bytes say little of its cost */
    bool may_loop;      /* and nor do its indices */
    bool appends, scans;
    HYC_LIST(hyc_use) uses;

    /* From hyc_choose_slices. */
    int64_t slice_length; /* 0 to run the whole loop at once */
    int flights;          /* slices that are on the GPU at once */
    bool accumulates;     /* partials of arrays are folded as they come, into one for each flight */
    bool large, staged;   /* too much crosses to map all of it; some crosses by way of slots */
} hyc_group_plan;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HYC_FOR_USES(u, g)                                                                         \
    for (const hyc_use *u = (g)->uses.items; u < (g)->uses.items + (g)->uses.count; u++)
#define HYC_FOR_TOUCHES(t, run)                                                                    \
    for (const hyc_touch *t = (run)->touches; t < (run)->touches + (run)->operand_count; t++)      \
        if (t->access)
/* NOLINTEND(bugprone-macro-parentheses) */

void hyc_find_uses(hyc_group_plan *g);
/* For a group by rows. False if slices would depend on each other, or repeat what they must not. */
bool hyc_find_halos(hyc_group_plan *g);
/* False if the halos are too wide for slices. */
bool hyc_choose_slices(hyc_group_plan *g);
void hyc_place_operands(const hyc_group_plan *g);

/* slicing.c: the most that the GPU slots of one slice of that length take. */
size_t hyc_slot_bytes(const hyc_group_plan *g, int64_t length);

/* uses.c */
bool hyc_must_fetch(const hyc_group_plan *g, const hyc_use *u); /* from the other side */
bool hyc_must_download(const hyc_group_plan *g, const hyc_use *u);
bool hyc_may_need_slot(const hyc_group_plan *g, const hyc_use *u); /* on the GPU */
size_t hyc_partial_bytes(const hyc_group_plan *g, const hyc_use *u);
size_t hyc_partial_stride(const hyc_group_plan *g, const hyc_use *u);

/* lists.c: the room that every index could need in a list of its slice's own. */
hyc_footprint hyc_items_footprint(const hyc_group_plan *g, const hyc_use *u);

/* A reduction into a routine's own slice needs no partials: it is a plain write, after a fill. */
static inline bool hyc_folds_into_slice(const hyc_access *access) {
    return hyc_reduces(access->mode) && hyc_is_sliced(access->view);
}

/* Slices would meet in a whole copy, if they wrote it where others have their halos. And a halo
 * that wraps must lie next to the slice. */
static inline bool hyc_keeps_to_slots(const hyc_use *u) {
    return u->widest.wraps || (u->writes && hyc_has_halo(u->widest));
}

/* Whether a reduction has old contents to start from. */
static inline bool hyc_keeps(const hyc_group_plan *g, const hyc_access *access) {
    return access->keep && g->p->at[access->buffer].written;
}

#endif

#include "generator/loops/nest_method.h"

#include "base/rules.h"
#include "generator/analysis/costs.h"
#include "generator/lockstep_model.h"
#include "generator/loops/interior.h"

enum { SHORT_RANGE = 8, MOST_UNROLLED = 64, MOST_TILED_TERMS = 4 };

static int rank_of(const model *m, int routine, int access) {
    return m->algorithm.buffers[m->algorithm.routines[routine].accesses[access].buffer].rank;
}

static bool has_index(const model_element *element, int index) {
    return element->indices >> index & 1;
}

int fastest_index(const model *m, int routine, const model_element *element) {
    for (int axis = rank_of(m, routine, element->access) - 1; element->indices && axis >= 0; axis--)
        if (element->axes[axis].index >= 0)
            return element->axes[axis].index;
    return -1;
}

int loops_around(const nest_method *method, const model_element *element) {
    int count = method->depth;
    while (count > 0 && !has_index(element, method->order[count - 1]))
        count--;
    return count;
}

/* Axes past the buffer's rank are alike in both. */
static bool may_meet(const model_element *a, const model_element *b) {
    for (int axis = 0; axis < HYC_MAX_RANK; axis++)
        if (a->axes[axis].index < 0 && b->axes[axis].index < 0 &&
            a->axes[axis].literal != b->axes[axis].literal)
            return false;
    return a->access == b->access;
}

unsigned owners_of_cells(const model *m, int routine, int access) {
    const model_nest *nest = m->routines[routine].nest;
    unsigned owners = 0;
    for (int axis = 0; axis < rank_of(m, routine, access); axis++) {
        unsigned common = ~0U;
        for (const model_element *term = nest->terms; term < nest->terms + nest->term_count; term++)
            if (term->access == access)
                common &=
                    term->axes[axis].index < 0 ? 0 : term->indices & 1U << term->axes[axis].index;
        owners |= common;
    }
    return owners;
}

static bool comes_once(const nest_method *method, const hyc_access *access,
                       const model_element *term) {
    for (int level = 0; level < loops_around(method, term); level++) {
        const int index = method->order[level];
        if (!has_index(term, index) || (access->stores && !method->nest->ranges[index].plain))
            return false;
    }
    return true;
}

bool revisits_cells(const nest_method *method, const hyc_routine *routine, int access) {
    const model_nest *nest = method->nest;
    const model_element *first = nullptr;
    for (const model_element *term = nest->terms; term < nest->terms + nest->term_count; term++) {
        if (term->access != access)
            continue;
        if (term->arg_of && !term->is_sole)
            return true;
        if (!comes_once(method, &routine->accesses[access], term))
            return true;
        /* Terms that differ only in literals have the same owners, and may be told apart. */
        first = first ? first : term;
        for (int axis = 0; axis < HYC_MAX_RANK; axis++)
            if (term->axes[axis].index != first->axes[axis].index)
                return true;
        for (const model_element *earlier = first; earlier < term; earlier++)
            if (may_meet(earlier, term))
                return true;
    }
    return false;
}

/* A range that is not plain has checks, so it waits for any range before it that is not fixed. */
static unsigned find_fixed_ranges(const model_nest *nest) {
    unsigned fixed = 1;
    for (int k = 1; k < nest->index_count; k++)
        if (nest->ranges[k].plain || (!nest->ranges[k].indices && fixed == (1U << k) - 1))
            fixed |= 1U << k;
    return fixed;
}

static bool is_short(const model *m, const model_range *range) {
    return range->plain && m->algorithm.sizes[range->upper].rule == HYC_SIZE_CONSTANT &&
           !m->sizes[range->upper].from_header &&
           m->algorithm.sizes[range->upper].value < SHORT_RANGE;
}

/* Large elements weigh most, since small ones stay in the cache. */
static int cost_of_strides(const model *m, int routine, const model_element *elements, int count,
                           int inner) {
    int cost = 0;
    for (const model_element *element = elements; element < elements + count; element++)
        if (has_index(element, inner) && fastest_index(m, routine, element) != inner)
            cost += 4 * __builtin_popcount(element->indices);
    return cost;
}

/* The indices that a use depends on, and those of them that move it along a row. */
typedef struct movement {
    unsigned all, along_row;
} movement;

static movement movement_of(const model *m, int routine, const model_use *use) {
    const int rank = rank_of(m, routine, use->access);
    movement found = {.along_row = use->subscripts[rank - 1].indices};
    for (int axis = 0; axis < rank; axis++)
        found.all |= use->subscripts[axis].indices;
    return found;
}

/* The same for the reads that are not among the nest's elements. */
static int cost_of_other_strides(const model *m, int routine, int inner) {
    const model_routine *source = &m->routines[routine];
    int cost = 0;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const movement moves = movement_of(m, routine, use);
        if (use->kind == USE_MEMORY && (moves.all & ~moves.along_row) >> inner & 1)
            cost += 4 * __builtin_popcount(moves.all);
    }
    return cost;
}

static int cost_of_order(const model *m, int routine, const nest_method *method) {
    const model_nest *nest = method->nest;
    const int inner = method->order[method->depth - 1];
    int cost = cost_of_strides(m, routine, nest->values, nest->value_count, inner) +
               cost_of_strides(m, routine, nest->terms, nest->term_count, inner) +
               cost_of_other_strides(m, routine, inner);
    if (is_short(m, &nest->ranges[inner]))
        cost += 64;
    for (int k = 0; k < nest->term_count; k++)
        cost += revisits_cells(method, &m->algorithm.routines[routine], nest->terms[k].access);
    return cost;
}

/* Tries every order of the loops from `level` on. Of equally good ones, the first is the spec's. */
static void find_best_order(const model *m, int routine, nest_method trial, int level,
                            unsigned placed, nest_method *best) {
    if (level == trial.depth && cost_of_order(m, routine, &trial) < cost_of_order(m, routine, best))
        *best = trial;
    for (int index = 0; index < trial.depth; index++)
        if (!(placed >> index & 1)) {
            trial.order[level] = index;
            find_best_order(m, routine, trial, level + 1, placed | 1U << index, best);
        }
}

/* Tiles pay if there are values of each of the two indices, and none of both. */
static bool shares_values(const model_nest *nest, int row, int column, int reduced) {
    bool of_rows = false, of_columns = false;
    for (const model_element *value = nest->values; value < nest->values + nest->value_count;
         value++) {
        if (has_index(value, row) && has_index(value, column))
            return false;
        of_rows |= has_index(value, row) && has_index(value, reduced);
        of_columns |= has_index(value, column) && has_index(value, reduced);
    }
    return of_rows && of_columns;
}

/* Even a tile of one row pays if all columns share the values along the reduced index, and those
 * are not side by side, as with the coordinates in an all-pairs force. */
static bool shares_records(const model *m, int routine, int column, int reduced) {
    const model_nest *nest = m->routines[routine].nest;
    bool apart = false;
    for (const model_element *value = nest->values; value < nest->values + nest->value_count;
         value++) {
        if (!has_index(value, reduced))
            continue;
        if (has_index(value, column))
            return false;
        apart |= value->axes[rank_of(m, routine, value->access) - 1].index != reduced;
    }
    return apart;
}

/* `row` may be -1. */
static void order_tiles(nest_method *method, int row, int column, int reduced) {
    const bool batched = method->depth == HYC_MAX_INDICES;
    for (int index = 0; batched && index < method->depth; index++)
        if (index != row && index != column && index != reduced)
            method->order[0] = index;
    int *tiled = method->order + batched;
    if (row >= 0)
        *tiled++ = row;
    tiled[0] = column;
    tiled[1] = reduced;
    method->tiled = true;
    method->has_rows = row >= 0;
}

/* The indices that the terms keep, if they are few and all keep the same; else 0. */
static unsigned find_kept_indices(const model_nest *nest) {
    if (nest->term_count == 0 || nest->term_count > MOST_TILED_TERMS || nest->has_args)
        return 0;
    for (int k = 0; k < nest->term_count; k++)
        if (nest->terms[k].indices != nest->terms[0].indices)
            return 0;
    return nest->terms[0].indices;
}

static void try_tiles(const model *m, int routine, nest_method *method) {
    const model_nest *nest = method->nest;
    const unsigned kept = find_kept_indices(nest), left_out = method->fixed & ~kept;
    if (!has_plain_subscripts(m, routine) || !kept || __builtin_popcount(left_out) != 1)
        return;
    const int reduced = __builtin_ctz(left_out), column = fastest_index(m, routine, nest->terms);
    for (int row = method->depth - 1; row >= 0 && !method->tiled; row--)
        if (row != column && row != reduced && shares_values(nest, row, column, reduced))
            order_tiles(method, row, column, reduced);
    if (method->depth == 2 && shares_records(m, routine, column, reduced))
        order_tiles(method, -1, column, reduced);
}

/* Whether the body reads a window that moves along memory with `column`, as a convolution does. */
static bool slides(const model *m, int routine, int column, unsigned reduced) {
    const model_routine *source = &m->routines[routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const movement moves = movement_of(m, routine, use);
        if (use->kind == USE_MEMORY && moves.along_row >> column & 1 && moves.all & reduced &&
            use->subscripts[rank_of(m, routine, use->access) - 1].form)
            return true;
    }
    return false;
}

static void try_columns(const model *m, int routine, nest_method *method) {
    const model_nest *nest = method->nest;
    const unsigned kept = find_kept_indices(nest), reduced = method->fixed & ~kept;
    if (!kept || !reduced)
        return;
    const int column = fastest_index(m, routine, nest->terms);
    int64_t points = 1;
    for (int index = 0; index < method->depth; index++)
        if (reduced >> index & 1)
            points *= is_short(m, &nest->ranges[index])
                          ? m->algorithm.sizes[nest->ranges[index].upper].value
                          : MOST_UNROLLED + 1;
    /* The first index may come in slices, so its count is never a constant. */
    const bool unrolls = points > 0 && points <= MOST_UNROLLED && !(reduced & 1);
    if (is_short(m, &nest->ranges[column]) || !(unrolls || slides(m, routine, column, reduced)))
        return;
    const unsigned groups[] = {kept & ~(1U << column), 1U << column, reduced};
    for (int group = 0, level = 0; group < 3; group++)
        for (int index = 0; index < method->depth; index++)
            if (groups[group] >> index & 1)
                method->order[level++] = index;
    method->strips = !unrolls;
    method->unrolled = unrolls ? __builtin_popcount(reduced) : 0;
}

/* As in a sparse matrix times a dense one: each ragged row sums into one row of cells. */
static void try_ragged_strips(const model *m, int routine, nest_method *method) {
    enum { ROW_AND_COLUMN = 0b101, COLUMN = 2 };
    if (method->depth != 3 || method->fixed != ROW_AND_COLUMN ||
        find_kept_indices(method->nest) != ROW_AND_COLUMN ||
        fastest_index(m, routine, method->nest->terms) != COLUMN)
        return;
    method->order[1] = COLUMN;
    method->order[2] = 1;
    method->strips = true;
}

static bool may_bundle(const nest_method *method) {
    const model_nest *nest = method->nest;
    if (!method->simd || method->tiled || method->strips || method->unrolled || method->depth < 2 ||
        nest->stores || !nest->term_count)
        return false;
    const int inner = method->order[method->depth - 1], outer = method->order[method->depth - 2];
    for (int k = 0; k < nest->term_count; k++)
        if (!has_index(&nest->terms[k], inner) || has_index(&nest->terms[k], outer))
            return false;
    return nest->ranges[inner].plain && nest->ranges[outer].plain;
}

/* Points whose checks only note a doubt may have to run again, so all that they give must go into
 * the lanes of totals. */
static bool may_gather(const model *m, int routine, const nest_method *method) {
    const model_nest *nest = method->nest;
    for (int k = 0; k < nest->term_count; k++)
        if (has_index(&nest->terms[k], method->order[method->depth - 1]))
            return false;
    return !method->simd && !method->strips && !method->unrolled && nest->term_count > 0 &&
           !nest->stores && !nest->has_args && !makes_calls(m, routine) &&
           !(m->algorithm.routines[routine].flags & HYC_HEAVY) &&
           hyc_appended_list(&m->algorithm.routines[routine]) < 0;
}

/* Whether the loop goes down columns, and along no row. */
static bool is_strided(const model *m, int routine, int index) {
    const model_routine *source = &m->routines[routine];
    bool any = false;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const movement moves = movement_of(m, routine, use);
        if (moves.along_row >> index & 1)
            return false;
        any |= moves.all >> index & 1;
    }
    return any;
}

nest_method choose_nest_method(const model *m, int routine) {
    const model_nest *nest = m->routines[routine].nest;
    const model_lockstep *lockstep = m->routines[routine].lockstep;
    nest_method method = {
        .nest = nest,
        .depth = nest->index_count,
        .order = {0, 1, 2, 3},
        .fixed = find_fixed_ranges(nest),
        .in_gangs = lockstep && !lockstep->lanes_are_kept,
    };
    /* What the body stores is not among the elements, so the spec's order is the best guess. */
    if (method.fixed == (1U << method.depth) - 1 && !nest->stores && !method.in_gangs) {
        if (!lockstep)
            try_tiles(m, routine, &method);
        if (!lockstep && !method.tiled)
            try_columns(m, routine, &method);
        if (!method.tiled && !method.strips && !method.unrolled)
            find_best_order(m, routine, method, 0, 0, &method);
    }
    if (!nest->stores && !lockstep)
        try_ragged_strips(m, routine, &method);
    const int inner = method.order[method.strips ? loops_around(&method, nest->terms) - 1
                                                 : method.depth - 1 - method.unrolled];
    /* Sparse rows are mostly short. */
    method.simd = has_no_checks_along(m, routine, 1U << inner) &&
                  (method.fixed >> inner & 1 || !nest->ranges[inner].reads);
    method.gathers = may_gather(m, routine, &method);
    method.bundled = !method.in_gangs && may_bundle(&method) && has_plain_subscripts(m, routine);
    method.strided = method.depth == 1 && is_strided(m, routine, 0);
    return method;
}

#include "generator/loops/nest_mapping.h"

#include "base/rules.h"

/* Each pass reads all the values again. */
enum { MOST_PASSES = 4 };

static int last_of(unsigned set) {
    int index = HYC_MAX_INDICES - 1;
    while (index >= 0 && !has(set, index))
        index--;
    return index;
}

static const model_routine *source_of(const mapping *map) {
    return &map->model->routines[routine_of(map)];
}

/* The index along which an element's neighbours in memory lie, or -1. */
static int nearest_index(const mapping *map, const model_element *element) {
    for (int axis = buffer_of(map, element->access)->rank - 1; axis >= 0; axis--)
        if (element->indices && element->axes[axis].index >= 0)
            return element->axes[axis].index;
    return -1;
}

int contiguous_index(const mapping *map, const model_element *element) {
    const int last = buffer_of(map, element->access)->rank - 1;
    if (!element->indices)
        return -1;
    for (int axis = 0; axis < last; axis++)
        if (element->axes[axis].index == element->axes[last].index)
            return -1;
    return element->axes[last].index;
}

static bool may_meet(const mapping *map, const model_element *a, const model_element *b) {
    if (a->access != b->access)
        return false;
    for (int axis = 0; axis < buffer_of(map, a->access)->rank; axis++)
        if (a->axes[axis].index < 0 && b->axes[axis].index < 0 &&
            a->axes[axis].literal != b->axes[axis].literal)
            return false;
    return true;
}

/* Whether each element would still have one value of the kept indices to itself. */
static bool has_room_for(const mapping *map, const model_element *term) {
    for (int k = 0; k < map->term_count; k++)
        if (map->terms[k]->indices != term->indices || may_meet(map, map->terms[k], term))
            return false;
    return true;
}

unsigned needs_of(const mapping *map, unsigned set) {
    unsigned needs = 0;
    for (int k = 0; k < map->nest->index_count; k++)
        if (has(set & ~map->boxed, k))
            needs |= map->nest->ranges[k].indices;
    return needs;
}

/* The nearest indices of the values that have an index in each of two sets. */
static unsigned nearest_indices(const mapping *map, unsigned some, unsigned others) {
    unsigned nearest = 0;
    for (int k = 0; k < map->nest->value_count; k++) {
        const model_element *value = &map->nest->values[k];
        const int index = nearest_index(map, value);
        if (index >= 0 && value->indices & some && value->indices & others)
            nearest |= 1u << index;
    }
    return nearest;
}

/* Appends a set to the order. `last` goes last unless another's range needs it. */
static int put_in_order(mapping *map, int place, unsigned set, int last) {
    if (!has(set, last) || has(needs_of(map, set), last))
        last = last_of(set);
    for (int k = 0; k < map->rank; k++)
        if (has(set, k) && k != last)
            map->order[place++] = k;
    if (last >= 0)
        map->order[place++] = last;
    return place;
}

/* Whether the host knows every range, and none depends on an index. */
static bool is_box(const mapping *map) {
    for (int k = 0; k < map->nest->index_count; k++)
        if (map->nest->ranges[k].reads || needs_of(map, 1u << k))
            return false;
    return true;
}

/* The index along which the first buffer that it writes lies in memory, or -1. */
static int written_index(const mapping *map) {
    if (map->term_count > 0)
        return nearest_index(map, map->terms[0]);
    for (int k = 0; k < map->routine->access_count; k++) {
        const hyc_mode mode = map->routine->accesses[k].mode;
        if (!hyc_writes(mode) || hyc_reduces(mode) || map->accesses[k].whole)
            continue;
        for (int axis = buffer_of(map, k)->rank - 1; axis >= 0; axis--)
            if (map->accesses[k].index_of_axis[axis] >= 0)
                return map->accesses[k].index_of_axis[axis];
    }
    return -1;
}

/* Another index along which a value that has `index` is contiguous, or -1. */
static int crossing_index(const mapping *map, int index) {
    for (int k = 0; k < map->nest->value_count; k++) {
        const int other = contiguous_index(map, &map->nest->values[k]);
        if (other >= 0 && other != index && has(map->nest->values[k].indices, index))
            return other;
    }
    return -1;
}

/* With nothing to reduce, lanes go along the written index. The rows are all the other indices
 * whose ranges are independent. */
static void map_points(mapping *map) {
    int last = written_index(map);
    if (last < 0 || has(needs_of(map, map->all), last))
        last = map->rank - 1;
    unsigned outer = 0;
    for (int k = 0; k < map->rank; k++)
        if (k != last && !needs_of(map, 1u << k))
            outer |= 1u << k;
    const int crossing = is_box(map) ? crossing_index(map, last) : -1;
    map->outer = put_in_order(map, 0, outer, crossing);
    put_in_order(map, map->outer, map->all & ~outer, last);
    map->along = true;
    if (crossing >= 0)
        map->method = BY_TURNS;
}

/* Tiles run the body at the points of a box that are outside the ranges too, and drop the terms. */
static bool may_run_outside(const mapping *map) {
    const model_routine *source = source_of(map);
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        if ((use->kind != USE_VALUE && use->kind != USE_TERM) ||
            map->routine->accesses[use->access].window.scale)
            return false;
    return true;
}

/* Whether it has the shape of a matrix product over its last two outer indices. */
static bool suits_tiles(const mapping *map) {
    if (map->outer < 2 || map->rank != map->outer + 1 || !is_box(map) || !is_pure(map) ||
        map->routine->flags & HYC_HEAVY || (map->boxed && !may_run_outside(map)))
        return false;
    const int i = map->order[map->outer - 2], j = map->order[map->outer - 1];
    bool with_i = false, with_j = false;
    for (int k = 0; k < map->nest->value_count; k++) {
        const unsigned indices = map->nest->values[k].indices;
        if (!has(indices, map->order[map->outer]))
            continue;
        if (has(indices, i) && has(indices, j))
            return false;
        with_i |= has(indices, i);
        with_j |= has(indices, j);
    }
    return with_i && with_j;
}

static const model_subscript *last_subscript(const mapping *map, const model_use *use) {
    return &use->subscripts[buffer_of(map, use->access)->rank - 1];
}

/* Whether a last subscript has the last outer and the last inner index, each with steps of 1. A
 * strip stores all its cells, so no index may be boxed. */
static bool suits_windows(const mapping *map) {
    if (map->outer < 1 || map->boxed || !is_box(map) || !is_pure(map))
        return false;
    const model_routine *source = source_of(map);
    const unsigned both = 1u << map->order[map->outer - 1] | 1u << map->order[map->rank - 1];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        if ((last_subscript(map, use)->unit_steps & both) == both)
            return true;
    return false;
}

/* Whether these indices only pick rows, as `c` does in `centres[c][d]`. Lanes along them would each
 * read another part of memory. */
static bool only_pick_rows(const mapping *map, unsigned set) {
    const model_routine *source = source_of(map);
    bool picks = false;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        if (last_subscript(map, use)->unit_steps & set)
            return false;
        picks |= use->subscripts[0].unit_steps & set;
    }
    return picks;
}

static void map_reduction(mapping *map, unsigned kept) {
    const unsigned reduced = map->all & ~kept;
    const unsigned nearest = nearest_indices(map, reduced, kept ? kept : reduced);
    map->reduces = true;
    map->outer = put_in_order(
        map, 0, kept, nearest & kept ? last_of(nearest & kept) : nearest_index(map, map->terms[0]));
    put_in_order(map, map->outer, reduced, last_of(nearest & reduced));
    map->shares = kept && !map->boxed && !nearest && nearest_indices(map, reduced, reduced) &&
                  !(needs_of(map, reduced) & kept) && !(map->routine->flags & HYC_HEAVY) &&
                  is_pure(map);
    map->along = nearest & reduced;
    /* Where the values do not tell, the body's own subscripts are taken to follow the loop. */
    map->across = nearest ? nearest & kept
                          : map->shares || map->outer > 1 || has(kept, map->rank - 1) ||
                                (kept && !needs_of(map, reduced) && only_pick_rows(map, reduced));
    if (suits_tiles(map))
        map->method = BY_TILES;
    else if (suits_windows(map))
        map->method = BY_WINDOWS;
}

/* Whether lanes go along a row whose length is read from a buffer. */
static bool is_ragged(const mapping *map) {
    const int last = map->order[map->rank - 1];
    return map->outer == map->rank - 1 && !map->across && !map->boxed &&
           needs_of(map, 1u << last) && map->nest->ranges[last].reads;
}

/* Boxes the kept indices whose ranges depend on kept ones. False if one needs another index, or has
 * a check, which a box might never reach. */
static bool box_kept(mapping *map, unsigned kept) {
    for (int k = 0; k < map->nest->index_count; k++) {
        const model_range *range = &map->nest->ranges[k];
        if (!has(kept, k) || !range->indices)
            continue;
        if (range->indices & ~kept || range->reads || source_of(map)->ranges[k].room_count > 0 ||
            map->nest->has_args)
            return false;
        map->boxed |= 1u << k;
    }
    return true;
}

/* False if the kept indices are not independent of the others. */
static bool map_pass(mapping *map) {
    const unsigned kept = map->term_count > 0 ? map->terms[0]->indices : map->all;
    if (kept == map->all)
        map_points(map);
    else if (box_kept(map, kept))
        map_reduction(map, kept);
    else
        return false;
    if (is_ragged(map))
        map->method = BY_RAGGED;
    if (map->nest->has_args) /* the others hold a total in a number's room */
        map->method = BY_ROWS;
    if (map->reads.count > 0)
        map->method = BY_GANGS;
    return true;
}

static mapping *add_pass(arena *memory, pass_list *passes, const model *m, int routine) {
    const model_nest *nest = m->routines[routine].nest;
    const int rank = nest->index_count > 0 ? nest->index_count : 1;
    mapping *map = ARENA_APPEND(memory, passes->items, passes->count);
    *map = (mapping){.model = m,
                     .nest = nest,
                     .accesses = m->routines[routine].accesses,
                     .routine = &m->algorithm.routines[routine],
                     .terms = ARENA_NEW(memory, const model_element *, nest->term_count + 1),
                     .rank = rank,
                     .all = (1u << rank) - 1,
                     .reads = find_staged_reads(memory, m, routine),
                     .order = {0, 1, 2, 3}};
    return map;
}

pass_list map_nest(arena *memory, const model *m, int routine) {
    const model_nest *nest = m->routines[routine].nest;
    pass_list passes = {};
    add_pass(memory, &passes, m, routine);
    for (const model_element *term = nest->terms; term < nest->terms + nest->term_count; term++) {
        int k = 0;
        while (k < passes.count && !has_room_for(&passes.items[k], term))
            k++;
        mapping *map = k < passes.count ? &passes.items[k] : add_pass(memory, &passes, m, routine);
        map->terms[map->term_count++] = term;
    }
    bool mapped = passes.count <= (is_pure(passes.items) ? MOST_PASSES : 1);
    for (int k = 0; k < passes.count && mapped; k++)
        mapped = map_pass(&passes.items[k]);
    if (mapped)
        return passes;

    passes = (pass_list){};
    mapping *map = add_pass(memory, &passes, m, routine);
    map->method = BY_COPIES;
    for (int k = 0; k < nest->term_count; k++)
        map->terms[map->term_count++] = &nest->terms[k];
    return passes;
}

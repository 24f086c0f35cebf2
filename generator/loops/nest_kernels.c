/* A nest as a structure, from which <hycuda/nests/launch.cuh> makes kernels. This chooses the
 * method from the nest's form, and the order of its indices from their places in subscripts. */
#include "generator/loops/nests.h"

#include <string.h>

/* A body of at most this many characters, blanks aside, is unrolled. */
enum { BRIEF_BODY = 320 };

static const char *const spellings[HYC_MAX_INDICES] = {"hyc_p.at[0]", "hyc_p.at[1]", "hyc_p.at[2]",
                                                       "hyc_p.at[3]"};

/* How a nest is laid over threads; <hycuda/nests/description.cuh> explains the members. */
typedef struct mapping {
    const model *model;
    const model_nest *nest;
    const hyc_routine *routine;
    int rank;     /* a nest with no index gets one, with a single value */
    unsigned all; /* its indices, as a set */
    bool copies, tiles;
    int order[HYC_MAX_INDICES], outer;
    bool reduces, along, across, shares;
} mapping;

static bool has(unsigned set, int index) {
    return index >= 0 && set >> index & 1;
}

static int last_of(unsigned set) {
    int index = HYC_MAX_INDICES - 1;
    while (index >= 0 && !has(set, index))
        index--;
    return index;
}

static const hyc_buffer *buffer_of(const mapping *map, int access) {
    return &map->model->algorithm.buffers[map->routine->accesses[access].buffer];
}

/* The index along which an element's neighbours in memory lie, or -1. */
static int nearest_index(const mapping *map, const model_element *element) {
    for (int axis = buffer_of(map, element->access)->rank - 1; axis >= 0; axis--)
        if (element->indices && element->axes[axis].index >= 0)
            return element->axes[axis].index;
    return -1;
}

/* The index whose next value is the very next element, or -1. */
static int contiguous_index(const mapping *map, const model_element *element) {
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

/* Whether each element that the terms fold into has one value of the kept indices to itself. */
static bool terms_are_apart(const mapping *map) {
    const model_element *terms = map->nest->terms;
    for (int k = 1; k < map->nest->term_count; k++) {
        if (terms[k].indices != terms[0].indices)
            return false;
        for (int other = 0; other < k; other++)
            if (may_meet(map, &terms[k], &terms[other]))
                return false;
    }
    return true;
}

/* The indices that the ranges of those in `set` depend on. */
static unsigned needs_of(const mapping *map, unsigned set) {
    unsigned needs = 0;
    for (int k = 0; k < map->nest->index_count; k++)
        if (has(set, k))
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

/* With nothing to reduce, lanes go along the index that is last in subscripts. The rows are all the
 * other indices whose ranges are independent. */
static void map_points(mapping *map) {
    int last = map->nest->term_count > 0 ? nearest_index(map, map->nest->terms) : map->rank - 1;
    if (last < 0 || has(needs_of(map, map->all), last))
        last = map->rank - 1;
    unsigned outer = 0;
    for (int k = 0; k < map->rank; k++)
        if (k != last && !needs_of(map, 1u << k))
            outer |= 1u << k;
    map->outer = put_in_order(map, 0, outer, -1);
    put_in_order(map, map->outer, map->all & ~outer, last);
    map->along = true;
}

static bool is_pure(const mapping *map) {
    return !map->nest->stores && !map->nest->scatters;
}

/* Whether it has the shape of a matrix product over its last two outer indices. */
static bool suits_tiles(const mapping *map) {
    if (map->outer < 2 || map->rank != map->outer + 1 || needs_of(map, map->all) || !is_pure(map) ||
        map->routine->flags & HYC_HEAVY)
        return false;
    for (int k = 0; k < map->rank; k++)
        if (map->nest->ranges[k].reads)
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

static void map_reduction(mapping *map, unsigned kept) {
    const unsigned reduced = map->all & ~kept;
    const unsigned nearest = nearest_indices(map, reduced, kept ? kept : reduced);
    map->reduces = true;
    map->outer = put_in_order(map, 0, kept,
                              nearest & kept ? last_of(nearest & kept)
                                             : nearest_index(map, map->nest->terms));
    put_in_order(map, map->outer, reduced, last_of(nearest & reduced));
    map->shares = kept && !nearest && nearest_indices(map, reduced, reduced) &&
                  !(needs_of(map, reduced) & kept) && !(map->routine->flags & HYC_HEAVY) &&
                  is_pure(map);
    map->along = nearest & reduced;
    /* Where the values do not tell, the body's own subscripts are taken to follow the loop. */
    map->across =
        nearest ? nearest & kept : map->shares || map->outer > 1 || has(kept, map->rank - 1);
    map->tiles = suits_tiles(map);
}

static mapping map_nest(const model *m, int routine) {
    const model_nest *nest = m->routines[routine].nest;
    mapping map = {.model = m, .nest = nest, .routine = &m->algorithm.routines[routine]};
    map.rank = nest->index_count > 0 ? nest->index_count : 1;
    map.all = (1u << map.rank) - 1;
    const unsigned kept = nest->term_count > 0 ? nest->terms[0].indices : map.all;
    if (!terms_are_apart(&map) || (kept != map.all && needs_of(&map, kept)))
        map.copies = true;
    else if (kept == map.all)
        map_points(&map);
    else
        map_reduction(&map, kept);
    return map;
}

static bool is_brief(const mapping *map, const char *body) {
    size_t length = 0;
    for (; *body; body++)
        length += !strchr(" \t\n", *body);
    return length <= BRIEF_BODY && !(map->routine->flags & HYC_HEAVY);
}

static void set_truth(scope *item, const char *name, bool value) {
    set_text(item, name, "%s", value ? "true" : "false");
}

/* Whether lanes go along a row whose length is read from a buffer. */
static bool is_ragged(const mapping *map) {
    const int last = map->order[map->rank - 1];
    return map->outer == map->rank - 1 && !map->across && needs_of(map, 1u << last) &&
           map->nest->ranges[last].reads;
}

static void describe_form(scope *item, const mapping *map) {
    set_text(item, "method", "%s",
             map->copies      ? "copies"
             : map->tiles     ? "tiles"
             : is_ragged(map) ? "ragged"
                              : "rows");
    set_text(item, "rank", "%d", map->rank);
    set_text(item, "outer", "%d", map->outer);
    set_truth(item, "pure", is_pure(map));
    set_truth(item, "reduces", map->reduces);
    set_truth(item, "along", map->along);
    set_truth(item, "across", map->across);
    set_truth(item, "shares", map->shares);
    for (int k = 0; k < map->rank; k++) {
        append_text(item, "order", ", ", "%d", map->copies ? k : map->order[k]);
        append_text(item, "depends", ", ", "%u", needs_of(map, 1u << k));
    }
}

static void describe_ranges(scope *item, const mapping *map) {
    const char *earlier = "";
    unsigned reading = 0;
    for (int k = 0; k < map->rank; k++) {
        const bool absent = k >= map->nest->index_count;
        const bool reads = !absent && map->nest->ranges[k].reads;
        scope *range = add_item(item, "ranges");
        set_text(range, "index", "%d", k);
        set_text(range, "earlier", "%s", earlier);
        set_text(range, "qualifiers", "%s",
                 reads ? "__device__ __forceinline__" : "HYC_NEST_INLINE");
        set_flag(range, "absent", absent);
        set_flag(range, "sliced", !absent && k == 0 && map->nest->ranges[0].plain);
        reading |= (unsigned)reads << k;
        if (!absent)
            earlier = scope_format(item, "%s, %s", earlier, spellings[k]);
    }
    set_text(item, "indices", "%s", earlier);
    set_text(item, "reading", "%u", reading);
}

static scope *add_element(const loop_writer *writer, scope *item, int routine,
                          const model_element *element, const char *list, const char *label) {
    scope *added = add_item(item, "elements");
    set_text(added, "label", "%s", label);
    set_text(added, "name", "%s", element_name(writer, routine, element));
    set_text(added, "offset", "%s", element_offset(writer, routine, element, spellings));
    set_flag(added, "has_table", false);
    append_text(item, list, ", ", "%s", label);
    return added;
}

/* What the method of copies needs of a term. The first term of an operand that `stores` sets all of
 * it to the identity. */
static void describe_table(const loop_writer *writer, scope *added, const mapping *map, int term) {
    const model_element *element = &map->nest->terms[term];
    const hyc_access *access = &map->routine->accesses[element->access];
    const hyc_buffer *buffer = buffer_of(map, element->access);
    set_flag(added, "has_table", true);
    for (int k = 0; k < map->rank; k++) {
        const char *extent = "0";
        for (int axis = 0; axis < buffer->rank && has(element->indices, k); axis++)
            if (element->axes[axis].index == k)
                extent = size_value(writer, buffer->extents[axis]);
        append_text(added, "extents", ", ", "%s", extent);
    }

    bool blanks = access->stores;
    for (int other = 0; other < term; other++)
        blanks &= map->nest->terms[other].access != element->access;
    const bool sliced = access->view == HYC_ROW;
    set_text(added, "blank_count", "%s", !blanks ? "0" : sliced ? "hyc_run->count" : "1");
    for (int axis = sliced; axis < buffer->rank && blanks && access->view != HYC_SINGLE; axis++)
        append_text(added, "blank_count", " * ", "%s", size_value(writer, buffer->extents[axis]));
}

static void describe_elements(const loop_writer *writer, scope *item, const mapping *map,
                              int chain) {
    const int routine = nest_of_chain(map->model, chain);
    set_list(item, "elements");
    set_text(item, "values", "%s", "");
    set_text(item, "terms", "%s", "");
    for (int k = 0; k < map->nest->value_count; k++) {
        const model_element *value = &map->nest->values[k];
        scope *added = add_element(writer, item, routine, value, "values",
                                   scope_format(item, "hyc_value_%d", k));
        set_text(added, "base", "Value<%s, %u, %d>", element_type(writer, routine, value),
                 value->indices, contiguous_index(map, value));
    }
    for (int k = 0; k < map->nest->term_count; k++) {
        const model_element *term = &map->nest->terms[k];
        scope *added =
            add_element(writer, item, routine, term, "terms", scope_format(item, "hyc_term_%d", k));
        set_text(added, "base", "Term<HYC_%s, %s, %u, %s>", element_op(writer, routine, term),
                 element_type(writer, routine, term), term->indices,
                 map->routine->accesses[term->access].stores ? "true" : "false");
        set_text(added, "operand", "%d",
                 map->model->chain_members[chain].operands[0][term->access]);
        if (map->copies)
            describe_table(writer, added, map, k);
    }
}

/* Of the arrays whose lengths are not fixed, for guesses at ranges that read buffers. */
static void describe_first_extents(const loop_writer *writer, scope *item, const mapping *map) {
    set_text(item, "first_extents", "%s", "");
    for (int k = 0; k < map->routine->access_count; k++) {
        const hyc_buffer *buffer = buffer_of(map, k);
        if (map->routine->accesses[k].view != HYC_SINGLE &&
            !map->model->sizes[buffer->extents[0]].constant)
            append_text(item, "first_extents", ", ", "%s", size_value(writer, buffer->extents[0]));
    }
}

char *write_gpu_nest(loop_writer *writer, int chain) {
    const model *m = writer->model;
    const int routine = nest_of_chain(m, chain);
    const mapping map = map_nest(m, routine);
    scope *item = scope_inside(writer->names);
    set_text(item, "number", "%d", chain);
    set_text(item, "routine", "%s", map.routine->name);
    set_text(item, "routine_number", "%d", routine);
    set_truth(item, "brief", is_brief(&map, m->routines[routine].body.text));
    describe_form(item, &map);
    describe_ranges(item, &map);
    describe_elements(writer, item, &map, chain);
    describe_first_extents(writer, item, &map);
    return fill_skeleton(item, "nests/kernels.cu.in");
}

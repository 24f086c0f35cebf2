/* A nest as a structure, from which <hycuda/nests/launch.cuh> makes kernels. */
#include "base/rules.h"
#include "generator/loops/candidates.h"
#include "generator/loops/interior.h"
#include "generator/loops/nest_body.h"
#include "generator/loops/nest_mapping.h"
#include "generator/loops/nests.h"

static const char *const spellings[HYC_MAX_INDICES] = {"hyc_p.at[0]", "hyc_p.at[1]", "hyc_p.at[2]",
                                                       "hyc_p.at[3]"};

static const char *const method_names[] = {
    [BY_ROWS] = "rows",       [BY_RAGGED] = "ragged", [BY_TILES] = "tiles",  [BY_TURNS] = "turns",
    [BY_WINDOWS] = "windows", [BY_GANGS] = "gangs",   [BY_COPIES] = "copies"};

static void set_truth(scope *item, const char *name, bool value) {
    set_text(item, name, "%s", value ? "true" : "false");
}

/* Each value and term is within its buffer, so every extent that the index subscripts bounds it. */
static void bound_box(const loop_writer *writer, scope *box, const mapping *map, int index,
                      const model_element *elements, int count) {
    for (const model_element *element = elements; element < elements + count; element++) {
        const hyc_buffer *buffer = buffer_of(map, element->access);
        for (int axis = 0; axis < buffer->rank && has(element->indices, index); axis++)
            if (element->axes[axis].index == index)
                append_text(box, "extents", ", ", "%s", size_value(writer, buffer->extents[axis]));
    }
}

static void describe_boxes(const loop_writer *writer, scope *item, const mapping *map) {
    set_text(item, "boxed", "%u", map->boxed);
    set_list(item, "boxes");
    for (int k = 0; k < map->rank; k++) {
        if (!has(map->boxed, k))
            continue;
        scope *box = add_item(item, "boxes");
        set_text(box, "index", "%d", k);
        bound_box(writer, box, map, k, map->nest->values, map->nest->value_count);
        bound_box(writer, box, map, k, map->nest->terms, map->nest->term_count);
    }
}

static void describe_form(scope *item, const mapping *map) {
    set_text(item, "method", "%s", method_names[map->method]);
    set_text(item, "terms", "%s", "");
    for (int k = 0; k < map->term_count; k++)
        append_text(item, "terms", ", ", "hyc_term_%d", (int)(map->terms[k] - map->nest->terms));
    set_text(item, "rank", "%d", map->rank);
    set_text(item, "outer", "%d", map->outer);
    set_truth(item, "is_counted", map->routine->flags & HYC_LISTS);
    set_truth(item, "pure", is_pure(map));
    set_truth(item, "reduces", map->reduces);
    set_truth(item, "along", map->along);
    set_truth(item, "across", map->across);
    set_truth(item, "shares", map->shares);
    for (int k = 0; k < map->rank; k++) {
        append_text(item, "order", ", ", "%d", map->order[k]);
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
    set_flag(added, "arg", false);
    append_text(item, list, ", ", "%s", label);
    return added;
}

static void add_value(const loop_writer *writer, scope *item, const mapping *map,
                      const model_element *value, const char *list, const char *label) {
    const int routine = routine_of(map);
    set_text(add_element(writer, item, routine, value, list, label), "base", "Value<%s, %u, %d>",
             element_memory_type(writer, routine, value), value->indices,
             contiguous_index(map, value));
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

    bool blanks = access->stores && !element->arg_of;
    for (int other = 0; other < term; other++)
        blanks &= map->nest->terms[other].access != element->access;
    const bool sliced = access->view == HYC_ROW;
    set_text(added, "blank_count", "%s", !blanks ? "0" : sliced ? "hyc_run->count" : "1");
    for (int axis = sliced; axis < buffer->rank && blanks && access->view != HYC_SINGLE; axis++)
        append_text(added, "blank_count", " * ", "%s", size_value(writer, buffer->extents[axis]));
}

/* Unless one thread finds each winner, candidates gather in a ballot. */
static void describe_arg(const loop_writer *writer, scope *item, scope *added, const mapping *map,
                         const model_element *term) {
    const int routine = routine_of(map);
    const bool stores = term->is_sole && map->method != BY_COPIES;
    const bool sliced = map->routine->accesses[term->access].view == HYC_ROW;
    const hyc_buffer *buffer = buffer_of(map, term->access);
    describe_candidate(writer, added, routine, term, spellings);
    set_text(added, "rules", "hyc_rules_%d", term->access);
    set_text(added, "base", "ArgTerm<hyc_rules_%d, %u, %s>", term->access, term->indices,
             stores ? "true" : "false");
    if (!is_first_of_buffer(map->nest, term))
        return;
    add_view(item, "candidates", added);
    if (stores)
        return;
    scope *ballot = add_view(item, "ballots", added);
    const hyc_algorithm *algorithm = &map->model->algorithm;
    const int count = hyc_count_of(algorithm, map->routine->accesses[term->access].buffer);
    set_text(ballot, "count_type", "%s",
             count < 0 ? "int64_t" : map->model->buffers[count].type_name);
    if (sliced)
        set_text(ballot, "rows", "hyc_run->first, hyc_run->count");
    else
        set_text(ballot, "rows", "0, hyc_run->sizes[%d]",
                 hyc_capacity_of(algorithm, buffer->extents[0]));
    append_text(ballot, "rows", ", ", "hyc_run->sizes[%d], 1", buffer->extents[0]);
    for (int axis = 1; axis < buffer->rank; axis++)
        append_text(ballot, "rows", " * ", "hyc_run->sizes[%d]", buffer->extents[axis]);
}

static void describe_elements(const loop_writer *writer, scope *item, const mapping *map,
                              int chain) {
    const int routine = nest_of_chain(map->model, chain);
    set_list(item, "elements");
    set_list(item, "candidates");
    set_list(item, "ballots");
    set_text(item, "values", "%s", "");
    set_text(item, "all_terms", "%s", "");
    set_text(item, "reads", "%s", "");
    for (int k = 0; k < map->nest->value_count; k++)
        add_value(writer, item, map, &map->nest->values[k], "values",
                  scope_format(item, "hyc_value_%d", k));
    for (int k = 0; k < map->reads.count; k++)
        add_value(writer, item, map, &map->reads.items[k], "reads",
                  scope_format(item, "hyc_read_%d", k));
    for (int k = 0; k < map->nest->term_count; k++) {
        const model_element *term = &map->nest->terms[k];
        scope *added = add_element(writer, item, routine, term, "all_terms",
                                   scope_format(item, "hyc_term_%d", k));
        set_text(added, "base", "Term<HYC_%s, %s, %u, %s>", element_op(writer, routine, term),
                 element_type(writer, routine, term), term->indices,
                 map->routine->accesses[term->access].stores ? "true" : "false");
        set_text(added, "operand", "%d",
                 map->model->chain_members[chain].operands[0][term->access]);
        if (term->arg_of)
            describe_arg(writer, item, added, map, term);
        if (map->method == BY_COPIES)
            describe_table(writer, added, map, k);
    }
}

static void describe_folded(scope *item, const mapping *map, int routine) {
    set_list(item, "folded");
    for (int k = 0; k < map->routine->access_count; k++)
        if (is_folded(map->model, routine, k))
            set_text(add_item(item, "folded"), "name", "%s", buffer_of(map, k)->name);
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

/* An empty buffer has no subscript to guess. */
static void describe_emptiness(const loop_writer *writer, scope *item, const mapping *map) {
    set_text(item, "has_elements", "true");
    for (int k = 0; k < map->routine->access_count; k++) {
        const hyc_buffer *buffer = buffer_of(map, k);
        for (int axis = 0; axis < buffer->rank && map->routine->accesses[k].view != HYC_SINGLE;
             axis++)
            append_text(item, "has_elements", " && ", "%s > 0",
                        size_value(writer, buffer->extents[axis]));
    }
}

/* Whether the two staged factors are the only values of i or j, and are one buffer's elements with
 * those indices exchanged. */
static bool is_symmetric(const mapping *map, const model_element *first,
                         const model_element *last) {
    const int i = map->order[map->outer - 2], j = map->order[map->outer - 1];
    const model_element *values = map->nest->values;
    for (const model_element *value = values; value < values + map->nest->value_count; value++)
        if (value != first && value != last && value->indices & (1u << i | 1u << j))
            return false;
    model_element mirrored = *first;
    for (model_axis *axis = mirrored.axes;
         axis < mirrored.axes + buffer_of(map, first->access)->rank; axis++)
        axis->index = axis->index == i ? j : axis->index == j ? i : axis->index;
    return !map->boxed && is_same_element(&mirrored, last);
}

/* Tiles take a product apart if it has one value of i and k, and its last factor is the only value
 * of j; or the other way round. */
static void describe_factors(scope *item, const mapping *map, product found) {
    set_text(item, "factors", "%s", "");
    set_truth(item, "scales", false);
    set_truth(item, "mirrors", false);
    if (map->method != BY_TILES || !found.last)
        return;
    const unsigned tiled = 1u << map->order[map->outer - 2] | 1u << map->order[map->outer - 1];
    const int k = map->order[map->outer];
    const model_element *values = map->nest->values, *first = nullptr;
    for (const model_element *value = values; value < values + map->nest->value_count; value++) {
        if (value == found.last)
            continue;
        const bool is_staged = value->indices & tiled && has(value->indices, k);
        if (value->indices & found.last->indices & tiled || (is_staged && first))
            return;
        first = is_staged ? value : first;
    }
    if (!first)
        return;
    /* Tiles need two staged values, so the last factor is the other. */
    set_text(item, "factors", "hyc_value_%d, hyc_value_%d", (int)(first - values),
             (int)(found.last - values));
    set_truth(item, "scales", found.scales);
    set_truth(item, "mirrors", is_symmetric(map, first, found.last));
}

static void describe_slid(scope *item, const mapping *map) {
    const model_use *use = find_slid_use(map->model, routine_of(map));
    set_text(item, "slid", "%s", use ? buffer_of(map, use->access)->name : "");
    if (!use)
        return;
    const int last = buffer_of(map, use->access)->rank - 1;
    unsigned leading = 0;
    for (int axis = 0; axis < last; axis++)
        leading |= use->subscripts[axis].indices;
    set_text(item, "slid_steps", "%u", use->subscripts[last].unit_steps);
    set_text(item, "slid_leading", "%u", leading);
}

char *write_gpu_nest(loop_writer *writer, int chain) {
    const model *m = writer->model;
    const int routine = nest_of_chain(m, chain);
    const pass_list passes = map_nest(&writer->arena, m, routine);
    scope *item = scope_inside(writer->names);
    set_text(item, "number", "%d", chain);
    set_text(item, "routine", "%s", passes.items->routine->name);
    set_text(item, "routine_number", "%d", routine);
    set_truth(item, "brief", is_brief(m, routine));
    set_truth(item, "branches", may_branch(writer, routine));
    set_truth(item, "guesses", may_guess(writer, routine));
    describe_ranges(item, passes.items);
    describe_elements(writer, item, passes.items, chain);
    describe_folded(item, passes.items, routine);
    describe_slid(item, passes.items);
    describe_first_extents(writer, item, passes.items);
    describe_emptiness(writer, item, passes.items);
    for (int k = 0; k < passes.count; k++) {
        scope *pass = add_item(item, "passes");
        set_text(pass, "pass", "%d", k);
        describe_form(pass, &passes.items[k]);
        describe_boxes(writer, pass, &passes.items[k]);
        describe_factors(pass, &passes.items[k], find_product(writer, routine));
    }
    return fill_skeleton(item, "nests/kernels.cu.in");
}

/* The CPU's loop for each body and each chain, and the table of chains. */
#include "base/rules.h"
#include "generator/describe.h"
#include "generator/loops/cpu_bodies.h"
#include "generator/loops/describe.h"
#include "generator/loops/gangs.h"
#include "generator/loops/loops.h"
#include "generator/loops/nests.h"

/* An index at the start of a segment. With four, the first two share the segment's outer one. */
static const char *index_in_segment(const loop_writer *writer, const hyc_routine *shape,
                                    int index) {
    static const char *const from_last[] = {"hyc_part.inner", "hyc_part.middle", "hyc_part.outer"};
    if (shape->rank < HYC_MAX_INDICES || index > 1)
        return from_last[shape->rank - 1 - index];
    return scope_format(writer->names, "hyc_part.outer %c %s", index ? '%' : '/',
                        size_value(writer, shape->bounds[1]));
}

/* Of the first subscript along a row that has one; else 0. */
static int find_period(const model *m, const loop *loop) {
    for (int member = 0; member < loop->member_count; member++) {
        const int routine = loop->members->routines[member];
        const model_routine *source = &m->routines[routine];
        for (int k = 0; k < source->use_count && !source->lockstep; k++) {
            const int buffer =
                m->algorithm.routines[routine].accesses[source->uses[k].access].buffer;
            const int period =
                source->uses[k].subscripts[m->algorithm.buffers[buffer].rank - 1].period;
            if (period)
                return period;
        }
    }
    return 0;
}

static bool has_margins(const model *m, int routine) {
    return m->routines[routine].has_margins || m->routines[routine].borders.count > 0;
}

/* The last arguments of hyc_inside_of. */
static const char *spell_margins(const loop_writer *writer, const loop *loop) {
    const hyc_routine *shape = loop_shape(writer->model, loop);
    const char *text = "true";
    for (int k = 0; k < shape->rank; k++) {
        model_margins margins = {};
        for (int member = 0; member < loop->member_count; member++) {
            const model_routine *source = &writer->model->routines[loop->members->routines[member]];
            margins = wider_margins(margins, source->cpu_margins[k]);
            margins = wider_margins(margins, source->borders.margins[k]);
        }
        const char *at = index_in_segment(writer, shape, k);
        const char *end = margins.end == 0
                              ? "HYC_UNBOUNDED"
                              : scope_format(writer->names, "%s - %d",
                                             size_value(writer, shape->bounds[k]), margins.end);
        text = k == shape->rank - 1
                   ? scope_format(writer->names, "%s, %d, %s", text, margins.start, end)
                   : scope_format(writer->names, "%s && %s >= %d && %s < %s", text, at,
                                  margins.start, at, end);
    }
    return text;
}

static bool any_member(const model *m, const loop *loop, bool test(const model *m, int routine)) {
    for (int member = 0; member < loop->member_count; member++)
        if (test(m, loop->members->routines[member]))
            return true;
    return false;
}

static const char *cpu_argument(const hyc_access *access) {
    switch (kind_of(access)) {
    case ROW:
        return "hyc_row_${name}";
    case WHOLE:
    case CELLS:
        return "hyc_at_${name}";
    default:
        return hyc_writes(access->mode) ? "&hyc_value_${name}" : "hyc_value_${name}";
    }
}

/* Only a loop of one member can have one. */
static bool has_gangs(const model *m, const loop *loop) {
    return m->routines[loop->members->routines[0]].lockstep;
}

/* The phases before the last, which is the way's own loop. */
static void add_gang(const loop_writer *writer, scope *way, const loop *loop) {
    if (!has_gangs(writer->model, loop))
        return;
    describe_gang(writer, add_item(way, "gang"), loop->members->routines[0]);
}

/* How a point's last two indices follow from those of its segment. */
typedef struct point_form {
    const char *past_row, *column;
} point_form;

static const point_form in_row = {"", "hyc_part.inner + hyc_along"};
static const point_form joined = {" + hyc_rows_into(hyc_part, hyc_along)",
                                  "hyc_inner_at(hyc_part, hyc_along)"};
static const point_form by_rows = {" + hyc_row", "hyc_across"};

/* One loop over a segment's points. */
static scope *add_way(const loop_writer *writer, scope *item, const char *list, const loop *loop,
                      point_form form) {
    const hyc_routine *shape = loop_shape(writer->model, loop);
    scope *way = add_item(item, list);
    for (int member = 0; member < loop->member_count; member++)
        add_member(writer, way, loop, member, cpu_argument);
    set_list(way, "gang");
    set_text(way, "indices", "%s", "");
    for (int k = 0; k < shape->rank; k++)
        append_text(way, "indices", "", ", %s%s",
                    k == shape->rank - 1 ? form.column : index_in_segment(writer, shape, k),
                    k == shape->rank - 2 ? form.past_row : "");
    return way;
}

/* Whether it is bound by its elements' loads and stores. */
static bool is_streaming(const model *m, const loop *loop) {
    return !any_member(m, loop, is_costly) && !any_member(m, loop, has_margins) &&
           !has_gangs(m, loop) && !find_period(m, loop) && !has_kind(loop, CELLS);
}

static bool runs_in_blocks(const model *m, const loop *loop) {
    return is_streaming(m, loop) && loop_shape(m, loop)->rank == 1 && has_kind(loop, TOTAL) &&
           !has_kind(loop, ROW) && !is_ordered(loop);
}

/* A segment may have an inside, which is away from the margins and is made of whole periods or
 * blocks. Its other points are its edges. Otherwise short rows are joined. */
static void describe_ways(const loop_writer *writer, scope *item, const loop *loop) {
    const model *m = writer->model;
    const int period = find_period(m, loop);
    const bool in_blocks = runs_in_blocks(m, loop);
    const bool has_edges = period || in_blocks || any_member(m, loop, has_margins);
    const bool joins = !has_edges && loop_shape(m, loop)->rank > 1;
    set_text(item, "margin", "%*s", has_edges || joins ? 12 : 8, "");
    set_text(item, "period", "%.0d", period);
    set_flag(item, "in_blocks", in_blocks);
    set_text(item, "points",
             period                  ? "HYC_FOR_PERIODS"
             : in_blocks             ? "HYC_FOR_BLOCKS"
             : has_kind(loop, CELLS) ? "HYC_FOR_FOLDING_POINTS"
                                     : "HYC_FOR_POINTS");
    set_text(item, "slot",
             in_blocks   ? "hyc_within"
             : has_edges ? "hyc_skipped + hyc_along"
                         : "hyc_along");
    set_text(item, "inside", "true");
    set_flag(item, "at_edges", false);
    set_list(item, "edges");
    set_list(item, "joined");
    add_gang(writer, add_way(writer, item, "in_row", loop, in_row), loop);
    if (has_edges) {
        set_text(item, "margins", "%s, %s",
                 period      ? "hyc_period_length"
                 : in_blocks ? "HYC_BLOCK"
                             : "1",
                 spell_margins(writer, loop));
        scope *edges = add_way(writer, item, "edges", loop, in_row);
        set_text(edges, "inside", "false");
        set_text(edges, "slot", in_blocks ? "hyc_nth" : "hyc_along");
        set_flag(edges, "at_edges", true);
    } else if (joins && has_kind(loop, CELLS) && !has_gangs(m, loop)) {
        set_text(item, "shortest", "HYC_SHORT_ROW");
        set_text(add_way(writer, item, "joined", loop, by_rows), "points", "HYC_FOR_FOLDING_ROWS");
    } else if (joins) {
        set_text(item, "shortest", "%s",
                 any_member(m, loop, computes_with_indices)
                     ? "hyc_maths ? HYC_SHORT_ROW : HYC_THIN_ROW"
                     : "HYC_SHORT_ROW");
        add_gang(writer, add_way(writer, item, "joined", loop, joined), loop);
    }
}

static void describe_operand(scope *item, scope *operand, operand_kind kind, bool loaded,
                             bool stored) {
    set_flag(operand, "has_value", kind == ELEMENT || kind == TOTAL || kind == ITEM);
    set_flag(operand, "loaded_element", kind == ELEMENT && loaded);
    set_flag(operand, "stored_element", kind == ELEMENT && stored);
    if (kind == TOTAL)
        add_view(item, "totals", operand);
    if (kind == ELEMENT && loaded && stored)
        add_view(item, "updates", operand);
    if (kind == ELEMENT && (loaded || stored))
        add_view(item, "fetched", operand);
    if (kind == ITEM)
        add_view(item, "items", operand);
    if (kind == TOTAL || kind == SINGLE || kind == ITEM || kind == TALLY ||
        (kind == ELEMENT && !loaded && !stored))
        return;
    add_view(item, "pointers", operand);
    set_text(operand, "side", "%s", stored ? "to" : "from");
    set_text(operand, "pointee", "%s",
             fill_template(operand, kind == CELLS ? "HYC_CELL(${op}, ${type})"
                                    : stored      ? "${type}"
                                                  : "const ${type}"));
}

/* The length of a row that is short enough for HYC_FOR_COLUMNS, or 0. */
static int count_columns(const model *m, const hyc_access *operand, int rank) {
    enum { MOST_COLUMNS = 16 };
    const hyc_buffer *buffer = &m->algorithm.buffers[operand->buffer];
    int64_t columns = kind_of(operand) == ROW && rank > 0 && buffer->type.bytes;
    for (int axis = rank; columns && axis < buffer->rank; axis++) {
        const hyc_size *extent = &m->algorithm.sizes[buffer->extents[axis]];
        const bool few = extent->rule == HYC_SIZE_CONSTANT && extent->value <= MOST_COLUMNS;
        columns *= few ? extent->value : 0;
    }
    return columns <= MOST_COLUMNS ? (int)columns : 0;
}

static void describe_planes(scope *item, scope *operand, int columns, usage use) {
    set_flag(operand, "in_planes", columns > 0);
    set_text(operand, "columns", "%d", columns);
    if (columns > 0 && is_loaded(use))
        add_view(item, "loaded_planes", operand);
    if (columns > 0 && use.writers)
        add_view(item, "stored_planes", operand);
}

/* Returns the length of the longest segment. */
static const char *describe_operands(loop_writer *writer, scope *item, const loop *loop) {
    static const char *const lists[] = {"operands",      "pointers",      "updates", "totals",
                                        "loaded_planes", "stored_planes", "items",   "fetched"};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(item, lists[k]);
    const usage *uses = find_usage(writer, loop, HYC_CPU_BODY);
    const int rank = loop_shape(writer->model, loop)->rank;
    bool has_planes = false;
    for (int k = 0; k < loop->operand_count; k++) {
        const operand_kind kind = kind_of(&loop->operands[k]);
        const bool in_register = kind == ELEMENT && loop->register_only && loop->register_only[k];
        const int columns = has_gangs(writer->model, loop)
                                ? 0
                                : count_columns(writer->model, &loop->operands[k], rank);
        scope *operand = add_operand(writer, item, "operands", loop, k, uses);
        describe_operand(item, operand, kind, is_loaded(uses[k]), uses[k].writers && !in_register);
        describe_planes(item, operand, columns, uses[k]);
        has_planes |= columns > 0;
    }
    return has_gangs(writer->model, loop)              ? "HYC_GANG"
           : has_kind(loop, TOTAL) || is_ordered(loop) ? "HYC_LANES_OF_CHAIN"
           : has_planes ? "hyc_maths ? (int)HYC_LANES_OF_CHAIN : (int)HYC_LONGEST_SEGMENT"
                        : "HYC_LONGEST_SEGMENT";
}

static bool sums_floats(const model *m, const loop *loop) {
    for (int k = 0; k < loop->operand_count; k++) {
        const hyc_access *operand = &loop->operands[k];
        const hyc_type type = m->algorithm.buffers[operand->buffer].type;
        if (kind_of(operand) == TOTAL && operand->mode == HYC_SUM && type.kind == HYC_FLOATING &&
            type.bytes == sizeof(float))
            return true;
    }
    return false;
}

/* A sum of floats is bound by the stores to its lanes, which wide vectors halve. */
static loop_weight weigh_loop(const model *m, const loop *loop) {
    if (any_member(m, loop, only_folds))
        return LIGHT_LOOP;
    if (any_member(m, loop, is_costly))
        return WIDE_LOOP;
    if (loop_shape(m, loop)->rank == 0)
        return BRIEF_BODY;
    return sums_floats(m, loop)                         ? WIDE_LOOP
           : any_member(m, loop, computes_with_indices) ? NARROW_LOOP
                                                        : LIGHT_LOOP;
}

static void describe_scans(loop_writer *writer, scope *item, const loop *loop) {
    const usage *uses = find_usage(writer, loop, HYC_CPU_BODY);
    set_list(item, "scanned");
    for (int number = 0; number < HYC_MAX_SCANS && has_scans(writer->model, loop); number++) {
        for (int k = 0; k < loop->operand_count; k++) {
            if (number_of_scan(writer->model, loop, k) != number)
                continue;
            scope *scan = add_operand(writer, item, "scanned", loop, k, uses);
            set_flag(scan, "has_total", loop->operands[k].view == HYC_ROW);
            set_text(scan, "bound", "%d", loop_shape(writer->model, loop)->bounds[0]);
        }
    }
}

static void describe_loop(loop_writer *writer, const char *function, loop loop) {
    const model *m = writer->model;
    const hyc_routine *shape = loop_shape(m, &loop);
    scope *item = add_item(writer->names, "loops");
    set_text(item, "function", "%s", function);
    set_text(item, "title", "%s", loop_title(writer, &loop));
    for (int member = 0; member < loop.member_count; member++) {
        const int routine = loop.members->routines[member];
        append_text(item, "maths", " || ", "%s", uses_vector_maths(&writer->arena, m, routine));
        append_text(item, "may_fail", " | ", "hyc_asserts_%s", m->algorithm.routines[routine].name);
    }
    const char *longest = describe_operands(writer, item, &loop);
    const bool fetches = is_streaming(m, &loop) && has_kind(&loop, ELEMENT) && shape->rank > 0;
    set_text(item, "fetched_count", "%s",
             fetches ? spell_product(writer, shape->bounds, shape->rank) : "");
    if (fetches)
        longest = scope_format(item, "hyc_longest_segment(hyc_point_count, %s)", longest);
    set_text(item, "segment_bounds", "%s, %s, %s", longest,
             shape->rank < 3 ? "HYC_UNBOUNDED" : size_value(writer, shape->bounds[shape->rank - 2]),
             shape->rank < 2 ? "HYC_UNBOUNDED"
                             : size_value(writer, shape->bounds[shape->rank - 1]));
    describe_ways(writer, item, &loop);
    describe_scans(writer, item, &loop);
    describe_versions(item, weigh_loop(m, &loop));
}

static void describe_operand_table(scope *item, const model *m, const hyc_chain *chain) {
    static const char *const modes[] = {"READ", "WRITE", "UPDATE", "SUM", "MIN", "MAX"};
    static const char *const views[] = {"WHOLE", "SINGLE", "ELEMENT", "ROW"};
    set_list(item, "operands");
    for (int k = 0; k < chain->operand_count; k++) {
        const hyc_access *access = &chain->operands[k];
        scope *operand = add_item(item, "operands");
        set_text(operand, "name", "%s", m->algorithm.buffers[access->buffer].name);
        set_text(operand, "access", "{%d, HYC_%s, .view = HYC_%s%s}", access->buffer,
                 modes[access->mode], views[access->view], spell_access_flags(item, access));
        append_text(item, "register_only", ", ", "%s",
                    chain->register_only && chain->register_only[k] ? "true" : "false");
    }
}

static void describe_chain(loop_writer *writer, int number) {
    const model *m = writer->model;
    const hyc_chain *chain = &m->chains[number];
    const loop loop = chain_loop(m, number);
    const bool fused = loop.members->fused_on_cpu;
    if (fused && loop.members->code == number)
        describe_loop(writer, scope_format(writer->names, "hyc_fused_%d", number), loop);

    scope *item = add_item(writer->names, "chains");
    set_text(item, "number", "%d", number);
    set_text(item, "code", "%d", loop.members->code);
    set_flag(item, "has_code", loop.members->code == number);
    set_text(item, "title", "%s", loop_title(writer, &loop));
    set_text(item, "operand_count", "%d", chain->operand_count);
    set_text(item, "member_count", "%d", chain->member_count);
    set_flag(item, "on_gpu", count_members(m, &loop, HYC_GPU_BODY) > 0);
    set_flag(item, "fused", fused);
    set_flag(item, "has_register_only", fused && chain->register_only && chain->operand_count > 0);
    set_text(item, "loop_case", "%.0d", chain->loop_case); /* empty for 0 */
    for (int member = 0; fused && member < loop.member_count - 1; member++)
        set_text(add_item(item, "earlier_members"), "routine", "%s",
                 m->algorithm.routines[loop.members->routines[member]].name);
    describe_operand_table(item, m, chain);
}

/* One that the order never runs has no chain, and needs no code. */
static void describe_cpu_nest(loop_writer *writer, int routine) {
    int chain = 0;
    while (chain < writer->model->chain_count && nest_of_chain(writer->model, chain) != routine)
        chain++;
    const char *text = chain < writer->model->chain_count ? write_cpu_nest(writer, chain) : "";
    scope *item = add_item(writer->names, "cpu_nests");
    set_text(item, "routine", "%s", writer->model->algorithm.routines[routine].name);
    set_text(item, "text", "%s", text);
}

char *render_cpu_loops(scope *names, const model *m) {
    loop_writer writer = start_writer(names, m);
    set_list(writer.names, "loops");
    set_list(writer.names, "cpu_nests");
    set_list(writer.names, "chains");
    for (int k = 0; k < m->algorithm.routine_count; k++) {
        const hyc_routine *routine = &m->algorithm.routines[k];
        if (routine->flags & HYC_CPU_BODY && routine->flags & HYC_NEST)
            describe_cpu_nest(&writer, k);
        else if (routine->flags & HYC_CPU_BODY)
            describe_loop(&writer, scope_format(names, "hyc_loop_of_%s", routine->name),
                          routine_loop(&writer, k));
    }
    for (int k = 0; k < m->chain_count + m->bound_chain_count; k++)
        describe_chain(&writer, k);
    return finish_writer(&writer, "loops/cpu_loops.c.in");
}

#include "generator/loops/appends.h"

#include "base/rules.h"
#include "generator/loops/nest_body.h"
#include "generator/loops/nests.h"
#include "generator/numbers.h"

#define ADD_STATEMENT(body, list, ...) set_text(add_item(body, list), "statement", __VA_ARGS__)

/* The first of a routine's lists that has this count. */
static const char *first_list_of(const model *m, int routine, int count) {
    const hyc_access *access = m->algorithm.routines[routine].accesses;
    while (hyc_count_of(&m->algorithm, access->buffer) != count)
        access++;
    return m->algorithm.buffers[access->buffer].name;
}

void describe_append(const loop_writer *writer, scope *body, int routine, int access) {
    const model *m = writer->model;
    const int buffer = m->algorithm.routines[routine].accesses[access].buffer;
    const int count = hyc_count_of(&m->algorithm, buffer);
    const char *name = m->algorithm.buffers[buffer].name, *type = m->buffers[buffer].type_name;
    const char *first = first_list_of(m, routine, count < 0 ? buffer : count);
    const bool nest = m->routines[routine].nest;
    if (!nest)
        append_text(body, "signature", ",\n        ", "%s *const hyc_at_%s",
                    count < 0 ? "bool" : type, name);
    if (count < 0) {
        ADD_STATEMENT(body, "epilogue",
                      nest ? "HYC_GIVE_TALLY(%s, %s);" : "*hyc_at_%s = hyc_appends_%s != 0;", name,
                      first);
        return;
    }
    ADD_STATEMENT(body, "prologue", "HYC_DECLARE_ITEM(%s, %s);", seen_type(m, buffer), name);
    ADD_STATEMENT(body, "append_checks", "HYC_CHECK_ONCE(%s);", name);
    if (name != first)
        ADD_STATEMENT(body, "append_checks", "HYC_CHECK_ALIKE(%s, %s);", first, name);
    const char *item = narrowed(body, m, &m->algorithm.routines[routine].accesses[access],
                                scope_format(body, "hyc_item_%s", name));
    if (nest)
        ADD_STATEMENT(body, "epilogue", "HYC_GIVE_ITEM(%s, %s, %s);", type, name, item);
    else
        ADD_STATEMENT(body, "epilogue", "*hyc_at_%s = %s;", name, item);
}

void start_tasks(loop_writer *writer) {
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    set_list(writer->names, "tasks");
    set_list(writer->names, "counts");
    for (int k = 0; k < algorithm->size_count; k++)
        if (hyc_is_count_size(algorithm, k))
            set_text(add_item(writer->names, "counts"), "name", "%s", writer->fields[k]);
}

static int appended_counts(const hyc_algorithm *algorithm, const hyc_routine *routine) {
    int counts = 0;
    for (const hyc_access *a = routine->accesses; a < routine->accesses + routine->access_count;
         a++)
        counts += a->appends && algorithm->buffers[a->buffer].is_count;
    return counts;
}

/* Whether a %repeat runs this code, appends, and tests a flag. */
static bool is_in_frontier_loop(const model *m, int repeat, int code) {
    bool runs = false, appends = false, tests = false;
    for (int s = repeat + 1, depth = 1; depth > 0; s++) {
        const hyc_step *step = &m->algorithm.steps[s];
        depth += (step->kind == HYC_REPEAT || step->kind == HYC_IF) - (step->kind == HYC_END);
        tests |= (step->kind == HYC_BREAK || step->kind == HYC_IF) && !step->on_size;
        if (step->kind == HYC_RUN && step->chain) {
            runs |= m->chain_members[step->chain - m->chains].code == code;
            appends |= appended_counts(&m->algorithm, &m->algorithm.routines[step->target]) > 0;
        }
    }
    return runs && appends && tests;
}

/* The resident kernel has a grid of its own, which would change the bits of a floating-point sum.
 * Nor does it have the shared memory for an array's cells. */
static bool needs_own_grid(const model *m, const loop *loop) {
    for (int k = 0; k < loop->operand_count; k++) {
        const hyc_access *operand = &loop->operands[k];
        const hyc_type type = m->algorithm.buffers[operand->buffer].type;
        const bool sums = operand->mode == HYC_SUM || number_of_scan(m, loop, k) >= 0;
        if (kind_of(operand) == CELLS || (sums && !(type.bytes && HYC_IS_INTEGER(type.kind))))
            return true;
    }
    return false;
}

bool can_reside(const model *m, int code) {
    const loop loop = chain_loop(m, code);
    if ((nest_of_chain(m, code) >= 0 && !is_ordered(&loop)) || needs_own_grid(m, &loop))
        return false;
    for (int s = 0; s < m->algorithm.step_count; s++)
        if (m->algorithm.steps[s].kind == HYC_REPEAT && is_in_frontier_loop(m, s, code))
            return true;
    return false;
}

bool describe_task(loop_writer *writer, scope *item, int chain) {
    const model *m = writer->model;
    const loop loop = chain_loop(m, chain);
    const hyc_routine *last = &m->algorithm.routines[loop.members->routines[loop.member_count - 1]];
    const bool unordered = last->flags & HYC_UNORDERED && appended_counts(&m->algorithm, last) == 1;
    set_text(item, "tally_class", "%s", unordered ? "UnorderedTally" : "Tally");
    const bool resides = can_reside(m, chain);
    set_text(item, "opcode", "%d", resides ? chain + 1 : 0);
    if (resides)
        set_text(add_item(writer->names, "tasks"), "walker",
                 nest_of_chain(m, chain) >= 0 ? "hyc::nests::WalkerOf<hyc_nest_%d>"
                                              : "hyc_loops::TileWalker<hyc_chain_%d, hyc_scope>",
                 chain);
    return resides;
}

static const char *const spellings[HYC_MAX_INDICES] = {"hyc_p.at[0]", "hyc_p.at[1]", "hyc_p.at[2]",
                                                       "hyc_p.at[3]"};

/* What the host expects of the range's length, at most. */
static const char *bound_of(scope *item, const model *m, const model_range *range) {
    return range->plain || range->counted
               ? scope_format(item, "hyc_run->sizes[%d]",
                              hyc_capacity_of(&m->algorithm, range->upper))
               : "INT64_MAX";
}

static void describe_ranges(scope *item, const model *m, const model_nest *nest) {
    const char *earlier = "";
    unsigned needed = 0;
    int box = 0;
    for (int k = 0; k < nest->index_count; k++) {
        scope *range = add_item(item, "ranges");
        set_text(range, "index", "%d", k);
        set_text(range, "earlier", "%s", earlier);
        earlier = scope_format(item, "%s, %s", earlier, spellings[k]);
        needed |= nest->ranges[k].indices;
        box += !needed;
        if (!needed)
            append_text(item, "row_bounds", ", ", "%s", bound_of(item, m, &nest->ranges[k]));
    }
    set_text(item, "indices", "%s", earlier);
    set_text(item, "rank", "%d", nest->index_count);
    set_text(item, "box", "%d", box);
    set_text(item, "needed", "%u", needed);
}

/* The body reaches all other buffers through its arrays. */
static void describe_operands(loop_writer *writer, scope *item, int chain) {
    const loop loop = chain_loop(writer->model, chain);
    const usage *uses = find_usage(writer, &loop, HYC_GPU_BODY);
    for (int k = 0; k < loop.operand_count; k++) {
        const operand_kind kind = kind_of(&loop.operands[k]);
        scope *operand = add_operand(writer, item, "arguments", &loop, k, uses);
        set_flag(operand, "has_pack", kind == TOTAL || kind == ITEM || kind == TALLY);
        set_flag(operand, "appended", loop.operands[k].appends);
    }
}

char *write_appending_nest(loop_writer *writer, int chain) {
    const model *m = writer->model;
    const int routine = nest_of_chain(m, chain);
    const model_nest *nest = m->routines[routine].nest;
    scope *item = scope_inside(writer->names);
    set_text(item, "number", "%d", chain);
    set_text(item, "routine", "%s", m->algorithm.routines[routine].name);
    set_text(item, "routine_number", "%d", routine);
    set_flag(item, "brief", is_brief(m, routine));
    describe_task(writer, item, chain);
    describe_ranges(item, m, nest);
    describe_operands(writer, item, chain);
    set_text(item, "values_and_terms", "%s", "");
    for (const model_element *value = nest->values; value < nest->values + nest->value_count;
         value++)
        append_text(item, "values_and_terms", "", ", hyc_arrays.hyc_at_%s[%s]",
                    element_name(writer, routine, value),
                    element_offset(writer, routine, value, spellings));
    for (const model_element *term = nest->terms; term < nest->terms + nest->term_count; term++)
        append_text(item, "values_and_terms", "", ", &hyc_pack_%s.at[hyc_k]",
                    element_name(writer, routine, term));
    return fill_skeleton(item, "nests/appending.cu.in");
}

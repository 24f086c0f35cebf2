/* Each chain as a structure, from which <hycuda/chain.cuh> and <hycuda/loop_kernel.cuh> make
 * kernels. */
#include "base/rules.h"
#include "generator/loops/appends.h"
#include "generator/loops/borrowing.h"
#include "generator/loops/describe.h"
#include "generator/loops/loops.h"
#include "generator/loops/nests.h"
#include "generator/loops/teams.h"
#include "generator/loops/trains.h"

#include <string.h>
#include <sys/param.h>

static bool any_has_margins(const model *m, const loop *loop) {
    for (int member = 0; member < loop->member_count; member++)
        if (m->routines[loop->members->routines[member]].has_margins)
            return true;
    return false;
}

/* A thread takes one index at a time if the body has a row or an inner loop, since that is enough
 * work, or a whole array, where packs would leave gaps between the elements that a warp touches.
 * But the copies of a folded array leave room for few threads, so each must load more. */
static bool takes_packs(const model *m, const loop *loop) {
    const int rank = loop_shape(m, loop)->rank;
    const bool folds = has_kind(loop, CELLS) && has_kind(loop, ELEMENT);
    if (rank == 0 || has_kind(loop, ROW))
        return false;
    if (has_kind(loop, WHOLE))
        return rank == 1 ? folds
                         : has_kind(loop, CELLS) && !any_has_margins(m, loop) &&
                               count_members(m, loop, HYC_HEAVY) == 0;
    return folds || count_members(m, loop, HYC_HEAVY) == 0;
}

/* The loop kernel's spans leave no gaps, so they suit a whole array too. */
static bool takes_spans(const model *m, const loop *loop) {
    return takes_packs(m, loop) || (loop_shape(m, loop)->rank > 0 && !has_kind(loop, ROW) &&
                                    count_members(m, loop, HYC_HEAVY) == 0);
}

/* What a column must keep to, so that `hyc_inside` holds for it. */
typedef struct column_limits {
    model_margins margins[HYC_MAX_INDICES];
    const char *condition; /* beside the margins */
    bool any;
} column_limits;

static void limit_column(const loop_writer *writer, int routine, column_limits *limits) {
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    const model_routine *source = &writer->model->routines[routine];
    limits->any |= source->has_margins;
    for (int k = 0; k < HYC_MAX_INDICES; k++)
        limits->margins[k] = wider_margins(limits->margins[k], source->gpu_margins[k]);
    /* A rule that is kept still loses its division, for an extent shorter than the margins. */
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_buffer *buffer =
            &algorithm->buffers[algorithm->routines[routine].accesses[use->access].buffer];
        for (int axis = 0; axis < buffer->rank && axis < HYC_MAX_RANK; axis++) {
            const model_subscript *each = &use->subscripts[axis];
            if (keeps_rule_on_gpu(source->accesses[use->access].edge, each) && !each->near)
                limits->condition = scope_format(writer->names, "%s && %s > %d", limits->condition,
                                                 size_value(writer, buffer->extents[axis]),
                                                 MAX(each->margins.start, each->margins.end));
        }
    }
}

static const char *spell_inside(const loop_writer *writer, const hyc_routine *shape,
                                const column_limits *limits) {
    const char *text = limits->condition;
    for (int k = 0; k < shape->rank; k++) {
        const model_margins margins = limits->margins[k];
        if (margins.start > 0)
            text =
                scope_format(writer->names, "%s &&\n               hyc_indices.at[0].of[%d] >= %d",
                             text, k, margins.start);
        if (margins.end > 0)
            text = scope_format(
                writer->names,
                "%s &&\n               hyc_indices.at[hyc_span::length - 1].of[%d] < %s - %d", text,
                k, size_value(writer, shape->bounds[k]), margins.end);
    }
    return text;
}

/* A body that reads around its own place in a grid takes a few rows at a time, unless one is work
 * enough. Then columns of one row still let it drop its checks. */
static int choose_column_length(const model *m, const loop *loop, const column_limits *limits) {
    const hyc_routine *shape = loop_shape(m, loop);
    if (shape->rank < 2 || is_ordered(loop) || (has_kind(loop, CELLS) && takes_packs(m, loop)) ||
        hyc_is_counted(&m->algorithm, shape))
        return 0;
    bool reads_whole = false, has_row = false;
    bool shares_loads = limits->margins[0].start > 0 || limits->margins[0].end > 0;
    for (const hyc_access *operand = loop->operands; operand < loop->operands + loop->operand_count;
         operand++) {
        reads_whole |= kind_of(operand) == WHOLE && operand->mode == HYC_READ;
        has_row |= kind_of(operand) == ROW;
        shares_loads &= kind_of(operand) != WHOLE || operand->mode == HYC_READ;
    }
    if (has_row || (count_members(m, loop, HYC_HEAVY) > 0 && !shares_loads))
        return limits->any;
    return reads_whole ? 4 : 0;
}

/* How often a use is evaluated, as far as the counters of its loops show. */
static double count_evaluations(const model_routine *source, const model_use *use) {
    double times = 1;
    for (int k = 0; k < source->counter_count; k++)
        if (use->token >= source->counters[k].first && use->token < source->counters[k].end)
            times *= (double)MAX(1, source->counters[k].span);
    return times;
}

/* A division by more than a literal has a branch, and no work moves across that. */
static bool divides(const model_routine *source) {
    c_lexer lexer = {source->body.text, source->body.text + strlen(source->body.text)};
    bool after_sign = false;
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;) {
        if (after_sign && token.kind != C_NUMBER)
            return true;
        after_sign = c_token_is(token, "/") || c_token_is(token, "/=");
    }
    return false;
}

/* About how many registers a routine's operands take in a column: its own elements, and what one
 * cell reads around it. If it divides, the cells run in turn, and that is also kept for the next.
 */
static int count_live_words(const model *m, int routine, int length) {
    enum { FLAT_READS = 7 };
    const hyc_routine *table = &m->algorithm.routines[routine];
    const model_routine *source = &m->routines[routine];
    double words = 0;
    for (int k = 0; k < table->access_count; k++) {
        const operand_kind kind = kind_of(&table->accesses[k]);
        double values = kind == ELEMENT ? length : 0;
        if (kind == WHOLE && !source->accesses[k].subscripted)
            values = FLAT_READS;
        for (int use = 0; use < source->use_count; use++)
            if (kind == WHOLE && source->uses[use].access == k)
                values += count_evaluations(source, &source->uses[use]);
        const size_t bytes = m->algorithm.buffers[table->accesses[k].buffer].type.bytes;
        words += values * (double)(bytes ? (bytes + 3) / 4 : 4);
    }
    return (int)MIN(words * (length > 1 && divides(source) ? 1.5 : 1), INT16_MAX);
}

/* Adds to the condition under which all offsets fit in 32 bits. */
static void require_narrow(const model *m, scope *item, const int *extents, int rank) {
    const char *sizes = "";
    for (int axis = 0; axis < rank; axis++)
        sizes = scope_format(item, "%s%shyc_sizes[%d]", sizes, axis ? ", " : "",
                             hyc_capacity_of(&m->algorithm, extents[axis]));
    append_text(item, "narrow", " &&\n               ", "hyc_loops::is_narrow({%s})", sizes);
}

static void describe_columns(const loop_writer *writer, scope *item, const loop *loop) {
    const model *m = writer->model;
    const hyc_routine *shape = loop_shape(m, loop);
    column_limits limits = {.condition = "true"};
    for (int member = 0; member < loop->member_count; member++)
        limit_column(writer, loop->members->routines[member], &limits);
    const int length = choose_column_length(m, loop, &limits);
    set_text(item, "column_length", "%d", length);
    set_text(item, "narrow", "%s", "");
    if (length == 0)
        return;
    int words = 0;
    for (int member = 0; member < loop->member_count; member++)
        words = MAX(words, count_live_words(m, loop->members->routines[member], length));
    set_text(item, "live_words", "%d", words);
    set_text(item, "inside", "%s", spell_inside(writer, shape, &limits));
    for (int axis = 0; axis < shape->rank; axis++)
        append_text(item, "bounds", ", ", "%d", shape->bounds[axis]);
    require_narrow(m, item, shape->bounds, shape->rank);
    for (int k = 0; k < loop->operand_count; k++) {
        const hyc_buffer *buffer = &m->algorithm.buffers[loop->operands[k].buffer];
        if (kind_of(&loop->operands[k]) == WHOLE || kind_of(&loop->operands[k]) == ROW)
            require_narrow(m, item, buffer->extents, buffer->rank);
    }
}

static void describe_indices(const loop_writer *writer, scope *item, const hyc_routine *shape) {
    set_text(item, "indices", "%s", "");
    set_text(item, "inner_bounds", "%s", "");
    set_text(item, "live_indices", "%s", "");
    for (int axis = 0; axis < shape->rank; axis++) {
        if (hyc_is_counted(&writer->model->algorithm, shape))
            append_text(item, "live_indices", " * ", "%s", size_value(writer, shape->bounds[axis]));
        append_text(item, "indices", "", ", hyc_indices.at[hyc_k].of[%d]", axis);
        if (axis > 0)
            append_text(item, "inner_bounds", ", ", "%s", size_value(writer, shape->bounds[axis]));
    }
}

static const char *gpu_argument(const hyc_access *access) {
    switch (kind_of(access)) {
    case ROW:
        return "hyc_of_${name}.data + hyc_here.offset(hyc_k) * ${length}";
    case WHOLE:
    case CELLS:
        return "hyc_of_${name}.data";
    case SINGLE:
        return "hyc_of_${name}.value";
    default:
        return hyc_writes(access->mode) ? "&hyc_pack_${name}.at[hyc_k]"
                                        : "hyc_pack_${name}.at[hyc_k]";
    }
}

/* Says whether the operand is one that the chain scans. */
static bool describe_scan(const loop_writer *writer, scope *operand, const loop *loop, int k) {
    const int number = number_of_scan(writer->model, loop, k);
    const int bound = loop_shape(writer->model, loop)->bounds[0];
    set_text(operand, "scan", "%d, %d", number, loop->operands[k].view == HYC_ROW ? bound : -1);
    return number >= 0;
}

static bool has_loop_extents(const model *m, const loop *loop, const hyc_access *operand) {
    const hyc_routine *shape = loop_shape(m, loop);
    const hyc_buffer *buffer = &m->algorithm.buffers[operand->buffer];
    return buffer->rank == shape->rank &&
           memcmp(buffer->extents, shape->bounds, shape->rank * sizeof(int)) == 0;
}

static void describe_operands(const loop_writer *writer, scope *item, const loop *loop,
                              const usage *uses) {
    static const char *const parameters[] = {
        [ELEMENT] = "Element<${type}> &hyc_of_${name}",
        [ROW] = "Array<${type}> &hyc_of_${name}",
        [WHOLE] = "${whole_class}<${type}> &hyc_of_${name}",
        [SINGLE] = "Single<${type}> &hyc_of_${name}",
        [TOTAL] = "Total<HYC_${op}, ${type}> &hyc_of_${name}",
        [CELLS] = "Cells<HYC_${op}, ${type}, ${size_numbers}> &hyc_of_${name}",
        [ITEM] = "Items<${type}, ${counted}> &hyc_of_${name}",
        [TALLY] = "${tally_class}<${type}, ${counted}, ${last_routine}> &hyc_of_${name}",
    };
    set_text(item, "signature", "const hyc_scope *hyc_in, uint32_t%s, hyc_span hyc_here",
             loop->member_count > 1 ? " hyc_members" : "");
    set_list(item, "operands");
    set_list(item, "in_memory");
    for (int k = 0; k < loop->operand_count; k++) {
        const operand_kind kind = kind_of(&loop->operands[k]);
        const bool in_memory =
            is_loaded(uses[k]) || !(loop->register_only && loop->register_only[k]);
        const bool has_pack =
            uses[k].users && (kind == ELEMENT || kind == TOTAL || loop->operands[k].appends);
        scope *operand = add_operand(writer, item, "operands", loop, k, uses);
        set_text(operand, "whole_class", "%s",
                 has_loop_extents(writer->model, loop, &loop->operands[k]) ? "Surroundings"
                                                                           : "Array");
        append_text(item, "signature", ",\n            ", "hyc_loops::%s",
                    fill_template(operand, describe_scan(writer, operand, loop, k)
                                               ? "Scanned<${type}, ${scan}> &hyc_of_${name}"
                                               : parameters[kind]));
        set_flag(operand, "has_pack", has_pack);
        set_flag(operand, "loaded_pack", has_pack && kind == ELEMENT && is_loaded(uses[k]));
        if (uses[k].users && (kind == ITEM || (kind == ELEMENT && in_memory)))
            add_view(item, "in_memory", operand);
    }
}

/* Values hold registers for as short a time as any part of the chain allows: one that is first
 * written is loaded only in place of that member, and each is stored after its last writer. */
static void describe_member(const loop_writer *writer, scope *item, const loop *loop, int member,
                            const usage *uses) {
    const uint32_t bit = UINT32_C(1) << member;
    scope *added = add_member(writer, item, loop, member, gpu_argument);
    add_view(writer->names, "all_members", added);
    set_text(added, "mask", "%#x", bit);
    set_text(added, "routine_number", "%d", loop->members->routines[member]);
    set_flag(added, "shares_loops", writer->model->routines[loop->members->routines[member]].team);
    set_list(added, "first_written");
    set_list(added, "last_written");
    for (int k = 0; k < loop->operand_count; k++) {
        const usage use = uses[k];
        if (kind_of(&loop->operands[k]) != ELEMENT || !(use.writers & bit))
            continue;
        if (!is_loaded(use) && (use.users & (bit - 1)) == 0 && use.readers)
            add_operand(writer, added, "first_written", loop, k, uses);
        if (use.writers >> member == 1)
            set_text(add_operand(writer, added, "last_written", loop, k, uses), "mask", "%#x",
                     use.writers);
    }
}

static void describe_chain(loop_writer *writer, int number) {
    const model *m = writer->model;
    const loop loop = chain_loop(m, number);
    scope *item = add_item(writer->names, "chains");
    set_text(item, "number", "%d", number);
    set_text(item, "title", "%s", loop_title(writer, &loop));
    set_text(writer->names, "any_asserts", "hyc_any_asserts");
    set_flag(item, "masked", loop.member_count > 1);
    const bool resides = describe_task(writer, item, number);
    set_flag(item, "in_tiles", resides || is_ordered(&loop) || has_scans(m, &loop));
    set_text(item, "last_routine", "%d", loop.members->routines[loop.member_count - 1]);
    set_flag(item, "spans", takes_spans(m, &loop));
    set_flag(item, "packs", takes_packs(m, &loop));
    set_flag(item, "may_loop", count_members(m, &loop, HYC_MAY_LOOP) > 0);
    set_flag(item, "teams", has_teams(m, number));
    describe_indices(writer, item, loop_shape(m, &loop));
    describe_columns(writer, item, &loop);

    const usage *uses = find_usage(writer, &loop, HYC_GPU_BODY);
    describe_operands(writer, item, &loop, uses);
    for (int member = 0; member < loop.member_count; member++)
        if (m->algorithm.routines[loop.members->routines[member]].flags & HYC_GPU_BODY)
            describe_member(writer, item, &loop, member, uses);

    if (m->chains[number].loop_case) {
        set_text(writer->names, "launch_loop_kernel", "hyc_launch_loop_kernel");
        scope *listed = add_item(writer->names, "cases");
        set_text(listed, "number", "%d", number);
        set_text(listed, "loop_case", "%d", m->chains[number].loop_case);
    }
}

static void describe_gpu_nest(loop_writer *writer, int chain) {
    const loop loop = chain_loop(writer->model, chain);
    const char *text = (is_ordered(&loop) ? write_appending_nest : write_gpu_nest)(writer, chain);
    if (writer->model->routines[nest_of_chain(writer->model, chain)].nest->has_args)
        set_flag(writer->names, "has_args", true);
    set_text(add_item(writer->names, "gpu_nests"), "text", "%s", text);
    const int routine = nest_of_chain(writer->model, chain);
    scope *member = add_item(writer->names, "all_members");
    set_text(member, "routine", "%s", writer->model->algorithm.routines[routine].name);
    set_text(member, "routine_number", "%d", routine);
    set_text(writer->names, "any_asserts", "hyc_any_asserts");
}

/* The check of a count stops later kernels as a false assertion does. */
static bool has_lists(const model *m) {
    for (int k = 0; k < m->algorithm.buffer_count; k++)
        if (m->algorithm.buffers[k].is_count)
            return true;
    return false;
}

char *render_kernels(scope *names, const model *m) {
    loop_writer writer = start_writer(names, m);
    set_list(writer.names, "chains");
    set_list(writer.names, "borrowers");
    set_list(writer.names, "cases");
    set_list(writer.names, "gpu_nests");
    start_tasks(&writer);
    set_flag(writer.names, "has_args", false);
    set_list(writer.names, "all_members");
    set_flag(writer.names, "has_sweeps", m->algorithm.sweep_count > 0);
    set_text(writer.names, "launch_loop_kernel", "nullptr");
    set_flag(writer.names, "has_lists", has_lists(m));
    set_text(writer.names, "any_asserts", "%s", has_lists(m) ? "true" : "false");
    for (int k = 0; k < m->chain_count; k++) {
        const loop loop = chain_loop(m, k);
        if (count_members(m, &loop, HYC_GPU_BODY) == 0)
            continue;
        if (nest_of_chain(m, k) >= 0)
            describe_gpu_nest(&writer, k);
        else if (!borrow_kernel(&writer, k))
            describe_chain(&writer, k);
    }
    describe_trains(&writer);
    return finish_writer(&writer, "loops/kernels.cu.in");
}

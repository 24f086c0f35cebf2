#include "generator/loops/describe.h"

#include "base/rules.h"
#include "generator/loops/rounding.h"
#include "generator/numbers.h"
#include "generator/sweep_model.h"
#include "parser/c_tokens.h"

#include <string.h>

operand_kind kind_of(const hyc_access *access) {
    if (access->appends)
        return access->view == HYC_SINGLE ? TALLY : ITEM;
    if (access->scans)
        return ELEMENT;
    if (hyc_reduces(access->mode))
        return access->view == HYC_SINGLE ? TOTAL : CELLS;
    if (access->view == HYC_SINGLE)
        return hyc_writes(access->mode) ? ELEMENT : SINGLE;
    return access->view == HYC_ELEMENT ? ELEMENT : access->view == HYC_ROW ? ROW : WHOLE;
}

bool has_kind(const loop *loop, operand_kind kind) {
    for (int k = 0; k < loop->operand_count; k++)
        if (kind_of(&loop->operands[k]) == kind)
            return true;
    return false;
}

/* The extents from here on make up the length that generated code needs of this access. */
static int first_measured_extent(const hyc_access *access, int rank) {
    const operand_kind kind = kind_of(access);
    return kind == ROW ? rank : kind == CELLS ? 0 : HYC_MAX_RANK;
}

static void need_size(loop_writer *writer, int number, const char *name) {
    if (!writer->fields[number] && !writer->model->sizes[number].constant)
        writer->fields[number] = name ? name : scope_format(writer->names, "hyc_size_%d", number);
}

static void need_sizes_in(loop_writer *writer, const model_bound *bound) {
    if (bound && bound->kind == BOUND_SIZE)
        need_size(writer, bound->number, nullptr);
    for (int k = 0; bound && k < HYC_MAX_RANK; k++)
        need_sizes_in(writer, bound->operands[k]);
}

static void need_sizes_of(loop_writer *writer, const hyc_routine *routine,
                          const model_routine *source) {
    for (int k = 0; k < source->body_round_count; k++)
        need_size(writer, source->body_rounds[k].number, nullptr);
    for (int k = 0; source->nest && k < source->index_count; k++) {
        need_sizes_in(writer, source->ranges[k].lower);
        need_sizes_in(writer, source->ranges[k].upper);
    }
    for (int axis = source->has_margins || source->borders.count ? 0 : 1; axis < routine->rank;
         axis++)
        need_size(writer, routine->bounds[axis], nullptr);
    for (int k = 0; k < routine->access_count; k++) {
        const hyc_access *access = &routine->accesses[k];
        const hyc_buffer *buffer = &writer->model->algorithm.buffers[access->buffer];
        if (source->accesses[k].has_halo)
            need_size(writer, source->accesses[k].halo, nullptr);
        const bool all = source->nest || source->accesses[k].subscripted;
        for (int axis = all ? 0 : first_measured_extent(access, routine->rank); axis < buffer->rank;
             axis++)
            need_size(writer, buffer->extents[axis], nullptr);
    }
}

/* Its grid and its arrays have the extents that its routines give them. */
static void need_sizes_of_sweep(loop_writer *writer, const model_sweep *sweep) {
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    for (int level = 0; level < sweep->level_count; level++) {
        const model_stencil *stencil = sweep->levels[level].stencil;
        const hyc_routine *routine = &algorithm->routines[stencil->routine];
        for (int axis = 0; axis < stencil->rank; axis++)
            need_size(writer, stencil->extents[axis], nullptr);
        for (int k = 0; k < routine->access_count; k++) {
            const hyc_buffer *buffer = &algorithm->buffers[routine->accesses[k].buffer];
            for (int axis = 0; stencil->parts[k] == PART_ARRAY && axis < buffer->rank; axis++)
                need_size(writer, buffer->extents[axis], nullptr);
        }
    }
}

loop_writer start_writer(scope *names, const model *m) {
    loop_writer writer = {.model = m, .names = scope_inside(names)};
    writer.fields = ARENA_NEW(&writer.arena, const char *, m->algorithm.size_count + 1);
    for (int k = 0; k < m->named_size_count; k++)
        if (m->named_sizes[k].origin != SIZE_CONSTANT)
            need_size(&writer, m->named_sizes[k].number, m->named_sizes[k].name);
    for (int i = 0; i < m->import_count; i++)
        for (int k = 0; k < m->imports[i]->named_size_count; k++)
            need_size(&writer, m->imports[i]->named_sizes[k].number, nullptr);
    for (int k = 0; k < m->algorithm.routine_count; k++)
        if (m->routines[k].body.text)
            need_sizes_of(&writer, &m->algorithm.routines[k], &m->routines[k]);
    for (int k = 0; k < m->algorithm.sweep_count; k++)
        need_sizes_of_sweep(&writer, &m->sweeps[k]);
    for (int k = 0; k < m->algorithm.size_count; k++) {
        if (hyc_is_count_size(&m->algorithm, k)) {
            need_size(&writer, k, nullptr);
            need_size(&writer, m->algorithm.sizes[k].left, nullptr);
        }
    }
    set_text(writer.names, "prefix", "%s", m->prefix);
    set_text(writer.names, "stem", "%s", m->stem);
    return writer;
}

char *finish_writer(loop_writer *writer, const char *skeleton) {
    hyc_arena_free(&writer->arena);
    return fill_skeleton(writer->names, skeleton);
}

const char *size_value(const loop_writer *writer, int number) {
    const char *constant = writer->model->sizes[number].constant;
    const hyc_size *size = &writer->model->algorithm.sizes[number];
    if (size->rule == HYC_SIZE_COUNT)
        return scope_format(writer->names, "HYC_COUNT(%s, hyc_in->%s, %s)",
                            writer->model->buffers[size->right].type_name, writer->fields[number],
                            size_value(writer, size->left));
    return constant ? scope_format(writer->names, "(int64_t)(%s)", constant)
                    : scope_format(writer->names, "hyc_in->%s", writer->fields[number]);
}

void describe_scope(const loop_writer *writer, scope *item, int routine) {
    const model_import *import = writer->model->routines[routine].import;
    set_text(item, "sizes_macro", import ? "HYC_SIZES_%d" : "HYC_SIZES",
             import ? import->number : 0);
    set_text(item, "params_member", import ? ".%s" : "%s", import ? import->label : "");
}

void describe_access(const loop_writer *writer, scope *item, const hyc_access *access, int rank) {
    static const char *const kinds[] = {"element", "row",   "whole", "single",
                                        "total",   "cells", "item",  "tally"};
    static const struct {
        const char *name, *in_openmp;
    } operations[] = {
        [HYC_SUM] = {"SUM", "+"}, [HYC_MIN] = {"MIN", "min"}, [HYC_MAX] = {"MAX", "max"}};

    const hyc_buffer *buffer = &writer->model->algorithm.buffers[access->buffer];
    set_text(item, "name", "%s", buffer->name);
    set_text(item, "type", "%s", operand_type(writer->model, access));
    set_text(item, "seen_type", "%s", seen_type(writer->model, access->buffer));
    set_flag(item, "converted", is_converted(writer->model, access));
    set_text(item, "result", "%s", narrowed(item, writer->model, access, buffer->name));
    for (operand_kind kind = ELEMENT; kind <= TALLY; kind++)
        set_flag(item, kinds[kind], kind == kind_of(access));
    const bool array = kind_of(access) == ROW || kind_of(access) == WHOLE;
    set_flag(item, "array", array);
    set_flag(item, "scans", access->scans);
    set_flag(item, "reads", hyc_reads(access->mode));
    set_flag(item, "writes", hyc_writes(access->mode));
    if (hyc_reduces(access->mode)) {
        set_text(item, "op", "%s", operations[access->mode].name);
        set_text(item, "omp_op", "%s", operations[access->mode].in_openmp);
    }

    const char *length = nullptr;
    for (int axis = first_measured_extent(access, rank); axis < buffer->rank; axis++) {
        const char *extent = size_value(writer, buffer->extents[axis]);
        length = length ? scope_format(item, "%s * %s", length, extent) : extent;
        append_text(item, "size_numbers", ", ", "%d",
                    hyc_capacity_of(&writer->model->algorithm, buffer->extents[axis]));
    }
    if (kind_of(access) == ITEM)
        set_text(item, "count", "%s",
                 writer->model->algorithm
                     .buffers[hyc_count_of(&writer->model->algorithm, access->buffer)]
                     .name);
    if (kind_of(access) == TALLY || kind_of(access) == ITEM)
        set_text(item, "counted", "%d", buffer->is_count ? buffer->counted : buffer->extents[0]);
    if (length)
        set_text(item, "length", "%s", length);
}

loop chain_loop(const model *m, int chain) {
    const hyc_chain *table = &m->chains[chain];
    return (loop){table->operands, table->operand_count, table->member_count,
                  &m->chain_members[chain], table->register_only};
}

loop routine_loop(loop_writer *writer, int routine) {
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    int *operands = ARENA_NEW(&writer->arena, int, table->access_count + 1);
    for (int k = 0; k < table->access_count; k++)
        operands[k] = k;
    model_chain *alone = ARENA_NEW(&writer->arena, model_chain, 1);
    *alone = (model_chain){{routine}, .operands = {operands}};
    return (loop){table->accesses, table->access_count, 1, alone, nullptr};
}

static const hyc_routine *member_routine(const model *m, const loop *loop, int member) {
    return &m->algorithm.routines[loop->members->routines[member]];
}

const hyc_routine *loop_shape(const model *m, const loop *loop) {
    return member_routine(m, loop, 0);
}

int count_members(const model *m, const loop *loop, unsigned flag) {
    int count = 0;
    for (int member = 0; member < loop->member_count; member++)
        count += (member_routine(m, loop, member)->flags & flag) != 0;
    return count;
}

const usage *find_usage(loop_writer *writer, const loop *loop, unsigned flag) {
    usage *uses = ARENA_NEW(&writer->arena, usage, loop->operand_count + 1);
    for (int member = 0; member < loop->member_count; member++) {
        const hyc_routine *routine = member_routine(writer->model, loop, member);
        const uint32_t bit = routine->flags & flag ? UINT32_C(1) << member : 0;
        for (int k = 0; k < routine->access_count; k++) {
            usage *use = &uses[loop->members->operands[member][k]];
            use->users |= bit;
            use->readers |= hyc_reads(routine->accesses[k].mode) ? bit : 0;
            use->writers |= hyc_writes(routine->accesses[k].mode) ? bit : 0;
        }
    }
    return uses;
}

/* A buffer that is read in two views is two operands, and imports have names of their own. No name
 * of the user's starts with a digit. */
static void name_operand(const loop_writer *writer, scope *item, const loop *loop, int operand) {
    const hyc_buffer *buffers = writer->model->algorithm.buffers;
    const char *name = buffers[loop->operands[operand].buffer].name;
    set_text(item, "name", "%s", name);
    for (int earlier = 0; earlier < operand; earlier++)
        if (strcmp(buffers[loop->operands[earlier].buffer].name, name) == 0)
            set_text(item, "name", "%d_%s", operand, name);
}

scope *add_operand(const loop_writer *writer, scope *item, const char *list, const loop *loop,
                   int operand, const usage *uses) {
    scope *added = add_item(item, list);
    describe_access(writer, added, &loop->operands[operand], loop_shape(writer->model, loop)->rank);
    name_operand(writer, added, loop, operand);
    set_text(added, "number", "%d", operand);
    set_flag(added, "loaded", is_loaded(uses[operand]));
    set_flag(added, "writes", uses[operand].writers);
    return added;
}

scope *add_member(const loop_writer *writer, scope *item, const loop *loop, int member,
                  argument_form *form) {
    const hyc_routine *routine = member_routine(writer->model, loop, member);
    scope *added = add_item(item, "members");
    set_text(added, "routine", "%s", routine->name);
    set_flag(added, "has_margins",
             writer->model->routines[loop->members->routines[member]].has_margins);
    set_list(added, "arguments");
    for (int k = 0; k < routine->access_count; k++) {
        scope *argument = add_item(added, "arguments");
        describe_access(writer, argument, &routine->accesses[k], routine->rank);
        name_operand(writer, argument, loop, loop->members->operands[member][k]);
        set_text(argument, "argument", "%s", fill_template(argument, form(&routine->accesses[k])));
        const rounding need = rounding_of(writer->model, loop, member, k);
        set_flag(argument, "hands_on_product", need == ROUND_PRODUCT);
        set_flag(argument, "hands_on_row",
                 need == ROUND_ANYTHING && routine->accesses[k].view == HYC_ROW);
        set_flag(argument, "hands_on_other", need == ROUND_ANYTHING);
    }
    return added;
}

bool is_ordered(const loop *loop) {
    for (int k = 0; k < loop->operand_count; k++)
        if (loop->operands[k].appends)
            return true;
    return false;
}

int number_of_scan(const model *m, const loop *loop, int operand) {
    const int last = loop->member_count - 1;
    const hyc_routine *routine = member_routine(m, loop, last);
    for (int k = 0, number = 0; k < routine->access_count; number += routine->accesses[k++].scans)
        if (routine->accesses[k].scans && loop->members->operands[last][k] == operand)
            return number;
    return -1;
}

bool has_scans(const model *m, const loop *loop) {
    return member_routine(m, loop, loop->member_count - 1)->flags & HYC_SCANS;
}

const char *loop_title(const loop_writer *writer, const loop *loop) {
    const char *title = member_routine(writer->model, loop, 0)->name;
    for (int member = 1; member < loop->member_count; member++)
        title = scope_format(writer->names, "%s, %s", title,
                             member_routine(writer->model, loop, member)->name);
    return title;
}

static bool is_checked(const model_subscript *subscript, hyc_edge edge) {
    const bool proved = subscript->never_below && subscript->never_above;
    return !proved && edge != HYC_EDGE_ZERO && (edge == HYC_EDGE_FAIL || !subscript->has_elements);
}

bool has_plain_subscripts(const model *m, int routine) {
    const model_routine *source = &m->routines[routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const int buffer = m->algorithm.routines[routine].accesses[use->access].buffer;
        const bool in_memory = use->kind == USE_MEMORY;
        if (use->kind == USE_STAGED || use->kind == USE_FOLD)
            return false;
        for (int axis = 0; in_memory && axis < m->algorithm.buffers[buffer].rank; axis++)
            if (use->subscripts[axis].promised ||
                (!(source->has_margins && use->subscripts[axis].has_margins) &&
                 is_checked(&use->subscripts[axis], source->accesses[use->access].edge)))
                return false;
    }
    return true;
}

#include "generator/loops/arrays.h"

#include "base/rules.h"
#include "generator/describe.h"
#include "generator/lockstep_model.h"
#include "generator/loops/candidates.h"
#include "generator/loops/interior.h"
#include "generator/loops/nests.h"
#include "generator/loops/subscripts.h"
#include "generator/numbers.h"

#include <inttypes.h>

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)
#define ADD_STATEMENT(body, list, ...) set_text(add_item(body, list), "statement", __VA_ARGS__)

typedef struct array {
    const loop_writer *writer;
    scope *body;
    const model_routine *source;
    const model_access *details;
    hyc_access access;
    const hyc_buffer *buffer;
    const char *name, *type, *seen_type;
} array;

static const char *load(const array *self, const char *element) {
    return widened(self->body, self->writer->model, &self->access, element);
}

/* The element of the index's own that has these subscripts along the free axes. */
static const char *own_element(const array *self, const char **subscripts) {
    const loop_writer *writer = self->writer;
    for (int axis = 0; axis < self->buffer->rank; axis++)
        if (self->details->index_of_axis[axis] >= 0)
            subscripts[axis] = TEXT("hyc_index_%d", self->details->index_of_axis[axis]);
    return TEXT("hyc_at_%s[%s]", self->name, offset_in(writer, self->access.buffer, subscripts));
}

/* A variable that a gang keeps from phase to phase. */
static void carry(scope *body, const model_routine *source, const char *type, const char *name) {
    if (!source->lockstep || source->lockstep->lanes_are_kept)
        return;
    scope *item = add_item(body, "carried");
    set_text(item, "seen_type", "%s", type);
    set_text(item, "name", "%s", name);
}

static void declare_variable(const array *self) {
    carry(self->body, self->source, self->seen_type, self->name);
    const char *subscripts[HYC_MAX_RANK], *element = own_element(self, subscripts);
    ADD_STATEMENT(self->body, "prologue", "%s %s = %s;", self->seen_type, self->name,
                  self->access.mode == HYC_WRITE ? "HYC_ZERO" : load(self, element));
    ADD_STATEMENT(self->body, "epilogue", "%s = %s;", element,
                  narrowed(self->body, self->writer->model, &self->access, self->name));
}

static void stage_cells(const array *self) {
    const loop_writer *writer = self->writer;
    const int64_t cells = self->details->staged_cells;
    ADD_STATEMENT(self->body, "prologue", "%s hyc_staged_%s[%" PRId64 "] = HYC_ZERO;", self->type,
                  self->name, cells);
    for (int64_t cell = 0; cell < cells; cell++) {
        const char *subscripts[HYC_MAX_RANK];
        int64_t rest = cell;
        for (int axis = self->buffer->rank - 1; axis >= 0; axis--) {
            if (self->details->index_of_axis[axis] < 0) {
                subscripts[axis] = TEXT("%" PRId64, rest % self->details->staged_extents[axis]);
                rest /= self->details->staged_extents[axis];
            }
        }
        ADD_STATEMENT(self->body, "epilogue", "%s = hyc_staged_%s[%" PRId64 "];",
                      own_element(self, subscripts), self->name, cell);
    }
}

static void clear_cells(const array *self) {
    const loop_writer *writer = self->writer;
    const char *subscripts[HYC_MAX_RANK];
    int depth = 0;
    for (int axis = 0; axis < self->buffer->rank; axis++) {
        const char *at = subscripts[axis] = TEXT("hyc_axis_%d", axis);
        if (self->details->index_of_axis[axis] < 0)
            ADD_STATEMENT(self->body, "prologue", "%*sfor (int64_t %s = 0; %s < %s; %s++)",
                          4 * depth++, "", at, at, size_value(writer, self->buffer->extents[axis]),
                          at);
    }
    ADD_STATEMENT(self->body, "prologue", "%*sHYC_CLEAR_ROW(%s, &%s, 1)", 4 * depth, "", self->type,
                  own_element(self, subscripts));
}

/* Unless it is handed its values, the function loads them itself. */
static void declare_name(const array *self, bool has_values) {
    const loop_writer *writer = self->writer;
    const hyc_view named = self->details->named;
    const char *subscripts[HYC_MAX_RANK];
    for (int axis = 0; axis < self->buffer->rank; axis++)
        subscripts[axis] = hyc_is_sliced(named) && axis < self->source->index_count
                               ? TEXT("hyc_index_%d", axis)
                               : "0";
    const char *offset = offset_in(writer, self->access.buffer, subscripts);
    if (named == HYC_ROW || named == HYC_WHOLE)
        ADD_STATEMENT(self->body, "prologue", "HYC_MAYBE_UNUSED %s%s *const %s = hyc_at_%s%s;",
                      self->access.mode == HYC_READ ? "const " : "", self->type, self->name,
                      self->name, named == HYC_ROW ? TEXT(" + %s", offset) : "");
    else
        ADD_STATEMENT(self->body, "prologue", "HYC_MAYBE_UNUSED const %s %s = %s;", self->seen_type,
                      self->name,
                      has_values ? TEXT("hyc_value_%d", self->details->number)
                                 : load(self, TEXT("hyc_at_%s[%s]", self->name, offset)));
}

static array array_of(const loop_writer *writer, scope *body, int routine, int access) {
    const model *m = writer->model;
    const hyc_access table = m->algorithm.routines[routine].accesses[access];
    const hyc_buffer *buffer = &m->algorithm.buffers[table.buffer];
    return (array){writer,
                   body,
                   &m->routines[routine],
                   &m->routines[routine].accesses[access],
                   table,
                   buffer,
                   buffer->name,
                   operand_type(m, &table),
                   seen_type(m, table.buffer)};
}

void declare_array_name(const loop_writer *writer, scope *point, int routine, int access) {
    const array self = array_of(writer, point, routine, access);
    if (self.details->has_name)
        declare_name(&self, false);
}

void describe_array(const loop_writer *writer, scope *body, int routine, int access) {
    const array self = array_of(writer, body, routine, access);
    if (self.details->start == START_VARIABLE)
        declare_variable(&self);
    else if (self.details->has_name)
        declare_name(&self, self.source->nest);
    if (self.details->start == START_STAGED)
        stage_cells(&self);
    else if (self.details->start == START_CLEARED)
        clear_cells(&self);
}

static const char *pointer_to(const loop_writer *writer, const hyc_access *access, const char *type,
                              const char *operand) {
    const hyc_buffer *buffer = &writer->model->algorithm.buffers[access->buffer];
    if (access->view != HYC_ROW)
        return TEXT("(%s *)%s", type, operand);
    const char *skipped = "hyc_run->first";
    for (int axis = 1; axis < buffer->rank; axis++)
        skipped = TEXT("%s * hyc_run->sizes[%d]", skipped, buffer->extents[axis]);
    return TEXT("HYC_MOVED_BACK(%s, %s, %s)", type, operand, skipped);
}

static void describe_member(const loop_writer *writer, scope *body, int routine, int access) {
    const model *m = writer->model;
    const hyc_access *table = &m->algorithm.routines[routine].accesses[access];
    const hyc_buffer *buffer = &m->algorithm.buffers[table->buffer];
    const bool reads = table->mode == HYC_READ;
    const char *type =
        TEXT("%s%s", reads ? "const " : "",
             element_memory_type(writer, routine, &(model_element){.access = access}));
    const char *operand = TEXT("hyc_run->operands[%d].%s", access, reads ? "from" : "to");
    if (table->appends) {
        type = TEXT("HYC_ITEM_TARGET(%s)",
                    buffer->is_count ? "bool" : m->buffers[table->buffer].type_name);
        operand = TEXT("HYC_TARGET_IN(hyc_run, %d)", access);
    }
    scope *member = add_item(body, "arrays");
    set_text(member, "name", "%s", buffer->name);
    set_text(member, "member_type", "%s *", type);
    set_text(member, "start", "%s", pointer_to(writer, table, type, operand));
    if (!is_folded(m, routine, access))
        return;
    const char *cell =
        TEXT("%s, %s", element_op(writer, routine, &(model_element){.access = access}),
             operand_type(m, table));
    const char *length = "1";
    for (int axis = 0; axis < buffer->rank; axis++)
        length = TEXT("%s * hyc_run->sizes[%d]", length,
                      hyc_capacity_of(&m->algorithm, buffer->extents[axis]));
    set_text(member, "member_type", "HYC_CELLS(%s) ", cell);
    set_text(member, "start", "HYC_CELLS_AT(%s, %s, %s)", cell, operand, length);
}

static const char *variable_of_term(const loop_writer *writer, int routine, int number) {
    const model_routine *source = &writer->model->routines[routine];
    const model_element *term = &source->nest->terms[number];
    return source->accesses[term->access].named == HYC_SINGLE ? element_name(writer, routine, term)
                                                              : TEXT("hyc_own_%d", number);
}

static void describe_arg(const loop_writer *writer, scope *body, int routine, int number) {
    static const char *const indices[HYC_MAX_INDICES] = {"hyc_index_0", "hyc_index_1",
                                                         "hyc_index_2", "hyc_index_3"};
    const model_nest *nest = writer->model->routines[routine].nest;
    const model_element *term = &nest->terms[number];
    scope *item =
        is_first_of_buffer(nest, term) ? add_item(body, "candidates") : scope_inside(body);
    describe_candidate(writer, item, routine, term, indices);
    set_text(item, "number", "%d", number);
    set_text(item, "type", "%s", element_type(writer, routine, term));
    set_text(item, "label", "%s", variable_of_term(writer, routine, number));
    carry(body, &writer->model->routines[routine], element_type(writer, routine, term),
          variable_of_term(writer, routine, number));
    set_text(item, "peak", "%s", variable_of_term(writer, routine, term->arg_of - 1));
    append_text(body, "signature", ",\n        ", "%s",
                fill_template(item, "${candidate} *const hyc_term_${number}"));
    ADD_STATEMENT(body, "prologue", "%s", fill_template(item, "${type} ${label} = (${type})-1;"));
    ADD_STATEMENT(body, "epilogue", "%s",
                  fill_template(item, "{ const ${candidate} hyc_made = {${peak}, ${label}, "
                                      "{${place}}}; *hyc_term_${number} = hyc_made; }"));
}

static void describe_term(const loop_writer *writer, scope *body, int routine, int number) {
    const model_element *term = &writer->model->routines[routine].nest->terms[number];
    const char *type = element_type(writer, routine, term);
    const char *variable = variable_of_term(writer, routine, number);
    carry(body, &writer->model->routines[routine], type, variable);
    append_text(body, "signature", ",\n        ", "%s *const hyc_term_%d", type, number);
    ADD_STATEMENT(body, "prologue", "%s %s = HYC_FIRST_TERM(%s, %s);", type, variable,
                  element_op(writer, routine, term), type);
    ADD_STATEMENT(body, "epilogue", "*hyc_term_%d = %s;", number, variable);
}

/* A plain first range is the slice itself. */
static bool is_cut_to_slice(const model *m, int routine) {
    return m->algorithm.routines[routine].rank > 0 && !m->routines[routine].nest->ranges[0].plain;
}

static void describe_range(const loop_writer *writer, scope *body, int routine, int index) {
    const model_index *range = &writer->model->routines[routine].ranges[index];
    scope *item = add_item(body, "ranges");
    set_text(item, "index", "%d", index);
    set_text(item, "range", "%s", range->text);
    set_place(item, writer->model, range->line);
    set_text(item, "lower", "%s", write_bound(writer, routine, range->lower));
    set_text(item, "upper", "%s", write_bound(writer, routine, range->upper));
    set_flag(item, "cut", index == 0 && is_cut_to_slice(writer->model, routine));
    set_list(item, "earlier");
    for (int k = 0; k < index; k++)
        set_text(add_item(item, "earlier"), "variable", "hyc_index_%d", k);
    set_list(item, "rooms");
    for (int k = 0; k < range->room_count; k++) {
        const int buffer =
            writer->model->algorithm.routines[routine].accesses[range->rooms[k].access].buffer;
        scope *room = add_item(item, "rooms");
        set_text(room, "which", "%s", name_subscript(writer, buffer, range->rooms[k].axis));
        set_text(
            room, "extent", "%s",
            size_value(writer,
                       writer->model->algorithm.buffers[buffer].extents[range->rooms[k].axis]));
    }
}

void describe_nest(const loop_writer *writer, scope *body, int routine) {
    const model_nest *nest = writer->model->routines[routine].nest;
    set_flag(body, "has_slice", is_cut_to_slice(writer->model, routine));
    set_text(body, "interior", "%s", interior_test(writer, body, routine));
    set_text(body, "slid_offset", "%s", slid_offset(writer, routine));
    set_list(body, "arrays");
    set_list(body, "candidates");
    for (int k = 0; k < writer->model->algorithm.routines[routine].access_count; k++)
        describe_member(writer, body, routine, k);
    for (int k = 0; k < nest->value_count; k++)
        append_text(body, "signature", ",\n        ", "const %s hyc_value_%d",
                    element_type(writer, routine, &nest->values[k]), k);
    for (int k = 0; k < nest->term_count; k++)
        (nest->terms[k].arg_of ? describe_arg : describe_term)(writer, body, routine, k);
    for (int k = 0; k < nest->index_count; k++)
        describe_range(writer, body, routine, k);
}

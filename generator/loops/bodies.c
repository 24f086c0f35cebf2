/* Each body becomes one function, which the loops of both devices inline. */
#include "generator/describe.h"
#include "generator/loops/appends.h"
#include "generator/loops/arrays.h"
#include "generator/loops/gangs.h"
#include "generator/loops/loops.h"
#include "generator/loops/nests.h"
#include "generator/loops/phases.h"
#include "generator/loops/subscripts.h"
#include "generator/loops/teams.h"
#include "generator/numbers.h"
#include "generator/sweeps/points.h"
#include "parser/c_tokens.h"

#include <string.h>

/* A body's first line is indented as in the spec, up to here, so that columns in messages hold. */
enum { WIDEST_MARGIN = 200 };

static bool mentions(const char *code, const char *name) {
    c_lexer lexer = {code, code + strlen(code)};
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if (c_token_is(token, name))
            return true;
    return false;
}

static int rounds_before(const model *m, int size) {
    int count = 0;
    for (int number = 0; number < size; number++)
        count += m->algorithm.sizes[number].rule == HYC_SIZE_ROUND;
    return count;
}

/* Every named size is there, since a body may reach one through a macro. */
static void add_scope(const loop_writer *writer, const char *macro, const model_named_size *sizes,
                      int count) {
    scope *item = add_item(writer->names, "scopes");
    set_text(item, "sizes_macro", "%s", macro);
    set_list(item, "sizes");
    for (int k = 0; k < count; k++) {
        if (sizes[k].origin != SIZE_CONSTANT) {
            scope *size = add_item(item, "sizes");
            set_text(size, "name", "%s", sizes[k].name);
            set_text(size, "value", "%s", size_value(writer, sizes[k].number));
        }
    }
}

static void describe_sizes(const loop_writer *writer) {
    const model *m = writer->model;
    set_flag(writer->names, "names_rounds", rounds_before(m, m->algorithm.size_count) > 0);
    set_list(writer->names, "fields");
    for (int number = 0; number < m->algorithm.size_count; number++) {
        if (writer->fields[number]) {
            scope *field = add_item(writer->names, "fields");
            set_text(field, "name", "%s", writer->fields[number]);
            set_text(field, "size_number", "%d", number);
        }
    }
    add_scope(writer, "HYC_SIZES", m->named_sizes, m->named_size_count);
    for (int k = 0; k < m->import_count; k++)
        add_scope(writer, scope_format(writer->names, "HYC_SIZES_%d", m->imports[k]->number),
                  m->imports[k]->named_sizes, m->imports[k]->named_size_count);
}

/* By token: whether it is the closing brace of a block of statements. */
static const bool *find_block_ends(arena *arena, const code *body) {
    bool *ends = ARENA_NEW(arena, bool, body->count);
    for (int open = body->count - 1; open >= 0; open--) {
        const int close = body->after[open] - 1;
        if (code_has(body, open, "{") && code_has(body, close, "}"))
            ends[close] = !code_opens_members(body, open) && !code_has(body, open - 1, "(") &&
                          (code_has(body, close - 1, ";") || ends[close - 1]);
    }
    return ends;
}

const char *edit_text(loop_writer *writer, const code *body, const token_edit *edits,
                      const char *from, int first, int end) {
    size_t room = code_token(body, end).text - from + 1;
    for (int i = first; i <= end; i++)
        room += (edits[i].before ? strlen(edits[i].before) : 0) +
                (edits[i].instead ? strlen(edits[i].instead) : 0);
    char *const text = ARENA_NEW(&writer->arena, char, room), *at = text;
    for (int i = first; i <= end; i++) {
        const c_token token = code_token(body, i);
        at = mempcpy(at, from, token.text - from);
        if (edits[i].before && i > first)
            at = stpcpy(at, edits[i].before);
        if (i < end)
            at = edits[i].instead ? stpcpy(at, edits[i].instead)
                                  : mempcpy(at, token.text, token.length);
        from = token.text + token.length;
    }
    return text;
}

/* Cuts the body before the end of each block, where the skeleton puts HYC_NOT_HIDDEN. */
static void describe_pieces(loop_writer *writer, scope *item, int routine,
                            token_edit *rewrite(loop_writer *writer, int routine,
                                                const code *body)) {
    const char *text = writer->model->routines[routine].body.text;
    const code body = split_text(&writer->arena, text);
    const bool *ends = find_block_ends(&writer->arena, &body);
    const token_edit *edits = rewrite(writer, routine, &body);
    for (int i = 0, first = 0; i <= body.count; i++) {
        if (i < body.count && !ends[i])
            continue;
        set_text(add_item(item, "pieces"), "piece", "%s",
                 edit_text(writer, &body, edits, text, first, i));
        text = body.tokens[i].text;
        first = i;
    }
}

/* Only the compiler knows whether the GPU can handle a type other than C's usual ones. */
static bool needs_check(hyc_type type) {
    return type.bytes == 0 || type.kind == HYC_OPAQUE;
}

static void describe_gpu_types(loop_writer *writer) {
    const model *m = writer->model;
    bool *checked = ARENA_NEW(&writer->arena, bool, m->algorithm.buffer_count + 1);
    set_list(writer->names, "gpu_types");
    for (int r = 0; r < m->algorithm.routine_count; r++) {
        const hyc_routine *routine = &m->algorithm.routines[r];
        for (int k = 0; routine->flags & HYC_GPU_BODY && k < routine->access_count; k++) {
            const int buffer = routine->accesses[k].buffer;
            if (checked[buffer] || !needs_check(m->algorithm.buffers[buffer].type))
                continue;
            checked[buffer] = true;
            scope *item = add_item(writer->names, "gpu_types");
            set_text(item, "what", "buffer '%s' of type %s", m->algorithm.buffers[buffer].name,
                     m->buffers[buffer].type_name);
            set_text(item, "type", "%s", m->buffers[buffer].type_name);
            set_place(item, writer->model, m->buffers[buffer].line);
        }
    }
}

static void describe_stand_ins(const loop_writer *writer) {
    const model *m = writer->model;
    const model_import *open = nullptr;
    set_list(writer->names, "stand_ins");
    for (int k = 0; k < m->parameter_count; k++) {
        cross_imports(writer->names, "stand_ins", open, m->parameters[k].import);
        open = m->parameters[k].import;
        scope *item = add_nested_member(writer->names, "stand_ins", open);
        set_text(item, "name", "%s", m->parameters[k].name);
        set_text(item, "member", "%s", member_name(&m->parameters[k]));
    }
    cross_imports(writer->names, "stand_ins", open, nullptr);
}

static void describe_header_types(const loop_writer *writer) {
    const model *m = writer->model;
    set_list(writer->names, "header_types");
    for (int buffer = 0; buffer < m->algorithm.buffer_count; buffer++) {
        if (m->algorithm.buffers[buffer].type.bytes)
            continue;
        scope *item = add_item(writer->names, "header_types");
        set_text(item, "name", "%s", m->algorithm.buffers[buffer].name);
        set_text(item, "type", "%s", m->buffers[buffer].type_name);
        set_place(item, m, m->buffers[buffer].line);
    }
}

/* By parameter: whether a body for the GPU has `params.NAME`. */
static const bool *find_gpu_parameters(loop_writer *writer) {
    const model *m = writer->model;
    bool *named = ARENA_NEW(&writer->arena, bool, m->parameter_count + 1);
    for (int r = 0; r < m->algorithm.routine_count; r++) {
        if (!(m->algorithm.routines[r].flags & HYC_GPU_BODY))
            continue;
        const code body = split_text(&writer->arena, m->routines[r].body.text);
        for (int i = 0; i < body.count; i++)
            for (int k = 0; code_has(&body, i, "params") && k < m->parameter_count; k++)
                named[k] |= m->parameters[k].import == m->routines[r].import &&
                            code_has(&body, i + 2, member_name(&m->parameters[k]));
    }
    return named;
}

static void describe_parameters(loop_writer *writer) {
    const model *m = writer->model;
    const bool *named = find_gpu_parameters(writer);
    describe_stand_ins(writer);
    set_list(writer->names, "members");
    set_flag(writer->names, "checks_params", false);
    for (int k = 0; k < m->parameter_count; k++) {
        const model_parameter *parameter = &m->parameters[k];
        set_text(add_item(writer->names, "members"), "name", "%s", parameter->name);
        if (!needs_check(parameter->type))
            continue;
        set_flag(writer->names, "checks_params", true);
        if (named[k]) {
            scope *item = add_item(writer->names, "gpu_types");
            set_text(item, "what", "parameter '%s' of type %s", parameter->name,
                     parameter->type_name);
            set_text(item, "type", "__typeof__(((%s_%s *)0)->%s)", m->prefix, m->params_name,
                     parameter->name);
            set_place(item, writer->model, parameter->line);
        }
    }
}

static const char *parameter_form_of(const model *m, const hyc_access *access) {
    const bool writes = hyc_writes(access->mode);
    switch (kind_of(access)) {
    case ROW:
    case WHOLE:
        return writes ? "${type} *const ${name}" : "const ${type} *const ${name}";
    case CELLS:
        return "HYC_CELLS(${op}, ${type}) const hyc_at_${name}";
    default:
        return writes                    ? "${type} *const hyc_at_${name}"
               : is_converted(m, access) ? "const ${type} hyc_stored_${name}"
                                         : "const ${type} ${name}";
    }
}

/* Adds the buffer to the function's signature, and says how its variable starts and ends. */
static void describe_buffer(const loop_writer *writer, scope *body, int routine, int number) {
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    const model_routine *source = &writer->model->routines[routine];
    const hyc_access *access = &table->accesses[number];
    const operand_kind kind = kind_of(access);
    const char *name = writer->model->algorithm.buffers[access->buffer].name;
    if (access->appends) {
        describe_append(writer, body, routine, number);
        return;
    }
    if (hyc_writes(access->mode))
        append_text(body, "written_names", ", ", "%s", name);
    if (has_terms(source, number))
        return;
    if (kind != CELLS &&
        (source->nest || (kind == WHOLE && source->accesses[number].subscripted))) {
        if (!source->nest)
            append_text(body, "signature", ",\n        ", "%s%s *const hyc_at_%s",
                        hyc_writes(access->mode) ? "" : "const ",
                        writer->model->buffers[access->buffer].type_name, name);
        describe_array(writer, body, routine, number);
        return;
    }
    scope *item = add_item(body, "accesses");
    describe_access(writer, item, access, table->rank);
    if (!source->nest)
        append_text(body, "signature", ",\n        ", "%s",
                    fill_template(item, parameter_form_of(writer->model, access)));
    set_text(item, "old_value", "%s",
             widened(item, writer->model, access, scope_format(item, "*hyc_at_%s", name)));
    set_flag(item, "widened_element",
             (kind == ELEMENT || kind == SINGLE) && access->mode == HYC_READ &&
                 is_converted(writer->model, access));
    set_flag(item, "updated_element", kind == ELEMENT && access->mode == HYC_UPDATE);
    set_flag(item, "written_element", kind == ELEMENT && access->mode == HYC_WRITE);
    set_flag(item, "written_row", kind == ROW && access->mode == HYC_WRITE);
    if (hyc_writes(access->mode) && (kind == ELEMENT || kind == TOTAL)) {
        add_view(body, "results", item);
        add_view(body, "carried", item);
    }
}

static void add_constant(scope *body, const char *name, const char *value) {
    scope *constant = add_item(body, "constants");
    set_text(constant, "name", "%s", name);
    set_text(constant, "value", "%s", value);
}

static void describe_indices(const loop_writer *writer, scope *body, const model_routine *source) {
    for (int k = 0; k < source->index_count; k++) {
        append_text(body, "signature", ", ", "const int64_t hyc_index_%d", k);
        add_constant(body, source->indices[k], scope_format(body, "hyc_index_%d", k));
    }
    if (source->has_margins)
        append_text(body, "signature", ", ", "const bool hyc_inside");
    for (int k = 0; k < source->body_round_count; k++)
        add_constant(body, source->body_rounds[k].name,
                     scope_format(body, "%s + HYC_ROUND_BASE(%d)",
                                  size_value(writer, source->body_rounds[k].number),
                                  rounds_before(writer->model, source->body_rounds[k].number)));
}

static void describe_body(loop_writer *writer, int number) {
    static const char *const lists[] = {"accesses", "results",  "carried",      "constants",
                                        "prologue", "epilogue", "append_checks"};
    const hyc_routine *routine = &writer->model->algorithm.routines[number];
    const model_routine *source = &writer->model->routines[number];
    scope *body = add_item(writer->names, "bodies");
    set_text(body, "routine", "%s", routine->name);
    set_text(body, "guard", "%s",
             !(routine->flags & HYC_GPU_BODY)   ? "#ifndef __CUDACC__"
             : !(routine->flags & HYC_CPU_BODY) ? "#ifdef __CUDACC__"
                                                : "");
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(body, lists[k]);
    describe_scope(writer, body, number);
    set_flag(body, "nest", source->nest);
    set_text(body, "signature", "const hyc_scope *hyc_in");
    if (source->nest)
        append_text(body, "signature", ", ", "const hyc_arrays_%s *hyc_arrays", routine->name);
    describe_indices(writer, body, source);
    if (source->nest && source->nest->has_args)
        set_flag(writer->names, "has_args", true);
    if (source->nest)
        describe_nest(writer, body, number);
    set_flag(body, "written_names", false);
    for (int k = 0; k < routine->access_count; k++)
        describe_buffer(writer, body, number, k);
    set_text(body, "hiding_check", "%s",
             fill_template(body, "${if written_names}HYC_NOT_HIDDEN(${written_names}) ${end}"));

    const int brace_column = source->body.column - 1;
    set_place(body, writer->model, source->body.line);
    set_text(body, "brace", "%*s", brace_column < WIDEST_MARGIN ? brace_column : 1, "{");
    describe_pieces(writer, body, number, rewrite_subscripts);
    set_list(body, "gang");
    if (source->lockstep) {
        scope *gang = add_view(body, "gang", body);
        set_flag(writer->names, "has_gangs", true);
        describe_gang(writer, gang, number);
        describe_callee(writer, gang, number);
        describe_pieces(writer, gang, number, rewrite_for_gang);
    }
    set_list(body, "phase");
    if (find_staged_reads(&writer->arena, writer->model, number).count > 0) {
        scope *phase = add_view(body, "phase", body);
        describe_phase(writer, phase, number);
        describe_pieces(writer, phase, number, rewrite_for_phase);
    }
    set_list(body, "team");
    if (source->team) {
        scope *team = add_view(body, "team", body);
        describe_team(writer, team, number);
        describe_pieces(writer, team, number, rewrite_for_team);
    }
    if (writer->model->stencils[number]) {
        scope *point = add_view(writer->names, "points", body);
        describe_point(writer, point, number);
        describe_pieces(writer, point, number, rewrite_for_point);
    }
}

/* Only the compiler knows whether a header's type is a pointer, for which `x[k]` is ambiguous. */
static void describe_subscripted_types(const loop_writer *writer, int routine) {
    const model *m = writer->model;
    for (int k = 0; k < m->algorithm.routines[routine].access_count; k++) {
        const int buffer = m->algorithm.routines[routine].accesses[k].buffer;
        if (m->routines[routine].accesses[k].maybe_pointer) {
            scope *item = add_item(writer->names, "subscripted_types");
            set_text(item, "name", "%s", m->algorithm.buffers[buffer].name);
            set_text(item, "type", "%s", m->buffers[buffer].type_name);
            set_place(item, writer->model, m->routines[routine].line);
        }
    }
}

char *render_bodies(scope *names, const model *m) {
    loop_writer writer = start_writer(names, m);
    bool uses_params = false;
    set_list(writer.names, "bodies");
    set_list(writer.names, "points");
    set_flag(writer.names, "has_args", false);
    set_flag(writer.names, "has_gangs", false);
    set_list(writer.names, "subscripted_types");
    set_list(writer.names, "local_types");
    for (int k = 0; k < m->algorithm.routine_count; k++) {
        if (m->algorithm.routines[k].flags & (HYC_CPU_BODY | HYC_GPU_BODY)) {
            describe_body(&writer, k);
            describe_subscripted_types(&writer, k);
            uses_params = uses_params || mentions(m->routines[k].body.text, "params");
        }
    }
    describe_sizes(&writer);
    describe_gpu_types(&writer);
    describe_header_types(&writer);
    describe_parameters(&writer);
    set_flag(writer.names, "uses_params", uses_params && m->parameter_count > 0);
    set_flag(writer.names, "moves_params",
             uses_params && m->parameter_count > 0 && m->import_count > 0);
    set_text(writer.names, "params_type", "%s_%s", m->prefix, m->params_name);
    return finish_writer(&writer, "loops/bodies.h.in");
}

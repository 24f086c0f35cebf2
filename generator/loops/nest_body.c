#include "generator/loops/nest_body.h"

#include "generator/analysis/code.h"
#include "generator/loops/interior.h"
#include "generator/loops/nests.h"

#include <string.h>

/* In characters, blanks aside. */
enum { BRIEF_BODY = 320 };

bool is_brief(const model *m, int routine) {
    size_t length = 0;
    for (const char *text = m->routines[routine].body.text; *text; text++)
        length += !strchr(" \t\n", *text);
    return length <= BRIEF_BODY && !(m->algorithm.routines[routine].flags & HYC_HEAVY);
}

bool may_branch(loop_writer *writer, int routine) {
    const code body = split_text(&writer->arena, writer->model->routines[routine].body.text);
    for (int place = 0; place < body.count; place++)
        if (code_has(&body, place, "/ %") ||
            (code_has_name(&body, place) && code_has(&body, place + 1, "(") &&
             !code_has(&body, place, "if abs min max")))
            return true;
    return false;
}

static int rank_of(const model *m, int routine, int access) {
    return m->algorithm.buffers[m->algorithm.routines[routine].accesses[access].buffer].rank;
}

/* Each use of a buffer has a bracket for each extent, so any more are of something else. */
static bool has_only_checked_brackets(const model *m, int routine, const code *body) {
    const model_routine *source = &m->routines[routine];
    int brackets = 0;
    for (int place = 0; place < body->count; place++)
        brackets += code_has(body, place, "[");
    for (int k = 0; k < source->use_count; k++)
        brackets -= rank_of(m, routine, source->uses[k].access);
    return brackets == 0;
}

/* Without headers, only maths can be called. */
static bool may_call_anything(const model *m, const code *body) {
    for (int place = 0; place < body->count; place++) {
        const bool calls = body->tokens[place].kind == C_IDENTIFIER &&
                           code_has(body, place + 1, "(") &&
                           !code_has(body, place, "if abs min max");
        if ((calls && m->include_count > 0) ||
            code_has(body, place, "HYC_ASSERT HYC_TERMINATE assert printf goto ->"))
            return true;
    }
    return false;
}

bool may_guess(loop_writer *writer, int routine) {
    const model *m = writer->model;
    const model_routine *source = &m->routines[routine];
    const hyc_routine *table = &m->algorithm.routines[routine];
    for (int k = 0; k < table->access_count; k++) {
        const model_access *access = &source->accesses[k];
        const bool is_pointer = access->has_name && !hyc_reduces(table->accesses[k].mode) &&
                                (access->whole || access->named == HYC_ROW);
        if (is_pointer)
            return false;
    }
    /* In a slice, a buffer with a window has no memory for the row that would be guessed. */
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        if (table->accesses[use->access].window.scale &&
            is_checked_inside(source, &use->subscripts[0]))
            return false;
    const code body = split_text(&writer->arena, source->body.text);
    return !source->nest->stores && !(table->flags & HYC_HEAVY) &&
           has_only_checked_brackets(m, routine, &body) && !may_call_anything(m, &body);
}

typedef struct product_reader {
    loop_writer *writer;
    int routine;
    code body;
    int place;
    const char *type; /* the term's */
} product_reader;

/* Passes over a use of this kind if one comes next. */
static const model_use *read_use_of(product_reader *reader, use_kind kind) {
    const model *m = reader->writer->model;
    const model_routine *source = &m->routines[reader->routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        if (use->token != reader->place || use->kind != kind)
            continue;
        reader->place++;
        for (int axis = 0; axis < rank_of(m, reader->routine, use->access); axis++)
            reader->place = reader->body.after[reader->place];
        return use;
    }
    return nullptr;
}

static bool read_parameter(product_reader *reader) {
    const model *m = reader->writer->model;
    if (!code_has(&reader->body, reader->place, "params") ||
        !code_has(&reader->body, reader->place + 1, "."))
        return false;
    reader->place += 3;
    for (const model_parameter *p = m->parameters; p < m->parameters + m->parameter_count; p++)
        if (c_token_is(code_token(&reader->body, reader->place - 1), p->name))
            return !strcmp(p->type_name, reader->type);
    return false;
}

/* A literal that is a double would widen a product of floats. */
static bool read_number(product_reader *reader) {
    const c_token token = code_token(&reader->body, reader->place++);
    return token.kind == C_NUMBER &&
           (!strcmp(reader->type, "double") || token.text[token.length - 1] == 'f' ||
            strspn(token.text, "0123456789") >= token.length);
}

product find_product(loop_writer *writer, int routine) {
    const model_routine *source = &writer->model->routines[routine];
    const model_nest *nest = source->nest;
    if (nest->term_count != 1 || strcmp(element_op(writer, routine, nest->terms), "SUM") != 0)
        return (product){};
    product_reader reader = {writer, routine, split_text(&writer->arena, source->body.text), 0,
                             element_type(writer, routine, nest->terms)};
    if ((strcmp(reader.type, "float") != 0 && strcmp(reader.type, "double") != 0) ||
        !read_use_of(&reader, USE_TERM) || !code_has(&reader.body, reader.place, "+= -="))
        return (product){};

    const bool subtracts = code_has(&reader.body, reader.place, "-=");
    const model_use *last = nullptr;
    uint64_t earlier = 0; /* bit k: value k is a factor before the last */
    int factors = 0;
    do {
        reader.place++;
        factors++;
        earlier |= last ? UINT64_C(1) << last->number : 0;
        last = read_use_of(&reader, USE_VALUE);
        if (last ? strcmp(element_memory_type(writer, routine, &nest->values[last->number]),
                          reader.type) != 0
                 : !read_parameter(&reader) && !read_number(&reader))
            return (product){};
    } while (code_has(&reader.body, reader.place, "*"));
    if (!last || earlier >> last->number & 1 || !code_has(&reader.body, reader.place, ";") ||
        code_token(&reader.body, reader.place + 1).kind != C_END)
        return (product){};
    return (product){&nest->values[last->number], subtracts || factors > 2};
}

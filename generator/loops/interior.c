#include "generator/loops/interior.h"

#include "generator/loops/subscripts.h"
#include "parser/c_tokens.h"

#include <string.h>

static bool has_name(const model_subscript *subscript, const char *name) {
    const char *form = subscript->form ? subscript->form : "";
    c_lexer lexer = {form, form + strlen(form)};
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if (c_token_is(token, name))
            return true;
    return false;
}

static bool is_proved(const model_subscript *subscript) {
    return subscript->never_below && subscript->never_above;
}

bool is_tested_ahead(const model_routine *source, const model_subscript *subscript) {
    if (!source->nest || !subscript->form || subscript->promised || is_proved(subscript))
        return false;
    for (int k = 0; k < source->counter_count; k++)
        if (has_name(subscript, source->counters[k].name))
            return false;
    return true;
}

bool is_checked_inside(const model_routine *source, const model_subscript *subscript) {
    return !is_proved(subscript) && !is_tested_ahead(source, subscript);
}

static const hyc_buffer *buffer_of(const model *m, int routine, const model_use *use) {
    return &m->algorithm.buffers[m->algorithm.routines[routine].accesses[use->access].buffer];
}

/* The others are variables, whose subscripts the body does not evaluate. */
static bool has_offset(const model_use *use) {
    return use->kind == USE_MEMORY || use->kind == USE_STAGED || use->kind == USE_FOLD;
}

bool has_no_checks_along(const model *m, int routine, unsigned indices) {
    const model_routine *source = &m->routines[routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        for (int axis = 0; has_offset(use) && axis < buffer_of(m, routine, use)->rank; axis++)
            if (is_checked_inside(source, &use->subscripts[axis]) &&
                use->subscripts[axis].indices & indices &&
                source->accesses[use->access].edge == HYC_EDGE_FAIL)
                return false;
    return true;
}

const char *interior_test(const loop_writer *writer, scope *item, int routine) {
    const model_routine *source = &writer->model->routines[routine];
    const char *tests = "";
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const hyc_buffer *buffer = buffer_of(writer->model, routine, use);
        for (int axis = 0; has_offset(use) && axis < buffer->rank; axis++)
            if (is_tested_ahead(source, &use->subscripts[axis]))
                tests = scope_format(item, "%s%sHYC_IS_WITHIN(%s, %s)", tests,
                                     *tests ? " &&\n           " : "", use->subscripts[axis].form,
                                     size_value(writer, buffer->extents[axis]));
    }
    return tests;
}

static bool is_slid(const model *m, int routine, const model_use *use) {
    const model_routine *source = &m->routines[routine];
    const int rank = buffer_of(m, routine, use)->rank;
    bool slid = m->algorithm.routines[routine].accesses[use->access].mode == HYC_READ &&
                use->kind == USE_MEMORY && !source->accesses[use->access].has_name &&
                __builtin_popcount(use->subscripts[rank - 1].unit_steps) > 1;
    for (int axis = 0; axis < rank; axis++)
        slid &= use->subscripts[axis].form && !is_checked_inside(source, &use->subscripts[axis]);
    for (const model_use *other = source->uses; other < source->uses + source->use_count; other++)
        slid &= other == use || other->access != use->access;
    return slid;
}

const model_use *find_slid_use(const model *m, int routine) {
    const model_routine *source = &m->routines[routine];
    for (int k = 0; k < source->use_count && source->counter_count == 0; k++)
        if (is_slid(m, routine, &source->uses[k]))
            return &source->uses[k];
    return nullptr;
}

const char *slid_offset(const loop_writer *writer, int routine) {
    const model_use *use = find_slid_use(writer->model, routine);
    if (!use)
        return "";
    const char *forms[HYC_MAX_RANK];
    for (int axis = 0; axis < HYC_MAX_RANK; axis++)
        forms[axis] = use->subscripts[axis].form;
    const hyc_access *access = &writer->model->algorithm.routines[routine].accesses[use->access];
    return offset_in(writer, access->buffer, forms);
}

#include "generator/loops/nests.h"

#include "generator/loops/subscripts.h"
#include "generator/numbers.h"

#include <inttypes.h>

int nest_of_chain(const model *m, int chain) {
    const int routine = m->chain_members[chain].routines[0];
    return m->routines[routine].nest ? routine : -1;
}

bool has_terms(const model_routine *source, int access) {
    for (int k = 0; source->nest && k < source->nest->term_count; k++)
        if (source->nest->terms[k].access == access)
            return true;
    return false;
}

bool is_folded(const model *m, int routine, int access) {
    return kind_of(&m->algorithm.routines[routine].accesses[access]) == CELLS &&
           !has_terms(&m->routines[routine], access);
}

static const hyc_access *access_of(const loop_writer *writer, int routine,
                                   const model_element *element) {
    return &writer->model->algorithm.routines[routine].accesses[element->access];
}

const char *element_offset(const loop_writer *writer, int routine, const model_element *element,
                           const char *const *indices) {
    const int buffer = access_of(writer, routine, element)->buffer;
    const char *subscripts[HYC_MAX_RANK];
    for (int axis = 0; axis < writer->model->algorithm.buffers[buffer].rank; axis++) {
        const model_axis at = element->axes[axis];
        subscripts[axis] =
            at.index >= 0 ? indices[at.index] : scope_format(writer->names, "%" PRId64, at.literal);
    }
    return offset_in(writer, buffer, subscripts);
}

const char *element_name(const loop_writer *writer, int routine, const model_element *element) {
    return writer->model->algorithm.buffers[access_of(writer, routine, element)->buffer].name;
}

const char *element_type(const loop_writer *writer, int routine, const model_element *element) {
    return seen_type(writer->model, access_of(writer, routine, element)->buffer);
}

const char *element_memory_type(const loop_writer *writer, int routine,
                                const model_element *element) {
    const hyc_access *access = access_of(writer, routine, element);
    const hyc_type type = writer->model->algorithm.buffers[access->buffer].type;
    const char *name = operand_type(writer->model, access);
    if (access->mode != HYC_SUM || access->view != HYC_WHOLE)
        return name;
    return !type.bytes                 ? scope_format(writer->names, "HYC_CELL(SUM, %s)", name)
           : HYC_IS_INTEGER(type.kind) ? name
           : type.kind == HYC_COMPLEX  ? "hyc_cdouble"
                                       : "double";
}

const char *element_value(const loop_writer *writer, int routine, const model_element *element,
                          const char *offset) {
    return widened(writer->names, writer->model, access_of(writer, routine, element),
                   scope_format(writer->names, "hyc_arrays->hyc_at_%s[%s]",
                                element_name(writer, routine, element), offset));
}

const char *element_op(const loop_writer *writer, int routine, const model_element *element) {
    if (element->arg_of)
        return scope_format(writer->names, "ARG_%d_%d", routine, element->access);
    const hyc_mode mode = access_of(writer, routine, element)->mode;
    return mode == HYC_SUM ? "SUM" : mode == HYC_MIN ? "MIN" : "MAX";
}

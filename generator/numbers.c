#include "generator/numbers.h"

#include "base/rules.h"
#include "parser/complex_spellings.h"

#include <string.h>

static bool spec_mentions(const model *spec, const char *words) {
    for (int k = 0; k < spec->parameter_count; k++)
        if (c_mentions(spec->parameters[k].type_name, words) ||
            c_mentions(spec->parameters[k].initial.text, words))
            return true;
    for (int k = 0; k < spec->algorithm.buffer_count; k++)
        if (c_mentions(spec->buffers[k].type_name, words))
            return true;
    for (int k = 0; k < spec->algorithm.routine_count; k++)
        if (c_mentions(spec->routines[k].body.text, words))
            return true;
    return false;
}

static bool includes_complex_h(const model *spec) {
    for (int k = 0; k < spec->include_count; k++)
        if (strcmp(spec->includes[k].path, "complex.h") == 0)
            return true;
    return false;
}

/* A body for the CPU alone may have C's own complex numbers from the spec's headers. */
static bool has_c_complex(const model *spec) {
    for (int k = 0; k < spec->algorithm.routine_count; k++) {
        const char *body = spec->routines[k].body.text;
        if (!body || (!(spec->algorithm.routines[k].flags & HYC_GPU_BODY) && spec->include_count))
            continue;
        if (next_c_complex(&(c_lexer){body, body + strlen(body)}, true).type ||
            (includes_complex_h(spec) && c_mentions(body, "I")))
            return true;
    }
    return false;
}

void describe_number_headers(scope *names, const model *spec) {
    set_list(names, "number_headers");
    if (spec_mentions(spec, "hyc_cfloat hyc_cdouble hyc_complex") || has_c_complex(spec))
        set_text(add_item(names, "number_headers"), "header", "complex");
    if (spec_mentions(spec, "hyc_half hyc_bfloat16 hyc_to_half hyc_to_bfloat16"))
        set_text(add_item(names, "number_headers"), "header", "half");
    if (spec_mentions(spec, "hyc_rng"))
        set_text(add_item(names, "number_headers"), "header", "random");
}

const char *seen_type(const model *spec, int buffer) {
    return hyc_is_narrow(spec->algorithm.buffers[buffer].type) ? "float"
                                                               : spec->buffers[buffer].type_name;
}

bool is_converted(const model *spec, const hyc_access *access) {
    return hyc_is_narrow(spec->algorithm.buffers[access->buffer].type) &&
           !hyc_reduces(access->mode);
}

const char *operand_type(const model *spec, const hyc_access *access) {
    return is_converted(spec, access) ? spec->buffers[access->buffer].type_name
                                      : seen_type(spec, access->buffer);
}

const char *widened(scope *names, const model *spec, const hyc_access *access,
                    const char *element) {
    return is_converted(spec, access) ? scope_format(names, "HYC_WIDEN(%s)", element) : element;
}

const char *loaded(scope *names, const model *spec, const hyc_access *access, const char *element) {
    return is_converted(spec, access) ? scope_format(names, "HYC_LOAD(%s)", element) : element;
}

const char *narrowed(scope *names, const model *spec, const hyc_access *access, const char *value) {
    const bool half = spec->algorithm.buffers[access->buffer].type.kind == HYC_HALF;
    return is_converted(spec, access)
               ? scope_format(names, "hyc_to_%s(%s)", half ? "half" : "bfloat16", value)
               : value;
}

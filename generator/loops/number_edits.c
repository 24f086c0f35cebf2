#include "generator/loops/number_edits.h"

#include "generator/analysis/reserved.h"
#include "generator/numbers.h"
#include "parser/complex_spellings.h"

#include <ctype.h>

/* The token after the right side of an assignment. */
static int end_of_value(const code *body, int place) {
    for (int open = 0; place < body->count; place = body->after[place]) {
        open += code_has(body, place, "?") - code_has(body, place, ":");
        if (open < 0 || code_has(body, place, "; ) ] }") || (!open && code_has(body, place, ",")))
            break;
    }
    return place;
}

/* An element of a 16-bit buffer, with subscripts of any sort, becomes a float. It stays as it is
 * under `&`, `++` and `--`. */
static void convert_element(const loop_writer *writer, token_edit *edits, const code *body,
                            int name, bool has_address) {
    int after = after_subscripts_of(body, name);
    const bool left_out = edits[name].instead && !*edits[name].instead;
    if (after == name + 1 || left_out || code_has(body, name - 1, "& . -> ++ --") ||
        code_has(body, after, "++ --"))
        return;
    if (code_has(body, after, WRITING_OPERATORS)) {
        surround(writer, edits, body, name, "HYC_ASSIGN(", "");
        surround(writer, edits, body, after, ", ", ",");
        surround(writer, edits, body, end_of_value(body, after + 1) - 1, "", ")");
    } else {
        surround(writer, edits, body, name, has_address ? "HYC_WIDEN(" : "hyc_to_float(", "");
        surround(writer, edits, body, after - 1, "", ")");
    }
}

static void convert_elements(const loop_writer *writer, token_edit *edits, const code *body,
                             int routine) {
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    for (int k = 0; k < table->access_count; k++)
        for (int i = 0; is_converted(writer->model, &table->accesses[k]) && i < body->count; i++)
            if (code_has(body, i, writer->model->algorithm.buffers[table->accesses[k].buffer].name))
                convert_element(writer, edits, body, i,
                                writer->model->routines[routine].accesses[k].edge != HYC_EDGE_ZERO);
}

/* C++ has no `float complex`. */
static void respell_complex(token_edit *edits, const code *body) {
    c_lexer lexer = {code_token(body, 0).text, code_token(body, body->count).text};
    int place = 0;
    for (complex_spelling found; (found = next_c_complex(&lexer, true)).type;) {
        while (body->tokens[place].text != found.start)
            place++;
        if (!edits[place].instead) { /* else it is in a subscript that is left out */
            edits[place].instead = found.type;
            edits[place + 1].instead = "";
        }
    }
}

static bool is_own_name(const code *body, int place) {
    const c_token token = code_token(body, place);
    return token.kind == C_IDENTIFIER && token.text[0] != '_' && !c_token_in(token, c_keywords);
}

/* One in capitals may be a macro, even for an operator. */
static bool is_variable(const code *body, int place) {
    return is_own_name(body, place) && islower((unsigned char)body->tokens[place].text[0]);
}

/* As in `T x` or `(T)x`, where T can only be a type or a macro. */
static bool names_type(const code *body, int place) {
    if (!is_own_name(body, place) ||
        code_has(body, place,
                 "size_t int32_t int64_t uint32_t uint64_t hyc_rng hyc_cfloat hyc_cdouble"))
        return false;
    if (is_variable(body, place + 1))
        return place == 0 || code_has(body, place - 1, "; { } const volatile") ||
               (code_has(body, place - 1, "(") && code_has(body, place - 2, "for"));
    return code_has(body, place - 1, "(") && code_has(body, place + 1, ")") &&
           is_variable(body, place + 2) && code_has(body, place - 2, "= += -= *= /= + - * / (");
}

/* nvcc takes a long double behind a typedef for a double, and says nothing. */
static void check_local_types(const loop_writer *writer, token_edit *edits, const code *body) {
    for (int i = 0; i < body->count; i++)
        if (code_has(body, i, "define undef"))
            return;
    for (int i = 0; i < body->count; i++) {
        if (edits[i].instead || !names_type(body, i))
            continue;
        const c_token type = body->tokens[i];
        set_text(add_item(writer->names, "local_types"), "type", "%.*s", (int)type.length,
                 type.text);
        surround(writer, edits, body, i, "hyc_checked_", "");
    }
}

void rewrite_numbers(const loop_writer *writer, token_edit *edits, const code *body, int routine) {
    const bool for_gpu = writer->model->algorithm.routines[routine].flags & HYC_GPU_BODY;
    if (for_gpu)
        respell_complex(edits, body);
    if (for_gpu && writer->model->include_count > 0)
        check_local_types(writer, edits, body);
    convert_elements(writer, edits, body, routine);
}

#include "generator/loops/rounding.h"

#include "base/rules.h"
#include "generator/analysis/code.h"

#include "generator/sweep_model.h"

#include <stdlib.h>

static const hyc_access *find_access(const model *m, const loop *loop, int member, int operand) {
    const hyc_routine *routine = &m->algorithm.routines[loop->members->routines[member]];
    for (int k = 0; k < routine->access_count; k++)
        if (loop->members->operands[member][k] == operand)
            return &routine->accesses[k];
    return nullptr;
}

static bool is_read_next(const model *m, const loop *loop, int member, int operand) {
    for (int later = member + 1; later < loop->member_count; later++) {
        const hyc_access *access = find_access(m, loop, later, operand);
        if (access)
            return hyc_reads(access->mode);
    }
    return false;
}

/* A buffer, a parameter, or a number other than 0: the compiler cannot drop a term with one. */
static bool is_never_dropped(const model *m, const hyc_routine *routine, c_token token) {
    for (int k = 0; k < routine->access_count; k++)
        if (c_token_is(token, m->algorithm.buffers[routine->accesses[k].buffer].name))
            return true;
    return c_token_is(token, "params") ||
           (token.kind == C_NUMBER && strtod(token.text, nullptr) != 0);
}

/* By a statement, from its assignment operator to its semicolon. A sum is rounded already. */
static rounding rounding_of_assignment(const model *m, const hyc_routine *routine, const code *body,
                                       int assignment, int end) {
    int terms = code_has(body, assignment, "+= -=");
    bool counted = false, multiplies = code_has(body, assignment, "*=");
    for (int i = assignment + 1; i < end; i = body->after[i]) {
        const bool binary = body->tokens[i - 1].kind != C_PUNCTUATION || code_has(body, i - 1, "]");
        if (binary && code_has(body, i, "+ -")) {
            counted = false;
        } else if (binary && code_has(body, i, "*")) {
            multiplies = true;
        } else if (body->tokens[i].kind == C_PUNCTUATION && !code_has(body, i, "* / . ( [")) {
            return ROUND_ANYTHING;
        } else if (!counted && is_never_dropped(m, routine, body->tokens[i])) {
            counted = true;
            terms++;
        }
    }
    return terms >= 2 && !code_has(body, assignment, "*=") ? ROUND_NOTHING
           : multiplies                                    ? ROUND_PRODUCT
                                                           : ROUND_ANYTHING;
}

/* Short bodies mostly end with `y = a * x + 1;` or `y *= x;`. In a long chain of them,
 * ROUND_ANYTHING would nearly double the time. */
static rounding rounding_of_number(const model *m, int number, const char *name) {
    arena scratch = {};
    const code body = split_text(&scratch, m->routines[number].body.text);
    bool straight = true;
    for (int i = 0; i < body.count; i++)
        straight = straight && !code_has(&body, i, "return goto #");
    int last = 0, end = 0; /* of the last statement that begins with the name */
    for (int i = 0, start = 0; i < body.count; i = body.after[i]) {
        if (code_has(&body, i, ";") && code_has(&body, start, name))
            last = start, end = i;
        start = code_has(&body, i, ";") ? i + 1 : start;
    }
    int assignment = after_subscripts_of(&body, last);
    rounding need = ROUND_ANYTHING;
    if (straight && end > 0 && code_has(&body, assignment, "= += -= *="))
        need = rounding_of_assignment(m, &m->algorithm.routines[number], &body, assignment, end);
    if (need == ROUND_NOTHING && end < body.count - 1) /* what follows may assign a product */
        need = ROUND_ANYTHING;
    hyc_arena_free(&scratch);
    return need;
}

/* No compiler can contract across the conversion to such a type. */
static bool is_always_rounded(hyc_type type) {
    return HYC_IS_INTEGER(type.kind) || hyc_is_narrow(type);
}

rounding rounding_of(const model *m, const loop *loop, int member, int access) {
    const int number = loop->members->routines[member];
    const hyc_access *written = &m->algorithm.routines[number].accesses[access];
    const hyc_buffer *buffer = &m->algorithm.buffers[written->buffer];
    if (!hyc_writes(written->mode) || is_always_rounded(buffer->type) ||
        !is_read_next(m, loop, member, loop->members->operands[member][access]))
        return ROUND_NOTHING;
    return buffer->type.kind == HYC_FLOATING && written->view == HYC_ELEMENT
               ? rounding_of_number(m, number, buffer->name)
               : ROUND_ANYTHING;
}

/* By the name of a written buffer at `place`, in a body that has no macro with arguments. */
static rounding rounding_at(const model *m, const hyc_routine *routine, const code *body,
                            int place) {
    int assignment = after_subscripts_of(body, place);
    if (!code_has(body, assignment, WRITING_OPERATORS))
        return code_has(body, place - 1, "&") || code_has(body, assignment, ")") ? ROUND_ANYTHING
                                                                                 : ROUND_NOTHING;
    int end = assignment + 2;
    while (code_has(body, end, "["))
        end = body->after[end];
    if (code_has(body, assignment, "=") && code_has(body, end, ";") &&
        is_never_dropped(m, routine, code_token(body, assignment + 1)))
        return ROUND_NOTHING; /* a copy */
    end = next_outside_brackets(body, assignment, ";");
    return rounding_of_assignment(m, routine, body, assignment, end);
}

rounding rounding_of_result(const model *m, int routine, int access) {
    const hyc_routine *table = &m->algorithm.routines[routine];
    const hyc_buffer *buffer = &m->algorithm.buffers[table->accesses[access].buffer];
    if (buffer->type.kind != HYC_FLOATING)
        return is_always_rounded(buffer->type) ? ROUND_NOTHING : ROUND_ANYTHING;
    rounding need = rounding_of_number(m, routine, buffer->name);
    if (need != ROUND_ANYTHING || m->stencils[routine]->delicate)
        return need;
    /* Bodies with a test for the border end in a branch, so each assignment counts. */
    arena scratch = {};
    const code body = split_text(&scratch, m->routines[routine].body.text);
    need = ROUND_NOTHING;
    for (int i = 0; i < body.count && need == ROUND_NOTHING; i++)
        if (code_has(&body, i, buffer->name) && rounding_at(m, table, &body, i) != ROUND_NOTHING)
            need = ROUND_ANYTHING;
    hyc_arena_free(&scratch);
    return need;
}

/* Finds a helper with a long loop, for a body that has none of its own to run in lockstep. */
#include "generator/analysis/lockstep_reader.h"

#include <string.h>

/* Of the words of a type that end before `end`, without `const`. */
static const char *type_before(const reader *r, int end) {
    const char *type = "";
    while (has(r, --end, TYPES))
        if (!has(r, end, "const"))
            type = arena_printf(r->a->arena, "%s%s%s", text_of(r, end, end + 1), *type ? " " : "",
                                type);
    return type;
}

/* Fills in its type, parameters and text, if it takes and gives only numbers. */
static bool copy_helper(reader header, const helper *found, model_callee *callee) {
    arena *memory = header.a->arena;
    header.body = found->header;
    callee->type = type_before(&header, found->name);
    int before = found->name - 1;
    while (has(&header, before, TYPES))
        before--;
    const char *locals = "";
    for (int place = found->name + 2, k = 0; place < found->first; place += 2, k++) {
        while (has(&header, place, TYPES))
            place++;
        const char *type = type_before(&header, place);
        if (!*type || !is_name(&header, place) || !has(&header, place + 1, ", )"))
            return false;
        callee->parameters = arena_printf(memory, "%s, const %s hyc_argument_%d",
                                          k ? callee->parameters : "", type, k);
        locals = arena_printf(memory, "%s%s %s = hyc_argument_%d; ", locals, type,
                              text_of(&header, place, place + 1), k);
    }
    const char *start = header.body->tokens[found->first].text + 1;
    const int length = (int)(header.body->tokens[found->end - 1].text - start);
    callee->text = arena_printf(memory, "%s%.*s", locals, length, start);
    return callee->parameters && *callee->type && strcmp(callee->type, "hyc_rng") != 0 &&
           has(&header, before, "static inline HYC_CALLABLE");
}

/* Whether a copy after the headers does just what the helper does, and may vectorise. A macro could
 * hide a `return`, and bodies have macros for some names. */
static bool may_copy(const reader *r) {
    for (int i = 0; i < r->body->count; i++) {
        const bool is_global = is_name(r, i) && declaration_of(r, i) < 0;
        if (has(r, i, "params min max HYC_ASSERT") || (is_global && has(r, i + 1, "[")) ||
            (is_opaque(r, i) && has(r, i + 1, "(") && !has(r, i, "return") &&
             !find_certain_helper(r->known, code_token(r->body, i))))
            return false;
    }
    return can_resume(r);
}

/* Whether the call gives the loop's test a small constant, with which compilers unroll it. */
static bool makes_loop_short(const reader *r, int call, const reader *helper) {
    const int end = r->body->after[call + 1];
    for (int place = call + 2, k = 0; place < end; place = next_of(r, place, ", )") + 1, k++)
        if (has(r, place + 1, ", )") && is_small_constant(r, place) &&
            k < helper->loop.local_count &&
            has_any(helper, helper->loop.test, helper->loop.step, helper->locals[k].name))
            return true;
    return false;
}

static const model_callee *read_callee(const reader *r, int call) {
    const helper *found = find_certain_helper(r->known, code_token(r->body, call));
    model_callee callee = {.call = call};
    if (!found || found->end - found->first > LONGEST_BODY || !copy_helper(*r, found, &callee))
        return nullptr;
    const code text = split_text(r->a->arena, callee.text);
    reader helper = {r->a,
                     &(hyc_routine){},
                     &(model_routine){.body.text = callee.text},
                     &text,
                     find_declared_names(r->a, &text),
                     r->known,
                     .in_helper = true};
    if (!read_long_loop(&helper) || !may_copy(&helper) || !may_vectorise(&helper) ||
        makes_loop_short(r, call, &helper))
        return nullptr;
    callee.loop = helper.loop;
    callee.loop.locals = helper.locals;
    return hyc_duplicate(r->a->arena, &callee, sizeof callee);
}

/* The one call of a helper in the tokens [first, end), or -1. Each phase starts their statement
 * anew, so it must always make that call, and have no effect before it returns. */
static int find_only_call(const reader *r, int first, int end) {
    int call = -1;
    for (int i = first, outermost = first; i < end; i++) {
        const bool is_outermost = i == outermost;
        outermost = is_outermost ? r->body->after[i] : outermost;
        if (has(r, i, EFFECTS " " DRAWS " ++ -- ? && || { sizeof if for while do switch") ||
            (has(r, i, WRITING_OPERATORS) && (!is_outermost || call >= 0)) ||
            (has(r, i, ",") && is_outermost) ||
            (is_opaque(r, i) && (call >= 0 || !has(r, i + 1, "(")) && !is_constant(r, i)))
            return -1;
        if (is_opaque(r, i) && has(r, i + 1, "("))
            call = i;
    }
    return call;
}

bool read_loop_in_helper(reader *r) {
    if (r->a->stays_after_edits)
        return false;
    r->loop = (model_lockstep){};
    r->locals = nullptr;
    for (int place = 0;;) {
        const int end = next_of(r, place, ";") + 1;
        const int call = end <= r->body->count ? find_only_call(r, place, end) : -1;
        if (call >= 0 && (r->loop.callee = read_callee(r, call))) {
            r->loop.keyword = r->loop.first = place;
            r->loop.end = end;
            return !has_checks(r, place, end);
        }
        if ((place = pass_statement(r, place)) == 0)
            return false;
    }
}

/* Finds the remainders that only take an index round the end of a ring, as in `(i + 1) % n`. */
#include "generator/analysis/subscripts.h"

/* These bind less tightly than `%`, or like a sign give the same value either way. */
#define BEFORE_OPERAND "[ ( , ? : + - < <= > >= == != && || = += -="

/* The bracket that the one at `close` closes, if that is near; else -1. */
static int find_opening(const code *body, int close) {
    enum { FURTHEST = 64 };
    for (int open = close - 1; open >= 0 && close - open < FURTHEST; open--)
        if (code_has(body, open, "(") && body->after[open] == close + 1)
            return open;
    return -1;
}

void read_modulus(const body_uses *found, int place) {
    analysis *a = found->a;
    const code *body = found->code;
    const int open = code_has(body, place - 1, "%") ? find_opening(body, place - 2) : -1;
    if (open < 0 || !code_has(body, open - 1, BEFORE_OPERAND))
        return;
    const reading dividend = read_tokens(a, body, &(counter_list){}, open, place - 1);
    const form modulus = read_tokens(a, body, &(counter_list){}, place, place + 1).least;
    const form twice = combine_forms(HYC_SIZE_ADD, modulus, modulus);
    const form next = combine_forms(HYC_SIZE_ADD, dividend.most, constant_form(1));
    if (!is_never_negative(a, found->routine, a->index_count, dividend.least) ||
        !is_never_negative(a, found->routine, a->index_count,
                           combine_forms(HYC_SIZE_SUBTRACT, twice, next)))
        return;
    model_routine *details = &a->routine_details[found->routine];
    *ARENA_APPEND(a->arena, details->wraps, details->wrap_count) =
        (model_wrap){open, place, dividend.names, dividend.name_count};
}

#include "generator/loops/unrolling.h"

#include <stdlib.h>

enum { MOST_SHORT_ROUNDS = 32 };

/* Of a heading such as `for (int k = 0; k < 8; k++)`; 0 for any other. */
static int64_t count_rounds(const model *m, const code *body, int keyword) {
    const int end = body->after[keyword + 1] - 1, bound = end - 4;
    if (!code_has(body, bound - 4, "0 1") || !code_has(body, bound - 1, "< <=") ||
        !code_has(body, bound + 1, ";"))
        return 0;
    const c_token token = code_token(body, bound);
    for (int k = 0; k < m->named_size_count; k++) {
        const hyc_size *size = &m->algorithm.sizes[m->named_sizes[k].number];
        if (c_token_is(token, m->named_sizes[k].name) && size->rule == HYC_SIZE_CONSTANT)
            return size->value;
    }
    return token.kind == C_NUMBER ? strtoll(token.text, nullptr, 0) : 0;
}

/* Where the statement of the `for` here ends, roughly. */
static int end_of_loop(const code *body, int keyword) {
    int place = next_outside_brackets(body, body->after[keyword + 1], "; {");
    return place < body->count ? body->after[place] : place;
}

/* Whether its statement is short, has no loop, and takes an address as a draw does. */
static bool is_brief_loop(const code *body, int keyword) {
    enum { MOST_TOKENS = 160 };
    const int first = body->after[keyword + 1];
    const int end = end_of_loop(body, keyword);
    bool draws = false;
    for (int i = first; i < end; i++) {
        if (code_has(body, i, "for while"))
            return false;
        draws |= code_has(body, i, "&") && code_has(body, i - 1, "( ,");
    }
    return draws && end - first <= MOST_TOKENS;
}

/* A draw looks too large for the compilers to unroll a loop of them by themselves. */
static void unroll_draws(const loop_writer *writer, token_edit *edits, const code *body) {
    enum { MOST_COPIES = 64 };
    int64_t copies = 1;
    bool draws = false;
    for (int i = 0; i < body->count; i++)
        draws |= code_has(body, i, "hyc_rng hyc_rng_start");
    for (int i = body->count - 2; draws && i >= 0; i--) {
        if (!code_has(body, i, "for"))
            continue;
        const int64_t rounds = count_rounds(writer->model, body, i);
        if (rounds > 0 && rounds <= MOST_COPIES / copies) {
            unroll(writer, edits, body, i, "HYC_UNROLL_WHOLE ");
            copies *= rounds;
        } else if (is_brief_loop(body, i)) {
            unroll(writer, edits, body, i, "HYC_UNROLL_BY_BLOCKS ");
        }
    }
}

static bool reads_nearby(const model_routine *source, int first, int end) {
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        for (int axis = 0; use->token >= first && use->token < end && axis < HYC_MAX_RANK; axis++)
            if (use->subscripts[axis].nearby)
                return true;
    return false;
}

/* Whether the `for` at `inner` counts between small literals and the counter of the one at `outer`,
 * as in `for (int j = i + 1; j < 9; j++)`. */
static bool follows_counter(const code *body, int outer, int inner) {
    const c_token followed = code_token(body, body->after[outer + 1] - 7),
                  own = code_token(body, inner + 3);
    bool follows = false;
    for (int i = inner + 4; i < body->after[inner + 1]; i++) {
        const c_token token = body->tokens[i];
        if (c_tokens_match(token, followed))
            follows = true;
        else if (token.kind == C_NUMBER ? strtoll(token.text, nullptr, 0) > MOST_SHORT_ROUNDS
                                        : token.kind == C_IDENTIFIER && !c_tokens_match(token, own))
            return false;
    }
    return follows;
}

static bool holds_triangle(const code *body, int keyword, int end) {
    for (int i = keyword + 1; i < end; i++)
        if (code_has(body, i, "for") && follows_counter(body, keyword, i))
            return true;
    return false;
}

/* The checks of a nearby read vanish once its loop is unrolled, but until then they make the loop
 * look too large for that. And before it vectorises, GCC unrolls only from the inside out, so a
 * triangle such as a median's sort would keep its array in memory. */
static void unroll_short_loops(const loop_writer *writer, token_edit *edits, const code *body,
                               int routine) {
    int64_t copies = 1;
    for (int i = body->count - 2; i >= 0; i--) {
        const int64_t rounds = code_has(body, i, "for") ? count_rounds(writer->model, body, i) : 0;
        if (rounds <= 0 || rounds > MOST_SHORT_ROUNDS / copies)
            continue;
        const int end = end_of_loop(body, i);
        if (reads_nearby(&writer->model->routines[routine], i, end) ||
            holds_triangle(body, i, end)) {
            unroll(writer, edits, body, i, "HYC_UNROLL_WHOLE ");
            copies *= rounds;
        }
    }
}

void ask_for_unrolling(const loop_writer *writer, token_edit *edits, const code *body,
                       int routine) {
    unroll_draws(writer, edits, body);
    unroll_short_loops(writer, edits, body, routine);
}

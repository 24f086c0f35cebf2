/* A thread that runs another's round borrows the variables that are found here and no others. So
 * any name that could hide one, as a macro could, rules the loop out. */
#include "generator/analysis/joint_loops.h"

#include "base/rules.h"
#include "generator/analysis/costs.h"

#include <string.h>

enum { LONGEST_BODY = 2048 };

#define TYPES                                                                                      \
    "const bool char short int long signed unsigned float double int8_t int16_t int32_t int64_t "  \
    "uint8_t uint16_t uint32_t uint64_t size_t"

typedef struct reader {
    const body_uses *found;
    const code *body;
    const bool *declares;
    const hyc_routine *table;
    const model_routine *source;
    model_joint_loop loop;
    bool folds;
} reader;

static const char *text_of(const reader *r, int first, int end) {
    analysis *a = r->found->a;
    return source_one_line(a->source, a->arena, code_span(a->source, r->body, first, end));
}

/* Whether the tokens [first, end) declare the name that is at `place`. */
static bool is_declared(const reader *r, int place, int first, int end) {
    const c_token name = r->body->tokens[place];
    for (int i = first; i < end; i++)
        if (r->declares[i] && c_tokens_match(r->body->tokens[i], name))
            return true;
    return false;
}

static const symbol *symbol_at(const reader *r, int place) {
    const c_token name = r->body->tokens[place];
    return name.kind == C_IDENTIFIER ? find_in_scope(r->found->a, name.text, name.length) : nullptr;
}

static bool is_outer_local(const reader *r, int place) {
    return is_declared(r, place, 0, r->loop.keyword);
}

/* One that each round has for itself. */
static bool is_inner_local(const reader *r, int place) {
    return is_declared(r, place, r->loop.first, place + 1) && !is_outer_local(r, place) &&
           !symbol_at(r, place);
}

/* Whether the token has one meaning for all indices. */
static bool is_uniform(const reader *r, int place) {
    if (!code_has_name(r->body, place) || code_has(r->body, place - 1, "."))
        return true;
    const symbol *named = symbol_at(r, place);
    return !is_outer_local(r, place) &&
           (named ? named->kind != SYMBOL_BUFFER && named->kind != SYMBOL_INDEX
                  : code_has(r->body, place, "params " TYPES));
}

/* Whether a statement before the loop may be a macro's declaration. */
static bool may_hide_local(const reader *r) {
    for (int i = 0; i < r->loop.keyword; i++)
        if (code_has_name(r->body, i) && (i == 0 || code_has(r->body, i - 1, "; { }")) &&
            !code_has(r->body, i, "return break continue " TYPES) && !r->declares[i + 1] &&
            !is_known_word(r->body->tokens[i]) && !symbol_at(r, i) && !is_outer_local(r, i))
            return true;
    return false;
}

/* For `for (int d = 0; d < dims; d++)`. The counter's reader has checked its general form. */
static bool read_heading(reader *r, const model_counter *counter) {
    const int keyword = counter->keyword, step = counter->first - 4;
    const int lower = keyword + 5, upper = keyword + 9;
    r->loop = (model_joint_loop){counter->name, keyword, counter->first, .end = counter->end};
    if (r->body->tokens[lower].kind != C_NUMBER || !code_has(r->body, lower + 1, ";") ||
        !code_has(r->body, upper - 1, "<") || !code_has(r->body, step, ";"))
        return false;
    for (int i = upper; i < step; i++)
        if (!is_uniform(r, i))
            return false;
    r->loop.lower = text_of(r, lower, lower + 1);
    r->loop.upper = text_of(r, upper, step);
    return true;
}

static bool borrow(reader *r, int place, borrowed_kind kind) {
    for (int k = 0; k < r->loop.borrowed_count; k++)
        if (code_has(r->body, place, r->loop.borrowed[k].name))
            return r->loop.borrowed[k].kind == kind;
    *ARENA_APPEND(r->found->a->arena, r->loop.borrowed, r->loop.borrowed_count) =
        (model_borrowed){text_of(r, place, place + 1), kind};
    return true;
}

/* The code for these names the thread's own index. */
static bool has_plain_checks(const model_use *use) {
    for (int axis = 0; use && axis < HYC_MAX_RANK; axis++)
        if (use->subscripts[axis].promised || use->subscripts[axis].nearby)
            return false;
    return true;
}

/* Moves `place` past the subscripts that only pick the index's own element or row. */
static bool read_access(reader *r, int *place, int access) {
    const hyc_access *table = &r->table->accesses[access];
    const model_use *use = use_at(r->source, *place);
    const int name = *place;
    if (!has_plain_checks(use) || table->appends)
        return false;
    if (hyc_reduces(table->mode)) {
        r->folds = true;
        return table->view == HYC_WHOLE;
    }
    const hyc_view view = use ? table->view : r->source->accesses[access].named;
    if (use ? use->kind == USE_VARIABLE : view == HYC_ELEMENT || view == HYC_SINGLE) {
        while (use && code_has(r->body, *place + 1, "["))
            *place = r->body->after[*place + 1] - 1;
        return borrow(r, name, BORROWED_VALUE);
    }
    for (int axis = 0; use && view == HYC_ROW && axis < r->table->rank; axis++)
        *place = r->body->after[*place + 1] - 1;
    return table->mode == HYC_READ &&
           (view == HYC_WHOLE || (view == HYC_ROW && borrow(r, name, BORROWED_ROW)));
}

static bool read_buffer(reader *r, int *place, int buffer) {
    for (int k = 0; k < r->table->access_count; k++)
        if (r->table->accesses[k].buffer == buffer)
            return read_access(r, place, k);
    return false;
}

/* False if a round that has this token may do more than fold. */
static bool read_token(reader *r, int *place) {
    const int i = *place;
    if (code_has(r->body, i, WRITING_OPERATORS))
        return code_has(r->body, i - 1, "]") || is_inner_local(r, i - 1);
    if (r->declares[i] || is_inner_local(r, i))
        return is_inner_local(r, i);
    if (code_has(r->body, i, r->loop.counter) || is_uniform(r, i))
        return true;
    const symbol *named = symbol_at(r, i);
    if (is_outer_local(r, i))
        return !named && borrow(r, i, BORROWED_VALUE);
    if (named)
        return named->kind == SYMBOL_INDEX ? borrow(r, i, BORROWED_INDEX)
                                           : read_buffer(r, place, named->index);
    return is_known_word(r->body->tokens[i]) &&
           !code_has(r->body, i, "for while switch return hyc_append HYC_ASSERT");
}

static bool read_statement(reader *r) {
    for (int place = r->loop.first; place < r->loop.end; place++)
        if (!read_token(r, &place))
            return false;
    return r->folds;
}

void find_joint_loops(const body_uses *found, const bool *declares) {
    analysis *a = found->a;
    model_routine *source = &a->routine_details[found->routine];
    if (source->nest || source->has_margins || source->index_count == 0 || a->sink->errors > 0 ||
        found->code->count > LONGEST_BODY || strchr(source->body.text, '#'))
        return;
    for (int k = 0; k < found->counters.count; k++) {
        reader r = {found, found->code, declares, &a->routines[found->routine], .source = source};
        if (read_heading(&r, &found->counters.items[k].loop) && read_statement(&r) &&
            !may_hide_local(&r))
            *ARENA_APPEND(a->arena, source->joint_loops, source->joint_loop_count) = r.loop;
    }
}

/* The rounds of a shared loop may not depend on each other. Beside its own locals, each may only
 * add to a sum, offer a minimum or a maximum, and change its own element of a row. */
#include "generator/analysis/teams.h"

#include "base/rules.h"
#include "generator/analysis/costs.h"

#include <string.h>

#define WIDE_INTEGERS "int long unsigned size_t int32_t int64_t uint32_t uint64_t"
#define LOOSER_THAN_SHIFTS "< > <= >= == != & ^ | && || ? , ; ) " WRITING_OPERATORS

typedef struct loop_reader {
    team_reader *r;
    const code *body;
    const meaning *meanings;
    model_shared_loop loop;
} loop_reader;

static bool has(const loop_reader *l, int place, const char *words) {
    return code_has(l->body, place, words);
}

static int next_of(const loop_reader *l, int place, const char *words) {
    return next_outside_brackets(l->body, place, words);
}

static bool is_counter(const loop_reader *l, int place) {
    return l->meanings[place].declaration == l->loop.keyword + 3;
}

static bool is_same_variable(const loop_reader *l, int place, int other) {
    const meaning x = l->meanings[place], y = l->meanings[other];
    return x.declaration == y.declaration && x.access == y.access &&
           (x.declaration >= 0 || x.access >= 0);
}

static int count_mentions(const loop_reader *l, int variable, int first, int end) {
    int count = 0;
    for (int i = first; i < end; i++)
        count += is_same_variable(l, i, variable);
    return count;
}

static const hyc_buffer *buffer_at(const loop_reader *l, int place) {
    return &l->r->found->a->buffers[l->r->table->accesses[l->meanings[place].access].buffer];
}

/* Types. */

/* HYC_FLOATING, HYC_SIGNED for any integer of 32 bits or more, or HYC_OPAQUE. */
static hyc_kind kind_of_local(const loop_reader *l, int declaration) {
    int type = declaration; /* back to the start of `float a = 0, b` */
    for (int i = declaration - 1; i >= 0 && !(type == i + 1 && has(l, i, "; { } (")); i--)
        if (l->body->after[i] == type)
            type = i;
    type += has(l, type, "const");
    if (has(l, declaration - 1, "*") || has(l, declaration + 1, "[") ||
        l->meanings[type + 1].declaration != type + 1)
        return HYC_OPAQUE;
    return has(l, type, "float double")  ? HYC_FLOATING
           : has(l, type, WIDE_INTEGERS) ? HYC_SIGNED
                                         : HYC_OPAQUE;
}

static hyc_kind kind_of_variable(const loop_reader *l, int place) {
    if (l->meanings[place].declaration >= 0)
        return kind_of_local(l, l->meanings[place].declaration);
    const hyc_type type = buffer_at(l, place)->type;
    return type.bytes < sizeof(int32_t) ? HYC_OPAQUE
           : HYC_IS_INTEGER(type.kind)  ? HYC_SIGNED
                                        : type.kind;
}

static bool is_integer_name(const loop_reader *l, int place) {
    analysis *a = l->r->found->a;
    const c_token name = l->body->tokens[place];
    const meaning own = l->meanings[place];
    if (own.declaration >= 0)
        return kind_of_local(l, own.declaration) == HYC_SIGNED;
    const symbol *named = has(l, place - 2, "params") && has(l, place - 1, ".")
                              ? find_in_scope(a, name.text, name.length)
                              : own.named;
    if (own.access < 0 && !(named && named->kind == SYMBOL_PARAMETER))
        return named || has(l, place, "params abs min max " WIDE_INTEGERS);
    const hyc_type type =
        own.access >= 0 ? buffer_at(l, place)->type : a->parameters[named->index].type;
    return type.bytes && HYC_IS_INTEGER(type.kind);
}

static bool is_integer(const loop_reader *l, int first, int end) {
    for (int i = first; i < end; i = has(l, i, "[") ? l->body->after[i] : i + 1) {
        const c_token token = l->body->tokens[i];
        if (token.kind == C_NUMBER ? strspn(token.text, "0123456789uUlL") < token.length
                                   : token.kind == C_IDENTIFIER && !is_integer_name(l, i))
            return false;
    }
    return first < end;
}

/* The heading. */

static bool is_bound(const loop_reader *l, int first, int end) {
    for (int i = first; i < end; i++)
        if (l->meanings[i].is_assigned || is_counter(l, i))
            return false;
    return next_of(l, first, LOOSER_THAN_SHIFTS) == end && is_integer(l, first, end);
}

/* Whether the host can work these tokens out, for an index of its choice. */
static bool is_sized(const loop_reader *l, int first, int end) {
    for (int i = first; i < end; i++) {
        const meaning own = l->meanings[i];
        if (own.declaration >= 0 || own.access >= 0 || has(l, i, "[") ||
            (own.named && own.named->kind == SYMBOL_ROUND) ||
            (has(l, i, "/ % << >>") && l->body->tokens[i + 1].kind != C_NUMBER))
            return false;
    }
    return true;
}

static bool read_heading(loop_reader *l, int keyword) {
    model_shared_loop *loop = &l->loop;
    *loop = (model_shared_loop){keyword, .first = l->body->after[keyword + 1],
                                .end = after_statement(l->body, keyword)};
    loop->test = next_of(l, keyword + 2, ";") + 1;
    loop->step = next_of(l, loop->test, ";") + 1;
    const int lower = keyword + 5, upper = loop->test + 2, step = loop->step;
    if (!has(l, keyword, "for") || step + 3 != loop->first || loop->end > l->body->count ||
        !has(l, keyword + 2, WIDE_INTEGERS) || !has(l, keyword + 4, "=") ||
        !is_counter(l, loop->test) || !has(l, loop->test + 1, "< <=") ||
        !(has(l, step, "++") ? is_counter(l, step + 1)
                             : is_counter(l, step) && has(l, step + 1, "++")))
        return false;
    loop->is_sized = is_sized(l, lower, loop->test - 1) && is_sized(l, upper, step - 1);
    return is_bound(l, lower, loop->test - 1) && is_bound(l, upper, step - 1);
}

/* What rounds change. */

static bool carry(loop_reader *l, carried_kind kind, int place) {
    const analysis *a = l->r->found->a;
    const int access = l->meanings[place].access;
    const char *type =
        access < 0 ? nullptr : a->buffer_details[l->r->table->accesses[access].buffer].type_name;
    *ARENA_APPEND(l->r->found->a->arena, l->loop.carried, l->loop.carried_count) =
        (model_carried){kind, place, type};
    return true;
}

static bool is_in_inner_loop(const loop_reader *l, int place) {
    for (int i = l->loop.first; i < place; i++)
        if (has(l, i, "for") && after_statement(l->body, i) > place)
            return true;
    return false;
}

/* `s += x;`, `s = s + x;` or `s++;`. A second term in a round would be added in another order. */
static bool read_sum(loop_reader *l, int place, int sign, int end, int mentions) {
    const int again = sign + 1, second = after_subscripts_of(l->body, again);
    const bool is_spelt_out = has(l, sign, "=") && is_same_variable(l, again, place) &&
                              has(l, second, "+ -") &&
                              next_of(l, second + 1, "+ - << >> " LOOSER_THAN_SHIFTS) == end;
    if (is_spelt_out ? mentions != 2 : mentions != 1 || !has(l, sign, "+= -= ++ --"))
        return false;
    if (kind_of_variable(l, place) == HYC_SIGNED)
        return (sign + 1 == end || is_integer(l, sign + 1, end)) && carry(l, CARRIED_SUM, place);
    l->r->team.has_real_sum = true;
    return !is_in_inner_loop(l, place) && carry(l, CARRIED_SUM, place);
}

/* `m = max(m, x);`, with the arguments in either order. */
static bool read_call(loop_reader *l, int place, int sign, int end) {
    static const char *const functions[] = {[CARRIED_MIN] = "min hyc_min",
                                            [CARRIED_MAX] = "max hyc_max",
                                            [CARRIED_FMIN] = "fmin fminf",
                                            [CARRIED_FMAX] = "fmax fmaxf"};
    if (!has(l, sign + 2, "(") || l->body->after[sign + 2] != end)
        return false;
    bool is_argument = false;
    for (int i = sign + 3; i < end; i = l->body->after[i])
        is_argument |= is_same_variable(l, i, place) && has(l, i - 1, "( ,") &&
                       has(l, after_subscripts_of(l->body, i), ", )");
    for (carried_kind kind = CARRIED_MIN; is_argument && kind <= CARRIED_FMAX; kind++)
        if (has(l, sign + 1, functions[kind]))
            return carry(l, kind, place);
    return false;
}

/* `if (x > m) m = x;`, which passes over a NaN as fmax does. */
static bool read_test(loop_reader *l, int place, int sign, int end) {
    const int braced = has(l, place - 1, "{") && has(l, end + 1, "}");
    const int length = end - sign - 1, name_length = sign - place;
    const int close = place - braced - 1, open = close - length - name_length - 2;
    if (open <= l->loop.first || !has(l, open - 1, "if") || l->body->after[open] != close + 1 ||
        has(l, end + 1 + braced, "else") || next_of(l, sign + 1, LOOSER_THAN_SHIFTS) != end)
        return false;
    const bool is_first = is_same_variable(l, open + 1, place);
    const int comparison = open + 1 + (is_first ? name_length : length);
    return has(l, comparison, "< <= > >=") &&
           is_same_variable(l, is_first ? open + 1 : comparison + 1, place) &&
           code_has_same_tokens(l->body, is_first ? comparison + 1 : open + 1, sign + 1, length) &&
           carry(l, has(l, comparison, "< <=") == is_first ? CARRIED_FMAX : CARRIED_FMIN, place);
}

static bool read_reduction(loop_reader *l, int place) {
    const int sign = after_subscripts_of(l->body, place), end = next_of(l, sign, "; , )");
    const int mentions = count_mentions(l, place, l->loop.test, l->loop.end);
    const hyc_kind kind = kind_of_variable(l, place);
    if (!is_statement_start(l->body, place) || !has(l, end, ";") ||
        (kind != HYC_FLOATING && kind != HYC_SIGNED))
        return false;
    return read_sum(l, place, sign, end, mentions) ||
           (kind == HYC_FLOATING && mentions == 2 && has(l, sign, "=") &&
            (read_call(l, place, sign, end) || read_test(l, place, sign, end)));
}

/* Whether the counter takes just the values of the row's only subscript. */
static bool spans_row(const loop_reader *l, int place) {
    const hyc_buffer *buffer = buffer_at(l, place);
    const int test = l->loop.test;
    const symbol *upper = l->meanings[test + 2].named;
    return l->r->table->accesses[l->meanings[place].access].view == HYC_ROW &&
           buffer->rank == l->r->table->rank + 1 && has(l, test - 2, "0") &&
           test == l->loop.keyword + 7 && has(l, test + 1, "<") && l->loop.step == test + 4 &&
           upper && upper->kind != SYMBOL_BUFFER && upper->kind != SYMBOL_INDEX &&
           upper->progress == LOWERED && upper->number == buffer->extents[buffer->rank - 1];
}

/* The element is loaded whether the round needs it or not, so it must be known to be there. */
static bool is_own_cell(const loop_reader *l, int place) {
    const model_use *use = use_at(l->r->source, place);
    bool has_counter = false, is_proved = use;
    for (int i = l->loop.first; i < l->loop.end; i++)
        for (int k = place;
             l->meanings[i].declaration == i && k < after_subscripts_of(l->body, place); k++)
            if (code_has_same_tokens(l->body, i, k, 1))
                return false; /* then the same tokens may be another element */
    for (int open = place + 1, axis = 0; has(l, open, "["); open += 3, axis++) {
        const meaning own = l->meanings[open + 1];
        if (!has(l, open + 2, "]") || own.access >= 0 || own.declaration >= l->loop.first)
            return false;
        has_counter |= is_counter(l, open + 1);
        is_proved = is_proved && axis < HYC_MAX_RANK && use->subscripts[axis].never_below &&
                    use->subscripts[axis].never_above;
    }
    return has_counter && (is_proved || spans_row(l, place));
}

/* Whether this statement runs in every round, and the loop before all else that has the row. */
static bool fills_row(const loop_reader *l, int place) {
    const int end = next_of(l, place, ";");
    int statement = 0;
    while (statement < l->loop.keyword)
        statement = after_statement(l->body, statement);
    if (statement != l->loop.keyword)
        return false;
    for (statement = l->loop.first + has(l, l->loop.first, "{"); statement < place;)
        statement = after_statement(l->body, statement);
    for (int i = 0; i < place; i++)
        if (has(l, i, "return continue"))
            return false;
    return statement == place && has(l, after_subscripts_of(l->body, place), "=") &&
           count_mentions(l, place, 0, end) == 1 && spans_row(l, place);
}

static bool read_cell(loop_reader *l, int place) {
    const int length = after_subscripts_of(l->body, place) - place;
    for (int i = l->loop.test; i < l->loop.end; i++)
        if (is_same_variable(l, i, place) && (i < l->loop.first || has(l, i + length, "[") ||
                                              !code_has_same_tokens(l->body, i, place, length)))
            return false;
    l->r->team.is_filled[l->meanings[place].access] |= fills_row(l, place);
    return is_own_cell(l, place) && carry(l, CARRIED_CELL, place);
}

static bool read_change(loop_reader *l, int place) {
    if (l->meanings[place].declaration >= l->loop.first)
        return true;
    for (int k = 0; k < l->loop.carried_count; k++)
        if (is_same_variable(l, l->loop.carried[k].place, place))
            return true;
    return !is_counter(l, place) &&
           (is_written_row(l->r, place) ? read_cell(l, place) : read_reduction(l, place));
}

/* Speed. */

static bool is_last_index(const loop_reader *l, int place) {
    const symbol *named = l->meanings[place].named;
    return named && named->kind == SYMBOL_INDEX && named->index == l->r->source->index_count - 1;
}

static int end_of_initialiser(const loop_reader *l, int declaration) {
    return next_of(l, declaration, ", ;");
}

/* Whether these tokens may differ between neighbouring indices, by more than one element. With
 * `is_scaled`, any difference is more. A local is judged by its first value. */
static bool jumps(const loop_reader *l, int first, int end, bool is_scaled, int depth) {
    enum { DEEPEST = 3 };
    for (int i = first; i < end; i++) {
        const int local = l->meanings[i].declaration;
        const bool scales = is_scaled || has(l, i - 1, "*") || has(l, i + 1, "*");
        if (l->meanings[i].access >= 0 || (is_last_index(l, i) && scales) ||
            (local >= 0 && depth < DEEPEST &&
             jumps(l, local + 1, end_of_initialiser(l, local), scales, depth + 1)))
            return true;
    }
    return false;
}

/* For a name with subscripts. */
static bool is_strided(const loop_reader *l, int place) {
    int open = place + 1;
    while (has(l, l->body->after[open], "["))
        open = l->body->after[open];
    const int close = l->body->after[open] - 1;
    bool has_counter = false;
    for (int i = open + 1; i < close; i = l->body->after[i])
        has_counter |= is_counter(l, i) && has(l, i - 1, "[ + -") && has(l, i + 1, "] + -");
    const meaning own = l->meanings[place];
    if (!has_counter || own.access < 0) /* then it may point at a row */
        return has_counter && own.declaration >= 0 && has(l, own.declaration - 1, "* const") &&
               next_of(l, own.declaration, "* [ , ;") != end_of_initialiser(l, own.declaration);
    return l->r->table->accesses[own.access].view == HYC_ROW ||
           jumps(l, place + 1, open, true, 0) || jumps(l, open, close, false, 0);
}

static bool has_check(const loop_reader *l, const model_use *use) {
    bool is_checked = false;
    for (int axis = 0; axis < buffer_at(l, use->token)->rank && axis < HYC_MAX_RANK; axis++)
        is_checked |= !use->subscripts[axis].never_below || !use->subscripts[axis].never_above ||
                      use->subscripts[axis].promised;
    return is_checked;
}

/* Whether a guessed value could do harm at this token. In a slice, a buffer with a window has no
 * memory for the row that would be guessed. */
static bool needs_true_values(const loop_reader *l, int place) {
    const model_use *use = use_at(l->r->source, place);
    if (use)
        return has_check(l, use) && l->r->table->accesses[use->access].window.scale;
    return code_has_name(l->body, place) &&
           (has(l, place + 1, "[") || has(l, place, "for") ||
            (has(l, place + 1, "(") && !is_known_word(l->body->tokens[place])));
}

/* No load moves above a branch, such as a division has, so a batch loads a few elements first. */
static void load_ahead(loop_reader *l, int place) {
    enum { MOST_CARRIED = 4 };
    const int access = l->meanings[place].access;
    const int length = after_subscripts_of(l->body, place) - place;
    if (access < 0 || l->r->table->accesses[access].mode != HYC_READ ||
        buffer_at(l, place)->type.kind != HYC_FLOATING || l->loop.carried_count >= MOST_CARRIED ||
        !is_own_cell(l, place))
        return;
    for (int i = l->loop.first; i + length <= l->loop.end; i++)
        if (code_has_same_tokens(l->body, i, place, length) && (i < place || has(l, i - 1, "&")))
            return;
    carry(l, CARRIED_READ, place);
}

static void judge_accesses(loop_reader *l) {
    l->loop.may_guess = true;
    for (int i = l->loop.first; i < l->loop.end; i++) {
        const model_use *use = use_at(l->r->source, i);
        l->loop.is_checked |= use && has_check(l, use);
        l->loop.may_guess &= !needs_true_values(l, i);
        load_ahead(l, i);
        l->loop.is_strided |= code_has_name(l->body, i) && has(l, i + 1, "[") && is_strided(l, i);
    }
}

bool share_loop(team_reader *r, int keyword) {
    loop_reader l = {r, r->body, .meanings = r->meanings};
    if (!read_heading(&l, keyword))
        return false;
    for (int i = l.loop.first; i < l.loop.end; i++)
        if (has(&l, i, "return break HYC_ASSERT") ||
            (r->meanings[i].is_assigned && !read_change(&l, i)))
            return false;
    judge_accesses(&l);
    *ARENA_APPEND(r->found->a->arena, r->team.loops, r->team.loop_count) = l.loop;
    return true;
}

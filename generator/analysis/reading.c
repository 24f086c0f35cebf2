#include "generator/analysis/reading.h"

#include <stdlib.h>
#include <string.h>

/* What is past these is left unread, which keeps the time linear. */
enum { LONGEST_FORM = 64, LONGEST_LOOP = 4096, MOST_LOOPS = 256 };

typedef struct reader {
    analysis *a;
    const code *body;
    const counter_list *counters;
    int place;
    const char **names;
    int name_count;
} reader;

typedef struct interval {
    form least, most;
} interval;

static interval exactly(form value) {
    return (interval){value, value};
}

static interval combine(hyc_size_rule rule, interval left, interval right) {
    if ((rule == HYC_SIZE_MULTIPLY || rule == HYC_SIZE_ADD) && !is_constant_form(&right.least)) {
        const interval factor = left;
        left = right;
        right = factor;
    }
    if (rule == HYC_SIZE_SUBTRACT)
        right = (interval){right.most, right.least};
    if (rule == HYC_SIZE_MULTIPLY || rule == HYC_SIZE_DIVIDE) {
        if (!is_constant_form(&right.least) || !is_constant_form(&right.most) ||
            right.least.constant != right.most.constant)
            return (interval){};
        if (right.least.constant < 0)
            left = (interval){left.most, left.least};
    }
    return (interval){combine_bounds(rule, left.least, right.least, false),
                      combine_bounds(rule, left.most, right.most, true)};
}

static bool take(reader *r, const char *words) {
    const bool found = code_has(r->body, r->place, words);
    r->place += found;
    return found;
}

static void add_name(reader *r, const char *name) {
    for (int k = 0; k < r->name_count; k++)
        if (r->names[k] == name)
            return;
    *ARENA_APPEND(r->a->arena, r->names, r->name_count) = name;
}

static bool is_in_loop(const counter *candidate, int place) {
    return place >= candidate->loop.first && place < candidate->loop.end;
}

const counter *counter_at(const counter_list *counters, const code *body, int place) {
    for (const counter *c = counters->items; c < counters->items + counters->count; c++)
        if (is_in_loop(c, place) && code_has(body, place, c->loop.name))
            return c;
    return nullptr;
}

/* A constant is left out: as a macro, it may be any text. */
static interval read_name(reader *r, c_token token) {
    const counter *found = counter_at(r->counters, r->body, r->place);
    if (found) {
        add_name(r, found->loop.name);
        for (int n = 0; n < found->values.name_count; n++)
            add_name(r, found->values.names[n]);
        return (interval){found->values.least, found->values.most};
    }
    const symbol *named = find_in_scope(r->a, token.text, token.length);
    if (!named || named->shadows || named->kind == SYMBOL_CONSTANT)
        return (interval){};
    add_name(r, named->name.text);
    return exactly(named->kind == SYMBOL_INDEX ? index_form(named->index)
                                               : size_form(r->a, named->number));
}

static interval read_sum(reader *r);

static interval read_factor(reader *r) {
    if (take(r, "-"))
        return combine(HYC_SIZE_SUBTRACT, exactly(constant_form(0)), read_factor(r));
    if (take(r, "(")) {
        const interval inside = read_sum(r);
        return take(r, ")") ? inside : (interval){};
    }
    const c_token token = code_token(r->body, r->place);
    interval value = {};
    if (token.kind == C_IDENTIFIER) {
        value = read_name(r, token);
    } else if (token.kind == C_NUMBER && (token.text[0] != '0' || token.length == 1)) {
        char *end;
        const int64_t literal = strtoll(token.text, &end, 10);
        value = end == token.text + token.length ? exactly(constant_form(literal)) : value;
    }
    r->place += token.kind == C_IDENTIFIER || token.kind == C_NUMBER;
    return value;
}

static interval read_product(reader *r) {
    interval value = read_factor(r);
    while (take(r, "* /")) {
        const hyc_size_rule rule =
            code_has(r->body, r->place - 1, "*") ? HYC_SIZE_MULTIPLY : HYC_SIZE_DIVIDE;
        value = combine(rule, value, read_factor(r));
    }
    return value;
}

static interval read_sum(reader *r) {
    interval value = read_product(r);
    while (take(r, "+ -")) {
        const hyc_size_rule rule =
            code_has(r->body, r->place - 1, "+") ? HYC_SIZE_ADD : HYC_SIZE_SUBTRACT;
        value = combine(rule, value, read_product(r));
    }
    return value;
}

reading read_tokens(analysis *a, const code *body, const counter_list *counters, int first,
                    int end) {
    reader r = {a, body, counters, .place = first};
    const interval value = end - first <= LONGEST_FORM ? read_sum(&r) : (interval){};
    if (r.place != end || !value.least.known || !value.most.known)
        return (reading){};
    return (reading){value.least, value.most, r.names, r.name_count};
}

form read_leading_term(analysis *a, const code *body, int first, int end) {
    reader r = {a, body, &(counter_list){}, .place = first};
    const int length = code_has(body, first + 1, "*") ? 3 : 1;
    if (first + length != end && !code_has(body, first + length, "+ -"))
        return (form){};
    const form term = read_product(&r).least;
    return r.place == first + length ? term : (form){};
}

static int next_semicolon(const code *body, int place) {
    const int furthest = place + LONGEST_LOOP;
    while (place < body->count && place < furthest && !code_has(body, place, "; ) }"))
        place = body->after[place];
    return place;
}

/* The token after the statement that starts here, or 0 if a macro could make that uncertain. */
static int end_of_statement(const code *body, int place) {
    const int furthest = place + LONGEST_LOOP;
    while (place < furthest && code_has(body, place, "for") && code_has(body, place + 1, "("))
        place = body->after[place + 1];
    if (code_has(body, place, "if") && code_has(body, place + 1, "(") &&
        !code_has(body, body->after[place + 1], "if for")) {
        const int end = end_of_statement(body, body->after[place + 1]);
        return code_has(body, end, "else") ? 0 : end;
    }
    if (code_has(body, place, "{"))
        return code_has(body, body->after[place] - 1, "}") ? body->after[place] : 0;
    if (!code_has(body, place, "hyc_fold") &&
        (!code_has_name(body, place) || !code_has(body, place + 1, "[ . = += -= *=")))
        return 0;
    const int end = next_semicolon(body, place);
    return code_has(body, end, ";") ? end + 1 : 0;
}

/* `q++`, `++q` or `q += 2`, up to the bracket at `close`. */
static bool steps_up(analysis *a, const code *body, int place, int close, const char *name) {
    if (close - place == 2)
        return (code_has(body, place, name) && code_has(body, place + 1, "++")) ||
               (code_has(body, place, "++") && code_has(body, place + 1, name));
    const reading step = read_tokens(a, body, &(counter_list){}, place + 2, close);
    return code_has(body, place, name) && code_has(body, place + 1, "+=") && step.name_count == 0 &&
           is_constant_form(&step.least) && step.least.constant > 0;
}

/* Whether the loop's statement leaves the counter and its bounds alone, and is entered only at its
 * start. The generated code makes the counter const there, for what a macro might do. */
static bool is_undisturbed(const code *body, const counter *found, const bool *declares) {
    for (int i = found->loop.first; i < found->loop.end; i++) {
        const bool is_counter = code_has(body, i, found->loop.name);
        if (code_has(body, i, "case default") ||
            (code_has(body, i + 1, ":") && code_has(body, i - 1, "; { } ) else")) ||
            (is_counter && (declares[i] || code_has(body, i - 1, "++ -- &") ||
                            code_has(body, i + 1, WRITING_OPERATORS))))
            return false;
        for (int k = 0; declares[i] && k < found->values.name_count; k++)
            if (code_has(body, i, found->values.names[k]))
                return false;
    }
    return true;
}

void read_counter(analysis *a, const code *body, counter_list *counters, int place,
                  const bool *declares) {
    const c_token token = code_token(body, place + 3);
    if (!code_has(body, place + 1, "(") || !code_has(body, place + 2, "int long int64_t") ||
        token.kind != C_IDENTIFIER || !code_has(body, place + 4, "=") ||
        ++counters->tried > MOST_LOOPS)
        return;
    const char *name = arena_copy(a->arena, token.text, token.length);
    const int test = next_semicolon(body, place + 5) + 1, step = next_semicolon(body, test) + 1;
    const int first = body->after[place + 1], end = end_of_statement(body, first);
    if (step >= first || end <= first || end - first > LONGEST_LOOP ||
        !code_has(body, test, name) || !code_has(body, test + 1, "< <=") ||
        !steps_up(a, body, step, first - 1, name))
        return;

    const reading lower = read_tokens(a, body, counters, place + 5, test - 1);
    const reading upper = read_tokens(a, body, counters, test + 2, step - 1);
    reader both = {.a = a};
    for (int k = 0; k < lower.name_count + upper.name_count; k++) {
        const char *other =
            k < lower.name_count ? lower.names[k] : upper.names[k - lower.name_count];
        if (strcmp(other, name) == 0)
            return;
        add_name(&both, other);
    }
    const form last =
        combine_forms(HYC_SIZE_SUBTRACT, upper.most, constant_form(code_has(body, test + 1, "<")));
    const form span = combine_forms(HYC_SIZE_SUBTRACT, last, lower.least);
    const counter found = {
        {name, place, first, end, is_constant_form(&span) ? span.constant + 1 : 0},
        .values = {lower.least, last, both.names, both.name_count}};
    /* An int might not hold a start that is not a literal. */
    const bool fits = !code_has(body, place + 2, "int") ||
                      (is_constant_form(&lower.least) && is_constant_form(&lower.most));
    if (lower.least.known && last.known && fits && is_undisturbed(body, &found, declares))
        *ARENA_APPEND(a->arena, counters->items, counters->count) = found;
}

bool rely_on(counter_list *counters, const char *name) {
    for (int k = 0; k < counters->count; k++)
        if (counters->items[k].loop.name == name)
            return counters->items[k].used = true;
    return false;
}

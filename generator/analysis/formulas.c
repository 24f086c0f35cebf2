/* A formula is made of the index, the extent, one counter and small literals, with no products. So
 * it is linear between a few lines that all meet near the origin, and two such formulas that agree
 * for all small extents and for a large one agree for any. That is how they are compared. */
#include "generator/analysis/formulas.h"

#include "generator/analysis/helpers.h"
#include "generator/analysis/stencils.h"

#include <hycuda/loops/subscript.h>

#include <stdlib.h>

enum { MOST_TERMS = 48, MOST_IN_LITERALS = 32, SMALL_EXTENTS = 128, LARGE_EXTENT = 1001 };

/* The binary operators are by rising precedence, from OR on. */
typedef enum term_kind {
    INDEX,
    EXTENT,
    COUNTER,
    LITERAL,
    CHOICE,
    MINIMUM,
    MAXIMUM,
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    PLUS,
    MINUS,
    REMAINDER,
    TERM_KINDS
} term_kind;

static const struct {
    const char *text;
    int precedence;
} operators[] = {[OR] = {"||", 1},      [AND] = {"&&", 2},      [EQUAL] = {"==", 3},
                 [UNEQUAL] = {"!=", 3}, [LESS] = {"<", 4},      [AT_MOST] = {"<=", 4},
                 [GREATER] = {">", 4},  [AT_LEAST] = {">=", 4}, [PLUS] = {"+", 5},
                 [MINUS] = {"-", 5},    [REMAINDER] = {"%", 6}};

/* Its operands are earlier terms. That of a literal is its value. */
typedef struct term {
    term_kind kind;
    int operands[3];
} term;

typedef struct formula {
    const formula_reader *reader;
    int index, extent;
    tap_formula *tap;
    term terms[MOST_TERMS];
    int count, whole, place, steps, in_literals;
    bool failed;
} formula;

static bool has(const formula *f, int place, const char *words) {
    return code_has(f->reader->body, place, words);
}

static bool take(formula *f, const char *words) {
    const bool found = !f->failed && has(f, f->place, words);
    f->place += found;
    return found;
}

static int fail(formula *f) {
    f->failed = true;
    return 0;
}

static void expect(formula *f, const char *words) {
    f->failed |= !take(f, words);
}

static int add_term(formula *f, term added) {
    if (f->count == MOST_TERMS)
        return fail(f);
    f->terms[f->count] = added;
    return f->count++;
}

static int read_choice(formula *f);

/* Whether `int` or the like opens the statement that declares a name at `place`. */
static bool is_signed_integer(const formula *f, int place) {
    int first = place;
    while (first > 0 && !has(f, first - 1, "; { }"))
        first--;
    first += has(f, first, "const");
    return has(f, first, "int long int64_t") && (first + 1 == place || has(f, place - 1, ","));
}

static bool is_in_scope(const formula *f, int declaration, int use) {
    const code *body = f->reader->body;
    for (int i = declaration; body->after[i] <= use; i = body->after[i])
        if (has(f, i, "} )"))
            return false;
    return declaration < use;
}

static bool may_change(const formula *f, int place) {
    int before = place - 1, after = place + 1;
    while (has(f, before, "(") && has(f, after, ")"))
        before--, after++;
    return has(f, before, "& ++ --") || has(f, after, WRITING_OPERATORS);
}

/* A local stands for its initial value, if it is declared once and never changed. */
static int read_local(formula *f, int declaration, int use) {
    const code *body = f->reader->body;
    for (int i = 0; i < body->count; i++)
        if (i != declaration && c_tokens_match(body->tokens[i], body->tokens[use]) &&
            (f->reader->declares[i] || may_change(f, i)))
            return fail(f);
    if (!f->reader->has_no_macros || !is_signed_integer(f, declaration) ||
        !is_in_scope(f, declaration, use))
        return fail(f);
    f->place = declaration + 1;
    expect(f, "=");
    const int value = read_choice(f);
    expect(f, ", ;");
    f->place = use + 1;
    return value;
}

static int read_counter_of(formula *f, const counter *found) {
    f->failed |= (f->tap->counter && f->tap->counter != found) ||
                 !is_constant_form(&found->values.least) || !is_constant_form(&found->values.most);
    f->tap->counter = found;
    return add_term(f, (term){.kind = COUNTER});
}

static int read_name(formula *f, int place) {
    const formula_reader *reader = f->reader;
    const c_token name = reader->body->tokens[place];
    const counter *found = counter_at(&reader->counters, reader->body, place);
    if (found)
        return read_counter_of(f, found);
    for (int i = 0; i < reader->body->count; i++)
        if (reader->declares[i] && c_tokens_match(reader->body->tokens[i], name))
            return read_local(f, i, place);
    const symbol *named = find_in_scope(reader->a, name.text, name.length);
    if (named && named->kind == SYMBOL_INDEX && named->index == f->index)
        return add_term(f, (term){.kind = INDEX});
    if (!named || named->number != f->extent ||
        (named->kind != SYMBOL_GIVEN && named->kind != SYMBOL_DERIVED &&
         named->kind != SYMBOL_PARAMETER))
        return fail(f);
    f->tap->extent_name = named->name.text;
    return add_term(f, (term){.kind = EXTENT});
}

static int read_literal(formula *f, c_token token) {
    char *end;
    const long value = strtol(token.text, &end, 0);
    if (token.kind != C_NUMBER || end != token.text + token.length || value > MOST_IN_LITERALS ||
        (f->in_literals += (int)value) > MOST_IN_LITERALS)
        return fail(f);
    return add_term(f, (term){LITERAL, {(int)value}});
}

static int read_operand(formula *f) {
    if (f->failed || ++f->steps > MOST_TERMS)
        return fail(f);
    if (take(f, "(")) {
        const int inside = read_choice(f);
        expect(f, ")");
        return inside;
    }
    if (take(f, "min max")) {
        const term_kind kind = has(f, f->place - 1, "min") ? MINIMUM : MAXIMUM;
        expect(f, "(");
        const int left = read_choice(f);
        expect(f, ",");
        const int right = read_choice(f);
        expect(f, ")");
        return add_term(f, (term){kind, {left, right}});
    }
    const c_token token = code_token(f->reader->body, f->place++);
    return token.kind == C_IDENTIFIER ? read_name(f, f->place - 1) : read_literal(f, token);
}

static int read_operations(formula *f, int precedence) {
    int left = read_operand(f);
    for (term_kind kind = OR; kind < TERM_KINDS; kind++) {
        if (operators[kind].precedence < precedence || !take(f, operators[kind].text))
            continue;
        const int right = read_operations(f, operators[kind].precedence + 1);
        f->failed |= kind == REMAINDER && f->terms[right].kind != EXTENT;
        left = add_term(f, (term){kind, {left, right}});
        kind = OR - 1;
    }
    return left;
}

static int read_choice(formula *f) {
    const int condition = read_operations(f, 0);
    if (!take(f, "?"))
        return condition;
    const int chosen = read_choice(f);
    expect(f, ":");
    const int other = read_choice(f);
    return add_term(f, (term){CHOICE, {condition, chosen, other}});
}

static int64_t apply(term_kind kind, int64_t x, int64_t y, int64_t z) {
    const int64_t results[] = {[CHOICE] = x ? y : z,
                               [MINIMUM] = hyc_lesser(x, y),
                               [MAXIMUM] = hyc_greater(x, y),
                               [OR] = x || y,
                               [AND] = x && y,
                               [EQUAL] = x == y,
                               [UNEQUAL] = x != y,
                               [LESS] = x<y, [AT_MOST] = x <= y, [GREATER] = x> y,
                               [AT_LEAST] = x >= y,
                               [PLUS] = x + y,
                               [MINUS] = x - y};
    return kind == REMAINDER ? x % hyc_greater(y, 1) : results[kind];
}

/* `variables` are by kind. */
static int64_t evaluate(const formula *f, const int64_t *variables) {
    int64_t values[MOST_TERMS] = {};
    for (int k = 0; k < f->count; k++) {
        const term *t = &f->terms[k];
        values[k] = t->kind < LITERAL    ? variables[t->kind]
                    : t->kind == LITERAL ? t->operands[0]
                                         : apply(t->kind, values[t->operands[0]],
                                                 values[t->operands[1]], values[t->operands[2]]);
    }
    return values[f->whole];
}

static bool follows_rule(const formula *f, hyc_edge rule, int64_t counted, int offset) {
    for (int64_t extent = 1; extent <= LARGE_EXTENT;
         extent = extent == SMALL_EXTENTS ? LARGE_EXTENT : extent + 1)
        for (int64_t i = 0; i < extent; i++)
            if (evaluate(f, (int64_t[]){i, extent, counted}) !=
                (rule == HYC_EDGE_FAIL ? i + offset : hyc_apply_edge(rule, extent, i + offset)))
                return false;
    return true;
}

static bool find_rule(const formula *f, tap_formula *tap) {
    enum { MIDDLE = LARGE_EXTENT / 2 };
    const int64_t first = tap->counter ? tap->counter->values.least.constant : 0;
    const int64_t last = tap->counter ? tap->counter->values.most.constant : 0;
    const int64_t least = evaluate(f, (int64_t[]){MIDDLE, LARGE_EXTENT, first}) - MIDDLE;
    if (first > last || llabs(first) > WIDEST_RADIUS || least < -WIDEST_RADIUS ||
        least + last - first > WIDEST_RADIUS)
        return false;
    tap->least = (int)least;
    tap->most = (int)(least + last - first);
    for (tap->rule = HYC_EDGE_FAIL; tap->rule < HYC_EDGE_ZERO; tap->rule++) {
        int offset = tap->least;
        while (offset <= tap->most && follows_rule(f, tap->rule, first + offset - least, offset))
            offset++;
        if (offset > tap->most)
            return true;
    }
    return false;
}

bool read_tap_formula(const formula_reader *reader, int open, int index, int extent,
                      tap_formula *tap) {
    *tap = (tap_formula){};
    formula f = {reader, index, extent, tap, .place = open + 1};
    f.whole = read_choice(&f);
    expect(&f, "]");
    return !f.failed && find_rule(&f, tap);
}

static bool is_plain_name(const formula_reader *reader, int place) {
    const code *body = reader->body;
    const c_token name = body->tokens[place];
    const helper *defined = find_helper(reader->a->helpers, name);
    if (defined)
        return !defined->is_opaque;
    for (int i = 0; i < body->count; i++)
        if (reader->declares[i] && c_tokens_match(body->tokens[i], name))
            return true;
    return is_common_word(body, place) || code_has(body, place - 1, ".") ||
           find_in_scope(reader->a, name.text, name.length);
}

formula_reader start_formulas(analysis *a, const code *body) {
    enum { LONGEST_BODY = 4096 }; /* tokens; names are looked for from its start */
    formula_reader reader = {a, body, find_declared_names(a, body),
                             .has_no_macros = body->count <= LONGEST_BODY};
    for (int i = 0; i < body->count; i++) {
        if (code_has(body, i, "for"))
            read_counter(a, body, &reader.counters, i, reader.declares);
        reader.has_no_macros = reader.has_no_macros && !code_has(body, i, "#") &&
                               (!code_has_name(body, i) || is_plain_name(&reader, i));
    }
    return reader;
}

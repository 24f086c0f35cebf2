/* Reads what a stencil's body does beside taking its taps. It works on tokens, and where those
 * leave a doubt it takes the slower answer. */
#include "generator/analysis/borders.h"
#include "generator/analysis/stencils.h"

enum { MOST_COST = 1 << 20 };

#define INTEGER_WORDS                                                                              \
    "bool char short int long signed unsigned size_t int8_t int16_t int32_t int64_t uint8_t "      \
    "uint16_t uint32_t uint64_t"
#define CHEAP_FUNCTIONS                                                                            \
    "abs min max fabs fabsf fmin fminf fmax fmaxf fma fmaf isnan isinf isfinite signbit copysign " \
    "copysignf floor floorf ceil ceilf"
#define DEAR_FUNCTIONS                                                                             \
    "sqrt sqrtf hyc_sqrt hyc_rsqrt hypot hypotf exp expf log logf pow powf sin sinf cos cosf "     \
    "tanh "                                                                                        \
    "tanhf atan2 atan2f round roundf"

typedef struct reader {
    analysis *a;
    model_stencil *stencil;
    const model_routine *source;
    code body;
    const bool *declares; /* by token */
    counter_list counters;
    arena scratch;
} reader;

static bool has(const reader *r, int place, const char *words) {
    return code_has(&r->body, place, words);
}

bool is_common_word(const code *body, int place) {
    return code_has(body, place,
                    "const float double if else for while do break continue return true false "
                    "params " INTEGER_WORDS " " CHEAP_FUNCTIONS " " DEAR_FUNCTIONS);
}

/* Delicacy: whether the values of the taps could make the body fail, trap or loop. */

/* Whether the tokens are made only of numbers and counters, but for any in inner brackets. */
static bool is_fixed(const reader *r, int first, int end) {
    for (int i = first; i < end; i = has(r, i, "[") ? r->body.after[i] : i + 1)
        if (code_has_name(&r->body, i) && !counter_at(&r->counters, &r->body, i))
            return false;
    return true;
}

static bool is_counted_loop(const reader *r, int place) {
    for (int k = 0; k < r->counters.count && has(r, place + 1, "("); k++)
        if (r->counters.items[k].loop.first == r->body.after[place + 1])
            return true;
    return false;
}

static bool is_inexact(hyc_type type) {
    return type.kind != HYC_OPAQUE && !HYC_IS_INTEGER(type.kind);
}

/* Whether no integer depends on the taps, so that dividing by what does cannot trap. */
static bool has_only_floats(const reader *r) {
    const hyc_routine *table = &r->a->routines[r->stencil->routine];
    for (int k = 0; k < table->access_count; k++)
        if (!is_inexact(r->a->buffers[table->accesses[k].buffer].type))
            return false;
    for (int i = 0; i < r->body.count; i++)
        if (has(r, i, INTEGER_WORDS) && !has(r, i - 2, "for"))
            return false;
    return true;
}

static bool is_safe_array_use(const reader *r, const model_use *use, int rank) {
    for (const model_subscript *each = use->subscripts; each < use->subscripts + rank; each++)
        if (!(each->never_below && each->never_above) &&
            !(each->has_margins && r->source->has_margins) &&
            r->source->accesses[use->access].edge == HYC_EDGE_FAIL)
            return false;
    return true;
}

/* Marks the opening brackets of the buffers' subscripts, and says whether those cannot fail. */
static bool mark_uses(const reader *r, bool *in_use) {
    const hyc_routine *table = &r->a->routines[r->stencil->routine];
    bool safe = true;
    for (const model_use *use = r->source->uses; use < r->source->uses + r->source->use_count;
         use++) {
        const int rank = r->a->buffers[table->accesses[use->access].buffer].rank;
        for (int axis = 0, open = use->token + 1; axis < rank; axis++, open = r->body.after[open])
            in_use[open] = true;
        for (int axis = 0; axis < rank; axis++)
            safe &= !use->subscripts[axis].promised;
        safe &= r->stencil->parts[use->access] != PART_ARRAY || is_safe_array_use(r, use, rank);
    }
    return safe;
}

/* No grid that runs is empty. */
static bool is_extent(const reader *r, int place) {
    const c_token name = code_token(&r->body, place);
    const symbol *named = find_in_scope(r->a, name.text, name.length);
    for (int i = 0; i < r->body.count; i++)
        if (r->declares[i] && c_tokens_match(r->body.tokens[i], name))
            return false;
    for (int axis = 0; named && named->kind == SYMBOL_GIVEN && axis < r->stencil->rank; axis++)
        if (named->number == r->stencil->extents[axis])
            return true;
    return false;
}

static bool is_delicate_at(const reader *r, int i, bool only_floats) {
    if (has(r, i, "["))
        return !is_fixed(r, i + 1, r->body.after[i] - 1);
    if (has(r, i, "/ /= % %="))
        return !only_floats && code_token(&r->body, i + 1).kind != C_NUMBER && !is_extent(r, i + 1);
    if (has(r, i, "*")) /* as a prefix, it follows a pointer */
        return code_token(&r->body, i - 1).kind == C_PUNCTUATION && !has(r, i - 1, ") ] ++ --");
    if (has(r, i, "for"))
        return !is_counted_loop(r, i);
    if (code_has_name(&r->body, i) && has(r, i + 1, "(")) /* a helper or a macro may do anything */
        return !has(r, i, "if else switch sizeof " CHEAP_FUNCTIONS " " DEAR_FUNCTIONS);
    if (code_has_name(&r->body, i) && has(r, i + 1, ";") && (i == 0 || has(r, i - 1, "; { }")))
        return !has(r, i, "return break continue");
    return has(r, i, "goto -> #");
}

static bool is_delicate(reader *r) {
    bool *in_use = ARENA_NEW(&r->scratch, bool, r->body.count + 1);
    const bool only_floats = has_only_floats(r);
    bool delicate = !mark_uses(r, in_use) && r->stencil->across == NO_AXIS; /* no face is inside */
    for (int i = 0; i < r->body.count && !delicate; i++)
        delicate = !in_use[i] && is_delicate_at(r, i, only_floats);
    return delicate;
}

/* Cost. */

static int64_t times_run(const reader *r, int place) {
    enum { UNKNOWN_TRIPS = 16 };
    int64_t times = 1;
    for (const counter *c = r->counters.items; c < r->counters.items + r->counters.count; c++) {
        const form span = combine_forms(HYC_SIZE_SUBTRACT, c->values.most, c->values.least);
        if (place >= c->loop.first && place < c->loop.end && times < MOST_COST)
            times *=
                is_constant_form(&span) && span.constant >= 0 ? span.constant + 1 : UNKNOWN_TRIPS;
    }
    return times;
}

static int cost_at(const reader *r, int i) {
    enum { DIVISION = 8, CALL = 16 };
    if (code_has_name(&r->body, i) && has(r, i + 1, "("))
        return has(r, i, "if else switch sizeof " CHEAP_FUNCTIONS) ? 1 : CALL;
    if (has(r, i, "/ /= % %="))
        return DIVISION;
    return has(r, i, "+ - * += -= *= & | ^ << >> < <= > >= == != ?");
}

/* Subscripts, the headings of counted loops and border tests are taken to fold away. */
static int find_cost(const reader *r) {
    const model_border_test *test = r->stencil->borders.tests,
                            *end = test + r->stencil->borders.count;
    int64_t cost = 1;
    for (int i = 0; i < r->body.count && cost < MOST_COST; i++) {
        while (test < end && test->end <= i)
            test++;
        if (has(r, i, "["))
            i = r->body.after[i] - 1;
        else if (has(r, i, "for") && is_counted_loop(r, i))
            i = r->body.after[i + 1] - 1;
        else if (test == end || i < test->first)
            cost += cost_at(r, i) * times_run(r, i);
    }
    return cost < MOST_COST ? (int)cost : MOST_COST;
}

void read_stencil_code(analysis *a, model_stencil *stencil) {
    reader r = {a, stencil, .source = stencil->source};
    r.body = split_text(&r.scratch, r.source->body.text);
    r.declares = find_declared_names(a, &r.body);
    enter_routine(a, stencil->routine);
    for (int i = 0; i < r.body.count; i++)
        if (has(&r, i, "for"))
            read_counter(a, &r.body, &r.counters, i, r.declares);
    if (stencil->across == NO_AXIS)
        stencil->borders =
            find_borders(a, stencil->routine, &r.body, &r.counters, stencil->extents);
    for (int axis = 0; axis < stencil->rank; axis++)
        stencil->margins[axis] =
            wider_margins(stencil->margins[axis], stencil->borders.margins[axis]);
    stencil->delicate = is_delicate(&r);
    stencil->cost = find_cost(&r);
    leave_routine(a);
    hyc_arena_free(&r.scratch);
}

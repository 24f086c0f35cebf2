/* Reads what a stencil's body does beside taking its taps. It works on tokens, and where those
 * leave a doubt it takes the slower answer. */
#include "generator/analysis/reading.h"
#include "generator/analysis/stencils.h"

#include <string.h>

/* A test for a wider border stays in the body. So does one whose side has more tokens. */
enum { WIDEST_BORDER = 16, LONGEST_SIDE = 32, MOST_COST = 1 << 20 };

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
    counter_list counters;
    model_border_test *tests;
    arena scratch;
} reader;

static bool has(const reader *r, int place, const char *words) {
    return code_has(&r->body, place, words);
}

static const counter *counter_at(const reader *r, int place) {
    for (const counter *c = r->counters.items; c < r->counters.items + r->counters.count; c++)
        if (place >= c->loop.first && place < c->loop.end && has(r, place, c->loop.name))
            return c;
    return nullptr;
}

/* Whether the generated code makes the counter a constant inside its loop. */
static bool is_frozen(const reader *r, const counter *c) {
    for (int k = 0; k < r->source->counter_count; k++)
        if (r->source->counters[k].first == c->loop.first)
            return true;
    return false;
}

/* Border tests: comparisons of an index with an end of its axis. */

static bool compare(const reader *r, int place, int64_t difference) {
    return has(r, place, difference < 0 ? "< <= !=" : difference > 0 ? "> >= !=" : "<= >= ==");
}

/* Whether `value` is sign * (an index's distance from one end of its axis) + a constant. */
static bool measures_from(const reader *r, form value, int axis, bool end, int sign,
                          int64_t *constant) {
    form distance = index_form(axis);
    if (end)
        distance = combine_forms(HYC_SIZE_SUBTRACT, size_form(r->a, r->stencil->extents[axis]),
                                 combine_forms(HYC_SIZE_ADD, distance, constant_form(1)));
    const form rest = combine_forms(sign > 0 ? HYC_SIZE_SUBTRACT : HYC_SIZE_ADD, value, distance);
    *constant = rest.constant;
    return is_constant_form(&rest);
}

/* The comparison at `place` has left - right between these two. */
static bool settle_test(reader *r, int place, form least, form most, bool *holds) {
    for (int way = 0; way < 4 * r->stencil->rank; way++) {
        const int axis = way / 4, end = way & 1, sign = way & 2 ? -1 : 1;
        int64_t constant;
        if (!measures_from(r, sign > 0 ? least : most, axis, end, sign, &constant))
            continue;
        *holds = compare(r, place, sign);
        const int64_t width = (compare(r, place, 0) != *holds) - sign * constant;
        if (width > WIDEST_BORDER)
            return false;
        model_margins *margins = &r->stencil->margins[axis];
        *margins =
            wider_margins(*margins, (model_margins){end ? 0 : (int)width, end ? (int)width : 0});
        return true;
    }
    return false;
}

static int start_of_side(const reader *r, int place) {
    int first = place, depth = 0;
    while (first > 0 && place - first < LONGEST_SIDE &&
           (depth > 0 || !has(r, first - 1, "( && || & | ? : , ; { } =")))
        first--, depth += has(r, first, ")") - has(r, first, "(");
    return has(r, first - 1, "( && || & | ? : , ; { } =") ? first : place;
}

static int end_of_side(const reader *r, int place) {
    int end = place + 1;
    while (end < r->body.count && end - place < LONGEST_SIDE && !has(r, end, ") && || & | ? : , ;"))
        end = r->body.after[end];
    return has(r, end, ") && || & | ? : , ;") ? end : place + 1;
}

/* The generated code asks for the marks of the test's names, so a local that hides one only keeps
 * the test in place. A counter that is not frozen has no mark. */
static void read_test(reader *r, int place) {
    const int first = start_of_side(r, place), end = end_of_side(r, place);
    const reading left = read_tokens(r->a, &r->body, &r->counters, first, place);
    const reading right = read_tokens(r->a, &r->body, &r->counters, place + 1, end);
    model_border_test test = {first, .end = end};
    for (int i = first; i < end; i++)
        if (counter_at(r, i) && !is_frozen(r, counter_at(r, i)))
            return;
    if (!settle_test(r, place, combine_forms(HYC_SIZE_SUBTRACT, left.least, right.most),
                     combine_forms(HYC_SIZE_SUBTRACT, left.most, right.least), &test.holds))
        return;
    for (int k = 0; k < left.name_count + right.name_count; k++)
        *ARENA_APPEND(r->a->arena, test.names, test.name_count) =
            k < left.name_count ? left.names[k] : right.names[k - left.name_count];
    *ARENA_APPEND(r->a->arena, r->tests, r->stencil->border_test_count) = test;
    r->stencil->border_tests = r->tests;
}

static void find_border_tests(reader *r) {
    for (int k = 0; k < r->source->counter_count; k++) {
        const char *name = r->source->counters[k].name;
        if (find_in_scope(r->a, name, strlen(name)))
            return; /* it has a mark, as does the name that it hides */
    }
    for (int i = 0; i < r->body.count; i++)
        if (has(r, i, "< <= > >= == !="))
            read_test(r, i);
}

/* Delicacy: whether the values of the taps could make the body fail, trap or loop. */

/* Whether the tokens are made only of numbers and counters, but for any in inner brackets. */
static bool is_fixed(const reader *r, int first, int end) {
    for (int i = first; i < end; i = has(r, i, "[") ? r->body.after[i] : i + 1)
        if (code_has_name(&r->body, i) && !counter_at(r, i))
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

static bool is_delicate_at(const reader *r, int i, bool only_floats) {
    if (has(r, i, "["))
        return !is_fixed(r, i + 1, r->body.after[i] - 1);
    if (has(r, i, "/ /= % %="))
        return !only_floats && code_token(&r->body, i + 1).kind != C_NUMBER;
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
    const model_border_test *test = r->tests, *end = r->tests + r->stencil->border_test_count;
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
    reader r = {a, stencil, .source = &a->routine_details[stencil->routine]};
    r.body = split_text(&r.scratch, r.source->body.text);
    const bool *declares = ARENA_NEW(&r.scratch, bool, r.body.count + 1);
    enter_routine(a, stencil->routine);
    for (int i = 0; i < r.body.count; i++)
        if (has(&r, i, "for"))
            read_counter(a, &r.body, &r.counters, i, declares);
    if (stencil->across == NO_AXIS)
        find_border_tests(&r);
    stencil->delicate = is_delicate(&r);
    stencil->cost = find_cost(&r);
    leave_routine(a);
    hyc_arena_free(&r.scratch);
}

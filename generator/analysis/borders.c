#include "generator/analysis/borders.h"

#include <string.h>

/* A test for a wider border stays in the body. So does one whose side has more tokens. */
enum { WIDEST_BORDER = 16, LONGEST_SIDE = 32 };

#define BEFORE_SIDE "( [ && || & | ? : , ; { } ="
#define AFTER_SIDE ") ] && || & | ? : , ;"

typedef struct reader {
    analysis *a;
    const model_routine *source;
    const code *body;
    const counter_list *counters;
    const int *extents;
    model_borders borders;
    model_border_test *tests;
} reader;

static bool has(const reader *r, int place, const char *words) {
    return code_has(r->body, place, words);
}

/* Whether the generated code makes the counter a constant inside its loop. */
static bool is_frozen(const reader *r, const counter *c) {
    for (int k = 0; k < r->source->counter_count; k++)
        if (r->source->counters[k].first == c->loop.first)
            return true;
    return false;
}

static bool compare(const reader *r, int place, int64_t difference) {
    return has(r, place, difference < 0 ? "< <= !=" : difference > 0 ? "> >= !=" : "<= >= ==");
}

/* Whether `value` is sign * (an index's distance from one end of its axis) + a constant. */
static bool measures_from(const reader *r, form value, int axis, bool end, int sign,
                          int64_t *constant) {
    form distance = index_form(axis);
    if (end)
        distance = combine_forms(HYC_SIZE_SUBTRACT, size_form(r->a, r->extents[axis]),
                                 combine_forms(HYC_SIZE_ADD, distance, constant_form(1)));
    const form rest = combine_forms(sign > 0 ? HYC_SIZE_SUBTRACT : HYC_SIZE_ADD, value, distance);
    *constant = rest.constant;
    return is_constant_form(&rest);
}

/* The comparison at `place` has left - right between these two. */
static bool settle_test(reader *r, int place, form least, form most, bool *holds) {
    for (int way = 0; way < 4 * r->source->index_count; way++) {
        const int axis = way / 4, end = way & 1, sign = way & 2 ? -1 : 1;
        int64_t constant;
        if (!measures_from(r, sign > 0 ? least : most, axis, end, sign, &constant))
            continue;
        *holds = compare(r, place, sign);
        const int64_t width = (compare(r, place, 0) != *holds) - sign * constant;
        if (width > WIDEST_BORDER)
            return false;
        model_margins *margins = &r->borders.margins[axis];
        *margins =
            wider_margins(*margins, (model_margins){end ? 0 : (int)width, end ? (int)width : 0});
        return true;
    }
    return false;
}

static int start_of_side(const reader *r, int place) {
    int first = place, depth = 0;
    while (first > 0 && place - first < LONGEST_SIDE &&
           (depth > 0 || !has(r, first - 1, BEFORE_SIDE)))
        first--, depth += has(r, first, ")") - has(r, first, "(");
    return has(r, first - 1, BEFORE_SIDE) ? first : place;
}

static int end_of_side(const reader *r, int place) {
    int end = place + 1;
    while (end < r->body->count && end - place < LONGEST_SIDE && !has(r, end, AFTER_SIDE))
        end = r->body->after[end];
    return has(r, end, AFTER_SIDE) ? end : place + 1;
}

/* The generated code asks for the marks of the test's names, so a local that hides one only keeps
 * the test in place. A counter that is not frozen has no mark. */
static void read_test(reader *r, int place) {
    const int first = start_of_side(r, place), end = end_of_side(r, place);
    const reading left = read_tokens(r->a, r->body, r->counters, first, place);
    const reading right = read_tokens(r->a, r->body, r->counters, place + 1, end);
    model_border_test test = {first, .end = end};
    for (int i = first; i < end; i++)
        if (counter_at(r->counters, r->body, i) &&
            !is_frozen(r, counter_at(r->counters, r->body, i)))
            return;
    if (!settle_test(r, place, combine_forms(HYC_SIZE_SUBTRACT, left.least, right.most),
                     combine_forms(HYC_SIZE_SUBTRACT, left.most, right.least), &test.holds))
        return;
    for (int k = 0; k < left.name_count + right.name_count; k++)
        *ARENA_APPEND(r->a->arena, test.names, test.name_count) =
            k < left.name_count ? left.names[k] : right.names[k - left.name_count];
    *ARENA_APPEND(r->a->arena, r->tests, r->borders.count) = test;
    r->borders.tests = r->tests;
}

model_borders find_borders(analysis *a, int routine, const code *body, const counter_list *counters,
                           const int *extents) {
    reader r = {a, &a->routine_details[routine], body, counters, .extents = extents};
    for (int k = 0; k < r.source->counter_count; k++) {
        const char *name = r.source->counters[k].name;
        if (find_in_scope(a, name, strlen(name)))
            return r.borders; /* it has a mark, as does the name that it hides */
    }
    for (int i = 0; i < body->count; i++)
        if (has(&r, i, "< <= > >= == !="))
            read_test(&r, i);
    return r.borders;
}

#include "parser/parser.h"
#include "parser/spec_limits.h"

#include <string.h>

word latest_word(const parser *parser) {
    span at = parser->latest;
    return (word){arena_copy(parser->arena, parser->source->text + at.start, at.end - at.start),
                  at};
}

bool within_limit(parser *parser, span at, int count, int limit, const char *things) {
    if (count > limit && !parser->stopped) {
        report_error(parser->sink, at, "too many %s: the limit is %d", things, limit);
        parser->stopped = true;
    }
    return count <= limit;
}

void set_once(parser *parser, word *slot, word keyword) {
    if (slot->text) {
        report_error(parser->sink, keyword.at, "'%s' is given twice", keyword.text);
        report_note(parser->sink, slot->at, "the first is here");
    }
    *slot = keyword;
}

word_list with_word(parser *parser, word_list list, word added) {
    *ARENA_APPEND(parser->arena, list.items, list.count) = added;
    return list;
}

access_syntax with_measure(access_syntax access, word name, const expression *value) {
    if (access.measure) {
        access.again = name;
    } else {
        access.measured = name;
        access.measure = value;
    }
    return access;
}

const expression *new_expression(parser *parser, expression value) {
    expression *made = ARENA_NEW(parser->arena, expression, 1);
    *made = value;
    return made;
}

const expression *new_operation(parser *parser, operation operation, const expression *left,
                                const expression *right, span at) {
    int count = left->operator_count + right->operator_count + 1;
    within_limit(parser, at, count, MAX_OPERATORS, "operators in one expression");
    return new_expression(parser,
                          (expression){operation, left, right, .operator_count = count, .at = at});
}

const expression *new_call(parser *parser, word function, const expression *left,
                           const expression *right, span at) {
    const bool is_min = strcmp(function.text, "min") == 0;
    if (!is_min && strcmp(function.text, "max") != 0)
        report_error(parser->sink, function.at,
                     "unknown function '%s'; an expression may use min and max", function.text);
    return new_operation(parser, is_min ? OPERATION_MIN : OPERATION_MAX, left, right, at);
}

static const expression *plus_one(parser *parser, const expression *value) {
    const expression *one = new_expression(parser, (expression){.value = 1, .at = value->at});
    return new_expression(parser, (expression){OPERATION_ADD, value, one, .at = value->at,
                                               .operator_count = value->operator_count + 1});
}

index_syntax new_range(parser *parser, const expression *lower, bool from_next,
                       const expression *name, bool inclusive, const expression *upper, span at) {
    if (!name->name || strchr(name->name, '.'))
        report_error(parser->sink, name->at,
                     "expected a name here; a range is 'i < hi' or 'lo <= i < hi'");
    return (index_syntax){{name->name, name->at},
                          from_next ? plus_one(parser, lower) : lower,
                          inclusive ? plus_one(parser, upper) : upper,
                          at};
}

step_syntax new_condition(const expression *value, bool negate, span at) {
    return (step_syntax){
        .target = {value->name, value->at}, .negate = negate, .condition = value, .heading = at};
}

expression_list with_capacity(parser *parser, expression_list extents, const expression *count,
                              bool may_be_equal, const expression *capacity) {
    if (extents.count > 0 || !count->name || !may_be_equal)
        report_error(
            parser->sink, count->at,
            "a list has 'count <= capacity' as its first extent, where 'count' is a buffer");
    extents.counter = (word){count->name, count->at};
    *ARENA_APPEND(parser->arena, extents.items, extents.count) = capacity;
    return extents;
}

void add_buffer(parser *parser, buffer_syntax buffer) {
    spec_syntax *spec = parser->spec;
    *ARENA_APPEND(parser->arena, spec->buffers, spec->buffer_count) = buffer;
    within_limit(parser, buffer.name.at, spec->buffer_count, MAX_BUFFERS, "buffers");
}

span inside_braces(span code) {
    return (span){code.start + 1, code.end - 1};
}

void set_body(parser *parser, span code) {
    routine_syntax *routine = &parser->routine;
    if (!routine->loop.text)
        report_error(parser->sink, code, "a body needs a loop before it, such as '%%for (i < n)'");
    else if (routine->body.start)
        report_error(parser->sink, code, "'%s' has a body already", routine->name.text);
    routine->body = inside_braces(code);
}

void add_routine(parser *parser) {
    spec_syntax *spec = parser->spec;
    if (parser->routine.loop.text && !parser->routine.body.start)
        report_error(parser->sink, parser->routine.loop.at, "this %%for needs a body in braces");
    *ARENA_APPEND(parser->arena, spec->routines, spec->routine_count) = parser->routine;
    within_limit(parser, parser->routine.name.at, spec->routine_count, MAX_ROUTINES, "routines");
}

void add_step(parser *parser, step_syntax step) {
    spec_syntax *spec = parser->spec;
    *ARENA_APPEND(parser->arena, spec->steps, spec->step_count) = step;
    within_limit(parser, step.at, spec->step_count, MAX_STEPS, "steps");
}

static const char *list_of_choices(arena *arena, const char *const *choices, int count) {
    const char *list = choices[0];
    for (int i = 1; i < count; i++)
        list = arena_printf(arena, "%s%s%s", list, i == count - 1 ? " or " : ", ", choices[i]);
    return list;
}

void report_unexpected(parser *parser, const char *const *expected, int count, bool misplaced) {
    enum { LONGEST_LIST = 5 };
    static const char *const forms[] = {
        [IN_DIRECTIVES] = "the directives section has entries like '%class-name: heat'",
        [IN_MEMORY] = "the memory section has entries like 'u (io) : float, n' and 'm = n + 1'",
        [IN_ROUTINES] = "the routines section has entries like 'scale : x (r), y (w)'",
        [IN_ORDER] = "the order section is '%order: step, step' or '%order: %default'"};
    if (parser->stopped)
        return;

    span at = parser->latest;
    parser->error_line = source_position(parser->source, at.start).line;
    const char *found = "the end of the spec";
    bool at_end = at.start == parser->source->length;
    if (at_end)
        at = (span){parser->previous_end, parser->previous_end};
    else if (parser->source->text[at.start] == '{')
        found = "'{'";
    else
        found = arena_printf(parser->arena, "'%s'", latest_word(parser).text);

    bool listed = count > 0 && count <= LONGEST_LIST;
    if (listed)
        report_error(parser->sink, at, "expected %s before %s",
                     list_of_choices(parser->arena, expected, count), found);
    else
        report_error(parser->sink, at, "did not expect %s here", found);

    if (at_end && parser->section != IN_ORDER)
        report_advice(parser->sink, "a spec has four sections, split by '%%%%': directives, "
                                    "memory, routines and order");
    else if (misplaced || !listed)
        report_advice(parser->sink, "%s%s", forms[parser->section],
                      parser->section == IN_ORDER ? "" : ", and ends at '%%'");
}

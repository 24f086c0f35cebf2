/* The order, as a flat list of steps. */
#include "generator/analysis/analysis.h"

#include <string.h>

static int lower_flag(analysis *a, word name) {
    int flag = resolve_buffer(a, name);
    if (flag == NOT_FOUND)
        return flag;
    if (!is_single(a, flag) ||
        !may_be_integer(a->buffers[flag].type, a->buffer_details[flag].type_name)) {
        report_error(a->sink, name.at, "a flag is one integer, as in '%s : int, 1'", name.text);
        report_note(a->sink, a->spec->buffers[flag].name.at, "it is declared here");
    }
    return flag;
}

/* A name that nothing declares is taken for a misspelt flag. */
static hyc_step lower_condition(analysis *a, const step_syntax *syntax) {
    hyc_step step = {syntax->keyword == STEP_IF ? HYC_IF : HYC_BREAK, .negate = syntax->negate};
    const char *name = syntax->target.text;
    const symbol *named = name ? find_word_in_scope(a, syntax->target) : nullptr;
    step.on_size = !name || (named && named->kind != SYMBOL_BUFFER);
    step.target =
        step.on_size ? lower_expression(a, syntax->condition) : lower_flag(a, syntax->target);
    return step;
}

static bool same_type(const analysis *a, int first, int second) {
    hyc_type x = a->buffers[first].type, y = a->buffers[second].type;
    const char *x_name = a->buffer_details[first].type_name;
    const char *y_name = a->buffer_details[second].type_name;
    if (!x.bytes || strcmp(x_name, "bool") == 0 || strcmp(y_name, "bool") == 0)
        return strcmp(x_name, y_name) == 0;
    return x.bytes == y.bytes && x.kind == y.kind;
}

/* Lists may have different counts. */
static bool same_shape(const analysis *a, const hyc_buffer *x, const hyc_buffer *y) {
    bool same = x->rank == y->rank;
    for (int k = 0; same && k < x->rank; k++)
        same = capacity_of(a, x->extents[k]) == capacity_of(a, y->extents[k]);
    return same;
}

static void check_swap(analysis *a, span at, int first, int second) {
    const hyc_buffer *x = &a->buffers[first], *y = &a->buffers[second];
    if (first == second)
        report_error(a->sink, at, "'%s' is swapped with itself", x->name);
    else if (!same_type(a, first, second))
        report_error(a->sink, at, "a swap needs one type, but '%s' holds %s and '%s' holds %s",
                     x->name, a->buffer_details[first].type_name, y->name,
                     a->buffer_details[second].type_name);
    else if (x->rank && y->rank && !same_shape(a, x, y))
        report_error(a->sink, at, "a swap needs one shape, but '%s' is %s and '%s' is %s", x->name,
                     describe_shape(a, x->extents, x->rank), y->name,
                     describe_shape(a, y->extents, y->rank));
}

static hyc_step lower_step(analysis *a, const step_syntax *syntax) {
    switch (syntax->keyword) {
    case STEP_RUN:
        return (hyc_step){HYC_RUN, .target = resolve_routine(a, syntax->target)};
    case STEP_SWAP: {
        int first = resolve_buffer(a, syntax->target), second = resolve_buffer(a, syntax->other);
        if (first != NOT_FOUND && second != NOT_FOUND)
            check_swap(a, syntax->at, first, second);
        return (hyc_step){HYC_SWAP, .target = first, .other = second};
    }
    case STEP_COPY:
        return (hyc_step){HYC_SWAP, resolve_buffer(a, syntax->target),
                          resolve_buffer(a, syntax->other), .one_way = true};
    case STEP_REPEAT:
        if (syntax->round.bound)
            return lower_named_repeat(a, &syntax->round);
        return (hyc_step){HYC_REPEAT, .target = lower_count(a, syntax->count, "this count")};
    case STEP_BREAK:
    case STEP_IF:
        return lower_condition(a, syntax);
    case STEP_ELSE:
        return (hyc_step){.kind = HYC_ELSE};
    default:
        return (hyc_step){.kind = HYC_END};
    }
}

void lower_order(analysis *a) {
    const spec_syntax *spec = a->spec;
    a->step_count = spec->default_order ? spec->routine_count : spec->step_count;
    a->steps = ARENA_NEW(a->arena, hyc_step, a->step_count);
    a->step_loops = ARENA_NEW(a->arena, int, a->step_count);
    int loops[MAX_NESTING + 1] = {NOT_FOUND}, depth = 0; /* the innermost loop, by open block */
    const char **headings = ARENA_NEW(a->arena, const char *, a->step_count);
    bool runs = false;
    for (int i = 0; i < a->step_count; i++) {
        hyc_step *step = &a->steps[i];
        show_rounds(a, spec->default_order ? 0 : a->step_rounds[i]);
        *step =
            spec->default_order ? (hyc_step){HYC_RUN, .target = i} : lower_step(a, &spec->steps[i]);
        step->variant = spec->default_order ? 0 : a->step_variants[i];
        runs |= step->kind == HYC_RUN;
        if (step->on_size || step->names_round)
            headings[i] = source_one_line(a->source, a->arena, spec->steps[i].heading);
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the grammar balances the braces
        int loop = a->step_loops[i] = loops[depth];
        if (step->kind == HYC_REPEAT || step->kind == HYC_IF)
            loops[++depth] = step->kind == HYC_REPEAT ? i : loop;
        else if (step->kind == HYC_END)
            depth--;
        else if (step->kind == HYC_BREAK && loop == NOT_FOUND)
            report_error(a->sink, spec->steps[i].at, "%%break is outside any %%repeat");
    }
    show_rounds(a, 0);
    a->model->headings = headings;
    if (!runs)
        report_error(a->sink, spec->order, "the order runs no routine");
}

step_uses uses_of_step(const analysis *a, const hyc_step *step, hyc_access room[2]) {
    if (step->kind == HYC_RUN)
        return (step_uses){routine_run_by(a, step)->accesses,
                           routine_run_by(a, step)->access_count};
    hyc_mode mode = step->kind == HYC_SWAP ? HYC_UPDATE : HYC_READ;
    room[0] = (hyc_access){step->target, mode, .view = HYC_WHOLE};
    room[1] = (hyc_access){step->other, mode, .view = HYC_WHOLE};
    if (step->one_way && step->other != step->target)
        room[1].mode = HYC_READ;
    return (step_uses){room, step->kind == HYC_SWAP ? 2 : hyc_tests_flag(step)};
}

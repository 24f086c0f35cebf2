/* Finds the taps that a body spells by hand: `u[(i + 1) % n]`, `u[max(y - 1, 0)][x]`, or `u[up][x]`
 * after `int up = y - 1`. Only its sweeps take them for taps; its own loops run it as it is. */
#include "generator/analysis/formulas.h"
#include "generator/analysis/stencils.h"

#include <string.h>

typedef struct finder {
    analysis *a;
    const model_stencil *stencil;
    const model_routine *stated;
    formula_reader reader;
    model_routine *source; /* the copy that gets the taps */
    model_access *accesses;
    model_use *uses;
} finder;

/* The rule that all subscripts of a buffer agree on so far. */
typedef struct agreement {
    hyc_edge rule;
    bool has_rule, has_manual;
} agreement;

static bool agree(agreement *all, hyc_edge rule) {
    const bool agrees = !all->has_rule || all->rule == rule;
    all->rule = rule;
    all->has_rule = true;
    return agrees;
}

/* The generated code makes the counter a constant within its loop. Gives its name there. */
static const char *freeze(finder *f, const model_counter *loop) {
    model_routine *source = f->source;
    for (int k = 0; k < source->counter_count; k++)
        if (source->counters[k].first == loop->first)
            return source->counters[k].name;
    *ARENA_APPEND(f->a->arena, source->counters, source->counter_count) = *loop;
    return loop->name;
}

static bool read_subscript(finder *f, model_use *use, int axis, int open, agreement *all) {
    analysis *a = f->a;
    const int extent = f->stencil->extents[axis];
    model_subscript *subscript = &use->subscripts[axis];
    if (subscript->promised ||
        (subscript->followed && !is_tap_along(subscript, axis, WIDEST_RADIUS)))
        return false;
    if (subscript->followed)
        return (subscript->never_below && subscript->never_above) ||
               agree(all, f->stated->accesses[use->access].edge);
    tap_formula tap;
    if (!read_tap_formula(&f->reader, open, axis, extent, &tap))
        return false;
    const form index = index_form(axis);
    *subscript =
        judge_subscripts(a, f->stencil->routine, a->index_count,
                         combine_forms(HYC_SIZE_ADD, index, constant_form(tap.least)),
                         combine_forms(HYC_SIZE_ADD, index, constant_form(tap.most)), extent);
    const char *const names[] = {a->indices[axis].name.text, tap.extent_name,
                                 tap.counter ? freeze(f, &tap.counter->loop) : nullptr};
    for (size_t k = 0; k < COUNT_OF(names); k++)
        if (names[k])
            *ARENA_APPEND(a->arena, use->names, use->name_count) = names[k];
    subscript->choice = tap.counter ? arena_printf(a->arena, "%s + %d", tap.counter->loop.name,
                                                   (int)-tap.counter->values.least.constant)
                                    : "0";
    all->has_manual = true;
    return (subscript->never_below && subscript->never_above) ||
           agree(all, tap.rule == HYC_EDGE_FAIL ? f->stated->accesses[use->access].edge : tap.rule);
}

/* Adds the use whose name is at `place`, as a tap. */
static bool read_tap(finder *f, int access, int place, agreement *all) {
    const code *body = f->reader.body;
    const model_use *stated = use_at(f->stated, place);
    model_use use = {access, .token = place};
    for (int k = 0; stated && k < stated->name_count; k++)
        *ARENA_APPEND(f->a->arena, use.names, use.name_count) = stated->names[k];
    for (int axis = 0, open = place + 1; axis < f->stencil->rank;
         axis++, open = body->after[open]) {
        if (stated)
            use.subscripts[axis] = stated->subscripts[axis];
        if (!code_has(body, open, "[") || !read_subscript(f, &use, axis, open, all))
            return false;
    }
    *ARENA_APPEND(f->a->arena, f->uses, f->source->use_count) = use;
    return true;
}

static bool may_have_address(const code *body, int place) {
    while (code_has(body, place - 1, "("))
        place--;
    return code_has(body, place - 1, "&");
}

/* A `whole` buffer must not be needed as a pointer. Nor has the routine any check for it. */
static bool read_taps(finder *f, int access, const hyc_buffer *buffer) {
    const code *body = f->reader.body;
    model_access *details = &f->accesses[access];
    agreement all = {.rule = details->edge};
    if (details->whole && (!buffer->type.bytes || !f->reader.has_no_macros))
        return false;
    for (int i = 0; i < body->count; i++) {
        const model_use *use = use_at(f->stated, i);
        if (details->whole ? !code_has(body, i, buffer->name) : !use || use->access != access)
            continue;
        if ((details->whole && (may_have_address(body, i) || code_has(body, i - 1, ". ->") ||
                                f->reader.declares[i])) ||
            !read_tap(f, access, i, &all))
            return false;
    }
    if (!all.has_manual || (details->whole && all.rule == HYC_EDGE_FAIL))
        return false;
    details->has_name &= !details->whole;
    details->whole = false;
    details->edge = all.rule;
    return true;
}

static void read_access(finder *f, int access) {
    const hyc_access *table = &f->a->routines[f->stencil->routine].accesses[access];
    const hyc_buffer *buffer = &f->a->buffers[table->buffer];
    const int earlier = f->source->use_count;
    if (table->mode == HYC_READ && has_shape_of_grid(f->stencil, buffer) &&
        read_taps(f, access, buffer))
        return;
    f->source->use_count = earlier;
    for (int k = 0; k < f->stated->use_count; k++)
        if (f->stated->uses[k].access == access)
            *ARENA_APPEND(f->a->arena, f->uses, f->source->use_count) = f->stated->uses[k];
}

const model_routine *with_manual_taps(analysis *a, const model_stencil *stencil) {
    const model_routine *stated = &a->routine_details[stencil->routine];
    const int accesses = a->routines[stencil->routine].access_count;
    const code body = split_text(a->arena, stated->body.text);
    enter_routine(a, stencil->routine);
    finder f = {a,
                stencil,
                stated,
                start_formulas(a, &body),
                .source = hyc_duplicate(a->arena, stated, sizeof *stated),
                .accesses =
                    hyc_duplicate(a->arena, stated->accesses, accesses * sizeof *f.accesses)};
    f.source->use_count = f.source->counter_count = 0;
    f.source->counters = nullptr;
    for (int k = 0; k < stated->counter_count; k++)
        freeze(&f, &stated->counters[k]);
    for (int k = 0; k < accesses; k++)
        read_access(&f, k);
    leave_routine(a);
    f.source->accesses = f.accesses;
    f.source->uses = f.uses;
    return f.source;
}

/* The rounds that loops name, and the places in which each is in scope. */
#include "generator/analysis/analysis.h"

void show_rounds(analysis *a, uint64_t rounds) {
    for (int k = 0; k < a->round_count; k++)
        a->rounds[k].visible = rounds >> k & 1;
}

void report_hidden_round(analysis *a, word name) {
    if (!a->loops) {
        report_error(a->sink, name.at,
                     "the round '%s' changes during a call, so no extent or size can be made of it",
                     name.text);
        return;
    }
    report_error(a->sink, name.at, "the round '%s' has no value here", name.text);
    report_advice(a->sink, "it is for the steps inside its %%repeat, and for the bodies and bounds "
                           "of routines that run nowhere else");
}

static named_round *find_round(analysis *a, word name) {
    const symbol *found = find_word_in_scope(a, name);
    return found && found->kind == SYMBOL_ROUND ? &a->rounds[found->index] : nullptr;
}

static const expression *lower_bound_of(const index_syntax *range, expression *zero) {
    *zero = (expression){.at = range->at};
    return range->lower ? range->lower : zero;
}

/* Gives the round's bit, or 0 after an error. */
static uint64_t declare_round(analysis *a, const index_syntax *range, uint64_t outer) {
    const word name = range->name;
    const symbol *earlier = find_word_in_scope(a, name);
    show_rounds(a, outer);
    if (earlier && (earlier->kind != SYMBOL_ROUND || outer >> earlier->index & 1)) {
        report_redeclared(a, name, earlier);
        return 0;
    }
    if (!earlier && a->round_count == MAX_ROUNDS) {
        report_error(a->sink, name.at, "too many names of rounds: the limit is %d", MAX_ROUNDS);
        return 0;
    }
    expression zero;
    const int lower = lower_expression(a, lower_bound_of(range, &zero));
    const int upper = lower_expression(a, range->bound);
    named_round *round = find_round(a, name);
    if (!round) {
        round = &a->rounds[a->round_count];
        *round = (named_round){{name, SYMBOL_ROUND, a->round_count, add_round_size(a, name),
                                .progress = LOWERED, .part = part_at(a, name.at)->pattern},
                               .lower = lower,
                               .upper = upper};
        a->round_count++;
    }
    round->lower = round->lower == lower ? lower : NOT_FOUND;
    round->upper = round->upper == upper ? upper : NOT_FOUND;
    return UINT64_C(1) << round->symbol.index;
}

static uint64_t rounds_of_part(const analysis *a, int part) {
    uint64_t rounds = 0;
    for (int k = 0; k < a->round_count; k++)
        rounds |= (uint64_t)(a->rounds[k].symbol.part == part) << k;
    return rounds;
}

/* A routine that never runs may use any round of its spec. */
void declare_rounds(analysis *a) {
    const spec_syntax *spec = a->spec;
    a->loops = ARENA_NEW(a->arena, loop_facts, spec->routine_count + 1);
    a->step_rounds = ARENA_NEW(a->arena, uint64_t, spec->step_count);
    for (int r = 0; r < spec->routine_count; r++)
        a->loops[r].rounds = UINT64_MAX;
    uint64_t open[MAX_NESTING + 2] = {};
    for (int i = 0, depth = 0; i < spec->step_count; i++) {
        const step_syntax *step = &spec->steps[i];
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the grammar balances the braces
        const uint64_t around = a->step_rounds[i] = open[depth];
        const int routine = step->keyword == STEP_RUN ? find_routine(a, step->target) : NOT_FOUND;
        if (routine != NOT_FOUND) {
            a->loops[routine].rounds &= around;
            a->loops[routine].runs = true;
        } else if (step->keyword == STEP_REPEAT || step->keyword == STEP_IF)
            open[++depth] =
                around | (step->round.bound ? declare_round(a, &step->round, around) : 0);
        else if (step->keyword == STEP_END)
            depth--;
    }
    for (int r = 0; r < spec->routine_count; r++)
        a->loops[r].rounds &=
            rounds_of_part(a, source_part_at(a->source, spec->routines[r].name.at));
    show_rounds(a, 0);
}

/* The count is max(upper - lower, 0), since a range may be empty. */
hyc_step lower_named_repeat(analysis *a, const index_syntax *range) {
    const named_round *round = find_round(a, range->name);
    if (!round || a->sink->errors) /* the bounds' errors have been reported */
        return (hyc_step){HYC_REPEAT, .target = NOT_FOUND};
    expression zero = {.at = range->at}, unused;
    const expression *lower = lower_bound_of(range, &unused);
    const expression length = {OPERATION_SUBTRACT, range->bound, lower, .at = range->at};
    const expression count = {OPERATION_MAX, range->lower ? &length : range->bound, &zero,
                              .at = range->at};
    const int first = lower_expression(a, lower);
    return (hyc_step){HYC_REPEAT, .target = lower_expression(a, &count), .other = first,
                      .names_round = true, .round = round->symbol.number};
}

#include "plan/round_forms.h"

#include "plan/inputs.h"

int hyc_closing_step(const hyc_algorithm *algorithm, int opener) {
    for (int s = opener + 1, depth = 0;; s++) {
        const hyc_step_kind kind = algorithm->steps[s].kind;
        if (depth == 0 && (kind == HYC_ELSE || kind == HYC_END))
            return s;
        depth += (kind == HYC_REPEAT || kind == HYC_IF) - (kind == HYC_END);
    }
}

static bool heading_varies(const hyc_algorithm *algorithm, const hyc_step *step) {
    return ((step->kind == HYC_REPEAT || step->on_size) && algorithm->sizes[step->target].varies) ||
           (step->names_round && algorithm->sizes[step->other].varies);
}

bool hyc_steps_see_round(const hyc_algorithm *algorithm, hyc_steps_range steps) {
    for (int s = steps.first; s < steps.end; s++)
        if (hyc_sees_round(algorithm, s) || heading_varies(algorithm, &algorithm->steps[s]))
            return true;
    return false;
}

static bool has_break(const hyc_algorithm *algorithm, hyc_steps_range steps) {
    for (int s = steps.first; s < steps.end; s++)
        if (algorithm->steps[s].kind == HYC_BREAK)
            return true;
    return false;
}

static bool changes_buffer(const hyc_algorithm *algorithm, int step, int buffer) {
    const hyc_step *own = &algorithm->steps[step];
    if (own->kind != HYC_RUN)
        return own->kind == HYC_SWAP && (own->target == buffer || own->other == buffer);
    const hyc_routine *routine = hyc_routine_of(algorithm, own);
    for (int k = 0; k < routine->access_count; k++)
        if (routine->accesses[k].buffer == buffer && hyc_writes(routine->accesses[k].mode))
            return true;
    return false;
}

static bool is_fixed(const hyc_algorithm *algorithm, const hyc_step *test, hyc_steps_range round) {
    for (int s = round.first; !test->on_size && s < round.end; s++)
        if (changes_buffer(algorithm, s, test->target))
            return false;
    return !heading_varies(algorithm, test);
}

/* If the size applies this rule to one that varies and one that does not, gives those two. */
static bool take_apart(const hyc_size *sizes, int size, hyc_size_rule rule, int *varying,
                       int *fixed) {
    const int left = sizes[size].left, right = sizes[size].right;
    if (sizes[size].rule != rule || sizes[left].varies == sizes[right].varies)
        return false;
    *varying = sizes[left].varies ? left : right;
    *fixed = sizes[left].varies ? right : left;
    return true;
}

/* For a round that is one %if. */
static hyc_round_form form_of_arms(const hyc_algorithm *algorithm, const hyc_step *repeat,
                                   hyc_steps_range round) {
    const hyc_step *test = &algorithm->steps[round.first];
    const int middle = hyc_closing_step(algorithm, round.first), last = round.end - 1;
    const hyc_steps_range arms[] = {{round.first + 1, middle}, {middle + (middle < last), last}};
    if (is_fixed(algorithm, test, round))
        return (hyc_round_form){HYC_FIXED_TEST, round.first, .parts = {arms[0], arms[1]}};
    int counter, bound;
    if (!test->on_size || !repeat->names_round || has_break(algorithm, round) ||
        !take_apart(algorithm->sizes, test->target, HYC_SIZE_LESS, &counter, &bound) ||
        counter != repeat->round)
        return (hyc_round_form){};
    const bool is_above = algorithm->sizes[test->target].left == bound;
    const int early = is_above != test->negate;
    return (hyc_round_form){HYC_THRESHOLD, round.first, .parts = {arms[early], arms[!early]},
                            .bound = bound, .includes_bound = is_above};
}

/* `(round + offset) % period == residue`, where the sum and the remainder may be left out. */
static bool read_period(const hyc_size *sizes, const hyc_step *repeat, const hyc_step *test,
                        hyc_round_form *form) {
    int counter;
    form->offset = form->period = -1;
    if (!test->on_size || test->negate || !repeat->names_round ||
        !take_apart(sizes, test->target, HYC_SIZE_EQUAL, &counter, &form->residue))
        return false;
    if (sizes[counter].rule == HYC_SIZE_MODULO && sizes[sizes[counter].left].varies)
        take_apart(sizes, counter, HYC_SIZE_MODULO, &counter, &form->period);
    take_apart(sizes, counter, HYC_SIZE_ADD, &counter, &form->offset);
    return counter == repeat->round;
}

/* For a round that starts or ends with the %if at `heading`. Where the steps in that need the round
 * they get a loop of their own, which a %break would then leave. */
static hyc_round_form form_with_aside(const hyc_algorithm *algorithm, const hyc_step *repeat,
                                      hyc_steps_range round, int heading) {
    const hyc_step *test = &algorithm->steps[heading];
    const int last = hyc_closing_step(algorithm, heading);
    const hyc_steps_range inside = {heading + 1, last};
    const hyc_steps_range rest = heading == round.first ? (hyc_steps_range){last + 1, round.end}
                                                        : (hyc_steps_range){round.first, heading};
    hyc_round_form form = {HYC_FIXED_ASIDE, heading, .parts = {rest}, .aside = {heading, last + 1}};
    if (algorithm->steps[last].kind == HYC_ELSE)
        return (hyc_round_form){};
    if (is_fixed(algorithm, test, round))
        return form;
    form.kind = HYC_PERIODIC_ASIDE;
    return read_period(algorithm->sizes, repeat, test, &form) && !has_break(algorithm, rest) &&
                   !(has_break(algorithm, inside) && hyc_steps_see_round(algorithm, inside))
               ? form
               : (hyc_round_form){};
}

/* The step after this one, or after all of the construct that it opens. */
static int step_after(const hyc_algorithm *algorithm, int step) {
    const hyc_step *steps = algorithm->steps;
    while (steps[step].kind == HYC_REPEAT || steps[step].kind == HYC_IF ||
           steps[step].kind == HYC_ELSE)
        step = hyc_closing_step(algorithm, step);
    return step + 1;
}

hyc_round_form hyc_form_of_round(const hyc_algorithm *algorithm, const hyc_step *repeat,
                                 hyc_steps_range round) {
    const hyc_step *steps = algorithm->steps;
    if (round.first == round.end || heading_varies(algorithm, repeat))
        return (hyc_round_form){};
    int last = round.first;
    while (step_after(algorithm, last) < round.end)
        last = step_after(algorithm, last);
    if (last == round.first && steps[last].kind == HYC_REPEAT)
        return has_break(algorithm, round) || hyc_steps_see_round(algorithm, round)
                   ? (hyc_round_form){}
                   : (hyc_round_form){HYC_INNER_LOOP, last, .parts = {{last + 1, round.end - 1}}};
    const int heading = steps[last].kind == HYC_IF ? last : round.first;
    if (steps[heading].kind != HYC_IF)
        return (hyc_round_form){};
    return last == round.first ? form_of_arms(algorithm, repeat, round)
                               : form_with_aside(algorithm, repeat, round, heading);
}

/* Takes a %if or an inner %repeat out of a loop, where what is left of its rounds is a sweep. */
#include "plan/rewriter.h"

/* No loop gets that far, and sums of a few such counts do not overflow. */
constexpr int64_t ENDLESS = INT64_C(1) << 60;

/* With a shorter period, passes would be too shallow to pay for the launches between them. */
enum { SHORTEST_PERIOD = 4 };

/* Each split may double a loop's steps and nest them deeper, so it is for shallow orders. */
enum { DEEPEST_ORDER = 8 };

static bool is_shallow(const hyc_algorithm *stated) {
    int depth = 0;
    for (int s = 0; s < stated->step_count && depth <= DEEPEST_ORDER; s++) {
        const hyc_step_kind kind = stated->steps[s].kind;
        depth += (kind == HYC_REPEAT || kind == HYC_IF) - (kind == HYC_END);
    }
    return depth == 0;
}

static const hyc_step *repeat_of_parts(const rewriter *r, const hyc_step *repeat,
                                       const hyc_round_form *form) {
    return form->kind == HYC_INNER_LOOP ? &r->stated->steps[form->heading] : repeat;
}

static bool leads_to_sweep(const rewriter *r, const hyc_step *repeat, hyc_steps_range round) {
    const hyc_round_form form = hyc_form_of_round(r->stated, repeat, round);
    if (form.kind == HYC_PLAIN_ROUND)
        return hyc_sweep_of_round(r, round);
    repeat = repeat_of_parts(r, repeat, &form);
    return leads_to_sweep(r, repeat, form.parts[0]) || leads_to_sweep(r, repeat, form.parts[1]);
}

static int clamp(rewriter *r, int value, int least, int most) {
    return apply(r, HYC_SIZE_MIN, apply(r, HYC_SIZE_MAX, value, least), most);
}

static void add_mark(rewriter *r, const loop *l, hyc_step_kind kind) {
    add_step(r, (hyc_step){.kind = kind}, l->origin);
}

static void add_test(rewriter *r, const hyc_round_form *form, int target) {
    hyc_step test = r->stated->steps[form->heading];
    test.target = target;
    add_step(r, test, (hyc_origin){form->heading, form->heading});
}

static void add_part(rewriter *r, loop l, hyc_steps_range part) {
    l.round = part;
    if (part.first < part.end)
        hyc_rewrite_loop(r, &l);
}

/* The loop's rounds [from, to), counted from 0. */
static loop some_rounds(rewriter *r, loop l, int from, int to) {
    l.repeat.target = apply(r, HYC_SIZE_SUBTRACT, to, from);
    l.repeat.other = apply(r, HYC_SIZE_ADD, l.repeat.other, from);
    return l;
}

static void flatten(rewriter *r, loop l, const hyc_round_form *form) {
    l.stated = &r->stated->steps[form->heading];
    const int inner = l.stated->target;
    const int most =
        apply(r, HYC_SIZE_DIVIDE, constant(r, INT64_MAX), apply_to(r, HYC_SIZE_MAX, inner, 1));
    const int outer = apply(r, HYC_SIZE_MIN, l.repeat.target, most);
    l.repeat = (hyc_step){HYC_REPEAT, .target = apply(r, HYC_SIZE_MULTIPLY, outer, inner)};
    add_part(r, l, form->parts[0]);
}

static void test_first(rewriter *r, const loop *l, const hyc_round_form *form) {
    add_test(r, form, r->stated->steps[form->heading].target);
    if (form->kind == HYC_FIXED_ASIDE)
        hyc_keep_loop(r, l);
    else
        add_part(r, *l, form->parts[0]);
    add_mark(r, l, HYC_ELSE);
    add_part(r, *l, form->parts[form->kind == HYC_FIXED_TEST]);
    add_mark(r, l, HYC_END);
}

static void split_at_threshold(rewriter *r, const loop *l, const hyc_round_form *form) {
    const int count = l->repeat.target;
    const int least = apply_to(r, HYC_SIZE_SUBTRACT, l->repeat.other, form->includes_bound);
    const int bound = clamp(r, form->bound, least, apply(r, HYC_SIZE_ADD, least, count));
    const int early = apply(r, HYC_SIZE_SUBTRACT, bound, least);
    add_part(r, some_rounds(r, *l, constant(r, 0), early), form->parts[0]);
    add_part(r, some_rounds(r, *l, early, count), form->parts[1]);
}

/* A copy of a size that varies, in which another takes the place of the round. */
static int substitute(rewriter *r, int size, int value) {
    const hyc_size own = r->sizes.items[size];
    if (!own.varies || own.rule == HYC_SIZE_ROUND)
        return own.varies ? value : size;
    const int left = substitute(r, own.left, value);
    return apply(r, own.rule, left, substitute(r, own.right, value));
}

/* For the round that is so many after the loop's first. */
static void add_aside(rewriter *r, const loop *l, const hyc_round_form *form, int done) {
    loop once = some_rounds(r, *l, done, done);
    once.repeat.target = constant(r, 1);
    once.round = form->aside;
    if (hyc_steps_see_round(r->stated, (hyc_steps_range){form->heading + 1, form->aside.end})) {
        hyc_keep_loop(r, &once);
        return;
    }
    add_test(r, form, substitute(r, r->stated->steps[form->heading].target, once.repeat.other));
    hyc_rewrite_steps(r, (hyc_steps_range){form->heading + 1, form->aside.end});
}

/* By how many rounds the first stretch falls short of a period. */
static int find_shortfall(rewriter *r, const loop *l, const hyc_round_form *form, int period,
                          bool trails) {
    int sum = apply_to(r, HYC_SIZE_SUBTRACT, apply_to(r, HYC_SIZE_MULTIPLY, period, 4), trails);
    sum = apply(r, HYC_SIZE_ADD, sum, apply(r, HYC_SIZE_MODULO, l->repeat.other, period));
    if (form->offset >= 0)
        sum = apply(r, HYC_SIZE_ADD, sum, apply(r, HYC_SIZE_MODULO, form->offset, period));
    sum = apply(r, HYC_SIZE_SUBTRACT, sum, apply(r, HYC_SIZE_MODULO, form->residue, period));
    return apply(r, HYC_SIZE_MODULO, sum, period);
}

/* Cuts the rounds into stretches, so that the test can hold only in the first round of one, or in
 * the last if the aside comes last. It is still made there. */
static void add_stretches(rewriter *r, const loop *l, const hyc_round_form *form, int period) {
    const bool trails = form->aside.end == l->round.end;
    const int count = apply_to(r, HYC_SIZE_MIN, l->repeat.target, ENDLESS);
    const int shortfall = find_shortfall(r, l, form, period, trails);
    const int stretches = divide_up(r, apply(r, HYC_SIZE_ADD, count, shortfall), period);
    const hyc_step each = {HYC_REPEAT, apply(r, HYC_SIZE_MIN, stretches, count), constant(r, 0),
                           .names_round = true, .round = add_round(r)};
    const int start =
        apply(r, HYC_SIZE_SUBTRACT, apply(r, HYC_SIZE_MULTIPLY, each.round, period), shortfall);
    const int from = apply_to(r, HYC_SIZE_MAX, start, 0);
    const int to = clamp(r, apply(r, HYC_SIZE_ADD, start, period), from, count);
    add_step(r, each, l->origin);
    if (!trails)
        add_aside(r, l, form, from);
    add_part(r, some_rounds(r, *l, from, to), form->parts[0]);
    if (trails)
        add_aside(r, l, form, apply_to(r, HYC_SIZE_SUBTRACT, to, 1));
    add_mark(r, l, HYC_END);
}

static void split_by_period(rewriter *r, const loop *l, const hyc_round_form *form) {
    const int stated = form->period < 0 ? constant(r, ENDLESS) : form->period;
    const int period = clamp(r, stated, constant(r, SHORTEST_PERIOD), constant(r, ENDLESS));
    const int suits = apply(r, HYC_SIZE_EQUAL, period, stated);
    const int64_t known = value_of(r, suits);
    if (known < 0)
        add_step(r, (hyc_step){HYC_IF, suits, .on_size = true}, l->origin);
    if (known != 0)
        add_stretches(r, l, form, period);
    if (known < 0)
        add_mark(r, l, HYC_ELSE);
    if (known != 1)
        hyc_keep_loop(r, l);
    if (known < 0)
        add_mark(r, l, HYC_END);
}

bool hyc_split_loop(rewriter *r, const loop *l) {
    const hyc_round_form form = hyc_form_of_round(r->stated, l->stated, l->round);
    if (form.kind == HYC_PLAIN_ROUND || !is_shallow(r->stated) ||
        !leads_to_sweep(r, l->stated, l->round))
        return false;
    if (form.kind == HYC_INNER_LOOP)
        flatten(r, *l, &form);
    else if (form.kind == HYC_THRESHOLD)
        split_at_threshold(r, l, &form);
    else if (form.kind == HYC_PERIODIC_ASIDE)
        split_by_period(r, l, &form);
    else
        test_first(r, l, &form);
    return true;
}

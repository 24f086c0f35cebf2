#include "generator/analysis/forms.h"

#include <assert.h>

/* Larger numbers make a form unknown, so that no product of two overflows. */
#define LARGEST INT64_C(0x7fffffff)

/* Steps of one expansion or proof; sizes may be made of each other to any depth. */
enum { BUDGET = 256 };

static const form unknown = {};

static bool is_small(int64_t value) {
    return value >= -LARGEST && value <= LARGEST;
}

form constant_form(int64_t value) {
    return (form){.known = is_small(value), .constant = value, .divisor = 1};
}

form index_form(int index) {
    form value = constant_form(0);
    value.by_index[index] = 1;
    return value;
}

static int count_indices(const form *value) {
    int count = 0;
    for (int k = 0; k < HYC_MAX_INDICES; k++)
        count += value->by_index[k] != 0;
    return count;
}

bool is_constant_form(const form *value) {
    return value->known && value->divisor == 1 && !value->size_count && !count_indices(value);
}

static void add_size_term(form *sum, int number, int64_t factor) {
    int k = 0;
    while (k < sum->size_count && sum->sizes[k].number != number)
        k++;
    if (k == MAX_FORM_SIZES) {
        sum->known = false;
        return;
    }
    if (k == sum->size_count)
        sum->sizes[sum->size_count++].factor = 0;
    sum->sizes[k].number = number;
    sum->sizes[k].factor += factor;
    sum->known &= is_small(sum->sizes[k].factor);
    if (sum->sizes[k].factor != 0)
        return;
    const int last = --sum->size_count;
    assert(last >= 0 && last < MAX_FORM_SIZES);
    sum->sizes[k] = sum->sizes[last];
}

/* sum + factor * term */
static form add_multiple(form sum, int64_t factor, form term) {
    if (!sum.known || !term.known || sum.divisor != 1 || term.divisor != 1 || !is_small(factor))
        return unknown;
    sum.constant += factor * term.constant;
    sum.known = is_small(sum.constant);
    for (int k = 0; k < HYC_MAX_INDICES; k++) {
        sum.by_index[k] += factor * term.by_index[k];
        sum.known &= is_small(sum.by_index[k]);
    }
    for (int k = 0; k < term.size_count; k++)
        add_size_term(&sum, term.sizes[k].number, factor * term.sizes[k].factor);
    return sum;
}

static form times(int64_t factor, form value) {
    return add_multiple(constant_form(0), factor, value);
}

static form plus(form value, int64_t constant) {
    return add_multiple(value, 1, constant_form(constant));
}

form combine_forms(hyc_size_rule rule, form left, form right) {
    if (rule == HYC_SIZE_ADD || rule == HYC_SIZE_SUBTRACT)
        return add_multiple(left, rule == HYC_SIZE_ADD ? 1 : -1, right);
    if (rule == HYC_SIZE_MULTIPLY && is_constant_form(&left))
        return times(left.constant, right);
    if (rule == HYC_SIZE_MULTIPLY && is_constant_form(&right))
        return times(right.constant, left);
    if (rule != HYC_SIZE_DIVIDE || !is_constant_form(&right) || right.constant < 1 ||
        left.divisor != 1)
        return unknown;
    left.divisor = right.constant;
    return left;
}

/* The constant goes into the dividend. C rounds a negative quotient up, which costs the most a
 * step once the constant could lift it above 0. */
form combine_bounds(hyc_size_rule rule, form left, form right, bool is_most) {
    const int64_t divisor = left.divisor;
    if (!left.known || divisor == 1 || rule > HYC_SIZE_SUBTRACT || !is_constant_form(&right))
        return combine_forms(rule, left, right);
    const int64_t offset = rule == HYC_SIZE_ADD ? right.constant : -right.constant;
    left.divisor = 1;
    left = plus(left, offset * divisor + (is_most && offset > 0 ? divisor - 1 : 0));
    left.divisor = divisor;
    return left;
}

/* A size that is no sum of multiples of others stands for itself. */
static form expand_size(const analysis *a, int number, int *budget) {
    const hyc_size *size = &a->sizes[number];
    form value = unknown;
    if (a->size_facts[number].known) {
        value = constant_form(a->size_facts[number].value);
    } else if (size->rule >= HYC_SIZE_ADD && size->rule <= HYC_SIZE_MULTIPLY &&
               !a->size_facts[number].is_replaced && --*budget > 0) {
        const form left = expand_size(a, size->left, budget);
        value = combine_forms(size->rule, left, expand_size(a, size->right, budget));
    }
    if (!value.known) {
        value = constant_form(0);
        add_size_term(&value, number, 1);
    }
    return value;
}

form size_form(const analysis *a, int number) {
    int budget = BUDGET;
    return number == NOT_FOUND ? unknown : expand_size(a, number, &budget);
}

form bound_form(const analysis *a, const model_bound *bound) {
    if (!bound)
        return constant_form(0);
    switch (bound->kind) {
    case BOUND_SIZE:
        return size_form(a, bound->number);
    case BOUND_INDEX:
        return index_form(bound->number);
    case BOUND_OPERATION:
        return combine_forms(bound->number, bound_form(a, bound->operands[0]),
                             bound_form(a, bound->operands[1]));
    default:
        return unknown;
    }
}

/* A proof replaces each index, and then each size, by a bound on the side that makes the form
 * least, until a constant is left. */
typedef struct prover {
    const analysis *a;
    const model_index *ranges;
    int budget;
} prover;

static bool prove(prover *p, form value);

/* Of rest + factor * index, where `bound` is the index's lower or upper bound by that sign. */
static bool prove_at_bound(prover *p, form rest, int64_t factor, const model_bound *bound) {
    const int tighter = factor > 0 ? HYC_SIZE_MAX : HYC_SIZE_MIN;
    if (bound && bound->kind == BOUND_OPERATION && bound->number == tighter)
        return prove_at_bound(p, rest, factor, bound->operands[0]) ||
               prove_at_bound(p, rest, factor, bound->operands[1]);
    return prove(p, add_multiple(rest, factor, plus(bound_form(p->a, bound), factor > 0 ? 0 : -1)));
}

/* For x of 0 or more, x - (d - 1) <= d * (x / d) <= x. */
static bool prove_at_quotient(prover *p, form rest, int64_t factor, const hyc_size *size) {
    const size_facts divisor = p->a->size_facts[size->right];
    const form dividend = size_form(p->a, size->left);
    if (!divisor.known || divisor.value < 1 || !prove(p, dividend))
        return false;
    return (factor > 0 && prove(p, rest)) ||
           prove(p, add_multiple(times(divisor.value, rest), factor,
                                 plus(dividend, factor > 0 ? 1 - divisor.value : 0)));
}

static bool prove_at_round(prover *p, form rest, int64_t factor, int number) {
    const named_round *round = p->a->rounds;
    while (round->symbol.number != number)
        round++;
    return prove(p, add_multiple(rest, factor,
                                 factor > 0 ? size_form(p->a, round->lower)
                                            : plus(size_form(p->a, round->upper), -1)));
}

/* Of rest + factor * size. */
static bool prove_at_size(prover *p, form rest, int64_t factor, int number) {
    const hyc_size *size = &p->a->sizes[number];
    if (factor > 0 && p->a->size_facts[number].is_extent && prove(p, rest))
        return true;
    if (p->a->size_facts[number].is_replaced)
        return false;
    if (size->rule == HYC_SIZE_ROUND)
        return prove_at_round(p, rest, factor, number);
    if (size->rule == HYC_SIZE_COUNT)
        return factor < 0 && prove(p, add_multiple(rest, factor, size_form(p->a, size->left)));
    if (size->rule == HYC_SIZE_DIVIDE)
        return prove_at_quotient(p, rest, factor, size);
    return size->rule == (factor > 0 ? HYC_SIZE_MAX : HYC_SIZE_MIN) &&
           (prove(p, add_multiple(rest, factor, size_form(p->a, size->left))) ||
            prove(p, add_multiple(rest, factor, size_form(p->a, size->right))));
}

static bool prove(prover *p, form value) {
    if (!value.known || value.divisor != 1 || --p->budget < 0)
        return false;
    for (int k = HYC_MAX_INDICES - 1; k >= 0; k--) {
        const int64_t factor = value.by_index[k];
        value.by_index[k] = 0;
        if (factor)
            return prove_at_bound(p, value, factor,
                                  factor > 0 ? p->ranges[k].lower : p->ranges[k].upper);
    }
    if (value.size_count == 0)
        return value.constant >= 0;
    int latest = 0; /* a size is only made of earlier ones */
    for (int k = 1; k < value.size_count; k++)
        latest = value.sizes[k].number > value.sizes[latest].number ? k : latest;
    const int number = value.sizes[latest].number;
    const int64_t factor = value.sizes[latest].factor;
    add_size_term(&value, number, -factor);
    return prove_at_size(p, value, factor, number);
}

/* Where there is a point at all, no range is empty: that shows n >= 1 in a loop over i < n. */
bool is_never_negative(const analysis *a, int routine, int depth, form value) {
    const model_index *ranges = a->routine_details[routine].ranges;
    bool proved = prove(&(prover){a, ranges, BUDGET}, value);
    for (int k = 0; k < depth && !proved; k++) {
        const form length =
            add_multiple(bound_form(a, ranges[k].upper), -1, bound_form(a, ranges[k].lower));
        proved = prove(&(prover){a, ranges, BUDGET}, add_multiple(value, -1, plus(length, -1)));
    }
    return proved;
}

static bool find_axis(const form *value, model_axis *axis) {
    *axis = (model_axis){-1, value->constant};
    if (is_constant_form(value))
        return true;
    for (int k = 0; k < HYC_MAX_INDICES; k++)
        if (value->by_index[k] == 1)
            axis->index = k;
    return value->known && value->divisor == 1 && !value->size_count && !value->constant &&
           count_indices(value) == 1 && axis->index >= 0;
}

/* The least number of steps by which it may be negative, or -1 if that is many or unknown. */
static int find_shortfall(const analysis *a, int routine, int depth, form value) {
    enum { WIDEST_MARGIN = 32 };
    int steps = is_never_negative(a, routine, depth, plus(value, WIDEST_MARGIN)) ? 0 : -1;
    while (steps >= 0 && steps < WIDEST_MARGIN &&
           !is_never_negative(a, routine, depth, plus(value, steps)))
        steps++;
    return steps;
}

static bool follows_alone(const form *value, int index, int sign) {
    return value->known && count_indices(value) == 1 && value->by_index[index] * sign > 0;
}

/* Each step of its one index adds at least 1 to `least`, and takes as much from `room`. */
static void find_margins(const analysis *a, int routine, int depth, form least, form room,
                         model_subscript *facts) {
    for (int k = 0; k < depth; k++) {
        if (!follows_alone(&least, k, 1) || !follows_alone(&room, k, -1))
            continue;
        facts->margin_index = k;
        facts->margins = (model_margins){find_shortfall(a, routine, depth, least),
                                         find_shortfall(a, routine, depth, room)};
        facts->has_margins = facts->margins.start >= 0 && facts->margins.end >= 0;
    }
}

static void find_offsets(form least, form most, model_subscript *facts) {
    for (int k = 0; k < HYC_MAX_INDICES; k++) {
        const form from = add_multiple(least, -1, index_form(k));
        const form to = add_multiple(most, -1, index_form(k));
        if (is_constant_form(&from) && is_constant_form(&to)) {
            facts->followed = k + 1;
            facts->least = (int)from.constant;
            facts->most = (int)to.constant;
        }
    }
}

static void find_side(form least, form most, form last, model_subscript *facts) {
    const form span = add_multiple(most, -1, least), from_end = add_multiple(least, -1, last);
    const bool at_start = is_constant_form(&least) && least.constant >= 0;
    const bool at_end = is_constant_form(&from_end) && from_end.constant <= 0 &&
                        (!at_start || -from_end.constant < least.constant);
    if ((at_start || at_end) && is_constant_form(&span) && span.constant == 0) {
        facts->side = at_end ? AT_END : AT_START;
        facts->least = facts->most = (int)(at_end ? from_end : least).constant;
    }
}

model_subscript judge_subscripts(const analysis *a, int routine, int depth, form least, form most,
                                 int extent) {
    model_subscript facts = {};
    const form last = plus(size_form(a, extent), -1);
    facts.direct = find_axis(&least, &facts.axis);
    find_offsets(least, most, &facts);
    find_side(least, most, last, &facts);
    facts.has_elements = is_never_negative(a, routine, depth, last);
    if (!least.known || !most.known)
        return facts;

    /* These are about the dividends. */
    const int64_t divisor = most.divisor, step_below = least.divisor;
    least.divisor = most.divisor = 1;
    const form room = add_multiple(plus(times(divisor, last), divisor - 1), -1, most);
    facts.never_below = is_never_negative(a, routine, depth, least);
    /* A negative dividend may give 0, which an empty extent does not have. */
    facts.never_above = is_never_negative(a, routine, depth, room) &&
                        (divisor == 1 || facts.never_below || facts.has_elements);
    facts.near = is_never_negative(a, routine, depth, plus(least, step_below)) &&
                 is_never_negative(a, routine, depth, plus(room, divisor));
    if (!facts.never_below || !facts.never_above)
        find_margins(a, routine, depth, least, room, &facts);
    return facts;
}

model_subscript judge_subscript(const analysis *a, int routine, int depth, form value, int extent) {
    return judge_subscripts(a, routine, depth, value, value, extent);
}

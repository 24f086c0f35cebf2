/* The indices of a %for, and their ranges. */
#include "generator/analysis/forms.h"

#include <string.h>

void enter_routine(analysis *a, int routine) {
    show_rounds(a, a->loops[routine].rounds);
    a->scope = source_part_at(a->source, a->spec->routines[routine].name.at);
    a->index_count = a->routine_details[routine].index_count;
    for (int k = 0; k < a->index_count; k++)
        a->indices[k] = (symbol){a->spec->routines[routine].indices[k].name, SYMBOL_INDEX, k,
                                 NOT_FOUND, .progress = LOWERED};
}

void leave_routine(analysis *a) {
    show_rounds(a, 0);
    a->index_count = 0;
}

/* The range that is being lowered. */
typedef struct range {
    analysis *a;
    int routine, index;
} range;

static const symbol *named_by(analysis *a, const expression *value) {
    return value->name ? find_in_scope(a, value->name, strlen(value->name)) : nullptr;
}

/* Whether it is made of sizes alone, so that it can be one itself. */
static bool is_size(analysis *a, const expression *value) {
    if (value->operation)
        return value->operation != OPERATION_SUBSCRIPT && is_size(a, value->left) &&
               is_size(a, value->right);
    const symbol *named = named_by(a, value);
    return !named || (named->kind != SYMBOL_INDEX && named->kind != SYMBOL_BUFFER);
}

/* The runtime refuses a call whose other sizes have no value, but it meets these one round at a
 * time. */
static bool may_have_no_value(const analysis *a, int number) {
    const hyc_size *size = &a->sizes[number];
    if (!size->varies || size->rule == HYC_SIZE_ROUND)
        return false;
    const bool mild =
        size->rule <= HYC_SIZE_SUBTRACT || size->rule == HYC_SIZE_MIN || size->rule == HYC_SIZE_MAX;
    return !mild || may_have_no_value(a, size->left) || may_have_no_value(a, size->right);
}

static uint64_t rounds_in_size(const analysis *a, int number) {
    const hyc_size *size = &a->sizes[number];
    for (int k = 0; k < a->round_count; k++)
        if (a->rounds[k].symbol.number == number)
            return UINT64_C(1) << k;
    return size->varies ? rounds_in_size(a, size->left) | rounds_in_size(a, size->right) : 0;
}

static model_bound *new_bound(analysis *a, bound_kind kind, int number) {
    model_bound *bound = ARENA_NEW(a->arena, model_bound, 1);
    *bound = (model_bound){kind, .number = number};
    return bound;
}

/* This and those below give null after an error. */
static const model_bound *size_bound(const range *r, int number) {
    if (number == NOT_FOUND)
        return nullptr;
    model_bound *bound = new_bound(r->a, BOUND_SIZE, number);
    bound->may_fail = may_have_no_value(r->a, number);
    if (r->a->sizes[number].varies)
        r->a->routines[r->routine].flags |= HYC_SEES_ROUND;
    r->a->routines[r->routine].held_rounds |= rounds_in_size(r->a, number);
    return bound;
}

static const model_bound *lower_bound(const range *r, const expression *value);

static int find_read_access(const range *r, word name) {
    analysis *a = r->a;
    const hyc_routine *routine = &a->routines[r->routine];
    const int buffer = resolve_buffer(a, name);
    if (buffer == NOT_FOUND)
        return NOT_FOUND;
    int k = 0;
    while (k < routine->access_count && routine->accesses[k].buffer != buffer)
        k++;
    if (k == routine->access_count || routine->accesses[k].mode != HYC_READ)
        report_error(a->sink, name.at,
                     "a bound may only use a buffer that the routine lists as '%s (r)'", name.text);
    else if (!may_be_integer(a->buffers[buffer].type, a->buffer_details[buffer].type_name))
        report_error(a->sink, name.at, "a bound is an integer, but '%s' holds '%s'", name.text,
                     a->buffer_details[buffer].type_name);
    else if (a->loops[r->routine].sound[k])
        return k;
    return NOT_FOUND;
}

/* A one-element buffer needs no subscripts. */
static const model_bound *lower_element(const range *r, const expression *value) {
    analysis *a = r->a;
    loop_facts *loop = &a->loops[r->routine];
    const expression *name = value;
    int count = 0;
    for (; name->operation; name = name->left)
        count++;
    const int access = find_read_access(r, (word){name->name, name->at});
    if (access == NOT_FOUND)
        return nullptr;
    const hyc_buffer *buffer = &a->buffers[loop->table[access].buffer];
    if (count != buffer->rank && (count > 0 || !is_single(a, loop->table[access].buffer))) {
        report_error(a->sink, value->at, "in a bound, '%s' needs %d subscript%s", buffer->name,
                     buffer->rank, buffer->rank > 1 ? "s" : "");
        return nullptr;
    }
    if (buffer->is_count && count == 0) {
        loop->ranges[r->index].reads = true;
        return size_bound(r, buffer->counted);
    }
    model_bound *bound = new_bound(a, BOUND_ELEMENT, access);
    for (int axis = buffer->rank - 1; axis >= 0; axis--) {
        const expression zero = {.at = value->at}, *subscript = count ? value->right : &zero;
        if (!(bound->operands[axis] = lower_bound(r, subscript)))
            return nullptr;
        const form read = bound_form(a, bound->operands[axis]);
        bound->subscripts[axis] =
            judge_subscript(a, r->routine, r->index, read, buffer->extents[axis]);
        bound->subscripts[axis].form = !count ? "0"
                                       : read.known
                                           ? source_one_line(a->source, a->arena, subscript->at)
                                           : nullptr;
        value = count ? value->left : value;
    }
    loop->ranges[r->index].reads = loop->accesses[access].subscripted = true;
    *ARENA_APPEND(a->arena, loop->elements, loop->element_count) = bound;
    return bound;
}

static const model_bound *lower_arithmetic(const range *r, const expression *value) {
    enum { WIDEST_SHIFT = 62 };
    const hyc_size_rule rule = HYC_SIZE_ADD + (value->operation - OPERATION_ADD);
    model_bound *bound = new_bound(r->a, BOUND_OPERATION, rule);
    bound->operands[0] = lower_bound(r, value->left);
    const model_bound *right = bound->operands[1] = lower_bound(r, value->right);
    if (!bound->operands[0] || !right)
        return nullptr;
    const size_facts facts =
        right->kind == BOUND_SIZE ? r->a->size_facts[right->number] : (size_facts){};
    if (rule == HYC_SIZE_DIVIDE || rule == HYC_SIZE_MODULO)
        bound->may_fail = !facts.known || facts.value == 0;
    else if (rule == HYC_SIZE_SHIFT_LEFT || rule == HYC_SIZE_SHIFT_RIGHT)
        bound->may_fail = !facts.known || facts.value < 0 || facts.value > WIDEST_SHIFT;
    return bound;
}

static const model_bound *lower_bound(const range *r, const expression *value) {
    if (is_size(r->a, value))
        return size_bound(r, lower_expression(r->a, value));
    if (value->operation && value->operation != OPERATION_SUBSCRIPT)
        return lower_arithmetic(r, value);
    const symbol *named = named_by(r->a, value);
    if (!named || named->kind == SYMBOL_BUFFER)
        return lower_element(r, value);
    if (named->index >= r->index) {
        report_error(r->a->sink, value->at, "a bound may only use earlier indices; '%s' is not one",
                     value->name);
        return nullptr;
    }
    r->a->loops[r->routine].ranges[r->index].indices |= 1U << named->index;
    return new_bound(r->a, BOUND_INDEX, named->index);
}

/* `i < n` is refused if n is negative, but `0 <= i < n` is empty. */
static bool is_plain(const range *r, const model_index *index) {
    const analysis *a = r->a;
    if (index->upper->kind != BOUND_SIZE || a->sizes[index->upper->number].varies)
        return false;
    if (!index->lower)
        return true;
    const size_facts lower =
        index->lower->kind == BOUND_SIZE ? a->size_facts[index->lower->number] : (size_facts){};
    return lower.known && lower.value == 0 &&
           is_never_negative(a, r->routine, 0, size_form(a, index->upper->number));
}

static bool lower_range(const range *r, const index_syntax *syntax) {
    analysis *a = r->a;
    loop_facts *loop = &a->loops[r->routine];
    model_index *index = &a->routine_details[r->routine].ranges[r->index];
    index->text = source_one_line(a->source, a->arena, syntax->at);
    index->line = source_position(a->source, syntax->at.start).line;
    index->lower = syntax->lower ? lower_bound(r, syntax->lower) : nullptr;
    index->upper = !syntax->lower && is_size(a, syntax->bound)
                       ? size_bound(r, lower_count(a, syntax->bound, "this bound"))
                       : lower_bound(r, syntax->bound);
    if (!index->upper || (syntax->lower && !index->lower))
        return false;
    loop->uppers[r->index] = index->upper->kind == BOUND_SIZE ? index->upper->number : NOT_FOUND;
    loop->ranges[r->index].upper = a->routines[r->routine].bounds[r->index] =
        loop->uppers[r->index];
    /* A loop over a list is a plain one that the count cuts short, unless it is a nest anyway. */
    model_range *facts = &loop->ranges[r->index];
    facts->counted = facts->reads && is_plain(r, index);
    facts->plain = is_plain(r, index) && (!facts->reads || r->index == 0);
    return true;
}

static void check_index_name(analysis *a, const routine_syntax *syntax, int k) {
    const word name = syntax->indices[k].name;
    const symbol *earlier = find_symbol(a, name);
    for (int round = 0; round < a->round_count; round++)
        if (a->rounds[round].visible && a->loops[syntax - a->spec->routines].runs &&
            strcmp(a->rounds[round].symbol.name.text, name.text) == 0)
            earlier = &a->rounds[round].symbol;
    if (earlier)
        report_redeclared(a, name, earlier);
    for (int other = 0; other < k; other++)
        if (strcmp(syntax->indices[other].name.text, name.text) == 0)
            report_error(a->sink, name.at, "the index '%s' is given twice", name.text);
}

void lower_ranges(analysis *a, int routine) {
    const routine_syntax *syntax = &a->spec->routines[routine];
    model_routine *details = &a->routine_details[routine];
    details->index_count = syntax->index_count;
    if (details->index_count > HYC_MAX_INDICES) {
        report_error(a->sink, syntax->indices[HYC_MAX_INDICES].name.at,
                     "a %%for has at most %d indices; loop over the rest in the body",
                     HYC_MAX_INDICES);
        details->index_count = HYC_MAX_INDICES;
    }
    a->routines[routine].rank = details->index_count;
    enter_routine(a, routine);
    for (int k = 0; k < details->index_count; k++) {
        check_index_name(a, syntax, k);
        details->indices[k] = syntax->indices[k].name.text;
        a->loops[routine].unsound |= !lower_range(&(range){a, routine, k}, &syntax->indices[k]);
    }
    leave_routine(a);
}

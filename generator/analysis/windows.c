/* Finds, from the first subscripts of a buffer that a body reads, which rows each value of the
 * loop's first index may touch. */
#include "generator/analysis/subscripts.h"

#include <stdlib.h>

/* The runtime multiplies offsets in bytes by it. */
enum { LARGEST_SCALE = 1024 };

/* A form that is at least, or at most, the bound. Of `max(0, i - w)` the side with i says more. */
static form loosen(const analysis *a, const model_bound *bound, bool upward) {
    if (!bound || bound->kind != BOUND_OPERATION ||
        bound->number != (upward ? HYC_SIZE_MIN : HYC_SIZE_MAX))
        return bound_form(a, bound);
    const form left = loosen(a, bound->operands[0], upward);
    return left.known && left.by_index[0] ? left : loosen(a, bound->operands[1], upward);
}

/* Puts each later index at the end of its range that makes the dividend greatest, or least. */
static form at_extreme(const body_uses *found, form value, bool greatest) {
    const analysis *a = found->a;
    value.divisor = 1;
    for (int k = a->index_count - 1; k > 0; k--) {
        const model_index *range = &a->routine_details[found->routine].ranges[k];
        const int64_t factor = value.by_index[k];
        if (!factor)
            continue;
        const bool upward = (factor > 0) == greatest;
        const form end = combine_forms(HYC_SIZE_SUBTRACT,
                                       loosen(a, upward ? range->upper : range->lower, upward),
                                       constant_form(upward));
        value.by_index[k] = 0;
        value = combine_forms(HYC_SIZE_ADD, value,
                              combine_forms(HYC_SIZE_MULTIPLY, constant_form(factor), end));
    }
    return value;
}

static bool widen_reach(hyc_reach *reach, hyc_reach other) {
    if (reach->factor && other.factor && reach->size != other.size)
        return false;
    if (other.rows > reach->rows)
        reach->rows = other.rows;
    if (other.factor > reach->factor)
        *reach = (hyc_reach){reach->rows, other.factor, other.size};
    return true;
}

/* Takes in `sign` times what the dividend adds to its multiple of the first index. */
static bool add_offset(const analysis *a, hyc_reach *reach, form dividend, int64_t divisor,
                       int sign) {
    hyc_reach offset = {.rows = sign * dividend.constant};
    for (int k = 0; k < dividend.size_count; k++) {
        const int size = dividend.sizes[k].number;
        const int64_t factor = sign * dividend.sizes[k].factor;
        if (factor < 0 && a->size_facts[size].is_extent)
            continue;
        if (offset.factor || a->sizes[size].varies)
            return false;
        offset.factor = llabs(factor);
        offset.size = size;
    }
    if (!offset.factor)
        offset.rows = (offset.rows + divisor - 1) / divisor;
    return widen_reach(reach, offset);
}

void note_rows(body_uses *found, int access, form least, form most, const model_subscript *facts) {
    row_reading *rows = &found->rows[access];
    hyc_window *window = &rows->window;
    const int64_t divisor = least.divisor;
    rows->unknown |= !least.known || !most.known || most.divisor != divisor;
    rows->leaves |= !facts->never_below || !facts->never_above;
    rows->may_be_empty |= !facts->has_elements;
    least = at_extreme(found, least, false);
    most = at_extreme(found, most, true);
    const int64_t scale = least.by_index[0];
    rows->unknown |= !least.known || !most.known || most.by_index[0] != scale || scale < 1 ||
                     scale > LARGEST_SCALE || divisor > LARGEST_SCALE ||
                     (window->scale && (window->scale != scale || window->divisor != divisor));
    if (rows->unknown)
        return;
    if (!window->scale)
        window->before.rows = window->after.rows = INT32_MIN;
    window->scale = (int)scale;
    window->divisor = (int)divisor;
    rows->unknown = !add_offset(found->a, &window->before, least, divisor, -1) ||
                    !add_offset(found->a, &window->after, most, divisor, 1);
}

static hyc_reach at_least_none(hyc_reach reach) {
    return reach.factor || reach.rows > 0 ? reach : (hyc_reach){};
}

static hyc_window window_of(const body_uses *found, int access) {
    const analysis *a = found->a;
    const model_access *details = &a->loops[found->routine].accesses[access];
    const hyc_buffer *buffer = &a->buffers[a->loops[found->routine].table[access].buffer];
    const row_reading *rows = &found->rows[access];
    hyc_window window = rows->window;
    const bool in_step = window.scale == window.divisor;
    /* A bare name is the index's own element or row. */
    bool known = !rows->unknown && window.scale && (in_step || !details->has_name);
    if (rows->leaves && details->edge == HYC_EDGE_MIRROR) {
        known &= widen_reach(&window.before, window.after);
        window.after = window.before;
    }
    window.wraps = rows->leaves && details->edge == HYC_EDGE_WRAP;
    if (window.wraps)
        known &= in_step && !rows->may_be_empty &&
                 buffer->extents[0] == a->routines[found->routine].bounds[0];
    window.before = at_least_none(window.before);
    window.after = at_least_none(window.after);
    return known ? window : (hyc_window){};
}

void settle_windows(body_uses *found) {
    const analysis *a = found->a;
    const loop_facts *loop = &a->loops[found->routine];
    const hyc_routine *routine = &a->routines[found->routine];
    for (int k = 0; k < loop->element_count; k++) {
        const model_bound *element = loop->elements[k];
        const form subscript = bound_form(a, element->operands[0]);
        note_rows(found, element->number, subscript, subscript, &element->subscripts[0]);
    }
    for (int k = 0; k < routine->access_count && routine->rank > 0; k++) {
        hyc_access *table = &loop->table[k];
        if (table->mode == HYC_READ && table->view == HYC_WHOLE && !loop->accesses[k].whole)
            table->window = window_of(found, k);
    }
}

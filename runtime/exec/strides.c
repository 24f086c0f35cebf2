/* Plans take every array for dense, and only ever copy one that is not. This gives such a copy the
 * array's strides. */
#include "exec/parts.h"

static const hyc_layout no_strides;

static hyc_array_place place_at(const hyc_executor *ex, int area, const void *address) {
    if (!address || !hyc_is_callers_area(ex->algorithm, area))
        return (hyc_array_place){(char *)address, &no_strides, 0};
    return (hyc_array_place){ex->address[area], &ex->arguments.layouts[area / 2],
                             (uintptr_t)address - (uintptr_t)ex->address[area]};
}

bool hyc_follow_strides(const hyc_executor *ex, const hyc_port *port, const hyc_move *move,
                        hyc_strided_move *strided) {
    *strided =
        (hyc_strided_move){place_at(ex, port->to.area, move->to),
                           place_at(ex, port->from.area, move->from), move->bytes, move->pattern};
    return strided->to.layout->rank > 0 || strided->from.layout->rank > 0;
}

void hyc_note_layouts(hyc_arguments *arguments, const hyc_numbers *callers) {
    arguments->strided = false;
    for (int k = 0; k < callers->count; k++)
        arguments->strided |= arguments->layouts[callers->items[k]].rank > 0;
}

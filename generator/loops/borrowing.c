#include "generator/loops/borrowing.h"

#include <string.h>

/* Whether the members of `part` are those of `whole` from `first` on, and share operands alike. If
 * so, `places` has the part's operand for each of the whole's, or -1. */
static bool lies_at(const model *m, const loop *part, const loop *whole, int first, int *places) {
    int matched = 0;
    for (int k = 0; k < whole->operand_count; k++)
        places[k] = -1;
    for (int member = 0; member < part->member_count; member++) {
        const int routine = part->members->routines[member];
        if (routine != whole->members->routines[first + member])
            return false;
        for (int k = 0; k < m->algorithm.routines[routine].access_count; k++) {
            const int own = part->members->operands[member][k];
            int *place = &places[whole->members->operands[first + member][k]];
            if (*place >= 0 && *place != own)
                return false;
            matched += *place < 0;
            *place = own;
        }
    }
    return matched == part->operand_count;
}

/* The lender's other members must add nothing that slows the part down. */
static bool may_lend(const model *m, const loop *part, const loop *whole) {
    const hyc_routine *shape = loop_shape(m, part);
    for (int k = 0; k < whole->operand_count; k++)
        if (kind_of(&whole->operands[k]) == CELLS || kind_of(&whole->operands[k]) == ROW)
            return false;
    return count_members(m, whole, HYC_HEAVY) == count_members(m, part, HYC_HEAVY) &&
           count_members(m, whole, HYC_LISTS | HYC_SCANS) == 0 &&
           memcmp(shape->bounds, loop_shape(m, whole)->bounds, shape->rank * sizeof(int)) == 0;
}

bool borrow_kernel(loop_writer *writer, int chain) {
    const model *m = writer->model;
    const loop part = chain_loop(m, chain);
    if (count_members(m, &part, HYC_HEAVY) == 0 || part.operand_count == 0 ||
        m->chains[chain].loop_case)
        return false;
    for (int lender = 0; lender < m->chain_count; lender++) {
        const loop whole = chain_loop(m, lender);
        if (whole.member_count <= part.member_count || !may_lend(m, &part, &whole))
            continue;
        for (int first = 0; first + part.member_count <= whole.member_count; first++) {
            int places[HYC_MAX_ACCESSES];
            if (!lies_at(m, &part, &whole, first, places))
                continue;
            scope *item = add_item(writer->names, "borrowers");
            set_text(item, "number", "%d", chain);
            set_text(item, "title", "%s", loop_title(writer, &part));
            set_text(item, "lender", "%d", lender);
            set_text(item, "first", "%d", first);
            for (int k = 0; k < whole.operand_count; k++)
                append_text(item, "places", ", ", "%d", places[k]);
            return true;
        }
    }
    return false;
}

#include "base/rules.h"

#include <string.h>

bool hyc_writes_nothing(const hyc_routine *routine) {
    for (int a = 0; a < routine->access_count; a++)
        if (hyc_writes(routine->accesses[a].mode))
            return false;
    return true;
}

int hyc_operand_of(const hyc_chain *chain, const hyc_routine *member, int access) {
    if (chain->member_count == 1 && chain->operand_count == member->access_count)
        return access;
    int k = 0;
    while (chain->operands[k].buffer != member->accesses[access].buffer ||
           chain->operands[k].view != member->accesses[access].view)
        k++;
    return k;
}

bool hyc_have_same_sizes(const hyc_routine *first, const hyc_routine *second) {
    const size_t bytes = first->replacement_count * sizeof *first->replacements;
    return first->replacement_count == second->replacement_count &&
           (!bytes || memcmp(first->replacements, second->replacements, bytes) == 0);
}

int hyc_appended_list(const hyc_routine *routine) {
    for (int a = 0; routine->flags & HYC_LISTS && a < routine->access_count; a++)
        if (routine->accesses[a].appends && routine->accesses[a].view == HYC_WHOLE)
            return routine->accesses[a].buffer;
    return -1;
}

int hyc_obstacle(const hyc_routine *first, const hyc_routine *second) {
    if (first->rank != second->rank ||
        memcmp(first->bounds, second->bounds, first->rank * sizeof(int)) != 0)
        return HYC_OTHER_LOOP;
    for (int i = 0; i < first->access_count; i++) {
        for (int k = 0; k < second->access_count; k++) {
            const hyc_access *a = &first->accesses[i], *b = &second->accesses[k];
            if (a->buffer == b->buffer && (hyc_writes(a->mode) || hyc_writes(b->mode)) &&
                !(hyc_stays_in_slice(a) && hyc_stays_in_slice(b)))
                return a->buffer;
        }
    }
    for (int a = 0; a < first->access_count; a++)
        if (first->accesses[a].scans)
            return first->accesses[a].buffer;
    const int list = hyc_appended_list(first);
    return list >= 0 ? list : HYC_NO_OBSTACLE;
}

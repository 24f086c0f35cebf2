#include "generator/sweep_model.h"

#include <string.h>

const char *spell_edge(hyc_edge rule) {
    static const char *const names[] = {"HYC_EDGE_FAIL", "HYC_EDGE_CLAMP", "HYC_EDGE_WRAP",
                                        "HYC_EDGE_MIRROR", "HYC_EDGE_ZERO"};
    return names[rule];
}

int find_tap(const model_stencil *stencil, model_tap tap) {
    int k = 0;
    while (k < stencil->tap_count && memcmp(&stencil->taps[k], &tap, sizeof tap) != 0)
        k++;
    return k;
}

bool is_named_cell(const model *m, const model_stencil *stencil, int access) {
    return stencil->parts[access] == PART_FIELD && stencil->across == NO_AXIS &&
           m->algorithm.routines[stencil->routine].accesses[access].mode == HYC_READ &&
           stencil->source->accesses[access].has_name;
}

bool reads_taps(const model *m, const model_stencil *stencil, const model_use *use) {
    return stencil->parts[use->access] == PART_FIELD &&
           (m->algorithm.routines[stencil->routine].accesses[use->access].mode == HYC_READ ||
            (stencil->across != NO_AXIS && use->subscripts[stencil->across].least != 0));
}

int count_taps_of_use(const model_stencil *stencil, const model_use *use) {
    int count = 1;
    for (int axis = 0; axis < stencil->rank; axis++)
        count *= count_offsets(&use->subscripts[axis]);
    return count;
}

model_tap tap_of_use(const model_stencil *stencil, const model_use *use, int number) {
    model_tap tap = {.access = use->access};
    for (int axis = stencil->rank - 1; axis >= 0; axis--) {
        const model_subscript *subscript = &use->subscripts[axis];
        tap.offsets[axis] = subscript->least + number % count_offsets(subscript);
        number /= count_offsets(subscript);
    }
    return tap;
}

/* The stage of edges that no body can express. */
#include "edges_for_routines.h"

hyc_status edges_for_hysteresis_cpu(const edges_for_hysteresis_Args *a, hyc_call *call) {
    int64_t *stack = hyc_scratch(call, a->rows * a->cols * sizeof *stack);
    if (stack)
        follow_edges(a->outline, a->rows, a->cols, stack);
    return stack ? HYC_OK : HYC_ERROR_MEMORY;
}

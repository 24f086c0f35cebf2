#include "grids_routines.h"

#include <stdlib.h>

/* The handle holds the length that it was made for, as a library's plan would. */
hyc_status grids_stamp_cpu(const grids_stamp_Args *a, hyc_call *call) {
    int64_t *length = hyc_kept(call);
    if (!length) {
        *(length = malloc(sizeof *length)) = call->total;
        hyc_keep(call, length, free);
    }
    for (int64_t i = 0; i < a->n; i++)
        a->u[i] += (unsigned)(*length * (call->first + i) + a->half);
    return HYC_OK;
}

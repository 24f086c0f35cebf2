/* The routines of coincident.hycuda on the GPU. */
#include "coincident_routines.h"

#include <hycuda/kernel.h>
#include <hycuda/utilities.h>

hyc_status coincident_find_gpu(const coincident_find_Args *a, hyc_call *call) {
    return hyc_find_duplicates_gpu(hyc_in_call(call), HYC_ROWS(a->n, a->x, a->y, a->z), a->first);
}

hyc_status coincident_sweep_gpu(const coincident_sweep_Args *a, hyc_call *call) {
    float *axes[] = {a->x, a->y, a->z};
    for (int k = 0; k < 3; k++)
        HYC_TRY(hyc_remove_marked_gpu(hyc_in_call(call), HYC_SPAN(axes[k], a->n), a->marks, axes[k],
                                      a->left));
    return HYC_OK;
}

#include "sieve_routines.h"

#include <hycuda/kernel.h>
#include <hycuda/utilities.h>

HYC_KERNEL(demand)(sieve_demand_Args a) {
    HYC_INDEX(i, a.n);
    HYC_ASSERT(a.values[i] >= 0, "value %ld is %d", i, a.values[i]);
}

hyc_status sieve_demand_gpu(const sieve_demand_Args *a, hyc_call *call) {
    demand<<<a->n / 256 + 1, 256, 0, call->stream>>>(*a);
    return HYC_OK;
}

hyc_status sieve_thin_gpu(const sieve_thin_Args *a, hyc_call *call) {
    if (call->user) /* a test counts the runs */
        ++*(int *)call->user;
    return hyc_remove_duplicates_gpu(hyc_in_call(call), HYC_SPAN(a->values, a->n), a->values,
                                     a->left);
}

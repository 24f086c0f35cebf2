#include "sieve_routines.h"

#include <hycuda/kernel.h>
#include <hycuda/utilities.h>

hyc_status sieve_demand_cpu(const sieve_demand_Args *a, hyc_call *call) {
    (void)call;
#pragma omp parallel for num_threads(2)
    for (int64_t i = 0; i < a->n; i++)
        HYC_ASSERT(a->values[i] >= 0, "value %ld is %d", i, a->values[i]);
    return HYC_OK;
}

hyc_status sieve_thin_cpu(const sieve_thin_Args *a, hyc_call *call) {
    if (call->user) /* a test counts the runs */
        ++*(int *)call->user;
    return hyc_remove_duplicates_cpu(hyc_in_call(call), HYC_SPAN(a->values, a->n), a->values,
                                     a->left);
}

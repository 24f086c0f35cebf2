#include "ledger_routines.h"

#include <hycuda/kernel.h>

HYC_KERNEL(audit)(ledger_audit_Args a) {
    HYC_INDEX(i, a.n);
    HYC_ASSERT(a.doubled[i] >= 0, "account %ld is overdrawn", i);
    a.totals[i] = a.doubled[i];
}

hyc_status ledger_audit_gpu(const ledger_audit_Args *a, hyc_call *call) {
    return HYC_LAUNCH(audit, a->n, call->stream, *a);
}

/* A launch outside any instance. */
extern "C" hyc_status launch_with_shared_memory(size_t bytes) {
    return HYC_LAUNCH_WITH(audit, hyc_grid(1).shared(bytes), ledger_audit_Args{});
}

#include "ledger_routines.h"

hyc_status ledger_audit_cpu(const ledger_audit_Args *a, hyc_call *call) {
    (void)call;
    for (int64_t i = 0; i < a->n; i++)
        a->totals[i] = a->doubled[i];
    return HYC_OK;
}

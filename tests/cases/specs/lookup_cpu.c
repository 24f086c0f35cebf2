#include "lookup_routines.h"

hyc_status lookup_stub_cpu(const lookup_stub_Args *a, hyc_call *call) {
    (void)call;
    for (int64_t i = 0; i < a->n; i++)
        a->sums[i] += a->table[a->checked[i]];
    return HYC_OK;
}

hyc_status lookup_save_cpu(const lookup_save_Args *a, hyc_call *call) {
    (void)a;
    ++*(int *)call->user;
    return HYC_OK;
}

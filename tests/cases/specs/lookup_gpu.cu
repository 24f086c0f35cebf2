#include "lookup_routines.h"

#include <hycuda/kernel.h>

HYC_KERNEL(add_entries)(lookup_stub_Args a) {
    HYC_INDEX(i, a.n);
    a.sums[i] += a.table[a.checked[i]];
}

hyc_status lookup_stub_gpu(const lookup_stub_Args *a, hyc_call *call) {
    return HYC_LAUNCH(add_entries, a->n, call->stream, *a);
}

#include "by_hand.h"

static __global__ void evens_kernel(picks_evens_Args a) {
    pick_evens(&a);
}

hyc_status picks_evens_gpu(const picks_evens_Args *a, hyc_call *call) {
    evens_kernel<<<1, 1, 0, call->stream>>>(*a);
    return HYC_OK;
}

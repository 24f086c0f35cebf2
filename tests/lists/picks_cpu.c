#include "by_hand.h"

hyc_status picks_evens_cpu(const picks_evens_Args *a, hyc_call *call) {
    (void)call;
    pick_evens(a);
    return HYC_OK;
}

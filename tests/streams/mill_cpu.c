#include "hands.h"
#include "mill_routines.h"

#include <sched.h>

static hyc_status follow_orders(hyc_call *call, int routine) {
    hand *self = (hand *)call->user + routine;
    if (!hyc_kept(call)) {
        hyc_keep(call, self, NULL);
        self->handles++;
    }
    if (self->also)
        self->also();
    const int number = ++self->begun;
    while (self->held_at == number)
        sched_yield();
    return number == self->fails_at ? hyc_fail(call, "call %d jams", number) : HYC_OK;
}

hyc_status mill_sift_cpu(const mill_sift_Args *a, hyc_call *call) {
    const hyc_status status = follow_orders(call, SIFT);
    for (int64_t k = 0; k < a->n; k++)
        a->sifted[k] = a->grain[k];
    return status;
}

hyc_status mill_weigh_cpu(const mill_weigh_Args *a, hyc_call *call) {
    const hyc_status status = follow_orders(call, WEIGH);
    *a->weighed = *a->ledger = (3 * *a->ledger + a->flour[a->n - 1]) % 1000003;
    return status;
}

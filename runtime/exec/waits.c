/* The host's waits for the GPU. Each polls, so that a failure or a cancellation ends it. */
#include "exec/parts.h"

/* Spins between looks at the queue, in case it has failed and the signal will never come. */
enum { SPINS = 4096 };

hyc_status hyc_wait_for_ticket(hyc_call_state *call, uint32_t ticket) {
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    const uint32_t *signal = &call->gpu->mailbox->signal;
    for (unsigned spins = 1; __atomic_load_n(signal, __ATOMIC_ACQUIRE) < ticket; spins++) {
        if (spins % SPINS == 0 || call->ex->cache.inputs.simulated) {
            HYC_RETURN_IF_ERROR(call->backend->probe(call->gpu));
            HYC_RETURN_IF_ERROR(hyc_check_stop(call));
        }
        hyc_pause();
    }
    if (ticket == call->queue.last_ticket) {
        call->queue.busy = false;
        call->queue.oldest = -1;
        call->unchecked[HYC_MAIN_QUEUE] = HYC_ALL_CHECKED;
    }
    return hyc_check_stop(call);
}

/* Its ticket is beyond those of any plan, and the next plan starts them anew. */
hyc_status hyc_wait_for_all(hyc_call_state *call) {
    __atomic_store_n(&call->gpu->mailbox->signal, 0, __ATOMIC_RELAXED);
    HYC_RETURN_IF_ERROR(hyc_send_ticket(call, UINT32_MAX));
    return hyc_wait_for_ticket(call, UINT32_MAX);
}

static hyc_status wait_for_mark(hyc_call_state *call, int queue) {
    for (bool reached = false; !reached;) {
        HYC_RETURN_IF_ERROR(call->backend->query(call->gpu, queue, &reached));
        HYC_RETURN_IF_ERROR(hyc_check_stop(call));
    }
    return HYC_OK;
}

static hyc_status mark(hyc_call_state *call, int queue) {
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    return call->backend->mark(call->gpu, queue);
}

hyc_status hyc_wait_for_queue(hyc_call_state *call, int queue) {
    HYC_RETURN_IF_ERROR(mark(call, queue));
    call->unchecked[queue] = HYC_ALL_CHECKED;
    return wait_for_mark(call, queue);
}

hyc_status hyc_admit(hyc_call_state *call, int queue, bool body) {
    const hyc_plan_inputs *in = &call->ex->cache.inputs;
    if (queue == HYC_RECORDER || call->arguments->enqueued)
        return HYC_OK;
    if (call->unchecked[queue] >= (body ? HYC_UNCHECKED_STUB : HYC_UNCHECKED_BODY))
        HYC_RETURN_IF_ERROR(hyc_wait_for_queue(call, queue));
    if (body ? in->bodies_assert : in->stubs_assert)
        call->unchecked[queue] = body ? HYC_UNCHECKED_BODY : HYC_UNCHECKED_STUB;
    return HYC_OK;
}

/* It waits for the previous mark, so the GPU still has the rounds that were queued since. */
hyc_status hyc_keep_pace(hyc_call_state *call, hyc_pace *pace) {
    const hyc_limits *limits = &call->ex->cache.inputs.limits;
    if (pace->epoch != call->ex->epoch)
        *pace = (hyc_pace){.interval = 1, .epoch = call->ex->epoch};
    if (pace->rounds++ < pace->interval)
        return HYC_OK;
    pace->rounds = 0;
    if (call->queue.marked) {
        double start = hyc_now();
        HYC_RETURN_IF_ERROR(wait_for_mark(call, HYC_MAIN_QUEUE));
        double waited = hyc_now() - start;
        if (waited < limits->pace_seconds && pace->interval < limits->pace_rounds)
            pace->interval = 2 * pace->interval + 1;
        else if (waited > 4 * limits->pace_seconds)
            pace->interval /= 2;
    }
    call->queue.marked = true;
    return mark(call, HYC_MAIN_QUEUE);
}

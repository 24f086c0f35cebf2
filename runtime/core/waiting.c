/* The host's waits for the GPU. Each polls, so that a failure or a cancellation ends it. */
#include "core/instance.h"

/* Spins between looks at the queue, in case it has failed and the signal will never come. */
enum { SPINS = 4096 };

/* A loop's queue is marked about this often, and at least every so many rounds. */
#define PACE_SECONDS 4e-3
enum { LONGEST_INTERVAL = 63 };

hyc_status hyc_wait_for(hyc_instance *self, uint32_t ticket) {
    HYC_PASS(hyc_flush(self));
    const uint32_t *signal = &self->gpu->mailbox->signal;
    for (unsigned spins = 1; __atomic_load_n(signal, __ATOMIC_ACQUIRE) < ticket; spins++) {
        if (spins % SPINS == 0 || self->layout.simulated) {
            HYC_PASS(self->backend->probe(self->gpu));
            HYC_PASS(hyc_check_stop(self));
        }
        hyc_pause();
    }
    if (ticket == self->last_mark) {
        self->busy = false;
        self->oldest = -1;
        self->unchecked[HYC_MAIN_QUEUE] = HYC_ALL_CHECKED;
    }
    return hyc_check_stop(self);
}

static hyc_status wait_for_mark(hyc_instance *self, int queue) {
    for (bool reached = false; !reached;) {
        HYC_PASS(self->backend->query(self->gpu, queue, &reached));
        HYC_PASS(hyc_check_stop(self));
    }
    return HYC_OK;
}

static hyc_status mark(hyc_instance *self, int queue) {
    HYC_PASS(hyc_flush(self));
    return self->backend->mark(self->gpu, queue);
}

hyc_status hyc_wait_for_queue(hyc_instance *self, int queue) {
    HYC_PASS(mark(self, queue));
    self->unchecked[queue] = HYC_ALL_CHECKED;
    return wait_for_mark(self, queue);
}

hyc_status hyc_admit(hyc_instance *self, int queue, bool body) {
    if (queue == HYC_RECORDER)
        return HYC_OK;
    if (self->unchecked[queue] >= (body ? HYC_UNCHECKED_STUB : HYC_UNCHECKED_BODY))
        HYC_PASS(hyc_wait_for_queue(self, queue));
    if (body ? self->layout.bodies_assert : self->layout.stubs_assert)
        self->unchecked[queue] = body ? HYC_UNCHECKED_BODY : HYC_UNCHECKED_STUB;
    return HYC_OK;
}

/* It waits for the previous mark, so the GPU still has the rounds that were queued since. */
hyc_status hyc_keep_pace(hyc_instance *self, hyc_pace *pace) {
    if (pace->epoch != self->epoch)
        *pace = (hyc_pace){.interval = 1, .epoch = self->epoch};
    if (pace->rounds++ < pace->interval)
        return HYC_OK;
    pace->rounds = 0;
    if (self->paced) {
        double start = hyc_now();
        HYC_PASS(wait_for_mark(self, HYC_MAIN_QUEUE));
        double waited = hyc_now() - start;
        if (waited < PACE_SECONDS && pace->interval < LONGEST_INTERVAL)
            pace->interval = 2 * pace->interval + 1;
        else if (waited > 4 * PACE_SECONDS)
            pace->interval /= 2;
    }
    self->paced = true;
    return mark(self, HYC_MAIN_QUEUE);
}

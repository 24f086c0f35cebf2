/* A stretch of a plan's queued operations becomes a graph when it comes again unchanged. */
#include "core/recording.h"

/* A graph starts sooner than even one plain launch, but with fewer than SEVERAL it takes many runs
 * to repay its recording, and its memory is worth it only for so many of them. */
enum { SEVERAL = 4, MAX_SHORT_GRAPHS = 256 };

typedef struct hyc_stretch {
    hyc_recording recording;
    const hyc_op *first, *end;
    int patience, repeats; /* unchanged runs before it is recorded; and so far */
} stretch;

static stretch *new_stretch(hyc_instance *self, const hyc_op *first) {
    stretch draft = {.first = first, .end = first + first->replayable};
    stretch *s = hyc_new_recording(self, &draft.recording, sizeof draft);
    if (!s)
        return NULL;
    int launches = 0;
    bool copies_much = false, only_fills = true; /* the device has quicker ways for both */
    for (const hyc_op *op = first; op < s->end; op++) {
        hyc_note_recorded(self, &s->recording, op);
        launches += op->kind == HYC_OP_RUN;
        copies_much |= op->bytes > self->layout.limits->small;
        only_fills &= op->kind == HYC_OP_FILL;
    }
    if (launches < SEVERAL) {
        s->patience = self->layout.limits->graph_repeats;
        s->recording.refused = copies_much || only_fills || s->recording.number >= MAX_SHORT_GRAPHS;
    }
    return s;
}

static hyc_status enqueue(hyc_instance *self, const hyc_recording *recording) {
    const stretch *s = (const stretch *)recording;
    for (const hyc_op *op = s->first; op < s->end; op++)
        HYC_PASS(hyc_enqueue_with_ticket(self, op, HYC_RECORDER));
    return HYC_OK;
}

hyc_status hyc_replay_stretch(hyc_instance *self, hyc_plan *plan, hyc_op *first, bool *done) {
    if (!first->stretch)
        first->stretch = new_stretch(self, first);
    stretch *s = first->stretch;
    if (!s || s->recording.refused)
        return HYC_OK;
    if (!hyc_is_current(self, &s->recording)) {
        s->repeats = 0;
        return HYC_OK;
    }
    if (s->repeats < s->patience)
        s->repeats++;
    if (s->repeats < s->patience || plan->ran_in_epoch != self->epoch)
        return HYC_OK;
    HYC_PASS(hyc_flush(self));
    if (!s->recording.graph)
        hyc_record(self, &s->recording, false, enqueue);
    *done = s->recording.graph != NULL;
    if (!*done)
        return HYC_OK;
    HYC_PASS(hyc_admit(self, HYC_MAIN_QUEUE, true));
    hyc_note_all_launched(self, first, s->end);
    hyc_note_queued(self, s->end[-1].ticket);
    return self->backend->replay(self->gpu, s->recording.graph, 1);
}

#include "core/recording.h"

#include <stdlib.h>

void *hyc_new_recording(hyc_instance *self, const hyc_recording *draft, size_t bytes) {
    hyc_recording *r = malloc(bytes);
    if (r) {
        memcpy(r, draft, bytes);
        r->older = self->recordings;
        r->number = r->older ? r->older->number + 1 : 0;
        self->recordings = r;
    }
    return r;
}

static void forget_graph(hyc_instance *self, hyc_recording *r) {
    if (r->graph) {
        hyc_reenter_gpu(self);
        self->backend->forget(self->gpu, r->graph);
    }
    r->graph = NULL;
}

void hyc_forget_recordings(hyc_instance *self) {
    while (self->recordings) {
        hyc_recording *r = self->recordings;
        self->recordings = r->older;
        forget_graph(self, r);
        free(r);
    }
}

void hyc_note_recorded(const hyc_instance *self, hyc_recording *r, const hyc_op *op) {
    const hyc_algorithm *algorithm = self->algorithm;
    r->uses_callers |= hyc_is_callers_area(algorithm, op->from.area) ||
                       hyc_is_callers_area(algorithm, op->to.area);
    for (int k = 0; k < op->port_count; k++)
        r->uses_callers |= hyc_is_callers_area(algorithm, op->ports[k].from.area) ||
                           hyc_is_callers_area(algorithm, op->ports[k].to.area);
}

bool hyc_is_current(hyc_instance *self, hyc_recording *r) {
    bool same =
        r->epoch == self->epoch && (!r->uses_callers || r->address_epoch == self->address_epoch);
    if (!same)
        forget_graph(self, r);
    r->epoch = self->epoch;
    r->address_epoch = self->address_epoch;
    return same;
}

void hyc_record(hyc_instance *self, hyc_recording *r, bool loop,
                hyc_status (*enqueue)(hyc_instance *, const hyc_recording *)) {
    r->refused = self->backend->record_begin(self->gpu, loop) != HYC_OK;
    if (r->refused)
        return;
    hyc_status status = enqueue(self, r);
    if (status == HYC_OK)
        status = hyc_flush(self);
    self->batch.count = 0;
    r->refused =
        self->backend->record_end(self->gpu, status == HYC_OK ? &r->graph : NULL) != HYC_OK ||
        status != HYC_OK;
    if (r->refused || r->epoch != self->epoch)
        forget_graph(self, r);
}

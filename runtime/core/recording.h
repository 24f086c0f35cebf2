/* Queued work that is recorded once as a graph, and replayed for as long as its arguments stay. */
#ifndef HYC_RECORDING_H
#define HYC_RECORDING_H

#include "core/instance.h"

typedef struct hyc_recording {
    struct hyc_recording *older;
    int number; /* among the instance's */
    void *graph;
    uint64_t epoch, address_epoch; /* in which it was last wanted */
    bool uses_callers, refused;
} hyc_recording;

/* Copies a structure that begins with a hyc_recording, to last until hyc_forget_recordings. NULL if
 * there is no memory. */
void *hyc_new_recording(hyc_instance *self, const hyc_recording *draft, size_t bytes);

/* Says that the work includes this operation. */
void hyc_note_recorded(const hyc_instance *self, hyc_recording *r, const hyc_op *op);

/* Whether the arguments are the same as when it was last wanted. If not, its graph goes. */
bool hyc_is_current(hyc_instance *self, hyc_recording *r);

static inline void hyc_note_all_launched(hyc_instance *self, const hyc_op *op, const hyc_op *end) {
    for (; op < end; op++)
        if (op->kind == HYC_OP_RUN)
            hyc_note_launched(self, op);
}

/* Makes the graph of what `enqueue` gives to HYC_RECORDER. Work that cannot be recorded is
 * `refused`, and simply launched, now and later; a real failure then shows itself. */
void hyc_record(hyc_instance *self, hyc_recording *r, bool loop,
                hyc_status (*enqueue)(hyc_instance *, const hyc_recording *));

#endif

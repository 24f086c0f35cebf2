/* What stands behind the handle that users hold. */
#ifndef HYC_INSTANCE_H
#define HYC_INSTANCE_H

#include "api/streams/streams.h"
#include "plan/sizes.h"
#include "tools/report.h"
#include "tools/subject.h"

/* Strides from hyc_set_strides. */
typedef struct hyc_set_view {
    bool is_set;
    ptrdiff_t strides[HYC_MAX_RANK];
} hyc_set_view;

struct hyc_instance {
    hyc_environment env;
    hyc_subject subject;
    hyc_arena arena;
    void *params;
    bool verifies;
    hyc_stream_state *_Atomic stream; /* null until the first submit */

    hyc_sizing sizing;
    size_t (*shapes)[HYC_MAX_RANK]; /* by buffer: of the latest array, or of written state */
    int *by_address;                /* the callers' buffers */
    const hyc_instance *owner;      /* itself, unless it is a front */
    hyc_set_view *views;            /* by buffer */
    int view_count;                 /* of those that are set */
    bool has_strided_fields;
    const hyc_arguments *submitted; /* the call that a station is running here, or null */

    /* Every call writes what follows, so it lies apart from what the team's threads read. */
    bool sized;        /* the sizes are those of the shapes and the parameters */
    bool has_enqueued; /* since the host last waited */
    _Atomic bool in_call;
    hyc_reporter reporter;
    hyc_stats stats;
};

static inline hyc_status hyc_check_instance(const hyc_instance *self) {
    if (!self || self->in_call || (self->stream && hyc_is_station_of(self->stream)))
        return hyc_error(HYC_ERROR_ARGUMENT, "the instance is %s",
                         self ? "already in a call" : "NULL");
    return HYC_OK;
}

/* Checks it, and waits for the submitted calls. */
static inline hyc_status hyc_settle(const hyc_instance *self) {
    HYC_RETURN_IF_ERROR(hyc_check_instance(self));
    if (self->stream)
        hyc_settle_stream(self->stream);
    return HYC_OK;
}

/* enqueue.c: requires has_enqueued. */
hyc_status hyc_await_enqueued(hyc_instance *self);

/* As hyc_settle, and waits for enqueued calls too. */
static inline hyc_status hyc_await_all(hyc_instance *self) {
    HYC_RETURN_IF_ERROR(hyc_settle(self));
    return self->has_enqueued ? hyc_await_enqueued(self) : HYC_OK;
}

/* instance.c. A front has the instance's algorithm, options and parameters, and can only bind. */
hyc_status hyc_create_front(hyc_instance **front, const hyc_instance *self);
void hyc_adopt_params(hyc_instance *self, const void *params);

/* process.c. The first two stand around a call, and keep other threads out. */
hyc_status hyc_occupy(hyc_instance *self);
hyc_status hyc_release_instance(hyc_instance *self, hyc_status status);
hyc_status hyc_make_call(hyc_instance *self, const void *in, const void *out);

/* Of a buffer's member in Input or Output, less any strides. */
static inline size_t hyc_field_bytes(const hyc_buffer *buffer) {
    return offsetof(hyc_array, shape) + buffer->rank * sizeof(size_t);
}

/* bind.c: checks a call's arrays, and sets the subject's arguments from them. */
hyc_status hyc_bind(hyc_instance *self, const void *in, const void *out);
/* Sizes and bytes alone, for an algorithm whose sizes no array gives. */
hyc_status hyc_bind_static(hyc_instance *self);

hyc_status hyc_refuse_overlap(const hyc_buffer *first, const hyc_buffer *second);

/* strides.c. The first requires the buffer's bytes, and takes the shape in its array's structure.
 */
hyc_status hyc_read_layout(hyc_instance *self, int buffer, const size_t *shape);
hyc_status hyc_check_strided_overlaps(const hyc_instance *self);

/* state.c */
hyc_status hyc_check_state(const hyc_instance *self, int buffer);
hyc_status hyc_refuse_state(const hyc_instance *self, int buffer); /* as spoiled */
void hyc_note_state_shapes(hyc_instance *self);                    /* after a call */

#endif

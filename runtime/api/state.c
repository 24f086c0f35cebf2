/* Users' access to state buffers. */
#include "api/instance.h"

hyc_status hyc_refuse_state(const hyc_instance *self, int buffer) {
    return hyc_error(HYC_ERROR_STATE,
                     "state '%s' may be half written by a call that failed; write it anew or reset",
                     self->env.algorithm->buffers[buffer].name);
}

hyc_status hyc_check_state(const hyc_instance *self, int buffer) {
    return self->subject.ex->state[buffer].spoiled ? hyc_refuse_state(self, buffer) : HYC_OK;
}

void hyc_note_state_shapes(hyc_instance *self) {
    const hyc_numbers *states = &self->subject.ex->flow.states;
    for (int k = 0; k < states->count; k++) {
        const hyc_buffer *buffer = &self->env.algorithm->buffers[states->items[k]];
        for (int e = 0; e < buffer->rank; e++)
            self->shapes[states->items[k]][e] = (size_t)self->sizing.sizes[buffer->extents[e]];
    }
}

/* A routine may have made its handle from the old contents. */
static void note_new_state(hyc_instance *self) {
    self->sized = false;
    if (self->stream)
        hyc_drop_station_handles(self->stream);
}

hyc_status hyc_reset(hyc_instance *self) {
    HYC_RETURN_IF_ERROR(hyc_await_all(self));
    note_new_state(self);
    hyc_clear_state(self->subject.ex);
    hyc_leave_gpu(&self->env);
    return HYC_OK;
}

static hyc_status check_array(hyc_instance *self, int b, const void *data, const size_t *shape,
                              size_t *bytes) {
    HYC_RETURN_IF_ERROR(hyc_await_all(self));
    const hyc_buffer *buffer = &self->env.algorithm->buffers[b];
    for (int k = 0; k < buffer->rank; k++) {
        const hyc_size *size =
            &self->env.algorithm->sizes[hyc_capacity_of(self->env.algorithm, buffer->extents[k])];
        if (size->rule == HYC_SIZE_CONSTANT && shape[k] != (size_t)size->value)
            return hyc_error(HYC_ERROR_ARGUMENT,
                             "state '%s' is given %zu in extent %d, but needs %zu", buffer->name,
                             shape[k], k + 1, (size_t)size->value);
    }
    if (!hyc_shape_bytes(buffer, shape, bytes))
        return hyc_error(HYC_ERROR_ARGUMENT, "state '%s': its size in bytes overflows",
                         buffer->name);
    if (!data && *bytes > 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "state '%s': the array is NULL, but is not empty",
                         buffer->name);
    return HYC_OK;
}

static hyc_status finish(hyc_instance *self, int buffer, hyc_status status) {
    hyc_leave_gpu(&self->env);
    return status == HYC_OK
               ? HYC_OK
               : hyc_prefix_error(status, "state '%s'", self->env.algorithm->buffers[buffer].name);
}

hyc_status hyc_write_state(hyc_instance *self, int buffer, const void *data, const size_t *shape) {
    size_t bytes;
    HYC_RETURN_IF_ERROR(check_array(self, buffer, data, shape, &bytes));
    note_new_state(self);
    HYC_RETURN_IF_ERROR(
        finish(self, buffer, hyc_store_state(self->subject.ex, buffer, data, bytes)));
    memcpy(self->shapes[buffer], shape, self->env.algorithm->buffers[buffer].rank * sizeof *shape);
    return HYC_OK;
}

hyc_status hyc_read_state(hyc_instance *self, int buffer, void *data, const size_t *shape) {
    size_t bytes;
    HYC_RETURN_IF_ERROR(check_array(self, buffer, data, shape, &bytes));
    HYC_RETURN_IF_ERROR(hyc_check_state(self, buffer));
    const hyc_buffer *b = &self->env.algorithm->buffers[buffer];
    for (int k = 0; self->subject.ex->state_at[buffer].written && k < b->rank; k++)
        if (shape[k] != self->shapes[buffer][k])
            return hyc_error(HYC_ERROR_ARGUMENT,
                             "state '%s' has %zu in extent %d, but the array has %zu", b->name,
                             self->shapes[buffer][k], k + 1, shape[k]);
    return finish(self, buffer, hyc_load_state(self->subject.ex, buffer, data, bytes));
}

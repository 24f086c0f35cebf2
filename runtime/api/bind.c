/* Checks a call's arrays, and works out its sizes. A refusal here touches no plan and no state. */
#include "api/instance.h"

static const hyc_array *array_of(const hyc_buffer *buffer, const void *in, const void *out) {
    const char *fields = buffer->role == HYC_INPUT ? in : out;
    return fields ? (const hyc_array *)(fields + buffer->field) : nullptr;
}

/* The field has the user's pointer type, and only as many extents as the buffer. */
static void *data_of(const hyc_array *array) {
    void *data;
    return *(void **)memcpy(&data, array, sizeof data);
}

static const size_t *shape_of(const hyc_array *array) {
    return (const size_t *)((const char *)array + offsetof(hyc_array, shape));
}

static hyc_status read_arrays(hyc_instance *self, const void *in, const void *out) {
    const hyc_numbers *callers = &self->subject.ex->flow.callers;
    for (int k = 0; k < callers->count; k++) {
        int b = callers->items[k];
        const hyc_buffer *buffer = &self->env.algorithm->buffers[b];
        const hyc_array *array = array_of(buffer, in, out);
        if (!array)
            return hyc_error(HYC_ERROR_ARGUMENT, "buffer '%s' is missing: the %s are NULL",
                             buffer->name, buffer->role == HYC_INPUT ? "inputs" : "outputs");
        self->subject.arguments.data[b] = data_of(array);
        for (int e = 0; e < buffer->rank; e++) {
            self->sized &= self->shapes[b][e] == shape_of(array)[e];
            self->shapes[b][e] = shape_of(array)[e];
        }
    }
    return HYC_OK;
}

/* Gives the sizing the shapes of written state, and perhaps those of the latest arrays. */
static void offer_shapes(hyc_instance *self, bool with_arrays) {
    for (int b = 0; b < self->env.algorithm->buffer_count; b++) {
        bool known = hyc_is_callers(self->env.algorithm->buffers[b].role)
                         ? with_arrays
                         : self->subject.ex->state_at[b].written;
        self->sizing.shapes[b] = known ? self->shapes[b] : nullptr;
    }
}

static hyc_status bind_sizes(hyc_instance *self, bool with_arrays) {
    offer_shapes(self, with_arrays);
    hyc_evaluate_sizes(&self->sizing);
    HYC_RETURN_IF_ERROR(hyc_check_sizes(&self->sizing, self->subject.arguments.bytes));
    self->sized = with_arrays;
    return HYC_OK;
}

hyc_status hyc_bind_static(hyc_instance *self) {
    return bind_sizes(self, false);
}

/* Arrays mostly keep their order from call to call, which makes this sort linear. */
static void sort_by_address(int *buffers, int count, void *const *data) {
    for (int k = 1; k < count; k++) {
        int buffer = buffers[k], at = k;
        for (; at > 0 && (uintptr_t)data[buffers[at - 1]] > (uintptr_t)data[buffer]; at--)
            buffers[at] = buffers[at - 1];
        buffers[at] = buffer;
    }
}

hyc_status hyc_refuse_overlap(const hyc_buffer *first, const hyc_buffer *second) {
    return hyc_error(HYC_ERROR_ARGUMENT, "buffers '%s' and '%s' overlap; only inputs may",
                     first->name, second->name);
}

static hyc_status check_addresses(hyc_instance *self) {
    const hyc_buffer *buffers = self->env.algorithm->buffers;
    const hyc_arguments *arguments = &self->subject.arguments;
    int count = self->subject.ex->flow.callers.count;
    /* The input and the output that reach furthest so far. */
    struct furthest {
        uintptr_t end;
        int buffer;
    } furthest[2] = {{0}};
    sort_by_address(self->by_address, count, arguments->data);
    for (int k = 0; k < count; k++) {
        int b = self->by_address[k], output = buffers[b].role != HYC_INPUT;
        uintptr_t start = (uintptr_t)arguments->data[b], end = start + arguments->bytes[b];
        if (start == end)
            continue;
        if (!start)
            return hyc_error(HYC_ERROR_ARGUMENT, "buffer '%s' is NULL, but is not empty",
                             buffers[b].name);
        for (int other = !output; other < 2 && !arguments->strided; other++)
            if (start < furthest[other].end)
                return hyc_refuse_overlap(&buffers[furthest[other].buffer], &buffers[b]);
        if (end > furthest[output].end)
            furthest[output] = (struct furthest){end, b};
    }
    return arguments->strided ? hyc_check_strided_overlaps(self) : HYC_OK;
}

static hyc_status read_layouts(hyc_instance *self, const void *in, const void *out) {
    const hyc_numbers *callers = &self->subject.ex->flow.callers;
    hyc_arguments *arguments = &self->subject.arguments;
    if (!arguments->strided && !self->has_strided_fields &&
        !(self->submitted ? self->submitted->strided : self->owner->view_count > 0))
        return HYC_OK;
    arguments->strided = true; /* so that after a refusal the next call reads them too */
    for (int k = 0; k < callers->count; k++) {
        const int b = callers->items[k];
        HYC_RETURN_IF_ERROR(hyc_read_layout(
            self, b, shape_of(array_of(&self->env.algorithm->buffers[b], in, out))));
    }
    hyc_note_layouts(arguments, callers);
    return HYC_OK;
}

hyc_status hyc_bind(hyc_instance *self, const void *in, const void *out) {
    const hyc_numbers *states = &self->subject.ex->flow.states;
    for (int k = 0; k < states->count; k++)
        HYC_RETURN_IF_ERROR(hyc_check_state(self, states->items[k]));
    HYC_RETURN_IF_ERROR(read_arrays(self, in, out));
    if (!self->sized)
        HYC_RETURN_IF_ERROR(bind_sizes(self, true));
    HYC_RETURN_IF_ERROR(read_layouts(self, in, out));
    HYC_RETURN_IF_ERROR(check_addresses(self));
    return hyc_locate_arrays(self->subject.ex, &self->subject.arguments);
}

static hyc_status infer_sizes(hyc_instance *self, const void *in, const void *out, int64_t *sizes) {
    const hyc_algorithm *algorithm = self->env.algorithm;
    hyc_sizing sizing = self->sizing;
    sizing.sizes = sizes;
    offer_shapes(self, false);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const hyc_buffer *buffer = &algorithm->buffers[b];
        const hyc_array *array = hyc_is_callers(buffer->role) ? array_of(buffer, in, out) : nullptr;
        if (array && (buffer->role != HYC_OUTPUT || data_of(array)))
            sizing.shapes[b] = shape_of(array);
    }
    hyc_evaluate_sizes(&sizing);
    for (int s = 0; s < algorithm->size_count; s++)
        sizes[s] = sizing.faults[s] ? -1 : sizes[s];
    return hyc_check_known_extents(&sizing);
}

hyc_status hyc_infer_sizes(hyc_instance *self, const void *in, const void *out, int64_t *sizes) {
    HYC_RETURN_IF_ERROR(hyc_check_instance(self));
    if (self->stream && !hyc_is_settled(self->stream) &&
        infer_sizes(hyc_front_of(self->stream), in, out, sizes) == HYC_OK)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_settle(self));
    return infer_sizes(self, in, out, sizes);
}

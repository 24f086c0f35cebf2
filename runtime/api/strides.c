/* Reads and checks the strides of a call's arrays. */
#include "api/instance.h"

#include <stdckdint.h>

hyc_status hyc_set_strides(hyc_instance *self, int buffer, const ptrdiff_t *strides) {
    HYC_RETURN_IF_ERROR(hyc_check_instance(self));
    hyc_set_view *view = &self->views[buffer];
    self->view_count += (strides != nullptr) - view->is_set;
    if ((view->is_set = strides))
        memcpy(view->strides, strides, self->env.algorithm->buffers[buffer].rank * sizeof *strides);
    return HYC_OK;
}

/* The strides of a `strided` buffer follow its shape. One of 0 is that of a dense axis. */
static bool read_strides(const hyc_buffer *buffer, const size_t *shape, ptrdiff_t *strides) {
    memcpy(strides, shape + buffer->rank, buffer->rank * sizeof *strides);
    ptrdiff_t dense = (ptrdiff_t)buffer->type.bytes;
    bool fits = true;
    for (int k = buffer->rank - 1; k >= 0; k--) {
        strides[k] = strides[k] ? strides[k] : dense;
        fits &= !ckd_mul(&dense, strides[k], shape[k]);
    }
    return fits;
}

static hyc_status make_layout(const hyc_buffer *buffer, const size_t *shape,
                              const hyc_set_view *view, hyc_layout *layout) {
    ptrdiff_t own[HYC_MAX_RANK];
    const ptrdiff_t *strides = view->is_set ? view->strides : own;
    if ((!view->is_set && !read_strides(buffer, shape, own)) ||
        !hyc_make_layout(layout, buffer->type.bytes, buffer->rank, shape, strides))
        return hyc_error(HYC_ERROR_ARGUMENT, "buffer '%s': its strides overflow", buffer->name);
    for (int k = 0; k < buffer->rank; k++)
        if (shape[k] > 1 && buffer->alignment && strides[k] % (ptrdiff_t)buffer->alignment != 0)
            return hyc_error(HYC_ERROR_ARGUMENT,
                             "buffer '%s' has a stride of %td bytes in extent %d, but its type "
                             "needs a multiple of %zu",
                             buffer->name, strides[k], k + 1, buffer->alignment);
    if (buffer->role != HYC_INPUT && hyc_overlaps_itself(layout))
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "buffer '%s' is an output, but its strides make it overlap itself",
                         buffer->name);
    return HYC_OK;
}

hyc_status hyc_read_layout(hyc_instance *self, int b, const size_t *shape) {
    const hyc_buffer *buffer = &self->env.algorithm->buffers[b];
    const hyc_set_view *view = &self->owner->views[b];
    hyc_layout *layout = &self->subject.arguments.layouts[b];
    if (self->submitted)
        *layout = self->submitted->layouts[b];
    else if (self->subject.arguments.bytes[b] > 0 && (buffer->strided || view->is_set))
        return make_layout(buffer, shape, view, layout);
    else
        *layout = (hyc_layout){};
    return HYC_OK;
}

hyc_status hyc_check_strided_overlaps(const hyc_instance *self) {
    const hyc_buffer *buffers = self->env.algorithm->buffers;
    const hyc_arguments *arguments = &self->subject.arguments;
    const hyc_numbers *callers = &self->subject.ex->flow.callers;
    for (const int *b = callers->items; b < callers->items + callers->count; b++)
        for (const int *other = callers->items; other < b; other++)
            if ((buffers[*b].role != HYC_INPUT || buffers[*other].role != HYC_INPUT) &&
                hyc_arrays_overlap(hyc_array_of(arguments, *b), hyc_array_of(arguments, *other)))
                return hyc_refuse_overlap(&buffers[*other], &buffers[*b]);
    return HYC_OK;
}

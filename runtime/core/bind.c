/* Checks a call's arrays, and works out its sizes. A refusal leaves everything as it was. */
#include "core/instance.h"

#include <inttypes.h>

static const char not_given[] = "is not known";

bool hyc_shape_bytes(const hyc_buffer *buffer, const size_t *shape, size_t *bytes) {
    bool fits = true, empty = false;
    *bytes = buffer->type.bytes;
    for (int k = 0; k < buffer->rank; k++) {
        fits &= !__builtin_mul_overflow(*bytes, shape[k], bytes);
        empty |= shape[k] == 0;
        if (shape[k] > INT64_MAX)
            return false;
    }
    return empty || (fits && *bytes <= PTRDIFF_MAX / 8);
}

static const char *field_of(const hyc_buffer *buffer, const void *in, const void *out) {
    const char *fields = buffer->role == HYC_INPUT ? in : out;
    return fields ? fields + buffer->field : NULL;
}

static hyc_status read_arrays(hyc_instance *self, const void *in, const void *out) {
    for (int k = 0; k < self->caller_count; k++) {
        const hyc_buffer *buffer = &self->algorithm->buffers[self->callers[k]];
        const char *field = field_of(buffer, in, out);
        if (!field)
            return hyc_error(HYC_ERROR_ARGUMENT, "buffer '%s' is missing: the %s are NULL",
                             buffer->name, buffer->role == HYC_INPUT ? "inputs" : "outputs");
        hyc_array *array = &self->arrays[self->callers[k]];
        void *data;
        memcpy(&data, field, sizeof data);
        self->address_epoch += data != array->data;
        array->data = data;
        const size_t *shape = (const size_t *)(field + offsetof(hyc_array, shape));
        for (int e = 0; e < buffer->rank; e++) {
            self->bound &= array->shape[e] == shape[e];
            array->shape[e] = shape[e];
        }
    }
    return HYC_OK;
}

static void forget_sizes(hyc_instance *self) {
    for (int s = 0; s < self->algorithm->size_count; s++)
        self->size_faults[s] = not_given;
}

static void take_given_sizes(hyc_instance *self, const hyc_buffer *buffer, const size_t *shape) {
    for (int k = 0; k < buffer->rank; k++) {
        int row = buffer->extents[k];
        if (self->algorithm->sizes[row].rule == HYC_SIZE_GIVEN &&
            self->size_faults[row] == not_given) {
            self->new_sizes[row] = (int64_t)shape[k];
            self->size_faults[row] = shape[k] > INT64_MAX ? "overflows" : NULL;
        }
    }
}

/* A size without a value counts only where it is used, so its fault passes to what is made of it.
 */
static void derive_sizes(hyc_instance *self) {
    const hyc_algorithm *algorithm = self->algorithm;
    int64_t *sizes = self->new_sizes;
    const char **faults = self->size_faults;
    for (int k = 0; k < self->state_count; k++)
        if (self->state_at[self->states[k]].written)
            take_given_sizes(self, &algorithm->buffers[self->states[k]],
                             self->state[self->states[k]].shape);
    for (int s = 0; s < algorithm->size_count; s++) {
        const hyc_size *size = &algorithm->sizes[s];
        if (size->rule == HYC_SIZE_CONSTANT) {
            sizes[s] = size->value;
            faults[s] = NULL;
        } else if (size->rule == HYC_SIZE_PARAMETER) {
            uint64_t parameter = 0; /* the member may be packed */
            memcpy(&parameter, (char *)self->params + size->offset, size->type.bytes);
            sizes[s] = (int64_t)hyc_load(size->type, &parameter).bits;
            faults[s] = size->type.kind == HYC_UNSIGNED && sizes[s] < 0 ? "overflows" : NULL;
        } else if (size->rule != HYC_SIZE_GIVEN) {
            faults[s] = faults[size->left] ? faults[size->left] : faults[size->right];
            if (!faults[s])
                faults[s] =
                    hyc_size_apply(size->rule, sizes[size->left], sizes[size->right], &sizes[s]);
        }
    }
}

static hyc_status check_size(const hyc_instance *self, int row, const char *owner,
                             const char *name) {
    const char *text = self->algorithm->sizes[row].text, *fault = self->size_faults[row];
    if (fault == not_given)
        return hyc_error(HYC_ERROR_STATE,
                         "%s '%s': '%s' is not known until the state that gives it is written",
                         owner, name, text);
    if (fault)
        return hyc_error(HYC_ERROR_ARGUMENT, "%s '%s': '%s' %s", owner, name, text, fault);
    if (self->new_sizes[row] < 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "%s '%s': '%s' is negative (%" PRId64 ")", owner, name,
                         text, self->new_sizes[row]);
    return HYC_OK;
}

/* `actual` is the shape of the caller's array or of written state, or else NULL. */
static hyc_status check_buffer(const hyc_instance *self, int b, const size_t *actual,
                               size_t *bytes) {
    const hyc_buffer *buffer = &self->algorithm->buffers[b];
    size_t shape[HYC_MAX_RANK];
    for (int k = 0; k < buffer->rank; k++) {
        int row = buffer->extents[k];
        HYC_PASS(check_size(self, row, "buffer", buffer->name));
        shape[k] = (size_t)self->new_sizes[row];
        if (!actual || actual[k] == shape[k])
            continue;
        const char *text = self->algorithm->sizes[row].text;
        if (buffer->role == HYC_STATE)
            return hyc_error(HYC_ERROR_STATE,
                             "state '%s' has %zu in extent %d, but this call needs %zu ('%s'); "
                             "write it anew or reset",
                             buffer->name, actual[k], k + 1, shape[k], text);
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "buffer '%s' has %zu in extent %d, but needs %zu ('%s')", buffer->name,
                         actual[k], k + 1, shape[k], text);
    }
    if (!hyc_shape_bytes(buffer, shape, bytes))
        return hyc_error(HYC_ERROR_ARGUMENT, "buffer '%s': its size in bytes overflows",
                         buffer->name);
    return HYC_OK;
}

static hyc_status check_loops(const hyc_instance *self) {
    const hyc_algorithm *algorithm = self->algorithm;
    for (int s = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        if (step->kind == HYC_REPEAT)
            HYC_PASS(check_size(self, step->target, "a %repeat of", algorithm->name));
        if (step->kind != HYC_RUN)
            continue;
        const hyc_routine *routine = &algorithm->routines[step->target];
        int64_t count = 1;
        for (int k = 0; k < routine->rank; k++) {
            HYC_PASS(check_size(self, routine->bounds[k], "routine", routine->name));
            if (__builtin_mul_overflow(count, self->new_sizes[routine->bounds[k]], &count))
                return hyc_error(HYC_ERROR_ARGUMENT,
                                 "routine '%s': its number of indices overflows", routine->name);
        }
    }
    /* Routines see the other sizes by name. */
    for (int s = 0; s < algorithm->size_count; s++)
        if (self->size_faults[s] && algorithm->sizes[s].rule != HYC_SIZE_PARAMETER)
            return check_size(self, s, "a size of", algorithm->name);
    return HYC_OK;
}

static hyc_status bind_sizes(hyc_instance *self, bool with_arrays) {
    const hyc_algorithm *algorithm = self->algorithm;
    forget_sizes(self);
    for (int b = 0; with_arrays && b < algorithm->buffer_count; b++)
        if (hyc_is_callers(algorithm->buffers[b].role))
            take_given_sizes(self, &algorithm->buffers[b], self->arrays[b].shape);
    derive_sizes(self);
    size_t bytes;
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const size_t *actual = self->state_at[b].written ? self->state[b].shape : NULL;
        if (with_arrays && hyc_is_callers(algorithm->buffers[b].role))
            actual = self->arrays[b].shape;
        HYC_PASS(check_buffer(self, b, actual, &bytes));
    }
    HYC_PASS(check_loops(self));

    bool reshaped = false;
    for (int s = 0; s < algorithm->size_count; s++) {
        reshaped |= self->flow.shapes[s] && self->sizes[s] != self->new_sizes[s];
        self->sizes[s] = self->new_sizes[s];
    }
    for (int b = 0; b < algorithm->buffer_count; b++)
        check_buffer(self, b, NULL, &self->bytes[b]);
    if (reshaped) {
        hyc_drop_plans(self);
        hyc_release_kept(self);
    }
    self->bound = with_arrays;
    return HYC_OK;
}

hyc_status hyc_bind_static(hyc_instance *self) {
    return bind_sizes(self, false);
}

/* Arrays mostly keep their order from call to call, which makes this sort linear. */
static void sort_by_address(hyc_instance *self) {
    for (int k = 1; k < self->caller_count; k++) {
        int buffer = self->callers[k], at = k;
        uintptr_t address = (uintptr_t)self->arrays[buffer].data;
        for (; at > 0 && (uintptr_t)self->arrays[self->callers[at - 1]].data > address; at--)
            self->callers[at] = self->callers[at - 1];
        self->callers[at] = buffer;
    }
}

static hyc_status check_addresses(hyc_instance *self) {
    const hyc_buffer *buffers = self->algorithm->buffers;
    /* The input and the output that reach furthest so far. */
    struct {
        uintptr_t end;
        int buffer;
    } furthest[2] = {{0}};
    sort_by_address(self);
    for (int k = 0; k < self->caller_count; k++) {
        int b = self->callers[k];
        uintptr_t start = (uintptr_t)self->arrays[b].data, end = start + self->bytes[b];
        if (start == end)
            continue;
        if (!start)
            return hyc_error(HYC_ERROR_ARGUMENT, "buffer '%s' is NULL, but is not empty",
                             buffers[b].name);
        int output = buffers[b].role != HYC_INPUT;
        for (int other = !output; other < 2; other++)
            if (start < furthest[other].end)
                return hyc_error(HYC_ERROR_ARGUMENT,
                                 "buffers '%s' and '%s' overlap; only inputs may",
                                 buffers[furthest[other].buffer].name, buffers[b].name);
        if (end > furthest[output].end) {
            furthest[output].end = end;
            furthest[output].buffer = b;
        }
    }
    return HYC_OK;
}

static bool is_aligned(const hyc_instance *self, int b) {
    size_t alignment = self->algorithm->buffers[b].alignment;
    return !alignment || !((uintptr_t)self->arrays[b].data & (alignment - 1));
}

/* A GPU faults on a misaligned element, and a CPU does if the type asks for a vector's alignment.
 * Other host arrays are taken as plain memory, which the GPU only gets copies of. */
static hyc_status accept_misaligned(const hyc_instance *self, int b, hyc_location *at) {
    const hyc_buffer *buffer = &self->algorithm->buffers[b];
    if (at->memory == HYC_ON_GPU || buffer->alignment >= HYC_WIDEST_ACCESS)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "buffer '%s' is at %p, but its type needs an alignment of %zu bytes",
                         buffer->name, self->arrays[b].data, buffer->alignment);
    at->memory = HYC_PLAIN;
    return HYC_OK;
}

static hyc_status check_gpu_of(hyc_instance *self, int b, int number) {
    HYC_PASS(hyc_open_gpu(self));
    if (number != self->gpu->number)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "buffer '%s' is on GPU %d, but the instance uses GPU %d",
                         self->algorithm->buffers[b].name, number, self->gpu->number);
    return HYC_OK;
}

/* Only memory that the driver knows can have work pending on a stream. */
static hyc_status locate_arrays(hyc_instance *self) {
    hyc_location known = {0};
    bool copied_by_host = false;
    struct {
        int buffer, gpu;
    } first = {-1, 0}, other = {-1, 0}; /* on a GPU; on another */
    for (int k = 0; k < self->caller_count; k++) {
        int b = self->callers[k];
        hyc_location at = {HYC_PLAIN, 0, 0, NULL};
        if (self->backend && self->bytes[b])
            at = self->backend->locate(self->arrays[b].data, self->bytes[b]);
        if (self->bytes[b] && !is_aligned(self, b))
            HYC_PASS(accept_misaligned(self, b, &at));
        if (at.memory == HYC_ON_GPU && first.buffer < 0)
            first.buffer = b, first.gpu = at.gpu;
        if (at.memory == HYC_ON_GPU && at.gpu != first.gpu)
            other.buffer = b, other.gpu = at.gpu;
        if (at.allocation)
            known = at;
        copied_by_host |= at.allocation && at.memory == HYC_PLAIN;
        /* A graph's copy dies with its allocation, even if a new one has the same address. */
        if (at.allocation != self->allocation_of[b]) {
            self->allocation_of[b] = at.allocation;
            self->address_epoch++;
        }
        if (at.memory != self->memory[b]) {
            self->memory[b] = at.memory;
            hyc_drop_plans(self);
        }
    }
    self->known = known;
    hyc_gpu *follower = copied_by_host ? NULL : self->gpu;
    self->follows_default = !follower;
    if (known.allocation) {
        hyc_leave_gpu(self); /* back to the caller's context */
        HYC_PASS(self->backend->follow_caller(follower, &known));
    }
    if (first.buffer >= 0)
        HYC_PASS(check_gpu_of(self, first.buffer, first.gpu));
    return other.buffer >= 0 ? check_gpu_of(self, other.buffer, other.gpu) : HYC_OK;
}

hyc_status hyc_bind(hyc_instance *self, const void *in, const void *out) {
    for (int k = 0; k < self->state_count; k++)
        HYC_PASS(hyc_check_state(self, self->states[k]));
    HYC_PASS(read_arrays(self, in, out));
    if (!self->bound)
        HYC_PASS(bind_sizes(self, true));
    HYC_PASS(check_addresses(self));
    return locate_arrays(self);
}

hyc_status hyc_infer_sizes(hyc_instance *self, const void *in, const void *out, int64_t *sizes) {
    HYC_REQUIRE_INSTANCE(self);
    const hyc_algorithm *algorithm = self->algorithm;
    forget_sizes(self);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const hyc_buffer *buffer = &algorithm->buffers[b];
        const char *field = hyc_is_callers(buffer->role) ? field_of(buffer, in, out) : NULL;
        if (field && (buffer->role != HYC_OUTPUT || *(void *const *)field))
            take_given_sizes(self, buffer, (const size_t *)(field + offsetof(hyc_array, shape)));
    }
    derive_sizes(self);
    for (int s = 0; s < algorithm->size_count; s++)
        sizes[s] = self->size_faults[s] ? -1 : self->new_sizes[s];
    for (int b = 0; b < algorithm->buffer_count; b++)
        for (int k = 0; k < algorithm->buffers[b].rank; k++)
            if (self->size_faults[algorithm->buffers[b].extents[k]] != not_given)
                HYC_PASS(check_size(self, algorithm->buffers[b].extents[k], "buffer",
                                    algorithm->buffers[b].name));
    return HYC_OK;
}

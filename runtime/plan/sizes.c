#include "plan/sizes.h"

#include "base/elements.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdckdint.h>

static const char not_given[] = "is not known";

bool hyc_shape_bytes(const hyc_buffer *buffer, const size_t *shape, size_t *bytes) {
    bool fits = true, empty = false;
    *bytes = buffer->type.bytes;
    for (int k = 0; k < buffer->rank; k++) {
        fits &= !ckd_mul(bytes, *bytes, shape[k]);
        empty |= shape[k] == 0;
        if (shape[k] > INT64_MAX)
            return false;
    }
    return empty || (fits && *bytes <= PTRDIFF_MAX / 8);
}

/* The first shape to have a size as an extent gives it. */
static void take_given_sizes(const hyc_sizing *self, bool from_state) {
    for (int b = 0; b < self->algorithm->buffer_count; b++) {
        const hyc_buffer *buffer = &self->algorithm->buffers[b];
        for (int k = 0;
             self->shapes[b] && (buffer->role == HYC_STATE) == from_state && k < buffer->rank;
             k++) {
            int size = hyc_capacity_of(self->algorithm, buffer->extents[k]);
            if (self->algorithm->sizes[size].rule == HYC_SIZE_GIVEN &&
                self->faults[size] == not_given) {
                self->sizes[size] = (int64_t)self->shapes[b][k];
                self->faults[size] = self->shapes[b][k] > INT64_MAX ? "overflows" : nullptr;
            }
        }
    }
}

int64_t hyc_value_of_size(const hyc_size *size, const int64_t *sizes) {
    return hyc_size_value(size->rule, sizes[size->left], sizes[size->right]);
}

void hyc_replace_sizes(const hyc_algorithm *algorithm, const hyc_routine *variant,
                       const int64_t *sizes, int64_t *replaced) {
    for (int s = 0, k = 0; s < algorithm->size_count; s++) {
        const hyc_size *size = &algorithm->sizes[s];
        if (k < variant->replacement_count && variant->replacements[k].size == s)
            replaced[s] = sizes[variant->replacements[k++].by];
        else
            replaced[s] = size->rule >= HYC_SIZE_ADD ? hyc_value_of_size(size, replaced) : sizes[s];
    }
}

void hyc_derive_sizes(const hyc_algorithm *algorithm, const hyc_flow *flow, int64_t *sizes) {
    for (int k = 0; k < flow->varying_sizes.count; k++) {
        int s = flow->varying_sizes.items[k];
        if (algorithm->sizes[s].rule != HYC_SIZE_ROUND)
            sizes[s] = hyc_value_of_size(&algorithm->sizes[s], sizes);
    }
}

hyc_status hyc_check_step_sizes(const hyc_algorithm *algorithm, const hyc_step *step,
                                const int64_t *sizes) {
    const hyc_size *size = &algorithm->sizes[step->target];
    int64_t value = sizes[step->target];
    if (size->varies && value == HYC_NO_VALUE)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "the order of '%s': in some round, '%s' overflows or divides by zero",
                         algorithm->name, size->text);
    if (step->kind == HYC_REPEAT && value < 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "a %%repeat of '%s': '%s' is negative (%" PRId64 ")",
                         algorithm->name, size->text, value);
    return HYC_OK;
}

void hyc_evaluate_sizes(const hyc_sizing *self) {
    const hyc_algorithm *algorithm = self->algorithm;
    int64_t *sizes = self->sizes;
    const char **faults = self->faults;
    for (int s = 0; s < algorithm->size_count; s++)
        faults[s] = not_given;
    take_given_sizes(self, false);
    take_given_sizes(self, true);
    for (int s = 0; s < algorithm->size_count; s++) {
        const hyc_size *size = &algorithm->sizes[s];
        if (size->rule == HYC_SIZE_CONSTANT || size->rule == HYC_SIZE_ROUND) {
            sizes[s] = size->value;
            faults[s] = nullptr;
        } else if (size->rule == HYC_SIZE_PARAMETER) {
            uint64_t parameter = 0; /* the member may be packed */
            memcpy(&parameter, (const char *)self->params + size->offset, size->type.bytes);
            sizes[s] = (int64_t)hyc_load(size->type, &parameter).bits;
            faults[s] = size->type.kind == HYC_UNSIGNED && sizes[s] < 0 ? "overflows" : nullptr;
        } else if (size->rule == HYC_SIZE_COUNT) {
            sizes[s] = sizes[size->left];
            faults[s] = faults[size->left];
        } else if (size->rule != HYC_SIZE_GIVEN) {
            faults[s] = faults[size->left] ? faults[size->left] : faults[size->right];
            if (!faults[s] && size->varies)
                sizes[s] = hyc_value_of_size(size, sizes);
            else if (!faults[s])
                faults[s] =
                    hyc_size_apply(size->rule, sizes[size->left], sizes[size->right], &sizes[s]);
        }
    }
}

static hyc_status check_size(const hyc_sizing *self, int size, const char *owner,
                             const char *name) {
    const char *text = self->algorithm->sizes[size].text, *fault = self->faults[size];
    if (fault == not_given)
        return hyc_error(HYC_ERROR_STATE,
                         "%s '%s': '%s' is not known until the state that gives it is written",
                         owner, name, text);
    if (fault)
        return hyc_error(HYC_ERROR_ARGUMENT, "%s '%s': '%s' %s", owner, name, text, fault);
    if (self->sizes[size] < 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "%s '%s': '%s' is negative (%" PRId64 ")", owner, name,
                         text, self->sizes[size]);
    return HYC_OK;
}

static hyc_status check_buffer(const hyc_sizing *self, int b, size_t *bytes) {
    const size_t *actual = self->shapes[b];
    const hyc_buffer *buffer = &self->algorithm->buffers[b];
    size_t shape[HYC_MAX_RANK];
    for (int k = 0; k < buffer->rank; k++) {
        int size = buffer->extents[k];
        HYC_RETURN_IF_ERROR(check_size(self, size, "buffer", buffer->name));
        shape[k] = (size_t)self->sizes[size];
        if (!actual || actual[k] == shape[k])
            continue;
        const char *text = self->algorithm->sizes[size].text;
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

static hyc_status check_loops(const hyc_sizing *self) {
    const hyc_algorithm *algorithm = self->algorithm;
    for (int s = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        if (step->kind == HYC_REPEAT && !algorithm->sizes[step->target].varies)
            HYC_RETURN_IF_ERROR(check_size(self, step->target, "a %repeat of", algorithm->name));
        if (step->kind != HYC_RUN)
            continue;
        const hyc_routine *routine = hyc_routine_of(algorithm, step);
        int64_t count = 1;
        for (int k = 0; k < routine->rank; k++) {
            HYC_RETURN_IF_ERROR(check_size(self, routine->bounds[k], "routine", routine->name));
            if (ckd_mul(&count, count, self->sizes[routine->bounds[k]]))
                return hyc_error(HYC_ERROR_ARGUMENT,
                                 "routine '%s': its number of indices overflows", routine->name);
        }
        for (int a = 0; a < routine->access_count && routine->flags & HYC_OVER; a++)
            if (routine->accesses[a].window.before.factor)
                HYC_RETURN_IF_ERROR(check_size(self, routine->accesses[a].window.before.size,
                                               "a halo of routine", routine->name));
    }
    /* Routines see the other sizes by name. */
    for (int s = 0; s < algorithm->size_count; s++)
        if (self->faults[s] && algorithm->sizes[s].rule != HYC_SIZE_PARAMETER)
            return check_size(self, s, "a size of", algorithm->name);
    return HYC_OK;
}

hyc_status hyc_check_sizes(const hyc_sizing *self, size_t *bytes) {
    for (int b = 0; b < self->algorithm->buffer_count; b++)
        HYC_RETURN_IF_ERROR(check_buffer(self, b, &bytes[b]));
    return check_loops(self);
}

hyc_status hyc_check_known_extents(const hyc_sizing *self) {
    const hyc_buffer *buffers = self->algorithm->buffers;
    for (const hyc_buffer *b = buffers; b < buffers + self->algorithm->buffer_count; b++)
        for (int k = 0; k < b->rank; k++)
            if (self->faults[b->extents[k]] != not_given)
                HYC_RETURN_IF_ERROR(check_size(self, b->extents[k], "buffer", b->name));
    return HYC_OK;
}

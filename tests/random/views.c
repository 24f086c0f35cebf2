#include "tests/random/views.h"

#include <string.h>

enum { GAP = 0x5a };

/* Pads, thins, reverses and transposes axes at random. */
static void choose_strides(strided_copy *self, dice *dice) {
    const bool transposes = chance(dice, 20);
    self->bytes = self->element;
    for (int k = 0; k < self->rank; k++) {
        const int axis = transposes ? k : self->rank - 1 - k;
        const size_t stride =
            self->bytes + (chance(dice, k ? 70 : 30) ? self->element * between(dice, 1, 3) : 0);
        const bool reverses = chance(dice, 15);
        self->strides[axis] = reverses ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
        self->first += reverses ? stride * (self->shape[axis] - 1) : 0;
        self->bytes = stride * self->shape[axis];
    }
}

static size_t length_of_copy(const strided_copy *self) {
    size_t count = 1;
    for (int k = 0; k < self->rank; k++)
        count *= self->shape[k];
    return count;
}

static size_t place_of(const strided_copy *self, size_t element) {
    ptrdiff_t place = (ptrdiff_t)self->first;
    for (int k = self->rank - 1; k >= 0; element /= self->shape[k--])
        place += (ptrdiff_t)(element % self->shape[k]) * self->strides[k];
    return place;
}

void open_view(strided_copy *self, dice *dice, const hyc_buffer *buffer, memory_kind kind,
               void *field) {
    *self = (strided_copy){.kind = kind, .element = buffer->type.bytes, .rank = buffer->rank};
    memcpy((void *)&self->dense, field, sizeof self->dense);
    memcpy(self->shape, (char *)field + offsetof(hyc_array, shape), self->rank * sizeof(size_t));
    const size_t count = length_of_copy(self);
    if (count == 0)
        return;
    choose_strides(self, dice);
    char *dense = caller_allocate(PLAIN_MEMORY, count * self->element);
    char *image = memset(caller_allocate(PLAIN_MEMORY, self->bytes), GAP, self->bytes);
    caller_copy(kind, dense, self->dense, count * self->element);
    for (size_t k = 0; k < count; k++)
        memcpy(image + place_of(self, k), dense + k * self->element, self->element);
    self->memory = caller_allocate(kind, self->bytes);
    caller_copy(kind, self->memory, image, self->bytes);
    memcpy(field, (void *)&(char *){self->memory + self->first}, sizeof(char *));
    caller_free(PLAIN_MEMORY, image);
    caller_free(PLAIN_MEMORY, dense);
}

bool close_view(strided_copy *self) {
    if (!self->memory)
        return true;
    const size_t count = length_of_copy(self);
    char *dense = caller_allocate(PLAIN_MEMORY, count * self->element);
    char *image = caller_allocate(PLAIN_MEMORY, self->bytes);
    caller_copy(self->kind, image, self->memory, self->bytes);
    for (size_t k = 0; k < count; k++) {
        memcpy(dense + k * self->element, image + place_of(self, k), self->element);
        memset(image + place_of(self, k), GAP, self->element);
    }
    caller_copy(self->kind, self->dense, dense, count * self->element);
    const bool is_untouched = *image == GAP && memcmp(image, image + 1, self->bytes - 1) == 0;
    caller_free(PLAIN_MEMORY, image);
    caller_free(PLAIN_MEMORY, dense);
    caller_free(self->kind, self->memory);
    self->memory = nullptr;
    return is_untouched;
}

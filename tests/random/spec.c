#include "tests/random/spec.h"

int64_t value_of(extent extent, const sizes *sizes) {
    int64_t n = sizes->n, m = sizes->m, mid = MID_EXPRESSION, width = sizes->params.width;
    int64_t many = sizes->params.many, few = sizes->params.few, some = sizes->params.some;
    int64_t live = sizes->live;
#define VALUE(name, expression) expression,
    return (const int64_t[]){EXTENTS(VALUE)}[extent];
}

int64_t length_of(const shape *shape, const sizes *sizes) {
    int64_t length = 1;
    for (int k = 0; k < shape->rank; k++)
        length *= value_of(shape->extents[k], sizes);
    return length;
}

size_t element_bytes(type type) {
#define SIZE(tag, type, least, greatest) sizeof(type),
    return (const size_t[]){ELEMENT_TYPES(SIZE)}[type];
}

size_t bytes_of(const buffer *buffer, const sizes *sizes) {
    return length_of(&buffer->shape, sizes) * element_bytes(buffer->type);
}

int64_t room_for(const buffer *count, const sizes *sizes) {
    const int64_t capacity = value_of(ROOM, sizes);
    return count->type == TYPE_u16 && capacity > UINT16_MAX ? UINT16_MAX : capacity;
}

const shape *shape_in_body(const buffer *buffer) {
    static const shape live = {1, {LIVE}};
    return buffer->count ? &live : &buffer->shape;
}

view natural_view(const routine *routine, const shape *shape) {
    const struct shape *loop = &routine->loop;
    if (routine->form >= BODY && is_single(shape))
        return SINGLE;
    if (loop->rank == 0 || shape->rank < loop->rank ||
        memcmp(shape->extents, loop->extents, loop->rank * sizeof(extent)) != 0)
        return WHOLE;
    return shape->rank == loop->rank ? ELEMENT : ROW;
}

int element_count(const pattern *pattern) {
    int count = pattern->count;
    for (int axis = 0; axis < MAX_RANK; axis++)
        count *= 2 * pattern->radii[axis] + 1;
    return count;
}

int64_t index_count(const spec *spec, const routine *routine, const sizes *sizes) {
    int64_t count = length_of(&routine->loop, sizes);
    for (int k = 0; routine->form == PLAIN && k < routine->use_count; k++) {
        int64_t length = length_of(&spec->buffers[routine->uses[k].buffer].shape, sizes);
        count = length > count ? length : count;
    }
    return count;
}

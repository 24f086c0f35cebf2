#include "tests/random/arrays.h"

#include "tests/random/job.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum { GUARD = 0xa5 };

void open_arrays(arrays *self) {
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        self->regions[kind] = (struct region){.memory = caller_allocate(kind, REGION_BYTES),
                                              .image = caller_allocate(PLAIN_MEMORY, REGION_BYTES),
                                              .found = caller_allocate(PLAIN_MEMORY, REGION_BYTES)};
}

void close_arrays(arrays *self) {
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++) {
        caller_free(kind, self->regions[kind].memory);
        caller_free(PLAIN_MEMORY, self->regions[kind].image);
        caller_free(PLAIN_MEMORY, self->regions[kind].found);
    }
}

void clear_arrays(arrays *self, dice *dice) {
    memset(self->of, 0, sizeof self->of);
    size_t start = chance(dice, 50) ? 0 : 256 * below(dice, 64);
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        self->regions[kind].start = self->regions[kind].end = start;
}

void add_array(arrays *self, dice *dice, int index, const buffer *buffer, const sizes *sizes,
               memory_kind kind) {
#define ALIGNMENT(tag, type, least, greatest) alignof(type),
    size_t alignment = (const size_t[]){ELEMENT_TYPES(ALIGNMENT)}[buffer->type];
    struct region *region = &self->regions[kind];
    size_t offset = (region->end + GUARD_BYTES + 63) / 64 * 64, bytes = bytes_of(buffer, sizes);
    offset += chance(dice, 50) ? 0 : alignment * between(dice, 1, 7);
    self->of[index] = (array){kind, offset, bytes};

    size_t end = offset + bytes + GUARD_BYTES;
    if (end > REGION_BYTES)
        ck_abort_msg("the arrays outgrew their region");
    memset(region->image + region->end, GUARD, end - region->end);
    region->end = end;
    operand to = {.buffer = *buffer, .data = region->image + offset};
    uint64_t seed = roll(dice);
    for (int64_t j = length_of(&buffer->shape, sizes); j-- > 0;)
        store(&to, j, value_for(&to, mix(mix(seed, j), 0)), false);
    if (buffer->lists)
        store(&to, 0, place(seed, room_for(buffer, sizes) + 1), false);
}

void *address_of(const arrays *self, int index) {
    return self->regions[self->of[index].kind].memory + self->of[index].offset;
}

void *image_of(const arrays *self, int index) {
    return self->regions[self->of[index].kind].image + self->of[index].offset;
}

const void *found_in(const arrays *self, int index) {
    return self->regions[self->of[index].kind].found + self->of[index].offset;
}

static void copy_region(const arrays *self, memory_kind kind, char *to, const char *from) {
    const struct region *region = &self->regions[kind];
    caller_copy(kind, to + region->start, from + region->start, region->end - region->start);
}

void publish_arrays(arrays *self) {
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        copy_region(self, kind, self->regions[kind].memory, self->regions[kind].image);
}

void collect_arrays(arrays *self) {
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        copy_region(self, kind, self->regions[kind].found, self->regions[kind].memory);
}

static const char *describe_byte(const arrays *self, const spec *spec, memory_kind kind,
                                 size_t at) {
    const struct region *region = &self->regions[kind];
    for (int b = 0; b < spec->buffer_count; b++) {
        const array *array = &self->of[b];
        if (array->kind != kind || !array->offset || at + GUARD_BYTES < array->offset ||
            at >= array->offset + array->bytes + GUARD_BYTES)
            continue;
        if (at < array->offset || at >= array->offset + array->bytes)
            return text("the guard at byte %td of b%d was written", at - array->offset, b);
        size_t size = element_bytes(spec->buffers[b].type);
        return text("element %zu of %zu of b%d is wrong: a byte is %02hhx, not %02hhx",
                    (at - array->offset) / size, array->bytes / size, b, region->found[at],
                    region->image[at]);
    }
    return text("byte %zu of %s memory is wrong", at, memory_names[kind]);
}

const char *find_difference(const arrays *self, const spec *spec) {
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++) {
        const struct region *region = &self->regions[kind];
        size_t at = region->start;
        if (memcmp(region->found + at, region->image + at, region->end - at) == 0)
            continue;
        while (region->found[at] == region->image[at])
            at++;
        return describe_byte(self, spec, kind, at);
    }
    return nullptr;
}

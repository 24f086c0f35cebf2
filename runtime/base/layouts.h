/* Where the bytes of a strided array lie. Everything else speaks of the offsets that they would
 * have in a dense one. */
#ifndef HYC_LAYOUTS_H
#define HYC_LAYOUTS_H

#include "base/elements.h"

/* Runs of neighbouring bytes, repeated along some axes, of which the fastest comes first. It has
 * no axis that could be joined to another, so a dense array's is all zeros. */
typedef struct hyc_layout {
    size_t run, rank;
    struct hyc_axis {
        size_t count;
        ptrdiff_t stride;
    } axes[HYC_MAX_RANK];
} hyc_layout;

/* From the array's first element to the byte of this offset. */
HYC_EITHER ptrdiff_t hyc_displacement(const hyc_layout *layout, size_t offset) {
    if (layout->rank == 0)
        return (ptrdiff_t)offset;
    size_t runs = offset / layout->run;
    ptrdiff_t bytes = (ptrdiff_t)(offset - runs * layout->run);
    for (size_t k = 0; k + 1 < layout->rank; k++) {
        bytes += (ptrdiff_t)(runs % layout->axes[k].count) * layout->axes[k].stride;
        runs /= layout->axes[k].count;
    }
    return bytes + (ptrdiff_t)runs * layout->axes[layout->rank - 1].stride;
}

/* An array's bytes from some offset on. */
typedef struct hyc_array_place {
    char *data;
    const hyc_layout *layout;
    size_t offset;
} hyc_array_place;

/* As hyc_move, where at least one end is strided. */
typedef struct hyc_strided_move {
    hyc_array_place to, from;
    size_t bytes;
    uint64_t pattern;
} hyc_strided_move;

static inline char *hyc_address_at(hyc_array_place at) {
    return at.data ? at.data + hyc_displacement(at.layout, at.offset) : nullptr;
}

static inline hyc_strided_move hyc_part_of_move(hyc_strided_move move, size_t first, size_t bytes) {
    move.to.offset += first;
    move.from.offset += first;
    move.bytes = bytes;
    return move;
}

/* The rest is for the host. */
#ifndef __CUDACC__

/* For an array that is not empty. Fails only if some address would overflow. */
bool hyc_make_layout(hyc_layout *layout, size_t element, int rank, const size_t *shape,
                     const ptrdiff_t *strides);

typedef struct hyc_strided_array {
    const void *data;
    size_t bytes; /* of its elements */
    const hyc_layout *layout;
} hyc_strided_array;

/* The addresses from its lowest to just past its highest. */
typedef struct hyc_bounds {
    uintptr_t start, end;
} hyc_bounds;

hyc_bounds hyc_bounds_of(hyc_strided_array array);

/* Both may say yes for intricate layouts that do not. */
bool hyc_arrays_overlap(hyc_strided_array a, hyc_strided_array b);
bool hyc_overlaps_itself(const hyc_layout *layout);

/* `copy` gets the long runs. */
typedef void *hyc_copy_function(void *to, const void *from, size_t bytes);
void hyc_move_strided_on_host(hyc_strided_move move, hyc_copy_function *copy);

#endif
#endif

/* Which bytes of a buffer a range of indices touches. Nothing else in the runtime works that out,
 * so a new way to access a buffer starts here. */
#ifndef HYC_REGIONS_H
#define HYC_REGIONS_H

#include "plan/inputs.h"

/* How the indices of a loop relate to a buffer. */
typedef struct hyc_footprint {
    int buffer;
    size_t bytes;     /* of all of it */
    size_t per_index; /* each index has so many bytes to itself; 0 if any may touch all */
} hyc_footprint;

typedef struct hyc_region {
    size_t offset, bytes;
} hyc_region;

/* The indices of a routine's flattened loop; 1 if it has none. */
static inline int64_t hyc_index_count(const int64_t *sizes, const hyc_routine *routine) {
    int64_t count = 1;
    for (int k = 0; k < routine->rank; k++)
        count *= sizes[routine->bounds[k]];
    return count;
}

/* How many of them a plan runs. */
static inline int64_t hyc_planned_indices(const hyc_plan_inputs *in, const hyc_routine *routine) {
    return in->options.index_count ? in->options.index_count : hyc_index_count(in->sizes, routine);
}

static inline hyc_footprint hyc_whole_footprint(const hyc_plan_inputs *in, int buffer) {
    return (hyc_footprint){buffer, in->bytes[buffer], 0};
}

static inline hyc_footprint hyc_footprint_of(const hyc_plan_inputs *in, const hyc_routine *routine,
                                             const hyc_access *access) {
    hyc_footprint footprint = hyc_whole_footprint(in, access->buffer);
    if (hyc_is_sliced(access->view) && footprint.bytes > 0)
        footprint.per_index = footprint.bytes / hyc_planned_indices(in, routine);
    return footprint;
}

/* What indices [first, first + count) touch. Those past the buffer's end touch nothing. */
static inline hyc_region hyc_region_of(hyc_footprint footprint, int64_t first, int64_t count) {
    if (!footprint.per_index)
        return (hyc_region){0, footprint.bytes};
    size_t offset = hyc_clamp(first * footprint.per_index, 0, footprint.bytes);
    return (hyc_region){offset,
                        hyc_clamp(count * footprint.per_index, 0, footprint.bytes - offset)};
}

#endif

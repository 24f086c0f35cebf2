/* Which bytes of a buffer a range of indices touches. Nothing else in the runtime works that out,
 * so a new way to access a buffer starts here. */
#ifndef HYC_REGIONS_H
#define HYC_REGIONS_H

#include "plan/inputs.h"

/* So many rows on each side of a range's own. */
typedef struct hyc_halo {
    int64_t before, after;
    bool wraps; /* those past one end are the ones at the other */
} hyc_halo;

/* How the indices of a loop relate to a buffer. */
typedef struct hyc_footprint {
    int buffer;
    size_t bytes;       /* of all of it */
    size_t per_index;   /* the bytes of an index's own row; 0 if any index may touch all */
    int scale, divisor; /* unless 0, the own row of index i is scale * i / divisor, and not i */
    hyc_halo halo;
    bool has_total; /* the last index also has the row after its own, as in a scan */
} hyc_footprint;

typedef struct hyc_region {
    size_t offset, bytes;
} hyc_region;

typedef struct hyc_indices {
    int64_t first, count;
} hyc_indices;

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
    return (hyc_footprint){buffer, .bytes = in->bytes[buffer]};
}

hyc_footprint hyc_footprint_of_scan(const hyc_plan_inputs *in, const hyc_routine *routine,
                                    int buffer);

/* Along the flattened loop, where only the view counts. */
static inline hyc_footprint hyc_footprint_of(const hyc_plan_inputs *in, const hyc_routine *routine,
                                             const hyc_access *access) {
    if (access->scans)
        return hyc_footprint_of_scan(in, routine, access->buffer);
    hyc_footprint footprint = hyc_whole_footprint(in, access->buffer);
    if (hyc_is_sliced(access->view) && footprint.bytes > 0)
        footprint.per_index = footprint.bytes / hyc_planned_indices(in, routine);
    return footprint;
}

/* Along the loop's first index, where the window counts too. */
hyc_footprint hyc_row_footprint(const hyc_plan_inputs *in, const hyc_routine *routine,
                                const hyc_access *access);

static inline bool hyc_has_halo(hyc_halo halo) {
    return halo.before > 0 || halo.after > 0;
}

static inline hyc_halo hyc_wider_halo(hyc_halo x, hyc_halo y) {
    return (hyc_halo){x.before > y.before ? x.before : y.before,
                      x.after > y.after ? x.after : y.after, x.wraps || y.wraps};
}

static inline hyc_footprint hyc_with_halo(hyc_footprint footprint, hyc_halo halo) {
    footprint.halo = halo;
    return footprint;
}

/* Whether each index has the same own row in both. */
static inline bool hyc_has_same_rows(hyc_footprint x, hyc_footprint y) {
    return x.bytes == y.bytes && x.per_index == y.per_index && x.scale == y.scale &&
           x.divisor == y.divisor && x.has_total == y.has_total;
}

/* The footprint of a routine that also runs a halo of indices. */
hyc_footprint hyc_widen(hyc_footprint footprint, hyc_halo halo);

/* The least with which slices of so many indices leave out no row. */
hyc_halo hyc_halo_to_cover(hyc_footprint footprint, int64_t indices);

/* Those indices and the halo's, as far as they are among the first `total`. */
hyc_indices hyc_widen_indices(hyc_indices indices, hyc_halo halo, int64_t total);

/* Where an index's own row begins, even if that is outside the buffer. */
static inline int64_t hyc_row_offset(const hyc_footprint *footprint, int64_t index) {
    int64_t row = footprint->scale ? index * footprint->scale / footprint->divisor : index;
    return row * (int64_t)footprint->per_index;
}

/* What indices [first, first + count) touch between the buffer's ends. The rows that a halo finds
 * at the other end are those of the same indices a whole turn further on, or back. */
hyc_region hyc_region_of(hyc_footprint footprint, int64_t first, int64_t count);

/* The most that `count` indices touch, in front of the first one's own row and from there on. */
size_t hyc_bytes_before(hyc_footprint footprint);
size_t hyc_bytes_from(hyc_footprint footprint, int64_t count);

#endif

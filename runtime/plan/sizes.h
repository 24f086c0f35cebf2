/* Works out and checks the sizes of a call, from its parameters and the shapes of its arrays. */
#ifndef HYC_SIZES_H
#define HYC_SIZES_H

#include "plan/flow.h"

typedef struct hyc_sizing {
    const hyc_algorithm *algorithm;
    const void *params;
    const size_t **shapes; /* by buffer: of the caller's array or of written state; else null */
    int64_t *sizes;        /* the results, by size */
    const char **faults;   /* by size: why it has no value, or null */
} hyc_sizing;

/* Gives each size its value or its fault. A fault is an error only where the size is used. */
void hyc_evaluate_sizes(const hyc_sizing *sizing);

/* After that: checks the extents that the shapes determine. */
hyc_status hyc_check_known_extents(const hyc_sizing *sizing);

/* Or checks everything, and gives each buffer's bytes. */
hyc_status hyc_check_sizes(const hyc_sizing *sizing, size_t *bytes);

/* Of a size that is made of two others; HYC_NO_VALUE if it has none. */
int64_t hyc_value_of_size(const hyc_size *size, const int64_t *sizes);

/* Fills `replaced` with the sizes as a variant's functions see them. */
void hyc_replace_sizes(const hyc_algorithm *algorithm, const hyc_routine *variant,
                       const int64_t *sizes, int64_t *replaced);

/* Gives the sizes that are made of rounds their values. */
void hyc_derive_sizes(const hyc_algorithm *algorithm, const hyc_flow *flow, int64_t *sizes);

/* Checks the sizes that a %repeat or a condition is about to use. */
hyc_status hyc_check_step_sizes(const hyc_algorithm *algorithm, const hyc_step *step,
                                const int64_t *sizes);

/* False if the product exceeds what can be addressed. */
bool hyc_shape_bytes(const hyc_buffer *buffer, const size_t *shape, size_t *bytes);

#endif

/* The last bits of a floating-point sum depend on how its loop is sliced, and that on where its
 * operands lie. A section finds them elsewhere than the whole order would. So that it gives the
 * same bits, it inherits the slices of its sums from the whole order's plans. */
#ifndef HYC_SUMS_H
#define HYC_SUMS_H

#include "plan/cache.h"

/* Whether some step has a floating-point sum or scan. */
bool hyc_has_rounded_sums(const hyc_algorithm *algorithm);

/* Fills in a table like the inputs' `sum_slices`, which starts as zeros. Gives false if sections
 * could not repeat these plans' sums by it. */
bool hyc_find_sum_slices(const hyc_plan_cache *whole, int64_t *slices);

/* What the inputs' table has for a sum among steps [first, end), or 0. */
int64_t hyc_inherited_slices(const hyc_plan_cache *cache, int first, int end);

#endif

/* A stable radix sort of pairs on all of a routine's threads. */
#ifndef HYC_PAIRS_H
#define HYC_PAIRS_H

#include "exec/sort/radix.h"

/* `spare` has room for as many pairs. A value has 0, 4 or 8 bytes. */
hyc_status hyc_sort_pairs(hyc_call *call, hyc_type key, size_t value_bytes, hyc_pairs pairs,
                          hyc_pairs spare, size_t length);

/* How many tasks are worth having for so many rows. */
int hyc_sorting_tasks(const hyc_call *call, size_t length);

#endif

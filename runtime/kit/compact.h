/* Removes marked elements on the CPU, as a body's append would: on all threads, in one pass. */
#ifndef HYC_COMPACT_H
#define HYC_COMPACT_H

#include <hycuda/utilities.h>

/* Copies the elements whose mark is 0, in order, and gives their number. `to` may be from.data. */
int64_t hyc_compact(hyc_context context, hyc_span from, const uint8_t *marks, void *to);

#endif

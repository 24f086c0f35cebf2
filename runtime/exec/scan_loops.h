/* The two passes of a scan over a slice's terms, for each type of element. */
#ifndef HYC_SCAN_LOOPS_H
#define HYC_SCAN_LOOPS_H

#include <hycuda/algorithm.h>

typedef struct hyc_scan_loops {
    hyc_sum (*sum)(const void *terms, int64_t count);
    /* Replaces each term by the sum before it. With `has_total`, one more element gets that of all.
     */
    void (*scan)(void *terms, int64_t count, hyc_sum before, bool has_total);
} hyc_scan_loops;

hyc_scan_loops hyc_scan_loops_for(hyc_type type);

#endif

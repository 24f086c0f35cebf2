/* Workloads, each in spellings that do the same arithmetic and so should take the same time. */
#ifndef BENCH_SPELLINGS_WORKLOADS_H
#define BENCH_SPELLINGS_WORKLOADS_H

#include <hycuda/algorithm.h>

enum { MOST_SPELLINGS = 6, MOST_FLOATS = 3 << 23 };

/* Every spec has these parameters, one input and one output, both of floats. */
typedef struct spelling_params {
    int spelling, size;
} spelling_params;

typedef struct spelling {
    const char *name;
    spelling_params params;
    size_t in[2], out[2]; /* extents; 0 where there is no second */
} spelling;

typedef struct workload {
    const char *name;
    const hyc_algorithm *algorithm;
    spelling spellings[MOST_SPELLINGS + 1]; /* up to one without a name */
} workload;

extern const workload workloads[]; /* likewise */

#endif

/* Times the contenders of one row in turns, checks their answers and reports them. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "job.h"

enum { MOST_ENTRIES = 8 };

typedef enum part {
    HYCUDA,
    PEER,     /* the fastest of them is the one to beat */
    YARDSTICK /* shown, and met only by targets that name it */
} part;

/* The circumstances of each timed call. */
typedef enum occasion {
    STEADY,
    CREATION,   /* not a call at all, but making the instance */
    FIRST_CALL, /* making the instance, and its first call */
    AFTER_IDLE, /* of 10 ms */
    NEW_SIZE,   /* between n / 2 and n */
    NEW_PAGES,  /* the output has never been touched */
    THIRD_CALL, /* of a new instance */
    FEW_SIZES   /* n, n - 1 and n - 2 in turn */
} occasion;

typedef struct entry {
    const contender *who; /* NULL: not in this build */
    part part;
    double target;       /* the speed to reach, as a multiple of the other's; 0 for none */
    const char *against; /* the other's name; default: the best peer */
    const char *policy;  /* default: the row's */
    const char *name;    /* default: the contender's */
    bool streams;        /* it needs no whole buffer on the GPU */
    occasion occasion;   /* default: the row's */
    hyc_options options;
} entry;

typedef struct row {
    job work;
    const char *policy; /* default: "gpu" */
    const char *note;   /* ends the row's name */
    occasion occasion;
    int batch;                   /* calls to a reading of the clock, if they are very short */
    double bytes_moved;          /* if not 0, report a rate and not a time */
    double most_overhead;        /* if not 0, seconds that hycuda may take beyond the best peer */
    int busy_cores;              /* that other programs hold meanwhile */
    bool reports_memory;         /* what hycuda holds beyond the buffers */
    entry entries[MOST_ENTRIES]; /* hycuda's first */
} row;

/* Seconds of timed calls that each contender gets in a row. */
extern double patience;

void measure(row spec);

double now(void);
double median(double *values, size_t count);

#endif

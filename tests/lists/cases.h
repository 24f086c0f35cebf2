/* What picks.hycuda shares with its tests. */
#ifndef TESTS_LISTS_CASES_H
#define TESTS_LISTS_CASES_H

/* The values of its parameter `which`. Those from FAULTY on may fail. */
enum {
    FILTER,
    REFILTER,
    AGAIN,
    KEEP,
    RAGGED,
    TRIANGLE,
    FRONTIER,
    SEARCH,
    PEAKS,
    ROWS,
    BY_HAND,
    RECORDS,
    FAULTY,
    RECOUNT,
    HISTORY
};

enum { BUCKETS = 4 };

typedef struct record {
    int value, place, unused[7]; /* too many bytes for the GPU to stage */
} record;

#endif

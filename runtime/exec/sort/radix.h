/* The loops of the CPU's radix sort, for each type of key and width of value. */
#ifndef HYC_RADIX_H
#define HYC_RADIX_H

#include <hycuda/algorithm.h>

/* Keys, and beside them values that move with them. */
typedef struct hyc_pairs {
    char *keys, *values;
} hyc_pairs;

/* A key's rank is an unsigned number in the keys' order. Equal keys have equal ranks. */
typedef struct hyc_ranks {
    uint64_t least, most;
} hyc_ranks;

/* Of a rank among these: (rank - ranks.least) >> shift & mask. */
typedef struct hyc_digit {
    hyc_ranks ranks;
    uint64_t mask;
    int shift;
} hyc_digit;

typedef struct hyc_radix_loops {
    hyc_ranks (*measure)(const char *keys, size_t length);

    /* Adds to the count of each digit. */
    void (*count)(const char *keys, size_t length, hyc_digit digit, size_t *counts);

    /* Where the first run of several keys with one digit starts, or else the last key. `length`
     * becomes that of the run. */
    size_t (*find_run)(const char *keys, size_t *length, hyc_digit digit);

    /* Moves each pair to its digit's next place. */
    void (*scatter)(hyc_pairs from, size_t length, hyc_digit digit, size_t *places, hyc_pairs to);

    /* Sorts by insertion. */
    void (*insert)(hyc_pairs pairs, size_t length);
} hyc_radix_loops;

/* A value has 0, 4 or 8 bytes. */
const hyc_radix_loops *hyc_radix_loops_for(hyc_type key, size_t value_bytes);

#endif

/* Decides whether a subscript that has tests, remainders or locals is a tap under an edge rule. */
#ifndef GENERATOR_ANALYSIS_FORMULAS_H
#define GENERATOR_ANALYSIS_FORMULAS_H

#include "generator/analysis/reading.h"

typedef struct formula_reader {
    analysis *a;
    const code *body;
    const bool *declares; /* by token */
    counter_list counters;
    bool has_no_macros; /* so its tokens show all that happens to its locals and pointers */
} formula_reader;

/* The subscript is what `rule` makes of the index plus something from `least` to `most`. Under
 * HYC_EDGE_FAIL it is just that sum. */
typedef struct tap_formula {
    hyc_edge rule;
    int least, most;
    const counter *counter;  /* that takes it from the one to the other; or null */
    const char *extent_name; /* null if it does not name that */
} tap_formula;

/* For the body of the routine that has been entered. */
formula_reader start_formulas(analysis *a, const code *body);

/* Of the subscript in the brackets at `open`, for that index and the size `extent`. */
bool read_tap_formula(const formula_reader *reader, int open, int index, int extent,
                      tap_formula *tap);

#endif

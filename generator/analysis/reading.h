/* Reads sums of multiples of indices, sizes and loop counters from a body's tokens. */
#ifndef GENERATOR_ANALYSIS_READING_H
#define GENERATOR_ANALYSIS_READING_H

#include "generator/analysis/code.h"
#include "generator/analysis/forms.h"

/* What was read. The two forms differ only if it has a counter. */
typedef struct reading {
    form least, most;
    const char **names; /* all that it relies on */
    int name_count;
} reading;

/* The variable of a `for` in the body that only its heading changes. */
typedef struct counter {
    model_counter loop;
    reading values;
    bool used; /* some subscript was read with it */
} counter;

typedef struct counter_list {
    counter *items;
    int count, tried;
} counter_list;

/* Of the tokens [first, end), with the locals that are in scope there. */
reading read_tokens(analysis *a, const code *body, const counter_list *counters, int first,
                    int end);

/* The `i` or `s * i` with which those tokens start, if nothing but a sum follows it. */
form read_leading_term(analysis *a, const code *body, int first, int end);

/* Adds the counter of the `for` at `place`, if it has one. `declares` is by token. */
void read_counter(analysis *a, const code *body, counter_list *counters, int place,
                  const bool *declares);

/* The counter that the token at `place` names, or null. */
const counter *counter_at(const counter_list *counters, const code *body, int place);

/* Notes that a subscript relies on this one of a reading's names, and says whether it is a
 * counter's. */
bool rely_on(counter_list *counters, const char *name);

#endif

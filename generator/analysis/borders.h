/* Finds a body's border tests: comparisons of an index with an end of its axis. */
#ifndef GENERATOR_ANALYSIS_BORDERS_H
#define GENERATOR_ANALYSIS_BORDERS_H

#include "generator/analysis/reading.h"

/* For a routine that is in scope, and whose accesses are settled. `extents` is by index. */
model_borders find_borders(analysis *a, int routine, const code *body, const counter_list *counters,
                           const int *extents);

#endif

/* Finds a loop in a body that the CPU can run for several indices in lockstep. */
#ifndef GENERATOR_ANALYSIS_LOCKSTEP_H
#define GENERATOR_ANALYSIS_LOCKSTEP_H

#include "generator/analysis/code.h"
#include "generator/lockstep_model.h"

/* For a routine that is in scope, and whose accesses are settled. `declares` is by token. It gives
 * null if there is no such loop, or if its reads would not be side by side in vectors. */
const model_lockstep *find_lockstep(analysis *a, int routine, const code *body,
                                    const bool *declares);

#endif

/* Finds the loops of a body that only fold, such as `for (...) sums[label][d] += x[i][d];`. Their
 * rounds may run in any order and on any thread; <hycuda/loops/joint.cuh> says what that gains. */
#ifndef GENERATOR_ANALYSIS_JOINT_LOOPS_H
#define GENERATOR_ANALYSIS_JOINT_LOOPS_H

#include "generator/analysis/subscripts.h"

/* Sets the routine's `joint_loops`, once its accesses are settled. `declares` is by token. */
void find_joint_loops(const body_uses *found, const bool *declares);

#endif

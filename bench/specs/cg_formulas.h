/* The arithmetic that the CPU and GPU routines share. */
#ifndef BENCH_CG_FORMULAS_H
#define BENCH_CG_FORMULAS_H

#include "cg_replay_routines.h"

#include <hycuda/kernel.h>

/* A denominator is positive until the residual vanishes, or the matrix proves not to be definite.
 */
static inline HYC_CALLABLE double ratio(double above, double below) {
    return below > 0 ? above / below : 0;
}

/* Each of these does row i, and returns its term of the routine's dot product. */
static inline HYC_CALLABLE double multiply_row(const cg_replay_multiply_Args *a, int64_t i) {
    double sum = 0;
    for (int k = a->starts[i]; k < a->starts[i + 1]; k++)
        sum += a->values[k] * a->p[a->columns[k]];
    a->q[i] = sum;
    return a->p[i] * sum;
}

static inline HYC_CALLABLE double advance_row(const cg_replay_advance_Args *a, int64_t i) {
    double step = ratio(*a->rr, *a->pq);
    a->x[i] += step * a->p[i];
    a->r[i] -= step * a->q[i];
    return a->r[i] * a->r[i];
}

static inline HYC_CALLABLE void turn_row(const cg_replay_turn_Args *a, int64_t i) {
    a->p[i] = a->r[i] + ratio(*a->rr_next, *a->rr) * a->p[i];
}

static inline HYC_CALLABLE void judge_iteration(const cg_replay_judge_Args *a) {
    double goal = a->params.tolerance * a->params.tolerance * *a->bb;
    *a->done = !(*a->rr_next > goal && *a->pq > 0);
    *a->rr = *a->rr_next;
    *a->iterations += 1;
}

#endif

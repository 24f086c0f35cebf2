/* The loops of the CPU's hand-written routines and peers. */
#ifndef BENCH_CPU_LOOPS_H
#define BENCH_CPU_LOOPS_H

#include "arithmetic.h"

/* Shorter loops are done before a team of threads has started. */
enum { WORTH_THREADS = 1 << 16, BLOCK = 1024 };

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and statements

/* OpenMP's `if` clause still costs a call into its runtime, so the loop is written twice. */
#define FOR_EACH(i, n, statement)                                                                  \
    if (n < WORTH_THREADS) {                                                                       \
        _Pragma("omp simd")                                                                        \
        for (int64_t i = 0; i < n; i++) statement;                                                 \
    } else {                                                                                       \
        _Pragma("omp parallel for simd")                                                           \
        for (int64_t i = 0; i < n; i++) statement;                                                 \
    }

/* Stores the sum of a term: in floats within each block, and in doubles over the blocks. */
#define SUM_EACH(i, n, term, total)                                                                \
    double whole = 0;                                                                              \
    if (n < WORTH_THREADS) {                                                                       \
        SUM_BLOCKS(i, n, term)                                                                     \
    } else {                                                                                       \
        _Pragma("omp parallel for reduction(+ : whole)")                                           \
        SUM_BLOCKS(i, n, term)                                                                     \
    }                                                                                              \
    *(total) = (float)whole

#define SUM_BLOCKS(i, n, term)                                                                     \
    for (int64_t first = 0; first < n; first += BLOCK) {                                           \
        int64_t end = hyc_min(first + BLOCK, n);                                                   \
        float part = 0;                                                                            \
        _Pragma("omp simd reduction(+ : part)")                                                    \
        for (int64_t i = first; i < end; i++) part += term;                                        \
        whole += part;                                                                             \
    }

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/* Routines that peers call too. */
void shift(const float *x, float *t, int64_t n);
void square(const float *t, float *y, int64_t n);
void pause_then_set(float *x);

#endif

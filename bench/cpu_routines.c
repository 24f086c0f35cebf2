/* The specs' hand-written routines for the CPU. */
#include "cpu_loops.h"

#include <omp.h>

static void scale_both(const float *a, const float *b, float *big_a, float *big_b, int64_t n) {
    FOR_EACH(i, n, (big_a[i] = enlarged(a[i]), big_b[i] = enlarged(b[i])))
}

static void add(const float *a, const float *b, float *c, int64_t n) {
    FOR_EACH(i, n, c[i] = a[i] + b[i])
}

static void scale(float *c, int64_t n) {
    FOR_EACH(i, n, c[i] = reduced(c[i]))
}

static void sum(const float *c, float *total, int64_t n) {
    SUM_EACH(i, n, c[i], total);
}

void shift(const float *x, float *t, int64_t n) {
    FOR_EACH(i, n, t[i] = shifted(x[i]))
}

void square(const float *t, float *y, int64_t n) {
    FOR_EACH(i, n, y[i] = t[i] * t[i])
}

static void smooth(const float *from, float *to, int64_t n) {
    FOR_EACH(i, n, to[i] = smoothed(from, i, n))
}

static void judge(int *count, int *done) {
    *done = finished(count);
}

void pause_then_set(float *x) {
    for (double end = omp_get_wtime() + PAUSE_NANOSECONDS * 1e-9; omp_get_wtime() < end;)
        continue;
    *x = 1;
}

#define STUB(P, routine, function, ...)                                                            \
    hyc_status P##_##routine##_cpu(const P##_##routine##_Args *a, hyc_call *call) {                \
        (void)call;                                                                                \
        function(__VA_ARGS__);                                                                     \
        return HYC_OK;                                                                             \
    }
#include "stubs.h"

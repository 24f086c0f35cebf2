/* The peers on the CPU. */
#include "contenders.h"
#include "cpu_loops.h"

#include <string.h>

/* Defines a contender that has no state. */
#define PEER(variable, label)                                                                      \
    static void run_##variable(const job *work);                                                   \
    static void call_##variable(void *state, const job *work) {                                    \
        (void)state;                                                                               \
        run_##variable(work);                                                                      \
    }                                                                                              \
    const contender variable = {label, .call = call_##variable};                                   \
    static void run_##variable(const job *work)

PEER(vectors_openmp, "OpenMP") {
    const float *a = work->in[0], *b = work->in[1];
    int64_t n = work->n;
    SUM_EACH(i, n, reduced(enlarged(a[i]) + enlarged(b[i])), (float *)work->out);
}

PEER(stream_openmp, "OpenMP") {
    const float *x = work->in[0];
    float *y = work->out;
    int64_t n = work->n;
    FOR_EACH(i, n, y[i] = shifted(x[i]) * shifted(x[i]))
}

PEER(stream_direct, "routines alone") {
    shift(work->in[0], work->out, work->n);
    square(work->out, work->out, work->n);
}

PEER(one_pause, "one routine") {
    float *out = work->out;
    pause_then_set(out);
    out[1] = out[0];
}

PEER(memcpy_one_thread, "one thread") {
    memcpy(work->out, work->in[0], output_bytes(work));
}

PEER(memcpy_all_threads, "all threads") {
    const size_t piece = 1 << 20, bytes = output_bytes(work);
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += piece)
        memcpy((char *)work->out + at, (char *)work->in[0] + at, hyc_min(piece, bytes - at));
}

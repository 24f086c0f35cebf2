/* Calls of the spec that the tests share. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "ledger.h"
#include "tests/contexts/cuda/mock.h"
#include "tests/support/support.h"

/* LARGE arrays cross through memory that the back end registers. */
enum { SMALL = 64, LARGE = 1 << 21 };

extern float amounts[LARGE], totals[LARGE];

/* The call succeeds, and leaves the thread with the context that it had. */
#define assert_ok_in_place(call)                                                                   \
    do {                                                                                           \
        int gpu_before = current_gpu();                                                            \
        assert_ok(call);                                                                           \
        ck_assert_int_eq(current_gpu(), gpu_before);                                               \
    } while (0)

/* Both routines run on the GPU; `gpu` is for the options. */
ledger *create_on(int gpu);
void destroy_in_place(ledger *self);

hyc_status process(ledger *self, size_t n);

/* Repeats a call on arrays of SMALL elements until it launches a graph on this GPU. */
void repeat_until_graph(ledger *self, int gpu, const float *in, float *out);

/* In ledger_gpu.cu. */
hyc_status launch_with_shared_memory(size_t bytes);

#endif

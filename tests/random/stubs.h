/* What the writer's C file and the tests have of each other. */
#ifndef TESTS_RANDOM_STUBS_H
#define TESTS_RANDOM_STUBS_H

#include "tests/random/spec.h"

#include <hycuda/algorithm.h>

/* The specs that make built, in the order of their seeds. */
typedef struct built_spec {
    int seed;
    const hyc_algorithm *algorithm;
} built_spec;

extern const built_spec built_specs[];
extern const int built_spec_count;

/* An instance's `user` pointer. */
typedef struct witness {
    const spec *spec;
    int failing_routine; /* from 1; it fails on the slice that has its last index */
    journal log;
} witness;

/* Every stub is a call of this. `slice` is the value that the size of an %over arrived with. */
hyc_status run_stub(hyc_device device, int routine, void *const *data, sizes sizes, int64_t slice,
                    hyc_call *call);

#endif

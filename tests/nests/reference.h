/* The plain loops for the random nests. writer/main.c writes both. */
#ifndef TESTS_NESTS_REFERENCE_H
#define TESTS_NESTS_REFERENCE_H

#include "invented.h"

/* Makes all the arrays of a call with these sizes, and computes the outputs. */
void expect_invented(invented_Input *in, invented_Output *out, int64_t a, int64_t b, int64_t c,
                     int64_t d);

#endif

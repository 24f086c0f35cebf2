/* A type and a helper for signals.hycuda. */
#ifndef TESTS_NUMBERS_SIGNALS_HELPERS_H
#define TESTS_NUMBERS_SIGNALS_HELPERS_H

#include <hycuda/complex.h>

typedef hyc_cfloat phasor;

static inline HYC_CALLABLE hyc_cdouble turn(hyc_cdouble z) {
    return hyc_complex(-cimag(z), creal(z)) * exp(z - z);
}

#endif

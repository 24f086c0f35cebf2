/* Helpers whose plain C would mean something else in CUDA C++. */
#ifndef TESTS_LOOPS_HELPERS_H
#define TESTS_LOOPS_HELPERS_H

#include <hycuda/kernel.h>
#include <math.h>
#include <stdlib.h>

struct moment {
    float square;
    int count;
};

struct precise {
    char tag;
    long double values[2];
};

typedef float _Complex phase;

enum { QUESTIONS = 15 };

/* `x` is -0.75f, `four` is 4 and `huge` is -INFINITY, which the compiler must not know. */
#define ANSWER_ALL(answers, x, four, huge)                                                         \
    do {                                                                                           \
        float whole;                                                                               \
        double sine, cosine;                                                                       \
        int quotient;                                                                              \
        (answers)[0] = abs(x);                                                                     \
        (answers)[1] = (double)abs((four) * -5000000000);                                          \
        (answers)[2] = sizeof sqrt(x);                                                             \
        (answers)[3] = sqrt(four);                                                                 \
        (answers)[4] = fmax(x, 0);                                                                 \
        (answers)[5] = fmin(x, 1.0);                                                               \
        (answers)[6] = pow(x, four);                                                               \
        (answers)[7] = isinf(huge);                                                                \
        (answers)[8] = signbit(x);                                                                 \
        (answers)[9] = modf((x) - 2, &whole);                                                      \
        (answers)[10] = whole;                                                                     \
        (answers)[11] = sizeof remquo(x, x, &quotient);                                            \
        (answers)[12] = fma(x, four, 1);                                                           \
        (answers)[13] = isnan((huge) - (huge)) + isfinite(x);                                      \
        sincos(x, &sine, &cosine);                                                                 \
        (answers)[14] = sine - 2 * cosine;                                                         \
    } while (0)

static inline HYC_CALLABLE void answer_all(double *answers, float x, int four, float huge) {
    ANSWER_ALL(answers, x, four, huge); /* NOLINT(performance-type-promotion-in-math-fn) */
}

/* For the host alone, so it may use what the GPU lacks. */
#ifndef __CUDACC__
static inline double on_the_host(phase z, const struct precise *p) {
    const long double sum = p->values[0] + p->values[1];
    return (double)sum + (z * (float _Complex)2 == z);
}
#endif

#endif

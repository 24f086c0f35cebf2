#ifndef TESTS_LOOPS_GANGS_HELPERS_H
#define TESTS_LOOPS_GANGS_HELPERS_H

/* It returns before its loop, within it and after it. */
static inline int collatz(unsigned n, const int most) {
    if (n == 0)
        return -1;
    unsigned peak = n;
    for (int i = 0; i < most; i++) {
        if (n == 1)
            return i;
        n = n % 2 ? 3 * n + 1 : n / 2;
        peak = n > peak ? n : peak;
    }
    return (int)peak;
}

#define STIR(sum, g, rounds)                                                                       \
    do {                                                                                           \
        const uint32_t factor = 3;                                                                 \
        for (int k = 0; k < (rounds); k++)                                                         \
            (sum) = factor * (sum) + hyc_rng_bits(&(g)) + k;                                       \
    } while (0)

#endif

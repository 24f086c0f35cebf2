/* The hand-written routine of picks.hycuda, for either device. */
#ifndef TESTS_LISTS_BY_HAND_H
#define TESTS_LISTS_BY_HAND_H

#include "picks_routines.h"

#include <hycuda/kernel.h>

static inline HYC_CALLABLE void pick_evens(const picks_evens_Args *a) {
    int64_t count = 0;
    for (int64_t i = 0; i < a->n; i++)
        if (a->x[i] % 2 == 0 && count++ < a->room)
            a->own[count - 1] = a->x[i];
    *a->owned = a->params.fault ? a->params.fault : count;
}

#endif

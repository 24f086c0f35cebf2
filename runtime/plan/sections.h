/* Cuts an order into sections that can work on different calls at once. Each is an algorithm of
 * its own, whose callers' arrays are the buffers that it gets from earlier sections or leaves for
 * later ones. Buffers, sizes and routines keep their numbers. */
#ifndef HYC_SECTIONS_H
#define HYC_SECTIONS_H

#include "plan/flow.h"

enum { HYC_MAX_SECTIONS = 8 };

typedef struct hyc_section {
    hyc_algorithm algorithm;
    int first; /* among the whole order's steps */
    bool uses_gpu;
    bool asserts;    /* some body on the GPU may fail */
    hyc_side *sides; /* by buffer: of the first routine here that has it */
} hyc_section;

/* Each state buffer and each hand-written routine is in only one section. Gives their number. */
int hyc_cut_order(const hyc_algorithm *algorithm, const hyc_flow *flow, const hyc_side *sides,
                  hyc_section *sections, hyc_arena *arena);

#endif

/* A trial runs an algorithm, or some of its steps, and leaves no trace. It has an executor of its
 * own, in which the routines that write no buffer do nothing. */
#ifndef HYC_TRIAL_H
#define HYC_TRIAL_H

#include "tools/subject.h"

enum { HYC_SPARE_SIZES = 2 };

typedef struct hyc_trial {
    hyc_algorithm algorithm;
    hyc_buffer *buffers;
    hyc_step *steps;
    hyc_arguments arguments; /* the subject's sizes and the spares, its parameters, and no arrays */
    hyc_executor *ex;
} hyc_trial;

/* Copies the subject's tables, with steps [first, end). They may be edited until the caller creates
 * the executor. */
void hyc_describe_trial(hyc_trial *trial, const hyc_subject *subject, hyc_arena *arena, int first,
                        int end);

#endif

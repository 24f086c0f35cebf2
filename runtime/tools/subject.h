/* What the tools work on: an instance's executor, with the arguments of a call about to be made. */
#ifndef HYC_SUBJECT_H
#define HYC_SUBJECT_H

#include "base/team.h"
#include "exec/executor.h"

typedef struct hyc_subject {
    hyc_environment *env;
    const hyc_algorithm *algorithm;
    hyc_executor *ex;
    hyc_arguments arguments;
    hyc_device *policy;      /* by routine; never HYC_DEFAULT */
    bool has_auto;           /* some routine's is HYC_AUTO */
    struct hyc_auto *learnt; /* null until `auto` or a tool needs it */
} hyc_subject;

/* Copies what an input or state buffer holds when the call begins, to memory of any kind. */
static inline hyc_status hyc_fetch_initial(const hyc_subject *subject, int buffer, void *to) {
    if (subject->algorithm->buffers[buffer].role == HYC_STATE)
        return hyc_load_state(subject->ex, buffer, to, subject->arguments.bytes[buffer]);
    return hyc_gather(subject->env, to, hyc_array_of(&subject->arguments, buffer));
}

#endif

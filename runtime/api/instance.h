/* What stands behind the handle that users hold. */
#ifndef HYC_INSTANCE_H
#define HYC_INSTANCE_H

#include "plan/sizes.h"
#include "tools/report.h"
#include "tools/subject.h"

struct hyc_instance {
    hyc_environment env;
    hyc_subject subject;
    hyc_arena arena;
    void *params;
    bool verifies;

    hyc_sizing sizing;
    size_t (*shapes)[HYC_MAX_RANK]; /* by buffer: of the latest array, or of written state */
    int *by_address;                /* the callers' buffers */

    /* Every call writes what follows, so it lies apart from what the team's threads read. */
    bool sized; /* the sizes are those of the shapes and the parameters */
    _Atomic bool in_call;
    hyc_reporter reporter;
    hyc_stats stats;
};

#define HYC_REQUIRE_INSTANCE(self)                                                                 \
    do {                                                                                           \
        if (!(self) || (self)->in_call)                                                            \
            return hyc_error(HYC_ERROR_ARGUMENT, "the instance is %s",                             \
                             (self) ? "already in a call" : "NULL");                               \
    } while (0)

/* bind.c: checks a call's arrays, and sets the subject's arguments from them. */
hyc_status hyc_bind(hyc_instance *self, const void *in, const void *out);
/* Sizes and bytes alone, for an algorithm whose sizes no array gives. */
hyc_status hyc_bind_static(hyc_instance *self);

/* state.c */
hyc_status hyc_check_state(const hyc_instance *self, int buffer);
void hyc_note_state_shapes(hyc_instance *self); /* after a call */

#endif

/* Where the shares of a nest on the CPU put what they append. The first share appends to the lists.
 * Each other has sinks of its own, which follow in order when all have run. */
#ifndef HYC_SHARE_SINKS_H
#define HYC_SHARE_SINKS_H

#include <hycuda/nests/share.h>

typedef struct hyc_share_sinks {
    const hyc_frame *frame;
    hyc_sink *all; /* by share, then as in the frame; null if the frame's own serve */
    int shares;
    int copiers; /* tasks that join them */
} hyc_share_sinks;

hyc_status hyc_open_sinks(hyc_share_sinks *sinks, const hyc_frame *frame, int shares,
                          hyc_call *call);

void hyc_run_with_sinks(const hyc_share_sinks *sinks, int number, const hyc_nest_job *job,
                        hyc_nest_share share);

/* `status` is that of the shares. */
hyc_status hyc_close_sinks(hyc_share_sinks *sinks, hyc_call *call, hyc_status status);

#endif

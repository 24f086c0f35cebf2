/* For nests and sweeps on the CPU, which share their work among the threads by themselves. */
#ifndef HYC_SHARES_H
#define HYC_SHARES_H

#include "base/limits.h"

#include <hycuda/nests/share.h>

/* The k-th of `count` parts, which differ by at most a grain. The first is the longest. */
hyc_nest_range hyc_part_of(hyc_nest_range range, int grain, uint64_t k, uint64_t count);

const hyc_limits *hyc_limits_of(const hyc_call *call);

/* Whether the call may be given up, so that it should be cut finely; and whether it has been. */
bool hyc_stops_soon(const hyc_call *call);
bool hyc_has_stopped(hyc_call *call);

/* Whether a point of the routine may take any time. */
bool hyc_may_loop(const hyc_call *call);

/* As hyc_run_tasks, but on one thread while the routine's tasks turn out to be brief. */
hyc_status hyc_run_measured_tasks(hyc_call *call, int count, void (*run)(void *, int),
                                  void *shared);

#endif

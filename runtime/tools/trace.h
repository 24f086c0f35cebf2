/* HYCUDA_TRACE: one file in Chrome's trace format, shared by every copy of the runtime that has it
 * open. It is complete JSON after every call. */
#ifndef HYC_TRACE_H
#define HYC_TRACE_H

#include "tools/timeline.h"

/* Gives the instance its number in the trace, from 1. */
hyc_status hyc_trace_join(const hyc_instance *self, int *number);

void hyc_trace_span(const hyc_instance *self, const hyc_span *span);
hyc_status hyc_trace_call(const hyc_instance *self, double start, double end);

#endif

/* The graphs of traces. */
#ifndef HYC_TRACE_GRAPHS_H
#define HYC_TRACE_GRAPHS_H

#include "exec/history.h"

/* Records the trace that has just been laid out. After a failure the graph is refused. */
void hyc_record_trace(hyc_call_state *call, const hyc_trace *trace, hyc_graph *graph, bool early);

/* Runs the graph of an equal trace, and moves the call's position to the exit that it takes.
 * `times` is 1 unless it has gates. */
hyc_status hyc_replay_trace(hyc_call_state *call, const hyc_trace *trace, const hyc_graph *graph,
                            int64_t times);

#endif

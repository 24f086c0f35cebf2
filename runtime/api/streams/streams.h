/* What an instance's functions ask of its calls in flight. Its stream is made by the first submit.
 */
#ifndef HYC_STREAMS_H
#define HYC_STREAMS_H

#include "base/rules.h"

typedef struct hyc_stream_state hyc_stream_state;

/* stream.c */
hyc_status hyc_open_stream(hyc_instance *self);
void hyc_close_stream(hyc_stream_state *stream);
/* Waits for all calls, and brings the instance up to date with them. Until then its executor, its
 * parameters and its shapes are not the caller's to touch. */
void hyc_settle_stream(hyc_stream_state *stream);
bool hyc_is_settled(const hyc_stream_state *stream);
hyc_instance *hyc_front_of(hyc_stream_state *stream);
void hyc_cancel_stream(hyc_stream_state *stream); /* safe in a signal handler */

/* These require it to be settled. The report says whether there was anything to print. */
void hyc_drop_stations(hyc_stream_state *stream);
void hyc_drop_station_handles(hyc_stream_state *stream);
uint64_t hyc_held_by_stream(const hyc_stream_state *stream, hyc_memory memory);
bool hyc_report_stream(FILE *file, hyc_stream_state *stream);

/* tickets.c: the first failure that nobody has collected. All then count as collected. */
hyc_status hyc_collect_failures(hyc_stream_state *stream);

/* stations.c: whether this thread is one of its stations. */
bool hyc_is_station_of(const hyc_stream_state *stream);

#endif

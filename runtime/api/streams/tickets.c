/* What has become of submitted calls. Any thread may ask. Only failures are remembered. */
#include "api/streams/parts.h"

#include <inttypes.h>
#include <stdlib.h>

/* Beyond so many failures, the oldest that has been collected is dropped. */
enum { FAILURES_KEPT = 256 };

static void drop_collected(hyc_stream_state *stream) {
    hyc_past_failure *failure = stream->failures, *end = failure + stream->failure_count;
    while (failure < end && !failure->collected)
        failure++;
    if (failure == end)
        return;
    if (failure->ticket > stream->forgotten)
        stream->forgotten = failure->ticket;
    free(failure->message);
    memmove(failure, failure + 1, (end - failure - 1) * sizeof *failure);
    stream->failure_count--;
}

hyc_status hyc_retire_submission(hyc_stream_state *stream, hyc_submission *call) {
    if (call->status != HYC_OK) {
        if (stream->failure_count >= FAILURES_KEPT)
            drop_collected(stream);
        hyc_past_failure *failures =
            realloc(stream->failures, (stream->failure_count + 1) * sizeof *failures);
        stream->failures = failures ? failures : stream->failures;
        const size_t bytes = strlen(call->error.message) + 1;
        char *message = failures ? malloc(bytes) : nullptr;
        if (!message)
            return hyc_no_memory();
        failures[stream->failure_count++] =
            (hyc_past_failure){call->ticket, call->status, call->collected,
                               memcpy(message, call->error.message, bytes)};
    }
    call->ticket = 0;
    call->status = HYC_OK;
    call->collected = false;
    return HYC_OK;
}

/* Requires the lock, and that the call is over. */
static hyc_status collect(hyc_stream_state *stream, hyc_ticket ticket) {
    hyc_submission *call = hyc_submission_of(stream, ticket);
    stream->must_settle |= stream->spoiler && stream->spoiler <= ticket;
    if (call->ticket == ticket) {
        call->collected = true;
        if (call->status != HYC_OK)
            *hyc_thread_error() = call->error;
        return call->status;
    }
    for (int k = stream->failure_count - 1; k >= 0 && stream->failures[k].ticket >= ticket; k--) {
        hyc_past_failure *failure = &stream->failures[k];
        if (failure->ticket == ticket) {
            failure->collected = true;
            return hyc_error(failure->status, "%s", failure->message);
        }
    }
    if (ticket <= stream->forgotten)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "ticket %" PRIu64 " is forgotten: over %d later calls have failed", ticket,
                         FAILURES_KEPT);
    return HYC_OK;
}

static hyc_status check_ticket(hyc_instance *self, hyc_ticket ticket) {
    if (!self)
        return hyc_error(HYC_ERROR_ARGUMENT, "the instance is NULL");
    if (!self->stream || ticket == 0 || ticket > self->stream->submitted)
        return hyc_error(HYC_ERROR_ARGUMENT, "ticket %" PRIu64 " is unknown to this instance",
                         ticket);
    hyc_survive_fork(self->stream);
    return HYC_OK;
}

hyc_status hyc_wait_for_call(hyc_instance *self, hyc_ticket ticket) {
    HYC_RETURN_IF_ERROR(check_ticket(self, ticket));
    hyc_stream_state *stream = self->stream;
    if (hyc_is_station_of(stream) && ticket > stream->finished.value)
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "a routine cannot wait for a call of its own instance");
    hyc_await_counter(&stream->finished, ticket);
    pthread_mutex_lock(&stream->lock);
    const hyc_status status = collect(stream, ticket);
    pthread_mutex_unlock(&stream->lock);
    return status;
}

bool hyc_call_is_done(hyc_instance *self, hyc_ticket ticket) {
    return check_ticket(self, ticket) != HYC_OK || ticket <= self->stream->finished.value;
}

/* The failures that nobody has collected. */
typedef struct backlog {
    hyc_ticket first;
    int count;
} backlog;

static void add_to_backlog(backlog *b, hyc_ticket ticket, bool *collected) {
    if (*collected)
        return;
    *collected = true;
    b->first = b->count++ == 0 || ticket < b->first ? ticket : b->first;
}

hyc_status hyc_collect_failures(hyc_stream_state *stream) {
    backlog b = {};
    pthread_mutex_lock(&stream->lock);
    for (int k = 0; k < stream->failure_count; k++)
        add_to_backlog(&b, stream->failures[k].ticket, &stream->failures[k].collected);
    for (hyc_submission *call = stream->submissions; call < stream->submissions + stream->depth;
         call++)
        if (call->status != HYC_OK)
            add_to_backlog(&b, call->ticket, &call->collected);
    const hyc_status status = b.count > 0 ? collect(stream, b.first) : HYC_OK;
    pthread_mutex_unlock(&stream->lock);
    if (b.count > 1)
        hyc_append_error(" (and %d later calls failed)", b.count - 1);
    return b.count > 0 ? hyc_prefix_error(status, "ticket %" PRIu64, b.first) : HYC_OK;
}

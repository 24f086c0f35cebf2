/* Checks a call's arguments, chooses its line, and hands it to the first station. */
#include "api/streams/parts.h"

#include "tools/auto/auto.h"

/* `auto` chooses in uncut calls. It is asked after every few whether it has, since that means
 * waiting for them. It chooses again once the data is so many times larger or smaller. */
enum { FEW_AUTO_CALLS = 8, MOST_AUTO_CALLS = 64, AUTO_RANGE = 4 };

/* The instance and the stations must use the GPU that the caller's thread would. */
static void agree_on_gpu(hyc_environment *own, hyc_environment *front) {
    const hyc_backend *backend = own->backend;
    if (own->options.gpu != 0 || !backend || !backend->selected)
        return;
    const int gpu = own->gpu     ? own->gpu->number
                    : front->gpu ? front->gpu->number
                                 : backend->selected();
    if (gpu >= 0)
        own->options.gpu = front->options.gpu = gpu == 0 ? HYC_FIRST_GPU : gpu;
}

static void refresh_front(hyc_stream_state *stream) {
    hyc_instance *self = stream->instance, *front = stream->front;
    const hyc_executor *ex = self->subject.ex;
    agree_on_gpu(&self->env, &front->env);
    for (int k = 0; k < ex->flow.states.count; k++) {
        const int b = ex->flow.states.items[k];
        front->subject.ex->state[b].spoiled = ex->state[b].spoiled;
        front->subject.ex->state_at[b].written = ex->state_at[b].written;
        memcpy(front->shapes[b], self->shapes[b], sizeof self->shapes[b]);
    }
    front->sized = stream->assumes_state = false;
}

/* A call in flight may write any state, which then has that call's shapes. */
static void assume_state(hyc_stream_state *stream) {
    hyc_executor *ex = stream->front->subject.ex;
    hyc_note_state_shapes(stream->front);
    for (int k = 0; k < ex->flow.states.count; k++) {
        stream->assumes_state |= !ex->state_at[ex->flow.states.items[k]].written;
        ex->state_at[ex->flow.states.items[k]].written = true;
    }
}

static hyc_status bind(hyc_stream_state *stream, const void *in, const void *out) {
    if (stream->must_settle)
        hyc_settle_stream(stream);
    if (stream->line) {
        const hyc_status status = hyc_bind(stream->front, in, out);
        if (status == HYC_OK || !stream->assumes_state)
            return status;
        hyc_settle_stream(stream);
    }
    refresh_front(stream);
    return hyc_bind(stream->front, in, out);
}

static void copy_arguments(hyc_submission *call, const hyc_instance *front, const void *in,
                           const void *out) {
    const hyc_algorithm *algorithm = front->env.algorithm;
    const hyc_numbers *callers = &front->subject.ex->flow.callers;
    const hyc_arguments *given = &front->subject.arguments;
    hyc_arguments *own = &call->arguments;
    memcpy(own->sizes, given->sizes, algorithm->size_count * sizeof *own->sizes);
    memcpy(own->bytes, given->bytes, algorithm->buffer_count * sizeof *own->bytes);
    memcpy(call->params, front->params, algorithm->params_bytes);
    own->strided = given->strided;
    own->params_version = given->params_version;
    for (int k = 0; k < callers->count; k++) {
        const hyc_buffer *buffer = &algorithm->buffers[callers->items[k]];
        const bool is_output = buffer->role != HYC_INPUT;
        hyc_copy_array(own, callers->items[k], given, callers->items[k]);
        memcpy((char *)call->structures[is_output] + buffer->field,
               (const char *)(is_output ? out : in) + buffer->field, hyc_field_bytes(buffer));
    }
    memset(call->follows, 0, sizeof call->follows);
}

/* The stations' threads cannot see the default stream of this one. */
static hyc_status note_callers_work(hyc_submission *call, hyc_instance *front) {
    hyc_environment *env = &front->env;
    const hyc_stream streams[] = {nullptr, env->options.stream};
    const bool matters[] = {front->subject.arguments.pending.allocation, env->options.stream};
    call->note_count = 0;
    for (int k = 0; k < 2; k++) {
        if (matters[k]) {
            HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
            HYC_RETURN_IF_ERROR(env->backend->note(streams[k], &call->notes[call->note_count++]));
        }
    }
    return HYC_OK;
}

static double weight_of(const hyc_instance *front) {
    double bytes = 1;
    for (int b = 0; b < front->env.algorithm->buffer_count; b++)
        bytes += (double)front->subject.arguments.bytes[b];
    return bytes;
}

static bool is_auto_choosing(hyc_stream_state *stream, double bytes) {
    if (!stream->instance->subject.has_auto || !stream->front->env.backend)
        return false;
    if (bytes > AUTO_RANGE * stream->auto_bytes || AUTO_RANGE * bytes < stream->auto_bytes) {
        stream->auto_bytes = bytes;
        stream->auto_calls = 0;
    }
    if (stream->auto_calls % FEW_AUTO_CALLS == 0 && stream->auto_calls > 0 &&
        stream->auto_calls < MOST_AUTO_CALLS) {
        hyc_settle_stream(stream);
        if (!hyc_is_auto_undecided(&stream->instance->subject))
            stream->auto_calls = MOST_AUTO_CALLS;
    }
    if (stream->auto_calls == MOST_AUTO_CALLS)
        return false;
    stream->auto_calls++;
    return true;
}

/* Sections cannot share a cap, or take turns in a GPU that is short of memory. */
static bool may_cut(hyc_stream_state *stream) {
    const double bytes = weight_of(stream->front);
    return !is_auto_choosing(stream, bytes) && !stream->instance->verifies &&
           !stream->front->env.options.gpu_memory &&
           (stream->too_many_bytes == 0 || bytes < stream->too_many_bytes);
}

static hyc_status open_gpu_for(hyc_stream_state *stream, const hyc_line *line) {
    for (int k = 0; k < line->count; k++)
        if (line->stations[k].section && line->stations[k].section->uses_gpu)
            return hyc_enter_gpu(&stream->front->env);
    return HYC_OK;
}

static void settle(hyc_stream_state *stream) {
    hyc_leave_gpu(&stream->front->env);
    hyc_settle_stream(stream);
}

static hyc_status open_line(hyc_stream_state *stream, hyc_line *line) {
    if (stream->line == line)
        return HYC_OK;
    const hyc_instance *self = stream->instance;
    const hyc_numbers *states = &self->subject.ex->flow.states;
    settle(stream);
    for (int k = 0; k < states->count; k++)
        HYC_RETURN_IF_ERROR(hyc_check_state(self, states->items[k]));
    const bool is_cut = line == &stream->cut;
    HYC_RETURN_IF_ERROR(
        hyc_build_line(stream, line, is_cut ? self->subject.arguments.sides : nullptr));
    if (is_cut)
        hyc_lend_state(stream);
    stream->line = line;
    line->first_ticket = stream->submitted + 1;
    return open_gpu_for(stream, line);
}

static hyc_status choose_line(hyc_stream_state *stream, hyc_submission *call) {
    if (may_cut(stream) && hyc_slice_sums(stream, call)) {
        if (hyc_want_staging(stream, call))
            settle(stream);
        HYC_RETURN_IF_ERROR(open_line(stream, &stream->cut));
        const hyc_status status = hyc_route(stream, call);
        if (status != HYC_ERROR_MEMORY)
            return status;
        settle(stream);
        hyc_free_line(&stream->cut);
        hyc_free_sites(stream);
        stream->too_many_bytes = weight_of(stream->front);
    }
    return open_line(stream, &stream->whole);
}

static hyc_status dispatch(hyc_stream_state *stream, hyc_submission *call) {
    hyc_line *line = stream->line;
    pthread_mutex_lock(&stream->lock);
    const hyc_status status = hyc_start_stations(line);
    if (status == HYC_OK)
        call->ticket = line->submitted = ++stream->submitted;
    pthread_mutex_unlock(&stream->lock);
    HYC_RETURN_IF_ERROR(status);
    assume_state(stream);
    if (line->first_start == 0)
        line->first_start = call->start;
    hyc_raise_counter(&line->stations[0].arrived, call->ticket);
    return HYC_OK;
}

static hyc_status vacate(hyc_stream_state *stream, hyc_submission *call) {
    hyc_await_counter(&stream->finished, call->ticket);
    pthread_mutex_lock(&stream->lock);
    const hyc_status status = hyc_retire_submission(stream, call);
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static hyc_status submit(hyc_stream_state *stream, const void *in, const void *out) {
    hyc_instance *front = stream->front;
    hyc_submission *call = hyc_submission_of(stream, stream->submitted + 1);
    const uint64_t allocations = front->subject.ex->allocator.allocations;
    HYC_RETURN_IF_ERROR(bind(stream, in, out));
    HYC_RETURN_IF_ERROR(vacate(stream, call));
    call->cancelled = false;
    call->start = hyc_now();
    copy_arguments(call, front, in, out);
    HYC_RETURN_IF_ERROR(choose_line(stream, call));
    HYC_RETURN_IF_ERROR(note_callers_work(call, front));
    const hyc_gpu *gpu = front->env.gpu;
    call->gpu = !gpu ? front->env.options.gpu : gpu->number ? gpu->number : HYC_FIRST_GPU;
    call->stats =
        (hyc_stats){.allocations = front->subject.ex->allocator.allocations - allocations};
    return dispatch(stream, call);
}

hyc_status hyc_submit(hyc_instance *self, const void *in, const void *out, hyc_ticket *ticket) {
    if (!ticket)
        return hyc_error(HYC_ERROR_ARGUMENT, "submit needs a place for the ticket");
    *ticket = 0;
    HYC_RETURN_IF_ERROR(hyc_occupy(self));
    hyc_status status = hyc_open_stream(self);
    if (status == HYC_OK && self->has_enqueued && hyc_is_settled(self->stream))
        status = hyc_await_enqueued(self);
    if (status == HYC_OK) {
        status = submit(self->stream, in, out);
        hyc_leave_gpu(&self->stream->front->env);
    }
    if (status == HYC_OK)
        *ticket = self->stream->submitted;
    return hyc_release_instance(self, status);
}

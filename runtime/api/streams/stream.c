/* The life of an instance's stream, and what the instance's other functions ask of it. */
#include "api/streams/parts.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

/* Enough for Input or Output. */
static size_t structure_bytes(const hyc_algorithm *algorithm) {
    size_t bytes = 0;
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const hyc_buffer *buffer = &algorithm->buffers[b];
        bytes = hyc_clamp(buffer->field + hyc_field_bytes(buffer), bytes, SIZE_MAX);
    }
    return bytes;
}

static hyc_status make_submissions(hyc_stream_state *stream, int depth) {
    const hyc_algorithm *algorithm = stream->front->env.algorithm;
    const size_t buffers = algorithm->buffer_count;
    hyc_arena *arena = &stream->arena;
    jmp_buf escape;
    HYC_GUARD_ARENA(arena, &escape);
    HYC_NEW(arena, stream->submissions, depth);
    for (hyc_submission *call = stream->submissions; call < stream->submissions + depth; call++) {
        call->arguments = hyc_new_arguments(algorithm, arena);
        call->params = hyc_take(arena, algorithm->params_bytes);
        HYC_NEW(arena, call->own, buffers);
        for (int k = 0; k < 2; k++)
            call->structures[k] = hyc_take(arena, structure_bytes(algorithm));
        for (int k = 0; k < HYC_MAX_STATIONS; k++)
            HYC_NEW(arena, call->sites[k], 2 * buffers);
    }
    hyc_start_sums(&stream->sums, algorithm, arena);
    stream->depth = depth;
    return HYC_OK;
}

static void free_notes(hyc_stream_state *stream) {
    hyc_environment *env = &stream->front->env;
    for (int k = 0; env->gpu && k < 2 * stream->depth; k++) {
        hyc_reenter_gpu(env);
        env->backend->free_note(env->gpu, stream->submissions[k / 2].notes[k % 2]);
    }
}

static void free_stream(hyc_stream_state *stream) {
    hyc_free_line(&stream->whole);
    hyc_free_line(&stream->cut);
    if (stream->front) {
        hyc_free_sites(stream);
        free_notes(stream);
        hyc_destroy(stream->front);
    }
    for (int k = 0; k < stream->failure_count; k++)
        free(stream->failures[k].message);
    free(stream->failures);
    hyc_arena_free(&stream->arena);
    free(stream);
}

hyc_status hyc_open_stream(hyc_instance *self) {
    if (self->stream) {
        hyc_survive_fork(self->stream);
        return HYC_OK;
    }
    hyc_stream_state *stream = aligned_alloc(alignof(hyc_stream_state), sizeof *stream);
    if (!stream)
        return hyc_no_memory();
    *stream = (hyc_stream_state){
        .instance = self, .omp_threads = omp_get_max_threads(), .lock = PTHREAD_MUTEX_INITIALIZER};
    hyc_start_counter(&stream->finished, 0);
    hyc_watch_for_forks(stream);
    hyc_status status = hyc_create_front(&stream->front, self);
    if (status == HYC_OK)
        status = make_submissions(stream, self->env.options.depth);
    if (status == HYC_OK)
        self->stream = stream;
    else
        free_stream(stream);
    return status;
}

void hyc_close_stream(hyc_stream_state *stream) {
    hyc_settle_stream(stream);
    free_stream(stream);
}

void hyc_settle_stream(hyc_stream_state *stream) {
    hyc_survive_fork(stream);
    if (!stream->line)
        return;
    hyc_instance *self = stream->instance;
    hyc_await_counter(&stream->finished, stream->submitted);
    if (stream->line == &stream->cut)
        hyc_take_back_state(stream);
    if (stream->submitted >= stream->line->first_ticket)
        self->stats = hyc_submission_of(stream, stream->submitted)->stats;
    hyc_adopt_params(self, stream->front->params);
    stream->line = nullptr;
    pthread_mutex_lock(&stream->lock);
    stream->spoiler = 0;
    stream->spoiled_stations = 0;
    stream->must_settle = false;
    pthread_mutex_unlock(&stream->lock);
}

hyc_instance *hyc_front_of(hyc_stream_state *stream) {
    return stream->front;
}

bool hyc_is_settled(const hyc_stream_state *stream) {
    return !stream->line;
}

void hyc_cancel_stream(hyc_stream_state *stream) {
    for (int k = 0; k < stream->depth; k++)
        stream->submissions[k].cancelled = true;
}

void hyc_drop_stations(hyc_stream_state *stream) {
    hyc_free_line(&stream->cut);
    stream->auto_bytes = stream->too_many_bytes = 0;
}

void hyc_drop_station_handles(hyc_stream_state *stream) {
    for (int k = 0; k < stream->cut.count; k++) {
        hyc_station *station = &stream->cut.stations[k];
        if (station->section)
            hyc_clear_state(station->ex);
        hyc_leave_gpu(&station->env);
    }
}

uint64_t hyc_held_by_stream(const hyc_stream_state *stream, hyc_memory memory) {
    uint64_t bytes = stream->front->subject.ex->allocator.held[memory];
    for (int k = 0; k < stream->cut.count; k++)
        bytes += stream->cut.stations[k].ex->allocator.held[memory];
    return bytes;
}

static void report_station(FILE *file, hyc_station *station, double seconds) {
    if (station->ex->calls > 0)
        hyc_print_report(file, station->ex);
    else
        fprintf(file, "%s: nothing to copy\n", station->algorithm.name);
    fprintf(file, "  busy for %s%.0f%% of the time, %.1f us a call\n",
            station->is_sampled ? "at most " : "", 100 * fmin(station->busy_seconds / seconds, 1),
            1e6 * station->busy_seconds / fmax((double)station->calls, 1));
    hyc_restart_sampling(&station->reporter);
    station->busy_seconds = 0;
    station->calls = 0;
    station->is_sampled = false;
}

bool hyc_report_stream(FILE *file, hyc_stream_state *stream) {
    hyc_line *line = &stream->cut;
    if (line->first_start == 0)
        return false;
    const double seconds = line->last_end - line->first_start;
    fprintf(file, "%s: %" PRIu64 " submitted calls took %.1f us, at most %d at a time\n",
            stream->front->env.algorithm->name, line->stations[0].calls, 1e6 * seconds,
            stream->depth);
    for (int k = 0; k < line->count; k++)
        report_station(file, &line->stations[k], seconds);
    line->first_start = 0;
    return true;
}

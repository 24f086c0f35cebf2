/* The stations' threads: they pass each call on, and keep a failure from those that it spoils. */
#include "api/streams/parts.h"

#include <limits.h>
#include <omp.h>
#include <signal.h>

/* While there are more of OpenMP's threads than cores, GCC's runtime puts all of them to sleep
 * sooner, which slows P_process. So an idle station's thread ends, and its team with it. */
enum { IDLE_SECONDS = 1 };

static thread_local const hyc_stream_state *served;
static _Atomic unsigned forks;

bool hyc_is_station_of(const hyc_stream_state *stream) {
    return served == stream;
}

static hyc_line *line_of(const hyc_station *station) {
    return station->ex ? &station->stream->cut : &station->stream->whole;
}

/* A state buffer that a call has spoiled by failing at this station, or -1. As in P_process, that
 * includes all that its earlier steps may have written. */
static int find_spoiled(const hyc_station *failed) {
    for (const hyc_station *station = line_of(failed)->stations; station <= failed; station++) {
        const hyc_executor *ex = station->ex ? station->ex : failed->stream->instance->subject.ex;
        for (int k = 0; k < ex->flow.states.count; k++) {
            const int b = ex->flow.states.items[k];
            if (station < failed ? ex->flow.first_write[b] != INT_MAX : ex->state[b].spoiled)
                return b;
        }
    }
    return -1;
}

static void note_failure(const hyc_station *station, hyc_submission *call, hyc_status status) {
    hyc_stream_state *stream = station->stream;
    call->status = status;
    call->error = *hyc_thread_error();
    const int spoiled = find_spoiled(station), number = (int)(station - line_of(station)->stations);
    if (spoiled < 0)
        return;
    pthread_mutex_lock(&stream->lock);
    if (!stream->spoiler || call->ticket < stream->spoiler) {
        stream->spoiled_buffer = spoiled;
        stream->spoiler = call->ticket;
    }
    if (number > stream->spoiled_stations)
        stream->spoiled_stations = number;
    pthread_mutex_unlock(&stream->lock);
}

static hyc_status check_state(hyc_stream_state *stream, const hyc_submission *call) {
    const hyc_ticket spoiler = stream->spoiler;
    if (!spoiler || spoiler > call->ticket)
        return HYC_OK;
    return call->cancelled ? hyc_cancellation()
                           : hyc_refuse_state(stream->front, stream->spoiled_buffer);
}

static void serve(hyc_station *station, hyc_submission *call) {
    hyc_stream_state *stream = station->stream;
    if (call->status != HYC_OK)
        return;
    hyc_await_counter(&stream->finished, call->follows[station - line_of(station)->stations]);
    hyc_status status = check_state(stream, call);
    if (status == HYC_OK)
        status = hyc_work_on(station, call);
    if (status != HYC_OK)
        note_failure(station, call, status);
    station->calls++;
}

static void pass_on(hyc_station *station, hyc_submission *call) {
    hyc_line *line = line_of(station);
    const bool is_last = station + 1 == line->stations + line->count;
    if (is_last) {
        /* After a failure the arrays may still be in use. */
        while (call->note_count > 0)
            hyc_await_notes(station->stream, call);
        line->last_end = hyc_now();
        call->stats.seconds = line->last_end - call->start;
    }
    hyc_raise_counter(is_last ? &station->stream->finished : &station[1].arrived, call->ticket);
}

/* Says whether the thread is to go on. A call that is on its way here keeps it. */
static bool await_call(hyc_station *station) {
    hyc_stream_state *stream = station->stream;
    for (bool stays = true; stays;) {
        if (hyc_await_counter_for(&station->arrived, station->passed + 1, IDLE_SECONDS))
            return station->arrived.value != UINT64_MAX;
        pthread_mutex_lock(&stream->lock);
        stays = station->is_running = station->passed < line_of(station)->submitted;
        pthread_mutex_unlock(&stream->lock);
    }
    return false;
}

static void *run_station(void *argument) {
    hyc_station *station = argument;
    served = station->stream;
    omp_set_num_threads(served->omp_threads);
    while (await_call(station)) {
        /* Calls may have gone down the other line since this one's last. */
        const hyc_ticket first = line_of(station)->first_ticket, next = station->passed + 1;
        station->passed = first > next ? first : next;
        hyc_submission *call = hyc_submission_of(served, station->passed);
        serve(station, call);
        pass_on(station, call);
    }
    return nullptr;
}

/* Signals that are sent to the process are for the program's own threads. */
static int create_thread(hyc_station *station) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t k = 0; k < sizeof faults / sizeof *faults; k++)
        sigdelset(&blocked, faults[k]);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    const int error = pthread_create(&station->thread, nullptr, run_station, station);
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
    return error;
}

static void join(hyc_station *station) {
    if (station->has_thread)
        pthread_join(station->thread, nullptr);
    station->has_thread = false;
}

hyc_status hyc_start_stations(hyc_line *line) {
    for (hyc_station *station = line->stations; station < line->stations + line->count; station++) {
        if (station->is_running)
            continue;
        join(station);
        const int error = create_thread(station);
        if (error)
            return hyc_error(HYC_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
        station->has_thread = station->is_running = true;
    }
    return HYC_OK;
}

void hyc_stop_stations(hyc_line *line) {
    for (int k = 0; k < line->count; k++)
        hyc_raise_counter(&line->stations[k].arrived, UINT64_MAX);
    for (int k = 0; k < line->count; k++)
        join(&line->stations[k]);
}

static void count_fork() {
    forks++;
}

static void watch() {
    pthread_atfork(nullptr, nullptr, count_fork);
}

void hyc_watch_for_forks(hyc_stream_state *stream) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch);
    stream->forks = forks;
}

static void forget_threads(hyc_line *line) {
    for (int k = 0; k < line->count; k++) {
        hyc_station *station = &line->stations[k];
        station->has_thread = station->is_running = false;
        hyc_start_counter(&station->arrived, station->passed = line->submitted);
    }
}

void hyc_survive_fork(hyc_stream_state *stream) {
    if (stream->forks == forks)
        return;
    stream->forks = forks;
    stream->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (hyc_ticket t = stream->finished.value + 1; t <= stream->submitted; t++) {
        hyc_submission *call = hyc_submission_of(stream, t);
        call->status = HYC_ERROR_CANCELLED;
        strcpy(call->error.message, "the call was in flight when the process forked");
    }
    hyc_start_counter(&stream->finished, stream->submitted);
    forget_threads(&stream->whole);
    forget_threads(&stream->cut);
}

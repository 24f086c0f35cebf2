/* Calls in flight. Each passes through the same stations in turn, and a station is a thread that
 * takes the calls in order, with an executor of its own. It runs one section of the order, or makes
 * the transfers between two. Where the order is not cut, one station runs the instance itself. */
#ifndef HYC_STREAM_PARTS_H
#define HYC_STREAM_PARTS_H

#include "api/instance.h"
#include "base/counter.h"
#include "plan/sections.h"

enum { HYC_MAX_STATIONS = 2 * HYC_MAX_SECTIONS + 3 };

/* Where a call has a buffer between two stations. The first two are its own memory, by side. */
typedef enum hyc_site : uint8_t {
    HYC_OWN_HOST = HYC_CPU_SIDE,
    HYC_OWN_GPU = HYC_GPU_SIDE,
    HYC_CALLERS,
    HYC_NO_SITE
} hyc_site;

/* A call from its submission until `depth` more have come. */
typedef struct hyc_submission {
    hyc_ticket ticket;
    hyc_arguments arguments;
    void *params;
    void *structures[2];               /* copies of `in` and `out` */
    hyc_allocation (*own)[2];          /* by buffer and side */
    hyc_site *sites[HYC_MAX_STATIONS]; /* by buffer of the station's algorithm */
    /* By station: an earlier call that must be over first, since they share an array; or 0. */
    hyc_ticket follows[HYC_MAX_STATIONS];
    /* The back end's. The first `note_count` stand for work that the next station must follow: on
     * the caller's streams, or what an earlier station has left in its queue. */
    void *notes[2];
    int note_count;
    int gpu; /* as in hyc_options */
    _Atomic bool cancelled;

    double start;
    hyc_stats stats;
    hyc_status status;
    bool collected;
    hyc_error_record error;
} hyc_submission;

typedef struct hyc_station {
    hyc_counter arrived; /* the latest ticket that has */
    hyc_stream_state *stream;
    hyc_ticket passed;
    pthread_t thread;
    bool has_thread, is_running; /* the thread ends when it has been idle for a while */

    const hyc_section *section; /* null unless it runs one */
    hyc_algorithm algorithm;
    hyc_environment env;
    hyc_executor *ex; /* null if it runs the instance */
    hyc_arguments arguments;
    void *params;
    hyc_reporter reporter;
    bool is_ahead;       /* it has passed calls on whose work may still be in its queue */
    double call_seconds; /* of the latest call that it had to itself, from start to end */
    bool is_sampled;     /* that time has stood in for that of calls which overlapped */
    double busy_seconds;
    uint64_t calls;
} hyc_station;

/* Whether a line has a station at its start that copies plain inputs to pinned memory, and one at
 * its end that does the reverse for outputs. The bus is then busy while the host copies. */
typedef struct hyc_staging {
    bool inputs, outputs;
} hyc_staging;

typedef struct hyc_line {
    hyc_staging staging;
    hyc_station *stations;
    int count;        /* 0 until it is built */
    hyc_side *sides;  /* by routine; those that it was cut for */
    int *last_writer; /* by buffer: the last station whose section gives it */
    uint8_t *holders; /* by buffer, while a call is routed: a bit for each site that has it */
    hyc_ticket first_ticket, submitted; /* since it last got the state; and the latest */
    double first_start, last_end;       /* of its calls since the last report */
    hyc_arena arena;
} hyc_line;

/* A call that failed, and whose submission has been reused. */
typedef struct hyc_past_failure {
    hyc_ticket ticket;
    hyc_status status;
    bool collected;
    char *message;
} hyc_past_failure;

/* How P_process would slice the floating-point sums of calls like the latest. */
typedef struct hyc_sums {
    bool exist;
    hyc_arguments arguments; /* that call's, and the slices */
    hyc_residency *state;    /* by buffer, when the instance was last settled */
    bool has_tuned_sweeps;   /* likewise */
    /* A first call may differ from the rest, because it moves state. So the next asks again. */
    enum { HYC_UNCUT_FOR_NOW, HYC_UNCUT, HYC_MAY_CUT } verdict;
} hyc_sums;

struct hyc_stream_state {
    hyc_counter finished; /* the latest ticket that has */
    hyc_instance *instance;
    /* It checks the arguments of the next call while the instance may be busy. It runs nothing. */
    hyc_instance *front;
    hyc_submission *submissions; /* by ticket, modulo the depth */
    int depth;
    hyc_arena arena;

    hyc_line whole, cut;
    hyc_line
        *line; /* that has the instance's state, and perhaps calls; null once they are settled */
    bool assumes_state; /* the front takes for written some state that may not be */
    int auto_calls;     /* that `auto` has had to choose sides in */
    double auto_bytes,
        too_many_bytes;  /* of those calls' buffers; of one that did not fit when cut */
    hyc_staging staging; /* that some call has wanted */
    hyc_sums sums;
    int omp_threads;
    unsigned forks; /* that had been made when its threads began */

    pthread_mutex_t lock; /* for what follows, and for starting and ending threads */
    _Atomic hyc_ticket submitted;
    _Atomic int spoiled_buffer;
    _Atomic hyc_ticket spoiler; /* the first call that has spoiled state, or 0 */
    int spoiled_stations;       /* the state that so many of the first ones write is spoiled */
    _Atomic bool must_settle;   /* the caller has been told of such a failure */
    hyc_past_failure *failures;
    int failure_count;
    hyc_ticket forgotten; /* the latest failure that has been dropped */
};

static inline hyc_submission *hyc_submission_of(const hyc_stream_state *stream, hyc_ticket ticket) {
    return &stream->submissions[ticket % stream->depth];
}

/* lines.c. Null sides build the whole line. One that was cut for other sides or staging is
 * replaced. */
hyc_status hyc_build_line(hyc_stream_state *stream, hyc_line *line, const hyc_side *sides);
void hyc_free_line(hyc_line *line);
void hyc_lend_state(hyc_stream_state *stream);
void hyc_take_back_state(hyc_stream_state *stream);

/* routes.c. The first adds to the stream's staging what a call wants, and says whether that is new.
 * The second sets a call's sites and what it follows, and finds the memory for those sites. */
bool hyc_want_staging(hyc_stream_state *stream, const hyc_submission *call);
hyc_status hyc_route(hyc_stream_state *stream, hyc_submission *call);
void hyc_free_sites(hyc_stream_state *stream);

/* sums.c. The second sets a call's `sum_slices`, or gives false if the order must not be cut. */
void hyc_start_sums(hyc_sums *sums, const hyc_algorithm *algorithm, hyc_arena *arena);
bool hyc_slice_sums(hyc_stream_state *stream, hyc_submission *call);

/* stations.c */
hyc_status hyc_start_stations(hyc_line *line); /* requires the lock */
void hyc_stop_stations(hyc_line *line);
void hyc_watch_for_forks(hyc_stream_state *stream);
void hyc_survive_fork(hyc_stream_state *stream); /* comes before any use of the threads */

/* work.c: a station's part of one call; and the host's wait for the call's notes. */
hyc_status hyc_work_on(hyc_station *station, hyc_submission *call);
hyc_status hyc_await_notes(const hyc_stream_state *stream, hyc_submission *call);

/* tickets.c: keeps the outcome of a submission that is to be reused. It requires the lock. */
hyc_status hyc_retire_submission(hyc_stream_state *stream, hyc_submission *call);

#endif

/* Remembers the traces that a loop has taken, and decides when one becomes a graph. Until then the
 * host takes its way with ordinary launches, which is a walk. */
#include "exec/trace_graphs.h"

#include <stdlib.h>

typedef struct known_trace {
    struct known_trace *next; /* with the same bucket */
    uint64_t hash;
    hyc_graph graph;
    bool early;     /* the graph's kernels start so */
    int replays;    /* of the graph, up to 1 */
    uint64_t call;  /* in which it first came with the present arguments */
    int64_t walked; /* plans, since then */
    int leg_count;
    hyc_leg legs[];
} known_trace;

enum { BUCKETS = 256 };

typedef struct hyc_traces {
    hyc_trace latest;
    struct walk {
        known_trace *known; /* or null */
        hyc_loop_history *loop;
        double start; /* 0 unless it is timed */
    } walk;
    uint64_t epoch; /* of all those that are known */
    int launches;   /* likewise */
    known_trace *buckets[BUCKETS];
} hyc_traces;

static void clear(hyc_executor *ex, hyc_traces *all) {
    for (int k = 0; all->launches > 0 && k < BUCKETS; k++) {
        for (known_trace *known; (known = all->buckets[k]); free(known)) {
            all->buckets[k] = known->next;
            hyc_forget_graph(ex->env, &known->graph);
        }
    }
    all->launches = 0;
    all->epoch = ex->epoch;
}

void hyc_forget_traces(hyc_executor *ex) {
    if (ex->history->traces)
        clear(ex, ex->history->traces);
    free(ex->history->traces);
}

static uint64_t hash_of(const hyc_trace *trace) {
    uint64_t hash = 0;
    HYC_FOR_LEGS(leg, trace)
        hash = (hash ^ hash >> 29) * 1000003 + (uint64_t)leg->value * 31 +
               (leg->plan ? leg->plan->number : 0);
    return hash;
}

static bool uses_arrays(const hyc_executor *ex, const hyc_trace *trace) {
    HYC_FOR_LEGS(leg, trace)
        if (leg->kind == HYC_LEG_PLAN)
            HYC_FOR_OPS(op, leg->plan)
                if (!hyc_is_for_host(op) && hyc_uses_arrays(ex, op))
                    return true;
    return false;
}

/* Gives null if there is no room for the latest trace. */
static known_trace *find_or_add(hyc_executor *ex, hyc_traces *all) {
    const hyc_trace *trace = &all->latest;
    const size_t bytes = trace->leg_count * sizeof *trace->legs;
    const uint64_t hash = hash_of(trace);
    known_trace **bucket = &all->buckets[hash % BUCKETS], *known;
    for (known = *bucket; known; known = known->next)
        if (known->hash == hash && known->leg_count == trace->leg_count &&
            memcmp(known->legs, trace->legs, bytes) == 0)
            return known;
    if (all->launches >= ex->cache.inputs.limits.traced_launches ||
        !(known = malloc(sizeof *known + bytes)))
        return nullptr;
    *known = (known_trace){
        *bucket, hash, {.uses_arrays = uses_arrays(ex, trace)}, .leg_count = trace->leg_count};
    memcpy(known->legs, trace->legs, bytes);
    all->launches += trace->launches;
    return *bucket = known;
}

/* Hand-written routines set themselves up in an ordinary run. */
static bool admits(void *context, const hyc_plan *plan) {
    hyc_call_state *call = context;
    hyc_plan_cache *cache = &call->ex->cache;
    if (!plan->loop && hyc_begins_round(cache->inputs.flow, hyc_block_number(cache, plan)) &&
        hyc_plan_loop(cache, plan) != HYC_OK)
        return false;
    return !hyc_kernel_for(call, plan) &&
           (!plan->needs.stubs || hyc_history_of_plan(call, plan)->ran_in_epoch == call->ex->epoch);
}

static void note_arguments(const hyc_executor *ex, hyc_loop_history *loop) {
    if (loop->call != ex->calls)
        loop->is_fickle =
            loop->call > 0 &&
            (loop->epoch != ex->epoch || (loop->uses_arrays && loop->array_key != ex->array_key));
    loop->call = ex->calls;
    loop->epoch = ex->epoch;
    loop->array_key = ex->array_key;
}

/* Recording takes longer the longer the trace, so one that will not outlast its call is short. */
static void lay_out(hyc_call_state *call, const hyc_loop_history *loop, hyc_trace *trace) {
    const hyc_plan_inputs *in = &call->ex->cache.inputs;
    int launches = loop->is_fickle ? in->limits.fickle_launches : in->limits.trace_launches;
    if (loop->most_launches > 0 && loop->most_launches < launches)
        launches = loop->most_launches;
    const int gated[] = {[HYC_ANY_GATES] = (int)hyc_clamp(launches, 1, in->limits.gated_launches),
                         [HYC_SHORT_GATED] = 1,
                         [HYC_NO_GATES] = 0};
    hyc_lay_out_trace(&(hyc_trace_request){in, &call->at, call->ex->arguments.sizes, launches,
                                           gated[loop->allows], admits, call},
                      trace);
}

/* It has come in an earlier call, or comes often enough in this one. */
static bool repays_recording(const hyc_executor *ex, const hyc_trace *trace,
                             const known_trace *known) {
    const int64_t sure = trace->gates > 0 ? 0 : trace->times - 1;
    return known->call != ex->calls ||
           sure >= ex->cache.inputs.limits.trace_uses - known->walked / trace->plans;
}

static hyc_status begin_walk(hyc_call_state *call, struct walk walk, bool timed) {
    if (timed)
        HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
    walk.start = timed ? hyc_now() : 0;
    call->ex->history->traces->walk = walk;
    call->in_trace = true;
    return HYC_OK;
}

/* Only a gate can stop a graph, so one without any must not run for long. A length that has to
 * change is measured again. */
static void learn_length(hyc_executor *ex, hyc_loop_history *loop, int launches, double seconds) {
    const hyc_limits *limits = &ex->cache.inputs.limits;
    const int fitting = (int)fmin(1 + launches * limits->graph_seconds / seconds, 1e6);
    const int most = loop->most_launches ? loop->most_launches : limits->trace_launches;
    if ((2 * fitting < launches && fitting < most) ||
        (most < limits->trace_launches && fitting > 4 * most))
        loop->most_launches = (int)hyc_clamp(fitting, 1, limits->trace_launches);
    else
        loop->timed_epoch = ex->epoch;
}

hyc_status hyc_follow_trace(hyc_call_state *call) {
    hyc_executor *ex = call->ex;
    const hyc_trace *trace = &ex->history->traces->latest;
    const struct walk *walk = &ex->history->traces->walk;
    if (walk->known)
        walk->known->walked++;
    for (int k = 0; k < trace->exit_count; k++)
        call->in_trace &= !hyc_is_same_position(ex->cache.inputs.flow, &call->at, &trace->exits[k]);
    if (call->in_trace || walk->start == 0)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
    learn_length(ex, walk->loop, trace->launches,
                 hyc_seconds_under(&ex->cache.inputs.knobs, hyc_now() - walk->start));
    return HYC_OK;
}

/* Starting early hides the gap between brief kernels, but can spread long ones unevenly. */
static void judge(const hyc_limits *limits, hyc_contest *contest, int launches, double seconds) {
    constexpr double margin = 0.97;
    if (contest->stage == HYC_TIMING_LATE)
        contest->stage = seconds < margin * contest->early_seconds ? HYC_LATE_WINS : HYC_EARLY_WINS;
    else
        contest->stage =
            seconds > launches * limits->long_launch_seconds ? HYC_TIMING_LATE : HYC_EARLY_WINS;
    contest->early_seconds = seconds;
}

static bool starts_early(const hyc_contest *contest, const known_trace *known) {
    return contest->stage == HYC_TIMING_LATE ? contest->subject != known->hash
                                             : contest->stage != HYC_LATE_WINS;
}

/* A graph's first run is slow, and one that may jump has no length to compare. */
static bool is_contestant(const hyc_executor *ex, const hyc_contest *contest,
                          const hyc_trace *trace, const known_trace *known) {
    return known->replays > 0 && known->call != ex->calls && trace->landings == 0 &&
           (contest->stage == HYC_TIMING_EARLY ||
            (contest->stage == HYC_TIMING_LATE && contest->subject == known->hash));
}

static hyc_status replay(hyc_call_state *call, hyc_loop_history *loop, known_trace *known) {
    hyc_executor *ex = call->ex;
    const hyc_trace *trace = &ex->history->traces->latest;
    const bool timed = is_contestant(ex, &loop->contest, trace, known);
    known->replays = 1;
    if (!timed) {
        if (trace->gates == 0 && call->queue.busy)
            HYC_RETURN_IF_ERROR(hyc_keep_pace(call, &loop->graph_pace));
        return hyc_replay_trace(call, trace, &known->graph, trace->gates > 0 ? trace->times : 1);
    }
    HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
    const double start = hyc_now();
    HYC_RETURN_IF_ERROR(hyc_replay_trace(call, trace, &known->graph, 1));
    HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
    const double seconds = hyc_seconds_under(&ex->cache.inputs.knobs, hyc_now() - start);
    loop->contest.subject = known->hash;
    if (call->gpu->mailbox->exit == 0)
        judge(&ex->cache.inputs.limits, &loop->contest, trace->launches, seconds);
    else if (loop->contest.stage == HYC_TIMING_EARLY)
        loop->contest.stage = HYC_EARLY_WINS; /* the loop is too short to time */
    return HYC_OK;
}

static hyc_status record(hyc_call_state *call, hyc_loop_history *loop, known_trace *known) {
    const hyc_trace *trace = &call->ex->history->traces->latest;
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    known->early = starts_early(&loop->contest, known);
    known->replays = 0;
    hyc_record_trace(call, trace, &known->graph, known->early);
    if (known->graph.refused)
        loop->allows = trace->gates > 0 ? loop->allows + 1 : HYC_NO_TRACES;
    return HYC_OK;
}

static hyc_status run_known(hyc_call_state *call, hyc_loop_history *loop, known_trace *known,
                            bool *done) {
    hyc_executor *ex = call->ex;
    const hyc_trace *trace = &ex->history->traces->latest;
    loop->uses_arrays |= known->graph.uses_arrays;
    if (!hyc_is_current(ex, &known->graph)) {
        known->call = ex->calls;
        known->walked = 0;
    }
    if (known->early != starts_early(&loop->contest, known))
        hyc_forget_graph(ex->env, &known->graph);
    const bool wanted = !known->graph.handle && repays_recording(ex, trace, known);
    const bool needs_timing = trace->gates == 0 && loop->timed_epoch != ex->epoch;
    if (wanted && !needs_timing)
        HYC_RETURN_IF_ERROR(record(call, loop, known));
    *done = known->graph.handle;
    return *done ? replay(call, loop, known)
                 : begin_walk(call, (struct walk){known, .loop = loop},
                              needs_timing && (wanted || !loop->is_fickle));
}

hyc_status hyc_run_trace(hyc_call_state *call, bool *done) {
    hyc_executor *ex = call->ex;
    hyc_history *h = ex->history;
    hyc_loop_history *loop = &h->loops[hyc_next_block(&call->at) - 1];
    if (loop->allows == HYC_NO_TRACES ||
        (!h->traces && !(h->traces = calloc(1, sizeof *h->traces))))
        return HYC_OK;
    if (h->traces->epoch != ex->epoch)
        clear(ex, h->traces);
    note_arguments(ex, loop);
    hyc_trace *trace = &h->traces->latest;
    lay_out(call, loop, trace);
    /* The graphs of its plans do as well as that of a short trace. */
    const bool is_short =
        trace->gates == 0 && trace->launches < ex->cache.inputs.limits.graph_launches;
    known_trace *known = is_short ? nullptr : find_or_add(ex, h->traces);
    if (known)
        return run_known(call, loop, known, done);
    return trace->plans > 0 ? begin_walk(call, (struct walk){}, false) : HYC_OK;
}

/* The second part of tuning: whole runs of the model's choice, of all-CPU and all-GPU, and of the
 * neighbours of the best so far, since fusion and overlap bend the model. Then the depths of
 * sweeps. */
#include "tools/trials/trial.h"
#include "tools/tune/tuner.h"

#include <limits.h>

#define HOPELESS 2.5 /* times the best's time in the model */
#define SAME 0.98    /* a smaller gain may be noise */
#define CLEARLY 0.95 /* for a depth, which gets no play-off */
#define RECORDING_SECONDS 1e-3

enum {
    MOST_WHOLE_RUNS = 84,
    PLAYOFF_RUNS = 12,
    TIMED_RUNS = 4,
    MOST_MOVED = 32 /* routines that change sides between a policy and its neighbour */
};

typedef struct search {
    hyc_tuner *tuner;
    hyc_trial trial;
    hyc_allocation *copies; /* by buffer: of the (io) arrays */
    hyc_side *sides, *neighbour;
    size_t sides_bytes;
} search;

const hyc_candidate *hyc_find_tried(const hyc_tuner *t, const hyc_side *sides) {
    for (int k = 0; k < t->tried.count; k++)
        if (memcmp(t->tried.items[k].sides, sides, t->costs.routine_count * sizeof *sides) == 0)
            return &t->tried.items[k];
    return nullptr;
}

static double modelled(const hyc_tuner *t, const hyc_side *sides) {
    return hyc_serial_seconds(hyc_estimate_of(&t->costs, sides));
}

/* Inputs and (o) arrays are the caller's own. Copies of (io) arrays are of the same kind. */
static hyc_status start_trial(search *s) {
    const hyc_subject *subject = s->tuner->subject;
    const hyc_arguments *real = &subject->arguments;
    hyc_describe_trial(&s->trial, subject, &s->tuner->arena, 0, subject->algorithm->step_count);
    s->trial.arguments.strided = real->strided;
    s->trial.arguments.pending = real->pending;
    HYC_RETURN_IF_ERROR(hyc_create_executor(&s->trial.ex, subject->env, &s->trial.algorithm));
    for (int b = 0; b < subject->algorithm->buffer_count; b++) {
        const hyc_residency *at = &subject->ex->state_at[b];
        const hyc_allocation *home =
            &subject->ex->state[b].home[at->area[HYC_CPU_SIDE] == HYC_NOWHERE];
        if (subject->algorithm->buffers[b].role == HYC_INOUT)
            HYC_RETURN_IF_ERROR(hyc_allocate(&s->trial.ex->allocator, real->memory[b],
                                             real->bytes[b], &s->copies[b]));
        else if (at->written)
            HYC_RETURN_IF_ERROR(hyc_store_state(s->trial.ex, b, home->data, real->bytes[b]));
        if (s->copies[b].data)
            hyc_set_array(&s->trial.arguments, b, s->copies[b].data,
                          (hyc_location){.memory = real->memory[b]});
        else
            hyc_copy_array(&s->trial.arguments, b, real, b);
    }
    return HYC_OK;
}

/* Every run starts from the same values. State stays on the side where the last run left it, as it
 * would from call to call. */
static hyc_status rewind_data(search *s) {
    const hyc_subject *subject = s->tuner->subject;
    hyc_executor *trial = s->trial.ex;
    for (int b = 0; b < subject->algorithm->buffer_count; b++) {
        if (s->copies[b].data)
            HYC_RETURN_IF_ERROR(hyc_fetch_initial(subject, b, s->copies[b].data));
        for (int side = 0; side < 2 && subject->ex->flow.first_write[b] < INT_MAX; side++)
            if (trial->state_at[b].area[side] != HYC_NOWHERE)
                HYC_RETURN_IF_ERROR(hyc_fetch_initial(subject, b, trial->state[b].home[side].data));
        trial->state[b].spoiled = false;
    }
    return HYC_OK;
}

static bool has_time_for(const hyc_tuner *t, double seconds) {
    return t->whole_runs < MOST_WHOLE_RUNS && seconds < hyc_time_left(t);
}

/* The first run plans and allocates, and one of the next two may record graphs. */
static bool is_out_of_reach(const hyc_tuner *t, int run, double latest, double least) {
    static const double behind[] = {INFINITY, 3, 1.3, 1.1};
    bool settling = least < RECORDING_SECONDS && (run == 1 || (run == 2 && latest > 1.5 * least));
    return !settling && least > behind[run < 3 ? run : 3] * t->best.seconds;
}

static hyc_status time_candidate(search *s, hyc_candidate *c, int runs) {
    hyc_tuner *t = s->tuner;
    s->trial.arguments.sides = c->sides;
    for (int k = 0; k <= runs; k++) {
        hyc_show_progress(t, "whole runs of", "likely policies");
        HYC_RETURN_IF_ERROR(rewind_data(s));
        t->whole_runs++;
        double start = hyc_now();
        hyc_status status = hyc_execute(s->trial.ex, &s->trial.arguments);
        if (status != HYC_OK)
            return status == HYC_ERROR_MEMORY ? HYC_OK : status;
        double latest = hyc_now() - start;
        c->seconds = fmin(c->seconds, latest);
        if (!has_time_for(t, c->seconds) || is_out_of_reach(t, k, latest, c->seconds))
            break;
    }
    return HYC_OK;
}

/* A policy that the model expects to eat a good part of the time left is not run. */
static bool is_worth_trying(const hyc_tuner *t, const hyc_side *sides, double seconds) {
    return has_time_for(t, (t->tried.count ? 4 : 1) * seconds) && !hyc_find_tried(t, sides);
}

static hyc_status try_policy(search *s, const hyc_side *sides) {
    hyc_tuner *t = s->tuner;
    if (!is_worth_trying(t, sides, modelled(t, sides)))
        return HYC_OK;
    hyc_candidate c = {hyc_duplicate(&t->arena, sides, s->sides_bytes), INFINITY};
    HYC_RETURN_IF_ERROR(time_candidate(s, &c, TIMED_RUNS));
    HYC_APPEND(&t->arena, t->tried, c);
    if (c.seconds < SAME * t->best.seconds)
        t->best = c;
    return HYC_OK;
}

/* With `overlap`, as if the two devices always worked side by side. */
static double rank_of(hyc_estimate e, bool overlap) {
    return overlap ? fmax(e.on[HYC_CPU_SIDE], e.on[HYC_GPU_SIDE]) + e.transfers
                   : hyc_serial_seconds(e);
}

/* Puts in s->sides the most promising policy that moves neighbouring routines of the best to one
 * side. */
static bool pick_neighbour(search *s, bool overlap) {
    hyc_tuner *t = s->tuner;
    int count = t->costs.routine_count;
    double least = INFINITY, limit = HOPELESS * modelled(t, t->best.sides);
    for (int first = 0; first < count && has_time_for(t, 0); first++) {
        hyc_side side = !t->best.sides[first];
        memcpy(s->neighbour, t->best.sides, s->sides_bytes);
        for (int r = first; r < count && r < first + MOST_MOVED; r++) {
            if (s->neighbour[r] == side || isinf(t->costs.seconds[r][side]) || t->runs[r] == 0)
                continue;
            s->neighbour[r] = side;
            hyc_estimate e = hyc_estimate_of(&t->costs, s->neighbour);
            if (rank_of(e, overlap) < least && hyc_serial_seconds(e) <= limit &&
                is_worth_trying(t, s->neighbour, hyc_serial_seconds(e))) {
                least = rank_of(e, overlap);
                memcpy(s->sides, s->neighbour, s->sides_bytes);
            }
        }
    }
    return !isinf(least);
}

/* The best and its closest rival are timed afresh, lest one lucky run decide. */
static hyc_status play_off(search *s) {
    hyc_tuner *t = s->tuner;
    hyc_candidate *best = (hyc_candidate *)hyc_find_tried(t, t->best.sides), *rival = nullptr;
    for (hyc_candidate *c = t->tried.items; best && c < t->tried.items + t->tried.count; c++)
        if (c != best && c->seconds < (rival ? rival->seconds : 1.25 * best->seconds))
            rival = c;
    if (!rival || !has_time_for(t, PLAYOFF_RUNS * rival->seconds))
        return HYC_OK;
    HYC_RETURN_IF_ERROR(time_candidate(s, rival, PLAYOFF_RUNS / 2 - 1));
    if (has_time_for(t, best->seconds))
        HYC_RETURN_IF_ERROR(time_candidate(s, best, PLAYOFF_RUNS / 2 - 1));
    t->best = rival->seconds < SAME * best->seconds ? *rival : *best;
    return HYC_OK;
}

/* Keeps this depth for the sweep if whole runs are faster with it. */
static hyc_status try_depth(search *s, int *tuned, int depth) {
    hyc_tuner *t = s->tuner;
    hyc_candidate c = {t->best.sides, INFINITY};
    const int before = *tuned;
    *tuned = depth;
    hyc_drop_plans(s->trial.ex);
    HYC_RETURN_IF_ERROR(time_candidate(s, &c, TIMED_RUNS));
    if (c.seconds < CLEARLY * t->best.seconds) {
        t->best.seconds = c.seconds;
        ((hyc_candidate *)hyc_find_tried(t, c.sides))->seconds = c.seconds;
    } else {
        *tuned = before;
    }
    return HYC_OK;
}

/* The runners choose depths from a body's text, and cannot see what its helpers cost. So each sweep
 * that runs has its depth halved for as long as that pays, and is then tried as plain steps. */
static hyc_status tune_depths(search *s) {
    hyc_tuner *t = s->tuner;
    hyc_executor *ex = s->trial.ex;
    s->trial.arguments.sides = t->best.sides;
    for (int k = 0; k < ex->stated->sweep_count && isfinite(t->best.seconds); k++) {
        const hyc_plan_inputs in = hyc_inputs_for(ex, &s->trial.arguments);
        const hyc_sweep *sweep = &ex->stated->sweeps[k];
        int *tuned = &ex->tuned_depths[k].on[hyc_side_of_sweep(&in, sweep)];
        const char *obstacle;
        int depth = t->runs[hyc_first_routine_of(ex->stated, sweep)] > 0
                        ? hyc_sweep_depth(&in, sweep, &obstacle)
                        : 0;
        while (depth > 0 && has_time_for(t, TIMED_RUNS * t->best.seconds)) {
            const int fewer = depth > 1 ? depth / 2 : HYC_NO_SWEEP;
            HYC_RETURN_IF_ERROR(try_depth(s, tuned, fewer));
            depth = *tuned == fewer || depth == 1 ? fewer : 1;
        }
    }
    memcpy(t->depths, ex->tuned_depths, ex->stated->sweep_count * sizeof *t->depths);
    return HYC_OK;
}

static hyc_status find_best(search *s) {
    hyc_tuner *t = s->tuner;
    HYC_GUARD_ARENA(&t->arena, &t->escape);
    s->sides_bytes = t->costs.routine_count * sizeof *s->sides;
    s->sides = hyc_take(&t->arena, s->sides_bytes);
    s->neighbour = hyc_take(&t->arena, s->sides_bytes);
    t->best = (hyc_candidate){hyc_take(&t->arena, s->sides_bytes), INFINITY};
    HYC_NEW(&t->arena, s->copies, t->subject->algorithm->buffer_count);
    HYC_NEW(&t->arena, t->depths, t->subject->algorithm->sweep_count);
    hyc_minimum_cut(&t->costs, t->best.sides, &t->arena);
    HYC_RETURN_IF_ERROR(start_trial(s));
    HYC_RETURN_IF_ERROR(try_policy(s, t->best.sides));
    if (t->tried.count == 0)
        return HYC_OK;
    for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++) {
        hyc_place_all(&t->costs, side, s->sides);
        HYC_RETURN_IF_ERROR(try_policy(s, s->sides));
    }
    for (int k = 0;
         t->whole_runs + TIMED_RUNS < MOST_WHOLE_RUNS - PLAYOFF_RUNS && pick_neighbour(s, k % 2);
         k++)
        HYC_RETURN_IF_ERROR(try_policy(s, s->sides));
    HYC_RETURN_IF_ERROR(play_off(s));
    return tune_depths(s);
}

hyc_status hyc_search(hyc_tuner *tuner) {
    search s = {.tuner = tuner};
    hyc_status status = find_best(&s);
    for (int b = 0; s.trial.ex && b < tuner->subject->algorithm->buffer_count; b++)
        hyc_free(&s.trial.ex->allocator, &s.copies[b]);
    hyc_destroy_executor(s.trial.ex);
    return status;
}

/* The first part of tuning: each routine alone on each device, on the data that it really gets. */
#include "tools/auto/auto.h"
#include "tools/trials/step_trial.h"
#include "tools/trials/walk.h"
#include "tools/tune/tuner.h"

#define SHARE_OF_BUDGET 0.4
#define LOOP_PATIENCE 0.002 /* seconds */

enum {
    GROWTH = 16, /* from one probe of a loop to the next */
    FEWEST_PROBED = 16,
    TIMINGS = 3,
    BUS_BYTES = 32 << 20
};

typedef struct profiler {
    hyc_tuner *tuner;
    hyc_arena scratch; /* for copies of the data, which go before the whole runs */
    hyc_step_trials trials;
    hyc_walk walk;
    hyc_results results[2];
    hyc_side *faster; /* by routine, and then by variant, as the timings are at first */
    double allowance; /* seconds for a routine on a side */
    double spent[2];  /* in routines, by side */
    hyc_allocation pinned;
} profiler;

static int form_at(const profiler *p, int step) {
    const hyc_algorithm *algorithm = p->tuner->subject->algorithm;
    return hyc_form_number(algorithm, &algorithm->steps[step]);
}

/* Tries a 256th of a loop, then a 16th, and stops if the next step might overrun. */
static hyc_status probe(profiler *p, hyc_attempt attempt, struct hyc_timing *timing) {
    const hyc_subject *subject = p->tuner->subject;
    int r = subject->algorithm->steps[attempt.step].target;
    int64_t count =
        hyc_index_count(subject->arguments.sizes, hyc_routine_at(subject->algorithm, attempt.step));
    hyc_results *results = &p->results[attempt.side];
    if (!hyc_can_slice_on(&p->trials.inputs, r, attempt.side) ||
        subject->algorithm->routines[r].flags & HYC_SCANS ||
        hyc_is_counted(subject->algorithm, &subject->algorithm->routines[r]))
        return HYC_OK;
    for (int part = GROWTH * GROWTH; part > 1; part /= GROWTH) {
        if ((attempt.indices = count / part) < FEWEST_PROBED)
            continue;
        /* The first launch also loads the kernel, and the first call may set up a library. */
        for (int k = 0; k == 0 || (k < 2 && results->seconds * GROWTH > p->allowance); k++)
            HYC_RETURN_IF_ERROR(hyc_try_step(&p->trials, &attempt, p->walk.values, results));
        if (results->seconds * GROWTH > p->allowance) {
            *timing = (struct hyc_timing){results->seconds * part, HYC_EXTRAPOLATED};
            break;
        }
    }
    return HYC_OK;
}

static hyc_status time_whole(profiler *p, hyc_attempt attempt, struct hyc_timing *timing) {
    hyc_results *results = &p->results[attempt.side];
    double start = hyc_now(), least = INFINITY;
    for (int k = 0; k == 0 || (k < TIMINGS && hyc_now() - start < p->allowance); k++) {
        HYC_RETURN_IF_ERROR(hyc_try_step(&p->trials, &attempt, p->walk.values, results));
        least = fmin(least, results->seconds);
    }
    p->spent[attempt.side] += least;
    *timing = (struct hyc_timing){least, HYC_TIMED};
    return HYC_OK;
}

static hyc_attempt attempt_at(int step, hyc_side side) {
    return (hyc_attempt){.step = step, .side = side, .threaded = true};
}

/* An empty stub, or a GPU that is too small, only rules that side out. */
static hyc_status time_side(profiler *p, int step, hyc_side side, bool must_finish) {
    hyc_subject *subject = p->tuner->subject;
    int r = subject->algorithm->steps[step].target;
    struct hyc_timing *timing = &p->tuner->timings[form_at(p, step)][side];
    hyc_status status = must_finish ? HYC_OK : probe(p, attempt_at(step, side), timing);
    if (status == HYC_OK && (must_finish || timing->how != HYC_EXTRAPOLATED))
        status = time_whole(p, attempt_at(step, side), timing);
    if (status != HYC_ERROR_UNIMPLEMENTED && (status != HYC_ERROR_MEMORY || side == HYC_CPU_SIDE))
        return status;
    *timing = (struct hyc_timing){INFINITY, HYC_UNAVAILABLE};
    if (p->tuner->timings[form_at(p, step)][!side].how == HYC_UNAVAILABLE)
        return status;
    return status == HYC_ERROR_UNIMPLEMENTED ? hyc_note_missing(subject, r, side) : HYC_OK;
}

/* Once time is short, only the side that has been quicker so far is tried. */
static hyc_status time_routine(profiler *p, int step, int r) {
    hyc_tuner *t = p->tuner;
    struct hyc_timing *timings = t->timings[r];
    hyc_side first = p->spent[HYC_GPU_SIDE] <= p->spent[HYC_CPU_SIDE];
    hyc_show_progress(t, "timing", hyc_routine_at(t->subject->algorithm, step)->name);
    for (int k = 0; k < 2; k++) {
        hyc_side side = first ^ k;
        bool late = hyc_time_left(t) < (1 - SHARE_OF_BUDGET) * t->budget;
        if (timings[side].how == HYC_UNTIMED && !(late && timings[!side].how == HYC_TIMED))
            HYC_RETURN_IF_ERROR(time_side(p, step, side, false));
    }
    for (;;) {
        hyc_side side = p->faster[r] =
            timings[HYC_GPU_SIDE].seconds < timings[HYC_CPU_SIDE].seconds ||
            timings[HYC_CPU_SIDE].how == HYC_UNAVAILABLE;
        if (timings[side].how == HYC_TIMED)
            return HYC_OK;
        HYC_RETURN_IF_ERROR(time_side(p, step, side, true));
    }
}

static hyc_status visit(void *visitor, int step) {
    profiler *p = visitor;
    int r = form_at(p, step);
    if (p->tuner->timings[r][p->faster[r]].how != HYC_TIMED) {
        HYC_RETURN_IF_ERROR(time_routine(p, step, r));
        p->faster[p->tuner->subject->algorithm->steps[step].target] = p->faster[r];
    } else {
        hyc_attempt again = attempt_at(step, p->faster[r]);
        HYC_RETURN_IF_ERROR(
            hyc_try_step(&p->trials, &again, p->walk.values, &p->results[again.side]));
    }
    hyc_commit_step(&p->trials, step, &p->results[p->faster[r]], p->walk.values);
    return HYC_OK;
}

/* The mean of the two directions. */
static hyc_status time_transfer(profiler *p, void *host, size_t bytes, double *seconds) {
    *seconds = INFINITY;
    for (int k = 0; k < TIMINGS; k++) {
        double both = 0;
        for (int up = 0; up < 2; up++) {
            void *ends[] = {host, p->trials.gpu_block.data};
            double least = INFINITY;
            /* The first of each pair plans the copy. */
            for (int again = 0; again < 2; again++) {
                double start = hyc_now();
                HYC_RETURN_IF_ERROR(
                    hyc_transfer(p->tuner->subject->env, ends[up], ends[!up], bytes));
                least = fmin(least, hyc_now() - start);
            }
            both += least;
        }
        *seconds = fmin(*seconds, both / 2);
    }
    return HYC_OK;
}

static hyc_status time_bus(profiler *p) {
    hyc_tuner *t = p->tuner;
    size_t bytes = 1;
    for (int b = 0; b < t->subject->algorithm->buffer_count; b++)
        bytes = t->subject->arguments.bytes[b] > bytes ? t->subject->arguments.bytes[b] : bytes;
    bytes = (size_t)fmin(fmin((double)bytes, BUS_BYTES), (double)p->trials.gpu_block.bytes);
    hyc_show_progress(t, "timing", "transfers");
    HYC_RETURN_IF_ERROR(hyc_allocate(&p->trials.allocator, HYC_PINNED, bytes, &p->pinned));
    void *hosts[] = {[HYC_PLAIN] = p->trials.block, [HYC_PINNED] = p->pinned.data};
    HYC_RETURN_IF_ERROR(time_transfer(p, p->pinned.data, 1, &t->bus.latency));
    for (hyc_memory memory = HYC_PLAIN; memory <= HYC_PINNED; memory++) {
        double seconds;
        HYC_RETURN_IF_ERROR(time_transfer(p, hosts[memory], bytes, &seconds));
        t->bus.rate[memory] = (double)bytes / fmax(seconds - t->bus.latency, seconds / 10);
    }
    return HYC_OK;
}

/* A routine's time becomes the mean over its runs, with whatever arguments. */
static void add_variant(hyc_tuner *t, int r, int variant) {
    const double share = t->runs[variant] / (t->runs[r] + t->runs[variant]);
    for (int side = 0; side < 2; side++) {
        struct hyc_timing *mean = &t->timings[r][side], more = t->timings[variant][side];
        if (t->runs[r] > 0) {
            more.seconds = share * more.seconds + (1 - share) * mean->seconds;
            more.how = mean->how == HYC_TIMED || isinf(t->timings[variant][side].seconds)
                           ? more.how
                           : mean->how;
        }
        *mean = more;
    }
    t->runs[r] += t->runs[variant];
}

/* A routine with no time, such as one that writes no buffer, stays where the policy has it. */
static void build_model(profiler *p) {
    hyc_tuner *t = p->tuner;
    const hyc_algorithm *algorithm = t->subject->algorithm;
    hyc_costs_start(&t->costs, t->subject, p->walk.runs, &t->bus, &t->arena);
    for (int s = 0; s < algorithm->step_count; s++)
        if (algorithm->steps[s].kind == HYC_RUN)
            t->runs[form_at(p, s)] += p->walk.runs[s];
    for (int k = algorithm->routine_count; k < hyc_form_count(algorithm); k++)
        if (t->runs[k] > 0)
            add_variant(t, hyc_routine_number(algorithm, hyc_form(algorithm, k)), k);
    for (int r = 0; r < algorithm->routine_count; r++) {
        double *seconds = t->costs.seconds[r];
        for (int side = 0; side < 2; side++)
            seconds[side] = isinf(t->timings[r][side].seconds)
                                ? INFINITY
                                : t->timings[r][side].seconds * t->runs[r];
        if (isinf(seconds[p->faster[r]]))
            seconds[p->faster[r]] = 0;
    }
}

/* A policy that leaves some routines to `auto` means what it says of the others. */
static void rule_out_sides(profiler *p) {
    hyc_tuner *t = p->tuner;
    const hyc_subject *subject = t->subject;
    for (int k = 0; k < hyc_form_count(subject->algorithm); k++) {
        const int r = hyc_routine_number(subject->algorithm, hyc_form(subject->algorithm, k));
        p->faster[k] = subject->policy[r] == HYC_GPU ? HYC_GPU_SIDE : HYC_CPU_SIDE;
        for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++) {
            bool open = hyc_can_try(&p->trials, r, side) &&
                        (!subject->has_auto || subject->policy[r] != hyc_device_of(!side));
            t->timings[k][side] =
                (struct hyc_timing){INFINITY, open ? HYC_UNTIMED : HYC_UNAVAILABLE};
        }
    }
}

static hyc_status profile(profiler *p) {
    hyc_tuner *t = p->tuner;
    const hyc_algorithm *algorithm = t->subject->algorithm;
    HYC_GUARD_ARENA(&t->arena, &t->escape);
    p->scratch.escape = &t->escape;
    HYC_NEW(&t->arena, t->timings, hyc_form_count(algorithm));
    HYC_NEW(&t->arena, t->runs, hyc_form_count(algorithm));
    HYC_NEW(&p->scratch, p->faster, hyc_form_count(algorithm));
    HYC_RETURN_IF_ERROR(hyc_open_step_trials(&p->trials, t->subject, &p->scratch));
    t->start = hyc_now(); /* starting CUDA is no part of the budget */
    t->has_gpu = p->trials.has_gpu;
    rule_out_sides(p);
    for (int side = 0; side < 2; side++)
        p->results[side].storage = hyc_take_aligned(&p->scratch, p->trials.result_bytes);
    p->allowance = SHARE_OF_BUDGET * t->budget / (2 * hyc_form_count(algorithm));
    p->walk = (hyc_walk){.subject = t->subject,
                         .arena = &p->scratch,
                         .visit = visit,
                         .visitor = p,
                         .patience = LOOP_PATIENCE,
                         .sides = p->faster};
    HYC_NEW(&p->scratch, p->walk.runs, algorithm->step_count);
    HYC_RETURN_IF_ERROR(hyc_walk_order(&p->walk));
    t->bus = (hyc_bus){0, {INFINITY, INFINITY}};
    if (t->has_gpu && p->trials.result_bytes > 0)
        HYC_RETURN_IF_ERROR(time_bus(p));
    build_model(p);
    return HYC_OK;
}

hyc_status hyc_profile(hyc_tuner *tuner) {
    profiler p = {.tuner = tuner};
    hyc_status status = profile(&p);
    hyc_free(&p.trials.allocator, &p.pinned);
    hyc_close_step_trials(&p.trials);
    hyc_arena_free(&p.scratch);
    return status;
}

#include "tools/auto/guess.h"

#include "tools/auto/costs.h"

/* Seconds, and bytes a second, of a server with an H100. */
#define THREAD_RATE 8e9
#define VECTOR_RATE 32e9 /* of a thread whose data is in its cache */
#define HOST_RATE 55e9
#define GPU_RATE 2500e9
#define GPU_THREAD_RATE 0.1e9
#define PLAIN_BUS_RATE 35e9
#define PINNED_BUS_RATE 46e9
#define TRANSFER_SECONDS 5e-6
#define FORK_SECONDS 3e-6
#define LAUNCH_SECONDS 3.5e-6
#define REPLAYED_LAUNCH_SECONDS 1.5e-6
#define BODY_LAUNCH_SECONDS 1e-6

#define WORTH_MIXING_SECONDS 100e-6
#define CLEAR_GAIN 2.0
#define WORTH_HOPING 1.5

enum {
    MOST_MIXED = 256,      /* routines; a cut of more would hold up the call */
    CACHE_BYTES = 4 << 20, /* of a thread, with its share of the last level */
    HEAVY_WORK = 32,       /* times its bytes, for a body with a loop of its own */
    SORT_WORK = 20,        /* likewise, on either device */
    SORT_LAUNCHES = 8,
    SORTED_ALONE = 64 << 10 /* bytes that are not worth a second thread */
};

static double touched_bytes(const hyc_subject *subject, const hyc_step *step, hyc_side side) {
    const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
    const hyc_chain *chain = step->chain;
    bool fused = routine->flags & (side == HYC_GPU_SIDE ? HYC_GPU_BODY : HYC_CPU_BODY);
    const hyc_access *operands = fused ? chain->operands : routine->accesses;
    double bytes = 0;
    for (int k = 0; k < (fused ? chain->operand_count : routine->access_count); k++)
        if (!fused || !chain->register_only || !chain->register_only[k])
            bytes += (double)subject->arguments.bytes[operands[k].buffer];
    return fused ? bytes / chain->member_count : bytes;
}

/* A body that indexes a whole array by itself seldom does. */
static bool vectorises(const hyc_routine *routine) {
    for (int a = 0; a < routine->access_count; a++)
        if (routine->accesses[a].view == HYC_WHOLE)
            return false;
    return routine->flags & HYC_CPU_BODY;
}

/* With `hopeful`, a plain routine is taken to have OpenMP threads of its own. */
static double cpu_seconds(const hyc_subject *subject, const hyc_step *step, bool hopeful) {
    const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
    bool plain = !(routine->flags & (HYC_CPU_BODY | HYC_OVER));
    double bytes = touched_bytes(subject, step, HYC_CPU_SIDE),
           threads = subject->env->options.threads;
    double work = routine->flags & HYC_HEAVY && routine->rank > 0 ? HEAVY_WORK * bytes : bytes;
    if (routine->flags & HYC_SORT)
        return SORT_WORK * bytes / THREAD_RATE / fmax(1, fmin(threads, bytes / SORTED_ALONE));
    double cached = vectorises(routine) ? VECTOR_RATE : THREAD_RATE;
    double alone = work / (bytes <= CACHE_BYTES ? cached : THREAD_RATE);
    if (plain ? !hopeful : routine->rank == 0)
        return alone;
    double shared = bytes <= threads * CACHE_BYTES ? work / threads / (plain ? VECTOR_RATE : cached)
                                                   : fmax(alone / threads, bytes / HOST_RATE);
    return fmin(alone, FORK_SECONDS + shared);
}

static double gpu_seconds(const hyc_subject *subject, const hyc_step *step) {
    const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
    unsigned flags = routine->flags;
    if (flags & HYC_SORT)
        return SORT_LAUNCHES * LAUNCH_SECONDS +
               SORT_WORK * touched_bytes(subject, step, HYC_GPU_SIDE) / GPU_RATE;
    double launch = flags & HYC_GPU_BODY ? BODY_LAUNCH_SECONDS / step->chain->member_count
                    : flags & HYC_REPLAY ? REPLAYED_LAUNCH_SECONDS
                                         : LAUNCH_SECONDS;
    double rate = !(flags & HYC_HEAVY)                         ? GPU_RATE
                  : routine->rank == 0 && flags & HYC_GPU_BODY ? GPU_THREAD_RATE
                                                               : GPU_RATE / HEAVY_WORK;
    return launch + touched_bytes(subject, step, HYC_GPU_SIDE) / rate;
}

/* As if no loop were left early, and every branch were taken. */
static double *count_runs(const hyc_subject *subject, hyc_arena *arena) {
    const hyc_algorithm *algorithm = subject->algorithm;
    double *runs = HYC_NEW(arena, runs, algorithm->step_count);
    double *outer = HYC_NEW(arena, outer, algorithm->step_count), now = 1;
    for (int s = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        runs[s] = now;
        if (step->kind == HYC_REPEAT || step->kind == HYC_IF)
            *outer++ = now;
        if (step->kind == HYC_REPEAT && !algorithm->sizes[step->target].varies)
            now = fmin(now * (double)subject->arguments.sizes[step->target], (double)INT64_MAX);
        if (step->kind == HYC_END)
            now = *--outer;
    }
    return runs;
}

/* The model knows nothing of what a mixed policy loses in fusion and replay, so one must win
 * clearly. */
static void choose(const hyc_costs *costs, hyc_side *sides, hyc_arena *arena) {
    double seconds[2];
    for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++) {
        hyc_place_all(costs, side, sides);
        seconds[side] = hyc_serial_seconds(hyc_estimate_of(costs, sides));
    }
    hyc_side better = seconds[HYC_GPU_SIDE] < seconds[HYC_CPU_SIDE];
    if (seconds[better] > WORTH_MIXING_SECONDS && costs->routine_count <= MOST_MIXED) {
        hyc_minimum_cut(costs, sides, arena);
        if (CLEAR_GAIN * hyc_serial_seconds(hyc_estimate_of(costs, sides)) < seconds[better])
            return;
    }
    hyc_place_all(costs, better, sides);
}

static void add_routines(hyc_costs *costs, const hyc_subject *subject, const double *runs,
                         const bool *missing, bool hopeful) {
    const hyc_algorithm *algorithm = subject->algorithm;
    for (int r = 0; r < algorithm->routine_count; r++) {
        hyc_side fixed = subject->policy[r] == HYC_AUTO ? missing[2 * r + HYC_CPU_SIDE]
                                                        : subject->policy[r] == HYC_GPU;
        costs->seconds[r][fixed] = 0;
        costs->seconds[r][!fixed] =
            subject->policy[r] != HYC_AUTO || missing[2 * r + !fixed] ? INFINITY : 0;
    }
    for (int s = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        if (step->kind == HYC_RUN) {
            costs->seconds[step->target][HYC_CPU_SIDE] +=
                runs[s] * cpu_seconds(subject, step, hopeful);
            costs->seconds[step->target][HYC_GPU_SIDE] += runs[s] * gpu_seconds(subject, step);
        }
    }
}

static hyc_status guess(hyc_subject *subject, const bool *missing, double *to_beat,
                        hyc_arena *arena) {
    HYC_GUARD_ARENA(arena, arena->escape);
    double *runs = count_runs(subject, arena);
    double staging = fmin(PLAIN_BUS_RATE, THREAD_RATE * subject->env->options.threads);
    hyc_costs costs;
    hyc_costs_start(&costs, subject, runs, &(hyc_bus){TRANSFER_SECONDS, {staging, PINNED_BUS_RATE}},
                    arena);
    add_routines(&costs, subject, runs, missing, false);
    choose(&costs, subject->arguments.sides, arena);
    if (!to_beat)
        return HYC_OK;
    double chosen = hyc_serial_seconds(hyc_estimate_of(&costs, subject->arguments.sides));
    hyc_side *on_cpu = HYC_NEW(arena, on_cpu, costs.routine_count);
    hyc_place_all(&costs, HYC_CPU_SIDE, on_cpu);
    add_routines(&costs, subject, runs, missing, true);
    size_t bytes = costs.routine_count * sizeof *on_cpu;
    if (memcmp(subject->arguments.sides, on_cpu, bytes) != 0 &&
        WORTH_HOPING * hyc_serial_seconds(hyc_estimate_of(&costs, on_cpu)) < chosen) {
        memcpy(subject->arguments.sides, on_cpu, bytes);
        *to_beat = chosen;
    }
    return HYC_OK;
}

hyc_status hyc_guess_sides(hyc_subject *subject, const bool *missing, double *to_beat) {
    jmp_buf escape;
    hyc_arena arena = {.escape = &escape};
    hyc_status status = guess(subject, missing, to_beat, &arena);
    hyc_arena_free(&arena);
    return status;
}

#include "tools/auto/guess.h"

#include "plan/regions.h"
#include "tools/auto/costs.h"

/* Seconds, and bytes a second, of a server with an H100. */
#define THREAD_RATE 8e9
#define VECTOR_RATE 32e9 /* of a thread whose data is in its cache */
#define HOST_RATE 120e9
#define GPU_RATE 2500e9
#define PLAIN_BUS_RATE 35e9
#define PINNED_BUS_RATE 46e9
#define TRANSFER_SECONDS 5e-6
#define FORK_SECONDS 3e-6
#define LAUNCH_SECONDS 3.5e-6
#define REPLAYED_LAUNCH_SECONDS 1.5e-6
#define BODY_LAUNCH_SECONDS 1e-6

/* Points of a nest a second, as in a product of floats. */
#define THREAD_POINT_RATE 40e9
#define GPU_POINT_RATE 20e12

#define WORTH_MIXING_SECONDS 100e-6
#define CLEAR_GAIN 2.0
#define SWEEP_GAIN 4.0 /* over a pass through memory for each round, on either device */
#define MOST_GPU_GAIN 30.0
#define LEAST_GPU_GAIN 0.05

enum {
    MOST_MIXED = 256,      /* routines; a cut of more would hold up the call */
    CACHE_BYTES = 4 << 20, /* of a thread, with its share of the last level */
    SORT_WORK = 20,        /* times its bytes, on either device */
    SORT_LAUNCHES = 8,
    SORTED_ALONE = 64 << 10, /* bytes that are not worth a second thread */
    GPU_THREADS_FOR_ONE = 32 /* that do as much as one of the CPU's */
};

/* A body with no loop reaches about one element of a whole buffer for each index, as when it reads
 * the round's row. */
static double bytes_reached(const hyc_subject *subject, const hyc_routine *routine, bool is_body,
                            const hyc_access *access) {
    const double all = (double)subject->arguments.bytes[access->buffer];
    if (!is_body || routine->flags & (HYC_MAY_LOOP | HYC_NEST) || access->view != HYC_WHOLE ||
        access->mode != HYC_READ)
        return all;
    return fmin(all, (double)hyc_index_count(subject->arguments.sizes, routine) *
                         (double)subject->algorithm->buffers[access->buffer].type.bytes);
}

static double touched_bytes(const hyc_subject *subject, const hyc_step *step, hyc_side side) {
    const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
    const hyc_chain *chain = step->chain;
    bool fused = routine->flags & (side == HYC_GPU_SIDE ? HYC_GPU_BODY : HYC_CPU_BODY);
    const hyc_access *operands = fused ? chain->operands : routine->accesses;
    double bytes = 0;
    for (int k = 0; k < (fused ? chain->operand_count : routine->access_count); k++)
        if (!fused || !chain->register_only || !chain->register_only[k])
            bytes += bytes_reached(subject, routine, fused, &operands[k]);
    return fused ? bytes / chain->member_count : bytes;
}

/* Ragged ranges are left out. */
static double points_of_nest(const hyc_subject *subject, const hyc_routine *routine) {
    double points = 1;
    for (int k = 0; k < routine->upper_count; k++)
        points *= fmax((double)subject->arguments.sizes[routine->uppers[k]], 0);
    return points;
}

/* A body that scatters or folds seldom does. */
static bool vectorises(const hyc_routine *routine) {
    for (int a = 0; a < routine->access_count; a++)
        if (routine->accesses[a].view == HYC_WHOLE && routine->accesses[a].mode != HYC_READ)
            return false;
    return routine->flags & HYC_CPU_BODY;
}

static double sweep_gain(const hyc_algorithm *algorithm, const hyc_step *step, hyc_side side) {
    for (int k = 0; k < algorithm->sweep_count; k++) {
        const hyc_sweep *sweep = &algorithm->sweeps[k];
        if (sweep->repeats && sweep->runners[side] && step >= algorithm->steps + sweep->first &&
            step < algorithm->steps + sweep->end)
            return fmax(fmin(sweep->runners[side]->depth, SWEEP_GAIN), 1);
    }
    return 1;
}

/* A plain routine is taken to have vectors and OpenMP threads of its own. */
static double cpu_seconds(const hyc_subject *subject, const hyc_step *step) {
    const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
    const bool plain = !(routine->flags & (HYC_CPU_BODY | HYC_OVER));
    const double bytes = touched_bytes(subject, step, HYC_CPU_SIDE),
                 threads = subject->env->options.threads,
                 gain = sweep_gain(subject->algorithm, step, HYC_CPU_SIDE);
    if (routine->flags & HYC_SORT)
        return SORT_WORK * bytes / THREAD_RATE / fmax(1, fmin(threads, bytes / SORTED_ALONE));
    const double cached = plain || gain > 1 || vectorises(routine) ? VECTOR_RATE : THREAD_RATE,
                 uncached = fmin(gain * fmin(threads * THREAD_RATE, HOST_RATE), threads * cached);
    const double alone = bytes / (bytes <= CACHE_BYTES ? cached : THREAD_RATE);
    if (routine->flags & HYC_CPU_BODY && routine->rank == 0 && !(routine->flags & HYC_NEST))
        return 0; /* it can only touch much of its buffers in a loop */
    const double shared = bytes / (bytes <= threads * CACHE_BYTES ? threads * cached : uncached),
                 arithmetic = points_of_nest(subject, routine) / THREAD_POINT_RATE;
    return fmin(fmax(alone, arithmetic), FORK_SECONDS + fmax(shared, arithmetic / threads));
}

static double gpu_seconds(const hyc_subject *subject, const hyc_step *step) {
    const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
    const unsigned flags = routine->flags;
    const double streaming = touched_bytes(subject, step, HYC_GPU_SIDE) / GPU_RATE;
    if (flags & HYC_SORT)
        return SORT_LAUNCHES * LAUNCH_SECONDS + SORT_WORK * streaming;
    const double launch = flags & HYC_GPU_BODY ? BODY_LAUNCH_SECONDS / step->chain->member_count
                          : flags & HYC_REPLAY ? REPLAYED_LAUNCH_SECONDS
                                               : LAUNCH_SECONDS;
    return (launch + fmax(streaming, points_of_nest(subject, routine) / GPU_POINT_RATE)) /
           sweep_gain(subject->algorithm, step, HYC_GPU_SIDE);
}

/* The share of the runs around a branch that take it: all, unless sizes say already that none do.
 */
static double share_taken(const hyc_subject *subject, const hyc_step *test, bool other_way) {
    if (!test->on_size || subject->algorithm->sizes[test->target].varies)
        return 1;
    return hyc_test_jumps(test, &subject->arguments.sizes[test->target], sizeof(int64_t)) ==
           other_way;
}

/* As if no loop were left early. */
static double *count_runs(const hyc_subject *subject, hyc_arena *arena) {
    const hyc_algorithm *algorithm = subject->algorithm;
    double *runs = HYC_NEW(arena, runs, algorithm->step_count), now = 1;
    int *openers = HYC_NEW(arena, openers, algorithm->step_count);
    for (int s = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        runs[s] = now;
        if (step->kind == HYC_REPEAT || step->kind == HYC_IF)
            *openers++ = s;
        if (step->kind == HYC_REPEAT && !algorithm->sizes[step->target].varies)
            now = fmin(now * (double)subject->arguments.sizes[step->target], (double)INT64_MAX);
        if (step->kind == HYC_IF || step->kind == HYC_ELSE)
            now = runs[openers[-1]] *
                  share_taken(subject, &algorithm->steps[openers[-1]], step->kind == HYC_ELSE);
        if (step->kind == HYC_END)
            now = runs[*--openers];
    }
    return runs;
}

static void add_routines(hyc_costs *costs, const hyc_subject *subject, const double *runs,
                         const bool *missing) {
    const hyc_algorithm *algorithm = subject->algorithm;
    for (int r = 0; r < algorithm->routine_count; r++) {
        hyc_side fixed = subject->policy[r] == HYC_AUTO ? missing[2 * r + HYC_CPU_SIDE]
                                                        : subject->policy[r] == HYC_GPU;
        if (subject->policy[r] != HYC_AUTO || missing[2 * r + !fixed])
            costs->seconds[r][!fixed] = INFINITY;
    }
    for (int s = 0; s < algorithm->step_count; s++) {
        const hyc_step *step = &algorithm->steps[s];
        if (step->kind == HYC_RUN) {
            costs->seconds[step->target][HYC_CPU_SIDE] += runs[s] * cpu_seconds(subject, step);
            costs->seconds[step->target][HYC_GPU_SIDE] += runs[s] * gpu_seconds(subject, step);
        }
    }
}

/* The model knows nothing of what a mixed policy loses in fusion and replay, so one must win
 * clearly. */
static void place_candidates(hyc_guess *guess, const hyc_costs *costs, hyc_arena *arena) {
    double *seconds = guess->seconds;
    for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++) {
        const hyc_candidate c = side == HYC_GPU_SIDE ? HYC_ALL_GPU : HYC_ALL_CPU;
        hyc_place_all(costs, side, guess->sides[c]);
        seconds[c] = hyc_serial_seconds(hyc_estimate_of(costs, guess->sides[c]));
    }
    const double better = fmin(seconds[HYC_ALL_CPU], seconds[HYC_ALL_GPU]);
    seconds[HYC_MIXED] = INFINITY;
    if (better > WORTH_MIXING_SECONDS && costs->routine_count <= MOST_MIXED) {
        hyc_minimum_cut(costs, guess->sides[HYC_MIXED], arena);
        const double mixed = hyc_serial_seconds(hyc_estimate_of(costs, guess->sides[HYC_MIXED]));
        seconds[HYC_MIXED] = CLEAR_GAIN * mixed < better ? mixed : INFINITY;
    }
    if (memcmp(guess->sides[HYC_ALL_CPU], guess->sides[HYC_ALL_GPU],
               costs->routine_count * sizeof(hyc_side)) == 0)
        seconds[HYC_ALL_GPU] = INFINITY;
}

/* How many threads of the GPU a routine could keep busy. The tables have the indices only of plain
 * loops; any other routine is taken to have a thread for each element of its largest buffer, or
 * for each point of its nest. */
static double width_of(const hyc_subject *subject, const hyc_routine *routine) {
    if (routine->flags & HYC_GPU_BODY && !(routine->flags & HYC_NEST))
        return (double)hyc_index_count(subject->arguments.sizes, routine);
    double width = points_of_nest(subject, routine);
    for (int a = 0; a < routine->access_count; a++) {
        const int b = routine->accesses[a].buffer;
        width = fmax(width, (double)subject->arguments.bytes[b] /
                                (double)subject->algorithm->buffers[b].type.bytes);
    }
    return width;
}

static void find_gains(hyc_guess *guess, const hyc_subject *subject, const hyc_costs *costs,
                       const double *runs) {
    const double even = GPU_THREADS_FOR_ONE * subject->env->options.threads;
    guess->most_gain = LEAST_GPU_GAIN;
    for (int s = 0; s < subject->algorithm->step_count; s++) {
        const hyc_step *step = &subject->algorithm->steps[s];
        if (step->kind != HYC_RUN || runs[s] == 0 ||
            isinf(costs->seconds[step->target][0] + costs->seconds[step->target][1]))
            continue; /* it does not run, or cannot move */
        const hyc_routine *routine = hyc_routine_of(subject->algorithm, step);
        const double gain =
            fmin(fmax(width_of(subject, routine) / even, LEAST_GPU_GAIN), MOST_GPU_GAIN);
        const bool hides_loop = routine->flags & (HYC_MAY_LOOP | HYC_NEST);
        guess->most_gain = fmax(guess->most_gain, gain);
        if (hides_loop)
            guess->body_gain = fmax(guess->body_gain, gain);
        if (hides_loop || !(routine->flags & HYC_CPU_BODY))
            guess->least_gain = guess->least_gain > 0 ? fmin(guess->least_gain, gain) : gain;
    }
}

static hyc_status make_guess(hyc_guess *guess, const hyc_subject *subject, const bool *missing,
                             hyc_arena *arena, hyc_arena *scratch) {
    const hyc_algorithm *algorithm = subject->algorithm;
    arena->escape = scratch->escape;
    HYC_GUARD_ARENA(scratch, scratch->escape);
    *guess = (hyc_guess){};
    for (int c = 0; c < HYC_CANDIDATES; c++)
        HYC_NEW(arena, guess->sides[c], algorithm->routine_count);
    double given_bytes = 0;
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const hyc_role role = algorithm->buffers[b].role;
        const double bytes = (double)subject->arguments.bytes[b];
        guess->written_bytes += role != HYC_INPUT ? bytes : 0;
        given_bytes += role == HYC_INPUT || role == HYC_INOUT ? bytes : 0;
    }
    const double *runs = count_runs(subject, scratch);
    const double staging = fmin(PLAIN_BUS_RATE, THREAD_RATE * subject->env->options.threads);
    hyc_costs costs;
    hyc_costs_start(&costs, subject, runs, &(hyc_bus){TRANSFER_SECONDS, {staging, PINNED_BUS_RATE}},
                    scratch);
    add_routines(&costs, subject, runs, missing);
    place_candidates(guess, &costs, scratch);
    const hyc_estimate on_gpu = hyc_estimate_of(&costs, guess->sides[HYC_ALL_GPU]);
    const bool is_straight = subject->ex->flow.block_count == 1 && !subject->ex->flow.lists.count;
    guess->sure_seconds = is_straight ? hyc_serial_seconds(on_gpu)
                                      : fmin(given_bytes / PINNED_BUS_RATE, on_gpu.transfers);
    find_gains(guess, subject, &costs, runs);
    return HYC_OK;
}

hyc_status hyc_guess_call(hyc_guess *guess, const hyc_subject *subject, const bool *missing,
                          hyc_arena *arena) {
    jmp_buf escape;
    hyc_arena scratch = {.escape = &escape};
    const hyc_status status = make_guess(guess, subject, missing, arena, &scratch);
    hyc_arena_free(&scratch);
    return status;
}

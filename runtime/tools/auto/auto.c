#include "tools/auto/auto.h"

#include "base/hash.h"
#include "tools/auto/contest.h"
#include "tools/auto/snapshot.h"
#include "tools/auto/tuning_file.h"

#include <math.h>
#include <stdlib.h>

/* Rehearsals may take twice the limits' patience, and then this share of the time in calls. */
#define REHEARSED_SHARE 0.05
#define THREADED_SECONDS 3e-6 /* a call that is guessed to take longer may use threads */

enum { MOST_KINDS = 512 };

typedef struct kind_of_call {
    uint64_t key;
    hyc_contest contest;
} kind_of_call;

/* What an instance has learnt. */
struct hyc_auto {
    hyc_choices choices;
    bool has_read_file, lacks_gpu;
    hyc_arena arena; /* of the kinds */
    HYC_LIST(kind_of_call) kinds;
    uint64_t key;         /* of the latest call */
    hyc_contest *contest; /* for that; null if it has a tuned choice, or no GPU to choose */
    double credit;        /* seconds that are left for rehearsals */
    bool missing[][2];    /* by routine and side */
};

static double most_credit(const hyc_subject *subject) {
    return 2 * subject->env->inputs.limits.patience_seconds;
}

static hyc_status start(hyc_subject *subject) {
    if (subject->learnt)
        return HYC_OK;
    subject->learnt =
        calloc(1, sizeof *subject->learnt + subject->algorithm->routine_count * sizeof(bool[2]));
    if (!subject->learnt)
        return hyc_no_memory();
    subject->learnt->choices.subject = subject;
    subject->learnt->credit = most_credit(subject);
    return HYC_OK;
}

static void forget_kinds(struct hyc_auto *learnt) {
    hyc_arena_free(&learnt->arena);
    learnt->kinds = (typeof(learnt->kinds)){};
    learnt->contest = nullptr;
}

void hyc_free_auto(hyc_subject *subject) {
    if (subject->learnt) {
        hyc_arena_free(&subject->learnt->choices.arena);
        forget_kinds(subject->learnt);
    }
    free(subject->learnt);
}

hyc_status hyc_tuned_choices(hyc_subject *subject, hyc_choices **choices) {
    HYC_RETURN_IF_ERROR(start(subject));
    *choices = &subject->learnt->choices;
    const char *path = subject->learnt->has_read_file ? nullptr : getenv("HYCUDA_TUNING");
    if (path && *path)
        HYC_RETURN_IF_ERROR(hyc_read_tuning_file(*choices, path));
    subject->learnt->has_read_file = true;
    return HYC_OK;
}

static bool is_auto_on(const hyc_subject *subject, int routine, hyc_side side) {
    return subject->policy[routine] == HYC_AUTO && subject->arguments.sides[routine] == side;
}

static bool retreat_to_cpu(hyc_subject *subject) {
    bool any = false;
    for (int r = 0; r < subject->algorithm->routine_count; r++) {
        if (is_auto_on(subject, r, HYC_GPU_SIDE)) {
            subject->arguments.sides[r] = HYC_CPU_SIDE;
            any = true;
        }
    }
    return any;
}

/* Calls are of one kind if they have the same policy and kinds of memory, and their sizes agree in
 * their leading bits. So calls whose sizes keep changing a little still learn from each other. */
static uint64_t key_of(const hyc_subject *subject) {
    enum { LEADING_BITS = 3 };
    const hyc_algorithm *algorithm = subject->algorithm;
    uint64_t key = 1;
    for (int s = 0; s < algorithm->size_count; s++) {
        const uint64_t size = algorithm->sizes[s].varies ? 0 : subject->arguments.sizes[s];
        const int dropped = 63 - __builtin_clzll(size >> (LEADING_BITS - 1) | 1);
        key = hyc_mix(key, size >> dropped << dropped);
    }
    for (int b = 0; b < algorithm->buffer_count; b++)
        key = hyc_mix(key, subject->arguments.memory[b]);
    for (int r = 0; r < algorithm->routine_count; r++)
        key = hyc_mix(key, subject->policy[r]);
    return key;
}

static hyc_status add_kind(hyc_subject *subject) {
    struct hyc_auto *learnt = subject->learnt;
    if (learnt->kinds.count == MOST_KINDS)
        forget_kinds(learnt);
    kind_of_call kind = {.key = learnt->key};
    HYC_RETURN_IF_ERROR(
        hyc_guess_call(&kind.contest.guess, subject, *learnt->missing, &learnt->arena));
    hyc_start_contest(&kind.contest, hyc_can_snapshot(subject),
                      subject->env->inputs.limits.patience_seconds);
    jmp_buf escape;
    HYC_GUARD_ARENA(&learnt->arena, &escape);
    HYC_APPEND(&learnt->arena, learnt->kinds, kind);
    learnt->contest = &learnt->kinds.items[learnt->kinds.count - 1].contest;
    return HYC_OK;
}

static hyc_status find_contest(hyc_subject *subject) {
    struct hyc_auto *learnt = subject->learnt;
    for (int k = 0; k < learnt->kinds.count; k++) {
        if (learnt->kinds.items[k].key == learnt->key) {
            learnt->contest = &learnt->kinds.items[k].contest;
            return HYC_OK;
        }
    }
    return add_kind(subject);
}

/* Shapes that come back have the sides that were chosen for them. */
static bool has_plans(hyc_subject *subject) {
    const hyc_side *sides = hyc_shelved_sides(subject->ex, &subject->arguments);
    if (sides)
        memcpy(subject->arguments.sides, sides, subject->algorithm->routine_count * sizeof *sides);
    return hyc_adopt_arguments(subject->ex, &subject->arguments);
}

static void follow_leader(hyc_subject *subject) {
    const hyc_contest *contest = subject->learnt->contest;
    memcpy(subject->arguments.sides, contest->guess.sides[contest->leader],
           subject->algorithm->routine_count * sizeof(hyc_side));
}

/* Says whether that moves any routine. */
static bool give_up_gpu(hyc_subject *subject) {
    const bool moves = retreat_to_cpu(subject);
    if (moves && subject->learnt->contest)
        hyc_rule_out_gpu(subject->learnt->contest);
    return moves;
}

/* CUDA starts only once some routine is to use it. */
static void open_gpu_or_retreat(hyc_subject *subject) {
    bool needs_gpu = false;
    for (int r = 0; r < subject->algorithm->routine_count; r++)
        needs_gpu |= is_auto_on(subject, r, HYC_GPU_SIDE);
    const hyc_status status = needs_gpu ? hyc_enter_gpu(subject->env) : HYC_OK;
    subject->learnt->lacks_gpu |= status == HYC_ERROR_NO_GPU;
    if (status != HYC_OK)
        give_up_gpu(subject);
}

static void follow_choice(hyc_subject *subject, const hyc_choice *tuned) {
    for (int r = 0; r < subject->algorithm->routine_count; r++)
        if (subject->policy[r] == HYC_AUTO)
            subject->arguments.sides[r] =
                tuned->sides[r] ^ subject->learnt->missing[r][tuned->sides[r]];
}

hyc_status hyc_choose_sides(hyc_subject *subject) {
    if (!subject->has_auto)
        return HYC_OK;
    hyc_choices *choices;
    HYC_RETURN_IF_ERROR(hyc_tuned_choices(subject, &choices));
    struct hyc_auto *learnt = subject->learnt;
    const bool planned = has_plans(subject), has_gpu = subject->env->backend && !learnt->lacks_gpu;
    const uint64_t key = key_of(subject);
    if (planned && key == learnt->key) {
        if (learnt->contest)
            follow_leader(subject);
        return HYC_OK;
    }
    learnt->key = key;
    learnt->contest = nullptr;
    const hyc_choice *tuned = has_gpu ? hyc_nearest_choice(choices) : nullptr;
    if (!has_gpu) {
        retreat_to_cpu(subject);
    } else if (!tuned) {
        HYC_RETURN_IF_ERROR(find_contest(subject));
        follow_leader(subject);
    } else if (!planned) {
        follow_choice(subject, tuned);
    }
    open_gpu_or_retreat(subject);
    return HYC_OK;
}

static hyc_status prepare(hyc_subject *subject) {
    const hyc_status status = hyc_prepare(subject->ex, &subject->arguments);
    return status == HYC_ERROR_MEMORY && subject->has_auto && give_up_gpu(subject)
               ? hyc_prepare(subject->ex, &subject->arguments)
               : status;
}

hyc_status hyc_choose_and_prepare(hyc_subject *subject) {
    HYC_RETURN_IF_ERROR(hyc_choose_sides(subject));
    return prepare(subject);
}

hyc_status hyc_note_missing(hyc_subject *subject, int routine, hyc_side side) {
    HYC_RETURN_IF_ERROR(start(subject));
    subject->learnt->missing[routine][side] = true;
    forget_kinds(subject->learnt);
    subject->learnt->key = 0;
    if (is_auto_on(subject, routine, side)) {
        subject->arguments.sides[routine] = !side;
        hyc_drop_plans(subject->ex);
    }
    return HYC_OK;
}

/* Whether the call that has just failed may have done what a second try would do twice. */
static bool has_left_marks(const hyc_subject *subject) {
    const hyc_algorithm *algorithm = subject->algorithm;
    for (int b = 0; b < algorithm->buffer_count; b++)
        if (subject->ex->state[b].spoiled ||
            (algorithm->buffers[b].role == HYC_INOUT &&
             subject->ex->flow.first_write[b] <= subject->ex->outcome.furthest_step))
            return true;
    for (int s = 0; s <= subject->ex->outcome.furthest_step && s < algorithm->step_count; s++)
        if (algorithm->steps[s].kind == HYC_RUN &&
            hyc_writes_nothing(&algorithm->routines[algorithm->steps[s].target]))
            return true;
    return false;
}

/* The simulated device's times say nothing, so it lives up to the guess. */
static double seconds_of_run(const hyc_subject *subject, double measured) {
    const hyc_plan_inputs *in = &subject->env->inputs;
    const hyc_contest *contest = subject->learnt->contest;
    const double guessed = contest->guess.seconds[contest->leader];
    return in->knobs.call_cost ? in->knobs.call_cost(subject->arguments.sides, guessed)
           : in->simulated     ? guessed
                               : measured;
}

static hyc_status do_nothing(void *, int) {
    return HYC_OK;
}

/* Making the threads takes longer than many calls, and would spoil the time of the first. */
static void start_threads(const hyc_subject *subject) {
    const hyc_contest *contest = subject->learnt->contest;
    const int threads = subject->env->options.threads;
    if (contest->leader == HYC_ALL_CPU && contest->scores[HYC_ALL_CPU].runs == 0 &&
        contest->guess.seconds[HYC_ALL_CPU] > THREADED_SECONDS)
        hyc_team_run(threads, (hyc_tasks){do_nothing, nullptr, threads, false});
}

/* Runs the call once under the leader, and scores that. Unless `limit` is 0, the run is given up
 * after so many seconds, as if it were cancelled. */
static hyc_status run_leader(hyc_subject *subject, double limit) {
    hyc_executor *ex = subject->ex;
    struct hyc_auto *learnt = subject->learnt;
    subject->arguments.options.stops_soon = limit > 0;
    hyc_status status = prepare(subject);
    start_threads(subject);
    const double start = hyc_now();
    if (limit > 0)
        ex->deadline = start + limit;
    if (status == HYC_OK)
        status = hyc_execute(ex, &subject->arguments);
    const double seconds = hyc_now() - start;
    if (limit > 0)
        ex->deadline = 0;
    subject->arguments.options.stops_soon = false;
    if (status == HYC_OK)
        hyc_score_run(learnt->contest, seconds_of_run(subject, seconds));
    learnt->credit = fmin(learnt->credit + REHEARSED_SHARE * seconds, most_credit(subject));
    return status;
}

static hyc_occasion occasion_of(const hyc_subject *subject, bool rehearsing) {
    const hyc_environment *env = subject->env;
    return (hyc_occasion){rehearsing,
                          env->gpu || (env->backend->selected && env->backend->selected() >= 0)};
}

/* A candidate that has lost should not go on holding the GPU's memory. */
static void pick_leader(hyc_subject *subject, bool rehearsing) {
    hyc_contest *contest = subject->learnt->contest;
    const bool was_on_gpu = contest->leader != HYC_ALL_CPU;
    hyc_pick_leader(contest, occasion_of(subject, rehearsing));
    if (was_on_gpu && contest->leader == HYC_ALL_CPU && contest->scores[HYC_ALL_CPU].runs > 0)
        hyc_drop_plans_and_pool(subject->ex);
    follow_leader(subject);
    open_gpu_or_retreat(subject);
}

static bool is_worth_rehearsing(const hyc_subject *subject) {
    enum { RUNS_WORTH_STARTING = 3 };
    const hyc_contest *contest = subject->learnt->contest;
    return RUNS_WORTH_STARTING * hyc_best_seconds(contest) < subject->learnt->credit &&
           (hyc_is_warming_up(contest) || hyc_has_rival(contest, occasion_of(subject, true)));
}

/* A run that may be undone. It is not timed, which would slow it down. */
static hyc_status rehearse(hyc_subject *subject, double limit) {
    const hyc_contest *contest = subject->learnt->contest;
    /* A first run on the GPU is mostly the loading of kernels, which is due in any case. */
    const bool is_free = contest->leader != HYC_ALL_CPU && !contest->scores[contest->leader].runs;
    const bool timed = subject->arguments.timed;
    const double start = hyc_now();
    subject->arguments.timed = false;
    const hyc_status status = run_leader(subject, limit);
    subject->arguments.timed = timed;
    subject->learnt->credit -= is_free ? 0 : hyc_now() - start;
    return status;
}

/* After a run that failed: whether another candidate, which then leads, may do better. */
static bool hands_over(hyc_subject *subject, hyc_status status, double limit) {
    if (status != HYC_ERROR_CANCELLED || limit == 0 || *subject->ex->cancelled)
        return status == HYC_ERROR_MEMORY && give_up_gpu(subject);
    hyc_score_stop(subject->learnt->contest, limit);
    return true;
}

/* A call of a kind whose contest is open. If it can be undone, it may give up a slow run on the
 * CPU. Unless it is the first, it may also run again for as long as the winner is in doubt. */
static hyc_status run_contest(hyc_subject *subject, hyc_snapshot *snapshot) {
    const hyc_contest *contest = subject->learnt->contest;
    const double patience = subject->env->inputs.limits.patience_seconds;
    const bool is_first = isinf(hyc_best_seconds(contest));
    for (bool can_undo = hyc_can_snapshot(subject);;) {
        const bool rehearses = can_undo && !is_first && is_worth_rehearsing(subject);
        pick_leader(subject, rehearses);
        const double limit = can_undo ? hyc_time_limit(contest, patience) : 0;
        if ((rehearses || limit > 0) && !snapshot->memory) {
            HYC_RETURN_IF_ERROR(hyc_take_snapshot(snapshot, subject));
            can_undo = snapshot->memory;
            if (!can_undo)
                continue;
        }
        const hyc_status status = (rehearses ? rehearse : run_leader)(subject, limit);
        const bool again =
            status == HYC_OK
                ? rehearses && (subject->arguments.timed || is_worth_rehearsing(subject))
                : snapshot->memory && hands_over(subject, status, limit);
        if (!again)
            return status;
        HYC_RETURN_IF_ERROR(hyc_restore_snapshot(snapshot, subject));
    }
}

/* The briefest calls are these, and choosing anew would be much of their time. */
static bool stays_on_cpu(const hyc_subject *subject) {
    const struct hyc_auto *learnt = subject->learnt;
    return learnt && learnt->contest && learnt->contest->settled &&
           learnt->contest->leader == HYC_ALL_CPU && learnt->choices.list.count == 0 &&
           learnt->key == key_of(subject);
}

static hyc_status run(hyc_subject *subject) {
    if (stays_on_cpu(subject)) {
        follow_leader(subject);
        return run_leader(subject, 0);
    }
    HYC_RETURN_IF_ERROR(hyc_choose_sides(subject));
    const hyc_contest *contest = subject->learnt->contest;
    if (!contest) {
        HYC_RETURN_IF_ERROR(prepare(subject));
        return hyc_execute(subject->ex, &subject->arguments);
    }
    if (contest->settled)
        return run_leader(subject, 0);
    hyc_snapshot snapshot = {};
    const hyc_status status = run_contest(subject, &snapshot);
    hyc_free_snapshot(&snapshot);
    return status;
}

hyc_status hyc_run_and_learn(hyc_subject *subject) {
    for (;;) {
        hyc_status status = run(subject);
        int r = status == HYC_ERROR_UNIMPLEMENTED ? hyc_thread_error()->routine : -1;
        if (r < 0 || subject->policy[r] != HYC_AUTO ||
            subject->learnt->missing[r][subject->arguments.sides[r]])
            return status;
        HYC_RETURN_IF_ERROR(hyc_note_missing(subject, r, subject->arguments.sides[r]));
        if (has_left_marks(subject))
            return status;
    }
}

bool hyc_is_auto_undecided(const hyc_subject *subject) {
    return !subject->learnt || (subject->learnt->contest && !subject->learnt->contest->settled);
}

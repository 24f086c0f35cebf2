#include "tools/auto/auto.h"

#include "tools/auto/guess.h"
#include "tools/auto/tuning_file.h"

#include <stdlib.h>

/* The CPU gets this many calls to prove itself in, of which the first pays for pages and threads;
 * and more, until it has lost about as much time as a move to the GPU takes. */
enum { CHANCES = 3 };
#define MOVING_SECONDS 2e-3

/* What an instance has learnt. */
struct hyc_auto {
    hyc_choices choices;
    bool has_read_file, lacks_gpu;
    struct probation {
        double to_beat; /* unless 0, the CPU is on probation */
        double lost;
        int slow_calls;
    } probations[HYC_SHAPES_KEPT];
    bool cpu_is_slow;
    bool missing[][2]; /* by routine and side */
};

static hyc_status start(hyc_subject *subject) {
    size_t bytes = sizeof *subject->learnt + subject->algorithm->routine_count * sizeof(bool[2]);
    if (!subject->learnt && !(subject->learnt = calloc(1, bytes)))
        return hyc_no_memory();
    subject->learnt->choices.subject = subject;
    return HYC_OK;
}

void hyc_free_auto(hyc_subject *subject) {
    if (subject->learnt)
        hyc_arena_free(&subject->learnt->choices.arena);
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

static struct probation *probation_of(const hyc_subject *subject) {
    return &subject->learnt->probations[subject->ex->shape_number];
}

/* Shapes that come back have the sides that were chosen for them. */
static bool has_plans(hyc_subject *subject) {
    const hyc_side *sides = hyc_shelved_sides(subject->ex, &subject->arguments);
    if (sides)
        memcpy(subject->arguments.sides, sides, subject->algorithm->routine_count * sizeof *sides);
    return hyc_adopt_arguments(subject->ex, &subject->arguments);
}

hyc_status hyc_choose_sides(hyc_subject *subject) {
    int routines = subject->algorithm->routine_count;
    if (!subject->has_auto || has_plans(subject))
        return HYC_OK;
    retreat_to_cpu(subject);
    hyc_choices *choices;
    HYC_RETURN_IF_ERROR(hyc_tuned_choices(subject, &choices));
    struct hyc_auto *learnt = subject->learnt;
    double *to_beat = &probation_of(subject)->to_beat;
    *to_beat = 0;
    if (!subject->env->backend || learnt->lacks_gpu)
        return HYC_OK;
    const hyc_choice *tuned = hyc_nearest_choice(choices);
    if (!tuned)
        HYC_RETURN_IF_ERROR(
            hyc_guess_sides(subject, *learnt->missing, learnt->cpu_is_slow ? nullptr : to_beat));
    bool needs_gpu = false;
    for (int r = 0; r < routines; r++) {
        if (tuned && subject->policy[r] == HYC_AUTO)
            subject->arguments.sides[r] = tuned->sides[r] ^ learnt->missing[r][tuned->sides[r]];
        needs_gpu |= is_auto_on(subject, r, HYC_GPU_SIDE);
    }
    hyc_status status = needs_gpu ? hyc_enter_gpu(subject->env) : HYC_OK;
    learnt->lacks_gpu = status == HYC_ERROR_NO_GPU;
    if (status != HYC_OK)
        retreat_to_cpu(subject);
    return HYC_OK;
}

hyc_status hyc_choose_and_prepare(hyc_subject *subject) {
    HYC_RETURN_IF_ERROR(hyc_choose_sides(subject));
    hyc_status status = hyc_prepare(subject->ex, &subject->arguments);
    return status == HYC_ERROR_MEMORY && retreat_to_cpu(subject)
               ? hyc_prepare(subject->ex, &subject->arguments)
               : status;
}

hyc_status hyc_note_missing(hyc_subject *subject, int routine, hyc_side side) {
    HYC_RETURN_IF_ERROR(start(subject));
    subject->learnt->missing[routine][side] = true;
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

static void judge_cpu(hyc_subject *subject, double seconds) {
    struct hyc_auto *learnt = subject->learnt;
    struct probation *p = probation_of(subject);
    double excess = seconds - p->to_beat;
    p->slow_calls = excess > 0 ? p->slow_calls + 1 : 0;
    p->lost = p->slow_calls > 1 ? p->lost + excess : 0;
    learnt->cpu_is_slow = p->slow_calls >= CHANCES && p->lost > MOVING_SECONDS;
    if (excess <= 0 || learnt->cpu_is_slow)
        p->to_beat = 0;
    if (learnt->cpu_is_slow)
        hyc_drop_plans(subject->ex);
}

hyc_status hyc_run_and_learn(hyc_subject *subject) {
    for (;;) {
        if (!has_plans(subject))
            HYC_RETURN_IF_ERROR(hyc_choose_and_prepare(subject));
        double start = probation_of(subject)->to_beat > 0 ? hyc_now() : 0;
        hyc_status status = hyc_execute(subject->ex, &subject->arguments);
        if (status == HYC_OK && start > 0)
            judge_cpu(subject, hyc_now() - start);
        int r = status == HYC_ERROR_UNIMPLEMENTED ? hyc_thread_error()->routine : -1;
        if (r < 0 || subject->policy[r] != HYC_AUTO ||
            subject->learnt->missing[r][subject->arguments.sides[r]])
            return status;
        HYC_RETURN_IF_ERROR(hyc_note_missing(subject, r, subject->arguments.sides[r]));
        if (has_left_marks(subject))
            return status;
    }
}

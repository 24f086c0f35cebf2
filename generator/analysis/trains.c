/* Finds neighbouring chains, with a nest among them, that go along the same rows of a matrix and
 * need only their own row of each other's results. <hycuda/nests/train.cuh> makes one kernel of
 * those. */
#include "generator/analysis/analysis.h"

/* With so few operands, all fit one frame. */
enum { MOST_CARS = 8, MOST_CAR_OPERANDS = HYC_MAX_ACCESSES / MOST_CARS };

static const hyc_routine *routine_at(const analysis *a, int step) {
    return routine_run_by(a, &a->steps[step]);
}

static bool walks_rows(const model_nest *nest) {
    if (nest->index_count != 2 || !nest->ranges[0].plain || nest->ranges[1].reads ||
        nest->has_args || nest->scatters)
        return false;
    for (int k = 0; k < nest->term_count; k++)
        for (int earlier = 0; earlier <= k; earlier++)
            if (earlier == k ? nest->terms[k].indices != 1
                             : nest->terms[earlier].access == nest->terms[k].access)
                return false;
    return true;
}

static bool may_ride(const analysis *a, int step) {
    if (step == a->step_count || !a->steps[step].chain ||
        a->steps[step].chain->operand_count > MOST_CAR_OPERANDS)
        return false;
    const hyc_routine *routine = routine_at(a, step);
    for (int k = 0; k < routine->access_count; k++)
        if (hyc_writes(routine->accesses[k].mode) && !hyc_is_sliced(routine->accesses[k].view))
            return false;
    const model_nest *nest = a->routine_details[a->steps[step].target].nest;
    return routine->flags & HYC_GPU_BODY && !routine->original &&
           !(routine->flags & (HYC_MAY_LOOP | HYC_SEES_ROUND | HYC_SCANS | HYC_LISTS)) &&
           (nest ? walks_rows(nest) : routine->rank == 1 || routine->rank == 2);
}

static bool may_follow(const hyc_routine *earlier, const hyc_routine *later) {
    for (const hyc_access *x = earlier->accesses; x < earlier->accesses + earlier->access_count;
         x++)
        for (const hyc_access *y = later->accesses; y < later->accesses + later->access_count; y++)
            if (x->buffer == y->buffer && (hyc_writes(x->mode) || hyc_writes(y->mode)) &&
                !(hyc_keeps_to_row(x) && hyc_keeps_to_row(y)))
                return false;
    return earlier->bounds[0] == later->bounds[0];
}

/* The end of the chain that starts at `step`, if it may join the train from `first`; else `step`.
 */
static int couple(const analysis *a, int first, int step) {
    if (!may_ride(a, step))
        return step;
    const int end = step + a->steps[step].chain->member_count;
    for (int member = step; member < end; member++) {
        if (!may_ride(a, member))
            return step;
        for (int earlier = first; earlier < step; earlier++)
            if (!may_follow(routine_at(a, earlier), routine_at(a, member)))
                return step;
    }
    return end;
}

/* Whether a later chain finds a row of a matrix in the cache, where a nest has just been. */
static bool spares_pass(const analysis *a, int nest, int other) {
    const hyc_routine *first = routine_at(a, nest), *second = routine_at(a, other);
    for (const hyc_access *x = first->accesses; x < first->accesses + first->access_count; x++)
        for (const hyc_access *y = second->accesses; y < second->accesses + second->access_count;
             y++)
            if (x->buffer == y->buffer && a->buffers[x->buffer].rank > 1 && hyc_keeps_to_row(x))
                return first->flags & HYC_NEST && nest != other;
    return false;
}

static bool pays(const analysis *a, int first, int end) {
    for (int nest = first; nest < end; nest++)
        for (int other = first; other < end; other++)
            if (spares_pass(a, nest, other))
                return true;
    return false;
}

/* The runtime puts the counts of lists into a frame for one chain at a time. */
void form_trains(analysis *a) {
    for (int k = 0; k < a->spec->buffer_count; k++)
        if (a->buffers[k].is_count)
            return;
    for (int first = 0; first < a->step_count;) {
        int end = first;
        for (int cars = 0; cars < MOST_CARS && a->steps[first].member == 0; cars++)
            end = couple(a, first, end);
        if (!pays(a, first, end)) {
            first++;
            continue;
        }
        for (int step = first; step < end; step++)
            a->steps[step].train = (hyc_train){.place = step - first, .steps = end - first};
        first = end;
    }
}

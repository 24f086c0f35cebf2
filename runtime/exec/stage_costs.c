#include "exec/stage_costs.h"

#include <math.h>

enum {
    /* A team's times include its cold caches. So work that seems less than this many times too long
     * for one thread is tried on one, every so many runs. */
    DOUBTFUL = 8,
    RUNS_BETWEEN_TRIES = 31,
    /* Adding up a team's times costs a little, so only some later runs do. The periods are odd, so
     * that they see both of two kinds of call that alternate. */
    EARLY_RUNS = 32,
    RUNS_BETWEEN_TIMINGS = 7,
    MOST_DOUBLINGS = 24
};

bool hyc_runs_alone(const hyc_stage_cost *cost, const hyc_limits *limits) {
    const bool tries = cost->runs % RUNS_BETWEEN_TRIES == 2;
    return cost->runs > 0 && cost->seconds < (tries ? DOUBTFUL : 1) * limits->brief_seconds;
}

bool hyc_times_team(const hyc_stage_cost *cost) {
    return cost->runs < EARLY_RUNS || cost->runs % RUNS_BETWEEN_TIMINGS == 0;
}

size_t hyc_slices_for(const hyc_stage_cost *cost, const hyc_limits *limits, int threads) {
    const double each = cost->seconds / threads / limits->slice_seconds;
    return (size_t)threads << (each < 2 ? 0 : hyc_clamp(ilogb(each), 0, MOST_DOUBLINGS));
}

/* Sharing brief work loses microseconds, but long work alone loses most of its time. So a long run
 * is forgotten slowly. */
void hyc_learn_cost(hyc_stage_cost *cost, double seconds, bool alone) {
    cost->seconds = alone ? seconds : fmax(seconds, cost->seconds / 2);
}

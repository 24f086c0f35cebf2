#include "tools/auto/contest.h"

#include <math.h>

/* What a first run may take beyond later ones: for loading code, and for pages. */
#define COLD_CPU_SECONDS 100e-6
#define COLD_GPU_SECONDS 50e-3
#define PAGING_RATE 2e9
/* Later runs take at least this share of an early one, which may be cut finely, record graphs, or
 * find its data in other caches. */
#define LATER_SHARE 0.6

#define LEADERS_EDGE 1.1
#define REHEARSAL_HOPE 0.4 /* of the guess for a candidate that has not run */
#define SURPRISE 2.0
#define SURPRISE_SECONDS 20e-3 /* in all, which is what a new contest may cost */
#define GRACE_SECONDS 1e-3     /* that a run is late before it is given up */
#define CUDA_START_SECONDS 1.0

enum { CLEAR_GAIN = 4, ENOUGH_RUNS = 3, ENOUGH_SURPRISES = 3 };

static bool is_open(const hyc_contest *c, hyc_candidate k) {
    return !isinf(c->guess.seconds[k]);
}

static double cold_seconds(const hyc_contest *c, hyc_candidate k) {
    return (k == HYC_ALL_CPU ? COLD_CPU_SECONDS : COLD_GPU_SECONDS) +
           c->guess.written_bytes / PAGING_RATE;
}

/* The least that later runs can take, by what the candidate itself has shown. */
static double shown_seconds(const hyc_contest *c, hyc_candidate k) {
    const struct hyc_score *score = &c->scores[k];
    const double sure = k == HYC_ALL_GPU ? fmin(c->guess.sure_seconds, score->best) : 0;
    return score->runs == 0   ? score->stopped
           : score->runs == 1 ? LATER_SHARE * fmax(score->best - cold_seconds(c, k), sure)
           : score->runs == 2 ? LATER_SHARE * score->best
                              : score->best;
}

/* For a candidate that has not run, if the leader takes so many seconds. A leader that beats its
 * guess has left a loop early, or has a faster machine, and so would the other. One that is slower
 * has hidden work, which each device does at its own pace. */
static double expected_seconds(const hyc_contest *c, hyc_candidate k, double leaders,
                               bool is_cheap) {
    const hyc_guess *guess = &c->guess;
    const double guessed = guess->seconds[c->leader];
    const double seconds = guess->seconds[k] * (leaders < guessed ? leaders / guessed : 1);
    const double pace = k == HYC_ALL_CPU ? guess->least_gain : 1 / guess->most_gain;
    return is_cheap ? REHEARSAL_HOPE * seconds : seconds + fmax(leaders - guessed, 0) * pace;
}

/* Transfers can hide a body's loop on the GPU, so the time there does not show that the CPU would
 * be brief. */
static bool is_too_risky(const hyc_contest *c, hyc_candidate k) {
    return c->leader == HYC_ALL_GPU && c->scores[k].runs == 0 && c->guess.body_gain >= CLEAR_GAIN &&
           c->guess.body_gain * c->scores[HYC_ALL_GPU].best > c->bearable_seconds;
}

/* The candidate that may be fastest, if the leader takes so many seconds. */
static hyc_candidate most_hopeful(const hyc_contest *c, double leaders, hyc_occasion occasion) {
    hyc_candidate best = c->leader;
    double least = leaders / LEADERS_EDGE;
    for (hyc_candidate k = HYC_ALL_CPU; k < HYC_CANDIDATES; k++) {
        if (k == c->leader || !is_open(c, k) || is_too_risky(c, k))
            continue;
        const bool is_cheap = (occasion.rehearsing && (k == HYC_ALL_CPU || occasion.gpu_is_open)) ||
                              c->forgone_seconds > CUDA_START_SECONDS;
        /* One late run may only have met a busy machine. */
        const bool is_forgiven = is_cheap && c->scores[k].runs == 0 && c->scores[k].stops == 1;
        const double bound =
            fmax(is_forgiven ? 0 : shown_seconds(c, k),
                 c->scores[k].runs ? 0 : expected_seconds(c, k, leaders, is_cheap));
        if (bound < least) {
            least = bound;
            best = k;
        }
    }
    return best;
}

static hyc_candidate best_guess(const hyc_guess *guess, hyc_candidate first) {
    hyc_candidate best = first;
    for (hyc_candidate k = first; k < HYC_CANDIDATES; k++)
        best = guess->seconds[k] < guess->seconds[best] ? k : best;
    return best;
}

/* A loop that a body hides may take any time. If the guess cannot be put right early in the run,
 * the device that suits such loops goes first, unless it is sure to lose too much elsewhere. */
void hyc_start_contest(hyc_contest *c, bool can_stop, double patience) {
    enum { BRIEF_SHARE = 4 };
    const hyc_guess *guess = &c->guess;
    c->bearable_seconds = can_stop ? INFINITY : 2 * patience;
    c->leader = best_guess(guess, HYC_ALL_CPU);
    const bool is_watched = can_stop && BRIEF_SHARE * guess->seconds[HYC_ALL_GPU] < patience;
    const hyc_candidate safe = guess->body_gain >= CLEAR_GAIN && !is_watched  ? HYC_ALL_GPU
                               : guess->body_gain > 0 && guess->most_gain < 1 ? HYC_ALL_CPU
                                                                              : c->leader;
    if (guess->seconds[safe] < guess->seconds[c->leader] + patience)
        c->leader = safe;
}

static void hand_lead_to(hyc_contest *c, hyc_candidate k) {
    c->streak = k == c->leader ? c->streak : 0;
    c->leader = k;
}

void hyc_pick_leader(hyc_contest *c, hyc_occasion occasion) {
    if (c->settled || c->scores[c->leader].runs == 0)
        return;
    hand_lead_to(c, most_hopeful(c, shown_seconds(c, c->leader), occasion));
    c->settled = c->scores[c->leader].runs >= ENOUGH_RUNS;
}

bool hyc_has_rival(const hyc_contest *c, hyc_occasion occasion) {
    const struct hyc_score *score = &c->scores[c->leader];
    return !c->settled && score->runs > 0 && most_hopeful(c, score->best, occasion) != c->leader;
}

bool hyc_is_warming_up(const hyc_contest *c) {
    return c->leader != HYC_ALL_CPU && c->streak < ENOUGH_RUNS;
}

double hyc_best_seconds(const hyc_contest *c) {
    double best = INFINITY;
    for (hyc_candidate k = 0; k < HYC_CANDIDATES; k++)
        best = c->scores[k].runs > 0 ? fmin(best, c->scores[k].best) : best;
    return best;
}

double hyc_time_limit(const hyc_contest *c, double patience) {
    const hyc_guess *guess = &c->guess;
    if (c->leader != HYC_ALL_CPU || c->scores[HYC_ALL_CPU].runs > 0 || !is_open(c, HYC_ALL_GPU))
        return 0;
    const double best = hyc_best_seconds(c);
    if (!isinf(best))
        return best + cold_seconds(c, HYC_ALL_CPU) + GRACE_SECONDS;
    return guess->most_gain > 1
               ? patience + 2 * guess->seconds[HYC_ALL_GPU] + guess->written_bytes / PAGING_RATE
               : 0;
}

/* New data or parameters can change the work for good, and then the scores say nothing. */
static void watch_for_change(hyc_contest *c, double seconds) {
    const double best = c->scores[c->leader].best;
    const bool surprises = seconds > SURPRISE * best || SURPRISE * seconds < best;
    c->surprises = surprises ? c->surprises + 1 : 0;
    c->surprise_seconds = c->surprises > 1 ? c->surprise_seconds + seconds : 0;
    if (c->surprises < ENOUGH_SURPRISES || c->surprise_seconds < SURPRISE_SECONDS)
        return;
    *c = (hyc_contest){c->guess, .bearable_seconds = c->bearable_seconds, .leader = c->leader};
    c->scores[c->leader] = (struct hyc_score){.runs = 2, .best = seconds};
}

/* Calls that are too brief to repay starting CUDA one by one may do so together. */
static void count_forgone(hyc_contest *c, double seconds) {
    if (c->leader != HYC_ALL_CPU || c->scores[HYC_ALL_GPU].runs > 0 ||
        c->forgone_seconds > CUDA_START_SECONDS)
        return;
    c->forgone_seconds += fmax(seconds - LEADERS_EDGE * c->guess.seconds[HYC_ALL_GPU], 0);
    c->settled &= c->forgone_seconds <= CUDA_START_SECONDS;
}

void hyc_score_run(hyc_contest *c, double seconds) {
    struct hyc_score *score = &c->scores[c->leader];
    c->streak += c->streak < ENOUGH_RUNS;
    if (c->settled) {
        count_forgone(c, fmin(seconds, score->best));
        watch_for_change(c, seconds);
    } else {
        score->best = score->runs++ > 0 ? fmin(score->best, seconds) : seconds;
    }
}

void hyc_score_stop(hyc_contest *c, double seconds) {
    c->scores[HYC_ALL_CPU].stopped = seconds;
    c->scores[HYC_ALL_CPU].stops++;
    hand_lead_to(c, best_guess(&c->guess, HYC_ALL_GPU));
}

void hyc_rule_out_gpu(hyc_contest *c) {
    c->guess.seconds[HYC_ALL_GPU] = c->guess.seconds[HYC_MIXED] = INFINITY;
    c->leader = HYC_ALL_CPU;
    c->settled = false;
}

/* Chooses among `auto`'s candidates for one kind of call, from the times of its runs. Each
 * candidate's time is known only within bounds, since early runs pay for pages, threads and
 * kernels' loading. The next run goes to the one whose lower bound is least, so a candidate is
 * tried only while it may still win. This is arithmetic alone: it runs nothing. */
#ifndef HYC_CONTEST_H
#define HYC_CONTEST_H

#include "tools/auto/guess.h"

typedef struct hyc_contest {
    hyc_guess guess;
    struct hyc_score {
        int runs, stops;
        double best;    /* seconds, if it has run */
        double stopped; /* a run was given up after so many seconds */
    } scores[HYC_CANDIDATES];
    double bearable_seconds; /* of a trial that cannot be given up; INFINITY if all can */
    hyc_candidate leader;    /* of the latest run, or else for the first */
    int streak;              /* its runs since another led */
    bool settled;
    double forgone_seconds; /* that the GPU might have saved since then, if it has never run */
    int surprises;          /* runs in a row, since then, whose times were far from the best */
    double surprise_seconds;
} hyc_contest;

/* Picks the first leader, once the guess is made. `can_stop` says whether a run on the CPU can be
 * given up after `patience` seconds. */
void hyc_start_contest(hyc_contest *contest, bool can_stop, double patience);

/* What it would cost to try a candidate in vain. */
typedef struct hyc_occasion {
    bool rehearsing;  /* little, since the call is brief */
    bool gpu_is_open; /* the program has started CUDA */
} hyc_occasion;

/* Makes the leader the candidate for the next run, or finds that the contest is settled. */
void hyc_pick_leader(hyc_contest *contest, hyc_occasion occasion);

/* Whether another candidate may win, if the leader gets no faster than it has been. */
bool hyc_has_rival(const hyc_contest *contest, hyc_occasion occasion);

/* Whether the leader has yet to record its graphs. */
bool hyc_is_warming_up(const hyc_contest *contest);

/* The seconds after which the leader's next run should be given up; 0 for never. */
double hyc_time_limit(const hyc_contest *contest, double patience);

/* The least time of any run so far; INFINITY before the first. */
double hyc_best_seconds(const hyc_contest *contest);

/* What became of the leader's run. After the last two, another candidate leads. */
void hyc_score_run(hyc_contest *contest, double seconds);
void hyc_score_stop(hyc_contest *contest, double seconds);
void hyc_rule_out_gpu(hyc_contest *contest);

#endif

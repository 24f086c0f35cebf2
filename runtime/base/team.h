/* The runtime's use of OpenMP. A team waits for its slowest thread, and a thread whose core another
 * program holds is late by a whole time slice. So a team that keeps stalling shrinks for a while.
 */
#ifndef HYC_TEAM_H
#define HYC_TEAM_H

#include <hycuda/hycuda.h>

typedef struct hyc_tasks {
    hyc_status (*run)(void *context, int task);
    void *context;
    int count;
    bool helpers; /* the rest only help task 0, and last as long as it does */
} hyc_tasks;

/* Deals the tasks to at most `threads` threads, of which the caller's gets task 0. The first
 * failure, with its message, becomes the caller's. */
hyc_status hyc_team_run(int threads, hyc_tasks tasks);

/* At the start of a task: how many threads the tasks were dealt to. */
int hyc_threads_at_work();

typedef struct hyc_steps {
    hyc_status (*next)(void *context, bool *done);
    void *context;
} hyc_steps;

/* Takes the steps on the caller's thread. While they keep running tasks, the team stands by between
 * those, so that each run starts sooner. Any other parallel region in a step may then get just one
 * thread. `busy` is false at first, and carries over to the next time what these steps were like.
 */
hyc_status hyc_team_take_steps(int threads, hyc_steps steps, bool *busy);

/* How many of `threads` the caller's next team would have. */
int hyc_team_threads(int threads);

/* From now on, forked children run their tasks on one thread. */
void hyc_team_watch_for_forks();

/* What a caller has learnt of the machine's load. All zeros: every core is free. Times are those of
 * hyc_now. */
typedef struct hyc_machine_load {
    int most; /* threads, until then; 0 for no limit */
    double until;
    double watch_seconds; /* a stall within this much more work counts as the second */
} hyc_machine_load;

int hyc_team_size(const hyc_machine_load *known, int threads, double now);

/* A team of `size` ran from `start` to `end`, and its busiest thread worked for so many seconds. */
void hyc_team_learn(hyc_machine_load *known, int size, double start, double end, double busiest);

double hyc_now();

/* For the body of a loop that spins. */
static inline void hyc_pause() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* For threads that take turns in the order of their work. The first gives false if it finds the
 * work abandoned. */
bool hyc_await_turn(const int64_t *turn, int64_t own, const bool *abandoned);

static inline void hyc_pass_turn(int64_t *turn, int64_t next) {
    __atomic_store_n(turn, next, __ATOMIC_RELEASE);
}

#endif

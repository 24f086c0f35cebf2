#include "base/team.h"

#include "base/error.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

/* A delay counts as a stall from 1 ms on, which is more than waking a thread takes. It counts for
 * at most 16 ms, which is more than the scheduler's time slices. */
#define LEAST_STALL 1e-3
#define MOST_STALL 16e-3

/* A team stays small for this many times its stall, so that trying a larger one costs little.
 * Then it doubles every so many seconds. */
enum { HOLD_FACTOR = 64 };
#define DOUBLING 50e-3

static thread_local hyc_machine_load load; /* as is OpenMP's pool */

double hyc_now() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int hyc_team_size(const hyc_machine_load *known, int threads, double now) {
    if (known->most == 0)
        return threads;
    double doublings = fmin(fmax(ceil((now - known->until) / DOUBLING), 0), 30);
    return (int)fmin(ldexp(known->most, (int)doublings), threads);
}

int hyc_team_threads(int threads) {
    return hyc_team_size(&load, threads, hyc_now());
}

/* One stall may be a passing interruption. A second, soon after it, halves the team. */
void hyc_team_learn(hyc_machine_load *known, int size, double start, double end, double busiest) {
    double lost = end - start - busiest;
    if (size == 1 || lost < LEAST_STALL || lost < busiest / 4) {
        known->watch_seconds -= end - start;
    } else if (known->watch_seconds <= 0) {
        known->watch_seconds = 2 * fmin(lost, MOST_STALL);
    } else {
        double until = end + HOLD_FACTOR * fmin(lost, MOST_STALL);
        *known = (hyc_machine_load){.most = (size + 1) / 2, .until = until};
    }
}

bool hyc_await_turn(const int64_t *turn, int64_t own, const bool *abandoned) {
    enum { SPINS_TO_YIELD = 1024 };
    for (unsigned spins = 1; __atomic_load_n(turn, __ATOMIC_ACQUIRE) != own; spins++) {
        if (__atomic_load_n(abandoned, __ATOMIC_RELAXED))
            return false;
        if (spins % SPINS_TO_YIELD == 0)
            sched_yield();
        hyc_pause();
    }
    return true;
}

/* A forked child has none of OpenMP's threads, and GCC's runtime would wait for them for ever. */
static void run_alone() {
    omp_set_max_active_levels(0);
}

static void watch() {
    pthread_atfork(nullptr, nullptr, run_alone);
}

void hyc_team_watch_for_forks() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch);
}

static hyc_status run_share(hyc_tasks tasks, int thread, int threads) {
    for (int task = thread; task < tasks.count; task += threads)
        HYC_RETURN_IF_ERROR(tasks.run(tasks.context, task));
    return HYC_OK;
}

hyc_status hyc_team_run(int threads, hyc_tasks tasks) {
    if (threads == 1 || tasks.count == 1)
        return run_share(tasks, 0, 1);
    hyc_status status = HYC_OK;
    hyc_error_record error;
    double start = hyc_now(), busiest = 0;
    int size = hyc_team_size(&load, threads, start);
    /* Threads without a task come too: GCC's runtime ends those that a team leaves out. */
#pragma omp parallel num_threads(size)
    {
        double began = hyc_now();
        hyc_status own = run_share(tasks, omp_get_thread_num(), omp_get_num_threads());
        double worked = tasks.helpers && omp_get_thread_num() > 0 ? 0 : hyc_now() - began;
        /* Short work cannot explain a stall, and is spared the lock. */
        if (own != HYC_OK || worked > LEAST_STALL / 4)
#pragma omp critical(hyc_team)
        {
            busiest = fmax(busiest, worked);
            if (status == HYC_OK && (status = own) != HYC_OK)
                error = *hyc_thread_error();
        }
    }
    hyc_team_learn(&load, size, start, hyc_now(), busiest);
    if (status != HYC_OK)
        *hyc_thread_error() = error;
    return status;
}

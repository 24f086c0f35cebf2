#include "core/team.h"

#include "core/error.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

/* Waking a thread takes less than the first, and the scheduler's time slices less than the second.
 */
#define LEAST_STALL 1e-3
#define MOST_STALL 16e-3

/* A team stays small for this many times its stall, so that trying a larger one costs little.
 * Then it doubles every so many seconds. */
enum { RESPITE = 64 };
#define DOUBLING 50e-3

static _Thread_local hyc_crowding learnt; /* as is OpenMP's pool */

double hyc_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int hyc_team_size(const hyc_crowding *crowding, int threads, double now) {
    if (crowding->most == 0)
        return threads;
    double doublings = fmin(fmax(ceil((now - crowding->until) / DOUBLING), 0), 30);
    return (int)fmin(ldexp(crowding->most, (int)doublings), threads);
}

int hyc_team_threads(int threads) {
    return hyc_team_size(&learnt, threads, hyc_now());
}

/* One stall may be a passing interruption. A second, soon after it, halves the team. */
void hyc_team_learn(hyc_crowding *crowding, int size, double start, double end, double busiest) {
    double lost = end - start - busiest;
    if (size == 1 || lost < LEAST_STALL || lost < busiest / 4) {
        crowding->probation -= end - start;
    } else if (crowding->probation <= 0) {
        crowding->probation = 2 * fmin(lost, MOST_STALL);
    } else {
        double until = end + RESPITE * fmin(lost, MOST_STALL);
        *crowding = (hyc_crowding){.most = (size + 1) / 2, .until = until};
    }
}

/* A forked child has none of OpenMP's threads, and GCC's runtime would wait for them for ever. */
static void run_alone(void) {
    omp_set_max_active_levels(0);
}

static void watch(void) {
    pthread_atfork(NULL, NULL, run_alone);
}

void hyc_team_watch_for_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch);
}

static hyc_status run_share(hyc_tasks tasks, int thread, int threads) {
    for (int task = thread; task < tasks.count; task += threads)
        HYC_PASS(tasks.run(tasks.context, task));
    return HYC_OK;
}

hyc_status hyc_team_run(int threads, hyc_tasks tasks) {
    if (threads == 1 || tasks.count == 1)
        return run_share(tasks, 0, 1);
    hyc_status status = HYC_OK;
    char message[HYC_MESSAGE_BYTES];
    double start = hyc_now(), busiest = 0;
    int size = hyc_team_size(&learnt, threads, start);
    /* Threads without a task come too: GCC's runtime ends those that a team leaves out. */
#pragma omp parallel num_threads(size)
    {
        double began = hyc_now();
        hyc_status own = run_share(tasks, omp_get_thread_num(), omp_get_num_threads());
        double worked = tasks.led && omp_get_thread_num() > 0 ? 0 : hyc_now() - began;
        /* Short work cannot explain a stall, and is spared the lock. */
        if (own != HYC_OK || worked > LEAST_STALL / 4)
#pragma omp critical(hyc_team)
        {
            busiest = fmax(busiest, worked);
            if (status == HYC_OK && (status = own) != HYC_OK)
                strcpy(message, hyc_last_error());
        }
    }
    hyc_team_learn(&learnt, size, start, hyc_now(), busiest);
    return status == HYC_OK ? HYC_OK : hyc_error(status, "%s", message);
}

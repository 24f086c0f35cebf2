#include "base/team.h"

#include "base/error.h"
#include "base/limits.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

/* A delay counts as a stall from 1 ms on, which is more than waking a thread takes. It counts for
 * at most 16 ms, which is more than the scheduler's time slices. */
#define LEAST_STALL 1e-3
#define MOST_STALL 16e-3

/* A team stays small for this many times its stall, so that trying a larger one costs little.
 * Then it doubles every so many seconds. */
enum { HOLD_FACTOR = 64 };
#define DOUBLING 50e-3

/* A standing team is worth its parallel region from so many runs on. It breaks up when it has had
 * no tasks for so many seconds. Its threads write APART bytes apart, as lines are fetched in pairs.
 */
enum { TEAMS_TO_STAND = 2, MOST_SEATS = 1024, APART = 128 };
#define MOST_IDLE 200e-6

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

/* For the body of a loop that waits for another thread, which may need this one's core. */
static void idle(unsigned spins) {
    enum { SPINS_TO_YIELD = 1024 };
    if (spins % SPINS_TO_YIELD == 0)
        sched_yield();
    hyc_pause();
}

bool hyc_await_turn(const int64_t *turn, int64_t own, const bool *abandoned) {
    for (unsigned spins = 1; __atomic_load_n(turn, __ATOMIC_ACQUIRE) != own; spins++) {
        if (__atomic_load_n(abandoned, __ATOMIC_RELAXED))
            return false;
        idle(spins);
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

static thread_local int threads_at_work;

int hyc_threads_at_work() {
    return threads_at_work;
}

static hyc_status run_share(hyc_tasks tasks, int thread, int threads) {
    for (int task = thread; task < tasks.count; task += threads) {
        threads_at_work = threads;
        HYC_RETURN_IF_ERROR(tasks.run(tasks.context, task));
    }
    return HYC_OK;
}

/* What a team's threads have to tell their caller. */
typedef struct outcome {
    hyc_status status;
    double busiest;
    hyc_error_record error;
} outcome;

static void take_part(hyc_tasks tasks, outcome *out, int thread, int threads) {
    const double began = hyc_now();
    const hyc_status own = run_share(tasks, thread, threads);
    const double worked = tasks.helpers && thread > 0 ? 0 : hyc_now() - began;
    /* Short work cannot explain a stall, and is spared the lock. */
    if (own != HYC_OK || worked > LEAST_STALL / 4)
#pragma omp critical(hyc_team)
    {
        out->busiest = fmax(out->busiest, worked);
        if (out->status == HYC_OK && (out->status = own) != HYC_OK)
            out->error = *hyc_thread_error();
    }
}

/* A standing team stays in one parallel region, where thread 0 posts tasks to the others. Starting
 * and ending a region are two barriers, at each of which all threads write one cache line in turn.
 * Here no two threads write the same line. */
typedef struct seat {
    alignas(APART) _Atomic uint64_t done; /* the latest notice that its thread has served */
} seat;

typedef struct standing_team {
    /* A serial number times MOST_SEATS, plus how many threads have tasks; none to dismiss them. */
    alignas(APART) _Atomic uint64_t notice;
    hyc_tasks tasks;
    outcome *out;
    seat *seats;
    alignas(APART) int size;
    uint64_t serial;
} standing_team;

/* Of the thread that leads a standing team, unless it is in a task. */
static thread_local standing_team *standing;
static thread_local struct {
    unsigned count;
    double end; /* of the latest */
} teams_run;

static void serve(standing_team *team, int thread) {
    for (uint64_t seen = 0, notice;; seen = notice) {
        for (unsigned spins = 1; (notice = team->notice) == seen; spins++)
            idle(spins);
        const int takers = notice % MOST_SEATS;
        if (takers == 0)
            return;
        if (thread < takers) {
            take_part(team->tasks, team->out, thread, takers);
            atomic_store_explicit(&team->seats[thread].done, notice, memory_order_release);
        }
    }
}

static uint64_t post_notice(standing_team *team, int takers) {
    const uint64_t notice = ++team->serial * MOST_SEATS + takers;
    atomic_store_explicit(&team->notice, notice, memory_order_release);
    return notice;
}

/* It looks at every seat each time, so that the cache misses overlap. */
static bool is_served(const seat *seats, uint64_t notice) {
    bool served = true;
    for (unsigned thread = 1; thread < notice % MOST_SEATS; thread++)
        served &= seats[thread].done == notice;
    return served;
}

static void post_tasks(standing_team *team, hyc_tasks tasks, outcome *out, int size) {
    const int takers = (int)hyc_clamp(tasks.count, 1, size < team->size ? size : team->size);
    const seat *seats = team->seats;
    team->tasks = tasks;
    team->out = out;
    const uint64_t notice = post_notice(team, takers);
    standing = nullptr;
    take_part(tasks, out, 0, takers);
    standing = team;
    for (unsigned spins = 1; !is_served(seats, notice); spins++)
        idle(spins);
}

hyc_status hyc_team_run(int threads, hyc_tasks tasks) {
    if (threads == 1 || tasks.count == 1)
        return run_share(tasks, 0, 1);
    outcome out; /* its message need not be cleared */
    out.status = HYC_OK;
    out.busiest = 0;
    const double start = hyc_now();
    const int size = hyc_team_size(&load, threads, start);
    if (standing) {
        post_tasks(standing, tasks, &out, size);
    } else {
        /* Threads without a task come too: GCC's runtime ends those that a team leaves out. */
#pragma omp parallel num_threads(size)
        take_part(tasks, &out, omp_get_thread_num(), omp_get_num_threads());
    }
    teams_run.count++;
    teams_run.end = hyc_now();
    hyc_team_learn(&load, size, start, teams_run.end, out.busiest);
    if (out.status != HYC_OK)
        *hyc_thread_error() = out.error;
    return out.status;
}

/* Threads may spin only if each has a core, and the user has not asked OpenMP's to sleep. */
static bool may_stand(int threads, double now) {
    static _Atomic int most;
    if (most == 0) {
        const char *policy = getenv("OMP_WAIT_POLICY");
        most = policy && strcasecmp(policy, "passive") == 0
                   ? 1
                   : (int)hyc_clamp(omp_get_num_procs(), 1, MOST_SEATS - 1);
    }
    return threads > 1 && threads <= most && hyc_team_size(&load, threads, now) == threads;
}

/* Takes steps until the last, or until the team is left idle or stalls. */
static hyc_status lead(standing_team *team, hyc_steps steps, int threads, bool *done) {
    hyc_status status;
    double now;
    team->size = omp_get_num_threads();
    standing = team->size > 1 ? team : nullptr;
    do {
        status = steps.next(steps.context, done);
        now = hyc_now();
    } while (status == HYC_OK && !*done && now - teams_run.end < MOST_IDLE &&
             may_stand(threads, now));
    standing = nullptr;
    post_notice(team, 0);
    return status;
}

static hyc_status stand(hyc_steps steps, int threads, bool *done) {
    seat seats[threads];
    for (int thread = 0; thread < threads; thread++)
        atomic_init(&seats[thread].done, 0);
    standing_team team = {.seats = seats};
    hyc_status status = HYC_OK;
    teams_run.end = hyc_now();
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == 0)
        status = lead(&team, steps, threads, done);
    else
        serve(&team, omp_get_thread_num());
    return status;
}

hyc_status hyc_team_take_steps(int threads, hyc_steps steps, bool *busy) {
    const unsigned first = teams_run.count;
    unsigned since = *busy ? first - TEAMS_TO_STAND : first;
    for (bool done = false; !done;) {
        if (teams_run.count - since >= TEAMS_TO_STAND && !standing &&
            may_stand(threads, hyc_now())) {
            HYC_RETURN_IF_ERROR(stand(steps, threads, &done));
            since = teams_run.count;
        } else {
            HYC_RETURN_IF_ERROR(steps.next(steps.context, &done));
        }
    }
    *busy = teams_run.count - first >= TEAMS_TO_STAND;
    return HYC_OK;
}

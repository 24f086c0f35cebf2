#include "base/counter.h"

#include "base/team.h"

#include <sched.h>
#include <time.h>

/* A waiter keeps its core for the first of these, and offers it to others until the second. */
static constexpr double KEEN_SECONDS = 5e-6;
static constexpr double AWAKE_SECONDS = 150e-6;

void hyc_start_counter(hyc_counter *counter, uint64_t value) {
    *counter = (hyc_counter){value, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void hyc_raise_counter(hyc_counter *counter, uint64_t value) {
    counter->value = value;
    if (counter->sleepers == 0)
        return;
    pthread_mutex_lock(&counter->lock);
    pthread_mutex_unlock(&counter->lock);
    pthread_cond_broadcast(&counter->raised);
}

static bool spin(const hyc_counter *counter, uint64_t value) {
    for (const double start = hyc_now(); counter->value < value;) {
        const double waited = hyc_now() - start;
        if (waited > AWAKE_SECONDS)
            return false;
        if (waited > KEEN_SECONDS)
            sched_yield();
        else
            hyc_pause();
    }
    return true;
}

static bool await(hyc_counter *counter, uint64_t value, int seconds) {
    if (counter->value >= value || spin(counter, value))
        return true;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += seconds;
    pthread_mutex_lock(&counter->lock);
    counter->sleepers++;
    for (int error = 0; counter->value < value && !error;)
        error = seconds > 0 ? pthread_cond_clockwait(&counter->raised, &counter->lock,
                                                     CLOCK_MONOTONIC, &end)
                            : pthread_cond_wait(&counter->raised, &counter->lock);
    counter->sleepers--;
    pthread_mutex_unlock(&counter->lock);
    return counter->value >= value;
}

void hyc_await_counter(hyc_counter *counter, uint64_t value) {
    await(counter, value, 0);
}

bool hyc_await_counter_for(hyc_counter *counter, uint64_t value, int seconds) {
    return await(counter, value, seconds);
}

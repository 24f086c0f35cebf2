/* A number that one thread raises and others wait for. A waiter spins for about as long as waking
 * it would take, and then sleeps. */
#ifndef HYC_COUNTER_H
#define HYC_COUNTER_H

#include <pthread.h>
#include <stdint.h>

typedef struct hyc_counter {
    alignas(64) _Atomic uint64_t value;
    _Atomic int sleepers;
    pthread_mutex_t lock;
    pthread_cond_t raised;
} hyc_counter;

/* It needs no freeing. */
void hyc_start_counter(hyc_counter *counter, uint64_t value);
void hyc_raise_counter(hyc_counter *counter, uint64_t value);

/* Waits until it has reached `value`. The second gives up after so many seconds, and says whether
 * it has. */
void hyc_await_counter(hyc_counter *counter, uint64_t value);
bool hyc_await_counter_for(hyc_counter *counter, uint64_t value, int seconds);

#endif

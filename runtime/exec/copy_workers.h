/* Threads that copy between plain and pinned memory for a leader, who alone talks to the device.
 * Work is claimed piece by piece, so a thread that starts late or not at all holds up nobody. */
#ifndef HYC_COPY_WORKERS_H
#define HYC_COPY_WORKERS_H

#include "base/layouts.h"

#include <stdatomic.h>

enum { HYC_POSTED_PIECES = 1024 };

/* How many pieces of some copies are not done. */
typedef struct hyc_job {
    alignas(64) atomic_int left;
} hyc_job;

typedef struct hyc_copy_workers {
    struct hyc_piece {
        hyc_array_place to, from;
        hyc_job *job;
        uint32_t bytes;
        bool past_cache;
    } pieces[HYC_POSTED_PIECES];
    alignas(64) atomic_size_t posted;
    atomic_bool dismissed;
    alignas(64) atomic_size_t claimed;
} hyc_copy_workers;

void hyc_start_workers(hyc_copy_workers *workers);

/* For the leader. The second says whether there was a piece. */
void hyc_post_copy(hyc_copy_workers *workers, hyc_job *job, const hyc_strided_move *move,
                   size_t piece, bool past_cache);
bool hyc_copy_one_piece(hyc_copy_workers *workers);
void hyc_dismiss_workers(hyc_copy_workers *workers);

static inline bool hyc_job_is_done(hyc_job *job) {
    return atomic_load_explicit(&job->left, memory_order_acquire) == 0;
}

/* For the others: returns when dismissed. */
void hyc_copy_until_dismissed(hyc_copy_workers *workers);

#endif

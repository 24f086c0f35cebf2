#include "exec/copy_workers.h"

#include "base/limits.h"
#include "base/team.h"

#include <sched.h>

#if defined(__x86_64__)
#include <emmintrin.h>

/* An ordinary store first reads its cache line, and leaves it where the GPU must then snoop it. */
static void *copy_past_cache(void *target, const void *source, size_t bytes) {
    char *to = target;
    const char *from = source;
    enum { LINE = 64, PAGE = 4096 };
    size_t done = -(uintptr_t)to % LINE < bytes ? -(uintptr_t)to % LINE : bytes;
    memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE) {
        /* The processor's own prefetching stops at the end of each page. */
        if (done + PAGE < bytes)
            __builtin_prefetch(from + done + PAGE, 0, 2);
        __m128i line[LINE / sizeof(__m128i)];
        memcpy(line, from + done, LINE);
#pragma GCC unroll 4
        for (size_t k = 0; k < sizeof line / sizeof *line; k++)
            _mm_stream_si128((__m128i *)(to + done) + k, line[k]);
    }
    memcpy(to + done, from + done, bytes - done);
    return target;
}

#define finish_stores _mm_sfence
#else
#define copy_past_cache memcpy
#define finish_stores() ((void)0)
#endif

void hyc_start_workers(hyc_copy_workers *workers) {
    atomic_init(&workers->posted, 0);
    atomic_init(&workers->claimed, 0);
    atomic_init(&workers->dismissed, false);
}

bool hyc_copy_one_piece(hyc_copy_workers *workers) {
    size_t next = atomic_load_explicit(&workers->claimed, memory_order_relaxed);
    do {
        if (next >= atomic_load_explicit(&workers->posted, memory_order_acquire))
            return false;
    } while (!atomic_compare_exchange_weak(&workers->claimed, &next, next + 1));
    struct hyc_piece *place = &workers->pieces[next % HYC_POSTED_PIECES], piece = *place;
    __atomic_store_n(&place->job, nullptr, __ATOMIC_RELEASE);
    hyc_copy_function *copy = piece.past_cache ? copy_past_cache : memcpy;
    if (piece.to.layout->rank > 0 || piece.from.layout->rank > 0)
        hyc_move_strided_on_host((hyc_strided_move){piece.to, piece.from, piece.bytes, 0}, copy);
    else
        copy(hyc_address_at(piece.to), hyc_address_at(piece.from), piece.bytes);
    if (piece.past_cache)
        finish_stores();
    atomic_fetch_sub_explicit(&piece.job->left, 1, memory_order_release);
    return true;
}

void hyc_post_copy(hyc_copy_workers *workers, hyc_job *job, const hyc_strided_move *move,
                   size_t piece, bool past_cache) {
    size_t next = atomic_load_explicit(&workers->posted, memory_order_relaxed);
    atomic_fetch_add(&job->left, (int)hyc_divide_up(move->bytes, piece));
    for (size_t done = 0; done < move->bytes; done += piece, next++) {
        struct hyc_piece *place = &workers->pieces[next % HYC_POSTED_PIECES];
        while (next >= HYC_POSTED_PIECES && __atomic_load_n(&place->job, __ATOMIC_ACQUIRE)) {
            atomic_store_explicit(&workers->posted, next, memory_order_release);
            hyc_copy_one_piece(workers);
        }
        size_t bytes = move->bytes - done < piece ? move->bytes - done : piece;
        const hyc_strided_move part = hyc_part_of_move(*move, done, bytes);
        *place = (struct hyc_piece){part.to, part.from, job, (uint32_t)bytes, past_cache};
    }
    atomic_store_explicit(&workers->posted, next, memory_order_release);
}

void hyc_dismiss_workers(hyc_copy_workers *workers) {
    atomic_store(&workers->dismissed, true);
}

void hyc_copy_until_dismissed(hyc_copy_workers *workers) {
    /* On a crowded machine the leader may be waiting for this core. */
    enum { PATIENCE = 2048 };
    for (unsigned idle = 0; !atomic_load_explicit(&workers->dismissed, memory_order_relaxed);) {
        if (hyc_copy_one_piece(workers))
            idle = 0;
        else if (++idle > PATIENCE)
            sched_yield();
        else
            hyc_pause();
    }
}

#include "core/crew.h"

#include "core/instance.h"

#include <sched.h>

#if defined(__x86_64__)
#include <emmintrin.h>

/* An ordinary store first reads its cache line, and leaves it where the GPU must then snoop it. */
static void copy_past_cache(char *to, const char *from, size_t bytes) {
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
    _mm_sfence();
}
#else
#define copy_past_cache memcpy
#endif

void hyc_crew_start(hyc_crew *crew) {
    atomic_init(&crew->posted, 0);
    atomic_init(&crew->claimed, 0);
    atomic_init(&crew->dismissed, false);
}

bool hyc_crew_help(hyc_crew *crew) {
    size_t next = atomic_load_explicit(&crew->claimed, memory_order_relaxed);
    do {
        if (next >= atomic_load_explicit(&crew->posted, memory_order_acquire))
            return false;
    } while (!atomic_compare_exchange_weak(&crew->claimed, &next, next + 1));
    struct hyc_piece *place = &crew->pieces[next % HYC_CREW_PIECES], piece = *place;
    __atomic_store_n(&place->job, NULL, __ATOMIC_RELEASE);
    if (piece.past_cache)
        copy_past_cache(piece.to, piece.from, piece.bytes);
    else
        memcpy(piece.to, piece.from, piece.bytes);
    atomic_fetch_sub_explicit(&piece.job->left, 1, memory_order_release);
    return true;
}

void hyc_crew_post(hyc_crew *crew, hyc_job *job, const hyc_move *move, size_t piece,
                   bool past_cache) {
    size_t next = atomic_load_explicit(&crew->posted, memory_order_relaxed);
    atomic_fetch_add(&job->left, (int)((move->bytes + piece - 1) / piece));
    for (size_t done = 0; done < move->bytes; done += piece, next++) {
        struct hyc_piece *place = &crew->pieces[next % HYC_CREW_PIECES];
        while (next >= HYC_CREW_PIECES && __atomic_load_n(&place->job, __ATOMIC_ACQUIRE)) {
            atomic_store_explicit(&crew->posted, next, memory_order_release);
            hyc_crew_help(crew);
        }
        size_t bytes = move->bytes - done < piece ? move->bytes - done : piece;
        *place = (struct hyc_piece){(char *)move->to + done, (const char *)move->from + done, job,
                                    (uint32_t)bytes, past_cache};
    }
    atomic_store_explicit(&crew->posted, next, memory_order_release);
}

void hyc_crew_dismiss(hyc_crew *crew) {
    atomic_store(&crew->dismissed, true);
}

void hyc_crew_serve(hyc_crew *crew) {
    /* On a crowded machine the leader may be waiting for this core. */
    enum { PATIENCE = 2048 };
    for (unsigned idle = 0; !atomic_load_explicit(&crew->dismissed, memory_order_relaxed);) {
        if (hyc_crew_help(crew))
            idle = 0;
        else if (++idle > PATIENCE)
            sched_yield();
        else
            hyc_pause();
    }
}

#include "kit/compact.h"

#include "base/team.h"
#include "kit/keys.h"

#include <hycuda/algorithm.h>
#include <hycuda/loops/lists.h>
#include <omp.h>
#include <string.h>

enum { STRIP = 8192, LEAST_STRIPS = 4 /* of a thread */ };

typedef struct compaction {
    hyc_span from;
    const uint8_t *marks;
    char *to;
    alignas(64) int64_t taken;
    alignas(64) int64_t turn; /* the start of the strip whose turn it is */
    int64_t length;           /* kept before that */
} compaction;

/* A strip's elements are set aside before it passes the turn on, so later ones may overwrite it. */
static void compact_strip(compaction *c, int64_t first, int64_t count) {
    const size_t width = hyc_width(c->from.type);
    const char *from = (const char *)c->from.data + first * width;
    unsigned char flags[STRIP];
    uint64_t kept[STRIP];
#pragma omp simd
    for (int64_t k = 0; k < count; k++)
        flags[k] = !c->marks[first + k];
    memset(flags + count, 0, -count & 63);
    hyc_sink sink = {.items = (char *)kept, .room = STRIP};
    if (width == sizeof(uint64_t))
        hyc_put_flagged(&sink, from, sizeof(uint64_t), flags, count);
    else
        hyc_put_flagged(&sink, from, sizeof(uint32_t), flags, count);
    hyc_await_turn(&c->turn, first, &(bool){false});
    const int64_t start = c->length;
    c->length += sink.count;
    hyc_pass_turn(&c->turn, first + count);
    memcpy(c->to + start * width, kept, sink.count * width);
}

static hyc_status take_strips(void *context, [[maybe_unused]] int task) {
    compaction *c = context;
    const int64_t end = c->from.length;
    for (int64_t first; (first = __atomic_fetch_add(&c->taken, STRIP, __ATOMIC_RELAXED)) < end;)
        compact_strip(c, first, end - first < STRIP ? end - first : STRIP);
    return HYC_OK;
}

int64_t hyc_compact(hyc_context context, hyc_span from, const uint8_t *marks, void *to) {
    compaction c = {.from = from, .marks = marks, .to = to};
    const int threads = context.call ? hyc_thread_count(context.call) : omp_get_max_threads();
    const int64_t worth = from.length / STRIP / LEAST_STRIPS + 1;
    hyc_team_watch_for_forks();
    hyc_team_run(threads,
                 (hyc_tasks){take_strips, &c, worth < threads ? (int)worth : threads, false});
    return c.length;
}

#include "base/host_memory.h"

#include "base/limits.h"
#include "base/rules.h"
#include "base/team.h"

#include <stdlib.h>
#include <sys/mman.h>

void *hyc_allocate_plain(size_t bytes) {
    void *data;
    if (posix_memalign(&data, bytes >= HYC_HUGE_PAGE ? HYC_HUGE_PAGE : HYC_ALIGNMENT, bytes) != 0)
        return nullptr;
    if (bytes >= HYC_HUGE_PAGE)
        madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

uint64_t hyc_identity_pattern(hyc_type type, hyc_mode mode) {
    union {
        uint64_t word;
        float single;
        double real;
        char bytes[8];
    } element, pattern = {};
    if (mode == HYC_MIN || mode == HYC_MAX) {
        hyc_store(type, &element, hyc_identity_of(type, mode));
        for (size_t k = 0; k < sizeof pattern; k += type.bytes)
            memcpy(pattern.bytes + k, element.bytes, type.bytes);
    }
    return pattern.word;
}

void hyc_move_on_host(const hyc_move *move) {
    if (move->bytes == 0)
        return;
    if (move->from) {
        memcpy(move->to, move->from, move->bytes);
    } else if (move->pattern) {
        const uint64_t pattern = move->pattern;
        char *to = move->to, *end = to + move->bytes / sizeof pattern * sizeof pattern;
        for (; to < end; to += sizeof pattern)
            memcpy(to, &pattern, sizeof pattern);
        memcpy(end, &pattern, move->bytes % sizeof pattern);
    } else {
        memset(move->to, 0, move->bytes);
    }
}

/* Bytes or elements of a result, given to tasks in equal runs of whole units. */
typedef struct shares {
    const void *work;
    size_t bytes, each;
} shares;

static void share_out(int threads, hyc_status (*run)(void *, int), const void *work, size_t bytes,
                      size_t unit) {
    shares s = {work, bytes, hyc_round_up(bytes / threads + 1, unit)};
    hyc_team_run(threads, (hyc_tasks){run, &s, (int)hyc_divide_up(bytes, s.each), false});
}

static size_t end_of_share(const shares *s, int task) {
    return hyc_clamp((task + 1) * s->each, 0, s->bytes);
}

static hyc_status move_share(void *context, int task) {
    const shares *s = context;
    const hyc_move *move = s->work;
    size_t first = task * s->each;
    hyc_move_on_host(&(hyc_move){(char *)move->to + first,
                                 move->from ? (const char *)move->from + first : nullptr,
                                 end_of_share(s, task) - first, move->pattern});
    return HYC_OK;
}

void hyc_move_with_team(hyc_move move, int threads, size_t grain) {
    if (move.bytes < 8 * grain)
        hyc_move_on_host(&move);
    else
        share_out(threads, move_share, &move, move.bytes, grain);
}

static hyc_status move_strided_share(void *context, int task) {
    const shares *s = context;
    const size_t first = task * s->each;
    hyc_move_strided_on_host(
        hyc_part_of_move(*(const hyc_strided_move *)s->work, first, end_of_share(s, task) - first),
        memcpy);
    return HYC_OK;
}

void hyc_move_strided_with_team(hyc_strided_move move, int threads, size_t grain) {
    share_out(move.bytes < 2 * grain ? 1 : threads, move_strided_share, &move, move.bytes, grain);
}

/* Of elements, whose totals stay in the first-level cache while the partials pass. */
enum { BLOCK = 512 };

/* As hyc_fold_partials for each element, but in loops along the elements. Callers give constant
 * types and modes, with which those loops lose their branches and most vectorise. */
[[gnu::always_inline]] static inline void combine_block(const hyc_combination *c, size_t first,
                                                        size_t count, hyc_type type,
                                                        hyc_type partial_type, hyc_mode mode) {
    uint64_t bits[BLOCK];
    double reals[BLOCK];
    const bool floating = !HYC_IS_INTEGER(type.kind);
#define TOTAL(k) (floating ? (hyc_number){.real = reals[k]} : (hyc_number){.bits = bits[k]})
#define SET_TOTAL(k, number)                                                                       \
    (floating ? (void)(reals[k] = (number).real) : (void)(bits[k] = (number).bits))
    const char *old = c->old;
    const size_t loaded = old ? count : 0;
#pragma omp simd
    for (size_t k = 0; k < loaded; k++)
        SET_TOTAL(k, hyc_load(type, old + (first + k) * type.bytes));
#pragma omp simd
    for (size_t k = loaded; k < count; k++)
        SET_TOTAL(k, hyc_identity_of(type, mode));
    for (int64_t p = 0; p < c->count; p++) {
        const char *partial =
            (const char *)c->partials + p * c->stride + first * partial_type.bytes;
#pragma omp simd
        for (size_t k = 0; k < count; k++)
            SET_TOTAL(k, hyc_reduce(type, mode, TOTAL(k),
                                    hyc_load(partial_type, partial + k * partial_type.bytes)));
    }
    char *to = (char *)c->to + first * type.bytes;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        hyc_store(type, to + k * type.bytes, TOTAL(k));
#undef TOTAL
#undef SET_TOTAL
}

[[gnu::always_inline]] static inline void combine_as(const hyc_combination *c, size_t first,
                                                     size_t count, hyc_type type) {
    if (c->mode == HYC_SUM)
        combine_block(c, first, count, type, type, HYC_SUM);
    else if (c->mode == HYC_MIN)
        combine_block(c, first, count, type, type, HYC_MIN);
    else
        combine_block(c, first, count, type, type, HYC_MAX);
}

[[gnu::always_inline]] static inline void combine_integers(const hyc_combination *c, size_t first,
                                                           size_t count, size_t bytes) {
    if (c->type.kind == HYC_SIGNED && c->mode != HYC_SUM)
        combine_as(c, first, count, (hyc_type){bytes, HYC_SIGNED});
    else
        combine_as(c, first, count, (hyc_type){bytes, HYC_UNSIGNED});
}

static void combine_narrow(const hyc_combination *c, size_t first, size_t count) {
    const hyc_type real = {sizeof(double), HYC_FLOATING};
    if (c->partial_type.bytes != real.bytes)
        for (size_t k = first; k < first + count; k++)
            hyc_store(c->type, (char *)c->to + k * c->type.bytes, hyc_fold_partials(c, k, 0, 1));
    else if (c->type.kind == HYC_HALF)
        combine_block(c, first, count, (hyc_type){2, HYC_HALF}, real, HYC_SUM);
    else
        combine_block(c, first, count, (hyc_type){2, HYC_BFLOAT16}, real, HYC_SUM);
}

static void combine_elements(const hyc_combination *c, size_t first, size_t count) {
    const hyc_type single = {sizeof(float), HYC_FLOATING}, real = {sizeof(double), HYC_FLOATING};
    if (hyc_is_narrow(c->type))
        combine_narrow(c, first, count);
    else if (c->type.kind == HYC_FLOATING && c->type.bytes == real.bytes)
        combine_as(c, first, count, real);
    else if (c->type.kind == HYC_FLOATING && c->partial_type.bytes == real.bytes)
        combine_block(c, first, count, single, real, HYC_SUM);
    else if (c->type.kind == HYC_FLOATING)
        combine_as(c, first, count, single);
    else if (c->type.bytes == 1)
        combine_integers(c, first, count, 1);
    else if (c->type.bytes == 2)
        combine_integers(c, first, count, 2);
    else if (c->type.bytes == 4)
        combine_integers(c, first, count, 4);
    else
        combine_integers(c, first, count, 8);
}

static hyc_status combine_share(void *context, int task) {
    const shares *s = context;
    for (size_t k = task * s->each, end = end_of_share(s, task); k < end; k += BLOCK)
        combine_elements(s->work, k, hyc_clamp(end - k, 1, BLOCK));
    return HYC_OK;
}

void hyc_combine_on_host(const hyc_combination *c, int threads) {
    share_out(threads, combine_share, c, c->elements, 1);
}

/* Scans on the CPU. A body's loop has left a slice's terms in the buffer, where they are still in
 * the cache. They are summed, the slice takes its turn at the relay, and they become running sums.
 */
#include "exec/parts.h"

#include <string.h>

/* Vectors that every x86-64 and Arm processor has, at any address. */
typedef uint32_t words [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]];
typedef uint64_t __attribute__((may_alias)) wide_word;

/* Integers wrap around, so their signs play no part. */
#define DEFINE_LOOPS(name, T, Sum, member)                                                         \
    static hyc_sum sum_##name(const void *data, int64_t count) {                                   \
        enum { LANES = 8 };                                                                        \
        const T *terms = data;                                                                     \
        Sum lanes[LANES] = {}, sum = 0;                                                            \
        for (; count >= LANES; count -= LANES, terms += LANES)                                     \
            _Pragma("GCC unroll 8") for (int k = 0; k < LANES; k++) lanes[k] += terms[k];          \
        for (int k = 0; k < LANES; k++)                                                            \
            sum += lanes[k] + (k < count ? terms[k] : 0);                                          \
        return (hyc_sum){.member = sum};                                                           \
    }                                                                                              \
    static void scan_##name(void *data, int64_t count, hyc_sum before, bool has_total) {           \
        typeof(T) *terms = data;                                                                   \
        Sum sum = (Sum)before.member;                                                              \
        _Pragma("GCC unroll 4") for (int64_t k = 0; k < count; k++) {                              \
            const Sum term = terms[k];                                                             \
            terms[k] = (T)sum;                                                                     \
            sum += term;                                                                           \
        }                                                                                          \
        if (has_total)                                                                             \
            terms[count] = (T)sum;                                                                 \
    }

DEFINE_LOOPS(bytes, uint8_t, uint32_t, bits)
DEFINE_LOOPS(halves, uint16_t, uint32_t, bits)
DEFINE_LOOPS(words, uint32_t, uint32_t, bits)
DEFINE_LOOPS(wide_words, wide_word, uint64_t, bits)
DEFINE_LOOPS(floats, float, double, real)
DEFINE_LOOPS(doubles, double, double, real)

static void scan_words_in_vectors(void *data, int64_t count, hyc_sum before, bool has_total) {
    words *vector = data, sum = (words){} + (uint32_t)before.bits;
    for (; count >= 4; count -= 4, vector++) {
        const words terms = *vector, none = {};
        words through = terms + __builtin_shufflevector(none, terms, 3, 4, 5, 6);
        through += __builtin_shufflevector(none, through, 2, 3, 4, 5);
        *vector = sum + (through - terms);
        sum += __builtin_shufflevector(through, through, 3, 3, 3, 3);
    }
    scan_words(vector, count, (hyc_sum){.bits = sum[0]}, has_total);
}

typedef struct loops {
    hyc_sum (*sum)(const void *terms, int64_t count);
    void (*scan)(void *terms, int64_t count, hyc_sum before, bool has_total);
} loops;

static loops loops_for(hyc_type type) {
    if (type.kind == HYC_FLOATING)
        return type.bytes == 4 ? (loops){sum_floats, scan_floats}
                               : (loops){sum_doubles, scan_doubles};
    return type.bytes == 1   ? (loops){sum_bytes, scan_bytes}
           : type.bytes == 2 ? (loops){sum_halves, scan_halves}
           : type.bytes == 4 ? (loops){sum_words, scan_words_in_vectors}
                             : (loops){sum_wide_words, scan_wide_words};
}

/* Gives the sums before the slice, or false if an earlier slice has failed. */
static bool take_turn(const hyc_frame *frame, const hyc_scan *scans, int count, hyc_sum *before) {
    hyc_relay *relay = frame->relay;
    hyc_sum own[HYC_MAX_SCANS];
    for (int k = 0; k < count; k++)
        own[k] = loops_for(scans[k].type).sum(scans[k].terms, frame->count);
    if (frame->first > 0 && !hyc_await_turn(&relay->reached, frame->first, &relay->abandoned))
        return false;
    for (int k = 0; k < count; k++) {
        if (frame->first > 0)
            before[k] = relay->sums[k];
        relay->sums[k] = scans[k].type.kind == HYC_FLOATING
                             ? (hyc_sum){.real = before[k].real + own[k].real}
                             : (hyc_sum){.bits = before[k].bits + own[k].bits};
    }
    hyc_pass_turn(&relay->reached, frame->first + frame->count);
    return true;
}

void hyc_finish_scans(const hyc_frame *frame, const hyc_scan *scans, int count) {
    hyc_sum before[HYC_MAX_SCANS] = {};
    if (frame->count == 0 && frame->first > 0) /* it is past a list's end */
        return;
    if (frame->relay && !take_turn(frame, scans, count, before))
        return;
    for (int k = 0; k < count; k++)
        loops_for(scans[k].type).scan(scans[k].terms, frame->count, before[k], scans[k].has_total);
}

hyc_relay *hyc_relay_on(hyc_executor *ex, hyc_side side) {
    return side == HYC_GPU_SIDE ? &ex->env->gpu->mailbox->relay : &ex->relay;
}

/* A trial's call may go on from the sums of the one before. */
void hyc_start_relay(hyc_executor *ex, hyc_side side) {
    hyc_relay *relay = hyc_relay_on(ex, side);
    relay->reached = ex->arguments.first_index;
    relay->abandoned = false;
}

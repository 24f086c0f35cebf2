/* How bodies see the counts of lists, and append to them. */
#ifndef HYCUDA_LOOPS_LISTS_H
#define HYCUDA_LOOPS_LISTS_H

#include <hycuda/loops/subscript.h>

/* A count of type T, from its entry in a frame's sizes. The host plans kernels for the capacity. */
#if HYC_ON_DEVICE
#define HYC_COUNT(T, size, capacity) ((size) < 0 ? (int64_t)*(const T *)-(size) : (size))
#elif defined(__CUDACC__)
#define HYC_COUNT(T, size, capacity) (capacity)
#else
#define HYC_COUNT(T, size, capacity) (size)
#endif

/* An index holds its item until its body ends. */
#define HYC_DECLARE_ITEM(T, list)                                                                  \
    T hyc_item_##list = HYC_ZERO;                                                                  \
    int hyc_appends_##list = 0

#define hyc_append(list, ...)                                                                      \
    ((void)(hyc_item_##list = (__VA_ARGS__)), (void)(hyc_appends_##list += hyc_appends_##list < 2))

#define HYC_CHECK_APPENDS(condition, ...)                                                          \
    if (HYC_SAFETY != HYC_SAFETY_OFF && __builtin_expect(!(condition), 0))                         \
    (void)HYC_REPORT_CHECK("bad append", __VA_ARGS__)

#define HYC_CHECK_ONCE(list)                                                                       \
    HYC_CHECK_APPENDS(hyc_appends_##list < 2,                                                      \
                      "an index appends to '%s' more than once; for more, add an index", #list)

#define HYC_CHECK_ALIKE(list, other)                                                               \
    HYC_CHECK_APPENDS(hyc_appends_##list == hyc_appends_##other,                                   \
                      "an index appends to only one of '%s' and '%s', which share a count", #list, \
                      #other)

#ifdef __CUDACC__

/* What a nest's arrays point at for a list and for a count, and how its body ends for each. */
#define HYC_ITEM_TARGET(T) T
#define HYC_TARGET_IN(frame, operand) nullptr
#define HYC_GIVE_ITEM(T, list, item) *hyc_at_##list = item
#define HYC_GIVE_TALLY(count, list) *hyc_at_##count = hyc_appends_##list != 0

#else

#define HYC_ITEM_TARGET(T) hyc_sink
#define HYC_TARGET_IN(frame, operand) &(frame)->sinks[operand]
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define HYC_GIVE_ITEM(T, list, item)                                                               \
    if (hyc_appends_##list)                                                                        \
    hyc_put_item(hyc_at_##list, (T[]){item}, sizeof(T))
// NOLINTEND(bugprone-macro-parentheses)
#define HYC_GIVE_TALLY(count, list) (void)0

static inline void hyc_put_item(hyc_sink *sink, const void *item, size_t bytes) {
    if (sink->count < sink->room || hyc_grow_sink(sink))
        __builtin_memcpy(sink->items + sink->count * bytes, item, bytes);
    sink->count++;
}

/* Bit k says whether flag k of 64 is set. */
static inline uint64_t hyc_bits_of_flags(const unsigned char *flags) {
    uint64_t bits = 0;
#ifdef __SSE2__
    typedef char hyc_flags __attribute__((vector_size(16)));
    for (int k = 0; k < 64; k += 16) {
        hyc_flags some;
        __builtin_memcpy(&some, flags + k, sizeof some);
        bits |= (uint64_t)(unsigned)__builtin_ia32_pmovmskb128(-some) << k;
    }
#else
    for (int k = 0; k < 64; k++)
        bits |= (uint64_t)flags[k] << k;
#endif
    return bits;
}

/* A loop leaves an item and a flag for every point of a segment, so that it can vectorise. This
 * keeps the items whose flag is 1. There is room for a multiple of 64 flags, and all are set. */
static inline void hyc_put_flagged(hyc_sink *sink, const void *items, size_t bytes,
                                   const unsigned char *flags, int64_t length) {
    if ((bytes == 4 || bytes == 8) && hyc_compress(sink, items, bytes, flags, length))
        return;
    char *const list = sink->items;
    const int64_t room = sink->room;
    int64_t count = sink->count;
    for (int64_t first = 0; first < length; first += 64) {
        uint64_t bits = hyc_bits_of_flags(flags + first);
        if (length - first < 64)
            bits &= (UINT64_C(1) << (length - first)) - 1;
        for (; bits && count < room; bits &= bits - 1)
            __builtin_memcpy(list + count++ * bytes,
                             (const char *)items + (first + __builtin_ctzll(bits)) * bytes, bytes);
        count += __builtin_popcountll(bits);
    }
    sink->count = count;
}

#endif

#endif

/* Walks a range of a flattened loop in segments, within each of which only the last index changes.
 */
#ifndef HYCUDA_LOOPS_SEGMENT_H
#define HYCUDA_LOOPS_SEGMENT_H

#include <hycuda/algorithm.h>
#include <hycuda/loops/subscript.h>

typedef struct hyc_segment {
    int64_t offset, length;       /* within the range; the length is 0 after the last segment */
    int64_t outer, middle, inner; /* the indices of its first element */
    int64_t count, longest, middle_bound, inner_bound;
    int reciprocal; /* of inner_bound, times 2^16; 0 where rows are too long to join */
} hyc_segment;

/* For the bound of a loop's first index, when that is `middle` or `inner`. */
#define HYC_UNBOUNDED INT64_MAX

enum { HYC_LONGEST_SEGMENT = 4096, HYC_LONGEST_JOINED = 256 };

/* Rows shorter than these are joined: the first where the body computes with its indices, whose
 * reads then become gathers. */
enum { HYC_THIN_ROW = 16, HYC_SHORT_ROW = 128 };

/* A loop of one index is spared all that follows rows. */
#define hyc_is_one_row(segment)                                                                    \
    (__builtin_constant_p((segment).inner_bound) && (segment).inner_bound == HYC_UNBOUNDED)

HYC_INLINE hyc_segment hyc_measure_segment(hyc_segment segment) {
    const int64_t in_row = segment.inner_bound - segment.inner;
    const int64_t in_range = segment.count - segment.offset;
    segment.length = hyc_lesser(hyc_is_one_row(segment) ? in_range : hyc_lesser(in_row, in_range),
                                segment.longest);
    return segment;
}

HYC_INLINE hyc_segment hyc_first_segment(const hyc_frame *frame, int64_t longest,
                                         int64_t middle_bound, int64_t inner_bound) {
    /* If gcc knew this bound it would unroll a segment whole. */
    __asm__("" : "+r"(longest));
    hyc_segment segment = {0,           0, 0, 0, frame->first, frame->count, longest, middle_bound,
                           inner_bound, 0};
    if (frame->count > 0 && inner_bound != HYC_UNBOUNDED) { /* else a bound may be 0 */
        const int64_t row = frame->first / inner_bound;
        segment.outer = middle_bound == HYC_UNBOUNDED ? 0 : row / middle_bound;
        segment.middle = middle_bound == HYC_UNBOUNDED ? row : row % middle_bound;
        segment.inner = frame->first % inner_bound;
        segment.reciprocal = inner_bound < HYC_SHORT_ROW ? 65536 / (int)inner_bound + 1 : 0;
    }
    return hyc_measure_segment(segment);
}

HYC_INLINE hyc_segment hyc_next_segment(hyc_segment segment) {
    segment.offset += segment.length;
    segment.inner += segment.length;
    if (hyc_is_one_row(segment) || segment.inner < segment.inner_bound)
        return hyc_measure_segment(segment);
    const int64_t rows =
        segment.inner == segment.inner_bound ? 1 : segment.inner / segment.inner_bound;
    segment.inner -= rows * segment.inner_bound;
    segment.middle += rows;
    if (segment.middle == segment.middle_bound) {
        segment.middle = 0;
        segment.outer++;
    }
    return hyc_measure_segment(segment);
}

/* The points of a segment whose last index is within [start, end). There are none unless the other
 * indices are away from their edges too, as `row_inside` says. They make whole periods. */
HYC_INLINE hyc_segment hyc_inside_of(hyc_segment segment, int period, bool row_inside,
                                     int64_t start, int64_t end) {
    const int64_t before = hyc_lesser(hyc_greater(start - segment.inner, 0), segment.length);
    const int64_t within = hyc_lesser(end - segment.inner, segment.length) - before;
    segment.offset += before;
    segment.inner += before;
    segment.length = row_inside ? hyc_greater(within, 0) / period * period : 0;
    return segment;
}

/* Runs `k` over the other points. With both ends in one loop, they share the work of their row. */
#define HYC_FOR_EDGES(k, segment, inside)                                                          \
    HYC_FOR_FEW_POINTS(hyc_nth, (segment).length - (inside).length, true)                          \
    for (int k = hyc_nth < (inside).offset - (segment).offset ? hyc_nth                            \
                                                              : hyc_nth + (int)(inside).length,    \
             hyc_once = 1;                                                                         \
         hyc_once; hyc_once = 0)

/* As HYC_FOR_POINTS, in periods that the scope `hyc_copy` describes. */
#define HYC_FOR_PERIODS(k, points, in_vectors)                                                     \
    HYC_FOR_POINTS(hyc_nth, (int)(points) / hyc_period_length, in_vectors)                         \
    HYC_PRAGMA(GCC unroll 4)                                                                       \
    for (int hyc_phase = 0, k; k = hyc_nth * hyc_period_length + hyc_phase,                        \
             hyc_copy.hyc_period = (hyc_period){hyc_period_length, hyc_nth,                        \
                                                hyc_part.inner + hyc_phase},                       \
             hyc_phase < hyc_period_length;                                                        \
         hyc_phase++)

/* As HYC_FOR_POINTS, in whole blocks. A total has a lane for each place `hyc_within` a block, and
 * those stay in registers. */
enum { HYC_BLOCK = 64 };
#define HYC_FOR_BLOCKS(k, points, in_vectors)                                                      \
    HYC_ROLLED_LOOP                                                                                \
    for (int hyc_block = 0; hyc_block < (int)(points); hyc_block += HYC_BLOCK)                     \
        HYC_PRAGMA(GCC unroll 8)                                                                   \
    for (int hyc_within = 0, k = hyc_block; hyc_within < HYC_BLOCK; hyc_within++, k++)

/* If rows are shorter than `least`, lengthens a segment over several of them, and returns true. */
static inline bool hyc_join_rows(hyc_segment *segment, int least) {
    if (segment->inner_bound >= least)
        return false;
    const int64_t longest = hyc_lesser(segment->longest, HYC_LONGEST_JOINED);
    const int64_t rows = hyc_lesser(segment->middle_bound - segment->middle, longest + 1);
    segment->length = hyc_lesser(rows * segment->inner_bound - segment->inner,
                                 hyc_lesser(segment->count - segment->offset, longest));
    return true;
}

/* How many rows past its first a joined segment is at its point `along`. The product is an exact
 * quotient for such small numbers, and vectorises. */
static inline int hyc_rows_into(hyc_segment segment, int along) {
    return ((int)(segment.inner % HYC_SHORT_ROW) + along) * segment.reciprocal >> 16;
}

static inline int64_t hyc_inner_at(hyc_segment segment, int along) {
    return segment.inner + (along - hyc_rows_into(segment, along) * (int)segment.inner_bound);
}

/* A loop updates elements where they are stored, so any that lie elsewhere are brought there. */
static inline void hyc_bring_elements(void *to, const void *from, size_t bytes,
                                      hyc_segment segment) {
    __builtin_memcpy((char *)to + segment.offset * bytes,
                     (const char *)from + segment.offset * bytes, segment.length * bytes);
}

/* Whether so many elements come from memory. The processor's own prefetches then keep too few
 * lines in flight; in the caches, ours would only cost time. */
HYC_INLINE bool hyc_is_uncached(uint64_t count, size_t bytes) {
    enum { HYC_CACHED_BYTES = 32 << 20 };
    return __builtin_expect(count * bytes > HYC_CACHED_BYTES, 0);
}

HYC_INLINE void hyc_fetch_far_ahead(const void *elements, size_t offset) {
    enum { HYC_FAR_AHEAD = 8192 };
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array's end
    __builtin_prefetch((const void *)((uintptr_t)elements + offset + HYC_FAR_AHEAD), 0, 2);
}

/* Segments that prefetch are short, so that their fetches overlap their work. */
HYC_INLINE int64_t hyc_longest_segment(uint64_t count, int longest) {
    return hyc_is_uncached(count, sizeof(float)) ? hyc_lesser(longest, 64) : longest;
}

/* For a later segment, in a loop of `count` points. */
HYC_INLINE void hyc_prefetch(const void *elements, size_t bytes, uint64_t count,
                             hyc_segment segment) {
    enum { HYC_LINE = 64 };
    for (size_t at = 0; hyc_is_uncached(count, bytes) && at < segment.length * bytes;
         at += HYC_LINE)
        hyc_fetch_far_ahead(elements, segment.offset * bytes + at);
}

/* As HYC_FOR_POINTS, for a loop that folds and so stays scalar. It counts through the whole range,
 * so that no operand needs a second register for its place in the segment `hyc_part`. */
#define HYC_FOR_FOLDING_POINTS(k, length, in_vectors)                                              \
    for (int64_t hyc_point = hyc_part.offset, k;                                                   \
         k = hyc_point - hyc_part.offset, hyc_point < hyc_part.offset + (length); hyc_point++)

/* The same for a joined segment, by `hyc_row` and `hyc_across`. A row's points mostly fold into
 * neighbouring cells, and so share the work of finding those. */
#define HYC_FOR_FOLDING_ROWS(k, length, in_vectors)                                                \
    for (int64_t hyc_row = 0, hyc_row_start = -hyc_part.inner; hyc_row_start < (length);           \
         hyc_row++, hyc_row_start += hyc_part.inner_bound)                                         \
        for (int64_t hyc_across = hyc_greater(-hyc_row_start, 0), k;                               \
             k = hyc_row_start + hyc_across,                                                       \
                     hyc_across < hyc_lesser(hyc_part.inner_bound, (length) - hyc_row_start);      \
             hyc_across++)

#define HYC_FOR_SEGMENTS(segment, frame, longest, middle_bound, inner_bound)                       \
    for (hyc_segment segment = hyc_first_segment(frame, longest, middle_bound, inner_bound);       \
         (segment).length > 0; (segment) = hyc_next_segment(segment))

#endif

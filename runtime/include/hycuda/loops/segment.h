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

static inline hyc_segment hyc_measure_segment(hyc_segment segment) {
    const int64_t in_row = segment.inner_bound - segment.inner;
    const int64_t in_range = segment.count - segment.offset;
    const int64_t length = in_row < in_range ? in_row : in_range;
    segment.length = length < segment.longest ? length : segment.longest;
    return segment;
}

static inline hyc_segment hyc_first_segment(const hyc_frame *frame, int64_t longest,
                                            int64_t middle_bound, int64_t inner_bound) {
    if (frame->count == 0) /* and so a bound may be 0 */
        return (hyc_segment){0};
    /* If gcc knew this bound it would unroll a segment whole. */
    __asm__("" : "+r"(longest));
    const int64_t row = frame->first / inner_bound;
    return hyc_measure_segment((hyc_segment){
        .outer = row / middle_bound,
        .middle = row % middle_bound,
        .inner = frame->first % inner_bound,
        .count = frame->count,
        .longest = longest,
        .middle_bound = middle_bound,
        .inner_bound = inner_bound,
        .reciprocal = inner_bound < HYC_SHORT_ROW ? 65536 / (int)inner_bound + 1 : 0,
    });
}

static inline hyc_segment hyc_next_segment(hyc_segment segment) {
    segment.offset += segment.length;
    segment.inner += segment.length;
    if (segment.inner < segment.inner_bound)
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

/* Shortens a segment so that its last index is always within [start, end), and returns true, or
 * never is. `row_inside` says that the other indices are away from their edges. */
static inline bool hyc_cut_at_margins(hyc_segment *segment, bool row_inside, int64_t start,
                                      int64_t end) {
    if (!row_inside || segment->inner >= end)
        return false;
    const bool inside = segment->inner >= start;
    const int64_t room = (inside ? end : start) - segment->inner;
    segment->length = room < segment->length ? room : segment->length;
    return inside;
}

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

/* A sum of floats otherwise waits for memory. In a slice too long for the cache, this fetches the
 * elements a page beyond the segment's. */
static inline void hyc_prefetch(const void *elements, size_t bytes, hyc_segment segment) {
    enum { HYC_LINE = 64, HYC_AHEAD = 4096, HYC_CACHED = 1 << 19 };
    const uintptr_t start = (uintptr_t)elements + segment.offset * bytes + HYC_AHEAD;
    for (size_t k = 0; segment.count > HYC_CACHED && k < segment.length * bytes; k += HYC_LINE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array's end
        __builtin_prefetch((const void *)(start + k), 0, 2);
}

/* As HYC_FOR_POINTS, for a loop that folds and so stays scalar. It counts through the whole range,
 * so that no operand needs a second register for its place in the segment `hyc_part`. */
#define HYC_FOR_FOLDING_POINTS(k, length, in_vectors)                                              \
    for (int64_t hyc_point = hyc_part.offset, k;                                                   \
         k = hyc_point - hyc_part.offset, hyc_point < hyc_part.offset + (length); hyc_point++)

#define HYC_FOR_SEGMENTS(segment, frame, longest, middle_bound, inner_bound)                       \
    for (hyc_segment segment = hyc_first_segment(frame, longest, middle_bound, inner_bound);       \
         (segment).length > 0; (segment) = hyc_next_segment(segment))

#endif

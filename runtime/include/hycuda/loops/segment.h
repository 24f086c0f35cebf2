/* Walks a range of a flattened loop in segments, within each of which only the last index changes.
 */
#ifndef HYCUDA_LOOPS_SEGMENT_H
#define HYCUDA_LOOPS_SEGMENT_H

#include <hycuda/algorithm.h>

typedef struct hyc_segment {
    int64_t offset, length;       /* within the range; the length is 0 after the last segment */
    int64_t outer, middle, inner; /* the indices of its first element */
    int64_t count, longest, middle_bound, inner_bound;
} hyc_segment;

/* For the bound of a loop's first index, when that is `middle` or `inner`; and for `longest`. */
#define HYC_UNBOUNDED INT64_MAX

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
    /* If gcc knew this bound it would unroll a segment whole, and keep its totals in memory. */
    if (longest != HYC_UNBOUNDED)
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
    });
}

static inline hyc_segment hyc_next_segment(hyc_segment segment) {
    segment.offset += segment.length;
    segment.inner += segment.length;
    if (segment.inner < segment.inner_bound)
        return hyc_measure_segment(segment);
    segment.inner = 0;
    if (++segment.middle == segment.middle_bound) {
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

#define HYC_FOR_SEGMENTS(segment, frame, longest, middle_bound, inner_bound)                       \
    for (hyc_segment segment = hyc_first_segment(frame, longest, middle_bound, inner_bound);       \
         (segment).length > 0; (segment) = hyc_next_segment(segment))

#endif

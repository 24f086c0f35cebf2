#include "base/layouts.h"

#include "base/host_memory.h"
#include "base/limits.h"

#include <stdckdint.h>
#include <stdlib.h>

bool hyc_make_layout(hyc_layout *layout, size_t element, int rank, const size_t *shape,
                     const ptrdiff_t *strides) {
    *layout = (hyc_layout){.run = element};
    ptrdiff_t reach = (ptrdiff_t)element;
    for (int k = rank - 1; k >= 0; k--) {
        ptrdiff_t length;
        if (shape[k] == 1)
            continue;
        /* Sums of a few such lengths must not overflow either. */
        if (ckd_mul(&length, strides[k], shape[k]) || length == PTRDIFF_MIN ||
            ckd_add(&reach, reach, labs(length)) || reach > PTRDIFF_MAX / 8)
            return false;
        struct hyc_axis *inner = layout->rank > 0 ? &layout->axes[layout->rank - 1] : nullptr;
        if (!inner && strides[k] == (ptrdiff_t)layout->run)
            layout->run *= shape[k];
        else if (inner && strides[k] == inner->stride * (ptrdiff_t)inner->count)
            inner->count *= shape[k];
        else
            layout->axes[layout->rank++] = (struct hyc_axis){shape[k], strides[k]};
    }
    if (layout->rank == 0)
        layout->run = 0;
    return true;
}

hyc_bounds hyc_bounds_of(hyc_strided_array array) {
    const hyc_layout *layout = array.layout;
    const uintptr_t first = (uintptr_t)array.data;
    hyc_bounds bounds = {first, first + (layout->rank ? layout->run : array.bytes)};
    for (size_t k = 0; k < layout->rank; k++) {
        const ptrdiff_t reach = layout->axes[k].stride * (ptrdiff_t)(layout->axes[k].count - 1);
        *(reach < 0 ? &bounds.start : &bounds.end) += reach;
    }
    return bounds;
}

/* The same bytes from the lowest on, with strides that are positive and rise. */
static hyc_layout sorted(const hyc_layout *layout, size_t bytes) {
    hyc_layout result = {layout->rank ? layout->run : bytes, 0, {}};
    for (size_t k = 0; k < layout->rank; k++) {
        const struct hyc_axis axis = {layout->axes[k].count, labs(layout->axes[k].stride)};
        if (axis.stride == 0)
            continue;
        size_t at = result.rank++;
        for (; at > 0 && result.axes[at - 1].stride > axis.stride; at--)
            result.axes[at] = result.axes[at - 1];
        result.axes[at] = axis;
    }
    return result;
}

static ptrdiff_t length_of(const hyc_layout *rising) {
    return (ptrdiff_t)hyc_bounds_of((hyc_strided_array){nullptr, rising->run, rising}).end;
}

bool hyc_overlaps_itself(const hyc_layout *layout) {
    hyc_layout inner = sorted(layout, 0);
    bool overlaps = inner.rank < layout->rank;
    while (inner.rank > 0) {
        const ptrdiff_t stride = inner.axes[--inner.rank].stride;
        overlaps |= stride < length_of(&inner);
    }
    return overlaps;
}

static ptrdiff_t widest_stride(const hyc_layout *rising) {
    return rising->rank ? rising->axes[rising->rank - 1].stride : 0;
}

/* Takes off the outer axis if it has this stride, and gives its count. */
static ptrdiff_t take_axis(hyc_layout *rising, ptrdiff_t stride) {
    return widest_stride(rising) == stride ? (ptrdiff_t)rising->axes[--rising->rank].count : 1;
}

/* `b` begins `gap` bytes after `a`. Along the widest stride only the difference between their two
 * indices matters, and few differences bring the inner parts near each other. */
static bool meet(hyc_layout a, hyc_layout b, ptrdiff_t gap, int *patience) {
    if (gap >= length_of(&a) || -gap >= length_of(&b))
        return false;
    const ptrdiff_t stride =
        widest_stride(&a) > widest_stride(&b) ? widest_stride(&a) : widest_stride(&b);
    if (stride == 0 || --*patience < 0)
        return true;
    const ptrdiff_t least = 1 - take_axis(&a, stride), most = take_axis(&b, stride) - 1;
    const ptrdiff_t near = (-length_of(&b) - gap) / stride, reach = length_of(&a);
    for (ptrdiff_t k = near > least ? near : least; k <= most && gap + k * stride < reach; k++)
        if (meet(a, b, gap + k * stride, patience))
            return true;
    return false;
}

bool hyc_arrays_overlap(hyc_strided_array a, hyc_strided_array b) {
    const hyc_bounds x = hyc_bounds_of(a), y = hyc_bounds_of(b);
    int patience = 1 << 16;
    return a.bytes > 0 && b.bytes > 0 && x.start < y.end && y.start < x.end &&
           meet(sorted(a.layout, a.bytes), sorted(b.layout, b.bytes),
                (ptrdiff_t)(y.start - x.start), &patience);
}

/* How many of `most` bytes lie side by side from here. */
static size_t rest_of_run(hyc_array_place at, size_t most) {
    return at.layout->rank ? hyc_clamp(at.layout->run - at.offset % at.layout->run, 0, most) : most;
}

/* How many whole runs of these bytes follow at one stride, up to `most`. */
static size_t runs_in_line(hyc_array_place at, size_t run, size_t most, ptrdiff_t *stride) {
    const hyc_layout *layout = at.layout;
    *stride = layout->rank ? layout->axes[0].stride : (ptrdiff_t)run;
    if (layout->rank == 0)
        return most;
    const size_t count = layout->axes[0].count;
    return layout->run == run ? hyc_clamp(count - at.offset / run % count, 0, most) : 1;
}

typedef struct line {
    char *to;
    const char *from;
    ptrdiff_t to_stride, from_stride;
    size_t count;
} line;

/* With a constant length the copy is a load and a store. */
[[gnu::always_inline]] static inline void copy_line(line l, size_t run, hyc_copy_function *copy) {
    for (ptrdiff_t k = 0; k < (ptrdiff_t)l.count; k++)
        copy(l.to + k * l.to_stride, l.from + k * l.from_stride, run);
}

static void copy_runs(line l, size_t run, hyc_copy_function *copy) {
    enum { LONG_RUN = 1024 };
    if (run == 1)
        copy_line(l, 1, memcpy);
    else if (run == 2)
        copy_line(l, 2, memcpy);
    else if (run == 3)
        copy_line(l, 3, memcpy);
    else if (run == 4)
        copy_line(l, 4, memcpy);
    else if (run == 8)
        copy_line(l, 8, memcpy);
    else if (run == 16)
        copy_line(l, 16, memcpy);
    else
        copy_line(l, run, run >= LONG_RUN ? copy : memcpy);
}

void hyc_move_strided_on_host(hyc_strided_move move, hyc_copy_function *copy) {
    while (move.bytes > 0) {
        const size_t run = rest_of_run(move.to, rest_of_run(move.from, move.bytes));
        line l = {hyc_address_at(move.to), hyc_address_at(move.from), .count = 1};
        if (l.from) {
            l.count = runs_in_line(move.to, run, move.bytes / run, &l.to_stride);
            l.count = runs_in_line(move.from, run, l.count, &l.from_stride);
            copy_runs(l, run, copy);
        } else {
            hyc_move_on_host(&(hyc_move){l.to, nullptr, run, move.pattern});
        }
        move = hyc_part_of_move(move, l.count * run, move.bytes - l.count * run);
    }
}

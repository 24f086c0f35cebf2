/* How the terms of a nest on the CPU reach their cells: through lanes, then a total as in
 * <hycuda/loops/reduce.h>. `op` is SUM, MIN or MAX, and T is the buffer's type. */
#ifndef HYCUDA_NESTS_TOTALS_H
#define HYCUDA_NESTS_TOTALS_H

#include <hycuda/body.h>
#include <hycuda/nests/share.h>

static inline hyc_nest_range hyc_nest_range_of(hyc_range range) {
    return (hyc_nest_range){range.lower, range.upper};
}

#define HYC_ARRAY_TYPE(routine, member) __typeof__(((hyc_arrays_##routine *)0)->member)

/* Whether so many points are worth lanes; those that are not vectors gain less. The hint gives the
 * registers to the path of short rows, which cannot hide a spill. */
#define HYC_FILLS_LANES(length, width) __builtin_expect((length) >= ((width) < 16 ? 48 : 16), 0)

/* If GCC knows what the lanes start with, it moves the first one's load out of their loop, which
 * then stays scalar if a term is conditional. */
#define HYC_HIDE_LANES(lanes) __asm__("" : "+m"(lanes))

/* The lanes of a reduction that gathers. Their last round is masked. */
enum { HYC_GATHERED = 16 };

HYC_INLINE bool hyc_any_doubts(const int *doubts) {
    int any = 0;
    HYC_ROLLED_LOOP
    for (int lane = 0; lane < HYC_GATHERED; lane++)
        any |= doubts[lane];
    return any;
}

/* Fetches the elements of a later round of those lanes. */
HYC_INLINE void hyc_fetch_for_gathers(const void *elements, size_t bytes, int64_t first) {
    enum { HYC_POINTS_AHEAD = 256 };
    for (size_t at = 0; at < HYC_GATHERED * bytes; at += HYC_LINE_BYTES)
        hyc_fetch(elements, bytes, first + HYC_POINTS_AHEAD + (int64_t)(at / bytes));
}

/* For a round of lanes that read a buffer in the order of memory. It pays only if the buffer is too
 * large for the caches. */
HYC_INLINE void hyc_fetch_passing(const void *elements, size_t bytes, uint64_t count, int64_t first,
                                  int lanes) {
    for (size_t at = 0; hyc_is_uncached(count, bytes) && at < lanes * bytes; at += HYC_LINE_BYTES)
        hyc_fetch_far_ahead(elements, first * bytes + at);
}

/* A strip is so many neighbouring cells, whose lanes stay in the first-level cache while all the
 * reduced indices run. A cell has a `sum` only once its lane has been `drained`. */
enum { HYC_STRIP = 512 };
#define HYC_STRIP_TOTAL(op, T, drained, sum, lane)                                                 \
    HYC_COMBINE_##op((drained) ? (sum) : HYC_NO_TOTAL(op, T), lane)

/* Rows that go into an array of totals in one pass. The processor fetches them side by side. */
enum { HYC_BUNDLE = 4 };

/* The two ways in which a cell of the operand gets its total. */
#define HYC_STORE_TOTAL(op, cell, total) ((cell) = HYC_RESULT(op, __typeof__(cell), total))
#define HYC_FOLD_TOTAL(op, cell, total)                                                            \
    HYC_STORE_TOTAL(op, cell, HYC_COMBINE_##op(HYC_TERM_##op(cell), total))
#define HYC_SETTLE_TOTAL(op, stores, cell, total)                                                  \
    ((stores) ? HYC_STORE_TOTAL(op, cell, total) : HYC_FOLD_TOTAL(op, cell, total))

/* The totals of an array of hyc_fold are cells like the operand's, which is never blank. */
#define HYC_MERGE_CELL(op, cell, other) HYC_FOLD_ALONE(HYC_##op, &(cell), other)
#define HYC_SETTLE_CELL(op, stores, cell, other) ((void)(stores), HYC_MERGE_CELL(op, cell, other))

/* The functions of a hyc_nest_result whose operand is an array of Cell. */
#define HYC_DEFINE_TOTALS(name, op, Total, Cell, nothing, merge, settle)                           \
    typedef Total hyc_total_of_##name;                                                             \
    typedef Cell hyc_cell_of_##name;                                                               \
    static void hyc_clear_##name(void *hyc_totals, hyc_nest_range hyc_cells) {                     \
        hyc_total_of_##name *hyc_to = hyc_totals;                                                  \
        for (int64_t hyc_k = hyc_cells.first; hyc_k < hyc_cells.end; hyc_k++)                      \
            hyc_to[hyc_k] = nothing;                                                               \
    }                                                                                              \
    static void hyc_combine_##name(void *restrict hyc_totals, const void *restrict hyc_others,     \
                                   hyc_nest_range hyc_cells) {                                     \
        hyc_total_of_##name *hyc_to = hyc_totals;                                                  \
        const hyc_total_of_##name *hyc_from = hyc_others;                                          \
        for (int64_t hyc_k = hyc_cells.first; hyc_k < hyc_cells.end; hyc_k++)                      \
            merge(op, hyc_to[hyc_k], hyc_from[hyc_k]);                                             \
    }                                                                                              \
    static void hyc_settle_##name(void *restrict hyc_memory, const void *restrict hyc_totals,      \
                                  hyc_nest_range hyc_cells, bool hyc_stores) {                     \
        hyc_cell_of_##name *hyc_to = hyc_memory;                                                   \
        const hyc_total_of_##name *hyc_from = hyc_totals;                                          \
        for (int64_t hyc_k = hyc_cells.first; hyc_k < hyc_cells.end; hyc_k++)                      \
            settle(op, hyc_stores, hyc_to[hyc_k], hyc_from[hyc_k]);                                \
    }

#define HYC_DEFINE_RESULT(name, op, T, Cell)                                                       \
    HYC_DEFINE_TOTALS(name, op, HYC_TOTAL_TYPE(op, T), Cell, HYC_NO_TOTAL(op, T), HYC_MERGE,       \
                      HYC_SETTLE_TOTAL)
#define HYC_DEFINE_FOLDED(name, op, T)                                                             \
    HYC_DEFINE_TOTALS(name, op, HYC_CELL(op, T), HYC_CELL(op, T),                                  \
                      HYC_IDENTITY(op, HYC_CELL(op, T)), HYC_MERGE_CELL, HYC_SETTLE_CELL)

#define HYC_RESULT_FUNCTIONS(name)                                                                 \
    sizeof(hyc_total_of_##name), hyc_clear_##name, hyc_combine_##name, hyc_settle_##name

#endif

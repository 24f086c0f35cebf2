/* How a nest on the CPU is shared among threads. Generated code describes the nest, and the runtime
 * cuts the range of one index into shares. The cuts depend only on the data and the number of
 * threads, and totals are merged in a fixed order, so sums repeat bit for bit. */
#ifndef HYCUDA_NESTS_SHARE_H
#define HYCUDA_NESTS_SHARE_H

#include <hycuda/algorithm.h>
#include <hycuda/kit/assertion.h>

/* From `first` to just before `end`. It is empty unless first < end. */
typedef struct hyc_nest_range {
    int64_t first, end;
} hyc_nest_range;

static inline uint64_t hyc_nest_length(hyc_nest_range range) {
    return range.first < range.end ? (uint64_t)range.end - (uint64_t)range.first : 0;
}

/* Where the first `longest` points of a range end, if it is not empty. */
static inline int64_t hyc_end_of_stretch(int64_t first, int64_t end, int longest) {
    return (uint64_t)end - (uint64_t)first > (uint64_t)longest ? first + longest : end;
}

enum { HYC_LINE_BYTES = 64 };

/* Cuts a long stretch short where the element at `offset`, which is that of its `first` point,
 * reaches a cache line. No vector that the next stretch stores then spans two lines. */
static inline int64_t hyc_stop_at_line(const void *elements, size_t bytes, int64_t offset,
                                       int64_t first, int64_t stop) {
    const size_t gap = (0 - (uintptr_t)elements - (uintptr_t)offset * bytes) % HYC_LINE_BYTES;
    const bool pays =
        HYC_LINE_BYTES % bytes == 0 && (size_t)(stop - first) * bytes > (size_t)8 * HYC_LINE_BYTES;
    return pays && gap >= bytes ? first + (int64_t)(gap / bytes) : stop;
}

/* The middle of the k-th of `count` equal parts of a range that is not empty. */
static inline int64_t hyc_nest_sample(hyc_nest_range range, int k, int count) {
    const uint64_t part = hyc_nest_length(range) / count;
    return (int64_t)(range.first + part * k + part / 2);
}

/* Starts to load an element, which need not exist. */
static inline void hyc_fetch(const void *elements, size_t bytes, int64_t element) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)elements + (uintptr_t)element * bytes));
}

/* Rows that lie wherever a list says have their ranges found so many at a time, so that the cache
 * misses overlap. */
enum { HYC_ROWS_AHEAD = 32 };

/* For a short ragged row: fetches the elements of some rows further on, and keeps them from pushing
 * what the rows gather out of the cache. The processor follows long rows by itself. */
static inline void hyc_fetch_ahead(const void *elements, size_t bytes, hyc_nest_range row) {
    enum { HYC_BYTES_AHEAD = 1024, HYC_LONG_ROW = 32 };
    const uintptr_t start = (uintptr_t)elements + (uintptr_t)row.first * bytes + HYC_BYTES_AHEAD;
    if ((uint64_t)row.end - (uint64_t)row.first >= HYC_LONG_ROW)
        return;
    // NOLINTBEGIN(performance-no-int-to-ptr): it may lie past the array's end
    __builtin_prefetch((const void *)start, 0, 0);
    if (bytes > sizeof(float))
        __builtin_prefetch((const void *)(start + HYC_LINE_BYTES), 0, 0);
    // NOLINTEND(performance-no-int-to-ptr)
}

/* A buffer that the nest reduces into. Where a cell gets several totals, they gather in an array of
 * totals, of which each thread may need its own copy. */
typedef struct hyc_nest_result {
    int operand;
    int64_t first_cell, cells; /* the operand's, in the whole buffer */
    unsigned owners;           /* bit k: points that differ in index k share no cell */
    bool revisited;            /* even a single thread comes to a cell more than once */
    bool stores;               /* as in hyc_access */
    size_t total_bytes;
    void (*clear)(void *totals, hyc_nest_range cells);
    void (*combine)(void *totals, const void *others, hyc_nest_range cells);
    void (*settle)(void *operand, const void *totals, hyc_nest_range cells, bool stores);
    bool may_be_shared; /* an array of hyc_fold: with atomics, threads need no copies of it */
} hyc_nest_result;

/* Some of a nest's points, for one thread. */
typedef struct hyc_nest_share {
    const hyc_frame *frame;
    hyc_nest_range ranges[HYC_MAX_INDICES]; /* of the indices that have a grain */
    void *const *totals; /* by result, indexed like the whole buffer; NULL: use the operand */
    void *panels;
    bool shares_cells; /* other threads fold into the same arrays */
    bool is_alone;     /* no other thread runs the nest */
} hyc_nest_share;

typedef struct hyc_nest_job {
    void (*run)(const hyc_nest_share *share);
    hyc_nest_range ranges[HYC_MAX_INDICES];
    int grains[HYC_MAX_INDICES]; /* cuts come at multiples of this; 0 if the range is not fixed */
    int levels[HYC_MAX_INDICES]; /* 0 for the index of the outermost loop */
    double work;                 /* roughly, in points of a short vectorised body */
    int overhead;                /* of a share, in values of the index that is cut */
    bool uneven;                 /* some range depends on an index */
    const hyc_nest_result *results;
    int result_count;
    size_t panel_bytes; /* memory that each thread needs for itself */
} hyc_nest_job;

hyc_status hyc_share_nest(const hyc_nest_job *job, const hyc_frame *frame, hyc_call *call);

/* A damaged bound can make a range of billions of points, each of which fails a check. So a share
 * looks for a failure whenever it is `due`, which is at least once in HYC_STRETCH rounds. */
enum { HYC_STRETCH = 4096 };
#define HYC_STOP_AFTER_FAILURE(routine, due)                                                       \
    if (hyc_asserts_##routine && __builtin_expect(due, 0) && hyc_check_assertions() != HYC_OK)     \
    return

#endif

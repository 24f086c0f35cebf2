/* What a %sort's generated function hands to the sort of its device. */
#ifndef HYCUDA_SORT_H
#define HYCUDA_SORT_H

#include <hycuda/algorithm.h>

#define HYC_IS_KEY(kind) ((kind) == HYC_SIGNED || (kind) == HYC_UNSIGNED || (kind) == HYC_FLOATING)

/* One buffer of a sort. The first has the keys. */
typedef struct hyc_column {
    void *data;
    size_t row_bytes;
} hyc_column;

/* The rows to borrow memory for. A loan that grows is freed and made anew, so that for a list grows
 * in few, large steps. */
static inline int64_t hyc_room_for(int64_t rows, int64_t capacity) {
    int64_t room = capacity;
    while (room / 4 >= rows && room > 4096)
        room /= 4;
    return room;
}

/* Sorts stably on the routine's threads: ascending, -0 as +0, and NaN last. */
hyc_status hyc_sort_on_cpu(hyc_call *call, hyc_kind key, const hyc_column *columns, int count,
                           int64_t rows, int64_t capacity);

#endif

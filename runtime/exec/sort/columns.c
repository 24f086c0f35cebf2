/* %sort on the CPU. A single word travels with its key. Otherwise the rows' numbers do, and each
 * other column is then gathered in their order. */
#include "base/error.h"
#include "exec/shares.h"
#include "exec/sort/pairs.h"

#include <hycuda/sort.h>
#include <string.h>

typedef struct reordering {
    size_t rows;
    int tasks;
    void *order;
    bool wide; /* a row's number has 64 bits, not 32 */
    hyc_column column;
    char *spare;
} reordering;

static hyc_nest_range share_of(const reordering *r, int task) {
    return hyc_part_of((hyc_nest_range){0, (int64_t)r->rows}, 64, task, r->tasks);
}

static void number_rows(void *context, int task) {
    const reordering *r = context;
    const hyc_nest_range share = share_of(r, task);
    for (int64_t k = share.first; k < share.end; k++)
        if (r->wide)
            ((uint64_t *)r->order)[k] = k;
        else
            ((uint32_t *)r->order)[k] = (uint32_t)k;
}

[[gnu::always_inline]] static inline void gather(reordering r, hyc_nest_range share, size_t bytes) {
    for (int64_t k = share.first; k < share.end; k++) {
        const size_t row = r.wide ? ((uint64_t *)r.order)[k] : ((uint32_t *)r.order)[k];
        memcpy(r.spare + k * bytes, (const char *)r.column.data + row * bytes, bytes);
    }
}

static void gather_share(void *context, int task) {
    const reordering *r = context;
    const hyc_nest_range share = share_of(r, task);
    switch (r->column.row_bytes) {
    case 1:
        gather(*r, share, 1);
        break;
    case 4:
        gather(*r, share, 4);
        break;
    case 8:
        gather(*r, share, 8);
        break;
    case 12:
        gather(*r, share, 12);
        break;
    default:
        gather(*r, share, r->column.row_bytes);
    }
}

static void copy_share_back(void *context, int task) {
    const reordering *r = context;
    const hyc_nest_range share = share_of(r, task);
    const size_t bytes = r->column.row_bytes, start = share.first * bytes;
    memcpy((char *)r->column.data + start, r->spare + start, hyc_nest_length(share) * bytes);
}

static hyc_status sort_by_order(hyc_call *call, hyc_type key, const hyc_column *columns, int count,
                                size_t rows, size_t room) {
    reordering r = {
        .rows = rows, .tasks = hyc_sorting_tasks(call, rows), .wide = rows > UINT32_MAX};
    const size_t number_bytes = r.wide ? 8 : 4;
    size_t widest = key.bytes + number_bytes;
    for (int k = 1; k < count; k++)
        widest = columns[k].row_bytes > widest ? columns[k].row_bytes : widest;
    r.order = hyc_scratch(call, room * number_bytes);
    r.spare = hyc_scratch(call, room * widest);
    if (!r.order || !r.spare)
        return HYC_ERROR_MEMORY;
    HYC_RETURN_IF_ERROR(hyc_run_tasks(call, r.tasks, number_rows, &r));
    HYC_RETURN_IF_ERROR(hyc_sort_pairs(call, key, number_bytes,
                                       (hyc_pairs){columns[0].data, r.order},
                                       (hyc_pairs){r.spare, r.spare + rows * key.bytes}, rows));
    for (int k = 1; k < count; k++) {
        if ((r.column = columns[k]).row_bytes == 0)
            continue;
        HYC_RETURN_IF_ERROR(hyc_run_tasks(call, r.tasks, gather_share, &r));
        HYC_RETURN_IF_ERROR(hyc_run_tasks(call, r.tasks, copy_share_back, &r));
    }
    return HYC_OK;
}

hyc_status hyc_sort_on_cpu(hyc_call *call, hyc_kind kind, const hyc_column *columns, int count,
                           int64_t rows, int64_t capacity) {
    const hyc_type key = {columns[0].row_bytes, kind};
    const hyc_column value = count > 1 ? columns[1] : (hyc_column){};
    const size_t room = hyc_room_for(rows, capacity);
    if (rows < 2)
        return HYC_OK;
    if (count > 2 || (value.row_bytes != 0 && value.row_bytes != 4 && value.row_bytes != 8))
        return sort_by_order(call, key, columns, count, rows, room);
    char *spare = hyc_scratch(call, room * (key.bytes + value.row_bytes));
    if (!spare)
        return HYC_ERROR_MEMORY;
    return hyc_sort_pairs(call, key, value.row_bytes, (hyc_pairs){columns[0].data, value.data},
                          (hyc_pairs){spare, spare + rows * key.bytes}, rows);
}

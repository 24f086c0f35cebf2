/* The array utilities on the CPU. Duplicates are found in one pass over a hash table. */
#include "base/error.h"
#include "kit/arguments.h"
#include "kit/compact.h"
#include "kit/keys.h"

#include <stdlib.h>
#include <string.h>

/* Slots are fetched this many at a time, to overlap their cache misses. */
enum { BATCH = 32 };

typedef struct slot {
    uint32_t hash;
    uint32_t entry; /* counted from 1; 0 is a free slot */
} slot;

/* What a search leaves, each unless null. */
typedef struct findings {
    int64_t *count, *first;
    uint8_t *marks;
} findings;

typedef struct loan {
    void *memory;
    void *owned; /* to be freed; null if the call lent it */
} loan;

/* Gives zeros; `bytes` is not 0. */
static hyc_status borrow(hyc_context context, size_t bytes, loan *taken) {
    taken->owned = context.call ? nullptr : calloc(bytes, 1);
    taken->memory = context.call ? hyc_scratch(context.call, bytes) : taken->owned;
    if (!taken->memory)
        return hyc_error(HYC_ERROR_MEMORY, "out of host memory for %zu bytes of workspace", bytes);
    if (!taken->owned)
        memset(taken->memory, 0, bytes);
    return HYC_OK;
}

static hyc_status gather(const char *name, hyc_span from, hyc_span indices, void *to,
                         int64_t *bad) {
    int64_t count = 0, first = 0;
    for (int64_t k = 0; k < indices.length; k++)
        if (!hyc_gather_one(from, indices, to, k) && count++ == 0)
            first = k;
    if (bad)
        *bad = count;
    else if (count > 0)
        return hyc_bad_indices(name, from, indices, count, first, hyc_index_at(indices, first));
    return HYC_OK;
}

static uint32_t hash_row(const hyc_rows *rows, int64_t k, uint32_t hash) {
    for (const hyc_span *column = rows->columns; column < rows->columns + 3 && column->type;
         column++)
        hash = hyc_hash(hash, hyc_load(*column, k), column->type);
    return hash;
}

/* Gives the first entry that equals entry k, after entering k if it is that one. */
static int64_t insert(slot *table, size_t slots, const hyc_rows *rows, uint32_t hash, int64_t k) {
    for (size_t at = hash * (uint64_t)slots >> 32;; at = at + 1 < slots ? at + 1 : 0) {
        if (table[at].entry == 0) {
            table[at] = (slot){hash, (uint32_t)k + 1};
            return k;
        }
        if (table[at].hash == hash && hyc_same_rows(rows, table[at].entry - 1, k))
            return table[at].entry - 1;
    }
}

static void search_table(slot *table, size_t slots, const hyc_rows *rows, findings found) {
    int64_t n = hyc_entry_count(rows), count = 0;
    uint32_t seed = hyc_hash_seed(), hashes[BATCH];
    for (int64_t start = 0; start < n; start += BATCH) {
        int64_t end = start + BATCH < n ? start + BATCH : n;
        for (int64_t k = start; k < end; k++) {
            hashes[k - start] = hash_row(rows, k, seed);
            __builtin_prefetch(&table[hashes[k - start] * (uint64_t)slots >> 32], 1);
        }
        for (int64_t k = start; k < end; k++) {
            int64_t first = insert(table, slots, rows, hashes[k - start], k);
            count += first != k;
            if (found.first)
                found.first[k] = first;
            if (found.marks)
                found.marks[k] = first != k;
        }
    }
    if (found.count)
        *found.count = count;
}

static hyc_status search(const char *name, hyc_context context, hyc_rows rows, findings found) {
    /* The workspace is the table, then the listed rows, column by column. */
    size_t n = hyc_entry_count(&rows), slots = n + n / 2 + 1;
    loan workspace;
    HYC_RETURN_IF_ERROR(
        borrow(context, (slots + (rows.list.type ? 3 * n : 0)) * sizeof(slot), &workspace));
    hyc_status status = HYC_OK;
    for (int c = 0; c < 3 && rows.columns[c].type && rows.list.type && status == HYC_OK; c++) {
        void *listed = (slot *)workspace.memory + slots + c * n;
        status = gather(name, rows.columns[c], rows.list, listed, nullptr);
        rows.columns[c].data = listed;
    }
    if (status == HYC_OK)
        search_table(workspace.memory, slots, &rows, found);
    free(workspace.owned);
    return status;
}

hyc_status hyc_gather_cpu(hyc_context context, hyc_span from, hyc_span indices, void *to,
                          int64_t *bad) {
    (void)context;
    HYC_RETURN_IF_ERROR(hyc_check_gather(__func__, from, indices, to));
    return gather(__func__, from, indices, to, bad);
}

hyc_status hyc_count_duplicates_cpu(hyc_context context, hyc_rows rows, int64_t *count) {
    HYC_RETURN_IF_ERROR(hyc_check_rows(__func__, &rows, count, sizeof *count, false));
    return search(__func__, context, rows, (findings){.count = count});
}

hyc_status hyc_find_duplicates_cpu(hyc_context context, hyc_rows rows, int64_t *first) {
    HYC_RETURN_IF_ERROR(hyc_check_rows(__func__, &rows, first, sizeof *first, true));
    return search(__func__, context, rows, (findings){.first = first});
}

hyc_status hyc_mark_duplicates_cpu(hyc_context context, hyc_rows rows, uint8_t *marks) {
    HYC_RETURN_IF_ERROR(hyc_check_rows(__func__, &rows, marks, sizeof *marks, true));
    return search(__func__, context, rows, (findings){.marks = marks});
}

hyc_status hyc_remove_marked_cpu(hyc_context context, hyc_span from, const uint8_t *marks, void *to,
                                 int64_t *length) {
    HYC_RETURN_IF_ERROR(hyc_check_removal(__func__, from, to, length));
    HYC_RETURN_IF_ERROR(hyc_check_marks(__func__, from, marks, to));
    *length = hyc_compact(context, from, marks, to);
    return HYC_OK;
}

hyc_status hyc_remove_duplicates_cpu(hyc_context context, hyc_span from, void *to,
                                     int64_t *length) {
    HYC_RETURN_IF_ERROR(hyc_check_removal(__func__, from, to, length));
    loan marks;
    HYC_RETURN_IF_ERROR(borrow(context, from.length + 1, &marks));
    hyc_status status =
        search(__func__, context, (hyc_rows){.columns = {from}}, (findings){.marks = marks.memory});
    if (status == HYC_OK)
        *length = hyc_compact(context, from, marks.memory, to);
    free(marks.owned);
    return status;
}

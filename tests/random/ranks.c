#include "tests/random/ranks.h"

#include <stdlib.h>

/* A long double holds every number of these types. */
static long double number_at(const operand *from, int64_t j) {
    switch (from->buffer.type) {
#define NUMBER(tag, T, least, greatest)                                                            \
    case TYPE_##tag:                                                                               \
        return ((const T *)from->data)[j];
        NUMBER_TYPES(NUMBER)
    default:
        abort();
    }
}

static void scan(const operand *of, int64_t terms, int64_t length) {
#define SCAN(tag, T, least, greatest)                                                              \
    if (of->buffer.type == TYPE_##tag) {                                                           \
        typeof(T) sum = 0, *elements = (T *)of->data;                                              \
        for (int64_t j = 0; j < length; j++) {                                                     \
            const T term = j < terms ? elements[j] : 0;                                            \
            elements[j] = sum;                                                                     \
            sum += term;                                                                           \
        }                                                                                          \
    }
    NUMBER_TYPES(SCAN)
}

void finish_scans(const job *job, const sizes *sizes) {
    for (const operand *of = job->operands; of < job->operands + job->operand_count; of++)
        if (of->use.scans)
            scan(of, job->count, length_of(shape_in_body(&of->buffer), sizes));
}

bool has_arg(const routine *routine) {
    for (int k = 0; k < routine->use_count; k++)
        if (routine->uses[k].arg_of)
            return true;
    return false;
}

static void set_to_minus_one(const operand *to) {
#define MINUS_ONE(tag, T, least, greatest)                                                         \
    if (to->buffer.type == TYPE_##tag)                                                             \
        *(T *)to->data = (T) - 1;
    NUMBER_TYPES(MINUS_ONE)
}

/* Each index runs from the identity, and the results of the best so far are set aside. */
void run_with_arg(const job *job) {
    const operand *where = job->operands;
    while (!where->use.arg_of)
        where++;
    const operand *peak = &job->operands[where->use.arg_of - 1];
    const size_t peak_bytes = element_bytes(peak->buffer.type);
    const size_t where_bytes = element_bytes(where->buffer.type);
    uint64_t identity, best_peak, best_where;
    long double best = 0;
    set_to_minus_one(where);
    memcpy(&identity, peak->data, peak_bytes);
    memcpy(&best_peak, peak->data, peak_bytes);
    memcpy(&best_where, where->data, where_bytes);
    for (int64_t k = 0; k < job->count; k++) {
        memcpy(peak->data, &identity, peak_bytes);
        if (is_skipped(job, work_at(job, k)))
            set_to_minus_one(where);
        const long double term = number_at(peak, 0);
        if (k == 0 || (peak->use.mode == MIN ? term < best : term > best)) {
            best = term;
            memcpy(&best_peak, peak->data, peak_bytes);
            memcpy(&best_where, where->data, where_bytes);
        }
    }
    memcpy(peak->data, &best_peak, peak_bytes);
    memcpy(where->data, &best_where, where_bytes);
}

static int compare_rows(const void *left, const void *right, void *keys) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    const long double x = number_at(keys, a), y = number_at(keys, b);
    return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

void run_sort(const job *job) {
    int64_t *order = malloc((job->count + 1) * sizeof *order);
    for (int64_t row = 0; row < job->count; row++)
        order[row] = row;
    qsort_r(order, job->count, sizeof *order, compare_rows, (void *)job->operands);
    for (const operand *of = job->operands; of < job->operands + job->operand_count; of++) {
        const size_t bytes = of->length * element_bytes(of->buffer.type);
        char *old = memcpy(malloc(job->count * bytes + 1), of->data, job->count * bytes);
        for (int64_t row = 0; row < job->count; row++)
            memcpy(of->data + row * bytes, old + order[row] * bytes, bytes);
        free(old);
    }
    free(order);
}

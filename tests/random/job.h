/* What a routine of a random spec computes, index by index. The reference interpreter and the
 * stubs of both devices run this; the writer prints the same arithmetic as %for bodies. */
#ifndef TESTS_RANDOM_JOB_H
#define TESTS_RANDOM_JOB_H

#include "tests/random/spec.h"

#include <hycuda/hycuda.h>

typedef struct operand {
    struct use use;
    struct buffer buffer;
    char *data;     /* an element or row starts at the job's first index */
    int64_t length; /* of one row; for the other views, of the buffer */
} operand;

typedef struct job {
    operand operands[MAX_ACCESSES];
    int operand_count;
    uint64_t salt;
    bool skips;
    int64_t first, end, count; /* it covers indices [first, end) of `count` */
} job;

#ifdef __cplusplus
extern "C" {
#endif

/* The whole of a routine, with one pointer for each use. */
job make_job(const spec *spec, int routine, const sizes *sizes, void *const *data);

/* Runs it here. A routine that exists only on the CPU also leaves its mark in the log. */
void run_job(const job *job, const spec *spec, int index, journal *log);

hyc_status launch_job(const job *job, hyc_call *call);

#ifdef __cplusplus
}
#endif

HELPER uint64_t load(const operand *from, int64_t j) {
    switch (from->buffer.type) {
#define LOAD(tag, type, least, greatest)                                                           \
    case TYPE_##tag:                                                                               \
        return bits_##tag(((const type *)from->data)[j]);
        ELEMENT_TYPES(LOAD)
    default:
        return 0;
    }
}

HELPER void store(const operand *to, int64_t j, uint64_t hash, bool zero) {
    switch (to->buffer.type) {
#define STORE(tag, type, least, greatest)                                                          \
    case TYPE_##tag: {                                                                             \
        type element = make_##tag(hash);                                                           \
        if (zero)                                                                                  \
            memset(&element, 0, sizeof element);                                                   \
        ((type *)to->data)[j] = element;                                                           \
        break;                                                                                     \
    }
        ELEMENT_TYPES(STORE)
    default:
        break;
    }
}

#define FOLDED(mode, a, b) ((mode) == SUM ? (a) + (b) : ((mode) == MIN) == ((a) < (b)) ? (a) : (b))

/* The GPU's file defines its own, which is atomic. */
#ifndef FOLD_INTO
#define FOLD_INTO(target, mode, value) (*(target) = FOLDED(mode, *(target), value))
#endif

HELPER void fold(const operand *into, int64_t j, mode mode, uint64_t hash) {
    switch (into->buffer.type) {
#define FOLD(tag, type, least, greatest)                                                           \
    case TYPE_##tag:                                                                               \
        FOLD_INTO((type *)into->data + j, mode, make_##tag(hash));                                 \
        break;
        NUMBER_TYPES(FOLD)
    default:
        break;
    }
}

HELPER int64_t row_start(const job *job, const operand *of, int64_t k) {
    return of->use.view <= ROW ? (k - job->first) * of->length : 0;
}

/* The first element of the furthest row before, and the last of the furthest row after. */
HELPER uint64_t hash_halo(const job *job, const operand *from, int64_t k, uint64_t hash) {
    int halo = from->use.halo;
    if (halo == 0 || from->length == 0)
        return hash;
    int64_t before = hyc_max(k - halo, 0), after = hyc_min(k + halo, job->count - 1);
    hash = mix(hash, load(from, row_start(job, from, before)));
    return mix(hash, load(from, row_start(job, from, after) + from->length - 1));
}

HELPER uint64_t hash_reads(const job *job, int64_t k) {
    uint64_t hash = mix(mix(job->salt, k), job->count);
    for (const operand *from = job->operands; from < job->operands + job->operand_count; from++) {
        mode mode = from->use.mode;
        if (from->use.view != WHOLE && (mode == READ || mode == UPDATE)) {
            for (int64_t j = 0; j < from->length; j++)
                hash = mix(hash, load(from, row_start(job, from, k) + j));
            hash = hash_halo(job, from, k, hash);
        } else if (mode == READ && from->length > 0) {
            hash = mix(hash, load(from, (k + 1) % from->length));
            hash = mix(hash, load(from, place(hash, from->length)));
        }
    }
    return hash;
}

HELPER uint64_t value_for(const operand *to, uint64_t hash) {
    const buffer *buffer = &to->buffer;
    return buffer->odds ? toss(hash, buffer->odds, buffer->rare, buffer->usual) : hash;
}

HELPER bool is_skipped(const job *job, uint64_t hash) {
    return job->skips && hash % 4 == 0;
}

/* Runs index k, and returns the hash of what it read. */
HELPER uint64_t work_at(const job *job, int64_t k) {
    uint64_t hash = hash_reads(job, k);
    bool skip = is_skipped(job, hash);
    for (const operand *to = job->operands; to < job->operands + job->operand_count; to++) {
        mode mode = to->use.mode;
        uint64_t own = mix(hash, to->use.buffer);
        if (mode == READ || (skip && mode != WRITE) || to->length == 0)
            continue;
        int64_t row = row_start(job, to, k);
        if (mode >= SUM || to->use.scatters) {
            fold(to, row + place(own, to->length), mode >= SUM ? mode : SUM,
                 value_for(to, mix(own, 0)));
        } else if (to->use.view == WHOLE) { /* backwards, so that it cannot be sliced by mistake */
            for (int64_t j = job->count - 1 - k; j < to->length; j += job->count)
                store(to, j, value_for(to, mix(own, mode == UPDATE ? load(to, j) : (uint64_t)j)),
                      false);
        } else {
            for (int64_t j = 0; j < to->length; j++)
                store(to, row + j, value_for(to, mix(own, j)), skip);
        }
    }
    return hash;
}

#endif

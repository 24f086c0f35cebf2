/* The runtime's own work on elements whose type is known only at run time, on either device. */
#ifndef HYC_ELEMENTS_H
#define HYC_ELEMENTS_H

#include <hycuda/algorithm.h>
#include <hycuda/numbers/rounding.h>

#include <math.h>
#include <string.h>

#ifdef __CUDACC__
#define HYC_EITHER static inline __host__ __device__
#else
#define HYC_EITHER static inline
#endif

/* Integers of every width, and floating-point numbers, at their widest. */
typedef struct hyc_number {
    uint64_t bits;
    double real, imaginary;
} hyc_number;

/* The type of each half of a complex number; any other type as it is. */
HYC_EITHER hyc_type hyc_part_type(hyc_type type) {
    const hyc_type part = {type.bytes / 2, HYC_FLOATING};
    return type.kind == HYC_COMPLEX ? part : type;
}

HYC_EITHER double hyc_load_real(hyc_type type, const void *element) {
    return type.kind == HYC_HALF       ? hyc_half_value(*(const uint16_t *)element)
           : type.kind == HYC_BFLOAT16 ? hyc_bfloat16_value(*(const uint16_t *)element)
           : type.bytes == 4           ? *(const float *)element
                                       : *(const double *)element;
}

HYC_EITHER void hyc_store_real(hyc_type type, void *element, double real) {
    if (type.kind == HYC_HALF)
        *(uint16_t *)element = hyc_half_bits((float)real);
    else if (type.kind == HYC_BFLOAT16)
        *(uint16_t *)element = hyc_bfloat16_bits((float)real);
    else if (type.bytes == 4)
        *(float *)element = (float)real;
    else
        *(double *)element = real;
}

HYC_EITHER hyc_number hyc_load(hyc_type type, const void *element) {
    hyc_number n = {};
    if (!HYC_IS_INTEGER(type.kind)) {
        const hyc_type part = hyc_part_type(type);
        n.real = hyc_load_real(part, element);
        if (type.kind == HYC_COMPLEX)
            n.imaginary = hyc_load_real(part, (const char *)element + part.bytes);
        return n;
    }
    n.bits = type.bytes == 1   ? *(const uint8_t *)element
             : type.bytes == 2 ? *(const uint16_t *)element
             : type.bytes == 4 ? *(const uint32_t *)element
                               : *(const uint64_t *)element;
    uint64_t sign = (uint64_t)(type.kind == HYC_SIGNED) << (8 * type.bytes - 1);
    n.bits = (n.bits ^ sign) - sign;
    return n;
}

HYC_EITHER void hyc_store(hyc_type type, void *element, hyc_number n) {
    const hyc_type part = hyc_part_type(type);
    if (type.kind == HYC_COMPLEX)
        hyc_store_real(part, (char *)element + part.bytes, n.imaginary);
    if (!HYC_IS_INTEGER(type.kind))
        hyc_store_real(part, element, n.real);
    else if (type.bytes == 1)
        *(uint8_t *)element = (uint8_t)n.bits;
    else if (type.bytes == 2)
        *(uint16_t *)element = (uint16_t)n.bits;
    else if (type.bytes == 4)
        *(uint32_t *)element = (uint32_t)n.bits;
    else
        *(uint64_t *)element = n.bits;
}

HYC_EITHER hyc_number hyc_identity_of(hyc_type type, hyc_mode mode) {
    hyc_number n = {};
    if (mode != HYC_MIN && mode != HYC_MAX)
        return n;
    uint64_t largest =
        UINT64_MAX >> (64 - 8 * hyc_part_type(type).bytes + (type.kind == HYC_SIGNED));
    n.bits = mode == HYC_MIN ? largest : type.kind == HYC_SIGNED ? ~largest : 0;
    n.real = mode == HYC_MIN ? INFINITY : -INFINITY;
    return n;
}

/* NaN wins. */
HYC_EITHER hyc_number hyc_reduce(hyc_type type, hyc_mode mode, hyc_number a, hyc_number b) {
    if (mode == HYC_SUM) {
        a.bits += b.bits;
        a.real += b.real;
        a.imaginary += b.imaginary;
        return a;
    }
    bool less = !HYC_IS_INTEGER(type.kind) ? b.real < a.real
                : type.kind == HYC_SIGNED  ? (int64_t)b.bits < (int64_t)a.bits
                                           : b.bits < a.bits;
    return isnan(b.real) || (!isnan(a.real) && less == (mode == HYC_MIN)) ? b : a;
}

/* A reduction's partials, `stride` bytes apart, to be folded in order. They are never complex. */
typedef struct hyc_combination {
    void *to;
    const void *partials;
    size_t elements, stride;
    int64_t count;
    hyc_type type, partial_type;
    hyc_mode mode;
    const void *old; /* contents to fold in first, or null; they may be at `to` */
} hyc_combination;

/* Folds every `step`-th partial of an element, from number `first` on. */
HYC_EITHER hyc_number hyc_fold_partials(const hyc_combination *c, size_t element, int64_t first,
                                        int64_t step) {
    hyc_number total = hyc_identity_of(c->type, c->mode);
    if (c->old && first == 0)
        total = hyc_load(c->type, (const char *)c->old + element * c->type.bytes);
    const char *partials = (const char *)c->partials + element * c->partial_type.bytes;
    for (int64_t k = first; k < c->count; k += step)
        total = hyc_reduce(c->type, c->mode, total,
                           hyc_load(c->partial_type, partials + k * c->stride));
    return total;
}

/* A copy, or with no source a fill with the bytes of `pattern` over and over. */
typedef struct hyc_move {
    void *to;
    const void *from;
    size_t bytes;
    uint64_t pattern;
} hyc_move;

enum { HYC_BATCH = 16 };

/* Independent moves for one launch, if any. A ticket other than 0 then goes to the mailbox's
 * signal. */
typedef struct hyc_batch {
    hyc_move moves[HYC_BATCH];
    int count;
    uint32_t ticket;
} hyc_batch;

/* A count that is to be from 0 to `capacity`. If it is not, the report has its size's number and
 * the routine that wrote it, or -1 for the caller. */
typedef struct hyc_count_check {
    const void *count;
    hyc_type type;
    int64_t capacity;
    int size, routine;
} hyc_count_check;

/* An unsigned count that no int64_t holds is merely too large. */
HYC_EITHER int64_t hyc_load_count(hyc_type type, const void *count) {
    const uint64_t bits = hyc_load(type, count).bits;
    return type.kind == HYC_UNSIGNED && bits > INT64_MAX ? INT64_MAX : (int64_t)bits;
}

/* A node of a graph that may jump forward. Every gate also ends the graph if the host asks. */
typedef struct hyc_gate {
    const void *flag; /* or null, which counts as clear */
    size_t bytes;
    /* By whether it is set: 0 goes on, and k jumps to landing k. -k ends the graph, and stores k as
     * the mailbox's exit. */
    int targets[2];
    bool last; /* going on then counts one time, and adds `rounds` to the base, if any */
    int64_t *base;
    int64_t rounds;
} hyc_gate;

#endif

/* What the CPU and GPU utilities must agree on: when numbers are equal, and which indices are good.
 * Numbers of every type are handled as their bits. */
#ifndef HYC_KEYS_H
#define HYC_KEYS_H

#include <hycuda/kit/qualifiers.h>
#include <hycuda/utilities.h>

typedef uint32_t __attribute__((may_alias)) hyc_bits32;
typedef uint64_t __attribute__((may_alias)) hyc_bits64;

static inline HYC_CALLABLE size_t hyc_width(hyc_number type) {
    return type >= HYC_INT64 ? 8 : 4;
}

static inline HYC_CALLABLE uint64_t hyc_load(hyc_span span, int64_t k) {
    return hyc_width(span.type) == 8 ? ((const hyc_bits64 *)span.data)[k]
                                     : ((const hyc_bits32 *)span.data)[k];
}

static inline HYC_CALLABLE void hyc_store(void *data, hyc_number type, int64_t k, uint64_t bits) {
    if (hyc_width(type) == 8)
        ((hyc_bits64 *)data)[k] = bits;
    else
        ((hyc_bits32 *)data)[k] = (uint32_t)bits;
}

/* A negative index comes out larger than any length. */
static inline HYC_CALLABLE uint64_t hyc_index_at(hyc_span indices, int64_t k) {
    uint64_t bits = hyc_load(indices, k);
    return indices.type == HYC_INT32 ? (uint64_t)(int64_t)(int32_t)bits : bits;
}

/* Gathers element k, and says whether its index was good. */
static inline HYC_CALLABLE bool hyc_gather_one(hyc_span from, hyc_span indices, void *to,
                                               int64_t k) {
    uint64_t index = hyc_index_at(indices, k);
    bool good = index < (uint64_t)from.length;
    hyc_store(to, from.type, k, good ? hyc_load(from, (int64_t)index) : 0);
    return good;
}

/* Equal numbers have equal keys: there is one zero and one NaN. */
static inline HYC_CALLABLE uint64_t hyc_key(uint64_t bits, hyc_number type) {
    if (type == HYC_FLOAT32) {
        uint32_t magnitude = (uint32_t)bits & INT32_MAX;
        return magnitude == 0 ? 0 : magnitude > 0x7f800000 ? INT32_MAX : (uint32_t)bits;
    }
    if (type == HYC_FLOAT64) {
        uint64_t magnitude = bits & INT64_MAX;
        return magnitude == 0 ? 0 : magnitude > 0x7ff0000000000000 ? INT64_MAX : bits;
    }
    return bits;
}

/* A bijection, so different inputs never collide. */
static inline HYC_CALLABLE uint32_t hyc_scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x85ebca6b;
    x = (x ^ x >> 13) * 0xc2b2ae35;
    return x ^ x >> 16;
}

/* Adds a number to a row's hash. */
static inline HYC_CALLABLE uint32_t hyc_hash(uint32_t hash, uint64_t bits, hyc_number type) {
    uint64_t key = hyc_key(bits, type);
    hash = hyc_scramble(hash ^ (uint32_t)key);
    return hyc_width(type) == 8 ? hyc_scramble(hash ^ (uint32_t)(key >> 32)) : hash;
}

/* Whether two rows with equal hashes are equal. Rows of 32 bits always are, since their hash is a
 * bijection. */
static inline HYC_CALLABLE bool hyc_same_rows(const hyc_rows *rows, int64_t a, int64_t b) {
    if (hyc_width(rows->columns[0].type) == 4 && !rows->columns[1].type)
        return true;
    bool same = true;
#if HYC_ON_DEVICE
#pragma unroll 1 /* kernels have many copies of this */
#endif
    for (int c = 0; c < 3 && rows->columns[c].type; c++) {
        hyc_span column = rows->columns[c];
        same &=
            hyc_key(hyc_load(column, a), column.type) == hyc_key(hyc_load(column, b), column.type);
    }
    return same;
}

#endif

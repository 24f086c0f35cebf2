#include "exec/sort/radix.h"

#include <string.h>

/* What the loops are compiled for. */
typedef struct form {
    hyc_type key;
    size_t value_bytes;
    bool one_sign; /* the keys are floats, of which none is 0 or NaN */
} form;

#define FOR_A_FORM [[gnu::always_inline]] static inline

FOR_A_FORM uint64_t load(const char *array, size_t bytes, size_t k) {
    uint8_t byte;
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    return bytes == 1   ? *(uint8_t *)memcpy(&byte, array + k, 1)
           : bytes == 2 ? *(uint16_t *)memcpy(&half, array + 2 * k, 2)
           : bytes == 4 ? *(uint32_t *)memcpy(&word, array + 4 * k, 4)
           : bytes == 8 ? *(uint64_t *)memcpy(&wide, array + 8 * k, 8)
                        : 0;
}

FOR_A_FORM void store(char *array, size_t bytes, size_t k, uint64_t bits) {
    if (bytes > 0)
        memcpy(array + bytes * k,
               bytes == 1   ? (const void *)&(uint8_t){bits}
               : bytes == 2 ? (const void *)&(uint16_t){bits}
               : bytes == 4 ? (const void *)&(uint32_t){bits}
                            : (const void *)&bits,
               bytes);
}

FOR_A_FORM uint64_t sign_of(form f) {
    return UINT64_C(1) << (8 * f.key.bytes - 1);
}

/* Floats lie on each side of the middle by their magnitude, and all NaNs just above infinity. It is
 * written with masks, since signs and NaNs would defeat the prediction of branches. */
FOR_A_FORM uint64_t rank_of(form f, uint64_t bits) {
    const uint64_t sign = sign_of(f);
    if (f.key.kind != HYC_FLOATING)
        return f.key.kind == HYC_SIGNED ? bits ^ sign : bits;
    const uint64_t infinity = f.key.bytes == 4 ? 0x7f800000 : 0x7ff0000000000000;
    const uint64_t magnitude = bits & (sign - 1), negative = -(bits >> (8 * f.key.bytes - 1));
    const uint64_t rank = sign + ((magnitude ^ negative) - negative);
    return magnitude > infinity ? sign + infinity + 1 : rank;
}

/* Floats of one sign are in the order of their bits, or in its reverse. */
FOR_A_FORM uint64_t digit_of(form f, uint64_t bits, hyc_digit digit) {
    const uint64_t sign = sign_of(f), negative = digit.ranks.most < sign;
    const uint64_t offset =
        f.one_sign ? (bits ^ (sign | (-negative & (sign - 1)))) - (digit.ranks.least - negative)
                   : rank_of(f, bits) - digit.ranks.least;
    return offset >> digit.shift & digit.mask;
}

FOR_A_FORM bool has_one_sign(form f, hyc_ranks ranks) {
    return f.key.kind == HYC_FLOATING &&
           (ranks.most < sign_of(f) ||
            (ranks.least > sign_of(f) && ranks.most < rank_of(f, sign_of(f) - 1)));
}

FOR_A_FORM form with_one_sign(form f) {
    f.one_sign = true;
    return f;
}

FOR_A_FORM hyc_ranks measure(form f, const char *keys, size_t length) {
    hyc_ranks ranks = {UINT64_MAX, 0};
    for (size_t k = 0; k < length; k++) {
        const uint64_t rank = rank_of(f, load(keys, f.key.bytes, k));
        ranks.least = rank < ranks.least ? rank : ranks.least;
        ranks.most = rank > ranks.most ? rank : ranks.most;
    }
    return ranks;
}

FOR_A_FORM void count(form f, const char *keys, size_t length, hyc_digit digit, size_t *counts) {
    for (size_t k = 0; k < length; k++)
        counts[digit_of(f, load(keys, f.key.bytes, k), digit)]++;
}

FOR_A_FORM bool agrees_with_next(form f, const char *keys, size_t k, hyc_digit digit) {
    return digit_of(f, load(keys, f.key.bytes, k), digit) ==
           digit_of(f, load(keys, f.key.bytes, k + 1), digit);
}

FOR_A_FORM size_t find_run(form f, const char *keys, size_t *length, hyc_digit digit) {
    size_t first = 0;
    while (first + 1 < *length && !agrees_with_next(f, keys, first, digit))
        first++;
    size_t last = first;
    while (last + 1 < *length && agrees_with_next(f, keys, last, digit))
        last++;
    *length = last + 1 - first;
    return first;
}

/* The processor follows too few streams to fetch each digit's next line by itself. */
FOR_A_FORM void fetch_next_line(const char *array, size_t bytes, size_t k) {
    constexpr size_t line_bytes = 64;
    if (bytes > 0) // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array's end
        __builtin_prefetch((const void *)((uintptr_t)array + bytes * k + line_bytes), 1, 2);
}

FOR_A_FORM void scatter(form f, hyc_pairs from, size_t length, hyc_digit digit, size_t *places,
                        hyc_pairs to) {
    for (size_t k = 0; k < length; k++) {
        const uint64_t key = load(from.keys, f.key.bytes, k);
        const size_t place = places[digit_of(f, key, digit)]++;
        store(to.keys, f.key.bytes, place, key);
        store(to.values, f.value_bytes, place, load(from.values, f.value_bytes, k));
        fetch_next_line(to.keys, f.key.bytes, place);
        fetch_next_line(to.values, f.value_bytes, place);
    }
}

FOR_A_FORM void insert(form f, hyc_pairs pairs, size_t length) {
    for (size_t k = 1; k < length; k++) {
        const uint64_t key = load(pairs.keys, f.key.bytes, k), rank = rank_of(f, key);
        const uint64_t value = load(pairs.values, f.value_bytes, k);
        size_t place = k;
        for (; place > 0 && rank_of(f, load(pairs.keys, f.key.bytes, place - 1)) > rank; place--) {
            store(pairs.keys, f.key.bytes, place, load(pairs.keys, f.key.bytes, place - 1));
            store(pairs.values, f.value_bytes, place, load(pairs.values, f.value_bytes, place - 1));
        }
        store(pairs.keys, f.key.bytes, place, key);
        store(pairs.values, f.value_bytes, place, value);
    }
}

// clang-format off
#define KEYS(X) \
    X(HYC_SIGNED, 1) X(HYC_SIGNED, 2) X(HYC_SIGNED, 4) X(HYC_SIGNED, 8) \
    X(HYC_UNSIGNED, 1) X(HYC_UNSIGNED, 2) X(HYC_UNSIGNED, 4) X(HYC_UNSIGNED, 8) \
    X(HYC_FLOATING, 4) X(HYC_FLOATING, 8)

#define FORM(kind, bytes, value_bytes) ((form){{bytes, kind}, value_bytes, false})

#define RUN(loop, f, digit, ...) \
    if (has_one_sign(f, (digit).ranks)) \
        loop(with_one_sign(f), __VA_ARGS__); \
    else \
        loop(f, __VA_ARGS__)

#define MOVING_LOOPS(kind, bytes, value_bytes) \
    static void scatter_##kind##bytes##_##value_bytes(hyc_pairs from, size_t length, \
            hyc_digit digit, size_t *places, hyc_pairs to) { \
        RUN(scatter, FORM(kind, bytes, value_bytes), digit, from, length, digit, places, to); \
    } \
    static void insert_##kind##bytes##_##value_bytes(hyc_pairs pairs, size_t length) { \
        insert(FORM(kind, bytes, value_bytes), pairs, length); \
    }

#define LOOPS(kind, bytes) \
    static hyc_ranks measure_##kind##bytes(const char *keys, size_t length) { \
        return measure(FORM(kind, bytes, 0), keys, length); \
    } \
    static void count_##kind##bytes(const char *keys, size_t length, hyc_digit digit, \
                                    size_t *counts) { \
        RUN(count, FORM(kind, bytes, 0), digit, keys, length, digit, counts); \
    } \
    static size_t find_run_##kind##bytes(const char *keys, size_t *length, hyc_digit digit) { \
        return find_run(FORM(kind, bytes, 0), keys, length, digit); \
    } \
    MOVING_LOOPS(kind, bytes, 0) MOVING_LOOPS(kind, bytes, 4) MOVING_LOOPS(kind, bytes, 8)

KEYS(LOOPS)

#define ENTRY(kind, bytes, value_bytes) \
    {measure_##kind##bytes, count_##kind##bytes, find_run_##kind##bytes, \
     scatter_##kind##bytes##_##value_bytes, insert_##kind##bytes##_##value_bytes}
#define ENTRIES(kind, bytes) \
    {{bytes, kind}, {ENTRY(kind, bytes, 0), ENTRY(kind, bytes, 4), ENTRY(kind, bytes, 8)}},
// clang-format on

const hyc_radix_loops *hyc_radix_loops_for(hyc_type key, size_t value_bytes) {
    static const struct {
        hyc_type key;
        hyc_radix_loops by_words[3];
    } table[] = {KEYS(ENTRIES)};
    auto entry = &table[0];
    while (entry->key.kind != key.kind || entry->key.bytes != key.bytes)
        entry++;
    return &entry->by_words[value_bytes / 4];
}

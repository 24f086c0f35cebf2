/* Finds the entries that equal an earlier one, with hash tables that keep each value's first entry.
 * A table for all values would miss the cache at every access and lose to sorting, so a large input
 * takes up to three steps, each of which does nothing if it is not needed:
 *
 *  1. A trial with a table that fits the cache, given up when it fills. It handles inputs with few
 *     values.
 *  2. Two passes partition the entries into buckets by hash, each small enough for shared memory. A
 *     bucket that overflows, as a very frequent value makes it, is left as crowded.
 *  3. A table for the crowded buckets' entries.
 *
 * The steps decide on the GPU, so the host never waits. buckets.cu has the second. */
#ifndef HYC_SEARCH_CUH
#define HYC_SEARCH_CUH

#include "kit/cuda/utilities.cuh"

namespace hyc_kit {

/* A row's hash in the high half, and its index in the low. So of equal rows, the first has the
 * least record. */
using record = unsigned long long;
constexpr record NO_RECORD = ~0ull;

constexpr int MOST_WAYS = 512, BUCKET_MEAN = 2048;

struct problem {
    hyc_rows rows;
    unsigned n, seed;
    unsigned *bits;
    int64_t *links;
};

struct table {
    record *slots;
    unsigned size;
};

/* Arrays of records, each with space for `room`. A count goes on past `room`, but those records
 * are dropped. */
struct bins {
    record *records;
    unsigned *counts;
    unsigned room;
};

/* Starts as zeros. */
struct progress {
    unsigned gave_up;
    unsigned inverted; /* bits start set, and first entries clear theirs */
    unsigned crowded_entries;
    unsigned crowded[MOST_WAYS * MOST_WAYS / WARP]; /* a bit for each bucket */
};

/* The first pass makes `ways` partitions, and the second splits each into `ways` buckets. */
struct partitioning {
    unsigned ways;
    bins partitions, buckets;
    progress *state;
    int multiprocessors;
};

/* The partitions have room for a quarter more records than there are entries. */
hyc_status prepare_buckets(job &work, unsigned n, partitioning *d);
hyc_status search_buckets(job &work, const problem &p, const partitioning &d);

/* The grid's size follows the GPU and not the input, so that a step that is not needed ends
 * quickly. */
inline hyc_grid fixed_grid(const job &work, const partitioning &d, int blocks_each, int threads) {
    return hyc_grid(d.multiprocessors * blocks_each * threads).block(threads).on(work.stream);
}

inline __device__ unsigned hash_of(record entry) {
    return entry >> 32;
}

/* The records of entries first, first + stride, ...; all of a column's loads are in flight at once.
 */
template <int N>
inline __device__ void read_rows(const problem &p, unsigned first, unsigned stride,
                                 record (&entries)[N]) {
    unsigned hashes[N];
    for (int j = 0; j < N; j++)
        hashes[j] = p.seed;
    auto add = [&](auto *column, hyc_number type) {
        for (int j = 0; j < N; j++)
            hashes[j] =
                hyc_hash(hashes[j], __ldcs(column + min(first + j * stride, p.n - 1)), type);
    };
#pragma unroll 1
    for (const hyc_span &column : p.rows.columns) {
        if (!column.type)
            break;
        if (column.type == HYC_FLOAT32)
            add((const uint32_t *)column.data, HYC_FLOAT32);
        else if (hyc_width(column.type) == 4)
            add((const uint32_t *)column.data, HYC_UINT32);
        else if (column.type == HYC_FLOAT64)
            add((const uint64_t *)column.data, HYC_FLOAT64);
        else
            add((const uint64_t *)column.data, HYC_UINT64);
    }
    for (int j = 0; j < N; j++)
        entries[j] =
            first + j * stride < p.n ? (record)hashes[j] << 32 | (first + j * stride) : NO_RECORD;
}

/* Flips commute, so an entry may lose its place before its own thread has noted winning it. */
inline __device__ void flip(const problem &p, unsigned entry) {
    atomicXor(&p.bits[entry / WARP], 1u << entry % WARP);
}

inline __device__ void link(const problem &p, unsigned later, unsigned earlier) {
    if (p.links)
        p.links[later] = earlier;
}

enum outcome { FIRST, DUPLICATE, NO_ROOM };

/* An entry is FIRST if it is so far; the one that displaces it flips its bit.
 * With CACHED, a plain load comes before each atomic, so that frequent values are met in the cache.
 * A stale load does no harm: a slot only ever changes to an earlier entry of the same value. */
template <bool CACHED>
inline __device__ outcome insert(const problem &p, table in, unsigned probes, record mine) {
    /* The hash's high bits are alike in a bucket. */
    unsigned at = __umulhi(__brev(hash_of(mine)), in.size);
    record seen;
    for (; probes > 0; probes--, at = at + 1 < in.size ? at + 1 : 0) {
        seen = CACHED ? __ldca(&in.slots[at]) : NO_RECORD;
        if (seen == NO_RECORD)
            seen = atomicCAS(&in.slots[at], NO_RECORD, mine);
        if (seen == NO_RECORD || (hash_of(seen) == hash_of(mine) &&
                                  hyc_same_rows(&p.rows, (unsigned)seen, (unsigned)mine)))
            break;
    }
    if (probes == 0 || seen == NO_RECORD)
        return probes == 0 ? NO_ROOM : FIRST;
    if (mine < seen)
        seen = atomicMin(&in.slots[at], mine);
    link(p, max(seen, mine), min(seen, mine));
    if (seen < mine)
        return DUPLICATE;
    flip(p, seen);
    return FIRST;
}

} // namespace hyc_kit

#endif

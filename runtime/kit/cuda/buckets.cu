/* The second step of a search for duplicates: radix-partitions the entries into buckets, and then
 * finds each bucket's duplicates in shared memory. */
#include "kit/cuda/search.cuh"

#include <cub/block/block_scan.cuh>

namespace hyc_kit {

/* Threads of a block, and blocks for each multiprocessor: the best of those tried on an H100. */
constexpr int PARTITION_THREADS = 512, BUCKET_THREADS = 256, PARTITION_BLOCKS = 48,
              BUCKET_BLOCKS = 60;
constexpr int ITEMS = 10, TILE = PARTITION_THREADS * ITEMS;
constexpr int BUCKET_ROOM = BUCKET_MEAN * 3 / 2, SLOT_BITS = 13, MOST_COLLISIONS = 512;
constexpr int PER_THREAD = BUCKET_ROOM / BUCKET_THREADS; /* of a bucket, for each thread */
static_assert(PARTITION_THREADS >= MOST_WAYS, "a thread looks after one way");
static_assert(2 * BUCKET_MEAN <= 1 << SLOT_BITS, "a claim must hold all that varies in a hash");

/* Appends a tile's records to `ways` bins from `first_bin` on, by their hash times `scale`. They
 * are grouped in shared memory first, so that the stores coalesce. */
static __device__ void scatter(const record (&entries)[ITEMS], unsigned scale, unsigned ways,
                               bins to, unsigned first_bin) {
    using scan = cub::BlockScan<unsigned, PARTITION_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ scan::TempStorage storage;
    __shared__ unsigned starts[PARTITION_THREADS], shifts[PARTITION_THREADS];
    __shared__ record grouped[TILE];
    auto way_of = [&](record entry) { return __umulhi(hash_of(entry) * scale, ways); };
    unsigned own = threadIdx.x, ranks[ITEMS], start, total;

    starts[own] = 0;
    __syncthreads();
    for (int j = 0; j < ITEMS; j++)
        if (entries[j] != NO_RECORD)
            ranks[j] = atomicAdd(&starts[way_of(entries[j])], 1);
    __syncthreads();
    unsigned count = starts[own],
             reserved = count ? atomicAdd(&to.counts[first_bin + own], count) : 0;
    scan(storage).ExclusiveSum(count, start, total);
    starts[own] = start;
    __syncthreads();
    for (int j = 0; j < ITEMS; j++)
        if (entries[j] != NO_RECORD)
            grouped[starts[way_of(entries[j])] + ranks[j]] = entries[j];
    shifts[own] = reserved - start;
    __syncthreads();
#pragma unroll 4
    for (unsigned k = own; k < total; k += PARTITION_THREADS) {
        record entry = grouped[k];
        unsigned way = way_of(entry), at = shifts[way] + k;
        if (at < to.room)
            to.records[(first_bin + way) * to.room + at] = entry;
    }
}

/* The records first, first + stride, ... of a bin that holds `count`. */
template <int N>
static __device__ void read_bin(bins from, unsigned bin, unsigned count, unsigned first,
                                unsigned stride, record (&entries)[N]) {
    const record *records = from.records + bin * from.room + first;
    for (int j = 0; j < N; j++)
        entries[j] = first + j * stride < count ? __ldcs(records + j * stride) : NO_RECORD;
}

static __global__ void __launch_bounds__(PARTITION_THREADS, 2)
    partition_rows(const __grid_constant__ problem p, partitioning d) {
    if (!d.state->gave_up)
        return;
    for (unsigned first = blockIdx.x * TILE; first < p.n; first += gridDim.x * TILE) {
        record entries[ITEMS];
        read_rows(p, first + threadIdx.x, PARTITION_THREADS, entries);
        scatter(entries, 1, d.ways, d.partitions, 0);
    }
}

static __global__ void __launch_bounds__(PARTITION_THREADS, 2) split_partitions(partitioning d) {
    if (!d.state->gave_up)
        return;
    unsigned tiles = d.partitions.room / TILE;
    for (unsigned tile = blockIdx.x; tile < d.ways * tiles; tile += gridDim.x) {
        unsigned partition = tile / tiles, first = tile % tiles * TILE;
        unsigned count = d.partitions.counts[partition];
        if (first >= count || count > d.partitions.room)
            continue;
        record entries[ITEMS];
        read_bin(d.partitions, partition, count, first + threadIdx.x, PARTITION_THREADS, entries);
        scatter(entries, d.ways, d.ways, d.buckets, partition * d.ways);
    }
}

/* Discards the first step's marks. Flipping scattered bits is slow, so all bits start with the
 * value that most will end with. The variance of a bucket's size is the mean times the copies of a
 * value, so comparing pairs of buckets estimates whether values have more than about three copies.
 */
HYC_KERNEL(reset_bits)(const __grid_constant__ problem p, partitioning d) {
    if (!d.state->gave_up)
        return;
    const unsigned *pair = d.buckets.counts + (d.ways * d.ways - 1) / blockDim.x * threadIdx.x;
    float a = pair[0], b = pair[1];
    bool inverted = 2u * __syncthreads_count((a - b) * (a - b) > 1.4f * (a + b)) > blockDim.x;
    HYC_FIRST_THREAD_ONLY {
        d.state->inverted = inverted;
    }
    HYC_GRID_STRIDE(word, pieces(p.n, WARP)) {
        p.bits[word] = inverted ? low_bits(p.n - word * WARP) : 0;
    }
}

static __device__ void leave_crowded(partitioning d, unsigned bucket, unsigned entries) {
    if (threadIdx.x == 0) {
        atomicOr(&d.state->crowded[bucket / WARP], 1u << bucket % WARP);
        atomicAdd(&d.state->crowded_entries, entries);
    }
}

/* Each entry claims the slot of its hash's low bits, with one 32-bit atomic and no probing. A claim
 * is the hash's next bits, which are all that still vary in a bucket, above the entry's number: the
 * least claim is the first entry of some value. The few entries of values that lose go to a table.
 */
struct bucket_tables {
    union {
        unsigned claims[1 << SLOT_BITS];
        uint4 wide[(1 << SLOT_BITS) / 4];
    };
    record slots[2 * MOST_COLLISIONS], collisions[MOST_COLLISIONS];
    unsigned collision_count;
};

/* Marks one bucket's duplicates. Returns false, with no bit changed, if too many entries collide.
 */
static __device__ bool search_bucket(const problem &p, const record (&entries)[PER_THREAD],
                                     bool inverted) {
    __shared__ bucket_tables room;
    const unsigned own = threadIdx.x, number_bits = 32 - __clz(p.n - 1);
    auto slot_of = [&](record entry) { return &room.claims[hash_of(entry) % (1 << SLOT_BITS)]; };
    auto claim_of = [&](record entry) {
        return hash_of(entry) >> SLOT_BITS << number_bits | (unsigned)entry;
    };

    __syncthreads();
    for (int k = 0; k < (1 << SLOT_BITS) / 4; k += BUCKET_THREADS)
        room.wide[k + own] = {~0u, ~0u, ~0u, ~0u};
    for (int k = 0; k < 2 * MOST_COLLISIONS; k += BUCKET_THREADS)
        room.slots[k + own] = NO_RECORD;
    if (own == 0)
        room.collision_count = 0;
    __syncthreads();
    for (int j = 0; j < PER_THREAD; j++)
        if (entries[j] != NO_RECORD)
            atomicMin(slot_of(entries[j]), claim_of(entries[j]));
    __syncthreads();

    unsigned flips = 0, lost = 0;
#pragma unroll
    for (int j = 0; j < PER_THREAD; j++) {
        if (entries[j] == NO_RECORD)
            break;
        unsigned mine = entries[j], difference = *slot_of(entries[j]) ^ claim_of(entries[j]);
        bool duplicate = difference != 0;
        if (difference >> number_bits ||
            (duplicate && !hyc_same_rows(&p.rows, mine, mine ^ difference))) {
            lost |= 1 << j;
            continue;
        }
        flips |= (duplicate != inverted) << j;
        if (duplicate)
            link(p, mine, mine ^ difference);
    }
    unsigned at = lost ? atomicAdd(&room.collision_count, __popc(lost)) : 0;
    for (int j = 0; j < PER_THREAD; j++)
        if (lost >> j & 1 && at < MOST_COLLISIONS)
            room.collisions[at++] = entries[j];
    __syncthreads();
    if (room.collision_count > MOST_COLLISIONS)
        return false;

    for (int j = 0; j < PER_THREAD; j++)
        if (flips >> j & 1)
            flip(p, entries[j]);
    for (unsigned k = own; k < room.collision_count; k += BUCKET_THREADS) {
        record entry = room.collisions[k];
        if ((insert<false>(p, {room.slots, 2 * MOST_COLLISIONS}, ~0u, entry) == DUPLICATE) !=
            inverted)
            flip(p, entry);
    }
    return true;
}

static __global__ void __launch_bounds__(BUCKET_THREADS, resident_blocks(BUCKET_THREADS, 5))
    search_each_bucket(const __grid_constant__ problem p, partitioning d) {
    if (!d.state->gave_up)
        return;
    bool inverted = d.state->inverted;
    for (unsigned bucket = blockIdx.x; bucket < d.ways * d.ways; bucket += gridDim.x) {
        unsigned count = d.buckets.counts[bucket],
                 in_partition = d.partitions.counts[bucket / d.ways];
        if (in_partition > d.partitions.room || count > BUCKET_ROOM) {
            leave_crowded(d, bucket,
                          in_partition > d.partitions.room ? pieces(in_partition, d.ways) : count);
            continue;
        }
        record entries[PER_THREAD];
        read_bin(d.buckets, bucket, count, threadIdx.x, BUCKET_THREADS, entries);
        if (!search_bucket(p, entries, inverted))
            leave_crowded(d, bucket, count);
    }
}

hyc_status prepare_buckets(job &work, unsigned n, partitioning *d) {
    int gpu;
    HYC_TRY(cudaGetDevice(&gpu));
    HYC_TRY(cudaDeviceGetAttribute(&d->multiprocessors, cudaDevAttrMultiProcessorCount, gpu));
    d->ways = ceil(sqrt((double)n / BUCKET_MEAN));
    d->partitions.room = pieces(n / d->ways * 5 / 4, TILE) * TILE;
    d->buckets.room = BUCKET_ROOM;
    int64_t buckets = d->ways * d->ways;

    unsigned *zeros;
    constexpr int STATE_WORDS = sizeof(progress) / sizeof *zeros;
    HYC_TRY(work.borrow_zeros(&zeros, MOST_WAYS + buckets + STATE_WORDS));
    d->partitions.counts = zeros;
    d->buckets.counts = zeros + MOST_WAYS;
    d->state = (progress *)(zeros + MOST_WAYS + buckets);
    HYC_TRY(work.borrow(&d->partitions.records, d->ways * d->partitions.room));
    return work.borrow(&d->buckets.records, buckets * BUCKET_ROOM);
}

hyc_status search_buckets(job &work, const problem &p, const partitioning &d) {
    hyc_grid partition_grid = fixed_grid(work, d, PARTITION_BLOCKS, PARTITION_THREADS);
    HYC_TRY(HYC_LAUNCH_WITH(partition_rows, partition_grid, p, d));
    HYC_TRY(HYC_LAUNCH_WITH(split_partitions, partition_grid, d));
    HYC_TRY(HYC_LAUNCH_WITH(reset_bits, fixed_grid(work, d, 4, 256), p, d));
    return HYC_LAUNCH_WITH(search_each_bucket, fixed_grid(work, d, BUCKET_BLOCKS, BUCKET_THREADS),
                           p, d);
}

} // namespace hyc_kit

/* A search for duplicates, and its tables in GPU memory. search.cuh describes the method. */
#include "kit/cuda/search.cuh"

namespace hyc_kit {

/* Up to LEAST_PARTITIONED entries, one table fits the cache. Beyond MOST_PARTITIONED, two passes
 * make too few buckets. */
constexpr int64_t LEAST_PARTITIONED = 1 << 20,
                  MOST_PARTITIONED = (int64_t)MOST_WAYS * MOST_WAYS * BUCKET_MEAN;
constexpr int FILL_THREADS = 256, FILL_BLOCKS = 6, TRIAL_PROBES = 16;

enum step { WHOLE, TRIAL, CROWDED };

static __device__ unsigned crowded_size(table room, const progress *state) {
    return min(room.size, 2 * state->crowded_entries);
}

/* The bits of crowded buckets, which are looked up at random, and so copied to shared memory. */
extern __shared__ unsigned crowded[];

static HYC_CALLABLE unsigned crowded_words(const partitioning &d) {
    return pieces(d.ways * d.ways, WARP);
}

static __device__ void load_crowded(const partitioning &d) {
    for (unsigned word = threadIdx.x; word < crowded_words(d); word += FILL_THREADS)
        crowded[word] = d.state->crowded[word];
    __syncthreads();
}

static __device__ bool is_crowded(const partitioning &d, record entry) {
    unsigned bucket = __umulhi(hash_of(entry), d.ways * d.ways);
    return crowded[bucket / WARP] >> bucket % WARP & 1;
}

/* A warp has the entries of one word of bits at a time. */
template <step STEP>
static __global__ void __launch_bounds__(FILL_THREADS, resident_blocks(FILL_THREADS, FILL_BLOCKS))
    fill_table(const __grid_constant__ problem p, table in, partitioning d) {
    constexpr int BATCH = STEP == WHOLE ? 1 : 4;
    if (STEP == CROWDED) {
        in.size = crowded_size(in, d.state);
        if (in.size == 0)
            return;
        load_crowded(d);
    }
    bool inverted = STEP == CROWDED && d.state->inverted;
    unsigned stride = gridDim.x * FILL_THREADS, warp_lane = threadIdx.x % WARP;
    for (unsigned k = HYC_ALONG(x), round = 0; k - warp_lane < p.n; k += BATCH * stride, round++) {
        /* Poll rarely, since the whole GPU reads this one word. */
        if (STEP == TRIAL && round % 4 == 0 && __any_sync(WHOLE_WARP, __ldcg(&d.state->gave_up)))
            return;
        record entries[BATCH];
        bool wanted[BATCH];
        read_rows(p, k, stride, entries);
        for (int j = 0; j < BATCH; j++)
            wanted[j] = (STEP != CROWDED || is_crowded(d, entries[j])) && entries[j] != NO_RECORD;
#pragma unroll
        for (int j = 0; j < BATCH; j++) {
            outcome result =
                wanted[j] ? insert<true>(p, in, STEP == TRIAL ? TRIAL_PROBES : ~0u, entries[j])
                          : FIRST;
            unsigned flips =
                __ballot_sync(WHOLE_WARP, wanted[j] && (result == DUPLICATE) != inverted);
            if (flips && warp_lane == 0)
                atomicXor(&p.bits[(k + j * stride) / WARP], flips);
            if (STEP == TRIAL && __any_sync(WHOLE_WARP, result == NO_ROOM)) {
                d.state->gave_up = true;
                return;
            }
        }
    }
}

HYC_KERNEL(clear_for_crowded)(table room, const progress *state) {
    unsigned size = crowded_size(room, state);
    HYC_GRID_STRIDE(k, size) {
        room.slots[k] = NO_RECORD;
    }
}

HYC_KERNEL(link_to_self)(int64_t *links, int64_t n) {
    HYC_INDEX(k, n);
    links[k] = k;
}

static hyc_status clear(job &work, table what) {
    return HYC_CHECK(cudaMemsetAsync(what.slots, 0xff, what.size * sizeof(record), work.stream));
}

static hyc_status search_whole(job &work, const problem &p) {
    table all = {nullptr, 2 * p.n};
    HYC_TRY(work.borrow(&all.slots, all.size));
    HYC_TRY(clear(work, all));
    return HYC_LAUNCH_WITH(
        fill_table<WHOLE>,
        hyc_grid(hyc_min(p.n, LEAST_PARTITIONED)).block(FILL_THREADS).on(work.stream), p, all,
        partitioning{});
}

static hyc_status search_in_steps(job &work, const problem &p) {
    partitioning d;
    HYC_TRY(prepare_buckets(work, p.n, &d));
    /* The partitions' memory is free before and after the second step. */
    table small = {d.partitions.records, hyc_min(p.n / 32, 1u << 21)};
    table room = {d.partitions.records, d.ways * d.partitions.room};
    hyc_grid fill_grid = fixed_grid(work, d, FILL_BLOCKS, FILL_THREADS);
    HYC_TRY(clear(work, small));
    HYC_TRY(HYC_LAUNCH_WITH(fill_table<TRIAL>, fill_grid, p, small, d));
    HYC_TRY(search_buckets(work, p, d));
    HYC_TRY(HYC_LAUNCH_WITH(clear_for_crowded, fill_grid, room, d.state));
    return HYC_LAUNCH_WITH(fill_table<CROWDED>,
                           fill_grid.shared(crowded_words(d) * sizeof(unsigned)), p, room, d);
}

hyc_status search(job &work, hyc_rows rows, unsigned **bits, int64_t *links) {
    int64_t n = hyc_entry_count(&rows);
    for (hyc_span &column : rows.columns) {
        if (!column.type || !rows.list.type)
            break;
        char *listed;
        HYC_TRY(work.borrow(&listed, n * hyc_width(column.type)));
        HYC_TRY(gather(work, column, rows.list, listed, nullptr));
        column.data = listed;
    }
    HYC_TRY(work.borrow_zeros(bits, pieces(n, WARP)));
    if (links)
        HYC_TRY(HYC_LAUNCH(link_to_self, n, work.stream, links, n));
    problem p = {rows, (unsigned)n, hyc_hash_seed(), *bits, links};
    return n > LEAST_PARTITIONED && n <= MOST_PARTITIONED ? search_in_steps(work, p)
                                                          : search_whole(work, p);
}

} // namespace hyc_kit

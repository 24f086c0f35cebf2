#include "kit/cuda/utilities.cuh"

namespace hyc_kit {

/* Starts as zeros. */
struct bad_indices {
    unsigned long long count;
    unsigned long long from_end; /* how far before the list's end the first one is */
};

HYC_KERNEL(gather_elements)(hyc_span from, hyc_span indices, void *to, bad_indices *bad) {
    HYC_THREAD(k);
    bool good = k >= indices.length || hyc_gather_one(from, indices, to, k);
    unsigned bad_warp_lanes = __ballot_sync(WHOLE_WARP, !good);
    if (__ffs(bad_warp_lanes) == k % WARP + 1) {
        atomicAdd(&bad->count, __popc(bad_warp_lanes));
        atomicMax(&bad->from_end, indices.length - k);
    }
}

static hyc_status fail_on_bad_indices(job &work, hyc_span from, hyc_span indices,
                                      const bad_indices *on_gpu) {
    bad_indices bad;
    HYC_TRY(work.copy(&bad, on_gpu, sizeof bad));
    if (bad.count == 0)
        return HYC_OK;
    int64_t position = indices.length - bad.from_end;
    size_t width = hyc_width(indices.type);
    uint64_t bits;
    HYC_TRY(work.copy(&bits, (const char *)indices.data + position * width, width));
    return hyc_bad_indices(work.name, from, indices, bad.count, position,
                           hyc_index_at({&bits, 1, indices.type}, 0));
}

hyc_status gather(job &work, hyc_span from, hyc_span indices, void *to, int64_t *count) {
    bad_indices *bad;
    HYC_TRY(work.borrow_zeros(&bad, 1));
    HYC_TRY(HYC_LAUNCH(gather_elements, indices.length, work.stream, from, indices, to, bad));
    return count ? work.copy(count, &bad->count, sizeof *count)
                 : fail_on_bad_indices(work, from, indices, bad);
}

} // namespace hyc_kit

hyc_status hyc_gather_gpu(hyc_context context, hyc_span from, hyc_span indices, void *to,
                          int64_t *bad) {
    HYC_TRY(hyc_check_gather(__func__, from, indices, to));
    hyc_kit::job work(__func__, context);
    return hyc_kit::gather(work, from, indices, to, bad);
}

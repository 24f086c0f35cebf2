#include <hycuda/kit/assertion.h>
#include <hycuda/kit/checked.h>
#include <hycuda/kit/launch.h>
#include <hycuda/kit/maths.h>

#include "base/cuda/driver_api.h"
#include "base/error.h"

#include <limits.h>

namespace {

const size_t PLAIN_SHARED_BYTES = 48 * 1024; /* a kernel must ask for more */
const int64_t MOST_BLOCKS[3] = {INT_MAX, 65535, 65535};
const int MOST_PLANES = 64, WARP = 32;

/* What a thread has learnt of a kernel. */
struct choice {
    const void *kernel;
    size_t shared_bytes;
    unsigned long long context; /* its id */
    int threads;
};

hyc_status outcome(cudaError_t error, const hyc_launch_site &site) {
    if (error == cudaSuccess)
        return HYC_OK;
    char call[256];
    snprintf(call, sizeof call, "the launch of %s", site.kernel);
    return hyc_cuda_outcome(error, call, site.file, site.line);
}

cudaError_t allow_shared_memory(const void *kernel, size_t bytes, int gpu) {
    cudaFuncAttributes attributes;
    int most;
    cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
    if (error || attributes.sharedSizeBytes + bytes <= PLAIN_SHARED_BYTES)
        return error;
    /* Ask for all of it, so that threads with different needs do not undo each other. */
    error = cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu);
    return error ? error
                 : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        most - (int)attributes.sharedSizeBytes);
}

/* The power of two that keeps most threads resident. Ties go to the middling sizes. */
cudaError_t choose_threads(choice &made) {
    static const int sizes[] = {256, 128, 512, 1024, 64, 32};
    cudaFuncAttributes attributes;
    cudaError_t error = cudaFuncGetAttributes(&attributes, made.kernel);
    int most = 0, blocks;
    for (int threads : sizes) {
        if (error || threads > attributes.maxThreadsPerBlock)
            continue;
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, made.kernel, threads,
                                                              made.shared_bytes);
        if (!error && blocks * threads > most)
            most = blocks * threads, made.threads = threads;
    }
    return error;
}

/* The queries take longer than a launch, so their answers are cached. */
hyc_status prepare(const hyc_launch_site &site, const void *kernel, size_t shared_bytes,
                   int *threads) {
    static thread_local choice cache[251];
    const unsigned long long context = hyc_context_id(hyc_current_context());
    choice &known =
        cache[((uintptr_t)kernel + shared_bytes + context) % (sizeof cache / sizeof *cache)];
    if (!context || known.kernel != kernel || known.shared_bytes != shared_bytes ||
        known.context != context) {
        choice made = {kernel, shared_bytes, context, WARP};
        int gpu;
        HYC_TRY(outcome(cudaGetDevice(&gpu), site));
        HYC_TRY(hyc_fault_attach());
        HYC_TRY(outcome(allow_shared_memory(kernel, shared_bytes, gpu), site));
        HYC_TRY(outcome(choose_threads(made), site));
        known = made;
    }
    *threads = known.threads;
    return HYC_OK;
}

/* Gives a row one warp, the other axes what they can use, and the row whatever is left. */
void shape_block(hyc_grid &grid, int threads) {
    int *block = grid.threads;
    block[0] = block[1] = block[2] = 1;
    auto grow = [&](int axis, int most) {
        for (; threads > 1 && block[axis] < most && block[axis] < grid.size[axis]; threads /= 2)
            block[axis] *= 2;
    };
    grow(0, WARP);
    grow(1, INT_MAX);
    grow(2, MOST_PLANES);
    block[0] *= threads;
}

hyc_status refuse(const hyc_launch_site &site, const char *cause, int64_t value) {
    return hyc_error(HYC_ERROR_ARGUMENT, "%s:%d: cannot launch %s %s %lld", site.file, site.line,
                     site.kernel, cause, (long long)value);
}

hyc_status count_blocks(const hyc_launch_site &site, const hyc_grid &grid, unsigned *blocks) {
    for (int axis = 0; axis < 3; axis++) {
        if (grid.threads[axis] < 1)
            return refuse(site, "with a block extent of", grid.threads[axis]);
        int64_t needed = (grid.size[axis] - 1) / grid.threads[axis] + 1;
        if (needed > MOST_BLOCKS[axis])
            return hyc_error(HYC_ERROR_ARGUMENT,
                             "%s:%d: cannot launch %s: an extent of %lld needs %lld blocks, and a "
                             "grid has at most %lld along %c; launch fewer threads and loop with "
                             "HYC_GRID_STRIDE",
                             site.file, site.line, site.kernel, (long long)grid.size[axis],
                             (long long)needed, (long long)MOST_BLOCKS[axis], "xyz"[axis]);
        blocks[axis] = needed;
    }
    return HYC_OK;
}

struct stopwatch {
    cudaEvent_t start = nullptr, stop = nullptr;

    ~stopwatch() {
        if (start)
            cudaEventDestroy(start);
        if (stop)
            cudaEventDestroy(stop);
    }
    hyc_status begin(hyc_stream stream) {
        HYC_TRY(cudaEventCreate(&start));
        HYC_TRY(cudaEventCreate(&stop));
        return HYC_CHECK(cudaEventRecord(start, stream));
    }
    hyc_status end(hyc_stream stream, float *milliseconds) {
        HYC_TRY(cudaEventRecord(stop, stream));
        HYC_TRY(hyc_wait(stream));
        return HYC_CHECK(cudaEventElapsedTime(milliseconds, start, stop));
    }
};

} // namespace

hyc_status hyc_launch(const hyc_launch_site &site, const void *kernel, const hyc_grid &problem,
                      void **arguments) {
    hyc_grid grid = problem;
    if (site.milliseconds)
        *site.milliseconds = 0;
    int64_t least = hyc_min(grid.size[0], grid.size[1], grid.size[2]);
    if (least <= 0)
        return least == 0 ? HYC_OK : refuse(site, "over an extent of", least);

    int threads = 0;
    unsigned blocks[3];
    HYC_TRY(prepare(site, kernel, grid.shared_bytes, &threads));
    if (!grid.has_block)
        shape_block(grid, threads);
    HYC_TRY(count_blocks(site, grid, blocks));

    stopwatch watch;
    if (site.milliseconds)
        HYC_TRY(watch.begin(grid.stream));
    HYC_TRY(outcome(cudaLaunchKernel(kernel, dim3(blocks[0], blocks[1], blocks[2]),
                                     dim3(grid.threads[0], grid.threads[1], grid.threads[2]),
                                     arguments, grid.shared_bytes, grid.stream),
                    site));
    return site.milliseconds ? watch.end(grid.stream, site.milliseconds) : HYC_OK;
}

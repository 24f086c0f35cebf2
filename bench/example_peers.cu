/* heat and kmeans in textbook CUDA: the host launches every kernel and reads every flag. */
#include "heat_stubs_routines.h"
#include "kernels.cuh"
#include "kmeans_stubs_routines.h"

#include <utility>

void launch_heat(const job *work, void *scratch, hyc_stream stream) {
    hyc_call call = {};
    call.stream = stream;
    float *u = (float *)work->out, *next = (float *)scratch;
    heat_stubs_diffuse_Args diffuse = {};
    diffuse.change = next + work->n;
    diffuse.rows = work->n / HEAT_WIDTH;
    diffuse.cols = HEAT_WIDTH;
    diffuse.params = heat_stubs_default_params();
    for (int step = 0; step < HEAT_STEPS; step++) {
        diffuse.u = u;
        diffuse.next = next;
        HYC_MUST(cudaMemsetAsync(diffuse.change, 0, sizeof(float), stream));
        HYC_MUST(heat_stubs_diffuse_gpu(&diffuse, &call));
        std::swap(u, next);
        if (fetch(diffuse.change) < diffuse.params.tolerance)
            break;
    }
    if (u != work->out)
        HYC_MUST(
            cudaMemcpyAsync(work->out, u, output_bytes(work), cudaMemcpyDeviceToDevice, stream));
}

/* Side by side, so that one memset clears them all. */
struct tally {
    double sums[KMEANS_CENTRES * KMEANS_DIMENSIONS];
    int counts[KMEANS_CENTRES], moved;
};
static_assert(sizeof(tally) <= SPARE_SCRATCH, "too many centres");

void launch_kmeans(const job *work, void *scratch, hyc_stream stream) {
    hyc_call call = {};
    call.stream = stream;
    tally *all = (tally *)scratch;
    kmeans_stubs_assign_Args assign = {};
    kmeans_stubs_update_Args update = {};
    assign.n = work->n;
    assign.k = update.k = KMEANS_CENTRES;
    assign.dims = update.dims = KMEANS_DIMENSIONS;
    assign.points = (float *)work->in[0];
    assign.centres = update.centres = (float *)work->out;
    assign.labels = (int *)(update.centres + KMEANS_CENTRES * KMEANS_DIMENSIONS);
    update.sums = assign.sums = all->sums;
    update.counts = assign.counts = all->counts;
    assign.moved = &all->moved;
    for (int round = 0; round < KMEANS_ROUNDS; round++) {
        HYC_MUST(cudaMemsetAsync(all, 0, sizeof *all, stream));
        HYC_MUST(kmeans_stubs_assign_gpu(&assign, &call));
        HYC_MUST(kmeans_stubs_update_gpu(&update, &call));
        if (!fetch(&all->moved) && round > 0)
            break;
    }
}

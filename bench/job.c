#include "job.h"
#include "examples/common/example.h"
#include "gpu.h"

#include <math.h>

enum { PAGE = 4096 };

size_t input_bytes(const job *work) {
    return work->n * work->workload->in_bytes;
}

size_t output_bytes(const job *work) {
    return work->workload->out_head + work->n * work->workload->out_bytes;
}

size_t side_of(const job *work) {
    return (size_t)sqrt((double)work->n);
}

size_t answer_bytes(const job *work) {
    return work->workload->out_head ? work->workload->out_head : output_bytes(work);
}

void copy_bytes(void *to, const void *from, size_t bytes, memory either_side) {
    if (either_side == ON_GPU)
        gpu->copy(to, from, bytes);
    else
        memcpy(to, from, bytes);
}

/* Floats in [0, 1) that depend only on their position. */
static void fill(float *values, size_t count) {
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
        values[i] = (float)(int)(bits >> 40) / (1 << 24);
    }
}

/* Pinning and filling gigabytes takes seconds, so all jobs share a few pools that only grow. Small
 * plain arrays have their own, since malloc puts small blocks elsewhere than large ones. */
typedef struct pool {
    char *data;
    size_t bytes;
} pool;

enum { SMALL_POOL = MEMORY_KINDS, POOLS, SMALL_BLOCK = 64 << 10, LARGE_BLOCK = 64 << 20 };

static pool inputs[POOLS], outputs[POOLS];

static char *reserve(pool *from, memory kind, size_t bytes) {
    if (from->bytes >= bytes)
        return from->data;
    if (kind == MALLOC)
        free(from->data);
    else
        gpu->release(from->data, kind);
    *from = (pool){kind == MALLOC ? allocate(bytes, 1) : gpu->allocate(bytes, kind), bytes};
    if (kind == ON_GPU)
        gpu->copy(from->data, reserve(&inputs[MALLOC], MALLOC, bytes), bytes);
    else
        fill((float *)from->data, bytes / sizeof(float));
    return from->data;
}

/* No two arrays share a page, since a peer that pins them could not pin the second. */
static size_t padded(size_t bytes) {
    return (bytes / PAGE + 2) * PAGE;
}

static char *array_from(pool *pools, const job *work, size_t bytes) {
    bool small = work->memory == MALLOC && bytes <= SMALL_BLOCK && !work->in_large_block;
    if (work->in_large_block && bytes < LARGE_BLOCK)
        bytes = LARGE_BLOCK;
    char *data = reserve(&pools[small ? SMALL_POOL : (int)work->memory], work->memory, bytes);
    return data + (work->unaligned ? sizeof(float) : 0);
}

void give_arrays(job *work) {
    size_t stride = padded(input_bytes(work));
    int count = work->workload->inputs;
    size_t bytes = count ? count * stride : padded(answer_bytes(work));
    char *first = array_from(inputs, work, bytes);
    work->in[0] = first;
    for (int k = 1; k < count; k++)
        work->in[k] = first + k * stride;
    work->out = array_from(outputs, work, padded(output_bytes(work)));
}

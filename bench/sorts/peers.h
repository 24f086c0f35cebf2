/* What an expert would call or write. Each device's peers take arrays in its own memory, and have
 * finished when they return. */
#ifndef BENCH_SORTS_PEERS_H
#define BENCH_SORTS_PEERS_H

#include <cstdint>

struct peers {
    const char *name;

    /* The result may end in the spare arrays, and then these give true. */
    bool (*sort_keys)(unsigned *keys, unsigned *spare, int n);
    bool (*sort_reals)(float *keys, float *spare, int n);
    bool (*sort_pairs)(uint64_t *keys, unsigned *values, uint64_t *spare, unsigned *spare_values,
                       int n);

    void (*filter)(const int *x, int *kept, int64_t *count, int n, int limit);
    void (*prefix)(const int *x, int *below, int n);
    void (*real_prefix)(const float *x, float *below, int n);
    void (*peak)(const float *x, int64_t *where, int n);
    void (*row_peaks)(const float *x, int *where, int m, int n);
};

extern const peers cpu_peers, gpu_peers;

#endif

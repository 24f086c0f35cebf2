/* A machine with several GPUs, in place of CUDA. A stale handle or address, a call in the wrong
 * context or a stream capture fails the test at once. Copies and fills are done when they are
 * queued, and no kernel runs. One thread at a time may use it. */
#ifndef TESTS_MOCK_H
#define TESTS_MOCK_H

#include <cuda_runtime_api.h>

enum { MOCK_GPUS = 4, NO_CONTEXT = -1 };

typedef enum mock_kind {
    GPU_MEMORY,
    PINNED_MEMORY,
    REGISTRATION,
    STREAM,
    EVENT,
    GRAPH,
    EXECUTABLE_GRAPH,
    ANY_KIND
} mock_kind;

typedef struct mock_gpu {
    cudaError_t load_error; /* for a test to set: what loading a kernel gives */
    int launches, graph_launches;

    /* cudaDeviceReset clears these. */
    unsigned long long context_id; /* 0 while the GPU has no context */
    int shared_bytes_allowed;      /* beyond what every kernel may have */
    void *symbol;                  /* the program has only one: a pointer to the board */
} mock_gpu;

extern mock_gpu mock_gpus[MOCK_GPUS];

/* A fixture. It loads the driver, and takes the local ranks out of the environment. */
void start_mock(void);

/* The GPU whose context this thread has, or NO_CONTEXT. */
int current_gpu(void);

/* How many objects of this kind the GPU's context has. */
int live_objects(int gpu, mock_kind kind);

#endif

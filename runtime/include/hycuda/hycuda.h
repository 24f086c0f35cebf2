/* What callers of a generated algorithm and authors of its routines see of the runtime. */
#ifndef HYCUDA_HYCUDA_H
#define HYCUDA_HYCUDA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define HYC_VERSION "0.1.0"

#define HYC_PRINTF(text, first) __attribute__((format(printf, text, first)))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hyc_status {
    HYC_OK,
    HYC_ERROR_ARGUMENT,      /* a NULL, an overlap, a wrong shape or an impossible extent */
    HYC_ERROR_POLICY,        /* an unknown routine or device, or a routine that is not there */
    HYC_ERROR_NO_GPU,        /* the policy or the arrays need a GPU, and there is none */
    HYC_ERROR_MEMORY,        /* the host or the GPU is out of memory */
    HYC_ERROR_DEVICE,        /* a CUDA call or a kernel failed */
    HYC_ERROR_ROUTINE,       /* a routine called hyc_fail, or an assertion failed */
    HYC_ERROR_UNIMPLEMENTED, /* a stub has not been filled in */
    HYC_ERROR_STATE,         /* state does not fit the call, or a failed call spoiled it */
    HYC_ERROR_VERIFY,        /* the devices disagree, or a declaration is false */
    HYC_ERROR_FILE,          /* a tuning or trace file cannot be used */
    HYC_ERROR_CANCELLED,     /* P_cancel stopped the call */
    HYC_ERROR_CAPACITY       /* a list has more items than room */
} hyc_status;

/* The message of this thread's latest failure. */
const char *hyc_last_error(void);

/* One entry of a policy. */
typedef enum hyc_device { HYC_DEFAULT, HYC_CPU, HYC_GPU, HYC_AUTO } hyc_device;

/* The same type as cudaStream_t. */
typedef struct CUstream_st *hyc_stream;

/* For hyc_options.gpu: GPU 0 itself, since 0 there means the default. */
#define HYC_FIRST_GPU (-1)

/* All zeros means the defaults. */
typedef struct hyc_options {
    int gpu;           /* default: the thread's selected GPU, else by MPI's local rank */
    int threads;       /* default: OpenMP's */
    size_t gpu_memory; /* a cap in bytes; default: what is free */
    hyc_stream stream; /* each call begins after the work queued on this stream */
    void *user;        /* reaches routines as call->user */
    bool timing;       /* time every call for the report, not only a sample of them */
    int depth;         /* submitted calls in flight at once; default: 3 */
} hyc_options;

/* Names a submitted call. An instance counts them from 1. */
typedef uint64_t hyc_ticket;

/* Figures of the latest call. */
typedef struct hyc_stats {
    uint64_t bytes_to_gpu, bytes_to_cpu;
    uint64_t allocations;
    double seconds;
    uint64_t host_memory, pinned_memory, gpu_memory; /* bytes that the instance holds */
} hyc_stats;

/* What a routine knows of the call it is part of. */
typedef struct hyc_call {
    hyc_stream stream;    /* GPU routines launch on this and do not wait */
    void *user;           /* from the options */
    int64_t first, total; /* with %over: where the slice starts, and the whole length */
    bool trial;           /* set while verifying or tuning */
} hyc_call;

/* Lends 256-byte aligned memory on the routine's device until the routine's work is done.
 * If there is none it returns NULL, and the call fails with HYC_ERROR_MEMORY. */
void *hyc_scratch(hyc_call *call, size_t bytes);

/* Holds a handle for this routine, device and worker, and for this call's shapes. `release` (may be
 * NULL) gets it back when state is rewritten, another handle is kept or the instance ends, and
 * perhaps once a call has had other shapes. */
void hyc_keep(hyc_call *call, void *handle, void (*release)(void *));
void *hyc_kept(hyc_call *call);

/* `return hyc_fail(call, ...)` stops the call with this message. */
hyc_status hyc_fail(hyc_call *call, const char *format, ...) HYC_PRINTF(2, 3);

/* What a fresh stub returns; `file` is the one to edit. */
hyc_status hyc_unimplemented(hyc_call *call, const char *file);

/* Two elements of `buffer`, of a type that hycuda does not know: are they the same answer? */
typedef bool hyc_compare(const char *buffer, const void *cpu, const void *gpu, void *user);

/* All zeros means the defaults. */
typedef struct hyc_verify_options {
    double tolerance;     /* relative, for floating-point elements */
    hyc_compare *compare; /* default: byte for byte */
    void *user;           /* reaches `compare` */
} hyc_verify_options;

/* All zeros means the defaults. */
typedef struct hyc_tune_options {
    double seconds;   /* the time budget */
    const char *file; /* the tuning file; default: HYCUDA_TUNING */
    FILE *table;      /* where to print the findings; default: nowhere */
} hyc_tune_options;

#ifdef __cplusplus
}
#endif

#endif

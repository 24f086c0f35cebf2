/* The work to be timed, the arrays it is done on, and the contenders that do it. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <hycuda/hycuda.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The address of something that exists only in builds with CUDA. */
#ifdef HYC_WITH_CUDA
#define WITH_CUDA(name) (&(name))
#else
#define WITH_CUDA(name) NULL
#endif

enum { MOST_INPUTS = 39 };

typedef enum memory { MALLOC, PINNED, ON_GPU, MEMORY_KINDS } memory;

typedef struct job {
    const struct workload *workload;
    size_t n;
    memory memory;
    bool unaligned;      /* the arrays start one float past an aligned address */
    bool in_large_block; /* however small they are */
    void *in[MOST_INPUTS], *out;
} job;

/* One way to do a job. Only `call` is timed; it returns when the output is complete. */
typedef struct contender {
    const char *name;
    void *(*open)(const job *, const char *policy, const hyc_options *); /* may be NULL */
    void (*call)(void *state, const job *);
    void (*close)(void *state);      /* may be NULL */
    hyc_stats (*stats)(void *state); /* NULL unless it is hycuda */
    bool needs_gpu;                  /* whatever the policy */
} contender;

/* Does a job whose arrays are on the GPU with hand-written CUDA. */
typedef void launcher(const job *, void *scratch, hyc_stream);

typedef struct workload {
    const char *name;
    int inputs;
    size_t in_bytes, out_bytes, scratch_bytes; /* for each of the n items */
    size_t out_head; /* bytes of output before the items; if there are any, only they are checked */
    bool in_place;   /* what is checked is also an input */
    bool doubles;    /* the answer is not floats */
    double tolerance;           /* relative; 0 compares bytes */
    const contender *reference; /* gives the right answer on the CPU; NULL if there is none */
    launcher *launch;
} workload;

size_t input_bytes(const job *work);
size_t output_bytes(const job *work);

/* Of a square of n items. */
size_t side_of(const job *work);

/* The bytes at the start of the output that are checked. */
size_t answer_bytes(const job *work);

/* Points the job at random inputs and at room for its output. They are the same numbers in every
 * kind of memory, and last until a larger job is given arrays. An in-place job starts from in[0].
 */
void give_arrays(job *work);

/* Copies between any two kinds of memory. */
void copy_bytes(void *to, const void *from, size_t bytes, memory either_side);

#ifdef __cplusplus
}
#endif

#endif

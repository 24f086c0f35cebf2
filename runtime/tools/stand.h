/* A test stand: runs one routine by itself on either device, on copies of its buffers that lie
 * between guards, and hands back what it wrote. */
#ifndef HYC_STAND_H
#define HYC_STAND_H

#include "tools/trial.h"

/* A copy of a buffer or slice in [start, end), with its guards, on the host. */
typedef struct hyc_guarded {
    int access;
    char *before, *start, *end, *after;
} hyc_guarded;

typedef struct hyc_attempt {
    int step;
    hyc_side side;
    int64_t indices; /* unless 0, only the first so many are run */
    int64_t length;  /* unless 0, the indices of a slice */
    bool threaded;   /* a loop on the CPU is shared among the threads */
    bool replayed;   /* the launch is recorded, and the recording is run */
    bool inspected;  /* writing a guard or an `r` buffer is an error */
    uint8_t poison;  /* every byte of a `w` buffer beforehand */
    uint32_t jitter; /* unless 0, seeds changes to the last bits of floating-point inputs */
    /* Unless NULL, fills each copy's guards before the run, which then cannot be `inspected`. */
    void (*fill_guards)(const void *plan, const hyc_guarded *copy);
    const void *guard_plan;
} hyc_attempt;

typedef struct hyc_results {
    char *storage;
    char *of[HYC_MAX_ACCESSES]; /* by access; NULL for one that only reads */
    double seconds;             /* in the routine itself */
} hyc_results;

typedef struct hyc_stand {
    hyc_instance *self;
    hyc_trial trial;
    bool has_gpu;
    size_t result_bytes;
    char *block; /* one slice's buffers and their guards */
    hyc_allocation gpu_block;
    struct hyc_stand_graph {
        void *graph;
        uint64_t epoch;
    } * graphs; /* by routine */
} hyc_stand;

/* `stand` starts as zeros; closing it is due even if this fails. */
hyc_status hyc_stand_open(hyc_stand *stand, hyc_instance *self, hyc_arena *arena);
void hyc_stand_close(hyc_stand *stand);

/* Whether the spec and the machine allow a routine on this side. */
bool hyc_stand_can_run(const hyc_stand *stand, int routine, hyc_side side);
bool hyc_stand_runs_body(const hyc_stand *stand, int routine, hyc_side side);
bool hyc_stand_can_slice(const hyc_stand *stand, int routine, hyc_side side);
int64_t hyc_index_count(const hyc_instance *self, const hyc_routine *routine);

/* `values` is by buffer, and only hyc_stand_commit changes it. The results' storage has
 * stand->result_bytes. */
hyc_status hyc_stand_run(hyc_stand *stand, const hyc_attempt *attempt, char *const *values,
                         hyc_results *results);
void hyc_stand_commit(const hyc_stand *stand, int step, const hyc_results *results,
                      char *const *values);

#endif

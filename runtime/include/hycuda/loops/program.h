/* The program of the resident kernel: some rounds of a loop with lists, which one grid runs in
 * place of a graph with gates. Each instruction is a header, and then any task's arguments. */
#ifndef HYCUDA_LOOPS_PROGRAM_H
#define HYCUDA_LOOPS_PROGRAM_H

#include <hycuda/algorithm.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HYC_INSTRUCTION_ALIGNMENT = 16 };

/* A chain that is sure to have more indices is faster in a kernel of its own. */
enum { HYC_MOST_RESIDENT_INDICES = 1 << 22 };

/* A positive opcode is the case that runs a task. All but HYC_NOTHING end in a barrier. */
enum { HYC_NOTHING = 0, HYC_BARRIER = -1, HYC_AGAIN = -2 };

/* In place of a flag's bytes: it is the count that the instruction's task has just given. */
enum { HYC_LATE_COUNT = -1 };

typedef struct hyc_instruction {
    int opcode;
    /* By whether the flag is set afterwards: the offset at which to go on, or if negative the exit.
     */
    int next[2];
    int flag_bytes; /* 0 if there is none */
    const void *flag;

    /* HYC_AGAIN counts one time through the program, and adds `rounds` to the base, if any. */
    int64_t *base;
    int64_t rounds;

    int64_t bytes; /* with its arguments */
} hyc_instruction;

/* Where the blocks of a grid meet. It starts as zeros. */
typedef struct hyc_barrier_words {
    uint64_t phases[2];
    unsigned deferred;
    char rest_of_line[108];
} hyc_barrier_words;

/* The resident kernel's argument. */
typedef struct hyc_program {
    const void *instructions; /* GPU memory */
    unsigned bytes;
    unsigned offset; /* of their copy in shared memory, which the tasks' own precedes */
    int64_t times;
    hyc_barrier_words *barrier;
    hyc_gpu gpu;
} hyc_program;

/* A launch, in the form in which the resident kernel can run it. */
typedef struct hyc_task {
    const void *kernel;
    int opcode;
    const void *arguments;
    size_t bytes, shared_bytes;
    unsigned most_blocks, threads;
    const hyc_operand *operands;
    int operand_count;
    const void *late_count; /* a count that each block stores after the task's barrier, or NULL */
} hyc_task;

/* Comes before a launch that is being recorded. */
void hyc_offer_task(hyc_gpu *gpu, const hyc_task *task);

#ifdef __cplusplus
}
#endif

#endif

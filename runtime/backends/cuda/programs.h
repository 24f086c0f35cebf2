/* Writes the resident kernel's program while a graph with gates is being recorded. If every node of
 * the graph has become an instruction, the program takes the graph's place. */
#ifndef HYC_CUDA_PROGRAMS_H
#define HYC_CUDA_PROGRAMS_H

#include "backends/cuda/kernels.h"

#include <hycuda/loops/program.h>

/* Each block keeps a copy in its shared memory. */
enum { HYC_PROGRAM_BYTES = 32 * 1024 };

typedef struct hyc_program_writer {
    alignas(HYC_INSTRUCTION_ALIGNMENT) char text[HYC_PROGRAM_BYTES];
    size_t bytes, shared_bytes;
    const void *kernel; /* null until there is a task */
    unsigned most_blocks, threads;
    int nodes;   /* of the graph, that it has instructions for */
    bool is_cut; /* something did not fit */

    hyc_instruction *latest; /* if a gate can still be added to it */
    const void *late_count;  /* of its task */

    /* Since the last barrier, some block may still be about to read or store these. */
    const void *unsettled[8];
    int unsettled_count;

    int landings[HYC_LOOP_NODES], landing_count; /* their offsets */
} hyc_program_writer;

/* A program that is ready to run. */
typedef struct hyc_resident hyc_resident;
struct hyc_cuda;

void hyc_start_program(hyc_program_writer *writer);
void hyc_write_gate(hyc_program_writer *writer, const hyc_gate *gate);
void hyc_write_landing(hyc_program_writer *writer);

/* Gives null unless the program does all that the graph does. The caller frees the result. */
hyc_resident *hyc_finish_program(struct hyc_cuda *cuda);
hyc_status hyc_run_program(struct hyc_cuda *cuda, const hyc_resident *program, int64_t times);

#endif

#include "backends/cuda/device.h"

#include <stdlib.h>

static_assert(sizeof(hyc_instruction) % HYC_INSTRUCTION_ALIGNMENT == 0);

struct hyc_resident {
    hyc_kernel kernel;
    unsigned offset, bytes;  /* as in hyc_program */
    hyc_barrier_words zeros; /* uploaded with the text */
    char text[];
};

static size_t aligned(size_t bytes) {
    return (bytes + HYC_INSTRUCTION_ALIGNMENT - 1) / HYC_INSTRUCTION_ALIGNMENT *
           HYC_INSTRUCTION_ALIGNMENT;
}

void hyc_start_program(hyc_program_writer *w) {
    w->bytes = w->shared_bytes = 0;
    w->nodes = w->unsettled_count = w->landing_count = 0;
    w->most_blocks = UINT32_MAX;
    w->kernel = w->latest = nullptr;
    w->is_cut = false;
}

static hyc_instruction *instruction_at(hyc_program_writer *w, size_t offset) {
    return (hyc_instruction *)(w->text + offset);
}

/* Until the program is finished, `next` holds a gate's targets. */
static void write_instruction(hyc_program_writer *w, hyc_instruction instruction,
                              const void *arguments, size_t bytes) {
    const size_t end = w->bytes + sizeof instruction + aligned(bytes);
    if ((w->is_cut |= end > sizeof w->text))
        return;
    instruction.bytes = (int64_t)(end - w->bytes);
    w->latest = instruction_at(w, w->bytes);
    *w->latest = instruction;
    if (bytes > 0)
        memcpy(w->latest + 1, arguments, bytes);
    w->bytes = end;
    w->late_count = nullptr;
    if (instruction.opcode != HYC_NOTHING)
        w->unsettled_count = 0;
}

static void write_barrier(hyc_program_writer *w) {
    write_instruction(w, (hyc_instruction){.opcode = HYC_BARRIER}, nullptr, 0);
}

static void note_unsettled(hyc_program_writer *w, const void *address) {
    w->is_cut |= w->unsettled_count == sizeof w->unsettled / sizeof *w->unsettled;
    if (address && !w->is_cut)
        w->unsettled[w->unsettled_count++] = address;
}

static bool writes_unsettled(const hyc_program_writer *w, const hyc_task *task) {
    for (int k = 0; k < task->operand_count; k++)
        for (int u = 0; u < w->unsettled_count; u++)
            if (!task->operands[k].is_only_read && task->operands[k].to == w->unsettled[u])
                return true;
    return false;
}

void hyc_offer_task(hyc_gpu *gpu, const hyc_task *task) {
    hyc_program_writer *w = &((hyc_cuda *)gpu)->builder.program;
    if (writes_unsettled(w, task))
        write_barrier(w);
    write_instruction(w, (hyc_instruction){.opcode = task->opcode}, task->arguments, task->bytes);
    w->late_count = task->late_count;
    note_unsettled(w, task->late_count);
    w->shared_bytes = hyc_clamp(aligned(task->shared_bytes), w->shared_bytes, SIZE_MAX);
    w->most_blocks = (unsigned)hyc_clamp(task->most_blocks, 1, w->most_blocks);
    w->kernel = task->kernel;
    w->threads = task->threads;
    w->nodes++;
}

void hyc_write_gate(hyc_program_writer *w, const hyc_gate *gate) {
    if (!w->latest)
        write_instruction(w, (hyc_instruction){.opcode = HYC_NOTHING}, nullptr, 0);
    if (w->is_cut)
        return;
    memcpy(w->latest->next, gate->targets, sizeof gate->targets);
    w->latest->flag = gate->flag;
    w->latest->flag_bytes = !gate->flag                   ? 0
                            : gate->flag == w->late_count ? HYC_LATE_COUNT
                                                          : (int)gate->bytes;
    w->latest = nullptr;
    note_unsettled(w, gate->flag);
    if (gate->last)
        write_instruction(w,
                          (hyc_instruction){HYC_AGAIN, .base = gate->base, .rounds = gate->rounds},
                          nullptr, 0);
    w->nodes++;
}

/* What is unsettled there depends on the way that was taken. */
void hyc_write_landing(hyc_program_writer *w) {
    w->landings[w->landing_count++] = (int)w->bytes;
    write_barrier(w);
}

static int offset_of(const hyc_program_writer *w, int target, size_t following) {
    return target < 0 ? target : target == 0 ? (int)following : w->landings[target - 1];
}

static void resolve_targets(hyc_program_writer *w) {
    for (size_t at = 0; at < w->bytes;) {
        hyc_instruction *instruction = instruction_at(w, at);
        at += instruction->bytes;
        for (int way = 0; way < 2; way++)
            instruction->next[way] = offset_of(w, instruction->next[way], at % w->bytes);
    }
}

hyc_resident *hyc_finish_program(hyc_cuda *cuda) {
    hyc_program_writer *w = &cuda->builder.program;
    if (w->is_cut || !w->kernel || w->nodes != cuda->builder.node_count)
        return nullptr;
    hyc_kernel kernel = {w->kernel, .threads = w->threads,
                         .shared_bytes = w->shared_bytes + w->bytes, .together = true};
    kernel.blocks[0] =
        (unsigned)hyc_clamp(hyc_resident_blocks(&cuda->gpu, &kernel), 0, w->most_blocks);
    kernel.blocks[1] = 1;
    hyc_resident *made = kernel.blocks[0] > 0 ? malloc(sizeof *made + w->bytes) : nullptr;
    if (!made)
        return nullptr;
    resolve_targets(w);
    *made = (hyc_resident){kernel, (unsigned)w->shared_bytes, .bytes = (unsigned)w->bytes};
    memcpy(made->text, w->text, w->bytes);
    return made;
}

/* The recorder's queue runs nothing, so its signals can hold the barrier and the instructions. */
hyc_status hyc_run_program(hyc_cuda *cuda, const hyc_resident *resident, int64_t times) {
    hyc_barrier_words *barrier =
        (void *)((char *)hyc_cuda_workspace(cuda, HYC_RECORDER) + HYC_WORKSPACE_BYTES);
    const hyc_program program = {barrier + 1, resident->bytes, resident->offset,
                                 times,       barrier,         cuda->gpu};
    HYC_TRY(cudaMemcpyAsync(barrier, &resident->zeros, sizeof *barrier + resident->bytes,
                            cudaMemcpyHostToDevice, cuda->streams[HYC_MAIN_QUEUE]));
    hyc_kernel kernel = resident->kernel;
    kernel.arguments = (const void *[]){&program};
    return hyc_launch_kernel(&cuda->gpu, HYC_MAIN_QUEUE, &kernel);
}

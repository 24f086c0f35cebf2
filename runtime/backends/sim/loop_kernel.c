/* The simulated device's one-block kernel. Like the real one, it works on copies of the areas, so
 * that a wrong size or flag in their description gives a wrong answer. */
#include "backends/sim/sim.h"

#include <stdlib.h>

static hyc_status run_step(const hyc_loop_kernel *kernel, const struct hyc_loop_step *step,
                           hyc_launch launch, char *const *areas) {
    const hyc_step *steps = launch.ex->algorithm->steps, *first = steps;
    while (!first->chain || first->chain->loop_case != step->loop_case ||
           first->member != __builtin_ctz(step->members))
        first++;
    hyc_op op = {.kind = HYC_OP_RUN,
                 .step = (int)(first - steps),
                 .port_count = first->chain->operand_count,
                 .run = {HYC_GPU_SIDE, __builtin_popcount(step->members), step->count,
                         .chain = first->chain}};
    hyc_operand operands[HYC_MAX_ACCESSES];
    for (int k = 0, at = step->first_operand; k < op.port_count; k++, at++)
        operands[k] =
            (hyc_operand){areas[kernel->operands[at].from], .to = areas[kernel->operands[at].to]};
    launch.op = &op;
    launch.frame.operands = operands;
    launch.frame.count = step->count;
    return hyc_sim_run(&launch);
}

/* It has no clock to speak of. With the tiny limits, a kernel on trial gives up now and then. */
static hyc_status run_steps(hyc_sim_loop *loop, char *const *areas, unsigned *seed) {
    hyc_loop_kernel *kernel = &loop->kernel;
    hyc_loop_state *state = &kernel->start;
    const hyc_executor *ex = loop->launch.ex;
    const struct hyc_loop_block *block = &kernel->course.blocks[state->block];
    for (int k = block->first_step; k < block->end_step && kernel->steps[k].loop_case; k++)
        HYC_RETURN_IF_ERROR(run_step(kernel, &kernel->steps[k], loop->launch, areas));
    state->gives_up =
        kernel->step_nanoseconds && ex->cache.inputs.knobs.tiny && rand_r(seed) % 16 == 0;
    loop->has_left = !hyc_follow_course(&kernel->course, state,
                                        hyc_is_set(areas[block->flag], block->flag_bytes));
    if (loop->has_left)
        ex->env->gpu->mailbox->loop = *state;
    return HYC_OK;
}

hyc_sim_loop *hyc_sim_new_loop(const hyc_loop_kernel *kernel, const hyc_launch *launch) {
    const size_t bytes = launch->ex->algorithm->size_count * sizeof(int64_t);
    hyc_sim_loop *loop = malloc(sizeof *loop + bytes);
    if (!loop)
        return nullptr;
    *loop = (hyc_sim_loop){*kernel, .launch = *launch};
    loop->launch.frame.sizes = memcpy(loop->sizes, launch->frame.sizes, bytes);
    loop->launch.frame.round_bases = loop->kernel.start.sizes;
    return loop;
}

hyc_status hyc_sim_run_block(hyc_sim_loop *loop, unsigned *seed) {
    hyc_loop_kernel *kernel = &loop->kernel;
    char *areas[HYC_LOOP_AREAS + 1] = {nullptr};
    hyc_status status = HYC_OK;
    for (int k = 1; k <= kernel->area_count && status == HYC_OK; k++) {
        size_t bytes = kernel->areas[k].bytes;
        areas[k] = hyc_allocate_plain(bytes);
        status = areas[k] ? hyc_sim_reach(kernel->areas[k].data, bytes) : hyc_no_memory();
        if (status == HYC_OK)
            hyc_move_on_host(&(hyc_move){areas[k],
                                         kernel->areas[k].blank ? nullptr : kernel->areas[k].data,
                                         bytes, UINT64_MAX});
        kernel->areas[k].blank = false;
    }
    if (status == HYC_OK)
        status = run_steps(loop, areas, seed);
    for (int k = 1; k <= kernel->area_count; k++) {
        if (status == HYC_OK && kernel->areas[k].written)
            memcpy(kernel->areas[k].data, areas[k], kernel->areas[k].bytes);
        free(areas[k]);
    }
    return status;
}

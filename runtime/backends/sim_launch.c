/* The simulated device's kernels: the CPU's functions, with arrays in place of a chain's registers.
 */
#include "backends/sim.h"

#include <stdlib.h>

struct hyc_sim_launch {
    hyc_launch launch;
    hyc_operand operands[]; /* then the sizes, then the parameters */
};

static size_t operand_bytes(const hyc_launch *launch, const hyc_access *access) {
    size_t bytes = launch->instance->bytes[access->buffer];
    return hyc_is_sliced(access->view) && bytes > 0
               ? bytes / launch->op->count * launch->frame.count
               : bytes;
}

static const hyc_routine *routine_at(const hyc_launch *launch, int step) {
    const hyc_algorithm *algorithm = launch->instance->algorithm;
    return &algorithm->routines[algorithm->steps[step].target];
}

hyc_status hyc_sim_freeze(const hyc_launch *launch, hyc_sim_launch **frozen) {
    const hyc_algorithm *algorithm = launch->instance->algorithm;
    const hyc_op *op = launch->op;
    const hyc_access *accesses =
        op->chain ? op->chain->operands : routine_at(launch, op->step)->accesses;
    for (int k = 0; k < op->port_count; k++) {
        HYC_PASS(
            hyc_sim_reach(launch->frame.operands[k].from, operand_bytes(launch, &accesses[k])));
        HYC_PASS(hyc_sim_reach(launch->frame.operands[k].to, operand_bytes(launch, &accesses[k])));
    }
    size_t operands = op->port_count * sizeof(hyc_operand),
           sizes = algorithm->size_count * sizeof(int64_t);
    hyc_sim_launch *f = *frozen =
        malloc(sizeof *f + operands + sizes + HYC_ALIGNMENT + algorithm->params_bytes);
    if (!f)
        return hyc_no_memory();
    char *rest = (char *)f->operands + operands, *params = rest + sizes;
    f->launch = *launch;
    f->launch.frame.operands = memcpy(f->operands, launch->frame.operands, operands);
    f->launch.frame.sizes = memcpy(rest, launch->frame.sizes, sizes);
    f->launch.frame.params = memcpy(params + -(uintptr_t)params % HYC_ALIGNMENT,
                                    launch->frame.params, algorithm->params_bytes);
    return HYC_OK;
}

static hyc_status run_members(const hyc_launch *launch, const hyc_operand *places) {
    const hyc_op *op = launch->op;
    for (int step = op->step; step < op->step + op->span; step++) {
        const hyc_routine *routine = routine_at(launch, step);
        hyc_operand operands[HYC_MAX_ACCESSES];
        for (int a = 0; a < routine->access_count; a++)
            for (int k = 0; k < op->port_count; k++)
                if (op->chain->operands[k].buffer == routine->accesses[a].buffer &&
                    op->chain->operands[k].view == routine->accesses[a].view)
                    operands[a] = places[k];
        hyc_launch member = *launch;
        member.frame.operands = operands;
        HYC_PASS(hyc_invoke(&member, step, routine->cpu, NULL));
    }
    return HYC_OK;
}

static hyc_status run_chain(const hyc_launch *launch) {
    const hyc_op *op = launch->op;
    const hyc_operand *given = launch->frame.operands;
    hyc_operand places[HYC_MAX_ACCESSES];
    hyc_move stores[HYC_MAX_ACCESSES];
    int registers = 0;
    hyc_status status = HYC_OK;
    for (int k = 0; k < op->port_count && status == HYC_OK; k++) {
        places[k] = given[k];
        if (op->chain->operands[k].view != HYC_ELEMENT)
            continue;
        hyc_move load = {.from = given[k].from,
                         .bytes = operand_bytes(launch, &op->chain->operands[k])};
        if (posix_memalign(&load.to, HYC_ALIGNMENT, load.bytes + 1) != 0) {
            status = hyc_no_memory();
            break;
        }
        hyc_move_on_host(&load);
        places[k] = (hyc_operand){load.to, load.to};
        stores[registers++] = (hyc_move){.to = given[k].to, .from = load.to, .bytes = load.bytes};
    }
    if (status == HYC_OK)
        status = run_members(launch, places);
    for (int k = 0; k < registers; k++) {
        if (stores[k].to)
            hyc_move_on_host(&stores[k]);
        free((void *)stores[k].from);
    }
    return status;
}

hyc_status hyc_sim_run(const hyc_sim_launch *frozen) {
    const hyc_launch *launch = &frozen->launch;
    int step = launch->op->step;
    HYC_PASS(launch->op->chain ? run_chain(launch)
                               : hyc_invoke(launch, step, routine_at(launch, step)->cpu, NULL));
    if (launch->frame.ticket)
        launch->instance->gpu->mailbox->signal = launch->frame.ticket;
    return HYC_OK;
}

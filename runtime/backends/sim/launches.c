/* The simulated device's kernels: the CPU's functions, with arrays in place of a chain's registers.
 */
#include "backends/sim/sim.h"

#include <stdlib.h>

struct frozen_launch {
    hyc_launch launch;
    hyc_operand operands[]; /* then the sizes, then the parameters */
};

hyc_status hyc_sim_freeze(const hyc_launch *launch, hyc_launch **frozen) {
    const hyc_algorithm *algorithm = launch->ex->algorithm;
    const hyc_op *op = launch->op;
    for (int k = 0; k < op->port_count; k++) {
        /* Only its own rows are sure to lie at an operand's address. */
        hyc_footprint own = hyc_with_halo(op->ports[k].footprint, (hyc_halo){});
        if (op->ports[k].from_start && own.per_index)
            continue;
        size_t bytes = hyc_region_of(own, 0, launch->frame.count / op->run.inner).bytes;
        HYC_RETURN_IF_ERROR(hyc_sim_reach(launch->frame.operands[k].from, bytes));
        HYC_RETURN_IF_ERROR(hyc_sim_reach(launch->frame.operands[k].to, bytes));
    }
    size_t operands = op->port_count * sizeof(hyc_operand),
           sizes = algorithm->size_count * sizeof(int64_t);
    struct frozen_launch *f =
        malloc(sizeof *f + operands + sizes + HYC_ALIGNMENT + algorithm->params_bytes);
    if (!f)
        return hyc_no_memory();
    char *rest = (char *)f->operands + operands, *params = rest + sizes;
    *frozen = &f->launch;
    f->launch = *launch;
    f->launch.frame.operands = memcpy(f->operands, launch->frame.operands, operands);
    f->launch.frame.sizes = memcpy(rest, launch->frame.sizes, sizes);
    f->launch.frame.params = memcpy(params + -(uintptr_t)params % HYC_ALIGNMENT,
                                    launch->frame.params, algorithm->params_bytes);
    return HYC_OK;
}

static hyc_status run_members(const hyc_launch *launch, const hyc_operand *places) {
    const hyc_op *op = launch->op;
    for (int step = op->step; step < op->step + op->run.steps; step++) {
        const hyc_routine *routine = hyc_routine_at(launch->ex->algorithm, step);
        hyc_operand operands[HYC_MAX_ACCESSES];
        for (int a = 0; a < routine->access_count; a++)
            operands[a] = places[hyc_operand_of(op->run.chain, routine, a)];
        hyc_launch member = *launch;
        member.frame.operands = operands;
        HYC_RETURN_IF_ERROR(hyc_invoke(&member, step, routine->cpu, nullptr));
    }
    return HYC_OK;
}

static hyc_status run_chain(const hyc_launch *launch) {
    const hyc_op *op = launch->op;
    const hyc_operand *given = launch->frame.operands;
    hyc_operand places[HYC_MAX_ACCESSES];
    hyc_move stores[HYC_MAX_ACCESSES];
    int registers = 0;
    const int64_t count = hyc_live_indices(launch);
    hyc_status status = HYC_OK;
    for (int k = 0; k < op->port_count && status == HYC_OK; k++) {
        places[k] = given[k];
        if (op->run.chain->operands[k].view != HYC_ELEMENT)
            continue;
        hyc_move load = {
            .from = given[k].from,
            .bytes = count *
                     launch->ex->algorithm->buffers[op->run.chain->operands[k].buffer].type.bytes};
        if (posix_memalign(&load.to, HYC_ALIGNMENT, load.bytes + 1) != 0) {
            status = hyc_no_memory();
            break;
        }
        hyc_move_on_host(&load);
        places[k] = (hyc_operand){load.to, .to = load.to};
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

static hyc_status run_frame(const hyc_launch *launch) {
    int step = launch->op->step;
    HYC_RETURN_IF_ERROR(
        launch->op->run.chain
            ? run_chain(launch)
            : hyc_invoke(launch, step, hyc_routine_at(launch->ex->algorithm, step)->cpu, nullptr));
    if (launch->frame.ticket)
        launch->ex->env->gpu->mailbox->signal = launch->frame.ticket;
    return HYC_OK;
}

/* The CPU's functions know nothing of bases. */
hyc_status hyc_sim_run(const hyc_launch *launch) {
    if (!launch->frame.round_bases)
        return run_frame(launch);
    const hyc_numbers *rounds = &launch->ex->flow.rounds;
    int64_t sizes[launch->ex->algorithm->size_count];
    hyc_launch based = *launch;
    based.frame.sizes = memcpy(sizes, launch->frame.sizes, sizeof sizes);
    for (int k = 0; k < rounds->count; k++) /* a round that is not in scope may hold anything */
        sizes[rounds->items[k]] =
            (int64_t)((uint64_t)sizes[rounds->items[k]] + (uint64_t)launch->frame.round_bases[k]);
    return run_frame(&based);
}

#include "exec/trace_graphs.h"

#include "plan/sizes.h"

typedef struct recording {
    const hyc_trace *trace;
    int round; /* that its loop names, or -1 */
} recording;

/* A launch that depends on rounds gets them whole. Any other adds their bases when it runs. */
static hyc_status record_op(hyc_call_state *call, const hyc_trace *trace, const hyc_op *op,
                            const hyc_leg *rounds) {
    hyc_executor *ex = call->ex;
    const hyc_flow *flow = ex->cache.inputs.flow;
    if (op->kind == HYC_OP_RUN && rounds->kind == HYC_LEG_ROUND) {
        const bool holds = hyc_routine_at(ex->algorithm, op->step)->held_rounds;
        for (const hyc_leg *leg = rounds; leg->kind == HYC_LEG_ROUND; leg++)
            ex->arguments.sizes[flow->rounds.items[leg->round]] =
                leg->value + (holds && leg->round < HYC_MAX_ROUNDS ? trace->bases[leg->round] : 0);
        hyc_derive_sizes(ex->algorithm, flow, ex->arguments.sizes);
        call->round_bases = holds ? nullptr : call->gpu->round_bases;
    }
    const hyc_status status = hyc_enqueue(call, op, nullptr, HYC_RECORDER);
    call->round_bases = nullptr;
    return status;
}

static hyc_status record_gate(hyc_call_state *call, const recording *r, const hyc_leg *leg,
                              bool last) {
    hyc_gate gate = {.targets = {leg->targets[0], leg->targets[1]}, .last = last};
    if (leg->plan) {
        gate.flag = call->ex->address[leg->plan->needs.test->test.gpu_area];
        gate.bytes = leg->plan->needs.test->ports->footprint.bytes;
    }
    if (r->round >= 0 && r->round < HYC_MAX_ROUNDS) {
        gate.base = &call->gpu->round_bases[r->round];
        gate.rounds = r->trace->rounds;
    }
    return call->backend->record_gate(call->gpu, &gate);
}

static hyc_status record_legs(hyc_call_state *call, const void *work) {
    const recording *r = work;
    const hyc_leg *rounds = r->trace->legs, *end = rounds + r->trace->leg_count;
    while (end[-1].kind == HYC_LEG_BASE)
        end--;
    for (const hyc_leg *leg = r->trace->legs; leg < end; leg++) {
        if (leg->kind == HYC_LEG_ROUND)
            continue;
        if (leg->kind == HYC_LEG_PLAN) {
            HYC_FOR_OPS(op, leg->plan)
                if (!hyc_is_for_host(op) && op->kind != HYC_OP_TEST)
                    HYC_RETURN_IF_ERROR(record_op(call, r->trace, op, rounds));
        } else {
            HYC_RETURN_IF_ERROR(hyc_flush(call));
            HYC_RETURN_IF_ERROR(leg->kind == HYC_LEG_GATE
                                    ? record_gate(call, r, leg, leg + 1 == end)
                                    : call->backend->record_landing(call->gpu));
        }
        rounds = leg + 1;
    }
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    const bool lacks_gate = r->trace->gates > 0 && end[-1].kind != HYC_LEG_GATE;
    return lacks_gate ? record_gate(call, r, &(hyc_leg){.kind = HYC_LEG_GATE}, true) : HYC_OK;
}

static int opener_of(const hyc_call_state *call) {
    return hyc_next_block(&call->at) - 1;
}

void hyc_record_trace(hyc_call_state *call, const hyc_trace *trace, hyc_graph *graph, bool early) {
    const recording r = {trace, hyc_round_of(call->ex->cache.inputs.flow, opener_of(call))};
    hyc_record(call, graph, (hyc_recording){trace->gates > 0, early}, record_legs, &r);
}

static hyc_status set_bases(hyc_call_state *call, const hyc_trace *trace) {
    for (int k = 0; k < call->ex->flow.rounds.count; k++) {
        const hyc_move fill = {&call->gpu->round_bases[k], nullptr, sizeof(int64_t),
                               (uint64_t)trace->bases[k]};
        HYC_RETURN_IF_ERROR(hyc_enqueue_move(call, &fill, HYC_MAIN_QUEUE, false));
    }
    return HYC_OK;
}

hyc_status hyc_replay_trace(hyc_call_state *call, const hyc_trace *trace, const hyc_graph *graph,
                            int64_t times) {
    const int8_t depth = call->ex->cache.inputs.flow->blocks[opener_of(call)].turn.depth;
    if (trace->sees_round)
        HYC_RETURN_IF_ERROR(set_bases(call, trace));
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    HYC_FOR_LEGS(leg, trace)
        if (leg->kind == HYC_LEG_PLAN)
            hyc_note_handed_over(call, leg->plan);
    call->gpu->mailbox->exit = 0;
    HYC_RETURN_IF_ERROR(hyc_replay(call, graph, times, 0));
    if (trace->gates > 0)
        HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
    const int exit = call->gpu->mailbox->exit;
    call->at = trace->exits[exit];
    if (exit == 0 && times > 1)
        call->at.loops[depth].left -= (times - 1) * trace->rounds;
    return trace->gates > 0 ? hyc_fetch_flags(call) : HYC_OK;
}

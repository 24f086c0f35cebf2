/* Records launches as graphs and replays them, for as long as their arguments stay the same. */
#include "exec/history.h"

#include <stdlib.h>

void hyc_forget_graph(hyc_environment *env, hyc_graph *graph) {
    if (!graph->handle)
        return;
    hyc_reenter_gpu(env);
    env->backend->forget(env->gpu, graph->handle);
    graph->handle = nullptr;
}

static void forget_op(hyc_environment *env, hyc_op_history *h) {
    hyc_forget_graph(env, &h->graph);
    for (int k = 0; h->earlier && k < HYC_EARLIER_GRAPHS; k++)
        hyc_forget_graph(env, &h->earlier[k].graph);
    free(h->earlier);
}

void hyc_forget_history(hyc_executor *ex) {
    hyc_history *h = ex->history;
    hyc_forget_traces(ex);
    for (int k = 0; k < h->op_capacity; k++)
        forget_op(ex->env, &h->ops[k]);
    free(h->plans);
    free(h->ops);
    free(h->loops);
    free(h->nests);
    *h = (hyc_history){};
}

bool hyc_uses_arrays(const hyc_executor *ex, const hyc_op *op) {
    HYC_FOR_PORTS(port, op)
        if (hyc_is_callers_area(ex->algorithm, port->from.area) ||
            hyc_is_callers_area(ex->algorithm, port->to.area))
            return true;
    return op->kind == HYC_OP_TEST && hyc_is_callers_area(ex->algorithm, op->test.gpu_area);
}

bool hyc_is_current(hyc_executor *ex, hyc_graph *graph) {
    bool same =
        graph->epoch == ex->epoch && (!graph->uses_arrays || graph->array_key == ex->array_key);
    if (!same)
        hyc_forget_graph(ex->env, graph);
    graph->epoch = ex->epoch;
    graph->array_key = ex->array_key;
    return same;
}

void hyc_record(hyc_call_state *call, hyc_graph *graph, hyc_recording how, hyc_enqueuer *enqueue,
                const void *work) {
    graph->refused = call->backend->record_begin(call->gpu, how) != HYC_OK;
    if (graph->refused)
        return;
    bool whole = enqueue(call, work) == HYC_OK && hyc_flush(call) == HYC_OK;
    hyc_error_record cause = *hyc_thread_error();
    call->batch.count = 0;
    graph->refused =
        call->backend->record_end(call->gpu, whole ? &graph->handle : nullptr) != HYC_OK || !whole;
    if (!whole)
        *hyc_thread_error() = cause;
    if (graph->refused || graph->epoch != call->ex->epoch)
        hyc_forget_graph(call->ex->env, graph);
}

hyc_status hyc_replay(hyc_call_state *call, const hyc_graph *graph, int64_t times,
                      uint32_t ticket) {
    HYC_RETURN_IF_ERROR(hyc_admit(call, HYC_MAIN_QUEUE, true));
    hyc_note_queued(call, ticket);
    return call->backend->replay(call->gpu, graph->handle, times);
}

/* Blocks that start early go wherever there is room, which spreads them unevenly. That costs little
 * unless each has much work. */
static bool may_be_long(const hyc_executor *ex, const hyc_op *op) {
    unsigned flags = 0;
    for (int k = 0; op->kind == HYC_OP_RUN && k < op->run.steps; k++)
        flags |= hyc_routine_at(ex->algorithm, op->step + k)->flags;
    return flags & HYC_MAY_LOOP && op->run.indices > ex->cache.inputs.limits.kernel_indices;
}

/* A graph starts sooner than even one plain launch. But a short one takes many runs to repay its
 * recording, and the device has quicker ways for large copies and for fills. */
static void consider(hyc_call_state *call, const hyc_op *first, hyc_op_history *h) {
    const hyc_limits *limits = &call->ex->cache.inputs.limits;
    int launches = 0, others = call->ex->history->graphs++;
    bool copies_much = false, only_fills = true;
    h->starts_early = true;
    for (const hyc_op *op = first; op < first + first->graph_ops; op++) {
        h->graph.uses_arrays |= hyc_uses_arrays(call->ex, op);
        launches += op->kind == HYC_OP_RUN;
        h->starts_early &= !may_be_long(call->ex, op);
        copies_much |= op->kind != HYC_OP_RUN && op->ports[0].footprint.bytes > limits->small;
        only_fills &= op->kind == HYC_OP_FILL;
    }
    if (launches < limits->graph_launches && !call->arguments->must_replay) {
        h->patience = limits->graph_repeats;
        h->graph.refused = copies_much || only_fills || others >= limits->short_graphs;
    }
}

static hyc_status enqueue_ops(hyc_call_state *call, const void *work) {
    const hyc_op *first = work;
    for (const hyc_op *op = first; op < first + first->graph_ops; op++)
        HYC_RETURN_IF_ERROR(hyc_enqueue_with_ticket(call, op, HYC_RECORDER));
    return HYC_OK;
}

/* Exchanges the graph for that of this call's arrays, or else for the oldest, which is stale. */
static void recall_graph(const hyc_executor *ex, hyc_op_history *h) {
    if (!h->graph.uses_arrays || !h->graph.epoch || h->graph.array_key == ex->array_key ||
        (!h->earlier && !(h->earlier = calloc(HYC_EARLIER_GRAPHS, sizeof *h->earlier))))
        return;
    int k = 0;
    while (k < HYC_EARLIER_GRAPHS - 1 && h->earlier[k].graph.array_key != ex->array_key)
        k++;
    const hyc_earlier_graph found = h->earlier[k];
    memmove(h->earlier + 1, h->earlier, k * sizeof found);
    *h->earlier = (hyc_earlier_graph){h->graph, h->repeats};
    h->graph = found.graph;
    h->graph.uses_arrays = true;
    h->repeats = found.repeats;
}

hyc_status hyc_replay_ops(hyc_call_state *call, const hyc_op *first, bool *done) {
    hyc_executor *ex = call->ex;
    hyc_op_history *h = hyc_history_of_op(call, first);
    if (!h->graph.epoch && !h->graph.refused)
        consider(call, first, h);
    if (h->graph.refused)
        return HYC_OK;
    recall_graph(ex, h);
    h->repeats = hyc_is_current(ex, &h->graph) ? h->repeats + (h->repeats <= h->patience) : 0;
    /* Launchers set themselves up in an ordinary run. */
    if (h->repeats == 0 || h->repeats < h->patience ||
        hyc_history_of_plan(call, call->at.plan)->ran_in_epoch != ex->epoch)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    ex->outcome.reused_graph = h->graph.handle;
    if (!h->graph.handle)
        hyc_record(call, &h->graph, (hyc_recording){.early = h->starts_early}, enqueue_ops, first);
    if (!h->graph.handle)
        return h->graph.refused && call->arguments->must_replay ? HYC_ERROR_VERIFY : HYC_OK;
    *done = true;
    for (const hyc_op *op = first; op < first + first->graph_ops; op++)
        hyc_note_launched(call, op);
    return hyc_replay(call, &h->graph, 1, first[first->graph_ops - 1].ticket);
}

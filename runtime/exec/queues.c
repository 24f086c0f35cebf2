/* Puts operations in the device's queues. */
#include "exec/parts.h"

hyc_status hyc_flush(hyc_call_state *call) {
    if (call->batch.count == 0 && !call->batch.ticket)
        return HYC_OK;
    hyc_status status = call->backend->move(call->gpu, call->batch_queue, &call->batch);
    call->batch.count = 0;
    call->batch.ticket = 0;
    return status;
}

/* Whether these bytes are among those that a move writes. */
static bool is_written_by(const hyc_move *move, const void *data, size_t bytes) {
    uintptr_t start = (uintptr_t)data, written = (uintptr_t)move->to;
    return data && start < written + move->bytes && written < start + bytes;
}

/* Small moves wait in a batch, since one launch costs less than a call for each. */
hyc_status hyc_enqueue_move(hyc_call_state *call, const hyc_move *move, int queue, bool by_kernel) {
    hyc_batch *batch = &call->batch;
    bool small = move->bytes <= call->ex->cache.inputs.limits.one_piece;
    bool apart = batch->count < HYC_BATCH && small;
    for (const hyc_move *other = batch->moves; other < batch->moves + batch->count; other++)
        apart &= !is_written_by(other, move->to, move->bytes) &&
                 !is_written_by(other, move->from, move->bytes) &&
                 !is_written_by(move, other->from, other->bytes);
    if (!apart)
        HYC_RETURN_IF_ERROR(hyc_flush(call));
    bool aligned = ((uintptr_t)move->to | (uintptr_t)move->from) % HYC_WIDEST_ACCESS == 0;
    if (!small && move->from && !(by_kernel && aligned))
        return call->backend->copy(call->gpu, queue, move);
    call->batch_queue = queue;
    batch->moves[batch->count++] = *move;
    return small ? HYC_OK : hyc_flush(call);
}

/* Makes the launch of a train's last run that of all its runs. */
static void couple_train(hyc_launch *launch, hyc_operand *operands) {
    hyc_executor *ex = launch->ex;
    const hyc_op *last = launch->op;
    for (const hyc_op *car = last - last->run.pulls; car <= last; operands += car++->port_count)
        hyc_launch_of(ex, car, nullptr, operands);
    launch->frame.count = ex->arguments.sizes[hyc_routine_at(ex->algorithm, last->step)->bounds[0]];
}

/* The simulated device has no kernel for a train, and takes its runs one by one. */
static hyc_status enqueue_run(hyc_call_state *call, const hyc_op *op, const hyc_slice *slice,
                              int queue, uint32_t ticket) {
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    HYC_RETURN_IF_ERROR(hyc_admit(call, queue, op->run.chain));
    hyc_operand operands[HYC_MAX_ACCESSES];
    hyc_launch launch = hyc_launch_of(call->ex, op, slice, operands);
    launch.frame.ticket = ticket;
    launch.frame.round_bases = queue == HYC_RECORDER ? call->round_bases : nullptr;
    hyc_note_launched(call, op);
    const bool has_trains = !call->ex->cache.inputs.simulated;
    if (has_trains && op->run.is_pulled)
        return HYC_OK;
    if (has_trains && op->run.pulls)
        couple_train(&launch, operands);
    return call->backend->launch(call->gpu, queue, &launch);
}

hyc_status hyc_enqueue(hyc_call_state *call, const hyc_op *op, const hyc_slice *slice, int queue) {
    if (op->kind == HYC_OP_RUN)
        return enqueue_run(call, op, slice, queue, 0);
    if (op->kind == HYC_OP_COPY || op->kind == HYC_OP_FILL) {
        hyc_move move = hyc_move_of(call->ex, op, slice);
        hyc_strided_move strided;
        if (call->ex->arguments.strided &&
            hyc_follow_strides(call->ex, op->ports, &move, &strided)) {
            HYC_RETURN_IF_ERROR(hyc_flush(call));
            return call->backend->copy_strided(call->gpu, queue, &strided);
        }
        return move.bytes > 0 ? hyc_enqueue_move(call, &move, queue, slice && slice->by_kernel)
                              : HYC_OK;
    }
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    if (op->kind == HYC_OP_CHECK) {
        const hyc_count_check check = hyc_check_of(call->ex, op);
        HYC_RETURN_IF_ERROR(hyc_admit(call, queue, true));
        return call->backend->check(call->gpu, queue, &check);
    }
    hyc_combination combination = hyc_combination_of(call->ex, op, slice);
    return call->backend->combine(call->gpu, queue, &combination);
}

static hyc_status send(hyc_call_state *call, uint32_t ticket, int queue) {
    call->batch.ticket = ticket;
    call->batch_queue = queue;
    return hyc_flush(call);
}

hyc_status hyc_enqueue_with_ticket(hyc_call_state *call, const hyc_op *op, int queue) {
    /* A body's kernel can send the ticket itself. Each of its blocks then pays for a fence, which
     * only a short kernel earns back. */
    if (op->kind == HYC_OP_RUN &&
        (!op->ticket ||
         (op->run.chain && !(hyc_routine_at(call->ex->algorithm, op->step)->flags & HYC_SWEEP) &&
          op->run.indices <= (int64_t)call->ex->cache.inputs.limits.small)))
        return enqueue_run(call, op, nullptr, queue, op->ticket);
    HYC_RETURN_IF_ERROR(hyc_enqueue(call, op, nullptr, queue));
    return op->ticket ? send(call, op->ticket, queue) : HYC_OK;
}

hyc_status hyc_send_ticket(hyc_call_state *call, uint32_t ticket) {
    call->queue.last_ticket = ticket;
    if (call->queue.busy)
        return send(call, ticket, HYC_MAIN_QUEUE);
    call->gpu->mailbox->signal = ticket;
    return HYC_OK;
}

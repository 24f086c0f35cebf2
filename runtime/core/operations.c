/* Carries out single operations, on the host or by way of a queue. */
#include "core/instance.h"

static const hyc_slice everything = {0};

static char *address_of(const hyc_instance *self, hyc_ref ref, const hyc_slice *slice) {
    char *data = ref.area == HYC_NOWHERE ? NULL : self->address[ref.area];
    if (!data || !slice)
        return data;
    int64_t steps = ref.stepping == HYC_BY_INDEX  ? slice->first
                    : ref.stepping == HYC_BY_LANE ? slice->lane
                                                  : slice->number;
    return data + steps * ref.stride;
}

hyc_move hyc_move_of(const hyc_instance *self, const hyc_op *op, const hyc_slice *slice) {
    hyc_move move = {.bytes = op->bytes};
    if (slice && op->unit) {
        size_t before = slice->first * op->unit, length = slice->count * op->unit;
        if (before >= op->bytes)
            return (hyc_move){0};
        move.bytes = length < op->bytes - before ? length : op->bytes - before;
    }
    move.to = address_of(self, op->to, slice);
    move.from = address_of(self, op->from, slice);
    if (op->mode == HYC_MIN || op->mode == HYC_MAX) {
        hyc_type type = self->algorithm->buffers[op->buffer].type;
        union {
            uint64_t word;
            float single;
            double real;
            char bytes[8];
        } element;
        hyc_store(type, &element, hyc_identity_of(type, op->mode));
        for (size_t k = 0; k < sizeof move.pattern; k += type.bytes)
            memcpy((char *)&move.pattern + k, element.bytes, type.bytes);
    }
    return move;
}

void hyc_move_on_host(const hyc_move *move) {
    if (move->from) {
        memcpy(move->to, move->from, move->bytes);
    } else if (move->pattern) {
        for (size_t k = 0; k < move->bytes; k += sizeof move->pattern)
            memcpy((char *)move->to + k, &move->pattern,
                   move->bytes - k < sizeof move->pattern ? move->bytes - k : sizeof move->pattern);
    } else if (move->bytes > 0) {
        memset(move->to, 0, move->bytes);
    }
}

/* Bytes or elements of a result, dealt to tasks in equal runs of whole units. */
typedef struct shares {
    const void *work;
    size_t bytes, each;
} shares;

static void deal(int threads, hyc_status (*run)(void *, int), const void *work, size_t bytes,
                 size_t unit) {
    shares s = {work, bytes, hyc_round_up(bytes / threads + 1, unit)};
    hyc_team_run(threads, (hyc_tasks){run, &s, (int)((bytes + s.each - 1) / s.each), false});
}

static size_t end_of_share(const shares *s, int task) {
    return hyc_clamp((task + 1) * s->each, 0, s->bytes);
}

static hyc_status move_share(void *context, int task) {
    const shares *s = context;
    const hyc_move *move = s->work;
    size_t first = task * s->each;
    hyc_move_on_host(&(hyc_move){(char *)move->to + first,
                                 move->from ? (const char *)move->from + first : NULL,
                                 end_of_share(s, task) - first, move->pattern});
    return HYC_OK;
}

void hyc_move_with_team(const hyc_instance *self, hyc_move move) {
    size_t strip = self->layout.limits->strip;
    if (move.bytes < 8 * strip)
        hyc_move_on_host(&move);
    else
        deal(self->options.threads, move_share, &move, move.bytes, strip);
}

static hyc_combination combination_of(const hyc_instance *self, const hyc_op *op) {
    hyc_type type = self->algorithm->buffers[op->buffer].type;
    return (hyc_combination){.to = self->address[op->to.area],
                             .partials = self->address[op->from.area],
                             .elements = op->bytes / type.bytes,
                             .stride = op->from.stride,
                             .count = op->count,
                             .type = type,
                             .partial_type = {op->unit, type.kind},
                             .mode = op->mode};
}

static hyc_status combine_share(void *context, int task) {
    const shares *s = context;
    const hyc_combination c = *(const hyc_combination *)s->work;
    for (size_t k = task * s->each, end = end_of_share(s, task); k < end; k++)
        hyc_store(c.type, (char *)c.to + k * c.type.bytes, hyc_fold_partials(&c, k, 0, 1));
    return HYC_OK;
}

void hyc_combine_on_host(const hyc_combination *c, int threads) {
    enum { WORTH_THREADS = 1 << 12 };
    deal(c->elements * c->count > WORTH_THREADS ? threads : 1, combine_share, c, c->elements, 1);
}

static hyc_launch launch_of(hyc_instance *self, const hyc_op *op, const hyc_slice *slice,
                            hyc_operand *operands) {
    for (int k = 0; k < op->port_count; k++)
        operands[k] = (hyc_operand){address_of(self, op->ports[k].from, slice),
                                    address_of(self, op->ports[k].to, slice)};
    return (hyc_launch){.instance = self,
                        .op = op,
                        .frame = {.operands = operands,
                                  .sizes = self->sizes,
                                  .params = self->params,
                                  .first = (slice ? slice : &everything)->first,
                                  .count = slice ? slice->count : op->count,
                                  .members = hyc_members_of(self->algorithm, op)},
                        .worker = (slice ? slice : &everything)->lane};
}

hyc_status hyc_apply_on_host(hyc_instance *self, const hyc_op *op, const hyc_slice *slice) {
    if (op->kind == HYC_OP_RUN) {
        hyc_operand operands[HYC_MAX_ACCESSES];
        hyc_launch launch = launch_of(self, op, slice, operands);
        const hyc_routine *routine =
            &self->algorithm->routines[self->algorithm->steps[op->step].target];
        return hyc_invoke(&launch, op->step, op->chain ? op->chain->cpu : routine->cpu, NULL);
    }
    if (op->kind == HYC_OP_COMBINE) {
        hyc_combination combination = combination_of(self, op);
        hyc_combine_on_host(&combination, self->options.threads);
        return HYC_OK;
    }
    hyc_move move = hyc_move_of(self, op, slice);
    if (slice)
        hyc_move_on_host(&move);
    else
        hyc_move_with_team(self, move);
    return HYC_OK;
}

hyc_status hyc_flush(hyc_instance *self) {
    if (self->batch.count == 0 && !self->batch.ticket)
        return HYC_OK;
    hyc_status status = self->backend->move(self->gpu, self->batch_queue, &self->batch);
    self->batch.count = 0;
    self->batch.ticket = 0;
    return status;
}

/* Small moves wait in a batch, since one launch costs less than a call for each. */
static hyc_status enqueue_move(hyc_instance *self, const hyc_move *move, int queue,
                               bool by_kernel) {
    hyc_batch *batch = &self->batch;
    bool small = move->bytes <= self->layout.limits->small;
    bool apart = batch->count < HYC_BATCH && small;
    for (const hyc_move *other = batch->moves; other < batch->moves + batch->count; other++)
        apart &= other->to != move->to && other->to != move->from && other->from != move->to;
    if (!apart)
        HYC_PASS(hyc_flush(self));
    bool aligned = ((uintptr_t)move->to | (uintptr_t)move->from) % HYC_WIDEST_ACCESS == 0;
    if (!small && move->from && !(by_kernel && aligned))
        return self->backend->copy(self->gpu, queue, move);
    self->batch_queue = queue;
    batch->moves[batch->count++] = *move;
    return small ? HYC_OK : hyc_flush(self);
}

static hyc_status enqueue_run(hyc_instance *self, const hyc_op *op, const hyc_slice *slice,
                              int queue, uint32_t ticket) {
    HYC_PASS(hyc_flush(self));
    HYC_PASS(hyc_admit(self, queue, op->chain));
    hyc_operand operands[HYC_MAX_ACCESSES];
    hyc_launch launch = launch_of(self, op, slice, operands);
    launch.frame.ticket = ticket;
    hyc_note_launched(self, op);
    return self->backend->launch(self->gpu, queue, &launch);
}

hyc_status hyc_enqueue(hyc_instance *self, const hyc_op *op, const hyc_slice *slice, int queue) {
    if (op->kind == HYC_OP_RUN)
        return enqueue_run(self, op, slice, queue, 0);
    if (op->kind == HYC_OP_COPY || op->kind == HYC_OP_FILL) {
        hyc_move move = hyc_move_of(self, op, slice);
        return move.bytes > 0 ? enqueue_move(self, &move, queue, slice && slice->by_kernel)
                              : HYC_OK;
    }
    HYC_PASS(hyc_flush(self));
    hyc_combination combination = combination_of(self, op);
    return self->backend->combine(self->gpu, queue, &combination);
}

static hyc_status send(hyc_instance *self, uint32_t ticket, int queue) {
    self->batch.ticket = ticket;
    self->batch_queue = queue;
    return hyc_flush(self);
}

hyc_status hyc_enqueue_with_ticket(hyc_instance *self, const hyc_op *op, int queue) {
    /* Every block of a kernel that signals pays for a fence, which only a short one earns back. */
    bool signals = op->chain && op->count <= (int64_t)self->layout.limits->small;
    /* A run without a ticket takes this tail call too: after a launch, every return is slow. */
    if (op->kind == HYC_OP_RUN && (signals || !op->ticket))
        return enqueue_run(self, op, NULL, queue, op->ticket);
    HYC_PASS(hyc_enqueue(self, op, NULL, queue));
    return op->ticket ? send(self, op->ticket, queue) : HYC_OK;
}

hyc_status hyc_mark(hyc_instance *self, uint32_t ticket) {
    self->last_mark = ticket;
    if (self->busy)
        return send(self, ticket, HYC_MAIN_QUEUE);
    self->gpu->mailbox->signal = ticket;
    return HYC_OK;
}

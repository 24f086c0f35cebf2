#include "exec/parts.h"

void hyc_new_timeline(hyc_timeline *t, const hyc_algorithm *algorithm, hyc_arena *arena) {
    HYC_NEW(arena, t->steps, algorithm->step_count);
    HYC_NEW(arena, t->sweeps, algorithm->sweep_count);
    HYC_NEW(arena, t->transfers, algorithm->buffer_count);
}

void hyc_begin_timeline(hyc_executor *ex) {
    hyc_timeline *t = &ex->timeline;
    memset(t->steps, 0, ex->stated->step_count * sizeof *t->steps);
    memset(t->sweeps, 0, ex->stated->sweep_count * sizeof *t->sweeps);
    memset(t->transfers, 0, ex->stated->buffer_count * sizeof *t->transfers);
    t->overhead = (hyc_total){};
    t->pending_count = 0;
    t->start = hyc_now();
}

hyc_interval hyc_interval_of(const hyc_op *op) {
    bool run = op->kind == HYC_OP_RUN, stage = op->kind == HYC_OP_STAGE;
    return (hyc_interval){.purpose = op->purpose,
                          .side = run     ? op->run.side
                                  : stage ? op->stage.side
                                          : HYC_CPU_SIDE,
                          .step = run ? op[-op->run.pulls].step : op->step,
                          .last_step = run ? op->step + op->run.steps - 1 : op->last_step,
                          .buffer = op->port_count ? op->ports->footprint.buffer : 0,
                          .stage = stage ? op : nullptr};
}

/* Buffers that cross in one stage share its time by their bytes. */
static void share_stage(const hyc_executor *ex, const hyc_op *stage, hyc_side to, double seconds) {
    double bytes = 0;
    for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++)
        bytes += (double)op->ports->footprint.bytes;
    for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++)
        ex->timeline
            .transfers[hyc_stated_buffer(ex->cache.rewriting, op->ports->footprint.buffer)][to]
            .seconds += seconds * (double)op->ports->footprint.bytes / bytes;
}

static void account(hyc_executor *ex, const hyc_interval *interval) {
    hyc_timeline *t = &ex->timeline;
    double seconds = interval->end - interval->start;
    hyc_side to = interval->purpose == HYC_UPLOAD ? HYC_GPU_SIDE : HYC_CPU_SIDE;
    if (t->observe)
        t->observe(t->observer, interval);
    if (interval->queue >= HYC_FIRST_LANE)
        return;
    if (interval->purpose == HYC_OVERHEAD) {
        t->overhead.count++;
        t->overhead.seconds += seconds;
    } else if (interval->purpose == HYC_WORK) {
        hyc_total *total = interval->sweep ? &t->sweeps[interval->sweep - ex->stated->sweeps]
                                           : &t->steps[interval->step];
        *total = (hyc_total){interval->side, interval->last_step, total->count + 1, 0,
                             total->seconds + seconds};
    } else if (interval->stage) {
        share_stage(ex, interval->stage, to, seconds);
    } else {
        t->transfers[interval->buffer][to].seconds += seconds;
    }
}

hyc_status hyc_collect_intervals(hyc_call_state *call) {
    hyc_timeline *t = &call->ex->timeline;
    for (int k = 0; k < t->pending_count; k++) {
        hyc_interval *interval = &t->pending[k];
        HYC_RETURN_IF_ERROR(call->backend->elapsed(call->gpu, 0, 2 * k + 2, &interval->end));
        HYC_RETURN_IF_ERROR(call->backend->elapsed(call->gpu, 0, 2 * k + 1, &interval->start));
        interval->start += t->origin;
        interval->end += t->origin;
        account(call->ex, interval);
    }
    t->pending_count = 0;
    return HYC_OK;
}

static void restate(const hyc_rewriting *rewriting, hyc_interval *interval) {
    interval->buffer = hyc_stated_buffer(rewriting, interval->buffer);
    if (interval->purpose != HYC_WORK)
        return;
    const hyc_step *step = &rewriting->algorithm.steps[interval->step];
    if (step->kind == HYC_REPEAT && step->target >= rewriting->stated->size_count)
        step++; /* a made-up loop has the passes of one sweep */
    const hyc_pass *pass = step->kind == HYC_RUN ? hyc_pass_of(rewriting, step->target) : nullptr;
    interval->sweep = pass ? pass->sweep : nullptr;
    const hyc_origin first = rewriting->origins[interval->step];
    const int last = rewriting->origins[interval->last_step].last;
    interval->step = first.first;
    interval->last_step = last > first.last ? last : first.last;
}

hyc_status hyc_begin_interval(hyc_call_state *call, hyc_interval *interval, int queue) {
    hyc_timeline *t = &call->ex->timeline;
    if (call->ex->cache.rewriting)
        restate(call->ex->cache.rewriting, interval);
    interval->queue = queue;
    interval->start = hyc_now();
    if (queue == HYC_NO_QUEUE)
        return HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    if (t->pending_count == sizeof t->pending / sizeof *t->pending)
        HYC_RETURN_IF_ERROR(hyc_collect_intervals(call));
    if (t->pending_count == 0) {
        HYC_RETURN_IF_ERROR(call->backend->stamp(call->gpu, queue, 0));
        t->origin = hyc_now();
    }
    return call->backend->stamp(call->gpu, queue, 2 * t->pending_count + 1);
}

hyc_status hyc_end_interval(hyc_call_state *call, hyc_interval *interval) {
    hyc_timeline *t = &call->ex->timeline;
    if (interval->queue == HYC_NO_QUEUE) {
        interval->end = hyc_now();
        account(call->ex, interval);
        return HYC_OK;
    }
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    t->pending[t->pending_count++] = *interval;
    return call->backend->stamp(call->gpu, interval->queue, 2 * t->pending_count);
}

void hyc_count_crossings(hyc_executor *ex, const hyc_plan *plan) {
    for (const hyc_crossing *c = plan->crossings; c < plan->crossings + plan->crossing_count; c++) {
        int buffer = hyc_stated_buffer(ex->cache.rewriting, c->buffer);
        hyc_total *total = &ex->timeline.transfers[buffer][c->to];
        total->count++;
        total->bytes += hyc_is_list(ex->stated, buffer) ? 0 : ex->arguments.bytes[buffer];
    }
}

/* Runs a call: plan after plan, as the flags and the loops' counts lead. */
#include "core/instance.h"

#include "tools/timeline.h"

static const char *name_at(const hyc_instance *self, int step) {
    return self->algorithm->routines[self->algorithm->steps[step].target].name;
}

/* The queue reports a failure late, so it can only be pinned on what was launched since a wait. */
static hyc_status blame_launched(const hyc_instance *self, hyc_status status) {
    if (status != HYC_ERROR_DEVICE || self->oldest < 0)
        return status;
    const char *oldest = name_at(self, self->oldest), *newest = name_at(self, self->newest);
    if (oldest != newest)
        return hyc_error(status, "%s (the GPU was running the routines from '%s' to '%s')",
                         hyc_last_error(), oldest, newest);
    return hyc_error(status, "%s (the GPU was running routine '%s')", hyc_last_error(), newest);
}

static hyc_status run_op(hyc_instance *self, hyc_op *op) {
    if (op->phase == HYC_QUEUED) {
        hyc_note_queued(self, op->ticket);
        return hyc_enqueue_with_ticket(self, op, HYC_MAIN_QUEUE);
    }
    if (op->kind == HYC_OP_COPY || op->kind == HYC_OP_FILL || op->kind == HYC_OP_COMBINE)
        return hyc_apply_on_host(self, op, NULL);
    HYC_PASS(hyc_flush(self));
    return op->kind == HYC_OP_STAGE ? hyc_run_stage(self, op) : hyc_apply_on_host(self, op, NULL);
}

static hyc_status run_timed_op(hyc_instance *self, hyc_op *op) {
    hyc_span span = hyc_span_of(op);
    HYC_PASS(hyc_span_begin(self, &span, op->phase == HYC_QUEUED ? HYC_MAIN_QUEUE : HYC_NO_QUEUE));
    HYC_PASS(run_op(self, op));
    return hyc_span_end(self, &span);
}

static void reach(hyc_instance *self, int step) {
    if (step > self->reach)
        self->reach = step;
}

/* Runs the operations that begin at `op` as a graph if it can, and then gives the last of them. */
static hyc_status run_ops(hyc_instance *self, hyc_plan *plan, hyc_op **at) {
    hyc_op *op = *at;
    HYC_PASS(hyc_check_stop(self));
    bool replayed = false;
    if (op->replayable && !self->timed) {
        reach(self, op[op->replayable - 1].reach);
        HYC_PASS(hyc_replay_stretch(self, plan, op, &replayed));
    }
    if (replayed) {
        *at += op->replayable - 1;
        return HYC_OK;
    }
    reach(self, op->reach);
    if (op->kind == HYC_OP_STAGE)
        *at += op->span;
    return self->timed ? run_timed_op(self, op) : run_op(self, op);
}

static bool is_set(const hyc_instance *self, const hyc_op *test) {
    const unsigned char *flag = self->address[test->from.area];
    unsigned char bits = 0;
    for (size_t k = 0; k < test->bytes; k++)
        bits |= flag[k];
    return bits != 0;
}

static hyc_status run_plan(hyc_instance *self, hyc_plan *plan, bool *flag) {
    /* The queues follow the default stream by themselves, but the host does not. */
    if (plan->host_uses_pinned && !self->follows_default) {
        self->follows_default = true;
        HYC_PASS(self->backend->follow_caller(NULL, &self->known));
    }
    for (hyc_op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        if (op->kind == HYC_OP_ENTER) {
            /* Every ticket of earlier plans has been waited for. */
            __atomic_store_n(&self->gpu->mailbox->signal, 0, __ATOMIC_RELAXED);
            if (op->ticket)
                HYC_PASS(hyc_mark(self, op->ticket));
        } else if (op->kind == HYC_OP_WAIT) {
            HYC_PASS(hyc_wait_for(self, plan->ops[op->span].ticket));
        } else if (op->kind == HYC_OP_TEST) {
            *flag = is_set(self, op);
        } else {
            HYC_PASS(run_ops(self, plan, &op));
        }
    }
    reach(self, plan->block->end);
    plan->ran_in_epoch = self->epoch;
    self->stats.bytes_to_gpu += plan->bytes_to[HYC_GPU_SIDE];
    self->stats.bytes_to_cpu += plan->bytes_to[HYC_CPU_SIDE];
    if (self->timed)
        hyc_timeline_count(self, plan);
    return HYC_OK;
}

/* Whether the step that ends the block jumps. */
static bool jumps(hyc_instance *self, const hyc_block *block, bool flag) {
    const hyc_step *step = &self->algorithm->steps[block->end];
    switch (step->kind) {
    case HYC_REPEAT:
        return (self->rounds[block->loop] = self->sizes[step->target]) == 0;
    case HYC_BREAK:
        return flag != step->negate;
    case HYC_IF:
        return flag == step->negate;
    case HYC_END:
        return block->loop >= 0 && --self->rounds[block->loop] > 0;
    default:
        return true;
    }
}

static hyc_status advance(hyc_instance *self, hyc_plan **plan, int way) {
    if ((*plan)->next[way]) {
        *plan = (*plan)->next[way];
        return HYC_OK;
    }
    HYC_PASS(hyc_next_plan(&self->program, *plan, way));
    *plan = (*plan)->next[way];
    if (hyc_program_is_full(&self->program)) {
        if (self->program.uses_gpu)
            HYC_PASS(hyc_wait_for_queue(self, HYC_MAIN_QUEUE));
        hyc_forget_recordings(self);
        HYC_PASS(hyc_program_restart(&self->program, plan));
    }
    return hyc_provide(self);
}

static hyc_status run_plans(hyc_instance *self, hyc_plan **last) {
    hyc_plan *plan = self->entry;
    if (!plan) {
        HYC_PASS(hyc_first_plan(&self->program, self->state_at, &plan));
        HYC_PASS(hyc_provide(self));
    }
    for (int k = 0; k < self->caller_count; k++) {
        int b = self->callers[k];
        void **address = &self->address[hyc_home(b, hyc_side_of(self->memory[b]))];
        if (*address != self->arrays[b].data) /* a store would take it out of the team's caches */
            *address = self->arrays[b].data;
    }
    for (;;) {
        bool flag = false;
        HYC_PASS(run_plan(self, plan, &flag));
        const hyc_block *block = plan->block;
        if (block->end == self->algorithm->step_count)
            break;
        HYC_PASS(hyc_check_stop(self));
        int way = jumps(self, block, flag);
        if (block->loop >= 0 && block->next[way] == block->loop + 1 && self->program.uses_gpu) {
            if (way == 1 && self->busy)
                HYC_PASS(hyc_keep_pace(self, &self->paces[block->loop]));
            HYC_PASS(hyc_replay_loop(self, &self->rounds[block->loop], &plan, &way));
        }
        HYC_PASS(advance(self, &plan, way));
    }
    *last = plan;
    return self->timed ? hyc_timeline_collect(self) : HYC_OK;
}

hyc_status hyc_abandon(hyc_instance *self, hyc_status status) {
    self->batch.count = 0;
    if (!self->entered)
        return status;
    char message[HYC_MESSAGE_BYTES];
    strcpy(message, hyc_last_error());
    hyc_mailbox *mailbox = self->gpu->mailbox;
    __atomic_store_n(&mailbox->stop, status != HYC_OK, __ATOMIC_RELEASE);
    hyc_status drained = self->backend->drain(self->gpu);
    mailbox->stop = false;
    bool reported = mailbox->report.state == HYC_REPORT_WRITTEN;
    mailbox->report.state = HYC_REPORT_FREE;
    if (!reported)
        return status == HYC_OK ? drained : hyc_error(status, "%s", message);
    hyc_format_report(message, sizeof message, &mailbox->report);
    return hyc_error(HYC_ERROR_ROUTINE, "routine '%s': %s",
                     self->algorithm->routines[mailbox->report.routine].name, message);
}

hyc_status hyc_execute(hyc_instance *self) {
    self->reach = self->oldest = -1;
    self->busy = self->paced = false;
    self->unchecked[HYC_MAIN_QUEUE] = HYC_ALL_CHECKED;
    HYC_PASS(hyc_timeline_begin(self));
    hyc_plan *last = NULL;
    uintptr_t outer_tag = hyc_start_listening(&self->listener);
    hyc_status status = run_plans(self, &last);
    if (status != HYC_OK)
        status = hyc_abandon(self, blame_launched(self, status));
    hyc_stop_listening(outer_tag);
    if (status == HYC_OK) {
        hyc_remember_state(self, last);
        self->entry = last;
        if (advance(self, &self->entry, 0) != HYC_OK)
            hyc_drop_plans(self); /* this call is done, and the next plans afresh */
    } else {
        hyc_spoil_state(self);
        hyc_drop_plans(self);
    }
    return hyc_timeline_end(self, status);
}

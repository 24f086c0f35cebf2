/* Runs a call: plan after plan, as the flags and the loops' counts lead. */
#include "exec/history.h"
#include "plan/sizes.h"

static hyc_status run_op(hyc_call_state *call, const hyc_op *op) {
    if (op->phase == HYC_QUEUED) {
        hyc_note_queued(call, op->ticket);
        return hyc_enqueue_with_ticket(call, op, HYC_MAIN_QUEUE);
    }
    if (op->kind == HYC_OP_RUN || op->kind == HYC_OP_STAGE)
        HYC_RETURN_IF_ERROR(hyc_flush(call));
    if (op->kind != HYC_OP_STAGE)
        return hyc_apply_on_host(call->ex, op, nullptr);
    return op->stage.side == HYC_GPU_SIDE ? hyc_run_gpu_stage(call, op)
                                          : hyc_run_cpu_stage(call, op);
}

static hyc_status run_timed_op(hyc_call_state *call, const hyc_op *op) {
    hyc_interval interval = hyc_interval_of(op);
    HYC_RETURN_IF_ERROR(hyc_begin_interval(
        call, &interval, op->phase == HYC_QUEUED ? HYC_MAIN_QUEUE : HYC_NO_QUEUE));
    HYC_RETURN_IF_ERROR(run_op(call, op));
    return hyc_end_interval(call, &interval);
}

/* Replays the graph that begins with this operation, if there is one. `op` is then its last. */
static hyc_status try_graph(hyc_call_state *call, const hyc_op **op, bool *replayed) {
    const int more = (*op)->graph_ops - 1;
    if (more < 0 || call->arguments->timed)
        return HYC_OK;
    hyc_note_begun(call, (*op)[more].last_step);
    HYC_RETURN_IF_ERROR(hyc_replay_ops(call, *op, replayed));
    *op += *replayed ? more : 0;
    return HYC_OK;
}

static hyc_status run_op_or_graph(hyc_call_state *call, const hyc_op **op) {
    bool replayed = false;
    HYC_RETURN_IF_ERROR(hyc_check_stop(call));
    HYC_RETURN_IF_ERROR(try_graph(call, op, &replayed));
    if (replayed)
        return HYC_OK;
    hyc_note_begun(call, (*op)->last_step);
    return call->arguments->timed ? run_timed_op(call, *op) : run_op(call, *op);
}

static void end_plan(hyc_call_state *call, const hyc_plan *plan) {
    hyc_note_begun(call, plan->block->end);
    hyc_history_of_plan(call, plan)->ran_in_epoch = call->ex->epoch;
    for (int side = 0; side < 2; side++)
        call->ex->outcome.bytes_to[side] += plan->bytes_to[side];
}

/* An enqueued call has no tickets, which cost time. On a stream of the caller's it has no graphs,
 * which cannot be captured. */
static hyc_status enqueue_plan(hyc_call_state *call, const hyc_plan *plan) {
    HYC_FOR_OPS(op, plan) {
        if (op->kind == HYC_OP_ENTER || op->kind == HYC_OP_WAIT)
            continue;
        if (op->phase != HYC_QUEUED)
            return hyc_error(HYC_ERROR_POLICY, "cannot enqueue: %s",
                             call->ex->cache.inputs.budget
                                 ? "the data must stream through the GPU's memory"
                                 : "the host must know a list's count");
        bool replayed = false;
        if (call->arguments->may_record)
            HYC_RETURN_IF_ERROR(try_graph(call, &op, &replayed));
        hyc_note_begun(call, op->last_step);
        if (!replayed)
            HYC_RETURN_IF_ERROR(hyc_enqueue(call, op, nullptr, HYC_MAIN_QUEUE));
    }
    end_plan(call, plan);
    return hyc_flush(call);
}

/* Sets `flag` if the plan ends in a test. */
static hyc_status run_plan(hyc_call_state *call, bool *flag) {
    hyc_executor *ex = call->ex;
    const hyc_plan *plan = call->at.plan;
    if (call->arguments->enqueued)
        return enqueue_plan(call, plan);
    /* The queues follow the default stream by themselves, but the host does not. */
    if (plan->host_uses_pinned && !call->follows_caller) {
        call->follows_caller = true;
        HYC_RETURN_IF_ERROR(call->backend->follow_caller(nullptr, &call->arguments->pending));
    }
    int crossing = 0;
    for (const hyc_op *op = plan->ops; op < plan->ops + plan->op_count; op = hyc_next_op(op)) {
        if (op->kind == HYC_OP_ENTER) {
            /* Every ticket of earlier plans has been waited for. */
            __atomic_store_n(&call->gpu->mailbox->signal, 0, __ATOMIC_RELAXED);
            if (op->ticket)
                HYC_RETURN_IF_ERROR(hyc_send_ticket(call, op->ticket));
        } else if (op->kind == HYC_OP_WAIT) {
            HYC_RETURN_IF_ERROR(hyc_wait_for_ticket(call, plan->ops[op->wait.op].ticket));
        } else if (op->kind == HYC_OP_TEST) {
            *flag = hyc_is_set(ex->address[op->ports->from.area], op->ports->footprint.bytes);
        } else {
            HYC_RETURN_IF_ERROR(run_op_or_graph(call, &op));
        }
        if (ex->flow.lists.count > 0)
            hyc_count_list_crossings(call, plan, &crossing, hyc_next_op(op));
    }
    end_plan(call, plan);
    if (call->arguments->timed)
        hyc_count_crossings(ex, plan);
    return HYC_OK;
}

/* Finds the way on from the plan that has run, and offers the coming rounds to the GPU. */
static hyc_status steer(hyc_call_state *call, bool flag) {
    hyc_executor *ex = call->ex;
    const hyc_block *block = call->at.plan->block;
    int64_t *sizes = ex->arguments.sizes;
    if (!hyc_can_turn(&block->turn, sizes))
        return hyc_check_step_sizes(ex->algorithm, &ex->algorithm->steps[block->end], sizes);
    call->at.way = hyc_take_turn(&block->turn, flag, sizes, call->at.loops);
    if (block->turn.round >= 0)
        hyc_derive_sizes(ex->algorithm, ex->cache.inputs.flow, sizes);
    if (call->arguments->enqueued)
        return HYC_OK;
    if (block->turn.kind == HYC_END && call->at.way == 1 && call->queue.busy)
        HYC_RETURN_IF_ERROR(hyc_keep_pace(call, &ex->history->loops[block->loop].round_pace));
    return ex->cache.uses_gpu ? hyc_run_rounds(call) : HYC_OK;
}

static hyc_status advance(hyc_call_state *call, int way) {
    hyc_executor *ex = call->ex;
    bool known = call->at.plan->next[way];
    if (!known)
        HYC_RETURN_IF_ERROR(hyc_next_plan(&ex->cache, call->at.plan, way));
    call->at.plan = call->at.plan->next[way];
    if (!known && hyc_cache_is_full(&ex->cache)) {
        if (ex->cache.uses_gpu)
            HYC_RETURN_IF_ERROR(hyc_wait_for_queue(call, HYC_MAIN_QUEUE));
        hyc_forget_history(ex);
        call->in_trace = false;
        HYC_RETURN_IF_ERROR(hyc_cache_restart(&ex->cache, &call->at.plan));
    }
    return known ? HYC_OK : hyc_provide(ex);
}

static hyc_status run_plan_and_steer(void *context, bool *done) {
    hyc_call_state *call = context;
    bool flag = false;
    *done = call->at.plan->block->end == call->ex->algorithm->step_count;
    HYC_RETURN_IF_ERROR(run_plan(call, &flag));
    if (*done)
        return call->arguments->timed ? hyc_collect_intervals(call) : HYC_OK;
    HYC_RETURN_IF_ERROR(hyc_check_stop(call));
    HYC_RETURN_IF_ERROR(steer(call, flag));
    return advance(call, call->at.way);
}

static hyc_status run_plans(hyc_call_state *call) {
    hyc_executor *ex = call->ex;
    if (!call->at.plan) {
        HYC_RETURN_IF_ERROR(hyc_first_plan(&ex->cache, ex->state_at, &call->at.plan));
        HYC_RETURN_IF_ERROR(hyc_provide(ex));
    }
    for (int k = 0; k < ex->flow.callers.count; k++) {
        int b = ex->flow.callers.items[k];
        void **address = &ex->address[hyc_home(b, hyc_side_of(ex->arguments.memory[b]))];
        if (*address != ex->arguments.data[b]) /* a store would take it out of the team's caches */
            *address = ex->arguments.data[b];
    }
    /* A hand-written routine may have parallel regions of its own. */
    const bool owns_threads = !ex->cache.uses_gpu && !ex->has_stubs;
    return hyc_team_take_steps(owns_threads ? ex->cache.inputs.threads : 1,
                               (hyc_steps){run_plan_and_steer, call}, &ex->team_is_busy);
}

/* The queue reports a failure late, so it can only be pinned on what was launched since a wait. */
static void name_launched(const hyc_call_state *call) {
    const char *oldest = hyc_routine_at(call->ex->algorithm, call->queue.oldest)->name,
               *newest = hyc_routine_at(call->ex->algorithm, call->queue.newest)->name;
    if (oldest != newest)
        hyc_append_error(" (the GPU was running the routines from '%s' to '%s')", oldest, newest);
    else
        hyc_append_error(" (the GPU was running routine '%s')", newest);
}

/* After a failure: stops the GPU's loops and waits for every queue. A kernel's false assertion
 * replaces the error, since it is usually the cause. */
static hyc_status abandon(hyc_call_state *call, hyc_status status) {
    const hyc_algorithm *algorithm = call->ex->stated;
    if (status == HYC_ERROR_DEVICE && call->queue.oldest >= 0)
        name_launched(call);
    hyc_error_record *error = hyc_thread_error(), first = *error;
    hyc_mailbox *mailbox = call->gpu->mailbox;
    __atomic_store_n(&mailbox->stop, true, __ATOMIC_RELEASE);
    call->backend->drain(call->gpu);
    *error = first;
    mailbox->stop = false;
    bool reported = mailbox->report.state == HYC_REPORT_WRITTEN;
    mailbox->report.state = HYC_REPORT_FREE;
    if (!reported)
        return status;
    /* A body reports its number in the spec, which a trial of that one routine does not keep. */
    int routine =
        mailbox->report.routine > 0 && algorithm->routine_count == 1 ? 0 : mailbox->report.routine;
    if (mailbox->report.value_count == 0)
        return hyc_refuse_count(call->ex, mailbox->bad_size, routine, mailbox->bad_count);
    hyc_format_report(first.message, sizeof first.message, &mailbox->report);
    return hyc_blame(algorithm, routine, hyc_error(HYC_ERROR_ROUTINE, "%s", first.message));
}

/* The furthest stated step among those that a rewritten order's steps up to this one stand for. */
static int furthest_stated(const hyc_rewriting *rewriting, int step) {
    int furthest = -1;
    for (int s = 0; s <= step; s++)
        furthest = rewriting->origins[s].last > furthest ? rewriting->origins[s].last : furthest;
    return furthest;
}

static hyc_status finish(hyc_call_state *call, hyc_status status) {
    hyc_executor *ex = call->ex;
    if (ex->cache.rewriting)
        ex->outcome.furthest_step = furthest_stated(ex->cache.rewriting, ex->outcome.furthest_step);
    for (int k = 0; k < ex->flow.states.count; k++) {
        int b = ex->flow.states.items[k];
        if (status == HYC_OK)
            ex->state_at[b] = call->at.plan->exit[b];
        else /* state that no begun step writes is still where the call found it */
            ex->state[b].spoiled |= ex->flow.first_write[b] <= ex->outcome.furthest_step;
    }
    /* The next call's sizes are compared with these. */
    if (ex->flow.varying_sizes.count > 0)
        memcpy(ex->arguments.sizes, call->arguments->sizes,
               ex->stated->size_count * sizeof(int64_t));
    if (call->arguments->timed) {
        ex->timeline.call = status == HYC_OK ? ex->calls : 0;
        ex->timeline.seconds = hyc_now() - ex->timeline.start;
    }
    if (status != HYC_OK || advance(call, 0) != HYC_OK)
        hyc_drop_plans(ex);
    else if (ex->first_plan != call->at.plan)
        ex->first_plan = call->at.plan;
    return status;
}

hyc_status hyc_execute(hyc_executor *ex, const hyc_arguments *arguments) {
    hyc_environment *env = ex->env;
    ex->outcome = (struct hyc_outcome){.furthest_step = -1};
    HYC_RETURN_IF_ERROR(hyc_prepare(ex, arguments));
    bool uses_gpu = ex->cache.uses_gpu || env->options.stream;
    if (uses_gpu) {
        HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
        if (!arguments->enqueued)
            HYC_RETURN_IF_ERROR(env->backend->follow(env->gpu, env->options.stream));
    }
    hyc_call_state call; /* its large arrays need not be cleared */
    call.ex = ex;
    call.arguments = arguments;
    call.backend = env->backend;
    call.gpu = uses_gpu ? env->gpu : nullptr;
    call.at.plan = ex->first_plan;
    call.in_trace = false;
    call.round_bases = nullptr;
    call.follows_caller = !arguments->pending.allocation;
    call.queue = (struct hyc_main_queue){.oldest = -1};
    call.unchecked[HYC_MAIN_QUEUE] = HYC_ALL_CHECKED;
    call.batch.count = 0;
    call.batch.ticket = 0;
    ex->calls++;
    if (arguments->timed)
        hyc_begin_timeline(ex);
    uintptr_t outer_tag = hyc_start_listening(&env->listener);
    hyc_status status = run_plans(&call);
    if (status != HYC_OK && uses_gpu && !arguments->enqueued)
        status = abandon(&call, status);
    hyc_stop_listening(outer_tag);
    if (status == HYC_ERROR_CAPACITY)
        hyc_tell_needed_count(ex);
    return finish(&call, status);
}

hyc_status hyc_reclaim(hyc_executor *ex) {
    hyc_environment *env = ex->env;
    HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
    hyc_status status = env->backend->reclaim(env->gpu);
    if (status == HYC_OK && env->gpu->mailbox->report.state == HYC_REPORT_FREE)
        return HYC_OK;
    hyc_call_state call = {.ex = ex, .backend = env->backend, .gpu = env->gpu, .queue.oldest = -1};
    status =
        abandon(&call, status == HYC_OK ? hyc_error(HYC_ERROR_ROUTINE, "a kernel failed") : status);
    hyc_spoil_written_state(ex);
    return status;
}

/* Has the GPU run the rounds of a loop without the host, in the way that the planner chose. */
#include "exec/history.h"
#include "plan/sizes.h"

void hyc_note_handed_over(hyc_call_state *call, const hyc_plan *plan) {
    hyc_note_begun(call, plan->block->end);
    HYC_FOR_OPS(op, plan)
        hyc_note_launched(call, op);
}

/* It does not count as a transfer, since the flag may be one that the host has already. */
hyc_status hyc_fetch_flags(hyc_call_state *call) {
    hyc_executor *ex = call->ex;
    const hyc_block *next = &ex->cache.inputs.flow->blocks[hyc_next_block(&call->at)];
    for (int b = 0; b < ex->algorithm->buffer_count; b++) {
        const int *area = call->at.plan->exit[b].area;
        if (!hyc_is_live(next, b) || ex->cache.inputs.bytes[b] > sizeof(uint64_t) ||
            area[HYC_GPU_SIDE] == HYC_NOWHERE ||
            hyc_memory_of(&ex->cache, area[HYC_CPU_SIDE]) != HYC_PINNED ||
            (hyc_is_callers_area(ex->algorithm, area[HYC_CPU_SIDE]) &&
             ex->algorithm->buffers[area[HYC_CPU_SIDE] / 2].role == HYC_INPUT))
            continue;
        const hyc_port port = {hyc_whole_footprint(&ex->cache.inputs, b),
                               hyc_in(area[HYC_GPU_SIDE]), hyc_in(area[HYC_CPU_SIDE]),
                               .writes = true};
        hyc_note_queued(call, 0);
        HYC_RETURN_IF_ERROR(
            hyc_enqueue(call, &(hyc_op){.kind = HYC_OP_COPY, .ports = &port, .port_count = 1},
                        nullptr, HYC_MAIN_QUEUE));
    }
    return HYC_OK;
}

const hyc_kernel_plan *hyc_kernel_for(const hyc_call_state *call, const hyc_plan *head) {
    const hyc_kernel_plan *kernel = head->loop ? head->loop->kernel : nullptr;
    const bool is_slow =
        kernel && kernel->may_give_up && call->ex->history->loops[kernel->opener].kernel_is_slow;
    return is_slow ? nullptr : kernel;
}

/* Copies the counts of the kernel's loops that lie around a block. */
static void copy_loops(const hyc_flow *flow, const hyc_kernel_plan *plan, int block,
                       hyc_position *at, hyc_loop_state *state, bool to_kernel) {
    const int8_t first = flow->blocks[plan->opener].turn.depth;
    for (int b = flow->blocks[block].within; b >= plan->opener; b = flow->blocks[b].within) {
        const int8_t depth = flow->blocks[b].turn.depth;
        if (to_kernel)
            state->loops[depth - first] = at->loops[depth];
        else
            at->loops[depth] = state->loops[depth - first];
    }
}

/* Its bodies add the kernel's rounds to those of the frame, which are therefore 0. */
static hyc_status launch_kernel(hyc_call_state *call, const hyc_kernel_plan *plan,
                                hyc_loop_kernel *kernel) {
    hyc_executor *ex = call->ex;
    const hyc_flow *flow = ex->cache.inputs.flow;
    int64_t *sizes = ex->arguments.sizes;
    for (int k = 1; k <= kernel->area_count; k++)
        kernel->areas[k].data = ex->address[plan->areas[k]];
    for (int k = 0; k < kernel->course.size_count; k++)
        kernel->start.sizes[k] = sizes[plan->sizes[k]];
    copy_loops(flow, plan, hyc_next_block(&call->at), &call->at, &kernel->start, true);
    for (int k = 0; k < flow->rounds.count; k++)
        sizes[flow->rounds.items[k]] = 0;
    HYC_RETURN_IF_ERROR(hyc_flush(call));
    HYC_RETURN_IF_ERROR(hyc_admit(call, HYC_MAIN_QUEUE, true));
    for (int k = 0; k < plan->plan_count; k++)
        hyc_note_handed_over(call, plan->plans[k]);
    hyc_note_queued(call, 0);
    hyc_launch launch = {.ex = ex, .frame = {.sizes = sizes, .params = ex->arguments.params}};
    return call->backend->loop(call->gpu, kernel, &launch);
}

/* Where a brief kernel will end can be worked out without waiting for it. The host waits for a long
 * one anyway, since later it might block where it cannot stop the kernel. */
static bool foresee_end(const hyc_loop_kernel *kernel, int most_blocks, hyc_loop_state *state) {
    *state = kernel->start;
    for (int k = 0; k < most_blocks; k++)
        if (!hyc_follow_course(&kernel->course, state, false))
            return true;
    return false;
}

static hyc_status run_kernel(hyc_call_state *call, const hyc_kernel_plan *plan) {
    hyc_executor *ex = call->ex;
    const hyc_plan_inputs *in = &ex->cache.inputs;
    hyc_loop_history *history = &ex->history->loops[plan->opener];
    hyc_loop_kernel kernel = plan->kernel;
    const bool on_trial = plan->may_give_up && history->kernel_epoch != ex->epoch;
    if (on_trial)
        kernel.step_nanoseconds =
            (unsigned)(1e9 * in->limits.launch_seconds * plan->launches / kernel.step_count);
    HYC_RETURN_IF_ERROR(launch_kernel(call, plan, &kernel));
    hyc_loop_state end;
    if (on_trial || plan->tests_flags || !foresee_end(&kernel, in->limits.unwatched_blocks, &end)) {
        HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
        end = call->gpu->mailbox->loop;
    }
    history->kernel_is_slow |= end.gives_up;
    if (on_trial)
        history->kernel_epoch = ex->epoch;
    call->at.plan = plan->plans[end.block];
    call->at.way = end.way;
    if (end.way < 0) {
        const hyc_block *block = call->at.plan->block;
        ex->arguments.sizes[block->turn.size] =
            end.sizes[kernel.course.blocks[end.block].turn.size];
        return hyc_check_step_sizes(ex->algorithm, &ex->algorithm->steps[block->end],
                                    ex->arguments.sizes);
    }
    copy_loops(in->flow, plan, hyc_next_block(&call->at), &call->at, &end, false);
    return plan->tests_flags ? hyc_fetch_flags(call) : HYC_OK;
}

static bool needs_screening(const hyc_executor *ex, const hyc_kernel_plan *plan) {
    return plan && plan->may_be_long && ex->history->loops[plan->opener].brief_epoch != ex->epoch;
}

/* The kernel can give up only between steps, and one block may take far longer over a step than a
 * launch would. So the host runs and times rounds until one is brief. The first may load kernels.
 */
static hyc_status screen_kernel(hyc_call_state *call, const hyc_kernel_plan *plan) {
    enum { WAIT_LAUNCHES = 8 }; /* allowed for the host's own part */
    hyc_executor *ex = call->ex;
    const hyc_plan_inputs *in = &ex->cache.inputs;
    hyc_loop_history *history = &ex->history->loops[plan->opener];
    HYC_RETURN_IF_ERROR(hyc_wait_for_all(call));
    if (history->round_call == ex->calls) {
        const double seconds =
            hyc_seconds_under(&in->knobs, in->simulated ? 0 : hyc_now() - history->round_start);
        const bool is_long =
            seconds > (plan->launches + WAIT_LAUNCHES) * in->limits.long_launch_seconds;
        history->long_rounds = is_long ? history->long_rounds + 1 : 0;
        history->kernel_is_slow = history->long_rounds > 1;
        history->brief_epoch = is_long ? 0 : ex->epoch;
    }
    history->round_call = ex->calls;
    history->round_start = hyc_now();
    return HYC_OK;
}

/* Leaves `done` false if the host is to queue the round. */
static hyc_status offer_round(hyc_call_state *call, const hyc_plan *head, bool *done) {
    const hyc_kernel_plan *kernel = hyc_kernel_for(call, head);
    if (needs_screening(call->ex, kernel)) {
        *done = false;
        HYC_RETURN_IF_ERROR(screen_kernel(call, kernel));
        if (needs_screening(call->ex, kernel))
            return HYC_OK;
    }
    hyc_interval interval = {.purpose = HYC_WORK, .side = HYC_GPU_SIDE};
    if (call->arguments->timed) {
        const int opener = kernel ? kernel->opener : head->block->within;
        interval.step = call->ex->cache.inputs.flow->blocks[opener].end;
        HYC_RETURN_IF_ERROR(hyc_begin_interval(call, &interval, HYC_MAIN_QUEUE));
    }
    *done = kernel;
    HYC_RETURN_IF_ERROR(kernel ? run_kernel(call, kernel) : hyc_run_trace(call, done));
    hyc_set_rounds(&call->ex->cache.inputs, &call->at, call->ex->arguments.sizes);
    return call->arguments->timed && *done ? hyc_end_interval(call, &interval) : HYC_OK;
}

hyc_status hyc_run_rounds(hyc_call_state *call) {
    hyc_plan_cache *cache = &call->ex->cache;
    if (call->in_trace)
        HYC_RETURN_IF_ERROR(hyc_follow_trace(call));
    for (bool done = !call->in_trace; done;) {
        const hyc_plan *head = call->at.plan->next[call->at.way];
        if (!head || !hyc_begins_round(cache->inputs.flow, hyc_next_block(&call->at)))
            break;
        if (!head->loop)
            HYC_RETURN_IF_ERROR(hyc_plan_loop(cache, head));
        if (!head->loop || head->loop->method == HYC_HOST_LOOP)
            break;
        HYC_RETURN_IF_ERROR(hyc_check_stop(call));
        HYC_RETURN_IF_ERROR(offer_round(call, head, &done));
    }
    return HYC_OK;
}

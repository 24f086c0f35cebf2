/* A loop whose plans have settled into a cycle runs without the host, as one graph or one kernel.
 */
#include "core/recording.h"
#include "tools/timeline.h"

enum { MAX_PERIOD = 12, MAX_PLANS = 48 };

/* A graph with no test cannot be stopped, so it holds at most this much work. */
#define GRAPH_SECONDS 10e-3

/* The host waits for a kernel of more cycles, since later it might block where it cannot stop it.
 */
enum { MANY_CYCLES = 1024 };

typedef struct hyc_settled_loop {
    hyc_recording recording;
    hyc_plan *plans[MAX_PLANS]; /* until the first comes again; none if the host is needed */
    int plan_count, period, launches, tests;
    int64_t cycles;       /* that one replay of the unrolled graph runs */
    uint64_t timed_epoch; /* for which that number was measured */
    hyc_pace pace;
    uint64_t call;    /* in which the loop last met this epoch first */
    bool cannot_skip; /* the device cannot leave its graph halfway */
    bool too_large;   /* for one kernel */
} settled_loop;

static bool touches_host(const hyc_instance *self, const hyc_op *op) {
    const hyc_area *areas = self->program.areas.items;
    for (const hyc_port *port = op->ports; port < op->ports + op->port_count; port++)
        if ((port->from.area != HYC_NOWHERE && areas[port->from.area].memory != HYC_ON_GPU) ||
            (port->to.area != HYC_NOWHERE && areas[port->to.area].memory != HYC_ON_GPU))
            return true;
    return false;
}

static bool add_plan(hyc_instance *self, settled_loop *loop, hyc_plan *plan) {
    if (loop->plan_count == MAX_PLANS || plan->bytes_to[HYC_GPU_SIDE] > 0)
        return false;
    for (const hyc_op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        if (hyc_is_for_host(op))
            continue;
        if (op->kind == HYC_OP_TEST ? op->to.area == HYC_NOWHERE : op->phase != HYC_QUEUED)
            return false;
        if (op->kind == HYC_OP_RUN &&
            (!hyc_can_replay(&self->layout, self->algorithm->steps[op->step].target) ||
             touches_host(self, op)))
            return false;
        hyc_note_recorded(self, &loop->recording, op);
        loop->launches++;
        loop->tests += op->kind == HYC_OP_TEST;
    }
    loop->plans[loop->plan_count++] = plan;
    return true;
}

/* Follows the plans from `head` through whole rounds. False if it meets one that is not made yet.
 */
static bool find_cycle(hyc_instance *self, settled_loop *loop, hyc_plan *head) {
    int opener = (int)(head->block - self->flow.blocks) - 1;
    for (hyc_plan *plan = head; plan;) {
        if (plan->block->loop != opener || loop->period == MAX_PERIOD ||
            !add_plan(self, loop, plan)) {
            loop->plan_count = 0;
            return true;
        }
        bool ends_round = self->algorithm->steps[plan->block->end].kind == HYC_END;
        loop->period += ends_round;
        plan = plan->next[ends_round];
        if (plan == head)
            return true;
    }
    return false;
}

static hyc_status enqueue_cycle(hyc_instance *self, const settled_loop *loop, int queue) {
    int left = loop->launches;
    bool counted = loop->tests == 0;
    for (int k = 0; k < loop->plan_count; k++) {
        for (hyc_op *op = loop->plans[k]->ops; op < loop->plans[k]->ops + loop->plans[k]->op_count;
             op++) {
            if (hyc_is_for_host(op))
                continue;
            left--;
            if (op->kind != HYC_OP_TEST) {
                HYC_PASS(hyc_enqueue(self, op, NULL, queue));
                continue;
            }
            counted = left == 0;
            hyc_exit exit = {self->address[op->to.area], op->bytes,
                             self->algorithm->steps[op->step].negate, counted, k + 1};
            HYC_PASS(hyc_flush(self));
            HYC_PASS(self->backend->record_exit(self->gpu, &exit));
        }
    }
    HYC_PASS(hyc_flush(self));
    return counted ? HYC_OK : self->backend->record_exit(self->gpu, &(hyc_exit){.last = true});
}

static hyc_status enqueue_cycles(hyc_instance *self, const hyc_recording *recording) {
    const settled_loop *loop = (const settled_loop *)recording;
    for (int64_t k = 0; k < loop->cycles; k++)
        HYC_PASS(enqueue_cycle(self, loop, HYC_RECORDER));
    return HYC_OK;
}

static hyc_status replay(hyc_instance *self, const settled_loop *loop, int64_t rounds) {
    HYC_PASS(hyc_admit(self, HYC_MAIN_QUEUE, true));
    hyc_note_queued(self, 0);
    return self->backend->replay(self->gpu, loop->recording.graph, rounds);
}

/* Runs one cycle without a graph, and limits the graph's length by the time that it takes. */
static hyc_status time_cycle(hyc_instance *self, settled_loop *loop, int64_t unrolled) {
    HYC_PASS(hyc_wait_for_queue(self, HYC_MAIN_QUEUE));
    double start = hyc_now();
    hyc_note_queued(self, 0);
    HYC_PASS(enqueue_cycle(self, loop, HYC_MAIN_QUEUE));
    HYC_PASS(hyc_wait_for_queue(self, HYC_MAIN_QUEUE));
    loop->cycles = (int64_t)fmin((double)unrolled, 1 + GRAPH_SECONDS / (hyc_now() - start));
    loop->timed_epoch = self->epoch;
    return HYC_OK;
}

/* Launchers set themselves up in an ordinary pass, and a short loop must come back to repay. */
static bool is_worth_recording(const hyc_instance *self, const settled_loop *loop, int64_t wanted) {
    for (int k = 0; k < loop->plan_count; k++)
        if (loop->plans[k]->ran_in_epoch != self->epoch)
            return false;
    return loop->call != self->calls || wanted >= self->layout.limits->graph_min / loop->launches;
}

/* Each of the next four leaves `cycles` at the number that it has started. */

static hyc_status run_unrolled(hyc_instance *self, settled_loop *loop, int64_t wanted,
                               int64_t *cycles) {
    if (!loop->recording.graph && loop->timed_epoch != self->epoch) {
        int64_t unrolled = (self->layout.limits->graph_max + loop->launches - 1) / loop->launches;
        HYC_PASS(time_cycle(self, loop, unrolled < wanted ? unrolled : wanted));
        *cycles = 1;
    }
    if (!loop->recording.graph && *cycles + loop->cycles <= wanted)
        hyc_record(self, &loop->recording, false, enqueue_cycles);
    for (; loop->recording.graph && *cycles + loop->cycles <= wanted; *cycles += loop->cycles) {
        if (*cycles > 1)
            HYC_PASS(hyc_keep_pace(self, &loop->pace));
        HYC_PASS(replay(self, loop, 1));
    }
    return HYC_OK;
}

static hyc_status run_while_node(hyc_instance *self, settled_loop *loop, int64_t wanted,
                                 int64_t *cycles) {
    if (!loop->recording.graph) {
        /* What follows an exit is skipped, but not for free, so such graphs are shorter. */
        int most = self->layout.limits->graph_max / 4;
        int64_t unrolled = loop->cannot_skip ? 1 : (most + loop->launches - 1) / loop->launches;
        loop->cycles = unrolled < wanted ? unrolled : wanted;
        hyc_record(self, &loop->recording, true, enqueue_cycles);
        if (loop->recording.refused && loop->cycles > 1) {
            loop->cannot_skip = true;
            loop->cycles = 1;
            hyc_record(self, &loop->recording, true, enqueue_cycles);
        }
    }
    return loop->recording.graph ? replay(self, loop, *cycles = wanted) : HYC_OK;
}

static hyc_status run_as_graph(hyc_instance *self, settled_loop *loop, int64_t *cycles) {
    int64_t wanted = *cycles;
    *cycles = 0;
    if (loop->recording.refused || !hyc_pass_is_on(&self->layout, HYC_PASS_REPLAY))
        return HYC_OK;
    if (!hyc_is_current(self, &loop->recording))
        loop->call = self->calls;
    if (!loop->recording.graph && !is_worth_recording(self, loop, wanted))
        return HYC_OK;
    return (loop->tests > 0 ? run_while_node : run_unrolled)(self, loop, wanted, cycles);
}

static hyc_status run_as_kernel(hyc_instance *self, settled_loop *loop, int64_t *cycles) {
    hyc_loop_kernel cycle;
    if (loop->too_large || !hyc_describe_cycle(self, loop->plans, loop->plan_count, &cycle)) {
        loop->too_large = true;
        return run_as_graph(self, loop, cycles);
    }
    cycle.rounds = *cycles;
    HYC_PASS(hyc_admit(self, HYC_MAIN_QUEUE, true));
    hyc_note_queued(self, 0);
    HYC_PASS(self->backend->cycle(self->gpu, &cycle,
                                  &(hyc_frame){.sizes = self->sizes, .params = self->params}));
    return loop->tests == 0 && *cycles > MANY_CYCLES ? hyc_wait_for_queue(self, HYC_MAIN_QUEUE)
                                                     : HYC_OK;
}

/* The plans expect the host to have the flags that it would have tested. `passed` plans of the last
 * round ran; the flags of the others may be unchanged, and do not count as transfers. */
static hyc_status fetch_flags(hyc_instance *self, const settled_loop *loop, int passed) {
    for (int b = 0; b < self->algorithm->buffer_count; b++) {
        const int *area = loop->plans[passed - 1]->exit[b].area;
        int first = loop->plan_count;
        for (int k = loop->plan_count - 1; area[HYC_CPU_SIDE] != HYC_NOWHERE && k >= 0; k--)
            for (const hyc_op *op = loop->plans[k]->ops;
                 op < loop->plans[k]->ops + loop->plans[k]->op_count; op++)
                if (op->kind == HYC_OP_COPY && hyc_is_for_host(op) &&
                    op->to.area == area[HYC_CPU_SIDE])
                    first = k;
        if (first == loop->plan_count)
            continue;
        hyc_op fetch = {.kind = HYC_OP_COPY,
                        .from = {.area = area[HYC_GPU_SIDE]},
                        .to = {.area = area[HYC_CPU_SIDE]},
                        .bytes = self->bytes[b]};
        hyc_note_queued(self, 0);
        HYC_PASS(hyc_enqueue(self, &fetch, NULL, HYC_MAIN_QUEUE));
        self->stats.bytes_to_cpu += first < passed ? self->bytes[b] : 0;
    }
    return HYC_OK;
}

static hyc_status run_cycles(hyc_instance *self, settled_loop *loop, int64_t *rounds,
                             hyc_plan **plan, int *way) {
    int64_t cycles = *rounds / loop->period;
    hyc_plan *last = loop->plans[loop->plan_count - 1];
    HYC_PASS(hyc_flush(self));
    if (loop->tests > 0)
        self->gpu->mailbox->exit = 0;
    if (last->block->end > self->reach)
        self->reach = last->block->end;
    for (int k = 0; k < loop->plan_count; k++)
        hyc_note_all_launched(self, loop->plans[k]->ops,
                              loop->plans[k]->ops + loop->plans[k]->op_count);
    HYC_PASS(run_as_kernel(self, loop, &cycles));
    if (cycles == 0)
        return HYC_OK;
    *rounds -= cycles * loop->period;
    *plan = last;
    *way = *rounds > 0;
    if (loop->tests == 0)
        return HYC_OK;
    /* A ticket beyond those of the plan that has just run. */
    HYC_PASS(hyc_mark(self, UINT32_MAX));
    HYC_PASS(hyc_wait_for(self, UINT32_MAX));
    int exit = self->gpu->mailbox->exit;
    if (exit > 0) {
        *plan = loop->plans[exit - 1];
        *way = 1;
    }
    return fetch_flags(self, loop, exit > 0 ? exit : loop->plan_count);
}

hyc_status hyc_replay_loop(hyc_instance *self, int64_t *rounds, hyc_plan **plan, int *way) {
    hyc_plan *head = (*plan)->next[*way];
    if (!head)
        return HYC_OK;
    if (!head->loop) {
        settled_loop found = {0};
        if (!find_cycle(self, &found, head) ||
            !(head->loop = hyc_new_recording(self, &found.recording, sizeof found)))
            return HYC_OK;
    }
    settled_loop *loop = head->loop;
    if (loop->plan_count == 0 || loop->launches == 0 || *rounds < loop->period)
        return HYC_OK;
    if (!self->timed)
        return run_cycles(self, loop, rounds, plan, way);
    int64_t before = *rounds;
    hyc_span span = {.kind = HYC_SPAN_LOOP, .side = HYC_GPU_SIDE, .step = head->block->first - 1};
    HYC_PASS(hyc_span_begin(self, &span, HYC_MAIN_QUEUE));
    HYC_PASS(run_cycles(self, loop, rounds, plan, way));
    return *rounds < before ? hyc_span_end(self, &span) : HYC_OK;
}

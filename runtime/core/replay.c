/* Takes the host out of repeated work: stretches of a plan become graphs, and a loop whose plans
 * have settled into a cycle becomes one graph or one kernel. */
#include "core/instance.h"
#include "tools/timeline.h"

#include <stdlib.h>

enum { MAX_PERIOD = 12, MAX_PLANS = 48 };

/* A graph starts sooner than even one plain launch, but with fewer than SEVERAL it takes many runs
 * to repay its recording, and its memory is worth it only for so many of them. */
enum { SEVERAL = 4, MAX_SHORT_GRAPHS = 256 };

struct hyc_recording {
    struct hyc_recording *older;
    int number;
    void *graph;
    uint64_t epoch, address_epoch; /* in which it was last wanted */
    bool uses_callers, refused;
    int repeats;    /* of a stretch, in those epochs */
    int64_t cycles; /* that one replay of an unrolled loop runs */

    /* A loop's plans, until the first comes round again; none if the GPU cannot run them alone. */
    hyc_plan *plans[MAX_PLANS];
    int plan_count, period, launches, tests;
    uint64_t call;    /* in which the loop last met this epoch first */
    bool cannot_skip; /* the device cannot leave its graph halfway */
    bool too_large;   /* for one kernel */
};
typedef struct hyc_recording recording;

static recording *new_recording(hyc_instance *self) {
    recording *r = calloc(1, sizeof *r);
    if (r) {
        r->older = self->recordings;
        r->number = r->older ? r->older->number + 1 : 0;
        self->recordings = r;
    }
    return r;
}

static void forget_graph(hyc_instance *self, recording *r) {
    if (r->graph)
        self->backend->forget(self->gpu, r->graph);
    r->graph = NULL;
}

void hyc_forget_recordings(hyc_instance *self) {
    while (self->recordings) {
        recording *r = self->recordings;
        self->recordings = r->older;
        forget_graph(self, r);
        free(r);
    }
}

static bool is_callers(const hyc_instance *self, hyc_ref ref) {
    const hyc_algorithm *algorithm = self->algorithm;
    return ref.area != HYC_NOWHERE && ref.area / 2 < algorithm->buffer_count &&
           hyc_is_callers(algorithm->buffers[ref.area / 2].role);
}

static bool uses_callers(const hyc_instance *self, const hyc_op *op) {
    bool uses = is_callers(self, op->from) || is_callers(self, op->to);
    for (int k = 0; k < op->port_count; k++)
        uses |= is_callers(self, op->ports[k].from) || is_callers(self, op->ports[k].to);
    return uses;
}

/* Whether the arguments are the same as when it was last wanted. If not, its graph goes. */
static bool is_current(hyc_instance *self, recording *r) {
    bool same =
        r->epoch == self->epoch && (!r->uses_callers || r->address_epoch == self->address_epoch);
    if (!same)
        forget_graph(self, r);
    r->repeats = same ? r->repeats + !r->graph : 0;
    r->epoch = self->epoch;
    r->address_epoch = self->address_epoch;
    return same;
}

/* Work that cannot be recorded is simply launched, now and later; a real failure then shows itself.
 */
static void record(hyc_instance *self, recording *r, bool loop,
                   hyc_status (*enqueue)(hyc_instance *, recording *, hyc_op *), hyc_op *first) {
    r->refused = self->backend->record_begin(self->gpu, loop) != HYC_OK;
    if (r->refused)
        return;
    hyc_status status = enqueue(self, r, first);
    if (status == HYC_OK)
        status = hyc_flush(self);
    self->batch.count = 0;
    self->batch.ticket = 0;
    r->refused = self->backend->record_end(self->gpu, &r->graph) != HYC_OK || status != HYC_OK;
    if (r->refused || r->epoch != self->epoch)
        forget_graph(self, r);
}

static hyc_status enqueue_stretch(hyc_instance *self, recording *r, hyc_op *first) {
    (void)r;
    for (hyc_op *op = first; op < first + first->replayable; op++)
        HYC_PASS(hyc_enqueue_with_ticket(self, op, HYC_RECORDER));
    return HYC_OK;
}

static recording *new_stretch(hyc_instance *self, const hyc_op *first) {
    recording *r = new_recording(self);
    if (!r)
        return NULL;
    bool copies_much = false, only_fills = true; /* the device has quicker ways for both */
    for (const hyc_op *op = first; op < first + first->replayable; op++) {
        r->uses_callers |= uses_callers(self, op);
        r->launches += op->kind == HYC_OP_RUN;
        copies_much |= op->bytes > self->layout.limits->small;
        only_fills &= op->kind == HYC_OP_FILL;
    }
    r->refused =
        r->launches < SEVERAL && (copies_much || only_fills || r->number >= MAX_SHORT_GRAPHS);
    return r;
}

hyc_status hyc_replay_ops(hyc_instance *self, hyc_plan *plan, hyc_op *first, bool *done) {
    if (!first->recording)
        first->recording = new_stretch(self, first);
    recording *r = first->recording;
    if (!r || r->refused || !is_current(self, r) || plan->ran_in_epoch != self->epoch ||
        (r->launches < SEVERAL && r->repeats < self->layout.limits->graph_repeats))
        return HYC_OK;
    HYC_PASS(hyc_flush(self));
    if (!r->graph)
        record(self, r, false, enqueue_stretch, first);
    if (!(*done = r->graph != NULL))
        return HYC_OK;
    for (const hyc_op *op = first; op < first + first->replayable; op++)
        if (op->kind == HYC_OP_RUN)
            hyc_note_launched(self, op);
    hyc_note_queued(self, first[first->replayable - 1].ticket);
    return self->backend->replay(self->gpu, r->graph, 1);
}

static bool touches_host(const hyc_instance *self, const hyc_op *op) {
    const hyc_area *areas = self->program.areas.items;
    for (const hyc_port *port = op->ports; port < op->ports + op->port_count; port++)
        if ((port->from.area != HYC_NOWHERE && areas[port->from.area].memory != HYC_ON_GPU) ||
            (port->to.area != HYC_NOWHERE && areas[port->to.area].memory != HYC_ON_GPU))
            return true;
    return false;
}

static bool add_plan(hyc_instance *self, recording *r, hyc_plan *plan) {
    if (r->plan_count == MAX_PLANS || plan->bytes_to[HYC_GPU_SIDE] > 0)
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
        r->uses_callers |= uses_callers(self, op);
        r->launches++;
        r->tests += op->kind == HYC_OP_TEST;
    }
    r->plans[r->plan_count++] = plan;
    return true;
}

/* Follows the plans from `head` through whole rounds. False if it meets one that is not made yet.
 */
static bool find_cycle(hyc_instance *self, recording *r, hyc_plan *head) {
    int loop = (int)(head->block - self->flow.blocks) - 1;
    r->plan_count = r->period = r->launches = r->tests = 0;
    for (hyc_plan *plan = head; plan;) {
        if (plan->block->loop != loop || r->period == MAX_PERIOD || !add_plan(self, r, plan)) {
            r->plan_count = 0;
            return true;
        }
        bool ends_round = self->algorithm->steps[plan->block->end].kind == HYC_END;
        r->period += ends_round;
        plan = plan->next[ends_round];
        if (plan == head)
            return true;
    }
    return false;
}

static hyc_status enqueue_cycle(hyc_instance *self, const recording *r) {
    int left = r->launches;
    bool counted = r->tests == 0;
    for (int k = 0; k < r->plan_count; k++) {
        for (hyc_op *op = r->plans[k]->ops; op < r->plans[k]->ops + r->plans[k]->op_count; op++) {
            if (hyc_is_for_host(op))
                continue;
            left--;
            if (op->kind != HYC_OP_TEST) {
                HYC_PASS(hyc_enqueue(self, op, NULL, HYC_RECORDER));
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

static hyc_status enqueue_cycles(hyc_instance *self, recording *r, hyc_op *unused) {
    (void)unused;
    for (int64_t k = 0; k < r->cycles; k++)
        HYC_PASS(enqueue_cycle(self, r));
    return HYC_OK;
}

static hyc_status replay(hyc_instance *self, const recording *r, int64_t rounds) {
    hyc_note_queued(self, 0);
    return self->backend->replay(self->gpu, r->graph, rounds);
}

/* Each of the next two leaves `cycles` at the number that it has started. */

static hyc_status run_as_graph(hyc_instance *self, recording *r, int64_t *cycles) {
    int64_t wanted = *cycles;
    const hyc_limits *limits = self->layout.limits;
    *cycles = 0;
    if (r->refused || !hyc_pass_is_on(&self->layout, HYC_PASS_REPLAY))
        return HYC_OK;
    if (!is_current(self, r))
        r->call = self->calls;
    if (!r->graph) {
        /* Launchers set themselves up in an ordinary pass; a short loop must come back to repay. */
        for (int k = 0; k < r->plan_count; k++)
            if (r->plans[k]->ran_in_epoch != self->epoch)
                return HYC_OK;
        if (r->call == self->calls && wanted < limits->graph_min / r->launches)
            return HYC_OK;
        /* What follows an exit is skipped, but not for free, so such graphs are shorter. */
        int most = r->tests > 0 ? limits->graph_max / 4 : limits->graph_max;
        int64_t unrolled = r->cannot_skip ? 1 : (most + r->launches - 1) / r->launches;
        r->cycles = unrolled < wanted ? unrolled : wanted;
        record(self, r, r->tests > 0, enqueue_cycles, NULL);
        if (r->refused && r->tests > 0 && r->cycles > 1) {
            r->cannot_skip = true;
            r->cycles = 1;
            record(self, r, true, enqueue_cycles, NULL);
        }
    }
    if (r->graph && r->tests > 0)
        return replay(self, r, *cycles = wanted);
    for (; r->graph && *cycles + r->cycles <= wanted; *cycles += r->cycles)
        HYC_PASS(replay(self, r, 1));
    return HYC_OK;
}

static hyc_status run_as_kernel(hyc_instance *self, recording *r, int64_t *cycles) {
    hyc_cycle cycle;
    if (r->too_large || !hyc_describe_cycle(self, r->plans, r->plan_count, &cycle)) {
        r->too_large = true;
        return run_as_graph(self, r, cycles);
    }
    cycle.rounds = *cycles;
    cycle.exit = (int *)&self->gpu->mailbox->exit;
    hyc_note_queued(self, 0);
    return self->backend->cycle(self->gpu, &cycle,
                                &(hyc_frame){.sizes = self->sizes, .params = self->params});
}

/* The plans expect the host to have the flags that it would have tested. `passed` plans of the last
 * round ran; the flags of the others may be unchanged, and do not count as transfers. */
static hyc_status fetch_flags(hyc_instance *self, const recording *r, int passed) {
    for (int b = 0; b < self->algorithm->buffer_count; b++) {
        const int *area = r->plans[passed - 1]->exit[b].area;
        int first = r->plan_count;
        for (int k = r->plan_count - 1; area[HYC_CPU_SIDE] != HYC_NOWHERE && k >= 0; k--)
            for (const hyc_op *op = r->plans[k]->ops; op < r->plans[k]->ops + r->plans[k]->op_count;
                 op++)
                if (op->kind == HYC_OP_COPY && hyc_is_for_host(op) &&
                    op->to.area == area[HYC_CPU_SIDE])
                    first = k;
        if (first == r->plan_count)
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

static hyc_status run_cycles(hyc_instance *self, recording *r, int64_t *rounds, hyc_plan **plan,
                             int *way) {
    int64_t cycles = *rounds / r->period;
    hyc_plan *last = r->plans[r->plan_count - 1];
    HYC_PASS(hyc_flush(self));
    if (r->tests > 0)
        self->gpu->mailbox->exit = 0;
    if (last->block->end > self->reach)
        self->reach = last->block->end;
    for (int k = 0; k < r->plan_count; k++)
        for (const hyc_op *op = r->plans[k]->ops; op < r->plans[k]->ops + r->plans[k]->op_count;
             op++)
            if (op->kind == HYC_OP_RUN)
                hyc_note_launched(self, op);
    HYC_PASS(run_as_kernel(self, r, &cycles));
    if (cycles == 0)
        return HYC_OK;
    *rounds -= cycles * r->period;
    *plan = last;
    *way = *rounds > 0;
    if (r->tests == 0)
        return HYC_OK;
    /* A ticket beyond those of the plan that has just run. */
    HYC_PASS(hyc_mark(self, UINT32_MAX));
    HYC_PASS(hyc_wait_for(self, UINT32_MAX));
    int exit = self->gpu->mailbox->exit;
    if (exit > 0) {
        *plan = r->plans[exit - 1];
        *way = 1;
    }
    return fetch_flags(self, r, exit > 0 ? exit : r->plan_count);
}

hyc_status hyc_replay_loop(hyc_instance *self, int64_t *rounds, hyc_plan **plan, int *way) {
    hyc_plan *head = (*plan)->next[*way];
    if (!head)
        return HYC_OK;
    if (!head->loop) {
        recording found = {0};
        if (!find_cycle(self, &found, head) || !(head->loop = new_recording(self)))
            return HYC_OK;
        found.older = head->loop->older;
        found.number = head->loop->number;
        *head->loop = found;
    }
    recording *r = head->loop;
    if (r->plan_count == 0 || r->launches == 0 || *rounds < r->period)
        return HYC_OK;
    if (!self->timed)
        return run_cycles(self, r, rounds, plan, way);
    int64_t before = *rounds;
    hyc_span span = {.kind = HYC_SPAN_LOOP, .side = HYC_GPU_SIDE, .step = head->block->first - 1};
    HYC_PASS(hyc_span_begin(self, &span, HYC_MAIN_QUEUE));
    HYC_PASS(run_cycles(self, r, rounds, plan, way));
    return *rounds < before ? hyc_span_end(self, &span) : HYC_OK;
}

/* The last two passes, over a finished list of operations: they add the waits, and mark the graphs.
 *
 * The queue runs in order by itself. The host, and the lanes of a stage, must wait for the last
 * queued operation that wrote an area before they read it, and that touched it before they write.
 */
#include "plan/planner.h"

typedef struct hazards {
    hyc_planner *p;
    int *touched, *written; /* by area: a queued operation's number; 0 is the block's entry */
    int done;               /* the last operation known to be done */
    int last_queued;
} hazards;

static int later(int a, int b) {
    return a > b ? a : b;
}

static void note_queued(hazards *h, const hyc_op *op, int number) {
    h->last_queued = number;
    HYC_FOR_PORTS(port, op) {
        if (port->from.area != HYC_NOWHERE)
            h->touched[port->from.area] = number;
        if (port->writes)
            h->touched[port->to.area] = h->written[port->to.area] = number;
    }
}

/* The queue never reaches plain memory. */
static int hazard_of(const hazards *h, int area, const int *latest) {
    return area == HYC_NOWHERE || hyc_memory_of(h->p->cache, area) == HYC_PLAIN ? -1 : latest[area];
}

/* The queued operation that must be done before the host starts on this one, or -1. */
static int op_to_await(const hazards *h, const hyc_op *op) {
    /* Launchers may share more than buffers: a workspace, a handle, a global. */
    if (op->kind == HYC_OP_STAGE && op->stage.side == HYC_GPU_SIDE && op->purpose == HYC_WORK)
        return h->last_queued;
    int needed = -1;
    for (const hyc_op *part = op; part < hyc_next_op(op); part++) {
        HYC_FOR_PORTS(port, part) {
            needed = later(needed, hazard_of(h, port->from.area, h->written));
            if (port->writes)
                needed = later(needed, hazard_of(h, port->to.area, h->touched));
        }
    }
    return needed;
}

static void wait_for(hazards *h, int op, int step) {
    hyc_planner *p = h->p;
    if (op <= h->done || p->in->knobs.drop_waits)
        return;
    h->done = op;
    p->ops.items[op].ticket = op + 1;
    hyc_op wait = {.kind = HYC_OP_WAIT, .step = step, .last_step = -1, .wait = {op}};
    HYC_APPEND(p->arena, p->ops, wait);
}

void hyc_place_waits(hyc_planner *p) {
    if (!p->cache->uses_gpu)
        return;
    const hyc_op *stated = p->ops.items;
    int count = p->ops.count;
    hazards h = {.p = p, .done = p->block == p->in->flow->blocks ? 0 : -1};
    HYC_NEW(p->arena, h.touched, p->cache->areas.count);
    HYC_NEW(p->arena, h.written, p->cache->areas.count);
    int *moved_to = HYC_NEW(p->arena, moved_to, count + 1);

    p->ops.count = p->ops.capacity = 0;
    hyc_op enter = {.kind = HYC_OP_ENTER, .phase = HYC_QUEUED, .last_step = -1};
    HYC_APPEND(p->arena, p->ops, enter);
    for (int k = 0; k < count;) {
        const hyc_op *op = &stated[k];
        if (op->phase == HYC_QUEUED)
            note_queued(&h, op, p->ops.count);
        else
            wait_for(&h, op_to_await(&h, op), op->step);
        for (; &stated[k] < hyc_next_op(op); k++) {
            moved_to[k] = p->ops.count;
            HYC_APPEND(p->arena, p->ops, stated[k]);
        }
    }
    moved_to[count] = p->ops.count;
    if (p->block->end == p->algorithm->step_count)
        wait_for(&h, h.last_queued, p->block->end);

    for (int k = 0; k < p->crossings.count; k++)
        p->crossings.items[k].op = moved_to[p->crossings.items[k].op];
}

static bool is_replayable(const hyc_planner *p, const hyc_op *op) {
    for (int k = 0; op->kind == HYC_OP_RUN && k < op->run.steps; k++)
        if (!hyc_can_replay(p->in, p->algorithm->steps[op->step + k].target) ||
            hyc_sees_round(p->algorithm, op->step + k))
            return false;
    /* A stage over a list has as many slices, and so partials, as the count calls for. */
    const bool varies =
        op->kind == HYC_OP_COMBINE && op->combine.partials > 1 && p->in->flow->lists.count > 0;
    return op->phase == HYC_QUEUED && op->kind != HYC_OP_ENTER && !varies &&
           !hyc_op_is_measured(p->algorithm, op);
}

/* A graph ends with the first of its operations that the host awaits. */
void hyc_find_graphs(hyc_planner *p) {
    hyc_op *ops = p->ops.items;
    for (int k = 0; hyc_is_enabled(p->in, HYC_OPT_GRAPHS) && k < p->ops.count;) {
        int first = k;
        while (k < p->ops.count && is_replayable(p, &ops[k]) && (k == first || !ops[k - 1].ticket))
            k++;
        ops[first].graph_ops = k - first;
        if (k == first)
            k = (int)(hyc_next_op(&ops[k]) - ops);
    }
}

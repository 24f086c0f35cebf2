/* The queue runs in order by itself. The host, and the lanes of a stage, must wait for the last
 * queued operation that wrote an area before they read it, and that touched it before they write.
 */
#include "core/planner.h"

typedef struct hazards {
    hyc_planner *p;
    int *touched, *written; /* by area: an operation's number; 0 is the block's entry */
    int done;               /* the last operation known to be done */
    int last_queued;
} hazards;

/* Notes a queued operation as number `queued`; or, given 0, returns the one to wait for. */
static int visit(hazards *h, hyc_ref ref, bool writes, int queued) {
    if (ref.area == HYC_NOWHERE || hyc_memory_of(h->p, ref.area) == HYC_PLAIN)
        return -1;
    if (queued) {
        h->touched[ref.area] = queued;
        h->written[ref.area] = writes ? queued : h->written[ref.area];
    }
    return (writes ? h->touched : h->written)[ref.area];
}

static int later(int a, int b) {
    return a > b ? a : b;
}

static int visit_op(hazards *h, const hyc_op *op, int queued) {
    int needed = visit(h, op->from, false, queued);
    if (op->kind != HYC_OP_TEST)
        needed = later(needed, visit(h, op->to, true, queued));
    for (const hyc_port *port = op->ports; port && port < op->ports + op->port_count; port++) {
        needed = later(needed, visit(h, port->from, false, queued));
        needed = later(needed, visit(h, port->to, port->writes, queued));
    }
    return needed;
}

static void wait_for(hazards *h, int op, int step) {
    hyc_planner *p = h->p;
    if (op <= h->done || p->layout->knobs.drop_waits)
        return;
    h->done = op;
    p->ops.items[op].ticket = op + 1;
    hyc_op wait = {.kind = HYC_OP_WAIT,
                   .purpose = HYC_UPKEEP,
                   .step = step,
                   .span = op,
                   .reach = -1,
                   .from = HYC_NO_REF,
                   .to = HYC_NO_REF};
    HYC_APPEND(p->arena, p->ops, wait);
}

static bool is_replayable(const hyc_planner *p, const hyc_op *op) {
    return op->phase == HYC_QUEUED && op->kind != HYC_OP_ENTER &&
           (op->kind != HYC_OP_RUN ||
            hyc_can_replay(p->layout, p->algorithm->steps[op->step].target));
}

/* A graph ends with the first of its operations that the host awaits. */
static void find_graphs(hyc_planner *p) {
    hyc_op *ops = p->ops.items;
    for (int k = 0; k < p->ops.count;) {
        int first = k;
        while (k < p->ops.count && is_replayable(p, &ops[k]) && (k == first || !ops[k - 1].ticket))
            k++;
        ops[first].replayable = k - first;
        if (k == first)
            k += 1 + (ops[k].kind == HYC_OP_STAGE ? ops[k].span : 0);
    }
}

void hyc_place_waits(hyc_planner *p) {
    const hyc_op *stated = p->ops.items;
    int count = p->ops.count;
    hazards h = {.p = p, .done = p->block == p->layout->flow->blocks ? 0 : -1};
    HYC_NEW(p->arena, h.touched, p->program->areas.count);
    HYC_NEW(p->arena, h.written, p->program->areas.count);
    int *moved_to = HYC_NEW(p->arena, moved_to, count + 1);

    p->ops.items = NULL;
    p->ops.count = p->ops.capacity = 0;
    hyc_op enter = {.kind = HYC_OP_ENTER,
                    .phase = HYC_QUEUED,
                    .purpose = HYC_UPKEEP,
                    .reach = -1,
                    .from = HYC_NO_REF,
                    .to = HYC_NO_REF};
    HYC_APPEND(p->arena, p->ops, enter);
    for (int k = 0; k < count;) {
        const hyc_op *op = &stated[k];
        int end = k + 1 + (op->kind == HYC_OP_STAGE ? op->span : 0);
        if (op->phase == HYC_QUEUED) {
            visit_op(&h, op, h.last_queued = p->ops.count);
        } else {
            int needed = -1;
            for (int part = k; part < end; part++)
                needed = later(needed, visit_op(&h, &stated[part], 0));
            /* Launchers may share more than buffers: a workspace, a handle, a global. */
            if (op->kind == HYC_OP_STAGE && op->side == HYC_GPU_SIDE && op->purpose == HYC_WORK)
                needed = h.last_queued;
            wait_for(&h, needed, op->step);
        }
        for (; k < end; k++) {
            moved_to[k] = p->ops.count;
            HYC_APPEND(p->arena, p->ops, stated[k]);
        }
    }
    moved_to[count] = p->ops.count;
    if (p->block->end == p->algorithm->step_count)
        wait_for(&h, h.last_queued, p->block->end);

    for (int k = 0; k < p->crossings.count; k++)
        p->crossings.items[k].op = moved_to[p->crossings.items[k].op];
    if (hyc_pass_is_on(p->layout, HYC_PASS_REPLAY))
        find_graphs(p);
}

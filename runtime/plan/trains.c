/* Marks the runs that one kernel takes as a train. They were planned one by one, so each has its
 * operands as if it ran alone. */
#include "plan/planner.h"

static const hyc_train *train_of(const hyc_planner *p, const hyc_op *op) {
    return &p->algorithm->steps[op->step].train;
}

/* Whether it runs all of a chain on the GPU, from that place in a train. */
static bool is_car(const hyc_planner *p, const hyc_op *op, int place) {
    return op->kind == HYC_OP_RUN && op->phase == HYC_QUEUED && op->run.chain &&
           op->run.steps == op->run.chain->member_count && train_of(p, op)->steps > 0 &&
           train_of(p, op)->place == place;
}

static bool overwrites(const hyc_port *port, const hyc_port *other) {
    return port->writes && (port->to.area == other->from.area || port->to.area == other->to.area);
}

static bool has_own_rows(const hyc_planner *p, const hyc_op *op, const hyc_port *port) {
    const int buffer = port->footprint.buffer;
    for (int step = op->step; step < op->step + op->run.steps; step++) {
        const hyc_routine *routine = hyc_routine_at(p->algorithm, step);
        for (int a = 0; a < routine->access_count; a++)
            if (routine->accesses[a].buffer == buffer && !hyc_keeps_to_row(&routine->accesses[a]))
                return false;
    }
    return p->algorithm->buffers[buffer].extents[0] ==
           hyc_routine_at(p->algorithm, op->step)->bounds[0];
}

/* The later run may have been given an area that the earlier one is done with. In a train, that is
 * only so row by row. */
static bool may_clash(const hyc_planner *p, const hyc_op *earlier, const hyc_op *later) {
    HYC_FOR_PORTS(x, earlier)
        HYC_FOR_PORTS(y, later)
            if ((overwrites(x, y) || overwrites(y, x)) &&
                !(has_own_rows(p, earlier, x) && has_own_rows(p, later, y) &&
                  p->in->bytes[x->footprint.buffer] == p->in->bytes[y->footprint.buffer]))
                return true;
    return false;
}

/* The runs of the train that starts here, or 0 unless all are there, with nothing between them. */
static int count_cars(const hyc_planner *p, const hyc_op *first, const hyc_op *end) {
    int place = 0;
    for (const hyc_op *op = first; op < end && is_car(p, op, place); op++) {
        for (const hyc_op *earlier = first; earlier < op; earlier++)
            if (earlier->ticket || may_clash(p, earlier, op))
                return 0;
        place += op->run.steps;
        if (place == train_of(p, op)->steps)
            return (int)(op - first) + 1;
    }
    return 0;
}

void hyc_find_trains(hyc_planner *p) {
    hyc_op *const ops = p->ops.items;
    for (int k = 0; hyc_is_enabled(p->in, HYC_OPT_FUSE) && k < p->ops.count;
         k = (int)(hyc_next_op(&ops[k]) - ops)) {
        const int cars = count_cars(p, &ops[k], ops + p->ops.count);
        for (int car = 0; car < cars; car++) {
            ops[k + car].run.is_pulled = car + 1 < cars;
            ops[k + car].run.pulls = car + 1 < cars ? 0 : car;
        }
    }
}

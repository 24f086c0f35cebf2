/* Runs a stage on the CPU, where a lane is a thread. If its bytes say little of its cost, then it
 * is timed, and its earlier runs decide the threads and the slices of the next. */
#include "base/host_memory.h"
#include "exec/history.h"

#include <stdatomic.h>

typedef struct next_slice {
    alignas(64) _Atomic int64_t number;
} next_slice;

typedef struct cpu_stage {
    hyc_executor *ex;
    const hyc_op *op;
    struct hyc_stage cut; /* the plan's, perhaps with other slices */
    int64_t done;         /* slices that ran before the team was called */
    bool timed;
    next_slice *next;   /* by lane; null unless any lane may run any slice */
    atomic_bool failed; /* the other lanes then stop too */
    _Atomic int64_t nanoseconds;
    /* In an ordered stage: the slices that the team has taken, and all that have had their carry.
     */
    alignas(64) _Atomic int64_t taken;
    alignas(64) int64_t carried;
} cpu_stage;

/* Only the counting waits its turn. Lanes copy their items side by side. */
static hyc_status carry_in_turn(cpu_stage *c, const hyc_op *op, const hyc_slice *slice) {
    if (!hyc_await_turn(&c->carried, slice->number, &c->ex->relay.abandoned))
        return HYC_OK;
    hyc_move copies[op->port_count];
    HYC_RETURN_IF_ERROR(hyc_carry(c->ex, op, slice, copies));
    hyc_pass_turn(&c->carried, slice->number + 1);
    for (int k = 0; k < op->port_count; k++)
        if (copies[k].bytes > 0)
            hyc_move_on_host(&copies[k]);
    return HYC_OK;
}

static hyc_status run_slice(cpu_stage *c, hyc_slice slice) {
    HYC_FOR_SLICE_OPS(op, c->op) {
        hyc_status status = hyc_check_cancelled(c->ex);
        if (status == HYC_OK && !c->failed)
            status = op->kind == HYC_OP_CARRY ? carry_in_turn(c, op, &slice)
                                              : hyc_apply_on_host(c->ex, op, &slice);
        if (status != HYC_OK) {
            c->failed = true;
            __atomic_store_n(&c->ex->relay.abandoned, true, __ATOMIC_RELAXED);
            return status;
        }
    }
    return HYC_OK;
}

/* A slice stays with its lane from call to call, and so do its cache lines and handles. */
static hyc_status run_own_slices(cpu_stage *c, int lane) {
    const int64_t slices = hyc_slice_count(&c->cut), lanes = c->cut.lanes;
    const int64_t share =
        c->cut.compute_bound || c->cut.ordered ? 1 : (int64_t)hyc_divide_up(slices, lanes);
    for (int64_t k = lane * share; k < slices; k += lanes * share)
        for (int64_t number = k; number < k + share && number < slices; number++)
            if (number >= c->done)
                HYC_RETURN_IF_ERROR(run_slice(c, hyc_slice_of(&c->cut, number, lane)));
    return HYC_OK;
}

/* For an ordered stage whose lanes do not all have a thread. A slice waits only for earlier ones,
 * which some thread is then running. */
static hyc_status take_slices(cpu_stage *c, int lane) {
    const int64_t slices = hyc_slice_count(&c->cut);
    for (int64_t number; !c->failed && (number = c->done + c->taken++) < slices;)
        HYC_RETURN_IF_ERROR(run_slice(c, hyc_slice_of(&c->cut, number, lane)));
    return HYC_OK;
}

static int64_t first_slice_of(const cpu_stage *c, int lane) {
    return hyc_slice_count(&c->cut) * lane / c->cut.lanes;
}

/* A lane has neighbouring slices, whose rows share their surroundings, and then helps the others.
 */
static hyc_status run_slices_and_help(cpu_stage *c, int lane) {
    for (int k = 0; k < c->cut.lanes; k++) {
        const int owner = (lane + k) % c->cut.lanes;
        const int64_t end = first_slice_of(c, owner + 1);
        _Atomic int64_t *next = &c->next[owner].number;
        for (int64_t number; !c->failed && *next < end && (number = (*next)++) < end;)
            HYC_RETURN_IF_ERROR(run_slice(c, hyc_slice_of(&c->cut, number, lane)));
    }
    return HYC_OK;
}

static hyc_status run_lane(void *context, int lane) {
    cpu_stage *c = context;
    const bool takes = c->cut.ordered && hyc_threads_at_work() < c->cut.lanes;
    const double start = c->timed ? hyc_now() : 0;
    HYC_RETURN_IF_ERROR((c->next ? run_slices_and_help
                         : takes ? take_slices
                                 : run_own_slices)(c, lane));
    if (c->timed)
        c->nanoseconds += (int64_t)(1e9 * (hyc_now() - start));
    return HYC_OK;
}

static hyc_status run_lanes(cpu_stage *c, int threads) {
    return hyc_team_run(threads, (hyc_tasks){run_lane, c, c->cut.lanes, false});
}

/* Whether other slices would give the same bits. Partials and slots are laid out for the plan's,
 * and a hand-written routine may have a handle for the length of its own. */
static bool may_recut(const hyc_executor *ex, const hyc_op *stage) {
    if (stage->stage.scans)
        return false;
    HYC_FOR_SLICE_OPS(op, stage) {
        if (op->kind == HYC_OP_RUN &&
            !(hyc_routine_at(ex->algorithm, op->step)->flags & HYC_CPU_BODY))
            return false;
        HYC_FOR_PORTS(port, op)
            if (port->from.addressing != HYC_IN_PLACE || port->to.addressing != HYC_IN_PLACE)
                return false;
    }
    return true;
}

/* More slices even out the threads' work. Several operations need at least the plan's, which keep
 * what passes between them in the cache. */
static void recut(cpu_stage *c, const hyc_stage_cost *cost, next_slice *next) {
    const hyc_plan_inputs *in = &c->ex->cache.inputs;
    const size_t planned = hyc_slice_count(&c->cut);
    const size_t most = hyc_clamp(c->cut.indices / in->limits.slice_indices, planned, SIZE_MAX);
    const size_t slices = hyc_clamp(hyc_slices_for(cost, &in->limits, in->threads),
                                    c->cut.ops > 1 ? planned : 1, most);
    c->cut.slice_length = hyc_slice_length(c->cut.indices, slices);
    c->cut.lanes = (int)hyc_clamp(hyc_slice_count(&c->cut), 1, in->threads);
    if (hyc_slice_count(&c->cut) == c->cut.lanes || c->cut.ordered)
        return;
    c->next = next;
    for (int lane = 0; lane < c->cut.lanes; lane++)
        atomic_init(&next[lane].number, first_slice_of(c, lane));
}

static hyc_status run_with_team(cpu_stage *c, hyc_stage_cost *cost, double spent) {
    const hyc_plan_inputs *in = &c->ex->cache.inputs;
    c->timed = c->done > 0 || hyc_times_team(cost);
    HYC_RETURN_IF_ERROR(run_lanes(c, in->threads));
    if (c->timed)
        hyc_learn_cost(cost, hyc_seconds_under(&in->knobs, spent + 1e-9 * (double)c->nanoseconds),
                       false);
    return HYC_OK;
}

/* New data or parameters may have made the work long, so the first slice can still call the team.
 */
static hyc_status run_alone(cpu_stage *c, hyc_stage_cost *cost) {
    const hyc_plan_inputs *in = &c->ex->cache.inputs;
    const hyc_slice first = hyc_slice_of(&c->cut, 0, 0);
    const double start = hyc_now();
    HYC_RETURN_IF_ERROR(run_slice(c, first));
    const double spent = hyc_seconds_under(&in->knobs, hyc_now() - start);
    c->done = 1;
    if (spent > in->limits.brief_seconds)
        return run_with_team(c, cost, spent);
    const hyc_slice rest = {1, first.count, c->cut.indices - first.count, 0, false};
    HYC_RETURN_IF_ERROR(rest.count > 0 && may_recut(c->ex, c->op) ? run_slice(c, rest)
                                                                  : run_lanes(c, 1));
    hyc_learn_cost(cost, hyc_seconds_under(&in->knobs, hyc_now() - start), true);
    return HYC_OK;
}

hyc_status hyc_run_cpu_stage(hyc_call_state *call, const hyc_op *stage) {
    const hyc_plan_inputs *in = &call->ex->cache.inputs;
    cpu_stage c = {.ex = call->ex, .op = stage, .cut = hyc_measure_stage(call->ex, stage)};
    hyc_start_relay(call->ex, HYC_CPU_SIDE);
    /* Earlier times say nothing of a list that has another length. */
    if (!stage->stage.compute_bound || in->threads == 1 || c.cut.indices != stage->stage.indices)
        return run_lanes(&c, in->threads);
    hyc_stage_cost *cost = &hyc_history_of_op(call, stage)->cost;
    const bool alone = hyc_runs_alone(cost, &in->limits);
    next_slice next[in->threads];
    if (!alone && cost->runs > 0 && may_recut(call->ex, stage))
        recut(&c, cost, next);
    const hyc_status status = alone ? run_alone(&c, cost) : run_with_team(&c, cost, 0);
    cost->runs++;
    return status;
}

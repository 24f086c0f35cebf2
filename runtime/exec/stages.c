/* Runs a stage on the GPU. A lane is a queue with its slots, and the caller's thread keeps all
 * lanes going while workers copy. */
#include "exec/copy_workers.h"
#include "exec/parts.h"

enum { PIECES_A_THREAD = 4 };

/* Workers fill a slice's slots. Then it is launched, the GPU finishes it, and workers empty them.
 */
typedef struct pipeline {
    hyc_call_state *call;
    const hyc_op *op;
    struct hyc_stage stage; /* as far as its lists go */
    const hyc_op *held;
    int64_t filling, launched, released, finished, emptied; /* how many slices have got that far */
    int threads;
    bool by_kernel;
    hyc_job jobs[HYC_LANES];
    hyc_copy_workers workers;
} pipeline;

static hyc_slice lane_slice(const pipeline *p, int64_t number) {
    hyc_slice slice = hyc_slice_of(&p->stage, number, (int)(number % p->stage.lanes));
    slice.by_kernel = p->by_kernel;
    return slice;
}

static hyc_job *job_of(pipeline *p, int64_t number) {
    return &p->jobs[number % p->stage.lanes];
}

/* The parts of a slice that an operation is applied to. One whose halo wraps finds the rest of it
 * with the slice a whole turn back or further on. */
typedef struct turns {
    hyc_slice parts[3];
    int count;
} turns;

static turns turns_of(const pipeline *p, const hyc_op *op, int64_t number) {
    turns t = {{lane_slice(p, number)}, 1};
    for (int turn = -1; turn <= 1 && hyc_op_wraps(op); turn += 2) {
        hyc_slice part = t.parts[0];
        part.first += turn * p->stage.indices;
        if (op->kind != HYC_OP_RUN || hyc_indices_of(op, &part).count > 0)
            t.parts[t.count++] = part;
    }
    return t;
}

static void post_copy(pipeline *p, const hyc_op *op, int port, const hyc_slice *slice,
                      hyc_move move) {
    const hyc_limits *limits = &p->call->ex->cache.inputs.limits;
    /* The leader asks after the GPU between its pieces, so they are no shorter than need be. */
    size_t piece = move.bytes / PIECES_A_THREAD / p->threads / limits->piece * limits->piece;
    bool past_cache = op->phase == HYC_AFTER ? op->kind == HYC_OP_CARRY || op->copy.past_cache
                                             : p->threads < limits->caching_threads ||
                                                   (op->copy.past_cache && !p->by_kernel);
    hyc_strided_move ends;
    hyc_follow_strides(p->call->ex, &op->ports[port], &move, &ends);
    hyc_post_copy(&p->workers, job_of(p, slice->number), &ends, piece ? piece : limits->piece,
                  past_cache);
}

/* Slices finish in order, so each has its turn. */
static hyc_status post_carry(pipeline *p, const hyc_op *op, const hyc_slice *slice) {
    hyc_move copies[op->port_count];
    HYC_RETURN_IF_ERROR(hyc_check_stop(p->call));
    HYC_RETURN_IF_ERROR(hyc_carry(p->call->ex, op, slice, copies));
    for (int k = 0; k < op->port_count; k++)
        post_copy(p, op, k, slice, copies[k]);
    return HYC_OK;
}

static hyc_status post_copies(pipeline *p, int64_t number, hyc_phase phase) {
    HYC_FOR_SLICE_OPS(op, p->op) {
        turns t = op->phase == phase ? turns_of(p, op, number) : (turns){};
        for (int k = 0; k < t.count; k++)
            if (op->kind == HYC_OP_CARRY)
                HYC_RETURN_IF_ERROR(post_carry(p, op, &t.parts[k]));
            else
                post_copy(p, op, 0, &t.parts[k], hyc_move_of(p->call->ex, op, &t.parts[k]));
    }
    return HYC_OK;
}

/* Only an observer is told of the operations within a stage. */
static hyc_status enqueue_observed(hyc_call_state *call, const hyc_op *op, const hyc_slice *slice,
                                   int queue) {
    hyc_interval interval = hyc_interval_of(op);
    HYC_RETURN_IF_ERROR(hyc_begin_interval(call, &interval, queue));
    HYC_RETURN_IF_ERROR(hyc_enqueue(call, op, slice, queue));
    return hyc_end_interval(call, &interval);
}

/* The first of the operations that wait until the slice before has finished: a scan's run, and all
 * after it. The uploads do not, so they overlap that slice's downloads. */
static const hyc_op *find_held_ops(const hyc_op *stage) {
    const hyc_op *held = hyc_next_op(stage);
    HYC_FOR_SLICE_OPS(op, stage)
        if (stage->stage.scans && op->kind == HYC_OP_RUN)
            held = op;
    return held;
}

static hyc_status enqueue_ops(pipeline *p, int64_t number, const hyc_op *first, const hyc_op *end) {
    hyc_call_state *call = p->call;
    int queue = HYC_FIRST_LANE + lane_slice(p, number).lane;
    bool observed = call->arguments->timed && call->ex->timeline.observe;
    for (const hyc_op *op = first; op < end; op++) {
        turns t = op->phase == HYC_QUEUED ? turns_of(p, op, number) : (turns){};
        for (int k = 0; k < t.count; k++)
            HYC_RETURN_IF_ERROR(
                (observed ? enqueue_observed : hyc_enqueue)(call, op, &t.parts[k], queue));
    }
    return hyc_flush(call);
}

static hyc_status launch_slice(pipeline *p, int64_t number) {
    p->call->unchecked[HYC_FIRST_LANE + lane_slice(p, number).lane] = HYC_ALL_CHECKED;
    return enqueue_ops(p, number, p->op + 1, p->held);
}

static hyc_status release_slice(pipeline *p, int64_t number) {
    HYC_RETURN_IF_ERROR(enqueue_ops(p, number, p->held, hyc_next_op(p->op)));
    return p->call->backend->mark(p->call->gpu, HYC_FIRST_LANE + lane_slice(p, number).lane);
}

static bool can_launch(pipeline *p) {
    const struct hyc_stage *stage = &p->stage;
    int64_t last = p->launched + (stage->reads_ahead && p->launched + 1 < hyc_slice_count(stage));
    return last < p->filling && p->launched - p->finished < stage->flights &&
           hyc_job_is_done(job_of(p, p->launched)) && hyc_job_is_done(job_of(p, last));
}

static hyc_status lead(pipeline *p) {
    hyc_call_state *call = p->call;
    for (int64_t slices = hyc_slice_count(&p->stage); p->emptied < slices;) {
        HYC_RETURN_IF_ERROR(hyc_check_stop(call));
        bool finished = false;
        if (p->released < p->launched && (!p->stage.scans || p->released == p->finished)) {
            HYC_RETURN_IF_ERROR(release_slice(p, p->released++));
        } else if (p->filling < slices && p->filling - p->emptied < p->stage.lanes) {
            HYC_RETURN_IF_ERROR(post_copies(p, p->filling++, HYC_NOW));
        } else if (can_launch(p)) {
            HYC_RETURN_IF_ERROR(launch_slice(p, p->launched++));
        } else if (p->emptied < p->finished && hyc_job_is_done(job_of(p, p->emptied))) {
            p->emptied++;
        } else {
            if (p->finished < p->released)
                HYC_RETURN_IF_ERROR(call->backend->query(
                    call->gpu, HYC_FIRST_LANE + lane_slice(p, p->finished).lane, &finished));
            if (finished)
                HYC_RETURN_IF_ERROR(post_copies(p, p->finished++, HYC_AFTER));
            else if (!hyc_copy_one_piece(&p->workers))
                hyc_pause();
        }
    }
    return HYC_OK;
}

static hyc_status lead_or_copy(void *context, int task) {
    pipeline *p = context;
    if (task > 0) {
        hyc_copy_until_dismissed(&p->workers);
        return HYC_OK;
    }
    hyc_status status = lead(p);
    hyc_dismiss_workers(&p->workers);
    return status;
}

hyc_status hyc_run_gpu_stage(hyc_call_state *call, const hyc_op *stage) {
    pipeline p;
    p.stage = hyc_measure_stage(call->ex, stage);
    p.call = call;
    p.op = stage;
    /* Kernels fill and empty slots faster than the copy engine, but get in the way of others. */
    p.by_kernel = stage->purpose != HYC_WORK && !call->queue.busy;
    p.held = find_held_ops(stage);
    if (stage->stage.scans)
        hyc_start_relay(call->ex, HYC_GPU_SIDE);
    p.filling = p.launched = p.released = p.finished = p.emptied = 0;
    for (int lane = 0; lane < HYC_LANES; lane++)
        atomic_init(&p.jobs[lane].left, 0);
    hyc_start_workers(&p.workers);
    bool copies = false;
    HYC_FOR_SLICE_OPS(op, stage)
        copies |= op->phase != HYC_QUEUED;
    p.threads = copies ? hyc_team_threads(call->ex->cache.inputs.threads) : 1;
    return hyc_team_run(p.threads, (hyc_tasks){lead_or_copy, &p, p.threads, true});
}

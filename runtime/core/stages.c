/* Applies a stage's operations to each of its slices. On the CPU a lane is a thread. On the GPU it
 * is a queue with its slots, and the caller's thread keeps all lanes going while a crew copies. */
#include "core/crew.h"
#include "core/instance.h"
#include "tools/timeline.h"

/* A whole stage that is over in less than this is not worth waking threads for. */
#define BRIEF_SECONDS 8e-6

/* Fewer threads than this cannot use up the host's memory, and fill slots faster past the cache. */
enum { MANY_THREADS = 8 };

enum { PIECES_A_THREAD = 4 };

static int64_t slice_count(const hyc_op *stage) {
    return (stage->count + stage->length - 1) / stage->length;
}

static hyc_slice slice_of(const hyc_op *stage, int64_t number, int lane) {
    int64_t first = number * stage->length, rest = stage->count - first;
    return (hyc_slice){number, first, rest < stage->length ? rest : stage->length, lane, false};
}

typedef struct cpu_stage {
    hyc_instance *self;
    hyc_op *stage;
    atomic_bool failed; /* the other lanes then stop too */
} cpu_stage;

static hyc_status run_cpu_slice(cpu_stage *c, int64_t number, int lane) {
    hyc_op *stage = c->stage;
    hyc_slice slice = slice_of(stage, number, lane);
    bool probes = number == 0 && stage->uneven;
    double start = probes ? hyc_now() : 0;
    for (const hyc_op *op = stage + 1; op <= stage + stage->span && !c->failed; op++) {
        hyc_status status = hyc_check_cancelled(c->self);
        if (status == HYC_OK)
            status = hyc_apply_on_host(c->self, op, &slice);
        if (status != HYC_OK) {
            c->failed = true;
            return status;
        }
    }
    if (probes)
        stage->brief = (hyc_now() - start) * (double)slice_count(stage) < BRIEF_SECONDS;
    return HYC_OK;
}

/* A slice stays with its lane from call to call, and so do its cache lines and handles. */
static hyc_status run_cpu_lane(void *context, int lane) {
    const hyc_op *stage = ((cpu_stage *)context)->stage;
    int64_t slices = slice_count(stage);
    int64_t share = stage->uneven ? 1 : (slices + stage->lanes - 1) / stage->lanes;
    for (int64_t k = lane * share; k < slices; k += stage->lanes * share)
        for (int64_t number = k; number < k + share && number < slices; number++)
            HYC_PASS(run_cpu_slice(context, number, lane));
    return HYC_OK;
}

static hyc_status run_on_cpu(hyc_instance *self, hyc_op *stage) {
    return hyc_team_run(
        stage->brief ? 1 : self->options.threads,
        (hyc_tasks){run_cpu_lane, &(cpu_stage){self, stage, false}, stage->lanes, false});
}

/* A slice is filled by the crew, then launched, then lands, then is emptied by the crew. */
typedef struct pipeline {
    hyc_instance *self;
    hyc_op *stage;
    int64_t filling, launched, landed, done; /* how many slices have got that far */
    int threads;
    bool by_kernel;
    hyc_job jobs[HYC_LANES];
    hyc_crew crew;
} pipeline;

static hyc_slice lane_slice(const pipeline *p, int64_t number) {
    hyc_slice slice = slice_of(p->stage, number, (int)(number % p->stage->lanes));
    slice.by_kernel = p->by_kernel;
    return slice;
}

static hyc_job *job_of(pipeline *p, int64_t number) {
    return &p->jobs[number % p->stage->lanes];
}

static bool stores_past_cache(const pipeline *p, const hyc_op *op) {
    if (op->phase == HYC_AFTER)
        return op->past_cache;
    return p->threads < MANY_THREADS || (op->past_cache && !p->by_kernel);
}

static void post_copies(pipeline *p, int64_t number, hyc_phase phase) {
    hyc_slice slice = lane_slice(p, number);
    const hyc_limits *limits = p->self->layout.limits;
    for (const hyc_op *op = p->stage + 1; op <= p->stage + p->stage->span; op++) {
        if (op->phase != phase)
            continue;
        hyc_move move = hyc_move_of(p->self, op, &slice);
        /* The leader asks after the GPU between its pieces, so they are no shorter than need be. */
        size_t piece = move.bytes / PIECES_A_THREAD / p->threads / limits->piece * limits->piece;
        hyc_crew_post(&p->crew, job_of(p, number), &move, piece ? piece : limits->piece,
                      stores_past_cache(p, op));
    }
}

static hyc_status launch_slice(pipeline *p, int64_t number) {
    hyc_instance *self = p->self;
    hyc_slice slice = lane_slice(p, number);
    int queue = HYC_FIRST_LANE + slice.lane;
    self->unchecked[queue] = HYC_ALL_CHECKED;
    for (hyc_op *op = p->stage + 1; op <= p->stage + p->stage->span; op++)
        if (op->phase == HYC_QUEUED)
            HYC_PASS(self->timed ? hyc_enqueue_traced(self, op, &slice, queue)
                                 : hyc_enqueue(self, op, &slice, queue));
    HYC_PASS(hyc_flush(self));
    return self->backend->mark(self->gpu, queue);
}

static hyc_status lead(pipeline *p) {
    hyc_instance *self = p->self;
    int64_t slices = slice_count(p->stage);
    while (p->done < slices) {
        HYC_PASS(hyc_check_stop(self));
        bool landed = false;
        if (p->filling < slices && p->filling - p->done < p->stage->lanes) {
            post_copies(p, p->filling++, HYC_NOW);
        } else if (p->launched < p->filling && hyc_job_is_done(job_of(p, p->launched))) {
            HYC_PASS(launch_slice(p, p->launched++));
        } else if (p->done < p->landed && hyc_job_is_done(job_of(p, p->done))) {
            p->done++;
        } else {
            if (p->landed < p->launched)
                HYC_PASS(self->backend->query(
                    self->gpu, HYC_FIRST_LANE + lane_slice(p, p->landed).lane, &landed));
            if (landed)
                post_copies(p, p->landed++, HYC_AFTER);
            else if (!hyc_crew_help(&p->crew))
                hyc_pause();
        }
    }
    return HYC_OK;
}

static hyc_status lead_or_serve(void *context, int task) {
    pipeline *p = context;
    if (task > 0) {
        hyc_crew_serve(&p->crew);
        return HYC_OK;
    }
    hyc_status status = lead(p);
    hyc_crew_dismiss(&p->crew);
    return status;
}

static hyc_status run_on_gpu(hyc_instance *self, hyc_op *stage) {
    pipeline p;
    p.self = self;
    p.stage = stage;
    /* Kernels fill and empty slots faster than the copy engine, but get in the way of others. */
    p.by_kernel = stage->purpose != HYC_WORK && !self->busy;
    p.filling = p.launched = p.landed = p.done = 0;
    for (int lane = 0; lane < HYC_LANES; lane++)
        atomic_init(&p.jobs[lane].left, 0);
    hyc_crew_start(&p.crew);
    bool copies = false;
    for (const hyc_op *op = stage + 1; op <= stage + stage->span; op++)
        copies |= op->phase != HYC_QUEUED;
    p.threads = copies ? hyc_team_threads(self->options.threads) : 1;
    return hyc_team_run(p.threads, (hyc_tasks){lead_or_serve, &p, p.threads, true});
}

hyc_status hyc_run_stage(hyc_instance *self, hyc_op *stage) {
    return stage->side == HYC_GPU_SIDE ? run_on_gpu(self, stage) : run_on_cpu(self, stage);
}

#include "tools/setup.h"

#include "tools/findings.h"

bool hyc_stand_runs_body(const hyc_stand *stand, int routine, hyc_side side) {
    bool as_gpu = side == HYC_GPU_SIDE && !stand->self->layout.simulated;
    return stand->self->algorithm->routines[routine].flags & (as_gpu ? HYC_GPU_BODY : HYC_CPU_BODY);
}

/* One lane's share of a slice, as the executor would describe it to the back end. */
typedef struct lane_launch {
    hyc_launch launch;
    hyc_op op;
    hyc_operand operands[HYC_MAX_ACCESSES];
} lane_launch;

static void describe_launch(lane_launch *l, const hyc_setup *s, char *block, int lane) {
    hyc_instance *trial = s->stand->trial.instance;
    const hyc_step *step = &trial->algorithm->steps[s->attempt->step];
    bool body = hyc_stand_runs_body(s->stand, step->target, s->attempt->side);
    const hyc_chain *chain = body && s->attempt->side == HYC_GPU_SIDE ? step->chain : NULL;
    const hyc_access *operands = chain ? chain->operands : s->routine->accesses;
    int64_t share = s->count / s->lanes, longer = s->count % s->lanes;
    int64_t skipped = lane * share + (lane < longer ? lane : longer);
    l->op = (hyc_op){.kind = HYC_OP_RUN,
                     .step = s->attempt->step,
                     .span = 1,
                     .count = s->total,
                     .chain = chain,
                     .port_count = chain ? chain->operand_count : s->routine->access_count,
                     .side = s->attempt->side};
    for (int o = 0; o < l->op.port_count; o++) {
        l->operands[o] = (hyc_operand){NULL, NULL};
        for (int a = 0; a < s->routine->access_count; a++) {
            const hyc_access *access = &s->routine->accesses[a];
            const hyc_region *r = &s->regions[a];
            if (access->buffer != operands[o].buffer || access->view != operands[o].view)
                continue;
            char *data = block + r->start + lane * r->stride + skipped * r->unit;
            bool apart = body && access->view == HYC_ELEMENT;
            l->operands[o] = (hyc_operand){!apart || hyc_reads(access->mode) ? data : NULL,
                                           !apart || hyc_writes(access->mode) ? data : NULL};
        }
    }
    l->launch = (hyc_launch){.instance = trial,
                             .op = &l->op,
                             .frame = {.operands = l->operands,
                                       .sizes = s->stand->self->sizes,
                                       .params = trial->params,
                                       .first = s->first + skipped,
                                       .count = share + (lane < longer),
                                       .members = hyc_members_of(trial->algorithm, &l->op)},
                             .worker = lane};
}

/* Failures that come to light late do not say whose they are. */
static hyc_status blame(const hyc_setup *s, hyc_status status) {
    if (hyc_blamed_routine(s->stand->self->algorithm) >= 0)
        return status;
    return hyc_error(status, "routine '%s': %s", s->routine->name, hyc_last_error());
}

static hyc_status run_lane(void *setup, int lane) {
    const hyc_setup *s = setup;
    lane_launch l;
    describe_launch(&l, s, s->stand->block, lane);
    return hyc_invoke(&l.launch, s->attempt->step, s->routine->cpu, NULL);
}

static hyc_status run_on_cpu(const hyc_setup *s, double *seconds) {
    double start = hyc_now();
    hyc_status status = hyc_team_run(s->stand->self->options.threads,
                                     (hyc_tasks){run_lane, (void *)s, s->lanes, false});
    *seconds += hyc_now() - start;
    return status;
}

/* Waits for the GPU, and keeps the message of the first failure. */
static hyc_status drain(const hyc_setup *s, hyc_status status) {
    hyc_status drained = hyc_abandon(s->stand->trial.instance, status);
    return drained == status ? status : blame(s, drained);
}

static hyc_status launch_timed(const hyc_setup *s, hyc_launch *launch, double *seconds) {
    const hyc_backend *backend = launch->instance->backend;
    hyc_gpu *gpu = launch->instance->gpu;
    double taken;
    HYC_PASS(backend->stamp(gpu, HYC_MAIN_QUEUE, 0));
    HYC_PASS(backend->launch(gpu, HYC_MAIN_QUEUE, launch));
    hyc_status status = backend->stamp(gpu, HYC_MAIN_QUEUE, 1);
    if (status == HYC_OK)
        status = backend->elapsed(gpu, 0, 1, &taken);
    if (status != HYC_OK)
        return blame(s, status);
    *seconds += taken;
    return HYC_OK;
}

void hyc_forget_graph(hyc_instance *trial, struct hyc_stand_graph *recorded) {
    if (recorded->graph)
        trial->backend->forget(trial->gpu, recorded->graph);
    recorded->graph = NULL;
}

static hyc_status record(const hyc_setup *s, hyc_launch *launch, struct hyc_stand_graph *recorded) {
    hyc_instance *trial = launch->instance;
    char message[HYC_MESSAGE_BYTES];
    hyc_forget_graph(trial, recorded);
    recorded->epoch = trial->epoch;
    HYC_PASS(trial->backend->record_begin(trial->gpu, false));
    hyc_status launched = trial->backend->launch(trial->gpu, HYC_RECORDER, launch);
    strcpy(message, hyc_last_error());
    hyc_status ended =
        trial->backend->record_end(trial->gpu, launched == HYC_OK ? &recorded->graph : NULL);
    if (launched == HYC_OK && ended == HYC_OK)
        return HYC_OK;
    return hyc_error(HYC_ERROR_VERIFY, "routine '%s' is %%replay, but cannot be recorded: %s",
                     s->routine->name, launched == HYC_OK ? hyc_last_error() : message);
}

static hyc_status upload(const hyc_setup *s) {
    return hyc_transfer(s->stand->trial.instance, s->stand->gpu_block.data, s->stand->block,
                        s->bytes);
}

/* Like the executor, this keeps a graph for later rounds, where what it has frozen may show. A
 * launch that misses its stream runs during recording, so the block is uploaded again after it. */
static hyc_status replay(const hyc_setup *s, hyc_launch *launch) {
    hyc_instance *trial = launch->instance;
    struct hyc_stand_graph *recorded =
        &s->stand->graphs[trial->algorithm->steps[s->attempt->step].target];
    if (!recorded->graph || recorded->epoch != trial->epoch || s->count < s->total) {
        HYC_PASS(drain(s, record(s, launch, recorded)));
        HYC_PASS(upload(s));
    }
    return trial->backend->replay(trial->gpu, recorded->graph, 1);
}

static hyc_status run_on_gpu(const hyc_setup *s, double *seconds) {
    lane_launch l;
    describe_launch(&l, s, s->stand->gpu_block.data, 0);
    HYC_PASS(upload(s));
    bool replayed = s->attempt->replayed && hyc_replays_stubs(&s->stand->self->layout);
    return drain(s, replayed ? replay(s, &l.launch) : launch_timed(s, &l.launch, seconds));
}

hyc_status hyc_run_setup(const hyc_setup *s, double *seconds) {
    bool on_gpu = s->attempt->side == HYC_GPU_SIDE;
    HYC_PASS(hyc_check_cancelled(s->stand->self));
    uintptr_t outer_tag = hyc_start_listening(&s->stand->trial.instance->listener);
    hyc_status status = on_gpu ? run_on_gpu(s, seconds) : run_on_cpu(s, seconds);
    hyc_stop_listening(outer_tag);
    if (status != HYC_OK || !on_gpu)
        return status;
    return hyc_transfer(s->stand->trial.instance, s->stand->block, s->stand->gpu_block.data,
                        s->bytes);
}

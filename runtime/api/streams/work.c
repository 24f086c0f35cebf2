/* What a station does for one call. */
#include "api/streams/parts.h"

/* Gives the station's buffer number `k` the array in which the call has buffer `b`. */
static void set_array(hyc_station *station, int k, const hyc_submission *call, int b,
                      hyc_site site) {
    hyc_arguments *to = &station->arguments;
    if (site == HYC_CALLERS) {
        hyc_copy_array(to, k, &call->arguments, b);
    } else {
        const hyc_allocation none = {}, *own = site < HYC_CALLERS ? &call->own[b][site] : &none;
        /* Its size stands for its number, since it is only ever replaced by a larger one. */
        hyc_set_array(to, k, own->data, (hyc_location){own->memory, .allocation = own->bytes});
    }
}

static void set_section_arguments(hyc_station *station, const hyc_submission *call,
                                  const hyc_site *sites) {
    const hyc_algorithm *algorithm = &station->algorithm;
    const hyc_numbers *callers = &station->ex->flow.callers;
    hyc_arguments *to = &station->arguments;
    memcpy(to->sizes, call->arguments.sizes, algorithm->size_count * sizeof *to->sizes);
    memcpy(to->bytes, call->arguments.bytes, algorithm->buffer_count * sizeof *to->bytes);
    memcpy(to->sum_slices, call->arguments.sum_slices,
           algorithm->buffer_count * sizeof *to->sum_slices);
    to->has_sum_slices = true;
    if (to->params_version != call->arguments.params_version)
        memcpy(station->params, call->params, algorithm->params_bytes);
    to->params_version = call->arguments.params_version;
    for (int k = 0; k < callers->count; k++)
        set_array(station, callers->items[k], call, callers->items[k], sites[callers->items[k]]);
}

/* Says whether there is anything to copy. */
static bool set_copier_arguments(hyc_station *station, const hyc_submission *call,
                                 const hyc_site *sites) {
    const int count = station->algorithm.size_count;
    hyc_arguments *to = &station->arguments;
    bool any = false;
    for (int b = 0; b < count; b++) {
        const size_t bytes = sites[b] == HYC_NO_SITE ? 0 : call->arguments.bytes[b];
        to->sizes[b] = (int64_t)(to->bytes[b] = to->bytes[count + b] = bytes);
        set_array(station, b, call, b, sites[b]);
        set_array(station, count + b, call, b, sites[count + b]);
        any |= bytes > 0;
    }
    return any;
}

static void add_stats(hyc_stats *sum, hyc_stats part) {
    sum->bytes_to_gpu += part.bytes_to_gpu;
    sum->bytes_to_cpu += part.bytes_to_cpu;
    sum->allocations += part.allocations;
}

hyc_status hyc_await_notes(const hyc_stream_state *stream, hyc_submission *call) {
    const hyc_environment *front = &stream->front->env;
    while (call->note_count > 0)
        HYC_RETURN_IF_ERROR(
            front->backend->await_note(front->gpu, call->notes[--call->note_count]));
    return HYC_OK;
}

/* Waits for what the station has left in its queue. A failure there reaches its own call. */
static void catch_up(hyc_station *station) {
    if (!station->is_ahead)
        return;
    const hyc_error_record before = *hyc_thread_error();
    hyc_reenter_gpu(&station->env);
    station->env.backend->drain(station->env.gpu);
    *hyc_thread_error() = before;
    station->is_ahead = false;
}

/* Whether the host only fills the main queue in the next call, and waits for it. */
static bool only_queues(const hyc_executor *ex) {
    const hyc_plan *plan = ex->first_plan;
    bool any = false;
    if (!plan || plan->block->end < ex->algorithm->step_count)
        return false;
    HYC_FOR_OPS(op, plan) {
        if (op->phase != HYC_QUEUED && op->kind != HYC_OP_ENTER && op->kind != HYC_OP_WAIT)
            return false;
        any |= op->kind == HYC_OP_RUN || op->kind == HYC_OP_COPY;
    }
    return any;
}

/* An assertion is known for this call's only if the queue has no later one. */
static bool may_run_ahead(const hyc_station *station) {
    const hyc_line *line = &station->stream->cut;
    const hyc_plan_inputs *in = &station->env.inputs;
    return station + 1 < line->stations + line->count &&
           !(station->section &&
             (in->bodies_assert || in->stubs_assert || station->ex->flow.lists.count > 0));
}

/* The queue follows the call's notes, so its launches need not wait for the earlier stations' work.
 * A station that runs ahead leaves a note in its turn, and its queue never runs dry. */
static hyc_status run_behind_notes(hyc_station *station, hyc_submission *call) {
    hyc_environment *env = &station->env;
    HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
    station->is_ahead = station->is_sampled = true;
    for (int k = 0; k < call->note_count; k++)
        HYC_RETURN_IF_ERROR(env->backend->follow_note(env->gpu, call->notes[k]));
    const bool stays_ahead = station->arguments.enqueued = may_run_ahead(station);
    hyc_status status = hyc_execute(station->ex, &station->arguments);
    station->arguments.enqueued = false;
    if (status == HYC_OK && stays_ahead &&
        (status = env->backend->note_queue(env->gpu, call->notes)) != HYC_OK)
        hyc_spoil_written_state(station->ex);
    HYC_RETURN_IF_ERROR(status);
    call->note_count = station->is_ahead = stays_ahead;
    return HYC_OK;
}

static hyc_status run_after_notes(hyc_station *station, hyc_submission *call) {
    catch_up(station);
    HYC_RETURN_IF_ERROR(hyc_await_notes(station->stream, call));
    const double start = hyc_now();
    const hyc_status status = hyc_execute(station->ex, &station->arguments);
    station->call_seconds = hyc_now() - start;
    return status;
}

static hyc_status run(hyc_station *station, hyc_submission *call) {
    hyc_executor *ex = station->ex;
    ex->outcome = (struct hyc_outcome){};
    if (!hyc_keeps_plans(ex, &station->arguments)) /* new ones may free memory and handles */
        catch_up(station);
    HYC_RETURN_IF_ERROR(hyc_prepare(ex, &station->arguments));
    const hyc_status status = !station->arguments.timed && only_queues(ex)
                                  ? run_behind_notes(station, call)
                                  : run_after_notes(station, call);
    if (status != HYC_OK)
        catch_up(station);
    station->busy_seconds += station->call_seconds;
    return status;
}

static hyc_status execute(hyc_station *station, hyc_submission *call) {
    hyc_executor *ex = station->ex;
    const uint64_t allocations = ex->allocator.allocations;
    HYC_RETURN_IF_ERROR(hyc_sample_call(&station->reporter, &station->arguments.timed));
    hyc_note_layouts(&station->arguments, &ex->flow.callers);
    ex->cancelled = &call->cancelled;
    station->env.options.gpu = call->gpu;
    hyc_annotate(&station->env, station->algorithm.name);
    const hyc_status status = run(station, call);
    hyc_annotate(&station->env, nullptr);
    hyc_leave_gpu(&station->env);
    add_stats(&call->stats,
              (hyc_stats){ex->outcome.bytes_to[HYC_GPU_SIDE], ex->outcome.bytes_to[HYC_CPU_SIDE],
                          .allocations = ex->allocator.allocations - allocations});
    return station->arguments.timed ? hyc_report_call(&station->reporter, status) : status;
}

static hyc_status run_instance(hyc_instance *self, hyc_submission *call) {
    /* hyc_cancel sets the two flags in the other order, so no request is lost. */
    self->env.cancelled = false;
    if (call->cancelled)
        return hyc_cancellation();
    hyc_adopt_params(self, call->params);
    self->submitted = &call->arguments;
    const hyc_status status = hyc_make_call(self, call->structures[0], call->structures[1]);
    self->submitted = nullptr;
    hyc_leave_gpu(&self->env);
    add_stats(&call->stats, self->stats);
    return status;
}

hyc_status hyc_work_on(hyc_station *station, hyc_submission *call) {
    hyc_stream_state *stream = station->stream;
    if (!station->ex) {
        HYC_RETURN_IF_ERROR(hyc_await_notes(stream, call));
        return run_instance(stream->instance, call);
    }
    if (call->cancelled)
        return hyc_cancellation();
    const hyc_line *line = &stream->cut;
    const hyc_site *sites = call->sites[station - line->stations];
    if (station->section)
        set_section_arguments(station, call, sites);
    else if (!set_copier_arguments(station, call, sites))
        return station + 1 < line->stations + line->count ? HYC_OK : hyc_await_notes(stream, call);
    return execute(station, call);
}

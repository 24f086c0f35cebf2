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

static hyc_status execute(hyc_station *station, hyc_submission *call) {
    hyc_executor *ex = station->ex;
    const uint64_t allocations = ex->allocator.allocations;
    HYC_RETURN_IF_ERROR(hyc_sample_call(&station->reporter, &station->arguments.timed));
    hyc_note_layouts(&station->arguments, &ex->flow.callers);
    ex->cancelled = &call->cancelled;
    station->env.options.gpu = call->gpu;
    hyc_annotate(&station->env, station->algorithm.name);
    const hyc_status status = hyc_execute(ex, &station->arguments);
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
    const hyc_environment *front = &stream->front->env;
    for (; call->note_count > 0; call->note_count--)
        HYC_RETURN_IF_ERROR(
            front->backend->await_note(front->gpu, call->notes[call->note_count - 1]));
    if (!station->ex)
        return run_instance(stream->instance, call);
    if (call->cancelled)
        return hyc_cancellation();
    const hyc_site *sites = call->sites[station - stream->cut.stations];
    if (station->section)
        set_section_arguments(station, call, sites);
    else if (!set_copier_arguments(station, call, sites))
        return HYC_OK;
    return execute(station, call);
}

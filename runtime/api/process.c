/* The functions that make a call, and those that ask about the latest. */
#include "api/instance.h"
#include "tools/auto/auto.h"
#include "tools/tune/tuner.h"
#include "tools/verify/verify.h"

#include <errno.h>
#include <stdatomic.h>

static hyc_status bind_and_run(hyc_instance *self, const void *in, const void *out) {
    hyc_subject *subject = &self->subject;
    HYC_RETURN_IF_ERROR(hyc_bind(self, in, out));
    HYC_RETURN_IF_ERROR(hyc_sample_call(&self->reporter, &subject->arguments.timed));
    hyc_status status = subject->has_auto ? hyc_run_and_learn(subject)
                                          : hyc_execute(subject->ex, &subject->arguments);
    if (status == HYC_OK)
        hyc_note_state_shapes(self);
    self->stats.bytes_to_gpu = subject->ex->outcome.bytes_to[HYC_GPU_SIDE];
    self->stats.bytes_to_cpu = subject->ex->outcome.bytes_to[HYC_CPU_SIDE];
    return subject->arguments.timed ? hyc_report_call(&self->reporter, status) : status;
}

static hyc_status call(hyc_instance *self, const void *in, const void *out) {
    const hyc_allocator *allocator = &self->subject.ex->allocator;
    double start = hyc_now();
    uint64_t allocations = allocator->allocations;
    self->stats = (hyc_stats){};
    hyc_annotate(&self->env, self->env.algorithm->name);
    hyc_status status = bind_and_run(self, in, out);
    hyc_annotate(&self->env, nullptr);
    self->stats.allocations = allocator->allocations - allocations;
    self->stats.seconds = hyc_now() - start;
    return status;
}

hyc_status hyc_occupy(hyc_instance *self) {
    HYC_RETURN_IF_ERROR(hyc_check_instance(self));
    if (atomic_exchange_explicit(&self->in_call, true, memory_order_acquire))
        return hyc_error(HYC_ERROR_ARGUMENT, "the instance is already in a call");
    return HYC_OK;
}

hyc_status hyc_release_instance(hyc_instance *self, hyc_status status) {
    atomic_store_explicit(&self->in_call, false, memory_order_release);
    return status;
}

static hyc_status end_earlier_calls(hyc_instance *self) {
    if (self->stream) {
        hyc_settle_stream(self->stream);
        HYC_RETURN_IF_ERROR(hyc_collect_failures(self->stream));
    }
    return self->has_enqueued ? hyc_await_enqueued(self) : HYC_OK;
}

/* A request to cancel that came while no call was under way has no effect. */
static hyc_status begin(hyc_instance *self) {
    HYC_RETURN_IF_ERROR(hyc_occupy(self));
    const hyc_status earlier = end_earlier_calls(self);
    if (earlier != HYC_OK)
        return hyc_release_instance(self, earlier);
    if (self->env.cancelled)
        self->env.cancelled = false;
    return HYC_OK;
}

static hyc_status end(hyc_instance *self, hyc_status status) {
    hyc_leave_gpu(&self->env);
    return hyc_release_instance(self, status);
}

static hyc_status verify_and_call(hyc_instance *self, const void *in, const void *out,
                                  const hyc_verify_options *options) {
    HYC_RETURN_IF_ERROR(hyc_bind(self, in, out));
    HYC_RETURN_IF_ERROR(hyc_verify_subject(&self->subject, options));
    hyc_leave_gpu(&self->env);
    self->subject.ex->intercept = hyc_watch_routine;
    const hyc_status status = call(self, in, out);
    self->subject.ex->intercept = nullptr;
    return status;
}

static hyc_status tune_and_call(hyc_instance *self, const void *in, const void *out,
                                const hyc_tune_options *options) {
    HYC_RETURN_IF_ERROR(hyc_bind(self, in, out));
    HYC_RETURN_IF_ERROR(hyc_tune_subject(&self->subject, options));
    hyc_leave_gpu(&self->env);
    if (self->stream)
        hyc_drop_stations(self->stream);
    return call(self, in, out);
}

hyc_status hyc_make_call(hyc_instance *self, const void *in, const void *out) {
    return self->verifies ? verify_and_call(self, in, out, nullptr) : call(self, in, out);
}

hyc_status hyc_process(hyc_instance *self, const void *in, const void *out) {
    HYC_RETURN_IF_ERROR(begin(self));
    return end(self, hyc_make_call(self, in, out));
}

hyc_status hyc_verify(hyc_instance *self, const void *in, const void *out,
                      const hyc_verify_options *options) {
    HYC_RETURN_IF_ERROR(begin(self));
    return end(self, verify_and_call(self, in, out, options));
}

hyc_status hyc_tune(hyc_instance *self, const void *in, const void *out,
                    const hyc_tune_options *options) {
    HYC_RETURN_IF_ERROR(begin(self));
    return end(self, tune_and_call(self, in, out, options));
}

void hyc_cancel(hyc_instance *self) {
    if (!self)
        return;
    if (self->stream)
        hyc_cancel_stream(self->stream);
    self->env.cancelled = true;
}

static uint64_t held(const hyc_instance *self, hyc_memory memory) {
    return self->subject.ex->allocator.held[memory] +
           (self->env.copier ? self->env.copier->allocator.held[memory] : 0) +
           (self->stream ? hyc_held_by_stream(self->stream, memory) : 0);
}

hyc_stats hyc_get_stats(const hyc_instance *self) {
    if (!self || (self->stream && hyc_settle(self) != HYC_OK))
        return (hyc_stats){};
    hyc_stats stats = self->stats;
    stats.host_memory = held(self, HYC_PLAIN);
    stats.pinned_memory = held(self, HYC_PINNED);
    stats.gpu_memory = held(self, HYC_ON_GPU);
    return stats;
}

hyc_status hyc_report(hyc_instance *self, FILE *file) {
    HYC_RETURN_IF_ERROR(hyc_settle(self));
    if (!file)
        return hyc_error(HYC_ERROR_ARGUMENT, "the report's file is NULL");
    if (!self->stream || !hyc_report_stream(file, self->stream) || self->subject.ex->calls > 0)
        hyc_print_report(file, self->subject.ex);
    hyc_restart_sampling(&self->reporter); /* whoever asks once will ask again */
    if (fflush(file) != 0)
        return hyc_error(HYC_ERROR_FILE, "cannot write the report: %s", strerror(errno));
    return HYC_OK;
}

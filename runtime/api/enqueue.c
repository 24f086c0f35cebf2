/* Calls that go onto a stream of the caller's, and that the host does not wait for. */
#include "api/instance.h"

static hyc_status check_order(const hyc_subject *subject) {
    const hyc_algorithm *algorithm = subject->algorithm;
    for (const hyc_step *step = algorithm->steps; step < algorithm->steps + algorithm->step_count;
         step++) {
        if (hyc_tests_flag(step))
            return hyc_error(HYC_ERROR_POLICY, "cannot enqueue: the host must read the flag '%s'",
                             algorithm->buffers[step->target].name);
        if (step->kind == HYC_RUN && subject->policy[step->target] == HYC_CPU)
            return hyc_error(HYC_ERROR_POLICY, "cannot enqueue: routine '%s' is on the CPU",
                             algorithm->routines[step->target].name);
    }
    return HYC_OK;
}

/* For good, since `auto` would free what a captured graph uses if it moved them back. */
static void put_auto_on_gpu(hyc_subject *subject) {
    for (int r = 0; subject->has_auto && r < subject->algorithm->routine_count; r++) {
        if (subject->policy[r] == HYC_AUTO) {
            subject->policy[r] = HYC_GPU;
            subject->arguments.sides[r] = HYC_GPU_SIDE;
        }
    }
    subject->has_auto = false;
}

static hyc_status check_arrays(const hyc_subject *subject) {
    const hyc_numbers *callers = &subject->ex->flow.callers;
    for (const int *b = callers->items; b < callers->items + callers->count; b++)
        if (subject->arguments.bytes[*b] > 0 && subject->arguments.memory[*b] != HYC_ON_GPU)
            return hyc_error(HYC_ERROR_ARGUMENT, "cannot enqueue: buffer '%s' is not on the GPU",
                             subject->algorithm->buffers[*b].name);
    return HYC_OK;
}

static bool is_on_host_alone(const hyc_executor *ex, int buffer) {
    return ex->state_at[buffer].written && ex->state_at[buffer].area[HYC_GPU_SIDE] == HYC_NOWHERE;
}

static hyc_status refuse_capture(const hyc_executor *ex, int buffer) {
    return hyc_error(HYC_ERROR_STATE,
                     "cannot capture: state '%s' is not on the GPU yet; make one plain call first",
                     ex->stated->buffers[buffer].name);
}

/* State that was written from the host goes over first, which is the only wait. */
static hyc_status borrow_stream(hyc_subject *subject, hyc_stream stream, bool *captured) {
    hyc_executor *ex = subject->ex;
    hyc_environment *env = ex->env;
    HYC_RETURN_IF_ERROR(env->backend->borrow(env->gpu, stream, captured));
    for (const int *b = ex->flow.states.items; b < ex->flow.states.items + ex->flow.states.count;
         b++) {
        if (!is_on_host_alone(ex, *b))
            continue;
        HYC_RETURN_IF_ERROR(env->backend->give_back(env->gpu));
        HYC_RETURN_IF_ERROR(*captured ? refuse_capture(ex, *b)
                                      : hyc_upload_state(ex, *b, subject->arguments.bytes[*b]));
        HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
        HYC_RETURN_IF_ERROR(env->backend->borrow(env->gpu, stream, captured));
    }
    return HYC_OK;
}

/* A call that first writes some state begins by clearing it, and so would each replay. */
static hyc_status capture(hyc_subject *subject) {
    hyc_executor *ex = subject->ex;
    const hyc_numbers *states = &ex->flow.states;
    if (ex->env->inputs.stubs_assert)
        return hyc_error(
            HYC_ERROR_POLICY,
            "cannot capture: some hand-written kernel of the program has an assertion");
    const int count = states->count;
    bool was_written[count + 1];
    for (int k = 0; k < count; k++)
        was_written[k] = ex->state_at[states->items[k]].written;
    hyc_status status = hyc_execute(ex, &subject->arguments);
    for (int k = 0; k < count; k++) {
        if (ex->state_at[states->items[k]].written && !was_written[k]) {
            ex->state_at[states->items[k]] = HYC_UNWRITTEN;
            ex->first_plan = nullptr;
            status = refuse_capture(ex, states->items[k]);
        }
    }
    ex->is_captured |= status == HYC_OK;
    return status;
}

static hyc_status enqueue(hyc_instance *self, const void *in, const void *out, hyc_stream stream) {
    hyc_subject *subject = &self->subject;
    hyc_environment *env = &self->env;
    HYC_RETURN_IF_ERROR(check_order(subject));
    HYC_RETURN_IF_ERROR(hyc_bind(self, in, out));
    HYC_RETURN_IF_ERROR(check_arrays(subject));
    HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
    put_auto_on_gpu(subject);
    bool captured;
    HYC_RETURN_IF_ERROR(borrow_stream(subject, stream, &captured));
    self->has_enqueued = true;
    const hyc_status status =
        captured ? capture(subject) : hyc_execute(subject->ex, &subject->arguments);
    const hyc_status given_back = env->backend->give_back(env->gpu);
    if (status == HYC_OK)
        hyc_note_state_shapes(self);
    return status == HYC_OK ? given_back : status;
}

hyc_status hyc_enqueue_call(hyc_instance *self, const void *in, const void *out,
                            hyc_stream stream) {
    HYC_RETURN_IF_ERROR(hyc_occupy(self));
    if (self->stream)
        hyc_settle_stream(self->stream);
    if (self->env.cancelled)
        self->env.cancelled = false;
    self->subject.arguments.timed = false;
    self->subject.arguments.enqueued = true;
    const hyc_status status = enqueue(self, in, out, stream);
    self->subject.arguments.enqueued = false;
    hyc_leave_gpu(&self->env);
    return hyc_release_instance(self, status);
}

hyc_status hyc_await_enqueued(hyc_instance *self) {
    /* The caller may have replayed a graph at any time. */
    self->has_enqueued = self->subject.ex->is_captured;
    const hyc_status status = hyc_reclaim(self->subject.ex);
    hyc_leave_gpu(&self->env);
    return status == HYC_OK ? HYC_OK : hyc_prefix_error(status, "an enqueued call");
}

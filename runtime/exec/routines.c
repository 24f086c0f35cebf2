/* Calling a routine, and what it may ask of the runtime meanwhile. */
#include "exec/history.h"
#include "exec/shares.h"
#include "plan/sizes.h"

#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct context {
    hyc_call call; /* first, so that a routine's pointer leads here */
    hyc_executor *ex;
    hyc_side side;
    int lane, routine, loans, threads;
    const hyc_step *step;
    atomic_flag lending;      /* the routine's own threads may borrow too */
    struct hyc_kept unstored; /* a handle that there was no memory to keep */
    hyc_failure failure;      /* it counts even if the routine goes on to return HYC_OK */
} context;

static hyc_status note_failure(context *c, hyc_status status) {
    return hyc_note_failure(&c->failure, status);
}

static void release(struct hyc_kept *kept) {
    if (kept->handle && kept->release)
        kept->release(kept->handle);
    *kept = (struct hyc_kept){};
}

hyc_status hyc_blame(const hyc_algorithm *algorithm, int routine, hyc_status status) {
    hyc_thread_error()->routine = routine;
    return hyc_prefix_error(status, "routine '%s'", algorithm->routines[routine].name);
}

/* A sweep gets its rounds, and its input fields at the start of its range. */
static hyc_status run_pass(const hyc_executor *ex, const hyc_pass *pass, hyc_function *function,
                           hyc_frame frame, hyc_call *call) {
    const hyc_sweep *sweep = pass->sweep;
    hyc_operand operands[sweep->operand_count];
    int64_t sizes[ex->stated->size_count], replaced[ex->stated->size_count];
    frame.rounds = (int)frame.sizes[pass->rounds];
    frame.operands = memcpy(operands, frame.operands, sizeof operands);
    for (int k = 0; k < sweep->first_array; k++) {
        size_t row =
            ex->arguments.bytes[sweep->operands[k].buffer] / frame.sizes[sweep->extents[0]];
        operands[k].from = operands[k].to = (char *)operands[k].from + frame.first * row;
    }
    if (pass->first_round >= 0) {
        memcpy(sizes, frame.sizes, sizeof sizes);
        sizes[pass->round] = frame.sizes[pass->first_round];
        frame.sizes = sizes;
    }
    const hyc_routine *first = hyc_routine_of(ex->stated, hyc_first_run_of(ex->stated, sweep));
    if (first->replacement_count) {
        hyc_replace_sizes(ex->stated, first, frame.sizes, replaced);
        frame.sizes = replaced;
    }
    return function(&frame, call);
}

/* A slice of a nest is already one thread's share. */
static int threads_for(const hyc_launch *launch, const hyc_routine *routine) {
    const bool is_share = launch->frame.own_lists && routine->flags & HYC_NEST;
    return launch->op->run.side == HYC_CPU_SIDE && !is_share ? launch->ex->cache.inputs.threads : 1;
}

static hyc_status invoke(const hyc_launch *launch, int step, hyc_function *function,
                         hyc_stream stream) {
    hyc_executor *ex = launch->ex;
    hyc_environment *env = ex->env;
    const hyc_op *op = launch->op;
    int r = ex->algorithm->steps[step].target;
    const hyc_routine *routine = hyc_routine_at(ex->algorithm, step);
    /* Member by member: GCC would clear the whole with an instruction that stalls after a launch.
     */
    context c;
    c.call = (hyc_call){.stream = stream, .user = env->options.user, .trial = ex->trial};
    c.ex = ex;
    c.side = op->run.side;
    c.lane = launch->lane;
    c.routine = r;
    c.threads = threads_for(launch, routine);
    c.step = &ex->algorithm->steps[step];
    c.loans = 0;
    atomic_flag_clear_explicit(&c.lending, memory_order_relaxed);
    atomic_init(&c.failure.status, HYC_OK);
    c.failure.report = op->run.side == HYC_GPU_SIDE ? &env->gpu->mailbox->report : nullptr;
    c.unstored = (struct hyc_kept){};
    if (routine->flags & HYC_OVER) {
        c.call.first = launch->frame.first;
        c.call.total = hyc_index_count(ex->arguments.sizes, routine);
    }
    unsigned errors = hyc_error_count();
    bool stub = !op->run.chain && !(op->run.side == HYC_CPU_SIDE && routine->flags & HYC_CPU_BODY);
    if (stub)
        env->listener.stubs_running++;
    hyc_failure *outer = hyc_thread_failure;
    hyc_thread_failure = &c.failure;
    hyc_annotate(env, routine->name);
    const hyc_pass *pass = hyc_pass_of(ex->cache.rewriting, r);
    hyc_status status = pass ? run_pass(ex, pass, function, launch->frame, &c.call)
                        : stub && ex->intercept ? ex->intercept(launch, function, &c.call)
                                                : function(&launch->frame, &c.call);
    hyc_annotate(env, nullptr);
    hyc_thread_failure = outer;
    if (stub)
        env->listener.stubs_running--;
    if (env->listener.failure.status != HYC_OK)
        note_failure(&c, hyc_error(HYC_ERROR_ROUTINE, "%s", env->listener.failure.message));
    release(&c.unstored);
    if (pass)
        r = c.failure.status != HYC_OK && c.failure.routine >= 0
                ? c.failure.routine
                : hyc_first_routine_of(ex->stated, pass->sweep);
    else if (op->run.chain && function == op->run.chain->cpu)
        r = ex->algorithm->steps[step + op->run.steps - 1].target; /* only the last can fail */
    if (c.failure.status != HYC_OK)
        return hyc_blame(ex->algorithm, r, hyc_error(c.failure.status, "%s", c.failure.message));
    if (status == HYC_OK || hyc_error_count() != errors)
        return status == HYC_OK ? HYC_OK : hyc_blame(ex->algorithm, r, status);
    hyc_set_error("routine '%s' returned status %d", routine->name, (int)status);
    hyc_thread_error()->routine = r;
    return status;
}

hyc_status hyc_invoke_as_given(const hyc_launch *launch, int step, hyc_function *function,
                               hyc_stream stream) {
    const hyc_routine *routine = hyc_routine_at(launch->ex->algorithm, step);
    if (!routine->replacement_count)
        return invoke(launch, step, function, stream);
    int64_t sizes[launch->ex->stated->size_count];
    hyc_replace_sizes(launch->ex->stated, routine, launch->frame.sizes, sizes);
    hyc_launch replaced = *launch;
    replaced.frame.sizes = sizes;
    return invoke(&replaced, step, function, stream);
}

hyc_status hyc_invoke(const hyc_launch *launch, int step, hyc_function *function,
                      hyc_stream stream) {
    return (launch->ex->flow.lists.count > 0 ? hyc_invoke_with_lists
                                             : hyc_invoke_as_given)(launch, step, function, stream);
}

hyc_status hyc_fail(hyc_call *call, const char *format, ...) {
    char message[HYC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return note_failure((context *)call, hyc_error(HYC_ERROR_ROUTINE, "%s", message));
}

hyc_status hyc_unimplemented(hyc_call *call, const char *file) {
    return note_failure((context *)call, hyc_error(HYC_ERROR_UNIMPLEMENTED,
                                                   "unimplemented: fill in its stub in %s", file));
}

static hyc_worker *worker_of(const context *c) {
    return &c->ex->workers[c->side][c->lane];
}

/* A routine's k-th request gets the worker's k-th loan, so a repeated call allocates nothing. */
static hyc_status lend(context *c, size_t bytes) {
    hyc_worker *worker = worker_of(c);
    if (c->loans == worker->loan_count) {
        hyc_allocation *loans = realloc(worker->loans, (c->loans + 1) * sizeof *loans);
        if (!loans)
            return hyc_no_memory();
        worker->loans = loans;
        loans[worker->loan_count++] = (hyc_allocation){};
    }
    hyc_allocation *loan = &worker->loans[c->loans];
    /* What the CPU's function for a body borrows on the simulated device, a kernel would not. */
    bool stands_in = c->ex->cache.inputs.simulated &&
                     c->ex->algorithm->routines[c->routine].flags & HYC_GPU_BODY;
    hyc_memory memory = c->side == HYC_GPU_SIDE && !stands_in ? HYC_ON_GPU : HYC_PLAIN;
    if (loan->data && loan->bytes >= bytes && (stands_in || loan->memory == memory))
        return HYC_OK;
    hyc_free(&c->ex->allocator, loan);
    c->ex->epoch++;
    return hyc_allocate(&c->ex->allocator, memory, bytes, loan);
}

void *hyc_scratch(hyc_call *call, size_t bytes) {
    context *c = (context *)call;
    while (atomic_flag_test_and_set(&c->lending))
        sched_yield();
    hyc_status status = lend(c, bytes);
    void *data = status == HYC_OK ? worker_of(c)->loans[c->loans++].data : nullptr;
    atomic_flag_clear(&c->lending);
    if (!data)
        note_failure(c, hyc_prefix_error(status, "hyc_scratch"));
    return data;
}

/* Each variant keeps a handle of its own, since that may depend on its shapes. */
static int handle_number(const context *c) {
    return hyc_form_number(c->ex->stated, c->step);
}

void hyc_keep(hyc_call *call, void *handle, void (*releaser)(void *)) {
    context *c = (context *)call;
    struct hyc_kept fresh = {handle, releaser}, **kept = &c->ex->kept[c->side][c->lane];
    if (!*kept && !(*kept = calloc(hyc_form_count(c->ex->stated), sizeof **kept))) {
        /* The routine may still use the handle, so it is released once the routine has returned. */
        c->unstored = fresh;
        note_failure(c, hyc_no_memory());
        return;
    }
    if ((*kept)[handle_number(c)].handle != handle) {
        release(&(*kept)[handle_number(c)]);
        c->ex->epoch++;
    }
    (*kept)[handle_number(c)] = fresh;
}

int hyc_thread_count(const hyc_call *call) {
    return ((const context *)call)->threads;
}

const hyc_limits *hyc_limits_of(const hyc_call *call) {
    return &((const context *)call)->ex->cache.inputs.limits;
}

bool hyc_stops_soon(const hyc_call *call) {
    return ((const context *)call)->ex->cache.inputs.options.stops_soon;
}

bool hyc_has_stopped(hyc_call *call) {
    context *c = (context *)call;
    const hyc_status status = hyc_check_cancelled(c->ex);
    return status != HYC_OK && note_failure(c, status) != HYC_OK;
}

typedef struct routine_tasks {
    context *c;
    void (*run)(void *context, int task);
    void *context;
    bool timed;
    _Atomic int64_t nanoseconds;
} routine_tasks;

static hyc_status run_task(void *tasks, int task) {
    routine_tasks *t = tasks;
    HYC_RETURN_IF_ERROR(hyc_check_cancelled(t->c->ex));
    hyc_failure *outer = hyc_thread_failure;
    hyc_thread_failure = &t->c->failure;
    const double start = t->timed ? hyc_now() : 0;
    if (t->c->failure.status == HYC_OK)
        t->run(t->context, task);
    if (t->timed)
        t->nanoseconds += (int64_t)(1e9 * (hyc_now() - start));
    hyc_thread_failure = outer;
    return HYC_OK;
}

static hyc_status run_tasks(routine_tasks *tasks, int count, int threads) {
    HYC_RETURN_IF_ERROR(hyc_team_run(threads, (hyc_tasks){run_task, tasks, count, false}));
    return tasks->c->failure.status;
}

hyc_status hyc_run_tasks(hyc_call *call, int count, void (*run)(void *, int), void *shared) {
    return run_tasks(&(routine_tasks){(context *)call, run, .context = shared}, count,
                     hyc_thread_count(call));
}

bool hyc_may_loop(const hyc_call *call) {
    const context *c = (const context *)call;
    return c->ex->algorithm->routines[c->routine].flags & HYC_MAY_LOOP;
}

hyc_status hyc_run_measured_tasks(hyc_call *call, int count, void (*run)(void *, int),
                                  void *shared) {
    context *c = (context *)call;
    const hyc_plan_inputs *in = &c->ex->cache.inputs;
    hyc_stage_cost *cost = &c->ex->history->nests[hyc_form_number(c->ex->algorithm, c->step)];
    const bool alone = hyc_runs_alone(cost, &in->limits);
    routine_tasks tasks = {c, run, shared, .timed = !alone && hyc_times_team(cost)};
    const double start = hyc_now();
    HYC_RETURN_IF_ERROR(run_tasks(&tasks, count, alone ? 1 : hyc_thread_count(call)));
    const double seconds = alone ? hyc_now() - start : 1e-9 * (double)tasks.nanoseconds;
    if (alone || tasks.timed)
        hyc_learn_cost(cost, hyc_seconds_under(&in->knobs, seconds), alone);
    cost->runs++;
    return HYC_OK;
}

void *hyc_kept(hyc_call *call) {
    const context *c = (const context *)call;
    const struct hyc_kept *kept = c->ex->kept[c->side][c->lane];
    return kept ? kept[handle_number(c)].handle : nullptr;
}

void hyc_release_kept(hyc_executor *ex) {
    for (int side = 0; side < 2; side++) {
        for (int w = 0; w < hyc_worker_count(ex, side); w++) {
            struct hyc_kept *kept = ex->kept[side][w];
            if (kept && side == HYC_GPU_SIDE)
                hyc_reenter_gpu(ex->env); /* a library frees its handle on the current GPU */
            for (int r = 0; kept && r < hyc_form_count(ex->stated); r++)
                release(&kept[r]);
            free(kept);
            ex->kept[side][w] = nullptr;
        }
    }
    ex->epoch++;
}

void hyc_free_workers(hyc_executor *ex) {
    for (int side = 0; side < 2; side++) {
        for (int w = 0; w < hyc_worker_count(ex, side); w++) {
            hyc_worker *worker = &ex->workers[side][w];
            while (worker->loan_count > 0)
                hyc_free(&ex->allocator, &worker->loans[--worker->loan_count]);
            free(worker->loans);
        }
    }
}

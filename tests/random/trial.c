#include "tests/random/trial.h"

#include "api/instance.h"
#include "tests/random/draw_sizes.h"
#include "tests/random/lists.h"
#include "tests/random/stubs.h"
#include "tests/random/views.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct trial {
    const spec *spec;
    arrays *arrays;
    dice *dice;
    FILE *story;
    const char *fault; /* the first */
    int large_percent, striding_percent;

    hyc_instance *instance;
    hyc_options options;
    hyc_device policy[MAX_ROUTINES];
    memory_kind kinds[MAX_BUFFERS];
    witness witness;
    reference reference;
    bool streams;       /* the cap is a fraction of the first call's data */
    bool is_automatic;  /* the runtime places some routine */
    bool is_forgetful;  /* it keeps next to no plans */
    bool bytes_unknown; /* the reference has lost track of where the state is */
    int repeats;  /* how many calls in a row have had these sizes, kinds of memory and policy */
    uint64_t ran; /* the routines that those calls have run */
} trial;

#define EXPECT(self, condition, ...)                                                               \
    ((self)->fault = (self)->fault || (condition) ? (self)->fault : text(__VA_ARGS__))
#define EXPECT_OK(self, call) EXPECT(self, (call) == HYC_OK, "%s: %s", #call, hyc_last_error())

static side side_of(memory_kind kind) {
    return kind == GPU_MEMORY ? DEVICE : HOST;
}

/* The first, or empty. */
static char broken_invariant[HYC_MESSAGE_BYTES];

tally trial_tally;
int submitting_percent, strided_percent;

static void count_passes(const hyc_plan_cache *cache, const hyc_plan *plan) {
    for (int k = 0, stage_end = -1; k < plan->op_count; k++) {
        const hyc_op *op = &plan->ops[k];
        if (op->kind == HYC_OP_STAGE)
            stage_end = k + op->stage.ops;
        if (op->kind == HYC_OP_RUN &&
            hyc_routine_at(cache->inputs.algorithm, op->step)->flags & HYC_SWEEP) {
            trial_tally.passes[op->run.side]++;
            trial_tally.sliced_passes += k <= stage_end;
        }
    }
}

static void check_plan(const hyc_plan_cache *cache, const hyc_plan *plan) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    count_passes(cache, plan);
    if (!*broken_invariant && hyc_check_plan(cache, plan) != HYC_OK)
        snprintf(broken_invariant, sizeof broken_invariant, "%s", hyc_last_error());
    pthread_mutex_unlock(&lock);
}

/* Times that keep changing, so that `auto` moves and rehearses often. */
static double erratic_cost(const hyc_side *, double guessed) {
    static unsigned runs;
    return guessed * (1 + 40 * (++runs * 7 % 5));
}

static void choose_options(trial *self) {
    hyc_testing.call_cost = erratic_cost;
    *broken_invariant = 0;
    hyc_testing.inspect = check_plan;
    dice *dice = self->dice;
    unsigned some = (unsigned)roll(dice) & HYC_ALL_OPTS;
    hyc_testing.disabled = ONE_OF(dice, 0, 0, 0, some, some, some & -some, HYC_ALL_OPTS);
    hyc_testing.tiny = chance(dice, 65);
    hyc_testing.forgetful = self->is_forgetful = chance(dice, 10);
    self->options.user = &self->witness;
    self->options.threads = ONE_OF(dice, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 3, 5);
    self->options.gpu_memory = chance(dice, 15) ? (size_t)1024 << below(dice, 10) : 0;
    if (self->streams)
        self->options.gpu_memory =
            4096 + total_bytes(self->spec, &self->reference.sizes) * between(dice, 10, 70) / 100;
    hyc_testing.sweep_depth = chance(dice, 25) ? between(dice, 1, 5) : 0;
    self->options.timing = chance(dice, 15);
    self->options.depth = below(dice, 6);
    char seed[16];
    snprintf(seed, sizeof seed, "%d", below(dice, 1000000));
    setenv("HYCUDA_SIM_SEED", seed, 1);
    fprintf(self->story,
            "disabled %#x, tiny %d, depth %d, forgetful %d, threads %d, cap %zu, timing %d, sim "
            "seed %s\n",
            hyc_testing.disabled, hyc_testing.tiny, hyc_testing.sweep_depth, hyc_testing.forgetful,
            self->options.threads, self->options.gpu_memory, self->options.timing, seed);
}

static void choose_policy(trial *self) {
    dice *dice = self->dice;
    int on_gpu = ONE_OF(dice, 100, 100, 100, 90, 70, 50, 50, 20, 0);
    if (family_of(self->spec) == STENCILS && chance(dice, 50)) /* a sweep needs one device */
        on_gpu = self->streams ? 100 : ONE_OF(dice, 0, 100);
    int automatic = chance(dice, 4) ? 70 : 0, left_alone = chance(dice, 10) ? 70 : 0;
    self->is_automatic = false;
    self->repeats = 0;
    fprintf(self->story, "policy ");
    for (int r = 0; r < self->spec->routine_count; r++) {
        const routine *routine = &self->spec->routines[r];
        hyc_device device = chance(dice, left_alone)                     ? HYC_DEFAULT
                            : chance(dice, automatic)                    ? HYC_AUTO
                            : chance(dice, on_gpu) && !routine->cpu_only ? HYC_GPU
                                                                         : HYC_CPU;
        bool gpu = device == HYC_DEFAULT ? routine->spec_says_gpu : device == HYC_GPU;
        self->policy[r] = device;
        self->reference.placement[r] = gpu ? DEVICE : HOST;
        self->is_automatic |= device == HYC_AUTO;
        fputc("dcga"[device], self->story);
    }
    fputc('\n', self->story);
}

static void choose_kinds(trial *self) {
    int common = ONE_OF(self->dice, PLAIN_MEMORY, PLAIN_MEMORY, PINNED_MEMORY, GPU_MEMORY, -1, -1);
    for (int b = 0; b < self->spec->buffer_count; b++)
        self->kinds[b] = common < 0 ? below(self->dice, MEMORY_KINDS) : common;
    self->repeats = 0;
}

static void choose_sizes(trial *self) {
    sizes *sizes = &self->reference.sizes;
    grid grid = chance(self->dice, self->large_percent) ? LARGE_GRID
                : self->streams                         ? TALL_GRID
                                                        : ANY_GRID;
    if (family_of(self->spec) == GENERAL)
        draw_general_sizes(self->dice, self->spec, sizes);
    else
        draw_grid_sizes(self->dice, self->spec, grid, sizes);
    fprintf(self->story, "n %" PRId64 ", m %" PRId64 ", width %d\n", sizes->n, sizes->m,
            sizes->params.width);
    self->repeats = 0;
}

static void reset_state(trial *self) {
    fprintf(self->story, "reset\n");
    EXPECT_OK(self, hyc_reset(self->instance));
    for (int b = 0; b < self->spec->buffer_count; b++)
        if (self->spec->buffers[b].role == STATE)
            clear_contents(&self->reference, b);
    self->repeats = 0;
    self->bytes_unknown = false;
}

static void get_shape(const trial *self, int b, size_t *extents) {
    const shape *shape = &self->spec->buffers[b].shape;
    for (int k = 0; k < shape->rank; k++)
        extents[k] = value_of(shape->extents[k], &self->reference.sizes);
}

static void compare_arrays(trial *self) {
    const char *difference = find_difference(self->arrays, self->spec);
    EXPECT(self, !difference, "%s", difference);
}

/* Writes a state buffer, or reads and checks it. If `may_be_spoiled`, returns whether it is. */
static bool touch_state(trial *self, int b, bool writes, bool may_be_spoiled) {
    arrays *arrays = self->arrays;
    memory_kind kind = below(self->dice, MEMORY_KINDS);
    size_t shape[MAX_RANK];
    get_shape(self, b, shape);
    fprintf(self->story, "%s b%d, %s memory\n", writes ? "write" : "read", b, memory_names[kind]);
    clear_arrays(arrays, self->dice);
    add_array(arrays, self->dice, b, &self->spec->buffers[b], &self->reference.sizes, kind);
    publish_arrays(arrays);
    if (writes) {
        hyc_status writing = hyc_write_state(self->instance, b, address_of(arrays, b), shape);
        if (writing == HYC_ERROR_MEMORY && self->options.gpu_memory)
            writing = hyc_write_state(self->instance, b, image_of(arrays, b), shape);
        EXPECT_OK(self, writing);
        set_contents(&self->reference, b, image_of(arrays, b), side_of(kind));
        self->repeats = 0;
    } else {
        hyc_status reading = hyc_read_state(self->instance, b, address_of(arrays, b), shape);
        if (reading == HYC_ERROR_STATE && may_be_spoiled)
            return true;
        EXPECT_OK(self, reading);
        memcpy(image_of(arrays, b), self->reference.buffers[b].data, arrays->of[b].bytes);
    }
    collect_arrays(arrays);
    compare_arrays(self);
    return false;
}

static void touch_some_state(trial *self, int percent, bool writes) {
    for (int b = 0; b < self->spec->buffer_count && !self->fault; b++)
        if (self->spec->buffers[b].role == STATE && chance(self->dice, percent))
            touch_state(self, b, writes, false);
}

/* After a failed call, state is as it was before, or is refused until it is written. */
static void recover(trial *self) {
    for (int b = 0; b < self->spec->buffer_count && !self->fault; b++)
        if (self->spec->buffers[b].role == STATE && touch_state(self, b, false, true))
            touch_state(self, b, true, false);
    self->reference.log = self->witness.log;
    self->repeats = 0;
    self->bytes_unknown = true;
}

/* An earlier input whose memory this one can share, or -1. */
static int find_alias(const trial *self, int b) {
    const buffer *buffers = self->spec->buffers;
    for (int k = 0; k < b && buffers[b].role == INPUT && !buffers[b].lists; k++)
        if (buffers[k].role == INPUT && buffers[k].type == buffers[b].type &&
            self->kinds[k] == self->kinds[b] &&
            self->arrays->of[k].bytes >= bytes_of(&buffers[b], &self->reference.sizes))
            return k;
    return -1;
}

static void fill_field(const trial *self, const hyc_algorithm *algorithm, int b, char *in,
                       char *out) {
    const buffer *buffer = &self->spec->buffers[b];
    hyc_array field = {.data = address_of(self->arrays, b)};
    get_shape(self, b, field.shape);
    memcpy((buffer->role == INPUT ? in : out) + algorithm->buffers[b].field, &field,
           offsetof(hyc_array, shape) + buffer->shape.rank * sizeof(size_t));
    fprintf(self->story, " b%d=%s+%zu", b, memory_names[self->arrays->of[b].kind],
            self->arrays->of[b].offset);
}

/* Now and then replaces arrays with strided ones. Says whether it has. */
static bool open_views(trial *self, strided_copy *views, char *in, char *out) {
    const hyc_buffer *buffers = self->instance->env.algorithm->buffers;
    const int percent = chance(self->dice, self->striding_percent) ? 70 : 0;
    for (int b = 0; b < self->spec->buffer_count; b++) {
        views[b].memory = nullptr;
        if (is_callers(self->spec->buffers[b].role) && percent && chance(self->dice, percent))
            open_view(&views[b], self->dice, &buffers[b], self->arrays->of[b].kind,
                      (buffers[b].role == HYC_INPUT ? in : out) + buffers[b].field);
        EXPECT_OK(self,
                  hyc_set_strides(self->instance, b, views[b].memory ? views[b].strides : nullptr));
        if (views[b].memory)
            fprintf(self->story, "b%d is strided\n", b);
    }
    return percent > 0;
}

static void close_views(trial *self, strided_copy *views) {
    for (int b = 0; b < self->spec->buffer_count; b++) {
        const bool is_untouched = close_view(&views[b]);
        EXPECT(self, is_untouched, "a gap in b%d was written", b);
    }
}

/* Makes the arrays, and fills in the Input and Output structures. */
static void prepare_call(trial *self, const hyc_algorithm *algorithm, char *in, char *out) {
    arrays *arrays = self->arrays;
    clear_arrays(arrays, self->dice);
    for (int b = 0; b < self->spec->buffer_count; b++) {
        const buffer *buffer = &self->spec->buffers[b];
        if (!is_callers(buffer->role))
            continue;
        size_t bytes = bytes_of(buffer, &self->reference.sizes);
        int alias = chance(self->dice, 15) ? find_alias(self, b) : -1;
        if (alias >= 0)
            arrays->of[b] = (array){self->kinds[b], arrays->of[alias].offset, bytes};
        else
            add_array(arrays, self->dice, b, buffer, &self->reference.sizes, self->kinds[b]);
        set_contents(&self->reference, b, image_of(arrays, b), side_of(self->kinds[b]));
        fill_field(self, algorithm, b, in, out);
    }
    fputc('\n', self->story);
    publish_arrays(arrays);
}

/* A sweep copies a field that its round only swaps, so after very few rounds that field may cross
 * the bus although no step has written it. */
static bool may_copy_a_field(const trial *self) {
    const parameters *params = &self->reference.sizes.params;
    return family_of(self->spec) == STENCILS && (params->many <= 2 || params->some <= 2);
}

static void check_figures(trial *self) {
    hyc_stats stats = hyc_get_stats(self->instance);
    const uint64_t *lazy = self->reference.bytes_to;
    size_t cap = self->options.gpu_memory;
    /* The host reads counts, which the lazy rule does not foresee. */
    self->bytes_unknown |=
        self->is_automatic || may_copy_a_field(self) || family_of(self->spec) == LISTS;
    EXPECT(self, self->witness.log.all == self->reference.log.all,
           "the %%cpu routines saw other data");
    EXPECT(self,
           cap || self->bytes_unknown ||
               (stats.bytes_to_gpu <= lazy[DEVICE] && stats.bytes_to_cpu <= lazy[HOST]),
           "%" PRIu64 " bytes went to the GPU and %" PRIu64 " to the CPU; the lazy rule needs "
           "%" PRIu64 " and %" PRIu64,
           stats.bytes_to_gpu, stats.bytes_to_cpu, lazy[DEVICE], lazy[HOST]);
    /* `auto` may move a routine that has proved slow. A nest, a sweep or a sort borrows memory when
     * it first runs, and may need more once the first call has moved the state. */
    const bool borrows = family_of(self->spec) != GENERAL;
    const uint64_t ran_before = self->repeats ? self->ran : 0;
    self->ran = ran_before | self->reference.ran;
    /* It depends on a list's count whether its sort has anything to do. */
    const bool is_settled =
        family_of(self->spec) != LISTS &&
        (borrows ? self->repeats > 1 && self->ran == ran_before : self->repeats > 0);
    EXPECT(self, !is_settled || self->is_automatic || self->is_forgetful || stats.allocations == 0,
           "a repeated call made %" PRIu64 " allocations", stats.allocations);
    EXPECT(self, !cap || stats.gpu_memory <= cap, "it holds %" PRIu64 " bytes of the GPU",
           stats.gpu_memory);
}

/* Now and then makes a routine or a call to the device fail, and says so through `upset`. */
static hyc_status process(trial *self, const void *in, const void *out, bool *upset) {
    dice *dice = self->dice;
    int device_call = !on_real_gpu() && chance(dice, 4) ? between(dice, 1, 40) : 0;
    int routine = chance(dice, 8) ? below(dice, self->spec->routine_count) : -1;
    /* A replayed routine's work may depend on nothing but its arguments. */
    if (routine >= 0 && !self->spec->routines[routine].replay)
        self->witness.failing_routine = routine + 1;
    hyc_sim_fail_call(device_call);
    int plans = self->instance->subject.ex->cache.plans.count;
    hyc_status status = hyc_process(self->instance, in, out);
    /* An order with very many ways through it is planned, and given memory, as they are taken. */
    enum { VERY_MANY = 100 };
    if (plans >= VERY_MANY && self->instance->subject.ex->cache.plans.count > plans)
        self->repeats = 0;
    *upset = hyc_sim_fail_call(0) == 0 && device_call;
    if (*upset)
        fprintf(self->story, "device call %d fails\n", device_call);
    if (status == HYC_ERROR_ROUTINE && self->witness.failing_routine &&
        strstr(hyc_last_error(), "on cue")) {
        fprintf(self->story, "f%d fails\n", routine);
        *upset = true;
    }
    self->witness.failing_routine = 0;
    return status;
}

static bool is_failed_check(hyc_status status) {
    return status == HYC_ERROR_CAPACITY ||
           (status == HYC_ERROR_ROUTINE &&
            (strstr(hyc_last_error(), "out of range") || strstr(hyc_last_error(), "by chance")));
}

/* Anything may be left beyond a list's count, and anywhere after a failure. */
static void expect_results(trial *self, hyc_status status) {
    for (int b = 0; b < self->spec->buffer_count; b++) {
        if (self->spec->buffers[b].role != OUTPUT && self->spec->buffers[b].role != INOUT)
            continue;
        memcpy(image_of(self->arrays, b), found_in(self->arrays, b), self->arrays->of[b].bytes);
        if (status == HYC_OK)
            memcpy(image_of(self->arrays, b), self->reference.buffers[b].data,
                   live_bytes(&self->reference, b));
    }
}

static void call(trial *self, const hyc_algorithm *algorithm) {
    const spec *spec = self->spec;
    const parameters *params = &self->reference.sizes.params;
    fprintf(self->story, "call: many %d, few %d, some %zu,", params->many, params->few,
            params->some);
    hyc_array in[MAX_BUFFERS], out[MAX_BUFFERS];
    prepare_call(self, algorithm, (char *)in, (char *)out);
    strided_copy views[MAX_BUFFERS];
    const bool strided = open_views(self, views, (char *)in, (char *)out);
    bool upset;
    hyc_status status = process(self, in, out, &upset);
    close_views(self, views);
    collect_arrays(self->arrays);
    trial_tally.calls++;
    trial_tally.refused += status == HYC_ERROR_MEMORY;
    trial_tally.failed_checks += is_failed_check(status);
    bool may_fail = upset || (status == HYC_ERROR_MEMORY && self->options.gpu_memory);

    side homes[MAX_BUFFERS];
    for (int b = 0; b < spec->buffer_count; b++)
        homes[b] = side_of(self->kinds[b]);
    if (status == HYC_OK || !may_fail) {
        bool passes = interpret(&self->reference, homes);
        EXPECT(self, status == HYC_OK || (!passes && is_failed_check(status)),
               "the call failed: %s", hyc_last_error());
        EXPECT(self, status != HYC_OK || passes, "a failed check went unnoticed");
        if (self->fault)
            return;
    }
    expect_results(self, status);
    compare_arrays(self);
    if (status != HYC_OK) {
        recover(self);
    } else {
        self->repeats *= !upset && !strided;
        check_figures(self);
        self->repeats += !upset && !strided;
    }
}

enum { MOST_SUBMITTED = 10 };

/* Calls that are submitted one after another. */
typedef struct series {
    int count;
    bool may_fail; /* something is told to */
    struct submitted {
        array of[MAX_BUFFERS];
        parameters params;
        strided_copy views[MAX_BUFFERS];
        hyc_ticket ticket;
        hyc_status status;
        bool failed_check;
    } calls[MOST_SUBMITTED];
} series;

/* An array of an earlier call that can serve this buffer too, or null. */
static const array *find_earlier(const trial *self, const series *all, int call, int b) {
    const buffer *buffers = self->spec->buffers;
    const int k = chance(self->dice, 50) ? b : below(self->dice, self->spec->buffer_count);
    const array *earlier = &all->calls[below(self->dice, call)].of[k];
    for (int other = 0; other < b; other++)
        if (self->arrays->of[other].offset == earlier->offset)
            return nullptr;
    const bool suits = is_callers(buffers[k].role) && buffers[k].type == buffers[b].type &&
                       earlier->bytes == bytes_of(&buffers[b], &self->reference.sizes);
    return suits ? earlier : nullptr;
}

static void prepare_series(trial *self, series *all) {
    arrays *arrays = self->arrays;
    /* What a failed call leaves in its outputs is not known, so no other can have them. */
    const bool shares = !all->may_fail && !self->striding_percent && !self->options.gpu_memory &&
                        family_of(self->spec) == GENERAL && chance(self->dice, 50);
    clear_arrays(arrays, self->dice);
    for (int k = 0; k < all->count; k++) {
        for (int b = 0; b < self->spec->buffer_count; b++) {
            const array *earlier =
                shares && k > 0 && chance(self->dice, 40) ? find_earlier(self, all, k, b) : nullptr;
            if (earlier && is_callers(self->spec->buffers[b].role))
                arrays->of[b] = *earlier;
            else if (is_callers(self->spec->buffers[b].role))
                add_array(arrays, self->dice, b, &self->spec->buffers[b], &self->reference.sizes,
                          self->kinds[b]);
        }
        memcpy(all->calls[k].of, arrays->of, sizeof arrays->of);
        if (chance(self->dice, 30))
            self->reference.sizes.params.salt = roll(self->dice);
        all->calls[k].params = self->reference.sizes.params;
        if (chance(self->dice, 10))
            choose_kinds(self);
    }
    publish_arrays(arrays);
}

static void run_series(trial *self, const hyc_algorithm *algorithm, series *all) {
    for (struct submitted *call = all->calls; call < all->calls + all->count; call++) {
        hyc_array in[MAX_BUFFERS], out[MAX_BUFFERS];
        fprintf(self->story, "submit:");
        memcpy(self->arrays->of, call->of, sizeof call->of);
        for (int b = 0; b < self->spec->buffer_count; b++)
            if (is_callers(self->spec->buffers[b].role))
                fill_field(self, algorithm, b, (char *)in, (char *)out);
        fputc('\n', self->story);
        open_views(self, call->views, (char *)in, (char *)out);
        EXPECT_OK(self, hyc_set_params(self->instance, &call->params));
        call->status = hyc_submit(self->instance, in, out, &call->ticket);
    }
    for (struct submitted *call = all->calls; call < all->calls + all->count; call++) {
        if (call->status == HYC_OK)
            call->status = hyc_wait_for_call(self->instance, call->ticket);
        call->failed_check = is_failed_check(call->status);
        if (call->status != HYC_OK)
            fprintf(self->story, "ticket %" PRIu64 ": %s\n", call->ticket, hyc_last_error());
        close_views(self, call->views);
    }
}

/* Says whether all of them succeeded. */
static bool check_series(trial *self, const series *all) {
    const spec *spec = self->spec;
    bool all_succeeded = true;
    for (const struct submitted *call = all->calls; call < all->calls + all->count; call++) {
        side homes[MAX_BUFFERS] = {};
        memcpy(self->arrays->of, call->of, sizeof call->of);
        self->reference.sizes.params = call->params;
        for (int b = 0; b < spec->buffer_count; b++)
            if (is_callers(spec->buffers[b].role))
                set_contents(&self->reference, b, image_of(self->arrays, b), HOST);
        if (call->status == HYC_OK || call->failed_check)
            EXPECT(self, interpret(&self->reference, homes) != call->failed_check,
                   "ticket %" PRIu64 " is wrong about its checks", call->ticket);
        else
            EXPECT(self,
                   all->may_fail || (call->status == HYC_ERROR_STATE && !all_succeeded) ||
                       (call->status == HYC_ERROR_MEMORY && self->options.gpu_memory),
                   "ticket %" PRIu64 " failed", call->ticket);
        all_succeeded &= call->status == HYC_OK;
        expect_results(self, call->status);
    }
    compare_arrays(self);
    return all_succeeded;
}

static void submit_series(trial *self, const hyc_algorithm *algorithm) {
    dice *dice = self->dice;
    const size_t room = REGION_BYTES / 2 / (total_bytes(self->spec, &self->reference.sizes) + 1);
    series all = {
        (int)hyc_clamp(room, 1, self->is_automatic ? MOST_SUBMITTED : between(dice, 1, 5)),
        .may_fail = chance(dice, 15)};
    prepare_series(self, &all);
    const int routine = below(dice, self->spec->routine_count);
    if (all.may_fail && chance(dice, 30) && !self->spec->routines[routine].replay)
        self->witness.failing_routine = routine + 1;
    else if (all.may_fail && !on_real_gpu())
        hyc_sim_fail_call(between(dice, 1, 100));
    run_series(self, algorithm, &all);
    hyc_sim_fail_call(0);
    self->witness.failing_routine = 0;
    collect_arrays(self->arrays);
    trial_tally.submitted += all.count;
    if (!check_series(self, &all))
        recover(self);
    journal *seen = &self->witness.log;
    EXPECT(self, memcmp(seen->each, self->reference.log.each, sizeof seen->each) == 0,
           "a %%cpu routine saw other data, or saw the calls in another order");
    self->reference.log = *seen;
    self->bytes_unknown = true;
    self->repeats = 0;
}

static void change_something(trial *self) {
    dice *dice = self->dice;
    parameters *params = &self->reference.sizes.params;
    touch_some_state(self, 15, false);
    if (chance(dice, 20)) {
        choose_policy(self);
        EXPECT_OK(self, hyc_set_policy(self->instance, self->policy));
    }
    if (chance(dice, 15))
        choose_kinds(self);
    bool resizes = chance(dice, 15), retunes = chance(dice, 50);
    if (resizes)
        choose_sizes(self);
    if (retunes)
        params->salt = roll(dice);
    if (retunes && chance(dice, 40)) {
        params->many = below(dice, params->many + 3), params->some = below(dice, params->some + 2);
        /* A nest or a sweep that runs for the first time may need memory of its own. */
        if (family_of(self->spec) != GENERAL)
            self->repeats = 0;
    }
    if (resizes || retunes)
        EXPECT_OK(self, hyc_set_params(self->instance, params));
    if (resizes || chance(dice, 4))
        reset_state(self);
    touch_some_state(self, resizes ? 50 : 5, true);
}

static bool has_state(const spec *spec) {
    for (int b = 0; b < spec->buffer_count; b++)
        if (spec->buffers[b].role == STATE)
            return true;
    return false;
}

/* Without state no reset comes between two sets of sizes, so each finds its plans on the shelf. */
static void alternate_sizes(trial *self, const hyc_algorithm *algorithm) {
    sizes turns[2] = {self->reference.sizes};
    choose_sizes(self);
    turns[1] = self->reference.sizes;
    for (int k = 1; k < 5 && !self->fault; k++) {
        fprintf(self->story, "the %s sizes\n", k % 2 ? "new" : "old");
        self->reference.sizes = turns[k % 2];
        self->repeats = 0;
        EXPECT_OK(self, hyc_set_params(self->instance, &self->reference.sizes.params));
        call(self, algorithm);
    }
}

const char *run_trial(const spec *spec, const hyc_algorithm *algorithm, arrays *arrays, int number,
                      int large_percent) {
    char *story;
    size_t story_bytes;
    trial *self = &(trial){.spec = spec,
                           .arrays = arrays,
                           .dice = &(dice){.seed = mix(spec->seed, 0) + number},
                           .story = open_memstream(&story, &story_bytes),
                           .large_percent = large_percent,
                           .witness.spec = spec,
                           .reference.spec = spec};
    self->streams = family_of(spec) != GENERAL && chance(self->dice, 20);
    choose_sizes(self);
    choose_options(self);
    choose_policy(self);
    choose_kinds(self);
    EXPECT_OK(self, hyc_create(&self->instance, algorithm, &self->reference.sizes.params,
                               self->policy, &self->options));
    hyc_testing.sweep_depth = 0;
    hyc_testing.disabled = hyc_testing.tiny = hyc_testing.forgetful = 0;
    for (int b = 0; b < spec->buffer_count; b++)
        clear_contents(&self->reference, b);
    touch_some_state(self, 50, true);
    self->striding_percent = chance(self->dice, strided_percent) ? 70 : 0;
    const bool submits = chance(self->dice, submitting_percent);
    for (int left = ONE_OF(self->dice, 1, 2, 3, 4, 7); left > 0 && self->instance && !self->fault;
         left--) {
        (submits && chance(self->dice, 70) ? submit_series : call)(self, algorithm);
        if (left > 1 && !self->fault)
            change_something(self);
    }
    if (!self->fault && !has_state(spec) && chance(self->dice, 10))
        alternate_sizes(self, algorithm);
    touch_some_state(self, 100, false);
    if (self->fault && self->instance && getenv("RANDOM_PLANS"))
        hyc_print_plans(stderr, &self->instance->subject.ex->cache, nullptr);
    hyc_destroy(self->instance);
    release_reference(&self->reference);

    fclose(self->story);
    if (*broken_invariant)
        self->fault = text("%s; a plan is unsound: %s",
                           self->fault ? self->fault : "no other fault", broken_invariant);
    const char *fault = self->fault ? text("%s, after:\n%s", self->fault, story) : nullptr;
    free(story);
    return fault;
}

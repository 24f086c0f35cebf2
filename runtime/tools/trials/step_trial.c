#include "tools/trials/copies.h"

#include <stdlib.h>

/* An algorithm with one step, whose buffers are that routine's accesses. One more stands for the
 * operands of its chain that only other routines use. */
typedef struct hyc_one_step {
    int key;
    hyc_algorithm algorithm;
    hyc_routine routine;
    hyc_step step;
    hyc_chain chain;
    hyc_arguments arguments;
    hyc_executor *ex;
    hyc_arena arena;
} one_step;

/* Two accesses that share an operand of the chain also share a buffer here. */
static void renumber_chain(one_step *o, const hyc_routine *real, hyc_access *accesses) {
    o->chain = *o->step.chain;
    o->chain.cpu = nullptr;
    o->chain.register_only = nullptr;
    hyc_access *operands =
        hyc_duplicate(&o->arena, o->chain.operands, o->chain.operand_count * sizeof *operands);
    for (int k = 0; k < o->chain.operand_count; k++)
        operands[k].buffer = real->access_count;
    for (int a = 0; a < real->access_count; a++) {
        hyc_access *operand = &operands[hyc_operand_of(o->step.chain, real, a)];
        if (operand->buffer == real->access_count)
            operand->buffer = a;
        accesses[a].buffer = operand->buffer;
        if (operand->appends)
            operand->mode = HYC_UPDATE;
    }
    o->chain.operands = operands;
    o->step.chain = &o->chain;
}

/* Counts are among the accesses of any routine that has their lists. */
static const hyc_size *renumber_counts(one_step *o, const hyc_algorithm *real,
                                       const hyc_routine *routine) {
    hyc_size *sizes = hyc_duplicate(&o->arena, real->sizes, real->size_count * sizeof *sizes);
    for (int a = 0; a < routine->access_count; a++)
        if (real->buffers[routine->accesses[a].buffer].is_count)
            sizes[real->buffers[routine->accesses[a].buffer].counted].right = a;
    return sizes;
}

static hyc_status make_one_step(one_step *o, const hyc_copies *c) {
    const hyc_subject *subject = c->trials->subject;
    int count = c->routine->access_count;
    jmp_buf escape;
    HYC_GUARD_ARENA(&o->arena, &escape);
    hyc_buffer *buffers = HYC_NEW(&o->arena, buffers, count + 1);
    hyc_access *accesses = hyc_duplicate(&o->arena, c->routine->accesses, count * sizeof *accesses);
    for (int a = 0; a < count; a++) {
        if (accesses[a].appends) /* each slice goes on from the one before */
            accesses[a].mode = HYC_UPDATE;
        hyc_mode mode = accesses[a].mode;
        buffers[a] = subject->algorithm->buffers[accesses[a].buffer];
        accesses[a].keep &= hyc_is_sliced(accesses[a].view); /* the trial folds any other itself */
        buffers[a].role = !hyc_needs_contents(&accesses[a]) ? HYC_OUTPUT
                          : hyc_writes(mode)                ? HYC_INOUT
                                                            : HYC_INPUT;
        buffers[a].type = c->of[a].type;
        accesses[a].buffer = a;
    }
    o->routine = *c->routine;
    o->routine.accesses = accesses;
    o->routine.original = nullptr;
    o->step = subject->algorithm->steps[c->attempt->step];
    o->step.target = o->step.variant = 0;
    if (o->step.chain)
        renumber_chain(o, c->routine, accesses);
    o->algorithm = *subject->algorithm;
    o->algorithm.buffers = buffers;
    o->algorithm.sizes = renumber_counts(o, subject->algorithm, c->routine);
    o->algorithm.buffer_count = count + 1;
    o->algorithm.routines = &o->routine;
    o->algorithm.steps = &o->step;
    o->algorithm.sweep_count = o->algorithm.variant_count = 0;
    o->algorithm.routine_count = o->algorithm.step_count = 1;
    o->arguments = hyc_new_arguments(&o->algorithm, &o->arena);
    o->arguments.sizes = subject->arguments.sizes;
    o->arguments.params = subject->arguments.params;
    o->arguments.sides[0] = c->attempt->side;
    o->arguments.must_replay = c->attempt->replayed;
    o->arguments.timed = !c->attempt->replayed;
    return hyc_create_executor(&o->ex, subject->env, &o->algorithm);
}

static void free_one_step(one_step **o) {
    if (!*o)
        return;
    hyc_destroy_executor((*o)->ex);
    hyc_arena_free(&(*o)->arena);
    free(*o);
    *o = nullptr;
}

/* Replays have an executor to themselves, so that its graph lasts into later rounds of a loop,
 * where what it has frozen may show. */
static hyc_status find_one_step(hyc_step_trials *trials, const hyc_copies *c, one_step **result) {
    int key = 3 * c->attempt->step + (int)c->attempt->side + c->attempt->replayed;
    one_step **o = &trials->kept[key % HYC_KEPT_STEPS];
    hyc_status status = HYC_OK;
    if (!*o || (*o)->key != key) {
        free_one_step(o);
        if (!(*o = calloc(1, sizeof **o)))
            return hyc_no_memory();
        (*o)->key = key;
        if ((status = make_one_step(*o, c)) != HYC_OK)
            free_one_step(o);
    }
    *result = *o;
    return status;
}

/* The executor is told of a slice's own part alone, and works on it where it lies. */
static void give_copy(one_step *o, const hyc_copies *c, int a, char *block) {
    const struct hyc_copy *copy = &c->of[a];
    const hyc_access *access = &c->routine->accesses[a];
    size_t own = hyc_footprint_of(&c->trials->inputs, c->routine, access).per_index * c->count;
    bool from_origin = copy->origin == copy->region.offset;
    uintptr_t origin = (uintptr_t)block + copy->start + copy->origin - copy->region.offset;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): row 0 may lie outside the block */
    o->arguments.data[a] = (void *)origin;
    o->arguments.bytes[a] =
        access->window.scale && (own || !from_origin) ? own : copy->end - copy->start;
}

static hyc_status run_once(one_step *o, const hyc_copies *c) {
    const hyc_step_trials *trials = c->trials;
    hyc_environment *env = trials->subject->env;
    bool on_gpu = c->attempt->side == HYC_GPU_SIDE;
    for (int a = 0; a < c->routine->access_count; a++) {
        give_copy(o, c, a, on_gpu ? trials->gpu_block.data : trials->block);
        o->arguments.memory[a] = on_gpu ? HYC_ON_GPU : HYC_PLAIN;
    }
    o->arguments.first_index = c->first;
    o->arguments.unwrapped = c->unwrapped;
    o->arguments.options =
        (hyc_plan_options){c->attempt->threaded ? 0 : HYC_OPT_SLICE, .index_count = c->count};
    if (on_gpu)
        HYC_RETURN_IF_ERROR(hyc_transfer(env, trials->gpu_block.data, trials->block, c->bytes));
    hyc_status status = hyc_execute(o->ex, &o->arguments);
    if (status == HYC_ERROR_VERIFY && c->attempt->replayed)
        return hyc_prefix_error(status, "routine '%s' is %%replay, but cannot be recorded",
                                c->routine->name);
    /* Failures that come to light late do not say whose they are. */
    if (status != HYC_OK && status != HYC_ERROR_CANCELLED && hyc_thread_error()->routine < 0)
        return hyc_blame(&o->algorithm, 0, status);
    return status;
}

/* The executor records a graph when a call comes again unchanged. A launch that misses its stream
 * runs during the recording, so only the call after that one shows what the graph does. */
static hyc_status run_slice(one_step *o, const hyc_copies *c, hyc_results *results) {
    enum { CALLS_TO_REPLAY = 4 };
    for (int k = 0;
         k == 0 || (c->attempt->replayed && !o->ex->outcome.reused_graph && k < CALLS_TO_REPLAY);
         k++)
        HYC_RETURN_IF_ERROR(run_once(o, c));
    results->seconds += o->ex->timeline.steps[0].seconds;
    if (c->attempt->side == HYC_CPU_SIDE)
        return HYC_OK;
    return hyc_transfer(c->trials->subject->env, c->trials->block, c->trials->gpu_block.data,
                        c->bytes);
}

static void begin_attempt(hyc_copies *c, const hyc_step_trials *trials,
                          const hyc_attempt *attempt) {
    c->trials = trials;
    c->attempt = attempt;
    c->routine = hyc_routine_at(trials->inputs.algorithm, attempt->step);
    c->total = hyc_index_count(trials->inputs.sizes, c->routine);
    c->first = 0;
    c->count = attempt->length ? attempt->length : attempt->indices ? attempt->indices : c->total;
    hyc_lay_out_copies(c);
}

static hyc_status fit_gpu(hyc_copies *c) {
    const hyc_plan_inputs *in = &c->trials->inputs;
    size_t room = c->trials->gpu_block.bytes;
    while (c->bytes > room && c->count > 1 &&
           hyc_can_slice_on(in, in->algorithm->steps[c->attempt->step].target, HYC_GPU_SIDE)) {
        c->count = (c->count + 1) / 2;
        hyc_lay_out_copies(c);
    }
    if (c->bytes > room)
        return hyc_error(HYC_ERROR_MEMORY,
                         "routine '%s': a trial needs %zu bytes on the GPU, and has %zu",
                         c->routine->name, c->bytes, room);
    return HYC_OK;
}

hyc_status hyc_try_step(hyc_step_trials *trials, const hyc_attempt *attempt, char *const *values,
                        hyc_results *results) {
    hyc_copies c;
    one_step *o;
    begin_attempt(&c, trials, attempt);
    if (attempt->side == HYC_GPU_SIDE)
        HYC_RETURN_IF_ERROR(fit_gpu(&c));
    HYC_RETURN_IF_ERROR(find_one_step(trials, &c, &o));
    hyc_start_results(&c, values, results);
    results->seconds = 0;
    int64_t end = attempt->indices ? attempt->indices : c.total;
    do {
        c.count = c.count < end - c.first ? c.count : end - c.first;
        hyc_lay_out_copies(&c);
        hyc_pack_copies(&c, values, results);
        HYC_RETURN_IF_ERROR(run_slice(o, &c, results));
        if (attempt->inspected)
            HYC_RETURN_IF_ERROR(hyc_inspect_copies(&c, values));
        hyc_unpack_copies(&c, results);
        c.first += c.count;
    } while (c.first < end);
    return HYC_OK;
}

bool hyc_can_try(const hyc_step_trials *trials, int routine, hyc_side side) {
    unsigned flags = trials->inputs.algorithm->routines[routine].flags;
    return side == HYC_CPU_SIDE ? !(flags & HYC_GPU_ONLY)
                                : trials->has_gpu && !(flags & HYC_CPU_ONLY);
}

/* Takes at most half of the GPU, whose routines may want memory of their own. */
static hyc_status open_gpu(hyc_step_trials *trials, size_t bytes) {
    hyc_environment *env = trials->subject->env;
    hyc_status status = hyc_enter_gpu(env);
    trials->has_gpu = status == HYC_OK;
    if (!trials->has_gpu)
        return status == HYC_ERROR_NO_GPU ? HYC_OK : status;
    size_t cap = env->options.gpu_memory, room = env->backend->available(env->gpu) / 2;
    room = cap ? hyc_clamp(room, 0, cap - cap / 8) : room;
    return hyc_allocate(&trials->allocator, HYC_ON_GPU, hyc_clamp(bytes, 0, room),
                        &trials->gpu_block);
}

hyc_status hyc_open_step_trials(hyc_step_trials *trials, hyc_subject *subject, hyc_arena *arena) {
    trials->subject = subject;
    trials->allocator.env = subject->env;
    trials->inputs = hyc_inputs_for(subject->ex, &subject->arguments);
    size_t largest = 0;
    for (int k = 0; k < 2 * subject->algorithm->step_count; k++) {
        if (subject->algorithm->steps[k / 2].kind != HYC_RUN)
            continue;
        hyc_copies c;
        hyc_attempt whole = {.step = k / 2, .side = k % 2};
        begin_attempt(&c, trials, &whole);
        largest = hyc_clamp(c.bytes, largest, SIZE_MAX);
        trials->result_bytes =
            hyc_clamp(hyc_start_results(&c, nullptr, nullptr), trials->result_bytes, SIZE_MAX);
    }
    trials->block = hyc_take_aligned(arena, largest);
    return open_gpu(trials, largest);
}

void hyc_close_step_trials(hyc_step_trials *trials) {
    for (int k = 0; k < HYC_KEPT_STEPS; k++)
        free_one_step(&trials->kept[k]);
    hyc_free(&trials->allocator, &trials->gpu_block);
}

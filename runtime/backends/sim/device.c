/* The simulated device. Its memory starts poisoned, it runs the CPU's functions, and it does queued
 * work as late as it may, in a seeded order: a missing transfer or wait gives a wrong answer. */
#include "backends/sim/sim.h"

#include <stdlib.h>

typedef struct command {
    enum {
        MOVE,
        STRIDED_MOVE,
        COMBINE,
        CHECK,
        LAUNCH,
        MARK,
        STAMP,
        GATE,
        LANDING,
        REPLAY,
        LOOP
    } kind;
    int number; /* of an event or a stamp */
    union {
        hyc_batch batch;
        struct {
            hyc_strided_move move;
            hyc_layout to, from;
        } strided;
        hyc_combination combination;
        hyc_count_check check;
        hyc_launch *launch;
        hyc_gate gate;
        struct {
            struct graph *graph;
            int64_t times;
        } replay;
        hyc_sim_loop *loop;
    };
    struct command *next;
} command;

typedef struct queue {
    command *head, *tail;
} queue;

typedef struct graph {
    queue commands;
    int holders;
} graph;

typedef struct simulator {
    hyc_gpu gpu;
    hyc_mailbox mailbox;
    queue queues[HYC_QUEUES];
    int marks[HYC_QUEUES]; /* still queued */
    double stamps[HYC_STAMPS];
    unsigned seed;
    bool failed; /* a routine has, so no other runs until the queues are drained */
    bool is_lent;
    hyc_failure enqueued; /* the first since the host last waited */
} simulator;

static _Atomic int calls_to_failure;

int hyc_sim_fail_call(int k) {
    int before = calls_to_failure;
    calls_to_failure = k;
    return before > 0 ? before : 0;
}

static hyc_status attempt(const char *call, hyc_status failure) {
    if (calls_to_failure > 0 && --calls_to_failure == 0)
        return hyc_error(failure, "the simulated device failed in %s, as it was told to", call);
    return HYC_OK;
}

#define ATTEMPT() HYC_RETURN_IF_ERROR(attempt(__func__, HYC_ERROR_DEVICE))

static command *pop(queue *q) {
    command *c = q->head;
    if (c)
        q->head = c->next;
    return c;
}

static void forget(hyc_gpu *gpu, void *recorded);

static void discard(hyc_gpu *gpu, command *c) {
    if (c->kind == LAUNCH)
        free(c->launch);
    if (c->kind == LOOP)
        free(c->loop);
    if (c->kind == REPLAY)
        forget(gpu, c->replay.graph);
    free(c);
}

static void clear(hyc_gpu *gpu, queue *q) {
    for (command *c; (c = pop(q));)
        discard(gpu, c);
}

static void forget(hyc_gpu *gpu, void *recorded) {
    graph *g = recorded;
    if (--g->holders > 0)
        return;
    clear(gpu, &g->commands);
    free(g);
    hyc_sim_count(-1);
}

static hyc_status run(simulator *sim, command *c) {
    hyc_status status = sim->failed       ? HYC_OK
                        : c->kind == LOOP ? hyc_sim_run_block(c->loop, &sim->seed)
                                          : hyc_sim_run(c->launch);
    sim->failed |= status != HYC_OK;
    return status;
}

static void check_count(simulator *sim, const hyc_count_check *check) {
    const int64_t count = hyc_load_count(check->type, check->count);
    if (sim->failed || (count >= 0 && count <= check->capacity))
        return;
    sim->failed = true;
    sim->mailbox.report = (hyc_report_slot){HYC_REPORT_WRITTEN, .routine = check->routine};
    sim->mailbox.bad_size = check->size;
    sim->mailbox.bad_count = count;
}

static hyc_status perform(simulator *sim, command *c);

/* Gives the gate's target. */
static int pass_gate(simulator *sim, const hyc_gate *gate, int64_t *times) {
    const int target = gate->targets[gate->flag && hyc_is_set(gate->flag, gate->bytes)];
    if (target < 0)
        sim->mailbox.exit = -target;
    if (target == 0 && gate->last && gate->base)
        *gate->base += gate->rounds;
    *times = target < 0 || sim->mailbox.stop ? 0 : *times - gate->last;
    return target;
}

/* Runs it once, and takes that off `times`. */
static hyc_status perform_graph(simulator *sim, const graph *g, int64_t *times) {
    int landings = 0, target = 0;
    bool gated = false;
    for (command *c = g->commands.head; c && *times > 0; c = c->next) {
        landings += c->kind == LANDING;
        gated |= c->kind == GATE;
        if (landings < target)
            continue;
        if (c->kind == GATE)
            target = pass_gate(sim, &c->gate, times);
        HYC_RETURN_IF_ERROR(perform(sim, c));
    }
    *times *= gated;
    return HYC_OK;
}

static hyc_status perform(simulator *sim, command *c) {
    switch (c->kind) {
    case MOVE:
        /* Backwards, as a batch promises no order. */
        for (int k = c->batch.count - 1; k >= 0; k--)
            hyc_move_on_host(&c->batch.moves[k]);
        if (c->batch.ticket)
            sim->mailbox.signal = c->batch.ticket;
        break;
    case STRIDED_MOVE:
        c->strided.move.to.layout = &c->strided.to;
        c->strided.move.from.layout = &c->strided.from;
        hyc_move_strided_on_host(c->strided.move, memcpy);
        break;
    case COMBINE:
        hyc_combine_on_host(&c->combination, 1);
        break;
    case CHECK:
        check_count(sim, &c->check);
        break;
    case LAUNCH:
    case LOOP:
        return run(sim, c);
    case STAMP:
        sim->stamps[c->number] = hyc_now();
        break;
    default:
        break;
    }
    return HYC_OK;
}

/* Does the next command of a random queue, if any has one. A loop gets one part at a time. */
static hyc_status step(simulator *sim, bool *idle) {
    int first = rand_r(&sim->seed) % HYC_RECORDER;
    queue *q = nullptr;
    for (int k = 0; k < HYC_RECORDER && !(q && q->head); k++)
        q = &sim->queues[(first + k) % HYC_RECORDER];
    command *c = q->head;
    *idle = !c;
    if (!c)
        return HYC_OK;
    if (c->kind == MARK)
        sim->marks[c->number]--;
    hyc_status status =
        c->kind == REPLAY ? perform_graph(sim, c->replay.graph, &c->replay.times) : perform(sim, c);
    bool goes_on = c->kind == LOOP ? !c->loop->has_left && !sim->failed && !sim->mailbox.stop
                                   : c->kind == REPLAY && c->replay.times > 0;
    if (status != HYC_OK || !goes_on)
        discard(&sim->gpu, pop(q));
    return status;
}

static hyc_status drain(hyc_gpu *gpu) {
    simulator *sim = (simulator *)gpu;
    hyc_status first = HYC_OK;
    for (bool idle = false; !idle;) {
        hyc_status status = step(sim, &idle);
        first = first == HYC_OK ? status : first;
    }
    sim->failed = false;
    return first;
}

static hyc_status push(hyc_gpu *gpu, int number, command c) {
    queue *q = &((simulator *)gpu)->queues[number];
    command *added = malloc(sizeof *added);
    if (!added)
        return hyc_no_memory();
    *added = c;
    *(q->head ? &q->tail->next : &q->head) = added;
    q->tail = added;
    return HYC_OK;
}

static hyc_status open_device(hyc_gpu **gpu, const hyc_algorithm *algorithm,
                              const hyc_options *options) {
    (void)algorithm;
    ATTEMPT();
    if (options->gpu != 0 && options->gpu != HYC_FIRST_GPU)
        return hyc_error(HYC_ERROR_NO_GPU, "there is no GPU %d: the simulated device is GPU 0",
                         options->gpu);
    simulator *sim = calloc(1, sizeof *sim);
    if (sim)
        sim->gpu.round_bases = hyc_sim_allocate(HYC_MAX_ROUNDS * sizeof(int64_t), true);
    if (!sim || !sim->gpu.round_bases) {
        free(sim);
        return hyc_no_memory();
    }
    const char *seed = getenv("HYCUDA_SIM_SEED");
    sim->seed = seed ? (unsigned)strtoul(seed, nullptr, 0) : 1;
    sim->gpu.mailbox = &sim->mailbox;
    *gpu = &sim->gpu;
    hyc_sim_count(1);
    return HYC_OK;
}

static void close_device(hyc_gpu *gpu) {
    drain(gpu);
    hyc_sim_free(gpu->round_bases);
    free(gpu);
    hyc_sim_count(-1);
}

static hyc_status enter(hyc_gpu *gpu) {
    (void)gpu;
    return attempt(__func__, HYC_ERROR_DEVICE);
}

static void leave(hyc_gpu *gpu) {
    (void)gpu;
}

static hyc_status follow(hyc_gpu *gpu, hyc_stream callers) {
    (void)gpu, (void)callers;
    return attempt(__func__, HYC_ERROR_DEVICE);
}

static hyc_status follow_caller(hyc_gpu *gpu, const hyc_location *array) {
    (void)gpu, (void)array;
    return attempt(__func__, HYC_ERROR_DEVICE);
}

static hyc_status note(hyc_stream callers, void **made) {
    (void)callers, (void)made;
    return attempt(__func__, HYC_ERROR_DEVICE);
}

/* A note is a queue. If the main one has only copies, it takes them, and whoever waits for it does
 * them. Routines need this thread, so they run now. */
static hyc_status note_queue(hyc_gpu *gpu, void **made) {
    queue *main = &((simulator *)gpu)->queues[HYC_MAIN_QUEUE];
    ATTEMPT();
    for (const command *c = main->head; c; c = c->next)
        if (c->kind != MOVE && c->kind != STRIDED_MOVE)
            return drain(gpu);
    if (!*made && !(*made = malloc(sizeof *main)))
        return hyc_no_memory();
    *(queue *)*made = *main;
    *main = (queue){};
    return HYC_OK;
}

static hyc_status await_note(hyc_gpu *gpu, void *made) {
    for (command *c; made && (c = pop(made)); free(c))
        perform((simulator *)gpu, c);
    return attempt(__func__, HYC_ERROR_DEVICE);
}

static void free_note(hyc_gpu *, void *made) {
    free(made);
}

hyc_stream hyc_sim_captured_stream() {
    static char stream;
    return (hyc_stream)&stream;
}

static hyc_status borrow(hyc_gpu *gpu, hyc_stream callers, bool *captured) {
    ATTEMPT();
    *captured = callers == hyc_sim_captured_stream();
    ((simulator *)gpu)->is_lent = true;
    return HYC_OK;
}

/* Nobody else would do the work, so it is done now, captured or not. */
static hyc_status give_back(hyc_gpu *gpu) {
    simulator *sim = (simulator *)gpu;
    const hyc_error_record before = *hyc_thread_error();
    sim->is_lent = false;
    sim->failed = sim->enqueued.status != HYC_OK;
    const hyc_status status = drain(gpu);
    if (status != HYC_OK)
        hyc_note_failure(&sim->enqueued, status);
    *hyc_thread_error() = before;
    return HYC_OK;
}

static hyc_status reclaim(hyc_gpu *gpu) {
    hyc_failure *failure = &((simulator *)gpu)->enqueued;
    const hyc_status status = failure->status;
    failure->status = HYC_OK;
    return status == HYC_OK ? HYC_OK : hyc_error(status, "%s", failure->message);
}

static hyc_status allocate(hyc_gpu *gpu, hyc_memory memory, size_t bytes, void **data) {
    (void)gpu;
    HYC_RETURN_IF_ERROR(attempt(__func__, HYC_ERROR_MEMORY));
    if (!(*data = hyc_sim_take(bytes, memory, true)))
        return hyc_error(HYC_ERROR_MEMORY,
                         "the simulated device is out of memory: %zu bytes are needed", bytes);
    return HYC_OK;
}

static void release(hyc_gpu *gpu, hyc_memory memory, size_t bytes, void *data) {
    (void)gpu, (void)memory, (void)bytes;
    hyc_sim_free(data);
}

static size_t available(hyc_gpu *gpu) {
    (void)gpu;
    return hyc_sim_available();
}

static hyc_status move(hyc_gpu *gpu, int number, const hyc_batch *batch) {
    ATTEMPT();
    for (const hyc_move *m = batch->moves; m < batch->moves + batch->count; m++) {
        HYC_RETURN_IF_ERROR(hyc_sim_reach(m->to, m->bytes));
        HYC_RETURN_IF_ERROR(hyc_sim_reach(m->from, m->bytes));
    }
    return push(gpu, number, (command){.kind = MOVE, .batch = *batch});
}

static hyc_status copy(hyc_gpu *gpu, int number, const hyc_move *one) {
    return move(gpu, number, &(hyc_batch){.moves = {*one}, .count = 1});
}

static hyc_status copy_strided(hyc_gpu *gpu, int number, const hyc_strided_move *one) {
    ATTEMPT();
    HYC_RETURN_IF_ERROR(hyc_sim_reach(hyc_address_at(one->to), 1));
    HYC_RETURN_IF_ERROR(hyc_sim_reach(hyc_address_at(one->from), 1));
    const command c = {.kind = STRIDED_MOVE, .strided = {*one, *one->to.layout, *one->from.layout}};
    return one->pattern ? hyc_error(HYC_ERROR_DEVICE, "a strided fill can only be of zeros")
                        : push(gpu, number, c);
}

static hyc_status combine(hyc_gpu *gpu, int number, const hyc_combination *combination) {
    ATTEMPT();
    return push(gpu, number, (command){.kind = COMBINE, .combination = *combination});
}

static hyc_status check(hyc_gpu *gpu, int number, const hyc_count_check *given) {
    ATTEMPT();
    return push(gpu, number, (command){.kind = CHECK, .check = *given});
}

static hyc_status launch(hyc_gpu *gpu, int number, hyc_launch *given) {
    ATTEMPT();
    command c = {.kind = LAUNCH};
    HYC_RETURN_IF_ERROR(hyc_sim_freeze(given, &c.launch));
    hyc_status status = push(gpu, number, c);
    if (status != HYC_OK)
        free(c.launch);
    return status;
}

static hyc_status loop(hyc_gpu *gpu, const hyc_loop_kernel *kernel, hyc_launch *given) {
    ATTEMPT();
    command c = {.kind = LOOP, .loop = hyc_sim_new_loop(kernel, given)};
    hyc_status status = c.loop ? push(gpu, HYC_MAIN_QUEUE, c) : hyc_no_memory();
    if (status != HYC_OK)
        free(c.loop);
    return status;
}

static hyc_status mark(hyc_gpu *gpu, int number) {
    ATTEMPT();
    HYC_RETURN_IF_ERROR(push(gpu, number, (command){.kind = MARK, .number = number}));
    ((simulator *)gpu)->marks[number]++;
    return HYC_OK;
}

static hyc_status probe(hyc_gpu *gpu) {
    bool idle;
    ATTEMPT();
    if (((simulator *)gpu)->is_lent)
        return hyc_error(HYC_ERROR_DEVICE, "the host has waited for a stream of the caller's");
    return step((simulator *)gpu, &idle);
}

static hyc_status query(hyc_gpu *gpu, int number, bool *reached) {
    *reached = ((simulator *)gpu)->marks[number] == 0;
    return *reached ? HYC_OK : probe(gpu);
}

static hyc_status stamp(hyc_gpu *gpu, int number, int which) {
    ATTEMPT();
    ((simulator *)gpu)->stamps[which] = 0;
    return push(gpu, number, (command){.kind = STAMP, .number = which});
}

static hyc_status elapsed(hyc_gpu *gpu, int from, int to, double *seconds) {
    const double *stamps = ((simulator *)gpu)->stamps;
    while (stamps[from] == 0 || stamps[to] == 0)
        HYC_RETURN_IF_ERROR(probe(gpu));
    *seconds = stamps[to] - stamps[from];
    return HYC_OK;
}

static hyc_status record_begin(hyc_gpu *gpu, hyc_recording) {
    (void)gpu;
    return attempt(__func__, HYC_ERROR_DEVICE);
}

static hyc_status record_gate(hyc_gpu *gpu, const hyc_gate *gate) {
    ATTEMPT();
    return push(gpu, HYC_RECORDER, (command){.kind = GATE, .gate = *gate});
}

static hyc_status record_landing(hyc_gpu *gpu) {
    ATTEMPT();
    return push(gpu, HYC_RECORDER, (command){.kind = LANDING});
}

static hyc_status record_end(hyc_gpu *gpu, void **recorded) {
    queue *recorder = &((simulator *)gpu)->queues[HYC_RECORDER];
    graph *g =
        recorded && attempt(__func__, HYC_ERROR_DEVICE) == HYC_OK ? malloc(sizeof *g) : nullptr;
    if (!g) {
        clear(gpu, recorder);
        return HYC_ERROR_DEVICE;
    }
    *g = (graph){*recorder, 1};
    *recorder = (queue){};
    *recorded = g;
    hyc_sim_count(1);
    return HYC_OK;
}

static hyc_status replay(hyc_gpu *gpu, void *recorded, int64_t times) {
    ATTEMPT();
    HYC_RETURN_IF_ERROR(
        push(gpu, HYC_MAIN_QUEUE, (command){.kind = REPLAY, .replay = {recorded, times}}));
    ((graph *)recorded)->holders++;
    return HYC_OK;
}

const hyc_backend hyc_sim_backend = {
    .locate = hyc_sim_locate,
    .follow_caller = follow_caller,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .follow = follow,
    .note = note,
    .note_queue = note_queue,
    .follow_note = await_note,
    .await_note = await_note,
    .free_note = free_note,
    .borrow = borrow,
    .give_back = give_back,
    .reclaim = reclaim,
    .allocate = allocate,
    .release = release,
    .available = available,
    .copy = copy,
    .copy_strided = copy_strided,
    .move = move,
    .combine = combine,
    .check = check,
    .launch = launch,
    .loop = loop,
    .mark = mark,
    .query = query,
    .probe = probe,
    .drain = drain,
    .stamp = stamp,
    .elapsed = elapsed,
    .record_begin = record_begin,
    .record_gate = record_gate,
    .record_landing = record_landing,
    .record_end = record_end,
    .replay = replay,
    .forget = forget,
};

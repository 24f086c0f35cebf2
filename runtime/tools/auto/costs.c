#include "tools/auto/costs.h"

/* What a buffer holds at this point of the order. */
typedef struct holding {
    hyc_value value;
    double writes, reads; /* how often it is made, and how often its busiest reader runs */
    hyc_memory memory;    /* of the host, that it crosses from or to */
} holding;

typedef struct tracer {
    hyc_costs *costs;
    const hyc_subject *subject;
    const hyc_bus *bus;
    hyc_arena *arena;
    holding *held; /* by buffer */
} tracer;

/* State that lies on the wrong side crosses once, for the good of many calls. */
#define CALLS_TO_REPAY_STATE 8.0

static void add_value(tracer *t, int buffer) {
    holding *h = &t->held[buffer];
    double rate = t->bus->rate[h->memory == HYC_PLAIN ? HYC_PLAIN : HYC_PINNED];
    h->value.seconds = fmin(h->writes, h->reads) *
                       (t->bus->latency + (double)t->subject->arguments.bytes[buffer] / rate);
    if (h->value.seconds > 0)
        HYC_APPEND(t->arena, t->costs->values, h->value);
}

static void retire(tracer *t, int buffer) {
    add_value(t, buffer);
    t->held[buffer] = (holding){.memory = HYC_PINNED};
}

static void begin_call(tracer *t) {
    const hyc_subject *subject = t->subject;
    for (int b = 0; b < subject->algorithm->buffer_count; b++) {
        hyc_role role = subject->algorithm->buffers[b].role;
        const hyc_residency *state = &subject->ex->state_at[b];
        holding *h = &t->held[b];
        h->memory = subject->arguments.memory[b];
        if (role == HYC_INPUT || role == HYC_INOUT) {
            h->writes = 1;
            h->value.needed_on[hyc_side_of(h->memory)] = true;
        } else if (state->written) {
            h->writes = 1 / CALLS_TO_REPAY_STATE;
            for (int side = 0; side < 2; side++)
                h->value.needed_on[side] = state->area[!side] == HYC_NOWHERE;
        }
    }
}

static void need(holding *h, hyc_side side, double runs) {
    h->value.needed_on[side] = true;
    h->reads = fmax(h->reads, runs);
}

static void trace_run(tracer *t, const hyc_step *step, double runs) {
    const hyc_routine *routine = hyc_routine_of(t->subject->algorithm, step);
    const int r = step->target;
    for (const hyc_access *a = routine->accesses; a < routine->accesses + routine->access_count;
         a++) {
        holding *h = &t->held[a->buffer];
        if (hyc_needs_contents(a)) {
            HYC_APPEND(t->arena, h->value.users, r);
            h->reads = fmax(h->reads, runs);
        }
        if (hyc_writes(a->mode)) {
            retire(t, a->buffer);
            HYC_APPEND(t->arena, h->value.users, r);
            h->writes = runs;
        }
    }
}

/* A loop of bodies tests its flags on the GPU. */
static bool is_from_body(const tracer *t, int flag) {
    const hyc_value *value = &t->held[flag].value;
    return value->users.count > 0 &&
           t->subject->algorithm->routines[value->users.items[0]].flags & HYC_GPU_BODY;
}

static void trace_step(tracer *t, const hyc_step *step, double runs) {
    if (step->kind == HYC_RUN) {
        trace_run(t, step, runs);
    } else if (hyc_is_exchange(step)) {
        holding target = t->held[step->target];
        t->held[step->target] = t->held[step->other];
        t->held[step->other] = target;
    } else if (hyc_tests_flag(step) && (step->kind == HYC_IF || !is_from_body(t, step->target))) {
        need(&t->held[step->target], HYC_CPU_SIDE, runs);
    }
}

static void trace_block(tracer *t, const hyc_block *block, const double *runs, bool again) {
    const hyc_algorithm *algorithm = t->subject->algorithm;
    for (int s = block->first; s <= block->end && s < algorithm->step_count; s++)
        if (runs[s] > again)
            trace_step(t, &algorithm->steps[s], runs[s] > 1 ? runs[s] / 2 : 1);
}

/* Values pass from round to round, so each loop is traced twice, for half of its rounds each. */
static void trace_order(tracer *t, const double *runs) {
    const hyc_flow *flow = &t->subject->ex->flow;
    for (int b = 0; b < flow->block_count; b++) {
        const hyc_block *block = &flow->blocks[b];
        trace_block(t, block, runs, false);
        if (block->loop >= 0 && t->subject->algorithm->steps[block->end].kind == HYC_END)
            for (int inner = block->loop + 1; inner <= b; inner++)
                trace_block(t, &flow->blocks[inner], runs, true);
    }
}

/* Contents that a loop writes and reads in each round go home only after the last. */
static void bring_home(tracer *t, int buffer) {
    holding *h = &t->held[buffer];
    if (fmin(h->writes, h->reads) > 1) {
        add_value(t, buffer);
        h->reads = 0;
    }
    h->memory = t->subject->arguments.memory[buffer];
    need(h, hyc_side_of(h->memory), 1);
}

void hyc_costs_start(hyc_costs *costs, const hyc_subject *subject, const double *runs,
                     const hyc_bus *bus, hyc_arena *arena) {
    const hyc_algorithm *algorithm = subject->algorithm;
    tracer t = {costs, subject, bus, arena, nullptr};
    *costs = (hyc_costs){.routine_count = algorithm->routine_count};
    HYC_NEW(arena, costs->seconds, algorithm->routine_count);
    HYC_NEW(arena, t.held, algorithm->buffer_count);
    begin_call(&t);
    trace_order(&t, runs);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        hyc_role role = algorithm->buffers[b].role;
        if (role == HYC_OUTPUT || role == HYC_INOUT)
            bring_home(&t, b);
        retire(&t, b);
    }
}

hyc_estimate hyc_estimate_of(const hyc_costs *costs, const hyc_side *sides) {
    hyc_estimate estimate = {{0, 0}, 0};
    for (int r = 0; r < costs->routine_count; r++)
        estimate.on[sides[r]] += costs->seconds[r][sides[r]];
    for (int k = 0; k < costs->values.count; k++) {
        const hyc_value *value = &costs->values.items[k];
        bool on[2] = {value->needed_on[0], value->needed_on[1]};
        for (int u = 0; u < value->users.count; u++)
            on[sides[value->users.items[u]]] = true;
        if (on[HYC_CPU_SIDE] && on[HYC_GPU_SIDE])
            estimate.transfers += value->seconds;
    }
    return estimate;
}

void hyc_place_all(const hyc_costs *costs, hyc_side side, hyc_side *sides) {
    for (int r = 0; r < costs->routine_count; r++)
        sides[r] = isinf(costs->seconds[r][side]) ? !side : side;
}

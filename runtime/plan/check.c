/* Checks a plan without running it, and without the planner's help. It numbers the values that the
 * block's steps make, and follows them through the operations from area to area. Every routine must
 * find the values that the order gives it, in memory that it can reach and that is large enough,
 * and the host must never touch what the queue may still be using. */
#include "plan/planner.h"

/* Values are numbered from FIRST_VALUE: those on entry, then one for each write. */
enum { GARBAGE, ZEROS, IDENTITY, SPOILT, FIRST_VALUE };

typedef struct area_state {
    int value;
    int touched, written; /* by which queued operation last; 0 stands for earlier blocks */
    /* Within a stage. */
    bool in_part;    /* a slice can count only on its own rows of `value`, and on `halo` */
    hyc_halo halo;   /* around those */
    bool overlapped; /* slices read each other's rows of what it holds */
} area_state;

/* Slots that begin further into an area than its first. */
typedef struct later_slots {
    hyc_ref ref;
    area_state state;
} later_slots;

typedef struct checker {
    const hyc_plan_cache *cache;
    const hyc_algorithm *algorithm;
    const hyc_plan *plan;
    hyc_arena arena;
    int *value;            /* by buffer, at the block's end */
    int **before, **after; /* by step of the block and access */
    int *runs;             /* by step of the block */
    bool *measured;        /* by buffer */
    area_state *areas;
    later_slots *later; /* of the stage being checked */
    int later_count;
    int last_queued, done;
    const hyc_op *stage, *op; /* being checked */
} checker;

#define REQUIRE(c, condition, buffer, what)                                                        \
    if (!(condition))                                                                              \
    return refuse(c, buffer, what)

static hyc_status refuse(const checker *c, int buffer, const char *what) {
    hyc_set_error("plan %d", c->plan->number);
    if (c->op)
        hyc_append_error(", operation %d", (int)(c->op - c->plan->ops));
    if (buffer >= 0)
        hyc_append_error(", buffer '%s'", c->algorithm->buffers[buffer].name);
    hyc_append_error(": %s", what);
    return HYC_ERROR_VERIFY;
}

static area_state *state_of(const checker *c, hyc_ref ref) {
    for (int k = 0; ref.start && k < c->later_count; k++)
        if (c->later[k].ref.area == ref.area && c->later[k].ref.start == ref.start)
            return &c->later[k].state;
    return &c->areas[ref.area];
}

static void number_values(checker *c) {
    const hyc_block *block = c->plan->block;
    int next = FIRST_VALUE;
    for (int b = 0; b < c->algorithm->buffer_count; b++) {
        const hyc_residency *at = &c->plan->entry[b];
        c->value[b] = at->written ? next++ : ZEROS;
        for (int side = 0; side < 2; side++)
            if (at->area[side] != HYC_NOWHERE)
                c->areas[at->area[side]].value = c->value[b];
    }
    for (int s = block->first; s < block->end; s++) {
        const hyc_step *step = &c->algorithm->steps[s];
        if (step->one_way) {
            c->value[step->target] = step->other == step->target ? ZEROS : c->value[step->other];
            continue;
        }
        if (step->kind == HYC_SWAP) {
            int target = c->value[step->target];
            c->value[step->target] = c->value[step->other];
            c->value[step->other] = target;
            continue;
        }
        const hyc_routine *routine = hyc_routine_at(c->algorithm, s);
        int *before = HYC_NEW(&c->arena, c->before[s - block->first], routine->access_count);
        int *after = HYC_NEW(&c->arena, c->after[s - block->first], routine->access_count);
        for (int a = 0; a < routine->access_count; a++) {
            int *value = &c->value[routine->accesses[a].buffer];
            before[a] = *value;
            after[a] = *value = hyc_writes(routine->accesses[a].mode) ? next++ : *value;
        }
    }
}

static size_t bytes_needed(const checker *c, const hyc_port *port, hyc_ref ref) {
    const struct hyc_stage *stage = c->stage ? &c->stage->stage : nullptr;
    if (ref.addressing == HYC_IN_PLACE || !ref.stride)
        return port->footprint.bytes;
    if (c->op->kind == HYC_OP_CARRY) /* the run has had its slots checked */
        return 0;
    int64_t copies = c->op->kind == HYC_OP_COMBINE   ? c->op->combine.partials
                     : !stage                        ? 1
                     : ref.addressing == HYC_BY_LANE ? ref.slots
                                                     : hyc_slice_count(stage);
    size_t each = ref.lead + hyc_bytes_from(port->footprint, stage ? stage->slice_length : 0);
    bool fits = each <= ref.stride && hyc_bytes_before(port->footprint) <= ref.lead;
    return fits ? ref.start + (copies - 1) * ref.stride + each : SIZE_MAX;
}

static bool covers(hyc_halo halo, hyc_halo part) {
    return halo.before >= part.before && halo.after >= part.after && halo.wraps >= part.wraps;
}

/* Whether a slice finds the rows of this footprint in the area. */
static bool has_rows(const checker *c, hyc_ref ref, hyc_footprint footprint) {
    const area_state *state = state_of(c, ref);
    return !state->in_part || (footprint.per_index && covers(state->halo, footprint.halo));
}

/* Slices run in any order, and side by side. */
static hyc_status check_sharing(checker *c, const hyc_port *port, hyc_ref ref, bool writes) {
    const struct hyc_stage *stage = &c->stage->stage;
    area_state *state = state_of(c, ref);
    hyc_halo halo = port->footprint.halo;
    int buffer = port->footprint.buffer;
    if (ref.addressing == HYC_BY_LANE && ref.stride) {
        bool on_gpu = hyc_memory_of(c->cache, ref.area) == HYC_ON_GPU;
        REQUIRE(c, ref.slots >= (on_gpu ? stage->flights : stage->lanes), buffer,
                "slices share a slot");
    } else if (writes) {
        REQUIRE(c, !state->overlapped, buffer, "it is written while other slices read halos there");
        REQUIRE(c, !hyc_has_halo(halo) || c->op->kind != HYC_OP_RUN, buffer,
                "slices compute the same rows of one area");
    } else {
        bool ahead = stage->reads_ahead && c->op->phase == HYC_NOW && !halo.wraps &&
                     covers((hyc_halo){stage->slice_length, stage->slice_length, false}, halo);
        state->overlapped |= hyc_has_halo(halo) && !ahead;
    }
    return HYC_OK;
}

static hyc_status check_ref(checker *c, const hyc_port *port, hyc_ref ref, bool writes) {
    int buffer = port->footprint.buffer, number = (int)(c->op - c->plan->ops);
    if (ref.area == HYC_NOWHERE || port->footprint.bytes == 0)
        return HYC_OK;
    const hyc_area *area = &c->cache->areas.items[ref.area];
    area_state *state = &c->areas[ref.area];
    bool queued = c->op->phase == HYC_QUEUED;
    REQUIRE(c, area->memory != (queued ? HYC_PLAIN : HYC_ON_GPU), buffer,
            "its memory is out of reach");
    REQUIRE(c, area->used && area->bytes >= bytes_needed(c, port, ref), buffer,
            "its area is too small");
    REQUIRE(c,
            !writes || !hyc_is_callers_area(c->algorithm, ref.area) ||
                c->algorithm->buffers[ref.area / 2].role != HYC_INPUT,
            buffer, "an input is written");
    REQUIRE(c,
            !hyc_is_strided(&c->cache->inputs, ref.area) || c->op->kind == HYC_OP_COPY ||
                c->op->kind == HYC_OP_FILL ||
                (c->op->kind == HYC_OP_CARRY && c->op->phase == HYC_AFTER),
            buffer, "a strided array is taken for a dense one");
    if (queued && !c->stage) {
        state->touched = number;
        state->written = writes ? number : state->written;
    } else if (area->memory != HYC_PLAIN && c->cache->uses_gpu) {
        REQUIRE(c, (writes ? state->touched : state->written) <= c->done, buffer,
                "a wait is missing");
    }
    return c->stage ? check_sharing(c, port, ref, writes) : HYC_OK;
}

static bool holds(const checker *c, const hyc_port *port, hyc_ref ref, int value) {
    return port->footprint.bytes == 0 ||
           (ref.area != HYC_NOWHERE && state_of(c, ref)->value == value);
}

/* What a run in a stage reads for one access, worked out anew from the tables. */
static hyc_status check_rows(const checker *c, const hyc_routine *routine, const hyc_access *access,
                             const hyc_port *port) {
    const hyc_plan_inputs *in = &c->cache->inputs;
    if (!c->stage || port->footprint.bytes == 0)
        return HYC_OK;
    hyc_footprint rows =
        (access->window.scale && !in->options.index_count ? hyc_row_footprint
                                                          : hyc_footprint_of)(in, routine, access);
    bool in_slot = port->from.addressing == HYC_BY_LANE && port->from.stride;
    REQUIRE(c, !rows.halo.wraps || (in_slot == c->op->run.unwrapped), access->buffer,
            "the routine looks for the other end's rows in the wrong place");
    REQUIRE(c, has_rows(c, port->from, hyc_widen(rows, c->op->run.halo)), access->buffer,
            "the routine reads rows that its slice lacks");
    return HYC_OK;
}

/* Gives the value that a run leaves in one of its operands. */
static hyc_status check_operand(const checker *c, int number, int *result) {
    const hyc_op *op = c->op;
    const hyc_port *port = &op->ports[number];
    const hyc_routine *first = hyc_routine_at(c->algorithm, op->step);
    const hyc_access *operand =
        op->run.chain ? &op->run.chain->operands[number] : &first->accesses[number];
    bool body =
        hyc_is_body_on(&c->cache->inputs, c->algorithm->steps[op->step].target, op->run.side);
    *result = GARBAGE;
    for (int s = op->step; s < op->step + op->run.steps; s++) {
        const hyc_routine *routine = hyc_routine_at(c->algorithm, s);
        for (int a = 0, k = s - c->plan->block->first; a < routine->access_count; a++) {
            const hyc_access *access = &routine->accesses[a];
            if (access->buffer != operand->buffer || access->view != operand->view)
                continue;
            bool kept = access->keep && hyc_is_sliced(access->view) && c->before[k][a] != ZEROS;
            bool carried = access->appends && c->stage;
            if (*result == GARBAGE && (hyc_reads(access->mode) || kept) && !carried)
                REQUIRE(c, holds(c, port, port->from, c->before[k][a]), access->buffer,
                        "the routine reads other contents");
            if (hyc_reads(access->mode) && port->from.area != HYC_NOWHERE)
                HYC_RETURN_IF_ERROR(check_rows(c, routine, access, port));
            REQUIRE(c,
                    !hyc_has_halo(op->run.halo) || !hyc_writes(access->mode) ||
                        hyc_is_sliced(access->view) || port->to.addressing == HYC_BY_SLICE,
                    access->buffer, "indices that scatter are run twice");
            if (hyc_reduces(access->mode) && !kept && !access->stores &&
                !(body && access->view == HYC_SINGLE))
                REQUIRE(c, holds(c, port, port->to, access->mode == HYC_SUM ? ZEROS : IDENTITY),
                        access->buffer, "the reduction does not start at its identity");
            REQUIRE(c, !access->cleared || holds(c, port, port->to, ZEROS), access->buffer,
                    "it does not start as zeros");
            bool counted_twice = hyc_has_halo(op->run.halo) && hyc_reduces(access->mode) &&
                                 !hyc_is_sliced(access->view);
            *result = counted_twice ? SPOILT : c->after[k][a];
        }
    }
    return HYC_OK;
}

static hyc_status check_op(checker *c, const hyc_op *op) {
    int results[HYC_MAX_ACCESSES] = {GARBAGE};
    c->op = op;
    HYC_FOR_PORTS(port, op) {
        HYC_RETURN_IF_ERROR(check_ref(c, port, port->from, false));
        HYC_RETURN_IF_ERROR(check_ref(c, port, port->to, port->writes));
    }
    if (op->kind == HYC_OP_RUN) {
        for (int k = 0; k < op->run.steps; k++)
            c->runs[op->step + k - c->plan->block->first]++;
        for (int k = 0; k < op->port_count; k++)
            HYC_RETURN_IF_ERROR(check_operand(c, k, &results[k]));
    } else if (op->kind == HYC_OP_FILL) {
        results[0] = op->fill.mode == HYC_MIN || op->fill.mode == HYC_MAX ? IDENTITY : ZEROS;
    } else if (op->kind == HYC_OP_COPY || op->kind == HYC_OP_COMBINE) {
        results[0] = state_of(c, op->ports[0].from)->value;
        REQUIRE(c, results[0] != GARBAGE || op->ports[0].footprint.bytes == 0,
                op->ports[0].footprint.buffer, "its source holds nothing");
        REQUIRE(c,
                op->kind == HYC_OP_COPY || !op->combine.accumulates ||
                    holds(c, op->ports, op->ports[0].to,
                          op->combine.mode == HYC_SUM ? ZEROS : IDENTITY),
                op->ports[0].footprint.buffer, "it does not accumulate from the identity");
        REQUIRE(c, has_rows(c, op->ports[0].from, op->ports[0].footprint),
                op->ports[0].footprint.buffer, "it copies rows that its slice lacks");
    } else if (op->kind == HYC_OP_TEST) {
        int flag = op->ports[0].footprint.buffer;
        REQUIRE(c, holds(c, op->ports, op->ports[0].from, c->value[flag]), flag,
                "the test reads other contents");
    } else if (op->kind == HYC_OP_CARRY) {
        for (int k = 0; k < op->port_count; k++)
            results[k] = state_of(c, op->ports[k].from)->value;
    } else if (op->kind == HYC_OP_MEASURE || op->kind == HYC_OP_CHECK) {
        const int count = op->ports->footprint.buffer;
        REQUIRE(c, state_of(c, op->ports->from)->value != GARBAGE, count, "it holds no count");
        c->measured[count] |= op->kind == HYC_OP_MEASURE;
    } else if (op->kind == HYC_OP_WAIT) {
        REQUIRE(c,
                op->wait.op > c->done && op->wait.op <= c->last_queued &&
                    c->plan->ops[op->wait.op].ticket,
                -1, "it waits for nothing that is pending");
        c->done = op->wait.op;
    }
    REQUIRE(c,
            !hyc_op_is_measured(c->algorithm, op) ||
                c->measured[hyc_count_of(c->algorithm, op->ports->footprint.buffer)],
            op->ports->footprint.buffer, "the host has not read its count");
    if (op->phase == HYC_QUEUED && !c->stage)
        c->last_queued = (int)(op - c->plan->ops);
    for (int k = 0; k < op->port_count; k++) {
        const hyc_port *port = &op->ports[k];
        if (!port->writes || port->footprint.bytes == 0)
            continue;
        area_state *state = state_of(c, port->to);
        state->value = results[k];
        c->measured[port->footprint.buffer] &= op->kind != HYC_OP_RUN || c->stage;
        state->in_part = c->stage && port->footprint.per_index;
        state->halo = op->kind == HYC_OP_RUN ? op->run.halo : port->footprint.halo;
    }
    return HYC_OK;
}

static bool leaves_rows_out(hyc_footprint footprint, int64_t indices) {
    return footprint.per_index && !covers(footprint.halo, hyc_halo_to_cover(footprint, indices));
}

/* Gives each set of slots in a shared area a state, and holds them apart. */
static hyc_status list_later_slots(checker *c, const hyc_op *stage) {
    HYC_NEW(&c->arena, c->later, c->algorithm->buffer_count);
    c->later_count = 0;
    for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++)
        HYC_FOR_PORTS(port, op)
            if (port->to.start && state_of(c, port->to) == &c->areas[port->to.area])
                c->later[c->later_count++].ref = port->to;
    for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++) {
        HYC_FOR_PORTS(port, op) {
            const hyc_ref ref = port->to;
            for (const later_slots *l = c->later; l < c->later + c->later_count; l++)
                REQUIRE(c,
                        l->ref.area != ref.area || l->ref.start <= ref.start ||
                            l->ref.start >= ref.start + ref.slots * ref.stride,
                        port->footprint.buffer, "its slots overlap another's");
        }
    }
    return HYC_OK;
}

/* A slice on the GPU has its operations done phase by phase. Slots hold nothing afterwards. */
static hyc_status check_stage(checker *c, const hyc_op *stage) {
    c->stage = stage;
    HYC_RETURN_IF_ERROR(list_later_slots(c, stage));
    for (hyc_phase phase = HYC_NOW; phase <= HYC_AFTER; phase++)
        for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++)
            if (op->phase == phase)
                HYC_RETURN_IF_ERROR(check_op(c, op));
    for (const hyc_op *op = stage + 1; op < hyc_next_op(stage); op++)
        HYC_FOR_PORTS(port, op)
            if (port->writes && op->kind != HYC_OP_COMBINE &&
                (port->to.addressing == HYC_BY_LANE ||
                 leaves_rows_out(port->footprint, stage->stage.indices)))
                c->areas[port->to.area].value = GARBAGE;
    for (int area = 0; area < c->cache->areas.count; area++)
        c->areas[area].in_part = c->areas[area].overlapped = false;
    c->stage = nullptr;
    return HYC_OK;
}

static hyc_status check_exit(checker *c, int b) {
    const hyc_plan_inputs *in = &c->cache->inputs;
    const hyc_block *block = c->plan->block;
    const hyc_residency *at = &c->plan->exit[b];
    hyc_role role = c->algorithm->buffers[b].role;
    bool returns = block->end == c->algorithm->step_count, live = returns && hyc_is_result(role);
    for (int way = 0; way < 2; way++)
        live |= block->next[way] >= 0 && hyc_is_live(&in->flow->blocks[block->next[way]], b);
    bool anywhere = false;
    for (int side = 0; live && in->bytes[b] > 0 && side < 2; side++) {
        int area = at->area[side];
        anywhere |= area != HYC_NOWHERE;
        REQUIRE(c, area == HYC_NOWHERE || c->areas[area].value == c->value[b], b,
                "it ends with other contents");
        bool home = returns && (role == HYC_STATE ? area != HYC_NOWHERE
                                                  : hyc_side_of(in->memory[b]) == (hyc_side)side);
        REQUIRE(c, !home || area == hyc_home(b, side), b, "the result is not at home");
    }
    REQUIRE(c, !live || in->bytes[b] == 0 || anywhere || c->value[b] == ZEROS, b,
            "its contents are lost");
    return HYC_OK;
}

static hyc_status check(checker *c, jmp_buf *escape) {
    const hyc_plan *plan = c->plan;
    int steps = plan->block->end - plan->block->first;
    HYC_GUARD_ARENA(&c->arena, escape);
    HYC_NEW(&c->arena, c->value, c->algorithm->buffer_count);
    HYC_NEW(&c->arena, c->areas, c->cache->areas.count);
    HYC_NEW(&c->arena, c->before, steps);
    HYC_NEW(&c->arena, c->after, steps);
    HYC_NEW(&c->arena, c->runs, steps);
    HYC_NEW(&c->arena, c->measured, c->algorithm->buffer_count);
    number_values(c);
    for (const hyc_op *op = plan->ops; op < plan->ops + plan->op_count; op = hyc_next_op(op))
        HYC_RETURN_IF_ERROR(op->kind == HYC_OP_STAGE ? check_stage(c, op) : check_op(c, op));
    c->op = nullptr;
    for (int k = 0; k < steps; k++)
        REQUIRE(c, c->runs[k] == (c->before[k] != nullptr), -1, "a step does not run just once");
    for (int b = 0; b < c->algorithm->buffer_count; b++)
        HYC_RETURN_IF_ERROR(check_exit(c, b));
    REQUIRE(c,
            plan->block->end < c->algorithm->step_count || !c->cache->uses_gpu ||
                c->done == c->last_queued,
            -1, "a wait is missing before the return");
    return HYC_OK;
}

hyc_status hyc_check_plan(const hyc_plan_cache *cache, const hyc_plan *plan) {
    jmp_buf escape;
    checker c = {.cache = cache, .algorithm = cache->inputs.algorithm, .plan = plan};
    c.done = plan->block == cache->inputs.flow->blocks ? 0 : -1;
    hyc_status status = check(&c, &escape);
    hyc_arena_free(&c.arena);
    return status;
}

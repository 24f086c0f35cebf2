/* Plans a group of steps: whether to slice it, and where each of its buffers is while it runs. */
#include "core/planner.h"

/* Partials of a reduction take at most about this many slices' bytes. */
enum { PARTIAL_SLICES = 32 };

/* What a group does with one buffer. */
typedef struct use {
    int buffer;
    bool old, writes, whole; /* needs the old contents; changes them; is not taken by slices */
    bool stored;             /* some function stores into it */
    bool once;               /* one body touches each element once: it may be mapped */
    hyc_mode mode;           /* of the first access */
    bool folds;              /* a reduction that starts from the identity in memory */
    hyc_type partial_type;
    unsigned wanted;
    int last_run;

    size_t unit;
    bool flows;      /* it crosses as a part of the run, if it must cross */
    hyc_ref now, to; /* where its contents are, and where new ones go */
    int area[2];     /* where new contents end up */
} use;

/* Steps that one function runs. */
typedef struct run {
    int first, end;
    const hyc_chain *chain;
    const hyc_access *operands;
    int operand_count;
    bool body;
} run;

typedef struct stage {
    hyc_planner *p;
    hyc_side side;
    int64_t count;
    bool sliced, uneven;
    bool mapped, staged; /* little enough crosses to map any of it; some crosses by way of slots */
    const run *runs;
    int run_count;
    HYC_LIST(use) uses;
} stage;

static run run_from(const hyc_planner *p, const hyc_group *group, int first) {
    const hyc_step *step = &p->algorithm->steps[first];
    const hyc_routine *routine = hyc_routine_at(p->algorithm, first);
    run r = {first,
             first + 1,
             NULL,
             routine->accesses,
             routine->access_count,
             hyc_runs_body(p->layout, step->target)};
    if (!r.body)
        return r;
    int end = first + 1;
    while (end < group->end && hyc_follows_in_chain(p->layout, end))
        end++;
    const hyc_chain *chain = step->chain;
    if (group->side == HYC_CPU_SIDE && !(chain->cpu && end - first == chain->member_count))
        return r;
    return (run){first, end, chain, chain->operands, chain->operand_count, true};
}

static use *use_of(const stage *s, int buffer) {
    return &s->uses.items[s->p->use_of[buffer] - 1];
}

/* What a run does with one of its operands. */
typedef struct touch {
    bool used, reads, writes, stores;
} touch;

static touch touch_of(const stage *s, const run *r, int operand) {
    const hyc_access *o = &r->operands[operand];
    touch t = {0};
    unsigned wanted = 0;
    for (int step = r->first; step < r->end; step++) {
        const hyc_routine *routine = hyc_routine_at(s->p->algorithm, step);
        for (int a = 0; a < routine->access_count; a++) {
            const hyc_access *access = &routine->accesses[a];
            if (access->buffer != o->buffer || access->view != o->view)
                continue;
            t.reads |= !t.used && hyc_reads(access->mode);
            t.writes |= hyc_writes(access->mode);
            t.used = true;
            wanted = s->p->wanted[step - s->p->block->first][a];
        }
    }
    /* A fused element that nobody reads later lives and dies in a register. */
    bool dropped =
        r->chain && o->view == HYC_ELEMENT &&
        (s->side == HYC_GPU_SIDE ? !wanted
                                 : r->chain->register_only && r->chain->register_only[operand]);
    t.stores = t.writes && !dropped;
    return t;
}

static bool folds_into_slice(const hyc_access *access) {
    return hyc_reduces(access->mode) && hyc_is_sliced(access->view);
}

static void note_access(stage *s, int r, const hyc_access *access, unsigned wanted) {
    hyc_planner *p = s->p;
    bool body = s->runs[r].body;
    if (!p->use_of[access->buffer]) {
        /* A reduction into a routine's own slice is a plain write, after a fill. */
        hyc_mode mode = folds_into_slice(access) ? HYC_WRITE : access->mode;
        use fresh = {.buffer = access->buffer,
                     .old = hyc_reads(access->mode),
                     .once = true,
                     .mode = mode,
                     .folds = hyc_reduces(mode) && !(body && access->view == HYC_SINGLE),
                     .partial_type =
                         hyc_partial_type(p->algorithm->buffers[access->buffer].type, access, body),
                     .last_run = r,
                     .now = HYC_NO_REF,
                     .to = HYC_NO_REF,
                     .area = {HYC_NOWHERE, HYC_NOWHERE}};
        HYC_APPEND(p->arena, s->uses, fresh);
        p->use_of[access->buffer] = s->uses.count;
    }
    use *u = use_of(s, access->buffer);
    u->writes |= hyc_writes(access->mode);
    u->whole |= !hyc_is_sliced(access->view);
    u->once &= body && u->last_run == r &&
               (access->view == HYC_ELEMENT || (access->view == HYC_SINGLE && !u->old));
    u->last_run = r;
    u->wanted = wanted;
}

static void find_uses(stage *s) {
    hyc_planner *p = s->p;
    HYC_NEW(p->arena, s->uses.items, s->uses.capacity = s->runs[0].operand_count);
    for (int r = 0; r < s->run_count; r++) {
        const run *each = &s->runs[r];
        for (int step = each->first; step < each->end; step++) {
            const hyc_routine *routine = hyc_routine_at(p->algorithm, step);
            s->uneven |= routine->flags & (HYC_HEAVY | HYC_OVER);
            for (int a = 0; a < routine->access_count; a++)
                note_access(s, r, &routine->accesses[a], p->wanted[step - p->block->first][a]);
        }
        for (int o = 0; o < each->operand_count; o++)
            if (touch_of(s, each, o).stores)
                use_of(s, each->operands[o].buffer)->stored = true;
    }
}

static void forget_uses(stage *s) {
    for (int k = 0; k < s->uses.count; k++)
        s->p->use_of[s->uses.items[k].buffer] = 0;
}

static bool must_fetch(const stage *s, const use *u) {
    const hyc_residency *at = &s->p->at[u->buffer];
    return u->old && at->written && at->area[s->side] == HYC_NOWHERE;
}

static bool must_ship(const stage *s, const use *u) {
    unsigned by = HYC_WANTED_ON_HOST | (s->p->layout->budget && s->sliced ? ~0U : 0);
    return s->side == HYC_GPU_SIDE && u->writes && u->wanted & by;
}

static bool is_widened(const stage *s, const use *u) {
    return u->partial_type.bytes > s->p->algorithm->buffers[u->buffer].type.bytes;
}

/* Whether it is accumulated elsewhere, and then combined into the buffer. */
static bool has_partials(const stage *s, const use *u) {
    return hyc_reduces(u->mode) && (s->sliced || is_widened(s, u));
}

static size_t partial_bytes(const stage *s, const use *u) {
    return s->p->layout->bytes[u->buffer] * (is_widened(s, u) ? sizeof(double) / sizeof(float) : 1);
}

static size_t partial_stride(const stage *s, const use *u) {
    size_t bytes = partial_bytes(s, u);
    /* Threads must not share a cache line. */
    return u->folds || s->side == HYC_CPU_SIDE ? hyc_round_up(bytes, HYC_ALIGNMENT) : bytes;
}

/* How a stage's sliced buffers cross. */
typedef struct traffic {
    bool up, down;
    bool staged; /* some by way of slots */
} traffic;

static traffic traffic_of(const stage *s) {
    traffic t = {0};
    for (const use *u = s->uses.items; u < s->uses.items + s->uses.count; u++) {
        bool up = !u->whole && must_fetch(s, u), down = !u->whole && must_ship(s, u);
        t.staged |=
            (up && hyc_memory_of(s->p, s->p->at[u->buffer].area[HYC_CPU_SIDE]) != HYC_PINNED) ||
            (down && hyc_landing_memory(s->p, u->buffer) != HYC_PINNED);
        t.up |= up;
        t.down |= down;
    }
    return t;
}

/* How many slices to make; 0 to leave the group whole. */
static size_t count_slices(stage *s, const hyc_group *group) {
    const hyc_layout *layout = s->p->layout;
    const hyc_limits *limits = layout->limits;
    size_t crossing = 0, held = 0, touched = 0, partials = 0;
    bool folds = false;
    for (const use *u = s->uses.items; u < s->uses.items + s->uses.count; u++) {
        size_t bytes = layout->bytes[u->buffer];
        touched += u->old || u->stored ? bytes : 0;
        partials += hyc_reduces(u->mode) ? partial_stride(s, u) : 0;
        folds |= u->folds;
        if (!u->whole) {
            crossing += (must_fetch(s, u) + must_ship(s, u)) * bytes;
            held += u->old || u->stored ? bytes : 0;
        }
    }
    bool streams = layout->budget && s->side == HYC_GPU_SIDE && held > 0;
    if (s->count < 2 || !hyc_can_slice(layout, layout->algorithm->steps[group->first].target) ||
        (!streams && !hyc_pass_is_on(layout, HYC_PASS_SLICE)))
        return 0;
    size_t slices, fewest = 2, room = PARTIAL_SLICES * limits->strip;
    if (s->side == HYC_GPU_SIDE) {
        /* The host is busy until a stage ends, which would hold up an independent CPU routine. */
        if (!streams && (crossing <= limits->small || group->overlaps))
            return 0;
        traffic t = traffic_of(s);
        s->staged = t.staged;
        s->mapped = crossing <= limits->mapped;
        /* Slices would then hide only a light kernel, which is over sooner than they begin. */
        if (!streams && s->mapped && !s->uneven && !t.staged && t.up != t.down)
            return 0;
        slices = hyc_bus_slices(s->p, crossing, held);
        room = streams ? layout->budget / 4 : HYC_LANES * limits->slice_max;
    } else {
        /* A loop that touches few bytes still costs something for each index. */
        slices = hyc_clamp(s->count, touched, SIZE_MAX) / limits->strip;
        fewest = layout->threads;
        if (slices < 2 && (!s->uneven || fewest == 1))
            return 0;
        /* Slices must fit the cache only to hand results from one function to the next, and must be
         * short only where a partial loses accuracy. */
        bool even_shares = !s->uneven && s->run_count == 1 && !folds;
        slices = even_shares ? fewest : hyc_round_up(slices + 1, fewest);
    }
    if (partials > 0)
        slices = hyc_clamp(slices, 1, hyc_clamp(room / partials, fewest, SIZE_MAX));
    return hyc_clamp(slices, 1, s->count);
}

/* Whether the buffer is to have a whole copy on the stage's side. */
static bool stays(const stage *s, const use *u) {
    if (s->side == HYC_CPU_SIDE)
        return !u->unit || u->wanted;
    return !u->flows || (u->wanted & (HYC_WANTED_ON_GPU | HYC_WANTED_LATER) &&
                         !(s->sliced && s->p->layout->budget));
}

static bool is_mappable(const stage *s, const use *u) {
    /* Over a long slice, the bus pays for the gaps in a warp's accesses to other elements. */
    size_t bytes = s->p->algorithm->buffers[u->buffer].type.bytes; /* the generator may not know */
    bool gapless = bytes > 0 && HYC_WIDEST_ACCESS % bytes == 0;
    return u->once && (s->mapped || (s->staged && gapless)) &&
           hyc_pass_is_on(s->p->layout, HYC_PASS_MAP);
}

static bool is_mapped(const stage *s, const use *u) {
    return u->flows && is_mappable(s, u);
}

static void place_old_contents(stage *s, use *u) {
    hyc_planner *p = s->p;
    hyc_residency *at = &p->at[u->buffer];
    if (at->area[s->side] != HYC_NOWHERE) {
        u->now = hyc_in(at->area[s->side], u->unit);
    } else if (at->written && is_mapped(s, u) && (u->writes || !stays(s, u))) {
        u->now = hyc_source(p, u->buffer, u->unit, true);
    } else {
        if (stays(s, u)) {
            at->area[HYC_GPU_SIDE] = hyc_acquire(p, u->buffer, HYC_GPU_SIDE, false);
            u->now = hyc_in(at->area[HYC_GPU_SIDE], u->unit);
        } else {
            u->now = hyc_slot(p, HYC_ON_GPU, u->buffer, u->unit);
        }
        if (at->written)
            hyc_emit_copy(p, u->buffer, u->unit, u->now, hyc_source(p, u->buffer, u->unit, false));
        else
            hyc_emit_fill(p, u->buffer, u->unit, u->now, HYC_WRITE);
    }
}

static int area_to_write(hyc_planner *p, int buffer, hyc_side side) {
    int area = p->at[buffer].area[side];
    return hyc_is_writable(p, area) ? area : hyc_acquire(p, buffer, side, false);
}

/* Picks the host's area for what the GPU writes, and gives the pinned memory that leads to it. */
static hyc_ref place_shipment(stage *s, use *u) {
    hyc_planner *p = s->p;
    int area = p->at[u->buffer].area[HYC_CPU_SIDE];
    bool reusable = hyc_is_writable(p, area) && (s->sliced || hyc_memory_of(p, area) == HYC_PINNED);
    u->area[HYC_CPU_SIDE] = reusable ? area : hyc_acquire(p, u->buffer, HYC_CPU_SIDE, true);
    return hyc_sink(p, u->buffer, u->unit, u->area[HYC_CPU_SIDE]);
}

static void place_new_contents(stage *s, use *u) {
    hyc_planner *p = s->p;
    hyc_memory memory = s->side == HYC_GPU_SIDE ? HYC_ON_GPU : HYC_PLAIN;
    if (has_partials(s, u)) {
        size_t stride = partial_stride(s, u);
        size_t slices = s->sliced ? hyc_round_up(s->count, p->stage.length) / p->stage.length : 1;
        u->to =
            (hyc_ref){hyc_pool_take(p, memory, stride * slices, u->buffer), HYC_BY_SLICE, stride};
        hyc_retire(p, u->to.area);
    } else if (is_mapped(s, u) && must_ship(s, u) && !stays(s, u)) {
        u->to = place_shipment(s, u);
    } else if (stays(s, u) || hyc_is_writable(p, p->at[u->buffer].area[s->side])) {
        u->area[s->side] = area_to_write(p, u->buffer, s->side);
        u->to = hyc_in(u->area[s->side], u->unit);
    } else if (u->now.stepping == HYC_BY_LANE && hyc_memory_of(p, u->now.area) == memory) {
        u->to = u->now;
    } else {
        u->to = hyc_slot(p, memory, u->buffer, u->unit);
    }
    if (u->folds)
        hyc_emit_identity(p, u->buffer, partial_bytes(s, u), u->to, u->mode);
}

static hyc_port connect(stage *s, const run *r, int operand) {
    const hyc_access *o = &r->operands[operand];
    touch t = touch_of(s, r, operand);
    hyc_port port = {HYC_NO_REF, HYC_NO_REF, t.stores};
    if (!t.used)
        return port;
    use *u = use_of(s, o->buffer);
    bool apart = r->body && o->view == HYC_ELEMENT;
    if (!apart && t.reads && t.writes && u->now.area != u->to.area)
        hyc_emit_copy(s->p, u->buffer, u->unit, u->to, u->now);
    if (folds_into_slice(o))
        hyc_emit_fill(s->p, u->buffer, u->unit, u->to, o->mode);
    if (apart && t.reads)
        port.from = u->now;
    if (t.stores)
        port.to = u->now = u->to;
    if (!apart)
        port.from = port.to = u->now;
    /* A buffer that one routine takes whole is still another's slice. */
    if (s->sliced && u->whole && hyc_is_sliced(o->view))
        port.from.stride = port.to.stride = s->p->layout->bytes[u->buffer] / s->count;
    return port;
}

static void emit_run(stage *s, const run *r) {
    hyc_port *ports = HYC_NEW(&s->p->program->plans, ports, r->operand_count);
    for (int o = 0; o < r->operand_count; o++)
        ports[o] = connect(s, r, o);
    hyc_emit(s->p, (hyc_op){.kind = HYC_OP_RUN,
                            .phase = s->side == HYC_GPU_SIDE ? HYC_QUEUED : HYC_NOW,
                            .step = r->first,
                            .span = r->end - r->first,
                            .from = HYC_NO_REF,
                            .to = HYC_NO_REF,
                            .count = s->count,
                            .chain = r->chain,
                            .ports = ports,
                            .port_count = r->operand_count,
                            .side = s->side});
}

static void combine_partials(stage *s, use *u, int64_t length) {
    u->area[s->side] = area_to_write(s->p, u->buffer, s->side);
    hyc_emit(s->p, (hyc_op){.kind = HYC_OP_COMBINE,
                            .phase = s->side == HYC_GPU_SIDE ? HYC_QUEUED : HYC_NOW,
                            .purpose = HYC_UPKEEP,
                            .buffer = u->buffer,
                            .mode = u->mode,
                            .from = u->to,
                            .to = hyc_in(u->area[s->side], 0),
                            .bytes = s->p->layout->bytes[u->buffer],
                            .unit = u->partial_type.bytes,
                            .count = s->sliced ? (s->count + length - 1) / length : 1});
}

static void update_residency(stage *s, const use *u) {
    hyc_planner *p = s->p;
    hyc_residency *at = &p->at[u->buffer];
    for (int side = 0; u->writes && side < 2; side++)
        hyc_settle(p, u->buffer, side, u->area[side]);
    at->written |= u->writes;
    if (!u->wanted)
        hyc_discard(p, u->buffer);
    else if (u->wanted == 1U << !s->side && at->area[!s->side] != HYC_NOWHERE)
        hyc_settle(p, u->buffer, s->side, HYC_NOWHERE);
}

/* A download that needs no help from the host goes into the queue right behind its writer. When
 * the GPU is short of memory, whatever is large leaves it. */
static void send_back(stage *s, const use *u) {
    hyc_planner *p = s->p;
    const hyc_layout *layout = p->layout;
    int area = p->at[u->buffer].area[HYC_GPU_SIDE];
    bool evicted = layout->budget && layout->bytes[u->buffer] > layout->budget / 16 &&
                   area >= hyc_home(p->algorithm->buffer_count, HYC_CPU_SIDE);
    bool early = must_ship(s, u) && hyc_pass_is_on(layout, HYC_PASS_OVERLAP) &&
                 hyc_landing_memory(p, u->buffer) == HYC_PINNED;
    if (p->at[u->buffer].written && (evicted || early))
        hyc_bring(p, &u->buffer, 1, HYC_CPU_SIDE);
    if (evicted)
        hyc_settle(p, u->buffer, HYC_GPU_SIDE, HYC_NOWHERE);
}

static void emit_stage(stage *s, size_t slices) {
    hyc_planner *p = s->p;
    use *first = s->uses.items, *end = first + s->uses.count;
    p->step = s->runs[0].first;
    p->reach = s->runs[s->run_count - 1].end - 1;
    s->sliced = slices > 0;
    s->mapped |= !s->sliced;

    hyc_numbers ahead = {0};
    for (use *u = first; u < end; u++) {
        size_t bytes = p->layout->bytes[u->buffer];
        u->unit = s->sliced && !u->whole ? bytes / s->count : 0;
        u->flows =
            s->side == HYC_GPU_SIDE &&
            (s->sliced ? u->unit > 0 : is_mappable(s, u) && bytes <= p->layout->limits->small);
        if (u->old && !u->flows)
            HYC_APPEND(p->arena, ahead, u->buffer);
    }
    hyc_bring(p, ahead.items, ahead.count, s->side);
    for (use *u = first; u < end; u++)
        if (u->whole && u->old && u->writes && !hyc_is_writable(p, p->at[u->buffer].area[s->side]))
            hyc_relocate(p, u->buffer, s->side, hyc_acquire(p, u->buffer, s->side, false));

    int64_t length = s->sliced ? hyc_slice_length(s->count, slices) : 0;
    if (s->sliced) {
        hyc_open_stage(p, s->side, s->count, length, HYC_WORK);
        p->ops.items[p->stage_at].uneven = s->uneven;
    }
    for (use *u = first; u < end; u++) {
        if (u->old)
            place_old_contents(s, u);
        if (u->stored)
            place_new_contents(s, u);
    }
    for (int r = 0; r < s->run_count; r++)
        emit_run(s, &s->runs[r]);
    for (use *u = first; u < end; u++)
        if (u->flows && must_ship(s, u) && u->area[HYC_CPU_SIDE] == HYC_NOWHERE)
            hyc_emit_copy(p, u->buffer, u->unit, place_shipment(s, u), u->to);
    if (s->sliced)
        hyc_close_stage(p);

    for (use *u = first; u < end; u++) {
        if (has_partials(s, u))
            combine_partials(s, u, length);
        update_residency(s, u);
    }
    hyc_release(p);
    for (use *u = first; s->side == HYC_GPU_SIDE && u < end; u++)
        send_back(s, u);
    hyc_release(p);
}

static stage stage_of(hyc_planner *p, const hyc_group *group, const run *runs, int run_count) {
    stage s = {.p = p, .side = group->side, .count = 1, .runs = runs, .run_count = run_count};
    const hyc_routine *routine = hyc_routine_at(p->algorithm, group->first);
    for (int k = 0; k < routine->rank; k++)
        s.count *= p->layout->sizes[routine->bounds[k]];
    find_uses(&s);
    return s;
}

void hyc_plan_group(hyc_planner *p, const hyc_group *group) {
    run *runs = HYC_NEW(p->arena, runs, group->end - group->first);
    int run_count = 0;
    for (int step = group->first; step < group->end; step = runs[run_count++].end)
        runs[run_count] = run_from(p, group, step);

    stage together = stage_of(p, group, runs, run_count);
    size_t slices = count_slices(&together, group);
    bool apart = slices == 0 && run_count > 1;
    if (!apart)
        emit_stage(&together, slices);
    forget_uses(&together);
    for (int r = 0; apart && r < run_count; r++) {
        stage alone = stage_of(p, group, &runs[r], 1);
        emit_stage(&alone, 0);
        forget_uses(&alone);
    }
}

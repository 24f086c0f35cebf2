/* Requires a group's uses and slices. Chooses where each buffer is while the group runs, emits the
 * operations, and updates the residency. */
#include "plan/placement.h"

/* Whether the buffer is to have a whole copy on the group's side. */
static bool is_resident(const hyc_placement *s, const hyc_place *o) {
    if (s->side == HYC_CPU_SIDE)
        return !o->part.per_index || o->use->wanted;
    return !o->streamed || (o->use->wanted & (HYC_WANTED_ON_GPU | HYC_WANTED_LATER) &&
                            !(s->slices && s->p->in->budget));
}

static bool is_mappable(const hyc_placement *s, const hyc_place *o) {
    /* Over a long slice, the bus pays for the gaps in a warp's accesses to other elements. */
    size_t bytes = s->p->algorithm->buffers[o->buffer].type.bytes; /* the generator may not know */
    bool gapless = bytes > 0 && HYC_WIDEST_ACCESS % bytes == 0;
    if (!s->slices && hyc_is_list(s->p->algorithm, o->buffer))
        return false; /* a list's bytes are known only where the host has its count */
    bool shares = hyc_has_halo(o->use->widest) || (o->lends && o->lender != o);
    return o->use->once && !shares && (!s->g->large || (s->g->staged && gapless)) &&
           hyc_is_enabled(s->p->in, HYC_OPT_MAP);
}

static bool is_mapped(const hyc_placement *s, const hyc_place *o) {
    return o->streamed && is_mappable(s, o);
}

/* Brings what is read whole to the group's side, and into memory that may be written if need be. */
static void fetch_unstreamed(const hyc_placement *s) {
    hyc_planner *p = s->p;
    hyc_numbers needed = {};
    for (const hyc_place *o = s->operands; o < s->end; o++) {
        if (o->use->cleared) { /* what is unwritten arrives as zeros */
            hyc_discard(p, o->buffer);
            hyc_release(p);
        }
        hyc_pack_operand(s, o);
        if ((o->use->reads || o->use->keeps || o->use->cleared) && !o->streamed && !o->carried)
            HYC_APPEND(p->arena, needed, o->buffer);
    }
    hyc_bring(p, needed.items, needed.count, s->side);
    for (const hyc_place *o = s->operands; o < s->end; o++)
        if (o->use->whole && o->use->reads && o->use->writes && !o->carried &&
            !hyc_is_writable(p, p->at[o->buffer].area[s->side]))
            hyc_relocate(p, o->buffer, s->side, hyc_acquire(p, o->buffer, s->side, false));
}

/* In a whole copy, neighbouring slices both upload the rows that they share, to no harm. */
static void place_old_contents(const hyc_placement *s, hyc_place *o) {
    hyc_planner *p = s->p;
    hyc_residency *at = &p->at[o->buffer];
    hyc_footprint needed = hyc_with_halo(o->part, o->use->needed);
    if (at->area[s->side] != HYC_NOWHERE) {
        const bool copied = needed.halo.wraps || hyc_is_strided(p->in, at->area[s->side]);
        o->now = copied ? hyc_take_slot(s, o) : hyc_in(at->area[s->side]);
        if (copied)
            hyc_emit_copy(p, needed, o->now, hyc_in(at->area[s->side]));
    } else if (at->written && is_mapped(s, o) && (o->use->writes || !is_resident(s, o))) {
        o->now = hyc_upload_source(p, needed, HYC_MAPPED);
    } else {
        if (is_resident(s, o) && !hyc_keeps_to_slots(o->use))
            o->now =
                hyc_in(at->area[HYC_GPU_SIDE] = hyc_acquire(p, o->buffer, HYC_GPU_SIDE, false));
        else
            o->now = hyc_take_slot(s, o);
        hyc_taking how = hyc_is_read_ahead(s, o) ? HYC_SET_ASIDE : HYC_COPIED;
        if (at->written)
            hyc_emit_copy(p, needed, o->now, hyc_upload_source(p, needed, how));
        else
            hyc_emit_fill(p, needed, o->now, HYC_WRITE);
    }
}

static hyc_ref place_resident(const hyc_placement *s, hyc_place *o) {
    int area = s->p->at[o->buffer].area[s->side];
    const bool stays = hyc_is_writable(s->p, area) && !hyc_is_strided(s->p->in, area) &&
                       !hyc_keeps_to_slots(o->use);
    o->area[s->side] = stays ? area : hyc_acquire(s->p, o->use->last_name, s->side, false);
    return hyc_in(o->area[s->side]);
}

static hyc_footprint under_last_name(const hyc_place *o) {
    hyc_footprint part = o->part;
    part.buffer = o->use->last_name;
    return part;
}

/* Picks the host's area for what the GPU writes, and gives the pinned memory that leads to it. */
static hyc_ref place_download(const hyc_placement *s, hyc_place *o) {
    hyc_planner *p = s->p;
    o->area[HYC_CPU_SIDE] = o->lender ? p->at[o->lender->buffer].area[HYC_CPU_SIDE]
                                      : hyc_acquire(p, o->use->last_name, HYC_CPU_SIDE, true);
    return hyc_download_target(p, under_last_name(o), o->area[HYC_CPU_SIDE]);
}

static void place_new_contents(const hyc_placement *s, hyc_place *o) {
    hyc_planner *p = s->p;
    o->unpacks = hyc_unpacks_slices(s, o);
    if (hyc_has_partials(s, o)) {
        o->to = hyc_take_partials(s, o);
    } else if (is_mapped(s, o) && hyc_must_download(s->g, o->use) && !is_resident(s, o)) {
        o->to = place_download(s, o);
    } else if (!hyc_keeps_to_slots(o->use) && !o->unpacks &&
               (is_resident(s, o) || hyc_is_writable(p, p->at[o->buffer].area[s->side]))) {
        o->to = place_resident(s, o);
    } else {
        o->to = hyc_take_slot(s, o);
    }
    if (o->use->folds)
        hyc_emit_fill_as(p, (hyc_footprint){o->buffer, .bytes = hyc_partial_bytes(s->g, o->use)},
                         o->to, o->use->mode, o->use->partial_type);
}

/* A body's elements are read from one place and stored in another. Anything else is updated where
 * it lies, so it is copied to its new place first. */
static hyc_port connect(const hyc_placement *s, const hyc_run *run, int number) {
    hyc_planner *p = s->p;
    const hyc_touch *t = &run->touches[number];
    const hyc_access *access = t->access ? t->access : &run->operands[number];
    hyc_port port = {hyc_whole_footprint(p->in, access->buffer), hyc_in(HYC_NOWHERE),
                     hyc_in(HYC_NOWHERE), t->stores, access->view == HYC_WHOLE};
    if (!t->access)
        return port;
    hyc_place *o = &s->operands[t->use];
    if (o->carried)
        return hyc_connect_to_carry(s, o);
    port.footprint = hyc_widen(t->footprint, run->halo);
    hyc_footprint written = hyc_widen(o->part, run->halo);
    bool apart = run->body && access->view == HYC_ELEMENT;
    if (!apart && t->reads && t->writes && o->now.area != o->to.area)
        hyc_emit_copy(p, written, o->to, o->now);
    if (hyc_is_sliced(access->view) &&
        (access->cleared || (hyc_reduces(access->mode) && !access->stores && !t->reads)))
        hyc_emit_fill(p, written, o->to, access->mode);
    if (apart && t->reads)
        port.from = o->now;
    if (t->stores)
        port.to = o->now = o->to;
    if (!apart)
        port.from = port.to = o->now;
    if (access->appends && !t->reads)
        port.from = hyc_in(HYC_NOWHERE);
    return port;
}

static void emit_run(const hyc_placement *s, const hyc_run *run) {
    const hyc_group_plan *g = s->g;
    int64_t indices = hyc_planned_indices(s->p->in, hyc_routine_at(s->p->algorithm, run->first));
    hyc_op op = {.kind = HYC_OP_RUN,
                 .phase = hyc_phase_on(s->side),
                 .purpose = HYC_WORK,
                 .step = run->first,
                 .run = {s->side, run->end - run->first, indices, run->chain,
                         .inner = g->by_rows ? indices / g->indices : 1, .halo = run->halo}};
    hyc_port *ports = HYC_NEW(s->p->arena, ports, run->operand_count);
    for (int o = 0; o < run->operand_count; o++) {
        ports[o] = connect(s, run, o);
        op.run.unwrapped |= run->touches[o].footprint.halo.wraps;
    }
    hyc_emit(s->p, op, ports, run->operand_count);
}

/* Copies a slice's own rows to wherever they are wanted and the runs have not put them. */
static void emit_results(const hyc_placement *s, hyc_place *o) {
    hyc_planner *p = s->p;
    hyc_accumulate_slice(s, o);
    bool absent = o->use->writes || p->at[o->buffer].area[s->side] == HYC_NOWHERE;
    if (hyc_keeps_to_slots(o->use) && is_resident(s, o) && absent) {
        hyc_emit_copy(p, under_last_name(o), place_resident(s, o), o->now);
        if (!o->use->writes)
            p->at[o->buffer].area[s->side] = o->area[s->side];
    }
    if (o->unpacks) {
        o->area[s->side] = hyc_take_home(p, hyc_home(o->buffer, s->side));
        hyc_emit_copy(p, o->part, hyc_in(o->area[s->side]), o->to);
    }
    if (o->streamed && hyc_must_download(s->g, o->use) && o->area[HYC_CPU_SIDE] == HYC_NOWHERE)
        hyc_emit_copy(p, under_last_name(o), place_download(s, o), o->to);
}

static void emit_work(const hyc_placement *s) {
    for (hyc_place *o = s->operands; o < s->end; o++) {
        if (o->use->reads && !o->carried)
            place_old_contents(s, o);
        if (o->use->stores && !o->carried)
            place_new_contents(s, o);
    }
    for (int r = 0; r < s->g->run_count; r++)
        emit_run(s, &s->g->runs[r]);
    for (hyc_place *o = s->operands; o < s->end; o++)
        emit_results(s, o);
    hyc_emit_carry(s);
}

static void update_residency(const hyc_placement *s, const hyc_place *o) {
    hyc_planner *p = s->p;
    hyc_residency *at = &p->at[o->buffer];
    for (int side = 0; o->use->writes && side < 2; side++)
        hyc_set_area(p, o->buffer, side, o->area[side]);
    at->written |= o->use->writes;
    p->measured[o->buffer] &= !o->use->writes;
    if (o->use->checked_routine >= 0)
        hyc_check_count(p, o->buffer, o->use->checked_routine);
    if (!o->use->wanted)
        hyc_discard(p, o->buffer);
    else if (o->use->wanted == 1U << !s->side && at->area[!s->side] != HYC_NOWHERE)
        hyc_set_area(p, o->buffer, s->side, HYC_NOWHERE);
}

/* A download that needs no help from the host goes into the queue right behind its writer. When
 * the GPU is short of memory, whatever is large leaves it. */
static void download_early(const hyc_placement *s, const hyc_place *o) {
    hyc_planner *p = s->p;
    int buffer = o->use->last_name;
    bool evicted = p->in->budget && o->part.bytes > p->in->budget / 16 &&
                   p->at[buffer].area[HYC_GPU_SIDE] >= hyc_first_pool_area(p->algorithm);
    bool early = hyc_must_download(s->g, o->use) && hyc_is_enabled(p->in, HYC_OPT_OVERLAP) &&
                 hyc_download_memory(p, buffer) == HYC_PINNED && !hyc_is_list(p->algorithm, buffer);
    if (p->at[buffer].written && (evicted || early))
        hyc_bring(p, &buffer, 1, HYC_CPU_SIDE);
    if (evicted)
        hyc_set_area(p, buffer, HYC_GPU_SIDE, HYC_NOWHERE);
}

static hyc_place place_of(const hyc_placement *s, const hyc_use *u) {
    hyc_place o = {.use = u,
                   .buffer = u->footprint.buffer,
                   .part = u->footprint,
                   .area = {HYC_NOWHERE, HYC_NOWHERE},
                   .carried = s->slices && u->appends};
    o.now = o.to = o.slot = hyc_in(HYC_NOWHERE);
    if (!s->slices || u->whole)
        o.part = hyc_whole_footprint(s->p->in, o.buffer);
    o.streamed = s->side == HYC_GPU_SIDE &&
                 (s->slices ? o.part.per_index > 0
                            : is_mappable(s, &o) && o.part.bytes <= s->p->in->limits.one_piece);
    return o;
}

static void finish_operands(const hyc_placement *s) {
    hyc_planner *p = s->p;
    for (const hyc_place *o = s->operands; o < s->end; o++)
        if (o->lends) /* the area is not free, since it has a new owner */
            p->at[o->buffer].area[HYC_CPU_SIDE] = HYC_NOWHERE;
    for (hyc_place *o = s->operands; o < s->end; o++) {
        if (hyc_has_partials(s, o)) {
            hyc_ref old = hyc_in(o->use->keeps ? p->at[o->buffer].area[s->side] : HYC_NOWHERE);
            hyc_combine_partials(s, o, place_resident(s, o), old);
        }
        update_residency(s, o);
    }
    hyc_swap_areas(p, s->g->group.first, s->g->group.end);
    hyc_release(p);
    for (const hyc_place *o = s->operands; s->side == HYC_GPU_SIDE && o < s->end; o++)
        download_early(s, o);
    hyc_release(p);
}

void hyc_place_operands(const hyc_group_plan *g) {
    hyc_planner *p = g->p;
    struct hyc_stage stage = {.side = g->group.side,
                              .flights = g->flights,
                              .indices = g->indices,
                              .slice_length = g->slice_length,
                              .compute_bound = g->compute_bound,
                              .ordered = g->appends || g->scans,
                              .scans = g->scans};
    hyc_placement s = {p, g, stage.side, .slices = g->slice_length ? hyc_slice_count(&stage) : 0};
    s.flights = (int)hyc_clamp(s.slices, 1, g->flights ? g->flights : HYC_LANES);
    s.end = HYC_NEW(p->arena, s.operands, g->uses.count);
    HYC_FOR_USES(u, g)
        *s.end++ = place_of(&s, u);
    p->step = g->runs[0].first;
    p->last_step = g->runs[g->run_count - 1].end - 1;

    hyc_ref shared = hyc_take_shared_area(&s);
    s.shared = &shared;
    fetch_unstreamed(&s);
    for (hyc_place *o = s.operands; o < s.end; o++) {
        if (o->carried)
            hyc_prepare_carry(&s, o);
        else if (s.slices)
            hyc_measure(p, o->buffer);
        hyc_start_accumulating(&s, o);
    }
    if (s.slices)
        hyc_measure_loop(p, hyc_routine_at(p->algorithm, p->step));
    stage.reads_ahead = hyc_choose_lenders(&s);
    if (s.slices)
        hyc_open_stage(p, stage, HYC_WORK);
    emit_work(&s);
    if (s.slices)
        hyc_close_stage(p);
    hyc_retire(p, shared.area);
    finish_operands(&s);
}

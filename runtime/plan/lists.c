/* What lists add to a plan. Areas have room for the capacity, and a count is a buffer like any
 * other. The host reads one only when it is about to move a list, to cut one into slices, or
 * to have the GPU sort one. */
#include "plan/placement.h"

static void emit_on_count(hyc_planner *p, hyc_op op, int count, int area) {
    hyc_port port = {hyc_whole_footprint(p->in, count), hyc_in(area), hyc_in(HYC_NOWHERE),
                     .writes = false};
    hyc_emit(p, op, &port, 1);
}

static void measure_count(hyc_planner *p, int count) {
    if (p->measured[count])
        return;
    p->measured[count] = true;
    /* The areas that have been retired may still have operations to come. */
    const hyc_numbers retired = p->retired;
    p->retired = (hyc_numbers){};
    hyc_bring(p, &count, 1, HYC_CPU_SIDE);
    p->retired = retired;
    emit_on_count(p, (hyc_op){.kind = HYC_OP_MEASURE}, count, p->at[count].area[HYC_CPU_SIDE]);
}

void hyc_measure(hyc_planner *p, int buffer) {
    if (hyc_is_list(p->algorithm, buffer))
        measure_count(p, hyc_count_of(p->algorithm, buffer));
}

void hyc_measure_loop(hyc_planner *p, const hyc_routine *routine) {
    if (hyc_is_counted(p->algorithm, routine))
        measure_count(p, p->algorithm->sizes[routine->bounds[0]].right);
}

/* Where the count is, so that the host need not wait for the GPU. */
void hyc_check_count(hyc_planner *p, int count, int routine) {
    const int *area = p->at[count].area;
    const hyc_side side = area[HYC_GPU_SIDE] != HYC_NOWHERE ? HYC_GPU_SIDE : HYC_CPU_SIDE;
    emit_on_count(p, (hyc_op){HYC_OP_CHECK, hyc_phase_on(side), .check = {routine}}, count,
                  area[side]);
}

void hyc_check_given_counts(hyc_planner *p) {
    p->step = p->block->first;
    for (int b = 0; p->block->first == 0 && b < p->algorithm->buffer_count; b++)
        if (p->algorithm->buffers[b].is_count && p->at[b].written)
            hyc_check_count(p, b, -1);
}

hyc_footprint hyc_items_footprint(const hyc_group_plan *g, const hyc_use *u) {
    const hyc_algorithm *algorithm = g->p->algorithm;
    const hyc_buffer *buffer = &algorithm->buffers[u->footprint.buffer];
    if (buffer->is_count)
        return (hyc_footprint){u->footprint.buffer, .bytes = sizeof(int64_t)};
    const size_t bytes =
        buffer->type.bytes *
        hyc_planned_indices(g->p->in, hyc_routine_at(algorithm, g->runs[u->last_run].first));
    return (hyc_footprint){u->footprint.buffer, bytes, .per_index = bytes / g->indices};
}

/* Gives the list or count an area on the host, with any contents that it keeps. */
void hyc_prepare_carry(const hyc_placement *s, hyc_place *o) {
    hyc_planner *p = s->p;
    if (o->use->reads) {
        hyc_measure(p, o->buffer);
        hyc_bring(p, &o->buffer, 1, HYC_CPU_SIDE);
    }
    int area = p->at[o->buffer].area[HYC_CPU_SIDE];
    if (!hyc_is_writable(p, area)) {
        area = hyc_acquire(p, o->buffer, HYC_CPU_SIDE, false);
        if (o->use->reads)
            hyc_relocate(p, o->buffer, HYC_CPU_SIDE, area);
    }
    o->area[HYC_CPU_SIDE] = area;
}

/* A kernel writes its slot across the bus, so only the items that there are cross. */
hyc_port hyc_connect_to_carry(const hyc_placement *s, hyc_place *o) {
    hyc_planner *p = s->p;
    const struct hyc_stage *stage = &p->ops.items[p->stage_at].stage;
    const hyc_footprint items = hyc_items_footprint(s->g, o->use);
    o->to = (hyc_ref){.addressing = HYC_BY_LANE,
                      .slots = stage->lanes,
                      .stride = hyc_slot_stride(items, stage->slice_length)};
    o->to.area = hyc_pool_take(p, s->side == HYC_GPU_SIDE ? HYC_PINNED : HYC_PLAIN,
                               o->to.stride * o->to.slots, o->buffer);
    hyc_retire(p, o->to.area);
    if (s->side == HYC_GPU_SIDE) {
        hyc_crossing crossing = {o->buffer, HYC_CPU_SIDE, p->step, p->ops.count, true};
        HYC_APPEND(p->arena, p->crossings, crossing);
    }
    return (hyc_port){items, hyc_in(HYC_NOWHERE), o->to, .writes = true};
}

void hyc_emit_carry(const hyc_placement *s) {
    hyc_port *ports = HYC_NEW(s->p->arena, ports, s->g->uses.count);
    int count = 0;
    for (const hyc_place *o = s->operands; o < s->end; o++)
        if (o->carried)
            ports[count++] = (hyc_port){hyc_whole_footprint(s->p->in, o->buffer), o->to,
                                        hyc_in(o->area[HYC_CPU_SIDE]), .writes = true};
    const hyc_op op = {HYC_OP_CARRY, .phase = s->side == HYC_GPU_SIDE ? HYC_AFTER : HYC_NOW};
    if (count > 0)
        hyc_emit(s->p, op, ports, count);
}

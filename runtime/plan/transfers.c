/* Emits operations: those that move contents, and the stages that slice them. */
#include "plan/planner.h"

void hyc_emit(hyc_planner *p, hyc_op op, const hyc_port *ports, int port_count) {
    if (op.kind != HYC_OP_RUN)
        op.step = p->step;
    op.last_step = p->last_step;
    op.ports = hyc_duplicate(&p->cache->plan_arena, ports, port_count * sizeof *ports);
    op.port_count = port_count;
    if (hyc_op_is_measured(p->algorithm, &op))
        hyc_measure(p, ports->footprint.buffer);
    HYC_APPEND(p->arena, p->ops, op);
}

void hyc_open_stage(hyc_planner *p, struct hyc_stage stage, hyc_purpose purpose) {
    int most_lanes = stage.side == HYC_GPU_SIDE ? HYC_LANES : p->in->threads;
    stage.lanes = (int)hyc_clamp(hyc_slice_count(&stage), 1, most_lanes);
    stage.flights = stage.flights && stage.flights < stage.lanes ? stage.flights : stage.lanes;
    p->stage_at = p->ops.count;
    hyc_emit(p, (hyc_op){.kind = HYC_OP_STAGE, .purpose = purpose, .stage = stage}, nullptr, 0);
}

void hyc_close_stage(hyc_planner *p) {
    p->ops.items[p->stage_at].stage.ops = p->ops.count - p->stage_at - 1;
}

static void emit_move(hyc_planner *p, hyc_op op, hyc_port port) {
    if (port.footprint.bytes > 0 && (op.purpose == HYC_OVERHEAD || !p->in->knobs.drop_transfers))
        hyc_emit(p, op, &port, 1);
}

static bool is_on_gpu(const hyc_planner *p, hyc_ref ref) {
    return hyc_memory_of(p->cache, ref.area) == HYC_ON_GPU;
}

void hyc_emit_copy(hyc_planner *p, hyc_footprint footprint, hyc_ref to, hyc_ref from) {
    bool to_gpu = is_on_gpu(p, to), from_gpu = is_on_gpu(p, from);
    hyc_op op = {.kind = HYC_OP_COPY, .phase = to_gpu || from_gpu ? HYC_QUEUED : HYC_NOW};
    if (to_gpu != from_gpu)
        op.purpose = to_gpu ? HYC_UPLOAD : HYC_DOWNLOAD;
    emit_move(p, op, (hyc_port){footprint, from, to, .writes = true});
}

void hyc_emit_fill_as(hyc_planner *p, hyc_footprint footprint, hyc_ref to, hyc_mode mode,
                      hyc_type type) {
    hyc_op op = {.kind = HYC_OP_FILL,
                 .phase = is_on_gpu(p, to) ? HYC_QUEUED : HYC_NOW,
                 .fill = {mode, type}};
    emit_move(p, op, (hyc_port){footprint, hyc_in(HYC_NOWHERE), to, .writes = true});
}

void hyc_emit_fill(hyc_planner *p, hyc_footprint footprint, hyc_ref to, hyc_mode mode) {
    hyc_emit_fill_as(p, footprint, to, mode, p->algorithm->buffers[footprint.buffer].type);
}

hyc_ref hyc_lay_out_slots(const hyc_planner *p, hyc_memory memory, hyc_footprint footprint) {
    hyc_ref slot = {HYC_NOWHERE, HYC_BY_LANE, .slots = 1};
    if (footprint.per_index) {
        const struct hyc_stage *stage = &p->ops.items[p->stage_at].stage;
        slot.slots = memory == HYC_ON_GPU ? stage->flights : stage->lanes;
        slot.lead = hyc_slot_lead(footprint);
        slot.stride = hyc_slot_stride(footprint, stage->slice_length);
    }
    return slot;
}

hyc_ref hyc_slot(hyc_planner *p, hyc_memory memory, hyc_footprint footprint) {
    hyc_ref slot = hyc_lay_out_slots(p, memory, footprint);
    size_t bytes = footprint.per_index ? slot.stride * slot.slots : footprint.bytes;
    slot.area = hyc_pool_take(p, memory, bytes, footprint.buffer);
    hyc_retire(p, slot.area);
    return slot;
}

/* The GPU reaches only pinned memory, so the host copies between plain memory and a slot. */
static hyc_ref reach_host(hyc_planner *p, hyc_footprint footprint, int area, hyc_side to,
                          hyc_taking how) {
    hyc_crossing crossing = {footprint.buffer, to, p->step, p->ops.count, true};
    HYC_APPEND(p->arena, p->crossings, crossing);
    hyc_ref host = hyc_in(area);
    if (hyc_memory_of(p->cache, area) == HYC_PINNED && how != HYC_SET_ASIDE)
        return host;
    hyc_ref slot = hyc_slot(p, HYC_PINNED, footprint);
    bool up = to == HYC_GPU_SIDE;
    hyc_op op = {.kind = HYC_OP_COPY,
                 .phase = up ? HYC_NOW : HYC_AFTER,
                 .purpose = up ? HYC_UPLOAD : HYC_DOWNLOAD};
    /* Slots that stay in the cache spare the host's memory, which is what limits large transfers.
     * But the copy engine is slow to read what a core has just written. */
    op.copy.past_cache = up ? how != HYC_MAPPED : footprint.bytes > p->in->limits.cached;
    emit_move(p, op, (hyc_port){footprint, up ? host : slot, up ? slot : host, .writes = true});
    return slot;
}

hyc_ref hyc_upload_source(hyc_planner *p, hyc_footprint footprint, hyc_taking how) {
    return reach_host(p, footprint, p->at[footprint.buffer].area[HYC_CPU_SIDE], HYC_GPU_SIDE, how);
}

hyc_ref hyc_download_target(hyc_planner *p, hyc_footprint footprint, int area) {
    return reach_host(p, footprint, area, HYC_CPU_SIDE, HYC_COPIED);
}

static void cross(hyc_planner *p, hyc_footprint footprint, hyc_side to) {
    const int *area = p->at[footprint.buffer].area;
    hyc_ref gpu = hyc_in(area[HYC_GPU_SIDE]);
    if (to == HYC_GPU_SIDE)
        hyc_emit_copy(p, footprint, gpu, hyc_upload_source(p, footprint, HYC_COPIED));
    else
        hyc_emit_copy(p, footprint, hyc_download_target(p, footprint, area[HYC_CPU_SIDE]), gpu);
    p->crossings.items[p->crossings.count - 1].in_stage = false;
}

/* Buffers in plain memory cross side by side, as one stage whose indices are bytes. */
static void cross_in_slices(hyc_planner *p, const hyc_numbers *buffers, hyc_side to) {
    const size_t *bytes = p->in->bytes;
    size_t total = 0, largest = 0;
    for (int k = 0; k < buffers->count; k++) {
        total += bytes[buffers->items[k]];
        largest = hyc_clamp(bytes[buffers->items[k]], largest, SIZE_MAX);
    }
    /* No copy should be so short that its call costs more than its bytes. */
    size_t slices = hyc_clamp(hyc_bus_slices(p->in, total, 0, true), 1,
                              hyc_divide_up(largest, p->in->limits.one_piece));
    struct hyc_stage stage = {.side = HYC_GPU_SIDE, .indices = (int64_t)largest};
    stage.slice_length = hyc_slice_length(stage.indices, slices);
    hyc_open_stage(p, stage, to == HYC_GPU_SIDE ? HYC_UPLOAD : HYC_DOWNLOAD);
    for (int k = 0; k < buffers->count; k++)
        cross(p, (hyc_footprint){buffers->items[k], bytes[buffers->items[k]], .per_index = 1}, to);
    hyc_close_stage(p);
}

void hyc_bring(hyc_planner *p, const int *buffers, int count, hyc_side side) {
    hyc_numbers staged = {};
    for (int k = 0; k < count; k++) {
        hyc_footprint whole = hyc_whole_footprint(p->in, buffers[k]);
        hyc_residency *at = &p->at[whole.buffer];
        if (at->area[side] != HYC_NOWHERE)
            continue;
        hyc_measure(p, whole.buffer);
        at->area[side] = hyc_acquire(p, whole.buffer, side, at->written && side == HYC_CPU_SIDE);
        if (!at->written)
            hyc_emit_fill(p, whole, hyc_in(at->area[side]), HYC_WRITE);
        else if (whole.bytes > p->in->limits.one_piece &&
                 hyc_memory_of(p->cache, at->area[HYC_CPU_SIDE]) == HYC_PLAIN)
            HYC_APPEND(p->arena, staged, whole.buffer);
        else
            cross(p, whole, side);
    }
    if (staged.count > 0)
        cross_in_slices(p, &staged, side);
    hyc_release(p);
}

void hyc_relocate(hyc_planner *p, int buffer, hyc_side side, int area) {
    hyc_emit_copy(p, hyc_whole_footprint(p->in, buffer), hyc_in(area),
                  hyc_in(p->at[buffer].area[side]));
    hyc_set_area(p, buffer, side, area);
    hyc_release(p);
}

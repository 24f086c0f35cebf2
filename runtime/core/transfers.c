/* Plans the operations that move contents, and the stages that slice them. */
#include "core/planner.h"

#include <math.h>

/* A transfer aims at this many slices: fewer leave the bus idle at the start and the end. */
enum { AIMED_SLICES = 8 };

int64_t hyc_slice_length(int64_t count, size_t slices) {
    size_t length = hyc_round_up((size_t)count, slices) / slices;
    /* Whole cache lines and wide loads, where that leaves the slices about even. */
    size_t multiple = length >= 16 * HYC_ALIGNMENT ? HYC_ALIGNMENT : length >= 256 ? 16 : 1;
    return (int64_t)hyc_round_up(length, multiple);
}

size_t hyc_bus_slices(const hyc_planner *p, size_t crossing, size_t held) {
    const hyc_limits *limits = p->layout->limits;
    size_t most = limits->slice_max;
    if (p->layout->budget)
        most = hyc_clamp(p->layout->budget / (4 * HYC_LANES), 1, most);
    /* Slots take time to pin, so beyond a few megabytes they grow with the square root. */
    double aim =
        fmin((double)crossing / AIMED_SLICES, sqrt((double)crossing * (double)limits->slice_min));
    size_t each = hyc_clamp((size_t)aim, limits->slice_min, limits->slice_max);
    size_t by_bus = hyc_round_up(crossing, each) / each, by_room = hyc_round_up(held, most) / most;
    return by_bus > by_room ? by_bus : by_room;
}

void hyc_emit(hyc_planner *p, hyc_op op) {
    if (op.kind != HYC_OP_RUN)
        op.step = p->step;
    op.reach = p->reach;
    HYC_APPEND(p->arena, p->ops, op);
}

void hyc_open_stage(hyc_planner *p, hyc_side side, int64_t count, int64_t length,
                    hyc_purpose purpose) {
    size_t slices = hyc_round_up(count, length) / length;
    p->stage = (hyc_op){.kind = HYC_OP_STAGE,
                        .purpose = purpose,
                        .from = HYC_NO_REF,
                        .to = HYC_NO_REF,
                        .side = side,
                        .count = count,
                        .length = length};
    p->stage.lanes =
        (int)hyc_clamp(slices, 1, side == HYC_GPU_SIDE ? HYC_LANES : p->layout->threads);
    p->stage_at = p->ops.count;
    hyc_emit(p, p->stage);
}

void hyc_close_stage(hyc_planner *p) {
    p->ops.items[p->stage_at].span = p->ops.count - p->stage_at - 1;
    p->stage.lanes = 0;
}

static hyc_op move_of(const hyc_planner *p, int buffer, size_t unit, hyc_ref to, hyc_ref from) {
    bool to_gpu = hyc_memory_of(p, to.area) == HYC_ON_GPU;
    bool from_gpu = from.area != HYC_NOWHERE && hyc_memory_of(p, from.area) == HYC_ON_GPU;
    hyc_op op = {.kind = from.area == HYC_NOWHERE ? HYC_OP_FILL : HYC_OP_COPY,
                 .phase = to_gpu || from_gpu ? HYC_QUEUED : HYC_NOW,
                 .purpose = HYC_UPKEEP,
                 .buffer = buffer,
                 .from = from,
                 .to = to,
                 .bytes = p->layout->bytes[buffer],
                 .unit = unit};
    if (op.kind == HYC_OP_COPY && to_gpu != from_gpu)
        op.purpose = to_gpu ? HYC_UPLOAD : HYC_DOWNLOAD;
    return op;
}

static void emit_move(hyc_planner *p, hyc_op op) {
    if (op.bytes > 0 && (op.purpose == HYC_UPKEEP || !p->layout->knobs.drop_transfers))
        hyc_emit(p, op);
}

void hyc_emit_copy(hyc_planner *p, int buffer, size_t unit, hyc_ref to, hyc_ref from) {
    emit_move(p, move_of(p, buffer, unit, to, from));
}

void hyc_emit_fill(hyc_planner *p, int buffer, size_t unit, hyc_ref to, hyc_mode mode) {
    hyc_op op = move_of(p, buffer, unit, to, HYC_NO_REF);
    op.mode = mode;
    emit_move(p, op);
}

void hyc_emit_identity(hyc_planner *p, int buffer, size_t bytes, hyc_ref to, hyc_mode mode) {
    hyc_op op = move_of(p, buffer, 0, to, HYC_NO_REF);
    op.mode = mode;
    op.bytes = bytes;
    emit_move(p, op);
}

hyc_ref hyc_slot(hyc_planner *p, hyc_memory memory, int buffer, size_t unit) {
    size_t whole = p->layout->bytes[buffer];
    size_t bytes = unit ? hyc_clamp(unit * p->stage.length, 0, whole) : whole;
    size_t stride = unit ? hyc_round_up(bytes, HYC_ALIGNMENT) : 0;
    int area = hyc_pool_take(p, memory, unit ? stride * p->stage.lanes : bytes, buffer);
    hyc_retire(p, area);
    return (hyc_ref){area, HYC_BY_LANE, stride};
}

/* The GPU reaches only pinned memory, so the host copies between plain memory and a slot. */
static hyc_ref reach_host(hyc_planner *p, int buffer, size_t unit, int area, hyc_side to,
                          bool mapped) {
    hyc_crossing crossing = {buffer, to, p->step, p->ops.count, true};
    HYC_APPEND(p->arena, p->crossings, crossing);
    hyc_ref host = hyc_in(area, unit);
    if (hyc_memory_of(p, area) == HYC_PINNED)
        return host;
    hyc_ref slot = hyc_slot(p, HYC_PINNED, buffer, unit);
    bool up = to == HYC_GPU_SIDE;
    hyc_op op = move_of(p, buffer, unit, up ? slot : host, up ? host : slot);
    op.purpose = up ? HYC_UPLOAD : HYC_DOWNLOAD;
    op.phase = up ? HYC_NOW : HYC_AFTER;
    /* Slots that stay in the cache spare the host's memory, which is what limits large transfers.
     * But the copy engine is slow to read what a core has just written. */
    op.past_cache = up ? !mapped : op.bytes > p->layout->limits->cached;
    emit_move(p, op);
    return slot;
}

hyc_ref hyc_source(hyc_planner *p, int buffer, size_t unit, bool mapped) {
    return reach_host(p, buffer, unit, p->at[buffer].area[HYC_CPU_SIDE], HYC_GPU_SIDE, mapped);
}

hyc_ref hyc_sink(hyc_planner *p, int buffer, size_t unit, int area) {
    return reach_host(p, buffer, unit, area, HYC_CPU_SIDE, false);
}

static void cross(hyc_planner *p, int buffer, size_t unit, hyc_side to) {
    const int *area = p->at[buffer].area;
    hyc_ref gpu = hyc_in(area[HYC_GPU_SIDE], unit);
    if (to == HYC_GPU_SIDE)
        hyc_emit_copy(p, buffer, unit, gpu, hyc_source(p, buffer, unit, false));
    else
        hyc_emit_copy(p, buffer, unit, hyc_sink(p, buffer, unit, area[HYC_CPU_SIDE]), gpu);
    p->crossings.items[p->crossings.count - 1].rides = false;
}

/* Buffers in plain memory cross side by side, as one stage whose indices are bytes. */
static void cross_in_slices(hyc_planner *p, const hyc_numbers *buffers, hyc_side to) {
    size_t total = 0, largest = 0;
    for (int k = 0; k < buffers->count; k++) {
        size_t bytes = p->layout->bytes[buffers->items[k]];
        total += bytes;
        largest = bytes > largest ? bytes : largest;
    }
    int64_t count = (int64_t)largest;
    size_t slices = hyc_bus_slices(p, total, 0);
    /* No copy should be so short that its call costs more than its bytes. */
    slices = hyc_clamp(slices, 1,
                       hyc_round_up(largest, p->layout->limits->small) / p->layout->limits->small);
    hyc_open_stage(p, HYC_GPU_SIDE, count, hyc_slice_length(count, slices),
                   to == HYC_GPU_SIDE ? HYC_UPLOAD : HYC_DOWNLOAD);
    for (int k = 0; k < buffers->count; k++)
        cross(p, buffers->items[k], 1, to);
    hyc_close_stage(p);
}

void hyc_bring(hyc_planner *p, const int *buffers, int count, hyc_side side) {
    hyc_numbers staged = {0};
    for (int k = 0; k < count; k++) {
        int buffer = buffers[k];
        hyc_residency *at = &p->at[buffer];
        if (at->area[side] != HYC_NOWHERE)
            continue;
        at->area[side] = hyc_acquire(p, buffer, side, at->written && side == HYC_CPU_SIDE);
        if (!at->written)
            hyc_emit_fill(p, buffer, 0, hyc_in(at->area[side], 0), HYC_WRITE);
        else if (p->layout->bytes[buffer] > p->layout->limits->small &&
                 hyc_memory_of(p, at->area[HYC_CPU_SIDE]) == HYC_PLAIN)
            HYC_APPEND(p->arena, staged, buffer);
        else
            cross(p, buffer, 0, side);
    }
    if (staged.count > 0)
        cross_in_slices(p, &staged, side);
    hyc_release(p);
}

void hyc_relocate(hyc_planner *p, int buffer, hyc_side side, int area) {
    hyc_emit_copy(p, buffer, 0, hyc_in(area, 0), hyc_in(p->at[buffer].area[side], 0));
    hyc_settle(p, buffer, side, area);
    hyc_release(p);
}

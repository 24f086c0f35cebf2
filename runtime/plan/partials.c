/* The partial results of a group's reductions: where they lie, and how they are combined. */
#include "plan/placement.h"

bool hyc_has_partials(const hyc_placement *s, const hyc_place *o) {
    return hyc_reduces(o->use->mode) &&
           (s->slices || o->use->keeps || hyc_partial_bytes(s->g, o->use) > o->part.bytes);
}

/* A total of a few bytes has room for every slice, and so stays accurate however many there are. */
static bool accumulates(const hyc_placement *s, const hyc_place *o) {
    return s->g->accumulates && hyc_has_partials(s, o) && o->part.bytes > HYC_WIDEST_ACCESS &&
           !hyc_is_list(s->p->algorithm, o->buffer);
}

static int64_t count_partials(const hyc_placement *s, const hyc_place *o) {
    return accumulates(s, o) ? s->flights : s->slices ? s->slices : 1;
}

hyc_ref hyc_take_partials(const hyc_placement *s, const hyc_place *o) {
    size_t stride = hyc_partial_stride(s->g, o->use);
    int area = hyc_pool_take(s->p, s->side == HYC_GPU_SIDE ? HYC_ON_GPU : HYC_PLAIN,
                             stride * count_partials(s, o), o->buffer);
    hyc_retire(s->p, area);
    return (hyc_ref){area, accumulates(s, o) ? HYC_BY_LANE : HYC_BY_SLICE, s->flights,
                     .stride = stride};
}

void hyc_start_accumulating(const hyc_placement *s, hyc_place *o) {
    if (!accumulates(s, o))
        return;
    o->folded = hyc_take_partials(s, o);
    hyc_emit_fill_as(s->p, (hyc_footprint){o->buffer, .bytes = o->folded.stride * s->flights},
                     hyc_in(o->folded.area), o->use->mode, o->use->partial_type);
}

static void emit_combine(const hyc_placement *s, const hyc_place *o, hyc_ref partials, hyc_ref to,
                         hyc_ref old) {
    bool in_slice = to.addressing == HYC_BY_LANE;
    hyc_op op = {.kind = HYC_OP_COMBINE,
                 .phase = hyc_phase_on(s->side),
                 .combine = {o->use->mode, o->use->partial_type,
                             in_slice ? 1 : count_partials(s, o), in_slice}};
    hyc_port ports[] = {{o->part, partials, to, .writes = true},
                        {o->part, old, hyc_in(HYC_NOWHERE), .writes = false}};
    hyc_emit(s->p, op, ports, 1 + (old.area != HYC_NOWHERE));
}

void hyc_accumulate_slice(const hyc_placement *s, const hyc_place *o) {
    if (accumulates(s, o))
        emit_combine(s, o, o->to, o->folded, o->folded);
}

void hyc_combine_partials(const hyc_placement *s, const hyc_place *o, hyc_ref to, hyc_ref old) {
    emit_combine(s, o, accumulates(s, o) ? o->folded : o->to, to, old);
}

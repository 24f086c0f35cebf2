/* Callers' arrays with strides. Copies follow the strides, but routines need dense buffers. So
 * contents leave such an array before a routine on its side uses them, and go there only after the
 * last one. A stage on the CPU does both slice by slice, while the slice is in the cache. */
#include "plan/placement.h"

bool hyc_is_strided(const hyc_plan_inputs *in, int area) {
    return in->layouts && hyc_is_callers_area(in->algorithm, area) &&
           in->layouts[area / 2].rank > 0;
}

static bool uses_swap_class(const hyc_planner *p, const hyc_routine *routine, int buffer) {
    int b = buffer;
    do {
        for (int a = 0; a < routine->access_count; a++)
            if (routine->accesses[a].buffer == b)
                return true;
    } while ((b = p->in->flow->swap_class[b]) != buffer);
    return false;
}

bool hyc_may_use_from(const hyc_planner *p, int step, int buffer, hyc_side side) {
    const hyc_algorithm *algorithm = p->algorithm;
    for (int s = p->block->within < 0 ? step : 0; s < algorithm->step_count; s++)
        if (algorithm->steps[s].kind == HYC_RUN &&
            p->in->sides[algorithm->steps[s].target] == side &&
            uses_swap_class(p, hyc_routine_at(algorithm, s), buffer))
            return true;
    return false;
}

static bool goes_by_slice(const hyc_placement *s, const hyc_place *o) {
    return s->side == HYC_CPU_SIDE && o->part.per_index && s->slices && !o->carried;
}

void hyc_pack_operand(const hyc_placement *s, const hyc_place *o) {
    hyc_planner *p = s->p;
    if (!hyc_is_strided(p->in, p->at[o->buffer].area[s->side]))
        return;
    if (!o->use->reads && !o->use->keeps)
        hyc_discard(p, o->buffer);
    else if (!goes_by_slice(s, o) || (o->use->wanted && !o->use->writes))
        hyc_relocate(p, o->buffer, s->side, hyc_acquire(p, o->buffer, s->side, false));
    hyc_release(p);
}

bool hyc_unpacks_slices(const hyc_placement *s, const hyc_place *o) {
    const hyc_planner *p = s->p;
    const int home = hyc_home(o->buffer, HYC_CPU_SIDE), end = s->g->group.end;
    return goes_by_slice(s, o) && o->use->wanted && hyc_is_strided(p->in, home) &&
           p->in->memory[o->buffer] != HYC_ON_GPU && hyc_is_writable(p, home) &&
           (!p->home_is_taken[home] || p->at[o->buffer].area[HYC_CPU_SIDE] == home) &&
           !hyc_may_use_from(p, end, o->buffer, HYC_CPU_SIDE) &&
           !hyc_may_use_from(p, end, o->buffer, HYC_GPU_SIDE);
}

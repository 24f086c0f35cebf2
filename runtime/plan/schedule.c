/* The first three passes: they group a block's steps, order the groups, and find who reads each
 * result. They need only the inputs, and emit no operation. */
#include "plan/loops.h"
#include "plan/planner.h"

bool hyc_follows_in_chain(const hyc_plan_inputs *in, int step) {
    const hyc_step *s = &in->algorithm->steps[step];
    return s->chain && s->member > 0 && hyc_is_enabled(in, HYC_OPT_FUSE);
}

/* A nest divides its work on the CPU by itself. Whether a reduction has contents to keep is judged
 * when its group begins. */
static bool runs_alone(const hyc_planner *p, int step, hyc_side side) {
    const hyc_routine *routine = hyc_routine_at(p->algorithm, step);
    bool alone = !hyc_can_slice_on(p->in, p->algorithm->steps[step].target, side) ||
                 (side == HYC_CPU_SIDE && routine->flags & HYC_NEST);
    for (int a = 0; a < routine->access_count; a++)
        alone |= routine->accesses[a].keep && hyc_is_sliced(routine->accesses[a].view);
    return alone;
}

/* A chain joins as a whole, since fusing its members saves more than slicing one with the group. */
static bool can_join(const hyc_planner *p, const hyc_group *group, int step) {
    const int first = step;
    const hyc_step *steps = p->algorithm->steps;
    if (steps[group->first].kind != HYC_RUN || steps[step].kind != HYC_RUN ||
        p->in->sides[steps[step].target] != group->side)
        return false;
    if (hyc_follows_in_chain(p->in, step))
        return true;
    if (!hyc_is_enabled(p->in, HYC_OPT_FUSE) || step - group->first >= p->in->limits.group_steps ||
        runs_alone(p, group->first, group->side) || runs_alone(p, step, group->side))
        return false;
    do {
        for (int s = group->first; s < first; s++)
            if (hyc_obstacle(hyc_routine_at(p->algorithm, s), hyc_routine_at(p->algorithm, step)) !=
                HYC_NO_OBSTACLE)
                return false;
    } while (++step < p->block->end && hyc_follows_in_chain(p->in, step) &&
             p->in->sides[steps[step].target] == group->side);
    return true;
}

/* The last steps of each side to touch and to write a buffer, counted from 1. */
typedef struct history {
    int touched[2], written[2];
} history;

static void note_access(hyc_group *group, history *past, bool writes) {
    int before = (writes ? past->touched : past->written)[!group->side] - 1;
    if (before > group->needs)
        group->needs = before;
    past->touched[group->side] = group->end;
    if (writes)
        past->written[group->side] = group->end;
}

/* A swap costs nothing, so it goes with the side that it would otherwise wait for. */
static hyc_side side_of_swap(const history *a, const history *b) {
    int last[2];
    for (int side = 0; side < 2; side++)
        last[side] = a->touched[side] > b->touched[side] ? a->touched[side] : b->touched[side];
    return last[HYC_CPU_SIDE] > last[HYC_GPU_SIDE] ? HYC_CPU_SIDE : HYC_GPU_SIDE;
}

void hyc_form_groups(hyc_planner *p) {
    history *past = HYC_NEW(p->arena, past, p->algorithm->buffer_count);
    for (int s = p->block->first; s < p->block->end; s++) {
        const hyc_step *step = &p->algorithm->steps[s];
        if (s == p->block->first || !can_join(p, &p->groups.items[p->groups.count - 1], s)) {
            hyc_group fresh = {.first = s, .needs = -1};
            fresh.side = step->kind == HYC_RUN
                             ? p->in->sides[step->target]
                             : side_of_swap(&past[step->target], &past[step->other]);
            HYC_APPEND(p->arena, p->groups, fresh);
        }
        hyc_group *group = &p->groups.items[p->groups.count - 1];
        group->end = s + 1;
        if (step->kind == HYC_SWAP) {
            note_access(group, &past[step->target], true);
            note_access(group, &past[step->other], true);
            continue;
        }
        const hyc_routine *routine = hyc_routine_at(p->algorithm, s);
        for (int a = 0; a < routine->access_count; a++)
            note_access(group, &past[routine->accesses[a].buffer],
                        hyc_writes(routine->accesses[a].mode));
    }
}

static int next_on(const hyc_planner *p, const hyc_group *groups, int from, hyc_side side) {
    while (from < p->groups.count && groups[from].side != side)
        from++;
    return from;
}

/* Each side keeps its order, and the GPU gets whatever is ready before the CPU is tied up. */
void hyc_order_groups(hyc_planner *p) {
    if (!p->cache->uses_gpu || !hyc_is_enabled(p->in, HYC_OPT_OVERLAP))
        return;
    int count = p->groups.count;
    hyc_group *stated = hyc_duplicate(p->arena, p->groups.items, count * sizeof *stated);
    int cpu = next_on(p, stated, 0, HYC_CPU_SIDE), gpu = next_on(p, stated, 0, HYC_GPU_SIDE);
    for (hyc_group *group = p->groups.items; group < p->groups.items + count; group++) {
        if (gpu < count && (cpu == count || stated[gpu].needs < stated[cpu].first)) {
            *group = stated[gpu];
            group->overlaps = cpu < count && stated[cpu].needs < group->first &&
                              p->algorithm->steps[stated[cpu].first].kind == HYC_RUN;
            gpu = next_on(p, stated, gpu + 1, HYC_GPU_SIDE);
        } else {
            *group = stated[cpu];
            cpu = next_on(p, stated, cpu + 1, HYC_CPU_SIDE);
        }
    }
}

/* Without its count, a list cannot be moved. */
static void want_counts(const hyc_planner *p, uint8_t *wanted) {
    const hyc_numbers *lists = &p->in->flow->lists;
    for (int k = 0; k < lists->count; k++) {
        const int count = hyc_count_of(p->algorithm, lists->items[k]);
        if (wanted[lists->items[k]] && !wanted[count])
            wanted[count] = HYC_WANTED_LATER;
    }
}

static void find_wanted_at_exit(hyc_planner *p) {
    const hyc_algorithm *algorithm = p->algorithm;
    const hyc_block *block = p->block;
    bool returns = block->end == algorithm->step_count;
    uint8_t *wanted = HYC_NEW(p->arena, p->wanted_at_exit, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        hyc_role role = algorithm->buffers[b].role;
        if (returns && hyc_is_result(role))
            wanted[b] = role == HYC_STATE ? HYC_WANTED_LATER : 1 << hyc_side_of(p->in->memory[b]);
        for (int way = 0; way < 2; way++)
            if (block->next[way] >= 0 && hyc_is_live(&p->in->flow->blocks[block->next[way]], b))
                wanted[b] = HYC_WANTED_LATER;
    }
    want_counts(p, wanted);
}

void hyc_find_wanted(hyc_planner *p) {
    find_wanted_at_exit(p);
    const hyc_algorithm *algorithm = p->algorithm;
    const hyc_block *block = p->block;
    uint8_t *wanted = hyc_duplicate(p->arena, p->wanted_at_exit, algorithm->buffer_count);
    if (block->end < algorithm->step_count) {
        const hyc_step *last = &algorithm->steps[block->end];
        if (hyc_tests_flag(last))
            wanted[last->target] |= HYC_WANTED_ON_HOST;
        if (hyc_tests_flag(last) && hyc_gpu_may_test(p->in, block))
            wanted[last->target] |= HYC_WANTED_ON_GPU;
    }
    HYC_NEW(p->arena, p->wanted, block->end - block->first);
    for (int g = p->groups.count - 1; g >= 0; g--) {
        const hyc_group *group = &p->groups.items[g];
        for (int s = group->end - 1; s >= group->first; s--) {
            const hyc_step *step = &algorithm->steps[s];
            if (step->one_way) {
                *HYC_NEW(p->arena, p->wanted[s - block->first], 1) = wanted[step->other];
                wanted[step->other] |= wanted[step->target];
                wanted[step->target] = 0;
                continue;
            }
            if (step->kind == HYC_SWAP) {
                uint8_t target = wanted[step->target];
                wanted[step->target] = wanted[step->other];
                wanted[step->other] = target;
                continue;
            }
            const hyc_routine *routine = hyc_routine_at(algorithm, s);
            uint8_t *after = HYC_NEW(p->arena, p->wanted[s - block->first], routine->access_count);
            for (int a = 0; a < routine->access_count; a++) {
                const hyc_access *access = &routine->accesses[a];
                after[a] = wanted[access->buffer];
                if (hyc_needs_check(algorithm, access))
                    after[a] |= 1 << group->side;
                if (hyc_writes(access->mode))
                    wanted[access->buffer] = 0;
                if (hyc_needs_contents(access))
                    wanted[access->buffer] |= 1 << group->side;
            }
            want_counts(p, wanted);
        }
    }
    p->wanted_at_entry = wanted;
}
